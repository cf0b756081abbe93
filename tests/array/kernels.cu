/* Arrays, codecs and block decoders in device code. None of these may need a stack frame. */
#include "snug/array.h"

SNUG_ARRAY(i4x8, SNUG_I4, 8);
SNUG_ARRAY(e2m1x16, SNUG_E2M1, 16);
SNUG_ARRAY(e3m2x16, SNUG_E3M2, 16);
SNUG_ARRAY(e5m2x64, SNUG_E5M2, 64);
SNUG_ARRAY(flags, SNUG_BOOL, 32);

extern "C" __global__ void index_one_word_at_run_time(i4x8 *arrays, flags *marks, int64_t i) {
    i4x8 own = arrays[threadIdx.x];
    flags marked;
    flags_fill(&marked, true);
    i4x8_reference found;
    if (i4x8_at(&own, i, &found)) {
        i4x8_reference_set(found, i4x8_const_reference_get(i4x8_const_back(&own)) + 1);
        flags_set(&marked, (int)i, false);
    }
    arrays[threadIdx.x] = own;
    marks[threadIdx.x] = marked;
}

extern "C" __global__ void convert_through_floats(const e2m1x16 *from, e3m2x16 *to, float scale) {
    const e2m1x16 source = from[threadIdx.x];
    float values[e2m1x16_ELEMENTS];
    e2m1x16_to_f32(&source, values);
    for (float &value : values) value *= scale;
    e3m2x16 target;
    e3m2x16_from_f32(&target, values);
    to[threadIdx.x] = target;
}

extern "C" __global__ void encode_sixteen_words(const double *values, e5m2x64 *to) {
    e5m2x64 target;
    e5m2x64_from_f64(&target, values);
    to[threadIdx.x] = target;
}

extern "C" __global__ void reverse_with_iterators(e3m2x16 *arrays) {
    const e3m2x16 source = arrays[threadIdx.x];
    e3m2x16 target;
    e3m2x16_clear(&target);
    e3m2x16_reverse_iterator to = e3m2x16_rbegin(&target);
#pragma unroll
    for (e3m2x16_const_iterator from = e3m2x16_const_begin(&source);
         !e3m2x16_const_iterator_equal(from, e3m2x16_const_end(&source));
         from = e3m2x16_const_iterator_next(from), to = e3m2x16_reverse_iterator_next(to))
        e3m2x16_reverse_iterator_set(to, e3m2x16_const_iterator_get(from));
    arrays[threadIdx.x] = target;
}

#define ROUND_KERNEL(constant, name, code_type)                                                    \
    extern "C" __global__ void round_to_##name(float *narrow, const double *wide) {                \
        narrow[threadIdx.x] = snug_##name##_to_f32(snug_##name##_from_f32(narrow[threadIdx.x])) +  \
                              snug_##name##_to_f32(snug_##name##_from_f64(wide[threadIdx.x]));     \
    }
SNUG_NARROW_FLOATS(ROUND_KERNEL)

#define DECODE_KERNEL(type, length)                                                                \
    extern "C" __global__ void decode_##type(const snug_block_##type *blocks, float *values) {     \
        snug_##type##_decode(&blocks[threadIdx.x], &values[threadIdx.x * (length)]);               \
    }
SNUG_BLOCK_TYPES(DECODE_KERNEL)
