/* Search under the pose metrics: bit for bit against snug/pose.h, and against textbook formulas. */
#include "pose_oracle.h"
#include "problem.h"

#include "snug/pose.h"

enum { METRIC_COUNT = SNUG_SE2_PSEUDO + 1 - SNUG_SO3, MOST_VALUES = 40 };

/* ---- Metrics and poses ---- */

/* Neighbouring trials differ most, since a slow device runs only the first few. */
static snug_metric metric_of_trial(void) {
    static const snug_metric metrics[METRIC_COUNT] = {
        SNUG_SE3,        SNUG_DUBINS_FROM, SNUG_TORUS,     SNUG_REEDS_SHEPP,
        SNUG_SO3,        SNUG_SE2,         SNUG_DUBINS_TO, SNUG_TORUS_L1,
        SNUG_SE3_PSEUDO, SNUG_SO3_PSEUDO,  SNUG_SE2_PSEUDO};
    return metrics[trial() % METRIC_COUNT];
}

static bool is_torus(snug_metric metric) { return metric == SNUG_TORUS || metric == SNUG_TORUS_L1; }
static bool is_dubins(snug_metric metric) {
    return metric == SNUG_DUBINS_FROM || metric == SNUG_DUBINS_TO;
}

/* Where a pose's quaternion is, or NULL. */
static double *quaternion_in(snug_metric metric, double *pose) {
    const int64_t length = snug_metric_dimensions(metric);
    return length >= 4 ? pose + length - 4 : NULL;
}

static snug_index_options random_settings(snug_metric metric) {
    static const double weights[] = {0, 0.5, 1, 3, 100}, radii[] = {0.05, 0.7, 1, 4};
    static const double periods[] = {2 * PI, 2 * PI, 1, 0.3, 360, INFINITY};
    snug_index_options settings = {.metric = metric,
                                   .type = one_in(2) ? SNUG_F32 : SNUG_F64,
                                   .has_weight = true,
                                   .weight = takes_weight(metric) ? PICK(weights) : 1,
                                   .turn_radius = takes_radius(metric) ? PICK(radii) : 1,
                                   .dimensions = snug_metric_dimensions(metric)};
    if (is_torus(metric)) {
        settings.dimensions = random_in(1, one_in(4) ? MOST_VALUES : 8);
        double *joints = scratch(2 * settings.dimensions, sizeof *joints);
        for (int64_t i = 0; i < settings.dimensions; i++)
            joints[i] = PICK(weights), joints[settings.dimensions + i] = PICK(periods);
        settings.weights = joints;
        settings.periods = joints + settings.dimensions;
    }
    note("weight %g, radius %g, in %s", settings.weight, settings.turn_radius,
         settings.type == SNUG_F32 ? "f32" : "f64");
    return settings;
}

static snug_index *index_over(const snug_tensor *rows, const snug_index_options *settings) {
    snug_index *index;
    OK(snug_index_new(rows, settings, &index));
    return keep_index(index);
}

/* Angles go round more than once, and quaternions have any length. Whole numbers give ties, and
 * cars that are in line or on one circle. */
static sample random_poses(const snug_index_options *settings, snug_type type, int64_t count,
                           bool are_whole) {
    const int64_t length = settings->dimensions;
    const sample poses = random_sample(type, SHAPE(count, length));
    for (int64_t i = 0; i < count * length; i++)
        set_value(&poses, i, are_whole ? (double)random_in(-2, 2) : random_real(-7, 7));
    for (int64_t last = length - 1; last < count * length && length >= 4; last += length)
        if (value_at(&poses, last) == 0) set_value(&poses, last, 1);
    return poses;
}

