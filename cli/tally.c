#include "tally.h"

#include "message.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_NAME = 200 };

void tally_add(tally *list, const char *name) {
    if (list->count < MOST_NAMED) list->names[list->count] = name;
    list->count++;
}

void say_tally(const tally *list, const char *verb, const char *remark) {
    if (list->count == 0) return;
    char names[(MOST_NAMED + 1) * (LONGEST_NAME + 2)];
    int length = 0;
    for (int i = 0; i < MOST_NAMED && i < list->count; i++) {
        length += snprintf(names + length, sizeof names - length, "%s%.*s", i ? ", " : "",
                           LONGEST_NAME, list->names[i]);
    }
    if (list->count > MOST_NAMED) {
        snprintf(names + length, sizeof names - length, " and %" PRId64 " more",
                 list->count - MOST_NAMED);
    }
    say("%s %" PRId64 " tensor%s %s: %s", verb, list->count, list->count == 1 ? "" : "s", remark,
        names);
}
