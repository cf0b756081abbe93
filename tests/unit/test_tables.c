/* What the command line cannot show of tables: locales, failed allocations and cancelling. */
#include "unit/files.h"

#include <locale.h>
#include <stdlib.h>

static const char people[] = "Scores\nname;x;y\nann;1,5;-2\nbo;NA;1.234,25\n";

static snug_status copy_table(const char *from, const char *to, const snug_open_options *options) {
    snug_file *file;
    snug_tensor *matrix = NULL;
    snug_status status = snug_file_open(from, options, &file);
    if (status == SNUG_OK) status = snug_file_tensor(file, NULL, &matrix);
    const snug_save_options keep_labels = {.metadata_from = file};
    if (status == SNUG_OK)
        status = snug_save_all(to, 1, &(snug_member){.tensor = matrix}, &keep_labels);
    snug_tensor_release(matrix);
    snug_file_release(file);
    return status;
}

static void assert_holds_people(const char *path) {
    assert_string_equal((const char *)read_blob(path).data,
                        "\"\",x,y\nann,1.5,-2.0\nbo,NA,1234.25\n");
}

static void a_table_is_a_read_only_matrix_with_labels(void **state) {
    (void)state;
    const snug_type types[] = {SNUG_NO_TYPE, SNUG_F16};
    for (size_t i = 0; i < SNUG_COUNT_OF(types); i++) {
        snug_file *file;
        snug_tensor *matrix;
        const snug_open_options options = {.type = types[i]};
        assert_ok(snug_file_open(write_text("in.csv", people).text, &options, &file));
        assert_string_equal(snug_file_label(file, 0, 0, 1), "bo");
        assert_string_equal(snug_file_label(file, 0, 1, 0), "x");
        assert_null(snug_file_label(file, 0, 1, 2));
        assert_ok(snug_file_tensor(file, NULL, &matrix));
        snug_file_release(file);
        assert_fails(snug_set_f64(matrix, (int64_t[]){0, 0}, 1), SNUG_ERROR_READ_ONLY, "");
        snug_tensor_release(matrix);
    }
}

static void the_locale_changes_nothing(void **state) {
    (void)state;
    char command[2048];
    snprintf(command, sizeof command, "localedef -i de_DE -f ISO-8859-1 '%s'",
             temporary_path("commas").text);
    if (system(command) != 0) skip(); /* it needs the locales package */
    assert_int_equal(setenv("LOCPATH", temporary_folder(), 1), 0);
    assert_non_null(setlocale(LC_NUMERIC, "commas"));
    assert_string_equal(localeconv()->decimal_point, ",");

    const test_path once = temporary_path("once.csv"), twice = temporary_path("twice.csv");
    assert_ok(copy_table(write_text("in.csv", people).text, once.text, NULL));
    assert_ok(copy_table(once.text, twice.text, NULL));
    setlocale(LC_NUMERIC, "C");
    assert_holds_people(once.text);
    assert_holds_people(twice.text);
}

static void a_failed_allocation_leaks_nothing_and_changes_no_value(void **state) {
    (void)state;
    const test_path in = write_text("in.csv", people), out = temporary_path("out.csv");
    const snug_open_options options = {.type = SNUG_F32};
    assert_ok(copy_table(in.text, out.text, &options));
    bool reached = true;
    for (int64_t n = 1; reached; n++) {
        remove(out.text);
        const int64_t before = live_allocations();
        fail_allocation(n);
        const snug_status status = copy_table(in.text, out.text, &options);
        reached = stop_failing_allocations();
        assert_int_equal(live_allocations(), before);
        if (status == SNUG_OK)
            assert_holds_people(out.text);
        else
            assert_fails(status, SNUG_ERROR_MEMORY, "out of memory");
    }
}

static bool stop(void *context, double done) {
    (void)context, (void)done;
    return false;
}

static void reading_and_writing_can_be_cancelled(void **state) {
    (void)state;
    const test_path in = write_text("in.csv", people), out = temporary_path("cancelled.csv");
    const snug_open_options opening = {.run.progress = stop};
    assert_fails(copy_table(in.text, out.text, &opening), SNUG_CANCELLED, "cancelled");

    snug_member member = {0};
    snug_tensor *matrix;
    assert_ok(snug_load(in.text, NULL, &matrix));
    member.tensor = matrix;
    const snug_save_options saving = {.run.progress = stop};
    assert_fails(snug_save_all(out.text, 1, &member, &saving), SNUG_CANCELLED, "cancelled");
    assert_int_not_equal(remove(out.text), 0);
    snug_tensor_release(matrix);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_is_a_read_only_matrix_with_labels),
        cmocka_unit_test(the_locale_changes_nothing),
        cmocka_unit_test(a_failed_allocation_leaks_nothing_and_changes_no_value),
        cmocka_unit_test(reading_and_writing_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
