#include "io/table_digits.h"

#include "core/tensor.h"
#include "snug/number.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* digits * 10^exponent */
typedef struct {
    long long digits;
    int exponent;
} decimal;

static decimal round_to_digits(double magnitude, int count) {
    char text[2 * SNUG_NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%.*e", count - 1, magnitude);
    decimal result = {0};
    const char *at = text;
    for (; *at != 'e'; at++) /* passes over the locale's decimal mark */
        if (*at >= '0' && *at <= '9') result.digits = 10 * result.digits + (*at - '0');
    result.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
    return result;
}

static bool narrows_to(double wide, snug_type type, double wanted) {
    uint64_t code = 0;
    snug_local_vector local;
    snug_tensor *element = snug_local_vector_init(&local, &code, type, 1);
    const int64_t position = 0;
    double narrow;
    return snug_set_f64(element, &position, wide) == SNUG_OK &&
           snug_get_f64(element, &position, &narrow) == SNUG_OK && narrow == wanted;
}

static bool reads_back(decimal number, snug_type type, double magnitude) {
    char text[2 * SNUG_NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%llde%d", number.digits, number.exponent);
    const double wide = strtod(text, NULL);
    if (type == SNUG_F64) return wide == magnitude;
    /* NumPy reads an f32 by way of f64, and snug directly. A few texts would tell them apart. */
    if (type == SNUG_F32) return (float)wide == magnitude && strtof(text, NULL) == magnitude;
    return narrows_to(wide, type, magnitude);
}

/* Any shorter text that reads back is, with zeros added, the rounding to this many digits. */
static int fewest_digits_to_try(double magnitude, snug_type type) {
    if (type == SNUG_F64 && magnitude >= DBL_MIN) return DBL_DIG;
    return type == SNUG_F32 && magnitude >= FLT_MIN ? FLT_DIG : 1;
}

static decimal shortest(double magnitude, snug_type type) {
    /* Above a power of two the gap is wider, so the next text up may do where the nearest fails. */
    const bool is_lopsided = frexp(magnitude, &(int){0}) == 0.5;
    for (int count = fewest_digits_to_try(magnitude, type); count < DBL_DECIMAL_DIG; count++) {
        decimal number = round_to_digits(magnitude, count);
        if (reads_back(number, type, magnitude)) return number;
        number.digits++;
        if (is_lopsided && reads_back(number, type, magnitude)) return number;
    }
    return round_to_digits(magnitude, DBL_DECIMAL_DIG);
}

/* Python's choice between 0.001 and 1e-05. */
static void lay_out(const char *sign, decimal number, char *text) {
    static const char zeros[] = "0000000000000000";
    for (; number.digits % 10 == 0; number.digits /= 10) number.exponent++;
    char digits[sizeof "-9223372036854775808"];
    const int count = snprintf(digits, sizeof digits, "%lld", number.digits);
    const int point = count + number.exponent;
    const size_t room = SNUG_NUMBER_TEXT_BYTES;
    if (point > 16 || point < -3)
        snprintf(text, room, "%s%c%s%se%+03d", sign, digits[0], count > 1 ? "." : "", digits + 1,
                 point - 1);
    else if (point <= 0)
        snprintf(text, room, "%s0.%.*s%s", sign, -point, zeros, digits);
    else if (point >= count)
        snprintf(text, room, "%s%s%.*s.0", sign, digits, point - count, zeros);
    else
        snprintf(text, room, "%s%.*s.%s", sign, point, digits, digits + point);
}

void snug_print_float(double value, snug_type type, char *text) {
    const size_t room = SNUG_NUMBER_TEXT_BYTES;
    const char *sign = signbit(value) ? "-" : "";
    const double magnitude = fabs(value);
    /* A narrow type would let 448 be 450.0, which is further off and no shorter. */
    const bool is_small_integer = magnitude <= 0x1p24 && magnitude == floor(magnitude);
    if (isnan(value))
        snprintf(text, room, "%s", snug_f64_is_na(value) ? "NA" : "NaN");
    else if (isinf(value))
        snprintf(text, room, "%sInf", sign);
    else if (is_small_integer)
        snprintf(text, room, "%s%d.0", sign, (int)magnitude);
    else
        lay_out(sign, shortest(magnitude, type), text);
}
