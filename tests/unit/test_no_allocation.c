/* The functions that allocate nothing on the CPU. Every other one has an operation, which
 * tests/python/test_structure.py checks. */
#include "unit/operations.h"

static void ask_tables(void) {
    snug_type type;
    snug_metric metric;
    snug_trajectory trajectory;
    snug_layout layout;
    assert_true(snug_version() && snug_error());
    assert_ok(snug_type_find(snug_type_describe(SNUG_Q4_K)->name, &type));
    assert_ok(snug_metric_find(snug_metric_name(SNUG_SE2), &metric));
    assert_int_equal(snug_metric_dimensions(metric), 3);
    assert_ok(snug_trajectory_find("tum", &trajectory));
    assert_true(snug_op_describe(SNUG_SIN) && snug_reduction_name(SNUG_SUM));
    assert_ok(snug_layout_dense(type, 1, (int64_t[]){256}, &layout));
}

/* tests/gpu has the same calls on a GPU, where they may allocate. */
static void ask_the_cpu(void) {
    snug_device *cpu;
    assert_ok(snug_device_find(snug_device_list(0)->name, &cpu));
    assert_true(snug_device_describe(cpu)->available && snug_device_live_bytes(cpu) > 0);
    assert_ok(snug_device_wait(cpu));
    assert_ok(snug_device_trim(cpu));
    assert_fails(snug_device_use_stream(cpu, snug_device_stream(cpu)), SNUG_ERROR_UNSUPPORTED,
                 "CUDA");
}

static void ask_a_tensor(snug_tensor *tensor) {
    snug_tensor *moved;
    assert_ok(snug_move(tensor, snug_tensor_device(tensor), &moved));
    snug_tensor_release(moved);
    snug_tensor_release(snug_tensor_retain(tensor));
    assert_true(snug_tensor_layout(tensor) && snug_tensor_data(tensor) &&
                snug_tensor_mapping(tensor));
    assert_true(snug_tensor_count(tensor) > 0 && snug_tensor_bytes(tensor) > 0);
    assert_false(snug_tensor_is_read_only(tensor));
    snug_buffer *buffer = snug_buffer_retain(snug_tensor_buffer(tensor));
    assert_true(snug_buffer_data(buffer) && snug_buffer_bytes(buffer) > 0);
    snug_buffer_release(buffer);
}

static void get_and_set(snug_tensor *tensor) {
    const int64_t position[] = {1, 2};
    double real;
    int64_t integer;
    uint64_t natural;
    assert_ok(snug_get_f64(tensor, position, &real));
    assert_ok(snug_get_i64(tensor, position, &integer));
    assert_ok(snug_get_u64(tensor, position, &natural));
    assert_ok(snug_set_f64(tensor, position, real));
    assert_ok(snug_set_i64(tensor, position, integer));
    assert_ok(snug_set_u64(tensor, position, natural));
}

static void ask_an_index(snug_index *index) {
    assert_int_equal(snug_index_count(index), snug_index_rows(index));
    assert_int_equal(snug_index_dimensions(index), SCENE_DIMENSIONS);
    assert_true(snug_index_contains(index, 1) && snug_index_bytes(index) > 0);
    snug_index_clear(index);
}

static void ask_a_file(const snug_file *file, const snug_tensor *mapped) {
    assert_non_null(snug_file_entry(file, snug_file_count(file) - 1));
    assert_string_equal(snug_file_label(file, 0, 0, 1), "second");
    assert_true(snug_tensor_is_in_file(mapped));
    snug_tensor_read_ahead(mapped);
    snug_tensor_drop_pages(mapped);
}

static void these_calls_allocate_nothing(void **state) {
    (void)state;
    const scene in = scene_new(30);
    snug_file *file;
    snug_tensor *genotypes;
    assert_ok(snug_file_open(temporary_path("small.bed").text, NULL, &file));
    assert_ok(snug_file_tensor(file, NULL, &genotypes));

    fail_allocations_from(1);
    ask_tables();
    ask_the_cpu();
    ask_a_tensor(in.packed);
    get_and_set(in.bytes);
    ask_an_index(in.mixed_index);
    ask_a_file(file, genotypes);
    assert_int_equal(snug_expr_layout(in.formula)->rank, 2);
    snug_expr_release(snug_expr_retain(in.formula));
    snug_tensor_release(genotypes);
    snug_file_release(file);
    scene_release(&in);
    assert_false(stop_failing_allocations());
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(these_calls_allocate_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
