#include "plan.h"

#include "tally.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ---- Patterns ------------------------------------------------------------------------------ */

/* A name stands for itself, even if it has brackets or stars. */
static bool matches(const char *pattern, const char *name) {
    return strcmp(pattern, name) == 0 || fnmatch(pattern, name, 0) == 0;
}

static bool any_matches(word_list patterns, const char *name) {
    for (int i = 0; i < patterns.count; i++) {
        if (matches(patterns.words[i], name)) return true;
    }
    return false;
}

static bool lists(word_list words, const char *name) {
    for (int i = 0; i < words.count; i++) {
        if (strcmp(words.words[i], name) == 0) return true;
    }
    return false;
}

static outcome check_pattern(const selection *selected, const char *option, const char *pattern) {
    const char *whole = NULL;
    for (int64_t i = 0; i < selected->count; i++) {
        if (!matches(pattern, selected_entry(selected, i)->name)) continue;
        if (!is_part(selected, i)) return SUCCESS;
        whole = selected_entry(selected, i)->part_of;
    }
    if (whole)
        return FAIL("%s '%s' matches only a part of '%s': name that", option, pattern, whole);
    return FAIL("%s '%s' matches no tensor; 'snug info' lists their names", option, pattern);
}

static outcome check_patterns(const selection *selected, const char *option, word_list patterns) {
    for (int i = 0; i < patterns.count; i++)
        TRY(check_pattern(selected, option, patterns.words[i]));
    return SUCCESS;
}

/* ---- Fates --------------------------------------------------------------------------------- */

static const kinship *kin_of(const plan *choices, int64_t position) {
    return &choices->kin[choices->selected->first + position];
}

/* Biases and norms are small, and need their precision. ggml wants them as f32. */
static bool converts_vectors(const plan *choices) {
    const snug_type_info *type = snug_type_describe(choices->how->type);
    return choices->how->method == CAST && type->kind == SNUG_KIND_FLOAT &&
           type->bits >= (choices->for_gguf ? 32 : 16);
}

/* For a tensor of a model that the user did not name. */
static fate fate_by_kind(const plan *choices, const snug_entry *entry) {
    const snug_kind kind = snug_type_describe(entry->type)->kind;
    if (kind != SNUG_KIND_FLOAT && kind != SNUG_KIND_BLOCK && !entry->has_mapping) return NOT_FLOAT;
    if (entry->rank < 2) return converts_vectors(choices) ? CONVERTED : NOT_MATRIX;
    const int block_length = snug_type_describe(choices->how->type)->block_length;
    return entry->shape[entry->rank - 1] % block_length ? PARTIAL_BLOCKS : CONVERTED;
}

static fate fate_among_others(const plan *choices, const snug_entry *entry, const kinship *kin) {
    const fate by_kind =
        lists(choices->only, entry->name) ? CONVERTED : fate_by_kind(choices, entry);
    if (by_kind != CONVERTED || !kin->is_scaled) return by_kind;
    if (!kin->can_apply) return kin->is_ambiguous ? SCALE_AMBIGUOUS : SCALE_UNKNOWN;
    const snug_entry *scale = snug_file_entry(choices->selected->file, kin->scale);
    return any_matches(choices->keep, scale->name) ? SCALE_KEPT : CONVERTED;
}

static fate choose_fate(const plan *choices, int64_t position) {
    const snug_entry *entry = selected_entry(choices->selected, position);
    const kinship *kin = kin_of(choices, position);
    const recipe *how = choices->how;
    const bool alone = choices->wholes == 1;
    if (is_part(choices->selected, position)) return PART;
    if (kin->is_companion && !alone && !lists(choices->only, entry->name)) return COMPANION;
    if (any_matches(choices->keep, entry->name)) return KEPT;
    if (choices->only.count && !any_matches(choices->only, entry->name)) return NOT_CHOSEN;
    if (alone && kin->can_apply) return CONVERTED;
    const bool is_cast = how->method == CAST && !entry->has_mapping;
    if (how->method == COPY || (is_cast && entry->type == how->type)) return SAME_TYPE;
    return alone ? CONVERTED : fate_among_others(choices, entry, kin);
}

static bool applies_scale(const plan *choices, int64_t position) {
    const kinship *kin = kin_of(choices, position);
    const bool wanted = choices->fates[position] == CONVERTED || choices->selected->count == 1;
    return wanted && kin->can_apply;
}

outcome load_planned(const plan *choices, int64_t position, snug_tensor **tensor) {
    return load_weight(choices->selected, selected_entry(choices->selected, position),
                       kin_of(choices, position), applies_scale(choices, position), tensor);
}

/* ---- Refusals ------------------------------------------------------------------------------ */

static outcome refuse_unloadable(const selection *selected) {
    int64_t count = 0;
    for (int64_t i = 0; i < selected->count; i++) {
        const snug_entry *entry = selected_entry(selected, i);
        if (!entry->problem || ++count > MOST_NAMED) continue;
        say("%s: cannot load '%s' (%s): %s", selected->word, entry->name, entry->type_name,
            entry->problem);
    }
    if (count > MOST_NAMED)
        say("and %" PRId64 " more, which 'snug info' lists", count - MOST_NAMED);
    if (count && selected->count > 1) {
        say("nothing was written; FILE:NAME converts one tensor by itself");
    }
    return count ? FAILURE : SUCCESS;
}

