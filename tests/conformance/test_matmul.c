/* Matrix products, against sums taken one product at a time in long double. Integer sums must be
 * exact. Others may be off by (depth + 4) u times the sum of the products' magnitudes, where u is
 * 2^-24 or 2^-53. */
#include "sample.h"

/* ---- Operands ---- */

static const snug_type BLOCK_TYPES[] = {SNUG_Q8_0,  SNUG_Q4_0,  SNUG_Q4_1, SNUG_Q5_0, SNUG_Q5_1,
                                        SNUG_MXFP4, SNUG_NVFP4, SNUG_Q4_K, SNUG_Q5_K, SNUG_Q6_K};

static bool has_blocks(snug_type type) { return snug_type_describe(type)->block_length > 1; }

/* Gives every element a finite value, small enough that no sum overflows. */
static void tame(const sample *codes) {
    const snug_type type = codes->layout.type;
    if (has_blocks(type)) tame_blocks(codes);
    if (has_blocks(type) || (is_integer(type) && bits_of(type) <= 20)) return;
    const exact most = is_integer(type) ? (exact)(1 << (trial() % 2 ? 10 : 24)) : 100;
    for (int64_t i = 0; i < codes->count; i++) {
        if (type == SNUG_E8M0)
            set_code(codes, i, (uint64_t)random_in(120, 134));
        else if (bits_of(type) > 8 || !(fabsl(value_at(codes, i)) <= FLT_MAX))
            set_value(codes, i, most * random_real(-1, 1));
    }
}

static sample tame_sample(snug_type type, int rank, const int64_t *shape) {
    const bool dense = has_blocks(type) || one_in(2);
    const sample codes = dense ? dense_sample(type, rank, shape) : random_sample(type, rank, shape);
    tame(&codes);
    return codes;
}

static sample transposed(const sample *matrix) {
    return inspect(MAKE(snug_transpose, matrix->tensor, NULL));
}

/* Stored by rows or by columns. */
static sample matrix_of(snug_type type, int64_t rows, int64_t columns) {
    const int length = snug_type_describe(type)->block_length;
    if (rows % length != 0 || (columns % length == 0 && one_in(2)))
        return tame_sample(type, SHAPE(rows, columns));
    const sample stored = tame_sample(type, SHAPE(columns, rows));
    return transposed(&stored);
}

static sample sometimes_mapped(sample codes) {
    if (!one_in(4)) return codes;
    const snug_mapping mapping = random_mapping(&codes);
    return mapped(&codes, &mapping);
}

/* ---- The oracle ---- */

static bool is_whole(const sample *operand) {
    const snug_type type = operand->layout.type;
    return !operand->meaning && !has_blocks(type) && is_integer(type);
}

static bool needs_f64(const sample *operand) {
    const snug_type type = operand->layout.type;
    if (operand->meaning) return operand->meaning->mapping.type == SNUG_F64;
    return type == SNUG_F64 || (is_whole(operand) && highest_of(type) > 0x1p24);
}

static snug_type compute_type(const sample *a, const sample *b) {
    if (is_whole(a) && is_whole(b)) return SNUG_I64;
    return needs_f64(a) || needs_f64(b) ? SNUG_F64 : SNUG_F32;
}

typedef struct {
    exact *sums, *slack;
} expectation;

/* For `batches` pairs of matrices, of shapes [rows, depth] and [depth, columns]. */
static expectation expect(const sample *a, const sample *b, int64_t batches, int64_t rows,
                          int64_t depth, int64_t columns) {
    const snug_type type = compute_type(a, b);
    const exact unit = type == SNUG_I64 ? 0 : type == SNUG_F32 ? 0x1p-24 : 0x1p-53;
    const exact *left = values_of(a), *right = values_of(b);
    const int64_t count = batches * rows * columns;
    const expectation expected = {scratch(count, sizeof(exact)), scratch(count, sizeof(exact))};
    for (int64_t at = 0; at < count; at++) {
        const exact *row = left + at / columns * depth;
        const exact *column = right + at / columns / rows * depth * columns + at % columns;
        exact sum = 0, magnitudes = 0;
        for (int64_t k = 0; k < depth; k++) {
            sum += row[k] * column[k * columns];
            magnitudes += fabsl(row[k] * column[k * columns]);
        }
        expected.sums[at] = sum;
        expected.slack[at] = (exact)(depth + 4) * unit * (magnitudes + FLT_MIN);
        if (type == SNUG_F32 && isfinite(magnitudes) && magnitudes > FLT_MAX)
            expected.slack[at] = NAN; /* it may or may not overflow on the way */
    }
    return expected;
}

