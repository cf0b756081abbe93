/* Getting and setting one element, as a conversion of length 1. A GPU's element is moved to the
 * host for it, which is quicker than a kernel and needs no f64 there. */
#include "core/error.h"
#include "ops/align.h"
#include "ops/devices.h"
#include "ops/fetch.h"

#include <math.h>

static snug_status locate(const snug_tensor *tensor, const int64_t *position, int64_t *flat) {
    SNUG_NEED(tensor);
    const snug_layout *layout = &tensor->layout;
    *flat = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        SNUG_NEED(position);
        if (position[axis] < 0 || position[axis] >= layout->shape[axis])
            return SNUG_FAIL(SNUG_ERROR_BOUNDS, "position %s is outside shape %s",
                             snug_shape_text(layout->rank, position).text,
                             snug_shape_text(layout->rank, layout->shape).text);
        *flat = *flat * layout->shape[axis] + position[axis];
    }
    return SNUG_OK;
}

/* Replaces the tensor by a view of the element or its block, and says where in that it is. */
static snug_status narrow(snug_tensor **tensor, const int64_t *position, int64_t *flat) {
    *flat = 0;
    for (int axis = 0; axis < (*tensor)->layout.rank; axis++) {
        const int64_t length =
            axis == snug_block_axis(&(*tensor)->layout) ? (*tensor)->type->info.block_length : 1;
        const int64_t inside = position[axis] % length;
        snug_tensor *next;
        SNUG_TRY(snug_replace(
            tensor, snug_slice(*tensor, axis, position[axis] - inside, length, 1, &next), &next));
        *flat += inside;
    }
    return SNUG_OK;
}

/* ---- On the host ---- */

static snug_status get_at(const snug_tensor *tensor, int64_t flat, snug_type type, void *value) {
    snug_tally tally;
    if (type == SNUG_F64) return snug_fetch(tensor, flat, 1, type, value, &tally);

    double real;
    uint64_t integer;
    SNUG_TRY(snug_fetch(tensor, flat, 1, SNUG_F64, &real, &tally));
    SNUG_TRY(snug_fetch(tensor, flat, 1, type, &integer, &tally));
    if (real != trunc(real) || tally.clipped)
        return SNUG_FAIL(SNUG_ERROR_VALUE,
                         "the element is %.17g, which is not an integer of type %s", real,
                         snug_types[type].info.name);
    *(uint64_t *)value = integer;
    return SNUG_OK;
}

static snug_status set_at(snug_tensor *tensor, int64_t flat, snug_type type, void *value) {
    const snug_run run = {0};
    const snug_backend *backend = snug_backend_for(&run, tensor);
    snug_local_vector local;
    snug_transfer transfer = {.source = snug_local_vector_init(&local, value, type, 1),
                              .target = tensor,
                              .target_first = flat,
                              .count = 1,
                              .dry_run = true};
    snug_tally tally = {0};
    SNUG_TRY(backend->transfer(&transfer, &run, &tally));
    if (tally.refused)
        return SNUG_FAIL(SNUG_ERROR_VALUE, "%s has neither NaN nor a missing code",
                         tensor->type->info.name);
    if (tally.clipped) {
        double real;
        SNUG_TRY(snug_fetch(transfer.source, 0, 1, SNUG_F64, &real, &tally));
        return SNUG_FAIL(SNUG_ERROR_VALUE, "%.17g does not fit %s%s", real, tensor->type->info.name,
                         tensor->mapped ? " under its mapping" : "");
    }
    transfer.dry_run = false;
    return backend->transfer(&transfer, &run, &tally);
}

/* ---- On any device ---- */

static snug_status get(const snug_tensor *tensor, const int64_t *position, snug_type type,
                       void *value) {
    SNUG_NEED(value);
    int64_t flat;
    SNUG_TRY(locate(tensor, position, &flat));
    if (tensor->buffer->device == &snug_host) return get_at(tensor, flat, type, value);
    snug_tensor *there = snug_tensor_retain(tensor), *here = NULL;
    snug_status status = narrow(&there, position, &flat);
    if (status == SNUG_OK) status = snug_move(there, NULL, &here);
    if (status == SNUG_OK) status = get_at(here, flat, type, value);
    snug_tensor_release(there);
    snug_tensor_release(here);
    return status;
}

/* Encodes on the host, under the element's own scale, and copies the code back. */
static snug_status set_on_gpu(const snug_tensor *element, snug_type type, void *value) {
    snug_tensor *here, *code = NULL, *place = NULL;
    snug_status status = snug_move(element, NULL, &here);
    if (status == SNUG_OK) status = set_at(here, 0, type, value);
    if (status == SNUG_OK) status = snug_codes(here, &code);
    if (status == SNUG_OK) status = snug_codes(element, &place);
    if (status == SNUG_OK) status = snug_convert_into(code, place, NULL);
    snug_tensor_release(here);
    snug_tensor_release(code);
    snug_tensor_release(place);
    return status;
}

static snug_status set(snug_tensor *tensor, const int64_t *position, snug_type type, void *value) {
    int64_t flat;
    SNUG_TRY(locate(tensor, position, &flat));
    SNUG_TRY(snug_tensor_check_writable(tensor));
    if (tensor->type->info.kind == SNUG_KIND_BLOCK)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "cannot set one element of %s: a block is encoded whole",
                         tensor->type->info.name);
    if (tensor->buffer->device == &snug_host) return set_at(tensor, flat, type, value);
    snug_tensor *element = snug_tensor_retain(tensor);
    snug_status status = narrow(&element, position, &flat);
    if (status == SNUG_OK) status = set_on_gpu(element, type, value);
    snug_tensor_release(element);
    return status;
}

snug_status snug_get_f64(const snug_tensor *tensor, const int64_t *position, double *value) {
    return get(tensor, position, SNUG_F64, value);
}

snug_status snug_get_i64(const snug_tensor *tensor, const int64_t *position, int64_t *value) {
    return get(tensor, position, SNUG_I64, value);
}

snug_status snug_get_u64(const snug_tensor *tensor, const int64_t *position, uint64_t *value) {
    return get(tensor, position, SNUG_U64, value);
}

snug_status snug_set_f64(snug_tensor *tensor, const int64_t *position, double value) {
    return set(tensor, position, SNUG_F64, &value);
}

snug_status snug_set_i64(snug_tensor *tensor, const int64_t *position, int64_t value) {
    return set(tensor, position, SNUG_I64, &value);
}

snug_status snug_set_u64(snug_tensor *tensor, const int64_t *position, uint64_t value) {
    return set(tensor, position, SNUG_U64, &value);
}
