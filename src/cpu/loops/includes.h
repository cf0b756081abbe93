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

/* Before a loop over a tile, whose size is a constant once it is specialised. Given a number, Clang
 * would unroll sooner than that, and leave a smaller tile's loop rolled and its sums in memory. */
#if defined(SNUG_SANITIZED)
#define SNUG_UNROLL_TILE
#elif defined(__clang__)
#define SNUG_UNROLL_TILE _Pragma("clang loop unroll(full)")
#else
#define SNUG_UNROLL_TILE _Pragma("GCC unroll 24")
#endif

#endif
