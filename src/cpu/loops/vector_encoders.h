/* Encoders that work four vectors at a time. Besides what block_codecs.h asks for, the including
 * file defines store_four(bits, bytes, codes), which packs four vectors of codes. */

typedef void (*plain_encoder)(const snug_type_info *, const float *, int64_t, uint8_t *,
                              snug_tally *);

typedef struct {
    floats lowest, highest;
    words mask;
} limits;

/* Takes finite values, and takes 1 from *kept for each that it clips. */
typedef words (*encode_step)(floats values, limits range, words *kept);

SNUG_SPECIALISE void encode_vectors(encode_step step, int bits, plain_encoder plain,
                                    const snug_type_info *type, const float *values, int64_t count,
                                    uint8_t *codes, snug_tally *tally) {
    enum { STEP = 4 * LANES };
    const limits range = {repeat_float((float)type->lowest), repeat_float((float)type->highest),
                          repeat_word((1 << bits) - 1)};
    words largest = {0}, kept = {0};
    int64_t done = 0;
    for (; done + STEP <= count; done += STEP) {
        words four[4];
#pragma GCC unroll 4
        for (int64_t i = 0; i < STEP; i += LANES) {
            if (i * sizeof(float) % SNUG_LINE_BYTES == 0) prefetch_ahead(values + done + i);
            const floats lanes = load_floats(values + done + i);
            largest = greatest_words(largest, magnitudes_of(lanes));
            four[i / LANES] = step(lanes, range, &kept);
        }
        store_four(bits, codes + done * bits / 8, four);
    }
    if (any_lane(largest >= INFINITY_BITS))
        done = 0;
    else
        tally->clipped -= (int32_t)total_words(kept);
    if (done < count) plain(type, values + done, count - done, codes + done * bits / 8, tally);
}

/* Adding ROUNDER leaves the integer, in two's complement, in the low bits. */
static inline words integer_codes(floats values, limits range, words *kept) {
    const words rounded = (words)(values + ROUNDER);
    const words code = least_words(greatest_words(rounded, (words)(range.lowest + ROUNDER)),
                                   (words)(range.highest + ROUNDER));
    *kept += code != rounded;
    return code & range.mask;
}

static inline words bool_codes(floats values, limits range, words *kept) {
    (void)range, (void)kept;
    return least_words(magnitudes_of(values), repeat_word(1));
}

static inline words f16_codes(floats values, limits range, words *kept) {
    (void)range;
    *kept += (floats)magnitudes_of(values) >= 65520;
    return round_to_halves(values);
}

static inline words bf16_codes(floats values, limits range, words *kept) {
    (void)range;
    *kept += (floats)magnitudes_of(values) >= 0x1.FFp127f;
    const unsigned_words bits = (unsigned_words)values;
    return (words)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

/* An addition does the rounding: next to the anchor, floats are spaced as the value's binade is.
 * The anchor's low bits count the codes below that binade, so the sum's low bits are the code. */
SNUG_SPECIALISE words minifloat_codes(int exponent_bits, int mantissa_bits, float most,
                                      floats values, limits range, words *kept) {
    const int dropped = 23 - mantissa_bits;
    const words least_binade = repeat_word((129 - (1 << (exponent_bits - 1))) << 23);
    *kept += (floats)magnitudes_of(values) > most;
    const words magnitude = least_words(magnitudes_of(values), (words)range.highest);
    const words binade = greatest_words(magnitude & INFINITY_BITS, least_binade);
    const words anchor =
        binade + (binade >> dropped) + ((dropped << 23) - (least_binade >> dropped));
    const words sum = (words)((floats)magnitude + (floats)anchor);
    const int width = exponent_bits + mantissa_bits;
    const words sign_and_more = (words)((unsigned_words)values >> (31 - width));
    return sign_and_more ^ ((sign_and_more ^ sum) & ((1 << width) - 1));
}

static inline words e2m1_codes(floats values, limits range, words *kept) {
    return minifloat_codes(2, 1, E2M1_MOST, values, range, kept);
}

static inline words e4m3fn_codes(floats values, limits range, words *kept) {
    return minifloat_codes(4, 3, E4M3FN_MOST, values, range, kept);
}

static inline words e5m2_codes(floats values, limits range, words *kept) {
    return minifloat_codes(5, 2, E5M2_MOST, values, range, kept);
}

/* Code 1 starts at 1.5 * 2^-127, which is subnormal in f32. */
static inline words e8m0_codes(floats values, limits range, words *kept) {
    const words bits = (words)values;
    *kept += (bits < (words)range.lowest) | (values > E8M0_MOST);
    return ((least_words(bits, (words)range.highest) + 0x00400000) >> 23) & (bits >= 0x00600000);
}
