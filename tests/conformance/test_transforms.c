/* Geometry in batches: values against long double formulas, and then every way of storing them. */
#include "transforms.h"

/* ---- Values ---- */

static void check_values_of(const geometry_problem *asked, const snug_tensor *result) {
    const sample actual = inspect(result);
    const snug_layout shape = result_layout(asked);
    check_shape(result, shape.rank, shape.shape);
    CHECK(actual.layout.type == asked->compute);
    const exact *expected = solve_geometry(asked),
                epsilon = asked->compute == SNUG_F32 ? FLT_EPSILON : DBL_EPSILON;
    const int64_t size = (int64_t)asked->result.rows * asked->result.columns;
    for (int64_t first = 0; first < actual.count; first += size) {
        exact largest = 1, error = 0, negated_error = 0;
        for (int64_t i = first; i < first + size; i++) {
            largest = fmaxl(largest, fabsl(expected[i]));
            error += fabsl(value_at(&actual, i) - expected[i]);
            negated_error += fabsl(value_at(&actual, i) + expected[i]);
        }
        if (asked->kind == TO_QUATERNIONS && negated_error < error) {
            CHECK(fabsl(expected[first + 3]) < 1e-6); /* a half turn has two with w = 0 */
            error = negated_error;
        }
        if (!(error <= 64 * size * epsilon * largest))
            FAIL("item %" PRId64 " starts with %.17Lg, expected %.17Lg, and is off by %Lg in all",
                 first / size, value_at(&actual, first), expected[first], error);
    }
}

static snug_tensor *solved(const geometry_problem *asked, snug_transform_options options) {
    return MAKE(give_result, asked, options);
}

static void transform_any_operands(void) {
    const geometry_problem asked = random_geometry((problem_kind)(trial() % PROBLEM_KINDS));
    check_values_of(&asked, solved(&asked, (snug_transform_options){.run = test_run()}));
}

static void transform_gives_the_bits_of_the_cpu(void) {
    geometry_problem asked = random_geometry((problem_kind)(trial() % PROBLEM_KINDS));
    const snug_tensor *result = solved(&asked, (snug_transform_options){.run = test_run()});
    /* The same values, the other way round in memory, which no fast path takes. */
    for (int i = 0; i < asked.operand_count; i++) {
        const snug_convert_options convert = {0};
        const snug_tensor *turned = MAKE(snug_transpose, on_host(asked.operands[i].tensor), NULL);
        asked.operands[i].tensor =
            MAKE(snug_transpose, MAKE(snug_convert, turned, asked.compute, &convert), NULL);
    }
    const sample expected = inspect(solved(&asked, (snug_transform_options){.run.threads = 1}));
    check_converted(values_of(&expected), (sample[]){inspect(result)}, &(snug_convert_options){0});
}

/* ---- Targets ---- */

static void check_stored(const sample *target, const exact *values, snug_report *report) {
    if (target->meaning)
        check_encoded(target, values);
    else
        check_converted(values, target, &(snug_convert_options){.report = report});
}

static void transform_into_any_target(void) {
    const geometry_problem asked = random_geometry((problem_kind)(trial() % PROBLEM_KINDS));
    snug_report report, of_copy;
    snug_transform_options options = {.run = test_run(), .report = &report};
    const sample result = inspect(solved(&asked, options));
    const sample target = random_geometry_target(&result.layout);
    const uint8_t *before = snapshot(&target);
    OK(snug_convert_into(result.tensor, target.tensor,
                         &(snug_convert_options){.run = test_run(), .report = &of_copy}));
    const uint8_t *copied = snapshot(&target);
    memcpy(target.bytes, before, target.byte_count);
    if (of_copy.clipped > 0) {
        GIVES(SNUG_ERROR_VALUE, store_result(&asked, options, target.tensor));
        SAYS("clipped");
        CHECK(memcmp(target.bytes, before, target.byte_count) == 0);
        options.allow_clipping = true;
    }
    options.allow_partial = one_in(2);
    OK(store_result(&asked, options, target.tensor));
    CHECK(report.clipped == of_copy.clipped &&
          memcmp(target.bytes, copied, target.byte_count) == 0);
    check_stored(&target, values_of(&result), &report);
    check_guards(&target, before);
}

