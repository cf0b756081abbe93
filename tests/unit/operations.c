#include "unit/operations.h"

/* ---- The scene ----------------------------------------------------------------------------- */

/* A matrix of scattered whole numbers below `limit`. */
static snug_tensor *scattered(snug_type type, int64_t rows, int64_t columns, uint32_t limit) {
    snug_tensor *numbers, *converted;
    assert_ok(snug_tensor_new(NULL, SNUG_U32, 2, (int64_t[]){rows, columns}, &numbers));
    uint32_t *data = snug_tensor_data(numbers), state = (uint32_t)type;
    for (int64_t i = 0; i < rows * columns; i++) {
        state = state * 1664525 + 1013904223;
        data[i] = (state >> 8) % limit;
    }
    assert_ok(snug_convert(numbers, type, NULL, &converted));
    snug_tensor_release(numbers);
    return converted;
}

scene scene_new(int64_t rows) {
    scene made = {.floats = scattered(SNUG_F32, rows, SCENE_DIMENSIONS, 256),
                  .bytes = scattered(SNUG_U8, rows, SCENE_DIMENSIONS, 256),
                  .queries = scattered(SNUG_F16, SCENE_QUERIES, SCENE_DIMENSIONS, 256),
                  .byte_queries = scattered(SNUG_U8, SCENE_QUERIES, SCENE_DIMENSIONS, 251),
                  .candidates = scattered(SNUG_I32, SCENE_QUERIES, 20, (uint32_t)rows)};
    snug_tensor *column = scattered(SNUG_BOOL, 3 * rows, 1, 2);
    assert_ok(snug_reshape(column, 1, (int64_t[]){-1}, &made.mask));
    snug_tensor_release(column);
    assert_ok(
        snug_quantize(made.floats, SNUG_U4, &(snug_quantize_options){.group = {1}}, &made.packed));
    assert_ok(snug_index_new(made.floats, NULL, &made.mixed_index));
    assert_ok(snug_index_append(made.mixed_index, made.bytes));
    assert_ok(snug_index_append(made.mixed_index, made.packed));
    assert_ok(snug_index_new(made.bytes, NULL, &made.byte_index));
    assert_ok(snug_index_new(made.bytes, &(snug_index_options){.metric = SNUG_HAMMING},
                             &made.hamming_index));
    return made;
}

void scene_release(const scene *inputs) {
    snug_tensor *const tensors[] = {inputs->floats,    inputs->bytes,        inputs->packed,
                                    inputs->queries,   inputs->byte_queries, inputs->mask,
                                    inputs->candidates};
    for (size_t i = 0; i < SNUG_COUNT_OF(tensors); i++) snug_tensor_release(tensors[i]);
    snug_index_release(inputs->mixed_index);
    snug_index_release(inputs->byte_index);
    snug_index_release(inputs->hamming_index);
}

/* ---- Outcomes ------------------------------------------------------------------------------ */

uint64_t outcome_consume(const outcome *results) {
    const snug_convert_options alone = {.run.threads = 1};
    uint64_t hash = 1;
    for (size_t i = 0; i < SNUG_COUNT_OF(results->tensors) && results->tensors[i]; i++) {
        snug_tensor *values;
        if (snug_convert(results->tensors[i], SNUG_F64, &alone, &values) != SNUG_OK) return 0;
        const uint64_t *words = snug_tensor_data(values);
        for (int64_t j = snug_tensor_count(values) - 1; j >= 0; j--)
            hash = (hash ^ hash >> 29 ^ words[j]) * 0x9e3779b97f4a7c15;
        snug_tensor_release(values);
        snug_tensor_release(results->tensors[i]);
    }
    return hash | 1;
}

uint64_t operation_hash(const operation *chosen, const scene *inputs, snug_run run) {
    outcome results = {0};
    return chosen->call(inputs, run, &results) == SNUG_OK ? outcome_consume(&results) : 0;
}

/* ---- Operations ---------------------------------------------------------------------------- */

#define OPERATION(name)                                                                            \
    static snug_status name(const scene *in __attribute__((unused)),                               \
                            snug_run run __attribute__((unused)), outcome *out)

static const snug_layout *shape_of(const scene *in) { return snug_tensor_layout(in->floats); }

OPERATION(new_tensor) {
    return snug_tensor_new(NULL, SNUG_U4, 2, shape_of(in)->shape, out->tensors);
}

OPERATION(wrap) {
    return snug_tensor_wrap_const(snug_tensor_data(in->bytes), SNUG_I8, 2, shape_of(in)->shape,
                                  out->tensors);
}

OPERATION(view_new_buffer) {
    snug_buffer *buffer;
    snug_status status = snug_buffer_new(NULL, 8, &buffer);
    if (status == SNUG_OK)
        status = snug_tensor_view(buffer, &(snug_layout){.type = SNUG_F64}, out->tensors);
    snug_buffer_release(buffer);
    return status;
}

