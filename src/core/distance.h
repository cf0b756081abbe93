/* The definition of each metric. Every device compiles this file, and every path gives its bits.
 *
 * A key is a distance, negated under SNUG_DOT so that less is always nearer. */
#ifndef SNUG_CORE_DISTANCE_H
#define SNUG_CORE_DISTANCE_H

#include "snug/target.h"

#if !defined(__OPENCL_VERSION__) && !defined(__CUDACC_RTC__)
#include <math.h>
#endif

#ifndef SNUG_SNUG_H /* a kernel cannot include snug.h */
enum { SNUG_L2, SNUG_SQEUCLIDEAN, SNUG_L1, SNUG_DOT, SNUG_COSINE, SNUG_HAMMING };
enum { SNUG_SO3 = SNUG_HAMMING + 1, SNUG_SE3, SNUG_SE2, SNUG_TORUS, SNUG_TORUS_L1 };
enum { SNUG_DUBINS_FROM = SNUG_TORUS_L1 + 1, SNUG_DUBINS_TO, SNUG_REEDS_SHEPP };
enum { SNUG_SO3_PSEUDO = SNUG_REEDS_SHEPP + 1, SNUG_SE3_PSEUDO, SNUG_SE2_PSEUDO };
#endif

/* How two rows are compared. */
enum {
    SNUG_AS_REALS,    /* by an ordered sum in f64 */
    SNUG_AS_INTEGERS, /* by a wide sum, where f64 would not be exact */
    SNUG_AS_CODES     /* by their differing bits */
};

/* What a search finds for each query. */
enum { SNUG_FIND_NEAREST, SNUG_FIND_WITHIN, SNUG_FIND_ALL };

/* ---- Keys ---- */

SNUG_FOLDED bool snug_sums_products(int metric) {
    return metric == SNUG_DOT || metric == SNUG_COSINE;
}

/* From the metric's sum of terms, or of differing bits. Only cosine uses the sums of squares. */
SNUG_FOLDED double snug_key_from_sum(int metric, double sum, double query_squares,
                                     double row_squares) {
    if (metric == SNUG_L2) return sqrt(sum);
    if (metric == SNUG_DOT) return -sum;
    if (metric != SNUG_COSINE) return sum;
    const double distance = 1 - sum / sqrt(query_squares * row_squares); /* NaN for a zero row */
    return distance < 0 ? 0 : distance > 2 ? 2 : distance;
}

/* Turns a key into a distance, or back. */
SNUG_FOLDED double snug_flip_key(int metric, double key) {
    return metric == SNUG_DOT ? 0 - key : key;
}

/* Row -1 is an empty place, which comes after every real row with its key. */
SNUG_FOLDED bool snug_is_nearer(double key, int64_t row, double other_key, int64_t other_row) {
    return key < other_key || (key == other_key && (uint64_t)row < (uint64_t)other_row);
}

/* ---- Reals. The order of the additions is part of the definition: term j joins partial sum
 * j % 16, and the partial sums are then folded in halves. ---- */

enum { SNUG_PARTIAL_SUMS = 16 };

SNUG_FOLDED double snug_real_term(int metric, double a, double b) {
    if (snug_sums_products(metric)) return a * b;
    return metric == SNUG_L1 ? fabs(a - b) : (a - b) * (a - b);
}

