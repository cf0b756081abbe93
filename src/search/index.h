#ifndef SNUG_SEARCH_INDEX_H
#define SNUG_SEARCH_INDEX_H

#include "core/backend.h"

struct snug_index {
    snug_metric metric;
    int64_t dimensions, rows;
    snug_shard *shards;
    int64_t shard_count, shard_capacity;
};

/* A search that is ready but for its collector, and what it borrows. */
typedef struct {
    snug_search search;
    snug_run run;
    snug_tensor *queries, *allowed;
} snug_request;

/* Checks the arguments that every search takes. After a failure there is nothing to close. */
snug_status snug_request_open(snug_request *request, const snug_index *index,
                              const snug_tensor *queries, const snug_search_options *options);
/* Takes the progress from 0 to `share`. */
snug_status snug_request_run(snug_request *request, snug_collector *collector, double share);
void snug_request_close(snug_request *request);

/* Keys are distances, but for the sign of dot products. This turns either into the other. */
static inline double snug_flip_key(snug_metric metric, double key) {
    return metric == SNUG_DOT ? 0 - key : key;
}

#endif
