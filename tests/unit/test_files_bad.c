/* Truncated, corrupt and lying files are refused with their name and the cause. */
#include "unit/files.h"

static snug_status load_blob(const char *name, const blob *contents) {
    const snug_status status = load_everything(write_blob(name, contents).text, NULL);
    if (status != SNUG_OK) assert_fails(status, status, name);
    return status;
}

typedef struct {
    const char *header;
    size_t data_bytes;
    snug_status status;
    const char *cause;
} lie;

#define BAD SNUG_ERROR_FORMAT
#define PAST_LIMIT SNUG_ERROR_UNSUPPORTED
#define TIMES_9(text) text text text text text text text text text

static void assert_lies_refused(const char *name, blob (*make)(const char *, size_t),
                                const lie *lies, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const blob file = make(lies[i].header, lies[i].data_bytes);
        assert_fails(load_blob(name, &file), lies[i].status, lies[i].cause);
    }
}

#define NPY(shape) "{'descr':'<u2','fortran_order':False,'shape':" shape "}"
#define RECORD(fields) "{'descr':[" fields "],'fortran_order':False,'shape':(2,)}"

static void lying_npy_headers(void **state) {
    (void)state;
    const lie lies[] = {
        {NPY("(3,)"), 6, SNUG_OK, ""},
        {NPY("(3,)"), 5, BAD, "truncated data: u16 [3] takes 6 bytes, but there are 5"},
        {NPY("(3,)"), 7, BAD, "too much data"},
        {NPY("(-3,)"), 6, BAD, "a size of 0 or more"},
        {NPY("(3.0,)"), 6, BAD, "the end of the shape"},
        {NPY("(99999999999999999999,)"), 6, BAD, "overflows"},
        {NPY("(4294967296,4294967296)"), 0, BAD, "overflows"},
        {NPY("(" TIMES_9("1,1,") ")"), 2, PAST_LIMIT, "rank"},
        {NPY("(3,),'shape':(3,)"), 6, BAD, "once each"},
        {NPY("(3,),'more':1"), 6, BAD, "once each"},
        {NPY("(3,)") "x", 6, BAD, "nothing after"},
        {"{'descr':'<u2','shape':(3,)}", 6, BAD, "once each"},
        {"{'descr':'<u2\\", 0, BAD, "the end of a string"},
        {"{'descr':[('a','u1')", 0, BAD, "the end of a list"},
        {"{'descr':" TIMES_9(TIMES_9("[('a',")), 0, PAST_LIMIT, "nests deeper"},
        {"{'descr':" TIMES_9(TIMES_9("(")), 0, PAST_LIMIT, "nests deeper"},
        {RECORD("('a','u1'),('b','<u2',(2,))"), 10, SNUG_OK, ""},
        {RECORD("('a','u1'),('b','<u2',(2,))"), 9, BAD, "structured [2] takes 10 bytes"},
        {RECORD("('a','u1'),('a','u1')"), 4, BAD, "two tensors are named 'a'"},
        {RECORD("('a')"), 2, BAD, "next field"},
        {RECORD("('a\\x00','u1')"), 2, BAD, "without a NUL"},
        {RECORD("('a\\u12','u1')"), 2, BAD, "bad escape"},
        {RECORD("('a\\ud800','u1')"), 2, BAD, "UTF-8"},
        {RECORD("('a','u1',(4294967296,4294967296))"), 2, BAD, "overflows"},
        {RECORD("('a','u1',(" TIMES_9("1,") "1,1,1,1,1,1,1))"), 2, PAST_LIMIT, "rank"},
        {RECORD("('" TIMES_9(TIMES_9("thirteen long")) "','u1')"), 2, PAST_LIMIT, "1024 bytes"},
    };
    assert_lies_refused("bad.npy", make_npy, lies, SNUG_COUNT_OF(lies));
    assert_fails(load_blob("bad.npy", &(blob){"\x93NUMPY\4\0", 12}), PAST_LIMIT, "version 4.0");
    assert_fails(load_blob("bad.npy", &(blob){"\x93NUMPY\2\0\0\0\0\xff", 12}), PAST_LIMIT, "limit");
}

/* In `header`, ' stands for a quote, and ` for a quote inside a string. */
static blob make_safetensors(const char *header, size_t data_bytes) {
    blob json = {0}, file = {0};
    for (; *header; header++) {
        if (*header == '`') put_text(&json, "\\");
        put(&json, strchr("'`", *header) ? "\"" : header, 1);
    }
    put_number(&file, json.size, 8);
    put(&file, json.data, json.size);
    put_counting(&file, data_bytes);
    return file;
}

