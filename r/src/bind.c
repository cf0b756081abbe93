/* c(), cbind() and rbind(). The result is stored as the largest part is, if that holds them all. */
#include "arrange.h"
#include "assign_encode.h"
#include "base.h"
#include "entries.h"
#include "object.h"

#include <float.h>
#include <math.h>

typedef struct {
    int count, axis;
    const snug_tensor **tensors;
    const snug_tensor **constants; /* a part's one value, if that is all it has */
    shape *shapes, whole;
    traits known;
    const node *model;
} joining;

static const snug_tensor **new_tensor_list(int count) {
    return (const snug_tensor **)R_alloc(count, sizeof(snug_tensor *));
}

static SEXP largest_snug(SEXP parts) {
    SEXP found = NULL;
    for (R_xlen_t i = 0; i < Rf_xlength(parts); i++) {
        SEXP part = VECTOR_ELT(parts, i);
        if (is_snug(part) && (!found || shape_count(shape_of(part)) > shape_count(shape_of(found))))
            found = part;
    }
    return found;
}

/* A vector becomes one column or row, whose length is `across`. For c() that is 0. */
static shape shape_to_join(shape own, int axis, int64_t across) {
    if (across == 0) return vector_shape(shape_count(own));
    if (own.rank == 2) return own;
    return axis == 0 ? matrix_shape(across, 1) : matrix_shape(1, across);
}

static void add_part(joining *job, SEXP given, int64_t across) {
    node *part = node_of_value(given, job->model->device);
    const shape extent = shape_to_join(part->shape, job->axis, across);
    traits theirs = traits_of(given);
    node_force(part);
    if (!is_snug(given)) {
        /* f32 must not overflow, nor lose a whole number among whole numbers. */
        const double most = job->model->traits.mode == REALSXP ? FLT_MAX : 0x1p24;
        const bool is_huge = theirs.mode == REALSXP && largest_magnitude(part->tensor) > most;
        theirs.compute = is_huge ? SNUG_F64 : SNUG_F32;
    }
    job->known = traits_of_both(job->known, theirs);
    const int64_t before = job->count > 0 ? job->whole.sizes[job->axis] : 0;
    job->whole = job->shapes[job->count] = extent;
    job->whole.sizes[job->axis] += before;
    job->constants[job->count] = shape_count(part->shape) == 1 ? part->tensor : NULL;
    job->tensors[job->count++] = node_recycle(part, extent)->tensor;
}

static snug_tensor *concatenate(const joining *job, const snug_tensor *const *tensors) {
    const snug_convert_options options = {.run = run_on(job->model->device)};
    double bytes = 0;
    for (int i = 0; i < job->count; i++) bytes += (double)snug_tensor_bytes(tensors[i]);
    make_room(options.run.device, bytes);
    snug_tensor *joined;
    CHECK(snug_concatenate(job->count, tensors, job->axis, SNUG_NO_TYPE, &options, &joined));
    return keep_tensor(joined);
}

static bool means_the_same(const snug_tensor *a, const snug_tensor *b) {
    const snug_mapping *x = snug_tensor_mapping(a), *y = snug_tensor_mapping(b);
    if (snug_tensor_layout(a)->type != snug_tensor_layout(b)->type) return false;
    if (!x || !y) return x == y;
    return !x->scale && !y->scale && !x->offset && !y->offset && !x->has_fill && !y->has_fill &&
           x->table == y->table && x->normalized == y->normalized &&
           x->has_missing == y->has_missing && x->missing_code == y->missing_code;
}

/* Nothing is rounded into a type under 32 bits. NULL if a part would have to be. */
static const snug_tensor *join_as_model(const joining *job) {
    const snug_tensor *model = job->model->tensor;
    if (has_blocks(model) || scales_vary(model)) return NULL;
    const bool may_round = node_type(job->model) == job->known.compute;
    const snug_tensor **codes = new_tensor_list(job->count);
    for (int i = 0; i < job->count; i++) {
        const snug_tensor *part = job->tensors[i];
        if (!means_the_same(part, model))
            part = try_to_encode(model, job->shapes[i], part, may_round);
        if (!part) return NULL;
        codes[i] = codes_of(part);
    }
    return under_mapping(concatenate(job, codes), snug_tensor_mapping(model));
}

static const snug_tensor *filled_with(const snug_tensor *value, snug_type type, shape extent) {
    snug_tensor *filled = new_tensor(device_of(value), type, extent, false);
    CHECK(
        snug_convert_into(value, filled, &(snug_convert_options){.run = run_on(device_of(value))}));
    return filled;
}

