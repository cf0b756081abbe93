/* What the tests of files share: making files byte by byte, and comparing tensors bit by bit. */
#ifndef SNUG_TESTS_FILES_H
#define SNUG_TESTS_FILES_H

#include "unit/support.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    uint8_t data[4096];
    size_t size;
} blob;

static inline void put(blob *self, const void *data, size_t size) {
    assert_true(size <= sizeof self->data - self->size);
    memcpy(self->data + self->size, data, size);
    self->size += size;
}

static inline void put_text(blob *self, const char *text) { put(self, text, strlen(text)); }
static inline void put_number(blob *self, uint64_t value, size_t size) { put(self, &value, size); }

/* Bytes 1, 2, 3 and so on. */
static inline void put_counting(blob *self, size_t size) {
    for (size_t i = 0; i < size; i++) put_number(self, i + 1, 1);
}

static inline test_path write_blob(const char *name, const blob *contents) {
    const test_path path = temporary_path(name);
    remove(path.text); /* some file systems flush a file that is truncated and rewritten */
    FILE *file = fopen(path.text, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(contents->data, 1, contents->size, file), contents->size);
    assert_int_equal(fclose(file), 0);
    return path;
}

static inline test_path write_text(const char *name, const char *text) {
    blob contents = {0};
    put_text(&contents, text);
    return write_blob(name, &contents);
}

static inline blob read_blob(const char *path) {
    snug_buffer *buffer;
    assert_ok(snug_buffer_map(path, &buffer));
    blob contents = {0};
    put(&contents, snug_buffer_data(buffer), snug_buffer_bytes(buffer));
    snug_buffer_release(buffer);
    return contents;
}

/* ---- Formats, written without snug --------------------------------------------------------- */

static inline blob make_npy(const char *dictionary, size_t data_bytes) {
    blob file = {"\x93NUMPY\1\0", 8};
    put_number(&file, strlen(dictionary), 2);
    put_text(&file, dictionary);
    put_counting(&file, data_bytes);
    return file;
}

static inline blob small_npy(void) {
    return make_npy("{'descr': '<u2', 'fortran_order': False, 'shape': (2, 3), }\n", 12);
}

static inline blob small_idx(void) {
    blob file = {{0, 0, 0x0B, 2, 0, 0, 0, 2, 0, 0, 0, 3}, 12};
    put_counting(&file, 12);
    return file;
}

enum { GGUF_U32 = 4, GGUF_STRING = 8, GGUF_ARRAY = 9 };

static inline blob start_gguf(uint64_t tensors, uint64_t pairs) {
    blob file = {"GGUF\3", 8};
    put_number(&file, tensors, 8);
    put_number(&file, pairs, 8);
    return file;
}

static inline void put_gguf_string(blob *self, const char *text) {
    put_number(self, strlen(text), 8);
    put_text(self, text);
}

static inline void put_gguf_vector(blob *self, const char *name, uint32_t type, uint64_t length,
                                   uint64_t offset) {
    put_gguf_string(self, name);
    put_number(self, 1, 4);
    put_number(self, length, 8);
    put_number(self, type, 4);
    put_number(self, offset, 8);
}

/* A string, an array of strings, one q4_0 block and two f32. */
static inline blob small_gguf(void) {
    blob file = start_gguf(2, 2);
    put_gguf_string(&file, "name");
    put_number(&file, GGUF_STRING, 4);
    put_gguf_string(&file, "small");
    put_gguf_string(&file, "words");
    put_number(&file, GGUF_ARRAY, 4);
    put_number(&file, GGUF_STRING, 4);
    put_number(&file, 1, 8);
    put_gguf_string(&file, "word");
    put_gguf_vector(&file, "q", 2, 32, 0);
    put_gguf_vector(&file, "w", 0, 2, 32);
    file.size = snug_round_up((int64_t)file.size, 32);
    put_counting(&file, 40);
    return file;
}

