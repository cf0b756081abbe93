/* Opens a file, and takes tensors from it. */
#include "io/file.h"

#include "core/memory.h"
#include "core/type.h"
#include "io/formats.h"
#include "io/inflate.h"
#include "ops/devices.h"

#include <stdatomic.h>

/* ---- Opening ------------------------------------------------------------------------------- */

/* Looks at the start first, so that a large file of something else is refused at once. */
static snug_status find_gzipped_format(const snug_file *file, const snug_format **format) {
    const snug_inflation peek = {
        .input = snug_bytes_of(file->buffer), .is_gzip = true, .limit_bytes = SNUG_MAGIC_BYTES};
    snug_buffer *start;
    SNUG_TRY(snug_inflate(&peek, &start));
    const snug_status status = snug_format_to_read(file, snug_bytes_of(start), format);
    snug_buffer_release(start);
    return status;
}

static snug_status sort_names(snug_file *file) {
    file->names = snug_alloc(file->count, sizeof *file->names);
    if (!file->names) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < file->count; i++)
        file->names[i] = (snug_name){file->items[i].entry.name, i};
    return snug_names_sort(file->names, file->count, "tensors", SNUG_ERROR_FORMAT);
}

static snug_status read_contents(snug_file *file) {
    const snug_format *format;
    if (snug_is_gzip(snug_bytes_of(file->buffer))) {
        SNUG_TRY(find_gzipped_format(file, &format));
        SNUG_TRY(snug_gunzip(&file->options.run, &file->buffer));
    } else {
        SNUG_TRY(snug_format_to_read(file, snug_bytes_of(file->buffer), &format));
    }
    SNUG_TRY(format->read(file));
    return sort_names(file);
}

/* Readers pass what a file says to the tensor API, so its complaints are about the file. */
static snug_status as_fault_of_file(snug_status status) {
    const bool refused = status == SNUG_ERROR_ARGUMENT || status == SNUG_ERROR_SHAPE ||
                         status == SNUG_ERROR_BOUNDS || status == SNUG_ERROR_VALUE;
    return refused ? SNUG_ERROR_FORMAT : status;
}

static snug_status fill_file(snug_file *file, const char *path) {
    file->path = snug_alloc_text(path, strlen(path));
    if (!file->path) return SNUG_ERROR_MEMORY;
    SNUG_TRY(snug_buffer_map(path, &file->buffer));
    return snug_blame_file(path, as_fault_of_file(read_contents(file)));
}

static snug_status check_options(const snug_open_options *options) {
    SNUG_CHECK_RESERVED(options);
    SNUG_TRY(snug_run_check(&options->run));
    if (options->type != SNUG_NO_TYPE) SNUG_TRY(snug_type_check(options->type));
    if ((unsigned)options->header > SNUG_HEADER_NO)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%d is not a snug_header", (int)options->header);
    if ((unsigned)options->trajectory > SNUG_EUROC)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%d is not a snug_trajectory",
                         (int)options->trajectory);
    if (options->decimal != '\0' && options->decimal != '.' && options->decimal != ',')
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the decimal mark must be a point or a comma");
    return SNUG_OK;
}

snug_status snug_file_open(const char *path, const snug_open_options *options, snug_file **file) {
    static const snug_open_options defaults;
    SNUG_NEED_RESULT(file);
    SNUG_NEED(path);
    if (!options) options = &defaults;
    SNUG_TRY(check_options(options));

    snug_file *opened = snug_alloc(1, sizeof *opened);
    if (!opened) return SNUG_ERROR_MEMORY;
    opened->options = *options;
    const snug_status status = fill_file(opened, path);
    if (status == SNUG_OK)
        *file = opened;
    else
        snug_file_release(opened);
    return status;
}

void snug_file_release(snug_file *file) {
    if (!file) return;
    for (int64_t i = 0; i < file->count; i++) {
        snug_free((void *)file->items[i].entry.name);
        snug_free((void *)file->items[i].entry.type_name);
        snug_free((void *)file->items[i].entry.part_of);
        snug_tensor_release(file->items[i].listing.tensor);
        snug_buffer_release(atomic_load(&file->items[i].inflated));
    }
    for (int64_t i = 0; i < file->metadata_count; i++) {
        snug_free(file->metadata[i].key);
        snug_free(file->metadata[i].value);
    }
    for (int axis = 0; axis < SNUG_LABELLED_AXES; axis++) snug_labels_clear(&file->labels[axis]);
    snug_free(file->metadata);
    snug_free(file->names);
    snug_free(file->items);
    snug_buffer_release(file->buffer);
    snug_free(file->path);
    snug_free(file);
}

/* ---- Taking tensors ------------------------------------------------------------------------ */

int64_t snug_file_count(const snug_file *file) { return file ? file->count : 0; }

