#include "unit/operations.h"

#include "core/error.h"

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

OPERATION(convert_transposed) {
    snug_tensor *turned;
    SNUG_TRY(snug_transpose(in->packed, NULL, &turned));
    const snug_status status =
        snug_convert(turned, SNUG_F16, &(snug_convert_options){.run = run}, out->tensors);
    snug_tensor_release(turned);
    return status;
}

/* A copy of the floats to write to, and a view of it to read from. */
typedef struct {
    snug_tensor *target, *reversed;
} overlap;

static snug_status overlap_new(const snug_tensor *floats, snug_type type, overlap *views) {
    views->reversed = NULL;
    SNUG_TRY(snug_convert(floats, type, NULL, &views->target));
    return snug_reverse(views->target, 0, &views->reversed);
}

/* Releases the views. After a success the target is the outcome. */
static snug_status overlap_finish(snug_status status, const overlap *views, outcome *out) {
    if (status == SNUG_OK) out->tensors[0] = snug_tensor_retain(views->target);
    snug_tensor_release(views->reversed);
    snug_tensor_release(views->target);
    return status;
}

OPERATION(copy_overlapping) {
    overlap views;
    snug_status status = overlap_new(in->floats, SNUG_UINT(9), &views);
    if (status == SNUG_OK)
        status =
            snug_convert_into(views.reversed, views.target, &(snug_convert_options){.run = run});
    return overlap_finish(status, &views, out);
}

OPERATION(quantize) {
    const snug_quantize_options options = {.run = run, .group = {3, 16}, .keep_missing = true};
    return snug_quantize(in->floats, SNUG_U4, &options, out->tensors);
}

OPERATION(threshold) {
    const snug_threshold_options options = {.run = run, .cuts = in->bytes};
    return snug_threshold(in->packed, &options, out->tensors);
}

/* ---- Expressions ----------------------------------------------------------------------------- */

OPERATION(evaluate) {
    const snug_evaluate_options options = {.run = run, .type = SNUG_UINT(17)};
    return snug_evaluate(in->formula, &options, out->tensors);
}

/* Parsing calls every function that builds an expression. Without a target, there is a result. */
static snug_status evaluate_text(const scene *in, const char *text, const snug_tensor *extra,
                                 snug_evaluate_options options, snug_tensor *target, outcome *out) {
    const snug_binding names[] = {
        {"f", in->floats}, {"b", in->bytes}, {"p", in->packed}, {"x", extra}};
    snug_expr *expr;
    SNUG_TRY(snug_expr_parse(text, extra ? 4 : 3, names, &expr));
    const snug_status status = target ? snug_evaluate_into(expr, target, &options)
                                      : snug_evaluate(expr, &options, out->tensors);
    snug_expr_release(expr);
    return status;
}

#define FORMULA(name, text, ...)                                                                   \
    OPERATION(name) {                                                                              \
        return evaluate_text(in, text, NULL, (snug_evaluate_options){.run = run, __VA_ARGS__},     \
                             NULL, out);                                                           \
    }

FORMULA(functions, "select(f > 9, sin(f) * 0.5, exp(-p / 99)) + f64(b)", .type = SNUG_F16)
FORMULA(missing_integers, "1000 // b", .type = SNUG_I8, .overflow_to_missing = true)
FORMULA(total, "sum(f * p)", .type = SNUG_F64)
FORMULA(standardise, "(p - mean(p, axis=0)) / std(p, axis=0)", .type = SNUG_F32)
FORMULA(positions, "argmax(b, axis=1) + count(b)", .type = SNUG_I32)
FORMULA(running_sums, "cumsum(p, axis=0) + cumsum(b, axis=1)", .type = SNUG_F64)

OPERATION(evaluate_overlapping) {
    overlap views;
    snug_status status = overlap_new(in->floats, SNUG_UINT(9), &views);
    if (status == SNUG_OK)
        status = evaluate_text(in, "x + b", views.reversed, (snug_evaluate_options){.run = run},
                               views.target, out);
    return overlap_finish(status, &views, out);
}

