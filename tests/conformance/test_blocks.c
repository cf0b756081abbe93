/* Decoding and encoding block types. */
#include "sample.h"

#include "snug/number.h"

enum { LENGTH = 32, LARGEST_BYTES = 34 }; /* of the writable types */

static void blocks_are_in_the_type_table(void) {
    static const char *const names[] = {"q8_0",  "q4_0",  "q4_1", "q5_0", "q5_1",
                                        "mxfp4", "nvfp4", "q4_k", "q5_k", "q6_k"};
    snug_type type;
    OK(snug_type_find(names[trial()], &type));
    const snug_type_info *info = snug_type_describe(type);
    CHECK(type == nth_block_type(trial()) && info->kind == SNUG_KIND_BLOCK);
    CHECK(info->bits == bits_of(type) && info->block_length == block_length(type));
    CHECK(info->can_encode == is_writable(type) && !info->has_nan);
    const snug_tensor *tensor = MAKE(snug_tensor_new, test_device(), type, SHAPE(3, 512));
    CHECK(snug_tensor_bytes(tensor) == 3 * 512 / block_length(type) * (int64_t)block_bytes(type));
    REFUSES(SNUG_ERROR_SHAPE, snug_tensor_new, NULL, type, SHAPE(256, block_length(type) / 2));
    REFUSES(SNUG_ERROR_SHAPE, snug_tensor_new, NULL, type, 0, NULL);
}

/* ---- Decoding ------------------------------------------------------------------------------ */

static void blocks_decode_by_the_header(void) {
    const snug_type type = nth_block_type(trial());
    const sample block = dense_sample(type, SHAPE(block_length(type)));
    float values[256];
    int n = 0;
#define DECODE(name, length)                                                                       \
    if (type == nth_block_type(n++))                                                               \
        snug_##name##_decode((const snug_block_##name *)block.bytes, values);
    SNUG_BLOCK_TYPES(DECODE)
    const snug_tensor *decoded = MAKE(snug_tensor_wrap, values, SNUG_F32, SHAPE(block.count));
    check_converted(values_of(&block), (sample[]){inspect(decoded)}, &(snug_convert_options){0});
}

static void blocks_decode_into_any_type_and_layout(void) {
    const snug_type type = nth_block_type(trial());
    const sample codes =
        trial() < BLOCK_TYPE_COUNT ? dense_sample(type, SHAPE(53, 1280)) : small_block_sample(type);
    const snug_mapping mapping = random_mapping(&codes);
    const sample source = one_in(4) ? mapped(&codes, &mapping) : codes;
    const sample target = sample_like(&source, one_in(2) ? SNUG_F32 : random_type());
    describe("source", &source);
    describe("target", &target);
    if (!has_nan(target.layout.type)) tame_blocks(&codes);
    const uint8_t *before = snapshot(&target);
    snug_report report = {0};
    const snug_convert_options options = {.run = test_run(), .report = &report};
    OK(snug_convert_into(source.tensor, target.tensor, &options));
    check_converted(values_of(&source), &target, &options);
    check_guards(&target, before);
}

/* ---- Encoding ------------------------------------------------------------------------------ */

/* Elements between neighbours in a block. */
static int64_t block_pitch(const snug_layout *layout) {
    const int after = layout->block_axis + 1;
    return count_of(layout->rank - after, layout->shape + after);
}

/* One value of a block of the given kind, before it is scaled. */
static double awkward_member(int kind) {
    static const double reaches[] = {127, 8, 16, 15, 31, 6};
    if (kind < COUNT_OF(reaches)) { /* ties, under one type's exact scale */
        const double reach = reaches[kind], least = reach == 15 || reach == 31 ? 0 : -reach;
        const float tie = (float)(floor(random_real(least, reach) * 4) / 4);
        if (one_in(4)) return one_in(2) ? least : reach;
        return tie == 0 || one_in(2) ? tie : nextafterf(tie, one_in(2) ? 200 : -200);
    }
    switch (kind - COUNT_OF(reaches)) {
    case 0: return one_in(2) ? 0.0 : -0.0;
    case 1: return one_in(3) ? random_real(0, 1) : one_in(2) ? 0.0 : -0.0;
    case 2: return one_in(3) ? random_real(-1, 0) : one_in(2) ? 0.0 : -0.0;
    case 3: return 0.3;
    case 4: return one_in(2) ? 1 : -1;
    case 5: return one_in(8) ? 1 - (double)random_in(1, 40) * 0x1p-24 : random_real(-0.9, 0.9);
    case 6: return random_real(100, 101);
    default: return random_real(-1, 1);
    }
}

