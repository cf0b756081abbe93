/* 4 x 4 matrices as transforms of three dimensions. A template: see template.h. */

/* The transform that applies `linear`, then adds `translation`. */
SNUG_FOLDED SNUG_MAT4 SNUG_M4(of_affine)(SNUG_MAT3 linear, SNUG_VEC3 translation) {
    return SNUG_M4(of_columns)(
        SNUG_V4(of_xyz)(linear.column[0], 0), SNUG_V4(of_xyz)(linear.column[1], 0),
        SNUG_V4(of_xyz)(linear.column[2], 0), SNUG_V4(of_xyz)(translation, 1));
}

SNUG_FOLDED SNUG_MAT4 SNUG_M4(of_translation)(SNUG_VEC3 translation) {
    return SNUG_M4(of_affine)(SNUG_M3(identity)(), translation);
}

/* The upper left 3 x 3. */
SNUG_FOLDED SNUG_MAT3 SNUG_M4(linear)(SNUG_MAT4 m) {
    return SNUG_M3(of_columns)(SNUG_V4(xyz)(m.column[0]), SNUG_V4(xyz)(m.column[1]),
                               SNUG_V4(xyz)(m.column[2]));
}

/* The xyz of m (x, y, z, 0). */
SNUG_FOLDED SNUG_VEC3 SNUG_M4(apply_direction)(SNUG_MAT4 m, SNUG_VEC3 direction) {
    return SNUG_M3(apply)(SNUG_M4(linear)(m), direction);
}

/* The xyz of m (x, y, z, 1). */
SNUG_FOLDED SNUG_VEC3 SNUG_M4(apply_point)(SNUG_MAT4 m, SNUG_VEC3 point) {
    return SNUG_V3(add)(SNUG_M4(apply_direction)(m, point), SNUG_V4(xyz)(m.column[3]));
}

/* The same, divided by its w. */
SNUG_FOLDED SNUG_VEC3 SNUG_M4(project_point)(SNUG_MAT4 m, SNUG_VEC3 point) {
    const SNUG_VEC4 image = SNUG_M4(apply)(m, SNUG_V4(of_xyz)(point, 1));
    return SNUG_V3(divide)(SNUG_V4(xyz)(image), SNUG_V3(all)(image.w));
}

/* The inverse transpose of the linear part. Apply it to a normal, then normalise. Fails as
 * inverting does. */
SNUG_FOLDED bool SNUG_M4(for_normals)(SNUG_MAT4 m, SNUG_MAT3 *result) {
    SNUG_MAT3 inverse;
    if (!SNUG_M3(invert)(SNUG_M4(linear)(m), &inverse)) return false;
    *result = SNUG_M3(transpose)(inverse);
    return true;
}
