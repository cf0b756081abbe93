/* An output appears whole or not at all, and harms nothing that was in its place. */
#include "unit/files.h"

#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const outputs[] = {"a.npy", "a.npz", "a.gguf", "a.safetensors"};
static const blob old = {"old", 3};
static snug_tensor *matrix; /* transposed, so that it goes through a chunk */

static int make_matrix(void **state) {
    (void)state;
    snug_tensor *rows = random_tensor(SNUG_I16, 2, (int64_t[]){100, 70});
    assert_ok(snug_transpose(rows, NULL, &matrix));
    snug_tensor_release(rows);
    return 0;
}

static int release_matrix(void **state) {
    (void)state;
    snug_tensor_release(matrix);
    return 0;
}

static void assert_untouched(const char *path) {
    const blob now = read_blob(path);
    assert_int_equal(now.size, old.size);
    assert_memory_equal(now.data, old.data, old.size);
    glob_t temporaries;
    assert_int_equal(glob(temporary_path(".*.tmp").text, 0, NULL, &temporaries), GLOB_NOMATCH);
    globfree(&temporaries);
}

static void assert_holds_matrix(const char *path) {
    snug_tensor *loaded;
    assert_ok(snug_load(path, NULL, &loaded));
    assert_same_codes(loaded, matrix);
    snug_tensor_release(loaded);
}

static struct stat status_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static snug_status save_with_room_for(int64_t bytes, const char *path) {
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, usual.rlim_max}), 0);
    const snug_status status = snug_save(path, matrix);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    return status;
}

static void a_full_disk_leaves_the_old_file(void **state) {
    (void)state;
    for (size_t i = 0; i < SNUG_COUNT_OF(outputs); i++) {
        const test_path path = temporary_path(outputs[i]);
        assert_ok(snug_save(path.text, matrix));
        const int64_t size = status_of(path.text).st_size;
        const int64_t rooms[] = {0, 10, 5000, size - 100, size - 1};
        write_blob(outputs[i], &old);
        for (size_t room = 0; room < SNUG_COUNT_OF(rooms); room++) {
            assert_fails(save_with_room_for(rooms[room], path.text), SNUG_ERROR_IO, "too large");
            assert_non_null(strstr(snug_error(), outputs[i]));
            assert_untouched(path.text);
        }
        assert_ok(save_with_room_for(size, path.text));
    }
}

static void failed_allocations_leave_the_old_file(void **state) {
    (void)state;
    snug_tensor *mapped = mapped_tensor();
    const snug_member members[] = {{.tensor = matrix},
                                   {.name = "again", .tensor = matrix},
                                   {.name = "mapped", .tensor = mapped}};
    for (size_t i = 0; i < SNUG_COUNT_OF(outputs); i++) {
        const int64_t count = (int64_t[]){1, 2, 2, 3}[i];
        const test_path path = temporary_path(outputs[i]);
        assert_ok(snug_save_all(path.text, count, members, NULL));
        write_blob(outputs[i], &old);
        const int64_t live = live_allocations();
        for (int64_t n = 1;; n++) {
            fail_allocation(n);
            const snug_status status = snug_save_all(path.text, count, members, NULL);
            if (!stop_failing_allocations()) break;
            assert_fails(status, SNUG_ERROR_MEMORY, "out of memory");
            assert_untouched(path.text);
        }
        assert_int_equal(live_allocations(), live);
    }
    snug_tensor_release(mapped);
}

static bool cancel(void *context, double done) {
    (void)context, (void)done;
    return false;
}

static bool record(void *context, double done) {
    double *latest = context;
    const bool in_order = done >= *latest && done <= 1;
    *latest = done;
    return in_order;
}

static void saving_reports_progress_and_can_be_cancelled(void **state) {
    (void)state;
    const snug_member member = {.tensor = matrix};
    for (size_t i = 0; i < SNUG_COUNT_OF(outputs); i++) {
        const test_path path = write_blob(outputs[i], &old);
        double done = 0;
        snug_save_options options = {.run = {.progress = cancel, .progress_context = &done}};
        assert_fails(snug_save_all(path.text, 1, &member, &options), SNUG_CANCELLED, "cancelled");
        assert_untouched(path.text);
        options.run.progress = record;
        assert_ok(snug_save_all(path.text, 1, &member, &options));
        assert_true(done == 1);
    }
}

static void inflating_reports_progress_and_can_be_cancelled(void **state) {
    (void)state;
    const blob array = small_npy();
    const blob files[] = {gzipped(&array), make_npz("a.npy", "b.npy", DEFLATED, (zip_lies){0})};
    for (size_t i = 0; i < SNUG_COUNT_OF(files); i++) {
        const test_path path = write_blob("compressed", &files[i]);
        double done = 0;
        snug_open_options options = {.run = {.progress = cancel, .progress_context = &done}};
        assert_fails(load_everything(path.text, &options), SNUG_CANCELLED, "cancelled");
        options.run.progress = record;
        assert_ok(load_everything(path.text, &options));
        assert_true(done == 1);
    }
}

