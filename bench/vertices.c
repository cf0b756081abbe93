/* For vertices.py: the loops that a user of cglm would write, and the same jobs for snug. Each
 * transforms `count` vertices in place by a column-major 4x4 matrix, and returns a snug_status. */
#include "snug/snug.h"

#include <cglm/cglm.h>
#include <cglm/version.h>
#include <immintrin.h>
#include <string.h>

typedef struct {
    float position[3];
    uint16_t normal[3], unused; /* f16 */
    float texture[2];
    uint32_t colour;
} wide_vertex;

typedef struct {
    int16_t position[3], unused; /* SNORM */
    uint32_t normal;             /* 10-10-10-2, SNORM */
} packed_vertex;

typedef int job(const float *matrix, void *data, int64_t count);
job points_by_cglm, vertices_by_cglm, packed_by_cglm;
job points_by_snug, vertices_by_snug, packed_by_snug, packed_unchecked_by_snug;

const int cglm_version[] = {CGLM_VERSION_MAJOR, CGLM_VERSION_MINOR, CGLM_VERSION_PATCH};

/* ---- cglm. Its vec4 functions are the ones that use SIMD. ---- */

static void prepare(const float *matrix, mat4 for_points, mat4 for_normals) {
    memcpy(for_points, matrix, sizeof(mat4));
    mat4 linear = GLM_MAT4_IDENTITY_INIT;
    for (int column = 0; column < 3; column++) glm_vec3_copy(for_points[column], linear[column]);
    glm_mat4_inv(linear, for_normals);
    glm_mat4_transpose(for_normals);
}

static inline void transform_normal(mat4 for_normals, vec4 normal) {
    glm_mat4_mulv(for_normals, normal, normal);
    glm_vec4_normalize(normal);
}

int points_by_cglm(const float *matrix, void *data, int64_t count) {
    mat4 for_points, for_normals;
    prepare(matrix, for_points, for_normals);
    vec3 *points = data;
    for (int64_t i = 0; i < count; i++) glm_mat4_mulv3(for_points, points[i], 1, points[i]);
    return 0;
}

int vertices_by_cglm(const float *matrix, void *data, int64_t count) {
    mat4 for_points, for_normals;
    prepare(matrix, for_points, for_normals);
    for (wide_vertex *vertex = data, *end = vertex + count; vertex < end; vertex++) {
        glm_mat4_mulv3(for_points, vertex->position, 1, vertex->position);
        vec4 normal;
        _mm_store_ps(normal, _mm_cvtph_ps(_mm_insert_epi16(_mm_loadu_si64(vertex->normal), 0, 3)));
        transform_normal(for_normals, normal);
        const int64_t halves = _mm_cvtsi128_si64(_mm_cvtps_ph(_mm_load_ps(normal), 0));
        memcpy(vertex->normal, &halves, sizeof vertex->normal);
    }
    return 0;
}

static inline __m128 decode_snorm(__m128i codes, float highest) {
    return _mm_max_ps(_mm_cvtepi32_ps(codes) * (1 / highest), _mm_set1_ps(-1));
}

int packed_by_cglm(const float *matrix, void *data, int64_t count) {
    mat4 for_points, for_normals;
    prepare(matrix, for_points, for_normals);
    for (packed_vertex *vertex = data, *end = vertex + count; vertex < end; vertex++) {
        vec4 point, normal;
        const __m128 given = decode_snorm(_mm_cvtepi16_epi32(_mm_loadu_si64(vertex)), 32767);
        _mm_store_ps(point, _mm_blend_ps(given, _mm_set1_ps(1), 8));
        glm_mat4_mulv(for_points, point, point);
        const __m128i shorts = _mm_cvtps_epi32(_mm_load_ps(point) * 32767);
        const int64_t position = _mm_cvtsi128_si64(_mm_packs_epi32(shorts, shorts));
        memcpy(vertex->position, &position, sizeof vertex->position);
        const __m128i raised =
            _mm_sllv_epi32(_mm_set1_epi32((int)vertex->normal), _mm_setr_epi32(22, 12, 2, 32));
        _mm_store_ps(normal, decode_snorm(_mm_srai_epi32(raised, 22), 511));
        transform_normal(for_normals, normal);
        const __m128i codes = _mm_cvtps_epi32(_mm_load_ps(normal) * 511) & _mm_set1_epi32(1023);
        vertex->normal = (vertex->normal & 3U << 30) | _mm_extract_epi32(codes, 0) |
                         _mm_extract_epi32(codes, 1) << 10 | _mm_extract_epi32(codes, 2) << 20;
    }
    return 0;
}

/* ---- snug ---- */

/* Three components. Integers are normalised. */
typedef struct {
    snug_type type;
    int64_t offset;
} field;

/* NULL after a failure, which the transform then reports. */
static snug_tensor *view_of(const snug_buffer *buffer, int64_t count, field wanted) {
    const snug_type_info *type = snug_type_describe(wanted.type);
    const snug_layout layout = {.type = wanted.type,
                                .rank = 2,
                                .shape = {count, 3},
                                .strides_bits = {8 * snug_buffer_bytes(buffer) / count, type->bits},
                                .offset_bits = 8 * wanted.offset};
    snug_tensor *codes, *values;
    if (snug_tensor_view(buffer, &layout, &codes) || type->kind == SNUG_KIND_FLOAT) return codes;
    snug_map(codes, &(snug_mapping){.normalized = true}, &values);
    snug_tensor_release(codes);
    return values;
}

static int by_snug(const float *matrix, void *data, int64_t count, int64_t size, field position,
                   field normal, bool allow_partial) {
    const snug_transform_options options = {
        .run.threads = 1, .column_major = true, .allow_partial = allow_partial};
    snug_buffer *buffer;
    snug_tensor *transform;
    snug_status status = snug_buffer_wrap(data, count * size, NULL, &buffer);
    if (status != SNUG_OK) return status;
    snug_tensor_wrap_const(matrix, SNUG_F32, 2, (int64_t[]){4, 4}, &transform);
    snug_tensor *points = view_of(buffer, count, position);
    snug_tensor *normals = normal.type ? view_of(buffer, count, normal) : NULL;
    status = normal.type ? snug_transform_vertices_into(transform, points, normals, points, normals,
                                                        &options)
                         : snug_transform_points_into(transform, points, points, &options);
    snug_tensor_release(normals);
    snug_tensor_release(points);
    snug_tensor_release(transform);
    snug_buffer_release(buffer);
    return status;
}

int points_by_snug(const float *matrix, void *data, int64_t count) {
    return by_snug(matrix, data, count, sizeof(vec3), (field){SNUG_F32, 0}, (field){0}, false);
}

int vertices_by_snug(const float *matrix, void *data, int64_t count) {
    return by_snug(matrix, data, count, sizeof(wide_vertex), (field){SNUG_F32, 0},
                   (field){SNUG_F16, offsetof(wide_vertex, normal)}, false);
}

static int packed(const float *matrix, void *data, int64_t count, bool allow_partial) {
    return by_snug(matrix, data, count, sizeof(packed_vertex), (field){SNUG_I16, 0},
                   (field){SNUG_INT(10), offsetof(packed_vertex, normal)}, allow_partial);
}

int packed_by_snug(const float *matrix, void *data, int64_t count) {
    return packed(matrix, data, count, false);
}

int packed_unchecked_by_snug(const float *matrix, void *data, int64_t count) {
    return packed(matrix, data, count, true);
}
