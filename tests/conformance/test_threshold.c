/* Thresholding to one bit. */
#include "sample.h"

static sample source_without_nan(void) {
    const sample codes =
        trial() % 100 ? small_sample(random_type()) : random_sample(SNUG_U8, SHAPE(203, 787));
    snug_mapping mapping = random_mapping(&codes);
    mapping.has_fill = mapping.has_missing;
    const sample source = one_in(4) ? mapped(&codes, &mapping) : codes;
    for (int64_t i = 0; i < source.count; i++)
        if (isnan(value_at(&source, i))) set_value(&codes, i, 1);
    describe("source", &source);
    return source;
}

/* Often one of the source's own values, which is not above itself. */
static double random_cut(const sample *source) {
    if (source->count == 0 || one_in(3)) return (double)awkward_value(source->layout.type);
    return (double)value_at(source, random_in(0, source->count - 1));
}

static void check_threshold(const sample *source, const snug_threshold_options *options) {
    const snug_layout *layout = &source->layout;
    const snug_tensor *bits = MAKE(snug_threshold, source->tensor, options);
    check_shape(bits, layout->rank, layout->shape);
    CHECK(snug_tensor_layout(bits)->type == SNUG_U1);
    const snug_tensor *given =
        options->cuts ? options->cuts : literal(SNUG_F64, 0, NULL, VALUES(options->cut)).tensor;
    const sample cuts = inspect(MAKE(snug_broadcast, given, layout->rank, layout->shape));
    exact *expected = values_of(source);
    for (int64_t i = 0; i < source->count; i++) expected[i] = expected[i] > value_at(&cuts, i);
    check_values(bits, expected);
}

static void threshold_at_one_cut(void) {
    const sample source = source_without_nan();
    const double cut = random_cut(&source);
    note("cut %.17g", cut);
    check_threshold(&source, &(snug_threshold_options){.run = test_run(), .cut = cut});
}

static void threshold_at_a_cut_for_each_column(void) {
    const sample source = source_without_nan();
    const int rank = source.layout.rank > 0;
    const sample cuts = random_sample(random_wide_float_type(), rank,
                                      source.layout.shape + source.layout.rank - rank);
    for (int64_t i = 0; i < cuts.count; i++) set_value(&cuts, i, random_cut(&source));
    describe("cuts", &cuts);
    check_threshold(&source, &(snug_threshold_options){.run = test_run(), .cuts = cuts.tensor});
}

static void threshold_compares_64_bit_integers_exactly(void) {
    const sample source = random_sample(trial() % 2 ? SNUG_I64 : SNUG_U64, SHAPE(50));
    const sample cuts = sample_like(&source, trial() / 2 % 2 ? SNUG_I64 : SNUG_U64);
    for (int64_t i = 0; i < source.count; i++) {
        if (one_in(4)) set_value(&source, i, awkward_value(source.layout.type));
        set_value(&cuts, i, value_at(&source, i) + random_in(-1, 1));
    }
    check_threshold(&source, &(snug_threshold_options){.run = test_run(), .cuts = cuts.tensor});
}

static void threshold_refuses_nan_and_unfit_cuts(void) {
    const snug_tensor *clean = literal(SNUG_F32, SHAPE(3), VALUES(-1, 0, 1)).tensor;
    const snug_tensor *holed = literal(SNUG_F32, SHAPE(3), VALUES(-1, NAN, 1)).tensor;
    check_values(MAKE(snug_threshold, clean, NULL), VALUES(0, 0, 1));
    snug_threshold_options options = {.run = test_run()};
    REFUSES(SNUG_ERROR_VALUE, snug_threshold, holed, &options);
    options.cuts = holed;
    REFUSES(SNUG_ERROR_VALUE, snug_threshold, clean, &options);
    options.cuts = literal(SNUG_F32, SHAPE(2), VALUES(0, 0)).tensor;
    REFUSES(SNUG_ERROR_SHAPE, snug_threshold, clean, &options);
}

const test_case threshold_cases[] = {
    CASE(threshold_at_one_cut, 400),
    CASE(threshold_at_a_cut_for_each_column, 300),
    CASE(threshold_compares_64_bit_integers_exactly, 20),
    CASE(threshold_refuses_nan_and_unfit_cuts, 1),
    {0},
};
