/* A member that is converted as it is saved equals one that was converted as a whole. */
#include "unit/files.h"

#include <math.h>

enum { PIECE = 1 << 20 }; /* elements that are converted at a time */

/* Values from -500 to 500, so that narrow types clip. */
static snug_tensor *random_values(int rank, const int64_t *shape) {
    snug_tensor *tensor;
    assert_ok(snug_tensor_new(NULL, SNUG_F32, rank, shape, &tensor));
    float *values = snug_tensor_data(tensor);
    uint64_t seed = 5;
    for (int64_t i = 0; i < snug_tensor_count(tensor); i++)
        values[i] = (float)(next_random(&seed) % 1000001) / 1000 - 500;
    return tensor;
}

static void assert_same_files(const char *first, const char *second) {
    snug_buffer *a, *b;
    assert_ok(snug_buffer_map(first, &a));
    assert_ok(snug_buffer_map(second, &b));
    assert_int_equal(snug_buffer_bytes(a), snug_buffer_bytes(b));
    assert_true(memcmp(snug_buffer_data(a), snug_buffer_data(b), snug_buffer_bytes(a)) == 0);
    snug_buffer_release(a);
    snug_buffer_release(b);
}

static bool record_progress(void *context, double done) {
    double *latest = context;
    assert_true(done >= *latest && done <= 1);
    *latest = done;
    return true;
}

/* The member's options must point to `report`. Returns that of the whole conversion. */
static snug_report assert_streams(const char *output, snug_member member, snug_report *report) {
    snug_tensor *whole;
    assert_ok(member.quantize ? snug_quantize(member.tensor, member.type, member.quantize, &whole)
                              : snug_convert(member.tensor, member.type, member.convert, &whole));
    const snug_report expected = *report;
    const test_path path = temporary_path(output), kept = temporary_path("whole");
    assert_ok(snug_save(path.text, whole));
    assert_int_equal(rename(path.text, kept.text), 0);

    *report = (snug_report){.clipped = -1, .flattened = !expected.flattened};
    double done = 0;
    const snug_save_options options = {
        .run = {.progress = record_progress, .progress_context = &done}};
    assert_ok(snug_save_all(path.text, 1, &member, &options));
    assert_same_files(path.text, kept.text);
    assert_int_equal(report->clipped, expected.clipped);
    assert_int_equal(report->flattened, expected.flattened);
    assert_true(done == 1 || snug_tensor_count(whole) == 0);
    snug_tensor_release(whole);
    return expected;
}

static snug_report assert_converts(const char *output, const snug_tensor *source, snug_type type,
                                   snug_convert_options options) {
    snug_report report;
    options.report = &report;
    const snug_member member = {.tensor = source, .type = type, .convert = &options};
    return assert_streams(output, member, &report);
}

static snug_report assert_quantizes(const snug_tensor *source, snug_type type,
                                    snug_quantize_options options) {
    snug_report report;
    options.report = &report;
    const snug_member member = {.tensor = source, .type = type, .quantize = &options};
    return assert_streams("a.safetensors", member, &report);
}

static const snug_convert_options plain;

static void casts_match_in_every_format(void **state) {
    (void)state;
    snug_tensor *source = random_values(3, (int64_t[]){3, 1100, 352}), *turned;
    assert_true(assert_converts("a.npy", source, SNUG_I8, plain).clipped > PIECE / 2);
    assert_converts("a.npz", source, SNUG_F16, plain);
    assert_converts("a.gguf", source, SNUG_Q5_1, plain);
    assert_converts("a.safetensors", source, SNUG_MXFP4, plain);
    assert_converts("a.safetensors", source, SNUG_E4M3FN,
                    (snug_convert_options){.no_saturation = true});
    assert_converts("a.safetensors", source, SNUG_E8M0,
                    (snug_convert_options){.e8m0_rounding = SNUG_ROUND_DOWN});
    assert_ok(snug_transpose(source, NULL, &turned));
    assert_converts("a.safetensors", turned, SNUG_INT(7), (snug_convert_options){.truncate = true});
    snug_tensor_release(turned);
    snug_tensor_release(source);
}

static void fits_match_for_coarse_and_fine_groups(void **state) {
    (void)state;
    const int64_t groups[][3] = {{0, 0, 0}, {1, 1, 0}, {0, 0, 1}, {2, 128, 128},
                                 {1, 1, 2}, {0, 1, 1}, {2, 1, 1}};
    const snug_type types[] = {SNUG_UINT(3), SNUG_I4, SNUG_E2M1};
    snug_tensor *source = random_values(3, (int64_t[]){3, 1101, 331});
    for (size_t i = 0; i < SNUG_COUNT_OF(groups); i++) {
        snug_quantize_options options = {.mapping_type = i % 2 ? SNUG_F64 : SNUG_NO_TYPE};
        memcpy(options.group, groups[i], sizeof groups[i]);
        assert_quantizes(source, types[i % SNUG_COUNT_OF(types)], options);
    }
    snug_tensor_release(source);
}

static void blocks_and_mappings_are_sources_too(void **state) {
    (void)state;
    snug_tensor *values = random_values(2, (int64_t[]){1031, 1056}), *sources[3];
    assert_ok(snug_convert(values, SNUG_Q4_0, NULL, &sources[0]));
    assert_ok(snug_transpose(sources[0], NULL, &sources[1]));
    assert_ok(
        snug_quantize(values, SNUG_U4, &(snug_quantize_options){.group = {7, 9}}, &sources[2]));
    assert_converts("a.gguf", sources[0], SNUG_Q4_0, plain);
    for (size_t i = 0; i < SNUG_COUNT_OF(sources); i++) {
        assert_converts("a.npy", sources[i], SNUG_F16, plain);
        assert_quantizes(sources[i], SNUG_U2, (snug_quantize_options){.group = {3, 5}});
        snug_tensor_release(sources[i]);
    }
    snug_tensor_release(values);
}

