/* Files. Include snug/snug.h for these. */
#ifndef SNUG_API_FILE_H
#define SNUG_API_FILE_H

typedef enum snug_header {
    SNUG_HEADER_AUTO = 0,
    SNUG_HEADER_YES = 1,
    SNUG_HEADER_NO = 2
} snug_header;

typedef struct snug_open_options {
    snug_run run; /* kept for loading compressed members: its context must outlive the file */
    /* For a file that does not say: an .npy of opaque elements needs it, and a table of text is
     * read as it. By default a table is i64 or u64 if its cells are written as integers, else f64.
     */
    snug_type type;
    /* For a table of text. Zero works each out from the file, or fails if it is ambiguous. */
    snug_header header;
    char delimiter; /* ' ' is any run of spaces and tabs */
    char decimal;   /* '.' or ',' */
    uint64_t reserved[12];
} snug_open_options;

/* What a file says of one tensor. */
typedef struct snug_entry {
    const char *name;      /* "" in a format that holds one nameless tensor */
    const char *type_name; /* snug's name for the type or, if it has none, the file's */
    const char *problem;   /* why the tensor cannot be loaded; NULL if it can */
    snug_type type;
    int rank;
    int64_t shape[SNUG_MAX_RANK];
    int64_t bytes; /* as snug_tensor_bytes */
    bool has_mapping;
} snug_entry;

/* Opens .npy, .npz, safetensors, GGUF, IDX, .fvecs, .bvecs, .ivecs, PLINK .bed, CSV or TSV, gzipped
 * or not. Uncompressed binary data is mapped. */
snug_status snug_file_open(const char *path, const snug_open_options *options, snug_file **file);
int64_t snug_file_count(const snug_file *file);
/* NULL past the last entry. It belongs to the file. */
const snug_entry *snug_file_entry(const snug_file *file, int64_t position);
/* A read-only tensor, which may outlive the file. A NULL name takes the only tensor. */
snug_status snug_file_tensor(const snug_file *file, const char *name, snug_tensor **tensor);
/* The name of a position along an axis of an entry, as tables and PLINK give them; else NULL. It
 * belongs to the file. */
const char *snug_file_label(const snug_file *file, int64_t entry, int axis, int64_t position);
void snug_file_release(snug_file *file);
/* Opens a file, takes one tensor and releases the file. */
snug_status snug_load(const char *path, const char *name, snug_tensor **tensor);

typedef struct snug_member {
    const char *name; /* NULL or "" is "tensor" in a format that needs names */
    const snug_tensor *tensor;
    /* If set, the tensor is converted as it is written, a piece at a time: as by snug_quantize if
     * `quantize` is set, else as by snug_convert. Their reports are filled in; their runs are not
     * used. */
    snug_type type;
    const snug_convert_options *convert;
    const snug_quantize_options *quantize;
    uint64_t reserved[6];
} snug_member;

typedef struct snug_save_options {
    snug_run run;
    const snug_file *metadata_from; /* keeps its metadata and labels, where the format can */
    int64_t *metadata_dropped; /* if set, told how many of its entries the format cannot hold */
    uint64_t reserved[8];
} snug_save_options;

/* The extension picks the format: .npy, .npz, .safetensors, .gguf, .csv or .tsv. The file appears
 * whole or not at all, and a format that cannot hold a type or a mapping refuses. */
snug_status snug_save_all(const char *path, int64_t count, const snug_member *members,
                          const snug_save_options *options);
snug_status snug_save(const char *path, const snug_tensor *tensor);

#endif
