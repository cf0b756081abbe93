/* Floats of up to 16 bits at and beside every rounding boundary, as tensors and as scalars. */
#include "sample.h"

#include "snug/element.h"

/* Every way to encode. */
static const struct {
    snug_type type;
    snug_convert_options options;
    uint8_t (*special)(float); /* the scalar codec, if it is not the type's usual one */
} encoders[] = {
    {.type = SNUG_E2M1},
    {.type = SNUG_E2M3},
    {.type = SNUG_E3M2},
    {.type = SNUG_E4M3FN},
    {SNUG_E4M3FN, {.no_saturation = true}, snug_e4m3fn_from_f32_unsaturated},
    {.type = SNUG_E5M2},
    {SNUG_E5M2, {.no_saturation = true}, snug_e5m2_from_f32_unsaturated},
    {.type = SNUG_E8M0},
    {SNUG_E8M0, {.e8m0_rounding = SNUG_ROUND_UP}, snug_e8m0_from_f32_up},
    {SNUG_E8M0, {.e8m0_rounding = SNUG_ROUND_DOWN}, snug_e8m0_from_f32_down},
    {.type = SNUG_F16},
    {.type = SNUG_BF16},
};

/* Each encoder gets two trials: from f32 and from f64. */
#define ENCODER encoders[trial() / 2]
static snug_type source_type(void) { return trial() % 2 ? SNUG_F64 : SNUG_F32; }

/* Sets six elements: a size and its neighbours in the sample's type, with either sign. */
static void surround(const sample *to, int64_t mark, exact size) {
    const snug_type type = to->layout.type;
    const uint64_t code = encode(type, size, false).code, sign = low_bits(bits_of(type) - 1) + 1;
    const uint64_t codes[] = {code - (code > 0), code, code + (code < first_code_beyond(type))};
    for (int i = 0; i < 6; i++) set_code(to, 6 * mark + i, codes[i / 2] | (i % 2 ? sign : 0));
}

/* Midpoints and, for the types of up to 8 bits, where rounding up and down changes too. */
static sample boundaries_of(snug_type type) {
    const exact far[] = {0, 0x1p-128, 0x1.8p-128, FLT_MIN, FLT_MAX, 0x1p128L, DBL_MAX, INFINITY};
    const int64_t per_code = bits_of(type) > 8 ? 1 : 2;
    const int64_t marks = (int64_t)first_code_beyond(type) * per_code;
    const sample values = dense_sample(source_type(), SHAPE(6 * (marks + COUNT_OF(far))));
    for (int64_t mark = 0; mark < marks; mark++) {
        const exact below = magnitude_of(type, mark / per_code);
        const exact above = magnitude_of(type, mark / per_code + 1);
        surround(&values, mark, mark % per_code ? below : (below + above) / 2);
    }
    for (int64_t i = 0; i < COUNT_OF(far); i++) surround(&values, marks + i, far[i]);
    return values;
}

static void rounding_of_tensors_at_every_boundary(void) {
    const sample source = boundaries_of(ENCODER.type);
    snug_report report = {0};
    snug_convert_options options = ENCODER.options;
    options.run = test_run();
    options.report = &report;
    const sample result = inspect(MAKE(snug_convert, source.tensor, ENCODER.type, &options));
    check_converted(values_of(&source), &result, &options);
}

static uint64_t scalar_from_f64(snug_type type, double value) {
    switch (type) {
#define FROM_F64(constant, name, code_type)                                                        \
    case constant: return snug_##name##_from_f64(value);
        SNUG_NARROW_FLOATS(FROM_F64)
    default: FAIL("%s has no scalar codec", name_of(type));
    }
}

static uint64_t scalar_code(exact value) {
    const bool is_wide = source_type() == SNUG_F64;
    if (ENCODER.special)
        return ENCODER.special(is_wide ? snug_f32_from_f64_to_odd((double)value) : (float)value);
    return is_wide ? scalar_from_f64(ENCODER.type, (double)value)
                   : snug_element_from_f32(ENCODER.type, (float)value);
}

