/* What each of core/transform_steps.h's steps computes, on every device, in the terms of
 * snug/geometry.h: snug_step_affine_3_f, say. The including file defines SNUG_SLOT_SPACING, how far
 * apart an item's slots lie.
 *
 * A step takes items a, b and c, and fills `result`, which is none of them. It returns false if a
 * matrix has no inverse. */
#ifndef SNUG_CORE_TRANSFORM_FORMULAS_H
#define SNUG_CORE_TRANSFORM_FORMULAS_H

#include "core/transform_steps.h"
#include "snug/geometry.h"

#define SNUG_SLOT(row, column) ((int64_t)((row)*SNUG_ITEM_SIDE + (column)) * SNUG_SLOT_SPACING)
/* snug_step_NAME_3_f, for the size and the type of the template. */
#define SNUG_STEP_OF(name, size)                                                                   \
    SNUG_GEOMETRY_JOIN(SNUG_GEOMETRY_JOIN(snug_step_##name##_, size),                              \
                       SNUG_GEOMETRY_JOIN(_, SNUG_LETTER))
#define SNUG_STEP(name) SNUG_STEP_OF(name, SNUG_N)
#define SNUG_FORMULA(name)                                                                         \
    SNUG_FOLDED bool SNUG_STEP(name)(                                                              \
        const SNUG_SCALAR *a, __attribute__((unused)) const SNUG_SCALAR *b,                        \
        __attribute__((unused)) const SNUG_SCALAR *c, SNUG_SCALAR *result)

#define SNUG_SCALAR float
#define SNUG_LETTER f
#define SNUG_N 2
#include "core/transform_sized.h"
#define SNUG_N 3
#include "core/transform_sized.h"
#define SNUG_N 4
#include "core/transform_sized.h"
#undef SNUG_SCALAR
#undef SNUG_LETTER

#if SNUG_HAS_F64
#define SNUG_SCALAR double
#define SNUG_LETTER d
#define SNUG_N 2
#include "core/transform_sized.h"
#define SNUG_N 3
#include "core/transform_sized.h"
#define SNUG_N 4
#include "core/transform_sized.h"
#undef SNUG_SCALAR
#undef SNUG_LETTER
#endif

#endif
