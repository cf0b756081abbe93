/* Exit statuses, and messages on standard error. Whatever a message quotes is printed as text. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include "snug/snug.h"

#include <stdio.h>

typedef enum outcome { SUCCESS = 0, FAILURE = 1, BAD_USAGE = 2 } outcome;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        const outcome tried = (call);                                                              \
        if (tried != SUCCESS) return tried;                                                        \
    } while (0)

/* Prints one line, after "snug: ". */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* These say why, and have the outcome as their value. */
#define FAIL(...) (say(__VA_ARGS__), FAILURE)
#define MISUSE(...) (say(__VA_ARGS__), BAD_USAGE)

/* Ends a library call: calls end_progress, and reports a failure, after `subject` if there is one.
 */
outcome check(snug_status status, const char *subject);
/* Follows a message about bad usage. */
void suggest_help(const char *command);
/* Ends a program whose outcome is `so_far`, unless standard output cannot be written. */
outcome finish_output(outcome so_far);

/* Sends later messages to `stream`, each starting with `prefix`. */
void redirect_messages(FILE *stream, const char *prefix);

#endif
