#include "cpu/prune/rows.h"

#include "core/memory.h"

#include <string.h>

snug_status snug_sketch_rows_init(snug_sketch_rows *rows, snug_sketch_lengths lengths,
                                  int64_t count) {
    rows->heads = snug_alloc_aligned(count, lengths.head);
    rows->terms = snug_alloc_aligned(count, sizeof *rows->terms);
    rows->tails = snug_alloc_aligned(count, snug_tail_bytes(lengths));
    return rows->heads && rows->terms && rows->tails ? SNUG_OK : SNUG_ERROR_MEMORY;
}

void snug_sketch_rows_free(snug_sketch_rows *rows) {
    snug_free_aligned(rows->heads);
    snug_free_aligned(rows->terms);
    snug_free_aligned(rows->tails);
}

void snug_sketch_rows_copy(snug_sketch_lengths lengths, int64_t count,
                           const snug_sketch_rows *source, int64_t from, snug_sketch_rows *target,
                           int64_t to) {
    if (count == 0) return;
    memcpy(target->heads + to * lengths.head, source->heads + from * lengths.head,
           count * lengths.head);
    memcpy(target->terms + to, source->terms + from, count * sizeof *source->terms);
    memcpy(snug_tail_at(target, lengths, to), snug_tail_at(source, lengths, from),
           count * snug_tail_bytes(lengths));
}