static expectation expect_matrix(const sample *a, const sample *b) {
    return expect(a, b, 1, a->layout.shape[0], a->layout.shape[1], b->layout.shape[1]);
}

static void check_near(const snug_tensor *result, expectation expected) {
    const sample got = inspect(result);
    for (int64_t i = 0; i < got.count; i++) {
        const exact value = value_at(&got, i), sum = expected.sums[i];
        if (isfinite(sum) ? fabsl(value - sum) <= expected.slack[i] || isnan(expected.slack[i])
                          : same_value(value, sum))
            continue;
        FAIL("sum %" PRId64 " is %.20Lg, not %.20Lg within %Lg", i, value, sum, expected.slack[i]);
    }
}

static const snug_tensor *check_product(const sample *a, const sample *b) {
    describe("a", a);
    describe("b", b);
    const snug_matmul_options options = {
        .run = test_run(), .transpose_a = one_in(3), .transpose_b = one_in(3)};
    const snug_tensor *result =
        MAKE(snug_matmul, options.transpose_a ? transposed(a).tensor : a->tensor,
             options.transpose_b ? transposed(b).tensor : b->tensor, &options);
    check_shape(result, SHAPE(a->layout.shape[0], b->layout.shape[1]));
    CHECK(snug_tensor_layout(result)->type == compute_type(a, b));
    check_near(result, expect_matrix(a, b));
    return result;
}

/* ---- Types and shapes ---- */

typedef struct {
    int64_t rows, depth, columns;
} sizes;

/* Tiny, thin on either side, with short or long lines, and wide enough for several tiles. */
static sizes random_sizes(void) {
    static const sizes most[] = {{4, 6, 4},   {1, 1200, 1}, {70, 100, 1}, {2, 300, 40}, {200, 8, 5},
                                 {5, 600, 6}, {20, 40, 60}, {60, 20, 20}, {9, 300, 9}};
    const sizes limit = PICK(most);
    return (sizes){random_in(limit.rows / 2 + 1, limit.rows), random_in(1, limit.depth),
                   random_in(limit.columns / 2 + 1, limit.columns)};
}

static void any_type_times_any_type(void) {
    const sizes size = random_sizes();
    const sample a = sometimes_mapped(matrix_of(random_type(), size.rows, size.depth));
    const sample b = sometimes_mapped(matrix_of(random_type(), size.depth, size.columns));
    check_product(&a, &b);
}

static void narrow_integers_are_exact(void) {
    static const snug_type types[] = {SNUG_U1, SNUG_U2, SNUG_I2, SNUG_U4, SNUG_I4,   SNUG_UINT(5),
                                      SNUG_U8, SNUG_U8, SNUG_I8, SNUG_I8, SNUG_BOOL, SNUG_INT(7)};
    const sizes edges = {48, random_in(1, 9), 48}, deep = {8, random_in(1020, 1100), 7};
    const sizes size = one_in(4) ? edges : one_in(6) ? deep : random_sizes();
    const sample a = matrix_of(PICK(types), size.rows, size.depth);
    const sample b = matrix_of(PICK(types), size.depth, size.columns);
    check_product(&a, &b);
}

/* Every type meets a vector and a few columns, with its blocks or its dense axis either way. */
static void packed_matrices_on_either_side(void) {
    static const snug_type plain[] = {SNUG_BOOL, SNUG_U1,     SNUG_I2,   SNUG_U4,
                                      SNUG_I8,   SNUG_U16,    SNUG_F16,  SNUG_BF16,
                                      SNUG_E2M1, SNUG_E4M3FN, SNUG_E5M2, SNUG_E8M0};
    const int64_t which = trial() % (COUNT_OF(plain) + COUNT_OF(BLOCK_TYPES));
    const snug_type type =
        which < COUNT_OF(plain) ? plain[which] : BLOCK_TYPES[which - COUNT_OF(plain)];
    const int64_t dense = has_blocks(type) ? 256 : random_in(90, 170);
    const sample stored = dense_sample(type, SHAPE(9, dense));
    tame(&stored);
    const sample turned = transposed(&stored);
    for (int64_t others = 1; others <= 7; others += 6) {
        const sample right = matrix_of(SNUG_F32, dense, others),
                     left = matrix_of(SNUG_F32, others, 9);
        const sample right_turned = transposed(&right), left_turned = transposed(&left);
        check_product(&stored, &right);
        check_product(&left, &stored);
        check_product(&right_turned, &turned);
        check_product(&turned, &left_turned);
    }
}

