#include "serialise_tensor.h"

#include "arrange.h"

#include <math.h>

/* ---- Fields ---- */

SEXP saved_field(SEXP saved, const char *name, SEXPTYPE mode, R_xlen_t length) {
    SEXP value = field(saved, name);
    if ((SEXPTYPE)TYPEOF(value) != mode || (length >= 0 && Rf_xlength(value) != length))
        FAIL_DAMAGED("its '%s' is missing or malformed", name);
    return value;
}

const char *saved_string(SEXP saved, const char *name) {
    return CHAR(STRING_ELT(saved_field(saved, name, STRSXP, 1), 0));
}

bool saved_flag(SEXP saved, const char *name) {
    return LOGICAL_ELT(saved_field(saved, name, LGLSXP, 1), 0) != 0;
}

static void check_restored(snug_status status) {
    if (status != SNUG_OK) FAIL_DAMAGED("%s", snug_error());
}

snug_type saved_type(SEXP saved, const char *name) {
    snug_type type;
    check_restored(snug_type_find(saved_string(saved, name), &type));
    return type;
}

static SEXP save_sizes(const int64_t *sizes, int count) {
    SEXP saved = Rf_allocVector(REALSXP, count);
    for (int i = 0; i < count; i++) REAL(saved)[i] = (double)sizes[i];
    return saved;
}

static void restore_sizes(SEXP saved, const char *name, int count, int64_t *sizes) {
    SEXP values = saved_field(saved, name, REALSXP, count);
    for (int i = 0; i < count; i++) {
        const double size = REAL_ELT(values, i);
        if (!(fabs(size) < 0x1p62) || size != floor(size))
            FAIL_DAMAGED("its '%s' is not made of whole numbers", name);
        sizes[i] = (int64_t)size;
    }
}

static SEXP save_type(snug_type type) { return Rf_mkString(snug_type_describe(type)->name); }

/* ---- Codes ---- */

static void release_buffer(void *buffer) { snug_buffer_release(buffer); }

/* Such a matrix is saved transposed, so that it comes back lying as it does now. */
static bool is_turned(const snug_layout *layout) {
    if (layout->rank != 2) return false;
    if (snug_type_describe(layout->type)->kind == SNUG_KIND_BLOCK) return layout->block_axis == 0;
    return llabs(layout->strides_bits[0]) < llabs(layout->strides_bits[1]);
}

static SEXP save_bytes(const snug_tensor *codes) {
    const snug_layout *layout = snug_tensor_layout(codes);
    const int64_t count = snug_tensor_bytes(codes);
    SEXP bytes = PROTECT(Rf_allocVector(RAWSXP, count));
    if (count > 0) {
        RAW(bytes)[count - 1] = 0; /* the codes may end inside it */
        snug_tensor *on_host, *target;
        CHECK(snug_move(codes, NULL, &on_host));
        keep_tensor(on_host);
        CHECK(snug_tensor_wrap(RAW(bytes), layout->type, layout->rank, layout->shape, &target));
        keep_tensor(target);
        CHECK(snug_convert_into(on_host, target, &(snug_convert_options){.run = run_on(NULL)}));
    }
    UNPROTECT(1);
    return bytes;
}

static SEXP save_codes(const snug_tensor *tensor) {
    if (!tensor) return R_NilValue;
    snug_tensor *bare;
    CHECK(snug_codes(tensor, &bare));
    const bool turned = is_turned(snug_tensor_layout(keep_tensor(bare)));
    const snug_tensor *codes = turned ? transpose_tensor(bare) : bare;
    const snug_layout *layout = snug_tensor_layout(codes);
    SEXP saved =
        PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"type", "shape", "turned", "bytes", ""}));
    SET_VECTOR_ELT(saved, 0, save_type(layout->type));
    SET_VECTOR_ELT(saved, 1, save_sizes(layout->shape, layout->rank));
    SET_VECTOR_ELT(saved, 2, Rf_ScalarLogical(turned));
    SET_VECTOR_ELT(saved, 3, save_bytes(codes));
    UNPROTECT(1);
    return saved;
}