/* Gives each block of the target values of its own kind and size. */
static sample source_for(const sample *target, snug_type type) {
    const sample source = sample_like(target, type);
    const int64_t pitch = block_pitch(&target->layout);
    for (int64_t first = 0; first < source.count; first++) {
        if (place_in_block(&target->layout, first) != 0) continue;
        const int kind = (int)random_in(0, 15);
        const double scale = ldexp(one_in(2) ? 1 : -1, (int)random_in(one_in(4) ? -90 : -3, 8));
        for (int i = 0; i < LENGTH; i++) {
            const double value = awkward_member(kind) * scale;
            set_value(&source, first + i * pitch, type == SNUG_F32 ? (float)value : value);
        }
    }
    describe("source", &source);
    return source;
}

/* The target's bytes are the encoding of these values, less any offset and scale. */
static void check_blocks(const sample *target, const exact *values) {
    const snug_type type = target->layout.type;
    const int64_t pitch = block_pitch(&target->layout);
    describe("target", target);
    for (int64_t first = 0; first < target->count; first++) {
        if (place_in_block(&target->layout, first) != 0) continue;
        float members[LENGTH];
        uint8_t expected[LARGEST_BYTES];
        for (int i = 0; i < LENGTH; i++) {
            const int64_t at = first + i * pitch;
            members[i] = (float)values[at];
            if (target->meaning)
                members[i] =
                    (float)(((double)values[at] - offset_at(target, at)) / scale_at(target, at));
        }
        encode_block(type, members, expected);
        const uint8_t *actual = block_at(target, first);
        for (int i = 0; i < block_bytes(type); i++)
            if (actual[i] != expected[i])
                FAIL("the block from element %" PRId64
                     " (%a, %a, ...): byte %d is %02x, expected %02x",
                     first, members[0], members[1], i, actual[i], expected[i]);
    }
}

static void check_encodes(const sample *source, const sample *target) {
    const exact *values = values_of(source);
    const uint8_t *before = snapshot(target);
    const snug_convert_options options = {.run = test_run(), .allow_partial = one_in(2)};
    OK(snug_convert_into(source->tensor, target->tensor, &options));
    check_blocks(target, values);
    check_guards(target, before);
}

static void blocks_encode_into_any_layout(void) {
    static const snug_type sources[] = {SNUG_F32, SNUG_F32,  SNUG_F32, SNUG_F64,
                                        SNUG_F16, SNUG_BF16, SNUG_I8,  SNUG_E4M3FN};
    const sample target = small_block_sample(random_writable_block_type());
    const sample source = source_for(&target, PICK(sources));
    check_encodes(&source, &target);
}

static void blocks_encode_long_runs(void) {
    const snug_type type = nth_block_type(trial());
    const sample source = source_for((sample[]){dense_sample(type, SHAPE(67, 1056))}, SNUG_F32);
    const snug_convert_options options = {.run = test_run()};
    const snug_tensor *dense = MAKE(snug_convert, source.tensor, SNUG_F32, &options);
    const sample result = inspect(MAKE(snug_convert, dense, type, &options));
    CHECK(result.layout.block_axis == 1 && is_dense(result.tensor));
    check_blocks(&result, values_of(&source));
}

static void blocks_encode_under_scales(void) {
    const sample codes = small_block_sample(random_writable_block_type());
    const snug_mapping mapping = random_mapping(&codes);
    const sample target = mapped(&codes, &mapping), source = sample_like(&codes, SNUG_F32);
    for (int64_t i = 0; i < source.count; i++) set_value(&source, i, (float)random_real(-9, 9));
    check_encodes(&source, &target);
}

