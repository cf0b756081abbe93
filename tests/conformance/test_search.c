/* Search on random problems: each case is a kind of data. */
#include "problem.h"

typedef struct {
    int64_t rows, dimensions, queries;
} extent;

/* Values are drawn around `centre`. Without a spread, integers keep their random codes. */
typedef struct {
    snug_type stored, asked; /* SNUG_NO_TYPE: any type and mapping, for each tensor anew */
    double centre, spread;
} recipe;

/* ---- Sizes --------------------------------------------------------------------------------- */

/* One query, a few and many take different kernels. */
static int64_t query_count(int64_t most) {
    return one_in(4) ? 1 : one_in(3) ? random_in(2, 9) : random_in(10, most);
}

static int64_t dimension_count(int64_t most) {
    static const int64_t round_sizes[] = {1, 2, 3, 8, 16, 32, 64};
    return one_in(4) ? PICK(round_sizes) : random_in(1, most);
}

static extent small_extent(void) {
    extent size = {.rows = random_in(1, 90)};
    size.dimensions = dimension_count(80);
    size.queries = query_count(40);
    return size;
}

/* Large along any axis, but not along all at once. */
static extent large_extent(void) {
    extent size;
    do {
        size.rows = random_in(100, 4000);
        size.dimensions = dimension_count(400);
        size.queries = query_count(200);
    } while (size.rows * size.dimensions > 120000 || size.rows * size.queries > 80000 ||
             size.rows * size.dimensions * size.queries > 5000000);
    return size;
}

static extent any_extent(void) { return one_in(10) ? large_extent() : small_extent(); }

/* ---- Problems ------------------------------------------------------------------------------ */

static snug_metric real_metric(void) { return (snug_metric)random_in(SNUG_L2, SNUG_COSINE); }

static void fill(const sample *rows, const recipe *data) {
    const snug_type type = rows->layout.type;
    if (is_block(type)) tame_blocks(rows);
    if (is_block(type) || (data->spread == 0 && !is_float(type) && type != SNUG_BOOL)) return;
    const double spread = data->spread == 0 ? fmin(100, (double)highest_of(type)) : data->spread;
    for (int64_t i = 0; i < rows->count; i++) {
        double value = data->centre + random_real(-spread, spread);
        if (type == SNUG_BOOL) value = fmax(random_real(-1, 1), 0);
        set_value(rows, i, type == SNUG_F32 ? (float)value : value); /* the cast is quicker */
    }
}

static sample random_rows(const problem *task, snug_type type, int64_t count, const recipe *data) {
    const bool is_free = type == SNUG_NO_TYPE;
    if (is_free) type = task->metric == SNUG_HAMMING ? random_integer_type() : random_type();
    const int64_t length = task->dimensions;
    const sample codes = !is_free && one_in(2) ? dense_sample(type, SHAPE(count, length))
                         : length % (INT64_C(4) * block_length(type)) == 0 && one_in(3)
                             ? random_sample(type, SHAPE(count, 4, length / 4))
                             : random_sample(type, SHAPE(count, length));
    fill(&codes, data);
    if (!is_free || !one_in(3)) return codes;
    const snug_mapping mapping = random_mapping(&codes);
    return mapped(&codes, &mapping);
}

static problem random_problem(snug_metric metric, extent size, recipe data) {
    problem task = {.metric = metric, .dimensions = size.dimensions};
    task.shard_count = one_in(2) ? 1 : (int)random_in(2, MOST_SHARDS);
    for (int i = 0; i < task.shard_count; i++) {
        const int64_t count = i == task.shard_count - 1 ? size.rows : random_in(0, size.rows);
        task.shards[i] = random_rows(&task, data.stored, count, &data);
        size.rows -= count;
    }
    task.queries = random_rows(&task, data.asked, size.queries, &data);
    return task;
}

static void check_recipe(snug_metric metric, recipe data) {
    const problem task = random_problem(metric, any_extent(), data);
    check_problem(&task);
}

/* Calls `change` for about one in `rarity` of the rows and of the queries. */
static void alter(const problem *task, int rarity,
                  void (*change)(const sample *, int64_t first, int64_t length)) {
    for (int i = 0; i <= task->shard_count; i++) {
        const sample *rows = i < task->shard_count ? &task->shards[i] : &task->queries;
        for (int64_t row = 0; row < rows->layout.shape[0]; row++)
            if (one_in(rarity)) change(rows, row * task->dimensions, task->dimensions);
    }
}

/* ---- Types --------------------------------------------------------------------------------- */

static void search_any_types_and_mappings(void) { check_recipe(real_metric(), (recipe){0}); }

