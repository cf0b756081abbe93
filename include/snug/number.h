/* Scalar codecs for narrow floats. Header-only, for C, C++ and CUDA.
 *
 * Narrowing rounds once, to nearest even, and overflows to infinity. R's missing value NA is a
 * NaN that every codec here keeps apart from other NaNs. */
#ifndef SNUG_NUMBER_H
#define SNUG_NUMBER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define SNUG_INLINE static inline __host__ __device__
#else
#define SNUG_INLINE static inline
#endif

/* R knows NA by its low word. The narrow codes share their leading payload bits, so that a
 * processor's own conversions among them keep NA. */
#define SNUG_NA_F64 0x7FF80000000007A2ull
#define SNUG_NA_F32 0x7FE20000u
#define SNUG_NA_BF16 0x7FE2u
#define SNUG_NA_F16 0x7F10u

SNUG_INLINE uint32_t snug_f32_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SNUG_INLINE float snug_f32_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SNUG_INLINE uint64_t snug_f64_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

SNUG_INLINE double snug_f64_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

SNUG_INLINE bool snug_f32_is_na(float value) {
    return (snug_f32_bits(value) & 0x7FFFFFFFu) == SNUG_NA_F32;
}

SNUG_INLINE bool snug_f64_is_na(double value) {
    const uint64_t exponent_and_low_word = 0x7FF00000FFFFFFFFull;
    return (snug_f64_bits(value) & exponent_and_low_word) == (SNUG_NA_F64 & exponent_and_low_word);
}

SNUG_INLINE double snug_f32_to_f64(float value) {
    return snug_f32_is_na(value) ? snug_f64_from_bits(SNUG_NA_F64) : (double)value;
}

SNUG_INLINE float snug_f32_from_f64(double value) {
    const uint32_t nan = snug_f64_is_na(value) ? SNUG_NA_F32 : 0x7FC00000u;
    return value == value ? (float)value : snug_f32_from_bits(nan);
}

/* Truncates, and sets the last bit if anything was lost. Rounding the result to 22 bits or fewer
 * gives what rounding the double would have. */
SNUG_INLINE float snug_f32_from_f64_to_odd(double value) {
    const float nearest = snug_f32_from_f64(value);
    const uint64_t got = snug_f64_bits((double)nearest), wanted = snug_f64_bits(value);
    const uint32_t odd = (snug_f32_bits(nearest) - (got > wanted ? 1u : 0u)) | 1u;
    return value == value && got != wanted ? snug_f32_from_bits(odd) : nearest;
}

SNUG_INLINE float snug_bf16_to_f32(uint16_t code) {
    return snug_f32_from_bits((uint32_t)code << 16);
}

SNUG_INLINE uint16_t snug_bf16_from_f32(float value) {
    const uint32_t bits = snug_f32_bits(value);
    const uint32_t rounded = bits + 0x7FFFu + (bits >> 16 & 1u);
    const uint32_t quiet_nan = bits | 0x00400000u;
    return (uint16_t)(((bits & 0x7FFFFFFFu) > 0x7F800000u ? quiet_nan : rounded) >> 16);
}

SNUG_INLINE uint16_t snug_bf16_from_f64(double value) {
    return snug_bf16_from_f32(snug_f32_from_f64_to_odd(value));
}

SNUG_INLINE float snug_f16_to_f32(uint16_t code) {
    const uint32_t sign = (code & 0x8000u) << 16, magnitude = code & 0x7FFFu;
    const uint32_t subnormal = snug_f32_bits((float)(int32_t)magnitude / 16777216.0f);
    const uint32_t rebias = magnitude >= 0x7C00u ? 255u - 31u : 127u - 15u;
    const uint32_t normal = (magnitude << 13) + (rebias << 23);
    const uint32_t quiet = magnitude > 0x7C00u ? 0x00400000u : 0u; /* as processors make NaN */
    return snug_f32_from_bits(sign | quiet | (magnitude < 0x0400u ? subnormal : normal));
}

SNUG_INLINE uint16_t snug_f16_from_f32(float value) {
    const uint32_t bits = snug_f32_bits(value), magnitude = bits & 0x7FFFFFFFu;
    /* Next to 0.5, floats are spaced as f16's subnormals are, so the addition does the rounding. */
    const uint32_t subnormal = snug_f32_bits(snug_f32_from_bits(magnitude) + 0.5f) - 0x3F000000u;
    const uint32_t rounded = magnitude + 0x0FFFu + (magnitude >> 13 & 1u);
    const uint32_t normal = (rounded - ((127u - 15u) << 23)) >> 13;
    const uint32_t quiet_nan = 0x7E00u | (magnitude >> 13 & 0x3FFu);
    const uint32_t finite = magnitude < 0x38800000u ? subnormal : normal;
    const uint32_t beyond = magnitude > 0x7F800000u ? quiet_nan : 0x7C00u;
    return (uint16_t)((bits >> 16 & 0x8000u) | (magnitude < 0x47800000u ? finite : beyond));
}

SNUG_INLINE uint16_t snug_f16_from_f64(double value) {
    return snug_f16_from_f32(snug_f32_from_f64_to_odd(value));
}

#endif
