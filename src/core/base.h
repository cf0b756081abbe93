/* The first include of every source file: it sets what flags may not, since R allows none. */
#ifndef SNUG_CORE_BASE_H
#define SNUG_CORE_BASE_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): POSIX, affinity and huge pages */
#endif

#ifndef _REENTRANT
#define _REENTRANT /* NOLINT(bugprone-reserved-identifier): lgamma_r on macOS */
#endif

/* Contraction would make answers depend on the compiler and the processor. GCC also needs telling
 * to vectorise loops of unknown length at -O2. */
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(__GNUC__)
#pragma GCC optimize("fp-contract=off", "no-trapping-math")
#pragma GCC optimize("tree-vectorize", "vect-cost-model=dynamic")
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "snug needs a little-endian processor"
#endif

#include "snug/snug.h"

/* For a body that is specialised by the constant arguments of its callers. With sanitizers, so many
 * copies would take minutes to compile; without optimising, their dead branches would be warned of.
 */
#if defined(SNUG_SANITIZED) || !defined(__OPTIMIZE__)
#define SNUG_SPECIALISE static inline
#else
#define SNUG_SPECIALISE static inline __attribute__((always_inline))
#endif

/* Before a loop whose iterations share no memory that any writes. */
#ifdef __clang__
#define SNUG_INDEPENDENT_ITERATIONS
#else
#define SNUG_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

#define SNUG_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline int64_t snug_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t snug_max(int64_t a, int64_t b) { return a > b ? a : b; }
/* For a >= 0 and b > 0. */
static inline int64_t snug_divide_up(int64_t a, int64_t b) { return a / b + (a % b != 0); }
static inline int64_t snug_round_up(int64_t a, int64_t b) { return snug_divide_up(a, b) * b; }

#endif
