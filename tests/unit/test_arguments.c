/* Bad arguments get a status, a message that names the cause, and NULL results. */
#include "unit/operations.h"

#include <math.h>
#include <string.h>

static scene in;
static const int64_t origin[] = {0, 0}, square[] = {2, 2};

/* Results of the call under test. They start out not NULL, to show that a failure clears them. */
static snug_tensor *first, *second, *third;

static snug_tensor **result(snug_tensor **slot) {
    *slot = in.floats;
    return slot;
}

#define assert_refused(call, status, words)                                                        \
    do {                                                                                           \
        first = second = third = NULL;                                                             \
        assert_fails(call, status, words);                                                         \
        assert_true(!first && !second && !third);                                                  \
    } while (0)
#define assert_needs(call) assert_refused(call, SNUG_ERROR_ARGUMENT, "NULL")
#define assert_reserved(call) assert_refused(call, SNUG_ERROR_ARGUMENT, "reserved")
#define ONE result(&first)
#define TWO ONE, result(&second)
#define THREE TWO, result(&third)

static void null_inputs_are_refused(void **state) {
    (void)state;
    const snug_layout *layout = snug_tensor_layout(in.bytes);
    assert_needs(snug_tensor_new(NULL, SNUG_U8, 2, NULL, ONE));
    assert_needs(snug_tensor_wrap(NULL, SNUG_U8, 2, square, ONE));
    assert_needs(snug_tensor_wrap_const(NULL, SNUG_U8, 2, square, ONE));
    assert_needs(snug_tensor_view(NULL, layout, ONE));
    assert_needs(snug_tensor_view(snug_tensor_buffer(in.bytes), NULL, ONE));
    assert_needs(snug_slice(NULL, 0, 0, 1, 1, ONE));
    assert_needs(snug_reverse(NULL, 0, ONE));
    assert_needs(snug_transpose(NULL, NULL, ONE));
    assert_needs(snug_reshape(NULL, 2, square, ONE));
    assert_needs(snug_reshape(in.bytes, 2, NULL, ONE));
    assert_needs(snug_broadcast(NULL, 2, square, ONE));
    assert_needs(snug_broadcast(in.bytes, 2, NULL, ONE));
    assert_needs(snug_reinterpret(NULL, SNUG_U8, ONE));
    assert_needs(snug_map(NULL, snug_tensor_mapping(in.packed), ONE));
    assert_needs(snug_map(in.bytes, NULL, ONE));
    assert_needs(snug_codes(NULL, ONE));
    assert_needs(snug_convert(NULL, SNUG_U8, NULL, ONE));
    assert_needs(snug_convert_into(NULL, in.bytes, NULL));
    assert_needs(snug_convert_into(in.bytes, NULL, NULL));
    assert_needs(snug_quantize(NULL, SNUG_U8, NULL, ONE));
    assert_needs(snug_threshold(NULL, NULL, ONE));
}

static void null_search_arguments_are_refused(void **state) {
    (void)state;
    const snug_index *index = in.byte_index;
    assert_needs(snug_index_new(in.bytes, NULL, NULL));
    assert_needs(snug_index_append(NULL, in.bytes));
    assert_needs(snug_index_append(in.byte_index, NULL));
    assert_needs(snug_index_nearest(NULL, in.queries, 1, NULL, TWO));
    assert_needs(snug_index_nearest(index, NULL, 1, NULL, TWO));
    assert_needs(snug_index_nearest(index, in.queries, 1, NULL, NULL, ONE));
    assert_needs(snug_index_within(NULL, in.queries, 1, NULL, THREE));
    assert_needs(snug_index_within(index, NULL, 1, NULL, THREE));
    assert_needs(snug_index_within(index, in.queries, 1, NULL, NULL, TWO));
    assert_needs(snug_index_within(index, in.queries, 1, NULL, ONE, NULL, result(&second)));
    assert_needs(snug_index_distances(NULL, in.queries, NULL, ONE));
    assert_needs(snug_index_distances(index, NULL, NULL, ONE));
    assert_needs(snug_index_distances(index, in.queries, NULL, NULL));
    assert_needs(snug_index_rerank(NULL, in.queries, in.candidates, 1, NULL, TWO));
    assert_needs(snug_index_rerank(index, NULL, in.candidates, 1, NULL, TWO));
    assert_needs(snug_index_rerank(index, in.queries, NULL, 1, NULL, TWO));
    assert_needs(snug_index_rerank(index, in.queries, in.candidates, 1, NULL, NULL, ONE));
}

