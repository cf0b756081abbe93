/* Packs rows and queries as a screen wants them. */
#ifndef SNUG_CPU_SEARCH_PACK_H
#define SNUG_CPU_SEARCH_PACK_H

#include "cpu/search/screen.h"

enum { SNUG_MAX_STREAM_ROWS = 128 };

/* One thread's room for packing. Floats are packed relative to the centre, so that rounding errors
 * follow the spread of the data and not its distance from the origin. */
typedef struct {
    const snug_screen *screen;
    uint8_t *unspread;
    double *centre;             /* taken from values that need f64 */
    float *narrow_centre;       /* taken from the others */
    const snug_tensor *latest;  /* whose rows were last streamed */
    const uint8_t *latest_rows; /* where they are, if each is whole bytes and follows the last */
} snug_packer;

snug_status snug_packer_init(snug_packer *packer, const snug_screen *screen);
void snug_packer_free(snug_packer *packer);
/* On the median of three queries, which one outlier cannot move. */
void snug_packer_centre_on(snug_packer *packer, const int64_t samples[3]);

/* Each fills `stride` aligned words, whose padding must be zero already. */
snug_summary snug_pack_query(snug_packer *packer, int64_t query, bool for_tiles, int32_t *words);
snug_summary snug_pack_row(snug_packer *packer, const snug_tensor *rows, int64_t row,
                           int32_t *words);

/* `count` rows from `row` on, where they lie or else packed into `scratch`, which has room
 * for them and a line more. Sets the scale and the offset of each one's summary. */
snug_stream snug_pack_stream(snug_packer *packer, const snug_tensor *rows, int64_t row,
                             int64_t count, uint8_t *scratch, snug_summary *summaries);

/* Has a stream ask for this row meanwhile, and not for those that follow its own. */
void snug_stream_ask_for(snug_stream *stream, snug_packer *packer, const snug_tensor *rows,
                         int64_t row);

/* Completes a summary that has its scale and offset. */
static inline void snug_summarise(const snug_screen *screen, snug_moments codes,
                                  snug_summary *summary) {
    snug_complete_summary(&screen->bound, codes.sum, codes.squares, summary);
    if (screen->search->metric == SNUG_L1) summary->size = codes.magnitudes * codes.magnitudes;
}

#endif
