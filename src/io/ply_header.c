/* Reads the lines from "ply" to "end_header". */
#include "io/ply.h"

#include "core/memory.h"

typedef struct {
    snug_ply_header *header;
    snug_bytes line; /* what is left of it */
    bool has_format, has_ended;
    int64_t properties;
    snug_draft remarks[SNUG_PLY_REMARK_KINDS]; /* lines, each after a line feed */
} parser;

static snug_status take_word(parser *self, const char *wanted, snug_bytes *word) {
    if (snug_next_word(&self->line, ' ', word)) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s is missing", wanted);
}

static snug_status refuse_word(snug_bytes word, const char *wanted) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "'%s' is not %s", snug_show_word(word).text, wanted);
}

static snug_status take_name(parser *self, char *name) {
    snug_bytes word;
    SNUG_TRY(take_word(self, "a name", &word));
    if (word.size >= SNUG_PLY_NAME_BYTES)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a name is over the limit of %d bytes",
                         SNUG_PLY_NAME_BYTES - 1);
    memcpy(name, word.data, (size_t)word.size);
    return SNUG_OK;
}

static snug_status take_type(parser *self, snug_type *type) {
    snug_bytes word;
    SNUG_TRY(take_word(self, "a type", &word));
    *type = snug_ply_type_named(word);
    return *type != SNUG_NO_TYPE ? SNUG_OK : refuse_word(word, "a PLY type");
}

static snug_status take_count(parser *self, int64_t *count) {
    snug_bytes word;
    snug_numeral numeral;
    SNUG_TRY(take_word(self, "the count of records", &word));
    const bool is_count = snug_word_numeral(word, '.', &numeral) == SNUG_OK &&
                          snug_numeral_i64(&numeral, count) && *count >= 0;
    return is_count ? SNUG_OK : refuse_word(word, "a count of records");
}

static snug_status read_format(parser *self) {
    if (self->has_format) return SNUG_FAIL(SNUG_ERROR_FORMAT, "the format is given twice");
    snug_bytes name, version;
    SNUG_TRY(take_word(self, "the format", &name));
    SNUG_TRY(take_word(self, "the version", &version));
    if (!snug_word_is(version, "1.0") && !snug_word_is(version, "1"))
        return refuse_word(version, "version 1.0");
    for (int i = 0; i < SNUG_PLY_ENCODINGS; i++) {
        if (!snug_word_is(name, snug_ply_encodings[i])) continue;
        self->header->encoding = (snug_ply_encoding)i;
        self->has_format = true;
        return SNUG_OK;
    }
    return refuse_word(name, "ascii, binary_little_endian or binary_big_endian");
}

static snug_status read_element(parser *self) {
    snug_ply_header *header = self->header;
    if (header->count == SNUG_PLY_MAX_ELEMENTS)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "there are more than the limit of %d elements",
                         SNUG_PLY_MAX_ELEMENTS);
    snug_ply_element element = {0};
    SNUG_TRY(take_name(self, element.name));
    /* In a tensor's name, the first dot ends the element's. */
    for (char *dot; (dot = strchr(element.name, '.'));) *dot = '_';
    SNUG_TRY(take_count(self, &element.records));
    for (int64_t i = 0; i < header->count; i++)
        if (strcmp(header->elements[i].name, element.name) == 0)
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "two elements are named '%s'",
                             snug_show(element.name).text);
    snug_ply_element *all =
        snug_grow(header->elements, &header->capacity, header->count + 1, sizeof *all);
    if (!all) return SNUG_ERROR_MEMORY;
    header->elements = all;
    all[header->count++] = element;
    return SNUG_OK;
}

static bool skip_word(parser *self, const char *text) {
    snug_bytes rest = self->line, word;
    if (!snug_next_word(&rest, ' ', &word) || !snug_word_is(word, text)) return false;
    self->line = rest;
    return true;
}

