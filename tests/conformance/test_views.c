/* Views, against a model that lists the address and the value of every element. */
#include "sample.h"

typedef struct {
    snug_tensor *tensor;
    int rank;
    int64_t shape[SNUG_MAX_RANK];
    int64_t *first_bits;
    exact *values;
    bool was_broadcast;
} model;

static int64_t size_of(const model *view) { return count_of(view->rank, view->shape); }
static int random_axis(const model *view) { return (int)random_in(0, view->rank - 1); }

/* How many elements of a row-major list lie between neighbours along an axis. */
static int64_t pitch(const model *view, int axis) {
    return count_of(view->rank - axis - 1, view->shape + axis + 1);
}

/* Fills `to`, whose element at position p is element first + sum(p[i] * steps[i]) of `from`. */
static model gather(const model *from, model to, int64_t first, const int64_t *steps) {
    to.first_bits = scratch(size_of(&to), sizeof *to.first_bits);
    to.values = scratch(size_of(&to), sizeof *to.values);
    for (int64_t i = 0; i < size_of(&to); i++) {
        int64_t position[SNUG_MAX_RANK], source = first;
        position_of(to.rank, to.shape, i, position);
        for (int axis = 0; axis < to.rank; axis++) source += position[axis] * steps[axis];
        to.first_bits[i] = from->first_bits[source];
        to.values[i] = from->values[source];
    }
    return to;
}

/* ---- One step of a chain ------------------------------------------------------------------- */

static model cut(const model *from, snug_tensor *view, int axis, int64_t start, int64_t count,
                 int64_t step) {
    note("axis %d from %" PRId64 ", %" PRId64 " by %" PRId64, axis, start, count, step);
    model to = *from;
    to.tensor = view;
    to.shape[axis] = count;
    int64_t steps[SNUG_MAX_RANK] = {0};
    for (int i = 0; i < from->rank; i++) steps[i] = pitch(from, i) * (i == axis ? step : 1);
    return gather(from, to, start * pitch(from, axis), steps);
}

static model sliced(const model *from) {
    static const int64_t steps[] = {1, 1, 1, 2, 3, 7, -1, -2, -5};
    if (from->rank == 0 || size_of(from) == 0) return *from;
    const int axis = random_axis(from);
    const int64_t size = from->shape[axis], step = PICK(steps), skipped = random_in(0, size / 2);
    const int64_t start = step > 0 ? skipped : size - 1 - skipped;
    const int64_t most = (size - 1 - skipped) / llabs(step) + 1;
    const int64_t count = one_in(40) ? 0 : random_in((most + 1) / 2, most);
    return cut(from, MAKE(snug_slice, from->tensor, axis, start, count, step), axis, start, count,
               step);
}

static model reversed(const model *from) {
    if (from->rank == 0) return *from;
    const int axis = random_axis(from);
    const int64_t size = from->shape[axis];
    return cut(from, MAKE(snug_reverse, from->tensor, axis), axis, size - 1, size, -1);
}

static model transposed(const model *from) {
    const bool by_default = one_in(3);
    int order[SNUG_MAX_RANK];
    random_order(from->rank, order);
    model to = *from;
    int64_t steps[SNUG_MAX_RANK] = {0};
    for (int axis = 0; axis < from->rank; axis++) {
        if (by_default) order[axis] = from->rank - 1 - axis;
        to.shape[axis] = from->shape[order[axis]];
        steps[axis] = pitch(from, order[axis]);
    }
    note("transposed");
    to.tensor = MAKE(snug_transpose, from->tensor, by_default ? NULL : order);
    return gather(from, to, 0, steps);
}

static model broadcast(const model *from) {
    if (size_of(from) > 300 || from->rank > 5) return *from;
    const int added = (int)random_in(0, 1);
    model to = *from;
    to.rank += added;
    to.shape[0] = random_in(1, 3);
    int64_t steps[SNUG_MAX_RANK] = {0};
    for (int axis = 0; axis < from->rank; axis++) {
        const bool repeats = from->shape[axis] == 1;
        to.shape[axis + added] = repeats ? random_in(1, 3) : from->shape[axis];
        steps[axis + added] = repeats ? 0 : pitch(from, axis);
    }
    note("broadcast");
    to.was_broadcast = true;
    to.tensor = MAKE(snug_broadcast, from->tensor, to.rank, to.shape);
    return gather(from, to, 0, steps);
}

