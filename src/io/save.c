#include "io/save.h"

#include "core/memory.h"
#include "io/formats.h"
#include "io/packer.h"

static snug_status write_chunks(snug_saving *saving, snug_packer *packer) {
    for (;;) {
        snug_bytes chunk;
        SNUG_TRY(snug_packer_next(packer, &chunk));
        if (chunk.size == 0) return SNUG_OK;
        SNUG_TRY(snug_output_write(&saving->output, chunk.data, chunk.size));
        SNUG_TRY(snug_gauge_advance(&saving->gauge, chunk.size));
    }
}

snug_status snug_save_codes(snug_saving *saving, const snug_tensor *tensor) {
    snug_packer packer = {.tensor = tensor, .threads = saving->options->run.threads};
    const snug_status status = write_chunks(saving, &packer);
    snug_packer_close(&packer);
    return status;
}

static snug_status check_member(const snug_member *member) {
    SNUG_CHECK_RESERVED(member);
    if (!member->tensor) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "it is NULL");
    if (!snug_is_utf8(member->name, strlen(member->name)))
        return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "its name is not UTF-8");
    return SNUG_OK;
}

/* Copies the members into `named`, giving the nameless their default. */
static snug_status name_members(int64_t count, const snug_member *members, snug_member *named) {
    for (int64_t i = 0; i < count; i++) {
        named[i] = members[i];
        if (!named[i].name || named[i].name[0] == '\0') named[i].name = "tensor";
        SNUG_TRY(snug_blame_tensor(named[i].name, check_member(&named[i])));
    }
    snug_name *names = snug_alloc(count, sizeof *names);
    if (!names) return SNUG_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++) names[i].name = named[i].name;
    const snug_status status = snug_names_sort(names, count, "tensors", SNUG_ERROR_ARGUMENT);
    snug_free(names);
    return status;
}

static snug_status write_file(const char *path, snug_saving *saving) {
    const snug_format *format;
    SNUG_TRY(snug_format_to_write(path, &format));
    saving->gauge.run = &saving->options->run;
    for (int64_t i = 0; i < saving->count; i++)
        saving->gauge.total_bytes += (double)snug_tensor_bytes(saving->members[i].tensor);

    snug_status status = snug_output_open(path, &saving->output);
    if (status == SNUG_OK) status = format->write(saving);
    if (status == SNUG_OK) status = snug_output_commit(&saving->output);
    snug_output_close(&saving->output);
    return status;
}

snug_status snug_save_all(const char *path, int64_t count, const snug_member *members,
                          const snug_save_options *options) {
    static const snug_save_options defaults;
    SNUG_NEED(path);
    if (count < 0) return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s: count is negative", __func__);
    if (count > 0) SNUG_NEED(members);
    if (!options) options = &defaults;
    SNUG_CHECK_RESERVED(options);
    SNUG_CHECK_RESERVED(&options->run);
    SNUG_TRY(snug_blame_file(path, snug_check_tensor_count(count)));

    snug_member *named = snug_alloc(count, sizeof *named);
    if (!named) return SNUG_ERROR_MEMORY;
    snug_saving saving = {.count = count, .members = named, .options = options};
    snug_status status = name_members(count, members, named);
    if (status == SNUG_OK) status = write_file(path, &saving);
    snug_free(named);
    return snug_blame_file(path, status);
}

snug_status snug_save(const char *path, const snug_tensor *tensor) {
    SNUG_NEED(tensor);
    const snug_member member = {.tensor = tensor};
    return snug_save_all(path, 1, &member, NULL);
}
