/* Where a component's bits are, and what they mean. A private part of snug/record.h. */
#ifndef SNUG_RECORD_CODES_H
#define SNUG_RECORD_CODES_H

/* ---- Bits ---------------------------------------------------------------------------------- */

/* A component is the bits from `shift` up, in the word that some bytes of its field make. */
typedef struct snug_record_place {
    snug_type type;
    int64_t byte;
    int bytes, shift;
    bool big_endian;
} snug_record_place;

SNUG_FOLDED snug_record_place snug_record_place_of(snug_field field, int component) {
    const int row = component % field.rows, column = component / field.rows;
    const int slot = snug_record_has(field, SNUG_FIELD_BGRA) && row < 3 ? 2 - row : row;
    const int bits = snug_record_bits(field.type), within = slot * bits;
    const bool big_endian = snug_record_has(field, SNUG_FIELD_BIG_ENDIAN);
    if (snug_record_has(field, SNUG_FIELD_10_10_10_2)) {
        const snug_type two_bits = SNUG_IS_SIGNED(field.type) ? SNUG_I2 : SNUG_U2;
        const snug_record_place in_word = {row < 3 ? field.type : two_bits, 0, 4, within,
                                           big_endian};
        return in_word;
    }
    const int64_t start = column * snug_record_column_bits(field) + within;
    const int shift = bits % 8 ? (int)(start % 8) : 0;
    const snug_record_place place = {field.type, start / 8, (shift + bits + 7) / 8, shift,
                                     big_endian};
    return place;
}

SNUG_FOLDED uint64_t snug_record_mask(snug_type type) {
    return UINT64_MAX >> (64 - snug_record_bits(type));
}

/* Between the place's byte order and the processor's, which is little-endian. */
SNUG_FOLDED uint64_t snug_record_order(snug_record_place place, uint64_t word) {
    if (!place.big_endian) return word;
    const uint64_t bytes = SNUG_UINT64(0x00FF00FF00FF00FF), pairs = SNUG_UINT64(0x0000FFFF0000FFFF);
    word = (word & bytes) << 8 | (word >> 8 & bytes);
    word = (word & pairs) << 16 | (word >> 16 & pairs);
    return (word << 32 | word >> 32) >> (64 - 8 * place.bytes);
}

/* Sizes that a compiler knows take one instruction, and others a call. */
SNUG_FOLDED void snug_record_copy(void *to, const void *from, int bytes) {
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 2)
        memcpy(to, from, 2);
    else
        memcpy(to, from, (size_t)bytes);
}

SNUG_FOLDED uint64_t snug_record_load_word(const uint8_t *value, snug_record_place place) {
    uint64_t word = 0;
    snug_record_copy(&word, value + place.byte, place.bytes);
    return snug_record_order(place, word);
}

SNUG_FOLDED uint64_t snug_record_load(const uint8_t *value, snug_record_place place) {
    return snug_record_load_word(value, place) >> place.shift & snug_record_mask(place.type);
}

SNUG_FOLDED void snug_record_store(uint8_t *value, snug_record_place place, uint64_t code) {
    uint64_t word = code << place.shift;
    if (snug_record_bits(place.type) % 8)
        word |=
            snug_record_load_word(value, place) & ~(snug_record_mask(place.type) << place.shift);
    word = snug_record_order(place, word);
    snug_record_copy(value + place.byte, &word, place.bytes);
}

/* ---- From one type's code to another's ----------------------------------------------------- */

typedef enum snug_record_fit {
    SNUG_RECORD_FITS,
    SNUG_RECORD_CLIPPED, /* the code is that of the nearest value */
    SNUG_RECORD_REFUSED
} snug_record_fit;

SNUG_FOLDED snug_record_fit snug_record_fit_if(bool fits) {
    return fits ? SNUG_RECORD_FITS : SNUG_RECORD_CLIPPED;
}

SNUG_FOLDED snug_record_fit snug_record_real_to_integer(double value, snug_type type,
                                                        uint64_t *code) {
    const uint64_t half_of_limit = snug_element_highest(type) / 2 + 1;
    const double whole = rint(value), limit = 2 * (double)half_of_limit;
    *code = snug_element_round(type, value);
    if (value != value) return SNUG_RECORD_REFUSED;
    return snug_record_fit_if(type == SNUG_BOOL ||
                              (whole >= (double)snug_element_lowest(type) && whole < limit));
}

