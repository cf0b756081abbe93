/* What transform.h needs, to be included before an instruction set is named. */
#ifndef SNUG_CPU_LOOPS_TRANSFORM_INCLUDES_H
#define SNUG_CPU_LOOPS_TRANSFORM_INCLUDES_H

/* This pass turns selections on one condition into paths, which do not vectorise. */
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-thread-jumps")
#endif

#include "cpu/loops/includes.h"

#define SNUG_SLOT_SPACING SNUG_BUNDLE
#include "core/transform_formulas.h"

#endif
