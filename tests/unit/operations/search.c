/* Searches, and changes to an index. */
#include "unit/operations/tables.h"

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
    static const double radius = 700;
    snug_tensor *radii;
    SNUG_TRY(snug_tensor_wrap_const(&radius, SNUG_F64, 0, NULL, &radii));
    const snug_search_options options = {.run = run, .mask = in->mask, .radii = radii};
    const snug_status status = snug_index_rerank(in->mixed_index, in->queries, in->candidates, 5,
                                                 &options, &out->tensors[0], &out->tensors[1]);
    snug_tensor_release(radii);
    return status;
}

/* ---- Trees and summaries ---- */

OPERATION(nearest_in_a_tree) { return top_five(in->tree_index, in->pose_queries, run, NULL, out); }
OPERATION(nearest_by_summary) { return top_five(in->summary_index, in->queries, run, NULL, out); }

OPERATION(within_in_a_tree) {
    return snug_index_within(in->tree_index, in->pose_queries, 40,
                             &(snug_search_options){.run = run}, &out->tensors[0], &out->tensors[1],
                             &out->tensors[2]);
}

OPERATION(within_by_summary) {
    return snug_index_within(in->summary_index, in->queries, 600,
                             &(snug_search_options){.run = run}, &out->tensors[0], &out->tensors[1],
                             &out->tensors[2]);
}

/* Each of the first rows is a query, for its nearest and for those as near as the last of them. */
static snug_status ask_one_by_one(const snug_index *index, int64_t queries, outcome *made) {
    enum { K = 5 };
    const int64_t shape[] = {queries, 2, K};
    SNUG_TRY(snug_tensor_new(NULL, SNUG_I64, 3, shape, &made->tensors[0]));
    SNUG_TRY(snug_tensor_new(NULL, SNUG_F64, 3, shape, &made->tensors[1]));
    int64_t(*rows)[2][K] = snug_tensor_data(made->tensors[0]);
    double(*distances)[2][K] = snug_tensor_data(made->tensors[1]), query[SCENE_DIMENSIONS];
    for (int64_t i = 0; i < queries; i++) {
        SNUG_TRY(snug_index_get(index, i, query));
        SNUG_TRY(snug_index_nearest_one(index, query, K, NULL, rows[i][0], distances[i][0], NULL));
        SNUG_TRY(snug_index_within_one(index, query, distances[i][0][K - 1], K, NULL, rows[i][1],
                                       distances[i][1], NULL));
    }
    return SNUG_OK;
}

static snug_status one_by_one(const snug_index *index, int64_t queries, outcome *out) {
    outcome made = {0};
    return outcome_hand_over(ask_one_by_one(index, queries, &made), &made, out);
}

OPERATION(one_in_a_scan) { return one_by_one(in->mixed_index, 1, out); }
OPERATION(one_in_a_tree) { return one_by_one(in->tree_index, 2, out); }
OPERATION(one_by_summary) { return one_by_one(in->summary_index, 1, out); }
OPERATION(one_until_a_tree_pays) { return one_by_one(in->point_index, 12, out); }

/* ---- Changes ---- */

/* A change that fails leaves the index as it was, so a second try gives the usual answers. */
#define TRY_TWICE(change) SNUG_TRY((change) == SNUG_OK ? SNUG_OK : (change))

static snug_status change(snug_index *index, const snug_tensor *rows, const snug_tensor *more,
                          int64_t inserts) {
    TRY_TWICE(snug_index_append(index, more));
    snug_index_clear(index);
    TRY_TWICE(snug_index_append(index, rows));
    TRY_TWICE(snug_index_prepare(index, &(snug_run){.threads = 1}));
    TRY_TWICE(snug_index_reserve(index, snug_index_rows(index) + 1));
    for (int64_t i = 0; i < inserts; i++) {
        double row[SCENE_DIMENSIONS];
        SNUG_TRY(snug_index_get(index, 5 * i + 1, row));
        row[0] += 1;
        TRY_TWICE(snug_index_insert(index, row, NULL));
        TRY_TWICE(snug_index_remove(index, 5 * i + 1));
    }
    TRY_TWICE(snug_index_append(index, more));
    return SNUG_OK;
}

static snug_status change_and_search(snug_index_options options, const snug_tensor *rows,
                                     const snug_tensor *queries, int64_t inserts, outcome *out) {
    snug_index *index;
    SNUG_TRY(snug_index_new(NULL, &options, &index));
    snug_status status = change(index, rows, queries, inserts);
    if (status == SNUG_OK) status = top_five(index, queries, (snug_run){.threads = 1}, NULL, out);
    snug_index_release(index);
    return status;
}

OPERATION(change_a_scan) {
    const snug_index_options options = {.structure = SNUG_STRUCTURE_SCAN, .type = SNUG_U8};
    return change_and_search(options, in->byte_queries, in->byte_queries, 2, out);
}

OPERATION(change_a_tree) {
    static const double weights[SCENE_POSE_VALUES] = {1, 2, 3, 1, 2, 3, 1};
    const snug_index_options options = {.metric = SNUG_TORUS,
                                        .structure = SNUG_STRUCTURE_TREE,
                                        .dimensions = SCENE_POSE_VALUES,
                                        .weights = weights};
    return change_and_search(options, in->poses, in->pose_queries, 40, out);
}

OPERATION(change_a_summary) {
    const snug_index_options options = {.structure = SNUG_STRUCTURE_SUMMARY};
    return change_and_search(options, in->cloud, in->queries, 2, out);
}

OPERATION(nearest_for_a_car) {
    snug_index *index;
    SNUG_TRY(snug_index_new(in->points, &(snug_index_options){.metric = SNUG_DUBINS_FROM}, &index));
    const snug_status status = one_by_one(index, 1, out);
    snug_index_release(index);
    return status;
}

const operation search_operations[] = {
    {"nearest", nearest, true},
    {"nearest bytes", nearest_bytes, true},
    {"nearest bits", nearest_bits, true},
    {"nearest in a new index", nearest_in_a_new_index, true},
    {"within", within, true},
    {"distances", distances, true},
    {"rerank", rerank, true},
    {"nearest in a tree", nearest_in_a_tree, true},
    {"nearest by summary", nearest_by_summary, true},
    {"within in a tree", within_in_a_tree, true},
    {"within by summary", within_by_summary, true},
    {"one in a scan", one_in_a_scan, false},
    {"one in a tree", one_in_a_tree, false},
    {"one by summary", one_by_summary, false},
    {"one until a tree pays", one_until_a_tree_pays, false},
    {"change a scan", change_a_scan, false},
    {"change a tree", change_a_tree, false},
    {"change a summary", change_a_summary, false},
    {"nearest for a car", nearest_for_a_car, false},
    {0},
};