static void rounding_of_scalars_at_every_boundary(void) {
    const snug_type type = ENCODER.type;
    const sample source = boundaries_of(type);
    for (int64_t i = 0; i < source.count; i++) {
        const exact value = value_at(&source, i);
        const exact seen = type == SNUG_E8M0 ? fabsl(value) : value;
        const uint64_t code = scalar_code(value);
        const uint64_t expected = encode_with(type, seen, &ENCODER.options).code;
        if (code != expected)
            FAIL("%La became %s %" PRIx64 ", expected %" PRIx64, value, name_of(type), code,
                 expected);
    }
    CHECK(same_value(decode(type, scalar_code(-NAN)), has_nan(type) ? NAN : highest_of(type)));
}

static void rounding_leaves_every_code_as_it_is(void) {
    const snug_type type = ENCODER.type;
    const sample codes = dense_sample(type, SHAPE(INT64_C(1) << bits_of(type)));
    for (int64_t code = 0; code < codes.count; code++) {
        const exact value = decode(type, code);
        set_code(&codes, code, code);
        CHECK(same_value(snug_element_to_f32(type, code), value));
        if (isfinite(value)) CHECK(scalar_code(value) == (uint64_t)code);
    }
    const snug_convert_options options = {.run = test_run()};
    const sample decoded = inspect(MAKE(snug_convert, codes.tensor, source_type(), &options));
    check_converted(values_of(&codes), &decoded, &options);
}

static void check_known(snug_type type, snug_convert_options options, const exact *expected,
                        int64_t clipped) {
    const sample source =
        literal(SNUG_F64, SHAPE(6), VALUES(-3, 0, 1.25 + 0x1p-40, 464, 61440, INFINITY));
    snug_report report = {0};
    options.run = test_run();
    options.report = &report;
    check_values(MAKE(snug_convert, source.tensor, type, &options), expected);
    CHECK(report.clipped == clipped);
}

static void rounding_known_values(void) {
    const snug_convert_options usual = {0}, unsaturated = {.no_saturation = true};
    const snug_convert_options up = {.e8m0_rounding = SNUG_ROUND_UP};
    const exact least = 0x1p-127, most = 0x1p127;
    check_known(SNUG_E2M1, unsaturated, VALUES(-3, 0, 1.5, 6, 6, 6), 3);
    check_known(SNUG_E4M3FN, usual, VALUES(-3, 0, 1.25, 448, 448, 448), 2);
    check_known(SNUG_E4M3FN, unsaturated, VALUES(-3, 0, 1.25, 448, NAN, NAN), 2);
    check_known(SNUG_E5M2, usual, VALUES(-3, 0, 1.25, 448, 57344, 57344), 2);
    check_known(SNUG_E5M2, unsaturated, VALUES(-3, 0, 1.25, 448, INFINITY, INFINITY), 1);
    check_known(SNUG_E8M0, usual, VALUES(least, least, 1, 512, 65536, most), 3);
    check_known(SNUG_E8M0, up, VALUES(least, least, 2, 512, 65536, most), 3);
    REFUSES(SNUG_ERROR_ARGUMENT, snug_convert, dense_sample(SNUG_U8, SHAPE(1)).tensor, SNUG_E8M0,
            &(snug_convert_options){.e8m0_rounding = (snug_rounding)3});
}

const test_case rounding_cases[] = {
    CASE(rounding_known_values, 1),
    CASE(rounding_of_tensors_at_every_boundary, 2 * COUNT_OF(encoders)),
    CASE(rounding_of_scalars_at_every_boundary, 2 * COUNT_OF(encoders)),
    CASE(rounding_leaves_every_code_as_it_is, 2 * COUNT_OF(encoders)),
    {0},
};
