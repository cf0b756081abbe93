/* Codecs for the block types. The including file defines:
 *   least_words(a, b), greatest_words(a, b)   lane by lane
 *   greatest_of_pairs(a, b)                   of lanes 0 and 1, 2 and 3, ... of a, then of b
 *   any_lane(lanes)                           whether one is not zero
 *   round_to_halves(values)                   their f16 codes
 *   store_bytes(bytes, codes)                 the low byte of each lane
 *
 * The encoders give the bytes of ggml's reference encoders, so their arithmetic follows it step by
 * step. Each works through a tile in passes: measure every block, scale them all at once, then
 * write their codes. A block that cannot be scaled is refused, and its bytes mean nothing. */

enum { BLOCK = 32, HALF_BLOCK = BLOCK / 2, TILE_BLOCKS = SNUG_TILE / BLOCK };

/* ---- Measuring ---- */

/* The greatest of each block's bit patterns, as integers, after masking and flipping them. LANES
 * blocks are folded together, which takes fewer shuffles than folding each, and the last block
 * is repeated to fill its vector. */
SNUG_SPECIALISE void greatest_of_blocks(const float *values, int64_t blocks, int32_t mask,
                                        int32_t flip, void *greatest) {
    for (int64_t first = 0; first < blocks; first += LANES) {
        words folded[LANES];
#pragma GCC unroll 16
        for (int b = 0; b < LANES; b++) {
            const float *block = values + snug_min(first + b, blocks - 1) * BLOCK;
            /* Keeps memory busy in this pass too, with a quarter of a later tile's lines. */
            if (b % 2 == 0)
                prefetch_ahead(values + (flip ? SNUG_TILE / 4 : 0) + (first + b) * (BLOCK / 4));
            folded[b] = (load_words(block) & mask) ^ flip;
#pragma GCC unroll 8
            for (int i = LANES; i < BLOCK; i += LANES)
                folded[b] = greatest_words(folded[b], (load_words(block + i) & mask) ^ flip);
        }
#pragma GCC unroll 4
        for (int64_t left = LANES / 2; left > 0; left /= 2)
#pragma GCC unroll 8
            for (int64_t b = 0; b < left; b++)
                folded[b] = greatest_of_pairs(folded[2 * b], folded[2 * b + 1]);
        store_words((int32_t *)greatest + first, folded[0]);
    }
}

static void largest_magnitudes(const float *values, int64_t blocks, void *largest) {
    greatest_of_blocks(values, blocks, INT32_MAX, 0, largest);
}

/* Each block's first value of the largest magnitude, with its sign; +0 if all are zero. */
static void first_extremes(const float *values, int64_t blocks, float *extremes) {
    int32_t positive[TILE_BLOCKS], negative[TILE_BLOCKS];
    greatest_of_blocks(values, blocks, -1, 0, positive);
    greatest_of_blocks(values, blocks, -1, INT32_MIN, negative);
    words ties = {0};
    for (int64_t b = 0; b < blocks; b += LANES) {
        const words above = load_words(positive + b), below = load_words(negative + b);
        const words extreme = greatest_words(above, below) | ((below > above) & INT32_MIN);
        store_words(extremes + b, (words)((floats)extreme + 0.0f));
        ties |= above == below;
    }
    if (!any_lane(ties)) return;
    for (int64_t b = 0; b < blocks; b++) {
        if (positive[b] != negative[b] || !(extremes[b] > 0)) continue;
        const float *first = values + b * BLOCK;
        while (fabsf(*first) != extremes[b]) first++;
        extremes[b] = *first;
    }
}

static inline void prefetch_block_ahead(const float *block) {
    prefetch_ahead(block);
    prefetch_ahead(block + HALF_BLOCK);
}

/* ---- Scaling ---- */

typedef struct {
    float extent[TILE_BLOCKS];       /* what the top code stands for */
    float origin[TILE_BLOCKS];       /* what code 0 stands for, where that is stored */
    float inverse[TILE_BLOCKS];      /* of the scale before it is rounded to f16 */
    int32_t scale_code[TILE_BLOCKS]; /* f16 */
} block_scales;

static inline void scale_blocks(block_scales *scales, int64_t blocks, float top_code,
                                snug_tally *tally) {
    words refused = {0};
    for (int64_t b = 0; b < blocks; b += LANES) {
        const floats scale = load_floats(scales->extent + b) / top_code, inverse = 1 / scale;
        const words fits = (floats)magnitudes_of(scale) < 65520;
        refused -= ~fits & (lane_numbers() < (int32_t)(blocks - b));
        store_words(scales->inverse + b,
                    (words)inverse & fits & (magnitudes_of(inverse) < INFINITY_BITS));
        store_words(scales->scale_code + b, round_to_halves(scale));
    }
    tally->refused += total_words(refused);
}

