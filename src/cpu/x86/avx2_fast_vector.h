/* q4_0 and mxfp4 times one column. With eight lanes, turning the codes to a row a lane would take
 * longer than memory takes to bring them. So rows are multiplied as they lie, and their sums are
 * turned as they are added up. The results are those of stream_loop, to the bit. */

static inline int16_t load_short(const uint8_t *bytes) {
    int16_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* The first 16 bits of each row. A lane's number must be written out. */
SNUG_SPECIALISE __m128i load_heads(const uint8_t *first, int64_t step) {
    __m128i heads = _mm_loadu_si128((const void *)first);
    heads = _mm_insert_epi16(heads, load_short(first + step), 1);
    heads = _mm_insert_epi16(heads, load_short(first + 2 * step), 2);
    heads = _mm_insert_epi16(heads, load_short(first + 3 * step), 3);
    heads = _mm_insert_epi16(heads, load_short(first + 4 * step), 4);
    heads = _mm_insert_epi16(heads, load_short(first + 5 * step), 5);
    heads = _mm_insert_epi16(heads, load_short(first + 6 * step), 6);
    return _mm_insert_epi16(heads, load_short(first + 7 * step), 7);
}

static inline words repeat_16_bytes(const int8_t *bytes) {
    return (words)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)bytes));
}

/* Adds the 16-bit sums of lanes 0 and 1, then 2 and 3, of a and then of b, in each half. */
static inline words add_neighbours(words a, words b) {
    return (words)_mm256_add_epi16((__m256i)_mm256_shuffle_ps((floats)a, (floats)b, 0x88),
                                   (__m256i)_mm256_shuffle_ps((floats)a, (floats)b, 0xDD));
}

SNUG_SPECIALISE words nibble_dots(bool is_e2m1, const uint8_t *nibbles, int64_t step,
                                  const snug_rounded_group *column) {
    const words front = repeat_16_bytes(column->multiples);
    const words back = repeat_16_bytes(column->multiples + 16);
    words sums[4];
#pragma GCC unroll 4
    for (int64_t r = 0; r < 4; r++) {
        const words both = load_two_rows(nibbles, step, r);
        const words low = both & LOW_NIBBLES, high = shift_right(both, 4) & LOW_NIBBLES;
        sums[r] = small_step((words){0}, is_e2m1 ? doubled_e2m1(low) : low, front);
        sums[r] = small_step(sums[r], is_e2m1 ? doubled_e2m1(high) : high, back);
    }
    const words all =
        add_neighbours(add_neighbours(sums[0], sums[1]), add_neighbours(sums[2], sums[3]));
    return small_total((words)_mm256_add_epi16((__m256i)all, _mm256_set1_epi32(column->starts[0])));
}

SNUG_SPECIALISE void stream_nibbles(bool is_e2m1, snug_fast_band band,
                                    const snug_rounded_group *column, float *sums) {
    const int head_bytes = is_e2m1 ? 1 : 2;
    const uint8_t *block = band.first;
    int64_t upcoming = LANES * band.row_step; /* the next band, in four streams of two rows */
    floats running = {0};
    for (int64_t b = 0; b < band.blocks; b++, block += band.block_step, column++) {
#pragma GCC unroll 4
        for (int64_t row = 0; row < LANES; row += 2)
            prefetch_past(band.first, upcoming + row * band.row_step);
        upcoming += 2 * band.block_step;
        const __m128i heads = load_heads(block, band.row_step);
        const floats scales = is_e2m1 ? halved_e8m0((words)_mm256_cvtepu16_epi32(heads) & 255)
                                      : (floats)_mm256_cvtph_ps(heads);
        const words dots = nibble_dots(is_e2m1, block + head_bytes, band.row_step, column);
        running = multiply_add(as_floats(dots) * scales, repeat_float(column->scale), running);
    }
    store_words(sums, (words)running);
}

static void stream_q4_0_nibbles(const snug_fast_band *band, const snug_rounded_group *columns,
                                int64_t count, float *sums, int64_t step) {
    if (count == 1)
        stream_nibbles(false, *band, columns, sums);
    else
        stream_q4_0(band, columns, count, sums, step);
}

static void stream_mxfp4_nibbles(const snug_fast_band *band, const snug_rounded_group *columns,
                                 int64_t count, float *sums, int64_t step) {
    if (count == 1)
        stream_nibbles(true, *band, columns, sums);
    else
        stream_mxfp4(band, columns, count, sums, step);
}