static snug_status read_property(parser *self) {
    if (self->header->count == 0)
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "a property comes before any element");
    if (++self->properties > SNUG_PLY_MAX_PROPERTIES)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "there are more than the limit of %d properties",
                         SNUG_PLY_MAX_PROPERTIES);
    snug_ply_property property = {0};
    if (skip_word(self, "list")) {
        SNUG_TRY(take_type(self, &property.length_type));
        if (!snug_ply_is_integer(property.length_type))
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "the length of a list must be an integer");
    }
    SNUG_TRY(take_type(self, &property.type));
    SNUG_TRY(take_name(self, property.name));
    snug_ply_element *element = &self->header->elements[self->header->count - 1];
    snug_ply_property *all =
        snug_grow(element->properties, &element->capacity, element->count + 1, sizeof *all);
    if (!all) return SNUG_ERROR_MEMORY;
    element->properties = all;
    all[element->count++] = property;
    return SNUG_OK;
}

static snug_status read_remark(parser *self, snug_draft *remarks) {
    const snug_bytes text = snug_bytes_take(&self->line, self->line.size);
    snug_draft_add_bytes(remarks, "\n", 1);
    snug_draft_add_bytes(remarks, text.data, text.size);
    return remarks->status;
}

static snug_status read_statement(parser *self) {
    if (memchr(self->line.data, '\0', (size_t)self->line.size))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "binary data comes before end_header");
    for (int kind = 0; kind < SNUG_PLY_REMARK_KINDS; kind++)
        if (skip_word(self, snug_ply_remark_keys[kind] + strlen(SNUG_PLY_KEY_PREFIX)))
            return read_remark(self, &self->remarks[kind]);
    if (skip_word(self, "format")) return read_format(self);
    if (skip_word(self, "element")) return read_element(self);
    if (skip_word(self, "property")) return read_property(self);
    self->has_ended = skip_word(self, "end_header");
    if (self->has_ended) return SNUG_OK;
    return refuse_word(self->line, "a format, comment, element, property or end_header");
}

static snug_status read_line(parser *self, snug_bytes line) {
    self->line = line;
    SNUG_TRY(read_statement(self));
    return self->line.size == 0 ? SNUG_OK : refuse_word(self->line, "expected at its end");
}

static snug_status read_lines(parser *self, snug_lines *lines, bool was_cut) {
    if (!snug_lines_next(lines) || !snug_word_is(lines->line, "ply"))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "not a PLY file: its first line is not 'ply'");
    while (!self->has_ended) {
        const bool has_line = snug_lines_next(lines);
        if (was_cut && lines->rest.size == 0)
            return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "the header is over the limit of %d MiB",
                             SNUG_PLY_MAX_HEADER_BYTES >> 20);
        if (!has_line)
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "truncated header: there is no end_header");
        SNUG_TRY(snug_blame_line(lines, read_line(self, lines->line)));
    }
    return self->has_format ? SNUG_OK : SNUG_FAIL(SNUG_ERROR_FORMAT, "the header has no format");
}

snug_status snug_ply_read_header(snug_lines *lines, snug_file *file, snug_ply_header *header) {
    parser self = {.header = header};
    const int64_t beyond_limit = snug_max(lines->rest.size - SNUG_PLY_MAX_HEADER_BYTES - 1, 0);
    lines->rest.size -= beyond_limit;
    snug_status status = read_lines(&self, lines, beyond_limit > 0);
    lines->rest.size += beyond_limit;
    for (int kind = 0; kind < SNUG_PLY_REMARK_KINDS; kind++) {
        char *text = self.remarks[kind].text;
        if (status == SNUG_OK && text)
            status = snug_file_add_metadata(file, snug_ply_remark_keys[kind], text + 1);
        snug_free(text);
    }
    return status;
}

void snug_ply_header_close(snug_ply_header *header) {
    for (int64_t i = 0; i < header->count; i++) {
        snug_free(header->elements[i].properties);
        snug_buffer_release(header->elements[i].buffer);
    }
    snug_free(header->elements);
}