/* ---- Gathering, scattering and joining ------------------------------------------------------- */

OPERATION(gather) {
    return snug_gather(in->packed, 0, in->picks, &(snug_convert_options){.run = run}, out->tensors);
}

OPERATION(gather_where) {
    return snug_gather_where(in->packed, 0, in->row_mask, &(snug_convert_options){.run = run},
                             out->tensors);
}

OPERATION(scatter) {
    overlap views;
    snug_status status = overlap_new(in->floats, SNUG_UINT(9), &views);
    if (status == SNUG_OK)
        status = snug_scatter(views.reversed, 0, in->picks, views.target,
                              &(snug_convert_options){.run = run});
    return overlap_finish(status, &views, out);
}

OPERATION(scatter_where) {
    overlap views;
    snug_tensor *row = NULL;
    snug_status status = overlap_new(in->floats, SNUG_UINT(9), &views);
    if (status == SNUG_OK) status = snug_slice(in->packed, 0, 3, 1, 1, &row);
    if (status == SNUG_OK)
        status = snug_scatter_where(row, 0, in->row_mask, views.target,
                                    &(snug_convert_options){.run = run});
    snug_tensor_release(row);
    return overlap_finish(status, &views, out);
}

OPERATION(which) { return snug_which(in->mask, &(snug_convert_options){.run = run}, out->tensors); }

static snug_status join(const snug_tensor *first, const snug_tensor *second, snug_run run,
                        outcome *out) {
    const snug_tensor *const parts[] = {first, second, first};
    return snug_concatenate(3, parts, 0, SNUG_NO_TYPE, &(snug_convert_options){.run = run},
                            out->tensors);
}

OPERATION(join_mapped) { return join(in->packed, in->packed, run, out); }
OPERATION(join_mixed) { return join(in->packed, in->bytes, run, out); }

/* ---- Matrix products ------------------------------------------------------------------------- */

/* Each row of `a` with each of `count` rows of `b`. */
static snug_status multiply(const snug_tensor *a, const snug_tensor *b, int64_t count, bool fast,
                            snug_run run, outcome *out) {
    const snug_matmul_options options = {.run = run, .transpose_b = true, .fast = fast};
    snug_tensor *rows;
    SNUG_TRY(snug_slice(b, 0, 1, count, 1, &rows));
    const snug_status status = snug_matmul(a, rows, &options, out->tensors);
    snug_tensor_release(rows);
    return status;
}

OPERATION(dense_product) { return multiply(in->floats, in->floats, 14, false, run, out); }
OPERATION(packed_product) { return multiply(in->packed, in->queries, 30, false, run, out); }
OPERATION(vector_product) { return multiply(in->packed, in->queries, 1, false, run, out); }
OPERATION(integer_product) { return multiply(in->bytes, in->byte_queries, 30, false, run, out); }
OPERATION(fast_product) { return multiply(in->blocks, in->wide_queries, 14, true, run, out); }
OPERATION(fast_vector_product) { return multiply(in->blocks, in->wide_queries, 1, true, run, out); }

OPERATION(symmetric_product) {
    const snug_matmul_options options = {.run = run, .transpose_a = true};
    return snug_matmul(in->bytes, in->bytes, &options, out->tensors);
}

OPERATION(product_overlapping) {
    overlap views;
    snug_tensor *square = NULL;
    snug_status status = overlap_new(in->floats, SNUG_I32, &views);
    if (status == SNUG_OK)
        status = snug_tensor_wrap_const(snug_tensor_data(in->byte_queries), SNUG_I4, 2,
                                        (int64_t[]){SCENE_DIMENSIONS, SCENE_DIMENSIONS}, &square);
    if (status == SNUG_OK)
        status = snug_matmul_into(2, views.reversed, square, -1, views.target,
                                  &(snug_matmul_options){.run = run});
    snug_tensor_release(square);
    return overlap_finish(status, &views, out);
}

/* ---- Geometry -------------------------------------------------------------------------------- */

