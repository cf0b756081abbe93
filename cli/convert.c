/* snug convert */
#include "options.h"
#include "plan.h"
#include "progress.h"
#include "spill.h"
#include "table.h"
#include "tally.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    TYPE,
    SCALE,
    MISSING,
    TRUNCATE,
    NO_SATURATION,
    E8M0_ROUNDING,
    THRESHOLD,
    ONLY,
    KEEP,
    ENCODING
};
enum { MOST_HELD_BYTES = 32 << 20 }; /* of tensors that wait in memory for the save */

/* A tensor of the output. */
typedef struct origin {
    const snug_entry *entry;
    member_options options;
} origin;

typedef struct conversion {
    recipe how;
    const char *output; /* NULL: standard output */
    snug_ply_encoding encoding;
    selection selected;
    plan choices;
    int64_t count;
    snug_member *members;
    origin *origins; /* one for each member */
} conversion;

/* ---- Usage --------------------------------------------------------------------------------- */

static outcome check_combinations(const invocation *call) {
    static const int casts_only[] = {TRUNCATE, NO_SATURATION, E8M0_ROUNDING};
    for (size_t i = 0; i < sizeof casts_only / sizeof *casts_only; i++) {
        TRY(option_excludes(call, casts_only[i], THRESHOLD));
        TRY(option_excludes(call, casts_only[i], SCALE));
        TRY(option_needs(call, casts_only[i], TYPE));
    }
    TRY(option_excludes(call, THRESHOLD, SCALE));
    TRY(option_needs(call, SCALE, TYPE));
    TRY(option_needs(call, MISSING, SCALE));
    if (option_given(call, THRESHOLD)) return SUCCESS;
    TRY(option_needs(call, ONLY, TYPE));
    return option_needs(call, KEEP, TYPE);
}

static outcome parse_rounding(const char *text, snug_rounding *rounding) {
    static const char *const names[] = {
        [SNUG_ROUND_NEAREST] = "nearest", [SNUG_ROUND_UP] = "up", [SNUG_ROUND_DOWN] = "down"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        *rounding = (snug_rounding)i;
        if (strcmp(text, names[i]) == 0) return SUCCESS;
    }
    return MISUSE("--e8m0-rounding needs nearest, up or down, not '%s'", text);
}

static outcome read_type(const invocation *call, recipe *how) {
    TRY(parse_stored_type(option_value(call, TYPE), &how->type));
    const snug_type_info *type = snug_type_describe(how->type);
    if (type->kind == SNUG_KIND_BLOCK && option_given(call, SCALE)) {
        return MISUSE("%s has scales of its own, and takes no --scale", type->name);
    }
    how->cast.truncate = option_given(call, TRUNCATE);
    how->cast.no_saturation = option_given(call, NO_SATURATION);
    if (how->cast.no_saturation && how->type != SNUG_E4M3FN && how->type != SNUG_E5M2) {
        return MISUSE("--no-saturation needs --type e4m3fn or e5m2");
    }
    if (!option_given(call, E8M0_ROUNDING)) return SUCCESS;
    if (how->type != SNUG_E8M0) return MISUSE("--e8m0-rounding needs --type e8m0");
    return parse_rounding(option_value(call, E8M0_ROUNDING), &how->cast.e8m0_rounding);
}

