/* Floats as the shortest text that reads back as the same value. No locale changes it. */
#ifndef SNUG_IO_TABLE_DIGITS_H
#define SNUG_IO_TABLE_DIGITS_H

#include "core/base.h"

enum { SNUG_NUMBER_TEXT_BYTES = 32 };

/* Prints a value that the float type `type` holds, with a point or an exponent unless it is NA,
 * NaN or Inf, and returns the length. `text` has room for SNUG_NUMBER_TEXT_BYTES. */
int snug_print_float(double value, snug_type type, char *text);

#endif
