#include "harness.h"

/* OK would come back here. */
#define CALL(...) check_status((__VA_ARGS__), SNUG_OK, __FILE__, __LINE__)
#define NEW(function, ...) (CALL(function(__VA_ARGS__, result_slot())), keep(*result_slot()))

typedef struct mirror {
    snug_tensor *device, *host; /* all the bytes, as u8 */
    uint8_t *bytes;             /* the host's */
    uint8_t *agreed;            /* what both held when they last met */
    int64_t count;
    struct mirror *earlier;
} mirror;

static mirror *latest;

static snug_tensor *as_bytes(const snug_buffer *buffer) {
    snug_layout layout;
    CALL(snug_layout_dense(SNUG_U8, SHAPE(snug_buffer_bytes(buffer)), &layout));
    return NEW(snug_tensor_view, buffer, &layout);
}

static const snug_buffer *wrapped(void *data, int64_t count, snug_device *device) {
    snug_buffer *buffer;
    CALL(snug_buffer_wrap(data, count, &(snug_buffer_options){.device = device}, &buffer));
    return keep_buffer(buffer);
}

/* The two hold the same bytes already. */
static void add_mirror(snug_tensor *device, snug_tensor *host) {
    mirror *added = scratch(1, sizeof *added);
    const int64_t count = snug_tensor_count(host);
    *added = (mirror){device, host, snug_tensor_data(host), scratch(count, 1), count, latest};
    memcpy(added->agreed, added->bytes, count);
    latest = added;
}

/* A caller's own device memory may start anywhere, so this takes the host's misalignment. */
static snug_tensor *misaligned_copy(const snug_tensor *host) {
    const int64_t count = snug_tensor_count(host);
    const int64_t lead = (int64_t)((uintptr_t)snug_tensor_data(host) % 16);
    uint8_t *padded = scratch(lead + count, 1);
    memcpy(padded + lead, snug_tensor_data(host), count);
    const snug_tensor *whole = as_bytes(wrapped(padded, lead + count, NULL));
    uint8_t *start = snug_tensor_data(NEW(snug_move, whole, test_device()));
    return as_bytes(wrapped(start + lead, count, test_device()));
}

const snug_buffer *buffer_over(uint8_t *bytes, int64_t count) {
    const snug_buffer *buffer = wrapped(bytes, count, NULL);
    if (!is_resident() || !on_gpu()) return buffer;
    snug_tensor *host = as_bytes(buffer), *device = NEW(snug_move, host, test_device());
    if (snug_tensor_data(device) && trial() % 3 == 1) device = misaligned_copy(host);
    add_mirror(device, host);
    return snug_tensor_buffer(device);
}

snug_tensor *array_over(void *values, snug_type type, int64_t count) {
    const snug_tensor *host = NEW(snug_tensor_wrap, values, type, SHAPE(count));
    return NEW(snug_tensor_view, buffer_over(values, snug_tensor_bytes(host)),
               snug_tensor_layout(host));
}

const snug_buffer *same_bytes_again(const snug_buffer *buffer) {
    void *data = snug_buffer_data(buffer);
    if (!data) return buffer;
    return wrapped(data, snug_buffer_bytes(buffer), snug_tensor_device(as_bytes(buffer)));
}

static bool are_same_memory(const snug_buffer *a, const snug_buffer *b) {
    return a == b || (snug_buffer_data(a) && snug_buffer_data(a) == snug_buffer_data(b));
}

uint8_t *bytes_of(const snug_buffer *buffer) {
    if (!on_gpu()) return snug_buffer_data(buffer);
    for (const mirror *each = latest; each; each = each->earlier)
        if (are_same_memory(snug_tensor_buffer(each->device), buffer)) return each->bytes;
    snug_tensor *there = as_bytes(buffer), *here = NEW(snug_move, there, NULL);
    if (here != there) add_mirror(there, here);
    return snug_tensor_data(here);
}

/* ---- Tensors ------------------------------------------------------------------------------- */

snug_tensor *placed(const snug_tensor *tensor) {
    return MAKE(snug_move, tensor, is_resident() ? test_device() : NULL);
}

snug_tensor *on_host(const snug_tensor *tensor) { return MAKE(snug_move, tensor, NULL); }

bool is_dense(const snug_tensor *tensor) {
    const snug_buffer *buffer = snug_tensor_buffer(tensor);
    const snug_buffer *host = wrapped(bytes_of(buffer), snug_buffer_bytes(buffer), NULL);
    return snug_tensor_count(tensor) == 0 ||
           snug_tensor_data(NEW(snug_tensor_view, host, snug_tensor_layout(tensor)));
}

const void *host_data(const snug_tensor *tensor) { return snug_tensor_data(on_host(tensor)); }

/* ---- Keeping the two alike ----------------------------------------------------------------- */

void send_changes(void) {
    for (const mirror *each = latest; each; each = each->earlier) {
        if (memcmp(each->bytes, each->agreed, each->count) == 0) continue;
        CALL(snug_convert_into(each->host, each->device, NULL));
        memcpy(each->agreed, each->bytes, each->count);
    }
}

/* Brings the device's bytes to both host copies, and says whether they differed. */
static bool receive(const mirror *each) {
    snug_tensor *now;
    CALL(snug_move(each->device, NULL, &now));
    const bool differed = memcmp(each->agreed, snug_tensor_data(now), each->count) != 0;
    if (differed) {
        memcpy(each->agreed, snug_tensor_data(now), each->count);
        memcpy(each->bytes, each->agreed, each->count);
    }
    snug_tensor_release(now);
    return differed;
}

void receive_changes(void) {
    for (const mirror *each = latest; each; each = each->earlier) receive(each);
}

void check_mirrors(void) {
    for (const mirror *each = latest; each; each = each->earlier)
        if (receive(each)) FAIL("a call changed a buffer that it was only to read");
}

void forget_mirrors(void) { latest = NULL; }
