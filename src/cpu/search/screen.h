/* Screening: a cheap lower bound on each distance, so that few pairs need scoring exactly.
 *
 * Rows and queries are packed as floats, bytes or bits, and a product kernel sums over each pair.
 * That sum and a summary of each side give the distance to within a margin that covers every
 * rounding on the way. docs/search.md derives it. */
#ifndef SNUG_CPU_SEARCH_SCREEN_H
#define SNUG_CPU_SEARCH_SCREEN_H

#include "cpu/kernels.h"

/* How one search is screened. */
typedef struct {
    const snug_search *search;
    const snug_kernels *kernels;
    const snug_product *product; /* NULL if no screen applies */
    enum { SNUG_FLOATS, SNUG_BYTES, SNUG_BITS } packing;
    bool needs_f64;        /* some value does not fit f32 until it has been centred */
    bool sums_are_exact;   /* a pair's sum gives its distance exactly */
    int64_t packed_bytes;  /* of a row, in whole lines, before the kernel spreads it */
    int64_t words, stride; /* of a row after that: in use, and in whole lines */
    double margin;         /* relative to the size of the operands */
} snug_screen;

/* A packed row or query, whose element is scale * code + offset. */
typedef struct {
    double scale, offset, code_sum;
    double squares; /* of the elements */
    double size;    /* squared, and at least as large as any term that the bound adds up */
} snug_summary;

/* One thread's room for packing. Floats are packed relative to the centre, so that rounding errors
 * follow the spread of the data and not its distance from the origin. */
typedef struct {
    double *centre, *wide;
    float *narrow_centre;
    uint8_t *unspread;
} snug_packer;

/* ---- pack.c ---- */

snug_screen snug_screen_plan(const snug_search *search);

snug_status snug_packer_init(snug_packer *packer, const snug_screen *screen);
void snug_packer_free(snug_packer *packer);
void snug_packer_centre_on(snug_packer *packer, const snug_screen *screen, int64_t first_query,
                           int64_t queries);

/* Each fills `stride` aligned words. */
snug_summary snug_pack_query(snug_packer *packer, const snug_screen *screen, int64_t query,
                             int32_t *words);
snug_summary snug_pack_row(snug_packer *packer, const snug_screen *screen, const snug_tensor *rows,
                           int64_t row, int32_t *words);

/* ---- bound.c ---- */

double snug_screen_margin(const snug_screen *screen);
snug_row_terms snug_row_terms_of(const snug_screen *screen, const snug_summary *row);
/* Both fill in one lane. A pair whose key is at most `limit` has a bound at most the lane's. */
void snug_set_query_terms(const snug_screen *screen, const snug_summary *query,
                          snug_panel_terms *terms, int lane);
void snug_set_query_limit(const snug_screen *screen, const snug_summary *query, double limit,
                          snug_panel_terms *terms, int lane);

/* What the screen kernel decides, for one pair. */
static inline bool snug_survives(const snug_row_terms *row, const snug_panel_terms *terms, int lane,
                                 float sum) {
    const float bound = row->bias + row->first * terms->first[lane] +
                        row->second * terms->second[lane] +
                        row->product * (sum * terms->product[lane]);
    return !(bound > terms->limit[lane]);
}

/* The pair's key, where sums_are_exact. */
double snug_exact_key(const snug_screen *screen, const snug_summary *query, const snug_summary *row,
                      double sum);

#endif
