/* Every type of one integer width. snug/geometry.h includes this as template.h describes. */

#define SNUG_NO_COMPONENT 0

#define SNUG_N 2
#include "snug/geometry/integer_vector.h"
#undef SNUG_N

#define SNUG_N 3
#include "snug/geometry/integer_vector.h"
#undef SNUG_N

#define SNUG_N 4
#include "snug/geometry/integer_vector.h"
#undef SNUG_N

#undef SNUG_NO_COMPONENT
#undef SNUG_SCALAR
#undef SNUG_LETTER
