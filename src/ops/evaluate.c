#include "ops/evaluate.h"

#include "core/error.h"
#include "ops/devices.h"
#include "ops/outcome.h"
#include "ops/placement.h"

#include <string.h>

typedef struct {
    snug_evaluate_options options;
    snug_graph graph;
    snug_planner planner;
    double work, work_done; /* in elements */
    snug_stage stage;
    snug_report report;
    snug_tensor *target; /* as the last pass sees it */
    bool may_fail;       /* that pass */
} evaluator;

static const snug_run *next_pass(evaluator *state, int64_t elements) {
    const double from = state->work_done / state->work;
    state->work_done += (double)elements + 1;
    return snug_stage_init(&state->stage, &state->options.run, from,
                           state->work_done / state->work);
}

static snug_status take_tally(evaluator *state, snug_tally tally, snug_type type) {
    state->report.clipped += tally.clipped;
    if (state->options.overflow_to_missing) {
        state->report.overflowed += tally.overflowed;
        tally.overflowed = 0;
    }
    return snug_tally_check(&tally, type);
}

snug_status snug_program_arrange(snug_program *program, const snug_layout *layout,
                                 const snug_turn *turn) {
    for (int64_t i = 0; i < program->count; i++) {
        snug_tensor **tensor = &program->steps[i].tensor, *next;
        if (!*tensor || program->steps[i].is_uniform) continue;
        if (!snug_same_shape(&(*tensor)->layout, layout))
            SNUG_TRY(snug_replace(
                tensor, snug_broadcast(*tensor, layout->rank, layout->shape, &next), &next));
        SNUG_TRY(snug_turn_view(turn, tensor));
    }
    return SNUG_OK;
}

bool snug_program_may_fault(const snug_program *program) {
    for (int64_t i = 0; i < program->count; i++)
        if (snug_step_may_fault(&program->steps[i])) return true;
    return false;
}

/* ---- Passes before the last ---- */

static snug_status fold_into(evaluator *state, int64_t node, const snug_tensor *target) {
    const snug_run *run = next_pass(state, state->graph.nodes[node].expr->operands[0]->count);
    snug_tally tally = {0};
    SNUG_TRY(snug_run_fold(&state->planner, node, target, state->options.report, run, &tally));
    return take_tally(state, tally, target->layout.type);
}

static snug_status store_cut(evaluator *state, int64_t number, const snug_tensor *target) {
    snug_program *program = &state->planner.program;
    const snug_value value = snug_plan_node(&state->planner, number);
    SNUG_TRY(snug_plan_finish(&state->planner, value, value.is_integer ? SNUG_I64 : value.carrier));
    const snug_turn turn = snug_turn_following(&target->layout);
    SNUG_TRY(snug_program_arrange(program, &target->layout, &turn));
    snug_tensor *turned = snug_tensor_retain(target);
    const snug_run *run = next_pass(state, target->count);
    snug_tally tally = {0};
    snug_status status = snug_turn_view(&turn, &turned);
    const snug_evaluation evaluation = {
        .program = program, .target = turned, .tally_is_unread = !snug_program_may_fault(program)};
    if (status == SNUG_OK)
        status = snug_backend_for(run, target)->evaluate(&evaluation, run, &tally);
    snug_tensor_release(turned);
    SNUG_TRY(status);
    return take_tally(state, tally, target->layout.type);
}

static snug_status run_own_pass(evaluator *state, int64_t number) {
    snug_node *node = &state->graph.nodes[number];
    const snug_layout *layout = &node->expr->layout;
    const bool is_fold = snug_expr_is_fold(node->expr);
    const snug_type type =
        !is_fold && layout->type == SNUG_BOOL ? SNUG_I64 : layout->type; /* it may be missing */
    snug_tensor *result;
    SNUG_TRY(snug_new_result(&state->options.run, type, layout->rank, layout->shape, &result));
    return snug_hand_over(is_fold ? fold_into(state, number, result)
                                  : store_cut(state, number, result),
                          result, &node->result);
}

/* Gives the first `count` nodes their results, if they have passes of their own. */
static snug_status run_own_passes(evaluator *state, int64_t count) {
    snug_node *nodes = state->graph.nodes;
    for (int64_t number = 0; number < count; number++) {
        if (!nodes[number].has_own_pass) continue;
        SNUG_TRY(run_own_pass(state, number));
        for (int64_t spent = nodes[number].first_spent; spent; spent = nodes[spent].next_spent) {
            snug_tensor_release(nodes[spent].result);
            nodes[spent].result = NULL;
        }
    }
    state->report.clipped = 0; /* only the target's count */
    return SNUG_OK;
}

/* ---- The pass that stores ---- */

