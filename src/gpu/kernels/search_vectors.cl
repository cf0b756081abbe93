/* search_meet for vectors. One thread scores one pair, as core/distance.h defines. Each side is
 * read in one place only, since compiling takes seconds for each copy of a reader. */
#include "gpu/kernels/read.h"

#include "core/distance.h"

/* A row or a query, whose values are to be multiplied by 2^exponent. */
typedef struct {
    const operand *tensor;
    int64_t first;
    int exponent;
} side;

INLINED side side_of(const operand *tensor, int64_t row, int64_t dimensions) {
    const side made = {tensor, row * dimensions, 0};
    return made;
}

/* ---- Reals. The zeros that fill a short run change no sum. ---- */

FOLDABLE void read_side(side of, int64_t done, int64_t dimensions, double *values) {
    read_f64(of.tensor, of.first + done, (int)lesser(RUN, dimensions - done), values);
    if (of.exponent == 0) return;
    UNROLLED
    for (int i = 0; i < RUN; i++) values[i] = ldexp(values[i], of.exponent);
}

/* A run's terms join the first half of the partial sums, and the halves then change places. Folding
 * adds them together first, so it does not matter which way round they end. */
INLINED void add_run(int metric, const double *a, const double *b, double *sums) {
    UNROLLED
    for (int i = 0; i < RUN; i++) {
        const double joined = sums[i] + snug_real_term(metric, a[i], b[i]);
        sums[i] = sums[i + RUN];
        sums[i + RUN] = joined;
    }
}

/* What cosine needs to know of one side. */
typedef struct {
    double partial_squares[SNUG_PARTIAL_SUMS], largest;
} row_size;

INLINED void measure_run(const double *values, row_size *so_far) {
    add_run(SNUG_DOT, values, values, so_far->partial_squares);
    UNROLLED
    for (int i = 0; i < RUN; i++) so_far->largest = fmax(so_far->largest, fabs(values[i]));
}

INLINED int exponent_for(double squares, double largest) {
    return snug_needs_rescaling(squares) ? snug_rescaling_exponent(largest) : 0;
}

/* Under cosine, a pair with a side that needs rescaling takes a second pass. */
INLINED double score_reals(int metric, side query, side row, int64_t dimensions) {
    for (;;) {
        double sums[SNUG_PARTIAL_SUMS] = {0};
        row_size of_query = {{0}, 0}, of_row = {{0}, 0};
#pragma unroll 1
        for (int64_t done = 0; done < dimensions; done += RUN) {
            double a[RUN], b[RUN];
            read_side(query, done, dimensions, a);
            read_side(row, done, dimensions, b);
            add_run(metric, a, b, sums);
            if (metric == SNUG_COSINE) measure_run(a, &of_query), measure_run(b, &of_row);
        }
        const double query_squares = snug_fold_partial_sums(of_query.partial_squares);
        const double row_squares = snug_fold_partial_sums(of_row.partial_squares);
        if (metric == SNUG_COSINE && !query.exponent && !row.exponent) {
            query.exponent = exponent_for(query_squares, of_query.largest);
            row.exponent = exponent_for(row_squares, of_row.largest);
            if (query.exponent || row.exponent) continue;
        }
        return snug_key_from_sum(metric, snug_fold_partial_sums(sums), query_squares, row_squares);
    }
}

/* ---- Integers and codes ---- */

INLINED snug_sign_magnitude sign_magnitude_of(side of, uint64_t code) {
    const int type = type_of(of.tensor->codes);
    return snug_sign_magnitude_of((uint64_t)integer_of(type, code), is_signed_type(type));
}

INLINED uint64_t extended_code(side of, uint64_t code) {
    const int type = type_of(of.tensor->codes);
    return type == TYPE_BOOL ? code : (uint64_t)integer_of(type, code);
}

INLINED bool is_missing_code(side of, uint64_t code) {
    return has_form(of.tensor->codes, FORM_HAS_MISSING) &&
           code == (uint64_t)of.tensor->mapping[MAPPING_MISSING_CODE];
}

INLINED int differing_bits(side query, uint64_t a, side row, uint64_t b) {
    const int bits =
        (int)greater(bits_of(type_of(query.tensor->codes)), bits_of(type_of(row.tensor->codes)));
    const uint64_t differing = (extended_code(query, a) ^ extended_code(row, b)) & low_bits(bits);
    return count_ones((uint32_t)differing) + count_ones((uint32_t)(differing >> 32));
}

INLINED double score_codes(int metric, side query, side row, int64_t dimensions) {
    snug_wide_sums sums = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
    int64_t differing = 0;
    for (int64_t done = 0; done < dimensions; done += RUN) {
        const int count = (int)lesser(RUN, dimensions - done);
        uint64_t a[RUN], b[RUN];
        read_codes(query.tensor->codes, query.first + done, count, a);
        read_codes(row.tensor->codes, row.first + done, count, b);
        UNROLLED
        for (int i = 0; i < RUN; i++) {
            if (i < count && (is_missing_code(query, a[i]) || is_missing_code(row, b[i])))
                return NAN;
            if (metric == SNUG_HAMMING)
                differing += differing_bits(query, a[i], row, b[i]);
            else
                snug_add_integer_term(metric, sign_magnitude_of(query, a[i]),
                                      sign_magnitude_of(row, b[i]), &sums);
        }
    }
    return metric == SNUG_HAMMING ? (double)differing : snug_key_from_wide_sums(metric, &sums);
}

FOLDABLE double score_sides(int metric, int comparison, side query, side row, int64_t dimensions) {
    if (MAY_SCORE_REALS && comparison == SNUG_AS_REALS)
        return score_reals(metric, query, row, dimensions);
    return MAY_SCORE_CODES ? score_codes(metric, query, row, dimensions) : NAN;
}

/* ---- What search_meet.cl asks for ---- */

enum { ADJACENT_ROWS = 4 }; /* a quad of sums is one load */

typedef struct {
    int metric, comparison;
    operand queries, rows;
    int64_t query, dimensions;
} scorer;

#define SCORER_OF(query)                                                                           \
    { METRIC, COMPARISON, QUERIES, ROWS, query, DIMENSIONS }

INLINED void prepare(scorer *of) {}

INLINED double score(const scorer *of, int64_t place) {
    return score_sides(of->metric, of->comparison, side_of(&of->queries, of->query, of->dimensions),
                       side_of(&of->rows, place, of->dimensions), of->dimensions);
}

/* The screen of packed sums has done all that can be done. */
INLINED bool is_beyond(const scorer *of, int64_t place, double limit) { return false; }

#include "gpu/kernels/search_meet.cl"
