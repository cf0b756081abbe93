/* Decoding and encoding under a mapping. */
#include "sample.h"

static sample randomly_mapped(sample codes) {
    const snug_mapping mapping = random_mapping(&codes);
    const sample result = mapped(&codes, &mapping);
    describe("mapped", &result);
    return result;
}

static void mappings_decode(void) {
    const sample source = randomly_mapped(trial() % 200 ? small_sample(random_type())
                                                        : random_sample(SNUG_U4, SHAPE(67, 1031)));
    exact *values = values_of(&source);
    check_decodes_to(source.tensor, values);
    check_values(source.tensor, values); /* by the mapping as it is read back */

    const snug_type narrow = one_in(2) ? SNUG_F32 : random_wide_float_type();
    const snug_convert_options options = {.run = test_run()};
    for (int64_t i = 0; i < source.count; i++) values[i] = rounded(narrow, values[i]);
    check_values(MAKE(snug_convert, source.tensor, narrow, &options), values);
}

/* A value in or a little outside the range of an element's group, or halfway between codes. */
static exact value_for(const sample *target, int64_t element) {
    const snug_mapping *mapping = &target->meaning->mapping;
    const snug_type type = target->layout.type;
    if (one_in(20) && (mapping->has_missing || (has_nan(type) && !mapping->table))) return NAN;
    if (one_in(50)) return one_in(2) ? INFINITY : -INFINITY;
    const double reach = mapping->normalized ? 1 : mapping->table ? 8 : (double)highest_of(type);
    double wanted = random_real(-1.2, 1.2) * fmin(reach, 1e9);
    if (one_in(4)) wanted = floor(wanted) + 0.5;
    return wanted * scale_at(target, element) + offset_at(target, element);
}

static void mappings_encode(void) {
    const sample target =
        randomly_mapped(small_sample(one_in(4) ? random_float_type() : random_integer_type()));
    const sample source = sample_like(&target, one_in(2) ? SNUG_F32 : SNUG_F64);
    describe("source", &source);
    for (int64_t i = 0; i < source.count; i++) set_value(&source, i, value_for(&target, i));
    const uint8_t *before = snapshot(&target);
    const snug_convert_options options = {.run = test_run()};
    OK(snug_convert_into(source.tensor, target.tensor, &options));
    check_encoded(&target, values_of(&source));
    check_guards(&target, before);
}

/* Copying codes would be wrong, although the types are the same. */
static void mappings_are_translated_by_a_copy(void) {
    const snug_type type = one_in(2) ? SNUG_U4 : SNUG_I8;
    const sample source = randomly_mapped(small_sample(type));
    const sample codes = sample_like(&source, type);
    snug_mapping mapping = random_mapping(&codes);
    mapping.has_missing = true;
    const sample target = mapped(&codes, &mapping);
    describe("target", &target);
    const snug_convert_options options = {.run = test_run()};
    OK(snug_convert_into(source.tensor, target.tensor, &options));
    check_encoded(&target, values_of(&source));
}

static void mappings_round_ties_to_even_and_count_clips(void) {
    const sample codes = random_sample(SNUG_U2, SHAPE(6));
    const snug_mapping mapping = {.scale = literal(SNUG_F32, 0, NULL, VALUES(2)).tensor,
                                  .offset = literal(SNUG_I8, 0, NULL, VALUES(10)).tensor};
    const sample target = mapped(&codes, &mapping);
    const sample source = literal(SNUG_U8, SHAPE(6), VALUES(0, 9, 11, 13, 15, 17));
    snug_report report = {0};
    const snug_convert_options options = {.run = test_run(), .report = &report};
    OK(snug_convert_into(source.tensor, target.tensor, &options));
    check_values(codes.tensor, VALUES(0, 0, 0, 2, 2, 3));
    CHECK(report.clipped == 2);

    OK(snug_set_f64(target.tensor, AT(0), 12.4));
    GIVES(SNUG_ERROR_VALUE, snug_set_f64(target.tensor, AT(1), 18));
    GIVES(SNUG_ERROR_VALUE, snug_set_f64(target.tensor, AT(2), NAN));
    check_decodes_to(target.tensor, VALUES(12, 10, 10, 14, 14, 16));
}

