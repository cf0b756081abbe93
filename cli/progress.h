/* The progress bar, and stopping long work on a signal. Both go through the library's progress
 * callback, so a cancelled call cleans up after itself and leaves no temporary file. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "snug/snug.h"

/* `run`, with a callback for the next library call. If the call lasts and standard error is a
 * terminal, a bar appears, labelled with `activity`. */
snug_run with_progress(snug_run run, const char *activity);
/* The same, for one of several calls, which takes the bar between two shares of the whole. */
snug_run with_part_of_progress(snug_run run, const char *activity, double from, double to);
/* The same, for a call that was given the callback earlier. */
void start_progress(const char *activity);
/* Follows that call. Erases the bar and, if a signal cancelled the call, dies of it. */
void end_progress(void);

/* Ctrl-C, SIGTERM and SIGHUP then wait for such a call to give up, and otherwise act at once. */
void catch_signals(void);

#endif
