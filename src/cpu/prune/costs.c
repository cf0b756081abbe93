#include "cpu/prune/costs.h"

#include "cpu/codes.h"
#include "cpu/prune/trial.h"
#include "cpu/search/screen.h"

/* ---- Searching ---- */

/* A tile is about as quick as it is wide. */
static double word_cost(const snug_product *product) { return 1.6 / product->queries; }

static double pair_cost(const snug_product *product, int64_t words) {
    enum { SCREEN_WORDS = 8 };
    return (double)(words + SCREEN_WORDS) * word_cost(product);
}

/* Of bringing a row from memory and decoding it. The first shard is a guide. */
static double reading_cost(const snug_search *search, bool is_next_in_order) {
    const snug_tensor *rows = search->shards[0].rows;
    const double count = (double)search->dimensions;
    const double bytes = (double)snug_type_bits(&rows->type->info, search->dimensions) / 8;
    if (!snug_codes_in_place(rows, 0, search->dimensions))
        return count * (is_next_in_order ? 2 : 16);
    return bytes / 5 + (rows->type->info.bits == 8 && !rows->mapped ? 0 : count / 8);
}

snug_pass_cost snug_scan_pass(const snug_search *search) {
    const snug_screen screen = snug_screen_plan(search);
    return (snug_pass_cost){30 + reading_cost(search, true),
                            pair_cost(screen.product, screen.words)};
}

snug_pass_cost snug_sketch_pass(snug_sketch_lengths lengths) {
    const snug_product *product = &snug_cpu_kernels()->products[SNUG_BYTE_DOT];
    return (snug_pass_cost){(double)snug_sketch_bytes(lengths) / 5,
                            pair_cost(product, lengths.head / (product->spread_row ? 2 : 4))};
}

double snug_checking_cost(snug_sketch_lengths lengths) { return 30 + (double)lengths.tail / 4; }

double snug_survivor_cost(const snug_search *search) {
    return 300 + 1.5 * reading_cost(search, false);
}

int64_t snug_allowed_rows(const snug_search *search) {
    if (!search->allowed) return search->row_count;
    int64_t count = 0;
    for (int64_t byte = 0; byte < search->row_count / 8; byte++)
        count += __builtin_popcount(search->allowed[byte]);
    return count + search->row_count % 8;
}

static double pass_total(snug_pass_cost pass, int64_t rows, int64_t queries) {
    return (double)rows * (pass.row + pass.pair * (double)queries);
}

double snug_scan_cost(const snug_search *search) {
    return pass_total(snug_scan_pass(search), snug_allowed_rows(search), search->query_count);
}

/* Of `length` dot products with a point. */
static double projecting_cost(const snug_search *search, int64_t length) {
    return (double)(search->dimensions * length) *
           word_cost(&snug_cpu_kernels()->products[SNUG_FLOAT_DOT]);
}

static double sketching_cost(const snug_search *search, int64_t length) {
    return projecting_cost(search, length) + reading_cost(search, true) +
           (double)(2 * search->dimensions + 4 * length);
}

bool snug_could_prune(const snug_search *search, snug_sketch_lengths lengths) {
    const int64_t length = lengths.head + lengths.tail;
    const int64_t rows = snug_allowed_rows(search);
    const int64_t lanes =
        snug_round_up(search->query_count, snug_cpu_kernels()->products[SNUG_BYTE_DOT].queries);
    const double least_survivors = 16 + 8 * (double)search->k;
    const double each_query =
        sketching_cost(search, length) + least_survivors * snug_survivor_cost(search);
    const double setting_up = 2e4 + 16 * projecting_cost(search, length);
    return setting_up + pass_total(snug_sketch_pass(lengths), rows, lanes) +
               each_query * (double)search->query_count <
           0.7 * pass_total(snug_scan_pass(search), rows, search->query_count);
}

/* ---- Preparing ---- */

int64_t snug_trial_sample(int64_t length) { return snug_round_up(3 * length, SNUG_POINTS_AT_ONCE); }

int64_t snug_fitting_sample(const snug_search *search, int64_t length) {
    return snug_min(24 * length, snug_max(search->row_count / 16, 4 * length));
}

/* Gram-Schmidt has no tiles, and one thread. */
static double step_cost(const snug_search *search, int64_t length, int64_t sample) {
    return (double)sample * (2 * sketching_cost(search, length) + reading_cost(search, false)) +
           (double)length * (8 * projecting_cost(search, length) + 60 * (double)length);
}

double snug_sketches_price(const snug_search *search, int64_t length) {
    const double trial = 1e6 + step_cost(search, length, 0) +
                         step_cost(search, length, snug_trial_sample(length) + SNUG_TRIAL_ROWS);
    const double rest =
        (SNUG_FITTING_STEPS + 1) * step_cost(search, length, snug_fitting_sample(search, length)) +
        (double)search->row_count * sketching_cost(search, length);
    return fmax(20 * trial, 2 * (trial + rest));
}