static void transform_to_a_named_type(void) {
    const geometry_problem asked = random_geometry((problem_kind)(trial() % PROBLEM_KINDS));
    snug_report report;
    snug_transform_options options = {.run = test_run(), .report = &report};
    const sample wide = inspect(solved(&asked, options));
    options.type = random_type();
    const sample narrow = inspect(solved(&asked, options));
    CHECK(narrow.layout.type == options.type);
    check_stored(&narrow, values_of(&wide), &report);
}

/* The target is an operand, or an operand backwards. */
static void transform_over_an_operand(void) {
    const geometry_problem asked = random_geometry((problem_kind)(trial() % PROBLEM_KINDS));
    const snug_transform_options options = {.run = test_run(), .allow_clipping = true};
    const sample result = inspect(solved(&asked, options));
    for (int i = 0; i < asked.operand_count; i++) {
        const sample *operand = &asked.operands[i];
        if (operand->layout.rank != result.layout.rank ||
            memcmp(operand->layout.shape, result.layout.shape, sizeof result.layout.shape) != 0)
            continue;
        const sample target =
            one_in(2) ? *operand : inspect(MAKE(snug_reverse, operand->tensor, 0));
        const uint8_t *before = snapshot(&target);
        OK(store_result(&asked, options, target.tensor));
        check_stored(&target, values_of(&result), NULL);
        check_guards(&target, before);
        return;
    }
}

/* ---- Vertices ---- */

typedef struct {
    int64_t record_bits;
    snug_type position, normal; /* integers are normalised */
    int64_t position_bit, normal_bit;
} vertex_form;

static const vertex_form VERTEX_FORMS[] = {
    {256, SNUG_F32, SNUG_F16, 0, 96},        {96, SNUG_I16, SNUG_INT(10), 0, 64},
    {144, SNUG_F32, SNUG_F16, 48, 0},        {80, SNUG_F16, SNUG_I8, 8, 56},
    {60, SNUG_INT(10), SNUG_INT(10), 0, 30}, /* the fields share bytes, and so do the records */
    {83, SNUG_I16, SNUG_INT(11), 1, 49},     {256, SNUG_F32, SNUG_F32, 0, 96},
    {192, SNUG_F32, SNUG_F32, 96, 0},        {128, SNUG_F32, SNUG_INT(10), 0, 96},
    {72, SNUG_I16, SNUG_I8, 0, 48},          {144, SNUG_F32, SNUG_F16, 0, 96},
    {160, SNUG_F32, SNUG_INT(10), 0, 128},   {128, SNUG_F32, SNUG_INT(9), 0, 96},
};

static sample vertex_field(const snug_buffer *buffer, int64_t count, int64_t record_bits,
                           snug_type type, int64_t first) {
    const snug_layout layout = {
        type, 2, {count, 3}, {record_bits, bits_of(type)}, .offset_bits = first};
    const sample codes = inspect(MAKE(snug_tensor_view, buffer, &layout));
    const exact unit = is_float(type) ? 1 : highest_of(type);
    for (int64_t i = 0; i < codes.count; i++) set_value(&codes, i, unit * random_real(-0.3, 0.3));
    return is_float(type) ? codes : mapped(&codes, &(snug_mapping){.normalized = true});
}

typedef struct {
    sample points, normals;
} vertices;

static vertices random_vertices(vertex_form form, int64_t count) {
    const int64_t size = (count * form.record_bits + 7) / 8;
    uint8_t *bytes = fenced_bytes(size);
    for (int64_t i = 0; i < size; i++) bytes[i] = (uint8_t)random_bits();
    const snug_buffer *buffer = buffer_over(bytes, size);
    return (vertices){
        vertex_field(buffer, count, form.record_bits, form.position, form.position_bit),
        vertex_field(buffer, count, form.record_bits, form.normal, form.normal_bit)};
}

static snug_status move_vertices(const snug_tensor *matrix, const vertices *mesh,
                                 const snug_transform_options *options) {
    snug_tensor *points = mesh->points.tensor, *normals = mesh->normals.tensor;
    return snug_transform_vertices_into(matrix, points, normals, points, normals, options);
}

static snug_tensor *affine(exact x, exact y, exact z, exact shift) {
    return literal(SNUG_F32, SHAPE(4, 4),
                   VALUES(x, 0.25, 0, shift, 0, y, 0.5, 0, 0, 0, z, -shift, 0, 0, 0, 1))
        .tensor;
}

