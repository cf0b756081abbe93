/* snug/pose.h: Dubins and Reeds-Shepp. A path is shown to be the shortest from both sides: driving
 * it reaches the goal, and no path that is driven at random is shorter. */
#include "support.h"

#include "conformance/pose_oracle.h"
#include "core/pose_metric.h"

#include <stdio.h>
#include <stdlib.h>

#define TABLES "../shared/data/geometry/"

typedef struct {
    const char *name;
    snug_metric metric;
    double (*distance)(const double *from, const double *to, double radius);
    snug_car_path (*path)(const double *from, const double *to, double radius);
} car;

static const car dubins = {"dubins", SNUG_DUBINS_FROM, snug_dubins_distance, snug_dubins_path};
static const car reeds_shepp = {"reeds_shepp", SNUG_REEDS_SHEPP, snug_reeds_shepp_distance,
                                snug_reeds_shepp_path};

static double uniform(double low, double high) { return low + (high - low) * drand48(); }

static void random_pose(double reach, double *pose) {
    pose[0] = uniform(-reach, reach), pose[1] = uniform(-reach, reach), pose[2] = uniform(-9, 9);
}

static void assert_near(const double *a, const double *b, double radius, double tolerance) {
    assert_true(textbook_translation(a, b, 2) / radius + textbook_gap(a[2], b[2], 2 * PI) <
                tolerance);
}

/* Returns the length, having driven the path and checked a pose in each of its segments. */
static double checked_length(const car *of, const double *from, const double *to, double radius) {
    const snug_car_path path = of->path(from, to, radius);
    assert_true(path.length == of->distance(from, to, radius));
    assert_int_equal(strlen(path.word), path.count);
    assert_in_range(path.count, 3, of == &dubins ? 3 : 5);
    double driven[] = {from[0], from[1], from[2]}, length = 0, pose[3];
    for (int half = 0; half < 2 * path.count; half++) {
        const double step = path.lengths[half / 2] / 2;
        assert_true(step >= 0 || of == &reeds_shepp);
        textbook_drive(driven, path.word[half / 2], step, radius);
        length += fabs(step);
        snug_car_path_pose(&path, length, pose);
        assert_near(pose, driven, radius, 1e-10);
        assert_true(fabs(pose[2]) <= PI);
    }
    assert_near(driven, to, radius, of == &dubins ? 1e-8 * (1 + length / radius) : 1e-10);
    assert_true(fabs(length - path.length) < 1e-12 * (radius + length));
    return path.length;
}

/* ---- The tables ---- */

static FILE *open_table(const car *of, const char *kind) {
    char text[512];
    snprintf(text, sizeof text, TABLES "%s_%s.tsv", of->name, kind);
    FILE *table = fopen(text, "r");
    if (!table) {
        print_message("skipped: there is no %s\n", text);
        skip();
    }
    assert_non_null(fgets(text, sizeof text, table));
    return table;
}

/* Each case has OMPL's length. Its note says whether that holds, or another, or either. */
static void lengths_agree_with_the_table(void **state) {
    const car *of = *state;
    FILE *cases = open_table(of, "cases"), *notes = open_table(of, "notes");
    int count = 0;
    for (char line[512], *next; (next = fgets(line, sizeof line, cases)) != NULL; count++) {
        double values[8];
        for (int i = 0; i < 8; i++) values[i] = strtod(next, &next);
        assert_non_null(fgets(line, sizeof line, notes));
        const double radius = values[6], length = checked_length(of, values, values + 3, radius);
        const bool is_ompls = fabs(length - values[7]) < 1e-6 * radius;
        const bool is_other = fabs(length - strtod(strrchr(line, '\t'), NULL)) < 1e-6 * radius;
        if (strstr(line, "\twrong") ? !is_other
                                    : !is_ompls && !(is_other && strstr(line, "\teither")))
            fail_msg("the length is %.17g in case %s", length, line);
    }
    assert_int_equal(count, 400);
    fclose(cases);
    fclose(notes);
}

/* ---- Properties ---- */

/* In radii. Segments of no length, or of quarter and half circles, put the goal where circles
 * coincide, touch, or are four radii apart. */