static inline void measure_ranges(const float *values, int64_t blocks, block_scales *scales) {
    int32_t largest[TILE_BLOCKS];
    largest_magnitudes(values, blocks, largest);
    memset(scales->extent, 0, sizeof scales->extent);
    for (int64_t b = 0; b < blocks; b++, values += BLOCK) {
        float low = values[0], high = values[0];
        for (int i = 1; i < BLOCK; i++) {
            low = values[i] < low ? values[i] : low;
            high = values[i] > high ? values[i] : high;
        }
        scales->origin[b] = low;
        scales->extent[b] = largest[b] < INFINITY_BITS && fabsf(low) < 65520 ? high - low : NAN;
    }
}

/* ---- Writing codes ---- */

/* Truncates what is not negative. A refused block's NaN has a sign or not, so both go to `top`. */
static inline words truncate_to(floats values, float top) {
    const words magnitudes = least_words(magnitudes_of(values), (words)repeat_float(top));
    return __builtin_convertvector((floats)magnitudes, words);
}

static inline void store_nibbles(uint8_t *qs, words low, words high) {
    store_bytes(qs, low | high << 4);
}

static inline uint32_t lanes_below_16(words codes) {
    return (uint32_t)lanes_not_above(__builtin_convertvector(codes, floats), repeat_float(15));
}

/* q4_0, q4_1, q5_0 and q5_1 are: a scale, an origin if they have one, fifth bits if so, nibbles. */
SNUG_SPECIALISE void encode_nibble_blocks(int bits, bool has_origin, const float *values,
                                          int64_t count, uint8_t *out, snug_tally *tally) {
    const int64_t blocks = count / BLOCK;
    const float top = (float)((1 << bits) - 1), middle = (float)(1 << (bits - 1));
    const float bias = has_origin ? 0.5f : middle + 0.5f;
    block_scales scales;
    if (has_origin)
        measure_ranges(values, blocks, &scales);
    else
        first_extremes(values, blocks, scales.extent);
    scale_blocks(&scales, blocks, has_origin ? top : -middle, tally);
    for (int64_t b = 0; b < blocks; b++, values += BLOCK, out += HALF_BLOCK) {
        prefetch_block_ahead(values);
        const float origin = has_origin ? scales.origin[b] : 0, inverse = scales.inverse[b];
        memcpy(out, &scales.scale_code[b], 2), out += 2;
        if (has_origin) memcpy(out, &(uint16_t){snug_f16_from_f32(origin)}, 2), out += 2;
        uint8_t *qh = out;
        out += bits == 5 ? sizeof(uint32_t) : 0;
        uint32_t below_16 = 0;
#pragma GCC unroll 4
        for (int i = 0; i < HALF_BLOCK; i += LANES) {
            const words low = truncate_to((load_floats(values + i) - origin) * inverse + bias, top);
            const words high =
                truncate_to((load_floats(values + HALF_BLOCK + i) - origin) * inverse + bias, top);
            store_nibbles(out + i, bits == 5 ? low & 15 : low, bits == 5 ? high & 15 : high);
            if (bits == 5)
                below_16 |= (lanes_below_16(low) | lanes_below_16(high) << HALF_BLOCK) << i;
        }
        if (bits == 5) memcpy(qh, &(uint32_t){~below_16}, sizeof(uint32_t));
    }
}

static void encode_q4_or_q5(const snug_type_info *type, const float *values, int64_t count,
                            uint8_t *codes, snug_tally *tally) {
    switch (type->bits / 8) {
    case sizeof(snug_block_q4_0):
        encode_nibble_blocks(4, false, values, count, codes, tally);
        break;
    case sizeof(snug_block_q4_1): encode_nibble_blocks(4, true, values, count, codes, tally); break;
    case sizeof(snug_block_q5_0):
        encode_nibble_blocks(5, false, values, count, codes, tally);
        break;
    default: encode_nibble_blocks(5, true, values, count, codes, tally);
    }
}

static void encode_q8_0(const snug_type_info *type, const float *restrict values, int64_t count,
                        uint8_t *restrict codes, snug_tally *tally) {
    (void)type;
    const int64_t blocks = count / BLOCK;
    block_scales scales;
    largest_magnitudes(values, blocks, scales.extent);
    scale_blocks(&scales, blocks, 127, tally);
    snug_block_q8_0 *out = (snug_block_q8_0 *)codes;
    for (int64_t b = 0; b < blocks; b++, values += BLOCK) {
        memcpy(out[b].d, &scales.scale_code[b], 2);
        prefetch_block_ahead(values);
#pragma GCC unroll 8
        for (int i = 0; i < BLOCK; i += LANES) {
            /* Setting the last bit moves a tie away from zero, and no other value past one. */
            const words scaled = (words)(load_floats(values + i) * scales.inverse[b]) | 1;
            store_bytes(out[b].qs + i, (words)((floats)scaled + ROUNDER) & 0xFF);
        }
    }
}