/* The program itself makes the codes, since no float holds every i64. */
static snug_status plan_codes_or_missing(evaluator *state, snug_value root) {
    const snug_tensor *target = state->target;
    const snug_type_info *type = &target->type->info;
    const bool has_missing = target->mapping.has_missing;
    if (!has_missing && target->layout.type != SNUG_I64)
        return SNUG_FAIL(
            SNUG_ERROR_ARGUMENT,
            "overflow_to_missing needs a target with a missing code, and this %s has none",
            type->name);
    root = snug_plan_confine(&state->planner, &root, type,
                             has_missing ? target->mapping.missing_code : (uint64_t)INT64_MIN);
    snug_tensor *codes;
    SNUG_TRY(snug_replace(
        &state->target,
        snug_reinterpret(target, type->bits == 64 ? SNUG_I64 : target->layout.type, &codes),
        &codes));
    return snug_plan_finish(&state->planner, root, SNUG_I64);
}

/* Says whether the values are sure to be integers. */
static snug_status plan_root(evaluator *state, bool *only_integers) {
    snug_planner *planner = &state->planner;
    const snug_value root = snug_plan_node(planner, state->graph.count - 1);
    const snug_tensor *target = state->target;
    *only_integers = true;
    if (state->options.overflow_to_missing && snug_tensor_has_integer_codes(target))
        return plan_codes_or_missing(state, root);
    *only_integers = root.is_integer && !snug_may_be_missing_integer(planner, &root);
    if (snug_may_be_missing_integer(planner, &root))
        return snug_plan_finish(planner, root,
                                target->layout.type == SNUG_F32 && !target->mapped ? SNUG_F32
                                                                                   : SNUG_F64);
    const bool wants_i64 = root.is_integer && target->layout.type == SNUG_I64 && !target->mapped;
    return snug_plan_finish(planner, root, wants_i64 ? SNUG_I64 : root.carrier);
}

static snug_status line_up(evaluator *state) {
    snug_program *program = &state->planner.program;
    snug_turn turn = snug_turn_following(&state->target->layout);
    for (int64_t i = 0; i < program->count; i++) {
        snug_tensor **tensor = &program->steps[i].tensor;
        if (!*tensor) continue;
        if (!snug_lies_exactly_on(*tensor, state->target))
            SNUG_TRY(snug_separate(tensor, state->target, &state->options.run));
        const int block_axis = snug_block_axis(&(*tensor)->layout);
        if (block_axis >= 0)
            turn.reversed[block_axis + state->target->layout.rank - (*tensor)->layout.rank] = false;
    }
    SNUG_TRY(snug_program_arrange(program, &state->target->layout, &turn));
    return snug_turn_view(&turn, &state->target);
}

static snug_status store_pass(void *context, bool dry_run, const snug_run *run) {
    evaluator *state = context;
    const snug_evaluation evaluation = {.program = &state->planner.program,
                                        .target = state->target,
                                        .dry_run = dry_run,
                                        .tally_is_unread =
                                            !state->options.report && !state->may_fail};
    snug_tally tally = {0};
    SNUG_TRY(snug_backend_for(run, state->target)->evaluate(&evaluation, run, &tally));
    const snug_report before = state->report;
    SNUG_TRY(take_tally(state, tally, state->target->layout.type));
    if (dry_run) state->report = before;
    return SNUG_OK;
}

static snug_status store_root(evaluator *state, bool allow_partial) {
    SNUG_TRY(run_own_passes(state, state->graph.count));
    bool only_integers;
    SNUG_TRY(plan_root(state, &only_integers));
    SNUG_TRY(line_up(state));
    const snug_program *program = &state->planner.program;
    state->may_fail = snug_target_may_refuse(state->target, only_integers) ||
                      (!program->has_missing_integers && snug_program_may_fault(program));
    return snug_store_whole(store_pass, state, state->may_fail && !allow_partial,
                            next_pass(state, state->target->count));
}

/* Whether a failure must find the target untouched, or the passes still read it. */
static bool must_spare_target(const evaluator *state) {
    bool may_fail = snug_target_may_refuse(state->target, false);
    for (int64_t i = 0; i < state->graph.count; i++) {
        const snug_expr *expr = state->graph.nodes[i].expr;
        if (expr->tensor && snug_tensors_may_alias(expr->tensor, state->target)) return true;
        may_fail |= expr->operands[0] && (expr->compute == SNUG_I64 || snug_expr_is_integer(expr));
    }
    return may_fail && !state->options.allow_partial;
}

/* Whether the caller's target can be filled as a new one is. */
static bool is_as_good_as_new(const evaluator *state, const snug_expr *root) {
    const snug_tensor *target = state->target;
    return snug_same_shape(&root->layout, &target->layout) && !target->mapped &&
           snug_tensor_is_dense(target) && !must_spare_target(state);
}

