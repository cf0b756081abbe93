/* snug_read(), snug_contents() and snug_write(). A file's [rows, columns] is R's rows x columns, so
 * a matrix's tensor is a transposed view of the file's. */
#include "arrange.h"
#include "entries.h"
#include "fields.h"
#include "object.h"

#include <string.h>

static const char *path_argument(SEXP path) { return string_argument(path, "path"); }

/* ---- Opening ---- */

static char character_option(SEXP options, const char *name) {
    if (Rf_isNull(field(options, name))) return 0;
    const char *text = string_argument(field(options, name), name);
    if (strlen(text) != 1) FAIL("'%s' must be one ASCII character", name);
    return text[0];
}

static void release_file(void *file) { snug_file_release(file); }

static const snug_file *open_file(SEXP path, SEXP given) {
    SEXP type = field(given, "type"), header = field(given, "header");
    SEXP trajectory = field(given, "trajectory");
    snug_open_options options = {.run = run_on(NULL),
                                 .type = Rf_isNull(type) ? SNUG_NO_TYPE : type_argument(type),
                                 .delimiter = character_option(given, "delimiter"),
                                 .decimal = character_option(given, "decimal")};
    if (!Rf_isNull(header))
        options.header = flag_argument(header, "header") ? SNUG_HEADER_YES : SNUG_HEADER_NO;
    if (!Rf_isNull(trajectory))
        CHECK(snug_trajectory_find(string_argument(trajectory, "trajectory"), &options.trajectory));
    snug_file *file;
    CHECK(snug_file_open(path_argument(path), &options, &file));
    return keep(file, release_file);
}

static SEXP shape_of_entry(const snug_entry *listed) {
    SEXP sizes = Rf_allocVector(REALSXP, listed->rank);
    for (int axis = 0; axis < listed->rank; axis++) REAL(sizes)[axis] = (double)listed->shape[axis];
    return sizes;
}

static SEXP text_or_na(const char *text) { return text ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING; }

static SEXP list_file(SEXP path, SEXP options) {
    const snug_file *file = open_file(path, options);
    const R_xlen_t count = snug_file_count(file);
    SEXP columns = PROTECT(
        Rf_mkNamed(VECSXP, (const char *[]){"name", "type", "shape", "bytes", "problem", ""}));
    SEXP names = SET_VECTOR_ELT(columns, 0, Rf_allocVector(STRSXP, count));
    SEXP types = SET_VECTOR_ELT(columns, 1, Rf_allocVector(STRSXP, count));
    SEXP shapes = SET_VECTOR_ELT(columns, 2, Rf_allocVector(VECSXP, count));
    SEXP bytes = SET_VECTOR_ELT(columns, 3, Rf_allocVector(REALSXP, count));
    SEXP problems = SET_VECTOR_ELT(columns, 4, Rf_allocVector(STRSXP, count));
    for (R_xlen_t i = 0; i < count; i++) {
        const snug_entry *listed = snug_file_entry(file, i);
        SET_STRING_ELT(names, i, text_or_na(listed->name));
        SET_STRING_ELT(types, i, text_or_na(listed->type_name));
        SET_VECTOR_ELT(shapes, i, shape_of_entry(listed));
        REAL(bytes)[i] = (double)listed->bytes;
        SET_STRING_ELT(problems, i, text_or_na(listed->problem));
    }
    UNPROTECT(1);
    return columns;
}

/* ---- Reading ---- */

/* A scalar is a vector of one, and the axes after the first are the columns. */
static const snug_tensor *flattened(const snug_tensor *tensor) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    if (layout->rank == 1 || layout->rank == 2) return tensor;
    int64_t sizes[] = {layout->rank == 0 ? 1 : layout->shape[0], 1};
    for (int axis = 1; axis < layout->rank; axis++)
        if (__builtin_mul_overflow(sizes[1], layout->shape[axis], &sizes[1]))
            FAIL("an R matrix cannot have more than %d columns", INT_MAX);
    const int rank = layout->rank == 0 ? 1 : 2;
    snug_tensor *view, *copy;
    if (snug_reshape(tensor, rank, sizes, &view) == SNUG_OK) return keep_tensor(view);
    const snug_type type =
        snug_tensor_mapping(tensor) ? traits_of_tensor(tensor).compute : layout->type;
    CHECK(snug_convert(tensor, type, &(snug_convert_options){.run = run_on(NULL)}, &copy));
    keep_tensor(copy);
    CHECK(snug_reshape(copy, rank, sizes, &view));
    return keep_tensor(view);
}

static int64_t position_of(const snug_file *file, const char *name) {
    for (int64_t i = 0; name && i < snug_file_count(file); i++)
        if (strcmp(snug_file_entry(file, i)->name, name) == 0) return i;
    return 0;
}

