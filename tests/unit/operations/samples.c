/* A small file of each format that snug reads. */
#include "unit/files.h"
#include "unit/operations/tables.h"

#include <stdlib.h>

#define MESH(format)                                                                               \
    "ply\nformat " format " 1.0\ncomment c\nelement vertex 2\nproperty short x\n"                  \
    "property short y\nproperty uchar w\nelement face 2\n"                                         \
    "property list uchar uchar vertex_indices\nend_header\n"

static const char *const texts[][2] = {
    {"labelled.csv", "# weights\nname,\"a, b\",c\nfirst,1.5,NA\n\"second\",2,3\n"},
    {"plain.tsv", "1\t2\n3\t4\n"},
    {"binary.ply", MESH("binary_big_endian") "\1\2\3\4\5\6\7\10\11\12\1\1\2\1\1"},
    {"ascii.ply", MESH("ascii") "258 772 5\n1543 2057 10\n1 1\n2 1 1\n"},
    {"tum", "1.5 1 2 3 0 0 0 1\n2.5 4 5 6 0 0 1 0\n"},
    {"kitti", "1 0 0 4 0 1 0 5 0 0 1 6\n"},
    {"euroc", "#time,x,y,z,w,x,y,z\n1500,1,2,3,1,0,0,0\n"},
    {"small.bed", "\x6c\x1b\1\x0e\x04"},
    {"small.fam", "f first 0 0 1 -9\nf second 0 0 2 -9\n"},
    {"small.bim", "1 rs1 0 10 A C\n1 rs2 0 20 G T\n"},
};

static void write_vectors(const char *name, size_t element_bytes) {
    blob file = {0};
    put_number(&file, 3, 4);
    put_counting(&file, 3 * element_bytes);
    write_blob(name, &file);
}

static void write_arrays(void) {
    const blob array = small_npy();
    const blob records = make_npy(
        "{'descr': [('x', '<u2'), ('y', '>i2', (2,))], 'fortran_order': False, 'shape': (2,), }\n",
        12);
    const struct {
        const char *name;
        blob contents;
    } files[] = {
        {"small.npy", array},
        {"records.npy", records},
        {"small.npy.gz", gzipped(&array)},
        {"stored.npz", make_npz("a.npy", "b.npy", STORED, (zip_lies){0})},
        {"deflated.npz", make_npz("a.npy", "b.npy", DEFLATED, (zip_lies){0})},
        {"records.npz", make_npz_of(&records, "records.npy", "more.npy", DEFLATED, (zip_lies){0})},
        {"small.idx", small_idx()},
        {"small.gguf", small_gguf()},
    };
    for (size_t i = 0; i < SNUG_COUNT_OF(files); i++) write_blob(files[i].name, &files[i].contents);
}

void write_sample_files(void) {
    static bool are_there;
    if (are_there) return;
    are_there = true;
    /* libzip calls mktime. Without a TZ, glibc then allocates under a lock that TSan cannot see. */
    setenv("TZ", "UTC0", 1);
    for (size_t i = 0; i < SNUG_COUNT_OF(texts); i++) write_text(texts[i][0], texts[i][1]);
    write_vectors("small.fvecs", 4);
    write_vectors("small.ivecs", 4);
    write_vectors("small.bvecs", 1);
    write_arrays();
    snug_tensor *mapped = mapped_tensor();
    assert_ok(snug_save(temporary_path("mapped.safetensors").text, mapped));
    snug_tensor_release(mapped);
}
