/* snug convert */
#include "files.h"
#include "options.h"
#include "progress.h"
#include "scale.h"

#include <inttypes.h>
#include <stdlib.h>

enum { TYPE, SCALE, MISSING, TRUNCATE, THRESHOLD };

/* What to do to each tensor. */
typedef struct recipe {
    enum { KEEP, CAST, QUANTIZE, BINARIZE } method;
    snug_type type;
    scale_block block;
    double cut;
    bool keep_missing, truncate;
    snug_run run;
} recipe;

typedef struct conversion {
    recipe recipe;
    const char *input, *output;
    selection selected;
    snug_member *members; /* one for each selected tensor */
} conversion;

static outcome read_recipe(const invocation *call, recipe *how) {
    TRY(option_excludes(call, THRESHOLD, SCALE));
    TRY(option_excludes(call, TRUNCATE, THRESHOLD));
    TRY(option_excludes(call, TRUNCATE, SCALE));
    TRY(option_needs(call, SCALE, TYPE));
    TRY(option_needs(call, TRUNCATE, TYPE));
    TRY(option_needs(call, MISSING, SCALE));
    *how = (recipe){.keep_missing = option_given(call, MISSING),
                    .truncate = option_given(call, TRUNCATE),
                    .run = call->run};
    const char *type = option_value(call, TYPE);
    if (type) {
        if (snug_type_find(type, &how->type) != SNUG_OK) return MISUSE("%s", snug_error());
        how->method = CAST;
    }
    if (option_given(call, SCALE)) {
        TRY(parse_scale(option_value(call, SCALE), &how->block));
        how->method = QUANTIZE;
    }
    if (option_given(call, THRESHOLD)) {
        if (type && how->type != SNUG_U1) return MISUSE("--threshold gives u1, not %s", type);
        TRY(option_number(call, THRESHOLD, &how->cut));
        how->type = SNUG_U1;
        how->method = BINARIZE;
    }
    return SUCCESS;
}

/* ---- One tensor ---------------------------------------------------------------------------- */

/* A view where the strides and scales allow one, and otherwise a copy of the values. */
static snug_status flatten(const snug_tensor *source, snug_run run, snug_tensor **matrix) {
    const snug_layout *layout = snug_tensor_layout(source);
    const int64_t shape[] = {layout->shape[0], -1};
    if (snug_reshape(source, 2, shape, matrix) == SNUG_OK) return SNUG_OK;

    const snug_mapping *mapping = snug_tensor_mapping(source);
    const snug_convert_options options = {.run = run};
    snug_tensor *copy;
    snug_status status =
        snug_convert(source, mapping ? mapping->type : layout->type, &options, &copy);
    if (status == SNUG_OK) status = snug_reshape(copy, 2, shape, matrix);
    snug_tensor_release(copy);
    return status;
}

static snug_status quantize(const recipe *how, const snug_tensor *source, snug_report *report,
                            snug_tensor **result) {
    snug_quantize_options options = {.run = with_progress(how->run, "quantising"),
                                     .report = report,
                                     .keep_missing = how->keep_missing};
    if (scale_groups(how->block, snug_tensor_layout(source), options.group)) {
        return snug_quantize(source, how->type, &options, result);
    }
    snug_tensor *matrix;
    snug_status status = flatten(source, options.run, &matrix);
    if (status != SNUG_OK) return status;
    scale_groups(how->block, snug_tensor_layout(matrix), options.group);
    status = snug_quantize(matrix, how->type, &options, result);
    snug_tensor_release(matrix);
    return status;
}

static snug_status apply(const recipe *how, const snug_tensor *source, snug_report *report,
                         snug_tensor **result) {
    if (how->method == QUANTIZE) return quantize(how, source, report, result);
    const snug_run run = with_progress(how->run, "converting");
    if (how->method == BINARIZE) {
        const snug_threshold_options options = {.run = run, .report = report, .cut = how->cut};
        return snug_threshold(source, &options, result);
    }
    const snug_convert_options options = {.run = run, .report = report, .truncate = how->truncate};
    return snug_convert(source, how->type, &options, result);
}

static void warn_of_losses(const recipe *how, const char *subject, const snug_report *report,
                           const snug_tensor *result) {
    const snug_type_info *type = snug_type_describe(how->type);
    const char *advice = how->method == CAST && type->kind != SNUG_KIND_BOOL
                             ? "; --scale fits the values to the type"
                             : "";
    if (report->clipped) {
        say("warning: %s: clipped %" PRId64 " of %" PRId64 " values to fit %s%s", subject,
            report->clipped, snug_tensor_count(result), type->name, advice);
    }
    if (report->flattened) {
        say("warning: %s: the values varied, but as %s they are flattened to a constant%s", subject,
            type->name, advice);
    }
}

/* Why a tensor stays as it is; NULL if it is to be converted. */
static const char *reason_to_leave(const conversion *job, const snug_entry *entry) {
    const recipe *how = &job->recipe;
    if (how->method == KEEP) return "no type was asked for";
    if (how->method == CAST && entry->type == how->type && !entry->has_mapping) {
        return "it has that type already";
    }
    const bool needs_matrix = how->block.rows || how->block.columns;
    if (needs_matrix && entry->rank < 2 && job->selected.count > 1) return "it is not a matrix";
    return NULL;
}

