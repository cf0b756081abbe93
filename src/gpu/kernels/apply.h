/* Each operation on one element. The exact ones are the CPU's own formulas, and the functions that
 * snug does not own are the device's. */
#ifndef SNUG_GPU_KERNELS_APPLY_H
#define SNUG_GPU_KERNELS_APPLY_H

#include "gpu/kernels/dialect.h"

#include "core/operators.h"
#include "gpu/kernels/step_form.h"
#include "snug/math.h"
#if SNUG_HAS_F64
#include "core/special.h"
#endif

/* clang-format off */
/* The numbers of snug_op. */
enum {
    OP_ADD = 1, OP_SUBTRACT, OP_MULTIPLY, OP_DIVIDE, OP_FLOOR_DIVIDE, OP_REMAINDER, OP_POWER,
    OP_NEGATE, OP_ABS, OP_SIGN, OP_MINIMUM, OP_MAXIMUM, OP_CLAMP, OP_FMA, OP_SELECT, OP_FLOOR,
    OP_CEIL, OP_TRUNC, OP_ROUND, OP_EQUAL, OP_NOT_EQUAL, OP_LESS, OP_LESS_EQUAL, OP_GREATER,
    OP_GREATER_EQUAL, OP_AND, OP_OR, OP_XOR, OP_NOT, OP_IS_NAN, OP_IS_MISSING, OP_IS_INFINITE,
    OP_IS_FINITE, OP_SQRT, OP_SIN, OP_COS, OP_ASIN, OP_ACOS, OP_ATAN, OP_ATAN2, OP_TAN, OP_SINPI,
    OP_COSPI, OP_TANPI, OP_SINH, OP_COSH, OP_TANH, OP_ASINH, OP_ACOSH, OP_ATANH, OP_EXP, OP_EXPM1,
    OP_LOG, OP_LOG1P, OP_LOG2, OP_LOG10, OP_GAMMA, OP_LGAMMA, OP_DIGAMMA, OP_TRIGAMMA,
    OP_ROUND_DIGITS, OP_SIGNIF
};

#define KEEPING_NA(function) a != a ? a : function(a)
#define KEEPING_EITHER_NA(function) a != a ? a : b != b ? b : function(a, b)

#define FLOAT_FUNCTIONS(X)                                                                         \
    SNUG_FLOAT_OPERATORS(X)                                                                        \
    X(SQRT, sqrt(a)) X(SIN, snug_sin(a)) X(COS, snug_cos(a)) X(ASIN, snug_asin(a))                 \
    X(ACOS, snug_acos(a)) X(ATAN, snug_atan(a)) X(ATAN2, snug_atan2(a, b))                         \
    X(FAST_SIN, snug_fast_sin(a)) X(FAST_COS, snug_fast_cos(a))                                    \
    X(POWER, a != a && b != 0 ? a : b != b && a != 1 ? b : pow(a, b))                              \
    X(TAN, KEEPING_NA(tan)) X(SINH, KEEPING_NA(sinh)) X(COSH, KEEPING_NA(cosh))                    \
    X(TANH, KEEPING_NA(tanh)) X(ASINH, KEEPING_NA(asinh)) X(ACOSH, KEEPING_NA(acosh))              \
    X(ATANH, KEEPING_NA(atanh)) X(EXP, KEEPING_NA(exp)) X(EXPM1, KEEPING_NA(expm1))                \
    X(LOG, KEEPING_NA(log)) X(LOG1P, KEEPING_NA(log1p)) X(LOG2, KEEPING_NA(log2))                  \
    X(LOG10, KEEPING_NA(log10)) X(GAMMA, KEEPING_NA(tgamma)) X(LGAMMA, KEEPING_NA(lgamma))

