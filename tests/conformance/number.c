#include "number.h"

/* ---- Types --------------------------------------------------------------------------------- */

static const snug_type float_types[] = {SNUG_F16, SNUG_BF16, SNUG_F32, SNUG_F64};
static const struct {
    int bits, fraction_bits;
} float_formats[] = {{16, 10}, {16, 7}, {32, 23}, {64, 52}};

enum { INTEGER_TYPE_COUNT = 65 };

snug_type nth_type(int n) {
    static const snug_type rest[] = {SNUG_U64,  SNUG_I64, SNUG_BOOL, SNUG_F16,
                                     SNUG_BF16, SNUG_F32, SNUG_F64};
    if (n < 32) return SNUG_UINT(n + 1);
    return n < 63 ? SNUG_INT(n - 30) : rest[n - 63];
}

snug_type random_integer_type(void) {
    static const snug_type common[] = {SNUG_U1, SNUG_U2,  SNUG_U4,  SNUG_I4,  SNUG_U8, SNUG_U8,
                                       SNUG_I8, SNUG_I16, SNUG_I32, SNUG_U64, SNUG_I64};
    return one_in(3) ? nth_type((int)random_in(0, INTEGER_TYPE_COUNT - 1)) : PICK(common);
}

snug_type random_float_type(void) { return PICK(float_types); }

snug_type random_type(void) {
    if (one_in(30)) return SNUG_BOOL;
    return one_in(3) ? random_float_type() : random_integer_type();
}

const char *name_of(snug_type type) { return snug_type_describe(type)->name; }
bool is_float(snug_type type) { return type >= SNUG_F16; }
bool is_signed(snug_type type) { return type >= SNUG_I2 && type <= SNUG_I64; }

int bits_of(snug_type type) {
    if (is_float(type)) return float_formats[type - SNUG_F16].bits;
    if (type == SNUG_BOOL) return 8;
    return is_signed(type) ? (int)type - 64 : (int)type;
}

uint64_t low_bits(int count) {
    CHECK(count > 0 && count <= 64);
    return UINT64_MAX >> (64 - count);
}

/* ---- Floats -------------------------------------------------------------------------------- */

static int fraction_bits(snug_type type) { return float_formats[type - SNUG_F16].fraction_bits; }
static int exponent_bits(snug_type type) { return bits_of(type) - 1 - fraction_bits(type); }
static uint64_t sign_bit(snug_type type) { return low_bits(bits_of(type) - 1) + 1; }

static uint64_t infinity_code(snug_type type) {
    return low_bits(exponent_bits(type)) << fraction_bits(type);
}

/* ldexpl(1, exponent), remembered because it is slow. */
static exact power_of_two(int exponent) {
    enum { REACH = 1100 };
    static exact powers[2 * REACH];
    exact *power = &powers[REACH + exponent];
    if (*power == 0) *power = ldexpl(1, exponent);
    return *power;
}

/* For codes up to that of infinity, which counts as the power of two that it stands in for. */
static exact magnitude_of(snug_type type, uint64_t code) {
    const int width = fraction_bits(type), bias = (int)low_bits(exponent_bits(type) - 1);
    const int exponent = (int)(code >> width);
    const int64_t fraction = (int64_t)(code & low_bits(width));
    if (exponent == 0) return (exact)fraction * power_of_two(1 - bias - width);
    return (exact)(fraction + (INT64_C(1) << width)) * power_of_two(exponent - bias - width);
}

static exact decode_float(snug_type type, uint64_t code) {
    const uint64_t unsigned_code = code & (sign_bit(type) - 1), infinity = infinity_code(type);
    if (unsigned_code > infinity) return NAN;
    const exact size = unsigned_code == infinity ? INFINITY : magnitude_of(type, unsigned_code);
    return code & sign_bit(type) ? -size : size;
}

static uint64_t nearest_magnitude(snug_type type, exact size) {
    uint64_t below = 0, above = infinity_code(type);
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

static encoded encode_float(snug_type type, exact value) {
    uint64_t code;
    if (isnan(value)) return (encoded){sign_bit(type) - 1, false};
    if (find_native_code(type, value, &code)) return (encoded){code, false};
    code = nearest_magnitude(type, fabsl(value));
    return (encoded){code | (signbit(value) ? sign_bit(type) : 0),
                     code == infinity_code(type) && isfinite(value)};
}

/* ---- Any type ------------------------------------------------------------------------------ */

exact highest_of(snug_type type) {
    if (is_float(type)) return magnitude_of(type, infinity_code(type) - 1);
    return type == SNUG_BOOL ? 1 : (exact)low_bits(bits_of(type) - is_signed(type));
}

exact lowest_of(snug_type type) {
    if (is_float(type)) return -highest_of(type);
    return is_signed(type) ? -highest_of(type) - 1 : 0;
}

exact decode(snug_type type, uint64_t code) {
    if (is_float(type)) return decode_float(type, code);
    if (type == SNUG_BOOL) return code != 0;
    const bool negative = is_signed(type) && code & sign_bit(type);
    return negative ? (exact)code - power_of_two(bits_of(type)) : (exact)code;
}

encoded encode(snug_type type, exact value, bool truncate) {
    if (is_float(type)) return encode_float(type, value);
    CHECK(!isnan(value));
    if (type == SNUG_BOOL) return (encoded){value != 0, false};
    const exact whole = truncate ? truncl(value) : rintl(value);
    const exact lowest = lowest_of(type), highest = highest_of(type);
    const exact held = whole < lowest ? lowest : whole > highest ? highest : whole;
    return (encoded){(uint64_t)(held < 0 ? held + power_of_two(bits_of(type)) : held),
                     held != whole};
}

exact rounded(snug_type type, exact value) { return decode(type, encode(type, value, false).code); }

/* Halfway between two neighbouring values of the type. */
static exact random_boundary(snug_type type) {
    if (!is_float(type)) return decode(type, random_bits() & low_bits(bits_of(type))) + 0.5L;
    const uint64_t last = infinity_code(type) - 1;
    uint64_t code = one_in(10) ? last : random_bits() % last;
    if (one_in(2)) code = nearest_magnitude(type, power_of_two((int)random_in(0, 63))) % last;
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
