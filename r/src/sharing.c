#include "sharing.h"

#include "arrange.h"

#include <stdlib.h>

enum { RECORD_BYTES = 2048 }; /* a node, a tensor and a buffer, about, and the time to make them */

typedef struct overwritten {
    place where; /* owns its tensors */
    snug_tensor *codes;
} overwritten;

snug_tensor *copy_codes(const snug_tensor *tensor) {
    return under_mapping(copy_tensor(codes_of(tensor)), snug_tensor_mapping(tensor));
}

/* ---- Those who share a buffer ---- */

sharers sharers_of(const node *x) {
    const snug_buffer *buffer = snug_tensor_buffer(x->tensor);
    sharers found = {0};
    for (node *each = next_sharer(buffer, NULL); each; each = next_sharer(buffer, each)) {
        if (each == x) continue;
        found.has_window |= each->is_window;
        if (!each->is_window) found.bytes += node_bytes(each) + RECORD_BYTES;
    }
    return found;
}

static int by_tensor(const void *a, const void *b) {
    const uintptr_t first = (uintptr_t)(*(node *const *)a)->tensor;
    const uintptr_t second = (uintptr_t)(*(node *const *)b)->tensor;
    return (first > second) - (first < second);
}

static void *new_array(size_t count, size_t size) {
    void *array = calloc(count, size);
    if (!array) FAIL("out of memory");
    return keep(array, free);
}

/* They are all kept first, since making a copy may run R's collector. */
void separate_sharers(const node *x) {
    const snug_buffer *buffer = snug_tensor_buffer(x->tensor);
    const size_t before = kept_count();
    size_t count = 0;
    for (node *each = next_sharer(buffer, NULL); each; each = next_sharer(buffer, each)) count++;
    node **others = (node **)new_array(count + 1, sizeof(node *));
    count = 0;
    for (node *each = next_sharer(buffer, NULL); each; each = next_sharer(buffer, each))
        if (each != x && !each->is_window) others[count++] = keep_node(node_retain(each));
    qsort((void *)others, count, sizeof(node *), by_tensor);
    const snug_tensor *original = NULL, *copy = NULL;
    for (size_t i = 0; i < count; i++) {
        if (others[i]->tensor != original) {
            original = keep_tensor(snug_tensor_retain(others[i]->tensor));
            copy = copy_codes(original);
        }
        node_store(others[i], copy);
    }
    release_kept_since(before);
}

/* ---- Undoing ---- */

void overwritten_release(overwritten *record) {
    if (!record) return;
    snug_tensor_release(record->where.along[0].list);
    snug_tensor_release(record->where.along[1].list);
    snug_tensor_release(record->where.mask);
    snug_tensor_release(record->codes);
    free(record);
}

void node_restore(node *x) {
    if (!x->successor) return;
    const size_t before = kept_count();
    size_t count = 0;
    const node *latest = x;
    for (; latest->successor; latest = latest->successor) count++;
    const overwritten **records = (const overwritten **)new_array(count, sizeof(overwritten *));
    count = 0;
    for (const node *each = x; each != latest; each = each->successor)
        records[count++] = each->overwritten;
    const snug_tensor *copy = copy_codes(latest->tensor);
    while (count-- > 0) {
        const size_t turn = kept_count();
        put_codes(copy, &records[count]->where, records[count]->codes);
        release_kept_since(turn);
    }
    node_store(x, copy);
    release_kept_since(before);
}

node *node_to_read(node *x) {
    if (x->is_window) return node_stored(x->tensor, x->traits);
    node_restore(keep_node(node_retain(x)));
    return x;
}

/* ---- Overwriting ---- */

static double bytes_or_none(const snug_tensor *tensor) {
    return tensor ? (double)snug_tensor_bytes(tensor) : 0;
}

static double record_bytes(const node *x, const place *where) {
    const double share = (double)shape_count(where->part) / (double)shape_count(where->whole);
    return RECORD_BYTES + share * node_bytes(x) + bytes_or_none(where->along[0].list) +
           bytes_or_none(where->along[1].list) + bytes_or_none(where->mask);
}

static bool should_take_over(const node *x, const place *where) {
    const double record = record_bytes(x, where), copy = node_bytes(x);
    if (x->undo_bytes + record > copy || !can_put_codes(x->tensor, where)) return false;
    const sharers others = sharers_of(x);
    return !others.has_window && 2 * record + others.bytes < copy;
}

static overwritten *new_record(const snug_tensor *whole, const place *where) {
    const snug_tensor *codes = take_tensor(codes_of(whole), where);
    if (snug_tensor_buffer(codes) == snug_tensor_buffer(whole)) codes = copy_tensor(codes);
    overwritten *record = malloc(sizeof *record);
    if (!record) FAIL("out of memory");
    *record = (overwritten){*where, snug_tensor_retain(codes)};
    snug_tensor_retain(where->along[0].list);
    snug_tensor_retain(where->along[1].list);
    snug_tensor_retain(where->mask);
    return record;
}

/* The record is complete before anything is written, so an interrupt or an error loses nothing. */
static node *take_over(node *x, const place *where, traits known) {
    separate_sharers(x);
    node *successor = node_stored(x->tensor, known);
    successor->undo_bytes = x->undo_bytes + record_bytes(x, where);
    x->overwritten = new_record(x->tensor, where);
    x->successor = node_retain(successor);
    node_unstore(x);
    return successor;
}

node *node_overwrite(node *x, const place *where, const snug_tensor *codes, traits known) {
    node *result = should_take_over(x, where) ? take_over(x, where, known)
                                              : node_stored(copy_codes(x->tensor), known);
    put_codes(result->tensor, where, codes);
    return result;
}
