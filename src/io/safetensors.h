/* What the safetensors reader, its writer and snug's description share.
 *
 * A tensor that safetensors cannot hold is stored as parts: its codes, and its mapping's table,
 * scale and offset. A description in the metadata ties them together; docs/safetensors.md defines
 * it. */
#ifndef SNUG_IO_SAFETENSORS_H
#define SNUG_IO_SAFETENSORS_H

#include "io/file.h"
#include "io/json.h"

#define SNUG_METADATA_KEY "__metadata__"
#define SNUG_DESCRIPTION_KEY "snug.description"

enum {
    SNUG_DESCRIPTION_VERSION = 1,
    SNUG_SAFETENSORS_LENGTH_BYTES = 8,
    SNUG_SAFETENSORS_MAX_HEADER_BYTES = 100000000 /* the format's own limit */
};

/* ---- Types --------------------------------------------------------------------------------- */

typedef struct {
    const char *name;
    int bits;
    snug_type type; /* SNUG_NO_TYPE if snug lacks it */
} snug_dtype;

/* Each gives NULL if safetensors has no such type. Its tensors must also end on a byte. */
const snug_dtype *snug_dtype_named(const char *name);
const snug_dtype *snug_dtype_of(const snug_layout *layout);

/* ---- Parts --------------------------------------------------------------------------------- */

typedef enum { SNUG_CODES, SNUG_TABLE, SNUG_SCALE, SNUG_OFFSET, SNUG_ROLES } snug_role;

/* What a tensor has in a role, or NULL. */
const snug_tensor *snug_part_of(const snug_tensor *tensor, snug_role role);
bool snug_needs_description(const snug_tensor *tensor);
/* Adds the quoted name under which a part of the tensor `name` is stored. */
void snug_add_part_name(snug_draft *json, const char *prefix, const char *name, snug_role role);
/* Adds one member to the description's "tensors". */
void snug_add_description(snug_draft *json, const char *prefix, const char *name,
                          const snug_tensor *tensor);

/* A tensor as the safetensors header has it. */
typedef struct {
    const char *name, *dtype;
    int rank;
    int64_t shape[SNUG_MAX_RANK];
    int64_t offset, bytes; /* in the file */
    bool is_part;
    cJSON *description; /* of the tensor whose codes these are */
} snug_stored;

typedef struct {
    snug_stored *tensors;
    snug_name *names;
    int64_t count;
} snug_store;

/* Marks the stored tensors that a parsed description uses. */
snug_status snug_claim_parts(const cJSON *description, snug_store *store);
/* Lists the tensor that a claimed member of the description stands for, and empties the member,
 * whose memory the next tensors can then use. */
snug_status snug_list_described(snug_file *file, const snug_store *store, cJSON *member);

#endif
