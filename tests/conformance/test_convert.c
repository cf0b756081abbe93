/* Conversion between unmapped types. */
#include "sample.h"

/* Codes are kept within a type, so e5m2's infinity does not saturate on its way to e5m2. */
static void check_outcome(const sample *source, const exact *values, const sample *target,
                          snug_convert_options options) {
    options.no_saturation |= source->layout.type == target->layout.type;
    check_converted(values, target, &options);
}

static snug_convert_options random_options(snug_report *report) {
    snug_convert_options options = {.run = test_run(), .report = report};
    options.truncate = one_in(4);
    options.no_saturation = one_in(2);
    options.e8m0_rounding = (snug_rounding)random_in(SNUG_ROUND_NEAREST, SNUG_ROUND_DOWN);
    return options;
}

static void check_convert(const sample *source, snug_type type) {
    describe("source", source);
    snug_report report = {0};
    const snug_convert_options options = random_options(one_in(4) ? NULL : &report);
    const sample result = inspect(MAKE(snug_convert, source->tensor, type, &options));
    check_shape(result.tensor, source->layout.rank, source->layout.shape);
    CHECK(result.layout.type == type && !result.meaning);
    CHECK(is_dense(result.tensor));
    check_outcome(source, values_of(source), &result, options);
}

/* `values` are the source's, broadcast to the target's shape. */
static void check_copy(const sample *source, const exact *values, const sample *target) {
    describe("source", source);
    describe("target", target);
    const uint8_t *before = snapshot(target);
    snug_report report = {0};
    snug_convert_options options = random_options(&report);
    options.allow_partial = one_in(2);
    OK(snug_convert_into(source->tensor, target->tensor, &options));
    check_outcome(source, values, target, options);
    check_guards(target, before);
}

/* Mixes values that are hard for the target among random codes, and drops NaN if it has none. */
static void fill_for(const sample *source, snug_type target) {
    for (int64_t i = 0; i < source->count; i++)
        if (!one_in(4) || (!has_nan(target) && isnan(value_at(source, i))))
            set_value(source, i, awkward_value(target));
}

static void convert_every_pair_of_types(void) {
    const snug_type from = nth_type(trial() / TYPE_COUNT), to = nth_type(trial() % TYPE_COUNT);
    const sample source = random_sample(from, SHAPE(random_in(40, 100)));
    fill_for(&source, to);
    check_convert(&source, to);
}

static void convert_between_any_layouts(void) {
    const sample source = small_sample(random_type());
    const sample target = sample_like(&source, one_in(4) ? source.layout.type : random_type());
    fill_for(&source, target.layout.type);
    check_copy(&source, values_of(&source), &target);
}

static void convert_long_dense_runs_to_and_from_floats(void) {
    const snug_type real = trial() % 2 ? SNUG_F32 : SNUG_F64, other = nth_type(trial() / 4);
    const bool encoding = trial() % 4 < 2;
    const sample source = dense_sample(encoding ? real : other, SHAPE(random_in(1000, 2500)));
    fill_for(&source, encoding ? other : real);
    check_convert(&source, encoding ? other : real);
}

static void convert_every_16_bit_float(void) {
    static const snug_type targets[] = {SNUG_F16, SNUG_BF16, SNUG_F32, SNUG_F64};
    const sample source = dense_sample(trial() % 2 ? SNUG_F16 : SNUG_BF16, SHAPE(65536));
    for (int64_t code = 0; code < source.count; code++) set_code(&source, code, code);
    check_convert(&source, targets[trial() / 2]);
}

/* Just past a boundary, by less than f64 can show: rounding through f64 goes the wrong way. */
static void convert_rounds_64_bit_integers_once(void) {
    static const snug_type targets[] = {SNUG_BF16, SNUG_F32, SNUG_F64};
    static const int significant_bits[] = {8, 24, 53};
    const snug_type from = trial() % 2 ? SNUG_I64 : SNUG_U64;
    const sample source = dense_sample(from, SHAPE(2000));
    for (int64_t i = 0; i < source.count; i++) {
        const int width = (int)random_in(55, 64 - is_signed(from));
        const int dropped = width - significant_bits[trial() / 2];
        const uint64_t kept = (random_bits() | UINT64_C(1) << 63) >> (64 - width) >> dropped;
        const uint64_t size = ((2 * kept + 1) << (dropped - 1)) + random_in(-1, 1);
        set_code(&source, i, is_signed(from) && one_in(2) ? -size : size);
    }
    check_convert(&source, targets[trial() / 2]);
}

