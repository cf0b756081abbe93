/* How a format's reader checks sizes and lists what it finds. */
#include "io/file.h"

#include "core/memory.h"
#include "core/type.h"

#include <stdatomic.h>

static char *copy_text(const char *text) { return snug_alloc_text(text, strlen(text)); }

snug_status snug_check_tensor_count(int64_t count) {
    if (count <= SNUG_MAX_FILE_TENSORS) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "%lld tensors are more than the limit of %d",
                     (long long)count, SNUG_MAX_FILE_TENSORS);
}

snug_status snug_check_file_rank(int64_t rank) {
    if (rank <= SNUG_MAX_RANK) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the rank is above the limit of %d", SNUG_MAX_RANK);
}

snug_status snug_check_nesting(int64_t depth) {
    if (depth <= SNUG_MAX_NESTING) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the header nests deeper than the limit of %d",
                     SNUG_MAX_NESTING);
}

snug_status snug_dense_bits(int bits, int rank, const int64_t *shape, int64_t *total) {
    *total = bits;
    for (int axis = 0; axis < rank; axis++)
        if (__builtin_mul_overflow(*total, shape[axis], total))
            return SNUG_FAIL(SNUG_ERROR_SHAPE, "the size of shape %s overflows",
                             snug_shape_text(rank, shape).text);
    return SNUG_OK;
}

snug_status snug_dense_bytes(const snug_layout *layout, int block_length, int bits,
                             int64_t *bytes) {
    int64_t blocks[SNUG_MAX_RANK], total_bits;
    memcpy(blocks, layout->shape, sizeof blocks);
    const int64_t row = layout->rank > 0 ? blocks[layout->rank - 1] : 1;
    if (row % block_length != 0)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "rows of %lld are not whole blocks of %d",
                         (long long)row, block_length);
    if (layout->rank > 0) blocks[layout->rank - 1] /= block_length;
    SNUG_TRY(snug_dense_bits(bits, layout->rank, blocks, &total_bits));
    *bytes = snug_divide_up(total_bits, 8);
    return SNUG_OK;
}

snug_status snug_check_data_bytes(const char *type_name, const snug_layout *layout, int64_t needed,
                                  int64_t size) {
    if (needed == size) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s: %s %s takes %lld bytes, but there are %lld",
                     size < needed ? "truncated data" : "too much data", snug_show(type_name).text,
                     snug_shape_text(layout->rank, layout->shape).text, (long long)needed,
                     (long long)size);
}

snug_status snug_listing_place(snug_listing *listing, int64_t offset, int64_t size) {
    const snug_layout claim = listing->layout;
    const snug_type_info *type = snug_type_describe(claim.type);
    SNUG_TRY(snug_dense_bytes(&claim, type->block_length, type->bits, &listing->bytes));
    SNUG_TRY(snug_check_data_bytes(type->name, &claim, listing->bytes, size));
    SNUG_TRY(snug_layout_dense(claim.type, claim.rank, claim.shape, &listing->layout));
    listing->layout.offset_bits = 8 * offset;
    listing->layout.big_endian = claim.big_endian && type->bits > 8 && type->block_length == 1;
    return SNUG_OK;
}

snug_status snug_file_list(snug_file *file, const char *name, const char *file_type,
                           const snug_listing *listing) {
    SNUG_TRY(snug_check_tensor_count(file->count + 1));
    snug_file_item *items = snug_grow(file->items, &file->capacity, file->count + 1, sizeof *items);
    if (!items) return SNUG_ERROR_MEMORY;
    file->items = items;

    const snug_type_info *type = snug_type_describe(listing->layout.type);
    snug_file_item *item = &items[file->count++];
    item->listing = *listing;
    atomic_init(&item->inflated, NULL);
    if (listing->tensor) snug_tensor_retain(listing->tensor);
    item->entry =
        (snug_entry){.name = copy_text(name),
                     .type_name = copy_text(type ? type->name : file_type),
                     .problem = listing->problem,
                     .type = listing->layout.type,
                     .rank = listing->layout.rank,
                     .bytes = listing->bytes,
                     .has_mapping = listing->tensor && snug_tensor_mapping(listing->tensor)};
    memcpy(item->entry.shape, listing->layout.shape, sizeof item->entry.shape);
    return item->entry.name && item->entry.type_name ? SNUG_OK : SNUG_ERROR_MEMORY;
}

static snug_status list_finished(snug_file *file, const char *name, const snug_tensor *tensor) {
    const snug_listing listing = {.layout = *snug_tensor_layout(tensor),
                                  .tensor = (snug_tensor *)tensor,
                                  .bytes = snug_tensor_bytes(tensor)};
    return snug_file_list(file, name, "", &listing);
}

snug_status snug_file_list_tensor(snug_file *file, const snug_tensor *tensor) {
    return list_finished(file, "", tensor);
}

snug_status snug_file_list_view(snug_file *file, const char *name, const char *part_of,
                                const snug_buffer *buffer, const snug_layout *layout) {
    snug_tensor *view;
    SNUG_TRY(snug_tensor_view(buffer, layout, &view));
    const snug_status status = list_finished(file, name, view);
    snug_tensor_release(view);
    if (status != SNUG_OK || !part_of) return status;
    snug_entry *entry = &file->items[file->count - 1].entry;
    entry->part_of = copy_text(part_of);
    return entry->part_of ? SNUG_OK : SNUG_ERROR_MEMORY;
}

snug_status snug_file_add_metadata(snug_file *file, const char *key, const char *value) {
    snug_metadata *pairs = snug_grow(file->metadata, &file->metadata_capacity,
                                     file->metadata_count + 1, sizeof *pairs);
    if (!pairs) return SNUG_ERROR_MEMORY;
    file->metadata = pairs;
    snug_metadata *pair = &pairs[file->metadata_count++];
    *pair = (snug_metadata){.key = copy_text(key), .value = value ? copy_text(value) : NULL};
    return pair->key && (pair->value || !value) ? SNUG_OK : SNUG_ERROR_MEMORY;
}
