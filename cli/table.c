#include "table.h"

#include "progress.h"
#include "scratch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

/* The temporary file is worth naming only if it is what failed. */
static outcome check_formatting(snug_status status, const char *path, const char *input) {
    const char *error = snug_error();
    const char *mention = status == SNUG_OK || status == SNUG_ERROR_IO ? NULL : strstr(error, path);
    if (!mention) return check(status, NULL);
    end_progress();
    return FAIL("%.*s%s%s", (int)(mention - error), error, input, mention + strlen(path));
}

outcome print_members(const char *input, int64_t count, const snug_member *members,
                      snug_save_options options) {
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
    TRY(check_formatting(status, temporary.path, input));
    if (count == 1 && !snug_file_label(options.metadata_from, 0, 1, 0)) {
        print_header(members[0].tensor, options.metadata_from);
    }
    if (snug_buffer_bytes(text)) fwrite(snug_buffer_data(text), 1, snug_buffer_bytes(text), stdout);
    snug_buffer_release(text);
    return SUCCESS;
}
