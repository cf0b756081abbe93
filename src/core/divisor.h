/* The greatest common divisor, of strides and of groups. */
#ifndef SNUG_CORE_DIVISOR_H
#define SNUG_CORE_DIVISOR_H

#include "core/base.h"

/* For a >= 0 and b >= 0. */
static inline int64_t snug_common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t remainder = a % b;
        a = b;
        b = remainder;
    }
    return a;
}

#endif