static void convert_known_values(void) {
    const snug_tensor *source =
        literal(SNUG_F32, SHAPE(7), VALUES(-8.5, -0.5, 0, 1.5, 2.5, 7.5, 65520)).tensor;
    snug_report report = {0};
    snug_convert_options options = {.run = test_run(), .report = &report};
    check_values(MAKE(snug_convert, source, SNUG_I4, &options), VALUES(-8, 0, 0, 2, 2, 7, 7));
    CHECK(report.clipped == 2);
    check_values(MAKE(snug_convert, source, SNUG_F16, &options),
                 VALUES(-8.5, -0.5, 0, 1.5, 2.5, 7.5, INFINITY));
    CHECK(report.clipped == 1);
    const snug_tensor *truths = MAKE(snug_convert, source, SNUG_BOOL, &options);
    check_values(MAKE(snug_reinterpret, truths, SNUG_U8), VALUES(1, 1, 0, 1, 1, 1, 1));
    options.truncate = true;
    check_values(MAKE(snug_convert, source, SNUG_I4, &options), VALUES(-8, 0, 0, 1, 2, 7, 7));
    CHECK(report.clipped == 1);
}

static bool flattens(const snug_tensor *source, snug_type type) {
    snug_report report = {0};
    const snug_convert_options options = {.run = test_run(), .report = &report};
    MAKE(snug_convert, source, type, &options);
    return report.flattened;
}

static void convert_reports_varying_data_that_became_constant(void) {
    const int64_t count = trial() % 2 ? 300000 : 50;
    float *values = scratch(count, sizeof *values);
    const snug_tensor *source = array_over(values, SNUG_F32, count);
    CHECK(!flattens(source, SNUG_U4));
    values[random_in(0, count - 1)] = 0.25F;
    CHECK(flattens(source, SNUG_U4));
    CHECK(!flattens(source, SNUG_F16));
    values[random_in(0, count - 1)] = 1;
    CHECK(!flattens(source, SNUG_U4));
}

static void convert_refuses_nan_and_leaves_the_target_alone(void) {
    const int64_t count = trial() % 20 ? random_in(1, 200) : 200000;
    const sample source = random_sample(random_wide_float_type(), SHAPE(count));
    snug_type type = random_type();
    while (has_nan(type)) type = random_type();
    const sample target = sample_like(&source, type);
    memset(source.bytes, 0, source.byte_count);
    set_value(&source, one_in(2) ? count - 1 : random_in(0, count - 1), NAN);
    const uint8_t *before = snapshot(&target);
    snug_convert_options options = {.run = test_run()};
    REFUSES(SNUG_ERROR_VALUE, snug_convert, source.tensor, target.layout.type, &options);
    GIVES(SNUG_ERROR_VALUE, snug_convert_into(source.tensor, target.tensor, &options));
    CHECK(memcmp(target.bytes, before, target.byte_count) == 0);
    options.allow_partial = true;
    GIVES(SNUG_ERROR_VALUE, snug_convert_into(source.tensor, target.tensor, &options));
    check_guards(&target, before);
}

static void convert_keeps_na_apart_from_nan(void) {
    const uint64_t quiet = UINT64_C(1) << 51, nan = UINT64_C(0x7ff8) << 48;
    const sample source = random_sample(SNUG_F64, SHAPE(random_in(1, 100)));
    for (int64_t i = 0; i < source.count; i++) {
        const uint64_t codes[] = {NA_BITS,
                                  NA_BITS | quiet,
                                  nan,
                                  nan | UINT64_C(1) << 63,
                                  nan | random_bits(),
                                  (NA_BITS ^ 1954) + 1,
                                  1954};
        set_code(&source, i, PICK(codes));
    }
    const snug_convert_options options = {.run = test_run()};
    const snug_tensor *carried = source.tensor;
    for (int hop = 0; hop < 3; hop++) {
        const snug_type type = one_in(5) ? SNUG_E5M2 : random_wide_float_type();
        note("through %s", name_of(type));
        carried = MAKE(snug_convert, carried, type, &options);
    }
    const sample back = inspect(MAKE(snug_convert, carried, SNUG_F64, &options));
    for (int64_t i = 0; i < source.count; i++) {
        const uint64_t sent = code_at(&source, i), got = code_at(&back, i);
        if (is_na(got) != is_na(sent) || !isnan(value_at(&back, i)) != !isnan(value_at(&source, i)))
            FAIL("%016" PRIx64 " became %016" PRIx64, sent, got);
    }
}

