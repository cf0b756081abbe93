/* The instruction sets of x86-64, as SNUG_TARGET_BEGIN takes them. */
#ifndef SNUG_CPU_X86_TARGET_H
#define SNUG_CPU_X86_TARGET_H

#include "cpu/loops/target.h"

#include <immintrin.h>

#define SNUG_AVX2 "avx2,fma,f16c"
#define SNUG_AVX512 "avx512f,avx512bw,avx512dq,avx512vl,fma,f16c"
#define SNUG_AVX512_VNNI "avx512f,avx512bw,avx512dq,avx512vl,fma,f16c,avx512vnni"
#define SNUG_AVX512_POPCOUNT "avx512f,avx512bw,avx512dq,avx512vl,fma,f16c,avx512vpopcntdq"

#endif
