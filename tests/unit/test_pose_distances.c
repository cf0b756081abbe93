/* snug/pose.h: the distances that have a formula, and boxes. */
#include "support.h"

#include "conformance/pose_oracle.h"
#include "snug/pose.h"

#include <float.h>
#include <stdlib.h>

static double uniform(double low, double high) { return low + (high - low) * drand48(); }

static void random_rotation(double *q) {
    for (int i = 0; i < 4; i++) q[i] = uniform(-1, 1);
    assert_true(snug_so3_normalize(q, q));
}

static void quaternions_of_any_size_are_normalised_once(void **state) {
    (void)state;
    for (int exponent = -1070; exponent <= 1020; exponent++) {
        double q[4] = {ldexp(2, exponent), ldexp(-4, exponent), ldexp(5, exponent),
                       ldexp(6, exponent)};
        assert_true(snug_so3_normalize(q, q));
        assert_memory_equal(q, ((double[]){2.0 / 9, -4.0 / 9, 5.0 / 9, 6.0 / 9}), sizeof q);
    }
    for (int trial = 0; trial < 100000; trial++) {
        double q[4], again[4];
        random_rotation(q);
        assert_true(snug_so3_normalize(q, again));
        assert_memory_equal(q, again, sizeof q);
    }
}

static void zero_and_unbounded_quaternions_are_refused(void **state) {
    (void)state;
    const double bad[][4] = {{0, -0.0, 0, 0}, {1, NAN, 0, 0}, {0, 0, 1, -INFINITY}};
    for (size_t i = 0; i < SNUG_COUNT_OF(bad); i++) {
        double unit[4] = {1, 2, 3, 4};
        assert_false(snug_so3_normalize(bad[i], unit));
        assert_memory_equal(unit, ((double[]){1, 2, 3, 4}), sizeof unit);
    }
}

static void small_rotations_keep_their_precision(void **state) {
    (void)state;
    const double identity[] = {0, 0, 0, 1};
    for (int halvings = 0; halvings < 400; halvings++) {
        const double angle = ldexp(PI, -halvings), q[] = {0, -sin(angle / 2), 0, -cos(angle / 2)};
        const double versine = 2 * sin(angle / 4) * sin(angle / 4);
        assert_true(fabs(snug_so3_distance(identity, q) / angle - 1) < 4 * DBL_EPSILON);
        assert_true(fabs(snug_so3_pseudo_distance(q, identity) / versine - 1) < 4 * DBL_EPSILON);
        assert_true(snug_so3_distance(q, q) == 0);
    }
}

static void rigid_poses_make_a_metric(void **state) {
    (void)state;
    for (int trial = 0; trial < 20000; trial++) {
        double poses[3][7];
        for (int i = 0; i < 3; i++) {
            for (int axis = 0; axis < 3; axis++) poses[i][axis] = uniform(-1, 1);
            random_rotation(poses[i] + 3);
        }
        const double *a = poses[0], *b = poses[1], *c = poses[2];
        const double direct = snug_se3_distance(a, b, 2);
        assert_true(fabsl(direct - textbook_translation(a, b, 3) -
                          2 * textbook_rotation(a + 3, b + 3)) < 1e-14);
        assert_true(direct == snug_se3_distance(b, a, 2));
        assert_true(direct <= snug_se3_distance(a, c, 2) + snug_se3_distance(c, b, 2) + 1e-14);
    }
}

static void angles_of_any_size_wrap_exactly(void **state) {
    (void)state;
    const double periods[] = {2 * PI, 1, 0.1, 360, 1e-5, INFINITY};
    for (int trial = 0; trial < 30000; trial++) {
        const double period = periods[trial % 6], angle = ldexp(uniform(-1, 1), trial % 997 - 20);
        assert_true(snug_circle_distance(angle, 0, period) == fabs(remainder(angle, period)));
    }
    assert_true(snug_circle_distance(-PI, PI, 2 * PI) == 0);
    assert_true(isnan(snug_circle_distance(INFINITY, 0, 1)));
    assert_true(isnan(snug_circle_distance(1, 0, 0)));
    assert_true(isnan(snug_circle_distance(5, 0, -2)));
}

static void a_torus_weighs_each_joint(void **state) {
    (void)state;
    const double a[] = {359, 10, 0.25}, b[] = {2, 2, 7};
    const double weights[] = {1, 0.5, 48}, periods[] = {360, INFINITY, 1};
    assert_true(snug_torus_distance(a, b, 3, weights, periods) == 13);
    assert_true(snug_torus_l1_distance(a, b, 3, weights, periods) == 19);
    assert_true(snug_torus_l1_distance(a + 1, b + 1, 1, NULL, NULL) == 8 - 2 * PI);
}

/* ---- Boxes ---- */

static void a_box_is_as_far_as_its_nearest_point(void **state) {
    (void)state;
    const double low[] = {0, -INFINITY, 1}, high[] = {1, 2, INFINITY};
    assert_true(snug_box_distance((double[]){-3, 6, 9}, low, high, 3) == 5);
    assert_true(snug_box_squared_distance((double[]){3, -9, 0}, low, high, 3) == 5);
    assert_true(snug_box_distance((double[]){1, 2, 1}, low, high, 3) == 0);
    assert_true(snug_box_distance((double[]){0, 0, 0}, high, low, 3) == INFINITY);
    assert_true(isnan(snug_box_distance((double[]){0, NAN, 0}, low, high, 3)));
}

