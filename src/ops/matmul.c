/* Matrix products: checks them, and brings every shape to the one form that back ends take. */
#include "core/multiplication.h"

#include "core/error.h"
#include "ops/align.h"
#include "ops/devices.h"
#include "ops/outcome.h"
#include "ops/placement.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A product on its way to a snug_multiplication. It owns its views. */
typedef struct {
    snug_matmul_options options;
    double alpha, beta;
    snug_tensor *left, *right, *target;
    snug_layout matrices, result; /* the target's shape, with and without the axes of vectors */
    bool symmetric;
    int64_t clipped;
} product;

static snug_text shape_of(const snug_layout *layout) {
    return snug_shape_text(layout->rank, layout->shape);
}

static int64_t size_from_end(const snug_tensor *tensor, int back) {
    return tensor->layout.shape[tensor->layout.rank - back];
}

/* ---- Operands ---- */

/* A view with the summed axis last. A vector becomes one row. */
static snug_status as_rows(const snug_tensor *operand, bool transpose, snug_tensor **rows) {
    if (operand->layout.rank == 1)
        return snug_broadcast(operand, 2, (int64_t[]){1, operand->count}, rows);
    if (transpose) return snug_transpose_matrices(operand, rows);
    *rows = snug_tensor_retain(operand);
    return SNUG_OK;
}

static bool same_codes(const snug_tensor *a, const snug_tensor *b) {
    if (!a || !b) return a == b;
    const snug_layout *x = &a->layout, *y = &b->layout;
    const size_t bytes = x->rank * sizeof(int64_t);
    return snug_buffers_start_together(a->buffer, b->buffer) && x->type == y->type &&
           x->rank == y->rank && x->offset_bits == y->offset_bits &&
           x->big_endian == y->big_endian && snug_block_axis(x) == snug_block_axis(y) &&
           memcmp(x->shape, y->shape, bytes) == 0 &&
           memcmp(x->strides_bits, y->strides_bits, bytes) == 0;
}

static bool same_mapping(const snug_mapping *x, const snug_mapping *y) {
    const bool same_fill = x->fill == y->fill || (isnan(x->fill) && isnan(y->fill));
    return x->type == y->type && x->normalized == y->normalized &&
           x->has_missing == y->has_missing && x->missing_code == y->missing_code &&
           x->has_fill == y->has_fill && same_fill && same_codes(x->table, y->table) &&
           same_codes(x->scale, y->scale) && same_codes(x->offset, y->offset) &&
           memcmp(x->group, y->group, sizeof x->group) == 0 &&
           memcmp(x->phase, y->phase, sizeof x->phase) == 0 &&
           memcmp(x->step, y->step, sizeof x->step) == 0;
}

static snug_status mismatch(const product *job, const snug_tensor *a, const snug_tensor *b,
                            const char *reason) {
    const bool a_turned = job->options.transpose_a && a->layout.rank > 1;
    const bool b_turned = job->options.transpose_b && b->layout.rank > 1;
    return SNUG_FAIL(SNUG_ERROR_SHAPE, "cannot multiply shapes %s%s and %s%s: %s",
                     shape_of(&a->layout).text, a_turned ? " transposed" : "",
                     shape_of(&b->layout).text, b_turned ? " transposed" : "", reason);
}

static snug_status find_shapes(product *job, const snug_tensor *a, const snug_tensor *b) {
    const int64_t left_depth = size_from_end(job->left, 1), depth = size_from_end(job->right, 1);
    if (left_depth != depth) {
        const bool fits_turned = b->layout.rank > 1 && size_from_end(job->right, 2) == left_depth;
        snug_set_error("the summed axes have sizes %" PRId64 " and %" PRId64 "%s", left_depth,
                       depth,
                       fits_turned ? "; the second operand would fit the other way round" : "");
        return mismatch(job, a, b, snug_error());
    }
    snug_layout left = job->left->layout, right = job->right->layout;
    left.rank -= 2, right.rank -= 2;
    if (snug_shapes_broadcast(&left, &right, &job->result) != SNUG_OK)
        return mismatch(job, a, b, "the axes before the last two do not broadcast");
    job->matrices = job->result;
    job->matrices.shape[job->matrices.rank++] = size_from_end(job->left, 2);
    job->matrices.shape[job->matrices.rank++] = size_from_end(job->right, 2);
    if (a->layout.rank > 1) job->result.shape[job->result.rank++] = size_from_end(job->left, 2);
    if (b->layout.rank > 1) job->result.shape[job->result.rank++] = size_from_end(job->right, 2);
    return SNUG_OK;
}

