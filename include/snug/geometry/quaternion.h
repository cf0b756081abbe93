/* Hamilton's quaternions, and the rotations made with them. A template: see template.h.
 *
 * Wherever one stands for a rotation, it is normalised first, and q and -q are the same. */

typedef struct SNUG_QUAT {
    SNUG_SCALAR x, y, z, w;
} SNUG_QUAT;

SNUG_FOLDED SNUG_QUAT SNUG_Q(of)(SNUG_SCALAR x, SNUG_SCALAR y, SNUG_SCALAR z, SNUG_SCALAR w) {
    const SNUG_QUAT q = {x, y, z, w};
    return q;
}

SNUG_FOLDED SNUG_QUAT SNUG_Q(of_vec4)(SNUG_VEC4 v) { return SNUG_Q(of)(v.x, v.y, v.z, v.w); }
SNUG_FOLDED SNUG_VEC4 SNUG_Q(to_vec4)(SNUG_QUAT q) { return SNUG_V4(of)(q.x, q.y, q.z, q.w); }
SNUG_FOLDED SNUG_QUAT SNUG_Q(zero)(void) { return SNUG_Q(of)(0, 0, 0, 0); }
SNUG_FOLDED SNUG_QUAT SNUG_Q(identity)(void) { return SNUG_Q(of)(0, 0, 0, 1); }

/* ---- As 4-vectors ---- */

SNUG_FOLDED SNUG_QUAT SNUG_Q(add)(SNUG_QUAT a, SNUG_QUAT b) {
    return SNUG_Q(of_vec4)(SNUG_V4(add)(SNUG_Q(to_vec4)(a), SNUG_Q(to_vec4)(b)));
}

SNUG_FOLDED SNUG_QUAT SNUG_Q(subtract)(SNUG_QUAT a, SNUG_QUAT b) {
    return SNUG_Q(of_vec4)(SNUG_V4(subtract)(SNUG_Q(to_vec4)(a), SNUG_Q(to_vec4)(b)));
}

SNUG_FOLDED SNUG_QUAT SNUG_Q(scale)(SNUG_QUAT q, SNUG_SCALAR factor) {
    return SNUG_Q(of_vec4)(SNUG_V4(scale)(SNUG_Q(to_vec4)(q), factor));
}

SNUG_FOLDED SNUG_QUAT SNUG_Q(negate)(SNUG_QUAT q) { return SNUG_Q(subtract)(SNUG_Q(zero)(), q); }

SNUG_FOLDED bool SNUG_Q(equal)(SNUG_QUAT a, SNUG_QUAT b) {
    return SNUG_V4(equal)(SNUG_Q(to_vec4)(a), SNUG_Q(to_vec4)(b));
}

SNUG_FOLDED bool SNUG_Q(is_negation_of)(SNUG_QUAT a, SNUG_QUAT b) {
    return SNUG_Q(equal)(a, SNUG_Q(negate)(b));
}

SNUG_FOLDED SNUG_SCALAR SNUG_Q(dot)(SNUG_QUAT a, SNUG_QUAT b) {
    return SNUG_V4(dot)(SNUG_Q(to_vec4)(a), SNUG_Q(to_vec4)(b));
}

SNUG_FOLDED SNUG_SCALAR SNUG_Q(magnitude_squared)(SNUG_QUAT q) { return SNUG_Q(dot)(q, q); }

SNUG_FOLDED SNUG_SCALAR SNUG_Q(magnitude)(SNUG_QUAT q) {
    return SNUG_V4(magnitude)(SNUG_Q(to_vec4)(q));
}

/* Zero stays zero. */
SNUG_FOLDED SNUG_QUAT SNUG_Q(normalize)(SNUG_QUAT q) {
    return SNUG_Q(of_vec4)(SNUG_V4(normalize)(SNUG_Q(to_vec4)(q)));
}

/* Along the straight line, and not normalised. */
SNUG_FOLDED SNUG_QUAT SNUG_Q(lerp)(SNUG_QUAT a, SNUG_QUAT b, SNUG_SCALAR t) {
    return SNUG_Q(of_vec4)(SNUG_V4(lerp)(SNUG_Q(to_vec4)(a), SNUG_Q(to_vec4)(b), t));
}

/* ---- Their own algebra ---- */

/* The product a b, which rotates by b first. */
SNUG_FOLDED SNUG_QUAT SNUG_Q(multiply)(SNUG_QUAT a, SNUG_QUAT b) {
    const SNUG_QUAT n = SNUG_Q(negate)(a);
    /* clang-format off */
    const SNUG_MAT4 times_a = SNUG_M4(of)(a.w, n.z, a.y, a.x,
                                          a.z, a.w, n.x, a.y,
                                          n.y, a.x, a.w, a.z,
                                          n.x, n.y, n.z, a.w);
    /* clang-format on */
    return SNUG_Q(of_vec4)(SNUG_M4(apply)(times_a, SNUG_Q(to_vec4)(b)));
}

