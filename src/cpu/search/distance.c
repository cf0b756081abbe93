#include "cpu/search/distance.h"

#include "core/memory.h"
#include "cpu/bits.h"
#include "cpu/values.h"

/* ---- Reals ---- */

static void measure_for_cosine(snug_operand *operand, int64_t count) {
    double *reals = operand->reals;
    operand->squares = snug_cpu_kernels()->sum_products(reals, reals, count);
    if (!snug_needs_rescaling(operand->squares)) return;
    double largest = 0;
    for (int64_t i = 0; i < count; i++)
        largest = fabs(reals[i]) > largest ? fabs(reals[i]) : largest;
    const int exponent = snug_rescaling_exponent(largest);
    for (int64_t i = 0; i < count; i++) reals[i] = ldexp(reals[i], exponent);
    operand->squares = snug_cpu_kernels()->sum_products(reals, reals, count);
}

static double score_reals(snug_metric metric, const snug_operand *query, const snug_operand *row,
                          int64_t count) {
    const snug_kernels *kernels = snug_cpu_kernels();
    double (*sum)(const double *, const double *, int64_t) = kernels->sum_squared_differences;
    if (metric == SNUG_L1) sum = kernels->sum_absolute_differences;
    if (snug_sums_products(metric)) sum = kernels->sum_products;
    return snug_key_from_sum(metric, sum(query->reals, row->reals, count), query->squares,
                             row->squares);
}

/* ---- Integers too wide for f64 to sum exactly ---- */

static snug_sign_magnitude integer_at(const snug_operand *operand, int64_t i) {
    const uint64_t code = operand->integers[i];
    const snug_kind kind = operand->tensor->type->info.kind;
    return snug_sign_magnitude_of(kind == SNUG_KIND_BOOL ? code != 0 : code,
                                  kind == SNUG_KIND_SIGNED);
}

static double score_integers(snug_metric metric, const snug_operand *query, const snug_operand *row,
                             int64_t count) {
    snug_wide_sums sums = {0};
    for (int64_t i = 0; i < count; i++)
        snug_add_integer_term(metric, integer_at(query, i), integer_at(row, i), &sums);
    return snug_key_from_wide_sums(metric, &sums);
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

/* ---- Loading ---- */

static void load(const snug_search *search, const snug_tensor *tensor, int64_t row, int form,
                 snug_operand *operand) {
    if (operand->tensor == tensor && operand->row == row && operand->form == form) return;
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
    const int form = snug_comparison_for(search, shard->rows);
    snug_operand *decoded = &scorer->rows[row % scorer->cached_rows];
    load(search, search->queries, query, form, &scorer->query);
    load(search, shard->rows, row - shard->first_row, form, decoded);
    if (snug_metric_is_pose(search->metric))
        return snug_cpu_kernels()->poses.key(search, scorer->query.reals, decoded->reals);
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
