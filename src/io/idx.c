/* IDX, the format of the MNIST data sets: two zeros, a type, a rank, 32-bit sizes, then the data.
 * Everything is big-endian. */
#include "io/formats.h"

enum { MAGIC_BYTES = 4, SIZE_BYTES = 4 };

static snug_type type_of(uint8_t code) {
    switch (code) {
    case 0x08: return SNUG_U8;
    case 0x09: return SNUG_I8;
    case 0x0B: return SNUG_I16;
    case 0x0C: return SNUG_I32;
    case 0x0D: return SNUG_F32;
    case 0x0E: return SNUG_F64;
    default: return SNUG_NO_TYPE;
    }
}

bool snug_idx_recognise(snug_bytes start) {
    return start.size >= MAGIC_BYTES && start.data[0] == 0 && start.data[1] == 0 &&
           type_of(start.data[2]) != SNUG_NO_TYPE;
}

snug_status snug_idx_read(snug_file *file) {
    const snug_bytes bytes = snug_bytes_of(file->buffer);
    if (!snug_idx_recognise(bytes)) return SNUG_FAIL(SNUG_ERROR_FORMAT, "not an IDX file");
    snug_listing listing = {
        .layout = {.type = type_of(bytes.data[2]), .rank = bytes.data[3], .big_endian = true}};
    SNUG_TRY(snug_check_file_rank(listing.layout.rank));

    int64_t at = MAGIC_BYTES;
    for (int axis = 0; axis < listing.layout.rank; axis++, at += SIZE_BYTES) {
        if (at + SIZE_BYTES > bytes.size)
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "the IDX header is truncated");
        const uint32_t swapped = (uint32_t)snug_little_endian(bytes.data + at, SIZE_BYTES);
        listing.layout.shape[axis] = __builtin_bswap32(swapped);
    }
    SNUG_TRY(snug_listing_place(&listing, at, bytes.size - at));
    return snug_file_list(file, "", "", &listing);
}