static void check_vertices_in_place(vertex_form form, int64_t count) {
    const vertices mesh = random_vertices(form, count);
    const snug_tensor *matrix = affine(1.25, -0.75, 0.5, 0.125);
    for (int64_t i = 0, zero = random_in(0, count - 1); i < 3; i++)
        set_code(&mesh.normals, 3 * zero + i, 0);
    const snug_transform_options options = {.run = test_run()};
    const snug_tensor *points = MAKE(snug_transform_points, matrix, mesh.points.tensor, &options);
    const snug_tensor *normals =
        MAKE(snug_transform_normals, matrix, mesh.normals.tensor, &options);
    uint8_t *before = snapshot(&mesh.points);
    OK(snug_convert_into(points, mesh.points.tensor, &(snug_convert_options){.run = test_run()}));
    OK(snug_convert_into(normals, mesh.normals.tensor, &(snug_convert_options){.run = test_run()}));
    const uint8_t *expected = snapshot(&mesh.points);
    memcpy(mesh.points.bytes, before, mesh.points.byte_count);
    if (one_in(3)) {
        OK(snug_transform_points_into(matrix, mesh.points.tensor, mesh.points.tensor, &options));
        OK(snug_transform_normals_into(matrix, mesh.normals.tensor, mesh.normals.tensor, &options));
    } else {
        OK(move_vertices(matrix, &mesh, &options));
    }
    CHECK(memcmp(mesh.points.bytes, expected, mesh.points.byte_count) == 0);
}

static void transform_vertices_in_place(void) {
    check_vertices_in_place(VERTEX_FORMS[trial() % COUNT_OF(VERTEX_FORMS)], random_in(1, 300));
}

static void transform_vertices_on_many_threads(void) {
    check_vertices_in_place(VERTEX_FORMS[(trial() + 1) % COUNT_OF(VERTEX_FORMS)], 17000);
}

static void transform_vertices_to_new_tensors(void) {
    const vertices mesh = random_vertices(PICK(VERTEX_FORMS), random_in(1, 100));
    const snug_tensor *matrix = affine(2, 3, -1, 5);
    const snug_transform_options options = {.run = test_run()};
    snug_tensor *points, *normals;
    OK(snug_transform_vertices(matrix, mesh.points.tensor, mesh.normals.tensor, &options, &points,
                               &normals));
    const sample both[] = {inspect(keep(points)), inspect(keep(normals))};
    check_values(MAKE(snug_transform_points, matrix, mesh.points.tensor, &options),
                 values_of(both));
    check_values(MAKE(snug_transform_normals, matrix, mesh.normals.tensor, &options),
                 values_of(both + 1));
}

static void check_refused(const snug_tensor *matrix, const vertices *mesh, const char *words) {
    const uint8_t *before = snapshot(&mesh->points);
    GIVES(SNUG_ERROR_VALUE,
          move_vertices(matrix, mesh, &(snug_transform_options){.run = test_run()}));
    SAYS(words);
    CHECK(memcmp(mesh->points.bytes, before, mesh->points.byte_count) == 0);
}

static void transform_that_fails_writes_nothing(void) {
    const vertices wide = random_vertices(VERTEX_FORMS[0], 200),
                   halves = random_vertices(VERTEX_FORMS[3], 200);
    check_refused(affine(1, 1, 0, 1), &wide, "no inverse");
    check_refused(affine(1, NAN, 1, 1), &wide, "no inverse");
    check_refused(affine(1, 1, 1, 7e4), &halves, "400 of the values would be clipped");
    const vertices packed = random_vertices(VERTEX_FORMS[1], 200);
    set_code(&packed.points, 3 * random_in(0, 199), 32767);
    check_refused(affine(1.5, 1, 1, 0), &packed, "1 of the values would be clipped");
    check_refused(affine(1, 1, 1, NAN), &packed, "NaN");
    check_refused(affine(0, 1, 1, 0), &packed, "no inverse");
    snug_report report;
    const snug_transform_options allowed = {
        .run = test_run(), .report = &report, .allow_clipping = true};
    OK(move_vertices(affine(1.5, 1, 1, 0), &packed, &allowed));
    CHECK(report.clipped == 1);
    OK(move_vertices(affine(1, 1, 1, INFINITY), &wide,
                     &(snug_transform_options){.run = test_run()}));
    CHECK(value_at(&wide.points, 0) == INFINITY);
}

