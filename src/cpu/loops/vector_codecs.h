/* Overrides the common codecs with forms that work a vector at a time. Tails, and tiles with a
 * value that is not finite, go to the plain codec. */
#include "cpu/loops/vector_decoders.h"
#include "cpu/loops/vector_encoders.h"

#define DECLARE_DECODERS(CODEC)                                                                    \
    static void decode_vector_##CODEC(const snug_type_info *type, const uint8_t *codes,            \
                                      int64_t count, float *values) {                              \
        emit_all_##CODEC(type, codes, count, (sink){.values = values});                            \
    }                                                                                              \
    static void decode_past_cache_##CODEC(const snug_type_info *type, const uint8_t *codes,        \
                                          int64_t count, float *values) {                          \
        emit_all_##CODEC(type, codes, count, (sink){.values = values, .past_cache = true});        \
    }

#define DECLARE_VECTOR_CODEC(CODEC, steps, bits, plain)                                            \
    SNUG_SPECIALISE void emit_all_##CODEC(const snug_type_info *type, const uint8_t *codes,        \
                                          int64_t count, sink out) {                               \
        decode_vectors(steps##_values, bits, decode_##plain, type, codes, count, out);             \
    }                                                                                              \
    static void encode_vector_##CODEC(const snug_type_info *type, const float *values,             \
                                      int64_t count, uint8_t *codes, snug_tally *tally) {          \
        encode_vectors(steps##_codes, bits, encode_##plain, type, values, count, codes, tally);    \
    }                                                                                              \
    DECLARE_DECODERS(CODEC)
VECTOR_CODECS(DECLARE_VECTOR_CODEC)

#define DECLARE_VECTOR_BLOCK(CODEC, name, length)                                                  \
    SNUG_SPECIALISE void emit_all_##CODEC(const snug_type_info *type, const uint8_t *codes,        \
                                          int64_t count, sink out) {                               \
        (void)type;                                                                                \
        for (int64_t done = 0; done < count; done += (length), codes += sizeof(snug_block_##name)) \
            prefetch_ahead(codes), emit_##name((const snug_block_##name *)codes, out, done);       \
    }                                                                                              \
    DECLARE_DECODERS(CODEC)
VECTOR_BLOCKS(DECLARE_VECTOR_BLOCK)

#define FILL_DECODERS(CODEC, ...)                                                                  \
    kernels->codecs[SNUG_CODEC_##CODEC].decode_f32 = decode_vector_##CODEC;                        \
    kernels->codecs[SNUG_CODEC_##CODEC].decode_past_cache =                                        \
        STORES_PAST_CACHE ? decode_past_cache_##CODEC : NULL;
#define FILL_ENCODER(CODEC, ...)                                                                   \
    kernels->codecs[SNUG_CODEC_##CODEC].encode_f32 = encode_vector_##CODEC;

static void fill_vector_codecs(snug_kernels *kernels) {
    VECTOR_CODECS(FILL_DECODERS)
    VECTOR_CODECS(FILL_ENCODER)
    VECTOR_BLOCKS(FILL_DECODERS)
}
