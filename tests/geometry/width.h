/* The results of one type of component. A template of results.h. */

SNUG_INLINE void OWN(put_number)(SNUG_GLOBAL ENTRY *out, ENTRY value) { *out = value; }
#if !IS_REAL
SNUG_INLINE void OWN(put_bits)(SNUG_GLOBAL ENTRY *out, double value) {
    *out = (int64_t)snug_f64_bits(value);
}
#endif

#define SNUG_N 2
#include "size.h"
#define SNUG_N 3
#include "size.h"
#define SNUG_N 4
#include "size.h"

#if IS_REAL
SNUG_INLINE void OWN(put_quaternion)(SNUG_GLOBAL ENTRY *out, SNUG_QUAT q) {
    out[0] = q.x, out[1] = q.y, out[2] = q.z, out[3] = q.w;
}

SNUG_INLINE SNUG_GLOBAL ENTRY *OWN(quaternions)(const SNUG_SCALAR *in, SNUG_GLOBAL ENTRY *out) {
    const SNUG_QUAT u = SNUG_Q(of)(in[0], in[1], in[2], in[3]);
    const SNUG_QUAT v = SNUG_Q(of)(in[4], in[5], in[6], in[7]);
    const SNUG_MAT4 b = SNUG_M4(of_array)(in + 16);
    const SNUG_VEC3 p = SNUG_V3(of_array)(in + 8);
    const SNUG_SCALAR s = in[32], t = in[33];
    SNUG_QUAT inverse;
    PUT(OWN(put_quaternion), SNUG_Q(zero), );
    PUT(OWN(put_quaternion), SNUG_Q(identity), );
    PUT(OWN(put_quaternion), SNUG_Q(add), u, v);
    PUT(OWN(put_quaternion), SNUG_Q(subtract), u, v);
    PUT(OWN(put_quaternion), SNUG_Q(scale), u, s);
    PUT(OWN(put_quaternion), SNUG_Q(multiply), u, v);
    PUT(OWN(put_quaternion), SNUG_Q(conjugate), u);
    PUT(OWN(put_quaternion), SNUG_Q(negate), u);
    PUT(OWN(put_quaternion), SNUG_Q(normalize), u);
    PUT(OWN(put_quaternion), SNUG_Q(lerp), u, v, t);
    PUT(OWN(put_quaternion), SNUG_Q(slerp), u, v, t);
    PUT(OWN(put_quaternion), SNUG_Q(of_axis_angle), p, s);
    PUT(OWN(put_quaternion), SNUG_Q(of_mat4), b);
    TRY(OWN(put_quaternion), inverse, SNUG_Q(of_vec4)(SNUG_V4(all)(UNTOUCHED)), SNUG_Q(invert), u);
    PUT(OWN(put_number), SNUG_Q(is_negation_of), u, v);
    PUT(OWN(put_number), SNUG_Q(dot), u, v);
    PUT(OWN(put_number), SNUG_Q(magnitude), u);
    PUT(OWN(put_number), SNUG_Q(magnitude_squared), u);
    PUT(OWN(put_number), SNUG_Q(angle), u, v);
    PUT(OWN(put_vector_3), SNUG_Q(rotate), u, p);
    PUT(OWN(put_matrix_4), SNUG_Q(to_mat4), u);
    return out;
}

SNUG_INLINE SNUG_GLOBAL ENTRY *OWN(transforms)(const SNUG_SCALAR *in, SNUG_GLOBAL ENTRY *out) {
    const SNUG_MAT4 b = SNUG_M4(of_array)(in + 16);
    const SNUG_VEC3 p = SNUG_V3(of_array)(in + 8);
    SNUG_MAT3 result;
    PUT(OWN(put_matrix_3), SNUG_M3(of_axis_angle), p, in[32]);
    PUT(OWN(put_matrix_4), SNUG_M4(of_axis_angle), p, in[32]);
    PUT(OWN(put_matrix_4), SNUG_M4(of_translation), p);
    PUT(OWN(put_vector_3), SNUG_M4(apply_point), b, p);
    PUT(OWN(put_vector_3), SNUG_M4(apply_direction), b, p);
    PUT(OWN(put_vector_3), SNUG_M4(project_point), b, p);
    TRY(OWN(put_matrix_3), result, OWN(untouched_3)(), SNUG_M4(for_normals), b);
    return out;
}
#endif

/* Each of these functions gives the first slot that it left free. */
SNUG_INLINE SNUG_GLOBAL ENTRY *OWN(results)(SNUG_GLOBAL const ENTRY *row, SNUG_GLOBAL ENTRY *out) {
    ENTRY in[ARGUMENTS];
    for (int k = 0; k < ARGUMENTS; k++) in[k] = row[k];
    out = OWN(vectors_4)(in, OWN(vectors_3)(in, OWN(vectors_2)(in, out)));
#if IS_REAL
    out = OWN(matrices_4)(in, OWN(matrices_3)(in, OWN(matrices_2)(in, out)));
    out = OWN(transforms)(in, OWN(quaternions)(in, out));
#endif
    return out;
}

#undef SNUG_SCALAR
#undef SNUG_LETTER
#undef ENTRY
#undef IS_REAL
