#include "cpu/search/distance.h"

#include "core/memory.h"
#include "cpu/bits.h"
#include "cpu/values.h"

/* ---- Reals ---- */

/* Cosine ignores length, so a row whose squares would leave f64's range is scaled into it. */
static void measure_for_cosine(snug_operand *operand, int64_t count) {
    double *reals = operand->reals;
    operand->squares = snug_cpu_kernels()->sum_products(reals, reals, count);
    if (!(operand->squares < 0x1p-500 || operand->squares > 0x1p500)) return;
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fabs(reals[i]) > largest ? fabs(reals[i]) : largest;
    if (largest == 0 || isinf(largest)) return;
    const int exponent = ilogb(largest);
    for (int64_t i = 0; i < count; i++) reals[i] = ldexp(reals[i], -exponent);
    operand->squares = snug_cpu_kernels()->sum_products(reals, reals, count);
}

static double score_reals(snug_metric metric, const snug_operand *query, const snug_operand *row,
                          int64_t count) {
    const snug_kernels *kernels = snug_cpu_kernels();
    double (*sum)(const double *, const double *, int64_t) = kernels->sum_squared_differences;
    if (metric == SNUG_L1) sum = kernels->sum_absolute_differences;
    if (metric == SNUG_DOT || metric == SNUG_COSINE) sum = kernels->sum_products;
    return snug_key_from_sum(metric, sum(query->reals, row->reals, count), query->squares,
                             row->squares);
}

/* ---- Integers too wide for f64 to sum exactly ---- */

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

/* 192 bits, in two's complement. */
typedef struct {
    uint128 low;
    int64_t high;
} wide_sum;

static uint128 magnitude(int128 value) { return (uint128)(value < 0 ? -value : value); }

/* Both factors are below 2^64 in magnitude, or one is 1. */
static void add_product(wide_sum *sum, int128 a, int128 b) {
    const uint128 product = magnitude(a) * magnitude(b);
    if ((a < 0) == (b < 0))
        sum->high += __builtin_add_overflow(sum->low, product, &sum->low);
    else
        sum->high -= __builtin_sub_overflow(sum->low, product, &sum->low);
}

static double round_sum(wide_sum sum) {
    const bool negative = sum.high < 0;
    if (negative) sum = (wide_sum){-sum.low, ~sum.high + (sum.low == 0)};
    /* The lowest 64 bits lie below the rounding point, so only whether they are zero matters. */
    const uint128 top = (uint128)sum.high << 64 | sum.low >> 64 | ((uint64_t)sum.low != 0);
    const double rounded = sum.high ? (double)top * 0x1p64 : (double)sum.low;
    return negative ? -rounded : rounded;
}

static int128 integer_at(const snug_operand *operand, int64_t i) {
    const uint64_t code = operand->integers[i];
    const snug_kind kind = operand->tensor->type->info.kind;
    if (kind == SNUG_KIND_SIGNED) return (int64_t)code;
    return kind == SNUG_KIND_BOOL ? code != 0 : code;
}

static double score_integers(snug_metric metric, const snug_operand *query, const snug_operand *row,
                             int64_t count) {
    wide_sum sum = {0}, query_squares = {0}, row_squares = {0};
    for (int64_t i = 0; i < count; i++) {
        const int128 a = integer_at(query, i), b = integer_at(row, i);
        if (metric == SNUG_L1) {
            add_product(&sum, (int128)magnitude(a - b), 1);
        } else if (metric == SNUG_DOT || metric == SNUG_COSINE) {
            add_product(&sum, a, b);
            add_product(&query_squares, a, a);
            add_product(&row_squares, b, b);
        } else { /* (a - b)^2, in parts that each fit 128 bits */
            add_product(&sum, a, a);
            add_product(&sum, b, b);
            add_product(&sum, -a, b);
            add_product(&sum, -a, b);
        }
    }
    return snug_key_from_sum(metric, round_sum(sum), round_sum(query_squares),
                             round_sum(row_squares));
}

/* ---- Codes ---- */

static double score_codes(const snug_operand *query, const snug_operand *row, int64_t count) {
    if (query->missing || row->missing) return NAN;
    const uint64_t compared =
        snug_low_bits((int)snug_max(query->tensor->type->info.bits, row->tensor->type->info.bits));
    int64_t differing = 0;
    for (int64_t i = 0; i < count; i++)
        differing += __builtin_popcountll((query->integers[i] ^ row->integers[i]) & compared);
    return (double)differing;
}

/* ---- Choosing and loading ---- */

static int form_for(const snug_search *search, const snug_tensor *rows) {
    if (search->metric == SNUG_HAMMING) return SNUG_AS_CODES;
    if (!snug_tensor_is_integer(rows) || !snug_tensor_is_integer(search->queries))
        return SNUG_AS_REALS;
    const int64_t term_bits =
        2 * (snug_max(rows->type->precision, search->queries->type->precision) + 1);
    const bool f64_is_exact = term_bits < 53 && search->dimensions <= (int64_t)1
                                                                          << (53 - term_bits);
    return f64_is_exact ? SNUG_AS_REALS : SNUG_AS_INTEGERS;
}

static void load(const snug_search *search, const snug_tensor *tensor, int64_t row, int form,
                 snug_operand *operand) {
    if (operand->tensor == tensor && operand->row == row && (int)operand->form == form) return;
    *operand = (snug_operand){.tensor = tensor, .row = row, .form = form, .reals = operand->reals};
    const int64_t count = search->dimensions;
    if (form == SNUG_AS_REALS) {
        snug_read_f64(tensor, row * count, count, operand->reals);
        if (search->metric == SNUG_COSINE) measure_for_cosine(operand, count);
        return;
    }
    const snug_mapping *mapping = &tensor->mapping;
    snug_read_codes(tensor, row * count, count, operand->integers);
    for (int64_t i = 0; i < count; i++) {
        operand->missing |= mapping->has_missing && operand->integers[i] == mapping->missing_code;
        operand->integers[i] = snug_extend_code(&tensor->type->info, operand->integers[i]);
    }
}

double snug_score(snug_scorer *scorer, int64_t query, const snug_shard *shard, int64_t row) {
    const snug_search *search = scorer->search;
    const int form = form_for(search, shard->rows);
    snug_operand *decoded = &scorer->rows[row % scorer->cached_rows];
    load(search, search->queries, query, form, &scorer->query);
    load(search, shard->rows, row - shard->first_row, form, decoded);
    if (form == SNUG_AS_CODES) return score_codes(&scorer->query, decoded, search->dimensions);
    return (form == SNUG_AS_REALS ? score_reals : score_integers)(search->metric, &scorer->query,
                                                                  decoded, search->dimensions);
}

snug_status snug_scorer_init(snug_scorer *scorer, const snug_search *search) {
    enum { CACHED_ELEMENTS = 16384 };
    const int64_t stride = snug_round_up(search->dimensions + 1, SNUG_LINE_BYTES / sizeof(double));
    const int64_t rows = snug_max(snug_min(CACHED_ELEMENTS / stride, SNUG_MAX_CACHED_ROWS), 1);
    *scorer = (snug_scorer){.search = search, .cached_rows = (int)rows};
    scorer->query.reals = snug_alloc_aligned((rows + 1) * stride, sizeof(double));
    if (!scorer->query.reals) return SNUG_ERROR_MEMORY;
    for (int i = 0; i < rows; i++) scorer->rows[i].reals = scorer->query.reals + (i + 1) * stride;
    return SNUG_OK;
}

void snug_scorer_free(snug_scorer *scorer) { snug_free_aligned(scorer->query.reals); }