/* Enough for several boxes, several threads, or a depth that is split. */
static void large_products(void) {
    static const sizes all[] = {{230, 30, 200}, {1100, 9, 8},  {7, 8300, 8},
                                {8300, 33, 1},  {1, 2100, 40}, {1, 132000, 1}};
    static const snug_type types[] = {SNUG_I8, SNUG_U8, SNUG_F32, SNUG_F64};
    const sizes size = all[trial() % COUNT_OF(all)];
    const sample a = matrix_of(PICK(types), size.rows, size.depth);
    const sample b =
        matrix_of(trial() < COUNT_OF(all) ? SNUG_U8 : SNUG_I4, size.depth, size.columns);
    const sample result = inspect(check_product(&a, &b));
    snug_matmul_options alone = {.run = test_run()};
    alone.run.threads = 1;
    check_values(MAKE(snug_matmul, a.tensor, b.tensor, &alone), values_of(&result));
}

/* With enough rows that a GPU unpacks whole groups of weights, wherever they lie. */
static void blocks_times_a_few_vectors(void) {
    const snug_type type = BLOCK_TYPES[trial() % COUNT_OF(BLOCK_TYPES)];
    const int64_t depth = trial() < COUNT_OF(BLOCK_TYPES) ? 1280 : 256;
    const sample stored = random_sample(type, SHAPE(random_in(16, 21), depth));
    tame(&stored);
    const sample others = matrix_of(SNUG_F16, depth, random_in(1, 6));
    const sample turned = transposed(&stored), others_turned = transposed(&others);
    check_product(&stored, &others);
    check_product(&others_turned, &turned);
}

/* Several rows this long are read side by side. */
static void long_rows_times_a_vector(void) {
    static const snug_type types[] = {SNUG_F16, SNUG_BF16, SNUG_I16, SNUG_F32};
    const int64_t depth = random_in(512, 600);
    const sample stored =
        dense_sample(types[trial() % COUNT_OF(types)], SHAPE(random_in(1, 11), depth));
    tame(&stored);
    const sample vector = matrix_of(SNUG_F32, depth, one_in(4) ? 2 : 1);
    const sample weights = matrix_of(SNUG_F32, one_in(4) ? 2 : 1, stored.layout.shape[0]);
    check_product(&stored, &vector);
    check_product(&weights, &stored);
}

/* The cut may start inside a group. */
static void scaled_integers_times_a_vector(void) {
    static const snug_type types[] = {SNUG_U2, SNUG_I2, SNUG_U4, SNUG_I4, SNUG_U8, SNUG_I8};
    static const int64_t groups[][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 32}, {2, 64}, {1, 48}, {3, 96}};
    const int64_t rows = random_in(5, 40), columns = 4 * random_in(20, 80),
                  cut = 8 * random_in(0, 4);
    const sample values = dense_sample(SNUG_F32, SHAPE(rows, columns));
    tame(&values);
    snug_quantize_options options = {.run = test_run()};
    memcpy(options.group, PICK(groups), sizeof groups[0]);
    const snug_tensor *whole = MAKE(snug_quantize, values.tensor, PICK(types), &options);
    const sample stored = inspect(MAKE(snug_slice, whole, 1, cut, columns - cut, 1));
    const sample vector = matrix_of(SNUG_F32, columns - cut, 1);
    const sample weights = matrix_of(SNUG_F32, 1, rows);
    check_product(&stored, &vector);
    check_product(&weights, &stored);
}

/* More threads cut the matrix into smaller boxes. One may then be a single row that starts on a
 * byte, or have lines too short to be read side by side. */
