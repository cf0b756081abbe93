/* Moves pieces of records to and from bundles, a register of items at a time.
 *
 * An instruction set gives: load_pieces and store_pieces, between each 16 bytes of a register and
 * every fourth item; interleave_low and interleave_high, within each 16 bytes; widen_halves, of the
 * low 16 bits of each word; round_to_halves; and fused, a multiply-add that rounds once. */

/* What a loop is specialised for. A kind of SNUG_PIECE_WORD leaves its codes and bits open. */
typedef struct {
    snug_piece_kind kind;
    int bytes;
} piece_form;

static inline int codes_in(piece_form form, const snug_item_piece *piece) {
    if (form.kind == SNUG_PIECE_WORD) return piece->codes;
    return form.bytes / (form.kind == SNUG_PIECE_F32 ? 4 : 2);
}

/* The bit of a piece at which a code starts. */
static inline int start_of(piece_form form, const snug_item_piece *piece, int code) {
    if (form.kind == SNUG_PIECE_WORD) return code * piece->bits % 32;
    return code * (form.kind == SNUG_PIECE_F32 ? 32 : 16);
}

/* ---- Between records and registers that each hold one word of every piece ---- */

typedef struct {
    words at[4];
} quartet;

SNUG_SPECIALISE quartet transposed(words a, words b, words c, words d) {
    const words low_ac = interleave_low(a, c), low_bd = interleave_low(b, d);
    const words high_ac = interleave_high(a, c), high_bd = interleave_high(b, d);
    return (quartet){{interleave_low(low_ac, low_bd), interleave_high(low_ac, low_bd),
                      interleave_low(high_ac, high_bd), interleave_high(high_ac, high_bd)}};
}

SNUG_SPECIALISE quartet gather_words(const uint8_t *first, int64_t stride) {
    return transposed(load_pieces(first, 4 * stride), load_pieces(first + stride, 4 * stride),
                      load_pieces(first + 2 * stride, 4 * stride),
                      load_pieces(first + 3 * stride, 4 * stride));
}

SNUG_SPECIALISE void scatter_words(uint8_t *first, int64_t stride, int bytes, quartet by_word) {
    if (bytes == 2 || bytes == 4) {
#pragma GCC unroll 16
        for (int lane = 0; lane < LANES; lane++) {
            const int32_t word = by_word.at[0][lane];
            memcpy(first + lane * stride, &word, bytes);
        }
        return;
    }
    const quartet by_item = transposed(by_word.at[0], by_word.at[1], by_word.at[2], by_word.at[3]);
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) store_pieces(first + i * stride, 4 * stride, bytes, by_item.at[i]);
}

static inline void prefetch_items(const uint8_t *first, int64_t stride) {
#pragma GCC unroll 4
    for (int64_t byte = 0; byte < LANES * stride; byte += snug_max(stride, SNUG_LINE_BYTES))
        prefetch_ahead(first + byte);
}

/* Where the first slot of an item lies among bundles. */
static inline int64_t place_of(int64_t item) {
    return (item & -SNUG_BUNDLE) * SNUG_ITEM_SLOTS + (item & (SNUG_BUNDLE - 1));
}

/* ---- Integers, step for step as cpu/decode.c and cpu/encode.c take them ---- */

static inline float highest_of(const snug_item_piece *piece) {
    return (float)((1 << (piece->bits - piece->is_signed)) - 1);
}

/* For codes and their highest, a reciprocal and one correction round as a division does. */
static inline floats exact_quotients(floats codes, float highest) {
    const floats inverse = repeat_float(1 / highest), rough = codes * inverse;
    return fused(fused(rough, repeat_float(-highest), codes), inverse, rough);
}

SNUG_SPECIALISE floats decode_integers(const snug_item_piece *piece, int code, words shifted) {
    const int32_t sign = piece->is_signed << (piece->bits - 1);
    words codes = ((shifted & ((1 << piece->bits) - 1)) ^ sign) - sign;
    if (piece->is_normalized) codes = greatest_words(codes, repeat_word(1 - sign - !sign));
    floats values = __builtin_convertvector(codes, floats);
    if (piece->is_normalized) values = exact_quotients(values, highest_of(piece));
    if (!piece->is_scaled) return values;
    return fused(values, repeat_float(piece->scales[code]), repeat_float(piece->offsets[code]));
}

/* Adding this rounds a float below 2^22 to an integer, ties to even, and leaves it in the low bits.
 */
static const float INTEGER_ROUNDER = 0x1.8p23f;

/* Undoing a scale takes f64. Rounding there leaves nothing for f32 to round again. */
SNUG_SPECIALISE floats whole_unscaled(const snug_item_piece *piece, int code, floats values,
                                      double factor) {
    typedef double wide_floats __attribute__((vector_size(LANES * 8)));
    const wide_floats wide = __builtin_convertvector(values, wide_floats);
    const wide_floats unscaled =
        (wide - (double)piece->offsets[code]) / (double)piece->scales[code];
    return __builtin_convertvector(unscaled * factor + 0x1.8p52 - 0x1.8p52, floats);
}

SNUG_SPECIALISE words encode_integers(const snug_item_piece *piece, int code, floats values,
                                      words *unfit) {
    const float highest = highest_of(piece), factor = piece->is_normalized ? highest : 1;
    const int32_t lowest = piece->is_signed ? -(int32_t)highest - !piece->is_normalized : 0;
    const floats rounded = piece->is_scaled
                               ? whole_unscaled(piece, code, values, factor) + INTEGER_ROUNDER
                               : fused(values, repeat_float(factor), repeat_float(INTEGER_ROUNDER));
    const unsigned_words above_lowest =
        (unsigned_words)rounded - (snug_f32_bits(INTEGER_ROUNDER) + (uint32_t)lowest);
    *unfit |= above_lowest > (uint32_t)((int32_t)highest - lowest);
    return (words)rounded & ((1 << piece->bits) - 1);
}

