#include "number.h"

#include "block.h"

/* ---- Types --------------------------------------------------------------------------------- */

/* What follows a float's finite codes. */
typedef enum { NOTHING, ONE_NAN, INFINITY_AND_NANS } top_codes;

/* In the order of snug_type, from SNUG_F16. */
static const struct {
    int bits, exponent_bits, fraction_bits;
    top_codes top;
} float_formats[] = {{16, 5, 10, INFINITY_AND_NANS},
                     {16, 8, 7, INFINITY_AND_NANS},
                     {32, 8, 23, INFINITY_AND_NANS},
                     {64, 11, 52, INFINITY_AND_NANS},
                     {4, 2, 1, NOTHING},
                     {6, 2, 3, NOTHING},
                     {6, 3, 2, NOTHING},
                     {8, 4, 3, ONE_NAN},
                     {8, 5, 2, INFINITY_AND_NANS},
                     {8, 8, 0, ONE_NAN}};
#define FORMAT(type) float_formats[(type)-SNUG_F16]

enum { INTEGER_TYPE_COUNT = 65 };

snug_type nth_type(int n) {
    if (n < 32) return SNUG_UINT(n + 1);
    if (n < 63) return SNUG_INT(n - 30);
    return n == 63 ? SNUG_U64 : (snug_type)(SNUG_I64 + n - 64);
}

snug_type random_integer_type(void) {
    static const snug_type common[] = {SNUG_U1, SNUG_U2,  SNUG_U4,  SNUG_I4,  SNUG_U8, SNUG_U8,
                                       SNUG_I8, SNUG_I16, SNUG_I32, SNUG_U64, SNUG_I64};
    return one_in(3) ? nth_type((int)random_in(0, INTEGER_TYPE_COUNT - 1)) : PICK(common);
}

snug_type random_wide_float_type(void) { return (snug_type)random_in(SNUG_F16, SNUG_F64); }

snug_type random_float_type(void) {
    return one_in(2) ? random_wide_float_type() : (snug_type)random_in(SNUG_E2M1, SNUG_E8M0);
}

snug_type random_type(void) {
    if (one_in(30)) return SNUG_BOOL;
    return random_in(1, 5) <= 2 ? random_float_type() : random_integer_type();
}

const char *name_of(snug_type type) { return snug_type_describe(type)->name; }
bool is_integer(snug_type type) { return type <= SNUG_BOOL; }
bool is_float(snug_type type) { return type >= SNUG_F16 && type <= SNUG_E8M0; }
bool is_signed(snug_type type) { return type >= SNUG_I2 && type <= SNUG_I64; }
bool has_nan(snug_type type) { return is_float(type) && FORMAT(type).top != NOTHING; }

int bits_of(snug_type type) {
    if (is_block(type)) return 8 * block_bytes(type);
    if (is_float(type)) return FORMAT(type).bits;
    if (type == SNUG_BOOL) return 8;
    return is_signed(type) ? (int)type - 64 : (int)type;
}

uint64_t low_bits(int count) {
    CHECK(count > 0 && count <= 64);
    return UINT64_MAX >> (64 - count);
}

/* ---- Floats -------------------------------------------------------------------------------- */

static uint64_t sign_bit(snug_type type) {
    return type == SNUG_E8M0 ? 0 : low_bits(bits_of(type) - 1) + 1;
}

static uint64_t all_but_the_sign(snug_type type) {
    return low_bits(bits_of(type)) ^ sign_bit(type);
}

uint64_t first_code_beyond(snug_type type) {
    switch (FORMAT(type).top) {
    case NOTHING: return all_but_the_sign(type) + 1;
    case ONE_NAN: return all_but_the_sign(type);
    default: return low_bits(FORMAT(type).exponent_bits) << FORMAT(type).fraction_bits;
    }
}

/* ldexpl(1, exponent), remembered because it is slow. */
static exact power_of_two(int exponent) {
    enum { REACH = 1100 };
    static exact powers[2 * REACH];
    exact *power = &powers[REACH + exponent];
    if (*power == 0) *power = ldexpl(1, exponent);
    return *power;
}

exact magnitude_of(snug_type type, uint64_t code) {
    const int width = FORMAT(type).fraction_bits;
    const int bias = (int)low_bits(FORMAT(type).exponent_bits - 1);
    if (type == SNUG_E8M0) return power_of_two((int)code - bias);
    const int exponent = (int)(code >> width);
    const int64_t fraction = (int64_t)(code & low_bits(width));
    if (exponent == 0) return (exact)fraction * power_of_two(1 - bias - width);
    return (exact)(fraction + (INT64_C(1) << width)) * power_of_two(exponent - bias - width);
}

static exact decode_float(snug_type type, uint64_t code) {
    const uint64_t unsigned_code = code & all_but_the_sign(type), beyond = first_code_beyond(type);
    if (unsigned_code >= beyond + (FORMAT(type).top == INFINITY_AND_NANS)) return NAN;
    const exact size = unsigned_code == beyond ? INFINITY : magnitude_of(type, unsigned_code);
    return code & sign_bit(type) ? -size : size;
}

static uint64_t nearest_magnitude(snug_type type, exact size) {
    uint64_t below = 0, above = first_code_beyond(type);
    while (above - below > 1) {
        const uint64_t middle = below + (above - below) / 2;
        *(magnitude_of(type, middle) <= size ? &below : &above) = middle;
    }
    const exact midpoint = (magnitude_of(type, below) + magnitude_of(type, above)) / 2;
    if (size == midpoint) return below % 2 == 0 ? below : above;
    return size < midpoint ? below : above;
}