SNUG_FOLDED SNUG_QUAT SNUG_Q(conjugate)(SNUG_QUAT q) {
    const SNUG_QUAT n = SNUG_Q(negate)(q);
    return SNUG_Q(of)(n.x, n.y, n.z, q.w);
}

/* Fails for zero, and if the quaternion or its inverse is not finite. */
SNUG_FOLDED bool SNUG_Q(invert)(SNUG_QUAT q, SNUG_QUAT *inverse) {
    const SNUG_SCALAR leveller = SNUG_S(leveller_4)(SNUG_Q(to_vec4)(q));
    const SNUG_VEC4 v = SNUG_Q(to_vec4)(SNUG_Q(scale)(SNUG_Q(conjugate)(q), leveller));
    const SNUG_VEC4 result =
        SNUG_V4(scale)(SNUG_V4(divide)(v, SNUG_V4(all)(SNUG_V4(dot)(v, v))), leveller);
    if (!SNUG_V4(is_finite)(result)) return false;
    *inverse = SNUG_Q(of_vec4)(result);
    return true;
}

/* ---- Rotations ---- */

/* The axis may have any length. About a zero axis, nothing turns. */
SNUG_FOLDED SNUG_QUAT SNUG_Q(of_axis_angle)(SNUG_VEC3 axis, SNUG_SCALAR angle) {
    const bool has_axis = !SNUG_V3(equal)(axis, SNUG_V3(zero)());
    const SNUG_SCALAR halved = SNUG_S(multiply)(angle, has_axis ? 0.5f : 0.0f);
    const SNUG_VEC3 v = SNUG_V3(scale)(SNUG_V3(normalize)(axis), SNUG_R(sin)(halved));
    return SNUG_Q(of)(v.x, v.y, v.z, SNUG_R(cos)(halved));
}

/* Zero is no rotation: it gives NaN here and in the functions below. */
SNUG_FOLDED SNUG_MAT3 SNUG_Q(to_mat3)(SNUG_QUAT rotation) {
    const SNUG_QUAT q = SNUG_Q(scale)(rotation, SNUG_S(leveller_4)(SNUG_Q(to_vec4)(rotation)));
    const SNUG_QUAT s = SNUG_Q(scale)(q, SNUG_R(divide)(2, SNUG_Q(dot)(q, q)));
    const SNUG_SCALAR xy = SNUG_S(multiply)(q.x, s.y), yz = SNUG_S(multiply)(q.y, s.z),
                      zx = SNUG_S(multiply)(q.z, s.x);
    const SNUG_SCALAR xx = SNUG_R(fma)(-q.y, s.y, SNUG_R(fma)(-q.z, s.z, 1)),
                      yy = SNUG_R(fma)(-q.z, s.z, SNUG_R(fma)(-q.x, s.x, 1)),
                      zz = SNUG_R(fma)(-q.x, s.x, SNUG_R(fma)(-q.y, s.y, 1));
    const SNUG_SCALAR minus_w = SNUG_S(negate)(q.w);
    return SNUG_M3(of)(xx, SNUG_R(fma)(minus_w, s.z, xy), SNUG_R(fma)(q.w, s.y, zx),
                       SNUG_R(fma)(q.w, s.z, xy), yy, SNUG_R(fma)(minus_w, s.x, yz),
                       SNUG_R(fma)(minus_w, s.y, zx), SNUG_R(fma)(q.w, s.x, yz), zz);
}

SNUG_FOLDED SNUG_MAT4 SNUG_Q(to_mat4)(SNUG_QUAT q) {
    return SNUG_M4(of_affine)(SNUG_Q(to_mat3)(q), SNUG_V3(zero)());
}

SNUG_FOLDED SNUG_VEC3 SNUG_Q(rotate)(SNUG_QUAT q, SNUG_VEC3 v) {
    return SNUG_M3(apply)(SNUG_Q(to_mat3)(q), v);
}

/* Component by component, which a compiler can vectorise. */
SNUG_FOLDED SNUG_VEC4 SNUG_S(choose)(bool first, SNUG_VEC4 a, SNUG_VEC4 b) {
    return SNUG_V4(of)(first ? a.x : b.x, first ? a.y : b.y, first ? a.z : b.z, first ? a.w : b.w);
}

/* The unit quaternion with w >= 0 of a rotation, whose columns may be scaled. NaN for a matrix that
 * mirrors, flattens or badly shears: its unit columns must span a volume of over 0.9. */