static void a_matrix_times_a_vector_is_the_same_on_any_threads(void) {
    static const snug_type types[] = {SNUG_U4, SNUG_F16, SNUG_F32};
    const bool goes_across = trial() % 3 > 0;
    const sample stored = goes_across ? dense_sample(types[trial() % 3], SHAPE(2000, 577))
                                      : dense_sample(SNUG_U4, SHAPE(193, 8191));
    const sample vector = dense_sample(SNUG_F32, SHAPE(stored.layout.shape[!goes_across]));
    tame(&stored);
    tame(&vector);
    snug_matmul_options options = {.run = test_run(), .transpose_a = goes_across};
    options.run.threads = 1;
    const sample alone = inspect(MAKE(snug_matmul, stored.tensor, vector.tensor, &options));
    options.run.threads = 2;
    const sample shared = inspect(MAKE(snug_matmul, stored.tensor, vector.tensor, &options));
    for (int64_t i = 0; i < alone.count; i++) CHECK(code_at(&alone, i) == code_at(&shared, i));
}

/* Pairs that f16, bf16 or i8 holds exactly, for tensor cores, and some that none of them does. */
static void squarish_products_of_narrow_types(void) {
    static const snug_type pairs[][2] = {
        {SNUG_F16, SNUG_F16},      {SNUG_BF16, SNUG_BF16}, {SNUG_I8, SNUG_I8},
        {SNUG_U2, SNUG_I4},        {SNUG_F16, SNUG_BF16},  {SNUG_E4M3FN, SNUG_UINT(11)},
        {SNUG_F16, SNUG_UINT(12)}, {SNUG_E8M0, SNUG_U8},   {SNUG_BF16, SNUG_UINT(9)},
        {SNUG_U8, SNUG_I8},        {SNUG_I16, SNUG_U4},    {SNUG_Q4_0, SNUG_F16},
        {SNUG_F64, SNUG_F64}};
    const snug_type *types = pairs[trial() % COUNT_OF(pairs)];
    const sizes whole = {32, 64, 48}, ragged = {random_in(9, 40), 37, random_in(25, 40)};
    const sizes size = has_blocks(types[0]) || trial() < COUNT_OF(pairs) ? whole : ragged;
    const int64_t batches = random_in(1, 2);
    const sample a = tame_sample(types[0], SHAPE(batches, size.rows, size.depth));
    const sample stored = tame_sample(types[1], SHAPE(batches, size.columns, size.depth));
    const sample b = inspect(MAKE(snug_transpose, stored.tensor, (const int[]){0, 2, 1}));
    describe("a", &a);
    describe("b", &b);
    check_near(MAKE(snug_matmul, a.tensor, b.tensor, &(snug_matmul_options){.run = test_run()}),
               expect(&a, &b, batches, size.rows, size.depth, size.columns));
}

static void a_matrix_times_its_transpose_is_symmetric(void) {
    const sizes size = trial() % 20 == 0   ? (sizes){210, 50, 0}
                       : trial() % 20 == 1 ? (sizes){3, 9000, 0}
                                           : (sizes){random_in(1, 60), random_in(1, 30), 0};
    const sample a = sometimes_mapped(matrix_of(random_type(), size.rows, size.depth));
    const sample b = transposed(&a), result = inspect(check_product(&a, &b));
    check_values(transposed(&result).tensor, values_of(&result));
}

static void the_same_codes_under_another_mapping_are_another_matrix(void) {
    const sample codes = matrix_of(SNUG_U4, 10, 20);
    const snug_mapping first = random_mapping(&codes), second = random_mapping(&codes);
    const sample a = one_in(3) ? codes : mapped(&codes, &first), other = mapped(&codes, &second);
    const sample b = transposed(&other);
    check_product(&a, &b);
}

/* As PLINK stores genotypes: a padded row for each variant, which is a column here. */
static void centred_genotypes_multiply_as_they_lie(void) {
    const int64_t people = 70, variants = 40;
    const sample rows = dense_sample(SNUG_U2, SHAPE(variants, people + 2));
    const sample stored = inspect(MAKE(snug_slice, rows.tensor, 1, 0, people, 1));
    const sample codes = transposed(&stored);
    const snug_mapping mapping = {.table = literal(SNUG_F32, SHAPE(4), VALUES(2, 0, 1, 0)).tensor,
                                  .scale = tame_sample(SNUG_F32, SHAPE(variants)).tensor,
                                  .offset = tame_sample(SNUG_F32, SHAPE(variants)).tensor,
                                  .group = {0, 1},
                                  .has_missing = true,
                                  .has_fill = true,
                                  .missing_code = 1};
    const sample a = mapped(&codes, &mapping), b = transposed(&a);
    check_product(&a, &b);
    check_product(&b, &a);
}

