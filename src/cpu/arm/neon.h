/* What the loops are built from, for NEON, but for products of bytes: see bytes.h and dot.h. */

enum { LANES = 4, STORES_PAST_CACHE = false }; /* Arm's cores notice long runs of stores unasked */
#include "cpu/loops/vectors.h"

/* ---- Floats ---- */

static inline floats multiply_add(floats a, floats b, floats c) { return vfmaq_f32(c, a, b); }
static inline doubles load_widened(const float *values) { return vcvt_f64_f32(vld1_f32(values)); }
static inline floats float_roots(floats values) { return vsqrtq_f32(values); }
static inline floats quick_float_roots(floats values) { return float_roots(values); }
static inline doubles double_roots(doubles values) { return vsqrtq_f64(values); }

static inline uint64_t lanes_not_above(floats a, floats b) {
    return vaddvq_u32(~vcgtq_f32(a, b) & (uint32x4_t){1, 2, 4, 8});
}

/* ---- Words ---- */

static inline words least_words(words a, words b) { return vminq_s32(a, b); }
static inline words greatest_words(words a, words b) { return vmaxq_s32(a, b); }
static inline words greatest_of_pairs(words a, words b) { return vpmaxq_s32(a, b); }
static inline bool any_lane(words lanes) { return vmaxvq_u32((uint32x4_t)lanes) != 0; }
static inline words interleave_low(words a, words b) { return vzip1q_s32(a, b); }
static inline words interleave_high(words a, words b) { return vzip2q_s32(a, b); }

/* ---- Codes ---- */

SNUG_SPECIALISE words load_codes(int bits, const uint8_t *bytes) {
    if (bits == 16) return (words)vmovl_u16((uint16x4_t)vld1_u8(bytes));
    if (bits < 8) return load_narrow_codes(bits, bytes);
    /* Places past the table give zeros. With intrinsics, GCC first fills the table's other lanes.
     */
    float table;
    words codes;
    memcpy(&table, bytes, sizeof table);
    __asm__("tbl %0.16b, {%1.16b}, %2.16b" : "=w"(codes) : "w"(table), "w"(lane_numbers() | ~0xFF));
    return codes;
}

static inline uint16x8_t low_shorts(words first, words second) {
    return vuzp1q_u16((uint16x8_t)first, (uint16x8_t)second);
}

static inline void store_bytes(uint8_t *bytes, words codes) {
    const uint8x8_t packed = vmovn_u16(low_shorts(codes, codes));
    memcpy(bytes, &packed, LANES);
}

SNUG_SPECIALISE void store_four(int bits, uint8_t *bytes, const words *codes) {
    const uint16x8_t first = low_shorts(codes[0], codes[1]);
    const uint16x8_t second = low_shorts(codes[2], codes[3]);
    if (bits == 16) {
        store_words(bytes, (words)first);
        store_words(bytes + sizeof(words), (words)second);
        return;
    }
    uint8x16_t packed = vuzp1q_u8((uint8x16_t)first, (uint8x16_t)second);
#pragma GCC unroll 3
    for (int width = bits; width < 8; width *= 2) { /* joins neighbours */
        const uint16x8_t pairs = (uint16x8_t)packed;
        const uint8x16_t joined = (uint8x16_t)(pairs + (pairs >> (8 - width)));
        packed = vuzp1q_u8(joined, joined);
    }
    memcpy(bytes, &packed, sizeof packed * bits / 8);
}

static inline floats look_up(const float *table, words codes) {
    const uint8x16x4_t entries = vld1q_u8_x4((const uint8_t *)table);
    return (floats)vqtbl4q_u8(entries, (uint8x16_t)((codes & 15) * 0x04040404 + 0x03020100));
}

/* ---- f16 ---- */

static inline floats load_halves(const uint8_t *bytes) {
    return vcvt_f32_f16((float16x4_t)vld1_u8(bytes));
}

static inline floats repeat_half(const uint8_t *bytes) {
    uint16_t half;
    memcpy(&half, bytes, sizeof half);
    return vcvt_f32_f16((float16x4_t)vdup_n_u16(half));
}

static inline floats widen_halves(words lanes) {
    return vcvt_f32_f16((float16x4_t)vmovn_s32(lanes));
}

static inline words round_to_halves(floats values) {
    return (words)vmovl_u16((uint16x4_t)vcvt_f16_f32(values));
}

static inline void store_past_cache(float *values, floats lanes) { vst1q_f32(values, lanes); }