static snug_expr *node;

/* As for tensors, a failure must clear the result. */
#define assert_no_node(words, function, ...)                                                       \
    do {                                                                                           \
        node = in.formula;                                                                         \
        assert_fails(function(__VA_ARGS__, &node), SNUG_ERROR_ARGUMENT, words);                    \
        assert_null(node);                                                                         \
    } while (0)

static void null_expression_arguments_are_refused(void **state) {
    (void)state;
    const snug_expr *x = in.formula;
    assert_no_node("NULL", snug_expr_tensor, NULL);
    assert_no_node("NULL", snug_expr_apply, SNUG_ABS, NULL, NULL, NULL);
    assert_no_node("NULL", snug_expr_apply, SNUG_FMA, x, NULL, x);
    assert_no_node("NULL", snug_expr_cast, NULL, SNUG_F32);
    assert_no_node("NULL", snug_expr_reduce, SNUG_SUM, NULL, 0, NULL);
    assert_no_node("NULL", snug_expr_accumulate, SNUG_SUM, NULL, 0, NULL);
    assert_no_node("NULL", snug_expr_parse, NULL, 0, NULL);
    assert_no_node("NULL", snug_expr_parse, "a", 1, NULL);
    assert_no_node("NULL", snug_expr_parse, "a", 1, &(snug_binding){.name = "a"});
    assert_no_node("NULL", snug_expr_parse, "a", 1, &(snug_binding){.tensor = in.bytes});
    assert_needs(snug_expr_tensor(in.bytes, NULL));
    assert_needs(snug_expr_real(1, NULL));
    assert_needs(snug_expr_integer(1, NULL));
    assert_needs(snug_expr_apply(SNUG_ABS, x, NULL, NULL, NULL));
    assert_needs(snug_expr_cast(x, SNUG_F32, NULL));
    assert_needs(snug_expr_reduce(SNUG_SUM, x, 0, NULL, NULL));
    assert_needs(snug_expr_accumulate(SNUG_SUM, x, 0, NULL, NULL));
    assert_needs(snug_expr_parse("1", 0, NULL, NULL));
    assert_needs(snug_evaluate(NULL, NULL, ONE));
    assert_needs(snug_evaluate(x, NULL, NULL));
    assert_needs(snug_evaluate_into(NULL, in.floats, NULL));
    assert_needs(snug_evaluate_into(x, NULL, NULL));
}

static void null_selection_arguments_are_refused(void **state) {
    (void)state;
    assert_needs(snug_gather(NULL, 0, in.picks, NULL, ONE));
    assert_needs(snug_gather(in.bytes, 0, NULL, NULL, ONE));
    assert_needs(snug_gather(in.bytes, 0, in.picks, NULL, NULL));
    assert_needs(snug_gather_where(NULL, 0, in.row_mask, NULL, ONE));
    assert_needs(snug_gather_where(in.bytes, 0, NULL, NULL, ONE));
    assert_needs(snug_gather_where(in.bytes, 0, in.row_mask, NULL, NULL));
    assert_needs(snug_scatter(NULL, 0, in.picks, in.bytes, NULL));
    assert_needs(snug_scatter(in.floats, 0, NULL, in.bytes, NULL));
    assert_needs(snug_scatter(in.floats, 0, in.picks, NULL, NULL));
    assert_needs(snug_scatter_where(NULL, 0, in.row_mask, in.bytes, NULL));
    assert_needs(snug_scatter_where(in.floats, 0, NULL, in.bytes, NULL));
    assert_needs(snug_scatter_where(in.floats, 0, in.row_mask, NULL, NULL));
    assert_needs(snug_which(NULL, NULL, ONE));
    assert_needs(snug_which(in.mask, NULL, NULL));
    const snug_tensor *const parts[] = {in.bytes, NULL};
    assert_needs(snug_concatenate(1, NULL, 0, SNUG_NO_TYPE, NULL, ONE));
    assert_needs(snug_concatenate(2, parts, 0, SNUG_NO_TYPE, NULL, ONE));
    assert_needs(snug_concatenate(1, parts, 0, SNUG_NO_TYPE, NULL, NULL));
}

