/* From summaries to the terms of the bound. For elements scale * code + offset,
 *
 *   q . r = q.scale * r.scale * sum + r.offset * (q.scale * q.code_sum) + q.offset * total(r)
 *
 * and each metric is a function of the row, plus one of the query, plus a multiple of that. The
 * margin splits likewise, since |q| |r| <= (|q|^2 + |r|^2) / 2. */
#ifndef SNUG_CPU_SEARCH_BOUND_H
#define SNUG_CPU_SEARCH_BOUND_H

#include "cpu/search/distance.h"
#include "cpu/search/screen.h"

/* Between these, f32 neither overflows nor loses more to underflow than the margin allows for. */
static const double LEAST_SQUARE = 0x1p-100, GREATEST_SQUARE = 0x1p100;

static inline bool can_be_bounded(snug_metric metric, const snug_summary *side) {
    const double scale_squared = side->scale * side->scale;
    if (!(side->size <= GREATEST_SQUARE && scale_squared <= GREATEST_SQUARE)) return false;
    if (scale_squared < LEAST_SQUARE && side->scale != 0) return false;
    return metric != SNUG_COSINE || side->squares >= LEAST_SQUARE + side->size * 0x1p-30;
}

static inline double floored_size(const snug_summary *side) { return side->size + LEAST_SQUARE; }

/* What one side adds to the distance, less its share of the margin. */
static inline double own_part(const snug_screen *screen, const snug_summary *side) {
    switch (screen->search->metric) {
    case SNUG_L2:
    case SNUG_SQEUCLIDEAN: return side->squares - screen->margin * floored_size(side);
    case SNUG_L1: return side->code_sum - screen->margin * sqrt(floored_size(side));
    case SNUG_COSINE: return 0.5 - screen->margin * side->size / side->squares;
    default: return 0;
    }
}

static inline double total(const snug_screen *screen, const snug_summary *side) {
    return side->scale * side->code_sum + (double)screen->search->dimensions * side->offset;
}

static inline snug_row_terms snug_row_terms_of(const snug_screen *screen, const snug_summary *row) {
    const snug_metric metric = screen->search->metric;
    if (metric == SNUG_HAMMING) return (snug_row_terms){.product = 1};
    if (!can_be_bounded(metric, row)) return (snug_row_terms){.bias = NAN};
    double bias = own_part(screen, row), weight = -2;
    if (metric == SNUG_L1) return (snug_row_terms){.bias = (float)bias, .product = -2};
    if (metric == SNUG_COSINE) weight = -1 / sqrt(row->squares);
    if (metric == SNUG_DOT) weight = -1, bias = -screen->margin * sqrt(floored_size(row));
    return (snug_row_terms){(float)bias, (float)(weight * row->scale),
                            (float)(weight * row->offset), (float)(weight * total(screen, row))};
}

/* Dot products are screened per unit of query, which leaves their margin to the row alone. */
static inline double query_weight(snug_metric metric, const snug_summary *query) {
    if (metric == SNUG_DOT) return 1 / sqrt(floored_size(query));
    return metric == SNUG_COSINE ? 1 / sqrt(query->squares) : 1;
}

static inline void snug_set_query_terms(const snug_screen *screen, const snug_summary *query,
                                        snug_panel_terms *terms, int lane) {
    const snug_metric metric = screen->search->metric;
    const double weight = can_be_bounded(metric, query) ? query_weight(metric, query) : NAN;
    terms->product[lane] = (float)(weight * query->scale);
    terms->first[lane] = (float)(weight * query->scale * query->code_sum);
    terms->second[lane] = (float)(weight * query->offset);
}

/* A pair whose key is at most `limit` has a bound that is at most the lane's. */
static inline void snug_set_query_limit(const snug_screen *screen, const snug_summary *query,
                                        double limit, snug_panel_terms *terms, int lane) {
    const snug_metric metric = screen->search->metric;
    if (metric == SNUG_L2) limit *= limit;
    if (metric == SNUG_DOT) limit *= query_weight(metric, query);
    const double rest = limit - own_part(screen, query);
    terms->limit[lane] = (float)(rest + fabs(rest) * 0x1p-22); /* so that it rounds upwards */
}

/* What a screen kernel decides, for one pair. */
static inline bool snug_survives(snug_row_terms row, const snug_panel_terms *terms, int lane,
                                 float sum) {
    const float bound = row.bias + row.first * terms->first[lane] +
                        row.second * terms->second[lane] +
                        row.product * (sum * terms->product[lane]);
    return !(bound > terms->limit[lane]);
}

/* The pair's key, where sums_are_exact. All of these are integers below 2^53. */
static inline double snug_exact_key(const snug_screen *screen, const snug_summary *query,
                                    const snug_summary *row, double sum) {
    const snug_metric metric = screen->search->metric;
    if (metric == SNUG_HAMMING) return sum;
    if (metric == SNUG_L1) return query->code_sum + row->code_sum - 2 * sum;
    sum += row->offset * query->code_sum + query->offset * total(screen, row);
    if (metric == SNUG_L2 || metric == SNUG_SQEUCLIDEAN)
        sum = query->squares + row->squares - 2 * sum;
    return snug_key_from_sum(metric, sum, query->squares, row->squares);
}

#endif
