/* Tells the system which pages of a mapped file are wanted next, and which are done with. */
#include "core/base.h"

#include "core/buffer.h"
#include "core/error.h"
#include "core/layout.h"
#include "core/tensor.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    REQUEST_BYTES = 64 << 10,   /* Linux cuts a longer request down to the disk's read-ahead */
    LEAST_GAP_BYTES = 16 << 10, /* that is worth not reading */
    HUGE_PAGE_BYTES = 2 << 20
};

typedef struct {
    int64_t first, end;
} byte_range;

static byte_range bytes_under(const snug_layout *layout) {
    int64_t first_bit, end_bit;
    snug_layout_extent(layout, &first_bit, &end_bit);
    return (byte_range){first_bit / 8, snug_divide_up(end_bit, 8)};
}

/* Advice may be ignored, so its failure is of no interest. */
static void advise(const snug_buffer *buffer, byte_range range, int advice) {
    const int64_t page = sysconf(_SC_PAGESIZE), first = snug_max(range.first, 0) / page * page;
    madvise(buffer->data + first, (size_t)(snug_min(range.end, buffer->bytes) - first), advice);
}

static void request(const snug_buffer *buffer, byte_range range) {
    for (int64_t at = range.first; at < range.end; at += REQUEST_BYTES)
        advise(buffer, (byte_range){at, snug_min(at + REQUEST_BYTES, range.end)}, MADV_WILLNEED);
}

/* Some rows of a column-major matrix lie in one run for each column, with long gaps between. */
static void request_runs(const snug_tensor *tensor) {
    int order[SNUG_MAX_RANK] = {0};
    snug_layout_memory_order(&tensor->layout, order);
    const int outer = order[0];
    snug_layout run = tensor->layout;
    const bool has_runs = run.rank > 0 && outer != snug_block_axis(&run);
    if (has_runs) run.shape[outer] = 1;
    const byte_range first = bytes_under(&run);
    if (!has_runs ||
        llabs(run.strides_bits[outer]) / 8 < first.end - first.first + LEAST_GAP_BYTES) {
        request(tensor->buffer, bytes_under(&tensor->layout));
        return;
    }
    for (int64_t i = 0; i < tensor->layout.shape[outer]; i++) {
        run.offset_bits = tensor->layout.offset_bits + i * run.strides_bits[outer];
        request(tensor->buffer, bytes_under(&run));
    }
}

/* A fault maps the pages around it too, so those go as well. They stay in the system's cache. */
static void drop(const snug_tensor *tensor) {
    const byte_range own = bytes_under(&tensor->layout);
#ifdef MADV_COLD /* the cache then gives these up before those that were read ahead */
    advise(tensor->buffer, own, MADV_COLD);
#endif
    const byte_range around = {own.first - HUGE_PAGE_BYTES, own.end + HUGE_PAGE_BYTES};
    advise(tensor->buffer, around, MADV_DONTNEED);
}

bool snug_tensor_is_in_file(const snug_tensor *tensor) { return tensor && tensor->buffer->is_file; }

static void for_codes_and_scales(const snug_tensor *tensor, void (*act)(const snug_tensor *)) {
    if (!tensor) return;
    const snug_tensor *parts[] = {tensor, tensor->mapping.scale, tensor->mapping.offset};
    for (size_t i = 0; i < SNUG_COUNT_OF(parts); i++)
        if (snug_tensor_is_in_file(parts[i]) && parts[i]->count > 0) act(parts[i]);
}

void snug_tensor_read_ahead(const snug_tensor *tensor) {
    for_codes_and_scales(tensor, request_runs);
}

void snug_tensor_drop_pages(const snug_tensor *tensor) { for_codes_and_scales(tensor, drop); }

snug_status snug_tensor_check_file(const snug_tensor *tensor) {
    SNUG_NEED(tensor);
    const snug_buffer *buffer = tensor->buffer;
    if (!buffer->check_record || tensor->count == 0) return SNUG_OK;
    const byte_range range = bytes_under(&tensor->layout);
    const int64_t end = snug_divide_up(range.end, buffer->record_bytes);
    for (int64_t record = range.first / buffer->record_bytes; record < end; record++)
        SNUG_TRY(buffer->check_record(buffer, record));
    return SNUG_OK;
}