OPERATION(slice) { return snug_slice(in->packed, 0, 1, 4, 2, out->tensors); }
OPERATION(reverse) { return snug_reverse(in->packed, 0, out->tensors); }
OPERATION(transpose) { return snug_transpose(in->packed, NULL, out->tensors); }
OPERATION(reinterpret) { return snug_reinterpret(in->packed, SNUG_U8, out->tensors); }
OPERATION(codes) { return snug_codes(in->packed, out->tensors); }
OPERATION(map) { return snug_map(in->bytes, snug_tensor_mapping(in->packed), out->tensors); }

OPERATION(map_table) {
    static const float entries[16] = {3, 1, 4, 1, 5, 9, 2, 6};
    snug_tensor *table;
    snug_status status = snug_tensor_wrap_const(entries, SNUG_F32, 1, (int64_t[]){16}, &table);
    if (status == SNUG_OK)
        status = snug_map(in->packed, &(snug_mapping){.table = table}, out->tensors);
    snug_tensor_release(table);
    return status;
}

OPERATION(reshape) {
    return snug_reshape(in->packed, 3, (int64_t[]){-1, 2, SCENE_DIMENSIONS / 2}, out->tensors);
}

OPERATION(broadcast) {
    const int64_t shape[] = {2, shape_of(in)->shape[0], SCENE_DIMENSIONS};
    return snug_broadcast(in->packed, 3, shape, out->tensors);
}

OPERATION(convert) {
    return snug_convert(in->packed, SNUG_F16, &(snug_convert_options){.run = run}, out->tensors);
}

OPERATION(copy_overlapping) {
    snug_tensor *target, *reversed = NULL;
    snug_status status = snug_convert(in->floats, SNUG_UINT(9), NULL, &target);
    if (status == SNUG_OK) status = snug_reverse(target, 0, &reversed);
    if (status == SNUG_OK)
        status = snug_copy(reversed, target, &(snug_convert_options){.run = run});
    if (status == SNUG_OK) out->tensors[0] = snug_tensor_retain(target);
    snug_tensor_release(reversed);
    snug_tensor_release(target);
    return status;
}

OPERATION(quantize) {
    const snug_quantize_options options = {.run = run, .group = {3, 16}, .keep_missing = true};
    return snug_quantize(in->floats, SNUG_U4, &options, out->tensors);
}

OPERATION(threshold) {
    const snug_threshold_options options = {.run = run, .cuts = in->bytes};
    return snug_threshold(in->packed, &options, out->tensors);
}

static snug_status top_five(const snug_index *index, const snug_tensor *queries, snug_run run,
                            const snug_tensor *mask, outcome *out) {
    const snug_search_options options = {.run = run, .mask = mask};
    return snug_index_nearest(index, queries, 5, &options, &out->tensors[0], &out->tensors[1]);
}

OPERATION(nearest) { return top_five(in->mixed_index, in->queries, run, in->mask, out); }
OPERATION(nearest_bytes) { return top_five(in->byte_index, in->byte_queries, run, NULL, out); }
OPERATION(nearest_bits) { return top_five(in->hamming_index, in->byte_queries, run, NULL, out); }

/* A first query may prepare things that an index then keeps. */
OPERATION(nearest_in_a_new_index) {
    snug_index *index;
    snug_tensor *query = NULL;
    snug_status status =
        snug_index_new(in->packed, &(snug_index_options){.metric = SNUG_COSINE}, &index);
    if (status == SNUG_OK) status = snug_index_append(index, in->floats);
    for (int i = 0; i < 20 && status == SNUG_OK; i++)
        status = snug_index_append(index, in->byte_queries);
    if (status == SNUG_OK) status = snug_slice(in->queries, 0, 0, 1, 1, &query);
    if (status == SNUG_OK) status = top_five(index, query, run, NULL, out);
    snug_tensor_release(query);
    snug_index_release(index);
    return status;
}

OPERATION(within) {
    const snug_search_options options = {.run = run, .mask = in->mask};
    return snug_index_within(in->mixed_index, in->queries, 640, &options, &out->tensors[0],
                             &out->tensors[1], &out->tensors[2]);
}

OPERATION(distances) {
    const snug_search_options options = {.run = run};
    return snug_index_distances(in->byte_index, in->queries, &options, out->tensors);
}

OPERATION(rerank) {
    const snug_search_options options = {.run = run, .mask = in->mask};
    return snug_index_rerank(in->mixed_index, in->queries, in->candidates, 5, &options,
                             &out->tensors[0], &out->tensors[1]);
}

const operation every_operation[] = {
    {"new tensor", new_tensor, false},
    {"wrap", wrap, false},
    {"view a new buffer", view_new_buffer, false},
    {"slice", slice, false},
    {"reverse", reverse, false},
    {"transpose", transpose, false},
    {"reshape", reshape, false},
    {"broadcast", broadcast, false},
    {"reinterpret", reinterpret, false},
    {"codes", codes, false},
    {"map", map, false},
    {"map through a table", map_table, false},
    {"convert", convert, true},
    {"copy between overlapping views", copy_overlapping, true},
    {"quantize", quantize, true},
    {"threshold", threshold, true},
    {"nearest", nearest, true},
    {"nearest bytes", nearest_bytes, true},
    {"nearest bits", nearest_bits, true},
    {"nearest in a new index", nearest_in_a_new_index, true},
    {"within", within, true},
    {"distances", distances, true},
    {"rerank", rerank, true},
    {0},
};
