#include "block.h"

/* In the order of snug_type, from SNUG_Q8_0. */
static const struct {
    int length, bytes;
} sizes[] = {{32, 34}, {32, 18}, {32, 20},   {32, 22},   {32, 24},
             {32, 17}, {64, 36}, {256, 144}, {256, 176}, {256, 210}};

snug_type nth_block_type(int n) { return (snug_type)(SNUG_Q8_0 + n % BLOCK_TYPE_COUNT); }

snug_type random_writable_block_type(void) {
    return nth_block_type((int)random_in(0, WRITABLE_BLOCK_TYPE_COUNT - 1));
}

bool is_block(snug_type type) { return type >= SNUG_Q8_0; }
bool is_writable(snug_type type) { return type < SNUG_Q8_0 + WRITABLE_BLOCK_TYPE_COUNT; }
int block_length(snug_type type) { return is_block(type) ? sizes[type - SNUG_Q8_0].length : 1; }
int block_bytes(snug_type type) { return sizes[type - SNUG_Q8_0].bytes; }

/* Rounded by itself: no compiler may fuse it with an addition. */
static float product(float a, float b) {
    const volatile float result = a * b;
    return result;
}

/* ---- Decoding ------------------------------------------------------------------------------ */

static float half_at(const uint8_t *bytes) {
    return (float)decode(SNUG_F16, bytes[0] + 256 * bytes[1]);
}

static int nibble(uint8_t byte, bool low) { return low ? byte % 16 : byte / 16; }
static int nibble_of_32(const uint8_t *qs, int i) { return nibble(qs[i % 16], i < 16); }

static int five_bits(const uint8_t *qh, int i) {
    return nibble_of_32(qh + 4, i) + 16 * (qh[i / 8] >> i % 8 & 1);
}

static exact fp4(int code) { return code == 8 ? 0 : decode(SNUG_E2M1, code); }

static float decode_nvfp4(const uint8_t *block, int i) {
    const uint8_t scale = block[i / 16];
    const int code = nibble(block[4 + 8 * (i / 16) + i % 8], i % 16 < 8);
    const exact size = scale == 0x7F ? 0 : magnitude_of(SNUG_E4M3FN, scale % 128);
    return (float)(size * fp4(code));
}

static float decode_q4_or_q5_k(const uint8_t *block, int i, bool has_fifth_bit) {
    const uint8_t *s = block + 4, *qh = block + 16, *qs = has_fifth_bit ? qh + 32 : qh;
    const int g = i / 32;
    const int scale = g < 4 ? s[g] % 64 : s[g + 4] % 16 + 16 * (s[g - 4] / 64);
    const int minimum = g < 4 ? s[g + 4] % 64 : s[g + 4] / 16 + 16 * (s[g] / 64);
    int code = nibble(qs[32 * (g / 2) + i % 32], g % 2 == 0);
    if (has_fifth_bit) code += 16 * (qh[i % 32] >> g & 1);
    return product(half_at(block) * (float)scale, (float)code) -
           product(half_at(block + 2), (float)minimum);
}

static float decode_q6_k(const uint8_t *block, int i) {
    const int h = i / 128, r = i % 128;
    const int top = block[128 + 32 * h + r % 32] >> 2 * (r / 32) & 3;
    const int code = nibble(block[64 * h + r % 64], r < 64) + 16 * top;
    return half_at(block + 208) * (float)decode(SNUG_I8, block[192 + i / 16]) * (float)(code - 32);
}

float decode_block(snug_type type, const uint8_t *block, int i) {
    const float d = half_at(block);
    switch (type) {
    case SNUG_Q8_0: return d * (float)decode(SNUG_I8, block[2 + i]);
    case SNUG_Q4_0: return d * (float)(nibble_of_32(block + 2, i) - 8);
    case SNUG_Q4_1: return product(d, (float)nibble_of_32(block + 4, i)) + half_at(block + 2);
    case SNUG_Q5_0: return d * (float)(five_bits(block + 2, i) - 16);
    case SNUG_Q5_1: return product(d, (float)five_bits(block + 4, i)) + half_at(block + 2);
    case SNUG_MXFP4:
        return (float)(magnitude_of(SNUG_E8M0, block[0]) * fp4(nibble_of_32(block + 1, i)));
    case SNUG_NVFP4: return decode_nvfp4(block, i);
    case SNUG_Q6_K: return decode_q6_k(block, i);
    default: return decode_q4_or_q5_k(block, i, type == SNUG_Q5_K);
    }
}