static void mappings_give_unorm_and_snorm(void) {
    const snug_mapping mapping = {.type = SNUG_F64, .normalized = true};
    const snug_tensor *unorm = literal(SNUG_U8, SHAPE(3), VALUES(0, 51, 255)).tensor;
    const snug_tensor *snorm = literal(SNUG_I4, SHAPE(4), VALUES(-8, -7, 1, 7)).tensor;
    check_decodes_to(MAKE(snug_map, unorm, &mapping), VALUES(0, 0.2, 1));
    check_decodes_to(MAKE(snug_map, snorm, &mapping), VALUES(-1, -1, 1.0 / 7, 1));
}

static void mappings_hold_one_in_64_normalized_bits(void) {
    const snug_type type = trial() % 2 ? SNUG_I64 : SNUG_U64;
    const sample codes = random_sample(type, SHAPE(3));
    const sample target = mapped(&codes, &(snug_mapping){.type = SNUG_F64, .normalized = true});
    const snug_tensor *source = literal(SNUG_F64, SHAPE(3), VALUES(1, 0, 1 + 0x1p-52)).tensor;
    snug_report report;
    OK(snug_convert_into(source, target.tensor,
                         &(snug_convert_options){.run = test_run(), .report = &report}));
    CHECK(report.clipped == 1);
    OK(snug_set_f64(target.tensor, AT(1), 1));
    check_values(codes.tensor, VALUES(highest_of(type), highest_of(type), highest_of(type)));
    GIVES(SNUG_ERROR_VALUE, snug_set_f64(target.tensor, AT(1), 1 + 0x1p-52));
}

/* SNORM has two codes for -1, and either may be the missing one. */
static void mappings_take_the_other_code_for_minus_one(void) {
    const sample codes = random_sample(SNUG_I4, SHAPE(3));
    const snug_mapping mapping = {
        .normalized = true, .has_missing = true, .missing_code = 8 + trial()};
    const sample target = mapped(&codes, &mapping);
    const snug_tensor *source = literal(SNUG_F32, SHAPE(3), VALUES(-0.95, -1, -2)).tensor;
    OK(snug_convert_into(source, target.tensor, &(snug_convert_options){.run = test_run()}));
    check_values(target.tensor, VALUES(-1, -1, -1));
}

static void mappings_decode_a_missing_code_to_na(void) {
    const snug_tensor *genotypes = literal(SNUG_U2, SHAPE(4), VALUES(0, 1, 2, 3)).tensor;
    snug_mapping mapping = {.type = trial() % 2 ? SNUG_F32 : SNUG_F64,
                            .table = literal(SNUG_F32, SHAPE(4), VALUES(2, 9, 1, 0)).tensor,
                            .has_missing = true,
                            .missing_code = 1};
    const snug_convert_options options = {.run = test_run()};
    const snug_tensor *counts = MAKE(snug_map, genotypes, &mapping);
    const snug_tensor *carried = MAKE(snug_convert, counts, SNUG_F16 + trial() / 2, &options);
    const sample decoded = inspect(MAKE(snug_convert, carried, SNUG_F64, &options));
    check_values(decoded.tensor, VALUES(2, NAN, 1, 0));
    CHECK(is_na(code_at(&decoded, 1)));
    REFUSES(SNUG_ERROR_VALUE, snug_convert, counts, SNUG_U8, &options);

    mapping.has_fill = true;
    mapping.fill = 7;
    const snug_tensor *filled = MAKE(snug_map, counts, &mapping);
    check_values(MAKE(snug_convert, filled, SNUG_U8, &options), VALUES(2, 7, 1, 0));
}

