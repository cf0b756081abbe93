/* A user's program, in C that is also C++: saves four rows, loads them and prints the nearest. */
#include <math.h>
#include <snug/math.h>
#include <snug/snug.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) return fputs("usage: search FILE\n", stderr), 2;
    const float points[] = {0, 1, NAN, 5, 3, 4, 10, 10}, point[] = {3, 5};
    const int64_t points_shape[] = {4, 2}, point_shape[] = {1, 2};
    snug_tensor *given = NULL, *rows = NULL, *query = NULL, *indices = NULL, *distances = NULL;
    snug_index *index = NULL;
    if (snug_tensor_wrap_const(points, SNUG_F32, 2, points_shape, &given) ||
        snug_tensor_wrap_const(point, SNUG_F32, 2, point_shape, &query) ||
        snug_save(argv[1], given) || snug_load(argv[1], NULL, &rows) ||
        snug_index_new(rows, NULL, &index) ||
        snug_index_nearest(index, query, 4, NULL, &indices, &distances))
        return fprintf(stderr, "%s\n", snug_error()), 1;

    const int64_t *row = (const int64_t *)snug_tensor_data(indices);
    const double *distance = (const double *)snug_tensor_data(distances);
    printf("snug %s: rows", snug_version());
    for (int rank = 0; rank < 4; rank++) printf(" %d", (int)row[rank]);
    /* A header-only function, which needs libm. */
    printf(", at %g and %g, sine %.4f\n", distance[0], distance[1], snug_sin(distance[0]));
    snug_index_release(index);
    snug_tensor_release(given);
    snug_tensor_release(rows);
    snug_tensor_release(query);
    snug_tensor_release(indices);
    snug_tensor_release(distances);
    return 0;
}
