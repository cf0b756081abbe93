/* Where calls run, and when they wait. The GPUs here are stand-ins, which keep their bytes on the
 * host and hand their work to the CPU's back end. */
#include "unit/support.h"

#include "core/error.h"
#include "core/multiplication.h"
#include "core/program.h"
#include "core/selection.h"
#include "cpu/cpu.h"
#include "gpu/resident.h"

/* ---- The stand-ins ---- */

static int passes, waits;

static void count_pass(bool tally_is_unread) {
    passes++;
    waits += !tally_is_unread;
}

static snug_status transfer(const snug_transfer *job, const snug_run *run, snug_tally *tally) {
    count_pass(job->tally_is_unread);
    return snug_cpu_backend.transfer(job, run, tally);
}

static snug_status evaluate(const snug_evaluation *job, const snug_run *run, snug_tally *tally) {
    count_pass(job->tally_is_unread);
    return snug_cpu_backend.evaluate(job, run, tally);
}

static snug_status fold(const snug_folding *job, const snug_run *run, snug_tally *tally) {
    count_pass(job->tally_is_unread);
    return snug_cpu_backend.fold(job, run, tally);
}

static snug_status multiply(const snug_multiplication *job, const snug_run *run,
                            snug_tally *tally) {
    count_pass(job->tally_is_unread);
    return snug_cpu_backend.multiply(job, run, tally);
}

static snug_status wait_for_queue(snug_device *device) {
    (void)device;
    waits++;
    return SNUG_OK;
}

static const snug_backend counting = {
    .transfer = transfer, .evaluate = evaluate, .fold = fold, .multiply = multiply};
static snug_gpu gpus[] = {{.device.info.name = "cuda:0"},
                          {.device = {.info.name = "opencl:1", .uses_handles = true}}};