#define BYTES(name, shape, offsets)                                                                \
    "'" name "':{'dtype':'U8','shape':[" shape "],'data_offsets':[" offsets "]}"
#define A BYTES("a", "2", "0,2")

static void lying_safetensors_headers(void **state) {
    (void)state;
    const lie lies[] = {
        {" {" A ",'__metadata__':null}  ", 2, SNUG_OK, ""},
        {"{" A "}", 1, BAD, "tensor 'a': truncated"},
        {"{" A "}", 3, BAD, "1 stray bytes"},
        {"{" A "," BYTES("b", "2", "1,3") "}", 3, BAD, "'b' overlaps"},
        {"{" A "," BYTES("b", "2", "3,5") "}", 5, BAD, "'b' follows a gap"},
        {"{" A "," BYTES("a", "2", "2,4") "}", 4, BAD, "two tensors are named 'a'"},
        {"{" BYTES("a", "3", "0,2") "}", 2, BAD, "does not take the 2 bytes"},
        {"{" BYTES("a", "2", "2,0") "}", 2, BAD, "in that order"},
        {"{" BYTES("a", "2", "0,2,2") "}", 2, BAD, "a beginning and an end"},
        {"{" BYTES("a", "2.5", "0,2") "}", 2, BAD, "whole numbers"},
        {"{" BYTES("a", "-2", "0,2") "}", 2, BAD, "whole numbers"},
        {"{" BYTES("a", "0,9007199254740993", "0,0") "}", 0, BAD, "2^53"},
        {"{" BYTES("a", "4294967296,4294967296", "0,0") "}", 0, BAD, "overflows"},
        {"{" BYTES("a", TIMES_9("1,1,") "1", "0,1") "}", 1, PAST_LIMIT, "rank"},
        {"{" BYTES("a\\u0000b", "2", "0,2") "}", 2, BAD, "NUL"},
        {"{" BYTES("a\\uzzzzb", "2", "0,2") "}", 2, BAD, "bad escape"},
        {"{" BYTES("a\xc0\x80", "2", "0,2") "}", 2, BAD, "UTF-8"},
        {"{" BYTES("\\u001b[2J", "3", "0,2") "}", 2, BAD, "tensor '\\x1b[2J'"},
        {"{'a':{'dtype':'U8','dtype':'I8'}}", 0, BAD, "'dtype' is repeated"},
        {"{'a':{'dtype':'U8','shape':[]}}", 0, BAD, "data_offsets must be"},
        {"{'a':1}", 0, BAD, "expected an object"},
        {"{'a':" TIMES_9(TIMES_9("[")), 0, PAST_LIMIT, "nests deeper"},
        {"{'__metadata__':{'k':1}}", 0, BAD, "an object of strings"},
        {"{'__metadata__':{'k':'','k':''}}", 0, BAD, "two metadata entries"},
        {"{}{}", 0, BAD, "not a JSON object"},
        {"[]", 0, BAD, "not a JSON object"},
    };
    assert_lies_refused("bad.safetensors", make_safetensors, lies, SNUG_COUNT_OF(lies));
    assert_fails(load_blob("bad.safetensors", &(blob){"\xff\xff\xff\xff\xff\xff\xff\xff{}", 10}),
                 BAD, "claims 18446744073709551615 bytes");
}

#define DESCRIBED(description)                                                                     \
    "{'__metadata__':{'snug.description':'{" description "}'}," A "," BYTES("b", "2", "2,4") "}"
#define TENSOR(name, fields) DESCRIBED("`version`:1,`tensors`:{`" name "`:{" fields "}}")
#define PART(role, data, type, shape)                                                              \
    "`" role "`:{`data`:`" data "`,`type`:`" type "`,`shape`:[" shape "]}"
#define CODES PART("codes", "a", "u4", "4")
#define MAPPING(group, more)                                                                       \
    ",`mapping`:{`type`:`f32`,`normalized`:false,`phase`:[`0`],`step`:[`1`],`group`:[" group       \
    "]" more "}"
#define SCALE(data) "," PART("scale", data, "u8", "2")