SNUG_FOLDED double snug_fold_partial_sums(double *sums) {
    for (int i = 0; i < 8; i++) sums[i] += sums[i + 8];
    for (int i = 0; i < 4; i++) sums[i] += sums[i + 4];
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* Cosine ignores length, so a row whose squares would leave f64's range is scaled into it. */
SNUG_FOLDED bool snug_needs_rescaling(double squares) {
    return squares < 0x1p-500 || squares > 0x1p500;
}

/* By this power of two, given its largest magnitude. */
SNUG_FOLDED int snug_rescaling_exponent(double largest) {
    return largest == 0 || largest == INFINITY ? 0 : -ilogb(largest);
}

/* ---- Integers ---- */

typedef struct {
    uint64_t magnitude;
    bool is_negative;
} snug_sign_magnitude;

/* 192 bits, in two's complement. */
typedef struct {
    uint64_t low, middle, high;
} snug_wide_sum;

typedef struct {
    snug_wide_sum terms, query_squares, row_squares;
} snug_wide_sums;

/* `bits` have been extended by their sign. */
SNUG_FOLDED snug_sign_magnitude snug_sign_magnitude_of(uint64_t bits, bool is_signed) {
    const uint64_t sign = 0 - (bits >> 63 & (uint64_t)is_signed);
    const snug_sign_magnitude integer = {(bits ^ sign) - sign, sign != 0};
    return integer;
}

SNUG_FOLDED uint64_t snug_upper_word(uint64_t a, uint64_t b) {
#if SNUG_TARGET == SNUG_TARGET_OPENCL
    return mul_hi(a, b);
#elif SNUG_TARGET == SNUG_TARGET_CUDA_DEVICE && !defined(SNUG_EMULATED)
    return __umul64hi(a, b);
#else
    return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#endif
}

/* Adds or subtracts high * 2^64 + low, where `high` is below 2^64 - 1. */
SNUG_FOLDED void snug_wide_add(snug_wide_sum *sum, uint64_t high, uint64_t low, bool subtracts) {
    const uint64_t flip = 0 - (uint64_t)subtracts; /* s - x is ~(~s + x) */
    const uint64_t new_low = (sum->low ^ flip) + low, carried = high + (new_low < low);
    const uint64_t new_middle = (sum->middle ^ flip) + carried;
    sum->high = ((sum->high ^ flip) + (new_middle < carried)) ^ flip;
    sum->middle = new_middle ^ flip;
    sum->low = new_low ^ flip;
}

SNUG_FOLDED void snug_wide_add_product(snug_wide_sum *sum, uint64_t a, uint64_t b, bool subtracts) {
    snug_wide_add(sum, snug_upper_word(a, b), a * b, subtracts);
}

SNUG_FOLDED void snug_add_integer_term(int metric, snug_sign_magnitude query,
                                       snug_sign_magnitude row, snug_wide_sums *sums) {
    const uint64_t a = query.magnitude, b = row.magnitude;
    const bool signs_differ = query.is_negative != row.is_negative;
    if (metric == SNUG_COSINE) {
        snug_wide_add_product(&sums->query_squares, a, a, false);
        snug_wide_add_product(&sums->row_squares, b, b, false);
    }
    if (snug_sums_products(metric)) {
        snug_wide_add_product(&sums->terms, a, b, signs_differ);
    } else if (metric == SNUG_L1) {
        const uint64_t gap = signs_differ ? a + b : a > b ? a - b : b - a;
        snug_wide_add(&sums->terms, signs_differ && gap < a, gap, false);
    } else { /* (a - b)^2, in parts that each fit 128 bits */
        snug_wide_add_product(&sums->terms, a, a, false);
        snug_wide_add_product(&sums->terms, b, b, false);
        snug_wide_add_product(&sums->terms, a, b, !signs_differ);
        snug_wide_add_product(&sums->terms, a, b, !signs_differ);
    }
}

/* Halves the sum until it fits 64 bits. What falls off lies below the rounding point, so only
 * whether it is zero is kept. */
SNUG_INLINE double snug_round_wide_sum(snug_wide_sum sum) {
    double scale = 1;
    if (sum.high >> 63) {
        sum.low = ~sum.low, sum.middle = ~sum.middle, sum.high = ~sum.high;
        snug_wide_add(&sum, 0, 1, false);
        scale = -1;
    }
    while (sum.high || sum.middle) {
        sum.low = sum.middle << 63 | sum.low >> 1 | (sum.low & 1);
        sum.middle = sum.high << 63 | sum.middle >> 1;
        sum.high >>= 1;
        scale *= 2;
    }
    return scale * (double)sum.low;
}

SNUG_INLINE double snug_key_from_wide_sums(int metric, const snug_wide_sums *sums) {
    return snug_key_from_sum(metric, snug_round_wide_sum(sums->terms),
                             snug_round_wide_sum(sums->query_squares),
                             snug_round_wide_sum(sums->row_squares));
}

#endif
