/* Each part of an array's interface, on known values. Built as C and as C++, without the library.
 */
#include "check.h"

SNUG_ARRAY(u4x8, SNUG_U4, 8);
SNUG_ARRAY(i4x3, SNUG_I4, 3);
SNUG_ARRAY(u2x24, SNUG_U2, 24);
SNUG_ARRAY(u6x4, SNUG_UINT(6), 4);
SNUG_ARRAY(u6x8, SNUG_UINT(6), 8);
SNUG_ARRAY(u6x16, SNUG_UINT(6), 16);
SNUG_ARRAY(e3m2x32, SNUG_E3M2, 32);
SNUG_ARRAY(e2m1x5, SNUG_E2M1, 5);
SNUG_ARRAY(flags, SNUG_BOOL, 33);
SNUG_ARRAY(u12x3, SNUG_UINT(12), 3);
SNUG_ARRAY(f16x2, SNUG_F16, 2);
SNUG_ARRAY(u64x2, SNUG_U64, 2);
SNUG_ARRAY(i64x2, SNUG_I64, 2);
SNUG_ARRAY(nothing, SNUG_U4, 0);

#define HAS_LAYOUT(name, size_bits, word_bytes, per_word, words, mask)                             \
    static_assert(name##_SIZE_BITS == (size_bits) && sizeof(name##_word) == (word_bytes) &&        \
                      name##_ELEMENTS_PER_WORD == (per_word) && name##_WORDS == (words) &&         \
                      sizeof(name) == sizeof(name##_word[words]) &&                                \
                      SNUG_ARRAY_MASK(name) == (mask),                                             \
                  #name)
HAS_LAYOUT(u4x8, 32, 4, 8, 1, 15);
HAS_LAYOUT(i4x3, 12, 1, 2, 2, 15);
HAS_LAYOUT(u2x24, 48, 2, 8, 3, 3);
HAS_LAYOUT(u6x4, 24, 1, 1, 4, 63);
HAS_LAYOUT(u6x8, 48, 2, 2, 4, 63);
HAS_LAYOUT(u6x16, 96, 4, 5, 4, 63);
HAS_LAYOUT(e3m2x32, 192, 4, 5, 7, 63);
HAS_LAYOUT(flags, 33, 1, 8, 5, 1);
HAS_LAYOUT(u12x3, 36, 2, 1, 3, 4095);
HAS_LAYOUT(f16x2, 32, 4, 2, 1, 65535);
HAS_LAYOUT(u64x2, 128, 8, 1, 2, UINT64_MAX);

static void bytes_are_those_of_cutlass(void) {
    u4x8 nibbles = {{0}};
    u6x8 pairs = {{0}};
    u6x16 fives = {{0}};
    for (int i = 0; i < 8; i++) {
        u4x8_set(&nibbles, i, i + 1);
        u6x8_set(&pairs, i, i + 1);
        u6x16_set(&fives, i, i + 1);
    }
    CHECK(*u4x8_raw_data(&nibbles) == 0x87654321);
    CHECK(memcmp(u4x8_const_data(&nibbles), "\x21\x43\x65\x87", 4) == 0);
    CHECK(memcmp(u6x8_data(&pairs), "\x81\x00\x03\x01\x85\x01\x07\x02", 8) == 0);
    CHECK(u6x16_const_raw_data(&fives)[0] == 0x05103081 && fives.words[1] == 0x81C6);
}

static void assignment_copies(void) {
    i4x3 a;
    i4x3_fill(&a, -2);
    const i4x3 b = a;
    i4x3_clear(&a);
    CHECK(a.words[0] == 0 && a.words[1] == 0);
    CHECK(b.words[0] == 0xEE && b.words[1] == 0x0E);
}

static void sizes_count_elements(void) {
    const i4x3 three = {{0}};
    const nothing none = {{0}};
    CHECK(i4x3_size(&three) == 3 && i4x3_max_size(&three) == 3 && !i4x3_empty(&three));
    CHECK(nothing_size(&none) == 0 && nothing_empty(&none) && nothing_WORDS == 0);
    CHECK(nothing_const_iterator_equal(nothing_const_begin(&none), nothing_const_end(&none)));
}

static void values_saturate_and_codes_are_masked(void) {
    i4x3 a = {{0}};
    i4x3_set(&a, 0, 9);
    i4x3_set(&a, 2, -100);
    i4x3_set_code(&a, 1, 0xF9);
    CHECK(i4x3_get(&a, 0) == 7 && i4x3_get(&a, 1) == -7 && i4x3_get(&a, 2) == -8);
    CHECK(i4x3_get_code(&a, 1) == 9 && a.words[1] == 8);
    u4x8 b;
    u4x8_fill(&b, -1);
    CHECK(b.words[0] == 0);
}

static void wide_integers_and_bools_keep_their_values(void) {
    u64x2 naturals;
    i64x2 integers;
    flags truths = {{0}};
    u64x2_fill(&naturals, UINT64_MAX - 1);
    i64x2_fill(&integers, INT64_MIN + 1);
    flags_set(&truths, 32, true);
    CHECK(u64x2_get(&naturals, 1) == UINT64_MAX - 1 && i64x2_get(&integers, 1) == INT64_MIN + 1);
    CHECK(flags_get(&truths, 32) && !flags_get(&truths, 31) && truths.words[4] == 1);
}

static void floats_round_once(void) {
    const float narrow[] = {0.25F, 0.75F, -5, 100, NAN};
    const double wide[] = {1.25, 1.25 + 1e-12, 0, 0, 0};
    float back[5];
    e2m1x5 a;
    e2m1x5_from_f32(&a, narrow);
    e2m1x5_to_f32(&a, back);
    CHECK(back[0] == 0 && back[1] == 1 && back[2] == -4 && back[3] == 6 && back[4] == 6);
    e2m1x5_from_f64(&a, wide);
    CHECK(e2m1x5_get(&a, 0) == 1 && e2m1x5_get(&a, 1) == 1.5F);

    const float halves[] = {2.5F, -3.5F, NAN};
    i4x3 whole;
    i4x3_from_f32(&whole, halves);
    CHECK(i4x3_get(&whole, 0) == 2 && i4x3_get(&whole, 1) == -4 && i4x3_get(&whole, 2) == 0);
}

static void references_reach_one_element(void) {
    i4x3 a = {{0}};
    i4x3_reference_set(i4x3_front(&a), 1);
    i4x3_reference_set(i4x3_element(&a, 1), 2);
    i4x3_reference_set(i4x3_back(&a), 3); /* not the last slot of the last word */
    CHECK(a.words[0] == 0x21 && a.words[1] == 0x03 && i4x3_reference_get(i4x3_back(&a)) == 3);
    CHECK(i4x3_const_reference_get(i4x3_const_front(&a)) == 1);
    CHECK(i4x3_const_reference_get(i4x3_const_back(&a)) == 3);
    const i4x3_const_reference middle = i4x3_const_element(&a, 1);
    i4x3_set(&a, 1, -5);
    CHECK(i4x3_const_reference_get(middle) == -5);
}

static void at_checks_its_index(void) {
    i4x3 a = {{0x21, 0x03}};
    i4x3_reference found = i4x3_front(&a);
    i4x3_const_reference seen = i4x3_const_front(&a);
    CHECK(i4x3_at(&a, 2, &found) && i4x3_const_at(&a, 1, &seen));
    const int64_t outside[] = {-1, 3, INT64_C(1) << 32, INT64_MIN};
    for (int i = 0; i < 4; i++)
        CHECK(!i4x3_at(&a, outside[i], &found) && !i4x3_const_at(&a, outside[i], &seen));
    CHECK(i4x3_reference_get(found) == 3 && i4x3_const_reference_get(seen) == 2);
}

/* Walks to the end and back, over elements that hold their index, in a partly filled last word. */
#define CHECK_WALKS(iterator, begin, end, first, step)                                             \
    do {                                                                                           \
        iterator it = begin;                                                                       \
        int count = 0;                                                                             \
        for (; !iterator##_equal(it, end); it = iterator##_next(it))                               \
            CHECK(iterator##_get(it) == (first) + (step)*count++);                                 \
        CHECK(count == 16);                                                                        \
        while (!iterator##_equal(it, begin))                                                       \
            CHECK(iterator##_get(it = iterator##_previous(it)) == (first) + (step) * --count);     \
        CHECK(count == 0);                                                                         \
    } while (0)

static void iterators_go_both_ways(void) {
    u6x16 a = {{0}}, other = {{0}};
    for (int i = 0; i < 16; i++) u6x16_iterator_set(u6x16_iterator_advance(u6x16_begin(&a), i), i);
    CHECK_WALKS(u6x16_iterator, u6x16_begin(&a), u6x16_end(&a), 0, 1);
    CHECK_WALKS(u6x16_const_iterator, u6x16_const_begin(&a), u6x16_const_end(&a), 0, 1);
    CHECK_WALKS(u6x16_reverse_iterator, u6x16_rbegin(&a), u6x16_rend(&a), 15, -1);
    CHECK_WALKS(u6x16_const_reverse_iterator, u6x16_const_rbegin(&a), u6x16_const_rend(&a), 15, -1);
    u6x16_reverse_iterator_set(u6x16_reverse_iterator_next(u6x16_rbegin(&a)), 40);
    CHECK(u6x16_get(&a, 14) == 40);
    CHECK(!u6x16_iterator_equal(u6x16_begin(&a), u6x16_begin(&other)));
}

int main(void) {
    run(bytes_are_those_of_cutlass);
    run(assignment_copies);
    run(sizes_count_elements);
    run(values_saturate_and_codes_are_masked);
    run(wide_integers_and_bools_keep_their_values);
    run(floats_round_once);
    run(references_reach_one_element);
    run(at_checks_its_index);
    run(iterators_go_both_ways);
    return summarise();
}
