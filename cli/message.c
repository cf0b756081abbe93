#include "message.h"

#include "progress.h"
#include "text.h"

#include <stdarg.h>

void say(const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fputs("snug: ", stderr);
    print_text(stderr, line);
    fputs(length >= (int)sizeof line ? "...\n" : "\n", stderr);
}

outcome check(snug_status status, const char *subject) {
    end_progress();
    if (status == SNUG_OK) return SUCCESS;
    return subject && *subject ? FAIL("%s: %s", subject, snug_error()) : FAIL("%s", snug_error());
}