static void lying_descriptions(void **state) {
    (void)state;
    const lie lies[] = {
        {TENSOR("w", CODES SCALE("b") MAPPING("`2`", "")), 4, SNUG_OK, ""},
        {DESCRIBED("`version`:2,`layers`:[]"), 4, PAST_LIMIT, "needs a later snug"},
        {DESCRIBED("`tensors`:{}"), 4, BAD, "version must be"},
        {DESCRIBED("`version`:1"), 4, BAD, "tensors must be"},
        {TENSOR("b", CODES), 4, BAD, "two tensors are named 'b'"},
        {TENSOR("w", PART("codes", "c", "u4", "4")), 4, BAD, "part 'c' is missing"},
        {TENSOR("w", PART("codes", "a", "u4", "5")), 4, BAD, "truncated data"},
        {TENSOR("w", PART("codes", "a", "i8", "2")), 4, BAD, "wrong dtype"},
        {TENSOR("w", CODES ",`scales`:1"), 4, BAD, "'scales' is unknown"},
        {TENSOR("w", CODES SCALE("b")), 4, BAD, "accompanied by a mapping"},
        {TENSOR("w", CODES SCALE("a") MAPPING("`2`", "")), 4, BAD, "used twice"},
        {TENSOR("w", CODES SCALE("b") MAPPING("`1`", "")), 4, BAD, "scale"},
        {TENSOR("w", CODES MAPPING("`2`,`2`", "")), 4, BAD, "for each axis"},
        {TENSOR("w", CODES MAPPING("`99999999999999999999`", "")), 4, BAD, "for each axis"},
        {TENSOR("w", CODES MAPPING("`-1`", "")), 4, BAD, "group"},
        {TENSOR("w", CODES MAPPING("`0`", ",`missing_code`:`0x10`")), 4, BAD, "missing code"},
        {TENSOR("w", CODES MAPPING("`0`", ",`missing_code`:3")), 4, BAD, "hexadecimal"},
    };
    assert_lies_refused("bad.safetensors", make_safetensors, lies, SNUG_COUNT_OF(lies));
}

static void assert_npz_refused(blob file, const char *cause) {
    assert_fails(load_blob("bad.npz", &file), BAD, cause);
}

static void lying_archives(void **state) {
    (void)state;
    const zip_lies none = {0};
    assert_npz_refused(make_npz("a.npy", "a.npy", STORED, none), "two tensors are named 'a'");
    assert_npz_refused(make_npz("a.npy", "a.npy", STORED, (zip_lies){.all_at_start = true}),
                       "overlap");
    assert_npz_refused(make_npz("a.npy", "b.npy", STORED, (zip_lies){.all_at_start = true}),
                       "disagree");
    assert_npz_refused(make_npz("a.npy", "b.npy", STORED, (zip_lies){.size = 99}), "sizes differ");
    assert_npz_refused(make_npz("a.npy", "b.npy", DEFLATED, (zip_lies){.size = 99}), "too much");
    assert_npz_refused(make_npz("a.npy", "b.npy", DEFLATED, (zip_lies){.size = 1 << 30}),
                       "cannot inflate");
    assert_npz_refused(make_npz("a.npy", "b.npy", DEFLATED, (zip_lies){.crc = 1}), "wrong CRC");

    blob file = make_npz("a@b.npy", "b.npy", STORED, none);
    for (size_t i = 0; i < file.size; i++)
        if (memcmp(file.data + i, "@b.", 3) == 0) file.data[i] = '\0';
    assert_npz_refused(file, "NUL");
}

static void other_bad_inputs(void **state) {
    (void)state;
    const blob array = small_npy(), text = {"1,2,3\n", 6};
    blob file = gzipped(&array);
    put_text(&file, "junk");
    assert_fails(load_blob("bad.gz", &file), BAD, "4 stray bytes");
    file.size -= 4;
    file.data[file.size - 9] ^= 1;
    assert_fails(load_blob("bad.gz", &file), BAD, "corrupt");
    file = gzipped(&text);
    assert_fails(load_blob("bad.gz", &file), BAD, "not a format that snug reads");
    assert_fails(load_blob("bad", &text), BAD, "safetensors, .npy, .npz, GGUF, IDX");
    assert_fails(load_blob("bad", &(blob){0}), BAD, "empty");
    assert_fails(load_blob("bad", &(blob){{0, 0, 8, 17}, 99}), PAST_LIMIT, "rank");
    assert_fails(load_blob("bad", &(blob){{0, 0, 8, 1, 255, 255, 255, 255}, 9}), BAD, "truncated");
    assert_fails(load_everything(temporary_path("absent").text, NULL), SNUG_ERROR_IO, "absent");
}

