/* A chart's measure from a probe to a vector of points, or its least value in a vector of boxes. */

/* A geometry and its count of axes, which are constants wherever that matters. */
typedef struct {
    snug_geometry geometry;
    int axes;
} space;

/* The lanes from `first` of a leaf's points or, if there is no leaf, of a node's boxes. */
typedef struct {
    const snug_probe *probe;
    const snug_leaf *leaf;
    const snug_node *node;
    bool are_points;
    int axes, first;
} targets;

/* Along one axis, from the probe to each end. They are the same for points. */
typedef struct {
    floats low, high;
} offsets;

static inline floats absolute(floats values) { return (floats)magnitudes_of(values); }
static inline floats not_below_zero(floats values) { return greater_floats(values, (floats){0}); }

static inline floats only_where(words is_true, floats values) {
    return (floats)(is_true & (words)values);
}

static inline floats with_sign_of(floats signs, floats values) {
    return (floats)(((words)signs & INT32_MIN) ^ (words)values);
}

SNUG_SPECIALISE offsets offsets_along(targets to, int axis) {
    const float from = to.probe->position[axis];
    if (!to.are_points)
        return (offsets){load_floats(to.node->boxes[axis].low + to.first) - from,
                         load_floats(to.node->boxes[axis].high + to.first) - from};
    const struct snug_grid grid = to.leaf->grid[axis];
    const floats offset =
        multiply_add(load_grid_codes(snug_leaf_codes(to.leaf, to.axes, axis) + to.first),
                     repeat_float(grid.step), repeat_float(grid.low - from));
    return (offsets){offset, offset};
}

SNUG_SPECIALISE floats near_gap(targets to, offsets ends) {
    return to.are_points ? absolute(ends.low)
                         : not_below_zero(greater_floats(ends.low, -ends.high));
}

SNUG_SPECIALISE floats far_gap(targets to, offsets ends) {
    return to.are_points ? absolute(ends.low) : greater_floats(-ends.low, ends.high);
}

SNUG_SPECIALISE floats add_squared_gap(floats sums, targets to, offsets ends) {
    const floats gap = to.are_points ? ends.low : near_gap(to, ends);
    return multiply_add(gap, gap, sums);
}

SNUG_SPECIALISE floats wrapped_gap(targets to, int axis) {
    const offsets ends = offsets_along(to, axis);
    const floats round_the_back = to.probe->chart->periods[axis] - far_gap(to, ends);
    return lesser_floats(near_gap(to, ends), not_below_zero(round_the_back));
}

/* Over the first `count` axes. */
SNUG_SPECIALISE floats flat_squares(targets to, int count) {
    floats sums = {0};
#pragma GCC unroll 3
    for (int axis = 0; axis < count; axis++)
        sums = add_squared_gap(sums, to, offsets_along(to, axis));
    return sums;
}

SNUG_SPECIALISE floats sum_gaps(targets to, bool wraps, bool squares) {
    floats sums = {0};
    for (int axis = 0; axis < to.axes; axis++) {
        const floats gap = wraps ? wrapped_gap(to, axis) : near_gap(to, offsets_along(to, axis));
        sums = squares ? multiply_add(gap, gap, sums) : sums + gap;
    }
    return sums;
}

/* ---- Rotations, whose quaternion is the last four axes ---- */

/* From the probe's quaternion or its negation, whichever is nearer. */
SNUG_SPECIALISE floats squared_chord(targets to) {
    floats same = {0}, negated = {0};
#pragma GCC unroll 4
    for (int axis = to.axes - 4; axis < to.axes; axis++) {
        const offsets ends = offsets_along(to, axis);
        const float across = 2 * to.probe->position[axis];
        same = add_squared_gap(same, to, ends);
        negated = add_squared_gap(negated, to, (offsets){ends.low + across, ends.high + across});
    }
    return lesser_floats(lesser_floats(same, negated), repeat_float(2));
}

SNUG_SPECIALISE floats polynomial(floats x, const float *factors, int count) {
    floats sum = repeat_float(factors[count - 1]);
#pragma GCC unroll 8
    for (int i = count - 2; i >= 0; i--) sum = multiply_add(sum, x, repeat_float(factors[i]));
    return sum;
}

/* 4 asin(chord / 2), to 2e-6 relatively. */
static inline floats angle_of(floats squared_chords) {
    static const float factors[] = {1.9999988f,    0.083375577f,    0.0091359927f,
                                    0.0018737819f, -0.00017234785f, 0.00018477445f};
    return near_roots(squared_chords) * polynomial(squared_chords, factors, SNUG_COUNT_OF(factors));
}

/* sin^2(angle / 2) */
static inline floats squared_sine_of(floats squared_chords) {
    return squared_chords * multiply_add(squared_chords, repeat_float(-0.25f), repeat_float(1));
}

/* ---- Cars, in turning radii. Each bound is lowered by how far a position may be off. ---- */

#define HALF_TURN 3.14159265f

/* The angle of (x, y), to 1e-4, given 1 / (|x| + |y|). */
static inline floats bearing_of(floats x, floats y, floats per_size) {
    static const float factors[] = {0.9999648f, -0.33154462f, 0.18446356f, -0.090752018f,
                                    0.023286008f};
    const floats slope = (absolute(x) - absolute(y)) * per_size;
    const floats from_y_axis =
        multiply_add(slope, polynomial(slope * slope, factors, SNUG_COUNT_OF(factors)),
                     repeat_float(HALF_TURN / 4));
    return with_sign_of(y, HALF_TURN / 2 - with_sign_of(x, from_y_axis));
}