static inline uint32_t crc_of(const blob *contents) {
    uint32_t crc = UINT32_MAX;
    for (size_t i = 0; i < contents->size; i++) {
        crc ^= contents->data[i];
        for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

/* A deflate stream of one block that is not compressed. */
static inline blob deflated(const blob *contents) {
    blob stream = {{1}, 1};
    put_number(&stream, contents->size, 2);
    put_number(&stream, ~contents->size, 2);
    put(&stream, contents->data, contents->size);
    return stream;
}

static inline blob gzipped(const blob *contents) {
    const blob stream = deflated(contents);
    blob file = {{0x1F, 0x8B, 8}, 10};
    put(&file, stream.data, stream.size);
    put_number(&file, crc_of(contents), 4);
    put_number(&file, contents->size, 4);
    return file;
}

/* A ZIP archive of one array under two names. Zeros in `lies` tell the truth. */
typedef struct {
    uint32_t crc, size;
    bool all_at_start;
} zip_lies;
enum { STORED = 0, DEFLATED = 8 };

static inline blob make_npz_of(const blob *array, const char *first, const char *second, int method,
                               zip_lies lies) {
    const blob data = method == DEFLATED ? deflated(array) : *array;
    const char *names[] = {first, second};
    blob file = {0}, directory = {0};
    for (int i = 0; i < 2; i++) {
        blob fields = {{20, 0, 0, 0, (uint8_t)method, 0, 0, 0, 0x21, 0}, 10};
        put_number(&fields, lies.crc ? lies.crc : crc_of(array), 4);
        put_number(&fields, data.size, 4);
        put_number(&fields, lies.size ? lies.size : array->size, 4);
        put_number(&fields, strlen(names[i]), 4);

        put(&directory, "PK\1\2\24\0", 6);
        put(&directory, fields.data, fields.size);
        put(&directory, (uint8_t[10]){0}, 10);
        put_number(&directory, lies.all_at_start ? 0 : file.size, 4);
        put_text(&directory, names[i]);

        put_text(&file, "PK\3\4");
        put(&file, fields.data, fields.size);
        put_text(&file, names[i]);
        put(&file, data.data, data.size);
    }
    const size_t directory_at = file.size;
    put(&file, directory.data, directory.size);
    put(&file, "PK\5\6\0\0\0\0\2\0\2\0", 12);
    put_number(&file, directory.size, 4);
    put_number(&file, directory_at, 6);
    return file;
}

static inline blob make_npz(const char *first, const char *second, int method, zip_lies lies) {
    const blob array = small_npy();
    return make_npz_of(&array, first, second, method, lies);
}

/* ---- Tensors ------------------------------------------------------------------------------- */

static inline uint32_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

/* Every bit is random, including the unused ones of the last byte. */
static inline snug_tensor *random_tensor(snug_type type, int rank, const int64_t *shape) {
    static uint64_t state = 1;
    snug_tensor *tensor;
    assert_ok(snug_tensor_new(NULL, type, rank, shape, &tensor));
    const snug_buffer *buffer = snug_tensor_buffer(tensor);
    uint8_t *data = snug_buffer_data(buffer);
    for (int64_t i = 0; i < snug_buffer_bytes(buffer); i++) data[i] = (uint8_t)next_random(&state);
    return tensor;
}

/* The code of an element, counted in row-major order, worked out from the layout alone. */
static inline uint64_t code_at(const snug_tensor *tensor, int64_t element) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    const uint8_t *data = snug_buffer_data(snug_tensor_buffer(tensor));
    int64_t at = layout->offset_bits;
    for (int axis = layout->rank - 1; axis >= 0; element /= layout->shape[axis--])
        at += element % layout->shape[axis] * layout->strides_bits[axis];
    const int bits = snug_type_describe(layout->type)->bits;
    uint64_t code = 0;
    for (int bit = 0; bit < bits; bit++, at++)
        code |= (uint64_t)(data[at / 8] >> at % 8 & 1) << bit;
    return layout->big_endian ? __builtin_bswap64(code) >> (64 - bits) : code;
}

static inline void assert_same_codes(const snug_tensor *actual, const snug_tensor *expected) {
    assert_int_equal(!actual, !expected);
    if (!actual || !expected) return;
    const snug_layout *a = snug_tensor_layout(actual), *b = snug_tensor_layout(expected);
    assert_int_equal(a->type, b->type);
    assert_int_equal(a->rank, b->rank);
    assert_memory_equal(a->shape, b->shape, a->rank * sizeof *a->shape);
    for (int64_t i = 0; i < snug_tensor_count(actual); i++)
        if (code_at(actual, i) != code_at(expected, i)) fail_msg("code %lld differs", (long long)i);
}

/* A u3 matrix whose mapping has a table, scales, offsets, a missing code and a fill value. */
static inline snug_tensor *mapped_tensor(void) {
    snug_tensor *codes = random_tensor(SNUG_UINT(3), 2, (int64_t[]){5, 7});
    snug_tensor *table = random_tensor(SNUG_I8, 1, (int64_t[]){8});
    snug_tensor *scale = random_tensor(SNUG_UINT(5), 2, (int64_t[]){3, 2});
    snug_tensor *offset = random_tensor(SNUG_I16, 2, (int64_t[]){3, 1});
    const snug_mapping mapping = {.table = table,
                                  .scale = scale,
                                  .offset = offset,
                                  .group = {2, 4},
                                  .has_missing = true,
                                  .missing_code = 6,
                                  .has_fill = true,
                                  .fill = 0.1};
    snug_tensor *mapped;
    assert_ok(snug_map(codes, &mapping, &mapped));
    snug_tensor_release(codes);
    snug_tensor_release(table);
    snug_tensor_release(scale);
    snug_tensor_release(offset);
    return mapped;
}

/* Opens a file and takes every tensor that has no problem. Returns the first failure. */
static inline snug_status load_everything(const char *path, const snug_open_options *options) {
    snug_file *file;
    snug_status status = snug_file_open(path, options, &file);
    for (int64_t i = 0; status == SNUG_OK && i < snug_file_count(file); i++) {
        const snug_entry *entry = snug_file_entry(file, i);
        if (entry->problem) continue;
        snug_tensor *tensor, *values = NULL;
        status = snug_file_tensor(file, entry->name, &tensor);
        if (status == SNUG_OK) status = snug_convert(tensor, SNUG_F64, NULL, &values);
        snug_tensor_release(values);
        snug_tensor_release(tensor);
    }
    snug_file_release(file);
    return status;
}

#endif
