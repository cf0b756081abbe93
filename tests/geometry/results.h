/* Every operation of snug/geometry.h on one row of arguments, in every dialect, for
 * tests/python/test_geometry.py.
 *
 * A row holds two 4 x 4 matrices a and b, column by column, then the factors s and t. The vectors
 * u, v, p and q are the columns of a. Smaller sizes take the upper left. Each result has a slot,
 * whose last entry tells whether a function that can fail succeeded. Integer rows are of int64_t,
 * and hold doubles as their bits. */
#include "snug/geometry.h"

enum { ARGUMENTS = 34, SLOT = 17, SLOTS = 160, UNTOUCHED = 77 };

#ifndef NOTE_NAME
#define NOTE_NAME(function) (void)0
#endif

/* The first argument of each of these is the kind of result: see the put_ functions. */
#define PUT(kind, function, ...) NOTE_NAME(function), kind(out, function(__VA_ARGS__)), out += SLOT
#define TRY(kind, result, untouched, function, ...)                                                \
    NOTE_NAME(function), (result) = (untouched), out[SLOT - 1] = function(__VA_ARGS__, &(result)), \
                         kind(out, result), out += SLOT

#define OWN(name) SNUG_GEOMETRY_JOIN(name##_, SNUG_LETTER)
#define SIZED(name)                                                                                \
    SNUG_GEOMETRY_JOIN(SNUG_GEOMETRY_JOIN(name##_, SNUG_N), SNUG_GEOMETRY_JOIN(_, SNUG_LETTER))

#define SNUG_SCALAR float
#define SNUG_LETTER f
#define ENTRY float
#define IS_REAL 1
#include "width.h"

#if SNUG_HAS_F64
#define SNUG_SCALAR double
#define SNUG_LETTER d
#define ENTRY double
#define IS_REAL 1
#include "width.h"

#define SNUG_SCALAR int32_t
#define SNUG_LETTER i
#define ENTRY int64_t
#define IS_REAL 0
#include "width.h"

#define SNUG_SCALAR int64_t
#define SNUG_LETTER l
#define ENTRY int64_t
#define IS_REAL 0
#include "width.h"

#define WIDTHS(X) X(f, float) X(d, double) X(i, int64_t) X(l, int64_t)
#else
#define WIDTHS(X) X(f, float)
#endif
