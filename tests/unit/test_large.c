/* Conversions large enough to bypass the caches, against the same work done in small pieces. */
#include "unit/support.h"

#include <math.h>
#include <string.h>

enum { PIECE = 1 << 20, COUNT = 4 * PIECE + 96, MARGIN = 64 };

/* A vector that starts `shift` bytes into a buffer with MARGIN bytes to spare. */
static snug_tensor *shifted_vector(snug_type type, int shift) {
    snug_layout layout;
    snug_buffer *buffer;
    snug_tensor *tensor;
    const snug_type_info *info = snug_type_describe(type);
    assert_ok(snug_layout_dense(type, 1, (int64_t[]){COUNT}, &layout));
    layout.offset_bits = (int64_t)8 * shift;
    assert_ok(snug_buffer_new(NULL, (int64_t)COUNT / info->block_length * info->bits / 8 + MARGIN,
                              &buffer));
    assert_ok(snug_tensor_view(buffer, &layout, &tensor));
    snug_buffer_release(buffer);
    return tensor;
}

static int64_t copy_in_pieces(const snug_tensor *source, snug_tensor *target) {
    int64_t clipped = 0;
    for (int64_t first = 0; first < COUNT; first += PIECE) {
        snug_tensor *from, *to;
        snug_report report;
        assert_ok(snug_slice(source, 0, first, snug_min(PIECE, COUNT - first), 1, &from));
        assert_ok(snug_slice(target, 0, first, snug_min(PIECE, COUNT - first), 1, &to));
        assert_ok(snug_convert_into(
            from, to, &(snug_convert_options){.report = &report, .allow_partial = true}));
        clipped += report.clipped;
        snug_tensor_release(from);
        snug_tensor_release(to);
    }
    return clipped;
}

static snug_tensor *checked_copy(const snug_tensor *source, snug_type type, int shift) {
    snug_tensor *whole = shifted_vector(type, shift), *pieces = shifted_vector(type, shift);
    snug_report report;
    assert_ok(snug_convert_into(
        source, whole,
        &(snug_convert_options){.run.threads = 3, .report = &report, .allow_partial = true}));
    assert_int_equal(report.clipped, copy_in_pieces(source, pieces));
    const snug_buffer *got = snug_tensor_buffer(whole), *wanted = snug_tensor_buffer(pieces);
    assert_int_equal(
        memcmp(snug_buffer_data(got), snug_buffer_data(wanted), snug_buffer_bytes(got)), 0);
    snug_tensor_release(pieces);
    return whole;
}

static void large_conversions_match_small_ones(void **state) {
    (void)state;
    const struct {
        snug_type type;
        int shift;
    } cases[] = {{SNUG_U1, 0}, {SNUG_I4, 16}, {SNUG_E4M3FN, 48}, {SNUG_F16, 4}, {SNUG_MXFP4, 16}};
    snug_tensor *source = shifted_vector(SNUG_F32, 0);
    float *values = snug_tensor_data(source);
    for (int64_t i = 0; i < COUNT; i++) values[i] = (float)(i * 7919 % 2003 - 1001) / 100;
    for (size_t i = 0; i < SNUG_COUNT_OF(cases); i++) {
        values[PIECE + 5] = snug_type_describe(cases[i].type)->has_nan ? NAN : 1000;
        snug_tensor *narrow = checked_copy(source, cases[i].type, cases[i].shift);
        snug_tensor_release(checked_copy(narrow, SNUG_F32, cases[i].shift));
        snug_tensor_release(narrow);
    }
    snug_tensor_release(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_conversions_match_small_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
