/* An index that changes, and the tree: every search must give what sorting all the distances does.
 */
#include "problem.h"

#include "snug/pose.h"

enum { MOST_VALUES = 32, QUERIES = 6 };

/* ---- Rows that are hard on a tree ---- */

typedef enum {
    UNIFORM,
    LATTICE,    /* copies, ties, and cars that are in line */
    TRAJECTORY, /* in order, with stops */
    FAR_AWAY,
    HUGE_OR_TINY,
    MIXED_SIZES,
    AT_THE_SEAM, /* angles on both sides of a half turn, some of them many turns on */
    SPECKS,      /* tight clusters that lie far apart */
    DRIVEN,      /* along lines and turning circles, where the bounds for cars are tight */
    PATTERN_COUNT
} pattern;

/* An index, and beside it the rows that it was given. */
typedef struct {
    snug_index_options settings;
    snug_index *index;
    pattern pattern;
    double size;
    double *given;
    bool *is_removed;
    int64_t rows;
} ledger;

static double random_value(const ledger *book, const double *previous) {
    const double unit = random_real(-1, 1), widest = book->settings.type == SNUG_F32 ? 120 : 1022;
    switch (book->pattern) {
    case LATTICE: return (double)random_in(-2, 2) * (one_in(8) ? SNUG_POSE_PI / 2 : 1);
    case TRAJECTORY:
        return previous ? *previous + (book->rows / 40 % 3 > 0) * (unit + 0.8) / 50 : 1;
    case FAR_AWAY: return 5e6 + unit;
    case HUGE_OR_TINY: return unit * book->size;
    case MIXED_SIZES: return ldexp(unit, one_in(30) ? (int)random_real(-widest, widest) : 0);
    case AT_THE_SEAM:
        return SNUG_POSE_PI * (double)(2 * random_in(-2, 1) * (one_in(50) ? 1000000 : 1) + 1) +
               unit / 20;
    case SPECKS: return (double)random_in(0, 1) * 1e4 + unit * 1e-5;
    default: return 4 * unit;
    }
}

static bool has_quaternion(const ledger *book) {
    return snug_metric_dimensions(book->settings.metric) >= 4;
}

static void drive(const ledger *book, const double *from, double *to) {
    const double radius = book->settings.turn_radius, half = random_real(0, 0.1);
    const double swing = half * (double)(book->rows / 25 % 3 - 1);
    const double chord = 2 * radius * (swing == 0 ? half : sin(half));
    to[0] = from[0] + chord * cos(from[2] + swing);
    to[1] = from[1] + chord * sin(from[2] + swing);
    to[2] = from[2] + 2 * swing;
}

static void random_row(const ledger *book, const double *previous, double *row) {
    const int64_t length = book->settings.dimensions;
    for (int64_t i = 0; i < length; i++)
        row[i] = random_value(book, previous ? previous + i : NULL);
    if (book->pattern == DRIVEN && previous && length >= 3) drive(book, previous, row);
    if (has_quaternion(book) && row[length - 1] == 0) row[length - 1] = one_in(2) ? 1e-9 : -1e-9;
    const bool is_pose = book->settings.metric >= SNUG_SO3;
    if (!is_pose && book->pattern == MIXED_SIZES && one_in(30)) row[0] = one_in(2) ? NAN : INFINITY;
    if (book->settings.metric != SNUG_HAMMING) return;
    for (int64_t i = 0; i < length; i++) row[i] = (double)random_in(0, 255);
}

static snug_index_options random_settings(snug_metric metric) {
    static const double weights[] = {0, 1e-6, 0.5, 1, 1, 3, 1e6}, radii[] = {0.01, 0.7, 1, 1, 50};
    static const double periods[] = {SNUG_POSE_TURN, SNUG_POSE_TURN, 1, 360, 1e30, INFINITY};
    snug_index_options settings = {.metric = metric,
                                   .type = metric == SNUG_HAMMING ? SNUG_U8
                                           : one_in(2)            ? SNUG_F32
                                                                  : SNUG_F64,
                                   .has_weight = true,
                                   .weight = takes_weight(metric) ? PICK(weights) : 1,
                                   .turn_radius = takes_radius(metric) ? PICK(radii) : 1,
                                   .dimensions = snug_metric_dimensions(metric),
                                   .device = is_resident() ? test_device() : NULL};
    if (settings.dimensions == 0)
        settings.dimensions = one_in(3) ? 3 : random_in(1, one_in(5) ? MOST_VALUES : 7);
    if ((metric == SNUG_TORUS || metric == SNUG_TORUS_L1) && !one_in(4)) {
        double *joints = scratch(2 * settings.dimensions, sizeof *joints);
        for (int64_t i = 0; i < settings.dimensions; i++)
            joints[i] = PICK(weights), joints[settings.dimensions + i] = PICK(periods);
        settings.weights = joints;
        settings.periods = joints + settings.dimensions;
    }
    if (metric < SNUG_DOT || metric > SNUG_HAMMING)
        settings.structure = one_in(2) ? SNUG_STRUCTURE_TREE : (snug_structure)random_in(0, 1);
    return settings;
}