static void batches_broadcast_and_vectors_lose_their_axis(void) {
    const int64_t most = one_in(3) ? 12 : 4,
                  batch[] = {random_in(1, 3), random_in(1, 12 - most + 2)};
    const int a_rank = (int)random_in(1, 4), b_rank = (int)random_in(1, 4);
    const int64_t rows = a_rank > 1 ? random_in(0, most) : 1, depth = random_in(0, most);
    const int64_t columns = b_rank > 1 ? random_in(0, most) : 1;
    const int64_t a_shape[] = {one_in(2) ? batch[0] : 1, one_in(2) ? batch[1] : 1, rows, depth};
    const int64_t b_shape[] = {one_in(2) ? batch[0] : 1, one_in(2) ? batch[1] : 1, depth, columns};
    const sample a = sometimes_mapped(tame_sample(random_type(), a_rank, a_shape + 4 - a_rank));
    const sample b = tame_sample(random_type(), b_rank, b_rank > 1 ? b_shape + 4 - b_rank : &depth);
    describe("a", &a);
    describe("b", &b);
    int64_t both[2], shape[4];
    int rank = 0;
    for (int axis = 0; axis < 2; axis++) {
        both[axis] = a_rank >= 4 - axis ? a_shape[axis] : 1;
        if (b_rank >= 4 - axis && b_shape[axis] > 1) both[axis] = b_shape[axis];
        if (a_rank >= 4 - axis || b_rank >= 4 - axis) shape[rank++] = both[axis];
    }
    if (a_rank > 1) shape[rank++] = rows;
    if (b_rank > 1) shape[rank++] = columns;
    const snug_tensor *result =
        MAKE(snug_matmul, a.tensor, b.tensor, &(snug_matmul_options){.run = test_run()});
    check_shape(result, rank, shape);
    const snug_tensor *upright =
        b_rank > 1 ? b.tensor : MAKE(snug_reshape, b.tensor, SHAPE(depth, 1));
    const sample all_a =
        inspect(MAKE(snug_broadcast, a.tensor, SHAPE(both[0], both[1], rows, depth)));
    const sample all_b =
        inspect(MAKE(snug_broadcast, upright, SHAPE(both[0], both[1], depth, columns)));
    check_near(result, expect(&all_a, &all_b, both[0] * both[1], rows, depth, columns));
}

static void many_tiny_matrices(void) {
    const sample a = tame_sample(SNUG_I8, SHAPE(4000, 3, 3)),
                 b = tame_sample(SNUG_U4, SHAPE(4000, 3, 2));
    check_near(MAKE(snug_matmul, a.tensor, b.tensor, &(snug_matmul_options){.run = test_run()}),
               expect(&a, &b, 4000, 3, 3, 2));
}

static void nan_and_infinity_reach_their_own_sums_alone(void) {
    static const snug_type types[] = {SNUG_F16, SNUG_F32, SNUG_F64, SNUG_E5M2};
    static const exact specials[] = {NAN, INFINITY, -INFINITY};
    const sizes size = random_sizes();
    const sample a = matrix_of(PICK(types), size.rows, size.depth);
    const sample b = matrix_of(one_in(2) ? SNUG_U1 : SNUG_F32, size.depth, size.columns);
    const exact special = a.layout.type == SNUG_E5M2 ? NAN : PICK(specials);
    set_value(&a, random_in(0, a.count - 1), special);
    check_product(&a, &b);
}

/* ---- Integers at their limits ---- */

static const snug_tensor *filled(snug_type type, exact value, int64_t rows, int64_t columns) {
    return MAKE(snug_broadcast, literal(type, 0, NULL, &value).tensor, SHAPE(rows, columns));
}

