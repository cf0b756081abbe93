/* What the command line cannot show of meshes, trajectories and labels: that records are mapped,
 * failed allocations, cancelling, and the arguments that only C can give. */
#include "unit/files.h"

#define HEADER(format)                                                                             \
    "ply\nformat " format " 1.0\ncomment c\nelement vertex 2\nproperty short x\n"                  \
    "property short y\nproperty uchar w\nelement face 2\n"                                         \
    "property list uchar uchar vertex_indices\nend_header\n"

static const char binary_mesh[] = HEADER("binary_big_endian") "\1\2\3\4\5\6\7\10\11\12\1\1\2\1\1";
static const char text_mesh[] = HEADER("ascii") "258 772 5\n1543 2057 10\n1 1\n2 1 1\n";
static const char two_poses[] = "1.5 1 2 3 0 0 0 1\n2.5 4 5 6 0 0 1 0\n";

/* Saves every entry that is not part of another. */
static snug_status copy_file(const char *from, const char *to, const snug_open_options *reading,
                             snug_save_options saving) {
    snug_file *file;
    snug_member members[8] = {0};
    int64_t count = 0;
    snug_status status = snug_file_open(from, reading, &file);
    for (int64_t i = 0; status == SNUG_OK && i < snug_file_count(file); i++) {
        const snug_entry *entry = snug_file_entry(file, i);
        if (entry->part_of) continue;
        snug_tensor *tensor;
        status = snug_file_tensor(file, entry->name, &tensor);
        members[count++] = (snug_member){.name = entry->name, .tensor = tensor};
    }
    saving.metadata_from = file;
    if (status == SNUG_OK) status = snug_save_all(to, count, members, &saving);
    while (count > 0) snug_tensor_release((snug_tensor *)members[--count].tensor);
    snug_file_release(file);
    return status;
}

static void binary_vertices_are_views_of_the_file(void **state) {
    (void)state;
    snug_tensor *position;
    assert_ok(snug_load(write_text("in.ply", binary_mesh).text, "position", &position));
    const snug_layout *layout = snug_tensor_layout(position);
    assert_memory_equal(snug_buffer_data(snug_tensor_buffer(position)), binary_mesh,
                        strlen(binary_mesh));
    assert_int_equal(layout->offset_bits, 8 * strlen(HEADER("binary_big_endian")));
    assert_int_equal(layout->strides_bits[0], 8 * 5);
    assert_true(layout->big_endian && snug_tensor_is_read_only(position));
    assert_int_equal(code_at(position, 3), 2057);
    snug_tensor_release(position);
}

static void what_was_parsed_or_rearranged_is_read_only_too(void **state) {
    (void)state;
    const char *const meshes[] = {text_mesh, binary_mesh}, *const names[] = {"position", "faces"};
    for (int i = 0; i < 4; i++) {
        snug_tensor *tensor;
        assert_ok(snug_load(write_text("in.ply", meshes[i / 2]).text, names[i % 2], &tensor));
        assert_true(snug_tensor_is_read_only(tensor));
        snug_tensor_release(tensor);
    }
}

static void every_truncation_is_refused(void **state) {
    (void)state;
    blob mesh = {0};
    put_text(&mesh, binary_mesh);
    while (mesh.size-- > 0)
        assert_int_equal(load_everything(write_blob("cut.ply", &mesh).text, NULL),
                         SNUG_ERROR_FORMAT);
}

static void a_trajectory_stands_for_its_poses(void **state) {
    (void)state;
    const test_path path = write_text("run", two_poses);
    snug_open_options options = {0};
    snug_file *file;
    snug_tensor *poses;
    assert_ok(snug_trajectory_find("tum", &options.trajectory));
    assert_ok(snug_file_open(path.text, &options, &file));
    assert_ok(snug_file_tensor(file, NULL, &poses));
    snug_file_release(file);
    assert_memory_equal(snug_tensor_data(poses), ((double[]){1, 2, 3, 0, 0, 0, 1, 4}),
                        8 * sizeof(double));
    snug_tensor_release(poses);
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    const test_path mesh = write_text("in.ply", text_mesh);
    assert_fails(snug_trajectory_find(NULL, &(snug_trajectory){0}), SNUG_ERROR_ARGUMENT, "NULL");
    assert_fails(snug_trajectory_find("tum", NULL), SNUG_ERROR_ARGUMENT, "NULL");
    assert_fails(load_everything(mesh.text, &(snug_open_options){.trajectory = 4}),
                 SNUG_ERROR_ARGUMENT, "snug_trajectory");
    assert_fails(copy_file(mesh.text, mesh.text, NULL, (snug_save_options){.ply_encoding = 3}),
                 SNUG_ERROR_ARGUMENT, "snug_ply_encoding");
}