/* A constant column among columns that have a scale each, or such a row among such rows: the code
 * 0 under an offset, or else the code 1 under a scale. NULL if those do not give its value. */
static const snug_tensor *constant_with_scale(const joining *job, int i) {
    const snug_mapping *model = snug_tensor_mapping(job->model->tensor);
    if (!job->constants[i] || job->whole.rank != 2 || !model || !model->scale ||
        model->group[1 - job->axis] != 0)
        return NULL;
    const shape single = matrix_shape(1, 1);
    const snug_tensor *value = filled_with(job->constants[i], model->type, single);
    snug_tensor *code = new_tensor(job->model->device, model->type, single, false);
    CHECK(snug_set_f64(code, (const int64_t[]){0, 0}, model->offset ? 0 : 1));
    snug_mapping mapping = *model;
    mapping.group[job->axis] = mapping.phase[job->axis] = mapping.step[job->axis] = 0;
    mapping.scale = model->offset ? code : value;
    mapping.offset = model->offset ? value : NULL;
    const snug_tensor *part =
        under_mapping(filled_with(code, node_type(job->model), job->shapes[i]), &mapping);
    return formula_value("all(f64(a) == f64(b))", part, job->constants[i]) != 0 ? part : NULL;
}

/* Parts with blocks, or with scales of their own, can keep them if they are of one type. */
static const snug_tensor *join_with_scales(const joining *job) {
    if (!has_blocks(job->model->tensor) && !rounds_values(job->model->tensor) &&
        !scales_vary(job->model->tensor))
        return NULL;
    const snug_tensor **parts = new_tensor_list(job->count);
    for (int i = 0; i < job->count; i++) {
        const bool is_alike = snug_tensor_layout(job->tensors[i])->type == node_type(job->model);
        parts[i] = is_alike ? job->tensors[i] : constant_with_scale(job, i);
        if (!parts[i]) return NULL;
    }
    return concatenate(job, parts);
}

static const snug_tensor *join_plainly(const joining *job) {
    const snug_convert_options options = {.run = run_on(job->model->device), .allow_partial = true};
    const snug_tensor *joined = new_plain_tensor(options.run.device, job->known, job->whole);
    for (int64_t i = 0, start = 0; i < job->count; i++) {
        const int64_t size = job->shapes[i].sizes[job->axis];
        snug_tensor *room;
        CHECK(snug_slice(joined, job->axis, start, size, 1, &room));
        keep_tensor(room);
        CHECK(snug_convert_into(job->tensors[i], room, &options));
        start += size;
    }
    return joined;
}

/* No part is empty, and one is snug. `margin` is 2 to join columns, or elements, and 1 for rows. */
static SEXP join_along(SEXP parts, int margin, int across, SEXP labels) {
    SEXP like = largest_snug(parts);
    node *model = node_of(like);
    const int count = Rf_length(parts);
    joining job = {.axis = margin == 2 ? 0 : 1,
                   .tensors = new_tensor_list(count),
                   .constants = new_tensor_list(count),
                   .shapes = (shape *)R_alloc(count, sizeof(shape)),
                   .known = model->traits,
                   .model = model};
    for (int i = 0; i < count; i++) add_part(&job, VECTOR_ELT(parts, i), across);
    const snug_tensor *joined = join_as_model(&job);
    if (!joined) joined = join_with_scales(&job);
    if (!joined) joined = join_plainly(&job);
    return new_object(node_stored(joined, job.known), like, labels);
}

static SEXP join(SEXP parts, SEXP margin, SEXP across, SEXP labels) {
    return join_along(parts, Rf_asInteger(margin), Rf_asInteger(across), labels);
}

/* The commonest form of c(), without the cost of R's checks. NULL for any other. */
static SEXP join_if_plain(SEXP parts) {
    for (R_xlen_t i = 0; i < Rf_xlength(parts); i++) {
        SEXP part = VECTOR_ELT(parts, i);
        if (!is_snug(part) && !is_plain_numbers(part)) return R_NilValue;
        const shape extent = shape_of(part);
        if (extent.rank != 1 || shape_count(extent) == 0 || !Rf_isNull(labels_of(part)))
            return R_NilValue;
    }
    return largest_snug(parts) ? join_along(parts, 2, 0, R_NilValue) : R_NilValue;
}

const entry bind_entries[] = {{"join", .four = join}, {"join_if_plain", .one = join_if_plain}, {0}};