/* Whether some strides give the model's addresses. */
static bool has_strides(const model *view) {
    snug_layout layout = {.rank = view->rank, .offset_bits = view->first_bits[0]};
    for (int axis = 0; axis < view->rank; axis++) {
        layout.shape[axis] = view->shape[axis];
        if (view->shape[axis] > 1 && size_of(view) > 0)
            layout.strides_bits[axis] = view->first_bits[pitch(view, axis)] - layout.offset_bits;
    }
    for (int64_t i = 0; i < size_of(view); i++)
        if (first_bit(&layout, i) != view->first_bits[i]) return false;
    return true;
}

static model reshaped(const model *from) {
    model to = *from;
    to.rank = (int)random_in(1, 4);
    int64_t rest = size_of(from), asked[SNUG_MAX_RANK];
    for (int axis = 0; axis < to.rank; axis++) {
        int64_t size = axis == to.rank - 1 ? rest : random_in(1, 12);
        while (rest > 0 && rest % size != 0) size--;
        asked[axis] = to.shape[axis] = size;
        if (rest > 0) rest /= size;
    }
    if (size_of(from) > 0 && one_in(3)) asked[random_axis(&to)] = -1;
    if (snug_reshape(from->tensor, to.rank, asked, &to.tensor) != SNUG_OK) {
        CHECK(!to.tensor);
        CHECK(!has_strides(&to) || snug_tensor_mapping(from->tensor));
        return *from;
    }
    note("reshaped");
    keep(to.tensor);
    return to;
}

/* Whether the rows along the last axis are runs of bits that elements of `new_bits` fill. */
static bool rows_divide_into(const model *view, int bits, int new_bits) {
    if (view->rank == 0 || view->shape[view->rank - 1] * bits % new_bits != 0) return false;
    for (int64_t i = 1; i < size_of(view); i++) {
        const bool starts_row = i % view->shape[view->rank - 1] == 0;
        if (!starts_row && view->first_bits[i] - view->first_bits[i - 1] != bits) return false;
    }
    return true;
}

static model reinterpreted(const model *from) {
    const snug_layout *layout = snug_tensor_layout(from->tensor);
    const snug_type type = random_type();
    const int bits = bits_of(layout->type), new_bits = bits_of(type);
    if (size_of(from) == 0 || size_of(from) * bits / new_bits > 2000) return *from;
    if (layout->big_endian && bits != new_bits) return *from;
    model to = *from;
    if (bits != new_bits && !rows_divide_into(from, bits, new_bits)) {
        CHECK(snug_reinterpret(from->tensor, type, &to.tensor) != SNUG_OK && !to.tensor);
        return *from;
    }
    note("reinterpreted as %s", name_of(type));
    to.tensor = MAKE(snug_reinterpret, from->tensor, type);
    if (bits != new_bits) {
        const int64_t old_length = from->shape[to.rank - 1], length = old_length * bits / new_bits;
        to.shape[to.rank - 1] = length;
        to.first_bits = scratch(size_of(&to), sizeof *to.first_bits);
        for (int64_t i = 0; i < size_of(&to); i++)
            to.first_bits[i] = from->first_bits[i / length * old_length] + i % length * new_bits;
    }
    const sample codes = inspect(to.tensor); /* check_view vouches for its addresses */
    CHECK(!codes.meaning && codes.layout.type == type);
    CHECK(codes.layout.big_endian == layout->big_endian || new_bits == 8);
    to.values = values_of(&codes);
    return to;
}

/* ---- Chains -------------------------------------------------------------------------------- */

static bool repeats_elements(const model *view) {
    for (int axis = 0; axis < view->rank && size_of(view) > 0; axis++)
        if (view->shape[axis] > 1 && view->first_bits[pitch(view, axis)] == view->first_bits[0])
            return true;
    return false;
}

static void check_view(const model *view, const sample *base) {
    check_shape(view->tensor, view->rank, view->shape);
    CHECK(bytes_of(snug_tensor_buffer(view->tensor)) == base->bytes);
    for (int64_t i = 0; i < size_of(view); i++)
        CHECK(first_bit(snug_tensor_layout(view->tensor), i) == view->first_bits[i]);
    check_values(view->tensor, view->values);
    check_decodes_to(view->tensor, view->values);
    if (repeats_elements(view)) CHECK(snug_tensor_is_read_only(view->tensor));
    if (!view->was_broadcast) CHECK(!snug_tensor_is_read_only(view->tensor));
}

