/* Lists a PLY file's properties, and the matrices that they make. Each matrix is followed by its
 * parts, from which the writer takes the properties' names. */
#include "io/formats.h"

#include "core/memory.h"
#include "io/ply.h"

/* Lists one element. */
typedef struct {
    snug_file *file;
    const snug_ply_element *element;
    bool big_endian;
    snug_name *names; /* of its properties, sorted */
    bool *is_listed;  /* for each property */
    int64_t *columns; /* the properties of the matrix that is being gathered */
    int64_t column_count;
    bool has_faces, has_group[SNUG_PLY_GROUPS];
} lister;

typedef struct {
    char text[SNUG_PLY_NAME_BYTES + SNUG_PLY_NAME_BYTES + sizeof SNUG_PLY_LENGTHS];
} entry_name;

/* A vertex's properties go by their own names, unless those could be taken for another element's.
 */
static entry_name qualified(const lister *self, const char *name) {
    const bool is_bare = strcmp(self->element->name, SNUG_PLY_VERTEX) == 0 && !strchr(name, '.') &&
                         strcmp(name, SNUG_PLY_FACES) != 0;
    entry_name full;
    snprintf(full.text, sizeof full.text, "%s%s%s", is_bare ? "" : self->element->name,
             is_bare ? "" : ".", name);
    return full;
}

static snug_layout vector_at(const lister *self, snug_type type, int64_t offset, int64_t count,
                             int64_t stride) {
    return (snug_layout){.type = type,
                         .rank = 1,
                         .shape = {count},
                         .strides_bits = {8 * stride},
                         .offset_bits = count > 0 ? 8 * offset : 0,
                         .big_endian = self->big_endian && snug_ply_bytes(type) > 1};
}

/* `columns` numbers in each record, `step` bytes apart, starting with the property's. */
static snug_layout matrix_at(const lister *self, const snug_ply_property *first, int64_t columns,
                             int64_t step) {
    snug_layout layout =
        vector_at(self, first->type, first->values_at, self->element->records, first->stride);
    layout.rank = 2;
    layout.shape[1] = columns;
    layout.strides_bits[1] = 8 * step;
    return layout;
}

static snug_status list(const lister *self, const char *name, const char *part_of,
                        snug_layout layout) {
    return snug_file_list_view(self->file, name, part_of, self->element->buffer, &layout);
}

static snug_status list_number(lister *self, int64_t position, const char *part_of) {
    const snug_ply_property *property = &self->element->properties[position];
    self->is_listed[position] = true;
    return list(self, qualified(self, property->name).text, part_of,
                vector_at(self, property->type, property->values_at, self->element->records,
                          property->stride));
}

/* ---- Lists --------------------------------------------------------------------------------- */

static bool is_faces(const lister *self, const snug_ply_property *property) {
    return !self->has_faces && strcmp(self->element->name, SNUG_PLY_FACE) == 0 &&
           (strcmp(property->name, "vertex_indices") == 0 ||
            strcmp(property->name, "vertex_index") == 0);
}

static snug_status list_list(lister *self, const snug_ply_property *property) {
    const int64_t records = self->element->records, size = snug_ply_bytes(property->type);
    snug_layout values = property->is_ragged ? vector_at(self, property->type, property->values_at,
                                                         property->total, size)
                                             : matrix_at(self, property, property->length, size);
    entry_name name = qualified(self, property->name);
    if (is_faces(self, property)) {
        self->has_faces = true;
        if (records == 0) values.shape[1] = 3;
        SNUG_TRY(list(self, SNUG_PLY_FACES, NULL, values));
        SNUG_TRY(list(self, name.text, SNUG_PLY_FACES, values));
        name = (entry_name){SNUG_PLY_FACES};
    } else {
        SNUG_TRY(list(self, name.text, NULL, values));
    }
    if (!property->is_ragged) return SNUG_OK;
    memcpy(strchr(name.text, '\0'), SNUG_PLY_LENGTHS, sizeof SNUG_PLY_LENGTHS);
    return list(self, name.text, NULL,
                vector_at(self, property->length_type, property->lengths_at, records,
                          snug_ply_bytes(property->length_type)));
}

/* ---- Matrices ------------------------------------------------------------------------------ */

static const snug_ply_property *column(const lister *self, int64_t number) {
    return &self->element->properties[self->columns[number]];
}

static int64_t column_step(const lister *self) {
    return column(self, 1)->values_at - column(self, 0)->values_at;
}

/* Adds a property to the matrix, if there is one of that name and a view can take it in. */
static bool gather(lister *self, const char *name) {
    const int64_t position = snug_names_find(self->names, self->element->count, name);
    if (position < 0 || self->is_listed[position]) return false;
    const snug_ply_property *next = &self->element->properties[position];
    const int64_t count = self->column_count;
    if (next->length_type || (count > 0 && next->type != column(self, 0)->type)) return false;
    if (count > 1 && next->values_at - column(self, count - 1)->values_at != column_step(self))
        return false;
    self->columns[self->column_count++] = position;
    return true;
}

static bool has_property(const lister *self, const char *name) {
    return snug_names_find(self->names, self->element->count, name) >= 0;
}

