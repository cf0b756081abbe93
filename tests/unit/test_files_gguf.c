/* GGUF files that lie or pass a limit, and what GGUF cannot hold. */
#include "unit/files.h"

#include <unistd.h>

#define BAD SNUG_ERROR_FORMAT
#define PAST_LIMIT SNUG_ERROR_UNSUPPORTED

static void assert_refused(blob file, snug_status status, const char *cause) {
    assert_fails(load_everything(write_blob("a.gguf", &file).text, NULL), status, cause);
}

static blob one_pair(const char *key, uint32_t type, uint64_t value, size_t size) {
    blob file = start_gguf(0, 1);
    put_gguf_string(&file, key);
    put_number(&file, type, 4);
    put_number(&file, value, size);
    return file;
}

static blob nested_arrays(int depth, uint64_t innermost_count) {
    blob file = one_pair("k", GGUF_ARRAY, 0, 0);
    for (int level = 1; level <= depth; level++) {
        put_number(&file, level < depth ? GGUF_ARRAY : GGUF_U32, 4);
        put_number(&file, level < depth ? 1 : innermost_count, 8);
    }
    return file;
}

static void lying_metadata(void **state) {
    (void)state;
    assert_refused((blob){"GGUF\1\0\0\0", 24}, PAST_LIMIT, "version 1");
    assert_refused((blob){"GGUF\0\0\0\4", 24}, PAST_LIMIT, "version 4");
    assert_refused(start_gguf(UINT64_MAX, 0), BAD, "a count of 18446744073709551615");
    assert_refused(start_gguf(0, 1 << 30), BAD, "a count of 1073741824");
    assert_refused(one_pair("k", 13, 0, 8), BAD, "metadata entry 'k': 13 is not a type");
    assert_refused(one_pair("k", GGUF_STRING, 1 << 30, 8), BAD, "truncated");
    assert_refused(one_pair("\xff", GGUF_U32, 0, 4), BAD, "not UTF-8");
    assert_refused(nested_arrays(64, 0), SNUG_OK, "");
    assert_refused(nested_arrays(65, 0), PAST_LIMIT, "nests deeper");
    assert_refused(nested_arrays(2, UINT64_C(1) << 62), BAD, "truncated");
    assert_refused(one_pair("general.alignment", GGUF_U32, 0, 4), BAD, "a u32 above 0");
    assert_refused(one_pair("general.alignment", 0, 32, 1), BAD, "a u32 above 0");
    assert_refused(one_pair("general.alignment", GGUF_U32, 1 << 21, 4), PAST_LIMIT, "limit");

    blob twice = start_gguf(0, 2);
    for (int i = 0; i < 2; i++) {
        put_gguf_string(&twice, "k");
        put_number(&twice, 0, 5);
    }
    assert_refused(twice, BAD, "two metadata entries are named 'k'");
}

/* The file is sparse, and long enough to hold what it claims. */
static void assert_past_limit(blob start, const char *cause) {
    const test_path path = write_blob("large.gguf", &start);
    assert_int_equal(truncate(path.text, 1 << 30), 0);
    const int64_t live = live_allocations();
    assert_fails(load_everything(path.text, NULL), PAST_LIMIT, cause);
    assert_int_equal(live_allocations(), live);
}

static void limits_hold_in_large_files(void **state) {
    (void)state;
    assert_past_limit(start_gguf(1000001, 0), "1000001 tensors are more than the limit");
    assert_past_limit(start_gguf(0, 1000001), "1000001 metadata entries are more than the limit");
    assert_past_limit(one_pair("k", GGUF_STRING, 1 << 29, 8), "over the limit of 256 MiB");
}

/* A vector "a" of the given kind, then eight f32 named `name` at byte 96 of 128. */
static blob two_tensors(uint32_t type, uint64_t length, uint64_t offset, const char *name) {
    blob file = start_gguf(2, 0);
    put_gguf_vector(&file, "a", type, length, offset);
    put_gguf_vector(&file, name, 0, 8, 96);
    file.size = snug_round_up((int64_t)file.size, 32);
    put_counting(&file, 128);
    return file;
}

