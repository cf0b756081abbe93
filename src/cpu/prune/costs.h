/* Rough costs, in cycles of one core, that decide when to prune. They never change a result. */
#ifndef SNUG_CPU_PRUNE_COSTS_H
#define SNUG_CPU_PRUNE_COSTS_H

#include "core/search.h"
#include "cpu/prune/rows.h"

/* Of a pass over the rows, or over their sketches. */
typedef struct {
    double row, pair;
} snug_pass_cost;

snug_pass_cost snug_scan_pass(const snug_search *search);
snug_pass_cost snug_sketch_pass(snug_sketch_lengths lengths);
/* Of taking up a pair that survives the heads, and bounding it by the whole sketches. */
double snug_checking_cost(snug_sketch_lengths lengths);
/* Of keeping one row in a query's list. About a third of those are then met. */
enum { SNUG_LISTING_COST = 60, SNUG_LISTED_PER_MET = 3 };
/* Of meeting one row that the sketches did not rule out. */
double snug_survivor_cost(const snug_search *search);

/* The rows that the search allows. */
int64_t snug_allowed_rows(const snug_search *search);
double snug_scan_cost(const snug_search *search);
/* Whether sketches this long would be clearly quicker than the scan, if they bounded well. */
bool snug_could_prune(const snug_search *search, snug_sketch_lengths lengths);

/* Preparing takes one step of subspace iteration for the trial, and then these. */
enum { SNUG_FITTING_STEPS = 2 };
int64_t snug_trial_sample(int64_t length);
int64_t snug_fitting_sample(const snug_search *search, int64_t length);

/* How much scanning repays preparing sketches of up to this length, and makes it a small loss to
 * try them in vain. */
double snug_sketches_price(const snug_search *search, int64_t length);

#endif
