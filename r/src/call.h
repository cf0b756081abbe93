/* One call from R: what it holds, how it fails, and how it runs the library.
 *
 * An R error or an interrupt jumps out of C. So everything that a call makes is kept on a list
 * that is released however the call ends, and whatever must outlive the call retains it. */
#ifndef SNUG_R_CALL_H
#define SNUG_R_CALL_H

#define R_NO_REMAP
#include <R.h>
#include <Rinternals.h>
#include <snug/snug.h>

/* A function that R reaches as native("name", ...). A NULL name ends a list of them. */
typedef struct {
    const char *name;
    SEXP (*one)(SEXP);
    SEXP (*two)(SEXP, SEXP);
    SEXP (*three)(SEXP, SEXP, SEXP);
    SEXP (*four)(SEXP, SEXP, SEXP, SEXP);
    SEXP (*five)(SEXP, SEXP, SEXP, SEXP, SEXP);
} entry;

void call_setup(void);
SEXP call_entry(const entry *chosen, SEXP arguments);
/* For C that R calls by another way than an entry. */
SEXP call_with_cleanup(SEXP (*body)(void *), void *context);

/* These return what they are given. */
void *keep(void *resource, void (*release)(void *));
snug_tensor *keep_tensor(snug_tensor *tensor);
snug_expr *keep_expr(snug_expr *expr);
/* A loop releases what each turn has kept. */
size_t kept_count(void);
void release_kept_since(size_t count);

#define FAIL(...) Rf_errorcall(R_NilValue, __VA_ARGS__)
#define WARN(...) Rf_warningcall(R_NilValue, __VA_ARGS__)

/* Turns a failure of the library into R's error or interrupt. If memory ran out, R first collects
 * its garbage and the call is made once more. */
#define CHECK(call) for (int attempt = 0; should_retry(call, attempt); attempt++)
bool should_retry(snug_status status, int attempt);

/* The threads of options(snug.threads), and a progress callback that looks for Ctrl-C. */
snug_run run_on(snug_device *device);

/* R's collector cannot see snug's memory. Call this before making a result: it collects if much
 * has been allocated since the last time. */
void make_room(snug_device *device, double bytes);

/* Arguments, which `what` names in an error. */
const char *string_argument(SEXP value, const char *what);
bool flag_argument(SEXP value, const char *what);
snug_type type_argument(SEXP value);
/* NULL is the CPU. */
snug_device *device_argument(SEXP value);
snug_device *device_of(const snug_tensor *tensor);

#endif