/* At most angle - sin(angle): the ground lost while turning through it onto a course. */
static inline floats turning_loss(floats angles) {
    static const float factors[] = {1 / 6.f, -1 / 120.f, 1 / 5040.f, -1 / 362880.f};
    const floats angle = not_below_zero(angles), squared = angle * angle;
    return angle * squared * polynomial(squared, factors, SNUG_COUNT_OF(factors));
}

/* How much longer than its chord a forward path is. If its heading is ever the chord's, it loses
 * ground in turning onto that and off it. If not, it sweeps half a turn and loses at least pi. */
SNUG_SPECIALISE floats forward_detour(targets to, floats ahead, floats aside, floats doubt) {
    const floats per_size = 1 / (absolute(ahead) + absolute(aside) + 0x1p-40f);
    const floats bearing = bearing_of(ahead, aside, per_size);
    const floats angle_doubt = multiply_add(doubt, 5 * per_size, doubt + 0x1p-10f);
    const floats last_turn = absolute(absolute(offsets_along(to, 2).low - bearing) - 2 * HALF_TURN);
    const floats loss = turning_loss(absolute(bearing) - angle_doubt) +
                        turning_loss(HALF_TURN - absolute(last_turn - HALF_TURN) - angle_doubt);
    return lesser_floats(loss, repeat_float(HALF_TURN));
}

/* A car that has driven t has turned through at most t, and is at most t^2 / 2 to the side. One
 * that cannot reverse is at most t - pi behind. */
SNUG_SPECIALISE floats car_bound(targets to, bool reverses) {
    const snug_probe *probe = to.probe;
    const offsets x = offsets_along(to, 0), y = offsets_along(to, 1);
    const float cosine = probe->ahead_x, sine = probe->ahead_y;
    const floats doubt = (far_gap(to, x) + far_gap(to, y)) * SNUG_MEASURE_ERROR +
                         (probe->slack + (to.are_points ? to.leaf->error : 0));
    const floats middle_x = to.are_points ? x.low : (x.low + x.high) * 0.5f;
    const floats middle_y = to.are_points ? y.low : (y.low + y.high) * 0.5f;
    const floats ahead = middle_x * cosine + middle_y * sine;
    const floats aside = middle_y * cosine - middle_x * sine;
    floats behind = -ahead - doubt, sideways = absolute(aside) - doubt;
    floats length = near_roots(flat_squares(to, 2));
    if (!to.are_points) {
        const floats half_x = x.high - middle_x, half_y = y.high - middle_y;
        behind -= half_x * fabsf(cosine) + half_y * fabsf(sine);
        sideways -= half_x * fabsf(sine) + half_y * fabsf(cosine);
    } else if (!reverses) {
        length += forward_detour(to, ahead, aside, doubt);
    }
    length = greater_floats(length, wrapped_gap(to, 2));
    length = greater_floats(length, near_roots(not_below_zero(2 * sideways)));
    return reverses ? length : greater_floats(length, only_where(behind > 0, behind + HALF_TURN));
}

/* ---- Any geometry ---- */

/* Where the measure is a root, the vectors hold its square: few lanes ever need the root. */
SNUG_SPECIALISE bool is_held_squared(space in) {
    return in.geometry == SNUG_FLAT_L2 || in.geometry == SNUG_WRAPPED_L2 ||
           in.geometry == SNUG_CHORD || in.geometry == SNUG_SPACE_AND_SINE;
}

SNUG_SPECIALISE float to_held(space in, float measure) {
    return is_held_squared(in) ? measure * fabsf(measure) : measure;
}

SNUG_SPECIALISE float from_held(space in, float held) {
    return is_held_squared(in) ? sqrtf(fabsf(held)) : held;
}

SNUG_SPECIALISE floats measure(snug_geometry geometry, targets to) {
    const floats weight = repeat_float(to.probe->chart->angle_weight);
    switch (geometry) {
    case SNUG_FLAT_L2: return flat_squares(to, to.axes);
    case SNUG_FLAT_L1: return sum_gaps(to, false, false);
    case SNUG_WRAPPED_L2: return sum_gaps(to, true, true);
    case SNUG_WRAPPED_L1: return sum_gaps(to, true, false);
    case SNUG_PLANE_AND_HEADING: return near_roots(flat_squares(to, 2)) + wrapped_gap(to, 2);
    case SNUG_CHORD: return squared_chord(to);
    case SNUG_ANGLE: return angle_of(squared_chord(to));
    case SNUG_SPACE_AND_ANGLE:
        return multiply_add(weight, angle_of(squared_chord(to)), near_roots(flat_squares(to, 3)));
    case SNUG_SPACE_AND_SINE:
        return multiply_add(weight * weight, squared_sine_of(squared_chord(to)),
                            flat_squares(to, 3));
    default: return car_bound(to, geometry == SNUG_REVERSING_CAR);
    }
}

/* Places past the leaf's count get a measure too, which means nothing. */
SNUG_SPECIALISE void measure_leaf(space in, const snug_probe *probe, const snug_leaf *leaf,
                                  float *restrict measures) {
#pragma GCC unroll 4
    for (int first = 0; first < SNUG_LEAF_ROWS; first += LANES) {
        const targets points = {probe, leaf, NULL, true, in.axes, first};
        store_words(measures + first, (words)measure(in.geometry, points));
    }
}

/* A bit for each row that may be within reach. The leaf is not empty. */
SNUG_SPECIALISE uint64_t rows_within(space in, const snug_leaf *leaf, const float *measures,
                                     float reach) {
    const floats limit = repeat_float(to_held(in, reach + leaf->error));
    uint64_t within = 0;
#pragma GCC unroll 16
    for (int first = 0; first < SNUG_LEAF_ROWS; first += LANES)
        within |= lanes_not_above(load_floats(measures + first), limit) << first;
    return within & snug_low_bits(leaf->count);
}
