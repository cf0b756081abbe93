/* Vectors and matrices that are windows on a byte buffer. Header-only, for C, C++ and CUDA, but for
 * the tensor functions, which call the library. docs/records.md has examples.
 *
 *   snug_cursor vertices = snug_cursor_over(bytes, size, 32);
 *   snug_field normal = snug_field_vector(&vertices, 12, SNUG_F16, 3, 0);
 *   snug_cursor_seek(&vertices, 7);
 *   snug_field_set_vec3f(normal, snug_vec3f_of(0, 0, 1));
 *
 * An access that fails writes nothing, in the buffer or in its result. It does not set
 * snug_error(): snug_field_error(field, status) names the cause. */
#ifndef SNUG_RECORD_H
#define SNUG_RECORD_H

/* Each part builds on those before it. */
/* clang-format off */
#include "snug/element.h"
#include "snug/geometry.h"
#include "snug/record/field.h"  /* cursors, fields, and where they lie */
#include "snug/record/codes.h"  /* the bits of a component, and their meaning */
#include "snug/record/access.h" /* getting and setting */
#include "snug/record/tensor.h" /* a field over all records */
#include "snug/record/spaces.h" /* fields that know their space */
/* clang-format on */

#endif