static double awkward_length(void) {
    const double lengths[] = {
        0, 0, PI / 2, PI, uniform(0, 1e-5), uniform(0, 0.5), uniform(0, 1.5), uniform(0, 5)};
    return lengths[lrand48() % 8];
}

/* Drives one of the words that can be the shortest, and returns its length. */
static double drive_at_random(const car *of, double radius, double *pose) {
    static const char *const words[] = {"LSL",  "LSR",  "LRL",  "LRLR", "LRSL",
                                        "LRSR", "LSRL", "LSLR", "LRSLR"};
    const char *word = words[lrand48() % (of == &dubins ? 3 : 9)];
    const bool is_mirrored = lrand48() % 2, has_quarters = strlen(word) > 3 && strchr(word, 'S');
    double total = 0, length = 0;
    for (int i = 0; word[i]; i++) {
        if (has_quarters && word[i] != 'S' && i > 0 && word[i + 1])
            length = PI / 2;
        else if (i != 2 || strcmp(word, "LRLR") != 0) /* whose middle arcs are equal */
            length = awkward_length();
        const double gear = of == &reeds_shepp && lrand48() % 2 ? -1 : 1;
        const char letter = (char)(is_mirrored && word[i] != 'S' ? 'L' + 'R' - word[i] : word[i]);
        textbook_drive(pose, letter, gear * length * radius, radius);
        total += length * radius;
    }
    return total;
}

static void no_driven_path_is_shorter(void **state) {
    const car *of = *state;
    for (int trial = 0; trial < 30000; trial++) {
        const double radius = trial % 2 ? 1 : uniform(0.1, 10);
        double from[3] = {0, 0, 0};
        if (trial % 3) random_pose(10, from);
        double to[] = {from[0], from[1], from[2]};
        const double driven = drive_at_random(of, radius, to);
        to[2] += 2 * PI * (trial % 5 - 2);
        const double length = checked_length(of, from, to, radius);
        if (!(length <= driven + 1e-6 * radius))
            fail_msg("trial %d: %.17g, but %.17g was driven", trial, length, driven);
    }
}

static void a_detour_is_never_shorter(void **state) {
    const car *of = *state;
    for (int trial = 0; trial < 20000; trial++) {
        double a[3], b[3], c[3];
        random_pose(2, a), random_pose(2, b), random_pose(2, c);
        const snug_car_path path = of->path(a, b, 1);
        assert_true(path.length <= of->distance(a, c, 1) + of->distance(c, b, 1) + 1e-12);
        snug_car_path_pose(&path, uniform(0, path.length), c);
        assert_true(fabs(of->distance(a, c, 1) + of->distance(c, b, 1) - path.length) < 1e-6);
    }
}

static void no_bound_rules_out_a_row_at_its_limit(void **state) {
    const car *of = *state;
    int ruled_out = 0;
    for (int trial = 0; trial < 60000; trial++) {
        const bool is_towards = of == &dubins && trial % 2;
        const snug_pose_metric metric = {.metric = is_towards ? SNUG_DUBINS_TO : (int)of->metric,
                                         .turn_radius = uniform(0.1, 10)};
        double from[7] = {0}; /* as long as any metric's */
        random_pose(10, from);
        double to[7] = {from[0], from[1], from[2]};
        if (trial % 7) drive_at_random(of, metric.turn_radius, to);
        to[trial % 3] += uniform(-2e-9, 2e-9);
        const double *query = is_towards ? to : from, *row = is_towards ? from : to;
        const snug_car_query prepared = snug_car_query_of(metric.metric, query);
        const double key = snug_pose_key(&metric, query, row);
        assert_false(snug_car_is_beyond(&metric, &prepared, row, key));
        ruled_out += snug_car_is_beyond(&metric, &prepared, row, key / 2);
    }
    assert_true(ruled_out > 20000);
}

static void bad_poses_and_radii_give_no_path(void **state) {
    const car *of = *state;
    const double faults[] = {NAN, INFINITY, -INFINITY, 0, -1};
    for (int place = 0; place < 7; place++) {
        for (int fault = 0; fault < (place == 6 ? 5 : 3); fault++) {
            double values[] = {1, 2, 3, 4, 5, 6, 1}, pose[3];
            values[place] = faults[fault];
            const snug_car_path path = of->path(values, values + 3, values[6]);
            snug_car_path_pose(&path, 1, pose);
            assert_true(isnan(path.length) && path.count == 0 && !path.word[0] && isnan(pose[0]));
            assert_true(isnan(of->distance(values, values + 3, values[6])));
        }
    }
}