/* The target is NULL if the result is to be new. */
static snug_status start(product *job, const snug_tensor *a, const snug_tensor *b,
                         const snug_tensor *target, const snug_matmul_options *options) {
    if (options) job->options = *options;
    SNUG_CHECK_RESERVED(&job->options);
    SNUG_TRY(SNUG_RUN_SETTLE(&job->options.run, a, b, target));
    if (a->layout.rank == 0 || b->layout.rank == 0)
        return mismatch(job, a, b, "each operand needs at least one axis");
    SNUG_TRY(as_rows(a, job->options.transpose_a, &job->left));
    SNUG_TRY(as_rows(b, !job->options.transpose_b, &job->right));
    job->symmetric = same_codes(job->left, job->right) && a->mapped == b->mapped &&
                     same_mapping(&job->left->mapping, &job->right->mapping);
    return find_shapes(job, a, b);
}

static snug_status end(product *job, snug_status status) {
    snug_tensor_release(job->left);
    snug_tensor_release(job->right);
    snug_tensor_release(job->target);
    if (status == SNUG_OK && job->options.report)
        *job->options.report = (snug_report){.clipped = job->clipped};
    return status;
}

/* ---- Types ---- */

static snug_type type_of_operands(const product *job) {
    if (snug_tensor_is_integer(job->left) && snug_tensor_is_integer(job->right)) return SNUG_I64;
    return snug_tensor_fits_f32(job->left) && snug_tensor_fits_f32(job->right) ? SNUG_F32
                                                                               : SNUG_F64;
}

static bool is_whole(double factor) { return factor == trunc(factor) && fabs(factor) < 0x1p63; }

static snug_type compute_type(const product *job) {
    const snug_type type = type_of_operands(job);
    const bool stays_whole = is_whole(job->alpha) && is_whole(job->beta) &&
                             (job->beta == 0 || snug_tensor_is_integer(job->target));
    return type == SNUG_I64 && !stays_whole ? SNUG_F64 : type;
}

static bool may_fail(const snug_multiplication *plan) {
    if (snug_target_may_refuse(plan->target, plan->compute == SNUG_I64)) return true;
    if (plan->compute != SNUG_I64) return false;
    const double sums = snug_largest_product(plan) * (double)plan->depth;
    const double kept = plan->beta == 0 ? 0 : snug_largest_magnitude(plan->target);
    return fmax(fabs(plan->alpha), 1) * sums + fabs(plan->beta) * kept > 0x1p62;
}

/* ---- Lining up ---- */

static snug_status separate_operands(product *job) {
    const snug_run *run = &job->options.run;
    SNUG_TRY(snug_separate(&job->left, job->target, run));
    if (!job->symmetric) return snug_separate(&job->right, job->target, run);
    snug_tensor *same = snug_tensor_retain(job->left);
    return snug_replace(&job->right, SNUG_OK, &same);
}

/* Makes a batch of matrices, which all meet one matrix, into one tall matrix, if views can. */
static snug_status stack_batches(product *job) {
    if (job->right->layout.rank > 2 || job->left->layout.rank == 2) return SNUG_OK;
    const int64_t columns = size_from_end(job->target, 1), rows = job->target->count / columns;
    snug_tensor *left = NULL, *target = NULL;
    snug_status status =
        snug_reshape(job->left, 2, (int64_t[]){rows, size_from_end(job->left, 1)}, &left);
    if (status == SNUG_OK)
        status = snug_reshape(job->target, 2, (int64_t[]){rows, columns}, &target);
    if (status != SNUG_OK) snug_tensor_release(left);
    if (status == SNUG_ERROR_SHAPE) return SNUG_OK;
    return snug_replace(&job->target, snug_replace(&job->left, status, &left), &target);
}

static snug_status broadcast_batches(snug_tensor **operand, const snug_tensor *target) {
    if (target->layout.rank == 2) return SNUG_OK;
    snug_layout to = target->layout;
    to.shape[to.rank - 2] = size_from_end(*operand, 2);
    to.shape[to.rank - 1] = size_from_end(*operand, 1);
    snug_tensor *next;
    return snug_replace(operand, snug_broadcast(*operand, to.rank, to.shape, &next), &next);
}

/* A target whose columns lie densely takes the transposed product. */
static snug_status follow_target(product *job) {
    if (!snug_lies_by_columns(&job->target->layout)) return SNUG_OK;
    snug_tensor *left = job->left, *next;
    job->left = job->right, job->right = left;
    return snug_replace(&job->target, snug_transpose_matrices(job->target, &next), &next);
}

/* ---- Running ---- */

typedef struct {
    snug_multiplication plan;
    snug_tally tally;
} pass;

