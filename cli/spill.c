#include "spill.h"

#include "progress.h"
#include "scratch.h"

#include <stdlib.h>

static outcome save_and_open(const snug_member *members, int64_t count, const char *neighbour,
                             snug_run run, snug_file **file) {
    scratch temporary;
    TRY(make_scratch(neighbour, ".safetensors", &temporary));
    const snug_save_options options = {.run = with_progress(run, "setting aside")};
    snug_status status = snug_save_all(temporary.path, count, members, &options);
    if (status == SNUG_OK) status = snug_file_open(temporary.path, NULL, file);
    remove_scratch(&temporary);
    return check(status, NULL);
}

static outcome take_copy(const snug_file *file, snug_member *member) {
    snug_tensor *copy;
    TRY(check(snug_file_tensor(file, *member->name ? member->name : "tensor", &copy), NULL));
    snug_tensor_release((snug_tensor *)member->tensor);
    member->tensor = copy;
    return SUCCESS;
}

outcome spill(snug_member *members, int64_t count, const char *neighbour, snug_run run) {
    snug_member *unconverted = calloc(count, sizeof *unconverted);
    if (!unconverted) return FAIL("out of memory");
    for (int64_t i = 0; i < count; i++) {
        unconverted[i] = (snug_member){.name = members[i].name, .tensor = members[i].tensor};
    }
    snug_file *file = NULL;
    outcome result = save_and_open(unconverted, count, neighbour, run, &file);
    for (int64_t i = 0; i < count && result == SUCCESS; i++) result = take_copy(file, &members[i]);
    snug_file_release(file);
    free(unconverted);
    return result;
}