static void check_chain(const sample *base) {
    static model (*const steps[])(const model *) = {sliced,    sliced,   reversed,     transposed,
                                                    broadcast, reshaped, reinterpreted};
    describe("base", base);
    model view = {.tensor = base->tensor, .rank = base->layout.rank, .values = values_of(base)};
    memcpy(view.shape, base->layout.shape, sizeof view.shape);
    view.first_bits = scratch(base->count, sizeof *view.first_bits);
    for (int64_t i = 0; i < base->count; i++) view.first_bits[i] = first_bit(&base->layout, i);
    for (int length = 0; length < 6; length++) {
        view = PICK(steps)(&view);
        check_view(&view, base);
    }
}

static void views_chain(void) {
    const sample base = small_sample(random_type());
    check_chain(&base);
}

static void views_chain_with_their_mapping(void) {
    const sample codes = small_sample(random_type());
    const snug_mapping mapping = random_mapping(&codes);
    const sample base = mapped(&codes, &mapping);
    check_chain(&base);
}

/* ---- Limits -------------------------------------------------------------------------------- */

static snug_buffer *new_buffer(int64_t bytes) {
    snug_buffer *buffer;
    OK(snug_buffer_new(NULL, bytes, &buffer));
    return keep_buffer(buffer);
}

static void views_stay_in_bounds_and_overlap_only_to_read(void) {
    enum { BYTES = 24, BITS = 8 * BYTES };
    snug_layout layout = {.type = SNUG_UINT(random_in(1, 12)), .rank = (int)random_in(0, 3)};
    layout.offset_bits = random_in(-4, BITS + 4);
    for (int axis = 0; axis < layout.rank; axis++) {
        layout.shape[axis] = random_in(1, 4);
        layout.strides_bits[axis] = random_in(-30, 30);
    }
    bool taken[BITS] = {false}, inside = true, overlaps = false;
    for (int64_t i = 0; i < count_of(layout.rank, layout.shape); i++) {
        for (int place = 0; place < bits_of(layout.type); place++) {
            const int64_t bit = first_bit(&layout, i) + place;
            inside = inside && bit >= 0 && bit < BITS;
            if (inside && taken[bit]) overlaps = true;
            if (inside) taken[bit] = true;
        }
    }
    if (!inside) {
        REFUSES(SNUG_ERROR_BOUNDS, snug_tensor_view, new_buffer(BYTES), &layout);
        return;
    }
    snug_tensor *view = MAKE(snug_tensor_view, new_buffer(BYTES), &layout);
    if (overlaps) GIVES(SNUG_ERROR_READ_ONLY, snug_set_u64(view, AT(0, 0, 0), 1));
}

static void views_that_overflow_are_refused(void) {
    const int64_t huge = INT64_C(1) << 62;
    const snug_layout layouts[] = {
        {.type = SNUG_U8, .rank = 1, .shape = {5}, .strides_bits = {huge}},
        {.type = SNUG_U8, .rank = 1, .shape = {2}, .strides_bits = {INT64_MIN}},
        {.type = SNUG_U8, .rank = 1, .shape = {2}, .strides_bits = {INT64_MAX}},
        {.type = SNUG_U8, .rank = 2, .shape = {3, 3}, .strides_bits = {huge, huge}},
        {.type = SNUG_U8, .rank = 2, .shape = {huge, 4}},
        {.type = SNUG_U8, .offset_bits = INT64_MAX},
        {.type = SNUG_U8, .offset_bits = INT64_MIN},
        {.type = SNUG_U8, .rank = 1, .shape = {-1}, .strides_bits = {8}},
    };
    for (int i = 0; i < COUNT_OF(layouts); i++) {
        snug_tensor *view;
        const snug_status status = snug_tensor_view(new_buffer(8), &layouts[i], &view);
        CHECK((status == SNUG_ERROR_SHAPE || status == SNUG_ERROR_BOUNDS) && !view);
    }
    REFUSES(SNUG_ERROR_SHAPE, snug_tensor_new, NULL, SNUG_U1, SHAPE(huge, 4));
    REFUSES(SNUG_ERROR_SHAPE, snug_tensor_new, NULL, SNUG_F64, SHAPE(huge / 2));
    const snug_tensor *four = dense_sample(SNUG_U8, SHAPE(4)).tensor;
    REFUSES(SNUG_ERROR_SHAPE, snug_broadcast, four, SHAPE(huge, 4));
    REFUSES(SNUG_ERROR_SHAPE, snug_reshape, four, SHAPE(huge + 1, 4));
    REFUSES(SNUG_ERROR_BOUNDS, snug_slice, four, 0, 0, 5, huge);
    REFUSES(SNUG_ERROR_BOUNDS, snug_slice, four, 0, 3, 3, INT64_MIN);
    check_shape(MAKE(snug_slice, four, 0, 3, 1, INT64_MAX), SHAPE(1));
}

