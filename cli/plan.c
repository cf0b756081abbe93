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

static outcome check_patterns(const selection *selected, const char *option, word_list patterns) {
    for (int i = 0; i < patterns.count; i++) {
        int64_t position = 0;
        while (position < selected->count &&
               !matches(patterns.words[i], selected_entry(selected, position)->name)) {
            position++;
        }
        if (position < selected->count) continue;
        return FAIL("%s '%s' matches no tensor; 'snug info' lists their names", option,
                    patterns.words[i]);
    }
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
    if (!kin->can_apply) return SCALE_UNKNOWN;
    const snug_entry *scale = snug_file_entry(choices->selected->file, kin->scale);
    return any_matches(choices->keep, scale->name) ? SCALE_KEPT : CONVERTED;
}

static fate choose_fate(const plan *choices, int64_t position) {
    const snug_entry *entry = selected_entry(choices->selected, position);
    const kinship *kin = kin_of(choices, position);
    const recipe *how = choices->how;
    const bool alone = choices->selected->count == 1;
    if (kin->is_companion && !alone) return COMPANION;
    if (any_matches(choices->keep, entry->name)) return KEPT;
    if (choices->only.count && !any_matches(choices->only, entry->name)) return NOT_CHOSEN;
    if (alone && kin->can_apply) return CONVERTED;
    const bool is_cast = how->method == CAST && !entry->has_mapping;
    if (how->method == COPY || (is_cast && entry->type == how->type)) return SAME_TYPE;
    return alone ? CONVERTED : fate_among_others(choices, entry, kin);
}

const snug_entry *scale_to_apply(const plan *choices, int64_t position) {
    const kinship *kin = kin_of(choices, position);
    const bool wanted = choices->fates[position] == CONVERTED || choices->selected->count == 1;
    return wanted && kin->can_apply ? snug_file_entry(choices->selected->file, kin->scale) : NULL;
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

/* One weight is taken from its file, and a scale that cannot be applied would stay behind. */
static outcome refuse_orphan(const plan *choices) {
    const kinship *kin = kin_of(choices, 0);
    if (!kin->is_scaled || kin->can_apply) return SUCCESS;
    const snug_entry *weight = selected_entry(choices->selected, 0);
    const char *scale = snug_file_entry(choices->selected->file, kin->scale)->name;
    if (snug_type_describe(weight->type)->kind == SNUG_KIND_FLOAT) {
        return FAIL("the values of '%s' depend on '%s', which snug cannot apply; --ignore-scales "
                    "takes them unscaled",
                    weight->name, scale);
    }
    say("warning: '%s' may belong to '%s', and is not applied", scale, weight->name);
    return SUCCESS;
}

outcome make_plan(plan *choices) {
    const selection *selected = choices->selected;
    TRY(refuse_unloadable(selected));
    TRY(check_patterns(selected, "--only", choices->only));
    TRY(check_patterns(selected, "--keep", choices->keep));
    choices->kin = calloc(snug_file_count(selected->file) + 1, sizeof *choices->kin);
    choices->fates = calloc(selected->count + 1, sizeof *choices->fates);
    if (!choices->kin || !choices->fates) return FAIL("out of memory");
    if (!choices->ignore_scales) TRY(find_companions(selected->file, choices->kin));

    for (int64_t i = 0; i < selected->count; i++) choices->fates[i] = choose_fate(choices, i);
    if (selected->count == 1) return refuse_orphan(choices);
    for (int64_t i = 0; i < selected->count; i++) {
        if (scale_to_apply(choices, i)) choices->fates[kin_of(choices, i)->scale] = APPLIED;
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
    [COMPANION] = "(companion scales, which are never converted)",
    [SCALE_KEPT] = "(their scales are matched by --keep)",
    [SCALE_UNKNOWN] = "(their scales cannot be applied)",
};

void list_fates(const plan *choices) {
    const selection *selected = choices->selected;
    const snug_entry *scale = selected->count == 1 ? scale_to_apply(choices, 0) : NULL;
    if (scale)
        say("applied the scale '%s' to '%s'", scale->name, selected_entry(selected, 0)->name);
    if (choices->how->method == COPY) return;
    if (selected->count == 1 && choices->fates[0] != KEPT) return;

    tally tallies[FATES] = {0};
    for (int64_t i = 0; i < selected->count; i++) {
        tally_add(&tallies[choices->fates[i]], selected_entry(selected, i)->name);
    }
    char target[32];
    snprintf(target, sizeof target, "to %s", snug_type_describe(choices->how->type)->name);
    say_tally(&tallies[CONVERTED], "converted", target);
    for (int each = APPLIED; each < FATES; each++) {
        say_tally(&tallies[each], each == APPLIED ? "applied" : "left", reasons[each]);
    }
    if (tallies[CONVERTED].count == 0) {
        say("warning: nothing was converted; --only NAME converts a tensor of any type or rank");
    }
}
