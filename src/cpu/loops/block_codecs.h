/* Codecs for the block types. Plain C, compiled once for each instruction set.
 *
 * The encoders give the bytes of ggml's reference encoders, so their arithmetic follows it step by
 * step. Each works through a tile in passes: measure every block, scale them all at once, then
 * write their codes. A block that cannot be scaled is refused, and its bytes mean nothing. */

enum { BLOCK = 32, HALF_BLOCK = BLOCK / 2, TILE_BLOCKS = SNUG_TILE / BLOCK };

/* ---- Measuring. Bit patterns order floats of one sign, with infinity and NaN last. ---- */

static inline uint32_t largest_magnitude(const float *block) {
    uint32_t largest = 0;
    for (int i = 0; i < BLOCK; i++) {
        const uint32_t magnitude = snug_f32_bits(block[i]) & 0x7FFFFFFFu;
        largest = magnitude > largest ? magnitude : largest;
    }
    return largest;
}

/* The first value of the largest magnitude, with its sign; +0 if all are zero. */
static inline float first_extreme(const float *block) {
    const uint32_t largest = largest_magnitude(block);
    if (largest > 0x7F800000u) return NAN;
    uint32_t holders = 0;
#pragma GCC unroll 8
    for (int i = 0; i < BLOCK; i += LANES) {
        const floats magnitudes = (floats)(load_words(block + i) & INT32_MAX);
        holders |= (uint32_t)lanes_not_above((floats)repeat_word((int32_t)largest), magnitudes)
                   << i;
    }
    return largest ? block[__builtin_ctz(holders)] : 0;
}

/* ---- Scaling ---- */

typedef struct {
    float extent[TILE_BLOCKS];  /* what the top code stands for */
    float origin[TILE_BLOCKS];  /* what code 0 stands for, where that is stored */
    float inverse[TILE_BLOCKS]; /* of the scale before it is rounded to f16 */
    uint16_t scale_code[TILE_BLOCKS], origin_code[TILE_BLOCKS];
} block_scales;

static inline void scale_blocks(block_scales *scales, int64_t blocks, float top_code,
                                snug_tally *tally) {
    int32_t refused = 0;
    for (int64_t b = 0; b < blocks; b++) {
        const float scale = scales->extent[b] / top_code, inverse = 1 / scale;
        const bool fits = (fabsf(scale) < 65520) & (fabsf(scales->origin[b]) < 65520);
        refused += !fits;
        scales->inverse[b] = fits & (fabsf(inverse) <= FLT_MAX) ? inverse : 0;
        scales->scale_code[b] = snug_f16_from_f32(scale);
        scales->origin_code[b] = snug_f16_from_f32(scales->origin[b]);
    }
    tally->refused += refused;
}

static inline void scale_by_extreme(const float *values, int64_t blocks, float top_code,
                                    block_scales *scales, snug_tally *tally) {
    for (int64_t b = 0; b < blocks; b++) scales->extent[b] = first_extreme(values + b * BLOCK);
    scale_blocks(scales, blocks, top_code, tally);
}

static inline void scale_by_range(const float *values, int64_t blocks, float top_code,
                                  block_scales *scales, snug_tally *tally) {
    for (int64_t b = 0; b < blocks; b++, values += BLOCK) {
        float low = values[0], high = values[0];
        for (int i = 1; i < BLOCK; i++) {
            low = values[i] < low ? values[i] : low;
            high = values[i] > high ? values[i] : high;
        }
        scales->origin[b] = low;
        scales->extent[b] = largest_magnitude(values) < 0x7F800000u ? high - low : NAN;
    }
    scale_blocks(scales, blocks, top_code, tally);
}

/* ---- Writing codes ---- */

/* trunc((value - origin) * inverse + bias), up to `top`, for each element of a tile. */
SNUG_SPECIALISE void unsigned_codes(const float *restrict values, int64_t blocks,
                                    const block_scales *scales, float bias, float top,
                                    uint8_t *restrict codes) {
    int32_t wide[SNUG_TILE];
    for (int64_t b = 0; b < blocks; b++)
        for (int64_t i = b * BLOCK; i < (b + 1) * BLOCK; i++) {
            const float code = (values[i] - scales->origin[b]) * scales->inverse[b] + bias;
            wide[i] = (int32_t)(code < top ? code : top);
        }
    for (int64_t i = 0; i < blocks * BLOCK; i++) codes[i] = (uint8_t)wide[i];
}

static inline void pack_nibbles(const uint8_t *restrict codes, uint8_t *restrict qs) {
    for (int i = 0; i < HALF_BLOCK; i++)
        qs[i] = (uint8_t)((codes[i] & 15) | codes[HALF_BLOCK + i] << 4);
}