static snug_index *index_with(const snug_tensor *rows, snug_index_options settings) {
    snug_index *index;
    OK(snug_index_new(rows, &settings, &index));
    return keep_index(index);
}

static ledger open_ledger(snug_metric metric, int64_t most_rows) {
    static const int exponents[] = {-1060, -600, -520, -480, -100, 100, 480, 511, 600, 1023};
    ledger book = {.settings = random_settings(metric),
                   .pattern = (pattern)random_in(0, PATTERN_COUNT - 1)};
    const snug_index_options *settings = &book.settings;
    book.size = ldexp(1, PICK(exponents) / (settings->type == SNUG_F32 ? 9 : 1));
    book.index = index_with(NULL, book.settings);
    book.given = scratch(most_rows * settings->dimensions, sizeof *book.given);
    book.is_removed = scratch(most_rows, sizeof *book.is_removed);
    note("pattern %d of size %g, %d dimensions of type %d, weight %g, radius %g, structure %d",
         book.pattern, book.size, (int)settings->dimensions, settings->type, settings->weight,
         settings->turn_radius, settings->structure);
    return book;
}

/* ---- Changes ---- */

static double *row_in(const ledger *book, int64_t number) {
    return book->given + number * book->settings.dimensions;
}

static const double *draw_row(ledger *book) {
    double *row = row_in(book, book->rows);
    random_row(book, book->rows > 0 ? row_in(book, book->rows - 1) : NULL, row);
    book->is_removed[book->rows++] = false;
    return row;
}

/* Poses are left for the index to round. */
static snug_tensor *tensor_of(const ledger *book, const double *values, int64_t rows) {
    const snug_index_options *settings = &book->settings;
    const snug_tensor *wide =
        MAKE(snug_tensor_wrap_const, values, SNUG_F64, SHAPE(rows, settings->dimensions));
    return MAKE(snug_convert, wide, settings->metric >= SNUG_SO3 ? SNUG_F64 : settings->type, NULL);
}

static void insert_rows(ledger *book, int64_t count) {
    for (int64_t i = 0, number; i < count; i++) {
        QUIETLY_OK(snug_index_insert(book->index, draw_row(book), &number));
        CHECK(number == book->rows - 1);
    }
}

static void append_rows(ledger *book, int64_t count) {
    const double *first = row_in(book, book->rows);
    for (int64_t i = 0; i < count; i++) draw_row(book);
    OK(snug_index_append(book->index, placed(tensor_of(book, first, count))));
}

/* A run of rows, as a sliding window drops them, or any. */
static void remove_rows(ledger *book, int64_t count) {
    const int64_t step = one_in(2) ? 1 : 7919;
    for (int64_t i = 0; i < count && i < book->rows; i++) {
        const int64_t number = i * step % book->rows;
        QUIETLY_GIVES(book->is_removed[number] ? SNUG_ERROR_BOUNDS : SNUG_OK,
                      snug_index_remove(book->index, number));
        book->is_removed[number] = true;
    }
}

/* ---- Checks ---- */

/* New rows, given ones, those with the quaternion negated, and those a hair away. */
static double *draw_queries(const ledger *book) {
    const int64_t length = book->settings.dimensions;
    double *queries = scratch(QUERIES * length, sizeof *queries);
    for (double *query = queries; query < queries + QUERIES * length; query += length) {
        const double *given = book->rows ? row_in(book, random_in(0, book->rows - 1)) : NULL;
        random_row(book, given, query);
        if (!given || one_in(2)) continue;
        memcpy(query, given, length * sizeof *query);
        for (int64_t i = length - 4; i < length && has_quaternion(book); i++) query[i] = -query[i];
        if (one_in(2) && book->settings.metric != SNUG_HAMMING)
            query[random_in(0, length - 1)] *= 1 - ldexp(1, (int)-random_in(1, 50));
    }
    for (int64_t i = 0; i < QUERIES * length && book->settings.type == SNUG_F32; i++)
        if (book->settings.metric < SNUG_SO3) queries[i] = (float)queries[i];
    return queries;
}

