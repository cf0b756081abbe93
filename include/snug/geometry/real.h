/* Every type of one float width. snug/geometry.h includes this as template.h describes, and with
 *
 *   SNUG_WIDTH       _f32 or _f64
 *   SNUG_WORD        the unsigned integer of the float's size
 *   SNUG_PRECISION   the bits of its significand */

#define SNUG_NO_COMPONENT SNUG_R(from_bits)(~(SNUG_WORD)0 >> 1) /* NaN */

#include "snug/geometry/scalar.h"

#define SNUG_N 2
#include "snug/geometry/vector.h"

#include "snug/geometry/matrix.h"
#undef SNUG_N

#define SNUG_N 3
#include "snug/geometry/vector.h"

#include "snug/geometry/matrix.h"
#undef SNUG_N

#define SNUG_N 4
#include "snug/geometry/vector.h"

#include "snug/geometry/matrix.h"
#undef SNUG_N

#include "snug/geometry/affine.h"
#include "snug/geometry/quaternion.h"

#undef SNUG_NO_COMPONENT
#undef SNUG_SCALAR
#undef SNUG_LETTER
#undef SNUG_WIDTH
#undef SNUG_WORD
#undef SNUG_PRECISION
