/* Decoders that work a vector at a time. The including file defines:
 *   load_halves(bytes), repeat_half(bytes)   LANES f16 values, and one in every lane
 *   load_codes(bits, bytes)                  LANES dense codes of 1, 2, 4, 8 or 16 bits, in whole
 * bytes look_up(table, codes)                    table[code & 15] store_past_cache(values, lanes)
 * at a multiple of 16 bytes STORES_PAST_CACHE                        whether that differs from a
 * plain store */

typedef void (*plain_decoder)(const snug_type_info *, const uint8_t *, int64_t, float *);

typedef struct {
    float *values;
    bool past_cache;
    /* If set, this is given the values in place of their being stored. */
    void (*take)(void *taker, int64_t place, floats lanes);
    void *taker;
} sink;

SNUG_SPECIALISE void emit(sink out, int64_t place, floats lanes) {
    if (out.take)
        out.take(out.taker, place, lanes);
    else if (out.past_cache)
        store_past_cache(out.values + place, lanes);
    else
        store_words(out.values + place, (words)lanes);
}

static inline floats to_floats(words lanes) { return __builtin_convertvector(lanes, floats); }

/* The codes from the `first` on, which is a multiple of LANES. Four bits may start inside a byte.
 */
SNUG_SPECIALISE words codes_from(int bits, const uint8_t *bytes, int64_t first) {
    if (LANES * bits >= 8)
        return load_codes(bits, bytes + (uint64_t)first / LANES * (LANES * bits / 8));
    return repeat_word(bytes[first / 8]) >> (lane_numbers() + (int32_t)(first % 8)) & 1;
}

/* ---- Decoding plain types. A step sets *special where its answer cannot be trusted. ---- */

typedef struct {
    const uint8_t *bytes;
    int64_t first;
    int bits;
    int32_t sign; /* the bit that makes an integer negative, if any */
} coded;

typedef floats (*decode_step)(coded from, words *special);

SNUG_SPECIALISE words codes_in_lanes(coded from) {
    return codes_from(from.bits, from.bytes, from.first);
}

SNUG_SPECIALISE void decode_vectors(decode_step step, int bits, plain_decoder plain,
                                    const snug_type_info *type, const uint8_t *codes, int64_t count,
                                    sink out) {
    const int32_t sign = type->kind == SNUG_KIND_SIGNED ? 1 << (bits - 1) : 0;
    words special = {0};
    /* Less than a tile is often a strip of a matrix, and what lies after it is not wanted. */
    const int64_t ahead = out.past_cache ? SNUG_FAR_AHEAD : count < SNUG_TILE ? 0 : SNUG_NEAR_AHEAD;
    enum { STEP = 4 * LANES };
    int64_t done = 0;
    for (const uint8_t *next = codes; done + STEP <= count; done += STEP, next += STEP * bits / 8)
#pragma GCC unroll 4
        for (int i = 0; i < STEP; i += LANES) {
            if (i * bits / 8 % SNUG_LINE_BYTES == 0) prefetch_past(next + i * bits / 8, ahead);
            emit(out, done + i, step((coded){next, i, bits, sign}, &special));
        }
    /* The plain decoder starts on a byte. */
    for (; done + LANES <= (LANES * bits < 8 ? count & -8 : count); done += LANES)
        emit(out, done, step((coded){codes, done, bits, sign}, &special));
    if (any_lane(special)) done = 0;
    if (done < count) plain(type, codes + done * bits / 8, count - done, out.values + done);
}

SNUG_SPECIALISE floats integer_values(coded from, words *special) {
    (void)special;
    const words zero = (words)repeat_float(0x1p23f) | from.sign; /* whose low bits count in ones */
    return (floats)(codes_in_lanes(from) ^ zero) - (floats)zero;
}

SNUG_SPECIALISE floats bool_values(coded from, words *special) {
    (void)special;
    return to_floats(least_words(codes_in_lanes(from), repeat_word(1)));
}

SNUG_SPECIALISE floats f16_values(coded from, words *special) {
    (void)special;
    return load_halves(from.bytes + 2 * from.first);
}

SNUG_SPECIALISE floats bf16_values(coded from, words *special) {
    (void)special;
    return (floats)shift_left(codes_in_lanes(from), 16);
}

