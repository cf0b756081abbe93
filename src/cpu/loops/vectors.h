/* One vector register, as words or as floats. The including file defines LANES, how many of them
 * it holds. */

typedef int32_t words __attribute__((vector_size(LANES * 4)));
typedef uint32_t unsigned_words __attribute__((vector_size(LANES * 4)));
typedef float floats __attribute__((vector_size(LANES * 4)));
typedef double doubles __attribute__((vector_size(LANES * 4)));

static inline words load_words(const void *memory) {
    words loaded;
    memcpy(&loaded, memory, sizeof loaded);
    return loaded;
}

static inline floats load_floats(const float *memory) { return (floats)load_words(memory); }
static inline void store_words(void *memory, words lanes) { memcpy(memory, &lanes, sizeof lanes); }
static inline words repeat_word(int32_t word) { return (words){0} + word; }

static inline floats repeat_float(float value) {
    return (floats)repeat_word((int32_t)snug_f32_bits(value));
}

/* A word from memory in every lane or, if `wide`, two words in every pair of lanes. */
SNUG_SPECIALISE words repeat_unit(bool wide, const void *unit) {
#ifdef __aarch64__ /* as integers, they would take a slow way through a general register */
    float word = 0;
    double pair = 0;
    memcpy(wide ? (void *)&pair : (void *)&word, unit, wide ? 8 : 4);
    return wide ? (words)(doubles){pair, pair} : (words)(floats){word, word, word, word};
#else
    typedef int64_t pairs __attribute__((vector_size(sizeof(words))));
    int32_t word = 0;
    int64_t pair = 0;
    memcpy(wide ? (void *)&pair : (void *)&word, unit, wide ? 8 : 4);
    return wide ? (words)((pairs){0} + pair) : repeat_word(word);
#endif
}

static inline words lane_numbers(void) {
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_words(numbers);
}

/* Up to 32 bits of codes, one to a lane. */
SNUG_SPECIALISE words load_narrow_codes(int bits, const uint8_t *bytes) {
    int32_t packed = 0;
    memcpy(&packed, bytes, (size_t)snug_min(LANES * bits / 8, 4));
    return repeat_word(packed) >> lane_numbers() * bits & ((1 << bits) - 1);
}

enum { INFINITY_BITS = 0x7F800000, BYTE_SIGNS = ~0x7F7F7F7F };

/* As integers, these order magnitudes, with infinity and NaN last. */
static inline words magnitudes_of(floats values) { return (words)values & INT32_MAX; }

static inline words shift_left(words lanes, int bits) {
    return (words)((unsigned_words)lanes << bits);
}

/* Asks for the memory that a scan from here will soon reach. It need not exist. */
static inline void prefetch_past(const void *memory, int64_t bytes) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)memory + bytes));
}

static inline void prefetch_ahead(const void *memory) { prefetch_past(memory, SNUG_FAR_AHEAD); }

static inline float total_floats(floats lanes) {
    typedef float quad __attribute__((vector_size(16)));
    quad quads[LANES / 4];
    memcpy(quads, &lanes, sizeof quads);
    for (int i = 1; i < LANES / 4; i++) quads[0] += quads[i];
    return (quads[0][0] + quads[0][2]) + (quads[0][1] + quads[0][3]);
}

static inline uint32_t total_words(words lanes) {
    uint32_t total = 0;
    for (int lane = 0; lane < LANES; lane++) total += (uint32_t)lanes[lane];
    return total;
}