/* Only mxfp4 reaches 64-bit integers. Some lie just past a tie, by less than f32 can show. */
static void blocks_round_wide_values_to_f32_first(void) {
    static const snug_type types[] = {SNUG_F64, SNUG_I64, SNUG_U64, SNUG_I32};
    const sample source = dense_sample(types[trial() % 4], SHAPE(4, LENGTH));
    const exact unit = source.layout.type == SNUG_I32 ? 0x1p26 : 0x1p58;
    for (int64_t i = 0; i < source.count; i++) {
        const exact nudges[] = {0, 1, unit * 0x1p-22, unit * 0x1p-22 + 1};
        set_value(&source, i, (exact)random_in(1, 24) * unit + PICK(nudges));
    }
    check_encodes(&source, (sample[]){sample_like(&source, SNUG_MXFP4)});
}

static void blocks_encode_from_other_blocks(void) {
    const sample source = random_sample(nth_block_type(trial()), SHAPE(LENGTH, 256));
    const sample turned = random_sample(random_writable_block_type(), SHAPE(256, LENGTH));
    tame_blocks(&source);
    describe("source", &source);
    check_encodes(&source, (sample[]){inspect(MAKE(snug_transpose, turned.tensor, NULL))});
    const sample target = sample_like(&source, random_writable_block_type());
    if (target.layout.type != source.layout.type) check_encodes(&source, &target);
}

/* ggml's inverse of the scale overflows here, or its exponent wraps. */
static void blocks_of_vanishing_values_stay_small(void) {
    const snug_type type = nth_block_type(trial() % WRITABLE_BLOCK_TYPE_COUNT);
    const sample source = dense_sample(SNUG_F32, SHAPE(30, LENGTH));
    for (int64_t i = 0; i < source.count; i++)
        set_value(&source, i, ldexp(random_real(-1, 1), (int)(i / LENGTH) - 150));
    const snug_convert_options options = {.run = test_run()};
    const sample result = inspect(MAKE(snug_convert, source.tensor, type, &options));
    if (type == SNUG_MXFP4)
        check_blocks(&result, values_of(&source));
    else
        check_values(result.tensor, scratch(source.count, sizeof(exact)));
}

/* ---- Copies and refusals ------------------------------------------------------------------- */

static void check_same_blocks(const sample *expected, const sample *actual) {
    for (int64_t i = 0; i < actual->count; i++)
        if (memcmp(block_at(expected, i), block_at(actual, i), block_bytes(actual->layout.type)) !=
            0)
            FAIL("the block of element %" PRId64 " changed", i);
}

static void blocks_keep_their_bytes_in_a_copy(void) {
    const sample source = small_block_sample(nth_block_type(trial()));
    const sample target = sample_like(&source, source.layout.type);
    describe("source", &source);
    describe("target", &target);
    const uint8_t *before = snapshot(&target);
    const snug_convert_options options = {.run = test_run()};
    OK(snug_convert_into(source.tensor, target.tensor, &options));
    check_same_blocks(&source, &target);
    check_guards(&target, before);
    if (source.layout.block_axis != source.layout.rank - 1) return;
    const snug_tensor *dense = MAKE(snug_convert, source.tensor, source.layout.type, &options);
    check_same_blocks(&source, (sample[]){inspect(dense)});
}

static void blocks_keep_their_bytes_in_a_copy_onto_themselves(void) {
    const snug_type type = nth_block_type(trial());
    const bool across = one_in(2);
    const sample target = random_sample(type, 2, across ? AT(512, 3) : AT(3, 512));
    sample source = inspect(MAKE(snug_reverse, target.tensor, across));
    source.bytes = snapshot(&target);
    OK(snug_convert_into(source.tensor, target.tensor, &(snug_convert_options){.run = test_run()}));
    check_same_blocks(&source, &target);
}

