#include "cases.h"

snug_kernels portable, tested;

void fill_random(void *memory, int64_t bytes) {
    for (int64_t i = 0; i < bytes; i++) ((uint8_t *)memory)[i] = (uint8_t)random_bits();
}

double any_real(void) {
    if (one_in(200)) return snug_f64_from_bits(SNUG_NA_F64);
    switch (random_in(0, 3)) {
    case 0: return snug_f64_from_bits(random_bits());
    case 1: return snug_f32_from_bits((uint32_t)random_bits());
    case 2: return (double)random_in(-300, 300) / 2;
    default: return ldexp((double)random_in(-1000000, 1000000), (int)random_in(-30, 9));
    }
}

float small_integer(void) { return (float)random_in(-3, 3); }

bool is_same(double a, double b) {
    return isnan(a) ? isnan(b) : snug_f64_bits(a) == snug_f64_bits(b);
}

void check_same_reals(const double *got, const double *wanted, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!is_same(got[i], wanted[i]) || snug_f64_is_na(got[i]) != snug_f64_is_na(wanted[i]))
            FAIL("value %" PRId64 " has the bits %" PRIx64 ", not %" PRIx64, i,
                 snug_f64_bits(got[i]), snug_f64_bits(wanted[i]));
}