static snug_status run_pass(void *context, bool dry_run, const snug_run *run) {
    pass *it = context;
    it->plan.dry_run = dry_run;
    SNUG_TRY(snug_backend_for(run, it->plan.target)->multiply(&it->plan, run, &it->tally));
    return snug_tally_check(&it->tally, it->plan.target->layout.type);
}

static snug_status multiply(product *job, bool keep_target_on_failure) {
    SNUG_TRY(stack_batches(job));
    SNUG_TRY(broadcast_batches(&job->left, job->target));
    SNUG_TRY(broadcast_batches(&job->right, job->target));
    SNUG_TRY(follow_target(job));
    const int64_t rows = size_from_end(job->target, 2), columns = size_from_end(job->target, 1);
    pass it = {.plan = {.left = job->left,
                        .right = job->right,
                        .target = job->target,
                        .batches = job->target->count / rows / columns,
                        .rows = rows,
                        .columns = columns,
                        .depth = size_from_end(job->left, 1),
                        .compute = compute_type(job),
                        .alpha = job->alpha,
                        .beta = job->beta,
                        .symmetric = job->symmetric,
                        .fast = job->options.fast}};
    it.plan.tally_is_unread = !job->options.report && !may_fail(&it.plan);
    const bool dry_run =
        keep_target_on_failure && !job->options.allow_partial && may_fail(&it.plan);
    SNUG_TRY(snug_store_whole(run_pass, &it, dry_run, &job->options.run));
    job->clipped = it.tally.clipped;
    return SNUG_OK;
}

/* A block that runs through several matrices can be encoded only when all of them are known. */
static snug_status multiply_through_floats(product *job) {
    const snug_type type = type_of_operands(job) == SNUG_F32 ? SNUG_F32 : SNUG_F64;
    snug_report report = {0};
    const snug_convert_options options = {
        .run = {.device = job->options.run.device, .threads = job->options.run.threads},
        .report = job->options.report ? &report : NULL};
    snug_tensor *blocks = job->target, *floats;
    SNUG_TRY(snug_convert(blocks, type, &options, &floats));
    job->target = snug_tensor_retain(floats);
    snug_status status = multiply(job, false);
    if (status == SNUG_OK) status = snug_convert_into(floats, blocks, &options);
    job->clipped = report.clipped;
    snug_tensor_release(floats);
    snug_tensor_release(blocks);
    return status;
}

static snug_status multiply_into(product *job, const snug_tensor *target, bool is_new) {
    SNUG_TRY(snug_check_encodable(target->layout.type));
    if (target->count == 0) return SNUG_OK;
    SNUG_TRY(snug_reshape(target, job->matrices.rank, job->matrices.shape, &job->target));
    const int block_axis = snug_block_axis(&job->target->layout);
    if (block_axis >= 0 && block_axis < job->matrices.rank - 2) return multiply_through_floats(job);
    SNUG_TRY(separate_operands(job));
    return multiply(job, !is_new);
}

static snug_status check_target(const product *job, const snug_tensor *target) {
    const snug_layout *layout = &target->layout;
    if (layout->rank != job->result.rank ||
        memcmp(layout->shape, job->result.shape, layout->rank * sizeof(int64_t)) != 0)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "the product has shape %s, but its target has shape %s",
                         shape_of(&job->result).text, shape_of(layout).text);
    return snug_tensor_check_writable(target);
}

snug_status snug_matmul_into(double alpha, const snug_tensor *a, const snug_tensor *b, double beta,
                             snug_tensor *target, const snug_matmul_options *options) {
    SNUG_NEED(a);
    SNUG_NEED(b);
    SNUG_NEED(target);
    product job = {.alpha = alpha, .beta = beta};
    snug_status status = start(&job, a, b, target, options);
    if (status == SNUG_OK) status = check_target(&job, target);
    if (status == SNUG_OK) status = multiply_into(&job, target, false);
    return end(&job, status);
}

static snug_status new_target(const product *job, snug_tensor **target) {
    return snug_new_result(&job->options.run,
                           job->options.type ? job->options.type : type_of_operands(job),
                           job->result.rank, job->result.shape, target);
}

snug_status snug_matmul(const snug_tensor *a, const snug_tensor *b,
                        const snug_matmul_options *options, snug_tensor **result) {
    SNUG_NEED_RESULT(result);
    SNUG_NEED(a);
    SNUG_NEED(b);
    product job = {.alpha = 1};
    snug_tensor *target = NULL;
    snug_status status = start(&job, a, b, NULL, options);
    if (status == SNUG_OK) status = new_target(&job, &target);
    if (status == SNUG_OK) status = multiply_into(&job, target, true);
    return snug_hand_over(end(&job, status), target, result);
}
