/* The progress bar, and stopping long work on a signal. Both go through the library's progress
 * callback, so a cancelled call cleans up after itself and leaves no temporary file. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "snug/snug.h"

/* `run`, with a callback for the next library call. If the call lasts and standard error is a
 * terminal, a bar appears, labelled with `activity`. */
snug_run with_progress(snug_run run, const char *activity);
void clear_progress(void);

void catch_signals(void);
bool stop_requested(void);
/* Dies of the signal that was caught, if any: that is how a shell knows to stop its loop too. */
void obey_signal(void);

#endif
