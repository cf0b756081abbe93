/* Files. Include snug/snug.h for these. */
#ifndef SNUG_API_FILE_H
#define SNUG_API_FILE_H

typedef enum snug_header {
    SNUG_HEADER_AUTO = 0,
    SNUG_HEADER_YES = 1,
    SNUG_HEADER_NO = 2
} snug_header;

/* The columns of a trajectory in a file of text. */
typedef enum snug_trajectory {
    SNUG_NO_TRAJECTORY = 0,
    SNUG_TUM = 1,               /* seconds, xyz, xyzw */
    SNUG_KITTI = 2,             /* a 3x4 matrix, row by row */
    SNUG_EUROC = 3,             /* nanoseconds, xyz, wxyz, and perhaps a velocity and two biases */
    SNUG_TRAJECTORY_LIMIT = 255 /* every layout, present or future, is below this */
} snug_trajectory;

/* "tum", "kitti" or "euroc". */
snug_status snug_trajectory_find(const char *name, snug_trajectory *trajectory);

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
    /* Leaves to snug_tensor_check_file the checks that would read all of a mapped file: those on
     * the rows of .fvecs, .bvecs and .ivecs. */
    bool defer_checks;
    /* Reads a table, or a file of no known format, as a trajectory. Whatever the layout, it then
     * holds "pose" (xyz, then xyzw), its parts "position" and "rotation", and, except in KITTI's,
     * "time" (f64 seconds) and "nanoseconds" (i64). KITTI's also holds "matrix" and "planar" (x, y,
     * heading), and EuRoC's its velocity and biases. */
    snug_trajectory trajectory;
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
    /* The name of an entry that holds these values too, as "position" holds a mesh's "x"; else
     * NULL. To copy a file, pass over the entries that have one. */
    const char *part_of;
} snug_entry;

/* Opens .npy, .npz, safetensors, GGUF, IDX, .fvecs, .bvecs, .ivecs, PLINK .bed, PLY, CSV or TSV,
 * gzipped or not. Uncompressed binary data is mapped. */
snug_status snug_file_open(const char *path, const snug_open_options *options, snug_file **file);
int64_t snug_file_count(const snug_file *file);
/* NULL past the last entry. It belongs to the file. */
const snug_entry *snug_file_entry(const snug_file *file, int64_t position);
/* A read-only tensor, which may outlive the file. A NULL name takes the only tensor that is
 * no part of another, or a trajectory's "pose". */
snug_status snug_file_tensor(const snug_file *file, const char *name, snug_tensor **tensor);
/* The name of a position along an axis of an entry, as tables and PLINK give them; else NULL. It
 * belongs to the file. */
const char *snug_file_label(const snug_file *file, int64_t entry, int axis, int64_t position);
void snug_file_release(snug_file *file);
/* Opens a file, takes one tensor and releases the file. */
snug_status snug_load(const char *path, const char *name, snug_tensor **tensor);

/* For passing over a file that is larger than memory, a slice at a time. All but the first do
 * nothing to a tensor that is not in a mapped file, and none changes a value. */

bool snug_tensor_is_in_file(const snug_tensor *tensor);
/* Starts reading the tensor's bytes from the disk, and does not wait for them. */
void snug_tensor_read_ahead(const snug_tensor *tensor);
/* Takes its pages out of the process's memory. Any that are used again are read again. */
void snug_tensor_drop_pages(const snug_tensor *tensor);
/* Makes the checks that were deferred, on the part of the file that the tensor covers. */
snug_status snug_tensor_check_file(const snug_tensor *tensor);

typedef struct snug_member {
    const char *name; /* NULL or "" is "tensor" in a format that needs names */
    const snug_tensor *tensor;
    /* If set, the tensor is converted as it is written, a piece at a time: as by snug_quantize if
     * `quantize` is set, else as by snug_convert. Their reports are filled in; their runs are not
     * used. */
    snug_type type;
    const snug_convert_options *convert;
    const snug_quantize_options *quantize;
    /* NULL, or a name for each position along the first axis, and for each value in a row. CSV and
     * TSV keep them, and PLY names its properties after the columns. */
    const char *const *row_labels, *const *column_labels;
    uint64_t reserved[6];
} snug_member;

typedef enum snug_ply_encoding {
    SNUG_PLY_LITTLE_ENDIAN = 0,
    SNUG_PLY_BIG_ENDIAN = 1,
    SNUG_PLY_ASCII = 2
} snug_ply_encoding;

typedef struct snug_save_options {
    snug_run run;
    const snug_file *metadata_from; /* keeps its metadata and labels, where the format can */
    int64_t *metadata_dropped; /* if set, told how many of its entries the format cannot hold */
    snug_ply_encoding ply_encoding;
    uint64_t reserved[8];
} snug_save_options;

/* The extension picks the format: .npy, .npz, .safetensors, .gguf, .ply, .csv or .tsv. The file
 * appears whole or not at all, and a format that cannot hold a type or a mapping refuses. */
snug_status snug_save_all(const char *path, int64_t count, const snug_member *members,
                          const snug_save_options *options);
snug_status snug_save(const char *path, const snug_tensor *tensor);

#endif
