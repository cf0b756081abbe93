#include "progress.h"

#include "team.h"

#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const double quiet_seconds = 0.3; /* quicker work shows no bar */

static struct {
    const char *activity;
    double start_seconds;
    double from, to; /* the part of the activity that this call does */
    int columns;     /* that it covers on the screen */
    bool enabled;
} bar;

static volatile sig_atomic_t in_long_call, caught_signal;

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void draw_bar(double done) {
    static const char full[] = "##############################";
    const int width = sizeof full - 1;
    bar.columns = fprintf(stderr, "\r%s [%-*.*s] %3d%%", bar.activity, width, (int)(done * width),
                          full, (int)(done * 100));
    fflush(stderr);
}

static bool on_progress(void *context, double done) {
    (void)context;
    if (bar.enabled && now_seconds() - bar.start_seconds >= quiet_seconds) {
        draw_bar(bar.from + done * (bar.to - bar.from));
    }
    return caught_signal == 0 && !team_has_failed();
}

snug_run with_part_of_progress(snug_run run, const char *activity, double from, double to) {
    if (from == 0) bar.start_seconds = now_seconds();
    bar.activity = activity;
    bar.from = from;
    bar.to = to;
    bar.enabled = isatty(STDERR_FILENO);
    in_long_call = true;
    run.progress = on_progress;
    return run;
}

snug_run with_progress(snug_run run, const char *activity) {
    return with_part_of_progress(run, activity, 0, 1);
}

void start_progress(const char *activity) { with_progress((snug_run){0}, activity); }

static void erase_bar(void) {
    if (bar.columns <= 0) return;
    fprintf(stderr, "\r%*s\r", bar.columns + 2, ""); /* and the ^C that a terminal echoes */
    fflush(stderr);
    bar.columns = 0;
}

/* An exit status would not tell a shell to stop its loop too. */
static void die_of(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

void end_progress(void) {
    erase_bar();
    in_long_call = false;
    if (caught_signal) die_of(caught_signal);
}

static void on_signal(int number) {
    caught_signal = number;
    if (!in_long_call) die_of(number);
}

void catch_signals(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal}, inherited;
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < sizeof stops / sizeof *stops; i++) {
        sigaction(stops[i], NULL, &inherited);
        if (inherited.sa_handler != SIG_IGN) sigaction(stops[i], &action, NULL); /* as by nohup */
    }
    signal(SIGXFSZ, SIG_IGN); /* the write then fails, with a cause that can be reported */
}