static void a_path_stops_at_its_ends(void **state) {
    const car *of = *state;
    const double from[] = {1, 2, 3 + 200 * PI}, to[] = {-4, 0, 1};
    const snug_car_path path = of->path(from, to, 2);
    double pose[3];
    snug_car_path_pose(&path, -1, pose);
    assert_near(pose, from, 1, 1e-13);
    snug_car_path_pose(&path, INFINITY, pose);
    assert_near(pose, to, 1, 1e-13);
    snug_car_path_pose(&path, NAN, pose);
    assert_true(isnan(pose[0]) && isnan(pose[1]) && isnan(pose[2]));
    assert_true(of->distance(from, from, 2) == 0);
}

/* ---- One car or the other ---- */

static void dubins_follows_the_textbook_in_all_six_words(void **state) {
    (void)state;
    const char words[] = "LSL LSR RSL RSR LRL RLR";
    int seen = 0;
    for (int trial = 0; trial < 10000; trial++) {
        double from[3], to[3];
        random_pose(trial % 2 ? 3 : 100, from), random_pose(3, to);
        const snug_car_path path = snug_dubins_path(from, to, 1.5);
        assert_true(fabsl(path.length - textbook_dubins(from, to, 1.5)) < 1e-10);
        assert_non_null(strstr(words, path.word));
        seen |= 1 << (strstr(words, path.word) - words) / 4;
    }
    assert_int_equal(seen, 63);
}

static void a_small_offset_costs_dubins_a_circle_and_rounding_does_not(void **state) {
    (void)state;
    const double origin[] = {0, 0, 0};
    for (int axis = 0; axis < 3; axis++) {
        double goal[] = {0, 0, 0};
        goal[axis] = -1e-5;
        assert_true(fabs(snug_dubins_distance(origin, goal, 2) - 4 * PI) < 1e-3);
        goal[axis] = -1e-12;
        assert_true(snug_dubins_distance(origin, goal, 2) < 1e-11);
    }
}

static void reeds_shepp_is_symmetric_and_grows_as_a_root_sideways(void **state) {
    (void)state;
    for (int trial = 0; trial < 20000; trial++) {
        double a[3], b[3];
        random_pose(3, a), random_pose(3, b);
        assert_true(fabs(snug_reeds_shepp_distance(a, b, 1) - snug_reeds_shepp_distance(b, a, 1)) <
                    1e-12);
    }
    for (int exponent = -60; exponent < -20; exponent++) {
        const double origin[] = {0, 0, 0}, beside[] = {0, ldexp(1, exponent), 0};
        assert_true(fabs(snug_reeds_shepp_distance(origin, beside, 1) / sqrt(8 * beside[1]) - 1) <
                    1e-3);
    }
}

#define FOR_BOTH_CARS(test)                                                                        \
    {"dubins: " #test, test, NULL, NULL, (void *)&dubins}, {                                       \
        "reeds_shepp: " #test, test, NULL, NULL, (void *)&reeds_shepp                              \
    }

int main(void) {
    srand48(1);
    const struct CMUnitTest tests[] = {
        FOR_BOTH_CARS(lengths_agree_with_the_table),
        FOR_BOTH_CARS(no_driven_path_is_shorter),
        FOR_BOTH_CARS(a_detour_is_never_shorter),
        FOR_BOTH_CARS(no_bound_rules_out_a_row_at_its_limit),
        FOR_BOTH_CARS(bad_poses_and_radii_give_no_path),
        FOR_BOTH_CARS(a_path_stops_at_its_ends),
        cmocka_unit_test(dubins_follows_the_textbook_in_all_six_words),
        cmocka_unit_test(a_small_offset_costs_dubins_a_circle_and_rounding_does_not),
        cmocka_unit_test(reeds_shepp_is_symmetric_and_grows_as_a_root_sideways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