static void null_product_arguments_are_refused(void **state) {
    (void)state;
    assert_needs(snug_matmul(NULL, in.mask, NULL, ONE));
    assert_needs(snug_matmul(in.mask, NULL, NULL, ONE));
    assert_needs(snug_matmul(in.mask, in.mask, NULL, NULL));
    assert_needs(snug_matmul_into(1, NULL, in.bytes, 0, in.floats, NULL));
    assert_needs(snug_matmul_into(1, in.bytes, NULL, 0, in.floats, NULL));
    assert_needs(snug_matmul_into(1, in.mask, in.mask, 0, NULL, NULL));
}

static void null_results_are_refused(void **state) {
    (void)state;
    uint8_t bytes[4];
    assert_needs(snug_buffer_new(NULL, 4, NULL));
    assert_needs(snug_buffer_wrap(bytes, 4, NULL, NULL));
    assert_needs(snug_layout_dense(SNUG_U8, 2, square, NULL));
    assert_needs(snug_tensor_new(NULL, SNUG_U8, 2, square, NULL));
    assert_needs(snug_tensor_wrap(bytes, SNUG_U8, 2, square, NULL));
    assert_needs(snug_slice(in.bytes, 0, 0, 1, 1, NULL));
    assert_needs(snug_reverse(in.bytes, 0, NULL));
    assert_needs(snug_transpose(in.bytes, NULL, NULL));
    assert_needs(snug_reshape(in.bytes, 2, square, NULL));
    assert_needs(snug_broadcast(in.bytes, 2, square, NULL));
    assert_needs(snug_reinterpret(in.bytes, SNUG_I8, NULL));
    assert_needs(snug_map(in.bytes, snug_tensor_mapping(in.packed), NULL));
    assert_needs(snug_codes(in.packed, NULL));
    assert_needs(snug_convert(in.bytes, SNUG_U8, NULL, NULL));
    assert_needs(snug_quantize(in.bytes, SNUG_U4, NULL, NULL));
    assert_needs(snug_threshold(in.bytes, NULL, NULL));
}

static void null_names_and_positions_are_refused(void **state) {
    (void)state;
    snug_type type;
    snug_metric metric;
    snug_device *device;
    snug_buffer *buffer;
    double value;
    assert_needs(snug_type_find(NULL, &type));
    assert_needs(snug_type_find("u8", NULL));
    assert_needs(snug_metric_find(NULL, &metric));
    assert_needs(snug_metric_find("l2", NULL));
    assert_needs(snug_device_find(NULL, &device));
    assert_needs(snug_device_find("cpu", NULL));
    assert_needs(snug_buffer_map(NULL, &buffer));
    assert_needs(snug_buffer_wrap(NULL, 4, NULL, &buffer));
    assert_needs(snug_get_f64(NULL, origin, &value));
    assert_needs(snug_get_f64(in.bytes, NULL, &value));
    assert_needs(snug_get_f64(in.bytes, origin, NULL));
    assert_needs(snug_get_i64(in.bytes, origin, NULL));
    assert_needs(snug_get_u64(in.bytes, origin, NULL));
    assert_needs(snug_set_f64(NULL, origin, 0));
    assert_needs(snug_set_i64(in.bytes, NULL, 0));
    assert_needs(snug_set_u64(NULL, origin, 0));
}