const snug_entry *snug_file_entry(const snug_file *file, int64_t position) {
    return position >= 0 && position < snug_file_count(file) ? &file->items[position].entry : NULL;
}

const char *snug_file_label(const snug_file *file, int64_t entry, int axis, int64_t position) {
    if (!snug_file_entry(file, entry) || axis < 0 || axis >= SNUG_LABELLED_AXES) return NULL;
    return snug_labels_get(&file->labels[axis], position);
}

/* Ends the message with the first few names. */
static snug_status fail_with_names(const snug_file *file) {
    enum { MOST_NAMES = 10, ENOUGH_BYTES = 400 };
    if (file->count == 1 && file->items[0].entry.name[0] == '\0')
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s; its only tensor has no name", snug_error());
    int64_t shown = 0;
    while (shown < snug_min(file->count, MOST_NAMES) && strlen(snug_error()) < ENOUGH_BYTES) {
        snug_set_error("%s%s '%s'", snug_error(), shown == 0 ? "; it holds" : ",",
                       snug_show(file->items[shown].entry.name).text);
        shown++;
    }
    if (shown < file->count)
        snug_set_error("%s and %lld more", snug_error(), (long long)(file->count - shown));
    return SNUG_ERROR_ARGUMENT;
}

/* A tensor's parts are listed after it. */
static bool has_several_wholes(const snug_file *file) {
    for (int64_t i = 1; i < file->count; i++)
        if (!file->items[i].entry.part_of) return true;
    return false;
}

static snug_status find_item(const snug_file *file, const char *name, const snug_file_item **item) {
    if (file->count == 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "the file holds no tensors");
    const int64_t position = name ? snug_names_find(file->names, file->count, name) : 0;
    if (position < 0) {
        snug_set_error("no tensor is named '%s'", snug_show(name).text);
        return fail_with_names(file);
    }
    if (!name && !file->first_is_default && has_several_wholes(file)) {
        snug_set_error("name one of its %lld tensors", (long long)file->count);
        return fail_with_names(file);
    }
    *item = &file->items[position];
    return SNUG_OK;
}

static snug_status inflate_member(const snug_file *file, const snug_deflated *member,
                                  snug_buffer **buffer) {
    const snug_inflation job = {.input = member->packed,
                                .limit_bytes = member->inflated_bytes + 1,
                                .crc = &member->crc,
                                .run = &file->options.run};
    SNUG_TRY(snug_inflate(&job, buffer));
    if (snug_buffer_bytes(*buffer) == member->inflated_bytes) return SNUG_OK;
    snug_buffer_release(*buffer);
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "it does not inflate to the %lld bytes that it claims",
                     (long long)member->inflated_bytes);
}

static snug_status inflate_tensor(const snug_file *file, const snug_listing *listing,
                                  snug_tensor **tensor) {
    const snug_deflated *member = &listing->deflated;
    snug_file_item *keeper = &file->items[member->first_sharer];
    snug_buffer *buffer = atomic_load(&keeper->inflated), *none = NULL;
    if (buffer) return snug_tensor_view(buffer, &listing->layout, tensor);

    SNUG_TRY(inflate_member(file, member, &buffer));
    const snug_status status = snug_tensor_view(buffer, &listing->layout, tensor);
    if (!member->is_shared || !atomic_compare_exchange_strong(&keeper->inflated, &none, buffer))
        snug_buffer_release(buffer);
    return status;
}

static snug_status load_item(const snug_file *file, const snug_file_item *item,
                             snug_tensor **tensor) {
    const snug_listing *listing = &item->listing;
    if (listing->problem)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "%s (the type is %s)", listing->problem,
                         snug_show(item->entry.type_name).text);
    if (listing->deflated.packed.size > 0) return inflate_tensor(file, listing, tensor);
    if (!listing->tensor) return snug_tensor_view(file->buffer, &listing->layout, tensor);
    *tensor = snug_tensor_retain(listing->tensor);
    return SNUG_OK;
}

snug_status snug_file_tensor(const snug_file *file, const char *name, snug_tensor **tensor) {
    SNUG_NEED_RESULT(tensor);
    SNUG_NEED(file);
    const snug_file_item *item = NULL;
    snug_status status = find_item(file, name, &item);
    if (item) status = snug_blame_tensor(item->entry.name, load_item(file, item, tensor));
    return snug_blame_file(file->path, status);
}

snug_status snug_load(const char *path, const char *name, snug_tensor **tensor) {
    SNUG_NEED_RESULT(tensor);
    snug_file *file;
    SNUG_TRY(snug_file_open(path, NULL, &file));
    const snug_status status = snug_file_tensor(file, name, tensor);
    snug_file_release(file);
    return status;
}
