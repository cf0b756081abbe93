/* Reads a block from each row of a band as byte codes and scales, a row to a lane. Besides the
 * primitives header, the including file defines:
 *   load_quads(first, step, quads)   quads[i] holds word i of the 16 bytes at first + lane * step
 *   widen_halves(lanes)              the f16 in the low bits of each lane
 *   look_up_bytes(table, nibbles)    each byte's entry among 16
 * Nothing outside the blocks is read. */

enum { GROUP_WORDS = SNUG_FAST_GROUP / 4, MAX_BLOCK_GROUPS = 8 };

/* A weight is scale * (code - zero) or, in a type with offsets, scale * code + offset. Word i of a
 * lane holds codes 4i to 4i + 3. */
typedef struct {
    words codes[GROUP_WORDS];
    floats scales[2]; /* the second is for a type that has one for each half */
    floats offset;
} weight_group;

typedef struct {
    void (*read)(const uint8_t *block, int64_t step, weight_group *groups);
    int bytes, groups; /* of a block */
    /* Taken from the codes as they are summed. Unless it is 128, what is left of those under one
     * scale adds up to 512 at most in size, so that half of a sum fits 16 bits. */
    int zero;
    bool halved, has_offset;
} weight_format;

enum { LOW_BITS = 0x01010101, LOW_NIBBLES = 0x0F0F0F0F };

/* ---- Fields ---- */

SNUG_SPECIALISE words load_field(const uint8_t *first, int64_t step, int word) {
    words quads[4];
    load_quads(first, step, quads);
    return quads[word];
}

static inline words shift_right(words lanes, int bits) {
    return (words)((unsigned_words)lanes >> bits);
}

static inline floats as_floats(words lanes) { return __builtin_convertvector(lanes, floats); }

/* 16 bytes give four words of low nibbles and four of high ones. */
SNUG_SPECIALISE void load_nibbles(const uint8_t *first, int64_t step, words *low, words *high) {
    words quads[4];
    load_quads(first, step, quads);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        low[i] = quads[i] & LOW_NIBBLES;
        high[i] = shift_right(quads[i], 4) & LOW_NIBBLES;
    }
}

/* Puts bit i of each lane above the nibble of code i. */
SNUG_SPECIALISE void add_fifth_bits(words bits, words *codes) {
    static const uint8_t fifth[16] = {0, 16, 16, 0, 16, 0, 0, 0, 16};
#pragma GCC unroll 8
    for (int i = 0; i < GROUP_WORDS; i++) {
        const words four = shift_right(bits, 4 * i) & 15, twice = four | four << 8;
        codes[i] |= look_up_bytes(fifth, (twice | twice << 16) & 0x08040201);
    }
}

/* Twice an e2m1 value is a small integer. */
enum { E2M1_ZERO = 12 };
static inline words doubled_e2m1(words nibbles) {
    static const uint8_t codes[16] = {12, 13, 14, 15, 16, 18, 20, 24, 12, 11, 10, 9, 8, 6, 4, 0};
    return look_up_bytes(codes, nibbles);
}

/* 2^(e - 128). For e < 2 it is subnormal, and the second term is the larger. */
static inline floats halved_e8m0(words e) {
    return (floats)greatest_words(shift_left(e - 1, 23), shift_left(e + 1, 21));
}

SNUG_SPECIALISE void set_scale_and_offset(words halves, weight_group *group) {
    group->scales[0] = widen_halves(halves);
    group->offset = widen_halves(shift_right(halves, 16));
}

/* ---- Blocks of one group ---- */

SNUG_SPECIALISE void read_q8_0(const uint8_t *block, int64_t step, weight_group *group) {
    group->scales[0] = widen_halves(load_field(block, step, 0));
    load_quads(block + 2, step, group->codes);
    load_quads(block + 18, step, group->codes + 4);
#pragma GCC unroll 8
    for (int i = 0; i < GROUP_WORDS; i++) group->codes[i] ^= BYTE_SIGNS;
}

SNUG_SPECIALISE void read_q4_0(const uint8_t *block, int64_t step, weight_group *group) {
    group->scales[0] = widen_halves(load_field(block, step, 0));
    load_nibbles(block + 2, step, group->codes, group->codes + 4);
}

SNUG_SPECIALISE void read_q4_1(const uint8_t *block, int64_t step, weight_group *group) {
    set_scale_and_offset(load_field(block, step, 0), group);
    load_nibbles(block + 4, step, group->codes, group->codes + 4);
}

SNUG_SPECIALISE void read_q5_0(const uint8_t *block, int64_t step, weight_group *group) {
    words head[4];
    load_quads(block, step, head);
    group->scales[0] = widen_halves(head[0]);
    load_nibbles(block + 6, step, group->codes, group->codes + 4);
    add_fifth_bits(shift_right(head[0], 16) | shift_left(head[1], 16), group->codes);
}

SNUG_SPECIALISE void read_q5_1(const uint8_t *block, int64_t step, weight_group *group) {
    words head[4];
    load_quads(block, step, head);
    set_scale_and_offset(head[0], group);
    load_nibbles(block + 8, step, group->codes, group->codes + 4);
    add_fifth_bits(head[1], group->codes);
}

