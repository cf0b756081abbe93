/* snug(): stores values in a type, with or without fitted scales. */
#include "arrange.h"
#include "base.h"
#include "entries.h"
#include "object.h"

#include <float.h>
#include <math.h>

typedef struct {
    snug_type type;
    const snug_type_info *info;
    bool keeps_na; /* a type without NaN sets a code aside */
    snug_device *device;
    snug_report report;
} packing;

static void check_packed(snug_status status, const packing *job) {
    if (status == SNUG_ERROR_VALUE && !job->keeps_na && job->info->kind != SNUG_KIND_BLOCK)
        FAIL("%s cannot hold NA or NaN: missing = TRUE sets a code aside for them",
             job->info->name);
    if (status == SNUG_ERROR_VALUE)
        FAIL("%s cannot hold NA, NaN or infinity: %s", job->info->name, snug_error());
    should_retry(status, 1);
}

/* ---- Without scales ---- */

static snug_tensor *new_target(const packing *job, shape extent) {
    const int length = job->info->block_length;
    const int64_t along = extent.rank == 2 ? shape_columns(extent) : shape_count(extent);
    if (along % length != 0)
        FAIL("%s stores blocks of %d values along a row, but a row has %lld", job->info->name,
             length, (long long)along);
    if (length == 1) return new_tensor(job->device, job->type, extent, job->keeps_na);
    if (extent.rank == 2) extent = (shape){2, {shape_rows(extent), along}};
    return transpose_tensor(new_tensor(job->device, job->type, extent, false));
}

static snug_tensor *convert(packing *job, SEXP value) {
    snug_tensor *target = new_target(job, shape_of(value));
    const snug_run run = run_on(job->device);
    if (is_snug(value) && node_is_pending(node_of(value))) {
        const snug_expr *expr = node_expr(node_of(value));
        const snug_evaluate_options options = {run, &job->report, .allow_partial = true};
        check_packed(snug_evaluate_into(expr, target, &options), job);
    } else {
        const snug_tensor *source = is_snug(value) ? node_of(value)->tensor : borrow_base(value);
        const snug_convert_options options = {run, &job->report, .allow_partial = true};
        check_packed(snug_convert_into(source, target, &options), job);
    }
    return target;
}

/* ---- With scales ---- */

static double largest(const char *formula, const snug_mapping *mapping, snug_device *device) {
    const snug_binding names[] = {{"scale", mapping->scale}, {"offset", mapping->offset}};
    snug_expr *expr;
    CHECK(snug_expr_parse(formula, mapping->offset ? 2 : 1, names, &expr));
    return REAL(doubles_of_expr(keep_expr(expr), device))[0];
}

/* Whether f32 still tells one code from the next, so that arithmetic need not take 8 bytes. */
static bool f32_will_do(const packing *job, const snug_mapping *mapping) {
    if (job->info->bits > 16 || snug_tensor_count(mapping->scale) == 0) return false;
    const char *extreme = "max(where(scale == 0, 1, maximum(abs(scale), 1 / abs(scale))))";
    const char *steps = "max(where(scale == 0, abs(offset) / 1e20, abs(offset / scale)))";
    return largest(extreme, mapping, job->device) < 1e25 &&
           (!mapping->offset || largest(steps, mapping, job->device) < 0x1p20);
}

static snug_tensor *quantize_in(snug_type mapping_type, packing *job, const snug_tensor *source,
                                SEXP group) {
    snug_quantize_options options = {.run = run_on(job->device),
                                     .report = &job->report,
                                     .mapping_type = mapping_type,
                                     .keep_missing = job->keeps_na};
    const int rank = snug_tensor_layout(source)->rank;
    for (int axis = 0; axis < rank; axis++)
        options.group[rank - 1 - axis] = INTEGER_ELT(group, axis);
    make_room(job->device, (double)snug_tensor_count(source) * job->info->bits / 8);
    snug_tensor *result;
    check_packed(snug_quantize(source, job->type, &options, &result), job);
    return keep_tensor(result);
}

static const snug_tensor *in_f32(const snug_tensor *tensor) {
    snug_tensor *narrow = NULL;
    if (tensor) CHECK(snug_convert(tensor, SNUG_F32, NULL, &narrow));
    return keep_tensor(narrow);
}

static snug_tensor *quantize(packing *job, SEXP value, SEXP group) {
    const snug_tensor *source = is_snug(value) ? node_packed(node_of(value)) : borrow_base(value);
    snug_tensor *result = quantize_in(SNUG_NO_TYPE, job, source, group);
    snug_mapping mapping = *snug_tensor_mapping(result);
    if (mapping.type != SNUG_F64 || !f32_will_do(job, &mapping)) return result;
    mapping.type = SNUG_F32;
    mapping.scale = in_f32(mapping.scale);
    mapping.offset = in_f32(mapping.offset);
    snug_tensor *narrow;
    CHECK(snug_map(result, &mapping, &narrow));
    return keep_tensor(narrow);
}

/* ---- Entries ---- */

/* `group` is NULL, or the rows and columns that share a scale. */
static SEXP pack(SEXP value, SEXP type, SEXP group, SEXP missing) {
    packing job = {.type = type_argument(type),
                   .keeps_na = flag_argument(missing, "missing"),
                   .device = is_snug(value) ? node_of(value)->device : NULL};
    const bool is_logical = job.type == SNUG_BOOL, may_be_na = traits_of(value).may_be_na;
    if (may_be_na && is_logical) job.type = SNUG_U8;
    job.keeps_na |= may_be_na && (is_logical || (job.type == SNUG_I32 && Rf_isNull(group)));
    job.info = snug_type_describe(job.type);
    if (job.info->kind == SNUG_KIND_BOOL || job.info->has_nan) job.keeps_na = false;

    node *x =
        node_of_tensor(Rf_isNull(group) ? convert(&job, value) : quantize(&job, value, group));
    if (is_logical) x->traits = (traits){LGLSXP, SNUG_F32, 1, may_be_na};
    if (job.report.clipped > 0)
        WARN("%lld of the values are outside the range of %s, and were clipped",
             (long long)job.report.clipped, job.info->name);
    return new_object(x, R_NilValue, labels_of(value));
}

static SEXP move(SEXP object, SEXP device) {
    node *x = node_move(node_of(object), device_argument(device));
    return new_object_with_attributes(x, object, labels_of(object), object);
}

/* One packed value, repeated over `dim`: a length, or rows and columns. */
static SEXP fill(SEXP object, SEXP dim) {
    node *x = node_of(object);
    const double *sizes = REAL_RO(dim);
    const shape extent = Rf_length(dim) == 1 ? vector_shape((int64_t)sizes[0])
                                             : matrix_shape((int64_t)sizes[0], (int64_t)sizes[1]);
    const snug_tensor *value = node_force(x);
    snug_tensor *target =
        new_tensor(x->device, node_type(x), extent, snug_tensor_mapping(value) != NULL);
    CHECK(snug_convert_into(value, target, &(snug_convert_options){.run = run_on(x->device)}));
    return new_object(node_stored(target, x->traits), object, R_NilValue);
}

const entry pack_entries[] = {
    {"pack", .four = pack}, {"move", .two = move}, {"fill", .two = fill}, {0}};