static void lying_records(void **state) {
    (void)state;
    assert_refused(two_tensors(0, 24, 0, "b"), SNUG_OK, "");
    assert_refused(two_tensors(0, 25, 0, "b"), BAD, "tensor 'a': it overlaps");
    assert_refused(two_tensors(0, 1, 0, "a"), BAD, "two tensors are named 'a'");
    assert_refused(two_tensors(0, 1, 4, "b"), BAD, "not a multiple of the alignment");
    assert_refused(two_tensors(0, 1, 128, "b"), BAD, "truncated data");
    assert_refused(two_tensors(0, 1, UINT64_MAX - 31, "b"), BAD, "truncated data");
    assert_refused(two_tensors(0, UINT64_MAX, 0, "b"), BAD, "overflows");
    assert_refused(two_tensors(0, INT64_MAX, 0, "b"), BAD, "overflows");
    assert_refused(two_tensors(2, 33, 0, "b"), BAD, "rows of 33 are not whole blocks of 32");
    assert_refused(two_tensors(10, 512, 0, "b"), BAD, "truncated data");

    blob deep = start_gguf(1, 0);
    put_gguf_string(&deep, "a");
    put_number(&deep, 17, 4);
    put_counting(&deep, 200);
    assert_refused(deep, PAST_LIMIT, "rank");
}

static void unsupported_types_are_listed_with_their_sizes(void **state) {
    (void)state;
    const struct {
        uint32_t type;
        const char *type_name;
        int64_t bytes;
    } cases[] = {{10, "q2_k", 84}, {19, "iq1_s", 50}, {999, "ggml_type_999", 96}};
    for (size_t i = 0; i < SNUG_COUNT_OF(cases); i++) {
        const blob contents = two_tensors(cases[i].type, 256, 0, "b");
        snug_file *file;
        snug_tensor *tensor;
        assert_ok(snug_file_open(write_blob("a.gguf", &contents).text, NULL, &file));
        assert_int_equal(snug_file_entry(file, 0)->bytes, cases[i].bytes);
        assert_int_equal(snug_file_entry(file, 0)->shape[0], 256);
        assert_fails(snug_file_tensor(file, "a", &tensor), PAST_LIMIT, cases[i].type_name);
        assert_ok(snug_file_tensor(file, "b", &tensor));
        snug_tensor_release(tensor);
        snug_file_release(file);
    }
}

static void what_ggml_would_refuse_is_not_written(void **state) {
    (void)state;
    snug_tensor *tensor = random_tensor(SNUG_F32, 5, (int64_t[]){1, 1, 1, 1, 2}), *vector;
    const test_path path = temporary_path("b.gguf");
    assert_fails(snug_save(path.text, tensor), PAST_LIMIT, "over 4 axes; .safetensors can");
    assert_ok(snug_reshape(tensor, 1, (int64_t[]){2}, &vector));
    char name[65] = {0};
    const snug_member member = {.name = name, .tensor = vector};
    memset(name, 'n', 63);
    assert_ok(snug_save_all(path.text, 1, &member, NULL));
    name[63] = 'n';
    assert_fails(snug_save_all(path.text, 1, &member, NULL), PAST_LIMIT, "over 63 bytes");
    snug_tensor_release(vector);
    snug_tensor_release(tensor);
}

static void dropped_metadata_is_counted(void **state) {
    (void)state;
    const blob contents = small_gguf(); /* a string and an array */
    snug_file *file;
    snug_member member = {0};
    snug_tensor *tensor;
    assert_ok(snug_file_open(write_blob("in.gguf", &contents).text, NULL, &file));
    assert_ok(snug_file_tensor(file, "w", &tensor));
    member.tensor = tensor;
    const char *const outputs[] = {"c.gguf", "c.safetensors", "c.npz"};
    for (size_t i = 0; i < SNUG_COUNT_OF(outputs); i++) {
        int64_t dropped = -1;
        const snug_save_options options = {.metadata_from = file, .metadata_dropped = &dropped};
        assert_ok(snug_save_all(temporary_path(outputs[i]).text, 1, &member, &options));
        assert_int_equal(dropped, i);
    }
    snug_tensor_release(tensor);
    snug_file_release(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lying_metadata),
        cmocka_unit_test(limits_hold_in_large_files),
        cmocka_unit_test(lying_records),
        cmocka_unit_test(unsupported_types_are_listed_with_their_sizes),
        cmocka_unit_test(what_ggml_would_refuse_is_not_written),
        cmocka_unit_test(dropped_metadata_is_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