static void extreme_bytes_over_a_long_depth_are_exact(void) {
    static const exact values[] = {255, -128};
    const int64_t depth = 70001, side = trial() < 4 ? 1 : trial() < 8 ? 7 : 25;
    const exact x = values[trial() % 2], y = values[trial() / 2 % 2];
    const snug_tensor *result = MAKE(snug_matmul, filled(x > 0 ? SNUG_U8 : SNUG_I8, x, side, depth),
                                     filled(y > 0 ? SNUG_U8 : SNUG_I8, y, depth, side),
                                     &(snug_matmul_options){.run = test_run()});
    const sample expected = inspect(filled(SNUG_I64, x * y * depth, side, side));
    check_values(result, values_of(&expected));
}

/* Products on both sides of the largest whose sums a kernel can keep in 16 bits. */
static void extreme_narrow_integers_are_exact(void) {
    static const struct {
        snug_type type;
        exact value;
    } pairs[][2] = {{{SNUG_UINT(6), 63}, {SNUG_U1, 1}}, {{SNUG_UINT(7), 127}, {SNUG_U1, 1}},
                    {{SNUG_I4, 7}, {SNUG_INT(3), -4}},  {{SNUG_I4, 7}, {SNUG_I4, -8}},
                    {{SNUG_U1, 1}, {SNUG_INT(7), -64}}, {{SNUG_U4, 15}, {SNUG_UINT(3), 7}}};
    const int64_t depth = 2100, side = 25, which = trial() % COUNT_OF(pairs);
    const exact x = pairs[which][0].value, y = pairs[which][1].value;
    const snug_tensor *a = filled(pairs[which][0].type, x, side, depth);
    const snug_tensor *b = filled(pairs[which][1].type, y, depth, side);
    const sample expected = inspect(filled(SNUG_I64, x * y * depth, side, side));
    check_values(MAKE(snug_matmul, a, b, &(snug_matmul_options){.run = test_run()}),
                 values_of(&expected));
}

static const snug_tensor *i64_pair(exact first, exact second) {
    return literal(SNUG_I64, SHAPE(2), VALUES(first, second)).tensor;
}

static void only_the_final_sum_must_fit_i64(void) {
    const snug_matmul_options options = {.run = test_run()};
    const exact top = INT64_MAX, bottom = INT64_MIN;
    check_values(MAKE(snug_matmul, i64_pair(top, top), i64_pair(top, 1 - top), &options),
                 VALUES(top));
    check_values(MAKE(snug_matmul, i64_pair(-top, 1), i64_pair(1, -1), &options), VALUES(bottom));
    REFUSES(SNUG_ERROR_OVERFLOW, snug_matmul, i64_pair(top, 1), i64_pair(1, 1), &options);
    REFUSES(SNUG_ERROR_OVERFLOW, snug_matmul, i64_pair(bottom, 1), i64_pair(1, -1), &options);
    REFUSES(SNUG_ERROR_OVERFLOW, snug_matmul, filled(SNUG_I64, bottom, 1, 4),
            filled(SNUG_I64, bottom, 4, 1), &options); /* 2^128, which 128 bits would take for 0 */
    REFUSES(SNUG_ERROR_OVERFLOW, snug_matmul, filled(SNUG_U64, UINT64_MAX, 1, 1),
            filled(SNUG_U8, 1, 1, 1), &options);
}

/* ---- Into a target ---- */

static sample small_integers(snug_type type, int64_t rows, int64_t columns) {
    const sample matrix = random_sample(type, SHAPE(rows, columns));
    for (int64_t i = 0; i < matrix.count; i++) set_value(&matrix, i, random_in(-2, 3));
    return matrix;
}

