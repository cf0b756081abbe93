/* Views, conversion, expressions, gathering and products. */
#include "unit/operations/tables.h"

#include "snug/dlpack.h"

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

OPERATION(wrap_writable) {
    return snug_tensor_wrap(snug_tensor_data(in->bytes), SNUG_I4, 2, shape_of(in)->shape,
                            out->tensors);
}

OPERATION(view_wrapped_buffer) {
    snug_buffer *buffer;
    SNUG_TRY(snug_buffer_wrap(snug_tensor_data(in->bytes), 8, NULL, &buffer));
    const snug_status status =
        snug_tensor_view(buffer, &(snug_layout){.type = SNUG_I32}, out->tensors);
    snug_buffer_release(buffer);
    return status;
}

OPERATION(dlpack) {
    struct DLManagedTensorVersioned *managed;
    SNUG_TRY(snug_to_dlpack(in->floats, NULL, &managed));
    return snug_from_dlpack(managed, out->tensors);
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

OPERATION(encode_blocks) {
    return snug_convert(in->wide_queries, SNUG_Q5_1, &(snug_convert_options){.run = run},
                        out->tensors);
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

/* cumsum(max(f64(floats) * 0.5 + 3, axis=1)) */
OPERATION(build) {
    enum { LEAF, CAST, HALF, THREE, SUM, LARGEST, ROOT, NODES };
    snug_expr *nodes[NODES] = {0};
    snug_status status = snug_expr_tensor(in->floats, &nodes[LEAF]);
    if (status == SNUG_OK) status = snug_expr_cast(nodes[LEAF], SNUG_F64, &nodes[CAST]);
    if (status == SNUG_OK) status = snug_expr_real(0.5, &nodes[HALF]);
    if (status == SNUG_OK) status = snug_expr_integer(3, &nodes[THREE]);
    if (status == SNUG_OK)
        status = snug_expr_apply(SNUG_FMA, nodes[CAST], nodes[HALF], nodes[THREE], &nodes[SUM]);
    if (status == SNUG_OK)
        status = snug_expr_reduce(SNUG_MAX, nodes[SUM], 1, NULL, &nodes[LARGEST]);
    if (status == SNUG_OK)
        status = snug_expr_accumulate(SNUG_SUM, nodes[LARGEST], 0, NULL, &nodes[ROOT]);
    if (status == SNUG_OK)
        status = snug_evaluate(nodes[ROOT], &(snug_evaluate_options){.run = run}, out->tensors);
    for (int i = 0; i < NODES; i++) snug_expr_release(nodes[i]);
    return status;
}

/* Without a target, there is a result. */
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

const operation tensor_operations[] = {
    {"new tensor", new_tensor, false},
    {"wrap", wrap, false},
    {"view a new buffer", view_new_buffer, false},
    {"wrap for writing", wrap_writable, false},
    {"view a wrapped buffer", view_wrapped_buffer, false},
    {"to DLPack and back", dlpack, false},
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
    {"encode blocks", encode_blocks, true},
    {"threshold", threshold, true},
    {"evaluate", evaluate, true},
    {"build an expression", build, true},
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
    {0},
};