/* floor(log2f(largest magnitude)) + 125, where log2f rounds up from just below a power of two. */
static inline void mxfp4_exponents(const float *values, int64_t blocks, int32_t *exponents,
                                   snug_tally *tally) {
    enum { NEARLY_FULL = 0x7FFF00 };
    int32_t largest[TILE_BLOCKS], refused = 0, may_round_up = 0;
    largest_magnitudes(values, blocks, largest);
    for (int64_t b = 0; b < blocks; b++) {
        refused += largest[b] >= INFINITY_BITS;
        may_round_up |= (largest[b] & NEARLY_FULL) == NEARLY_FULL;
        exponents[b] = largest[b] >> 23 > 2 ? (largest[b] >> 23) - 2 : 0;
    }
    for (int64_t b = 0; b < blocks && may_round_up && !refused; b++) {
        const float logarithm = (float)log2((double)snug_f32_from_bits(largest[b]));
        exponents[b] = (int32_t)fmaxf(floorf(logarithm) + 125, 0);
    }
    tally->refused += refused;
}

/* The nearest e2m1 code, with ties towards zero, and never -0. From 1 up, the code is the exponent
 * and the top bit of the mantissa. A comparison is -1 where it holds. */
static inline words mxfp4_codes(floats values) {
    const words magnitudes = magnitudes_of(values), one = (words)repeat_float(1);
    const words from_one = least_words(greatest_words(magnitudes, one), (words)repeat_float(6));
    const words codes = ((from_one + (0x1FFFFF - one)) >> 22) - ((floats)magnitudes > 0.25f) -
                        ((floats)magnitudes > 0.75f);
    return codes | ((words)values >> 28 & (codes + 7) & 8);
}

/* Writes the codes of a block's values times `inverse`. */
typedef void (*mxfp4_packer)(const float *block, float inverse, uint8_t *qs);

SNUG_SPECIALISE void pack_mxfp4(const float *block, float inverse, uint8_t *qs) {
#pragma GCC unroll 4
    for (int i = 0; i < HALF_BLOCK; i += LANES)
        store_nibbles(qs + i, mxfp4_codes(load_floats(block + i) * inverse),
                      mxfp4_codes(load_floats(block + HALF_BLOCK + i) * inverse));
}

SNUG_SPECIALISE void encode_mxfp4_blocks(mxfp4_packer pack, const float *restrict values,
                                         int64_t count, uint8_t *restrict codes,
                                         snug_tally *tally) {
    snug_block_mxfp4 *out = (snug_block_mxfp4 *)codes;
    int32_t exponents[TILE_BLOCKS];
    mxfp4_exponents(values, count / BLOCK, exponents, tally);
    for (int64_t b = 0; b < count / BLOCK; b++, values += BLOCK) {
        prefetch_block_ahead(values);
        out[b].e = (uint8_t)exponents[b];
        pack(values, snug_f32_from_bits((254 - exponents[b]) << 23), out[b].qs);
    }
}

static void encode_mxfp4(const snug_type_info *type, const float *values, int64_t count,
                         uint8_t *codes, snug_tally *tally) {
    (void)type;
    encode_mxfp4_blocks(pack_mxfp4, values, count, codes, tally);
}

/* ---- Decoding, by snug/block.h ---- */

#define DECLARE_BLOCK_DECODER(name, length)                                                        \
    static void decode_##name(const snug_type_info *type, const uint8_t *restrict codes,           \
                              int64_t count, float *restrict values) {                             \
        (void)type;                                                                                \
        for (int64_t b = 0; b < count / (length); b++)                                             \
            snug_##name##_decode((const snug_block_##name *)codes + b, values + b * (length));     \
    }                                                                                              \
    static float name##_value(const uint8_t *block, int place) {                                   \
        return snug_##name##_value((const snug_block_##name *)block, place);                       \
    }
SNUG_BLOCK_TYPES(DECLARE_BLOCK_DECODER)

#define BLOCK_CODEC(name, encoder)                                                                 \
    (snug_codec) {                                                                                 \
        .decode_f32 = decode_##name, .encode_f32 = (encoder), .block_value = name##_value          \
    }

static void fill_block_codecs(snug_kernels *kernels) {
    snug_codec *codecs = kernels->codecs;
    codecs[SNUG_CODEC_Q8_0] = BLOCK_CODEC(q8_0, encode_q8_0);
    codecs[SNUG_CODEC_Q4_0] = BLOCK_CODEC(q4_0, encode_q4_or_q5);
    codecs[SNUG_CODEC_Q4_1] = BLOCK_CODEC(q4_1, encode_q4_or_q5);
    codecs[SNUG_CODEC_Q5_0] = BLOCK_CODEC(q5_0, encode_q4_or_q5);
    codecs[SNUG_CODEC_Q5_1] = BLOCK_CODEC(q5_1, encode_q4_or_q5);
    codecs[SNUG_CODEC_MXFP4] = BLOCK_CODEC(mxfp4, encode_mxfp4);
    codecs[SNUG_CODEC_NVFP4] = BLOCK_CODEC(nvfp4, NULL);
    codecs[SNUG_CODEC_Q4_K] = BLOCK_CODEC(q4_k, NULL);
    codecs[SNUG_CODEC_Q5_K] = BLOCK_CODEC(q5_k, NULL);
    codecs[SNUG_CODEC_Q6_K] = BLOCK_CODEC(q6_k, NULL);
}