static void mappings_come_off_again(void) {
    const sample codes = small_sample(random_type());
    const snug_tensor *bare = MAKE(snug_codes, randomly_mapped(codes).tensor);
    CHECK(!snug_tensor_mapping(bare));
    check_values(bare, values_of(&codes));
}

static void mappings_count_towards_bytes(void) {
    const snug_mapping mapping = {.table = dense_sample(SNUG_F32, SHAPE(16)).tensor,
                                  .scale = dense_sample(SNUG_F32, SHAPE(6, 1)).tensor,
                                  .offset = dense_sample(SNUG_F32, SHAPE(6, 1)).tensor,
                                  .group = {1, 0}};
    const snug_tensor *codes = dense_sample(SNUG_U4, SHAPE(6, 10)).tensor;
    CHECK(snug_tensor_bytes(MAKE(snug_map, codes, &mapping)) == 30 + (16 + 6 + 6) * 4);
}

static void mappings_follow_a_reshape_that_keeps_their_groups(void) {
    const sample codes = dense_sample(SNUG_U4, SHAPE(6, 8));
    const snug_mapping mapping = {
        .scale = literal(SNUG_F32, SHAPE(6, 1), VALUES(1, 2, 3, 4, 5, 6)).tensor, .group = {1, 0}};
    const sample rows = mapped(&codes, &mapping);
    check_decodes_to(MAKE(snug_reshape, rows.tensor, SHAPE(6, 2, 4)), values_of(&rows));
    check_decodes_to(MAKE(snug_reshape, rows.tensor, SHAPE(1, 6, 8)), values_of(&rows));
    REFUSES(SNUG_ERROR_SHAPE, snug_reshape, rows.tensor, SHAPE(8, 6));
}

static void mappings_that_do_not_fit_are_refused(void) {
    const snug_tensor *codes = dense_sample(SNUG_U2, SHAPE(4, 6)).tensor;
    const snug_tensor *three = dense_sample(SNUG_F32, SHAPE(3)).tensor;
    const snug_tensor *four = dense_sample(SNUG_F32, SHAPE(4)).tensor;
    const snug_mapping unfit[] = {
        {.type = SNUG_F16},
        {.table = three},
        {.table = four, .normalized = true},
        {.scale = three, .group = {0, 1}},
        {.offset = three, .group = {0, 3}},
        {.scale = three, .group = {0, -2}},
        {.scale = three, .group = {0, 2}, .phase = {0, 2}},
        {.scale = three, .group = {0, 2}, .step = {0, -1}},
        {.scale = three, .group = {0, 2}, .step = {0, INT64_MAX}},
        {.scale = MAKE(snug_map, three, &(snug_mapping){.scale = NULL}), .group = {0, 2}},
        {.has_missing = true, .missing_code = 4},
    };
    for (int i = 0; i < COUNT_OF(unfit); i++) {
        snug_tensor *view;
        if (snug_map(codes, &unfit[i], &view) == SNUG_OK || view) FAIL("mapping %d was taken", i);
    }
}

const test_case mapping_cases[] = {
    CASE(mappings_decode, 1200),
    CASE(mappings_encode, 700),
    CASE(mappings_are_translated_by_a_copy, 100),
    CASE(mappings_round_ties_to_even_and_count_clips, 10),
    CASE(mappings_give_unorm_and_snorm, 5),
    CASE(mappings_hold_one_in_64_normalized_bits, 2),
    CASE(mappings_take_the_other_code_for_minus_one, 2),
    CASE(mappings_decode_a_missing_code_to_na, 8),
    CASE(mappings_come_off_again, 50),
    CASE(mappings_count_towards_bytes, 1),
    CASE(mappings_follow_a_reshape_that_keeps_their_groups, 1),
    CASE(mappings_that_do_not_fit_are_refused, 1),
    {0},
};