/* The code of an f32 or f64 that needs no rounding, which saves the search. */
static bool find_native_code(snug_type type, exact value, uint64_t *code) {
    const double wide = (double)value;
    const float narrow = (float)value;
    *code = 0;
    if (type == SNUG_F64 && wide == value) return memcpy(code, &wide, sizeof wide);
    if (type == SNUG_F32 && narrow == value) return memcpy(code, &narrow, sizeof narrow);
    return false;
}

static encoded encode_e8m0(exact value, snug_rounding rounding) {
    if (value < magnitude_of(SNUG_E8M0, 0)) return (encoded){0, true};
    if (isinf(value)) return (encoded){254, true};
    const int exponent = ilogbl(value);
    const exact excess = scalbnl(value, -exponent) - 1;
    const bool up =
        rounding == SNUG_ROUND_NEAREST ? excess >= 0.5 : rounding == SNUG_ROUND_UP && excess > 0;
    return exponent + up > 127 ? (encoded){254, true} : (encoded){exponent + up + 127, false};
}

static encoded encode_float(snug_type type, exact value, const snug_convert_options *options) {
    uint64_t code;
    if (isnan(value)) return (encoded){all_but_the_sign(type), false};
    if (type == SNUG_E8M0) return encode_e8m0(value, options->e8m0_rounding);
    if (find_native_code(type, value, &code)) return (encoded){code, false};
    const uint64_t sign = signbit(value) ? sign_bit(type) : 0;
    code = nearest_magnitude(type, fabsl(value));
    if (code < first_code_beyond(type)) return (encoded){sign | code, false};
    const bool overflows = bits_of(type) > 8 || (options->no_saturation && has_nan(type));
    code = sign | (overflows ? code : code - 1);
    return (encoded){code, decode_float(type, code) != value};
}

/* ---- Any type ------------------------------------------------------------------------------ */

exact highest_of(snug_type type) {
    if (is_float(type)) return magnitude_of(type, first_code_beyond(type) - 1);
    return type == SNUG_BOOL ? 1 : (exact)low_bits(bits_of(type) - is_signed(type));
}

exact lowest_of(snug_type type) {
    if (type == SNUG_E8M0) return magnitude_of(type, 0);
    if (is_float(type)) return -highest_of(type);
    return is_signed(type) ? -highest_of(type) - 1 : 0;
}

exact decode(snug_type type, uint64_t code) {
    if (is_float(type)) return decode_float(type, code);
    if (type == SNUG_BOOL) return code != 0;
    const bool negative = is_signed(type) && code & sign_bit(type);
    return negative ? (exact)code - power_of_two(bits_of(type)) : (exact)code;
}

encoded encode_with(snug_type type, exact value, const snug_convert_options *options) {
    CHECK(!isnan(value) || has_nan(type));
    if (is_float(type)) return encode_float(type, value, options);
    if (type == SNUG_BOOL) return (encoded){value != 0, false};
    const exact whole = options->truncate ? truncl(value) : rintl(value);
    const exact lowest = lowest_of(type), highest = highest_of(type);
    const exact held = whole < lowest ? lowest : whole > highest ? highest : whole;
    return (encoded){(uint64_t)(held < 0 ? held + power_of_two(bits_of(type)) : held),
                     held != whole};
}

encoded encode(snug_type type, exact value, bool truncate) {
    static const snug_convert_options rounding, truncating = {.truncate = true};
    return encode_with(type, value, truncate ? &truncating : &rounding);
}

exact rounded(snug_type type, exact value) { return decode(type, encode(type, value, false).code); }

/* Halfway between two neighbouring values of the type. */
static exact random_boundary(snug_type type) {
    if (!is_float(type)) return decode(type, random_bits() & low_bits(bits_of(type))) + 0.5L;
    const uint64_t last = first_code_beyond(type) - 1;
    uint64_t code = one_in(10) ? last : random_bits() % last;
    if (bits_of(type) > 8 && one_in(2))
        code = nearest_magnitude(type, power_of_two((int)random_in(0, 63))) % last;
    code = code + 16 < last ? code + random_in(0, 15) : code;
    return (magnitude_of(type, code) + magnitude_of(type, code + 1)) / (one_in(2) ? 2 : -2);
}

exact awkward_value(snug_type type) {
    static const exact specials[] = {0, -0.0L, 0.5, -0.5, 1, -1, INFINITY, -INFINITY};
    const exact nudge = (exact)random_in(-1, 1);
    switch (random_in(0, 5)) {
    case 0: return PICK(specials);
    case 1: return (one_in(2) ? lowest_of(type) : highest_of(type)) + nudge / (one_in(2) ? 1 : 2);
    case 2: return random_boundary(type) + nudge;
    case 3: {
        const exact boundary = random_boundary(type);
        return boundary + boundary * nudge * power_of_two(one_in(2) ? -52 : -23);
    }
    case 4: return random_real(-300, 300);
    default: {
        const exact power = power_of_two((int)random_in(-150, 130));
        return power * random_real(-2, 2);
    }
    }
}

bool same_value(exact a, exact b) { return a == b || (isnan(a) && isnan(b)); }

bool is_na(uint64_t f64_bits) {
    return isnan(decode(SNUG_F64, f64_bits)) && (uint32_t)f64_bits == 1954;
}
