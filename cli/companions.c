#include "companions.h"

#include <stdlib.h>
#include <string.h>

enum { USUAL_BLOCK = 128 };

/* ---- Shapes -------------------------------------------------------------------------------- */

/* How many elements share each scale along an axis; -1 if that cannot be told. */
static int64_t group_along(int64_t elements, int64_t scales) {
    if (scales == 1) return 0;
    if (scales == 0 || scales > elements) return -1;
    if ((elements - 1) / USUAL_BLOCK + 1 == scales) return USUAL_BLOCK;
    return elements % scales == 0 ? elements / scales : -1;
}

/* The scale's axes are the weight's first ones, so a vector has a scale for each row. */
static bool find_groups(int rank, const int64_t *shape, int scale_rank, const int64_t *scale_shape,
                        int64_t *group) {
    for (int axis = 0; axis < scale_rank; axis++) {
        group[axis] = group_along(axis < rank ? shape[axis] : 1, scale_shape[axis]);
        if (group[axis] < 0) return false;
    }
    return true;
}

snug_status scaled_weight(const snug_tensor *codes, const snug_tensor *scale,
                          snug_tensor **weight) {
    const snug_layout *layout = snug_tensor_layout(codes), *scales = snug_tensor_layout(scale);
    snug_mapping mapping = {.type = scales->type == SNUG_F64 ? SNUG_F64 : SNUG_F32, .scale = scale};
    find_groups(layout->rank, layout->shape, scales->rank, scales->shape, mapping.group);
    return snug_map(codes, &mapping, weight);
}

static bool is_plain_float(const snug_entry *entry) {
    return !entry->problem && !entry->has_mapping &&
           snug_type_describe(entry->type)->kind == SNUG_KIND_FLOAT;
}

/* Integer weights are left out: they may be packed, in an order that only their maker knows. */
static bool fits(const snug_entry *weight, const snug_entry *scale) {
    int64_t group[SNUG_MAX_RANK];
    return is_plain_float(weight) && is_plain_float(scale) &&
           find_groups(weight->rank, weight->shape, scale->rank, scale->shape, group);
}

/* ---- Names --------------------------------------------------------------------------------- */

typedef struct named {
    const char *name;
    int64_t position;
} named;

typedef struct directory {
    const snug_file *file;
    named *sorted;
} directory;

static int by_name(const void *a, const void *b) {
    return strcmp(((const named *)a)->name, ((const named *)b)->name);
}

/* A name made of `length` bytes of `start`, and then `end`. */
typedef struct spelling {
    const char *start;
    size_t length;
    const char *end;
} spelling;

static int spelling_by_name(const void *key, const void *element) {
    const spelling *wanted = key;
    const char *name = ((const named *)element)->name;
    const int order = strncmp(wanted->start, name, wanted->length);
    return order ? order : strcmp(wanted->end, name + wanted->length);
}

/* The position of the entry with that name, or -1. */
static int64_t find(const directory *names, spelling wanted) {
    const named *found = bsearch(&wanted, names->sorted, snug_file_count(names->file),
                                 sizeof *found, spelling_by_name);
    return found ? found->position : -1;
}

/* Where one of the words, set off by underscores, starts in the last part of a name; or NULL. */
static const char *find_word(const char *leaf, const char *const *words) {
    for (const char *start = leaf; *start; start += *start == '_') {
        const size_t length = strcspn(start, "_");
        for (const char *const *word = words; *word; word++) {
            if (strlen(*word) == length && strncmp(start, *word, length) == 0) return start;
        }
        start += length;
    }
    return NULL;
}

/* A scale_inv is the inverse of what the weight was multiplied by, so it too is a multiplier. */
static bool is_multiplier(const char *suffix) {
    static const char *const endings[] = {"scale", "scales", "scale_inv", "scale_weight", NULL};
    for (const char *const *ending = endings; *ending; ending++) {
        if (strcmp(suffix, *ending) == 0) return true;
    }
    return false;
}

/* The weight is named by what precedes the word, perhaps less a qualifier, as in w_global_scale.
 * Or else it is in the companion's module. */
static int64_t find_weight(const directory *names, const char *name, const char *leaf,
                           const char *word) {
    static const char *const weights[] = {"weight", "weight_packed", "qweight", "_data", NULL};
    const char *end = word > name ? word - 1 : name;
    int64_t found = end > name ? find(names, (spelling){name, end - name, ""}) : -1;
    while (found < 0 && end > leaf && *--end != '_') continue;
    if (found < 0 && end > leaf) found = find(names, (spelling){name, end - name, ""});
    for (const char *const *weight = weights; found < 0 && *weight; weight++) {
        found = find(names, (spelling){name, leaf - name, *weight});
    }
    return found;
}

static void relate(const directory *names, int64_t position, kinship *kin) {
    static const char *const kinds[] = {"scale", "scales", "zero", "zeros", "qzeros", NULL};
    static const char *const activations[] = {"input", "output", "act", "activation", "q",
                                              "k",     "v",      "kv",  "prob",       NULL};
    const snug_entry *entry = snug_file_entry(names->file, position);
    const char *dot = strrchr(entry->name, '.'), *leaf = dot ? dot + 1 : entry->name;
    const char *word = find_word(leaf, kinds);
    const int64_t found = word ? find_weight(names, entry->name, leaf, word) : -1;
    if (found < 0) return;
    kin[position].is_companion = true;

    const snug_entry *weight = snug_file_entry(names->file, found);
    const size_t length = strlen(weight->name);
    const bool extends_name =
        strncmp(entry->name, weight->name, length) == 0 && entry->name[length];
    const char *suffix = extends_name ? entry->name + length + 1 : leaf + (*leaf == '_');
    if (find_word(suffix, activations)) return;
    if (weight->problem || snug_type_describe(weight->type)->bits > 8) return;
    kinship *owner = &kin[found];
    owner->can_apply = !owner->is_scaled && is_multiplier(suffix) && fits(weight, entry);
    owner->is_scaled = true;
    owner->scale = position;
}

outcome find_companions(const snug_file *file, kinship *kin) {
    const int64_t count = snug_file_count(file);
    const directory names = {file, calloc(count + 1, sizeof *names.sorted)};
    if (!names.sorted) return FAIL("out of memory");
    for (int64_t i = 0; i < count; i++)
        names.sorted[i] = (named){snug_file_entry(file, i)->name, i};
    qsort(names.sorted, count, sizeof *names.sorted, by_name);
    for (int64_t i = 0; i < count; i++) relate(&names, i, kin);
    free(names.sorted);
    return SUCCESS;
}