/* From an index that was made at once and never changed. */
static double *expected_matrix(const ledger *book, const snug_tensor *queries,
                               snug_direction direction) {
    snug_index_options plain = book->settings;
    plain.device = NULL;
    const snug_index *whole = index_with(tensor_of(book, book->given, book->rows), plain);
    double *matrix = snug_tensor_data(
        MAKE(snug_index_distances, whole, queries, &(snug_search_options){.direction = direction}));
    for (int64_t pair = 0; pair < QUERIES * book->rows; pair++)
        if (book->is_removed[pair % book->rows]) matrix[pair] = NAN;
    return matrix;
}

/* Each result must be the nearest row that comes after the result before it. */
static void check_in_order(const double *expected, int64_t rows, double sign, int64_t count,
                           const int64_t *indices, const double *distances) {
    for (int64_t place = 0, last = -1; place < count; last = indices[place++]) {
        int64_t next = -1;
        for (int64_t row = 0; row < rows; row++) {
            const double key = sign * expected[row],
                         floor = last < 0 ? -INFINITY : sign * expected[last];
            const bool comes_after = key > floor || (key == floor && row > last);
            if (comes_after && (next < 0 || key < sign * expected[next])) next = row;
        }
        if (next < 0 || indices[place] != next || distances[place] != expected[next])
            FAIL("place %d has row %d, not %d", (int)place, (int)indices[place], (int)next);
    }
}

static void check_one(const ledger *book, const double *query, const double *expected,
                      snug_direction direction) {
    enum { MOST_PLACES = 140 };
    const int64_t places = random_in(0, one_in(4) ? MOST_PLACES : 20);
    const int64_t rows = one_in(3) ? random_in(0, book->rows) : book->rows;
    const double sign = book->settings.metric == SNUG_DOT ? -1 : 1;
    const snug_search_options options = {
        .run = test_run(), .first_rows = rows, .has_first_rows = true, .direction = direction};
    int64_t indices[MOST_PLACES], found, known = 0, near = 0;
    double distances[MOST_PLACES];
    for (int64_t row = 0; row < rows; row++) known += !isnan(expected[row]);
    QUIETLY_OK(
        snug_index_nearest_one(book->index, query, places, &options, indices, distances, &found));
    CHECK(found == (known < places ? known : places));
    check_in_order(expected, rows, sign, found, indices, distances);
    for (int64_t i = found; i < places; i++) CHECK(indices[i] == -1 && distances[i] == INFINITY);

    const double radius = found > 0 ? distances[found - 1] : 1;
    const int64_t capacity = random_in(0, places);
    for (int64_t row = 0; row < rows; row++) near += sign * expected[row] <= sign * radius;
    QUIETLY_OK(snug_index_within_one(book->index, query, radius, capacity, &options, indices,
                                     distances, &found));
    CHECK(found == near);
    check_in_order(expected, rows, sign, near < capacity ? near : capacity, indices, distances);
}

static void check_ledger(const ledger *book) {
    int64_t count = 0;
    for (int64_t row = 0; row < book->rows; row++) {
        CHECK(snug_index_contains(book->index, row) == !book->is_removed[row]);
        count += !book->is_removed[row];
    }
    CHECK(snug_index_rows(book->index) == book->rows && snug_index_count(book->index) == count);
    const double *values = draw_queries(book);
    const snug_tensor *queries = tensor_of(book, values, QUERIES);
    const snug_direction direction = (snug_direction)random_in(SNUG_AS_INDEXED, SNUG_TO_QUERY);
    const double *expected = expected_matrix(book, queries, direction);
    check_searches(book->index, book->settings.metric, placed(queries), direction, expected);
    for (int64_t query = 0; query < (on_gpu() ? 1 : QUERIES); query++)
        check_one(book, values + query * book->settings.dimensions, expected + query * book->rows,
                  direction);
}

/* Neighbouring trials differ most, since a slow device runs only the first few. */
static snug_metric metric_of_trial(void) {
    return (snug_metric)((SNUG_SE3 + 10 * trial()) % (SNUG_SE2_PSEUDO + 1));
}

