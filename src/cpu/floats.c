#include "cpu/floats.h"

#include "cpu/codes.h"

enum { UNCACHED_ELEMENTS = 4 << 20 };

/* Where an f32 tensor's values can be used as an array; else NULL. */
static float *floats_in_place(const snug_tensor *tensor, int64_t first, int64_t count) {
    if (tensor->layout.type != SNUG_F32 || tensor->mapped) return NULL;
    void *values = snug_codes_in_place(tensor, first, count);
    return (uintptr_t)values % sizeof(float) == 0 ? values : NULL;
}

/* A large target bypasses the caches, which saves reading its old bytes. */
static bool bypasses_caches(const snug_transfer *transfer, const void *place) {
    return transfer->count >= UNCACHED_ELEMENTS && (uintptr_t)place % 16 == 0 &&
           snug_cpu_kernels()->fence_stores;
}

static void decode_into(const snug_transfer *transfer, int64_t first, int64_t count,
                        float *values) {
    const snug_kernels *kernels = snug_cpu_kernels();
    const snug_tensor *source = transfer->source;
    const snug_type_info *type = &source->type->info;
    const snug_codec *codec = &kernels->codecs[source->type->codec];
    const bool may_bypass = bypasses_caches(transfer, values) && codec->decode_past_cache &&
                            !source->mapped && (first | count) % type->block_length == 0;
    const uint8_t *codes = may_bypass ? snug_codes_in_place(source, first, count) : NULL;
    if (!codes) {
        snug_read_f32(source, first, count, values);
        return;
    }
    for (int64_t done = 0; done < count; done += SNUG_TILE)
        codec->decode_past_cache(type, codes + snug_type_bits(type, done) / 8,
                                 snug_min(SNUG_TILE, count - done), values + done);
    kernels->fence_stores();
}

/* `count` is whole tiles, so each starts as well aligned as the first. */
static void encode_from(const snug_transfer *transfer, const float *values, int64_t count,
                        uint8_t *codes, snug_encoder *encoder) {
    const snug_kernels *kernels = snug_cpu_kernels();
    const snug_type_info *type = &transfer->target->type->info;
    const int64_t tile_bytes = snug_type_bits(type, SNUG_TILE) / 8;
    const bool bypass = bypasses_caches(transfer, codes);
    snug_tile scratch;
    for (int64_t done = 0; done < count; done += SNUG_TILE, codes += tile_bytes) {
        encoder->codec->encode_f32(type, values + done, SNUG_TILE, bypass ? scratch.bytes : codes,
                                   &encoder->tally);
        if (bypass) kernels->copy_past_cache(codes, scratch.bytes, tile_bytes);
    }
    if (bypass) kernels->fence_stores();
}

int64_t snug_transfer_floats(const snug_transfer *transfer, int64_t from, int64_t to,
                             snug_encoder *encoder) {
    const snug_tensor *source = transfer->source, *target = transfer->target;
    const int64_t source_first = transfer->source_first + from,
                  target_first = transfer->target_first + from;
    if (transfer->dry_run || transfer->cuts) return from;
    float *decoded = floats_in_place(target, target_first, to - from);
    if (decoded && snug_tensor_fits_f32(source)) {
        decode_into(transfer, source_first, to - from, decoded);
        return to;
    }
    const int64_t count = (to - from) / SNUG_TILE * SNUG_TILE;
    const float *values = floats_in_place(source, source_first, count);
    if (!values || target->mapped || encoder->truncate || !encoder->codec->encode_f32) return from;
    uint8_t *codes = snug_codes_in_place(target, target_first, count);
    if (!codes) return from;
    encode_from(transfer, values, count, codes, encoder);
    return from + count;
}
