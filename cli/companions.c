#include "companions.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SMALLEST_BLOCK = 16 }; /* of those that may be cut short at an edge */

/* ---- Shapes -------------------------------------------------------------------------------- */

static bool block_fits(int64_t block, int64_t elements, int64_t scales) {
    return block > 0 && (elements - 1) / block + 1 == scales;
}

/* The power of two that gives this many blocks, or 0. For two blocks or more there is only one. */
static int64_t power_of_two_block(int64_t elements, int64_t scales) {
    for (int64_t half = SMALLEST_BLOCK / 2; half <= elements / 2; half *= 2) {
        if (block_fits(2 * half, elements, scales)) return 2 * half;
    }
    return 0;
}

/* How many elements share each scale along an axis, as equal groups and as blocks. Where there is
 * one reading, both get it; false if there is none. */
static bool read_axis(int64_t elements, int64_t scales, int64_t given, int64_t *equal,
                      int64_t *block) {
    *equal = *block = 0;
    if (scales == 1) return true;
    if (scales == 0 || scales > elements) return false;
    const bool is_settled = block_fits(given, elements, scales);
    *block = is_settled ? given : power_of_two_block(elements, scales);
    *equal = !is_settled && elements % scales == 0 ? elements / scales : *block;
    if (!*block) *block = *equal;
    return *equal > 0;
}

/* The scale's axes are the weight's first ones, so a vector has a scale for each row. */
static bool find_groups(const snug_entry *weight, const snug_entry *scale, scale_block given,
                        kinship *kin) {
    const int last = weight->rank - 1;
    for (int axis = 0; axis < scale->rank; axis++) {
        const int64_t size = axis == last ? given.columns : axis == last - 1 ? given.rows : 0;
        if (!read_axis(axis <= last ? weight->shape[axis] : 1, scale->shape[axis], size,
                       &kin->group[axis], &kin->other_group[axis])) {
            return false;
        }
    }
    /* A vector as long as a row, and not as a column, may well have a scale for each column. */
    const bool suits_columns =
        scale->rank == 1 && last > 0 && scale->shape[0] == weight->shape[last];
    return !suits_columns || kin->group[0] <= 1 || kin->group[0] == given.rows;
}

group_text spell_groups(const snug_entry *weight, const int64_t *group) {
    group_text spelt = {"1"};
    for (int axis = 0, length = 0; axis < weight->rank; axis++) {
        length += snprintf(spelt.text + length, sizeof spelt.text - length, "%s%" PRId64,
                           axis ? "x" : "", group[axis] ? group[axis] : weight->shape[axis]);
    }
    return spelt;
}

snug_status scaled_weight(const snug_tensor *codes, const snug_tensor *scale, const kinship *kin,
                          snug_tensor **weight) {
    const bool is_wide = snug_tensor_layout(scale)->type == SNUG_F64;
    snug_mapping mapping = {.type = is_wide ? SNUG_F64 : SNUG_F32, .scale = scale};
    memcpy(mapping.group, kin->group, sizeof mapping.group);
    return snug_map(codes, &mapping, weight);
}

static bool is_plain_float(const snug_entry *entry) {
    return !entry->problem && !entry->has_mapping &&
           snug_type_describe(entry->type)->kind == SNUG_KIND_FLOAT;
}

/* Integer weights are left out: they may be packed, in an order that only their maker knows. */
static bool fits(const snug_entry *weight, const snug_entry *scale, scale_block given,
                 kinship *kin) {
    return is_plain_float(weight) && is_plain_float(scale) &&
           find_groups(weight, scale, given, kin);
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

static void relate(const directory *names, int64_t position, scale_block given, kinship *kin) {
    static const char *const kinds[] = {"scale", "scales", "zero", "zeros", "qzeros", NULL};
    static const char *const activations[] = {"input", "output", "act", "activation", "q",
                                              "k",     "v",      "kv",  "prob",       NULL};
    const snug_entry *entry = snug_file_entry(names->file, position);
    const char *dot = strrchr(entry->name, '.'), *leaf = dot ? dot + 1 : entry->name;
    const char *word = find_word(leaf, kinds);
    const int64_t found = word ? find_weight(names, entry->name, leaf, word) : -1;
    if (found < 0 || entry->part_of) return;
    kin[position].is_companion = true;

    const snug_entry *weight = snug_file_entry(names->file, found);
    const size_t length = strlen(weight->name);
    const bool extends_name =
        strncmp(entry->name, weight->name, length) == 0 && entry->name[length];
    const char *suffix = extends_name ? entry->name + length + 1 : leaf + (*leaf == '_');
    if (find_word(suffix, activations)) return;
    if (weight->problem || snug_type_describe(weight->type)->bits > 8) return;
    kinship *owner = &kin[found];
    const bool is_usable =
        !owner->is_scaled && is_multiplier(suffix) && fits(weight, entry, given, owner);
    owner->is_ambiguous =
        is_usable && memcmp(owner->group, owner->other_group, sizeof owner->group) != 0;
    owner->can_apply = is_usable && !owner->is_ambiguous;
    owner->is_scaled = true;
    owner->scale = position;
}

static bool lacks_scale(const snug_entry *entry, const kinship *kin) {
    return !kin->is_scaled && !kin->is_companion && is_plain_float(entry) &&
           snug_type_describe(entry->type)->bits <= 8;
}

outcome find_companions(const snug_file *file, scale_options options, kinship **kin) {
    const int64_t count = snug_file_count(file);
    *kin = calloc(count + 1, sizeof **kin);
    if (!*kin) return FAIL("out of memory");
    if (options.ignore || count < 2) return SUCCESS;
    const directory names = {file, calloc(count + 1, sizeof *names.sorted)};
    if (!names.sorted) return FAIL("out of memory");
    for (int64_t i = 0; i < count; i++)
        names.sorted[i] = (named){snug_file_entry(file, i)->name, i};
    qsort(names.sorted, count, sizeof *names.sorted, by_name);
    for (int64_t i = 0; i < count; i++) relate(&names, i, options.block, *kin);
    for (int64_t i = 0; i < count; i++) {
        (*kin)[i].lacks_scale = lacks_scale(snug_file_entry(file, i), &(*kin)[i]);
    }
    free(names.sorted);
    return SUCCESS;
}