static void check_refused(snug_status status, const sample *source, const sample *target) {
    describe("source", source);
    describe("target", target);
    const uint8_t *before = snapshot(target);
    snug_convert_options options = {.run = test_run()};
    GIVES(status, snug_convert_into(source->tensor, target->tensor, &options));
    CHECK(memcmp(target->bytes, before, target->byte_count) == 0);
    options.allow_partial = true;
    GIVES(status, snug_convert_into(source->tensor, target->tensor, &options));
    check_guards(target, before);
    REFUSES(status, snug_convert, source->tensor, target->layout.type, &options);
}

static void blocks_refuse_what_they_cannot_hold(void) {
    const snug_type type = random_writable_block_type();
    const exact too_large = type == SNUG_MXFP4 ? 1e39 : 65520 * 127;
    const exact bad[] = {NAN, -NAN, INFINITY, -INFINITY, too_large, -too_large};
    const sample target = random_sample(type, SHAPE(trial() % 50 ? 3 : 1001, 96));
    const sample source = sample_like(&target, one_in(2) ? SNUG_F32 : SNUG_F64);
    memset(source.bytes, 0, source.byte_count);
    const int64_t spoiled = one_in(4) ? source.count - 1 : random_in(0, source.count - 1);
    set_value(&source, spoiled, PICK(bad));
    check_refused(SNUG_ERROR_VALUE, &source, &target);
}

/* f16 overflows at 65520, for the scale and for the minimum. */
static void blocks_reach_to_the_largest_scale(void) {
    static const exact limits[] = {65520 * 127, 65520 * 8, 65520 * 15, 65520 * 16, 65520 * 31};
    const sample target = dense_sample(nth_block_type(trial()), SHAPE(LENGTH));
    const sample source = dense_sample(SNUG_F32, SHAPE(LENGTH));
    memset(source.bytes, 0, source.byte_count);
    set_value(&source, 9, limits[trial()] - 1);
    check_encodes(&source, &target);
    set_value(&source, 9, limits[trial()]);
    check_refused(SNUG_ERROR_VALUE, &source, &target);
    if (target.layout.type != SNUG_Q4_1 && target.layout.type != SNUG_Q5_1) return;
    set_value(&source, 9, -65520);
    check_refused(SNUG_ERROR_VALUE, &source, &target);
}

static void blocks_that_can_only_be_read_are_not_encoded(void) {
    const sample target =
        random_sample(nth_block_type(WRITABLE_BLOCK_TYPE_COUNT + trial()), SHAPE(2, 256));
    check_refused(SNUG_ERROR_UNSUPPORTED, (sample[]){sample_like(&target, SNUG_U8)}, &target);
}

const test_case block_cases[] = {
    CASE(blocks_are_in_the_type_table, BLOCK_TYPE_COUNT),
    CASE(blocks_decode_by_the_header, 200 * BLOCK_TYPE_COUNT),
    CASE(blocks_decode_into_any_type_and_layout, 30 * BLOCK_TYPE_COUNT),
    CASE(blocks_encode_into_any_layout, 400),
    CASE(blocks_encode_long_runs, WRITABLE_BLOCK_TYPE_COUNT),
    CASE(blocks_encode_under_scales, 100),
    CASE(blocks_round_wide_values_to_f32_first, 20),
    CASE(blocks_encode_from_other_blocks, 2 * BLOCK_TYPE_COUNT),
    CASE(blocks_of_vanishing_values_stay_small, 2 * WRITABLE_BLOCK_TYPE_COUNT),
    CASE(blocks_keep_their_bytes_in_a_copy, 20 * BLOCK_TYPE_COUNT),
    CASE(blocks_keep_their_bytes_in_a_copy_onto_themselves, 4 * BLOCK_TYPE_COUNT),
    CASE(blocks_refuse_what_they_cannot_hold, 300),
    CASE(blocks_reach_to_the_largest_scale, 5),
    CASE(blocks_that_can_only_be_read_are_not_encoded,
         BLOCK_TYPE_COUNT - WRITABLE_BLOCK_TYPE_COUNT),
    {0},
};
