/* Packs a mesh into vertices of 12 bytes, as a GPU takes them, and transforms those where they lie.
 *
 *   bytes 0 to 5    the position, as three normalised 16-bit integers
 *   bytes 8 to 11   the normal, as one 10-10-10-2 word */
#include <snug/record.h>
#include <snug/snug.h>
#include <stdio.h>
#include <stdlib.h>

enum { VERTEX_BYTES = 12, POSITION_OFFSET = 0, NORMAL_OFFSET = 8 };

static void fail(const char *cause) {
    fprintf(stderr, "packed_mesh: %s\n", cause);
    exit(1);
}

static void check(snug_status status) {
    if (status != SNUG_OK) fail(snug_error());
}

static int64_t rows_of(const snug_tensor *tensor) { return snug_tensor_layout(tensor)->shape[0]; }

/* As a plain array of triples, whatever the file's types and byte order. */
static snug_tensor *load_triples(const snug_file *file, const char *name, snug_type type) {
    snug_tensor *stored, *plain;
    check(snug_file_tensor(file, name, &stored));
    if (snug_tensor_layout(stored)->shape[1] != 3) fail("the mesh must be triangles in space");
    check(snug_convert(stored, type, NULL, &plain));
    snug_tensor_release(stored);
    return plain;
}

/* Normalised integers run from -1 to 1. In the unit ball, a mesh fits however it is turned. */
static void fit_unit_ball(snug_vec3d *points, int64_t count) {
    snug_vec3d centre = {0, 0, 0};
    double radius = 0;
    for (int64_t i = 0; i < count; i++)
        centre = snug_vec3d_add_scaled(centre, points[i], 1.0 / (double)count);
    for (int64_t i = 0; i < count; i++)
        radius = fmax(radius, snug_vec3d_distance(points[i], centre));
    for (int64_t i = 0; i < count; i++)
        points[i] = snug_vec3d_scale(snug_vec3d_subtract(points[i], centre), 0.999 / radius);
}

/* Gives each vertex the sum of its triangles' normals, which are as long as they are large. */
static void sum_normals(const snug_tensor *faces, const snug_vec3d *points, int64_t count,
                        snug_vec3d *sums) {
    const int64_t(*triangles)[3] = snug_tensor_data(faces);
    for (int64_t face = 0; face < rows_of(faces); face++) {
        const int64_t *corner = triangles[face];
        for (int i = 0; i < 3; i++)
            if (corner[i] < 0 || corner[i] >= count)
                fail("a face names a vertex that is not there");
        const snug_vec3d normal =
            snug_vec3d_cross(snug_vec3d_subtract(points[corner[1]], points[corner[0]]),
                             snug_vec3d_subtract(points[corner[2]], points[corner[0]]));
        for (int i = 0; i < 3; i++) sums[corner[i]] = snug_vec3d_add(sums[corner[i]], normal);
    }
}

static void set(snug_field field, snug_vec3d value) {
    const snug_status status = snug_field_set_vec3d(field, value);
    if (status != SNUG_OK) fail(snug_field_error(field, status));
}

/* Fills the records, and gives each field over all of them as a tensor. */
static void *pack(snug_tensor *plain, const snug_tensor *faces, snug_tensor **positions,
                  snug_tensor **normals) {
    const int64_t count = rows_of(plain);
    snug_vec3d *points = snug_tensor_data(plain), *sums = calloc(count, sizeof *sums);
    void *bytes = calloc(count, VERTEX_BYTES);
    if (!sums || !bytes) fail("out of memory");
    fit_unit_ball(points, count);
    sum_normals(faces, points, count, sums);

    snug_cursor vertex = snug_cursor_over(bytes, count * VERTEX_BYTES, VERTEX_BYTES);
    const snug_field position =
        snug_field_vector(&vertex, POSITION_OFFSET, SNUG_I16, 3, SNUG_FIELD_NORMALIZED);
    const snug_field normal = snug_field_vector(&vertex, NORMAL_OFFSET, SNUG_INT(10), 3,
                                                SNUG_FIELD_NORMALIZED | SNUG_FIELD_10_10_10_2);
    for (int64_t i = 0; snug_cursor_seek(&vertex, i); i++) {
        set(position, points[i]);
        set(normal, snug_vec3d_normalize(sums[i]));
    }
    free(sums);
    check(snug_field_tensor(position, positions));
    check(snug_field_tensor(normal, normals));
    return bytes;
}

/* One pass decodes, transforms and encodes both fields. */
static snug_status transform(snug_mat3f by, snug_tensor *positions, snug_tensor *normals) {
    const snug_transform_options options = {.column_major = true};
    snug_tensor *matrix;
    check(snug_tensor_wrap(&by, SNUG_F32, 2, (int64_t[]){3, 3}, &matrix));
    const snug_status status =
        snug_transform_vertices_into(matrix, positions, normals, positions, normals, &options);
    snug_tensor_release(matrix);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: packed_mesh IN.ply OUT.ply\n", stderr), 2;
    snug_file *file;
    check(snug_file_open(argv[1], NULL, &file));
    snug_tensor *plain = load_triples(file, "position", SNUG_F64);
    snug_tensor *faces = load_triples(file, "faces", SNUG_I64), *positions, *normals;
    void *bytes = pack(plain, faces, &positions, &normals);
    printf("packed %lld vertices in %d bytes each\n", (long long)rows_of(plain), VERTEX_BYTES);

    const snug_mat3f turn = snug_mat3f_of_axis_angle(snug_vec3f_of(0, 0, 1), 0.5f);
    const snug_mat3f squash = snug_mat3f_of_scale(snug_vec3f_of(1, 0.5f, 1));
    check(transform(snug_mat3f_multiply(squash, turn), positions, normals));
    puts("turned them about z, and halved their height");

    /* This would clip, so it fails and leaves the vertices as they are. */
    if (transform(snug_mat3f_of_scale(snug_vec3f_all(10)), positions, normals) != SNUG_OK)
        printf("could not enlarge them: %s\n", snug_error());

    const snug_member members[] = {{.name = "position", .tensor = positions, .type = SNUG_F32},
                                   {.name = "normal", .tensor = normals, .type = SNUG_F32},
                                   {.name = "faces", .tensor = faces}};
    check(snug_save_all(argv[2], 3, members, &(snug_save_options){.metadata_from = file}));

    snug_tensor_release(positions);
    snug_tensor_release(normals);
    snug_tensor_release(faces);
    snug_tensor_release(plain);
    snug_file_release(file);
    free(bytes);
    return 0;
}
