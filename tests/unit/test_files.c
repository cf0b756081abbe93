/* Good files: what is saved comes back bit for bit, and other programs' files read correctly. */
#include "unit/files.h"

#include "io/inflate.h"

#include <math.h>

static const char *const outputs[] = {"a.safetensors", "a.npy", "a.npz", "a.gguf"};

static void assert_same_mapping(const snug_mapping *actual, const snug_mapping *expected) {
    assert_int_equal(!actual, !expected);
    if (!actual || !expected) return;
    assert_int_equal(actual->type, expected->type);
    assert_int_equal(actual->normalized, expected->normalized);
    assert_same_codes(actual->table, expected->table);
    assert_same_codes(actual->scale, expected->scale);
    assert_same_codes(actual->offset, expected->offset);
    assert_memory_equal(actual->group, expected->group, sizeof actual->group);
    assert_memory_equal(actual->phase, expected->phase, sizeof actual->phase);
    assert_memory_equal(actual->step, expected->step, sizeof actual->step);
    assert_int_equal(actual->has_missing, expected->has_missing);
    assert_int_equal(actual->missing_code, expected->missing_code);
    assert_int_equal(actual->has_fill, expected->has_fill);
    assert_memory_equal(&actual->fill, &expected->fill, sizeof actual->fill);
}

static void assert_holds(const snug_file *file, int64_t position, const char *name,
                         const snug_tensor *expected) {
    const snug_entry *entry = snug_file_entry(file, position);
    const snug_layout *layout = snug_tensor_layout(expected);
    assert_string_equal(entry->name, name);
    assert_string_equal(entry->type_name, snug_type_describe(layout->type)->name);
    assert_memory_equal(entry->shape, layout->shape, layout->rank * sizeof *layout->shape);
    assert_int_equal(entry->has_mapping, snug_tensor_mapping(expected) != NULL);

    snug_tensor *loaded;
    assert_ok(snug_file_tensor(file, name, &loaded));
    assert_int_equal(entry->bytes, snug_tensor_bytes(loaded));
    assert_true(snug_tensor_is_read_only(loaded));
    assert_same_codes(loaded, expected);
    assert_same_mapping(snug_tensor_mapping(loaded), snug_tensor_mapping(expected));
    snug_tensor_release(loaded);
}

static void assert_round_trip(const char *name, const snug_tensor *tensor) {
    const test_path path = temporary_path(name);
    assert_ok(snug_save(path.text, tensor));
    snug_file *file;
    assert_ok(snug_file_open(path.text, NULL, &file));
    assert_int_equal(snug_file_count(file), 1);
    assert_holds(file, 0, strstr(name, ".npy") ? "" : "tensor", tensor);
    snug_file_release(file);
}

static bool can_hold(const char *output, const snug_tensor *tensor) {
    if (strstr(output, ".safetensors")) return true;
    const snug_layout *layout = snug_tensor_layout(tensor);
    const bool is_gguf = strstr(output, ".gguf");
    const char *types = is_gguf ? " i8 i16 i32 i64 f16 bf16 f32 f64 "
                                : " bool u8 u16 u32 u64 i8 i16 i32 i64 f16 f32 f64 ";
    char word[16];
    snprintf(word, sizeof word, " %s ", snug_type_describe(layout->type)->name);
    return strstr(types, word) && !snug_tensor_mapping(tensor) && !(is_gguf && layout->rank > 4);
}

static void try_every_format(const snug_tensor *tensor) {
    for (size_t i = 0; i < SNUG_COUNT_OF(outputs); i++) {
        if (can_hold(outputs[i], tensor))
            assert_round_trip(outputs[i], tensor);
        else
            assert_fails(snug_save(temporary_path(outputs[i]).text, tensor), SNUG_ERROR_UNSUPPORTED,
                         ".safetensors can");
    }
}

/* Transposed, reversed and stepped, and either big-endian or starting inside a byte. */
static snug_tensor *awkward_view(snug_type type, int64_t rows, int64_t columns) {
    const int64_t bits = snug_type_describe(type)->bits;
    snug_tensor *all = random_tensor(type, 1, (int64_t[]){2 * rows * columns + 8});
    const bool swapped = bits > 8 && bits % 8 == 0;
    const snug_layout layout = {.type = type,
                                .rank = 2,
                                .shape = {rows, columns},
                                .strides_bits = {-2 * bits, 2 * rows * bits},
                                .offset_bits = 2 * (rows - 1) * bits + (swapped ? 8 : 3),
                                .big_endian = swapped};
    snug_tensor *view;
    assert_ok(snug_tensor_view(snug_tensor_buffer(all), &layout, &view));
    snug_tensor_release(all);
    return view;
}