SNUG_SPECIALISE floats e2m1_values(coded from, words *special) {
    (void)special;
    static const float values[16] = {0,     0.5f,  1,  1.5f,  2,  3,  4,  6,
                                     -0.0f, -0.5f, -1, -1.5f, -2, -3, -4, -6};
    return look_up(values, codes_in_lanes(from));
}

/* A subnormal code, read as a normal one, is half the least normal value plus half of its own. */
SNUG_SPECIALISE floats byte_float_values(words codes, int mantissa_bits, int32_t largest,
                                         words *special) {
    const int32_t rebias = (128 - (1 << (6 - mantissa_bits))) << 23;
    const words magnitude = codes & 0x7F;
    const floats normal = (floats)((magnitude << (23 - mantissa_bits)) + rebias);
    const floats subnormal =
        multiply_add(normal, repeat_float(2), -(floats)repeat_word(rebias + (1 << 23)));
    *special |= (magnitude + (0x7F - largest)) & 0x80;
    return (floats)(least_words((words)normal, (words)subnormal) |
                    (shift_left(codes, 24) & INT32_MIN));
}

SNUG_SPECIALISE floats e4m3fn_values(coded from, words *special) {
    return byte_float_values(codes_in_lanes(from), 3, 0x7E, special);
}

SNUG_SPECIALISE floats e5m2_values(coded from, words *special) {
    return byte_float_values(codes_in_lanes(from), 2, 0x7B, special);
}

SNUG_SPECIALISE floats e8m0_values(coded from, words *special) {
    const words exponents = codes_in_lanes(from);
    *special |= (exponents + 1) & 0x100;
    return (floats)greatest_words(exponents << 23, repeat_word(0x00400000));
}

/* ---- Decoding blocks ---- */

/* Emits scale * table[nibble] for 16 bytes, which hold 32 elements. */
SNUG_SPECIALISE void emit_nibbles(sink out, int64_t place, const uint8_t *qs, const float *table,
                                  floats scale) {
#pragma GCC unroll 4
    for (int i = 0; i < 16; i += LANES)
        emit(out, place + i, scale * look_up(table, load_codes(8, qs + i)));
#pragma GCC unroll 4
    for (int i = 0; i < 16; i += LANES)
        emit(out, place + 16 + i, scale * look_up(table, load_codes(8, qs + i) >> 4));
}

/* Elements i and on of a block in which each `run` bytes hold two runs of nibbles. */
static inline words nibbles_at(const uint8_t *bytes, int run, int i) {
    return load_codes(8, bytes + (i / (2 * run) * run + i % run)) >> (i / run % 2 * 4) & 15;
}

static inline words five_bits_at(const uint8_t *qs, const uint8_t *qh, int i) {
    return nibbles_at(qs, 16, i) | codes_from(1, qh, i) << 4;
}

/* Each reads its scales first: after a store, the compiler would have to read them again. */

SNUG_SPECIALISE void emit_q8_0(const snug_block_q8_0 *block, sink out, int64_t place) {
    const floats scale = repeat_half(block->d);
#pragma GCC unroll 8
    for (int i = 0; i < 32; i += LANES)
        emit(out, place + i, scale * to_floats((load_codes(8, block->qs + i) ^ 128) - 128));
}

SNUG_SPECIALISE void emit_q4_0(const snug_block_q4_0 *block, sink out, int64_t place) {
    static const float centred[16] = {-8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7};
    emit_nibbles(out, place, block->qs, centred, repeat_half(block->d));
}