static void releasing_null_does_nothing(void **state) {
    (void)state;
    const int64_t allocations = live_allocations();
    snug_buffer_release(NULL);
    snug_tensor_release(NULL);
    snug_expr_release(NULL);
    snug_index_release(NULL);
    assert_int_equal(live_allocations(), allocations);
}

static void reserved_fields_must_be_zero(void **state) {
    (void)state;
    const snug_layout layout = {.type = SNUG_U8, .reserved[3] = 1};
    const snug_convert_options convert = {.reserved[5] = 1};
    const snug_search_options search = {.reserved[5] = 1};
    snug_buffer *buffer;
    snug_index *index;
    assert_reserved(snug_buffer_wrap(&in, 1, &(snug_buffer_options){.reserved[5] = 1}, &buffer));
    assert_reserved(snug_tensor_view(snug_tensor_buffer(in.bytes), &layout, ONE));
    assert_reserved(snug_map(in.bytes, &(snug_mapping){.reserved[3] = 1}, ONE));
    assert_reserved(snug_convert(in.bytes, SNUG_U4, &convert, ONE));
    assert_reserved(snug_convert_into(in.bytes, in.bytes, &convert));
    assert_reserved(
        snug_quantize(in.bytes, SNUG_U4, &(snug_quantize_options){.reserved[5] = 1}, ONE));
    assert_reserved(snug_threshold(in.bytes, &(snug_threshold_options){.reserved[5] = 1}, ONE));
    assert_reserved(snug_index_new(in.bytes, &(snug_index_options){.reserved[7] = 1}, &index));
    assert_reserved(snug_index_nearest(in.byte_index, in.queries, 1, &search, TWO));
    assert_reserved(snug_index_within(in.byte_index, in.queries, 1, &search, THREE));
    assert_reserved(snug_index_distances(in.byte_index, in.queries, &search, ONE));
    assert_reserved(snug_index_rerank(in.byte_index, in.queries, in.candidates, 1, &search, TWO));
}

static void reserved_fields_of_arithmetic_must_be_zero(void **state) {
    (void)state;
    const snug_reduce_options reduce = {.reserved[3] = 1};
    const snug_evaluate_options evaluate = {.reserved[5] = 1};
    const snug_convert_options convert = {.reserved[5] = 1};
    const snug_matmul_options matmul = {.reserved[7] = 1};
    const snug_tensor *part = in.bytes;
    assert_no_node("reserved", snug_expr_reduce, SNUG_SUM, in.formula, 0, &reduce);
    assert_no_node("reserved", snug_expr_accumulate, SNUG_SUM, in.formula, 0, &reduce);
    assert_reserved(snug_evaluate(in.formula, &evaluate, ONE));
    assert_reserved(snug_evaluate_into(in.formula, in.floats, &evaluate));
    assert_reserved(snug_gather(in.bytes, 0, in.picks, &convert, ONE));
    assert_reserved(snug_gather_where(in.bytes, 0, in.row_mask, &convert, ONE));
    assert_reserved(snug_scatter(in.floats, 0, in.picks, in.bytes, &convert));
    assert_reserved(snug_scatter_where(in.floats, 0, in.row_mask, in.bytes, &convert));
    assert_reserved(snug_which(in.mask, &convert, ONE));
    assert_reserved(snug_concatenate(1, &part, 0, SNUG_NO_TYPE, &convert, ONE));
    assert_reserved(snug_matmul(in.mask, in.mask, &matmul, ONE));
    assert_reserved(snug_matmul_into(1, in.mask, in.mask, 0, in.floats, &matmul));
}

static void every_long_call_checks_how_it_is_to_run(void **state) {
    (void)state;
    for (int i = 0; operation_at(i); i++) {
        const operation *chosen = operation_at(i);
        if (!chosen->is_long) continue;
        outcome results = {0};
        assert_reserved(chosen->call(&in, (snug_run){.reserved[3] = 1}, &results));
        assert_fails(chosen->call(&in, (snug_run){.threads = -1}, &results), SNUG_ERROR_ARGUMENT,
                     "thread");
    }
}