static void convert_broadcasts_the_source(void) {
    const sample target = small_sample(random_type());
    const int rank = target.layout.rank, dropped = (int)random_in(0, rank);
    int64_t shape[SNUG_MAX_RANK] = {0};
    for (int axis = dropped; axis < rank; axis++)
        shape[axis - dropped] = one_in(3) ? 1 : target.layout.shape[axis];
    const sample source = random_sample(random_type(), rank - dropped, shape);
    fill_for(&source, target.layout.type);
    const sample spread = inspect(MAKE(snug_broadcast, source.tensor, rank, target.layout.shape));
    check_copy(&source, values_of(&spread), &target);
}

static void convert_refuses_shapes_that_do_not_broadcast(void) {
    const snug_tensor *source = dense_sample(SNUG_U8, SHAPE(2, 3)).tensor;
    GIVES(SNUG_ERROR_SHAPE,
          snug_convert_into(source, dense_sample(SNUG_U8, SHAPE(3, 2)).tensor, NULL));
    GIVES(SNUG_ERROR_SHAPE,
          snug_convert_into(source, dense_sample(SNUG_U8, SHAPE(1, 3)).tensor, NULL));
}

/* A run of elements somewhere in the bytes, forwards or backwards, with a buffer of its own. */
static sample run_within(const sample *area, snug_type type, int64_t count) {
    snug_layout layout;
    OK(snug_layout_dense(type, SHAPE(count), &layout));
    layout.offset_bits = one_in(2) ? 0 : random_in(0, 127);
    const snug_tensor *run =
        MAKE(snug_tensor_view, same_bytes_again(snug_tensor_buffer(area->tensor)), &layout);
    return inspect(one_in(4) ? MAKE(snug_reverse, run, 0) : run);
}

static void convert_between_overlapping_views(void) {
    const int64_t count = trial() % 30 ? random_in(1, 300) : 20000;
    const sample area = dense_sample(SNUG_U64, SHAPE(count + 2));
    const sample source = run_within(&area, random_integer_type(), count);
    const sample target = run_within(&area, one_in(2) ? source.layout.type : random_type(), count);
    check_copy(&source, values_of(&source), &target);
}

static void convert_transposes_a_matrix_in_place(void) {
    const int64_t size = random_in(2, 90);
    const sample matrix = random_sample(random_integer_type(), SHAPE(size, size));
    const sample flipped = inspect(MAKE(snug_transpose, matrix.tensor, NULL));
    check_copy(&flipped, values_of(&flipped), &matrix);
}

/* Threads that shared a byte would lose each other's bits. */
static void convert_fills_large_packed_targets_on_many_threads(void) {
    const int64_t shapes[][2] = {{1, 400003}, {601, 599}, {100001, 3}};
    const sample source = dense_sample(SNUG_U4, 2, shapes[trial() % 3]);
    const sample target = sample_like(&source, SNUG_UINT(random_in(1, 7)));
    check_copy(&source, values_of(&source), &target);
    const uint8_t *expected = snapshot(&target);
    const snug_tensor *zero = MAKE(snug_tensor_new, NULL, SNUG_U8, 0, NULL);
    snug_convert_options options = {.run = test_run()};
    for (options.run.threads = 2; options.run.threads < 8; options.run.threads += 2) {
        OK(snug_convert_into(zero, target.tensor, &options));
        OK(snug_convert_into(source.tensor, target.tensor, &options));
        CHECK(memcmp(target.bytes, expected, target.byte_count) == 0);
    }
}

/* ---- Between memory orders ---- */

/* A sample of this shape that lies in memory with its axes reversed. */
static sample turned_sample(snug_type type, int rank, const int64_t *shape) {
    int64_t reversed[SNUG_MAX_RANK];
    for (int axis = 0; axis < rank; axis++) reversed[axis] = shape[rank - 1 - axis];
    return inspect(MAKE(snug_transpose, random_sample(type, rank, reversed).tensor, NULL));
}

static void check_same_codes(const sample *source, const sample *target) {
    describe("source", source);
    describe("target", target);
    const uint8_t *before = snapshot(target);
    OK(snug_convert_into(source->tensor, target->tensor,
                         &(snug_convert_options){.run = test_run()}));
    for (int64_t i = 0; i < source->count; i++)
        if (code_at(source, i) != code_at(target, i)) FAIL("element %" PRId64 " differs", i);
    check_guards(target, before);
}