/* Small whole values and halves leave nothing to round before the target does. */
static void alpha_and_beta_into_any_target(void) {
    static const double factors[] = {0, 1, 1, -2, 0.5};
    static const snug_type types[] = {SNUG_I4, SNUG_F16, SNUG_I32};
    const sizes size = trial() % 50 ? random_sizes() : (sizes){201, 30, 199};
    const sample a = small_integers(PICK(types), size.rows, size.depth);
    const sample b = small_integers(SNUG_I8, size.depth, size.columns);
    const sample target = small_integers(random_type(), size.rows, size.columns);
    const double alpha = PICK(factors), beta = PICK(factors);
    describe("target", &target);
    note("alpha %g, beta %g", alpha, beta);
    if (beta == 0 && has_nan(target.layout.type)) set_value(&target, 0, NAN);
    const expectation expected = expect_matrix(&a, &b);
    int64_t clipped = 0;
    for (int64_t i = 0; i < target.count; i++) {
        const exact value =
            alpha * expected.sums[i] + (beta == 0 ? 0 : beta * value_at(&target, i));
        clipped += encode(target.layout.type, value, false).clipped;
        expected.sums[i] = rounded(target.layout.type, value);
    }
    const uint8_t *before = snapshot(&target);
    snug_report report;
    OK(snug_matmul_into(alpha, a.tensor, b.tensor, beta, target.tensor,
                        &(snug_matmul_options){.run = test_run(), .report = &report}));
    check_values(target.tensor, expected.sums);
    check_guards(&target, before);
    CHECK(report.clipped == clipped);
}

/* With no report to fill, cuBLAS scales and stores by itself. */
static void alpha_and_beta_into_the_type_of_the_operands(void) {
    static const snug_type types[] = {SNUG_F16, SNUG_BF16, SNUG_F32, SNUG_F64, SNUG_I8};
    const snug_type type = types[trial() % COUNT_OF(types)];
    const sample a = dense_sample(type, SHAPE(28, 16)), stored = dense_sample(type, SHAPE(32, 16));
    const sample target = dense_sample(type == SNUG_I8 ? SNUG_I32 : type, SHAPE(28, 32));
    for (int64_t i = 0; i < target.count; i++) {
        set_value(&a, i % a.count, random_in(-2, 2));
        set_value(&stored, i % stored.count, random_in(-2, 2));
        set_value(&target, i, random_in(-9, 9));
    }
    const sample b = transposed(&stored);
    const double alpha = trial() % 2 ? 1 : 2, beta = 1 - alpha;
    const expectation expected = expect_matrix(&a, &b);
    for (int64_t i = 0; i < target.count; i++)
        expected.sums[i] = alpha * expected.sums[i] + beta * value_at(&target, i);
    OK(snug_matmul_into(alpha, a.tensor, b.tensor, beta, target.tensor,
                        &(snug_matmul_options){.run = test_run()}));
    check_values(target.tensor, expected.sums);
}

static void blocks_of_a_target_may_run_along_any_axis(void) {
    const int axis = trial() % 3, swap[3][3] = {{2, 1, 0}, {0, 2, 1}, {0, 1, 2}};
    const snug_tensor *stored = dense_sample(SNUG_Q8_0, SHAPE(2, 7, 64)).tensor;
    snug_tensor *target = MAKE(snug_transpose, stored, swap[axis]);
    const int64_t *shape = snug_tensor_layout(target)->shape;
    const sample a = tame_sample(SNUG_I4, SHAPE(shape[0], shape[1], 5));
    const sample b = tame_sample(SNUG_E2M1, SHAPE(5, shape[2]));
    const snug_matmul_options options = {.run = test_run()};
    OK(snug_matmul_into(1, a.tensor, b.tensor, 0, target, &options));
    const snug_tensor *floats = MAKE(snug_matmul, a.tensor, b.tensor, &options);
    const sample expected =
        inspect(MAKE(snug_convert, MAKE(snug_transpose, floats, swap[axis]), SNUG_Q8_0, NULL));
    check_values(stored, values_of(&expected));
}

static void a_target_may_be_an_operand(void) {
    const int64_t side = trial() < 3 ? 110 : 5;
    const sample a = small_integers(SNUG_F32, side, side),
                 other = small_integers(SNUG_I8, side, side);
    const sample b = trial() % 3 == 0 ? other : trial() % 3 == 1 ? a : transposed(&a);
    const expectation expected = expect_matrix(&a, &b);
    for (int64_t i = 0; i < a.count; i++) expected.sums[i] += value_at(&a, i);
    OK(snug_matmul_into(1, a.tensor, b.tensor, 1, a.tensor,
                        &(snug_matmul_options){.run = test_run()}));
    check_values(a.tensor, expected.sums);
}