static const recipe common_pairs[] = {
    {.stored = SNUG_U8, .asked = SNUG_U8},   {.stored = SNUG_I8, .asked = SNUG_I8},
    {.stored = SNUG_U4, .asked = SNUG_U8},   {.stored = SNUG_I4, .asked = SNUG_I8},
    {.stored = SNUG_U2, .asked = SNUG_I8},   {.stored = SNUG_U1, .asked = SNUG_U1},
    {.stored = SNUG_U8, .asked = SNUG_F32},  {.stored = SNUG_F32, .asked = SNUG_F32},
    {.stored = SNUG_F16, .asked = SNUG_F32}, {.stored = SNUG_BF16, .asked = SNUG_F16},
    {.stored = SNUG_F64, .asked = SNUG_F64}};

static void search_common_pairs_of_types(void) {
    check_recipe((snug_metric)(trial() % 5), common_pairs[trial() / 5 % COUNT_OF(common_pairs)]);
}

static void search_quantized_rows(void) {
    static const snug_type packed[] = {SNUG_U2, SNUG_U4, SNUG_U4,   SNUG_I4,
                                       SNUG_U8, SNUG_I8, SNUG_E2M1, SNUG_E4M3FN};
    static const int64_t groups[][2] = {{0, 0}, {0, 0}, {1, 0}, {0, 1}, {1, 32}};
    const recipe data = one_in(2) ? (recipe){SNUG_U8, SNUG_U8, 0, 0}
                                  : (recipe){SNUG_F32, SNUG_F32, one_in(2) ? 0 : 1e4, 1};
    const snug_metric metric = real_metric();
    problem task = random_problem(metric, any_extent(), data);
    for (int i = 0; i <= task.shard_count; i++) {
        sample *rows = i < task.shard_count ? &task.shards[i] : &task.queries;
        if (i == task.shard_count && !one_in(4)) break;
        snug_quantize_options options = {.run = test_run()};
        memcpy(options.group, PICK(groups), sizeof groups[0]);
        *rows = inspect(MAKE(snug_quantize, rows->tensor, PICK(packed), &options));
    }
    check_problem(&task);
}

static void search_over_and_with_blocks(void) {
    const snug_type type = nth_block_type(trial());
    extent size = small_extent();
    size.dimensions = block_length(type) * random_in(1, block_length(type) < 256 ? 8 : 1);
    const snug_type other = one_in(3) ? type : one_in(2) ? SNUG_Q8_0 : SNUG_NO_TYPE;
    const recipe data = one_in(4) ? (recipe){other, type, 0, 0} : (recipe){type, other, 0, 0};
    const problem task = random_problem(real_metric(), size, data);
    check_problem(&task);
}

/* Each block then holds one value of many rows. */
static void search_across_blocks(void) {
    const snug_type type = nth_block_type(trial());
    problem task = {.metric = real_metric(), .dimensions = random_in(1, 20), .shard_count = 1};
    const sample codes = random_sample(type, SHAPE(block_length(type), task.dimensions));
    const snug_mapping mapping = random_mapping(&codes);
    tame_blocks(&codes);
    task.shards[0] = one_in(3) ? mapped(&codes, &mapping) : codes;
    task.queries = random_rows(&task, SNUG_F32, query_count(20), &(recipe){0});
    check_problem(&task);
}

static void search_hamming_between_any_integers(void) { check_recipe(SNUG_HAMMING, (recipe){0}); }

static void search_hamming_on_bits_and_bytes(void) {
    const snug_type type = one_in(2) ? SNUG_U1 : SNUG_U8;
    extent size = any_extent();
    if (type == SNUG_U1 && size.rows < 100) size.dimensions *= random_in(1, 16);
    const problem task = random_problem(SNUG_HAMMING, size, (recipe){type, type, 0, 0});
    check_problem(&task);
}

/* ---- Hard data ----------------------------------------------------------------------------- */

static void crowd_a_limit(const sample *rows, int64_t first, int64_t length) {
    const snug_type type = rows->layout.type;
    const exact limit = one_in(2) ? lowest_of(type) : highest_of(type);
    for (int64_t i = first; i < first + length; i++) set_value(rows, i, limit + random_in(-2, 2));
}

static void search_integers_at_their_limits(void) {
    recipe data = {.stored = random_integer_type()};
    data.asked = one_in(2) ? data.stored : random_integer_type();
    const snug_metric metric = real_metric();
    const problem task = random_problem(metric, small_extent(), data);
    alter(&task, 1, crowd_a_limit);
    check_problem(&task);
}

static void check_long_rows(int64_t dimensions, recipe data) {
    static const snug_metric metrics[] = {SNUG_L2, SNUG_DOT, SNUG_COSINE, SNUG_L1, SNUG_HAMMING};
    const extent size = {.rows = 4, .dimensions = dimensions, .queries = trial() % 4 ? 2 : 17};
    const bool integers = !is_float(data.stored) && !is_float(data.asked);
    const problem task = random_problem(metrics[trial() % (4 + integers)], size, data);
    if (integers) alter(&task, 2, crowd_a_limit);
    check_problem(&task);
}

