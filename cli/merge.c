#include "merge.h"

#include <math.h>
#include <string.h>

/* One query's neighbours, from the next to be read or written. */
typedef struct list {
    int64_t *index;
    double *distance;
    int64_t left;
} list;

extent extent_of(const neighbours *found) {
    const snug_layout *layout = snug_tensor_layout(found->indices);
    return (extent){found->starts != NULL, query_count(found), layout->shape[layout->rank - 1]};
}

outcome new_neighbours(extent size, neighbours *made) {
    const int64_t matrix[] = {size.queries, size.places}, starts = size.queries + 1;
    const int64_t *shape = size.is_within ? &size.places : matrix;
    const int rank = size.is_within ? 1 : 2;
    *made = (neighbours){0};
    if (size.is_within)
        TRY(check(snug_tensor_new(NULL, SNUG_I64, 1, &starts, &made->starts), NULL));
    TRY(check(snug_tensor_new(NULL, SNUG_I64, rank, shape, &made->indices), NULL));
    return check(snug_tensor_new(NULL, SNUG_F64, rank, shape, &made->distances), NULL);
}

static list list_at(const neighbours *found, int64_t first, int64_t count) {
    return (list){(int64_t *)snug_tensor_data(found->indices) + first,
                  (double *)snug_tensor_data(found->distances) + first, count};
}

static list list_of(const neighbours *found, int64_t query) {
    int64_t first;
    const int64_t count = neighbours_of(found, query, &first);
    return list_at(found, first, count);
}

void place_neighbours(const neighbours *some, int64_t first_query, const neighbours *all) {
    const list place = list_at(all, first_query * extent_of(all).places, 0);
    memcpy(place.index, snug_tensor_data(some->indices), snug_tensor_bytes(some->indices));
    memcpy(place.distance, snug_tensor_data(some->distances), snug_tensor_bytes(some->distances));
}

static bool comes_first(const list *a, const list *b, snug_metric metric) {
    if (!a->left || !b->left) return a->left;
    if (*a->distance == *b->distance) return *a->index < *b->index;
    return metric == SNUG_DOT ? *a->distance > *b->distance : *a->distance < *b->distance;
}

static void merge_lists(list a, list b, snug_metric metric, list both) {
    for (int64_t place = 0; place < both.left; place++) {
        list *next = comes_first(&a, &b, metric) ? &a : &b;
        both.index[place] = next->left ? *next->index++ : -1;
        both.distance[place] = next->left ? *next->distance++ : INFINITY;
        next->left -= next->left > 0;
    }
}

static void merge_queries(const neighbours *found, const neighbours *more, snug_metric metric,
                          const neighbours *both) {
    const extent size = extent_of(both);
    int64_t *starts = snug_tensor_data(both->starts);
    for (int64_t query = 0, first = 0; query < size.queries; query++) {
        const list a = list_of(found, query), b = list_of(more, query);
        const int64_t places = starts ? a.left + b.left : size.places;
        merge_lists(a, b, metric, list_at(both, first, places));
        first += places;
        if (starts) starts[query + 1] = first;
    }
}

outcome merge_neighbours(neighbours *found, const neighbours *more, snug_metric metric) {
    extent size = extent_of(found);
    if (size.is_within) size.places += extent_of(more).places;
    neighbours both;
    const outcome result = new_neighbours(size, &both);
    if (result == SUCCESS) merge_queries(found, more, metric, &both);
    release_neighbours(found);
    *found = both;
    return result;
}
