/* Many threads on the same handles. ThreadSanitizer makes these tests sharp. */
#include "unit/operations.h"

#include <pthread.h>
#include <stdatomic.h>

enum { RACERS = 6, ROWS = 400 };

/* ---- Racing -------------------------------------------------------------------------------- */

typedef struct {
    void (*body)(int racer);
    int number;
    pthread_t thread;
} racer;

static pthread_barrier_t line;

/* Waits for all the racers. */
static void line_up(void) { pthread_barrier_wait(&line); }

static void *start(void *context) {
    const racer *own = context;
    line_up();
    own->body(own->number);
    return NULL;
}

static void race(void (*body)(int racer)) {
    racer racers[RACERS];
    assert_int_equal(pthread_barrier_init(&line, NULL, RACERS), 0);
    for (int i = 0; i < RACERS; i++) {
        racers[i] = (racer){.body = body, .number = i};
        assert_int_equal(pthread_create(&racers[i].thread, NULL, start, &racers[i]), 0);
    }
    for (int i = 0; i < RACERS; i++) pthread_join(racers[i].thread, NULL);
    pthread_barrier_destroy(&line);
}

/* ---- First use ----------------------------------------------------------------------------- */

enum { SIDE = 128 };
static double products[RACERS];

static void multiply_ones(int number) {
    static const float one = 1;
    snug_tensor *scalar = NULL, *ones = NULL, *dense = NULL, *product = NULL;
    snug_tensor_wrap_const(&one, SNUG_F32, 0, NULL, &scalar);
    snug_broadcast(scalar, 2, (int64_t[]){SIDE, SIDE}, &ones);
    snug_convert(ones, SNUG_F32, NULL, &dense);
    snug_matmul(dense, dense, NULL, &product);
    snug_get_f64(product, (int64_t[]){number, 1}, &products[number]);
    snug_tensor *const made[] = {scalar, ones, dense, product};
    for (size_t i = 0; i < SNUG_COUNT_OF(made); i++) snug_tensor_release(made[i]);
}

/* The first calls choose the kernels, look for CBLAS and start the pool. */
static void threads_race_to_the_first_call(void **state) {
    (void)state;
    race(multiply_ones);
    for (int i = 0; i < RACERS; i++) assert_true(products[i] == SIDE);
}

/* ---- Every operation ----------------------------------------------------------------------- */

static scene shared;
static int threads_each;
static uint64_t answers[RACERS][MOST_OPERATIONS];

static void run_every_operation(int number) {
    for (int i = 0; operation_at(i); i++) {
        line_up();
        answers[number][i] =
            operation_hash(operation_at(i), &shared, (snug_run){.threads = threads_each});
    }
}

/* The scene is new, so the threads also race to whatever a first use prepares. On one thread each
 * they do without the pool, whose lock would order them. */
static void threads_run_every_operation_together(void **state) {
    (void)state;
    const scene own = scene_new(ROWS);
    uint64_t expected[MOST_OPERATIONS] = {0};
    for (int i = 0; operation_at(i); i++)
        expected[i] = operation_hash(operation_at(i), &own, (snug_run){.threads = 1});
    scene_release(&own);
    for (threads_each = 1; threads_each <= 2; threads_each++) {
        shared = scene_new(ROWS);
        race(run_every_operation);
        for (int i = 0; operation_at(i); i++)
            for (int number = 0; number < RACERS; number++)
                if (!expected[i] || answers[number][i] != expected[i])
                    fail_msg("%s differs on thread %d", operation_at(i)->name, number);
        scene_release(&shared);
    }
}

/* ---- Building a tree or a summary ---------------------------------------------------------- */

static struct {
    snug_index *index;
    const snug_tensor *queries;
    uint64_t expected;
    int64_t bytes_before;
    atomic_int mistakes;
} contest;

static bool cancel(void *context, double done) {
    (void)context, (void)done;
    return false;
}

