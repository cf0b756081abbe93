/* Small vectors, matrices and quaternions, with the same bits in C, C++, CUDA and OpenCL C.
 * Header-only. docs/geometry.md lists the operations.
 *
 *                      float                  double                 int32_t        int64_t
 *   {x, y, z, w}       snug_vec2f, 3f, 4f     snug_vec2d, 3d, 4d     snug_vec2i..   snug_vec2l..
 *   {column[N]}        snug_mat2f, 3f, 4f     snug_mat2d, 3d, 4d
 *   {x, y, z, w}       snug_quatf             snug_quatd
 *
 * A function is named after its type: snug_vec3f_add(a, b). Types have no padding, and are passed
 * by value. Vectors are columns, rotations are right-handed, and angles are in radians. A function
 * that can fail returns whether it succeeded, and writes its last argument only then.
 *
 * Equal bits need what snug/math.h needs. On x86, speed needs -mfma. */
#ifndef SNUG_GEOMETRY_H
#define SNUG_GEOMETRY_H

#include "snug/geometry/template.h"
#include "snug/math.h"

#define SNUG_SCALAR float
#define SNUG_LETTER f
#define SNUG_WIDTH _f32
#define SNUG_WORD uint32_t
#define SNUG_PRECISION 24
#include "snug/geometry/real.h"

#if SNUG_HAS_F64
#define SNUG_SCALAR double
#define SNUG_LETTER d
#define SNUG_WIDTH _f64
#define SNUG_WORD uint64_t
#define SNUG_PRECISION 53
#include "snug/geometry/real.h"
#endif

#include "snug/geometry/int320.h"

#define SNUG_SCALAR int32_t
#define SNUG_LETTER i
#include "snug/geometry/integer.h"

#define SNUG_SCALAR int64_t
#define SNUG_LETTER l
#include "snug/geometry/integer.h"

#include "snug/geometry/spaces.h"

#endif
