#include "io/ply_plan.h"

#include "core/memory.h"
#include "core/tensor.h"
#include "ops/fetch.h"

#include <stdlib.h>

typedef struct {
    snug_saving *saving;
    snug_ply_plan *plan;
    snug_name *members;     /* sorted */
    snug_labels properties; /* each as "element property", to find repeats */
} planner;

/* ---- Declaring properties ------------------------------------------------------------------ */

/* A blank or a line's end in a name would change what the header says. */
static snug_status check_name(const char *name, size_t length) {
    bool is_word = length > 0 && length < SNUG_PLY_NAME_BYTES;
    for (size_t i = 0; i < length; i++) is_word &= (uint8_t)name[i] > ' ' && name[i] != '\x7F';
    if (is_word) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "'%s' cannot be a name in PLY, which takes one word of up to %d bytes",
                     snug_show_word((snug_bytes){(const uint8_t *)name, (int64_t)length}).text,
                     SNUG_PLY_NAME_BYTES - 1);
}

static snug_status declare(planner *self, const snug_ply_share *share, const char *name) {
    SNUG_TRY(check_name(name, strlen(name)));
    if (self->properties.count == SNUG_PLY_MAX_PROPERTIES)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "there would be more than the limit of %d properties",
                         SNUG_PLY_MAX_PROPERTIES);
    snug_ply_planned_element *element = &self->plan->elements[share->element];
    snug_draft *text = &element->declarations;
    snug_draft_add(text, "property ");
    if (share->length_type)
        snug_draft_add(text, "list %s ", snug_ply_type_name(share->length_type));
    snug_draft_add(text, "%s %s\n", snug_ply_type_name(share->type), name);
    SNUG_TRY(text->status);
    char full[2 * SNUG_PLY_NAME_BYTES];
    snprintf(full, sizeof full, "%s %s", element->name, name);
    return snug_labels_add(&self->properties, full, strlen(full));
}

/* The member's entry in the PLY file that it came from, or -1. */
static int64_t find_origin(const planner *self, const snug_ply_share *share) {
    const snug_file *source = self->saving->options->metadata_from;
    if (!source || !source->is_ply) return -1;
    return snug_names_find(source->names, source->count, self->saving->members[share->member].name);
}

static const char *without_element(const char *name) {
    const char *dot = strchr(name, '.');
    return dot ? dot + 1 : name;
}

/* What that file called one of the entry's properties, or NULL. */
static const char *part_name(const planner *self, int64_t origin, int64_t part) {
    const snug_file *source = self->saving->options->metadata_from;
    const snug_entry *entry = origin < 0 ? NULL : snug_file_entry(source, origin + 1 + part);
    if (!entry || !entry->part_of || strcmp(entry->part_of, source->items[origin].entry.name) != 0)
        return NULL;
    return without_element(entry->name);
}

static snug_status declare_list(planner *self, snug_ply_share *share, const char *name,
                                int64_t longest) {
    if (longest > INT32_MAX)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "a list of %lld is too long", (long long)longest);
    share->length_type = longest <= UINT8_MAX ? SNUG_U8 : SNUG_I32;
    const char *original = part_name(self, find_origin(self, share), 0);
    return declare(self, share, original ? original : name);
}

/* The usual properties for a matrix of this name and width, or NULL. */
static const snug_ply_group *find_group(const char *name, int64_t width) {
    static const char *const synonyms[][2] = {{"vertices", "position"},
                                              {"points", "position"},
                                              {"positions", "position"},
                                              {"normals", "normal"},
                                              {"colors", "color"}};
    for (size_t i = 0; i < SNUG_COUNT_OF(synonyms); i++)
        if (strcmp(name, synonyms[i][0]) == 0) name = synonyms[i][1];
    const snug_ply_group *group = snug_ply_group_named(name);
    const bool fits = group && width >= group->fewest &&
                      width < (int64_t)SNUG_COUNT_OF(group->properties) &&
                      group->properties[width - 1];
    return fits ? group : NULL;
}

/* Columns are named by their labels; or as in the file that they came from; or as is usual; or by
 * their numbers. Failing all but the last, the matrix of an element other than vertices is a list.
 */