static snug_status list_matrix(lister *self, const char *name) {
    const entry_name full = qualified(self, name);
    SNUG_TRY(list(self, full.text, NULL,
                  matrix_at(self, column(self, 0), self->column_count, column_step(self))));
    for (int64_t i = 0; i < self->column_count; i++)
        SNUG_TRY(list_number(self, self->columns[i], full.text));
    return SNUG_OK;
}

static bool spells(const snug_ply_group *group, const char *name) {
    for (const char *const *each = group->properties; *each; each++)
        if (strcmp(*each, name) == 0) return true;
    return false;
}

/* Colours are whole without their alpha, but a position must not lose its z. */
static bool gather_group(lister *self, const snug_ply_group *group) {
    const char *const *next = group->properties;
    for (self->column_count = 0; *next && gather(self, *next);) next++;
    const bool lacks_needed = *next && self->column_count < 3 && has_property(self, *next);
    return self->column_count >= group->fewest && !lacks_needed;
}

static snug_status list_group_with(lister *self, const char *name) {
    for (const snug_ply_group *group = snug_ply_groups; group < snug_ply_groups + SNUG_PLY_GROUPS;
         group++) {
        bool *is_taken = &self->has_group[snug_ply_group_named(group->name) - snug_ply_groups];
        if (*is_taken || !spells(group, name) || has_property(self, group->name)) continue;
        *is_taken = gather_group(self, group);
        if (*is_taken) return list_matrix(self, group->name);
    }
    return SNUG_OK;
}

/* NAME_0, NAME_1 and so on, as Gaussian splats have them, make NAME. */
static snug_status list_series_from(lister *self, const char *first) {
    const int length = (int)snug_length_without(first, strlen(first), "_0");
    char stem[SNUG_PLY_NAME_BYTES];
    snprintf(stem, sizeof stem, "%.*s", length, first);
    if (length == 0 || has_property(self, stem) || snug_ply_group_named(stem)) return SNUG_OK;
    entry_name next;
    self->column_count = 0;
    do snprintf(next.text, sizeof next.text, "%s_%lld", stem, (long long)self->column_count);
    while (gather(self, next.text));
    const bool is_whole = self->column_count > 1 && !has_property(self, next.text);
    return is_whole ? list_matrix(self, stem) : SNUG_OK;
}

/* ---- The file ------------------------------------------------------------------------------ */

static snug_status list_property(lister *self, int64_t position) {
    const snug_ply_property *property = &self->element->properties[position];
    if (property->length_type) return list_list(self, property);
    if (!self->is_listed[position]) SNUG_TRY(list_group_with(self, property->name));
    if (!self->is_listed[position]) SNUG_TRY(list_series_from(self, property->name));
    return self->is_listed[position] ? SNUG_OK : list_number(self, position, NULL);
}

static snug_status list_properties(lister *self) {
    const snug_ply_element *element = self->element;
    if (!self->names || !self->is_listed || !self->columns) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < element->count; i++)
        self->names[i] = (snug_name){element->properties[i].name, i};
    SNUG_TRY(snug_names_sort(self->names, element->count, "properties", SNUG_ERROR_FORMAT));
    for (int64_t i = 0; i < element->count; i++) SNUG_TRY(list_property(self, i));
    return SNUG_OK;
}

static snug_status list_element(snug_file *file, const snug_ply_element *element, bool big_endian) {
    lister self = {.file = file,
                   .element = element,
                   .big_endian = big_endian,
                   .names = snug_alloc(element->count, sizeof *self.names),
                   .is_listed = snug_alloc(element->count, sizeof *self.is_listed),
                   .columns = snug_alloc(element->count, sizeof *self.columns)};
    const snug_status status = list_properties(&self);
    snug_free(self.names);
    snug_free(self.is_listed);
    snug_free(self.columns);
    return status;
}

static snug_status place_records(snug_file *file, snug_lines *lines, snug_ply_header *header) {
    if (header->encoding != SNUG_PLY_ASCII) {
        const int64_t start = snug_buffer_bytes(file->buffer) - lines->rest.size;
        return snug_ply_place(file->buffer, start, &file->options.run, header);
    }
    snug_buffer *records;
    SNUG_TRY(snug_ply_parse_records(lines, header, &records));
    const snug_status status = snug_ply_place(records, 0, NULL, header);
    snug_buffer_release(records);
    return status;
}

bool snug_ply_recognise(snug_bytes start) {
    snug_lines lines =
        snug_lines_start(snug_bytes_take(&start, snug_min(start.size, SNUG_MAGIC_BYTES)), NULL);
    return snug_lines_next(&lines) && snug_word_is(lines.line, "ply");
}

snug_status snug_ply_read(snug_file *file) {
    snug_lines lines = snug_lines_start(snug_bytes_of(file->buffer), &file->options.run);
    snug_ply_header header = {0};
    file->is_ply = true;
    snug_status status = snug_ply_read_header(&lines, file, &header);
    if (status == SNUG_OK) status = place_records(file, &lines, &header);
    for (int64_t i = 0; i < header.count && status == SNUG_OK; i++)
        status = list_element(file, &header.elements[i], header.encoding == SNUG_PLY_BIG_ENDIAN);
    snug_ply_header_close(&header);
    return status;
}
