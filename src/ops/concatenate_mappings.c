/* Finds one mapping for tensors that are joined. */
#include "ops/concatenate.h"

#include "core/divisor.h"
#include "core/error.h"
#include "core/memory.h"
#include "ops/fetch.h"
#include "ops/select.h"
#include "snug/number.h"

#include <string.h>

static snug_status compare_on_host(const snug_tensor *a, const snug_tensor *b, bool *same) {
    double ours[512], theirs[SNUG_COUNT_OF(ours)];
    for (int64_t done = 0, count; *same && done < a->count; done += count) {
        count = snug_min(SNUG_COUNT_OF(ours), a->count - done);
        SNUG_TRY(snug_fetch(a, done, count, SNUG_F64, ours, &(snug_tally){0}));
        SNUG_TRY(snug_fetch(b, done, count, SNUG_F64, theirs, &(snug_tally){0}));
        *same = memcmp(ours, theirs, count * sizeof *ours) == 0;
    }
    return SNUG_OK;
}

/* Clears *same unless both are absent, or they hold the same values. They have one shape. */
static snug_status compare(const snug_tensor *a, const snug_tensor *b, bool *same) {
    *same &= !a == !b;
    if (!*same || a == b) return SNUG_OK;
    snug_tensor *ours, *theirs = NULL;
    snug_status status = snug_move(a, NULL, &ours);
    if (status == SNUG_OK) status = snug_move(b, NULL, &theirs);
    if (status == SNUG_OK) status = compare_on_host(ours, theirs, same);
    snug_tensor_release(ours);
    snug_tensor_release(theirs);
    return status;
}

/* In all but their tensors' values, and their groups along the axis. */
static bool are_alike(const snug_mapping *a, const snug_mapping *b, int axis) {
    for (int other = 0; other < SNUG_MAX_RANK && (a->scale || a->offset); other++)
        if (other != axis &&
            (a->group[other] != b->group[other] || a->phase[other] != b->phase[other] ||
             a->step[other] != b->step[other]))
            return false;
    return a->type == b->type && a->normalized == b->normalized && !a->scale == !b->scale &&
           !a->offset == !b->offset && a->has_missing == b->has_missing &&
           a->has_fill == b->has_fill && (!a->has_missing || a->missing_code == b->missing_code) &&
           (!a->has_fill || snug_f64_bits(a->fill) == snug_f64_bits(b->fill));
}

/* The longest group that reaches across no change of scale, and no border between parts. */
static int64_t common_group(const snug_parts *parts) {
    int64_t common = 0;
    for (int64_t i = 0; i < parts->count; i++) {
        const snug_mapping *mapping = &parts->tensors[i]->mapping;
        common = snug_common_divisor(common, mapping->group[parts->axis]);
        common = snug_common_divisor(common, mapping->phase[parts->axis]);
        if (mapping->step[parts->axis] > 1) return 1;
        if (i < parts->count - 1)
            common = snug_common_divisor(common, parts->tensors[i]->layout.shape[parts->axis]);
    }
    return snug_max(common, 1);
}

/* Whether elements that shared a scale would each need their own. */
static bool would_expand(const snug_parts *parts, int64_t group) {
    if (group > 1 || !snug_scales_unshared_beside(parts->tensors[0], parts->axis)) return false;
    for (int64_t i = 0; i < parts->count; i++) {
        const snug_tensor *part = parts->tensors[i];
        if (part->layout.shape[parts->axis] > 1 && part->mapping.group[parts->axis] != 1)
            return true;
    }
    return false;
}

snug_status snug_share_mapping(const snug_parts *parts, snug_shared_mapping *shared) {
    const snug_mapping *first = &parts->tensors[0]->mapping;
    bool alike = true, same_scales = true;
    for (int64_t i = 0; i < parts->count && alike; i++) {
        const snug_mapping *mapping = &parts->tensors[i]->mapping;
        alike = are_alike(first, mapping, parts->axis);
        same_scales &= alike && !snug_scales_vary(parts->tensors[i], parts->axis);
        SNUG_TRY(compare(first->table, mapping->table, &alike));
        SNUG_TRY(compare(first->scale, mapping->scale, &same_scales));
        SNUG_TRY(compare(first->offset, mapping->offset, &same_scales));
    }
    shared->group = same_scales ? 0 : common_group(parts);
    shared->possible = alike && (same_scales || !would_expand(parts, shared->group));
    return SNUG_OK;
}