/* ---- Encoding ------------------------------------------------------------------------------ */

static void put_half(uint8_t *bytes, float value) {
    const uint64_t code = encode(SNUG_F16, value, false).code;
    bytes[0] = (uint8_t)(code % 256);
    bytes[1] = (uint8_t)(code / 256);
}

/* `codes` is the zeroed field qs or, for five bits, qh and then qs. */
static void put_code(uint8_t *codes, int bits, int i, int code) {
    uint8_t *qs = bits == 5 ? codes + 4 : codes;
    qs[i % 16] |= (uint8_t)(code % 16 * (i < 16 ? 1 : 16));
    if (bits == 5) codes[i / 8] |= (uint8_t)(code / 16 << i % 8);
}

/* The first value of the largest magnitude; +0 for zeros of either sign. */
static float peak_of(const float *values) {
    float peak = 0;
    for (int i = 0; i < 32; i++)
        if (fabsf(values[i]) > fabsf(peak)) peak = values[i];
    return peak;
}

static float inverse(float d) { return d == 0 ? 0 : 1 / d; }

static void encode_q8_0(const float *values, uint8_t *block) {
    const float d = fabsf(peak_of(values)) / 127;
    put_half(block, d);
    for (int i = 0; i < 32; i++) block[2 + i] = (uint8_t)(int)roundf(values[i] * inverse(d));
}

static void encode_symmetric(const float *values, int bits, uint8_t *block) {
    const float middle = (float)(1 << (bits - 1)), d = peak_of(values) / -middle;
    put_half(block, d);
    for (int i = 0; i < 32; i++) {
        const float code = product(values[i], inverse(d)) + (middle + 0.5F);
        put_code(block + 2, bits, i, (int)fminf(code, 2 * middle - 1));
    }
}

static void encode_with_minimum(const float *values, int bits, uint8_t *block) {
    float least = values[0], most = values[0];
    for (int i = 0; i < 32; i++) {
        if (values[i] < least) least = values[i];
        if (values[i] > most) most = values[i];
    }
    const float top = (float)low_bits(bits), d = (most - least) / top;
    put_half(block, d);
    put_half(block + 2, least);
    for (int i = 0; i < 32; i++)
        put_code(block + 4, bits, i,
                 (int)fminf(product(values[i] - least, inverse(d)) + 0.5F, top));
}

static void encode_mxfp4(const float *values, uint8_t *block) {
    const float logarithm = (float)log2(fabs((double)peak_of(values))); /* an exact log2f */
    block[0] = (uint8_t)fmaxf(floorf(logarithm) + 125, 0);
    for (int i = 0; i < 32; i++) {
        const exact wanted = values[i] / magnitude_of(SNUG_E8M0, block[0]);
        int best = 0;
        for (int code = 1; code < 16; code++)
            if (fabsl(fp4(code) - wanted) < fabsl(fp4(best) - wanted)) best = code;
        put_code(block + 1, 4, i, best);
    }
}

void encode_block(snug_type type, const float *values, uint8_t *block) {
    memset(block, 0, block_bytes(type));
    switch (type) {
    case SNUG_Q8_0: encode_q8_0(values, block); break;
    case SNUG_Q4_0: encode_symmetric(values, 4, block); break;
    case SNUG_Q5_0: encode_symmetric(values, 5, block); break;
    case SNUG_Q4_1: encode_with_minimum(values, 4, block); break;
    case SNUG_Q5_1: encode_with_minimum(values, 5, block); break;
    default: encode_mxfp4(values, block);
    }
}