static snug_status declare_matrix(planner *self, snug_ply_share *share, const char *name) {
    const int64_t width = share->width, origin = find_origin(self, share);
    const bool is_vertex = share->element == 0;
    const bool has_labels = snug_member_label(self->saving, share->member, 1, width, 0) != NULL;
    const bool has_parts =
        width > 0 && part_name(self, origin, width - 1) && !part_name(self, origin, width);
    const snug_ply_group *group = find_group(name, width);
    if (!group && is_vertex && self->saving->count == 1) group = find_group("position", width);
    const bool was_list = origin >= 0 && !part_name(self, origin, 0);
    if (width == 0 || (!has_labels && (was_list || (!has_parts && !group && !is_vertex))))
        return declare_list(self, share, name, width);

    for (int64_t i = 0; i < width; i++) {
        char numbered[2 * SNUG_PLY_NAME_BYTES];
        snprintf(numbered, sizeof numbered, "%s_%lld", name, (long long)i);
        SNUG_TRY(declare(self, share,
                         has_labels  ? snug_member_label(self->saving, share->member, 1, width, i)
                         : has_parts ? part_name(self, origin, i)
                         : group     ? group->properties[i]
                                     : numbered));
    }
    return SNUG_OK;
}

/* ---- Lists whose lengths vary -------------------------------------------------------------- */

typedef struct {
    int64_t left, longest; /* numbers that no list has taken yet */
    bool overran;
} length_tally;

static bool tally_lengths(void *context, int64_t first, int64_t count, const uint64_t *lengths) {
    (void)first;
    length_tally *tally = context;
    for (int64_t i = 0; i < count; i++) {
        tally->overran = lengths[i] > (uint64_t)tally->left;
        if (tally->overran) return false;
        tally->left -= (int64_t)lengths[i];
        tally->longest = snug_max(tally->longest, (int64_t)lengths[i]);
    }
    return true;
}

static snug_status declare_ragged(planner *self, snug_ply_share *share, const char *name) {
    const snug_tensor *lengths = self->saving->members[share->lengths].tensor;
    if (lengths->layout.rank != 1 || lengths->mapped ||
        !snug_ply_is_integer(lengths->layout.type) ||
        self->saving->conversions[share->lengths].member)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "its lengths must be a vector of integers of 8, "
                                                 "16, 32 or 64 bits, and not be converted");
    length_tally tally = {.left = self->saving->members[share->member].tensor->count};
    SNUG_TRY(snug_fetch_each(lengths, SNUG_I64, tally_lengths, &tally));
    if (tally.overran || tally.left > 0)
        return SNUG_FAIL(SNUG_ERROR_SHAPE, "its lengths do not add up to its size");
    return declare_list(self, share, name, tally.longest);
}

/* The vector that is named so, without or with the ending of lengths; or -1. */
static int64_t find_vector(const planner *self, const char *name, size_t length, const char *end) {
    char full[4 * SNUG_PLY_NAME_BYTES];
    snprintf(full, sizeof full, "%.*s%s", (int)snug_min((int64_t)length, sizeof full), name, end);
    const int64_t found = snug_names_find(self->members, self->saving->count, full);
    return found >= 0 && self->saving->members[found].tensor->layout.rank == 1 ? found : -1;
}

static bool holds_lengths(const planner *self, const char *name) {
    const size_t length = strlen(name), stem = snug_length_without(name, length, SNUG_PLY_LENGTHS);
    return strcmp(name + stem, SNUG_PLY_LENGTHS) == 0 && find_vector(self, name, stem, "") >= 0;
}

/* ---- Members ------------------------------------------------------------------------------- */

static snug_status join_element(snug_ply_plan *plan, const char *name, size_t length,
                                int64_t records, snug_ply_share *share) {
    SNUG_TRY(check_name(name, length));
    const snug_bytes word = {(const uint8_t *)name, (int64_t)length};
    int at = 0;
    while (at < plan->element_count && !snug_word_is(word, plan->elements[at].name)) at++;
    if (at == SNUG_PLY_MAX_ELEMENTS)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                         "there would be more than the limit of %d elements",
                         SNUG_PLY_MAX_ELEMENTS);
    snug_ply_planned_element *element = &plan->elements[at];
    if (at == plan->element_count) plan->element_count++;
    memcpy(element->name, name, length);
    share->element = at;
    if (element->declarations.length == 0) element->records = records;
    if (element->records == records) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_SHAPE,
                     "it has %lld rows, but the element '%s' has %lld records; a name such as "
                     "'face.area' puts a tensor in another element",
                     (long long)records, snug_show(element->name).text,
                     (long long)element->records);
}