/* ---- Between words and values ---- */

SNUG_SPECIALISE floats decode_as(piece_form form, const snug_item_piece *piece, int code,
                                 const quartet *by_word) {
    const int start = start_of(form, piece, code);
    const words shifted = by_word->at[form.kind == SNUG_PIECE_WORD ? 0 : start / 32] >> start % 32;
    if (form.kind == SNUG_PIECE_F32) return (floats)shifted;
    return form.kind == SNUG_PIECE_F16 ? widen_halves(shifted)
                                       : decode_integers(piece, code, shifted);
}

/* Adds a code to words that start as zeros. Sets lanes of `unfit` that may be clipped or refused.
 */
SNUG_SPECIALISE void encode_as(piece_form form, const snug_item_piece *piece, int code,
                               floats values, quartet *by_word, words *unfit) {
    const int start = start_of(form, piece, code);
    const words codes = form.kind == SNUG_PIECE_F32   ? (words)values
                        : form.kind == SNUG_PIECE_F16 ? round_to_halves(values)
                                                      : encode_integers(piece, code, values, unfit);
    if (form.kind == SNUG_PIECE_F16)
        *unfit |= ((int32_t)snug_f32_bits(65520) - 1 - magnitudes_of(values)) & INT32_MIN;
    by_word->at[form.kind == SNUG_PIECE_WORD ? 0 : start / 32] |= shift_left(codes, start % 32);
}

/* Whether a piece's last byte has bits of another field. */
static inline bool has_neighbour(piece_form form, const snug_item_piece *piece) {
    return form.kind == SNUG_PIECE_WORD && piece->codes * piece->bits % 8 != 0;
}

/* All but a piece's own bits of the words that were there. */
static inline words neighbours_of(const snug_item_piece *piece, words old) {
    return old & (int32_t)(UINT32_MAX << piece->codes * piece->bits);
}

/* ---- The loops ---- */

SNUG_SPECIALISE void unpack_as(piece_form form, const snug_item_piece *restrict piece,
                               const uint8_t *first, int64_t bundles, float *restrict values) {
    const int64_t stride = piece->stride, step = (int64_t)piece->slot_step * SNUG_BUNDLE;
    for (int64_t item = 0; item < bundles * SNUG_BUNDLE; item += LANES, first += LANES * stride) {
        prefetch_items(first, stride);
        const quartet by_word = gather_words(first, stride);
#pragma GCC unroll 4
        for (int code = 0; code < SNUG_ITEM_SIDE; code++)
            if (code < codes_in(form, piece))
                store_words(values + place_of(item) + code * step,
                            (words)decode_as(form, piece, code, &by_word));
    }
}

SNUG_SPECIALISE bool pack_as(piece_form form, const snug_item_piece *restrict piece,
                             const float *restrict values, int64_t bundles, uint8_t *first) {
    const int64_t stride = piece->stride, step = (int64_t)piece->slot_step * SNUG_BUNDLE;
    words unfit = {0};
    for (int64_t item = 0; item < bundles * SNUG_BUNDLE; item += LANES) {
        quartet by_word = {{{0}}};
#pragma GCC unroll 4
        for (int code = 0; code < SNUG_ITEM_SIDE; code++)
            if (code < codes_in(form, piece))
                encode_as(form, piece, code, load_floats(values + place_of(item) + code * step),
                          &by_word, &unfit);
        if (!first) continue;
        uint8_t *items = first + item * stride;
        prefetch_items(items, stride);
        if (has_neighbour(form, piece))
            by_word.at[0] |= neighbours_of(piece, gather_words(items, stride).at[0]);
        scatter_words(items, stride, form.bytes, by_word);
    }
    return !any_lane(unfit);
}

/* X(kind, bytes) */
#define PIECE_FORMS(X)                                                                             \
    X(F32, 8)                                                                                      \
    X(F32, 12)                                                                                     \
    X(F32, 16)                                                                                     \
    X(F16, 4)                                                                                      \
    X(F16, 6) X(F16, 8) X(SHORTS, 4) X(SHORTS, 6) X(SHORTS, 8) X(WORD, 2) X(WORD, 3) X(WORD, 4)
#define FORM_NUMBER(kind, bytes) (4 * (bytes) + (int)(kind))

static inline int form_number(const snug_item_piece *piece) {
    return FORM_NUMBER(piece->kind, (piece->codes * piece->bits + 7) / 8);
}

static void unpack_pieces(const snug_item_piece *piece, const uint8_t *first, int64_t bundles,
                          float *values) {
#define UNPACK(kind, bytes)                                                                        \
    case FORM_NUMBER(SNUG_PIECE_##kind, bytes):                                                    \
        unpack_as((piece_form){SNUG_PIECE_##kind, bytes}, piece, first, bundles, values);          \
        break;
    switch (form_number(piece)) {
        PIECE_FORMS(UNPACK)
    default: break;
    }
#undef UNPACK
}

static bool pack_pieces(const snug_item_piece *piece, const float *values, int64_t bundles,
                        uint8_t *first) {
#define PACK(kind, bytes)                                                                          \
    case FORM_NUMBER(SNUG_PIECE_##kind, bytes):                                                    \
        return pack_as((piece_form){SNUG_PIECE_##kind, bytes}, piece, values, bundles, first);
    switch (form_number(piece)) {
        PIECE_FORMS(PACK)
    default: return false;
    }
#undef PACK
}
