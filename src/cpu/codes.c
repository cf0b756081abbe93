#include "cpu/codes.h"

#include "cpu/bits.h"

#include <string.h>

/* Evenly spaced fields. */
typedef struct {
    uint8_t *bytes;
    int64_t position, stride_bits;
} fields;

/* The fields from code `flat` to the end of the walk's last axis, and how many they are. */
static inline fields run_at(const snug_tensor *tensor, int64_t flat, int64_t *count) {
    const snug_walk *walk = &tensor->walk;
    const int last = walk->rank - 1;
    fields run = {tensor->buffer->data, tensor->layout.offset_bits, walk->strides_bits[last]};
    *count = walk->shape[last] - (last > 0 ? flat % walk->shape[last] : flat);
    for (int axis = last; axis > 0; axis--) {
        run.position += flat % walk->shape[axis] * walk->strides_bits[axis];
        flat /= walk->shape[axis];
    }
    run.position += flat * walk->strides_bits[0];
    return run;
}

static bool is_swapped(const snug_tensor *tensor) {
    return tensor->layout.big_endian && tensor->type->info.bits > 8;
}

static inline uint8_t *byte_of(fields run, int64_t i) {
    return run.bytes + ((run.position + i * run.stride_bits) >> 3);
}

SNUG_SPECIALISE void move_elements(fields to, fields from, int64_t count, int size, bool swap) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t code = 0;
        memcpy(&code, byte_of(from, i), size);
        if (swap) code = __builtin_bswap64(code) >> (64 - 8 * size);
        memcpy(byte_of(to, i), &code, size);
    }
}

static void move_whole_bytes(fields to, fields from, int64_t count, int size, bool swap) {
    switch (size) {
    case 1: move_elements(to, from, count, 1, false); break;
    case 2: move_elements(to, from, count, 2, swap); break;
    case 4: move_elements(to, from, count, 4, swap); break;
    case 8: move_elements(to, from, count, 8, swap); break;
    case 3: move_elements(to, from, count, 3, swap); break;
    default: /* blocks */
        for (int64_t i = 0; i < count; i++) memcpy(byte_of(to, i), byte_of(from, i), size);
    }
}

static void move_field(fields to, fields from, int64_t to_shift, int64_t from_shift, int bits) {
    snug_store_bits(to.bytes, to.position + to_shift, bits,
                    snug_load_bits(from.bytes, from.position + from_shift, bits));
}

/* Fields without gaps on either side are one string of bits. */
static void move_string(fields to, fields from, int64_t total_bits) {
    int64_t done = snug_min(-to.position & 7, total_bits);
    if (done > 0) move_field(to, from, 0, 0, (int)done);
    const int64_t whole_bytes = (total_bits - done) / 8;
    uint8_t *restrict target = to.bytes + ((to.position + done) >> 3);
    const uint8_t *restrict source = from.bytes + ((from.position + done) >> 3);
    const int shift = (int)((from.position + done) & 7);
    if (shift == 0)
        memcpy(target, source, whole_bytes);
    else
        for (int64_t i = 0; i < whole_bytes; i++)
            target[i] = (uint8_t)(source[i] >> shift | source[i + 1] << (8 - shift));
    done += whole_bytes * 8;
    if (done < total_bits) move_field(to, from, done, done, (int)(total_bits - done));
}

static void move_fields(fields to, fields from, int64_t count, int bits, bool swap) {
    if (!swap && to.stride_bits == bits && from.stride_bits == bits)
        move_string(to, from, count * bits);
    else if (((bits | to.position | from.position | to.stride_bits | from.stride_bits) & 7) == 0)
        move_whole_bytes(to, from, count, bits / 8, swap);
    else
        for (int64_t i = 0; i < count; i++)
            move_field(to, from, i * to.stride_bits, i * from.stride_bits, bits);
}

SNUG_SPECIALISE void move_codes(const snug_tensor *tensor, int64_t first, int64_t count,
                                uint8_t *dense, bool into_tensor) {
    const int bits = tensor->type->info.bits;
    first = snug_type_codes(&tensor->type->info, first);
    count = snug_type_codes(&tensor->type->info, count);
    for (int64_t done = 0, length; done < count; done += length) {
        const fields run = run_at(tensor, first + done, &length);
        const fields packed = {dense, done * bits, bits};
        length = snug_min(length, count - done);
        move_fields(into_tensor ? run : packed, into_tensor ? packed : run, length, bits,
                    is_swapped(tensor));
    }
}

uint8_t *snug_codes_in_place(const snug_tensor *tensor, int64_t first, int64_t count) {
    const snug_type_info *type = &tensor->type->info;
    if (count == 0 || is_swapped(tensor) || tensor->block_spacing != 1) return NULL;
    int64_t length;
    const fields run = run_at(tensor, snug_type_codes(type, first), &length);
    const bool dense = length >= snug_type_codes(type, count) && run.stride_bits == type->bits;
    return dense && run.position % 8 == 0 ? byte_of(run, 0) : NULL;
}

const uint8_t *snug_codes_block_of(const snug_tensor *tensor, int64_t position, int *place) {
    const snug_type_info *type = &tensor->type->info;
    const int64_t spacing = tensor->block_spacing, along = position / spacing;
    const int64_t block = snug_type_codes(type, along) * spacing + position % spacing;
    int64_t length;
    *place = (int)(along & (type->block_length - 1));
    return byte_of(run_at(tensor, block, &length), 0);
}

void snug_codes_gather(const snug_tensor *tensor, int64_t first, int64_t count, uint8_t *dense) {
    const int64_t total_bits = snug_type_bits(&tensor->type->info, count);
    if (total_bits % 8 != 0) dense[total_bits / 8] = 0;
    move_codes(tensor, first, count, dense, false);
}

const uint8_t *snug_codes_fetch(const snug_tensor *tensor, int64_t first, int64_t count,
                                uint8_t *scratch) {
    const uint8_t *in_place = snug_codes_in_place(tensor, first, count);
    if (in_place) return in_place;
    snug_codes_gather(tensor, first, count, scratch);
    return scratch;
}

void snug_codes_scatter(const snug_tensor *tensor, int64_t first, int64_t count,
                        const uint8_t *dense) {
    move_codes(tensor, first, count, (uint8_t *)dense, true);
}