static void views_with_bad_arguments_are_refused(void) {
    const snug_tensor *matrix = dense_sample(SNUG_U4, SHAPE(3, 5)).tensor;
    REFUSES(SNUG_ERROR_BOUNDS, snug_slice, matrix, 1, 3, 3, 1);
    REFUSES(SNUG_ERROR_BOUNDS, snug_slice, matrix, 1, -1, 2, 1);
    REFUSES(SNUG_ERROR_BOUNDS, snug_slice, matrix, 1, 1, 3, -1);
    REFUSES(SNUG_ERROR_ARGUMENT, snug_slice, matrix, 2, 0, 1, 1);
    REFUSES(SNUG_ERROR_ARGUMENT, snug_reverse, matrix, 2);
    REFUSES(SNUG_ERROR_ARGUMENT, snug_reverse, matrix, -1);
    CHECK(strstr(snug_error(), "has no axis -1: axes count from 0"));
    REFUSES(SNUG_ERROR_ARGUMENT, snug_transpose, matrix, (const int[]){1, 1});
    REFUSES(SNUG_ERROR_ARGUMENT, snug_transpose, matrix, (const int[]){0, 2});
    REFUSES(SNUG_ERROR_SHAPE, snug_reshape, matrix, SHAPE(4, 4));
    REFUSES(SNUG_ERROR_SHAPE, snug_reshape, matrix, SHAPE(4, -1));
    REFUSES(SNUG_ERROR_SHAPE, snug_reshape, matrix, SHAPE(0, -1));
    REFUSES(SNUG_ERROR_SHAPE, snug_reshape, matrix, SHAPE(-1, -1));
    REFUSES(SNUG_ERROR_SHAPE, snug_broadcast, matrix, SHAPE(6, 5));
    REFUSES(SNUG_ERROR_SHAPE, snug_broadcast, matrix, SHAPE(5));
    const snug_layout big_endian[] = {
        {.type = SNUG_UINT(12), .big_endian = true},
        {.type = SNUG_U16, .big_endian = true, .offset_bits = 4},
        {.type = SNUG_U16, .big_endian = true, .rank = 1, .shape = {2}, .strides_bits = {20}},
    };
    for (int i = 0; i < COUNT_OF(big_endian); i++)
        REFUSES(SNUG_ERROR_ARGUMENT, snug_tensor_view, new_buffer(8), &big_endian[i]);
}

static void views_give_their_data_only_when_dense(void) {
    const sample matrix = dense_sample(SNUG_U4, SHAPE(4, 5));
    const uint8_t *start = snug_buffer_data(snug_tensor_buffer(matrix.tensor));
    if (!start) skip("this device's memory has no addresses");
    CHECK(snug_tensor_data(matrix.tensor) == start);
    CHECK(snug_tensor_data(MAKE(snug_slice, matrix.tensor, 0, 2, 2, 1)) == start + 5);
    CHECK(!snug_tensor_data(MAKE(snug_slice, matrix.tensor, 0, 1, 2, 1)));
    CHECK(!snug_tensor_data(MAKE(snug_slice, matrix.tensor, 1, 0, 4, 1)));
    CHECK(!snug_tensor_data(MAKE(snug_transpose, matrix.tensor, NULL)));
}

static void views_reach_the_highest_rank(void) {
    int64_t shape[SNUG_MAX_RANK + 1];
    for (int axis = 0; axis <= SNUG_MAX_RANK; axis++) shape[axis] = 1 + axis % 2;
    const sample deep = random_sample(random_type(), SNUG_MAX_RANK, shape);
    check_chain(&deep);
    REFUSES(SNUG_ERROR_SHAPE, snug_reshape, deep.tensor, SNUG_MAX_RANK + 1, shape);
}

const test_case view_cases[] = {
    CASE(views_chain, 1000),
    CASE(views_chain_with_their_mapping, 1000),
    CASE(views_stay_in_bounds_and_overlap_only_to_read, 5000),
    CASE(views_that_overflow_are_refused, 1),
    CASE(views_with_bad_arguments_are_refused, 1),
    CASE(views_give_their_data_only_when_dense, 1),
    CASE(views_reach_the_highest_rank, 20),
    {0},
};