static inline void pack_fifth_bits(const uint8_t *codes, uint8_t *qh) {
    uint32_t bits = 0;
    for (int i = 0; i < BLOCK; i++) bits |= (uint32_t)(codes[i] >> 4) << i;
    memcpy(qh, &bits, sizeof bits);
}

/* q4_0, q4_1, q5_0 and q5_1 are: a scale, an origin if they have one, fifth bits if so, nibbles. */
SNUG_SPECIALISE void encode_nibble_blocks(int bits, bool has_origin, const float *values,
                                          int64_t count, uint8_t *out, snug_tally *tally) {
    const int64_t blocks = count / BLOCK;
    const float top = (float)((1 << bits) - 1), middle = (float)(1 << (bits - 1));
    block_scales scales = {0};
    uint8_t codes[SNUG_TILE];
    if (has_origin)
        scale_by_range(values, blocks, top, &scales, tally);
    else
        scale_by_extreme(values, blocks, -middle, &scales, tally);
    unsigned_codes(values, blocks, &scales, has_origin ? 0.5f : middle + 0.5f, top, codes);
    for (int64_t b = 0; b < blocks; b++, out += HALF_BLOCK) {
        memcpy(out, &scales.scale_code[b], 2), out += 2;
        if (has_origin) memcpy(out, &scales.origin_code[b], 2), out += 2;
        if (bits == 5) pack_fifth_bits(codes + b * BLOCK, out), out += 4;
        pack_nibbles(codes + b * BLOCK, out);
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
    block_scales scales = {0};
    for (int64_t b = 0; b < blocks; b++)
        scales.extent[b] = snug_f32_from_bits(largest_magnitude(values + b * BLOCK));
    scale_blocks(&scales, blocks, 127, tally);
    snug_block_q8_0 *out = (snug_block_q8_0 *)codes;
    for (int64_t b = 0; b < blocks; b++, values += BLOCK) {
        memcpy(out[b].d, &scales.scale_code[b], 2);
        for (int i = 0; i < BLOCK; i++) {
            /* Just under a half, then truncation, rounds ties away from zero. */
            const float code = values[i] * scales.inverse[b];
            const float nudged = code + copysignf(0x1.FFFFFEp-2f, code);
            out[b].qs[i] = (uint8_t)(int32_t)(nudged < 128 ? nudged : 0);
        }
    }
}

/* floor(log2f(magnitude)) + 125, where log2f rounds up from just below a power of two. */
static inline uint8_t mxfp4_exponent(uint32_t magnitude) {
    int exponent = (int)(magnitude >> 23);
    if ((magnitude & 0x7FFF00u) == 0x7FFF00u && exponent < 0xFF)
        exponent = (int)floorf((float)log2((double)snug_f32_from_bits(magnitude))) + 127;
    return (uint8_t)(exponent > 2 ? exponent - 2 : 0);
}

/* The nearest e2m1 code, with ties towards zero, and never -0. */
static inline int32_t mxfp4_code(float value) {
    const uint32_t bits = snug_f32_bits(value), magnitude = bits & 0x7FFFFFFFu;
    const int32_t from_one = (int32_t)((magnitude + 0x1FFFFFu) >> 22) - 2 * 126;
    const int32_t code = fabsf(value) > 0.75f ? (from_one < 2   ? 2
                                                 : from_one < 7 ? from_one
                                                                : 7)
                                              : 1;
    return fabsf(value) > 0.25f ? code | (int32_t)(bits >> 31 << 3) : 0;
}

static void encode_mxfp4(const snug_type_info *type, const float *restrict values, int64_t count,
                         uint8_t *restrict codes, snug_tally *tally) {
    (void)type;
    snug_block_mxfp4 *out = (snug_block_mxfp4 *)codes;
    const int64_t blocks = count / BLOCK;
    float inverses[TILE_BLOCKS];
    int32_t wide[SNUG_TILE], refused = 0;
    uint8_t narrow[SNUG_TILE];
    for (int64_t b = 0; b < blocks; b++) {
        const uint32_t largest = largest_magnitude(values + b * BLOCK);
        refused += largest >= 0x7F800000u;
        out[b].e = mxfp4_exponent(largest);
        inverses[b] = snug_f32_from_bits((254u - out[b].e) << 23);
    }
    for (int64_t b = 0; b < blocks; b++)
        for (int64_t i = b * BLOCK; i < (b + 1) * BLOCK; i++)
            wide[i] = mxfp4_code(values[i] * inverses[b]);
    for (int64_t i = 0; i < blocks * BLOCK; i++) narrow[i] = (uint8_t)wide[i];
    for (int64_t b = 0; b < blocks; b++) pack_nibbles(narrow + b * BLOCK, out[b].qs);
    tally->refused += refused;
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