/* The target has a scale for each axis, which the source may lack. */
static void transform_in_place_under_other_scales(void) {
    const vertices mesh = random_vertices(VERTEX_FORMS[1], 100);
    const snug_tensor *scale = literal(SNUG_F32, SHAPE(3), VALUES(2, 3, 4)).tensor;
    const sample target =
        mapped(&mesh.points, &(snug_mapping){.normalized = true, .scale = scale, .group = {0, 1}});
    const snug_tensor *source = trial() % 2 ? target.tensor : mesh.points.tensor,
                      *matrix = affine(1, -1, 0.5, 0.25);
    const snug_transform_options options = {.run = test_run()};
    const sample expected = inspect(MAKE(snug_transform_points, matrix, source, &options));
    OK(snug_transform_points_into(matrix, source, target.tensor, &options));
    check_encoded(&target, values_of(&expected));
}

/* ---- Edges ---- */

#define F32(rank_and_shape, ...) literal(SNUG_F32, rank_and_shape, VALUES(__VA_ARGS__)).tensor

static void transform_degenerate_items(void) {
    snug_transform_options options = {.run = test_run()};
    const snug_tensor *vectors =
        F32(SHAPE(5, 2), 0, 0, 0x3p120, 0x4p120, 0, -0x1p-140, NAN, 1, 49, 0);
    check_values(MAKE(snug_normalize_vectors, vectors, &options),
                 VALUES(0, 0, 0.6f, 0.8f, 0, -1, NAN, NAN, 1, 0));
    const snug_tensor *mirror = F32(SHAPE(2, 2), -2, 0, 0, 1),
                      *normals = F32(SHAPE(2, 2), 0, 0, 3, 2);
    check_values(MAKE(snug_transform_normals, mirror, normals, &options),
                 VALUES(0, 0, -0.6f, 0.8f));
    const snug_tensor *by_y = F32(SHAPE(3, 3), 1, 0, 0, 0, 1, 0, 0, 1, 0);
    check_values(MAKE(snug_transform_points, by_y, F32(SHAPE(2, 2), 6, 2, 1, 0), &options),
                 VALUES(3, 1, INFINITY, NAN));
    check_values(
        MAKE(snug_rotate_vectors, F32(SHAPE(4), 0, 0, 0, 0), F32(SHAPE(3), 1, 2, 3), &options),
        VALUES(NAN, NAN, NAN));
    const sample matrices = literal(SNUG_F32, SHAPE(2, 2, 2), VALUES(2, 0, 0, 4, 1, 2, 2, 4));
    REFUSES(SNUG_ERROR_VALUE, snug_invert_matrices, matrices.tensor, &options);
    GIVES(SNUG_ERROR_VALUE, snug_invert_matrices_into(matrices.tensor, matrices.tensor, &options));
    check_values(matrices.tensor, VALUES(2, 0, 0, 4, 1, 2, 2, 4));
    options.allow_singular = true;
    OK(snug_invert_matrices_into(matrices.tensor, matrices.tensor, &options));
    check_values(matrices.tensor, VALUES(0.5, 0, 0, 0.25, NAN, NAN, NAN, NAN));
}

static void transform_broadcasts_to_a_target(void) {
    const snug_transform_options options = {.run = test_run()};
    const sample target = random_sample(SNUG_I8, SHAPE(3, 2));
    OK(snug_transform_points_into(F32(SHAPE(2, 3), 0, -1, 10, 1, 0, 20), F32(SHAPE(2), 1, 2),
                                  target.tensor, &options));
    check_values(target.tensor, VALUES(8, 21, 8, 21, 8, 21));
}

static void transform_reads_blocks(void) {
    const sample blocks = dense_sample(SNUG_Q8_0, SHAPE(3, 96));
    tame_blocks(&blocks);
    const snug_transform_options options = {.run = test_run()};
    const sample points = inspect(MAKE(snug_transpose, blocks.tensor, NULL));
    const snug_tensor *identity = F32(SHAPE(3, 3), 1, 0, 0, 0, 1, 0, 0, 0, 1);
    check_values(MAKE(snug_transform_points, identity, points.tensor, &options),
                 values_of(&points));
    GIVES(SNUG_ERROR_UNSUPPORTED,
          snug_normalize_vectors_into(points.tensor, points.tensor, &options));
}

