/* Chooses the narrowest packing that suits every tensor of a search. */
#include "search/packing.h"

#include "core/error.h"
#include "ops/fetch.h"

#include <math.h>

enum {
    MAX_BYTE_DIMENSIONS = 1 << 16,  /* 255 * 128 * this fits an i32 */
    MAX_FLOAT_DIMENSIONS = 1 << 18, /* beyond it, f32 sums are too rough to screen with */
    MAX_ROW_BITS = 1 << 26
};

static bool has_one_scale_a_row(const snug_tensor *tensor) {
    const snug_mapping *mapping = &tensor->mapping;
    for (int axis = 1; axis < tensor->layout.rank; axis++)
        if (mapping->group[axis] != 0) return false;
    return !mapping->table && !mapping->normalized && !mapping->has_missing;
}

static bool packs_as_bytes(const snug_search *search, const snug_tensor *tensor) {
    const snug_type_info *type = &tensor->type->info, *query_type = &search->queries->type->info;
    if (!snug_type_is_integer(type) || type->bits > 8 || search->dimensions > MAX_BYTE_DIMENSIONS)
        return false;
    if (search->metric == SNUG_L1)
        return !tensor->mapped && (type->lowest < 0) == (query_type->lowest < 0);
    return has_one_scale_a_row(tensor);
}

static bool packs_as_bits(const snug_search *search, const snug_tensor *tensor) {
    const int bits = tensor->type->info.bits;
    return bits == search->queries->type->info.bits && !tensor->mapping.has_missing &&
           search->dimensions * bits <= MAX_ROW_BITS;
}

/* Bytes cannot be centred, so they screen badly far from the origin. The first row is a guide. */
static snug_status check_origin(const snug_tensor *tensor, bool *is_near) {
    const snug_mapping *mapping = &tensor->mapping;
    if (!mapping->offset) return SNUG_OK;
    double scale = 1, offset;
    snug_tally tally;
    if (mapping->scale) SNUG_TRY(snug_fetch(mapping->scale, 0, 1, SNUG_F64, &scale, &tally));
    SNUG_TRY(snug_fetch(mapping->offset, 0, 1, SNUG_F64, &offset, &tally));
    *is_near = !(fabs(offset) > fabs(scale) * (16 << tensor->type->info.bits));
    return SNUG_OK;
}

snug_status snug_choose_packing(snug_search *search) {
    search->packing = SNUG_UNPACKED;
    if (search->dimensions == 0 || search->query_count == 0 || search->candidates) return SNUG_OK;
    if (snug_metric_is_pose(search->metric)) return SNUG_OK;
    bool as_bytes = search->metric != SNUG_HAMMING, as_bits = !as_bytes, integers = true;
    for (int64_t i = -1; i < search->shard_count; i++) {
        const snug_tensor *tensor = i < 0 ? search->queries : search->shards[i].rows;
        as_bytes &= packs_as_bytes(search, tensor);
        if (as_bytes) SNUG_TRY(check_origin(tensor, &as_bytes));
        as_bits &= packs_as_bits(search, tensor);
        integers &= snug_tensor_is_integer(tensor);
        search->needs_f64 |= !snug_tensor_fits_f32(tensor);
    }
    if (as_bits || as_bytes)
        search->packing = as_bits ? SNUG_BITS : SNUG_BYTES;
    else if (search->metric != SNUG_HAMMING && search->dimensions <= MAX_FLOAT_DIMENSIONS)
        search->packing = SNUG_FLOATS;
    search->sums_are_exact = as_bits || (as_bytes && integers);
    return SNUG_OK;
}