static const snug_tensor *restore_codes(SEXP saved) {
    const R_xlen_t rank = Rf_xlength(saved_field(saved, "shape", REALSXP, -1));
    if (rank != 1 && rank != 2) FAIL_DAMAGED("it has %lld dimensions", (long long)rank);
    int64_t sizes[2];
    restore_sizes(saved, "shape", (int)rank, sizes);
    snug_layout layout;
    check_restored(snug_layout_dense(saved_type(saved, "type"), (int)rank, sizes, &layout));

    SEXP bytes = saved_field(saved, "bytes", RAWSXP, -1);
    const int64_t count = Rf_xlength(bytes);
    make_room(NULL, (double)count);
    snug_buffer *buffer;
    CHECK(snug_buffer_new(NULL, count, &buffer));
    keep(buffer, release_buffer);
    if (count > 0) memcpy(snug_buffer_data(buffer), RAW(bytes), (size_t)count);
    snug_tensor *codes;
    check_restored(snug_tensor_view(buffer, &layout, &codes));
    if (snug_tensor_bytes(keep_tensor(codes)) != count)
        FAIL_DAMAGED("its shape does not match its %lld bytes", (long long)count);
    return saved_flag(saved, "turned") ? transpose_tensor(codes) : codes;
}

/* ---- Mappings ---- */

static SEXP save_missing_code(const snug_mapping *mapping) {
    if (!mapping->has_missing) return R_NilValue;
    SEXP code = Rf_allocVector(RAWSXP, sizeof mapping->missing_code);
    memcpy(RAW(code), &mapping->missing_code, sizeof mapping->missing_code);
    return code;
}

static SEXP save_mapping(const snug_mapping *mapping, int rank) {
    if (!mapping) return R_NilValue;
    const char *names[] = {"type",   "normalized", "missing_code", "fill", "table", "scale",
                           "offset", "group",      "phase",        "step", ""};
    SEXP saved = PROTECT(Rf_mkNamed(VECSXP, names));
    SET_VECTOR_ELT(saved, 0, save_type(mapping->type));
    SET_VECTOR_ELT(saved, 1, Rf_ScalarLogical(mapping->normalized));
    SET_VECTOR_ELT(saved, 2, save_missing_code(mapping));
    SET_VECTOR_ELT(saved, 3, mapping->has_fill ? Rf_ScalarReal(mapping->fill) : R_NilValue);
    SET_VECTOR_ELT(saved, 4, save_codes(mapping->table));
    SET_VECTOR_ELT(saved, 5, save_codes(mapping->scale));
    SET_VECTOR_ELT(saved, 6, save_codes(mapping->offset));
    SET_VECTOR_ELT(saved, 7, save_sizes(mapping->group, rank));
    SET_VECTOR_ELT(saved, 8, save_sizes(mapping->phase, rank));
    SET_VECTOR_ELT(saved, 9, save_sizes(mapping->step, rank));
    UNPROTECT(1);
    return saved;
}

static const snug_tensor *restore_part(SEXP saved, const char *name) {
    return Rf_isNull(field(saved, name)) ? NULL : restore_codes(field(saved, name));
}

static snug_mapping restore_mapping(SEXP saved, int rank) {
    snug_mapping mapping = {.type = saved_type(saved, "type"),
                            .normalized = saved_flag(saved, "normalized"),
                            .has_missing = !Rf_isNull(field(saved, "missing_code")),
                            .has_fill = !Rf_isNull(field(saved, "fill"))};
    if (mapping.has_missing) {
        SEXP code = saved_field(saved, "missing_code", RAWSXP, sizeof mapping.missing_code);
        memcpy(&mapping.missing_code, RAW(code), sizeof mapping.missing_code);
    }
    if (mapping.has_fill) mapping.fill = REAL_ELT(saved_field(saved, "fill", REALSXP, 1), 0);
    mapping.table = restore_part(saved, "table");
    mapping.scale = restore_part(saved, "scale");
    mapping.offset = restore_part(saved, "offset");
    restore_sizes(saved, "group", rank, mapping.group);
    restore_sizes(saved, "phase", rank, mapping.phase);
    restore_sizes(saved, "step", rank, mapping.step);
    return mapping;
}

/* ---- Tensors ---- */

SEXP save_tensor(const snug_tensor *tensor) {
    SEXP saved = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"codes", "mapping", ""}));
    SET_VECTOR_ELT(saved, 0, save_codes(tensor));
    SET_VECTOR_ELT(saved, 1,
                   save_mapping(snug_tensor_mapping(tensor), snug_tensor_layout(tensor)->rank));
    UNPROTECT(1);
    return saved;
}

const snug_tensor *restore_tensor(SEXP saved) {
    const snug_tensor *codes = restore_codes(field(saved, "codes"));
    if (Rf_isNull(field(saved, "mapping"))) return codes;
    const snug_mapping mapping =
        restore_mapping(field(saved, "mapping"), snug_tensor_layout(codes)->rank);
    snug_tensor *mapped;
    check_restored(snug_map(codes, &mapping, &mapped));
    return keep_tensor(mapped);
}
