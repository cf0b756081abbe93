/* PLINK 1's .bed: two magic bytes, a mode, then 2-bit genotypes in rows that are padded to bytes.
 * The samples are the lines of the .fam file beside it, and the variants those of the .bim. */
#include "io/formats.h"

#include "core/memory.h"
#include "io/inflate.h"

#include <unistd.h>

enum { MODE_AT = 2, HEADER_BYTES = 3, SAMPLE_MAJOR = 0, VARIANT_MAJOR = 1, MISSING_CODE = 1 };
enum { SAMPLES, VARIANTS }; /* the axes */

/* How many copies of the first allele each code means. */
static const uint8_t allele_counts[] = {2, 0, 1, 0};

bool snug_plink_recognise(snug_bytes start) {
    return start.size >= HEADER_BYTES && snug_bytes_start_with(start, "\x6c\x1b") &&
           start.data[MODE_AT] <= VARIANT_MAJOR;
}

/* ---- Names --------------------------------------------------------------------------------- */

static bool is_blank(uint8_t c) { return c == ' ' || c == '\t' || c == '\r'; }

/* Takes the next word off a line. It is empty if there is none. */
static snug_bytes take_word(snug_bytes *line) {
    int64_t start = 0;
    while (start < line->size && is_blank(line->data[start])) start++;
    int64_t end = start;
    while (end < line->size && !is_blank(line->data[end])) end++;
    const snug_bytes word = {line->data + start, end - start};
    *line = (snug_bytes){line->data + end, line->size - end};
    return word;
}

/* In both files the name is the second column. */
static snug_status add_names(snug_bytes text, snug_labels *labels) {
    for (int64_t at = 0, number = 1; at < text.size; number++) {
        const uint8_t *start = text.data + at, *end = memchr(start, '\n', (size_t)(text.size - at));
        snug_bytes line = {start, end ? end - start : text.size - at};
        at += line.size + 1;
        if (take_word(&line).size == 0) continue;
        const snug_bytes name = take_word(&line);
        if (name.size == 0 || memchr(name.data, '\0', (size_t)name.size))
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "line %lld has no name in its second column",
                             (long long)number);
        SNUG_TRY(snug_labels_add(labels, (const char *)name.data, (size_t)name.size));
    }
    return SNUG_OK;
}

static snug_status read_names_at(snug_file *file, const char *path, int axis) {
    snug_buffer *text;
    SNUG_TRY(snug_buffer_map(path, &text));
    snug_status status = snug_is_gzip(snug_bytes_of(text)) ? snug_gunzip(NULL, &text) : SNUG_OK;
    if (status == SNUG_OK) status = add_names(snug_bytes_of(text), &file->labels[axis]);
    snug_buffer_release(text);
    return snug_blame_file(path, status);
}

/* Reads the file with that extension or, if only that is there, its .gz. */
static snug_status read_names(snug_file *file, const char *extension, int axis) {
    size_t stem = snug_length_without(file->path, strlen(file->path), ".gz");
    stem = snug_length_without(file->path, stem, ".bed");
    snug_draft path = {0};
    snug_draft_add(&path, "%.*s%s.gz", (int)stem, file->path, extension);
    SNUG_TRY(path.status);
    const bool has_gzipped = access(path.text, F_OK) == 0;
    char *dot = strrchr(path.text, '.');
    *dot = '\0';
    if (has_gzipped && access(path.text, F_OK) != 0) *dot = '.';
    const snug_status status = read_names_at(file, path.text, axis);
    snug_free(path.text);
    if (status != SNUG_ERROR_IO) return status;
    return SNUG_FAIL(status, "it needs its %s file: %s", extension, snug_error());
}

/* ---- Genotypes ----------------------------------------------------------------------------- */

static snug_status lay_out(const snug_file *file, snug_layout *layout) {
    const snug_bytes bytes = snug_bytes_of(file->buffer);
    const int64_t samples = file->labels[SAMPLES].count, variants = file->labels[VARIANTS].count;
    *layout = (snug_layout){.type = SNUG_U2,
                            .rank = 2,
                            .shape = {samples, variants},
                            .strides_bits = {2, 2},
                            .offset_bits = INT64_C(8) * HEADER_BYTES};
    const int outer = bytes.data[MODE_AT] == SAMPLE_MAJOR ? SAMPLES : VARIANTS;
    const int64_t row_bytes = snug_divide_up(layout->shape[1 - outer], 4);
    layout->strides_bits[outer] = 8 * row_bytes;
    const double needed = HEADER_BYTES + (double)row_bytes * (double)layout->shape[outer];
    if (needed == (double)bytes.size) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT,
                     "it has %lld bytes, but the %lld samples of its .fam and the %lld variants of "
                     "its .bim take %.0f",
                     (long long)bytes.size, (long long)samples, (long long)variants, needed);
}

static snug_status list_genotypes(snug_file *file, const snug_layout *layout) {
    snug_tensor *table, *codes = NULL, *genotypes = NULL;
    const int64_t entries = SNUG_COUNT_OF(allele_counts);
    SNUG_TRY(snug_tensor_wrap_const(allele_counts, SNUG_U8, 1, &entries, &table));
    const snug_mapping mapping = {
        .table = table, .has_missing = true, .missing_code = MISSING_CODE};
    snug_status status = snug_tensor_view(file->buffer, layout, &codes);
    if (status == SNUG_OK) status = snug_map(codes, &mapping, &genotypes);
    if (status == SNUG_OK) status = snug_file_list_tensor(file, genotypes);
    snug_tensor_release(genotypes);
    snug_tensor_release(codes);
    snug_tensor_release(table);
    return status;
}

snug_status snug_plink_read(snug_file *file) {
    if (!snug_plink_recognise(snug_bytes_of(file->buffer)))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "it does not start as a PLINK 1 .bed file does");
    SNUG_TRY(read_names(file, ".fam", SAMPLES));
    SNUG_TRY(read_names(file, ".bim", VARIANTS));
    snug_layout layout;
    SNUG_TRY(lay_out(file, &layout));
    return list_genotypes(file, &layout);
}
