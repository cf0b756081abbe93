/* PLINK genotypes, and the vectors of the nearest-neighbour benchmarks. */
#include "unit/files.h"

#include <math.h>

static void assert_matrix(const snug_file *file, int64_t rows, int64_t columns,
                          const double *expected) {
    snug_tensor *tensor;
    assert_ok(snug_file_tensor(file, NULL, &tensor));
    assert_int_equal(snug_file_entry(file, 0)->bytes, snug_tensor_bytes(tensor));
    assert_int_equal(snug_tensor_layout(tensor)->shape[0], rows);
    assert_int_equal(snug_tensor_layout(tensor)->shape[1], columns);
    for (int64_t i = 0; i < rows * columns; i++) {
        double value;
        assert_ok(snug_get_f64(tensor, (int64_t[]){i / columns, i % columns}, &value));
        assert_true(value == expected[i] || (isnan(value) && isnan(expected[i])));
    }
    snug_tensor_release(tensor);
}

/* ---- PLINK --------------------------------------------------------------------------------- */

static const char samples[] = "f ann 0 0 2 -9\r\nf\tbob\t0\t0\t1\t-9\r\n\r\n  g  cy 0 0 0 1\n"
                              "g di 0 0 0 1\nh ed 0 0 0 1";
static const char variants[] = "1\trs1\t0\t10\tA\tG\nX\trs2\t0\t20\tC\tT\n";
static const double genotypes[] = {2, 0, NAN, 0, 1, 2, 0, 1, 1, NAN};
static const blob by_variant = {{0x6C, 0x1B, 1, 0xE4, 0x02, 0x8F, 0x01}, 7};
static const blob by_sample = {{0x6C, 0x1B, 0, 0x0C, 0x0D, 0x02, 0x0B, 0x06}, 8};

static void assert_genotypes(const char *name, const blob *bed) {
    snug_file *file;
    assert_ok(snug_file_open(write_blob(name, bed).text, NULL, &file));
    assert_string_equal(snug_file_entry(file, 0)->type_name, "u2");
    assert_matrix(file, 5, 2, genotypes);
    assert_string_equal(snug_file_label(file, 0, 0, 1), "bob");
    assert_string_equal(snug_file_label(file, 0, 0, 4), "ed");
    assert_string_equal(snug_file_label(file, 0, 1, 1), "rs2");
    assert_null(snug_file_label(file, 0, 1, 2));
    assert_null(snug_file_label(file, 0, 0, -1));
    assert_null(snug_file_label(file, 0, 2, 0));
    assert_null(snug_file_label(file, 1, 0, 0));
    snug_file_release(file);
}

static void genotypes_count_the_first_allele(void **state) {
    (void)state;
    write_text("a.v1.fam", samples);
    blob text = {0};
    put_text(&text, variants);
    const blob bim = gzipped(&text), bed = gzipped(&by_variant);
    write_blob("a.v1.bim.gz", &bim);
    assert_genotypes("a.v1.bed", &by_variant);
    assert_genotypes("a.v1.bed", &by_sample);
    assert_genotypes("a.v1.bed.gz", &bed);

    write_text("a.v1.bim", "1 a\n1 b\n1 c\n");
    const blob like_safetensors = {{0x6C, 0x1B, 1, 0, 0, 0, 0, 0, '{'}, 9};
    assert_ok(load_everything(write_blob("a.v1.bed", &like_safetensors).text, NULL));
}

static void inconsistent_genotypes_are_refused(void **state) {
    (void)state;
    const test_path path = write_blob("b.bed", &by_variant);
    assert_fails(load_everything(path.text, NULL), SNUG_ERROR_IO, "needs its .fam file");
    write_text("b.fam", samples);
    assert_fails(load_everything(path.text, NULL), SNUG_ERROR_IO, "needs its .bim file");
    write_text("b.bim", "1 rs1\n\n2\n");
    assert_fails(load_everything(path.text, NULL), SNUG_ERROR_FORMAT, "b.bim: line 3 has no name");
    write_text("b.bim", "1 rs1\n");
    assert_fails(load_everything(path.text, NULL), SNUG_ERROR_FORMAT,
                 "7 bytes, but the 5 samples of its .fam and the 1 variants of its .bim take 5");
    write_text("b.bim", "1 rs1\n1 rs2\n1 rs3\n");
    assert_fails(load_everything(path.text, NULL), SNUG_ERROR_FORMAT, "take 9");
    write_text("b.bed", "chr1\t100\t200\n");
    assert_fails(load_everything(path.text, NULL), SNUG_ERROR_FORMAT, "as a PLINK 1 .bed");
}

/* ---- Vectors ------------------------------------------------------------------------------- */

static blob two_vectors(const void *values, size_t size, int32_t second_dimension) {
    blob file = {0};
    put_number(&file, 3, 4);
    put(&file, values, 3 * size);
    put_number(&file, second_dimension, 4);
    put(&file, (const char *)values + 3 * size, 3 * size);
    return file;
}

static void assert_vectors(const char *name, blob contents, const char *type_name) {
    snug_file *file;
    assert_ok(snug_file_open(write_blob(name, &contents).text, NULL, &file));
    assert_string_equal(snug_file_entry(file, 0)->type_name, type_name);
    assert_matrix(file, 2, 3, (double[]){1, 2, 3, 4, 5, 200});
    snug_file_release(file);
}

static const uint8_t bytes[] = {1, 2, 3, 4, 5, 200};

static void vectors_are_known_by_extension(void **state) {
    (void)state;
    const blob floats = two_vectors((float[]){1, 2, 3, 4, 5, 200}, 4, 3);
    assert_vectors("a.fvecs", floats, "f32");
    assert_vectors("a.fvecs.gz", gzipped(&floats), "f32");
    assert_vectors("a.ivecs", two_vectors((int32_t[]){1, 2, 3, 4, 5, 200}, 4, 3), "i32");
    assert_vectors("a.BVECS", two_vectors(bytes, 1, 3), "u8");

    const blob like_safetensors = {{5, 0, 0, 0, 0, 0, 0, 0, '{'}, 9};
    assert_ok(load_everything(write_blob("a.bvecs", &like_safetensors).text, NULL));
}

static void assert_vectors_refused(blob contents, const char *cause) {
    assert_fails(load_everything(write_blob("b.bvecs", &contents).text, NULL), SNUG_ERROR_FORMAT,
                 cause);
}

static void ragged_vectors_are_refused(void **state) {
    (void)state;
    assert_vectors_refused(two_vectors(bytes, 1, 2), "row 1 has dimension 2, but row 0 has 3");
    assert_vectors_refused((blob){{255, 255, 255, 255}, 4}, "row 0 has dimension -1");
    assert_vectors_refused((blob){{255, 255, 255, 127}, 8}, "row 0 is truncated");
    assert_vectors_refused((blob){{3}, 3}, "row 0 is truncated");
    blob cut = two_vectors(bytes, 1, 3);
    for (cut.size = 8; cut.size < 14; cut.size++) assert_vectors_refused(cut, "row 1 is truncated");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(genotypes_count_the_first_allele),
        cmocka_unit_test(inconsistent_genotypes_are_refused),
        cmocka_unit_test(vectors_are_known_by_extension),
        cmocka_unit_test(ragged_vectors_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
