/* Prints the nearest row of one file to each row of another. */
#include <snug/snug.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) return fputs("usage: search_example ROWS QUERIES\n", stderr), 2;
    snug_tensor *rows = NULL, *queries = NULL, *indices = NULL, *distances = NULL;
    snug_index *index = NULL;
    const bool failed = snug_load(argv[1], NULL, &rows) || snug_load(argv[2], NULL, &queries) ||
                        snug_index_new(rows, NULL, &index) ||
                        snug_index_nearest(index, queries, 1, NULL, &indices, &distances);
    if (failed) fprintf(stderr, "%s\n", snug_error());
    for (int64_t i = 0; !failed && i < snug_tensor_count(indices); i++) {
        const int64_t *row = snug_tensor_data(indices);
        const double *distance = snug_tensor_data(distances);
        printf("query %lld: row %lld at %g\n", (long long)i, (long long)row[i], distance[i]);
    }
    snug_index_release(index);
    snug_tensor_release(rows);
    snug_tensor_release(queries);
    snug_tensor_release(indices);
    snug_tensor_release(distances);
    return failed;
}