/* Sums in 16 bits overflow here. */
static void search_thousands_of_dimensions(void) {
    check_long_rows(random_in(1000, 5000), common_pairs[trial() % COUNT_OF(common_pairs)]);
}

/* Sums of products of bytes come close to 2^31 here, and pass it further on. */
static void search_65536_dimensions(void) {
    check_long_rows(65536, (recipe){SNUG_U8, trial() % 2 ? SNUG_I8 : SNUG_U8, 0, 0});
}

static void search_above_70000_dimensions(void) {
    const snug_type type = trial() == 5 ? SNUG_F16 : SNUG_U8;
    check_long_rows(70001, (recipe){type, type, 0, 0});
}

static void repeat_an_earlier_row(const sample *rows, int64_t first, int64_t length) {
    const int64_t original = random_in(0, first / length / 16) * length;
    for (int64_t j = 0; j < length; j++) set_code(rows, first + j, code_at(rows, original + j));
    const int64_t nudged = first + random_in(0, length - 1);
    if (one_in(3)) set_code(rows, nudged, code_at(rows, nudged) ^ 1);
}

static void search_duplicates_and_near_duplicates(void) {
    const snug_metric metric = real_metric();
    const recipe data = PICK(common_pairs);
    problem task = random_problem(metric, any_extent(), data);
    alter(&task, 1, repeat_an_earlier_row);
    if (one_in(2) && task.shards[0].layout.shape[0] < 100) task.queries = task.shards[0];
    check_problem(&task);
}

static void keep_to_four_values(const sample *rows, int64_t first, int64_t length) {
    for (int64_t i = first; i < first + length; i++) set_value(rows, i, random_in(-1, 2));
}

static void check_ties(extent size) {
    const snug_metric metric = (snug_metric)(trial() % 6);
    size.dimensions = random_in(1, 6);
    const recipe data =
        metric == SNUG_HAMMING ? (recipe){SNUG_U2, SNUG_U2, 0, 0} : PICK(common_pairs);
    const problem task = random_problem(metric, size, data);
    alter(&task, 1, keep_to_four_values);
    check_problem(&task);
}

static void search_with_many_ties(void) { check_ties(any_extent()); }

/* Threads then share each query, and its rows arrive out of order. */
static void search_with_ties_among_very_many_rows(void) {
    check_ties(trial() < 6 ? (extent){.rows = 6500, .queries = 35}
                           : (extent){.rows = 40000, .queries = 2});
}

static void search_with_ties_for_very_many_queries(void) {
    check_ties((extent){.rows = 13, .queries = 4200});
}

/* Each row is nearer than all before it, so no limit ever rules one out. */
static void search_rows_that_come_ever_nearer(void) {
    static const snug_metric metrics[] = {SNUG_L2, SNUG_DOT, SNUG_L1};
    const extent size = {.rows = 9000, .dimensions = 2, .queries = trial() < 3 ? 1 : 6};
    problem task = {
        .metric = metrics[trial() % 3], .dimensions = size.dimensions, .shard_count = 1};
    const snug_type type = trial() % 2 ? SNUG_F32 : SNUG_U16;
    task.shards[0] = dense_sample(type, SHAPE(size.rows, size.dimensions));
    for (int64_t i = 0; i < task.shards[0].count; i++) set_value(&task.shards[0], i, i);
    task.queries = random_rows(&task, type, size.queries, &(recipe){type, type, 3e4, 100});
    check_problem(&task);
}

static void spoil(const sample *rows, int64_t first, int64_t length) {
    static const double specials[] = {NAN, INFINITY, -INFINITY};
    if (has_nan(rows->layout.type) && !one_in(3)) {
        const double special = PICK(specials);
        set_value(rows, first + random_in(0, length - 1), special);
    } else {
        for (int64_t j = 0; j < length; j++) set_value(rows, first + j, one_in(2) ? 0.0 : -0.0);
    }
}

static void search_nan_infinite_and_zero_rows(void) {
    const snug_metric metric = real_metric();
    recipe data = {.stored = one_in(5) ? SNUG_U8 : random_float_type()};
    data.asked = one_in(5) ? SNUG_U8 : random_float_type();
    const problem task = random_problem(metric, any_extent(), data);
    alter(&task, one_in(5) ? 1 : 6, spoil);
    check_problem(&task);
}

