/* Files that NumPy, safetensors and gguf wrote give the values that their manifest lists. */
#include "unit/files.h"

#include <math.h>
#include <strings.h>

#define SAMPLES "../shared/data/formats/"

static snug_tensor *load_sample(const char *sample, const char *name, snug_type opaque_type) {
    test_path path;
    snprintf(path.text, sizeof path.text, SAMPLES "%s", sample);
    snug_file *file;
    snug_tensor *tensor;
    assert_ok(snug_file_open(path.text, &(snug_open_options){.type = opaque_type}, &file));
    assert_ok(snug_file_tensor(file, name, &tensor));
    snug_file_release(file);
    return tensor;
}

static void assert_values(const snug_tensor *tensor, const char *expected_file) {
    snug_tensor *values, *expected = load_sample(expected_file, NULL, SNUG_NO_TYPE);
    assert_ok(snug_convert(tensor, SNUG_F64, NULL, &values));
    assert_int_equal(snug_tensor_layout(values)->rank, snug_tensor_layout(expected)->rank);
    for (int axis = 0; axis < snug_tensor_layout(values)->rank; axis++)
        assert_int_equal(snug_tensor_layout(values)->shape[axis],
                         snug_tensor_layout(expected)->shape[axis]);
    for (int64_t i = 0; i < snug_tensor_count(values); i++) {
        const uint64_t codes[] = {code_at(values, i), code_at(expected, i)};
        double pair[2];
        memcpy(pair, codes, sizeof pair);
        if (codes[0] != codes[1] && !(isnan(pair[0]) && isnan(pair[1])))
            fail_msg("value %lld is %a, but %a in %s", (long long)i, pair[0], pair[1],
                     expected_file);
    }
    snug_tensor_release(values);
    snug_tensor_release(expected);
}

static void assert_row(const char *row) {
    char file[99], name[99], type[99], expected[99];
    assert_int_equal(sscanf(row, "%98[^\t]\t%98[^\t]\t%98s %*s %98s", file, name, type, expected),
                     4);
    snug_type opaque_type = SNUG_NO_TYPE;
    if (strstr(file, "opaque_")) assert_ok(snug_type_find(type, &opaque_type));
    snug_tensor *tensor = load_sample(file, strcmp(name, "-") == 0 ? NULL : name, opaque_type);
    assert_true(strcasecmp(snug_type_describe(snug_tensor_layout(tensor)->type)->name, type) == 0);
    assert_values(tensor, expected);
    snug_tensor_release(tensor);
}

static void every_row_of_the_manifest_gives_its_values(void **state) {
    (void)state;
    FILE *manifest = fopen(SAMPLES "manifest.tsv", "r");
    if (!manifest) {
        print_message("skipped: there are no sample files in " SAMPLES "\n");
        skip();
        return;
    }
    char line[512];
    int lines = 0;
    while (fgets(line, sizeof line, manifest))
        if (lines++ > 0) assert_row(line);
    fclose(manifest);
    assert_true(lines > 100);

    const char *const empty[] = {SAMPLES "npz/no_members.npz", SAMPLES "gguf/no_tensors.gguf",
                                 SAMPLES "safetensors/no_tensors.safetensors"};
    for (size_t i = 0; i < SNUG_COUNT_OF(empty); i++)
        assert_fails(snug_load(empty[i], NULL, &(snug_tensor *){NULL}), SNUG_ERROR_ARGUMENT,
                     "holds no tensors");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_of_the_manifest_gives_its_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
