/* The inputs of operations, and what becomes of their outcomes. */
#include "unit/operations/tables.h"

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

static snug_tensor *scattered_vector(snug_type type, int64_t count, uint32_t limit) {
    snug_tensor *column = scattered(type, count, 1, limit), *view;
    assert_ok(snug_reshape(column, 1, &count, &view));
    snug_tensor_release(column);
    return view;
}

static snug_expr *fused(const scene *in) {
    const snug_tensor *tensors[] = {in->floats, in->packed, in->bytes};
    snug_expr *leaves[3], *formula;
    for (int i = 0; i < 3; i++) assert_ok(snug_expr_tensor(tensors[i], &leaves[i]));
    assert_ok(snug_expr_apply(SNUG_FMA, leaves[0], leaves[1], leaves[2], &formula));
    for (int i = 0; i < 3; i++) snug_expr_release(leaves[i]);
    return formula;
}

static void add_structures(scene *made) {
    enum { ROWS = 1000 }; /* enough for several leaves, and to make room for a summary */
    made->cloud = scattered(SNUG_F32, ROWS, SCENE_DIMENSIONS, 251);
    made->points = scattered(SNUG_F32, ROWS, 3, 251);
    made->poses = scattered(SNUG_F64, ROWS, SCENE_POSE_VALUES, 251);
    made->pose_queries = scattered(SNUG_U8, SCENE_QUERIES, SCENE_POSE_VALUES, 251);
    const snug_index_options tree = {.metric = SNUG_SE3, .structure = SNUG_STRUCTURE_TREE};
    const snug_index_options summary = {.structure = SNUG_STRUCTURE_SUMMARY};
    assert_ok(snug_index_new(made->poses, &tree, &made->tree_index));
    assert_ok(snug_index_new(made->cloud, &summary, &made->summary_index));
    assert_ok(snug_index_new(made->points, NULL, &made->point_index));
}

scene scene_new(int64_t rows) {
    scene made = {.floats = scattered(SNUG_F32, rows, SCENE_DIMENSIONS, 256),
                  .bytes = scattered(SNUG_U8, rows, SCENE_DIMENSIONS, 256),
                  .queries = scattered(SNUG_F16, SCENE_QUERIES, SCENE_DIMENSIONS, 256),
                  .byte_queries = scattered(SNUG_U8, SCENE_QUERIES, SCENE_DIMENSIONS, 251),
                  .candidates = scattered(SNUG_I32, SCENE_QUERIES, 20, (uint32_t)rows),
                  .blocks = scattered(SNUG_Q4_0, rows / 2, 2 * (int64_t)SCENE_DIMENSIONS, 256),
                  .wide_queries =
                      scattered(SNUG_F32, SCENE_QUERIES, 2 * (int64_t)SCENE_DIMENSIONS, 256),
                  .mask = scattered_vector(SNUG_BOOL, 3 * rows, 2),
                  .picks = scattered_vector(SNUG_I32, rows, (uint32_t)rows),
                  .row_mask = scattered_vector(SNUG_BOOL, rows, 2)};
    assert_ok(
        snug_quantize(made.floats, SNUG_U4, &(snug_quantize_options){.group = {1}}, &made.packed));
    made.formula = fused(&made);
    assert_ok(snug_index_new(made.floats, NULL, &made.mixed_index));
    assert_ok(snug_index_append(made.mixed_index, made.bytes));
    assert_ok(snug_index_append(made.mixed_index, made.packed));
    assert_ok(snug_index_new(made.bytes, NULL, &made.byte_index));
    assert_ok(snug_index_new(made.bytes, &(snug_index_options){.metric = SNUG_HAMMING},
                             &made.hamming_index));
    add_structures(&made);
    write_sample_files();
    assert_ok(snug_file_open(temporary_path("records.npz").text, NULL, &made.archive));
    return made;
}

void scene_release(const scene *inputs) {
    snug_tensor *const tensors[] = {inputs->floats,     inputs->bytes,        inputs->packed,
                                    inputs->queries,    inputs->byte_queries, inputs->mask,
                                    inputs->candidates, inputs->blocks,       inputs->wide_queries,
                                    inputs->picks,      inputs->row_mask,     inputs->cloud,
                                    inputs->points,     inputs->poses,        inputs->pose_queries};
    for (size_t i = 0; i < SNUG_COUNT_OF(tensors); i++) snug_tensor_release(tensors[i]);
    snug_expr_release(inputs->formula);
    snug_index *const indexes[] = {inputs->mixed_index,   inputs->byte_index,
                                   inputs->hamming_index, inputs->tree_index,
                                   inputs->summary_index, inputs->point_index};
    for (size_t i = 0; i < SNUG_COUNT_OF(indexes); i++) snug_index_release(indexes[i]);
    snug_file_release(inputs->archive);
}

/* ---- Outcomes ------------------------------------------------------------------------------ */

uint64_t outcome_consume(const outcome *results) {
    const snug_convert_options alone = {.run.threads = 1};
    uint64_t hash = 1;
    for (size_t i = 0; i < SNUG_COUNT_OF(results->tensors) && results->tensors[i]; i++) {
        snug_tensor *here, *values;
        if (snug_move(results->tensors[i], NULL, &here) != SNUG_OK ||
            snug_convert(here, SNUG_F64, &alone, &values) != SNUG_OK)
            return 0;
        snug_tensor_release(here);
        const uint64_t *words = snug_tensor_data(values);
        for (int64_t j = snug_tensor_count(values) - 1; j >= 0; j--)
            hash = (hash ^ hash >> 29 ^ words[j]) * 0x9e3779b97f4a7c15;
        snug_tensor_release(values);
        snug_tensor_release(results->tensors[i]);
    }
    return hash | 1;
}

snug_status outcome_hand_over(snug_status status, const outcome *made, outcome *results) {
    if (status == SNUG_OK) *results = *made;
    for (size_t i = 0; i < SNUG_COUNT_OF(made->tensors) && status != SNUG_OK; i++)
        snug_tensor_release(made->tensors[i]);
    return status;
}

/* ---- Operations ---------------------------------------------------------------------------- */

const operation *operation_at(int number) {
    static const operation *const tables[] = {tensor_operations, transform_operations,
                                              search_operations, file_operations};
    for (size_t i = 0; i < SNUG_COUNT_OF(tables); i++)
        for (const operation *chosen = tables[i]; chosen->name; chosen++)
            if (number-- == 0) return chosen;
    return NULL;
}

uint64_t operation_hash(const operation *chosen, const scene *inputs, snug_run run) {
    outcome results = {0};
    return chosen->call(inputs, run, &results) == SNUG_OK ? outcome_consume(&results) : 0;
}
