/* Products of bytes, by NEON's dot products. Include it inside SNUG_TARGET_BEGIN. Each adds to
 * every lane the four products of its bytes. They are in assembly because Clang before 16 hides the
 * intrinsics unless its command line names them. */

static inline words add_unsigned_products(words sums, words a, words b) {
    __asm__("udot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
    return sums;
}

static inline words add_signed_products(words sums, words a, words b) {
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
    return sums;
}

/* These read only the first lane of `repeated`, so no instruction has to fill the others. */

static inline words add_unsigned_multiples(words sums, words a, words repeated) {
    __asm__("udot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums) : "w"(a), "w"(((floats)repeated)[0]));
    return sums;
}

static inline words add_signed_multiples(words sums, words a, words repeated) {
    __asm__("sdot %0.4s, %1.16b, %2.4b[0]" : "+w"(sums) : "w"(a), "w"(((floats)repeated)[0]));
    return sums;
}

static inline words add_bytes(words sums, words bytes) {
    return add_unsigned_products(sums, bytes, repeat_word(0x01010101));
}

static inline words add_squares(words sums, words bytes) {
    return add_unsigned_products(sums, bytes, bytes);
}