static void permissions_follow_the_umask_or_the_old_file(void **state) {
    (void)state;
    const test_path path = temporary_path("private.npy");
    const mode_t usual = umask(027);
    assert_ok(snug_save(path.text, matrix));
    assert_int_equal(status_of(path.text).st_mode & 0777, 0640);
    assert_int_equal(chmod(path.text, 0606), 0);
    assert_ok(snug_save(path.text, matrix));
    assert_int_equal(status_of(path.text).st_mode & 0777, 0606);
    umask(usual);
}

static void links_are_written_through(void **state) {
    (void)state;
    const test_path link = temporary_path("link.npy"), loop = temporary_path("loop.npy");
    assert_int_equal(symlink("middle", link.text), 0);
    assert_int_equal(symlink(temporary_path("target").text, temporary_path("middle").text), 0);
    for (int existed = 0; existed < 2; existed++) {
        if (existed) write_blob("target", &old);
        assert_ok(snug_save(link.text, matrix));
        assert_true(S_ISLNK(status_of(link.text).st_mode));
        assert_holds_matrix(temporary_path("target").text);
    }
    assert_int_equal(symlink("loop.npy", loop.text), 0);
    assert_fails(snug_save(loop.text, matrix), SNUG_ERROR_IO, "symbolic links");
}

static void only_regular_files_are_replaced(void **state) {
    (void)state;
    const test_path folder = temporary_path("folder.npy"), pipe = temporary_path("pipe.npy");
    assert_int_equal(mkdir(folder.text, 0700), 0);
    assert_int_equal(mkfifo(pipe.text, 0600), 0);
    assert_fails(snug_save(folder.text, matrix), SNUG_ERROR_IO, "a directory");
    assert_fails(snug_save(pipe.text, matrix), SNUG_ERROR_IO, "not a regular file");
    assert_true(S_ISFIFO(status_of(pipe.text).st_mode));
    assert_fails(snug_save(temporary_path("absent/a.npy").text, matrix), SNUG_ERROR_IO, "No such");
}

static void a_mapped_input_can_be_saved_over(void **state) {
    (void)state;
    snug_tensor *rows;
    assert_ok(snug_transpose(matrix, NULL, &rows));
    for (size_t i = 0; i < SNUG_COUNT_OF(outputs); i++) {
        const test_path path = temporary_path(outputs[i]);
        snug_tensor *input, *turned;
        assert_ok(snug_save(path.text, rows));
        assert_ok(snug_load(path.text, NULL, &input));
        assert_ok(snug_transpose(input, NULL, &turned));
        assert_ok(snug_save(path.text, turned));
        assert_holds_matrix(path.text);
        assert_same_codes(input, rows);
        snug_tensor_release(input);
        snug_tensor_release(turned);
    }
    snug_tensor_release(rows);
}

static void assert_pair_refused(const char *output, const char *name, snug_status status,
                                const char *cause) {
    const snug_member members[] = {{.tensor = matrix}, {.name = name, .tensor = matrix}};
    const test_path path = write_blob(output, &old);
    assert_fails(snug_save_all(path.text, 2, members, NULL), status, cause);
    assert_untouched(path.text);
}

static void bad_requests_write_nothing(void **state) {
    (void)state;
    assert_pair_refused("a.npy", "b", SNUG_ERROR_UNSUPPORTED, ".npz and .safetensors can");
    assert_pair_refused("a.doc", "b", SNUG_ERROR_ARGUMENT, ".safetensors, .npy, .npz");
    assert_pair_refused("a.npz", "", SNUG_ERROR_ARGUMENT, "two tensors are named 'tensor'");
    assert_pair_refused("a.npz", "\xff", SNUG_ERROR_ARGUMENT, "'\\xff': its name is not UTF-8");
    assert_pair_refused("a.npz", "\x1b", SNUG_ERROR_UNSUPPORTED, "control characters");
    assert_pair_refused("a.safetensors", "__metadata__", SNUG_ERROR_UNSUPPORTED, "reserves");
    const test_path path = temporary_path("a.npz");
    assert_fails(snug_save_all(path.text, 1, &(snug_member){0}, NULL), SNUG_ERROR_ARGUMENT, "NULL");
    assert_fails(snug_save_all(path.text, -1, NULL, NULL), SNUG_ERROR_ARGUMENT, "negative");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_disk_leaves_the_old_file),
        cmocka_unit_test(failed_allocations_leave_the_old_file),
        cmocka_unit_test(saving_reports_progress_and_can_be_cancelled),
        cmocka_unit_test(inflating_reports_progress_and_can_be_cancelled),
        cmocka_unit_test(permissions_follow_the_umask_or_the_old_file),
        cmocka_unit_test(links_are_written_through),
        cmocka_unit_test(only_regular_files_are_replaced),
        cmocka_unit_test(a_mapped_input_can_be_saved_over),
        cmocka_unit_test(bad_requests_write_nothing),
    };
    return cmocka_run_group_tests(tests, make_matrix, release_matrix);
}