/* What an index makes of them. */
static const double *as_stored(const snug_index_options *settings, const sample *poses) {
    double *values = scratch(poses->count, sizeof *values);
    for (int64_t i = 0; i < poses->count; i++) values[i] = (double)value_at(poses, i);
    for (int64_t first = 0; first < poses->count; first += settings->dimensions) {
        double *quaternion = quaternion_in(settings->metric, values + first);
        if (quaternion) CHECK(snug_so3_normalize(quaternion, quaternion));
    }
    for (int64_t i = 0; i < poses->count && settings->type == SNUG_F32; i++)
        values[i] = (float)values[i];
    return values;
}

static const double *matrix_for(const snug_index *index, const snug_tensor *queries) {
    const snug_search_options options = {.run = test_run()};
    return host_data(MAKE(snug_index_distances, index, queries, &options));
}

/* ---- Against snug/pose.h ---- */

static double header_distance(const snug_index_options *m, const double *query, const double *row) {
    switch (m->metric) {
    case SNUG_SO3: return snug_so3_distance(query, row);
    case SNUG_SE3: return snug_se3_distance(query, row, m->weight);
    case SNUG_SE2: return snug_se2_distance(query, row, m->weight);
    case SNUG_TORUS: return snug_torus_distance(query, row, m->dimensions, m->weights, m->periods);
    case SNUG_TORUS_L1:
        return snug_torus_l1_distance(query, row, m->dimensions, m->weights, m->periods);
    case SNUG_DUBINS_FROM: return snug_dubins_path(query, row, m->turn_radius).length;
    case SNUG_DUBINS_TO: return snug_dubins_path(row, query, m->turn_radius).length;
    case SNUG_REEDS_SHEPP: return snug_reeds_shepp_path(query, row, m->turn_radius).length;
    case SNUG_SO3_PSEUDO: return snug_so3_pseudo_distance(query, row);
    case SNUG_SE3_PSEUDO: return snug_se3_pseudo_distance(query, row, m->weight);
    default: return snug_se2_pseudo_distance(query, row, m->weight);
    }
}

static void check_every_goal(snug_index_options settings, const sample *rows,
                             const sample *queries) {
    describe("rows", rows);
    describe("queries", queries);
    if (settings.dimensions <= 32)
        settings.structure = (snug_structure)random_in(SNUG_STRUCTURE_AUTO, SNUG_STRUCTURE_TREE);
    const snug_index *index = index_over(rows->tensor, &settings);
    const snug_direction direction = (snug_direction)random_in(SNUG_AS_INDEXED, SNUG_TO_QUERY);
    if (is_dubins(settings.metric) && direction != SNUG_AS_INDEXED)
        settings.metric = direction == SNUG_FROM_QUERY ? SNUG_DUBINS_FROM : SNUG_DUBINS_TO;

    const double *row = as_stored(&settings, rows), *query = as_stored(&settings, queries);
    const int64_t count = rows->layout.shape[0], pairs = count * queries->layout.shape[0];
    double *expected = scratch(pairs, sizeof *expected);
    for (int64_t pair = 0; pair < pairs; pair++)
        expected[pair] = header_distance(&settings, query + pair / count * settings.dimensions,
                                         row + pair % count * settings.dimensions);
    check_searches(index, settings.metric, queries->tensor, direction, expected);
}

static void pose_goals_have_the_bits_of_the_header(void) {
    static const snug_type types[] = {SNUG_F32,  SNUG_F32,    SNUG_F64, SNUG_F64, SNUG_F16,
                                      SNUG_BF16, SNUG_E4M3FN, SNUG_I4,  SNUG_I16};
    const snug_index_options settings = random_settings(metric_of_trial());
    const bool are_whole = one_in(4);
    const sample rows = random_poses(&settings, PICK(types), random_in(1, 600), are_whole);
    const sample queries = random_poses(&settings, PICK(types), random_in(1, 3), are_whole);
    check_every_goal(settings, &rows, &queries);
}