/* The rows of a scene's tensor, cut into items. */
static snug_status cut_up(const snug_tensor *rows, int64_t height, int64_t width,
                          snug_tensor **items) {
    const int64_t count = snug_tensor_layout(rows)->shape[0];
    return height > 1 ? snug_reshape(rows, 4, (int64_t[]){count, -1, height, width}, items)
                      : snug_reshape(rows, 3, (int64_t[]){count, -1, width}, items);
}

static snug_status wrap_matrix(snug_tensor **matrix) {
    static const float columns[4][3] = {{0, 0.5f, 0}, {-0.25f, 0, 0}, {0, 0, 1}, {70, 2, 3}};
    return snug_tensor_wrap_const(columns, SNUG_F32, 2, (int64_t[]){4, 3}, matrix);
}

OPERATION(transform_vertices) {
    const snug_transform_options options = {.run = run, .column_major = true};
    snug_tensor *matrix, *points = NULL, *normals = NULL;
    snug_status status = wrap_matrix(&matrix);
    if (status == SNUG_OK) status = cut_up(in->floats, 1, 3, &points);
    if (status == SNUG_OK) status = cut_up(in->packed, 1, 3, &normals);
    if (status == SNUG_OK)
        status = snug_transform_vertices(matrix, points, normals, &options, &out->tensors[0],
                                         &out->tensors[1]);
    snug_tensor_release(normals);
    snug_tensor_release(points);
    snug_tensor_release(matrix);
    return status;
}

/* It copies its points, and then looks for clipping before it stores. */
OPERATION(transform_overlapping) {
    const snug_transform_options options = {.run = run, .column_major = true};
    overlap views = {0};
    snug_tensor *matrix, *points = NULL;
    snug_status status = wrap_matrix(&matrix);
    if (status == SNUG_OK) status = cut_up(in->floats, 1, 3, &points);
    if (status == SNUG_OK) status = overlap_new(points, SNUG_UINT(9), &views);
    if (status == SNUG_OK)
        status = snug_transform_points_into(matrix, views.reversed, views.target, &options);
    snug_tensor_release(points);
    snug_tensor_release(matrix);
    return overlap_finish(status, &views, out);
}

OPERATION(invert) {
    const snug_transform_options options = {.run = run, .allow_singular = true};
    snug_tensor *matrices;
    SNUG_TRY(cut_up(in->floats, 2, 2, &matrices));
    const snug_status status = snug_invert_matrices(matrices, &options, out->tensors);
    snug_tensor_release(matrices);
    return status;
}

/* ---- Search ---------------------------------------------------------------------------------- */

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
    {"convert a transposed view", convert_transposed, true},
    {"copy between overlapping views", copy_overlapping, true},
    {"quantize", quantize, true},
    {"threshold", threshold, true},
    {"evaluate", evaluate, true},
    {"evaluate functions", functions, true},
    {"evaluate with missing integers", missing_integers, true},
    {"evaluate over an operand", evaluate_overlapping, true},
    {"sum", total, true},
    {"standardise columns", standardise, true},
    {"positions and counts", positions, true},
    {"running sums", running_sums, true},
    {"gather", gather, true},
    {"gather by mask", gather_where, true},
    {"scatter", scatter, true},
    {"scatter by mask", scatter_where, true},
    {"which", which, true},
    {"join mapped parts", join_mapped, true},
    {"join mixed parts", join_mixed, true},
    {"dense product", dense_product, true},
    {"packed product", packed_product, true},
    {"vector product", vector_product, true},
    {"integer product", integer_product, true},
    {"fast product", fast_product, true},
    {"fast vector product", fast_vector_product, true},
    {"symmetric product", symmetric_product, true},
    {"product over an operand", product_overlapping, true},
    {"transform vertices", transform_vertices, true},
    {"transform over an operand", transform_overlapping, true},
    {"invert matrices", invert, true},
    {"nearest", nearest, true},
    {"nearest bytes", nearest_bytes, true},
    {"nearest bits", nearest_bits, true},
    {"nearest in a new index", nearest_in_a_new_index, true},
    {"within", within, true},
    {"distances", distances, true},
    {"rerank", rerank, true},
    {0},
};
