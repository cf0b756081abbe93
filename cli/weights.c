#include "weights.h"

#include "tally.h"

#include <inttypes.h>
#include <stdlib.h>

static const snug_entry *scale_of(const selection *selected, const kinship *kin) {
    return snug_file_entry(selected->file, kin->scale);
}

void say_applied(const selection *selected, const kinship *kin) {
    const snug_entry *weight = selected_entry(selected, 0);
    say("applied the scale '%s' to '%s', in groups of %s", scale_of(selected, kin)->name,
        weight->name, spell_groups(weight, kin->group).text);
}

void say_ambiguous(const snug_entry *weight, const kinship *kin) {
    say("the scales of '%s' fit groups of both %s and %s; --scale-block RxC says which",
        weight->name, spell_groups(weight, kin->group).text,
        spell_groups(weight, kin->other_group).text);
}

outcome refuse_orphan(const selection *selected, const kinship *kin) {
    if (!kin->is_scaled || kin->can_apply) return SUCCESS;
    const snug_entry *weight = selected_entry(selected, 0);
    const char *scale = scale_of(selected, kin)->name;
    if (kin->is_ambiguous) {
        say_ambiguous(weight, kin);
        return FAILURE;
    }
    if (snug_type_describe(weight->type)->kind == SNUG_KIND_FLOAT) {
        return FAIL("the values of '%s' depend on '%s', which snug cannot apply; --ignore-scales "
                    "takes them unscaled",
                    weight->name, scale);
    }
    say("warning: '%s' may belong to '%s', and is not applied", scale, weight->name);
    return SUCCESS;
}

outcome load_weight(const selection *selected, const snug_entry *entry, const kinship *kin,
                    bool apply, snug_tensor **tensor) {
    if (!apply) return load_entry(selected, entry, tensor);
    snug_tensor *codes = NULL, *scale = NULL;
    outcome result = load_entry(selected, entry, &codes);
    if (result == SUCCESS) result = load_entry(selected, scale_of(selected, kin), &scale);
    if (result == SUCCESS) result = check(scaled_weight(codes, scale, kin, tensor), entry->name);
    snug_tensor_release(codes);
    snug_tensor_release(scale);
    return result;
}

static outcome load_lone_weight(const selection *selected, const kinship *kin, bool is_quiet,
                                snug_tensor **tensor) {
    const snug_entry *entry = selected_entry(selected, 0);
    if (is_quiet) return load_weight(selected, entry, kin, kin->can_apply, tensor);
    TRY(refuse_orphan(selected, kin));
    TRY(load_weight(selected, entry, kin, kin->can_apply, tensor));
    if (kin->can_apply) say_applied(selected, kin);
    if (kin->lacks_scale) say_tally(&(tally){1, {entry->name}}, "warning: took", UNSCALED_REMARK);
    return SUCCESS;
}

static outcome take_only_tensor(const selection *selected, const invocation *call,
                                snug_tensor **tensor) {
    const char *word = selected->word;
    if (selected->count == 0) return FAIL("%s holds no tensors", word);
    if (whole_count(selected) > 1) {
        return FAIL("%s holds %" PRId64 " tensors; name one, as in %s:%s", word, selected->count,
                    word, selected_entry(selected, 0)->name);
    }
    kinship *kin = NULL;
    outcome result = find_companions(selected->file, call->scales, &kin);
    if (result == SUCCESS) {
        result = load_lone_weight(selected, &kin[selected->first], call->is_quiet, tensor);
    }
    free(kin);
    return result;
}

outcome load_usual_tensor(const char *word, const char *usual, const invocation *call,
                          snug_tensor **tensor) {
    selection selected;
    outcome result = open_selection(word, call, &selected);
    if (result == SUCCESS && usual) result = select_usual(&selected, usual);
    if (result == SUCCESS) result = take_only_tensor(&selected, call, tensor);
    release_selection(&selected);
    return result;
}

outcome load_tensor(const char *word, const invocation *call, snug_tensor **tensor) {
    return load_usual_tensor(word, NULL, call, tensor);
}
