#include "call.h"

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>

/* ---- What a call keeps ---- */

typedef struct {
    void *resource;
    void (*release)(void *);
} kept_item;

static kept_item *kept;
static size_t kept_length, kept_capacity;

void *keep(void *resource, void (*release)(void *)) {
    if (kept_length == kept_capacity) {
        const size_t capacity = 2 * kept_capacity + 64;
        kept_item *grown = realloc(kept, capacity * sizeof *kept);
        if (!grown) {
            release(resource);
            FAIL("out of memory");
        }
        kept = grown;
        kept_capacity = capacity;
    }
    kept[kept_length++] = (kept_item){resource, release};
    return resource;
}

static void release_tensor(void *tensor) { snug_tensor_release(tensor); }
static void release_expr(void *expr) { snug_expr_release(expr); }

snug_tensor *keep_tensor(snug_tensor *tensor) { return keep(tensor, release_tensor); }
snug_expr *keep_expr(snug_expr *expr) { return keep(expr, release_expr); }

size_t kept_count(void) { return kept_length; }

void release_kept_since(size_t count) {
    while (kept_length > count) {
        const kept_item item = kept[--kept_length];
        item.release(item.resource);
    }
}

static void clean_up(void *count) { release_kept_since(*(const size_t *)count); }

SEXP call_with_cleanup(SEXP (*body)(void *), void *context) {
    size_t count = kept_length;
    return R_ExecWithCleanup(body, context, clean_up, &count);
}

/* ---- Entries ---- */

enum { MOST_ARGUMENTS = 5 };

typedef struct {
    const entry *chosen;
    int count;
    SEXP values[MOST_ARGUMENTS];
} invocation;

static SEXP invoke(void *context) {
    const invocation *call = context;
    const entry *f = call->chosen;
    const SEXP *v = call->values;
    if (call->count == 1 && f->one) return f->one(v[0]);
    if (call->count == 2 && f->two) return f->two(v[0], v[1]);
    if (call->count == 3 && f->three) return f->three(v[0], v[1], v[2]);
    if (call->count == 4 && f->four) return f->four(v[0], v[1], v[2], v[3]);
    if (call->count == 5 && f->five) return f->five(v[0], v[1], v[2], v[3], v[4]);
    FAIL("snug's routine %s does not take %d arguments", f->name, call->count);
}

SEXP call_entry(const entry *chosen, SEXP arguments) {
    invocation call = {.chosen = chosen, .count = Rf_length(arguments)};
    for (int i = 0; i < call.count && i < MOST_ARGUMENTS; i++, arguments = CDR(arguments))
        call.values[i] = CAR(arguments);
    return call_with_cleanup(invoke, &call);
}

/* ---- Interrupts ----
 * R must not jump over the library's frames. So its jump is caught, the work is cancelled, and the
 * jump goes on once the library has returned. */

static SEXP caught_jump, threads_option;

static SEXP look_for_interrupt(void *unused) {
    (void)unused;
    R_CheckUserInterrupt();
    return R_NilValue;
}

static void catch_jump(void *landing, Rboolean is_jumping) {
    if (is_jumping) longjmp(*(jmp_buf *)landing, 1);
}

static bool should_go_on(void *context, double done) {
    (void)context, (void)done;
    jmp_buf landing;
    if (setjmp(landing)) return false;
    R_UnwindProtect(look_for_interrupt, NULL, catch_jump, &landing, caught_jump);
    return true;
}

void call_setup(void) {
    threads_option = Rf_install("snug.threads");
    caught_jump = R_MakeUnwindCont();
    R_PreserveObject(caught_jump);
}

snug_run run_on(snug_device *device) {
    SEXP option = Rf_GetOption1(threads_option);
    const bool is_number = Rf_isNumeric(option) && Rf_xlength(option) == 1;
    const double threads = Rf_isNull(option) ? 0 : is_number ? Rf_asReal(option) : NAN;
    if (!(threads >= 0 && threads == floor(threads)))
        FAIL("options(snug.threads) must be a whole number, or 0 or NULL for every CPU");
    return (snug_run){
        .device = device, .progress = should_go_on, .threads = (int)fmin(threads, INT_MAX)};
}

bool should_retry(snug_status status, int attempt) {
    if (status == SNUG_OK) return false;
    if (status == SNUG_CANCELLED) R_ContinueUnwind(caught_jump);
    if (status != SNUG_ERROR_MEMORY || attempt > 0) FAIL("%s", snug_error());
    R_gc();
    return true;
}

/* ---- Memory ---- */

/* What may be allocated between two collections. */
static double allowance(double surviving) { return fmax(128 << 20, surviving / 2); }

static double live_bytes(const snug_device *gpu) {
    return (double)(snug_device_live_bytes(NULL) + (gpu ? snug_device_live_bytes(gpu) : 0));
}

static void collect_young_objects(void) {
    SEXP no = PROTECT(Rf_ScalarLogical(FALSE));
    Rf_eval(PROTECT(Rf_lang4(Rf_install("gc"), no, no, no)), R_BaseEnv); /* gc(full = FALSE) */
    UNPROTECT(2);
}

/* A full collection takes tens of milliseconds, so it waits until young garbage is not enough. */
void make_room(snug_device *device, double bytes) {
    static const snug_device *gpu;
    static double after_any, after_full; /* the least that has been live since such a collection */
    if (device) gpu = device;
    double live = live_bytes(gpu);
    if (live + bytes > after_any + allowance(after_any) && live > after_any + (1 << 20)) {
        collect_young_objects();
        if (live_bytes(gpu) > after_full + allowance(after_full)) {
            R_gc();
            after_full = live_bytes(gpu);
        }
        after_any = live = live_bytes(gpu);
    }
    after_any = fmin(after_any, live);
    after_full = fmin(after_full, live);
}

/* ---- Arguments ---- */

const char *string_argument(SEXP value, const char *what) {
    if (!Rf_isString(value) || Rf_xlength(value) != 1 || STRING_ELT(value, 0) == NA_STRING)
        FAIL("'%s' must be one character string", what);
    return Rf_translateChar(STRING_ELT(value, 0));
}

bool flag_argument(SEXP value, const char *what) {
    const int flag = Rf_xlength(value) == 1 ? Rf_asLogical(value) : NA_LOGICAL;
    if (flag == NA_LOGICAL) FAIL("invalid '%s' argument: it must be TRUE or FALSE", what);
    return flag;
}

snug_type type_argument(SEXP value) {
    snug_type type;
    CHECK(snug_type_find(string_argument(value, "type"), &type));
    return type;
}

static snug_device *unless_cpu(snug_device *device) {
    return snug_device_describe(device) == snug_device_describe(NULL) ? NULL : device;
}

snug_device *device_argument(SEXP value) {
    snug_device *device;
    CHECK(snug_device_find(string_argument(value, "device"), &device));
    return unless_cpu(device);
}

snug_device *device_of(const snug_tensor *tensor) { return unless_cpu(snug_tensor_device(tensor)); }