static void small_and_empty_tensors_match(void **state) {
    (void)state;
    snug_tensor *sources[] = {random_values(0, NULL), random_values(2, (int64_t[]){0, 3}),
                              random_values(2, (int64_t[]){3, 0})};
    for (size_t i = 0; i < SNUG_COUNT_OF(sources); i++) {
        assert_converts("a.npz", sources[i], SNUG_I8, plain);
        assert_quantizes(sources[i], SNUG_U4, (snug_quantize_options){.group = {0, 1}});
        snug_tensor_release(sources[i]);
    }
}

static void flattening_is_judged_across_pieces(void **state) {
    (void)state;
    snug_tensor *source;
    assert_ok(snug_tensor_new(NULL, SNUG_F32, 1, (int64_t[]){PIECE + 1}, &source));
    float *values = snug_tensor_data(source);
    assert_false(assert_converts("a.npy", source, SNUG_I8, plain).flattened);
    values[PIECE] = 0.25F; /* each piece is constant, but the input is not */
    assert_true(assert_converts("a.npy", source, SNUG_I8, plain).flattened);
    values[0] = 0.25F, values[PIECE] = 1; /* each piece becomes constant, but the output does not */
    assert_false(assert_converts("a.npy", source, SNUG_I8, plain).flattened);

    values[PIECE] = NAN;
    assert_quantizes(source, SNUG_U2, (snug_quantize_options){.keep_missing = true});
    const snug_member member = {.name = "w", .tensor = source, .type = SNUG_I8};
    assert_fails(snug_save_all(temporary_path("a.npz").text, 1, &member, NULL), SNUG_ERROR_VALUE,
                 "tensor 'w': in elements 1048576 to 1048576, 1 of the values is NaN");
    snug_tensor_release(source);
}

static void impossible_conversions_are_refused(void **state) {
    (void)state;
    snug_tensor *source = random_values(2, (int64_t[]){2, 256}), *narrow;
    assert_ok(snug_slice(source, 1, 0, 33, 1, &narrow));
    const snug_quantize_options fit = {0};
    const struct {
        const char *output;
        snug_member member;
        const char *cause;
    } requests[] = {
        {"b.gguf", {.tensor = narrow, .type = SNUG_Q4_0}, "block"},
        {"b.gguf", {.tensor = source, .type = SNUG_Q4_K}, "q4_k"},
        {"b.gguf", {.tensor = source, .type = SNUG_U8}, "cannot hold u8"},
        {"b.gguf", {.tensor = source, .type = SNUG_I8, .quantize = &fit}, "with a mapping"},
        {"b.npy", {.tensor = source, .type = SNUG_I8, .quantize = &fit}, "with a mapping"},
        {"b.safetensors", {.tensor = source, .type = SNUG_BOOL, .quantize = &fit}, "bool"},
        {"b.safetensors", {.tensor = source, .quantize = &fit}, "needs a type"},
        {"b.safetensors", {.tensor = source, .type = (snug_type)200}, "type"},
    };
    for (size_t i = 0; i < SNUG_COUNT_OF(requests); i++) {
        const test_path path = temporary_path(requests[i].output);
        const snug_status status = snug_save_all(path.text, 1, &requests[i].member, NULL);
        assert_int_not_equal(status, SNUG_OK);
        assert_fails(status, status, requests[i].cause);
        assert_int_not_equal(remove(path.text), 0);
    }
    snug_tensor_release(narrow);
    snug_tensor_release(source);
}

static bool cancel(void *context, double done) {
    (void)context, (void)done;
    return false;
}

static void failures_leave_nothing_behind(void **state) {
    (void)state;
    snug_tensor *source = random_values(2, (int64_t[]){4, 64});
    const snug_quantize_options fit = {.group = {1, 16}};
    const snug_member members[] = {{.tensor = source, .type = SNUG_U4, .quantize = &fit},
                                   {.name = "blocks", .tensor = source, .type = SNUG_Q8_0}};
    const test_path path = temporary_path("c.safetensors");
    const int64_t live = live_allocations();
    assert_fails(snug_save_all(path.text, 2, members, &(snug_save_options){.run.progress = cancel}),
                 SNUG_CANCELLED, "cancelled");
    for (int64_t n = 1;; n++) {
        assert_int_not_equal(remove(path.text), 0);
        fail_allocation(n);
        const snug_status status = snug_save_all(path.text, 2, members, NULL);
        if (!stop_failing_allocations()) break;
        assert_fails(status, SNUG_ERROR_MEMORY, "out of memory");
    }
    assert_int_equal(live_allocations(), live);
    assert_ok(load_everything(path.text, NULL));
    snug_tensor_release(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(casts_match_in_every_format),
        cmocka_unit_test(fits_match_for_coarse_and_fine_groups),
        cmocka_unit_test(blocks_and_mappings_are_sources_too),
        cmocka_unit_test(small_and_empty_tensors_match),
        cmocka_unit_test(flattening_is_judged_across_pieces),
        cmocka_unit_test(impossible_conversions_are_refused),
        cmocka_unit_test(failures_leave_nothing_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
