/* PLY meshes and point clouds. docs/meshes.md says how their properties become tensors.
 *
 * A file has elements, such as "vertex" and "face". Each is a run of records with the same
 * properties, and a property is one number or a list of them that starts with its length. */
#ifndef SNUG_IO_PLY_H
#define SNUG_IO_PLY_H

#include "io/file.h"
#include "io/lines.h"

enum {
    SNUG_PLY_MAX_HEADER_BYTES = 16 << 20,
    SNUG_PLY_MAX_ELEMENTS = 1024,
    SNUG_PLY_MAX_PROPERTIES = 1 << 16,
    SNUG_PLY_NAME_BYTES = 128 /* with the terminator */
};

/* ---- Words --------------------------------------------------------------------------------- */

#define SNUG_PLY_VERTEX "vertex"
#define SNUG_PLY_FACE "face"
#define SNUG_PLY_FACES "faces"      /* the tensor of a face's list of vertices */
#define SNUG_PLY_LENGTHS ".lengths" /* follows the name of a list whose length varies */
#define SNUG_PLY_KEY_PREFIX "ply."  /* and a kind of remark make a key of the metadata */

enum { SNUG_PLY_ENCODINGS = 3, SNUG_PLY_REMARK_KINDS = 2, SNUG_PLY_GROUPS = 9 };
extern const char *const snug_ply_encodings[SNUG_PLY_ENCODINGS];
extern const char *const snug_ply_remark_keys[SNUG_PLY_REMARK_KINDS];

/* Properties that make one matrix: the first `fewest` of them, or more. */
typedef struct {
    const char *name;
    int fewest;
    const char *properties[5]; /* ends with NULL */
} snug_ply_group;
/* A group may have several spellings, and the first is the usual one. */
extern const snug_ply_group snug_ply_groups[SNUG_PLY_GROUPS];
/* That first one, or NULL. */
const snug_ply_group *snug_ply_group_named(const char *name);

/* SNUG_NO_TYPE if the word names none. */
snug_type snug_ply_type_named(snug_bytes word);
/* NULL unless it is one of the eight types that every reader knows. */
const char *snug_ply_type_name(snug_type type);

static inline int snug_ply_bytes(snug_type type) { return snug_type_describe(type)->bits / 8; }
bool snug_ply_is_integer(snug_type type);
/* The integer at `data`. One past INT64_MAX comes out negative. */
int64_t snug_ply_integer(const uint8_t *data, snug_type type, bool big_endian);

/* ---- Reading ------------------------------------------------------------------------------- */

typedef struct {
    char name[SNUG_PLY_NAME_BYTES];
    snug_type type;
    snug_type length_type; /* SNUG_NO_TYPE unless it is a list */

    /* snug_ply_place finds these. */
    int64_t length, total;                 /* numbers in the first record, and in all */
    bool is_ragged;                        /* a list whose length varies */
    int64_t values_at, lengths_at, stride; /* bytes into the element's buffer; between records */
} snug_ply_property;

typedef struct {
    char name[SNUG_PLY_NAME_BYTES];
    int64_t records;
    snug_ply_property *properties;
    int64_t count, capacity;
    snug_buffer *buffer; /* from snug_ply_place */
} snug_ply_element;

typedef struct {
    snug_ply_encoding encoding;
    snug_ply_element *elements;
    int64_t count, capacity;
} snug_ply_header;

/* Leaves `lines` at the header's last line, and adds its remarks to the file's metadata. Call
 * snug_ply_header_close afterwards, whether or not this succeeds. */
snug_status snug_ply_read_header(snug_lines *lines, snug_file *file, snug_ply_header *header);
void snug_ply_header_close(snug_ply_header *header);

/* Turns the lines that follow the header into little-endian records. */
snug_status snug_ply_parse_records(snug_lines *lines, const snug_ply_header *header,
                                   snug_buffer **records);
/* Finds every property in the binary records that start at byte `start`. They stay where they are,
 * unless the element's records differ in size: then it is copied, a property at a time. */
snug_status snug_ply_place(const snug_buffer *records, int64_t start, const snug_run *run,
                           snug_ply_header *header);

#endif
