#include "distance.h"

#include <stdio.h>

/* The definition has no fused multiply-add. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#else
#pragma GCC optimize("fp-contract=off")
#endif

void decode_points(const sample *rows, int64_t dimensions, point *points) {
    const snug_type type = rows->layout.type;
    double *values = scratch(rows->count, sizeof *values);
    wide *codes = scratch(rows->count, sizeof *codes);
    for (int64_t row = 0; row < rows->layout.shape[0]; row++) {
        const int64_t first = row * dimensions;
        points[row] = (point){.dimensions = dimensions,
                              .bits = bits_of(type),
                              .is_integer = !rows->meaning && is_integer(type),
                              .values = values + first,
                              .codes = codes + first};
        for (int64_t i = first; i < first + dimensions; i++) {
            values[i] = (double)value_at(rows, i);
            if (!is_integer(type)) continue;
            const uint64_t code = code_at(rows, i);
            const bool negative = is_signed(type) && code >> (bits_of(type) - 1);
            codes[i] = type == SNUG_BOOL ? code != 0 : code - ((wide)negative << bits_of(type));
            points[row].has_missing |= is_missing(rows, code);
        }
    }
}

/* ---- Sums of terms: SNUG_SQEUCLIDEAN, SNUG_L1 or SNUG_DOT ---------------------------------- */

static double lane_sum(snug_metric term, const point *a, const point *b) {
    double lanes[16] = {0};
    for (int64_t j = 0; j < a->dimensions; j++) {
        const double x = a->values[j], y = b->values[j];
        lanes[j % 16] += term == SNUG_DOT  ? x * y
                         : term == SNUG_L1 ? fabs(x - y)
                                           : (x - y) * (x - y);
    }
    for (int half = 8; half > 0; half /= 2)
        for (int i = 0; i < half; i++) lanes[i] += lanes[i + half];
    return lanes[0];
}

/* Long multiplication in base 2^32, with the carries left for the end. */
enum { DIGITS = 6 };

static void add_product(wide *columns, wide x, wide y) {
    const wide x_low = (uint32_t)x, x_high = x >> 32, y_low = (uint32_t)y, y_high = y >> 32;
    columns[0] += x_low * y_low;
    columns[1] += x_low * y_high + x_high * y_low;
    columns[2] += x_high * y_high;
}

/* Spells sign * columns in hexadecimal for strtod to round. False if that is negative. */
static bool round_columns(const wide *columns, int sign, double *result) {
    uint32_t digits[DIGITS];
    wide carry = 0;
    for (int i = 0; i < DIGITS; i++) {
        carry += sign * columns[i];
        digits[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry < 0) return false;
    char text[8 * DIGITS + 3];
    snprintf(text, sizeof text, "0x%08x%08x%08x%08x%08x%08x", digits[5], digits[4], digits[3],
             digits[2], digits[1], digits[0]);
    *result = sign * strtod(text, NULL);
    return true;
}

static double integer_sum(snug_metric term, const point *a, const point *b) {
    wide columns[DIGITS] = {0};
    for (int64_t j = 0; j < a->dimensions; j++) {
        const wide x = a->codes[j], y = b->codes[j], gap = x > y ? x - y : y - x;
        if (term == SNUG_DOT)
            add_product(columns, x, y);
        else
            add_product(columns, gap, term == SNUG_L1 ? 1 : gap);
    }
    double sum = 0;
    CHECK(round_columns(columns, 1, &sum) || round_columns(columns, -1, &sum));
    return sum;
}

/* Up to 16 bits, and below 2^19 dimensions, the lanes are already exact. */
static double sum(snug_metric term, bool integers, const point *a, const point *b) {
    const bool is_wide = a->bits > 16 || b->bits > 16;
    return integers && is_wide ? integer_sum(term, a, b) : lane_sum(term, a, b);
}

/* ---- Metrics ------------------------------------------------------------------------------- */

static double hamming(const point *a, const point *b) {
    if (a->has_missing || b->has_missing) return NAN;
    const uint64_t compared = low_bits(a->bits > b->bits ? a->bits : b->bits);
    int64_t count = 0;
    for (int64_t j = 0; j < a->dimensions; j++)
        count += __builtin_popcountll((uint64_t)(a->codes[j] ^ b->codes[j]) & compared);
    return (double)count;
}

static double cosine(bool integers, const point *a, const point *b) {
    const double aa = sum(SNUG_DOT, integers, a, a), bb = sum(SNUG_DOT, integers, b, b);
    if (aa == 0 || bb == 0) return NAN;
    const double distance = 1 - sum(SNUG_DOT, integers, a, b) / sqrt(aa * bb);
    return distance < 0 ? 0 : distance > 2 ? 2 : distance;
}

double defined_distance(snug_metric metric, const point *a, const point *b) {
    const bool integers = a->is_integer && b->is_integer;
    switch (metric) {
    case SNUG_L2: return sqrt(sum(SNUG_SQEUCLIDEAN, integers, a, b));
    case SNUG_COSINE: return cosine(integers, a, b);
    case SNUG_HAMMING: return hamming(a, b);
    default: return sum(metric, integers, a, b);
    }
}

static bool is_extreme(const point *row) {
    double largest = 0;
    for (int64_t j = 0; j < row->dimensions; j++)
        if (fabs(row->values[j]) > largest) largest = fabs(row->values[j]);
    return largest > 1e60 || (largest > 0 && largest < 1e-60);
}

bool is_pinned_down(snug_metric metric, const point *a, const point *b) {
    return metric != SNUG_COSINE || (!is_extreme(a) && !is_extreme(b));
}

bool is_near_textbook(snug_metric metric, const point *a, const point *b, double distance) {
    if (metric == SNUG_HAMMING) return same_value(distance, hamming(a, b));
    const bool integers = a->is_integer && b->is_integer;
    exact ab = 0, aa = 0, bb = 0, squares = 0, gaps = 0;
    for (int64_t j = 0; j < a->dimensions; j++) {
        const exact x = integers ? (exact)a->codes[j] : a->values[j];
        const exact y = integers ? (exact)b->codes[j] : b->values[j];
        ab += x * y;
        aa += x * x;
        bb += y * y;
        squares += (x - y) * (x - y);
        gaps += fabsl(x - y);
    }
    const exact norms = sqrtl(aa * bb);
    const exact expected = (exact[]){sqrtl(squares), squares, gaps, ab, 1 - ab / norms}[metric];
    if (metric == SNUG_COSINE)
        return isnan(expected) ? isnan(distance) : fabsl(distance - expected) < 1e-11;
    if (aa + bb > DBL_MAX / 4) return true; /* f64 may overflow where long double does not */
    const exact allowed = 1e-11 * (metric == SNUG_DOT ? norms : expected) + 1e-150;
    return same_value(distance, expected) || fabsl(distance - expected) <= allowed;
}
