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
    snug_packing packing;
    bool needs_f64;                  /* some value does not fit f32 until it has been centred */
    bool sums_are_exact;             /* a pair's sum gives its distance exactly */
    int64_t row_bytes, padded_bytes; /* of a packed row: in use, and in whole lines */
    int64_t words, stride;           /* the same two for a row in a tile, which may be spread */
    double margin;                   /* relative to the size of the operands */
} snug_screen;

/* A packed row or query, whose element is scale * code + offset. */
typedef struct {
    double scale, offset, code_sum;
    double squares; /* of the elements */
    double size;    /* squared, and at least as large as any term that the bound adds up */
} snug_summary;

snug_screen snug_screen_plan(const snug_search *search);

#endif
