#include "recipe.h"

#include "sharing.h"

enum {
    MOST_OPERATIONS = 100,
    MOST_HELD_PER_RESULT = 8, /* bytes that a recipe may keep alive for each of its result's */
    SMALL_BYTES = 32 << 20,
    TABLE_BITS = 8
};

/* ---- Walking ---- */

typedef struct walk walk;
struct walk {
    void *(*on_leaf)(node *leaf, walk *state); /* stored or literal */
    void *(*on_operation)(node *x, void *const *operands, walk *state);
    void *context;
    uint64_t number;
};

/* NOLINTNEXTLINE(misc-no-recursion): recipes are kept small */
static void *visit(node *x, walk *state) {
    if (x->visit == state->number) return x->memo;
    node_restore(x);
    void *operands[MOST_OPERANDS] = {NULL};
    for (int i = 0; i < MOST_OPERANDS && x->operands[i]; i++)
        operands[i] = visit(x->operands[i], state);
    x->memo =
        node_is_pending(x) ? state->on_operation(x, operands, state) : state->on_leaf(x, state);
    x->visit = state->number;
    return x->memo;
}

/* Comes once to each node, after its operands. */
static void *walk_from(node *x, walk state) {
    static uint64_t walks;
    state.number = ++walks;
    return visit(x, &state);
}

/* ---- Size ---- */

typedef struct {
    recipe_size size;
    int stored_count;
    node *stored, *largest;
} census;

static void *count_leaf(node *leaf, walk *state) {
    census *found = state->context;
    if (!leaf->tensor || (found->stored && leaf->tensor == found->stored->tensor)) return NULL;
    found->size.bytes += node_bytes(leaf);
    found->stored_count++;
    found->stored = leaf;
    if (!found->largest || shape_count(leaf->shape) > shape_count(found->largest->shape))
        found->largest = leaf;
    return NULL;
}

static void *count_operation(node *x, void *const *operands, walk *state) {
    (void)x, (void)operands;
    ((census *)state->context)->size.operations++;
    return NULL;
}

static census take_census(node *x) {
    census found = {0};
    walk_from(x, (walk){count_leaf, count_operation, &found, 0});
    return found;
}

recipe_size node_recipe_size(node *x) { return take_census(x).size; }

void node_limit_recipe(node *x) {
    const recipe_size size = node_recipe_size(x);
    const double result_bytes = (double)shape_count(x->shape) * sizeof(float);
    if (size.operations > MOST_OPERATIONS ||
        (size.bytes > SMALL_BYTES && size.bytes > MOST_HELD_PER_RESULT * result_bytes))
        node_force(x);
}

/* ---- Rearranging ---- */

typedef struct {
    leaf_change change;
    void *context;
} rearrangement;

static void *change_leaf(node *leaf, walk *state) {
    const rearrangement *how = state->context;
    return leaf->tensor ? node_stored(how->change(leaf, how->context), leaf->traits) : leaf;
}

static void *copy_operation(node *x, void *const *operands, walk *state) {
    (void)state;
    return node_pending(x->op, x->traits, operands[0], operands[1], operands[2]);
}

node *node_rearrange(node *x, leaf_change change, void *context) {
    rearrangement how = {change, context};
    return walk_from(x, (walk){change_leaf, copy_operation, &how, 0});
}

/* ---- Expressions ---- */

static snug_expr *cast(snug_expr *expr, snug_type type) {
    if (snug_expr_layout(expr)->type == type) return expr;
    snug_expr *result;
    CHECK(snug_expr_cast(expr, type, &result));
    return keep_expr(result);
}

static void *express_leaf(node *leaf, walk *state) {
    (void)state;
    snug_expr *expr;
    CHECK(leaf->tensor ? snug_expr_tensor(leaf->tensor, &expr)
                       : snug_expr_real(leaf->literal, &expr));
    return keep_expr(expr);
}

static void *express_operation(node *x, void *const *operands, walk *state) {
    (void)state;
    snug_expr *typed[MOST_OPERANDS] = {NULL}, *expr;
    for (int i = 0; i < MOST_OPERANDS && operands[i]; i++) {
        const bool is_condition = x->op == SNUG_SELECT && i == 0;
        const bool adapts = is_condition || x->operands[i]->shape.rank == 0;
        typed[i] = adapts ? operands[i] : cast(operands[i], x->traits.compute);
    }
    CHECK(snug_expr_apply(x->op, typed[0], typed[1], typed[2], &expr));
    keep_expr(expr);
    return snug_expr_layout(expr)->type == SNUG_BOOL ? expr : cast(expr, x->traits.compute);
}

static snug_expr *express(node *x) {
    return cast(walk_from(x, (walk){express_leaf, express_operation, NULL, 0}), x->traits.compute);
}

snug_expr *node_expr(node *x) {
    if (node_is_pending(x) && x->reads++ > 0 && node_bytes(x) <= node_recipe_size(x).bytes)
        node_force(x);
    return express(x);
}

/* ---- Storing ---- */