static void every_type_round_trips_from_any_view(void **state) {
    (void)state;
    for (snug_type type = 1; type < SNUG_TYPE_LIMIT; type++) {
        if (!snug_type_describe(type) || snug_type_describe(type)->block_length > 1) continue;
        snug_tensor *tensors[] = {random_tensor(type, 3, (int64_t[]){3, 1, 7}),
                                  random_tensor(type, 2, (int64_t[]){4, 3}),
                                  awkward_view(type, 5, 3)};
        for (size_t i = 0; i < SNUG_COUNT_OF(tensors); i++) {
            try_every_format(tensors[i]);
            snug_tensor_release(tensors[i]);
        }
    }
}

/* The file must hold the last block of each row of `all`, from the last row to the first. */
static void assert_saves_last_blocks(const char *name, const snug_tensor *all,
                                     const snug_tensor *view) {
    const snug_layout *layout = snug_tensor_layout(all);
    const int64_t rows = layout->shape[0], size = snug_type_describe(layout->type)->bits / 8;
    snug_tensor *loaded;
    assert_ok(snug_save(temporary_path(name).text, view));
    assert_ok(snug_load(temporary_path(name).text, NULL, &loaded));
    assert_int_equal(snug_tensor_layout(loaded)->type, layout->type);
    assert_int_equal(snug_tensor_bytes(loaded), rows * size);
    const uint8_t *saved = snug_tensor_data(loaded), *original = snug_tensor_data(all);
    for (int64_t row = 0; row < rows; row++)
        assert_memory_equal(saved + row * size, original + (2 * (rows - row) - 1) * size, size);
    snug_tensor_release(loaded);
}

static void blocks_are_saved_without_encoding_them_again(void **state) {
    (void)state;
    for (snug_type type = SNUG_Q8_0; type <= SNUG_Q6_K; type++) {
        const int64_t length = snug_type_describe(type)->block_length;
        snug_tensor *views[4] = {random_tensor(type, 2, (int64_t[]){4200, 2 * length})};
        assert_ok(snug_slice(views[0], 1, length, length, 1, &views[1]));
        assert_ok(snug_reverse(views[1], 0, &views[2]));
        assert_saves_last_blocks("a.safetensors", views[0], views[2]);
        assert_saves_last_blocks("a.gguf", views[0], views[2]);
        assert_ok(snug_transpose(views[0], NULL, &views[3]));
        assert_fails(snug_save(temporary_path("a.gguf").text, views[3]), SNUG_ERROR_UNSUPPORTED,
                     "these run along axis 0");
        for (size_t i = 0; i < SNUG_COUNT_OF(views); i++) snug_tensor_release(views[i]);
    }
}

static void odd_shapes_round_trip(void **state) {
    (void)state;
    const int64_t shape[SNUG_MAX_RANK] = {2, 1, 1, 3, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1, 2};
    for (snug_type type = SNUG_I4; type <= SNUG_I8; type += 4) {
        snug_tensor *tensors[] = {random_tensor(type, 0, shape), random_tensor(type, 1, shape),
                                  random_tensor(type, SNUG_MAX_RANK, shape),
                                  random_tensor(type, 3, (int64_t[]){3, 0, 2})};
        for (size_t i = 0; i < SNUG_COUNT_OF(tensors); i++) {
            try_every_format(tensors[i]);
            snug_tensor_release(tensors[i]);
        }
    }
}

static void views_larger_than_a_chunk_round_trip(void **state) {
    (void)state;
    snug_tensor *tensors[] = {
        awkward_view(SNUG_UINT(3), 1031, 1033), awkward_view(SNUG_U1, 2, 1100003),
        random_tensor(SNUG_UINT(3), 1, (int64_t[]){1100003}), awkward_view(SNUG_U8, 1031, 1033)};
    for (size_t i = 0; i < SNUG_COUNT_OF(tensors); i++) {
        assert_round_trip(i < 3 ? "a.safetensors" : "a.npz", tensors[i]);
        snug_tensor_release(tensors[i]);
    }
}

static void unused_bits_are_written_as_zero(void **state) {
    (void)state;
    snug_tensor *tensor;
    assert_ok(snug_tensor_wrap_const("\xff\xff", SNUG_UINT(3), 1, (int64_t[]){3}, &tensor));
    const test_path path = temporary_path("a.safetensors");
    assert_ok(snug_save(path.text, tensor));
    const blob saved = read_blob(path.text);
    assert_memory_equal(saved.data + saved.size - 2, "\xff\x01", 2);
    snug_tensor_release(tensor);
}

