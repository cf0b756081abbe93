/* Cases at the edge of the screen's margin, against the definition of distance. */
#include "unit/support.h"

/* A signed query's codes are raised and lowered again on the way to the kernel. Doing that to its
 * offset in two steps would lose a tiny one. */
static void a_query_that_is_all_offset_keeps_it(void **state) {
    (void)state;
    const int8_t zeros[2] = {0};
    const uint8_t rows[3][2] = {{100, 100}, {1, 1}, {200, 200}};
    const float offset = 1e-15f;
    snug_tensor *codes, *offsets, *query, *base, *indices, *distances;
    snug_index *index;
    assert_ok(snug_tensor_wrap_const(zeros, SNUG_I8, 2, (int64_t[]){1, 2}, &codes));
    assert_ok(snug_tensor_wrap_const(&offset, SNUG_F32, 0, NULL, &offsets));
    assert_ok(snug_map(codes, &(snug_mapping){.offset = offsets}, &query));
    assert_ok(snug_tensor_wrap_const(rows, SNUG_U8, 2, (int64_t[]){3, 2}, &base));
    assert_ok(snug_index_new(base, &(snug_index_options){.metric = SNUG_DOT}, &index));
    assert_ok(snug_index_nearest(index, query, 1, NULL, &indices, &distances));
    assert_int_equal(*(int64_t *)snug_tensor_data(indices), 2);
    assert_true(*(double *)snug_tensor_data(distances) == 400.0 * offset);
    snug_index_release(index);
    snug_tensor *tensors[] = {codes, offsets, query, base, indices, distances};
    for (size_t i = 0; i < SNUG_COUNT_OF(tensors); i++) snug_tensor_release(tensors[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_query_that_is_all_offset_keeps_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