static snug_device *const cuda = &gpus[0].device, *const opencl = &gpus[1].device;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's name for it */
__typeof__(snug_gpu_scratch_tensor) __wrap_snug_gpu_scratch_tensor;
snug_status __wrap_snug_gpu_scratch_tensor(snug_gpu *gpu, snug_type type, int rank,
                                           const int64_t *shape, snug_tensor **tensor) {
    return snug_tensor_new(&gpu->device, type, rank, shape, tensor);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int set_up(void **state) {
    (void)state;
    for (size_t i = 0; i < SNUG_COUNT_OF(gpus); i++) {
        gpus[i].device.allocate = snug_host.allocate;
        gpus[i].device.deallocate = snug_host.deallocate;
        gpus[i].device.wait = wait_for_queue;
        gpus[i].device.backend = &counting;
    }
    return 0;
}

static snug_tensor *kept[64];
static size_t kept_count;

static snug_tensor **slot(void) {
    assert_true(kept_count < SNUG_COUNT_OF(kept));
    return &kept[kept_count++];
}

static int release_kept(void **state) {
    (void)state;
    while (kept_count > 0) snug_tensor_release(kept[--kept_count]);
    return 0;
}

static snug_tensor *zeros(snug_device *device, snug_type type, int64_t count) {
    snug_tensor **tensor = slot();
    assert_ok(snug_tensor_new(device, type, 1, &count, tensor));
    return *tensor;
}

static snug_status evaluate_text(const char *text, const snug_tensor *a, const snug_tensor *b,
                                 snug_tensor *target, snug_evaluate_options options) {
    snug_expr *expr;
    assert_ok(snug_expr_parse(text, 2, (snug_binding[]){{"a", a}, {"b", b}}, &expr));
    const snug_status status =
        target ? snug_evaluate_into(expr, target, &options) : snug_evaluate(expr, &options, slot());
    snug_expr_release(expr);
    return status;
}

/* ---- The rule ---- */

/* Every operation of two tensors, with the second in each of its roles. */
static void expect_all_refuse(snug_device *first, snug_device *second, snug_device *named,
                              const char *words) {
    snug_tensor *a = zeros(first, SNUG_U8, 8), *b = zeros(second, SNUG_U8, 8), *sum;
    assert_ok(snug_tensor_new(second, SNUG_U8, 0, NULL, &sum));
    const snug_run run = {.device = named};
    const snug_convert_options plain = {.run = run};
    const snug_matmul_options product = {.run = run};
    const snug_evaluate_options evaluation = {.run = run};
    const snug_threshold_options threshold = {.run = run, .cuts = b};
    const snug_tensor *parts[] = {a, a, b};
    passes = 0;
#define REFUSED(call) assert_fails(call, SNUG_ERROR_DEVICE, words)
    REFUSED(snug_threshold(a, &threshold, slot()));
    REFUSED(snug_gather(a, 0, b, &plain, slot()));
    REFUSED(snug_gather_where(a, 0, b, &plain, slot()));
    REFUSED(snug_scatter(a, 0, b, a, &plain));
    REFUSED(snug_scatter_where(a, 0, a, b, &plain));
    REFUSED(snug_concatenate(3, parts, 0, SNUG_NO_TYPE, &plain, slot()));
    REFUSED(evaluate_text("a + sum(b)", a, b, NULL, evaluation));
    REFUSED(evaluate_text("a + 1", a, a, b, evaluation));
    REFUSED(snug_matmul(a, b, &product, slot()));
    REFUSED(snug_matmul_into(1, a, a, 0, sum, &product));
    if (named) {
        REFUSED(snug_convert(b, SNUG_F32, &plain, slot()));
        REFUSED(snug_convert_into(a, b, &plain));
        REFUSED(snug_quantize(b, SNUG_U4, &(snug_quantize_options){.run = run}, slot()));
        REFUSED(snug_which(b, &plain, slot()));
        REFUSED(snug_save_all(temporary_path("b.npy").text, 1, &(snug_member){.tensor = b},
                              &(snug_save_options){.run = run}));
    }
    assert_int_equal(passes, 0);
    snug_tensor_release(sum);
}

static void operands_that_are_apart_are_refused(void **state) {
    (void)state;
    expect_all_refuse(NULL, cuda, NULL,
                      "on cpu and on cuda:0: bring them together with snug_move, or name the GPU");
    expect_all_refuse(cuda, NULL, NULL, "on cuda:0 and on cpu");
    expect_all_refuse(cuda, opencl, NULL, "on cuda:0 and on opencl:1");
    assert_fails(snug_convert_into(zeros(cuda, SNUG_U8, 8), zeros(opencl, SNUG_U8, 8), NULL),
                 SNUG_ERROR_DEVICE, "snug_move");
}

static void no_device_stands_in_for_another(void **state) {
    (void)state;
    expect_all_refuse(NULL, cuda, &snug_host, "cannot run on cpu, because an operand is on cuda:0");
    expect_all_refuse(NULL, cuda, opencl,
                      "cannot run on opencl:1, because an operand is on cuda:0");
}

static void a_named_gpu_takes_host_operands_and_keeps_the_result(void **state) {
    (void)state;
    const snug_tensor *here = zeros(NULL, SNUG_F32, 8), *there = zeros(cuda, SNUG_F32, 8);
    passes = 0;
    assert_ok(evaluate_text("a + sum(b)", there, here, NULL,
                            (snug_evaluate_options){.run.device = cuda}));
    assert_int_equal(passes, 2);
    assert_ptr_equal(snug_tensor_device(kept[kept_count - 1]), cuda);
}

static void a_mapping_lies_with_its_codes(void **state) {
    (void)state;
    const snug_mapping mapping = {.scale = zeros(NULL, SNUG_F32, 1)};
    assert_fails(snug_map(zeros(cuda, SNUG_U8, 8), &mapping, slot()), SNUG_ERROR_DEVICE,
                 "scale is on cpu, but its codes are on cuda:0");
}

/* ---- Addresses ---- */

static void note_waits(void *seen) { *(int *)seen = waits; }

static void wrapped_device_memory_outlasts_queued_work(void **state) {
    (void)state;
    uint8_t bytes[4];
    int waits_before_release = waits = 0;
    snug_buffer *buffer;
    snug_buffer_options options = {
        .device = opencl, .release = note_waits, .release_context = &waits_before_release};
    assert_fails(snug_buffer_wrap(bytes, 4, &options, &buffer), SNUG_ERROR_UNSUPPORTED,
                 "opencl:1, whose memory has no addresses");
    options.device = cuda;
    assert_ok(snug_buffer_wrap(bytes, 4, &options, &buffer));
    assert_ptr_equal(snug_buffer_data(buffer), bytes);
    snug_buffer_release(buffer);
    assert_int_equal(waits_before_release, 1);
}

static void handles_are_not_taken_for_addresses(void **state) {
    (void)state;
    const snug_tensor *tensor = zeros(opencl, SNUG_U8, 8);
    assert_null(snug_tensor_data(tensor));
    assert_true(snug_tensor_is_dense(tensor));
    snug_buffer neighbour = {.device = opencl, .data = tensor->buffer->data + 1, .bytes = 8};
    snug_tensor other = {.buffer = &neighbour, .layout = tensor->layout, .count = 8};
    assert_false(snug_tensors_may_alias(tensor, &other));
    assert_true(snug_tensors_may_alias(tensor, tensor));
}

/* ---- Waiting ---- */

#define assert_waits(count, call)                                                                  \
    do {                                                                                           \
        passes = waits = 0;                                                                        \
        assert_ok(call);                                                                           \
        assert_true(passes > 0);                                                                   \
        assert_int_equal(waits, count);                                                            \
    } while (0)

static void calls_wait_only_for_what_they_must_know(void **state) {
    (void)state;
    snug_tensor *reals = zeros(cuda, SNUG_F32, 8), *bytes = zeros(cuda, SNUG_U8, 8);
    const snug_tensor *wide = zeros(cuda, SNUG_I64, 8);
    const snug_evaluate_options plain = {0};
    assert_waits(0, snug_convert(reals, SNUG_F16, NULL, slot()));
    assert_waits(0, snug_convert_into(bytes, reals, NULL));
    assert_waits(0, evaluate_text("a - mean(b)", reals, bytes, NULL, plain));
    assert_waits(0, evaluate_text("sum(a * b)", bytes, bytes, NULL, plain));
    assert_waits(0, snug_matmul(reals, reals, NULL, slot()));
    assert_waits(0, snug_matmul(bytes, bytes, NULL, slot()));

    snug_report report;
    assert_waits(1, snug_convert(reals, SNUG_U8, NULL, slot())); /* for NaN */
    assert_waits(1, evaluate_text("a + b", wide, wide, NULL, plain));
    assert_waits(1, evaluate_text("sum(a)", wide, wide, NULL, plain));
    assert_waits(
        1, evaluate_text("-a", reals, reals, NULL, (snug_evaluate_options){.report = &report}));
    assert_waits(1, snug_matmul(wide, wide, NULL, slot()));
    assert_waits(1, snug_matmul(reals, reals, &(snug_matmul_options){.report = &report}, slot()));
}

/* Constant data must be read to its end, both before and after the conversion. */
static void a_report_takes_few_round_trips(void **state) {
    (void)state;
    enum { COUNT = 300000 };
    snug_tensor *source = zeros(cuda, SNUG_F32, COUNT);
    ((float *)snug_tensor_data(source))[COUNT - 1] = 0.25F;
    snug_report report;
    assert_waits(5,
                 snug_convert(source, SNUG_U8, &(snug_convert_options){.report = &report}, slot()));
    assert_true(report.flattened);
}

#define TEST(name) cmocka_unit_test_teardown(name, release_kept)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(operands_that_are_apart_are_refused),
        TEST(no_device_stands_in_for_another),
        TEST(a_named_gpu_takes_host_operands_and_keeps_the_result),
        TEST(a_mapping_lies_with_its_codes),
        TEST(wrapped_device_memory_outlasts_queued_work),
        TEST(handles_are_not_taken_for_addresses),
        TEST(calls_wait_only_for_what_they_must_know),
        TEST(a_report_takes_few_round_trips),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
