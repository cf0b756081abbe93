/* Overrides the common codecs with forms that work a vector at a time. Tails, and tiles with a
 * value that is not finite, go to the plain codec. */
#include "cpu/loops/vector_decoders.h"
#include "cpu/loops/vector_encoders.h"

/* clang-format off */
/* X(codec, name of its steps, bits, name of its plain codec) */
#define VECTOR_CODECS(X)                                                                           \
    X(BOOL, bool, 8, bool)                                                                         \
    X(INTEGER_1, integer, 1, small_integers)                                                       \
    X(INTEGER_2, integer, 2, small_integers)                                                       \
    X(INTEGER_4, integer, 4, small_integers)                                                       \
    X(INTEGER_8, integer, 8, small_integers)                                                       \
    X(INTEGER_16, integer, 16, short_integers)                                                     \
    X(F16, f16, 16, f16)                                                                           \
    X(BF16, bf16, 16, bf16)                                                                        \
    X(E2M1, e2m1, 4, E2M1)                                                                         \
    X(E4M3FN, e4m3fn, 8, E4M3FN)                                                                   \
    X(E5M2, e5m2, 8, E5M2)                                                                         \
    X(E8M0, e8m0, 8, E8M0)

/* X(codec, type, elements in a block) */
#define VECTOR_BLOCKS(X)                                                                           \
    X(Q8_0, q8_0, 32) X(Q4_0, q4_0, 32) X(Q4_1, q4_1, 32) X(Q5_0, q5_0, 32) X(Q5_1, q5_1, 32)      \
    X(MXFP4, mxfp4, 32) X(Q4_K, q4_k, 256) X(Q5_K, q5_k, 256) X(Q6_K, q6_k, 256)
/* clang-format on */

#define DECLARE_DECODERS(CODEC)                                                                    \
    static void decode_vector_##CODEC(const snug_type_info *type, const uint8_t *codes,            \
                                      int64_t count, float *values) {                              \
        emit_all_##CODEC(type, codes, count, (sink){values, false});                               \
    }                                                                                              \
    static void decode_past_cache_##CODEC(const snug_type_info *type, const uint8_t *codes,        \
                                          int64_t count, float *values) {                          \
        emit_all_##CODEC(type, codes, count, (sink){values, true});                                \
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
    kernels->codecs[SNUG_CODEC_##CODEC].decode_past_cache = decode_past_cache_##CODEC;
#define FILL_ENCODER(CODEC, ...)                                                                   \
    kernels->codecs[SNUG_CODEC_##CODEC].encode_f32 = encode_vector_##CODEC;

static void fill_vector_codecs(snug_kernels *kernels) {
    VECTOR_CODECS(FILL_DECODERS)
    VECTOR_CODECS(FILL_ENCODER)
    VECTOR_BLOCKS(FILL_DECODERS)
}
