/* OpenBLAS starts its threads as it is loaded, so it is opened only when a product needs it. */
#include "cpu/matmul/cblas.h"

#include "core/error.h"

#include <limits.h>
#include <string.h>
#include <sys/resource.h>

#ifdef SNUG_OPENBLAS_LIBRARY
#include <dlfcn.h>
#endif

enum { ROW_MAJOR = 101, AS_IT_IS = 111, TRANSPOSED = 112, LOWER = 122 }; /* as in cblas.h */

static struct {
    void (*sgemm)(int, int, int, int, int, int, float, const void *, int, const void *, int, float,
                  void *, int);
    void (*dgemm)(int, int, int, int, int, int, double, const void *, int, const void *, int,
                  double, void *, int);
    void (*ssyrk)(int, int, int, int, int, float, const void *, int, float, void *, int);
    void (*dsyrk)(int, int, int, int, int, double, const void *, int, double, void *, int);
    int (*get_threads)(void);
    void (*set_threads)(int);
} blas;

/* The number of threads is OpenBLAS's global setting, which the program may use too. The first
 * product to enter sets it to 1, and the last to leave puts it back. */
static struct {
    pthread_mutex_t lock;
    bool usable;
    int users, threads_before;
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

#ifdef SNUG_OPENBLAS_LIBRARY
/* On a processor that it does not know, OpenBLAS falls back to kernels older than AVX2. */
static bool is_optimised(const char *core) {
#ifdef __x86_64__
    static const char *const recent[] = {"Haswell", "Zen", "SkylakeX", "Cooperlake",
                                         "SapphireRapids"};
    for (size_t i = 0; i < SNUG_COUNT_OF(recent); i++)
        if (strcasecmp(core, recent[i]) == 0) return true;
    return !__builtin_cpu_supports("avx2");
#else
    return strcasecmp(core, "generic") != 0;
#endif
}

static bool bind(void *library, const char *name, void *function) {
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

/* A second OpenBLAS would call the first one's internals, and give nonsense. */
static void *open_unless_second(void) {
    void *program = dlopen(NULL, RTLD_NOW);
    const void *present = program ? dlsym(program, "openblas_get_parallel") : NULL;
    void *library =
        dlopen(SNUG_OPENBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL | (present ? RTLD_NOLOAD : 0));
    const bool is_second = library && present && dlsym(library, "openblas_get_parallel") != present;
    return is_second ? NULL : library;
}

static bool open_library(void) {
    enum { WITH_PTHREADS = 1 }; /* its other builds are not safe on threads that it did not start */
    int (*threading)(void);
    const char *(*core)(void);
    void *library = open_unless_second();
    return library && bind(library, "cblas_sgemm", &blas.sgemm) &&
           bind(library, "cblas_dgemm", &blas.dgemm) && bind(library, "cblas_ssyrk", &blas.ssyrk) &&
           bind(library, "cblas_dsyrk", &blas.dsyrk) &&
           bind(library, "openblas_get_num_threads", &blas.get_threads) &&
           bind(library, "openblas_set_num_threads", &blas.set_threads) &&
           bind(library, "openblas_get_parallel", &threading) && threading() == WITH_PTHREADS &&
           bind(library, "openblas_get_corename", &core) && is_optimised(core());
}
#else
static bool open_library(void) { return false; }
#endif

static void lock_state(void) { pthread_mutex_lock(&state.lock); }
static void unlock_state(void) { pthread_mutex_unlock(&state.lock); }

/* A product that was running may have held OpenBLAS's locks, which nothing would now release. */
static void unlock_in_child(void) {
    if (state.users > 0) state.usable = false;
    unlock_state();
}

static void load(void) {
    state.usable = open_library() && pthread_atfork(lock_state, unlock_state, unlock_in_child) == 0;
}

static bool is_limited(int resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

bool snug_cblas_enter(void) {
    static pthread_once_t loading = PTHREAD_ONCE_INIT;
    /* OpenBLAS maps a large buffer for each thread, and retries for ever if that is refused. */
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) return false;
    pthread_once(&loading, load);
    if (!state.usable) return false;
    lock_state();
    if (state.users++ == 0) {
        state.threads_before = blas.get_threads();
        if (state.threads_before != 1) blas.set_threads(1);
    }
    unlock_state();
    return true;
}

void snug_cblas_leave(void) {
    lock_state();
    if (--state.users == 0 && state.threads_before != 1) blas.set_threads(state.threads_before);
    unlock_state();
}

/* ---- The method ---- */

enum {
    LEAST_SIDE = 64,
    LEAST_PRODUCTS = 1 << 27, /* of one matrix */
    MOST_SIDE = 1056,
    STEPS = 2048, /* between reports of progress */
    LEAST_PART_STEPS = 4 * STEPS
};

static int64_t leading_dimension(const snug_operand *operand) {
    const snug_layout *layout = &operand->lines->layout;
    return layout->strides_bits[layout->rank - 2] / operand->lines->type->info.bits;
}

static bool takes(const snug_operand *operand, snug_type type) {
    const snug_tensor *lines = operand->lines;
    const snug_layout *layout = &lines->layout;
    const int last = layout->rank - 1, bits = lines->type->info.bits;
    int64_t positions = layout->offset_bits + (int64_t)((uintptr_t)lines->buffer->data % 8 * 8);
    for (int axis = 0; axis < last; axis++) positions |= layout->strides_bits[axis];
    return layout->type == type && !lines->mapped && !layout->big_endian && positions % bits == 0 &&
           layout->strides_bits[last] == bits && operand->rows >= LEAST_SIDE &&
           leading_dimension(operand) >= layout->shape[last] &&
           leading_dimension(operand) <= INT_MAX;
}

bool snug_cblas_suits(const snug_plan *plan) {
    const snug_multiplication *whole = plan->multiplication;
    return whole->depth >= snug_max(LEAST_SIDE, LEAST_PRODUCTS / whole->rows / whole->columns) &&
           takes(&plan->left, plan->real_type) && takes(&plan->right, plan->real_type);
}

static snug_room room_for(const snug_plan *plan, int64_t rows, int64_t columns) {
    (void)plan;
    return (snug_room){rows * columns, columns, 1, 0};
}

static const void *start_of(snug_window window) {
    int64_t pitch_bytes;
    return snug_lines_in_place(snug_lines_of(window), &pitch_bytes);
}

static void add_products(const snug_box *box, snug_window left, snug_window right) {
    const int m = (int)left.rows.count, n = (int)right.rows.count, k = (int)left.steps.count;
    const int a_turn = left.operand->across ? TRANSPOSED : AS_IT_IS;
    const int b_turn = right.operand->across ? AS_IT_IS : TRANSPOSED;
    const int lda = (int)leading_dimension(left.operand), ldc = (int)box->row_stride;
    const int ldb = (int)leading_dimension(right.operand);
    const void *a = start_of(left), *b = start_of(right);
    const bool is_f32 = box->plan->real_type == SNUG_F32;
    if (box->lower_half && is_f32)
        blas.ssyrk(ROW_MAJOR, LOWER, a_turn, m, k, 1, a, lda, 1, box->sums, ldc);
    else if (box->lower_half)
        blas.dsyrk(ROW_MAJOR, LOWER, a_turn, m, k, 1, a, lda, 1, box->sums, ldc);
    else if (is_f32)
        blas.sgemm(ROW_MAJOR, a_turn, b_turn, m, n, k, 1, a, lda, b, ldb, 1, box->sums, ldc);
    else
        blas.dgemm(ROW_MAJOR, a_turn, b_turn, m, n, k, 1, a, lda, b, ldb, 1, box->sums, ldc);
}

static snug_status sum_box(const snug_box *box) {
    for (int64_t done = 0; done < box->left.steps.count; done += STEPS) {
        const snug_window left = snug_some_steps(box->left, done, STEPS);
        add_products(box, left, snug_some_steps(box->right, done, STEPS));
        SNUG_TRY(snug_box_advance(box, left.steps.count));
    }
    return SNUG_OK;
}

snug_method snug_cblas_method(const snug_plan *plan) {
    return (snug_method){.sum_type = plan->real_type,
                         .most_rows = MOST_SIDE,
                         .most_columns = MOST_SIDE,
                         .least_steps = LEAST_PART_STEPS,
                         .room = room_for,
                         .sum = sum_box};
}
