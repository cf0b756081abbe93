/* Floats as the shortest text that reads back as the same value. No locale changes it. */
#ifndef SNUG_IO_TABLE_DIGITS_H
#define SNUG_IO_TABLE_DIGITS_H

#include "core/base.h"

enum { SNUG_NUMBER_TEXT_BYTES = 44 };

/* Prints a value that the float type `type` holds, with a point or an exponent unless it is NA,
 * NaN or Inf. `text` has room for SNUG_NUMBER_TEXT_BYTES. */
void snug_print_float(double value, snug_type type, char *text);

#endif
