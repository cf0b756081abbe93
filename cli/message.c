#include "message.h"

#include "progress.h"
#include "text.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

static FILE *other_stream;
static const char *line_prefix = "snug: ";

static FILE *messages(void) { return other_stream ? other_stream : stderr; }

void redirect_messages(FILE *stream, const char *prefix) {
    other_stream = stream;
    line_prefix = prefix;
}

void say(const char *format, ...) {
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    print_text(messages(), line_prefix);
    print_text(messages(), line);
    fputs(length >= (int)sizeof line ? "...\n" : "\n", messages());
}

void suggest_help(const char *command) { fprintf(messages(), "Try 'snug %s --help'.\n", command); }

outcome finish_output(outcome so_far) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return so_far;
    return FAIL("cannot write to standard output: %s", strerror(errno));
}

outcome check(snug_status status, const char *subject) {
    end_progress();
    if (status == SNUG_OK) return SUCCESS;
    return subject && *subject ? FAIL("%s: %s", subject, snug_error()) : FAIL("%s", snug_error());
}