/* These are computed in f64 whatever the operands. */
#define SPECIAL_FUNCTIONS(X)                                                                       \
    X(FLOOR_DIVIDE, KEEPING_EITHER_NA(snug_floor_divide))                                          \
    X(REMAINDER, KEEPING_EITHER_NA(snug_remainder))                                                \
    X(SINPI, KEEPING_NA(snug_sinpi)) X(COSPI, KEEPING_NA(snug_cospi))                              \
    X(TANPI, KEEPING_NA(snug_tanpi)) X(DIGAMMA, KEEPING_NA(snug_digamma))                          \
    X(TRIGAMMA, KEEPING_NA(snug_trigamma)) X(SIGNIF, KEEPING_EITHER_NA(snug_signif))               \
    X(ROUND_DIGITS, KEEPING_EITHER_NA(snug_round_digits))
/* clang-format on */

/* Each operation has a function from the bits of its operands, such as ADD_f32. */
#define DEFINE_OPERATION(name, result, type, from_bits, value)                                     \
    INLINED result name(uint64_t first, uint64_t second, uint64_t third) {                         \
        const type a = from_bits(first), b = from_bits(second), c = from_bits(third);              \
        return value;                                                                              \
    }
#define DEFINE_I64(OP, value) DEFINE_OPERATION(OP##_i64, snug_checked, int64_t, (int64_t), value)
#define DEFINE_F32(OP, value)                                                                      \
    DEFINE_OPERATION(OP##_f32, uint64_t, float, as_f32, snug_f32_bits(value))
#define DEFINE_F64(OP, value)                                                                      \
    DEFINE_OPERATION(OP##_f64, uint64_t, double, as_f64, snug_f64_bits(value))
#define DEFINE_F32_BY_F64(OP, value)                                                               \
    DEFINE_OPERATION(OP##_f32, uint64_t, double, widened, snug_f32_bits(snug_f32_from_f64(value)))

INLINED float as_f32(uint64_t bits) { return snug_f32_from_bits((uint32_t)bits); }

SNUG_INTEGER_OPERATORS(DEFINE_I64)
FLOAT_FUNCTIONS(DEFINE_F32)
DEFINE_F32(IS_MISSING, snug_f32_is_na(a) ? 1 : 0)

#if SNUG_HAS_F64
INLINED double as_f64(uint64_t bits) { return snug_f64_from_bits(bits); }
INLINED double widened(uint64_t bits) { return snug_f32_to_f64(as_f32(bits)); }

FLOAT_FUNCTIONS(DEFINE_F64)
DEFINE_F64(IS_MISSING, snug_f64_is_na(a) ? 1 : 0)
SPECIAL_FUNCTIONS(DEFINE_F64)
SPECIAL_FUNCTIONS(DEFINE_F32_BY_F64)
#endif

/* ---- By number, for a general kernel. Its launch has refused what needs an absent f64. ---- */

#if !SPECIALISED
/* clang-format off */
#define CASE_I64(OP, value) case OP_##OP: return OP##_i64(a, b, c);
#define CASE_F32(OP, value) case OP_##OP: return OP##_f32(a, b, c);
#define CASE_F64(OP, value) case OP_##OP: return OP##_f64(a, b, c);
/* clang-format on */

NOT_INLINED snug_checked apply_i64(int op, uint64_t a, uint64_t b, uint64_t c) {
    switch (op) { SNUG_INTEGER_OPERATORS(CASE_I64) }
    return snug_exact(0);
}

NOT_INLINED uint64_t apply_f64(int op, uint64_t a, uint64_t b, uint64_t c) {
#if SNUG_HAS_F64
    switch (op) { FLOAT_FUNCTIONS(CASE_F64) SPECIAL_FUNCTIONS(CASE_F64) CASE_F64(IS_MISSING, ) }
#endif
    return 0;
}

NOT_INLINED uint64_t apply_f32(int op, uint64_t a, uint64_t b, uint64_t c) {
    switch (op) { FLOAT_FUNCTIONS(CASE_F32) CASE_F32(IS_MISSING, ) }
#if SNUG_HAS_F64
    const uint64_t special = apply_f64(op, snug_f64_bits(widened(a)), snug_f64_bits(widened(b)), 0);
    return snug_f32_bits(snug_f32_from_f64(as_f64(special)));
#else
    return 0;
#endif
}
#endif

#endif
