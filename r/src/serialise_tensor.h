/* A tensor as a list of plain R values, and the checked reading of such lists. */
#ifndef SNUG_R_SERIALISE_TENSOR_H
#define SNUG_R_SERIALISE_TENSOR_H

#include "fields.h"

/* Its codes and mapping, packed densely. It has one or two axes. */
SEXP save_tensor(const snug_tensor *tensor);
/* On the CPU, and kept for the call. */
const snug_tensor *restore_tensor(SEXP saved);

#define FAIL_DAMAGED(format, ...) FAIL("this saved snug object is damaged: " format, __VA_ARGS__)

/* A field of that mode and length, or of any length if that is negative. */
SEXP saved_field(SEXP saved, const char *name, SEXPTYPE mode, R_xlen_t length);
const char *saved_string(SEXP saved, const char *name);
bool saved_flag(SEXP saved, const char *name);
snug_type saved_type(SEXP saved, const char *name);

#endif