static void mappings_round_trip_through_views(void **state) {
    (void)state;
    snug_tensor *views[5] = {mapped_tensor()};
    assert_ok(snug_transpose(views[0], NULL, &views[1]));
    assert_ok(snug_slice(views[0], 1, 1, 3, 2, &views[2]));
    assert_ok(snug_reverse(views[0], 1, &views[3]));
    assert_ok(snug_slice(views[0], 0, 1, 0, 1, &views[4]));
    for (size_t i = 0; i < SNUG_COUNT_OF(views); i++) {
        try_every_format(views[i]);
        snug_tensor_release(views[i]);
    }
}

static void mappings_keep_all_64_bits(void **state) {
    (void)state;
    const int64_t huge = (INT64_C(1) << 55) + 1;
    snug_tensor *codes = random_tensor(SNUG_U64, 1, (int64_t[]){2});
    snug_tensor *scale = random_tensor(SNUG_F64, 1, (int64_t[]){2});
    const double fills[] = {INFINITY, -INFINITY, nan("1954"), -0.0, 5e-324};
    for (size_t i = 0; i < SNUG_COUNT_OF(fills); i++) {
        const snug_mapping mapping = {.type = SNUG_F64,
                                      .normalized = i % 2,
                                      .scale = scale,
                                      .group = {huge + 2},
                                      .phase = {huge},
                                      .step = {huge - 2},
                                      .has_missing = true,
                                      .missing_code = UINT64_MAX - i,
                                      .has_fill = true,
                                      .fill = fills[i]};
        snug_tensor *mapped;
        assert_ok(snug_map(codes, &mapping, &mapped));
        try_every_format(mapped);
        snug_tensor_release(mapped);
    }
    snug_tensor_release(codes);
    snug_tensor_release(scale);
}

static void names_keep_their_order_and_never_collide_with_parts(void **state) {
    (void)state;
    snug_tensor *mapped = mapped_tensor(), *plain = random_tensor(SNUG_F64, 1, (int64_t[]){3});
    const snug_member members[] = {{.name = "w", .tensor = mapped},
                                   {.name = "snug.w.codes", .tensor = plain},
                                   {.name = "snug1.w.scale", .tensor = plain},
                                   {.name = "w.codes", .tensor = mapped},
                                   {.name = "q\"\\u0000\n{ö😀{", .tensor = mapped},
                                   {.name = "a", .tensor = plain}};
    const test_path path = temporary_path("a.safetensors");
    assert_ok(snug_save_all(path.text, SNUG_COUNT_OF(members), members, NULL));
    snug_file *file;
    assert_ok(snug_file_open(path.text, NULL, &file));
    assert_int_equal(snug_file_count(file), SNUG_COUNT_OF(members));
    for (size_t i = 0; i < SNUG_COUNT_OF(members); i++)
        assert_holds(file, i, members[i].name, members[i].tensor);
    assert_null(snug_file_entry(file, SNUG_COUNT_OF(members)));
    snug_file_release(file);
    snug_tensor_release(mapped);
    snug_tensor_release(plain);
}

static void archives_hold_no_tensors_or_very_many(void **state) {
    (void)state;
    enum { MANY = 70000 }; /* more than ZIP can count without zip64 */
    static char names[MANY][8];
    static snug_member members[MANY];
    snug_tensor *tensor = random_tensor(SNUG_I8, 1, (int64_t[]){3}), *loaded;
    for (int i = 0; i < MANY; i++) {
        snprintf(names[i], sizeof names[i], "t%d", i);
        members[i] = (snug_member){.name = names[i], .tensor = tensor};
    }
    for (size_t format = 0; format < SNUG_COUNT_OF(outputs); format++) {
        if (strstr(outputs[format], ".npy")) continue;
        const test_path path = temporary_path(outputs[format]);
        assert_ok(snug_save_all(path.text, 0, NULL, NULL));
        assert_fails(snug_load(path.text, NULL, &loaded), SNUG_ERROR_ARGUMENT, "holds no tensors");

        snug_file *file;
        assert_ok(snug_save_all(path.text, MANY, members, NULL));
        assert_ok(snug_file_open(path.text, NULL, &file));
        for (int i = 0; i < MANY; i += 99) assert_holds(file, i, names[i], tensor);
        assert_fails(snug_file_tensor(file, NULL, &loaded), SNUG_ERROR_ARGUMENT,
                     "name one of its 70000 tensors; it holds 't0', 't1',");
        assert_fails(snug_file_tensor(file, "u", &loaded), SNUG_ERROR_ARGUMENT,
                     "'t9' and 69990 more");
        snug_file_release(file);
    }
    snug_tensor_release(tensor);
}