#define ZEROS(...) MAKE(snug_tensor_new, NULL, SNUG_F32, SHAPE(__VA_ARGS__))
#define MISSHAPEN(words, ...) (REFUSES(SNUG_ERROR_SHAPE, __VA_ARGS__, NULL), SAYS(words))

static void transform_refuses_bad_arguments(void) {
    snug_tensor *matrix = ZEROS(4, 4), *points = ZEROS(5, 3), *quaternions = ZEROS(5, 4);
    MISSHAPEN("the matrices have shape [4, 3]", snug_transform_points, ZEROS(4, 3), points);
    MISSHAPEN("the matrices have shape [4]", snug_invert_matrices, ZEROS(4));
    MISSHAPEN("the matrices have shape [2, 2]", snug_matrices_to_quaternions, ZEROS(2, 2));
    MISSHAPEN("must end in 2, 3 or 4", snug_transform_points, matrix, ZEROS(3, 5));
    MISSHAPEN("must end in 2 or 3", snug_transform_normals, matrix, quaternions);
    MISSHAPEN("must end in 4", snug_rotate_vectors, points, points);
    MISSHAPEN("4x4 matrix cannot transform points of 2", snug_transform_points, matrix, ZEROS(2));
    MISSHAPEN("2x3 matrix cannot transform normals of 3", snug_transform_normals, ZEROS(2, 3),
              points);
    MISSHAPEN("cannot compose", snug_compose_matrices, matrix, ZEROS(3, 3));
    MISSHAPEN("[2] and [5] do not broadcast", snug_transform_points, ZEROS(2, 4, 4), points);
    MISSHAPEN("past the 16", snug_quaternions_to_matrices,
              ZEROS(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 4), 3);
    REFUSES(SNUG_ERROR_ARGUMENT, snug_quaternions_to_matrices, quaternions, 2, NULL);
    REFUSES(SNUG_ERROR_ARGUMENT, snug_slerp_quaternions, quaternions, quaternions, NULL, NULL);
    REFUSES(SNUG_ERROR_ARGUMENT, snug_normalize_vectors, points,
            &(snug_transform_options){.reserved = {1}});
    GIVES(SNUG_ERROR_ARGUMENT, snug_normalize_vectors(points, NULL, NULL));
    GIVES(SNUG_ERROR_ARGUMENT, snug_normalize_vectors_into(points, NULL, NULL));
    GIVES(SNUG_ERROR_SHAPE, snug_normalize_vectors_into(points, quaternions, NULL));
    GIVES(SNUG_ERROR_SHAPE, snug_normalize_vectors_into(points, ZEROS(3), NULL));
    GIVES(SNUG_ERROR_SHAPE, snug_normalize_vectors_into(points, ZEROS(4, 3), NULL));
    SAYS("the target has shape [4, 3], but the results have [5, 3]");
    GIVES(SNUG_ERROR_READ_ONLY,
          snug_normalize_vectors_into(points, MAKE(snug_broadcast, ZEROS(3), SHAPE(5, 3)), NULL));
    GIVES(SNUG_ERROR_ARGUMENT,
          snug_transform_vertices_into(matrix, points, points, points, points, NULL));
    SAYS("overlap");
}

const test_case transform_cases[] = {
    CASE(transform_any_operands, 300),
    CASE(transform_gives_the_bits_of_the_cpu, 200),
    CASE(transform_into_any_target, 300),
    CASE(transform_to_a_named_type, 50),
    CASE(transform_over_an_operand, 150),
    CASE(transform_vertices_in_place, 100),
    CASE(transform_vertices_on_many_threads, 5),
    CASE(transform_in_place_under_other_scales, 4),
    CASE(transform_vertices_to_new_tensors, 6),
    CASE(transform_that_fails_writes_nothing, 3),
    CASE(transform_degenerate_items, 2),
    CASE(transform_broadcasts_to_a_target, 3),
    CASE(transform_reads_blocks, 1),
    CASE(transform_refuses_bad_arguments, 1),
    {0},
};