static outcome make_member(const conversion *job, const snug_entry *entry, snug_member *member) {
    snug_tensor *source, *result = NULL;
    TRY(load_entry(&job->selected, entry, &source));
    member->name = entry->name;
    if (reason_to_leave(job, entry)) {
        member->tensor = source;
        return SUCCESS;
    }
    snug_report report = {0};
    const snug_status status = apply(&job->recipe, source, &report, &result);
    snug_tensor_release(source);
    member->tensor = result;

    const char *subject = job->selected.count > 1 ? entry->name : job->input;
    TRY(check(status, subject));
    warn_of_losses(&job->recipe, subject, &report, result);
    const snug_layout *layout = snug_tensor_layout(result);
    if (layout->rank != entry->rank) {
        say("warning: %s: stored as a %" PRId64 "x%" PRId64
            " matrix, because the groups of --scale cut across its axes",
            subject, layout->shape[0], layout->shape[1]);
    }
    return SUCCESS;
}

/* ---- The whole file ------------------------------------------------------------------------ */

static outcome refuse_unloadable(const conversion *job) {
    outcome result = SUCCESS;
    for (int64_t i = 0; i < job->selected.count; i++) {
        const snug_entry *entry = selected_entry(&job->selected, i);
        if (!entry->problem) continue;
        result = FAIL("%s: cannot load '%s': %s", job->input, entry->name, entry->problem);
    }
    if (result != SUCCESS && job->selected.count > 1) {
        say("nothing was written; FILE:NAME converts one tensor by itself");
    }
    return result;
}

static void advise_decoding(const conversion *job) {
    for (int64_t i = 0; i < job->selected.count; i++) {
        const snug_mapping *mapping = snug_tensor_mapping(job->members[i].tensor);
        if (!mapping) continue;
        say("to decode the mapping and write plain values, add --type %s",
            mapping->type == SNUG_F64 ? "f64" : "f32");
        return;
    }
}

static outcome save(const conversion *job) {
    const snug_save_options options = {.run = with_progress(job->recipe.run, "writing"),
                                       .metadata_from = job->selected.file};
    const snug_status status =
        snug_save_all(job->output, job->selected.count, job->members, &options);
    const outcome result = check(status, NULL);
    if (status == SNUG_ERROR_UNSUPPORTED && job->recipe.method == KEEP) advise_decoding(job);
    return result;
}

static void list_changes(const conversion *job) {
    for (int64_t i = 0; i < job->selected.count; i++) {
        const snug_entry *entry = selected_entry(&job->selected, i);
        const char *reason = reason_to_leave(job, entry);
        if (reason) {
            say("left %s as %s: %s", entry->name, entry->type_name, reason);
        } else {
            say("converted %s from %s to %s", entry->name, entry->type_name,
                snug_type_describe(job->recipe.type)->name);
        }
    }
}

static outcome convert(conversion *job) {
    TRY(check_output(job->output, 1)); /* before opening, which may mean decompressing */
    TRY(open_selection(job->input, job->recipe.run, &job->selected));
    const int64_t count = job->selected.count;
    TRY(check_output(job->output, count));
    TRY(refuse_unloadable(job));

    job->members = calloc(count + 1, sizeof *job->members);
    if (!job->members) return FAIL("out of memory");
    for (int64_t i = 0; i < count; i++) {
        TRY(make_member(job, selected_entry(&job->selected, i), &job->members[i]));
    }
    TRY(save(job));
    if (count > 1 && job->recipe.method != KEEP) list_changes(job);
    return SUCCESS;
}

static outcome run_convert(const invocation *call) {
    conversion job = {.input = call->operands.words[0], .output = call->operands.words[1]};
    TRY(read_recipe(call, &job.recipe));
    const outcome result = convert(&job);
    for (int64_t i = 0; job.members && i < job.selected.count; i++) {
        snug_tensor_release((snug_tensor *)job.members[i].tensor);
    }
    free(job.members);
    snug_file_release(job.selected.file);
    return result;
}

const command convert_command = {
    .name = "convert",
    .summary = "Cast or quantise tensors, or change their file format",
    .usage = "snug convert IN[:NAME] OUT [--type T] [--scale S]",
    .details = "OUT ends in .npy, .npz or .safetensors; the last holds every type and mapping.\n"
               "Names and metadata are kept; without --type, so are types and mappings.\n"
               "Types: bool, u1 to u32, u64, i2 to i32, i64, f16, bf16, f32, f64.\n",
    .examples = "  snug convert images-idx3-ubyte.gz images.npy\n"
                "  snug convert model.safetensors half.safetensors --type bf16\n"
                "  snug convert data.npz:vectors small.safetensors --type i4 --scale 1x32\n"
                "  snug convert small.safetensors decoded.npy --type f32\n"
                "  snug convert images.npy bits.safetensors --threshold 127\n",
    .options =
        {
            [TYPE] = {"type", "T", "the type to store, rounding to nearest even", 0},
            [SCALE] = {"scale", "S", "fit a scale per tensor, row, column or RxC block", 0},
            [MISSING] = {"missing", NULL, "with --scale, set one code aside for NaN", 0},
            [TRUNCATE] = {"truncate", NULL, "round to integers towards zero", 0},
            [THRESHOLD] = {"threshold", "CUT", "store u1: 1 where a value is above CUT", 0},
        },
    .min_operands = 2,
    .max_operands = 2,
    .run = run_convert,
};