/* A fold at the root can go straight into a new tensor of whole bytes. */
static snug_status run_passes(evaluator *state, bool is_new) {
    const int64_t root = state->graph.count - 1;
    const snug_tensor *target = state->target;
    const snug_expr *last = state->graph.nodes[root].expr;
    const bool folds_straight =
        snug_expr_is_fold(last) && (is_new || is_as_good_as_new(state, last)) &&
        !state->options.overflow_to_missing && target->type->info.bits % 8 == 0 &&
        target->type->info.block_length == 1;
    state->work = folds_straight ? 0 : (double)target->count + 1;
    for (int64_t i = 0; i <= root; i++) {
        const snug_expr *expr = state->graph.nodes[i].expr;
        if (state->graph.nodes[i].has_own_pass)
            state->work += (double)(snug_expr_is_fold(expr) ? expr->operands[0] : expr)->count + 1;
    }
    if (!folds_straight) return store_root(state, is_new || state->options.allow_partial);
    SNUG_TRY(run_own_passes(state, root));
    return fold_into(state, root, target);
}

/* ---- The calls ---- */

static snug_status settle(evaluator *state, const snug_tensor *target) {
    const snug_tensor *first = NULL;
    for (int64_t i = 0; i < state->graph.count; i++) {
        const snug_tensor *tensor = state->graph.nodes[i].expr->tensor;
        if (!first) first = tensor;
        SNUG_TRY(snug_check_together(&state->options.run, first, tensor));
    }
    return SNUG_RUN_SETTLE(&state->options.run, first, target);
}

/* The target is NULL if the result is to be new. */
static snug_status start(evaluator *state, const snug_expr *expr, const snug_tensor *target,
                         const snug_evaluate_options *options) {
    if (options) state->options = *options;
    SNUG_CHECK_RESERVED(&state->options);
    SNUG_TRY(snug_graph_init(&state->graph, expr));
    SNUG_TRY(settle(state, target));
    SNUG_TRY(snug_graph_divide(&state->graph, state->options.run.device != &snug_host));
    SNUG_TRY(snug_planner_init(&state->planner, &state->graph, state->options.overflow_to_missing));
    state->planner.program.fast = state->options.fast;
    return SNUG_OK;
}

static snug_status evaluate_into(evaluator *state, const snug_tensor *target, bool is_new) {
    SNUG_TRY(snug_check_encodable(target->layout.type));
    state->target = snug_tensor_retain(target);
    SNUG_TRY(run_passes(state, is_new));
    if (state->options.report) *state->options.report = state->report;
    return SNUG_OK;
}

static snug_status finish(evaluator *state, snug_status status) {
    snug_tensor_release(state->target);
    snug_planner_release(&state->planner);
    snug_graph_release(&state->graph);
    return status;
}

static snug_status new_result(const evaluator *state, const snug_layout *layout,
                              snug_tensor **result) {
    const snug_type type = state->options.type ? state->options.type : layout->type;
    SNUG_TRY(snug_new_result(&state->options.run, type, layout->rank, layout->shape, result));
    const snug_type_info *info = &snug_types[type].info;
    if (!state->options.overflow_to_missing || !snug_type_is_integer(info)) return SNUG_OK;
    const snug_mapping mapping = {.type = snug_tensor_fits_f32(*result) ? SNUG_F32 : SNUG_F64,
                                  .has_missing = true,
                                  .missing_code = info->kind == SNUG_KIND_SIGNED
                                                      ? (uint64_t)1 << (info->bits - 1)
                                                      : UINT64_MAX >> (64 - info->bits)};
    snug_tensor *mapped;
    return snug_replace(result, snug_map(*result, &mapping, &mapped), &mapped);
}

snug_status snug_evaluate(const snug_expr *expr, const snug_evaluate_options *options,
                          snug_tensor **result) {
    SNUG_NEED_RESULT(result);
    SNUG_NEED(expr);
    evaluator state = {0};
    snug_tensor *target = NULL;
    snug_status status = start(&state, expr, NULL, options);
    if (status == SNUG_OK) status = new_result(&state, &expr->layout, &target);
    if (status == SNUG_OK) status = evaluate_into(&state, target, true);
    return snug_hand_over(finish(&state, status), target, result);
}

snug_status snug_evaluate_into(const snug_expr *expr, snug_tensor *target,
                               const snug_evaluate_options *options) {
    SNUG_NEED(expr);
    SNUG_NEED(target);
    SNUG_TRY(snug_tensor_check_writable(target));
    const snug_layout *from = &expr->layout, *to = &target->layout;
    snug_layout both;
    if (snug_shapes_broadcast(from, to, &both) != SNUG_OK || !snug_same_shape(&both, to))
        return SNUG_FAIL(SNUG_ERROR_SHAPE,
                         "a result of shape %s does not broadcast to the target's %s",
                         snug_shape_text(from->rank, from->shape).text,
                         snug_shape_text(to->rank, to->shape).text);
    evaluator state = {0};
    snug_status status = start(&state, expr, target, options);
    if (status == SNUG_OK) status = evaluate_into(&state, target, false);
    return finish(&state, status);
}