static uint64_t search(const snug_index *index, snug_run run) {
    outcome found = {0};
    const snug_status status =
        snug_index_nearest(index, contest.queries, 3, &(snug_search_options){.run = run},
                           &found.tensors[0], &found.tensors[1]);
    return status == SNUG_OK ? outcome_consume(&found) : (uint64_t)status;
}

/* Half the racers cancel their first search, which may be the one that is building. */
static void search_repeatedly(int number) {
    if (number % 2)
        contest.mistakes += search(contest.index, (snug_run){.progress = cancel}) != SNUG_CANCELLED;
    for (int i = 0; i < 4; i++) {
        contest.mistakes += search(contest.index, (snug_run){.threads = 1}) != contest.expected;
        contest.mistakes += snug_index_bytes(contest.index) < contest.bytes_before;
    }
}

static void race_to_build(const snug_tensor *rows, const snug_tensor *queries,
                          snug_index_options options) {
    enum { ROUNDS = 8 };
    snug_index *scan;
    contest.queries = queries;
    assert_ok(snug_index_new(
        rows, &(snug_index_options){.metric = options.metric, .structure = SNUG_STRUCTURE_SCAN},
        &scan));
    contest.expected = search(scan, (snug_run){0});
    snug_index_release(scan);
    for (int round = 0; round < ROUNDS; round++) {
        assert_ok(snug_index_new(rows, &options, &contest.index));
        contest.bytes_before = snug_index_bytes(contest.index);
        race(search_repeatedly);
        assert_int_equal(contest.mistakes, 0);
        assert_true(search(contest.index, (snug_run){0}) == contest.expected);
        assert_true(snug_index_bytes(contest.index) > contest.bytes_before);
        snug_index_release(contest.index);
    }
}

static void searches_race_to_build_a_tree_or_a_summary(void **state) {
    (void)state;
    const scene in = scene_new(ROWS);
    snug_tensor *some_points;
    assert_ok(snug_slice(in.points, 0, 0, SCENE_QUERIES, 1, &some_points));
    const int64_t allocations = live_allocations();
    race_to_build(in.points, some_points, (snug_index_options){0});
    race_to_build(in.poses, in.pose_queries,
                  (snug_index_options){.metric = SNUG_SE3, .structure = SNUG_STRUCTURE_TREE});
    race_to_build(in.cloud, in.queries, (snug_index_options){.structure = SNUG_STRUCTURE_SUMMARY});
    assert_int_equal(live_allocations(), allocations);
    snug_tensor_release(some_points);
    scene_release(&in);
}

/* ---- The last release ---------------------------------------------------------------------- */

static snug_expr *references[RACERS];
static double sums[RACERS];

static void spoil(void *bytes) { ++*(uint8_t *)bytes; }

static void evaluate_and_release(int number) {
    snug_tensor *sum;
    snug_evaluate(references[number], NULL, &sum);
    snug_expr_release(references[number]);
    snug_get_f64(sum, NULL, &sums[number]);
    snug_tensor_release(sum);
}

static void whichever_thread_is_last_hands_the_bytes_back(void **state) {
    (void)state;
    for (int round = 0; round < 50; round++) {
        uint8_t byte = 7;
        const snug_buffer_options options = {.release = spoil, .release_context = &byte};
        snug_buffer *buffer;
        snug_tensor *tensor;
        assert_ok(snug_buffer_wrap(&byte, 1, &options, &buffer));
        assert_ok(snug_tensor_view(buffer, &(snug_layout){.type = SNUG_U8}, &tensor));
        assert_ok(snug_expr_parse("x + x", 1, &(snug_binding){"x", tensor}, references));
        for (int i = 1; i < RACERS; i++) references[i] = snug_expr_retain(references[0]);
        snug_tensor_release(tensor);
        snug_buffer_release(buffer);
        race(evaluate_and_release);
        assert_int_equal(byte, 8);
        for (int i = 0; i < RACERS; i++) assert_true(sums[i] == 14);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_race_to_the_first_call),
        cmocka_unit_test(threads_run_every_operation_together),
        cmocka_unit_test(searches_race_to_build_a_tree_or_a_summary),
        cmocka_unit_test(whichever_thread_is_last_hands_the_bytes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