static void a_box_of_one_row_has_the_bits_of_an_index(void **state) {
    (void)state;
    for (int count = 1; count <= 50; count++) {
        double query[50], row[50], distance;
        for (int i = 0; i < count; i++) query[i] = uniform(-9, 9), row[i] = uniform(-9, 9);
        snug_index *index;
        assert_ok(snug_index_new(NULL, &(snug_index_options){.dimensions = count}, &index));
        assert_ok(snug_index_insert(index, row, NULL));
        assert_ok(snug_index_nearest_one(index, query, 1, NULL, NULL, &distance, NULL));
        assert_true(snug_box_distance(query, row, row, count) == distance);
        snug_index_release(index);
    }
}

static void boxes_of_rotations_on_paper(void **state) {
    (void)state;
    const double identity[] = {0, 0, 0, 1}, open = INFINITY;
    const struct {
        double low[4], high[4], distance;
    } boxes[] = {{{-1, -1, -1, -1}, {1, 1, 1, -0.9}, 0}, /* it holds -q */
                 {{0.5, -open, -open, -open}, {open, open, open, open}, PI / 3},
                 {{-1, -1, -1, -0.5}, {1, 1, 1, 0.5}, 2 * PI / 3},
                 {{-2, -2, -2, 0}, {2, 2, 2, 0}, PI},              /* every point is as near */
                 {{0.5, 0.5, 0.5, 0.5}, {1, 1, 1, 1}, 2 * PI / 3}, /* only a corner touches */
                 {{-0.4, -0.4, -0.4, -0.4}, {0.4, 0.4, 0.4, 0.4}, open}, /* inside the sphere */
                 {{0.8, 0.8, -1, -1}, {1, 1, 1, 1}, open},               /* outside it */
                 {{0.1, -1, -1, -1}, {0, 1, 1, 1}, open}};
    for (size_t i = 0; i < SNUG_COUNT_OF(boxes); i++) {
        const double distance = snug_so3_box_distance(identity, boxes[i].low, boxes[i].high);
        assert_true(distance <= boxes[i].distance && distance >= boxes[i].distance - 1e-13);
    }
    assert_true(
        isnan(snug_so3_box_distance((double[]){NAN, 0, 0, 1}, boxes[0].low, boxes[0].high)));
}

/* Walks a rotation that is inside the box towards q, by ever smaller random steps. */
static double descend(const double *q, const double *low, const double *high, const double *start) {
    double best[4] = {start[0], start[1], start[2], start[3]};
    for (int step = 0; step < 6000; step++) {
        double next[4], rest = 1;
        const int last = step % 4;
        for (int i = 0; i < 4; i++) {
            const double moved = best[i] + uniform(-1, 1) * ldexp(2, -(step / 4 % 12));
            next[i] = fmin(fmax(moved, low[i]), high[i]);
            if (i != last) rest -= next[i] * next[i];
        }
        next[last] = lrand48() % 2 ? sqrt(rest) : -sqrt(rest);
        const bool is_inside = next[last] >= low[last] && next[last] <= high[last];
        if (is_inside && snug_so3_distance(q, next) < snug_so3_distance(q, best))
            memcpy(best, next, sizeof best);
    }
    return snug_so3_distance(q, best);
}

static void a_box_of_rotations_is_as_far_as_a_search_finds(void **state) {
    (void)state;
    const double sizes[] = {0, 1e-15, 1e-8, 0.01, 0.3, 1};
    for (int trial = 0; trial < 600; trial++) {
        double q[4], inside[4], low[4], high[4];
        random_rotation(q);
        random_rotation(inside);
        if (trial % 5 == 0) { /* where a face grazes the sphere */
            for (int i = 0; i < 3; i++) inside[i] *= 1e-8;
            assert_true(snug_so3_normalize(inside, inside));
        }
        for (int i = 0; i < 4; i++) {
            low[i] = inside[i] - sizes[lrand48() % 6];
            high[i] = inside[i] + sizes[lrand48() % 6];
        }
        const double distance = snug_so3_box_distance(q, low, high);
        const double found = descend(q, low, high, inside);
        if (!(distance <= found && distance > found - 0.02))
            fail_msg("trial %d: %.17g, but a search finds %.17g", trial, distance, found);
    }
}

int main(void) {
    srand48(1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quaternions_of_any_size_are_normalised_once),
        cmocka_unit_test(zero_and_unbounded_quaternions_are_refused),
        cmocka_unit_test(small_rotations_keep_their_precision),
        cmocka_unit_test(rigid_poses_make_a_metric),
        cmocka_unit_test(angles_of_any_size_wrap_exactly),
        cmocka_unit_test(a_torus_weighs_each_joint),
        cmocka_unit_test(a_box_is_as_far_as_its_nearest_point),
        cmocka_unit_test(a_box_of_one_row_has_the_bits_of_an_index),
        cmocka_unit_test(boxes_of_rotations_on_paper),
        cmocka_unit_test(a_box_of_rotations_is_as_far_as_a_search_finds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