outcome make_plan(plan *choices) {
    const selection *selected = choices->selected;
    choices->wholes = whole_count(selected);
    TRY(refuse_unloadable(selected));
    TRY(check_patterns(selected, "--only", choices->only));
    TRY(check_patterns(selected, "--keep", choices->keep));
    TRY(find_companions(selected->file, choices->scales, &choices->kin));
    choices->fates = calloc(selected->count + 1, sizeof *choices->fates);
    if (!choices->fates) return FAIL("out of memory");

    for (int64_t i = 0; i < selected->count; i++) choices->fates[i] = choose_fate(choices, i);
    if (selected->count == 1) return refuse_orphan(selected, kin_of(choices, 0));
    for (int64_t i = 0; i < selected->count; i++) {
        if (applies_scale(choices, i)) choices->fates[kin_of(choices, i)->scale] = APPLIED;
    }
    return SUCCESS;
}

void release_plan(const plan *choices) {
    free(choices->kin);
    free(choices->fates);
}

/* ---- The listing --------------------------------------------------------------------------- */

static const char *const reasons[FATES] = {
    [APPLIED] = "(scales, now part of their weights' values)",
    [NOT_CHOSEN] = "(not matched by --only)",
    [KEPT] = "(matched by --keep)",
    [SAME_TYPE] = "(already of that type)",
    [NOT_FLOAT] = "(not floats)",
    [NOT_MATRIX] = "(not matrices)",
    [PARTIAL_BLOCKS] = "(rows are not whole blocks)",
    [COMPANION] = "(companion scales, which only --only NAME converts)",
    [SCALE_KEPT] = "(their scales are matched by --keep)",
    [SCALE_UNKNOWN] = "(their scales cannot be applied)",
    [SCALE_AMBIGUOUS] = "(their scales fit more than one size of group)",
};

/* One line for each of the first few sizes of group, and one for the rest. */
static void list_groups(const plan *choices) {
    group_text sizes[MOST_NAMED];
    tally weights[MOST_NAMED + 1] = {0};
    int known = 0;
    for (int64_t i = 0; i < choices->selected->count; i++) {
        if (!applies_scale(choices, i)) continue;
        const snug_entry *entry = selected_entry(choices->selected, i);
        const group_text size = spell_groups(entry, kin_of(choices, i)->group);
        int slot = 0;
        while (slot < known && strcmp(sizes[slot].text, size.text) != 0) slot++;
        if (slot == known && known < MOST_NAMED) sizes[known++] = size;
        tally_add(&weights[slot], entry->name);
    }
    for (int slot = 0; slot < known; slot++) {
        char remark[sizeof *sizes + 16];
        snprintf(remark, sizeof remark, "in groups of %.*s", (int)sizeof *sizes, sizes[slot].text);
        say_tally(&weights[slot], "scaled", remark);
    }
    say_tally(&weights[MOST_NAMED], "scaled", "in groups of other sizes");
}

static void warn_of_scales(const plan *choices) {
    tally unscaled = {0};
    int64_t ambiguous = 0;
    for (int64_t i = 0; i < choices->selected->count; i++) {
        const snug_entry *entry = selected_entry(choices->selected, i);
        const kinship *kin = kin_of(choices, i);
        if (choices->fates[i] == CONVERTED && kin->lacks_scale) tally_add(&unscaled, entry->name);
        if (choices->fates[i] == SCALE_AMBIGUOUS && ambiguous++ < MOST_NAMED) {
            say_ambiguous(entry, kin);
        }
    }
    say_tally(&unscaled, "warning: took", UNSCALED_REMARK);
}

static void warn_of_no_conversion(const plan *choices) {
    bool is_named = false;
    for (int64_t i = 0; i < choices->selected->count; i++) {
        is_named |= lists(choices->only, selected_entry(choices->selected, i)->name);
    }
    say("warning: nothing was converted%s",
        is_named ? "" : "; --only NAME converts a tensor of any type or rank");
}

static void list_tallies(const plan *choices) {
    const selection *selected = choices->selected;
    if (choices->how->method == COPY) return;
    if (choices->wholes == 1 && choices->fates[0] != KEPT) return;

    tally tallies[FATES] = {0};
    for (int64_t i = 0; i < selected->count; i++) {
        tally_add(&tallies[choices->fates[i]], selected_entry(selected, i)->name);
    }
    char target[32];
    snprintf(target, sizeof target, "to %s", snug_type_describe(choices->how->type)->name);
    say_tally(&tallies[CONVERTED], "converted", target);
    for (int each = APPLIED; each < FATES; each++) {
        if (each == PART) continue;
        say_tally(&tallies[each], each == APPLIED ? "applied" : "left", reasons[each]);
    }
    if (tallies[CONVERTED].count == 0) warn_of_no_conversion(choices);
}

void list_fates(const plan *choices) {
    const selection *selected = choices->selected;
    if (selected->count == 1 && applies_scale(choices, 0))
        say_applied(selected, kin_of(choices, 0));
    list_tallies(choices);
    if (selected->count > 1) list_groups(choices);
    warn_of_scales(choices);
}