/* ---- Joining the scales ---- */

/* A mask of `count` ones. The caller releases it, even after a failure. */
static snug_status new_ones(int64_t count, snug_tensor **ones) {
    snug_tensor *one;
    SNUG_TRY(snug_tensor_new(NULL, SNUG_U1, 0, NULL, &one));
    snug_status status = snug_set_i64(one, NULL, 1);
    if (status == SNUG_OK) status = snug_broadcast(one, 1, &count, ones);
    snug_tensor_release(one);
    return status;
}

/* A part's scale or offset, with an entry for each `group` positions along the axis. */
static snug_status regroup(const snug_tensor *part, const snug_tensor *per_group, int axis,
                           int64_t group, const snug_run *run, snug_tensor **result) {
    const snug_mapping *mapping = &part->mapping;
    snug_layout wanted = per_group->layout;
    wanted.shape[axis] = snug_divide_up(part->layout.shape[axis], group);
    if (mapping->group[axis] == 0 ||
        (mapping->group[axis] == group && mapping->phase[axis] == 0 && mapping->step[axis] == 1))
        return snug_broadcast(per_group, wanted.rank, wanted.shape, result);
    const snug_grouping grouping = {mapping->group[axis], mapping->phase[axis],
                                    mapping->step[axis] * group};
    snug_selector every = {0};
    snug_tensor *ones = NULL;
    snug_status status = new_ones(wanted.shape[axis], &ones);
    if (status == SNUG_OK) status = snug_selector_init(&every, ones, true, &wanted, axis, run);
    if (status == SNUG_OK) status = snug_gather_codes(&every, per_group, grouping, run, result);
    snug_tensor_release(ones);
    snug_tensor_release(every.tensor);
    return status;
}

static const snug_tensor *scale_of(const snug_tensor *part) { return part->mapping.scale; }
static const snug_tensor *offset_of(const snug_tensor *part) { return part->mapping.offset; }

static snug_status join_per_group(const snug_parts *parts,
                                  const snug_tensor *(*per_group)(const snug_tensor *part),
                                  int64_t group, const snug_run *run, snug_tensor **joined) {
    if (group == 0 || !per_group(parts->tensors[0])) {
        *joined = snug_tensor_retain(per_group(parts->tensors[0]));
        return SNUG_OK;
    }
    snug_tensor **pieces = snug_alloc(parts->count, sizeof(snug_tensor *));
    if (!pieces) return SNUG_ERROR_MEMORY;
    const snug_convert_options quiet = {.run = {.device = run->device, .threads = run->threads}};
    snug_status status = SNUG_OK;
    for (int64_t i = 0; i < parts->count && status == SNUG_OK; i++)
        status = regroup(parts->tensors[i], per_group(parts->tensors[i]), parts->axis, group,
                         &quiet.run, &pieces[i]);
    if (status == SNUG_OK)
        status = snug_concatenate(parts->count, (const snug_tensor *const *)pieces, parts->axis,
                                  SNUG_NO_TYPE, &quiet, joined);
    for (int64_t i = 0; i < parts->count; i++) snug_tensor_release(pieces[i]);
    snug_free(pieces);
    return status;
}

snug_status snug_map_joined(const snug_parts *parts, snug_shared_mapping shared,
                            const snug_tensor *codes, const snug_run *run, snug_tensor **view) {
    snug_tensor *scale = NULL, *offset = NULL;
    snug_status status = join_per_group(parts, scale_of, shared.group, run, &scale);
    if (status == SNUG_OK) status = join_per_group(parts, offset_of, shared.group, run, &offset);
    if (status == SNUG_OK)
        status =
            snug_map_like(codes, parts->tensors[0], parts->axis, shared.group, scale, offset, view);
    snug_tensor_release(scale);
    snug_tensor_release(offset);
    return status;
}
