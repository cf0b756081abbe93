#include "search/radii.h"

#include "core/error.h"
#include "core/memory.h"
#include "ops/fetch.h"

#include <inttypes.h>
#include <math.h>

snug_status snug_radii_as_keys(const snug_search *search, const snug_tensor *radii, double **keys) {
    if (search->goal != SNUG_FIND_NEAREST)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "radii are only for a search of the k nearest rows");
    if (radii->count != search->query_count && radii->count != 1)
        return SNUG_FAIL(
            SNUG_ERROR_SHAPE,
            "the radii have shape %s, but need one value, or one for each of %" PRId64 " queries",
            snug_shape_text(radii->layout.rank, radii->layout.shape).text, search->query_count);
    double *values = *keys = snug_alloc(snug_max(search->query_count, 1), sizeof *values);
    if (!values) return SNUG_ERROR_MEMORY;
    SNUG_TRY(snug_fetch(radii, 0, radii->count, SNUG_F64, values, &(snug_tally){0}));
    for (int64_t query = 0; query < search->query_count; query++) {
        values[query] =
            query < radii->count ? snug_flip_key((int)search->metric, values[query]) : values[0];
        if (isnan(values[query]))
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the radius of query %" PRId64 " is NaN", query);
    }
    return SNUG_OK;
}

static void drop_on_host(const snug_search *search, int64_t *rows, double *distances) {
    for (int64_t i = 0; i < search->query_count * search->k; i++) {
        const double key = snug_flip_key((int)search->metric, distances[i]);
        if (key <= search->farthest_keys[i / search->k]) continue;
        rows[i] = -1;
        distances[i] = INFINITY;
    }
}

snug_status snug_drop_beyond_radii(const snug_search *search, const snug_found *found) {
    snug_tensor *indices = NULL, *distances = NULL;
    snug_status status = snug_move(found->indices, NULL, &indices);
    if (status == SNUG_OK) status = snug_move(found->distances, NULL, &distances);
    if (status == SNUG_OK)
        drop_on_host(search, snug_tensor_data(indices), snug_tensor_data(distances));
    if (status == SNUG_OK && found->indices->buffer->device != &snug_host) {
        status = snug_convert_into(indices, found->indices, NULL);
        if (status == SNUG_OK) status = snug_convert_into(distances, found->distances, NULL);
    }
    snug_tensor_release(indices);
    snug_tensor_release(distances);
    return status;
}