/* Here |a|^2 + |b|^2 - 2ab loses every digit. */
static void search_far_from_the_origin(void) {
    static const recipe clouds[] = {{SNUG_F32, SNUG_F32, 1e4, 1e-2},
                                    {SNUG_F32, SNUG_F64, 1e4, 1e-2},
                                    {SNUG_F64, SNUG_F64, 1e4, 1e-2},
                                    {SNUG_F64, SNUG_F64, -1e9, 1e-3},
                                    {SNUG_I32, SNUG_F64, 2e9, 5}};
    check_recipe((snug_metric)(trial() % 5), PICK(clouds));
}

static void crowd_at_2_to_the_62(const sample *rows, int64_t first, int64_t length) {
    for (int64_t i = first; i < first + length; i++)
        set_code(rows, i, ((uint64_t)1 << 62) + (uint64_t)random_in(0, 3000));
}

/* As f64 they are multiples of 1,024, but their distances are exact. */
static void search_integers_that_f64_rounds(void) {
    const recipe data = {one_in(2) ? SNUG_I64 : SNUG_U64, SNUG_I64, 0, 1};
    const extent size = {.rows = 200, .dimensions = 24, .queries = trial() < 5 ? 3 : 12};
    const problem task = random_problem((snug_metric)(trial() % 5), size, data);
    alter(&task, 1, crowd_at_2_to_the_62);
    check_problem(&task);
}

static void search_huge_and_tiny_magnitudes(void) {
    static const recipe clouds[] = {
        {SNUG_F32, SNUG_F32, 0, 1e30},   {SNUG_F32, SNUG_F32, 0, 1e-30},
        {SNUG_F32, SNUG_F32, 0, 1e19},   {SNUG_F32, SNUG_F32, 0, 1e-22},
        {SNUG_BF16, SNUG_F32, 0, 3e38},  {SNUG_F32, SNUG_F32, 0, 1e-42},
        {SNUG_F16, SNUG_F16, 0, 1e-6},   {SNUG_F64, SNUG_F64, 0, 1e200},
        {SNUG_F64, SNUG_F64, 0, 1e-200}, {SNUG_F64, SNUG_F64, 0, 1e100},
        {SNUG_F64, SNUG_F64, 0, 1e-100}, {SNUG_F64, SNUG_F64, 0, 1e-161}};
    const recipe data = clouds[trial() / 5 % COUNT_OF(clouds)];
    const problem task = random_problem((snug_metric)(trial() % 5), small_extent(), data);
    check_problem(&task);
}

static void rescale(const sample *rows, int64_t first, int64_t length) {
    const int reach = rows->layout.type == SNUG_F64 && one_in(3) ? 700 : 110;
    const int exponent = (int)random_in(-reach, reach);
    for (int64_t i = first; i < first + length; i++)
        set_value(rows, i, ldexpl(value_at(rows, i), exponent));
}

static void search_rows_of_mixed_magnitudes(void) {
    const snug_metric metric = real_metric();
    recipe data = {.stored = one_in(2) ? SNUG_F32 : SNUG_F64};
    data.asked = one_in(2) ? SNUG_F32 : SNUG_F64;
    const problem task = random_problem(metric, small_extent(), data);
    alter(&task, 4, rescale);
    check_problem(&task);
}

static void search_without_rows_dimensions_or_queries(void) {
    extent size = small_extent();
    const int absent = 1 + trial() / 6 % 7;
    if (absent & 1) size.rows = 0;
    if (absent & 2) size.dimensions = 0;
    if (absent & 4) size.queries = 0;
    const problem task = random_problem((snug_metric)(trial() % 6), size, (recipe){0});
    check_problem(&task);
}

const test_case search_cases[] = {
    CASE(search_any_types_and_mappings, 250),
    CASE(search_common_pairs_of_types, 165),
    CASE(search_quantized_rows, 100),
    CASE(search_over_and_with_blocks, 6 * BLOCK_TYPE_COUNT),
    CASE(search_across_blocks, 3 * BLOCK_TYPE_COUNT),
    CASE(search_hamming_between_any_integers, 80),
    CASE(search_hamming_on_bits_and_bytes, 50),
    CASE(search_integers_at_their_limits, 80),
    CASE(search_thousands_of_dimensions, 55),
    CASE(search_65536_dimensions, 4),
    CASE(search_above_70000_dimensions, 6),
    CASE(search_duplicates_and_near_duplicates, 70),
    CASE(search_with_many_ties, 60),
    CASE(search_with_ties_among_very_many_rows, 12),
    CASE(search_with_ties_for_very_many_queries, 6),
    CASE(search_rows_that_come_ever_nearer, 6),
    CASE(search_nan_infinite_and_zero_rows, 70),
    CASE(search_far_from_the_origin, 70),
    CASE(search_integers_that_f64_rounds, 10),
    CASE(search_huge_and_tiny_magnitudes, 120),
    CASE(search_rows_of_mixed_magnitudes, 80),
    CASE(search_without_rows_dimensions_or_queries, 84),
    {0},
};
