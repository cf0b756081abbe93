/* Integers so wide that the arithmetic of integer vectors is exact, and only its result can fail to
 * fit. A part of snug/geometry.h. */
#ifndef SNUG_GEOMETRY_INT320_H
#define SNUG_GEOMETRY_INT320_H

#include "snug/geometry/template.h"

/* Bilinear interpolation needs the most: 64 bits of fraction, 64 of value, 65 for each weight. */
#define SNUG_INT320_WORDS 5
/* NOLINTNEXTLINE(bugprone-macro-parentheses): declares its argument */
#define SNUG_EACH_WORD(k) SNUG_UNROLLED for (int k = 0; k < SNUG_INT320_WORDS; k++)

/* Two's complement, low word first. */
typedef struct snug_int320 {
    uint64_t word[SNUG_INT320_WORDS];
} snug_int320;

/* All ones if the top bit is set, else 0. */
SNUG_INLINE uint64_t snug_int320_sign(uint64_t word) { return 0 - (word >> 63); }

SNUG_INLINE snug_int320 snug_int320_of(int64_t value) {
    snug_int320 a;
    SNUG_EACH_WORD(k) a.word[k] = k == 0 ? (uint64_t)value : snug_int320_sign((uint64_t)value);
    return a;
}

SNUG_INLINE bool snug_int320_to_i64(snug_int320 a, int64_t *value) {
    bool fits = true;
    SNUG_EACH_WORD(k) fits &= k == 0 || a.word[k] == snug_int320_sign(a.word[0]);
    if (fits) *value = (int64_t)a.word[0];
    return fits;
}

SNUG_INLINE snug_int320 snug_int320_add_carrying(snug_int320 a, snug_int320 b, bool carry) {
    SNUG_EACH_WORD(k) {
        a.word[k] += b.word[k] + carry;
        carry = carry ? a.word[k] <= b.word[k] : a.word[k] < b.word[k];
    }
    return a;
}

SNUG_INLINE snug_int320 snug_int320_add(snug_int320 a, snug_int320 b) {
    return snug_int320_add_carrying(a, b, false);
}

SNUG_INLINE snug_int320 snug_int320_subtract(snug_int320 a, snug_int320 b) {
    SNUG_EACH_WORD(k) b.word[k] = ~b.word[k];
    return snug_int320_add_carrying(a, b, true);
}

/* The upper word of a product. */
SNUG_INLINE uint64_t snug_int320_upper(uint64_t a, uint64_t b) {
    const uint64_t a_low = (uint32_t)a, a_high = a >> 32, b_low = (uint32_t)b, b_high = b >> 32;
    const uint64_t first = a_high * b_low + (a_low * b_low >> 32);
    const uint64_t second = a_low * b_high + (uint32_t)first;
    return a_high * b_high + (first >> 32) + (second >> 32);
}

SNUG_INLINE snug_int320 snug_int320_times(snug_int320 a, bool is_negative, uint64_t magnitude) {
    uint64_t carry = 0;
    SNUG_EACH_WORD(k) {
        const uint64_t upper = snug_int320_upper(a.word[k], magnitude);
        a.word[k] = a.word[k] * magnitude + carry;
        carry = upper + (a.word[k] < carry);
    }
    return is_negative ? snug_int320_subtract(snug_int320_of(0), a) : a;
}

SNUG_INLINE snug_int320 snug_int320_product(int64_t a, int64_t b) {
    if (a == (int32_t)a && b == (int32_t)b) return snug_int320_of(a * b);
    return snug_int320_times(snug_int320_of(a), b < 0, b < 0 ? 0 - (uint64_t)b : (uint64_t)b);
}

/* ---- Fixed point: the low word is a fraction ---- */

SNUG_INLINE snug_int320 snug_int320_fixed(int64_t value) {
    snug_int320 a = snug_int320_of(value);
    a.word[1] = a.word[0];
    a.word[0] = 0;
    return a;
}

/* Divides by 2^count. Sets the last bit if anything is lost, so a later rounding is still right. */
SNUG_INLINE snug_int320 snug_int320_shift_down(snug_int320 a, int count) {
    const uint64_t sign = snug_int320_sign(a.word[SNUG_INT320_WORDS - 1]);
    for (; count > 0; count -= 63) {
        const int step = count < 63 ? count : 63;
        const bool loses = a.word[0] << (64 - step) != 0;
        SNUG_EACH_WORD(k) {
            const uint64_t above = k + 1 < SNUG_INT320_WORDS ? a.word[k + 1] : sign;
            a.word[k] = a.word[k] >> step | above << (64 - step);
        }
        a.word[0] |= loses;
    }
    return a;
}

/* To the nearest integer, with ties to even. */
SNUG_INLINE snug_int320 snug_int320_round(snug_int320 a) {
    const uint64_t tie = (uint64_t)1 << 63, sign = snug_int320_sign(a.word[SNUG_INT320_WORDS - 1]);
    const bool goes_up = a.word[0] > tie || (a.word[0] == tie && (a.word[1] & 1));
    SNUG_EACH_WORD(k) a.word[k] = k + 1 < SNUG_INT320_WORDS ? a.word[k + 1] : sign;
    return snug_int320_add_carrying(a, snug_int320_of(0), goes_up);
}

#if SNUG_HAS_F64
SNUG_INLINE bool snug_int320_is_factor(double factor) {
    return factor > -18446744073709551616.0 && factor < 18446744073709551616.0; /* 2^64 */
}

/* Takes only what snug_int320_is_factor allows. */
SNUG_INLINE snug_int320 snug_int320_scale(snug_int320 a, double factor) {
    const uint64_t bits = snug_f64_bits(factor), unit = (uint64_t)1 << 52;
    const int field = (int)(bits >> 52 & 0x7FF), exponent = (field ? field : 1) - 1075;
    const uint64_t significand = (bits & (unit - 1)) | (field ? unit : 0);
    const uint64_t whole = exponent > 0 ? significand << exponent : significand;
    return whole ? snug_int320_shift_down(snug_int320_times(a, factor < 0, whole), -exponent)
                 : snug_int320_of(0);
}

SNUG_INLINE snug_int320 snug_int320_lerp(snug_int320 a, snug_int320 b, double t) {
    return snug_int320_add(a, snug_int320_scale(snug_int320_subtract(b, a), t));
}
#endif

#undef SNUG_EACH_WORD

#endif
