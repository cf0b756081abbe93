#include "unit/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void expect_status(snug_status actual, snug_status expected, const char *words, const char *file,
                   int line) {
    const char *message = actual == SNUG_OK ? "" : snug_error();
    if (actual == expected && strstr(message, words)) return;
    print_error("expected status %d \"%s\", got %d \"%s\"\n", expected, words, actual, message);
    _fail(file, line);
}

/* ---- The temporary folder ------------------------------------------------------------------ */

static char folder[] = "/tmp/snug-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

const char *temporary_folder(void) {
    static bool made;
    if (!made) {
        assert_non_null(mkdtemp(folder));
        atexit(remove_folder);
        made = true;
    }
    return folder;
}

test_path temporary_path(const char *name) {
    test_path path;
    const int length = snprintf(path.text, sizeof path.text, "%s/%s", temporary_folder(), name);
    assert_in_range(length, 0, sizeof path.text - 1);
    return path;
}