static void unsupported_tensors_are_listed_and_spare_the_rest(void **state) {
    (void)state;
    const struct {
        blob contents;
        const char *type_name;
        int64_t count;
    } files[] = {
        {make_npy("{'descr':'<c8','fortran_order':False,'shape':(2,)}", 16), "<c8", 1},
        {make_npy("{'descr':[('a]','|O',(2,))],'fortran_order':False,'shape':()}", 8), "structured",
         1},
        {make_npz("notes.txt", "b.npy", STORED, (zip_lies){0}), "unknown", 2},
        {make_safetensors("{'z':{'dtype':'X9','shape':[1],'data_offsets':[2,5]}," A "}", 5), "X9",
         2},
        {make_safetensors(TENSOR("w", PART("codes", "a", "later", "4")), 4), "later", 2},
    };
    for (size_t i = 0; i < SNUG_COUNT_OF(files); i++) {
        const test_path path = write_blob("partly", &files[i].contents);
        assert_ok(load_everything(path.text, NULL));
        snug_file *file;
        snug_tensor *tensor;
        assert_ok(snug_file_open(path.text, NULL, &file));
        assert_int_equal(snug_file_count(file), files[i].count);
        const snug_entry *entry = snug_file_entry(file, 0);
        assert_string_equal(entry->type_name, files[i].type_name);
        assert_non_null(entry->problem);
        assert_fails(snug_file_tensor(file, entry->name, &tensor), PAST_LIMIT, entry->problem);
        if (files[i].count > 1) assert_null(snug_file_entry(file, 1)->problem);
        snug_file_release(file);
    }
}

/* Runs a check on one good file of each kind, under a name with its extension. */
static void for_each_kind(void (*check)(const char *name, const blob *good)) {
    snug_tensor *mapped = mapped_tensor();
    const test_path path = temporary_path("good.safetensors");
    assert_ok(snug_save(path.text, mapped));
    snug_tensor_release(mapped);
    const blob array = small_npy();
    const struct {
        const char *name;
        blob contents;
    } files[] = {{"x.npy", array},
                 {"x.npy", make_npy(RECORD("('a','u1'),('b',[('\\xe9','>f2')],(2,))"), 10)},
                 {"x.gguf", small_gguf()},
                 {"x-idx2", small_idx()},
                 {"x.npy.gz", gzipped(&array)},
                 {"x.npz", make_npz("a.npy", "b.npy", STORED, (zip_lies){0})},
                 {"x.npz", make_npz("a.npy", "b.npy", DEFLATED, (zip_lies){0})},
                 {"x.safetensors", read_blob(path.text)}};
    for (size_t i = 0; i < SNUG_COUNT_OF(files); i++) {
        assert_ok(load_blob(files[i].name, &files[i].contents));
        const int64_t live = live_allocations();
        check(files[i].name, &files[i].contents);
        assert_int_equal(live_allocations(), live);
    }
}

/* Each is also read through gzip, so that it lies on the heap, where a sanitizer sees overruns. */
static snug_status load_both_ways(const char *name, const blob *contents) {
    const snug_status status = load_blob(name, contents);
    const blob wrapped = gzipped(contents);
    if (!strstr(name, ".gz")) assert_int_equal(load_blob(name, &wrapped), status);
    return status;
}

static void truncate_everywhere(const char *name, const blob *good) {
    blob cut = *good;
    for (cut.size = 0; cut.size < good->size; cut.size++)
        assert_int_equal(load_both_ways(name, &cut), BAD);
}

static void corrupt_at_random(const char *name, const blob *good) {
    static const char likely[] = "\0\1\xff\"'\\{}[](),:-0189";
    uint64_t seed = 7;
    int refused = 0;
    for (int round = 0; round < 1000; round++) {
        blob bad = *good;
        for (int changes = 0; changes <= round % 3; changes++) {
            const uint32_t byte = next_random(&seed);
            bad.data[next_random(&seed) % bad.size] =
                (uint8_t)(round % 2 ? byte : (uint8_t)likely[byte % (sizeof likely - 1)]);
        }
        const snug_status status = load_both_ways(name, &bad);
        assert_true(status == SNUG_OK || status == BAD || status == PAST_LIMIT);
        refused += status != SNUG_OK;
    }
    assert_true(refused > 500);
}

static void every_truncation_is_refused(void **state) {
    (void)state;
    for_each_kind(truncate_everywhere);
}

static void corruption_does_no_harm(void **state) {
    (void)state;
    for_each_kind(corrupt_at_random);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lying_npy_headers),
        cmocka_unit_test(lying_safetensors_headers),
        cmocka_unit_test(lying_descriptions),
        cmocka_unit_test(lying_archives),
        cmocka_unit_test(other_bad_inputs),
        cmocka_unit_test(unsupported_tensors_are_listed_and_spare_the_rest),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(corruption_does_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