static outcome read_recipe(const invocation *call, recipe *how) {
    TRY(check_combinations(call));
    *how = (recipe){.keep_missing = option_given(call, MISSING), .run = call->run};
    const char *type = option_value(call, TYPE);
    if (type) {
        TRY(read_type(call, how));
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

static outcome read_encoding(const invocation *call, conversion *job) {
    static const char *const names[] = {[SNUG_PLY_LITTLE_ENDIAN] = "little",
                                        [SNUG_PLY_BIG_ENDIAN] = "big",
                                        [SNUG_PLY_ASCII] = "ascii"};
    const char *text = option_value(call, ENCODING);
    if (!text) return SUCCESS;
    if (!job->output || !has_extension(job->output, ".ply")) {
        return MISUSE("--ply-encoding needs an output that ends in .ply");
    }
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        job->encoding = (snug_ply_encoding)i;
        if (strcmp(text, names[i]) == 0) return SUCCESS;
    }
    return MISUSE("--ply-encoding needs little, big or ascii, not '%s'", text);
}

/* ---- Members ------------------------------------------------------------------------------- */

static const char *subject_of(const conversion *job, const snug_entry *entry) {
    return job->selected.count > 1 ? entry->name : job->selected.word;
}

static outcome add_member(conversion *job, int64_t position) {
    snug_tensor *values = NULL;
    TRY(load_planned(&job->choices, position, &values));
    snug_member *member = &job->members[job->count];
    origin *from = &job->origins[job->count++];
    from->entry = selected_entry(&job->selected, position);
    *member = (snug_member){.name = from->entry->name, .tensor = values};
    if (job->choices.fates[position] != CONVERTED) return SUCCESS;
    return check(prepare_member(&job->how, member, &from->options), subject_of(job, from->entry));
}

static outcome gather_members(conversion *job) {
    job->members = calloc(job->selected.count + 1, sizeof *job->members);
    job->origins = calloc(job->selected.count + 1, sizeof *job->origins);
    if (!job->members || !job->origins) return FAIL("out of memory");

    const int64_t file_bytes = snug_device_live_bytes(NULL);
    int64_t first_held = 0; /* the members before it are mapped */
    for (int64_t i = 0; i < job->selected.count; i++) {
        const int64_t held_bytes = snug_device_live_bytes(NULL) - file_bytes;
        const bool is_full = job->output && held_bytes > MOST_HELD_BYTES && first_held < job->count;
        if (is_full) {
            TRY(spill(job->members + first_held, job->count - first_held, job->output,
                      job->how.run));
        }
        if (is_full || held_bytes == 0) first_held = job->count;
        const fate its = job->choices.fates[i];
        if (its != APPLIED && its != PART) TRY(add_member(job, i));
    }
    return SUCCESS;
}

/* ---- Output -------------------------------------------------------------------------------- */

static void advise_decoding(const conversion *job) {
    for (int64_t i = 0; i < job->count; i++) {
        const snug_mapping *mapping = snug_tensor_mapping(job->members[i].tensor);
        if (!mapping) continue;
        say("to decode the mapping and write plain values, add --type %s",
            mapping->type == SNUG_F64 ? "f64" : "f32");
        return;
    }
}

static outcome save(const conversion *job) {
    snug_save_options options = {
        .run = job->how.run, .metadata_from = job->selected.file, .ply_encoding = job->encoding};
    if (!job->output) return print_members(job->selected.word, job->count, job->members, options);
    int64_t dropped = 0;
    options.metadata_dropped = &dropped;
    options.run = with_progress(options.run, "writing");
    const snug_status status = snug_save_all(job->output, job->count, job->members, &options);
    const outcome result = check(status, NULL);
    if (status == SNUG_ERROR_UNSUPPORTED && job->how.method == COPY) advise_decoding(job);
    if (result == SUCCESS && dropped && !job->selected.is_named) {
        say("warning: %s cannot hold %" PRId64 " of the input's metadata entries", job->output,
            dropped);
    }
    return result;
}

static void report_losses(const conversion *job) {
    int64_t warned = 0;
    tally others = {0};
    for (int64_t i = 0; i < job->count; i++) {
        const snug_entry *entry = job->origins[i].entry;
        const snug_report *report = &job->origins[i].options.report;
        if (!has_losses(entry, &job->members[i], report)) continue;
        if (warned++ < MOST_NAMED) {
            warn_of_losses(&job->how, subject_of(job, entry), entry, &job->members[i], report);
        } else {
            tally_add(&others, entry->name);
        }
    }
    say_tally(&others, "warning: another", "clipped, flattened or reshaped");
}

static outcome convert(const invocation *call, conversion *job) {
    TRY(read_recipe(call, &job->how));
    TRY(read_encoding(call, job));
    if (job->output) TRY(check_output(job->output, 1)); /* opening may mean decompressing */
    TRY(open_selection(call->operands.words[0], call, &job->selected));
    job->choices = (plan){.how = &job->how,
                          .selected = &job->selected,
                          .only = call->options[ONLY],
                          .keep = call->options[KEEP],
                          .scales = call->scales,
                          .for_gguf = job->output && has_extension(job->output, ".gguf")};
    if (job->output) TRY(check_output(job->output, whole_count(&job->selected)));
    TRY(make_plan(&job->choices));
    TRY(gather_members(job));
    TRY(save(job));
    list_fates(&job->choices);
    report_losses(job);
    return SUCCESS;
}

static outcome run_convert(const invocation *call) {
    conversion job = {.output = call->operands.count > 1 ? call->operands.words[1] : NULL};
    const outcome result = convert(call, &job);
    for (int64_t i = 0; i < job.count; i++) {
        snug_tensor_release((snug_tensor *)job.members[i].tensor);
    }
    free(job.members);
    free(job.origins);
    release_plan(&job.choices);
    release_selection(&job.selected);
    return result;
}

const command convert_command = {
    .name = "convert",
    .summary = "Cast or quantise tensors, or change their file format",
    .usage = "snug convert IN[:NAME] [OUT] [--type T] [--scale S]",
    .details = "OUT ends in .npy, .npz, .safetensors, .gguf, .ply, .csv or .tsv; safetensors\n"
               "holds every type and mapping. Without OUT, prints a table. Names and metadata\n"
               "are kept; without --type, so are types and mappings.\n"
               "In a file of several tensors, --type takes the float matrices that fit it,\n"
               "applies the companion scales of FP8 weights, and lists what it left.\n"
               "Types: bool, u1 to u32, u64, i2 to i32, i64, e2m1, e2m3, e3m2, e4m3fn, e5m2,\n"
               "e8m0, f16, bf16, f32, f64, q8_0, q4_0, q4_1, q5_0, q5_1, mxfp4.\n",
    .examples = "  snug convert images-idx3-ubyte.gz images.npy\n"
                "  snug convert model.safetensors half.safetensors --type bf16\n"
                "  snug convert model.safetensors model.gguf --type q4_0 --keep 'embed*'\n"
                "  snug convert data.npz:vectors small.safetensors --type i4 --scale 1x32\n"
                "  snug convert small.safetensors decoded.npy --type f32\n"
                "  snug convert images.npy bits.safetensors --threshold 127\n"
                "  snug convert scan.ply text.ply --ply-encoding ascii\n"
                "  snug convert mesh.bin:raw=f16,shape=-1x3,offset=12,strides=32x2 normals.csv\n",
    .options =
        {
            [TYPE] = {"type", "T", "the type to store, rounding to nearest even", 0},
            [SCALE] = {"scale", "S", "fit a scale per tensor, row, column or RxC block", 0},
            [MISSING] = {"missing", NULL, "with --scale, set one code aside for NaN", 0},
            [TRUNCATE] = {"truncate", NULL, "round to integers towards zero", 0},
            [NO_SATURATION] = {"no-saturation", NULL, "e4m3fn overflows to NaN, e5m2 to infinity",
                               0},
            [E8M0_ROUNDING] = {"e8m0-rounding", "R", "nearest (the default), up or down", 0},
            [THRESHOLD] = {"threshold", "CUT", "store u1: 1 where a value is above CUT", 0},
            [ONLY] = {"only", "PATTERN", "convert only names that match; may be repeated", 0},
            [KEEP] = {"keep", "PATTERN", "leave names that match; may be repeated", 0},
            [ENCODING] = {"ply-encoding", "E", "of a .ply output: little (default), big or ascii",
                          0},
        },
    .min_operands = 1,
    .max_operands = 2,
    .applies_scales = true,
    .run = run_convert,
};