static void index_follows_any_changes(void) {
    enum { STEPS = 5 };
    const int64_t most = on_gpu() ? 30 : 200;
    ledger book = open_ledger(metric_of_trial(), STEPS * most);
    for (int step = 0; step < STEPS; step++) {
        (one_in(4) ? append_rows : insert_rows)(&book, random_in(0, most));
        if (one_in(3)) remove_rows(&book, random_in(0, book.rows));
        if (one_in(6)) OK(snug_index_reserve(book.index, random_in(0, 2 * book.rows)));
        if (one_in(6)) OK(snug_index_prepare(book.index, NULL));
        if (one_in(20)) snug_index_clear(book.index), book.rows = 0;
        if (step % 4 == 0) check_ledger(&book);
    }
}

static void index_with_a_deep_tree(void) {
    if (on_gpu()) skip("a GPU searches no tree");
    ledger book = open_ledger(metric_of_trial(), 5000);
    (one_in(2) ? append_rows : insert_rows)(&book, 3000);
    OK(snug_index_prepare(book.index, NULL));
    remove_rows(&book, random_in(0, 2000));
    insert_rows(&book, random_in(0, 2000));
    check_ledger(&book);
}

/* ---- Examples ---- */

static snug_index *empty_index(snug_metric metric, snug_type type) {
    return index_with(NULL,
                      (snug_index_options){.metric = metric,
                                           .type = type,
                                           .dimensions = snug_metric_dimensions(metric) ? 0 : 2,
                                           .device = is_resident() ? test_device() : NULL});
}

static double distance_to_nearest(const snug_index *index, const double *query) {
    double distance;
    OK(snug_index_nearest_one(index, query, 1, &(snug_search_options){.run = test_run()}, NULL,
                              &distance, NULL));
    return distance;
}

static void index_puts_a_pose_at_zero_from_its_own_values(void) {
    snug_index *index = empty_index(SNUG_SE3, trial() % 2 ? SNUG_F64 : SNUG_F32);
    double pose[7], stored[7];
    for (int i = 0; i < 7; i++) pose[i] = random_real(-9, 9);
    OK(snug_index_insert(index, pose, NULL));
    OK(snug_index_get(index, 0, stored));
    CHECK(fabs(hypot(hypot(stored[3], stored[4]), hypot(stored[5], stored[6])) - 1) < 2e-7);
    CHECK(distance_to_nearest(index, pose) == 0 && distance_to_nearest(index, stored) == 0);
    for (int i = 3; i < 7; i++) pose[i] = -pose[i];
    CHECK(distance_to_nearest(index, pose) == 0);
}

static void index_refuses_a_bad_pose_with_its_row(void) {
    snug_index *index = empty_index(SNUG_SO3, SNUG_F32);
    const double good[] = {0, 0, 0, 2}, zero[] = {0, 0, 0, 0}, infinite[] = {0, INFINITY, 0, 1};
    OK(snug_index_insert(index, good, NULL));
    int64_t number;
    GIVES(SNUG_ERROR_VALUE, snug_index_insert(index, zero, &number));
    SAYS("row 1 has a zero quaternion");
    GIVES(SNUG_ERROR_VALUE, snug_index_insert(index, infinite, &number));
    SAYS("row 1 has the value inf");
    const sample rows =
        literal(SNUG_F32, SHAPE(3, 4), VALUES(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, NAN, 1));
    GIVES(SNUG_ERROR_VALUE, snug_index_append(index, rows.tensor));
    SAYS("row 2 has the value");
    REFUSES(SNUG_ERROR_VALUE, snug_index_distances, index, rows.tensor, NULL);
    SAYS("query 2 has the value");
    GIVES(SNUG_ERROR_VALUE, snug_index_nearest_one(index, zero, 1, NULL, &number, NULL, NULL));
    OK(snug_index_insert(index, good, &number));
    CHECK(number == 1 && snug_index_rows(index) == 2);
}

