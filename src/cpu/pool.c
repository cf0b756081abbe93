#include "cpu/pool.h"

#include "core/error.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SECOND_NS = 1000000000, REPORT_INTERVAL_NS = SECOND_NS / 20 };

/* ---- The CPUs that a thread may use ---- */

#ifdef __linux__
typedef cpu_set_t affinity;

static affinity current_affinity(void) {
    affinity cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0) CPU_ZERO(&cpus);
    return cpus;
}

static void adopt_affinity(const affinity *cpus) {
    const affinity current = current_affinity();
    if (!CPU_EQUAL(&current, cpus)) sched_setaffinity(0, sizeof *cpus, cpus);
}

static int64_t usable_cpus(void) {
    const affinity cpus = current_affinity();
    return CPU_COUNT(&cpus) ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN);
}
#else
typedef int affinity;
static affinity current_affinity(void) { return 0; }
static void adopt_affinity(const affinity *cpus) { (void)cpus; }
static int64_t usable_cpus(void) { return sysconf(_SC_NPROCESSORS_ONLN); }
#endif

int snug_worker_count(const snug_run *run, int64_t useful) {
    if (useful <= 1) return 1;
    const int64_t allowed = run->threads ? run->threads : snug_max(usable_cpus(), 1);
    return (int)snug_min(snug_min(allowed, useful), SNUG_MAX_WORKERS);
}

/* ---- One job ---- */

typedef struct snug_job {
    const snug_work *work;
    const snug_run *run;
    _Atomic int64_t next_task, units_done;
    _Atomic int status; /* the first failure; whoever sets it writes the message */
    char message[SNUG_MESSAGE_BYTES];
    int64_t next_report_ns; /* the calling thread's */
    affinity cpus;
    /* Under the pool's lock: */
    struct snug_job *next;
    int joined, busy_helpers;
} job;

static int64_t clock_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

static void stop(job *work, snug_status status, const char *message) {
    int running = SNUG_OK;
    if (atomic_compare_exchange_strong(&work->status, &running, status))
        memcpy(work->message, message, strlen(message) + 1);
}

static void report(job *work, double done) {
    const snug_run *run = work->run;
    if (run->progress && work->status == SNUG_OK && !run->progress(run->progress_context, done))
        stop(work, SNUG_CANCELLED, "cancelled by the progress callback");
}

static void report_progress(job *work) {
    if (!work->run->progress) return;
    const int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    if (now_ns < work->next_report_ns) return;
    work->next_report_ns = now_ns + REPORT_INTERVAL_NS;
    report(work, work->work->units > 0 ? (double)work->units_done / work->work->units : 0);
}

snug_status snug_advance(const snug_worker *worker, int64_t units) {
    job *work = worker->job;
    if (work->run->progress) work->units_done += units;
    if (worker->number == 0) report_progress(work);
    return (snug_status)work->status;
}

static void run_tasks(job *work, int number) {
    const snug_worker worker = {work, number};
    while (work->status == SNUG_OK) {
        const int64_t task = work->next_task++;
        if (task >= work->work->tasks) return;
        const snug_status status = work->work->run_task(work->work->context, task, &worker);
        if (status != SNUG_OK) stop(work, status, snug_error());
    }
}

/* ---- The pool ---- */

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t job_posted, helper_left;
    job *open_jobs; /* those that want more helpers */
    int helpers;
} thread_pool;

#define EMPTY_POOL                                                                                 \
    { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL, 0 }

static thread_pool pool = EMPTY_POOL;

/* A forked child has none of the helpers, and none of the threads whose jobs were open. */
static void reset_in_child(void) { pool = (thread_pool)EMPTY_POOL; }

static void watch_for_forks(void) { pthread_atfork(NULL, NULL, reset_in_child); }

static void close_job(const job *work) {
    job **link = &pool.open_jobs;
    while (*link && *link != work) link = &(*link)->next;
    if (*link) *link = work->next;
}

static void *help(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        while (!pool.open_jobs) pthread_cond_wait(&pool.job_posted, &pool.lock);
        job *work = pool.open_jobs;
        const int number = work->joined++;
        if (work->joined == work->work->workers) close_job(work);
        work->busy_helpers++;
        pthread_mutex_unlock(&pool.lock);
        adopt_affinity(&work->cpus);
        run_tasks(work, number);
        pthread_mutex_lock(&pool.lock);
        if (--work->busy_helpers == 0) pthread_cond_broadcast(&pool.helper_left);
    }
    return unused;
}

/* Helpers take no signals, which belong to the program's own threads. If the system refuses a
 * thread, the job runs on fewer. */
static void start_helpers(int wanted) {
    if (pool.helpers >= wanted) return;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    for (; pool.helpers < wanted && pthread_create(&thread, NULL, help, NULL) == 0; pool.helpers++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void post(job *work) {
    static pthread_once_t watching = PTHREAD_ONCE_INIT;
    pthread_once(&watching, watch_for_forks);
    work->cpus = current_affinity();
    pthread_mutex_lock(&pool.lock);
    start_helpers(work->work->workers - 1);
    work->next = pool.open_jobs;
    pool.open_jobs = work;
    for (int seat = 1; seat < work->work->workers; seat++) pthread_cond_signal(&pool.job_posted);
    pthread_mutex_unlock(&pool.lock);
}

static void wait_for_helpers(job *work) {
    pthread_mutex_lock(&pool.lock);
    close_job(work);
    while (work->busy_helpers > 0) {
        const int64_t wake_ns = clock_ns(CLOCK_REALTIME) + REPORT_INTERVAL_NS;
        const struct timespec wake = {wake_ns / SECOND_NS, wake_ns % SECOND_NS};
        pthread_cond_timedwait(&pool.helper_left, &pool.lock, &wake);
        pthread_mutex_unlock(&pool.lock);
        report_progress(work);
        pthread_mutex_lock(&pool.lock);
    }
    pthread_mutex_unlock(&pool.lock);
}

snug_status snug_parallel(const snug_work *work, const snug_run *run) {
    job running = {.work = work, .run = run, .joined = 1};
    report_progress(&running);
    if (work->workers > 1) post(&running);
    run_tasks(&running, 0);
    if (work->workers > 1) wait_for_helpers(&running);
    report(&running, 1);
    if (running.status == SNUG_OK) return SNUG_OK;
    return SNUG_FAIL((snug_status)running.status, "%s", running.message);
}
