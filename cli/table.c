#include "table.h"

#include "progress.h"
#include "scratch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* For a tensor whose columns have no names. */
static void print_header(const snug_tensor *tensor, const snug_file *source) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    const int64_t rows = layout->rank ? layout->shape[0] : 1;
    const int64_t columns = rows ? snug_tensor_count(tensor) / rows : 0;
    if (snug_file_label(source, 0, 0, 0)) fputs("label\t", stdout);
    for (int64_t column = 0; column < columns; column++) {
        printf("c%" PRId64 "%c", column, column + 1 < columns ? '\t' : '\n');
    }
}

outcome print_members(int64_t count, const snug_member *members, snug_save_options options) {
    char place[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    snprintf(place, sizeof place, "%s/table", folder && *folder ? folder : "/tmp");
    scratch temporary;
    TRY(make_scratch(place, ".tsv", &temporary));
    options.run = with_progress(options.run, "formatting");
    snug_buffer *text = NULL;
    snug_status status = snug_save_all(temporary.path, count, members, &options);
    if (status == SNUG_OK) status = snug_buffer_map(temporary.path, &text);
    remove_scratch(&temporary);
    TRY(check(status, NULL));
    if (count == 1 && !snug_file_label(options.metadata_from, 0, 1, 0)) {
        print_header(members[0].tensor, options.metadata_from);
    }
    if (snug_buffer_bytes(text)) fwrite(snug_buffer_data(text), 1, snug_buffer_bytes(text), stdout);
    snug_buffer_release(text);
    return SUCCESS;
}
