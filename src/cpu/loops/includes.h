/* What the loops need. A file of kernels includes this before it names its instruction set, so
 * that no shared inline function is compiled for that set alone. */
#ifndef SNUG_CPU_LOOPS_INCLUDES_H
#define SNUG_CPU_LOOPS_INCLUDES_H

#include "cpu/kernels.h"

#include "cpu/bits.h"
#include "snug/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

#endif