static void index_refuses_a_row_that_its_type_cannot_hold(void) {
    double row[2];
    snug_index *bytes = empty_index(SNUG_L2, SNUG_U8);
    OK(snug_index_insert(bytes, (double[]){2.5, 255}, NULL));
    GIVES(SNUG_ERROR_VALUE, snug_index_insert(bytes, (double[]){0, 256}, NULL));
    SAYS("row 1 has the value 256, which does not fit the index's u8");
    OK(snug_index_get(bytes, 0, row));
    CHECK(snug_index_rows(bytes) == 1 && row[0] == 2 && row[1] == 255);
    GIVES(SNUG_ERROR_VALUE,
          snug_index_insert(empty_index(SNUG_L2, SNUG_F32), (double[]){0, 1e39}, NULL));
    GIVES(SNUG_ERROR_VALUE,
          snug_index_insert(empty_index(SNUG_HAMMING, SNUG_U8), (double[]){0, 0.5}, NULL));
}

static void index_gives_a_number_again_only_after_a_clear(void) {
    snug_index *index = empty_index(SNUG_L1, SNUG_F32);
    double row[] = {1, 2};
    int64_t number;
    OK(snug_index_insert(index, row, NULL));
    OK(snug_index_remove(index, 0));
    GIVES(SNUG_ERROR_BOUNDS, snug_index_get(index, 0, row));
    SAYS("row 0 has been removed");
    GIVES(SNUG_ERROR_BOUNDS, snug_index_remove(index, 1));
    GIVES(SNUG_ERROR_BOUNDS, snug_index_remove(index, -1));
    OK(snug_index_insert(index, row, &number));
    CHECK(number == 1 && snug_index_count(index) == 1);
    snug_index_clear(index);
    OK(snug_index_insert(index, row, &number));
    CHECK(number == 0 && snug_index_contains(index, 0) && !snug_index_contains(index, 1));
}

static void index_refuses_unfit_options(void) {
    const double joints[] = {1, -1};
    const struct {
        snug_index_options options;
        snug_status status;
        const char *words;
    } unfit[] = {
        {{.metric = SNUG_SE3, .weight = -1}, SNUG_ERROR_ARGUMENT, "weight is -1"},
        {{.metric = SNUG_REEDS_SHEPP, .turn_radius = NAN}, SNUG_ERROR_ARGUMENT, "turn radius"},
        {{.metric = SNUG_SE2, .dimensions = 4}, SNUG_ERROR_SHAPE, "3 dimensions, not 4"},
        {{.metric = SNUG_SO3, .type = SNUG_F16}, SNUG_ERROR_ARGUMENT, "f16"},
        {{.metric = SNUG_TORUS, .weights = joints}, SNUG_ERROR_ARGUMENT, "need the dimensions"},
        {{.metric = SNUG_TORUS, .dimensions = 2, .weights = joints},
         SNUG_ERROR_ARGUMENT,
         "weight 1"},
        {{.metric = SNUG_TORUS, .dimensions = 2, .periods = joints},
         SNUG_ERROR_ARGUMENT,
         "period 1"},
        {{.dimensions = 2, .periods = joints}, SNUG_ERROR_ARGUMENT, "for a torus"},
        {{.metric = SNUG_TORUS, .weight = 2}, SNUG_ERROR_ARGUMENT, "which takes weights"},
        {{.metric = SNUG_SE2, .turn_radius = 2}, SNUG_ERROR_ARGUMENT, "for a car"},
        {{.metric = SNUG_DOT, .structure = SNUG_STRUCTURE_TREE}, SNUG_ERROR_UNSUPPORTED, "dot"},
        {{.dimensions = 33, .structure = SNUG_STRUCTURE_TREE}, SNUG_ERROR_UNSUPPORTED, "not 33"},
        {{.type = SNUG_Q4_0}, SNUG_ERROR_UNSUPPORTED, "q4_0"},
    };
    for (int64_t i = 0; i < COUNT_OF(unfit); i++) {
        snug_index *index;
        GIVES(unfit[i].status, snug_index_new(NULL, &unfit[i].options, &index));
        SAYS(unfit[i].words);
    }
    GIVES(SNUG_ERROR_SHAPE, snug_index_insert(new_index(NULL, SNUG_L2), joints, NULL));
    SAYS("how long a row is");
}

const test_case index_cases[] = {
    CASE(index_follows_any_changes, 170),
    CASE(index_with_a_deep_tree, 17),
    CASE(index_puts_a_pose_at_zero_from_its_own_values, 40),
    CASE(index_refuses_a_bad_pose_with_its_row, 1),
    CASE(index_refuses_a_row_that_its_type_cannot_hold, 1),
    CASE(index_gives_a_number_again_only_after_a_clear, 1),
    CASE(index_refuses_unfit_options, 1),
    {0},
};
