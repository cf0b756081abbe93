/* What matrix products in 8 bits read their weights with, for NEON. */

SNUG_SPECIALISE void load_quads(const uint8_t *first, int64_t step, words *quads) {
    const words a = load_words(first), b = load_words(first + step);
    const words c = load_words(first + 2 * step), d = load_words(first + 3 * step);
    const words low[2] = {interleave_low(a, c), interleave_low(b, d)};
    const words high[2] = {interleave_high(a, c), interleave_high(b, d)};
    quads[0] = interleave_low(low[0], low[1]);
    quads[1] = interleave_high(low[0], low[1]);
    quads[2] = interleave_low(high[0], high[1]);
    quads[3] = interleave_high(high[0], high[1]);
}

static inline words look_up_bytes(const uint8_t *table, words nibbles) {
    return (words)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)nibbles);
}