/* Enough for a GPU to share out one query, and for bounds to rule out nearly every row. */
static void pose_goals_among_thousands(void) {
    const snug_index_options settings = random_settings(metric_of_trial());
    const sample rows = random_poses(&settings, settings.type, 6000, one_in(4));
    const sample queries = random_poses(&settings, settings.type, 1, false);
    check_every_goal(settings, &rows, &queries);
}

/* Where distances are as small as rounding errors, a bound with too little slack loses rows. */
static void pose_goals_among_near_duplicates(void) {
    static const double spreads[] = {1e-15, 1e-9, 3e-7, 1e-3, 0.1};
    const snug_index_options settings = random_settings(metric_of_trial());
    const sample query = random_poses(&settings, SNUG_F64, 1, one_in(3));
    const sample rows = random_sample(SNUG_F64, SHAPE(700, settings.dimensions));
    const double spread = PICK(spreads);
    for (int64_t i = 0; i < rows.count; i++)
        set_value(&rows, i,
                  value_at(&query, i % query.count) +
                      (one_in(2) ? random_real(-spread, spread) : 0));
    check_every_goal(settings, &rows, &query);
}

static void pose_goals_among_few_rows_or_none(void) {
    const snug_index_options settings = random_settings(metric_of_trial());
    const sample rows = random_poses(&settings, SNUG_F32, trial() % 3, false);
    const sample queries = random_poses(&settings, SNUG_F64, random_in(0, 2), false);
    check_every_goal(settings, &rows, &queries);
}

static void pose_rows_may_be_mapped(void) {
    const snug_index_options settings = random_settings(metric_of_trial());
    const sample codes = random_poses(&settings, SNUG_I8, 50, false);
    const snug_mapping mapping = {.scale = literal(SNUG_F32, SHAPE(1, 1), VALUES(0.375)).tensor};
    const sample rows = mapped(&codes, &mapping);
    const sample queries = random_poses(&settings, SNUG_F32, 2, false);
    check_every_goal(settings, &rows, &queries);
}

/* ---- Against the textbook ---- */

static exact textbook_torus(const snug_index_options *m, const double *a, const double *b) {
    exact sum = 0;
    for (int64_t i = 0; i < m->dimensions; i++) {
        const exact term = m->weights[i] * textbook_gap(a[i], b[i], m->periods[i]);
        sum = m->metric == SNUG_TORUS ? hypotl(sum, term) : sum + term;
    }
    return sum;
}

/* Reeds-Shepp has no short formula. Its path must reach the row and be no longer than Dubins's. */
static exact driven_length(const double *from, const double *to, double radius) {
    const snug_car_path path = snug_reeds_shepp_path(from, to, radius);
    double pose[] = {from[0], from[1], from[2]}, length = 0;
    for (int i = 0; i < path.count; i++) {
        textbook_drive(pose, path.word[i], path.lengths[i], radius);
        length += fabs(path.lengths[i]);
    }
    CHECK(textbook_translation(pose, to, 2) + textbook_gap(pose[2], to[2], 2 * PI) < 1e-9);
    return fminl(length,
                 fminl(textbook_dubins(from, to, radius), textbook_dubins(to, from, radius)));
}

static exact textbook_distance(const snug_index_options *m, const double *a, const double *b) {
    if (is_torus(m->metric)) return textbook_torus(m, a, b);
    if (m->metric == SNUG_DUBINS_FROM) return textbook_dubins(a, b, m->turn_radius);
    if (m->metric == SNUG_DUBINS_TO) return textbook_dubins(b, a, m->turn_radius);
    if (m->metric == SNUG_REEDS_SHEPP) return driven_length(a, b, m->turn_radius);
    const bool is_planar = m->dimensions == 3;
    const int axes = is_planar ? 2 : (int)m->dimensions - 4;
    const exact moved = textbook_translation(a, b, axes);
    const exact angle =
        is_planar ? textbook_gap(a[2], b[2], 2 * PI) : textbook_rotation(a + axes, b + axes);
    switch (m->metric) {
    case SNUG_SO3: return angle;
    case SNUG_SO3_PSEUDO: return 1 - cosl(angle / 2);
    case SNUG_SE3_PSEUDO: return moved * moved + m->weight * sinl(angle / 2) * sinl(angle / 2);
    case SNUG_SE2_PSEUDO: return moved * moved + m->weight * angle * angle;
    default: return moved + m->weight * angle;
    }
}

