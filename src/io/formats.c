#include "io/formats.h"

#include "io/table.h"

#ifdef SNUG_WITH_LIBCJSON
#define SAFETENSORS .read = snug_safetensors_read, .write = snug_safetensors_write
#else
#define SAFETENSORS .missing_package = "libcjson-dev"
#endif

#ifdef SNUG_WITH_LIBZIP
#define NPZ .read = snug_npz_read, .write = snug_npz_write
#else
#define NPZ .missing_package = "libzip-dev"
#endif

#ifdef SNUG_WITH_LIBCSV
#define TABLE(writer) .is_table = true, .read = snug_table_read, .write = (writer)
#else
#define TABLE(writer) .is_table = true, .missing_package = "libcsv-dev"
#endif

/* A 64-bit length that fits 32 bits, then a JSON object. */
static bool is_safetensors(snug_bytes start) {
    return start.size > 8 && snug_little_endian(start.data + 4, 4) == 0 && start.data[8] == '{';
}

static bool is_zip(snug_bytes start) {
    return snug_bytes_start_with(start, "PK\3\4") || snug_bytes_start_with(start, "PK\5\6");
}

/* Safetensors is first because the length that it starts with can spell another format's magic. */
static const snug_format formats[] = {
    {"safetensors", ".safetensors", is_safetensors, SAFETENSORS},
    {".npy", ".npy", snug_npy_recognise, .read = snug_npy_read, .write = snug_npy_write},
    {".npz", ".npz", is_zip, NPZ},
    {"GGUF", ".gguf", snug_gguf_recognise, .read = snug_gguf_read, .write = snug_gguf_write},
    {"IDX", NULL, snug_idx_recognise, .read = snug_idx_read},
    {"PLINK .bed", ".bed", snug_plink_recognise, .read = snug_plink_read},
    {"PLY", ".ply", snug_ply_recognise, .read = snug_ply_read, .write = snug_ply_write},
    {".fvecs", ".fvecs", .read = snug_fvecs_read},
    {".ivecs", ".ivecs", .read = snug_ivecs_read},
    {".bvecs", ".bvecs", .read = snug_bvecs_read},
    {"CSV", ".csv", NULL, TABLE(snug_csv_write)},
    {"TSV", ".tsv", NULL, TABLE(snug_tsv_write)},
    {"text", ".txt", NULL, TABLE(NULL)},
};

static const snug_format *find_by_content(snug_bytes start) {
    for (size_t i = 0; i < SNUG_COUNT_OF(formats); i++)
        if (formats[i].recognises && formats[i].recognises(start)) return &formats[i];
    return NULL;
}

static const snug_format *find_by_extension(const char *path, size_t length) {
    for (size_t i = 0; i < SNUG_COUNT_OF(formats); i++)
        if (formats[i].extension && snug_ends_with(path, length, formats[i].extension))
            return &formats[i];
    return NULL;
}

/* Data can spell another format's signature, so the extension wins where the content allows it. */
static const snug_format *find_to_read(const char *path, snug_bytes start) {
    const snug_format *named =
        find_by_extension(path, snug_length_without(path, strlen(path), ".gz"));
    if (named && (!named->recognises || named->recognises(start))) return named;
    const snug_format *recognised = find_by_content(start);
    return recognised ? recognised : named;
}

static snug_status check_built_in(const snug_format *format) {
    if (!format->missing_package) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "to use %s files, install %s and build snug again",
                     format->name, format->missing_package);
}

static bool is_writable(const snug_format *format) {
    return format->write || format->missing_package;
}

bool snug_is_gzip(snug_bytes start) {
    return snug_bytes_start_with(start, "\x1f\x8b\x08") && !find_by_content(start);
}

snug_status snug_format_to_read(const snug_file *file, snug_bytes start,
                                const snug_format **format) {
    if (start.size == 0) return SNUG_FAIL(SNUG_ERROR_FORMAT, "the file is empty");
    static const snug_format trajectory = {"trajectory", .read = snug_trajectory_read};
    *format = find_to_read(file->path, start);
    if (file->options.trajectory && (!*format || (*format)->is_table)) *format = &trajectory;
    if (*format) return check_built_in(*format);

    snug_set_error("not a format that snug reads:");
    for (size_t i = 0; i < SNUG_COUNT_OF(formats); i++)
        snug_set_error("%s%s %s", snug_error(), i > 0 ? "," : "", formats[i].name);
    return SNUG_ERROR_FORMAT;
}

snug_status snug_format_to_write(const char *path, const snug_format **format) {
    *format = find_by_extension(path, strlen(path));
    if (*format && is_writable(*format)) return check_built_in(*format);

    snug_set_error("the name must end in an extension that snug writes:");
    for (size_t i = 0; i < SNUG_COUNT_OF(formats); i++)
        if (is_writable(&formats[i]))
            snug_set_error("%s%s %s", snug_error(), i > 0 ? "," : "", formats[i].extension);
    return SNUG_ERROR_ARGUMENT;
}