static void a_failure_leaves_the_target_as_it_was(void) {
    const snug_matmul_options options = {.run = test_run()};
    const snug_tensor *ones = filled(SNUG_U8, 1, 2, 1), *one = filled(SNUG_U8, 1, 1, 1);
    const sample target = literal(SNUG_I64, SHAPE(2, 1), VALUES(5, INT64_MAX - 1));
    GIVES(SNUG_ERROR_OVERFLOW, snug_matmul_into(2, ones, one, 1, target.tensor, &options));
    const snug_tensor *holed = literal(SNUG_F32, SHAPE(2, 1), VALUES(1, NAN)).tensor;
    GIVES(SNUG_ERROR_VALUE, snug_matmul_into(1, holed, one, 0, target.tensor, &options));
    check_values(target.tensor, VALUES(5, INT64_MAX - 1));
    OK(snug_matmul_into(1, ones, one, 1, target.tensor, &options));
    check_values(target.tensor, VALUES(6, INT64_MAX));
}

static void unfit_shapes_and_targets_are_refused(void) {
    snug_matmul_options options = {.run = test_run()};
    const snug_tensor *a = dense_sample(SNUG_U8, SHAPE(2, 3)).tensor;
    REFUSES(SNUG_ERROR_SHAPE, snug_matmul, a, dense_sample(SNUG_U8, SHAPE(4, 5)).tensor, &options);
    CHECK(strstr(snug_error(), "[2, 3] and [4, 5]: the summed axes have sizes 3 and 4"));
    CHECK(!strstr(snug_error(), "the other way round"));
    REFUSES(SNUG_ERROR_SHAPE, snug_matmul, a, a, &options);
    CHECK(strstr(snug_error(), "the second operand would fit the other way round"));
    REFUSES(SNUG_ERROR_SHAPE, snug_matmul, dense_sample(SNUG_U8, SHAPE(2, 1, 1)).tensor,
            dense_sample(SNUG_U8, SHAPE(3, 1, 1)).tensor, &options);
    CHECK(strstr(snug_error(), "[2, 1, 1] and [3, 1, 1]"));
    REFUSES(SNUG_ERROR_SHAPE, snug_matmul, a, dense_sample(SNUG_U8, 0, NULL).tensor, &options);
    options.transpose_b = true;
    GIVES(SNUG_ERROR_SHAPE, snug_matmul_into(1, a, a, 0, (snug_tensor *)a, &options));
    GIVES(SNUG_ERROR_READ_ONLY,
          snug_matmul_into(1, a, a, 0, (snug_tensor *)filled(SNUG_F32, 0, 2, 2), &options));
    options.type = SNUG_Q4_K;
    REFUSES(SNUG_ERROR_UNSUPPORTED, snug_matmul, a, filled(SNUG_U8, 1, 256, 3), &options);
}

const test_case matmul_cases[] = {
    CASE(any_type_times_any_type, 250),
    CASE(narrow_integers_are_exact, 150),
    CASE(packed_matrices_on_either_side, 22),
    CASE(large_products, 12),
    CASE(blocks_times_a_few_vectors, 20),
    CASE(long_rows_times_a_vector, 12),
    CASE(scaled_integers_times_a_vector, 40),
    CASE(a_matrix_times_a_vector_is_the_same_on_any_threads, 3),
    CASE(squarish_products_of_narrow_types, 26),
    CASE(a_matrix_times_its_transpose_is_symmetric, 60),
    CASE(the_same_codes_under_another_mapping_are_another_matrix, 20),
    CASE(centred_genotypes_multiply_as_they_lie, 2),
    CASE(batches_broadcast_and_vectors_lose_their_axis, 300),
    CASE(many_tiny_matrices, 2),
    CASE(nan_and_infinity_reach_their_own_sums_alone, 60),
    CASE(extreme_bytes_over_a_long_depth_are_exact, 10),
    CASE(extreme_narrow_integers_are_exact, 6),
    CASE(only_the_final_sum_must_fit_i64, 1),
    CASE(alpha_and_beta_into_any_target, 100),
    CASE(alpha_and_beta_into_the_type_of_the_operands, 10),
    CASE(blocks_of_a_target_may_run_along_any_axis, 6),
    CASE(a_target_may_be_an_operand, 6),
    CASE(a_failure_leaves_the_target_as_it_was, 1),
    CASE(unfit_shapes_and_targets_are_refused, 1),
    {0},
};