static void convert_transposes_every_width(void) {
    static const int64_t shapes[][3] = {{1, 131, 67}, {1, 530, 17}, {1, 16, 520}, {19, 23, 21},
                                        {40, 70, 3},  {2, 33, 130}, {1, 128, 64}};
    const snug_type type = SNUG_UINT(trial() % 33 ? trial() % 33 : 64);
    const sample source = turned_sample(type, 3, PICK(shapes));
    const sample target = sample_like(&source, type);
    check_same_codes(&source, &target);
}

/* Several bands down or across, on threads that could meet inside a byte. */
static void convert_transposes_large_matrices(void) {
    static const struct {
        snug_type type;
        int64_t shape[2];
    } matrices[] = {{SNUG_U1, {33, 4101}},  {SNUG_U2, {65, 2051}},      {SNUG_U2, {1101, 131}},
                    {SNUG_U4, {131, 1025}}, {SNUG_UINT(3), {70, 2053}}, {SNUG_U8, {260, 1030}},
                    {SNUG_U32, {67, 1027}}};
    const sample source = turned_sample(matrices[trial()].type, 2, matrices[trial()].shape);
    const sample target = sample_like(&source, source.layout.type);
    check_same_codes(&source, &target);
}

/* Too large to stay in the caches, with rows that start anywhere in a cache line. */
static void convert_transposes_megabytes(void) {
    enum { ROWS = 1031, COLUMNS = 2039 };
    uint32_t *values = scratch((int64_t)ROWS * COLUMNS, sizeof *values);
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++) values[i] = i;
    const snug_tensor *stored =
        placed(MAKE(snug_tensor_wrap, values, SNUG_U32, SHAPE(COLUMNS, ROWS)));
    const snug_tensor *turned = MAKE(snug_transpose, stored, NULL);
    const snug_convert_options options = {.run = test_run()};
    const uint32_t *copy = host_data(MAKE(snug_convert, turned, SNUG_U32, &options));
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++)
        CHECK(copy[i] == i % COLUMNS * ROWS + i / COLUMNS);
}

static void convert_transposes_while_it_converts(void) {
    const int64_t rows = random_in(16, 150);
    const sample source = turned_sample(random_type(), SHAPE(rows, 8200 / rows + 1));
    const sample target = sample_like(&source, random_type());
    fill_for(&source, target.layout.type);
    check_copy(&source, values_of(&source), &target);
}

static void convert_transposes_blocks_and_mappings(void) {
    const snug_type type = trial() % 2 ? nth_block_type(trial() / 2) : random_type();
    const int64_t length = block_length(type),
                  shapes[][3] = {{9, 4, 256}, {300, 1, 64}, {2, 9, 512}};
    const int64_t *shape = shapes[length > 64 ? 2 * random_in(0, 1) : random_in(0, 2)];
    const int order[] = {1, 2, 0};
    const sample stored = random_sample(type, 3, shape);
    sample source = inspect(MAKE(snug_transpose, stored.tensor, one_in(2) ? order : NULL));
    const snug_mapping mapping = random_mapping(&source);
    if (!is_block(type) || one_in(3)) source = mapped(&source, &mapping);
    describe("source", &source);
    check_decodes_to(source.tensor, values_of(&source));
}

const test_case convert_cases[] = {
    CASE(convert_known_values, 1),
    CASE(convert_every_pair_of_types, TYPE_COUNT *TYPE_COUNT),
    CASE(convert_between_any_layouts, 1500),
    CASE(convert_long_dense_runs_to_and_from_floats, 4 * TYPE_COUNT),
    CASE(convert_every_16_bit_float, 8),
    CASE(convert_rounds_64_bit_integers_once, 6),
    CASE(convert_reports_varying_data_that_became_constant, 10),
    CASE(convert_refuses_nan_and_leaves_the_target_alone, 100),
    CASE(convert_keeps_na_apart_from_nan, 300),
    CASE(convert_broadcasts_the_source, 400),
    CASE(convert_refuses_shapes_that_do_not_broadcast, 1),
    CASE(convert_between_overlapping_views, 400),
    CASE(convert_transposes_a_matrix_in_place, 20),
    CASE(convert_fills_large_packed_targets_on_many_threads, 9),
    CASE(convert_transposes_every_width, 3 * 33),
    CASE(convert_transposes_large_matrices, 7),
    CASE(convert_transposes_megabytes, 1),
    CASE(convert_transposes_while_it_converts, 30),
    CASE(convert_transposes_blocks_and_mappings, 40),
    {0},
};