SNUG_SPECIALISE void read_mxfp4(const uint8_t *block, int64_t step, weight_group *group) {
    group->scales[0] = halved_e8m0(load_field(block, step, 0) & 255);
    load_nibbles(block + 1, step, group->codes, group->codes + 4);
#pragma GCC unroll 8
    for (int i = 0; i < GROUP_WORDS; i++) group->codes[i] = doubled_e2m1(group->codes[i]);
}

/* ---- Longer blocks ---- */

static void read_nvfp4(const uint8_t *block, int64_t step, weight_group *groups) {
    words scales = load_field(block, step, 0);
    for (int64_t g = 0; g < 2; g++) {
        words low[4], high[4];
        load_nibbles(block + 4 + 16 * g, step, low, high);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            groups[g].codes[i / 2 * 4 + i % 2] = doubled_e2m1(low[i]);
            groups[g].codes[i / 2 * 4 + i % 2 + 2] = doubled_e2m1(high[i]);
        }
#pragma GCC unroll 2
        for (int half = 0; half < 2; half++, scales >>= 8) {
            const words code = scales & 0x7F & ((scales & 0xFF) != 0x7F);
            /* As the top of an f16 it is 256 times too small, and the codes are doubled. */
            groups[g].scales[half] = widen_halves(code << 7) * 128;
        }
    }
}

/* The head of q4_k and q5_k: two f16 factors, then a 6-bit scale and minimum for each group. */
SNUG_SPECIALISE void read_k_scales(const uint8_t *block, int64_t step, weight_group *groups) {
    words head[4];
    load_quads(block, step, head);
    const floats unit = widen_halves(head[0]), least = widen_halves(shift_right(head[0], 16));
    const words scales[2] = {head[1], (head[3] & LOW_NIBBLES) | (head[1] >> 2 & 0x30303030)};
    const words minima[2] = {head[2], (head[3] >> 4 & LOW_NIBBLES) | (head[2] >> 2 & 0x30303030)};
#pragma GCC unroll 8
    for (int g = 0; g < 8; g++) {
        groups[g].scales[0] = unit * as_floats(scales[g / 4] >> g % 4 * 8 & 63);
        groups[g].offset = -least * as_floats(minima[g / 4] >> g % 4 * 8 & 63);
    }
}

/* Each run of 32 * `apart` bytes holds that many groups in its low nibbles, then in its high. */
SNUG_SPECIALISE void read_k_nibbles(const uint8_t *first, int64_t step, int64_t apart,
                                    weight_group *groups) {
    for (int64_t piece = 0; piece < 8; piece++) {
        weight_group *low = groups + piece / 2 / apart * 2 * apart + piece / 2 % apart;
        load_nibbles(first + 16 * piece, step, low->codes + piece % 2 * 4,
                     low[apart].codes + piece % 2 * 4);
    }
}

/* Each of 32 bytes holds `bits` more bits of a code of each of 8 / bits groups. */
SNUG_SPECIALISE void add_k_top_bits(const uint8_t *first, int64_t step, int bits,
                                    weight_group *groups) {
    words tops[GROUP_WORDS];
    load_quads(first, step, tops);
    load_quads(first + 16, step, tops + 4);
    for (int g = 0; g < 8 / bits; g++)
#pragma GCC unroll 8
        for (int i = 0; i < GROUP_WORDS; i++) {
            groups[g].codes[i] |= (tops[i] & LOW_BITS * ((1 << bits) - 1)) << 4;
            tops[i] >>= bits;
        }
}

static void read_q4_k(const uint8_t *block, int64_t step, weight_group *groups) {
    read_k_scales(block, step, groups);
    read_k_nibbles(block + 16, step, 1, groups);
}

static void read_q5_k(const uint8_t *block, int64_t step, weight_group *groups) {
    read_k_scales(block, step, groups);
    read_k_nibbles(block + 48, step, 1, groups);
    add_k_top_bits(block + 16, step, 1, groups);
}

static void read_q6_k(const uint8_t *block, int64_t step, weight_group *groups) {
    read_k_nibbles(block, step, 2, groups);
    for (int64_t half = 0; half < 2; half++)
        add_k_top_bits(block + 128 + 32 * half, step, 2, groups + 4 * half);
    const floats unit = widen_halves(shift_right(load_field(block + 194, step, 3), 16));
    words scales[4];
    load_quads(block + 192, step, scales);
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        groups[i / 2].scales[i % 2] =
            unit * as_floats(shift_left(scales[i / 4], 24 - i % 4 * 8) >> 24);
}

/* X(type, codec, the rest of its weight_format) */
#define WEIGHT_FORMATS(X)                                                                          \
    X(q8_0, Q8_0, .groups = 1, .zero = 128)                                                        \
    X(q4_0, Q4_0, .groups = 1, .zero = 8)                                                          \
    X(q4_1, Q4_1, .groups = 1, .has_offset = true)                                                 \
    X(q5_0, Q5_0, .groups = 1, .zero = 16)                                                         \
    X(q5_1, Q5_1, .groups = 1, .zero = 16, .has_offset = true)                                     \
    X(mxfp4, MXFP4, .groups = 1, .zero = E2M1_ZERO)                                                \
    X(nvfp4, NVFP4, .groups = 2, .zero = E2M1_ZERO, .halved = true)                                \
    X(q4_k, Q4_K, .groups = 8, .has_offset = true)                                                 \
    X(q5_k, Q5_K, .groups = 8, .zero = 16, .has_offset = true)                                     \
    X(q6_k, Q6_K, .groups = 8, .zero = 32, .halved = true)