static void assert_saved_as(const char *name, snug_member member, const char *expected) {
    const test_path path = temporary_path(name);
    snug_tensor *matrix;
    assert_ok(
        snug_tensor_wrap_const((uint8_t[]){1, 2, 3, 4}, SNUG_U8, 2, (int64_t[]){2, 2}, &matrix));
    member.tensor = matrix;
    assert_ok(
        snug_save_all(path.text, 1, &member, &(snug_save_options){.ply_encoding = SNUG_PLY_ASCII}));
    snug_tensor_release(matrix);
    assert_string_equal((const char *)read_blob(path.text).data, expected);
}

static void a_member_brings_its_labels(void **state) {
    (void)state;
    const char *const words[] = {"a", "b"}, *const numbers[] = {"7", NULL};
    assert_saved_as("out.csv", (snug_member){.row_labels = words, .column_labels = words},
                    "\"\",a,b\na,1,2\nb,3,4\n");
    assert_saved_as("out.tsv", (snug_member){.column_labels = words}, "a\tb\n1\t2\n3\t4\n");
    assert_saved_as("out.csv", (snug_member){.row_labels = words}, "a,1,2\nb,3,4\n");
    assert_saved_as("out.csv", (snug_member){.row_labels = numbers},
                    "\"\",c0,c1\n\"7\",1,2\n\"\",3,4\n");
    assert_saved_as("out.ply", (snug_member){.column_labels = words},
                    "ply\nformat ascii 1.0\nelement vertex 2\nproperty uchar a\nproperty uchar b\n"
                    "end_header\n1 2\n3 4\n");
}

static const struct {
    const char *text, *output;
    snug_trajectory layout;
} inputs[] = {{binary_mesh, "out.ply", SNUG_NO_TRAJECTORY},
              {text_mesh, "out.ply", SNUG_NO_TRAJECTORY},
              {two_poses, "out.gguf", SNUG_TUM}};

static void a_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    for (size_t i = 0; i < SNUG_COUNT_OF(inputs); i++) {
        const test_path from = write_text("in", inputs[i].text),
                        to = temporary_path(inputs[i].output);
        const snug_open_options options = {.trajectory = inputs[i].layout};
        assert_ok(copy_file(from.text, to.text, &options, (snug_save_options){0}));
        const int64_t allocations = live_allocations();
        for (int64_t n = 1;; n++) {
            fail_allocation(n);
            const snug_status status =
                copy_file(from.text, to.text, &options, (snug_save_options){0});
            if (!stop_failing_allocations()) break;
            assert_fails(status, SNUG_ERROR_MEMORY, "out of memory");
            assert_int_equal(live_allocations(), allocations);
        }
    }
}

static bool stop_at_the_end(void *context, double done) {
    (void)context;
    return done < 1;
}

static void reading_and_writing_can_be_cancelled(void **state) {
    (void)state;
    const snug_run run = {.progress = stop_at_the_end};
    for (size_t i = 0; i < SNUG_COUNT_OF(inputs); i++) {
        const test_path from = write_text("in", inputs[i].text),
                        to = temporary_path(inputs[i].output);
        snug_open_options options = {.trajectory = inputs[i].layout};
        assert_fails(copy_file(from.text, to.text, &options, (snug_save_options){.run = run}),
                     SNUG_CANCELLED, "cancelled");
        options.run = run;
        assert_fails(load_everything(from.text, &options), SNUG_CANCELLED, "cancelled");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binary_vertices_are_views_of_the_file),
        cmocka_unit_test(what_was_parsed_or_rearranged_is_read_only_too),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(a_trajectory_stands_for_its_poses),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(a_member_brings_its_labels),
        cmocka_unit_test(a_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(reading_and_writing_can_be_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
