/* What pieces.h loads and stores with, where a register holds only one piece. */

static inline words load_pieces(const uint8_t *first, int64_t stride) {
    (void)stride;
    return load_words(first);
}

SNUG_SPECIALISE void store_pieces(uint8_t *first, int64_t stride, int bytes, words pieces) {
    (void)stride;
    memcpy(first, &pieces, bytes);
}
