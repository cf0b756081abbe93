/* Moving tensors between the host and the device under test. */
#include "sample.h"

static sample any_sample(void) {
    const sample codes =
        one_in(4) ? small_block_sample(nth_block_type(trial())) : small_sample(random_type());
    const snug_mapping mapping = random_mapping(&codes);
    return one_in(2) ? codes : mapped(&codes, &mapping);
}

static void check_moved(const snug_tensor *moved, const sample *original) {
    const sample copy = inspect(moved);
    check_shape(moved, original->layout.rank, original->layout.shape);
    CHECK(copy.layout.type == original->layout.type && !copy.meaning == !original->meaning);
    check_values(moved, values_of(original));
    for (int64_t i = 0; i < copy.count && !is_block(copy.layout.type); i++)
        CHECK(code_at(&copy, i) == code_at(original, i));
}

static void move_keeps_codes_and_mapping(void) {
    const sample original = any_sample();
    describe("original", &original);
    const snug_tensor *there = MAKE(snug_move, original.tensor, test_device());
    CHECK(snug_tensor_device(there) == test_device());
    CHECK(MAKE(snug_move, there, test_device()) == there);
    check_moved(there, &original);
    const snug_tensor *back = on_host(there);
    CHECK(snug_device_describe(snug_tensor_device(back)) == snug_device_describe(NULL));
    check_moved(back, &original);
    if (on_gpu() && !is_block(original.layout.type)) CHECK(is_dense(back));
}

static void move_by_copying_needs_no_device_named(void) {
    const sample source = small_sample(random_integer_type());
    const int rank = source.layout.rank;
    const int64_t *shape = source.layout.shape;
    snug_tensor *there = MAKE(snug_tensor_new, test_device(), source.layout.type, rank, shape);
    snug_tensor *back = MAKE(snug_tensor_new, NULL, source.layout.type, rank, shape);
    OK(snug_convert_into(on_host(source.tensor), there, NULL));
    OK(snug_convert_into(there, back, NULL));
    check_values(back, values_of(&source));
}

static void new_results_lie_on_the_device_of_the_run(void) {
    const snug_tensor *bits = literal(SNUG_U1, SHAPE(3), VALUES(1, 0, 1)).tensor;
    const snug_convert_options options = {.run = test_run()};
    const snug_tensor *results[] = {
        MAKE(snug_convert, bits, SNUG_F32, &options),
        MAKE(snug_quantize, bits, SNUG_U4, &(snug_quantize_options){.run = test_run()}),
        MAKE(snug_threshold, bits, &(snug_threshold_options){.run = test_run()}),
        MAKE(snug_gather, bits, 0, bits, &options),
        MAKE(snug_which, bits, &options),
        MAKE(snug_concatenate, 1, &bits, 0, SNUG_NO_TYPE, &options),
        MAKE(snug_matmul, bits, bits, &(snug_matmul_options){.run = test_run()}),
        MAKE(snug_evaluate, MAKE_EXPR(snug_expr_tensor, bits),
             &(snug_evaluate_options){.run = test_run()}),
    };
    for (int i = 0; i < COUNT_OF(results); i++)
        CHECK(snug_tensor_device(results[i]) == test_device());
}

const test_case move_cases[] = {
    CASE(move_keeps_codes_and_mapping, 300),
    CASE(move_by_copying_needs_no_device_named, 50),
    CASE(new_results_lie_on_the_device_of_the_run, 1),
    {0},
};
