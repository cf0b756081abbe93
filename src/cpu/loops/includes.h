/* What the loops need. A file of kernels includes this before it names its instruction set, so
 * that no shared inline function is compiled for that set alone. */
#ifndef SNUG_CPU_LOOPS_INCLUDES_H
#define SNUG_CPU_LOOPS_INCLUDES_H

/* This pass keeps a second copy of each running sum under another vector type, and spills both. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-tree-pre")
#ifdef __aarch64__ /* this one starts so many loads early that a tile's sums are spilled */
#pragma GCC optimize("no-schedule-insns")
#endif
#endif

#include "cpu/kernels.h"

#include "cpu/bits.h"
#include "snug/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

#endif
