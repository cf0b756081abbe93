/* Geometry in batches. Include snug/snug.h for these. */
#ifndef SNUG_API_TRANSFORM_H
#define SNUG_API_TRANSFORM_H

/* A tensor's last axis is a vector, or a quaternion as x, y, z, w. Its last two are a matrix as
 * [row, column], which acts on column vectors. The axes before those broadcast as in NumPy, so one
 * matrix may serve all points. A matrix is 2x2, 3x3 or 4x4, or an affine 2x3 or 3x4 whose last row,
 * (0, ..., 0, 1), is left out. A quaternion that stands for a rotation is normalised first, and
 * zero gives NaN.
 *
 * Operands have any type, layout and mapping, and so do results, block types aside. The compute
 * type is that of a "real" operation in an expression, the formulas are those of snug/geometry.h,
 * and every device gives the same bits.
 *
 * Each call has two forms. One gives a new row-major tensor, and clips as snug_convert does. The
 * other, `_into`, broadcasts to a target that may be, or overlap, any operand. If a value would be
 * clipped (it saturates, or a narrower float makes it infinite), or is a NaN that the target cannot
 * hold, that form fails with SNUG_ERROR_VALUE and writes nothing. It finds out in a pass that
 * stores nothing, which it skips where the types rule both out, as with f32 points and f16 normals.
 * Overflow in the compute type itself gives infinity, and is not clipping. */
typedef struct snug_transform_options {
    snug_run run;
    snug_report *report; /* filled in on success */
    snug_type type;      /* of a new result; by default the compute type */
    /* Every matrix, results too, is [column, row], as an array from OpenGL or snug/geometry.h is.
     */
    bool column_major;
    bool allow_clipping; /* `_into` clips, and the report counts it */
    /* A matrix with no inverse gives NaN, in place of SNUG_ERROR_VALUE with nothing written. */
    bool allow_singular;
    bool allow_partial; /* never make the first pass: a failure may leave the target changed */
    uint64_t reserved[8];
} snug_transform_options;

/* Points of 2, 3 or 4 components. A matrix with one column more than that translates them too. If
 * it is square and its last row is not (0, ..., 0, 1), it is projective: results are divided by w,
 * and a w of 0 gives infinity or NaN. */
snug_status snug_transform_points(const snug_tensor *matrices, const snug_tensor *points,
                                  const snug_transform_options *options, snug_tensor **result);
snug_status snug_transform_points_into(const snug_tensor *matrices, const snug_tensor *points,
                                       snug_tensor *target, const snug_transform_options *options);
/* Normals of 2 or 3 components go through the inverse transpose of the matrix's upper left square
 * of that size, which must have one, and are then normalised. The rest of the matrix is ignored. */
snug_status snug_transform_normals(const snug_tensor *matrices, const snug_tensor *normals,
                                   const snug_transform_options *options, snug_tensor **result);
snug_status snug_transform_normals_into(const snug_tensor *matrices, const snug_tensor *normals,
                                        snug_tensor *target, const snug_transform_options *options);
/* Both, in one pass over memory and in one compute type. The targets have the same leading axes,
 * and may be fields of the same records but not overlap. A failure leaves both as they were. */
snug_status snug_transform_vertices(const snug_tensor *matrices, const snug_tensor *points,
                                    const snug_tensor *normals,
                                    const snug_transform_options *options, snug_tensor **new_points,
                                    snug_tensor **new_normals);
snug_status snug_transform_vertices_into(const snug_tensor *matrices, const snug_tensor *points,
                                         const snug_tensor *normals, snug_tensor *point_target,
                                         snug_tensor *normal_target,
                                         const snug_transform_options *options);

/* a * b, which applies b and then a. The result leaves out its last row if both of them do. */
snug_status snug_compose_matrices(const snug_tensor *a, const snug_tensor *b,
                                  const snug_transform_options *options, snug_tensor **result);
snug_status snug_compose_matrices_into(const snug_tensor *a, const snug_tensor *b,
                                       snug_tensor *target, const snug_transform_options *options);
snug_status snug_invert_matrices(const snug_tensor *matrices, const snug_transform_options *options,
                                 snug_tensor **result);
snug_status snug_invert_matrices_into(const snug_tensor *matrices, snug_tensor *target,
                                      const snug_transform_options *options);

/* Vectors of 2, 3 or 4 components, or quaternions. Zero stays zero, here and among normals. */
snug_status snug_normalize_vectors(const snug_tensor *vectors,
                                   const snug_transform_options *options, snug_tensor **result);
snug_status snug_normalize_vectors_into(const snug_tensor *vectors, snug_tensor *target,
                                        const snug_transform_options *options);
/* Vectors of 3 components. */
snug_status snug_rotate_vectors(const snug_tensor *quaternions, const snug_tensor *vectors,
                                const snug_transform_options *options, snug_tensor **result);
snug_status snug_rotate_vectors_into(const snug_tensor *quaternions, const snug_tensor *vectors,
                                     snug_tensor *target, const snug_transform_options *options);

/* Hamilton's product a * b, which rotates by b and then by a. */
snug_status snug_compose_quaternions(const snug_tensor *a, const snug_tensor *b,
                                     const snug_transform_options *options, snug_tensor **result);
snug_status snug_compose_quaternions_into(const snug_tensor *a, const snug_tensor *b,
                                          snug_tensor *target,
                                          const snug_transform_options *options);
/* From a at 0 to b at 1, along the shorter arc. All the axes of `fractions` broadcast. */
snug_status snug_slerp_quaternions(const snug_tensor *a, const snug_tensor *b,
                                   const snug_tensor *fractions,
                                   const snug_transform_options *options, snug_tensor **result);
snug_status snug_slerp_quaternions_into(const snug_tensor *a, const snug_tensor *b,
                                        const snug_tensor *fractions, snug_tensor *target,
                                        const snug_transform_options *options);
/* The rotation, with w >= 0, in the upper left of each 3x3, 3x4 or 4x4 matrix. Its columns may be
 * scaled. One that mirrors, flattens or badly shears gives NaN. */
snug_status snug_matrices_to_quaternions(const snug_tensor *matrices,
                                         const snug_transform_options *options,
                                         snug_tensor **result);
snug_status snug_matrices_to_quaternions_into(const snug_tensor *matrices, snug_tensor *target,
                                              const snug_transform_options *options);
/* `size` is 3 or 4. A target is 3x3, 3x4 or 4x4. */
snug_status snug_quaternions_to_matrices(const snug_tensor *quaternions, int size,
                                         const snug_transform_options *options,
                                         snug_tensor **result);
snug_status snug_quaternions_to_matrices_into(const snug_tensor *quaternions, snug_tensor *target,
                                              const snug_transform_options *options);

#endif