static void opening_and_preparing_check_how_they_are_to_run(void **state) {
    (void)state;
    const snug_open_options options = {.run.threads = -1};
    snug_file *file;
    assert_fails(snug_file_open(temporary_path("plain.tsv").text, &options, &file),
                 SNUG_ERROR_ARGUMENT, "thread");
    assert_fails(snug_index_prepare(in.tree_index, &options.run), SNUG_ERROR_ARGUMENT, "thread");
}

static void messages_name_what_was_not_found(void **state) {
    (void)state;
    snug_type type;
    snug_metric metric;
    snug_device *device;
    snug_buffer *buffer;
    assert_fails(snug_type_find("float", &type), SNUG_ERROR_ARGUMENT, "float");
    assert_fails(snug_metric_find("manhattan", &metric), SNUG_ERROR_ARGUMENT, "manhattan");
    assert_fails(snug_device_find("abacus", &device), SNUG_ERROR_ARGUMENT, "abacus");
    assert_fails(snug_device_find("cuda:99", &device), SNUG_ERROR_DEVICE, "cuda");
    assert_fails(snug_buffer_map(temporary_path("absent").text, &buffer), SNUG_ERROR_IO, "absent");

    char long_name[5000] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    assert_fails(snug_type_find(long_name, &type), SNUG_ERROR_ARGUMENT, "xxxx");
}

static void messages_name_the_sizes_and_values_at_fault(void **state) {
    (void)state;
    const float not_a_number = NAN;
    snug_tensor *holed;
    assert_ok(snug_tensor_wrap_const(&not_a_number, SNUG_F32, 0, NULL, &holed));
    assert_refused(snug_convert(holed, SNUG_I4, NULL, ONE), SNUG_ERROR_VALUE, "NaN");
    assert_refused(snug_threshold(holed, NULL, ONE), SNUG_ERROR_VALUE, "NaN");
    assert_fails(snug_set_f64(holed, NULL, 1), SNUG_ERROR_READ_ONLY, "read-only");
    snug_tensor_release(holed);

    assert_fails(snug_set_i64(in.bytes, origin, 300), SNUG_ERROR_VALUE, "u8");
    assert_fails(snug_set_i64(in.bytes, (int64_t[]){0, 77}, 0), SNUG_ERROR_BOUNDS, "77");
    assert_refused(snug_reshape(in.bytes, 2, square, ONE), SNUG_ERROR_SHAPE, "[2, 2]");
    assert_fails(snug_convert_into(in.queries, in.bytes, NULL), SNUG_ERROR_SHAPE, "[40, 48]");
    assert_fails(snug_index_append(in.byte_index, in.candidates), SNUG_ERROR_SHAPE, "48");
    assert_refused(snug_index_nearest(in.byte_index, in.candidates, 1, NULL, TWO), SNUG_ERROR_SHAPE,
                   "20");
    const snug_search_options masked = {.mask = in.mask};
    assert_refused(snug_index_distances(in.byte_index, in.queries, &masked, ONE), SNUG_ERROR_SHAPE,
                   "mask");
}

static int set_up(void **state) {
    (void)state;
    in = scene_new(30);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    scene_release(&in);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_inputs_are_refused),
        cmocka_unit_test(null_search_arguments_are_refused),
        cmocka_unit_test(null_expression_arguments_are_refused),
        cmocka_unit_test(null_selection_arguments_are_refused),
        cmocka_unit_test(null_product_arguments_are_refused),
        cmocka_unit_test(null_results_are_refused),
        cmocka_unit_test(null_names_and_positions_are_refused),
        cmocka_unit_test(releasing_null_does_nothing),
        cmocka_unit_test(reserved_fields_must_be_zero),
        cmocka_unit_test(reserved_fields_of_arithmetic_must_be_zero),
        cmocka_unit_test(every_long_call_checks_how_it_is_to_run),
        cmocka_unit_test(opening_and_preparing_check_how_they_are_to_run),
        cmocka_unit_test(messages_name_what_was_not_found),
        cmocka_unit_test(messages_name_the_sizes_and_values_at_fault),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