static void uncompressed_data_is_mapped_and_outlives_its_file(void **state) {
    (void)state;
    static const char text[] = "mapped, not copied";
    snug_tensor *tensor;
    assert_ok(snug_tensor_wrap_const(text, SNUG_I8, 1, (int64_t[]){sizeof text}, &tensor));
    for (size_t i = 0; i < SNUG_COUNT_OF(outputs); i++) {
        const test_path path = temporary_path(outputs[i]);
        snug_tensor *loaded;
        assert_ok(snug_save(path.text, tensor));
        assert_ok(snug_load(path.text, NULL, &loaded));
        FILE *file = fopen(path.text, "r+b");
        assert_non_null(file);
        assert_int_equal(fseek(file, snug_tensor_layout(loaded)->offset_bits / 8, SEEK_SET), 0);
        assert_int_equal(fputc('M', file), 'M');
        assert_int_equal(fclose(file), 0);
        assert_string_equal(snug_tensor_data(loaded), "Mapped, not copied");
        snug_tensor_release(loaded);
    }
    snug_tensor_release(tensor);
}

static void assert_last_value(const char *name, const blob *contents, int64_t expected) {
    snug_tensor *tensor;
    int64_t value;
    assert_ok(snug_load(write_blob("no-extension", contents).text, name, &tensor));
    assert_ok(snug_get_i64(tensor, (int64_t[]){1, 2}, &value));
    assert_int_equal(value, expected);
    snug_tensor_release(tensor);
}

static void inputs_are_recognised_by_content(void **state) {
    (void)state;
    const blob files[] = {small_idx(), small_npy(),
                          make_npy("{\"shape\":(2L,3L),'fortran_order':True,'descr':'>u2'}", 12),
                          make_npz("a.npy", "b.npy", STORED, (zip_lies){0}),
                          make_npz("a.npy", "b.npy", DEFLATED, (zip_lies){0})};
    const int64_t values[] = {0x0B0C, 0x0C0B, 0x0B0C, 0x0C0B, 0x0C0B};
    for (size_t i = 0; i < SNUG_COUNT_OF(files); i++) {
        const char *name = i < 3 ? NULL : "b";
        assert_last_value(name, &files[i], values[i]);

        blob head = {0}, tail = {0};
        put(&head, files[i].data, 3);
        put(&tail, files[i].data + 3, files[i].size - 3);
        blob members = gzipped(&head);
        const blob second = gzipped(&tail);
        put(&members, second.data, second.size);
        put_number(&members, 0, 5); /* padding, as on a tape */
        assert_last_value(name, &members, values[i]);
    }
}

static void inflating_stops_at_its_limit_and_counts_as_live(void **state) {
    (void)state;
    const blob array = small_npy(), file = gzipped(&array);
    const snug_inflation job = {
        .input = {file.data, (int64_t)file.size}, .is_gzip = true, .limit_bytes = 20};
    snug_buffer *buffer;
    const int64_t live_bytes = snug_device_live_bytes(NULL);
    assert_ok(snug_inflate(&job, &buffer));
    assert_int_equal(snug_device_live_bytes(NULL), live_bytes + 20);
    assert_int_equal(snug_buffer_bytes(buffer), 20);
    assert_memory_equal(snug_buffer_data(buffer), array.data, 20);
    snug_buffer_release(buffer);
    assert_int_equal(snug_device_live_bytes(NULL), live_bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_round_trips_from_any_view),
        cmocka_unit_test(blocks_are_saved_without_encoding_them_again),
        cmocka_unit_test(odd_shapes_round_trip),
        cmocka_unit_test(views_larger_than_a_chunk_round_trip),
        cmocka_unit_test(unused_bits_are_written_as_zero),
        cmocka_unit_test(mappings_round_trip_through_views),
        cmocka_unit_test(mappings_keep_all_64_bits),
        cmocka_unit_test(names_keep_their_order_and_never_collide_with_parts),
        cmocka_unit_test(archives_hold_no_tensors_or_very_many),
        cmocka_unit_test(uncompressed_data_is_mapped_and_outlives_its_file),
        cmocka_unit_test(inputs_are_recognised_by_content),
        cmocka_unit_test(inflating_stops_at_its_limit_and_counts_as_live),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
