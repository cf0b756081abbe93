#include "io/save.h"

#include "core/memory.h"
#include "io/formats.h"
#include "ops/devices.h"
#include "ops/placement.h"

static snug_status write_chunks(snug_saving *saving, snug_packer *packer) {
    for (;;) {
        snug_bytes chunk;
        SNUG_TRY(snug_packer_next(packer, &chunk));
        if (chunk.size == 0) return SNUG_OK;
        SNUG_TRY(snug_output_write(&saving->output, chunk.data, chunk.size));
        SNUG_TRY(snug_gauge_advance(&saving->gauge, chunk.size));
    }
}

static snug_status write_packed(snug_saving *saving, snug_packer packer) {
    const snug_status status = write_chunks(saving, &packer);
    snug_packer_close(&packer);
    return status;
}

const char *snug_member_label(const snug_saving *saving, int64_t member, int axis, int64_t size,
                              int64_t position) {
    if (position >= size) return NULL;
    const snug_member *own = &saving->members[member];
    const char *const *labels = axis == 0 ? own->row_labels : own->column_labels;
    if (labels) return labels[position] ? labels[position] : "";
    const snug_file *source = saving->options->metadata_from;
    const bool fits = source && saving->count == 1 && source->labels[axis].count == size;
    return fits ? snug_labels_get(&source->labels[axis], position) : NULL;
}

snug_packer snug_member_packer(const snug_saving *saving, int64_t member) {
    snug_conversion *conversion = &saving->conversions[member];
    return (snug_packer){.tensor = saving->members[member].tensor,
                         .conversion = conversion->member ? conversion : NULL,
                         .threads = saving->options->run.threads};
}

snug_status snug_save_member(snug_saving *saving, int64_t member) {
    return write_packed(saving, snug_member_packer(saving, member));
}

snug_status snug_save_codes(snug_saving *saving, const snug_tensor *tensor) {
    return write_packed(saving,
                        (snug_packer){.tensor = tensor, .threads = saving->options->run.threads});
}

static snug_status check_member(const snug_member *member, const snug_run *run) {
    SNUG_CHECK_RESERVED(member);
    if (!member->tensor) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "it is NULL");
    if (member->type == SNUG_NO_TYPE && member->quantize)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "quantising it needs a type");
    if (!snug_is_utf8(member->name, strlen(member->name)))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "its name is not UTF-8");
    return snug_check_together(run, member->tensor, NULL);
}

/* Copies the members into `named`, giving the nameless their default. */
static snug_status name_members(const snug_saving *saving, const snug_member *members,
                                snug_member *named) {
    const int64_t count = saving->count;
    for (int64_t i = 0; i < count; i++) {
        named[i] = members[i];
        if (!named[i].name || named[i].name[0] == '\0') named[i].name = "tensor";
        SNUG_TRY(snug_blame_tensor(named[i].name, check_member(&named[i], &saving->options->run)));
    }
    snug_name *names = snug_alloc(count, sizeof *names);
    if (!names) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++) names[i].name = named[i].name;
    const snug_status status = snug_names_sort(names, count, "tensors", SNUG_ERROR_ARGUMENT);
    snug_free(names);
    return status;
}

/* Puts what each conversion will give in the place of its source. */
static snug_status plan_conversions(snug_saving *saving, const snug_member *given,
                                    snug_member *named) {
    for (int64_t i = 0; i < saving->count; i++) {
        if (given[i].type == SNUG_NO_TYPE) continue;
        snug_conversion *conversion = &saving->conversions[i];
        const snug_status status =
            snug_conversion_plan(&given[i], &saving->options->run, conversion);
        SNUG_TRY(snug_blame_tensor(named[i].name, status));
        named[i].tensor = conversion->result;
        saving->gauge.total_bytes += snug_fitting_work(conversion);
    }
    return SNUG_OK;
}

static snug_status write_file(const char *path, const snug_format *format, snug_saving *saving) {
    saving->gauge.run = &saving->options->run;
    for (int64_t i = 0; i < saving->count; i++)
        saving->gauge.total_bytes += (double)snug_tensor_bytes(saving->members[i].tensor);

    snug_status status = snug_output_open(path, &saving->output);
    if (status == SNUG_OK) status = format->write(saving);
    if (status == SNUG_OK) status = snug_output_commit(&saving->output);
    snug_output_close(&saving->output);
    return status;
}

static snug_status plan_and_write(const char *path, snug_saving *saving, const snug_member *given,
                                  snug_member *named) {
    const snug_format *format;
    SNUG_TRY(name_members(saving, given, named));
    SNUG_TRY(snug_format_to_write(path, &format));
    SNUG_TRY(plan_conversions(saving, given, named));
    SNUG_TRY(write_file(path, format, saving));
    const snug_file *source = saving->options->metadata_from;
    int64_t *dropped = saving->options->metadata_dropped;
    if (dropped) *dropped = source ? source->metadata_count - saving->metadata_handled : 0;
    return SNUG_OK;
}

snug_status snug_save_all(const char *path, int64_t count, const snug_member *members,
                          const snug_save_options *options) {
    static const snug_save_options defaults;
    SNUG_NEED(path);
    if (count < 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s: count is negative", __func__);
    if (count > 0) SNUG_NEED(members);
    if (!options) options = &defaults;
    SNUG_CHECK_RESERVED(options);
    SNUG_TRY(snug_run_check(&options->run));
    if ((unsigned)options->ply_encoding > SNUG_PLY_ASCII)
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%d is not a snug_ply_encoding",
                         (int)options->ply_encoding);
    SNUG_TRY(snug_blame_file(path, snug_check_tensor_count(count)));

    snug_member *named = snug_alloc(count, sizeof *named);
    snug_conversion *conversions = named ? snug_alloc(count, sizeof *conversions) : NULL;
    snug_saving saving = {
        .count = count, .members = named, .conversions = conversions, .options = options};
    const snug_status status =
        conversions ? plan_and_write(path, &saving, members, named) : SNUG_ERROR_MEMORY;
    for (int64_t i = 0; conversions && i < count; i++) snug_conversion_close(&conversions[i]);
    snug_free(conversions);
    snug_free(named);
    return snug_blame_file(path, status);
}

snug_status snug_save(const char *path, const snug_tensor *tensor) {
    SNUG_NEED(tensor);
    const snug_member member = {.tensor = tensor};
    return snug_save_all(path, 1, &member, NULL);
}
