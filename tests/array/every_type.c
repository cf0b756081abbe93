/* Arrays of every type and many lengths, against the layout rule and the library's conversions. */
#include "check.h"

#include <stdlib.h>

enum { LONGEST = 33 };

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state ^ state >> 29;
}

static double random_value(void) {
    const double quarters = (double)(random_bits() % 65) / 4 - 8;
    const double nudge = random_bits() % 2 ? 0 : 1e-12;
    return ldexp(quarters + nudge, random_bits() % 2 ? 0 : (int)(random_bits() % 80) - 14);
}

/* CUTLASS's rule, in other words than the header's. */
static snug_array_format format_of(snug_type type, int length) {
    const int bits = type == SNUG_BOOL ? 1 : snug_type_describe(type)->bits;
    int word_bits = 32;
    while (word_bits > 8 && bits * length % word_bits != 0) word_bits /= 2;
    while (word_bits < bits) word_bits *= 2;
    const int per_word = word_bits / bits;
    const snug_array_format format = {type, length, word_bits, per_word,
                                      (length + per_word - 1) / per_word};
    CHECK(bits == snug_element_bits(type) && word_bits == SNUG_ARRAY_WORD_BITS(bits, length));
    return format;
}

/* The words hold these codes, bit by bit, and nothing else. */
static void check_bits(snug_array_format format, const void *words, const uint64_t *codes) {
    const int bits = snug_element_bits(format.type);
    uint8_t expected[8 * LONGEST] = {0};
    for (int i = 0; i < format.length; i++) {
        CHECK(snug_array_code(format, words, i) == codes[i]);
        for (int place = 0; place < bits; place++) {
            const int bit = i / format.per_word * format.word_bits + i % format.per_word * bits;
            expected[(bit + place) / 8] |= (uint8_t)((codes[i] >> place & 1) << (bit + place) % 8);
        }
    }
    CHECK(memcmp(words, expected, (size_t)(format.words * format.word_bits / 8)) == 0);
}

static void check_codes(snug_array_format format, void *words) {
    const uint64_t mask = snug_element_mask(format.type), first = random_bits() & mask;
    uint64_t codes[LONGEST] = {0};
    for (int i = 0; i < format.length; i++) codes[i] = first;
    snug_array_fill(format, words, first);
    check_bits(format, words, codes);
    for (int step = 0; step < format.length; step++) {
        const int i = (int)(random_bits() % (uint64_t)format.length);
        const uint64_t code = random_bits();
        snug_array_set_code(format, words, i, code);
        codes[i] = code & mask;
    }
    check_bits(format, words, codes);
}

/* Converts a vector with the library, and releases it. */
static snug_tensor *converted(snug_tensor *source, snug_type type) {
    snug_tensor *result = NULL;
    CHECK(snug_convert(source, type, NULL, &result) == SNUG_OK);
    snug_tensor_release(source);
    return result;
}

static void check_and_release(snug_tensor *tensor, const void *expected) {
    const void *data = snug_tensor_data(tensor);
    CHECK(data && memcmp(data, expected, (size_t)snug_tensor_bytes(tensor)) == 0);
    snug_tensor_release(tensor);
}

/* `decoded` is the array as `real`, after it was made from `values` of that type. */
static void check_round_trip(snug_array_format format, const void *words, snug_type real,
                             const void *values, const void *decoded) {
    const int64_t length = format.length;
    snug_tensor *source = NULL, *copy = NULL;
    CHECK(snug_tensor_wrap_const(values, real, 1, &length, &source) == SNUG_OK);
    check_and_release(converted(converted(source, format.type), real), decoded);
    CHECK(snug_array_tensor(format, words, false, false, &copy) == SNUG_OK);
    check_and_release(converted(copy, real), decoded);
}

static void check_floats(snug_array_format format, void *words) {
    double wide[LONGEST] = {0}, wide_back[LONGEST] = {0};
    float narrow[LONGEST] = {0}, narrow_back[LONGEST] = {0};
    for (int i = 0; i < format.length; i++) {
        /* A tensor clips the negative values whose sign the e8m0 codec drops. */
        wide[i] = format.type == SNUG_E8M0 ? fabs(random_value()) : random_value();
        narrow[i] = (float)wide[i];
    }
    snug_array_from_f64(format, words, wide);
    snug_array_to_f64(format, words, wide_back);
    check_round_trip(format, words, SNUG_F64, wide, wide_back);
    snug_array_from_f32(format, words, narrow);
    snug_array_to_f32(format, words, narrow_back);
    check_round_trip(format, words, SNUG_F32, narrow, narrow_back);
}

static void check_type(snug_type type) {
    const snug_type_info *info = snug_type_describe(type);
    const bool is_element = info && info->kind != SNUG_KIND_BLOCK;
    CHECK(SNUG_IS_ELEMENT(type) == is_element);
    if (!is_element) return;
    subject = info->name;
    for (int length = 1; length <= LONGEST; length++) {
        const snug_array_format format = format_of(type, length);
        const size_t bytes = (size_t)(format.words * format.word_bits / 8);
        void *words = malloc(bytes);
        if (!words) abort();
        memset(words, 0xFF, bytes);
        check_codes(format, words);
        check_floats(format, words);
        free(words);
    }
}

static void every_type_agrees_with_the_library(void) {
    for (int type = 0; type < SNUG_TYPE_LIMIT; type++) check_type((snug_type)type);
    CHECK(snug_device_live_bytes(NULL) == 0);
}

SNUG_ARRAY(dense, SNUG_I4, 3);
SNUG_ARRAY(one_word, SNUG_UINT(3), 2);
SNUG_ARRAY(padded, SNUG_UINT(6), 4);
static_assert(dense_IS_DENSE == 1 && one_word_IS_DENSE == 1 && padded_IS_DENSE == 0, "density");

static void a_dense_array_is_viewed(void) {
    dense a = {{0}};
    snug_tensor *view = NULL, *const_view = NULL;
    const int64_t last = 2;
    CHECK(dense_tensor(&a, &view) == SNUG_OK && dense_const_tensor(&a, &const_view) == SNUG_OK);
    CHECK(snug_tensor_data(const_view) == dense_data(&a) && snug_tensor_count(view) == 3);
    CHECK(snug_set_i64(view, &last, -3) == SNUG_OK && dense_get(&a, 2) == -3);
    CHECK(snug_tensor_is_read_only(const_view));
    snug_tensor_release(view);
    snug_tensor_release(const_view);
}

static void a_padded_array_is_copied(void) {
    padded a = {{1, 2, 3, 4}};
    snug_tensor *copy = NULL;
    CHECK(padded_tensor(&a, &copy) == SNUG_OK && snug_tensor_is_read_only(copy));
    padded_clear(&a);
    check_and_release(copy, "\x81\x30\x10");
    CHECK(padded_tensor(&a, NULL) == SNUG_ERROR_ARGUMENT);
}

int main(void) {
    run(a_dense_array_is_viewed);
    run(a_padded_array_is_copied);
    run(every_type_agrees_with_the_library);
    return summarise();
}
