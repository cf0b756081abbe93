/* The libFuzzer harness: opens its input as a file, loads every tensor and reads some values.
 *
 * The linker sends snug_buffer_map here, so that the "file" is a heap block of its exact size and
 * AddressSanitizer sees a read even one byte past it. */
#include <snug/snug.h>

#include <stdlib.h>
#include <string.h>

#ifndef FUZZ_EXTENSION
#define FUZZ_EXTENSION "npy"
#endif

enum { MOST_TENSORS = 16 };

typedef struct {
    const uint8_t *data;
    size_t size;
} bytes;

static bytes input;

/* The input for PLINK is three files with a form feed between them: .fam, .bim and .bed. */
static bytes contents_of(const char *path) {
    static const char *const companions[] = {".fam", ".bim"};
    bytes rest = input;
    for (int i = 0; i < 2 && strcmp(FUZZ_EXTENSION, "bed") == 0; i++) {
        const uint8_t *end = memchr(rest.data, '\f', rest.size);
        const size_t size = end ? (size_t)(end - rest.data) : 0;
        if (strstr(path, companions[i])) return (bytes){rest.data, size};
        if (end) rest = (bytes){end + 1, rest.size - size - 1};
    }
    return rest;
}

snug_status map_input(const char *path, snug_buffer **buffer) __asm__("__wrap_snug_buffer_map");
snug_status map_input(const char *path, snug_buffer **buffer) {
    const bytes contents = contents_of(path);
    void *copy = malloc(contents.size ? contents.size : 1);
    if (!copy) abort();
    memcpy(copy, contents.data, contents.size);
    const snug_buffer_options owned = {.read_only = true, .release = free, .release_context = copy};
    if (snug_buffer_wrap(copy, (int64_t)contents.size, &owned, buffer) != SNUG_OK) abort();
    return SNUG_OK;
}

/* A failure must say why, in text that is safe to print. */
static bool succeeded(snug_status status) {
    if (status == SNUG_OK) return true;
    const unsigned char *message = (const unsigned char *)snug_error();
    if (*message == '\0') abort();
    for (; *message; message++)
        if (*message < ' ' || *message == 0x7F) abort();
    return false;
}

/* The first element and the last. A tensor that loads must be readable. */
static void read_values(const snug_tensor *tensor) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    for (int last = 0; last <= 1 && snug_tensor_count(tensor) > 0; last++) {
        int64_t position[SNUG_MAX_RANK];
        for (int axis = 0; axis < layout->rank; axis++)
            position[axis] = last ? layout->shape[axis] - 1 : 0;
        double value;
        if (snug_get_f64(tensor, position, &value) != SNUG_OK) abort();
    }
}

static void load_entry(const snug_file *file, const snug_entry *entry) {
    snug_tensor *tensor;
    if (!succeeded(snug_file_tensor(file, entry->name, &tensor))) return;
    const snug_layout *layout = snug_tensor_layout(tensor);
    if (layout->type != entry->type || layout->rank != entry->rank) abort();
    if (memcmp(layout->shape, entry->shape, layout->rank * sizeof *entry->shape) != 0) abort();
    read_values(tensor);
    snug_tensor_release(tensor);
}

static bool has_entry(const snug_file *file, const char *name) {
    for (int64_t i = 0; i < snug_file_count(file); i++)
        if (strcmp(snug_file_entry(file, i)->name, name) == 0) return true;
    return false;
}

static void open_input(const snug_open_options *options) {
    snug_file *file;
    if (!succeeded(snug_file_open("input." FUZZ_EXTENSION, options, &file))) return;
    for (int64_t i = 0; i < snug_file_count(file) && i < MOST_TENSORS; i++) {
        const snug_entry *entry = snug_file_entry(file, i);
        load_entry(file, entry);
        if (entry->part_of && !has_entry(file, entry->part_of)) abort();
        /* An axis has a label for every position, or none. */
        for (int axis = 0; axis < entry->rank; axis++)
            if (snug_file_label(file, i, axis, 0) &&
                (!snug_file_label(file, i, axis, entry->shape[axis] - 1) ||
                 snug_file_label(file, i, axis, entry->shape[axis])))
                abort();
    }
    snug_file_release(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const snug_type types[] = {SNUG_NO_TYPE, SNUG_BF16, SNUG_I4,  SNUG_E2M1,
                                      SNUG_F32,     SNUG_U64,  SNUG_Q4_0};
    input = (bytes){data, size};
    if (strcmp(FUZZ_EXTENSION, "tum") == 0) {
        for (snug_trajectory layout = SNUG_TUM; layout <= SNUG_EUROC; layout++)
            open_input(
                &(snug_open_options){.trajectory = layout, .type = size % 2 ? SNUG_F32 : SNUG_F64});
        return 0;
    }
    open_input(NULL);
    /* The counts have no common factor, so the sizes go through every combination. */
    open_input(&(snug_open_options){.type = types[size % 7],
                                    .header = (snug_header)(size % 3),
                                    .delimiter = "\0,;\t "[size % 5],
                                    .decimal = "\0.,"[size % 4]});
    return 0;
}