static void pose_distances_follow_the_textbook(void) {
    enum { ROWS = 60 };
    const snug_index_options settings = random_settings(metric_of_trial());
    const sample rows = random_poses(&settings, settings.type, ROWS, false);
    const sample query = random_poses(&settings, settings.type, 1, false);
    const double *distances = matrix_for(index_over(rows.tensor, &settings), query.tensor);
    /* Only a quaternion is rounded again. */
    const bool is_rounded =
        settings.type == SNUG_F32 && snug_metric_dimensions(settings.metric) >= 4;
    const double tolerance = (is_rounded ? 5e-7 : 1e-11) * (1 + settings.weight);
    for (int64_t row = 0; row < ROWS; row++) {
        double a[MOST_VALUES] = {0}, b[MOST_VALUES] = {0};
        for (int64_t i = 0; i < query.count; i++)
            a[i] = (double)value_at(&query, i),
            b[i] = (double)value_at(&rows, row * query.count + i);
        const double expected = (double)textbook_distance(&settings, a, b);
        if (!(fabs(distances[row] - expected) <= tolerance))
            FAIL("%s, row %" PRId64 ": %.17g, expected %.17g", snug_metric_name(settings.metric),
                 row, distances[row], expected);
    }
}

/* ---- On paper ---- */

static void check_distances(snug_metric metric, const sample *rows, const sample *query,
                            const exact *expected) {
    const double *distances = matrix_for(new_index(rows->tensor, metric), query->tensor);
    for (int64_t row = 0; row < rows->layout.shape[0]; row++)
        if (!(fabsl(distances[row] - expected[row]) < 1e-14))
            FAIL("%s, row %" PRId64 ": %.17g", snug_metric_name(metric), row, distances[row]);
}

/* The same place, ahead, behind, and a quarter of the way round the left circle. */
static void pose_defaults_are_one_and_a_full_turn(void) {
    const sample rows =
        literal(SNUG_F64, SHAPE(4, 3), VALUES(0, 0, 2 * PI, 3, 0, 0, -3, 0, 0, 1, 1, -1.5 * PI));
    const sample origin = literal(SNUG_F64, SHAPE(3), VALUES(0, 0, 0));
    const exact quarter = PI / 2, loop = 3 + 2 * PI;
    check_distances(SNUG_SE2, &rows, &origin, VALUES(0, 3, 3, sqrtl(2) + quarter));
    check_distances(SNUG_TORUS_L1, &rows, &origin, VALUES(0, 3, 3, 2 + quarter));
    check_distances(SNUG_REEDS_SHEPP, &rows, &origin, VALUES(0, 3, 3, quarter));
    check_distances(SNUG_DUBINS_FROM, &rows, &origin, VALUES(0, 3, loop, quarter));
    check_distances(SNUG_DUBINS_TO, &rows, &origin, VALUES(0, loop, 3, 3 * quarter));
}

static const snug_metric rotation_metrics[] = {SNUG_SE3, SNUG_SO3, SNUG_SO3_PSEUDO,
                                               SNUG_SE3_PSEUDO};

