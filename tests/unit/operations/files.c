/* Every format, read and written. An outcome is the bytes of the file that was written, so it shows
 * a lost label as it does a wrong value. */
#include "unit/operations/tables.h"

#include <stdatomic.h>
#include <stdio.h>

enum { MOST_MEMBERS = 8 };

/* No two calls give the same path, on any thread. */
static test_path new_path(const char *extension) {
    static atomic_int serial;
    char name[64];
    snprintf(name, sizeof name, "saved-%d.%s", serial++, extension);
    return temporary_path(name);
}

static snug_status take_bytes(const char *path, outcome *out) {
    snug_buffer *buffer;
    snug_status status = snug_buffer_map(path, &buffer);
    remove(path);
    const snug_layout layout = {
        .type = SNUG_U8, .rank = 1, .shape = {snug_buffer_bytes(buffer)}, .strides_bits = {8}};
    if (status == SNUG_OK) status = snug_tensor_view(buffer, &layout, out->tensors);
    snug_buffer_release(buffer);
    return status;
}

static snug_status save(const char *extension, int64_t count, const snug_member *members,
                        snug_save_options options, outcome *out) {
    const test_path path = new_path(extension);
    SNUG_TRY(snug_save_all(path.text, count, members, &options));
    return take_bytes(path.text, out);
}

/* Saves every entry that is not part of another. */
static snug_status copy(const snug_file *file, const char *extension, outcome *out) {
    snug_member members[MOST_MEMBERS];
    int64_t count = 0;
    snug_status status = SNUG_OK;
    for (int64_t i = 0; status == SNUG_OK && i < snug_file_count(file); i++) {
        const snug_entry *entry = snug_file_entry(file, i);
        if (entry->part_of) continue;
        snug_tensor *tensor;
        status = snug_file_tensor(file, entry->name, &tensor);
        if (status == SNUG_OK) status = snug_tensor_check_file(tensor);
        members[count++] = (snug_member){.name = entry->name, .tensor = tensor};
    }
    if (status == SNUG_OK)
        status = save(extension, count, members, (snug_save_options){.metadata_from = file}, out);
    while (count > 0) snug_tensor_release((snug_tensor *)members[--count].tensor);
    return status;
}

static snug_status open_and_copy(const char *name, snug_open_options options, const char *extension,
                                 outcome *out) {
    snug_file *file;
    SNUG_TRY(snug_file_open(temporary_path(name).text, &options, &file));
    const snug_status status = copy(file, extension, out);
    snug_file_release(file);
    return status;
}

#define COPY(name, sample, extension, ...)                                                         \
    OPERATION(name) {                                                                              \
        return open_and_copy(sample, (snug_open_options){__VA_ARGS__}, extension, out);            \
    }

COPY(npy, "small.npy", "npz", .run = run)
COPY(records, "records.npy", "safetensors", .run = run)
COPY(gzipped, "small.npy.gz", "npy", .run = run)
COPY(stored_npz, "stored.npz", "safetensors", .run = run)
COPY(deflated_npz, "deflated.npz", "npz", .run = run)
COPY(idx, "small.idx", "csv", .run = run)
COPY(gguf, "small.gguf", "gguf", .run = run)
COPY(gguf_metadata, "small.gguf", "safetensors", .run = run)
COPY(safetensors, "mapped.safetensors", "safetensors", .run = run)
COPY(fvecs, "small.fvecs", "gguf", .defer_checks = true)
COPY(ivecs, "small.ivecs", "tsv", .run = run)
COPY(bvecs, "small.bvecs", "ply", .run = run)
COPY(plink, "small.bed", "safetensors", .run = run)
COPY(csv, "labelled.csv", "tsv", .run = run)
COPY(tsv, "plain.tsv", "npy", .run = run)
COPY(binary_ply, "binary.ply", "ply", .run = run)
COPY(ascii_ply, "ascii.ply", "ply", .run = run)
COPY(tum, "tum", "npz", .trajectory = SNUG_TUM)
COPY(kitti, "kitti", "safetensors", .trajectory = SNUG_KITTI)
COPY(euroc, "euroc", "gguf", .trajectory = SNUG_EUROC)

/* The fields of its member share one inflated copy, which the first to be taken makes. */
OPERATION(shared_field) { return snug_file_tensor(in->archive, "records.y", out->tensors); }
OPERATION(shared_file) { return copy(in->archive, "npz", out); }

OPERATION(save_and_load) {
    const test_path path = new_path("npy");
    SNUG_TRY(snug_save(path.text, in->queries));
    const snug_status status = snug_load(path.text, NULL, out->tensors);
    remove(path.text);
    return status;
}

OPERATION(save_quantized) {
    const snug_member member = {
        .tensor = in->queries, .type = SNUG_U4, .quantize = &(snug_quantize_options){.group = {1}}};
    return save("safetensors", 1, &member, (snug_save_options){.run = run}, out);
}

OPERATION(save_blocks) {
    const snug_member member = {.tensor = in->wide_queries, .type = SNUG_Q8_0};
    return save("gguf", 1, &member, (snug_save_options){.run = run}, out);
}

OPERATION(save_ascii_ply) {
    const snug_save_options options = {.run = run, .ply_encoding = SNUG_PLY_ASCII};
    return save("ply", 1, &(snug_member){.tensor = in->points}, options, out);
}

const operation file_operations[] = {
    {"small.npy to npz", npy, false},
    {"records.npy to safetensors", records, false},
    {"small.npy.gz to npy", gzipped, false},
    {"stored.npz to safetensors", stored_npz, false},
    {"deflated.npz to npz", deflated_npz, false},
    {"small.idx to csv", idx, false},
    {"small.gguf to gguf", gguf, false},
    {"small.gguf to safetensors", gguf_metadata, false},
    {"mapped.safetensors to safetensors", safetensors, false},
    {"small.fvecs to gguf", fvecs, false},
    {"small.ivecs to tsv", ivecs, false},
    {"small.bvecs to ply", bvecs, false},
    {"small.bed to safetensors", plink, false},
    {"labelled.csv to tsv", csv, false},
    {"plain.tsv to npy", tsv, false},
    {"binary.ply to ply", binary_ply, false},
    {"ascii.ply to ply", ascii_ply, false},
    {"tum to npz", tum, false},
    {"kitti to safetensors", kitti, false},
    {"euroc to gguf", euroc, false},
    {"a field of a shared file", shared_field, false},
    {"a shared file to npz", shared_file, false},
    {"save and load", save_and_load, false},
    {"save quantized", save_quantized, true},
    {"save blocks", save_blocks, true},
    {"save ASCII PLY", save_ascii_ply, true},
    {0},
};