/* SNORM has two codes for -1, and writes the upper one. */
SNUG_FOLDED snug_record_fit snug_record_real_to_normalized(double value, snug_type type,
                                                           uint64_t *code) {
    const double highest = (double)snug_element_highest(type);
    const double lowest = SNUG_IS_SIGNED(type) ? -highest : 0;
    const double scaled = value * highest, whole = rint(scaled);
    const uint64_t minus_one = snug_element_highest(type) + 2;
    *code = SNUG_IS_SIGNED(type) && whole <= lowest ? minus_one : snug_element_round(type, whole);
    if (value != value) return SNUG_RECORD_REFUSED;
    return snug_record_fit_if(scaled >= lowest - 0.5 && whole <= highest);
}

/* f16 and wider overflow to infinity, and so always fit. The narrower floats saturate. */
SNUG_FOLDED snug_record_fit snug_record_real_to_float(double value, snug_type type,
                                                      uint64_t *code) {
    *code = snug_element_from_f64(type, value);
    if (snug_element_bits(type) > 8) return SNUG_RECORD_FITS;
    if (value != value)
        return snug_element_bits(type) == 8 ? SNUG_RECORD_FITS : SNUG_RECORD_REFUSED;
    if (type == SNUG_E8M0 && value < snug_element_to_f64(type, 0)) {
        *code = 0;
        return SNUG_RECORD_CLIPPED;
    }
    const uint64_t top = snug_element_from_f32(type, INFINITY);
    const double highest = snug_element_to_f64(type, top);
    const double step = highest - snug_element_to_f64(type, top - 1);
    return snug_record_fit_if(fabs(value) - highest <= step / 2);
}

SNUG_FOLDED snug_record_fit snug_record_integer_to_integer(snug_type from, uint64_t given,
                                                           snug_type type, uint64_t *code) {
    const int64_t value = snug_element_to_i64(from, given);
    if (SNUG_IS_SIGNED(from) && value < 0) {
        *code = type == SNUG_U64 ? 0 : snug_element_from_i64(type, value);
        return snug_record_fit_if(value >= snug_element_lowest(type));
    }
    const uint64_t highest = snug_element_highest(type);
    *code = given < highest ? given : highest;
    return snug_record_fit_if(given <= highest);
}

/* A code's value. For a type narrower than f64, the bits that a 64-bit integer would lose are kept
 * as one, so that it is rounded only once. */
SNUG_FOLDED double snug_record_real(snug_type type, bool is_normalized, uint64_t code,
                                    snug_type destination) {
    if (type == SNUG_BOOL) return code != 0;
    const double value = snug_element_to_f64(type, code);
    if (is_normalized) {
        const double highest = (double)snug_element_highest(type);
        return value < -highest ? -1 : value / highest;
    }
    const bool is_long =
        (type == SNUG_I64 || type == SNUG_U64) && fabs(value) >= 9007199254740992.0;
    if (!is_long || destination == SNUG_F64) return value;
    const uint64_t lost = 0x7FF, sticky = code & lost ? lost + 1 : 0;
    return snug_element_to_f64(type, (code & ~lost) | sticky);
}

/* Turns the code of a field's component into that of a plain type. An integer must be exact. */
SNUG_FOLDED bool snug_record_decode(snug_type stored, bool is_normalized, uint64_t given,
                                    snug_type type, uint64_t *code) {
    if (stored == type && !is_normalized) {
        *code = given;
        return true;
    }
    if (snug_record_is_integer(stored) && !is_normalized && snug_record_is_integer(type))
        return snug_record_integer_to_integer(stored, given, type, code) == SNUG_RECORD_FITS;
    const double value = snug_record_real(stored, is_normalized, given, type);
    if (SNUG_IS_FLOAT(type))
        return snug_record_real_to_float(value, type, code) == SNUG_RECORD_FITS;
    return snug_record_real_to_integer(value, type, code) == SNUG_RECORD_FITS &&
           rint(value) == value;
}

/* And back, rounding to nearest even. */
SNUG_FOLDED snug_record_fit snug_record_encode(snug_type type, uint64_t given, snug_type stored,
                                               bool is_normalized, uint64_t *code) {
    if (stored == type && !is_normalized) {
        *code = given;
        return SNUG_RECORD_FITS;
    }
    const double value = snug_record_real(type, false, given, stored);
    if (is_normalized) return snug_record_real_to_normalized(value, stored, code);
    if (snug_record_is_integer(type) && snug_record_is_integer(stored))
        return snug_record_integer_to_integer(type, given, stored, code);
    if (!SNUG_IS_FLOAT(stored)) return snug_record_real_to_integer(value, stored, code);
    const snug_record_fit fit = snug_record_real_to_float(value, stored, code);
    if (stored != SNUG_F16 || SNUG_IS_FLOAT(type) || fabs(value) < 65520) return fit;
    --*code; /* an integer does not become infinite */
    return SNUG_RECORD_CLIPPED;
}

#endif
