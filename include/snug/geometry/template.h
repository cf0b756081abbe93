/* The names that the templates of snug/geometry.h are written in. A template is included with
 *
 *   SNUG_SCALAR   the type of a component
 *   SNUG_LETTER   f, d, i or l
 *   SNUG_N        2, 3 or 4, if it has a size
 *
 * and the comments here show float and 3. */
#ifndef SNUG_GEOMETRY_TEMPLATE_H
#define SNUG_GEOMETRY_TEMPLATE_H

#include "snug/target.h"

#define SNUG_GEOMETRY_PASTE(a, b) a##b
#define SNUG_GEOMETRY_JOIN(a, b) SNUG_GEOMETRY_PASTE(a, b)

#define SNUG_VEC_OF(n) SNUG_GEOMETRY_JOIN(SNUG_GEOMETRY_JOIN(snug_vec, n), SNUG_LETTER)
#define SNUG_MAT_OF(n) SNUG_GEOMETRY_JOIN(SNUG_GEOMETRY_JOIN(snug_mat, n), SNUG_LETTER)
#define SNUG_VEC SNUG_VEC_OF(SNUG_N)                         /* snug_vec3f */
#define SNUG_MAT SNUG_MAT_OF(SNUG_N)                         /* snug_mat3f */
#define SNUG_QUAT SNUG_GEOMETRY_JOIN(snug_quat, SNUG_LETTER) /* snug_quatf */
#define SNUG_VEC3 SNUG_VEC_OF(3)
#define SNUG_VEC4 SNUG_VEC_OF(4)
#define SNUG_MAT3 SNUG_MAT_OF(3)
#define SNUG_MAT4 SNUG_MAT_OF(4)

/* Functions of those types: SNUG_V(add) is snug_vec3f_add. */
#define SNUG_V(name) SNUG_GEOMETRY_JOIN(SNUG_VEC, _##name)
#define SNUG_M(name) SNUG_GEOMETRY_JOIN(SNUG_MAT, _##name)
#define SNUG_Q(name) SNUG_GEOMETRY_JOIN(SNUG_QUAT, _##name)
#define SNUG_V3(name) SNUG_GEOMETRY_JOIN(SNUG_VEC3, _##name)
#define SNUG_V4(name) SNUG_GEOMETRY_JOIN(SNUG_VEC4, _##name)
#define SNUG_M3(name) SNUG_GEOMETRY_JOIN(SNUG_MAT3, _##name)
#define SNUG_M4(name) SNUG_GEOMETRY_JOIN(SNUG_MAT4, _##name)

/* Private functions: snug_geometry_add_f of scalars, and snug_geometry_add_3_f of a size. */
#define SNUG_S(name) SNUG_GEOMETRY_JOIN(snug_geometry_##name##_, SNUG_LETTER)
#define SNUG_P(name)                                                                               \
    SNUG_GEOMETRY_JOIN(SNUG_GEOMETRY_JOIN(snug_geometry_##name##_, SNUG_N),                        \
                       SNUG_GEOMETRY_JOIN(_, SNUG_LETTER))
/* From snug/math.h: snug_math_fma_f32. */
#define SNUG_R(name) SNUG_GEOMETRY_JOIN(snug_math_##name, SNUG_WIDTH)

/* The first SNUG_N of four things. */
#define SNUG_FIRST_2(a, b, c, d) a, b
#define SNUG_FIRST_3(a, b, c, d) a, b, c
#define SNUG_FIRST_4(a, b, c, d) a, b, c, d
#define SNUG_FIRST_N SNUG_GEOMETRY_JOIN(SNUG_FIRST_, SNUG_N)

/* The vector of a scalar function's results for each component of one, two or three vectors. */
#define SNUG_MAP1(f, a) SNUG_V(of)(SNUG_FIRST_N(f((a).x), f((a).y), f((a).z), f((a).w)))
#define SNUG_MAP2(f, a, b)                                                                         \
    SNUG_V(of)(SNUG_FIRST_N(f((a).x, (b).x), f((a).y, (b).y), f((a).z, (b).z), f((a).w, (b).w)))
#define SNUG_MAP3(f, a, b, c)                                                                      \
    SNUG_V(of)                                                                                     \
    (SNUG_FIRST_N(f((a).x, (b).x, (c).x), f((a).y, (b).y, (c).y), f((a).z, (b).z, (c).z),          \
                  f((a).w, (b).w, (c).w)))

/* Unrolled, a loop's indices are constants, so that values stay in registers. */
#if defined(__clang__) || SNUG_TARGET == SNUG_TARGET_CUDA_DEVICE
#define SNUG_UNROLLED _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define SNUG_UNROLLED _Pragma("GCC unroll 8")
#else
#define SNUG_UNROLLED
#endif
/* NOLINTNEXTLINE(bugprone-macro-parentheses): declares its argument */
#define SNUG_EACH(i) SNUG_UNROLLED for (int i = 0; i < SNUG_N; i++)

#endif
