/* The table of file formats. A new format is a row in formats.c and the functions that it names. */
#ifndef SNUG_IO_FORMATS_H
#define SNUG_IO_FORMATS_H

#include "io/file.h"
#include "io/save.h"

/* How much of a file's start is enough to recognise it. */
enum { SNUG_MAGIC_BYTES = 16 };

typedef struct {
    const char *name;
    const char *extension;                /* NULL if it has no usual one */
    bool (*recognises)(snug_bytes start); /* NULL if only the extension can tell */
    /* Lists the tensors. It cannot assume that `recognises` agreed. */
    snug_status (*read)(snug_file *file);
    snug_status (*write)(snug_saving *saving); /* NULL if the format is only read */
    bool is_table;
    const char *missing_package; /* set if snug was built without its library */
} snug_format;

bool snug_is_gzip(snug_bytes start);
/* Goes by the content or, for a format with no signature, by the extension, also behind .gz.
 * A layout among the options makes a trajectory of a table, or of an unknown format. */
snug_status snug_format_to_read(const snug_file *file, snug_bytes start,
                                const snug_format **format);
snug_status snug_format_to_write(const char *path, const snug_format **format);

bool snug_gguf_recognise(snug_bytes start);
snug_status snug_gguf_read(snug_file *file);
snug_status snug_gguf_write(snug_saving *saving);

bool snug_plink_recognise(snug_bytes start);
snug_status snug_plink_read(snug_file *file);

snug_status snug_fvecs_read(snug_file *file);
snug_status snug_ivecs_read(snug_file *file);
snug_status snug_bvecs_read(snug_file *file);

bool snug_idx_recognise(snug_bytes start);
snug_status snug_idx_read(snug_file *file);

bool snug_npy_recognise(snug_bytes start);
snug_status snug_npy_read(snug_file *file);
snug_status snug_npy_write(snug_saving *saving);

snug_status snug_npz_read(snug_file *file);
snug_status snug_npz_write(snug_saving *saving);

snug_status snug_safetensors_read(snug_file *file);
snug_status snug_safetensors_write(snug_saving *saving);

bool snug_ply_recognise(snug_bytes start);
snug_status snug_ply_read(snug_file *file);
snug_status snug_ply_write(snug_saving *saving);

snug_status snug_trajectory_read(snug_file *file);

#endif