SNUG_SPECIALISE void emit_mxfp4(const snug_block_mxfp4 *block, sink out, int64_t place) {
    static const float doubled[16] = {0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
    emit_nibbles(out, place, block->qs, doubled, repeat_float(snug_block_half_e8m0(block->e)));
}

SNUG_SPECIALISE void emit_q4_1(const snug_block_q4_1 *block, sink out, int64_t place) {
    const floats scale = repeat_half(block->d), offset = repeat_half(block->m);
#pragma GCC unroll 8
    for (int i = 0; i < 32; i += LANES)
        emit(out, place + i, scale * to_floats(nibbles_at(block->qs, 16, i)) + offset);
}

SNUG_SPECIALISE void emit_q5_0(const snug_block_q5_0 *block, sink out, int64_t place) {
    const floats scale = repeat_half(block->d);
#pragma GCC unroll 8
    for (int i = 0; i < 32; i += LANES)
        emit(out, place + i, scale * to_floats(five_bits_at(block->qs, block->qh, i) - 16));
}

SNUG_SPECIALISE void emit_q5_1(const snug_block_q5_1 *block, sink out, int64_t place) {
    const floats scale = repeat_half(block->d), offset = repeat_half(block->m);
#pragma GCC unroll 8
    for (int i = 0; i < 32; i += LANES)
        emit(out, place + i, scale * to_floats(five_bits_at(block->qs, block->qh, i)) + offset);
}

/* q4_k or, with the top bits, q5_k. */
SNUG_SPECIALISE void emit_k_groups(floats unit, floats least, const uint8_t *scales,
                                   const uint8_t *qs, bool has_tops, const uint8_t *tops, sink out,
                                   int64_t place) {
#pragma GCC unroll 8
    for (int group = 0; group < 8; group++) {
        const floats scale = unit * snug_block_k_factor(scales, group, 0);
        const floats minimum = least * snug_block_k_factor(scales, group, 1);
#pragma GCC unroll 8
        for (int i = 0; i < 32; i += LANES) {
            words codes = nibbles_at(qs, 32, 32 * group + i);
            if (has_tops) codes |= (load_codes(8, tops + i) >> group & 1) << 4;
            emit(out, place + (32 * group + i), scale * to_floats(codes) - minimum);
        }
    }
}

SNUG_SPECIALISE void emit_q4_k(const snug_block_q4_k *block, sink out, int64_t place) {
    emit_k_groups(repeat_half(block->d), repeat_half(block->dmin), block->scales, block->qs, false,
                  NULL, out, place);
}

SNUG_SPECIALISE void emit_q5_k(const snug_block_q5_k *block, sink out, int64_t place) {
    emit_k_groups(repeat_half(block->d), repeat_half(block->dmin), block->scales, block->qs, true,
                  block->qh, out, place);
}

SNUG_SPECIALISE void emit_q6_k(const snug_block_q6_k *block, sink out, int64_t place) {
    const floats unit = repeat_half(block->d);
#pragma GCC unroll 16
    for (int group = 0; group < 16; group++) {
        const floats scale = unit * (float)(int8_t)block->scales[group];
#pragma GCC unroll 4
        for (int lane = 0; lane < 16; lane += LANES) {
            const int i = 16 * group + lane;
            const words top =
                load_codes(8, block->qh + (i / 128 * 32 + i % 32)) >> (i % 128 / 32 * 2) & 3;
            emit(out, place + i, scale * to_floats((nibbles_at(block->ql, 64, i) | top << 4) - 32));
        }
    }
}

/* clang-format off */
/* X(codec, name of its steps, bits, name of its plain codec) */
#define VECTOR_CODECS(X)                                                                           \
    X(BOOL, bool, 8, bool)                                                                         \
    X(INTEGER_1, integer, 1, small_integers)                                                       \
    X(INTEGER_2, integer, 2, small_integers)                                                       \
    X(INTEGER_4, integer, 4, small_integers)                                                       \
    X(INTEGER_8, integer, 8, small_integers)                                                       \
    X(INTEGER_16, integer, 16, short_integers)                                                     \
    X(F16, f16, 16, f16)                                                                           \
    X(BF16, bf16, 16, bf16)                                                                        \
    X(E2M1, e2m1, 4, E2M1)                                                                         \
    X(E4M3FN, e4m3fn, 8, E4M3FN)                                                                   \
    X(E5M2, e5m2, 8, E5M2)                                                                         \
    X(E8M0, e8m0, 8, E8M0)

/* X(codec, type, elements in a block) */
#define VECTOR_BLOCKS(X)                                                                           \
    X(Q8_0, q8_0, 32) X(Q4_0, q4_0, 32) X(Q4_1, q4_1, 32) X(Q5_0, q5_0, 32) X(Q5_1, q5_1, 32)      \
    X(MXFP4, mxfp4, 32) X(Q4_K, q4_k, 256) X(Q5_K, q5_k, 256) X(Q6_K, q6_k, 256)
/* clang-format on */