snug_tensor *with_missing_code(const snug_tensor *codes) {
    const snug_type_info *type = snug_type_describe(snug_tensor_layout(codes)->type);
    const uint64_t top_bit = (uint64_t)1 << (type->bits - 1);
    const bool is_unsigned = type->kind == SNUG_KIND_UNSIGNED;
    const snug_mapping mapping = {.type = float_for_bound(type->highest),
                                  .has_missing = true,
                                  .missing_code = is_unsigned ? top_bit | (top_bit - 1) : top_bit};
    snug_tensor *mapped;
    CHECK(snug_map(codes, &mapping, &mapped));
    return keep_tensor(mapped);
}

snug_tensor *new_tensor(snug_device *device, snug_type type, shape extent, bool may_be_na) {
    const snug_type_info *info = snug_type_describe(type);
    make_room(device, (double)shape_count(extent) * info->bits / info->block_length / 8);
    snug_tensor *tensor;
    CHECK(snug_tensor_new(device, type, extent.rank, extent.sizes, &tensor));
    keep_tensor(tensor);
    return may_be_na && !info->has_nan ? with_missing_code(tensor) : tensor;
}

/* As the matrices of most files lie. */
static bool lies_by_rows(const snug_tensor *tensor) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    if (layout->rank != 2 || layout->shape[0] == 1 || layout->shape[1] == 1) return false;
    return llabs(layout->strides_bits[0]) < llabs(layout->strides_bits[1]);
}

/* It lies in memory as the largest operand does, so that the pass reads and writes in order. */
static snug_tensor *new_target(node *x) {
    const node *largest = take_census(x).largest;
    const bool by_rows = largest && lies_by_rows(largest->tensor);
    const shape extent = by_rows ? (shape){2, {x->shape.sizes[1], x->shape.sizes[0]}} : x->shape;
    snug_tensor *target = new_tensor(x->device, node_type(x), extent, x->traits.may_be_na), *turned;
    if (!by_rows) return target;
    CHECK(snug_transpose(target, NULL, &turned));
    return keep_tensor(turned);
}

static void compute(node *x, snug_report *overflow) {
    const size_t before = kept_count();
    snug_tensor *target = new_target(x);
    const snug_evaluate_options options = {.run = run_on(x->device),
                                           .report = overflow,
                                           .overflow_to_missing = overflow != NULL,
                                           .allow_partial = true};
    const snug_expr *expr = express(x);
    CHECK(snug_evaluate_into(expr, target, &options));
    if (!x->tensor) node_store(x, target);
    release_kept_since(before);
}

const snug_tensor *node_force(node *x) {
    if (node_is_pending(x)) compute(x, NULL);
    return x->tensor;
}

int64_t node_force_counting(node *x) {
    snug_report report;
    x->traits.may_be_na = true;
    x->traits.bound = INT_MAX;
    compute(x, &report);
    return report.overflowed;
}

/* ---- Tables ---- */

static bool has_few_values(const snug_tensor *tensor) {
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    const bool varies = mapping && ((mapping->scale && snug_tensor_count(mapping->scale) > 1) ||
                                    (mapping->offset && snug_tensor_count(mapping->offset) > 1));
    return !varies && snug_type_describe(snug_tensor_layout(tensor)->type)->bits <= TABLE_BITS;
}

/* A vector of each bit pattern of the leaf's type, under the leaf's mapping. */
static const snug_tensor *every_code(node *leaf, void *context) {
    (void)context;
    const snug_type type = node_type(leaf);
    const int bits = snug_type_describe(type)->bits;
    snug_tensor *numbers = new_tensor(NULL, SNUG_UINT(bits), vector_shape(1 << bits), false), *next;
    for (int64_t code = 0; code < 1 << bits; code++) CHECK(snug_set_i64(numbers, &code, code));
    CHECK(snug_reinterpret(numbers, type, &next));
    const int64_t sizes[] = {1, 1 << bits};
    const snug_tensor *codes = keep_tensor(next);
    CHECK(snug_reshape(codes, leaf->shape.rank, sizes + 2 - leaf->shape.rank, &next));
    codes = keep_tensor(next);
    CHECK(snug_move(codes, leaf->device, &next));
    codes = keep_tensor(next);
    if (!snug_tensor_mapping(leaf->tensor)) return codes;
    snug_mapping mapping = *snug_tensor_mapping(leaf->tensor);
    for (int axis = 0; axis < SNUG_MAX_RANK; axis++)
        mapping.group[axis] = mapping.phase[axis] = mapping.step[axis] = 0;
    CHECK(snug_map(codes, &mapping, &next));
    return keep_tensor(next);
}

const snug_tensor *node_packed(node *x) {
    if (!node_is_pending(x)) return x->tensor;
    const census found = take_census(x);
    const bool shrinks = node_bytes(x) > found.size.bytes + (sizeof(double) << TABLE_BITS);
    if (found.stored_count != 1 || !shrinks || !has_few_values(found.stored->tensor))
        return node_force(x);
    const snug_expr *expr = express(node_rearrange(x, every_code, NULL));
    snug_tensor *values, *table, *result;
    CHECK(snug_evaluate(expr, &(snug_evaluate_options){.run = run_on(x->device)}, &values));
    keep_tensor(values);
    CHECK(snug_reshape(values, 1, (int64_t[]){-1}, &table));
    const snug_mapping mapping = {.type = x->traits.compute, .table = keep_tensor(table)};
    CHECK(snug_map(found.stored->tensor, &mapping, &result));
    return keep_tensor(result);
}