/* Row 0 is another rotation. Rows 1 to 4 are multiples of the query, and tie. */
static void pose_quaternions_ignore_sign_and_length(void) {
    static const double scales[] = {1, -1, 1, 0x1p-900, -0x1p900};
    snug_index_options settings = random_settings(rotation_metrics[trial() % 4]);
    settings.weight = 1;
    const sample query = random_poses(&settings, SNUG_F64, 1, false);
    const sample rows = random_poses(&settings, SNUG_F64, COUNT_OF(scales), false);
    for (int64_t i = query.count; i < rows.count; i++) {
        const bool is_rotation = i % query.count >= query.count - 4;
        set_value(&rows, i,
                  value_at(&query, i % query.count) * (is_rotation ? scales[i / query.count] : 1));
    }
    const snug_search_options options = {.run = test_run()};
    snug_tensor *indices, *distances;
    OK(snug_index_nearest(index_over(rows.tensor, &settings), query.tensor, 4, &options, &indices,
                          &distances));
    check_values(keep(distances), VALUES(0, 0, 0, 0));
    check_values(keep(indices), VALUES(1, 2, 3, 4));
}

/* ---- Refusals ---- */

/* Row 1234 of `bad` is at fault, whether it is stored or asked about. */
static void check_refused(const snug_index_options *settings, const sample *bad) {
    const sample good = random_poses(settings, SNUG_F64, 3, false);
    snug_index *index;
    CHECK(snug_index_new(bad->tensor, settings, &index) != SNUG_OK && !index);
    SAYS("1234");
    index = index_over(good.tensor, settings);
    CHECK(snug_index_append(index, bad->tensor) != SNUG_OK && snug_index_rows(index) == 3);
    SAYS("1234");
    const snug_search_options options = {.run = test_run()};
    snug_tensor *distances;
    CHECK(snug_index_distances(index, bad->tensor, &options, &distances) != SNUG_OK && !distances);
    SAYS("1234");
}

static void pose_that_is_not_finite_is_refused_with_its_row(void) {
    static const double faults[] = {NAN, INFINITY, -INFINITY};
    const snug_index_options settings = random_settings(metric_of_trial());
    const sample bad = random_poses(&settings, settings.type, 1240, false);
    set_value(&bad, 1234 * settings.dimensions + random_in(0, settings.dimensions - 1),
              PICK(faults));
    check_refused(&settings, &bad);
}

static void pose_with_a_zero_quaternion_is_refused_with_its_row(void) {
    const snug_index_options settings = random_settings(rotation_metrics[trial() % 4]);
    const sample bad = random_poses(&settings, settings.type, 1240, false);
    for (int i = 1; i <= 4; i++) set_value(&bad, 1235 * settings.dimensions - i, 0);
    check_refused(&settings, &bad);
    SAYS("quaternion");
}

static void pose_of_another_length_is_refused(void) {
    const snug_index_options settings = random_settings(metric_of_trial());
    snug_index_options longer = settings;
    longer.dimensions++;
    const snug_tensor *wrong = random_poses(&longer, SNUG_F32, 2, false).tensor;
    snug_index *index = index_over(NULL, &settings);
    GIVES(SNUG_ERROR_SHAPE, snug_index_append(index, wrong));
    REFUSES(SNUG_ERROR_SHAPE, snug_index_distances, index, wrong, NULL);
}

const test_case pose_cases[] = {
    CASE(pose_goals_have_the_bits_of_the_header, 10 * METRIC_COUNT),
    CASE(pose_goals_among_thousands, METRIC_COUNT),
    CASE(pose_goals_among_near_duplicates, 5 * METRIC_COUNT),
    CASE(pose_goals_among_few_rows_or_none, 3 * METRIC_COUNT),
    CASE(pose_rows_may_be_mapped, METRIC_COUNT),
    CASE(pose_distances_follow_the_textbook, 4 * METRIC_COUNT),
    CASE(pose_defaults_are_one_and_a_full_turn, 1),
    CASE(pose_quaternions_ignore_sign_and_length, 16),
    CASE(pose_that_is_not_finite_is_refused_with_its_row, METRIC_COUNT),
    CASE(pose_with_a_zero_quaternion_is_refused_with_its_row, 4),
    CASE(pose_of_another_length_is_refused, METRIC_COUNT),
    {0},
};
