/* Codecs, scales and the sums that define distances. */
#include "cases.h"

enum { ROOM = SNUG_TILE * 8 + 64 };

static void fill_reals(double *values, int64_t count, bool finite) {
    for (int64_t i = 0; i < count; i++) {
        values[i] = any_real();
        if (finite && !(fabs(values[i]) < (count % 3 ? 1e4 : 1e38))) values[i] = 1.0 / 3;
    }
}

static void decode_with(const snug_kernels *kernels, const snug_type_row *type,
                        const uint8_t *codes, int64_t count, double *values) {
    const snug_codec *codec = &kernels->codecs[type->codec];
    float narrow[SNUG_TILE];
    if (codec->decode_f64) {
        codec->decode_f64(&type->info, codes, count, values);
    } else {
        codec->decode_f32(&type->info, codes, count, narrow);
        kernels->widen(narrow, count, values);
    }
    if (!codec->decode_past_cache) return;
    _Alignas(16) float uncached[SNUG_TILE];
    codec->decode_past_cache(&type->info, codes, count, uncached);
    kernels->fence_stores();
    CHECK(memcmp(uncached, narrow, count * sizeof(float)) == 0);
}

static snug_tally encode_with(const snug_kernels *kernels, const snug_type_row *type,
                              const double *values, int64_t count, uint8_t *room) {
    const snug_codec *codec = &kernels->codecs[type->codec];
    snug_tally tally = {0};
    float narrow[SNUG_TILE];
    memset(room, GUARD, ROOM);
    if (codec->encode_f64) {
        codec->encode_f64(&type->info, values, count, room + 1, &tally);
    } else {
        kernels->narrow_to_odd(values, count, narrow);
        codec->encode_f32(&type->info, narrow, count, room + 1, &tally);
    }
    CHECK(room[0] == GUARD);
    CHECK(room[1 + snug_divide_up(snug_type_bits(&type->info, count), 8)] == GUARD);
    return tally;
}

static void check_codec(const snug_type_row *type) {
    static uint8_t codes[2][ROOM];
    static double values[2][SNUG_TILE];
    const bool finite = trial() % 2; /* NaN would hand a tile to the plain codec */
    const int64_t count = trial() ? random_in(0, SNUG_TILE) & -type->info.block_length : SNUG_TILE;
    const int64_t bytes = snug_divide_up(snug_type_bits(&type->info, count), 8);
    uint8_t *given = fenced_bytes(bytes);
    fill_random(given, bytes);
    if (finite && type->info.can_encode) {
        fill_reals(values[0], count, true);
        encode_with(&portable, type, values[0], count, codes[0]);
        memcpy(given, codes[0] + 1, bytes);
    }
    decode_with(&tested, type, given, count, values[0]);
    decode_with(&portable, type, given, count, values[1]);
    check_same_reals(values[0], values[1], count);

    if (!type->info.can_encode) return;
    fill_reals(values[0], count, finite);
    const snug_tally got = encode_with(&tested, type, values[0], count, codes[0]);
    const snug_tally wanted = encode_with(&portable, type, values[0], count, codes[1]);
    CHECK(got.refused || memcmp(codes[0], codes[1], ROOM) == 0);
    CHECK(got.clipped == wanted.clipped && got.refused == wanted.refused);
}

static void codecs_match_portable(void) {
    for (const snug_type_row *type = snug_types; type < snug_types + SNUG_TYPE_LIMIT; type++) {
        if (!type->info.name) continue;
        note("%s", type->info.name);
        check_codec(type);
    }
}

typedef struct {
    double scaled[SNUG_TILE], scaled_in_f32[SNUG_TILE], unscaled[SNUG_TILE];
    double lows[SNUG_TILE], highs[SNUG_TILE], sums[3];
} real_results;

static void compute_with(const snug_kernels *kernels, double inputs[3][SNUG_TILE], int64_t groups,
                         int64_t length, real_results *results) {
    const int64_t count = groups * length;
    float narrow[3][SNUG_TILE];
    *results = (real_results){0};
    for (int i = 0; i < 3; i++) kernels->narrow(inputs[i], SNUG_TILE, narrow[i]);
    kernels->scale_f32(narrow[0], groups, length, narrow[1], narrow[2]);
    kernels->widen(narrow[0], count, results->scaled_in_f32);
    memcpy(results->scaled, inputs[0], sizeof inputs[0]);
    kernels->scale_f64(results->scaled, groups, length, inputs[1], inputs[2]);
    memcpy(results->unscaled, inputs[0], sizeof inputs[0]);
    kernels->unscale(results->unscaled, groups, length, inputs[1], inputs[2]);
    kernels->widen_ranges(inputs[0], groups, length, results->lows, results->highs);
    results->sums[0] = kernels->sum_squared_differences(inputs[0], inputs[1], count);
    results->sums[1] = kernels->sum_absolute_differences(inputs[0], inputs[1], count);
    results->sums[2] = kernels->sum_products(inputs[0], inputs[1], count);
}

static void scales_and_sums_match_portable(void) {
    static double inputs[3][SNUG_TILE];
    static real_results got, wanted;
    const int64_t length = trial() % 3 ? random_in(1, 70) : 1;
    const int64_t groups = random_in(0, SNUG_TILE / length);
    for (int i = 0; i < 3; i++) fill_reals(inputs[i], SNUG_TILE, trial() % 2);
    compute_with(&tested, inputs, groups, length, &got);
    compute_with(&portable, inputs, groups, length, &wanted);
    for (size_t i = 0; i < sizeof got / sizeof(double); i++)
        CHECK(is_same(((double *)&got)[i], ((double *)&wanted)[i]));
}

const test_case conversion_kernel_cases[] = {
    CASE(codecs_match_portable, 12),
    CASE(scales_and_sums_match_portable, 60),
    {NULL, NULL, 0},
};
