/* The oracle for number formats. It shares no code and no method with the library: floats are
 * decoded from their definition, and rounded by searching for the two neighbours of a value. */
#ifndef SNUG_CONFORMANCE_NUMBER_H
#define SNUG_CONFORMANCE_NUMBER_H

#include "harness.h"

/* Holds every value of every type, and every midpoint between two. */
typedef long double exact;
_Static_assert(LDBL_MANT_DIG >= 64, "the oracles need a long double that holds 64-bit integers");

/* Block types are not among these: block.h has them. */
enum { TYPE_COUNT = 76 };
snug_type nth_type(int n);
/* The types with kernels of their own come up most often. */
snug_type random_type(void);
snug_type random_integer_type(void);
snug_type random_float_type(void);
/* Of 16 bits or more, so with infinity, NaN and NA. */
snug_type random_wide_float_type(void);

const char *name_of(snug_type type);
/* Of an element, or of a block. */
int bits_of(snug_type type);
/* Integers include bool. */
bool is_integer(snug_type type);
bool is_float(snug_type type);
bool is_signed(snug_type type);
bool has_nan(snug_type type);
/* The finite range. */
exact lowest_of(snug_type type);
exact highest_of(snug_type type);
/* A word with its lowest `count` bits set. */
uint64_t low_bits(int count);

exact decode(snug_type type, uint64_t code);

typedef struct {
    uint64_t code;
    bool clipped;
} encoded;
/* Rounds to nearest even or, for an integer type with `truncate`, towards zero. The type must have
 * NaN to be given it. */
encoded encode(snug_type type, exact value, bool truncate);
/* The same, under all the options of a conversion. */
encoded encode_with(snug_type type, exact value, const snug_convert_options *options);
/* What is left of a value that is stored in the type. */
exact rounded(snug_type type, exact value);

/* A float type's non-negative finite values have the codes below this one. */
uint64_t first_code_beyond(snug_type type);
/* Their sizes and, for that code, the size that it would have if the type went on. */
exact magnitude_of(snug_type type, uint64_t code);

/* A value of any magnitude, often at or beside a limit or a rounding boundary of the type. */
exact awkward_value(snug_type type);

/* Equal, or both NaN. */
bool same_value(exact a, exact b);

/* R's missing value: a NaN whose low word is 1954. */
#define NA_BITS UINT64_C(0x7ff00000000007a2)
bool is_na(uint64_t f64_bits);

#endif