SNUG_FOLDED SNUG_QUAT SNUG_Q(of_mat3)(SNUG_MAT3 m) {
    const SNUG_VEC3 a = SNUG_V3(normalize)(m.column[0]), b = SNUG_V3(normalize)(m.column[1]),
                    c = SNUG_V3(normalize)(m.column[2]);
    const bool is_rotation = SNUG_V3(dot)(a, SNUG_V3(cross)(b, c)) > 0.9f;
    /* Each of these is the quaternion times four times one of its components. The one with the
     * largest such component has lost the least. */
    const SNUG_VEC4 by_x = SNUG_V4(of)(1 + a.x - b.y - c.z, a.y + b.x, c.x + a.z, b.z - c.y),
                    by_y = SNUG_V4(of)(by_x.y, 1 - a.x + b.y - c.z, b.z + c.y, c.x - a.z),
                    by_z = SNUG_V4(of)(by_x.z, by_y.z, 1 - a.x - b.y + c.z, a.y - b.x),
                    by_w = SNUG_V4(of)(by_x.w, by_y.w, by_z.w, 1 + a.x + b.y + c.z);
    const bool is_xy = SNUG_R(greater)(by_x.x, by_y.y) > SNUG_R(greater)(by_z.z, by_w.w);
    const SNUG_VEC4 best = SNUG_S(choose)(is_xy, SNUG_S(choose)(by_x.x > by_y.y, by_x, by_y),
                                          SNUG_S(choose)(by_z.z > by_w.w, by_z, by_w));
    const SNUG_SCALAR sign = best.w < 0 ? -1.0f : 1.0f;
    return SNUG_Q(of_vec4)(
        SNUG_V4(normalize)(SNUG_V4(scale)(best, is_rotation ? sign : SNUG_NO_COMPONENT)));
}

SNUG_FOLDED SNUG_QUAT SNUG_Q(of_mat4)(SNUG_MAT4 m) { return SNUG_Q(of_mat3)(SNUG_M4(linear)(m)); }

SNUG_FOLDED SNUG_MAT3 SNUG_M3(of_axis_angle)(SNUG_VEC3 axis, SNUG_SCALAR angle) {
    return SNUG_Q(to_mat3)(SNUG_Q(of_axis_angle)(axis, angle));
}

SNUG_FOLDED SNUG_MAT4 SNUG_M4(of_axis_angle)(SNUG_VEC3 axis, SNUG_SCALAR angle) {
    return SNUG_Q(to_mat4)(SNUG_Q(of_axis_angle)(axis, angle));
}

/* Unit length, or NaN for zero. */
SNUG_FOLDED SNUG_VEC4 SNUG_S(unit_rotation)(SNUG_QUAT q) {
    const SNUG_VEC4 v = SNUG_Q(to_vec4)(q), levelled = SNUG_V4(scale)(v, SNUG_S(leveller_4)(v));
    return SNUG_V4(divide)(levelled, SNUG_V4(all)(SNUG_S(plain_length_4)(levelled)));
}

/* Whichever of v and -v is nearer to `other`. */
SNUG_FOLDED SNUG_VEC4 SNUG_S(nearer_sign)(SNUG_VEC4 v, SNUG_VEC4 other) {
    return SNUG_V4(scale)(v, SNUG_V4(dot)(v, other) < 0 ? -1.0f : 1.0f);
}

/* The angle of the rotation from a to b, from 0 to pi. */
SNUG_FOLDED SNUG_SCALAR SNUG_Q(angle)(SNUG_QUAT a, SNUG_QUAT b) {
    const SNUG_VEC4 from = SNUG_S(unit_rotation)(a);
    const SNUG_VEC4 to = SNUG_S(nearer_sign)(SNUG_S(unit_rotation)(b), from);
    return SNUG_S(multiply)(4, SNUG_S(half_angle_4)(from, to));
}

/* Turns at a constant rate, the short way, from a at t = 0 to b or -b at 1. Unit length. */
SNUG_FOLDED SNUG_QUAT SNUG_Q(slerp)(SNUG_QUAT a, SNUG_QUAT b, SNUG_SCALAR t) {
    const SNUG_VEC4 from = SNUG_S(unit_rotation)(a);
    const SNUG_VEC4 to = SNUG_S(nearer_sign)(SNUG_S(unit_rotation)(b), from);
    const SNUG_SCALAR halved = SNUG_S(half_angle_4)(from, to);
    /* On an arc this short the weights are already 1 - t and t, and on none they would vanish. */
    const SNUG_SCALAR arc = SNUG_R(greater)(SNUG_S(epsilon)(), halved + halved);
    const SNUG_VEC4 start = SNUG_V4(scale)(from, SNUG_R(sin)(SNUG_R(fma)(-t, arc, arc)));
    const SNUG_VEC4 sum = SNUG_V4(add_scaled)(start, to, SNUG_R(sin)(SNUG_S(multiply)(t, arc)));
    return SNUG_Q(of_vec4)(SNUG_V4(normalize)(sum));
}
