/* Products of bytes, for NEON alone. They come eight at a time and in 16 bits. */

/* The first two bytes of every word, and then the last two. With that, each half of a register
 * gives two neighbouring products to every lane. */
static inline uint8x16_t pairs_apart(words bytes) {
    const uint8x16_t places = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
    return vqtbl1q_u8((uint8x16_t)bytes, places);
}

/* Adds to each lane the four products of its unsigned bytes. */
static inline words add_unsigned_products(words sums, words a, words b) {
    const uint8x16_t x = pairs_apart(a), y = pairs_apart(b);
    const uint32x4_t half = vpadalq_u16((uint32x4_t)sums, vmull_u8(vget_low_u8(x), vget_low_u8(y)));
    return (words)vpadalq_u16(half, vmull_high_u8(x, y));
}

/* For signed bytes, and with two 16-bit sums in each lane. */
static inline words add_short_products(words sums, words a, words b) {
    const int8x16_t x = (int8x16_t)pairs_apart(a), y = (int8x16_t)pairs_apart(b);
    return (words)vmlal_high_s8(vmlal_s8((int16x8_t)sums, vget_low_s8(x), vget_low_s8(y)), x, y);
}

static inline words widen_shorts(words shorts) { return vpaddlq_s16((int16x8_t)shorts); }

static inline words add_bytes(words sums, words bytes) {
    return (words)vpadalq_u16((uint32x4_t)sums, vpaddlq_u8((uint8x16_t)bytes));
}

static inline words add_squares(words sums, words bytes) {
    return add_unsigned_products(sums, bytes, bytes);
}