static snug_status choose_type(const snug_tensor *tensor, bool is_faces, snug_ply_share *share) {
    share->held = share->type = tensor->layout.type;
    if (is_faces && (share->held == SNUG_I64 || share->held == SNUG_U64)) share->type = SNUG_I32;
    if (!tensor->mapped && snug_ply_type_name(share->type)) return SNUG_OK;
    return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED,
                     "PLY cannot hold %s, only f32, f64 and integers of 8, 16 or 32 bits: convert "
                     "the tensor, or write .safetensors",
                     tensor->mapped ? "a mapping" : tensor->type->info.name);
}

static snug_status plan_member(planner *self, int64_t position) {
    const snug_member *members = self->saving->members;
    const snug_layout *layout = &members[position].tensor->layout;
    const bool is_faces = strcmp(members[position].name, SNUG_PLY_FACES) == 0;
    snug_ply_share *share = &self->plan->shares[self->plan->share_count++];
    const char *name = members[position].name;
    *share = (snug_ply_share){
        .member = position,
        .lengths = layout->rank == 1 ? find_vector(self, name, strlen(name), SNUG_PLY_LENGTHS) : -1,
        .width = layout->rank == 2 ? layout->shape[1] : 1};
    if (layout->rank != 1 && layout->rank != 2)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "PLY holds vectors and matrices, not shape %s",
                         snug_shape_text(layout->rank, layout->shape).text);
    if (is_faces && layout->rank == 1 && share->lengths < 0)
        return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "it must be a matrix, or come with '%s'",
                         SNUG_PLY_FACES SNUG_PLY_LENGTHS);
    SNUG_TRY(choose_type(members[position].tensor, is_faces, share));

    if (is_faces) name = SNUG_PLY_FACE ".vertex_indices";
    const char *property = without_element(name);
    const char *element = property > name ? name : SNUG_PLY_VERTEX;
    const int64_t records =
        share->lengths < 0 ? layout->shape[0] : members[share->lengths].tensor->count;
    SNUG_TRY(join_element(self->plan, element, strcspn(element, "."), records, share));
    if (share->lengths >= 0) return declare_ragged(self, share, property);
    if (is_faces) return declare_list(self, share, property, share->width);
    return layout->rank == 1 ? declare(self, share, property)
                             : declare_matrix(self, share, property);
}

static snug_status check_repeats(const snug_labels *properties) {
    snug_name *names = snug_alloc(properties->count, sizeof *names);
    if (!names) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < properties->count; i++) names[i].name = snug_labels_get(properties, i);
    const snug_status status =
        snug_names_sort(names, properties->count, "properties", SNUG_ERROR_ARGUMENT);
    snug_free(names);
    return status;
}

static int by_element(const void *a, const void *b) {
    const snug_ply_share *first = a, *second = b;
    if (first->element != second->element) return first->element - second->element;
    return (first->member > second->member) - (first->member < second->member);
}

static snug_status plan_members(planner *self) {
    const snug_saving *saving = self->saving;
    if (!self->members || !self->plan->shares) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < saving->count; i++)
        self->members[i] = (snug_name){saving->members[i].name, i};
    SNUG_TRY(snug_names_sort(self->members, saving->count, "tensors", SNUG_ERROR_ARGUMENT));
    for (int64_t i = 0; i < saving->count; i++)
        if (!holds_lengths(self, saving->members[i].name))
            SNUG_TRY(snug_blame_tensor(saving->members[i].name, plan_member(self, i)));
    qsort(self->plan->shares, (size_t)self->plan->share_count, sizeof(snug_ply_share), by_element);
    return check_repeats(&self->properties);
}

snug_status snug_ply_make_plan(snug_saving *saving, snug_ply_plan *plan) {
    plan->elements[plan->element_count++] = (snug_ply_planned_element){.name = SNUG_PLY_VERTEX};
    plan->shares = snug_alloc(saving->count, sizeof *plan->shares);
    planner self = {
        .saving = saving, .plan = plan, .members = snug_alloc(saving->count, sizeof *self.members)};
    const snug_status status = plan_members(&self);
    snug_labels_clear(&self.properties);
    snug_free(self.members);
    return status;
}

void snug_ply_plan_close(snug_ply_plan *plan) {
    for (int i = 0; i < plan->element_count; i++) snug_free(plan->elements[i].declarations.text);
    snug_free(plan->shares);
}