static SEXP labels_along(const snug_file *file, int64_t position, int axis, int64_t size) {
    if (size == 0 || !snug_file_label(file, position, axis, size - 1)) return R_NilValue;
    SEXP labels = PROTECT(Rf_allocVector(STRSXP, size));
    for (R_xlen_t i = 0; i < size; i++)
        SET_STRING_ELT(labels, i, text_or_na(snug_file_label(file, position, axis, i)));
    UNPROTECT(1);
    return labels;
}

static SEXP labels_in(const snug_file *file, int64_t position, shape extent) {
    if (extent.rank == 1) return labels_along(file, position, 0, shape_count(extent));
    SEXP both = PROTECT(Rf_allocVector(VECSXP, 2));
    SEXP rows = SET_VECTOR_ELT(both, 0, labels_along(file, position, 0, shape_rows(extent)));
    SEXP columns = SET_VECTOR_ELT(both, 1, labels_along(file, position, 1, shape_columns(extent)));
    UNPROTECT(1);
    return Rf_isNull(rows) && Rf_isNull(columns) ? R_NilValue : both;
}

static SEXP read_file(SEXP path, SEXP name, SEXP options) {
    if (!Rf_isNull(name)) string_argument(name, "name");
    const char *wanted = Rf_isNull(name) ? NULL : Rf_translateCharUTF8(STRING_ELT(name, 0));
    const int64_t live_before = snug_device_live_bytes(NULL);
    const snug_file *file = open_file(path, options);
    snug_tensor *stored;
    CHECK(snug_file_tensor(file, wanted, &stored));
    const snug_tensor *tensor = transpose_tensor(flattened(keep_tensor(stored)));
    if (snug_tensor_layout(tensor)->type == SNUG_I32 && !snug_tensor_mapping(tensor))
        tensor = with_missing_code(tensor);
    node *x = node_of_tensor(tensor);
    /* Only now is it known how much was not mapped. */
    const int64_t grown = snug_device_live_bytes(NULL) - live_before;
    if (grown > 0) make_room(NULL, (double)grown);
    return new_object(x, R_NilValue, labels_in(file, position_of(file, wanted), x->shape));
}

/* ---- Writing ---- */

static const char *const *texts_of(SEXP labels, int64_t size) {
    if (!Rf_isString(labels) || Rf_xlength(labels) != size || size == 0) return NULL;
    const char **texts = (const char **)R_alloc((size_t)size, sizeof *texts);
    for (R_xlen_t i = 0; i < size; i++) texts[i] = Rf_translateCharUTF8(STRING_ELT(labels, i));
    return texts;
}

static const snug_tensor *without_missing_code(const snug_tensor *tensor) {
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    if (!mapping || mapping->table || mapping->scale || mapping->offset || mapping->normalized ||
        mapping->has_fill)
        return tensor;
    snug_tensor *codes;
    CHECK(snug_codes(tensor, &codes));
    return keep_tensor(codes);
}

static snug_member member_of(SEXP object, bool marks_na) {
    node *x = node_of(object);
    node_force(x);
    const snug_tensor *tensor = node_move(x, NULL)->tensor;
    snug_member member = {.tensor =
                              transpose_tensor(marks_na ? tensor : without_missing_code(tensor))};
    if (x->traits.mode == LGLSXP && node_type(x) != SNUG_BOOL) member.type = SNUG_BOOL;
    if (x->traits.mode == REALSXP && traits_of_tensor(tensor).mode != REALSXP)
        member.type = x->traits.compute;

    SEXP labels = labels_of(object);
    const bool has_dimnames = TYPEOF(labels) == VECSXP && Rf_length(labels) == 2;
    member.row_labels =
        texts_of(has_dimnames ? VECTOR_ELT(labels, 0) : labels, shape_rows(x->shape));
    if (has_dimnames)
        member.column_labels = texts_of(VECTOR_ELT(labels, 1), shape_columns(x->shape));
    return member;
}

/* `marks_na` tells for each object whether the file must say which code is NA. */
static SEXP write_file(SEXP path, SEXP objects, SEXP marks_na) {
    const R_xlen_t count = Rf_xlength(objects);
    const char *const *names = texts_of(Rf_getAttrib(objects, R_NamesSymbol), count);
    snug_member *members = (snug_member *)R_alloc((size_t)count + 1, sizeof *members);
    for (R_xlen_t i = 0; i < count; i++) {
        members[i] = member_of(VECTOR_ELT(objects, i), LOGICAL_ELT(marks_na, i));
        members[i].name = names ? names[i] : NULL;
    }
    const snug_save_options options = {.run = run_on(NULL)};
    CHECK(snug_save_all(path_argument(path), count, members, &options));
    return R_NilValue;
}

const entry file_entries[] = {{"list_file", .two = list_file},
                              {"read_file", .three = read_file},
                              {"write_file", .three = write_file},
                              {0}};
