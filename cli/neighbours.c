#include "neighbours.h"

#include "progress.h"
#include "text.h"

#include <inttypes.h>

void print_neighbours(const neighbours *found) {
    const int64_t *starts = found->starts ? snug_tensor_data(found->starts) : NULL;
    const int64_t *indices = snug_tensor_data(found->indices);
    const double *distances = snug_tensor_data(found->distances);
    const int64_t *shape = snug_tensor_layout(found->indices)->shape;
    const int64_t queries = starts ? snug_tensor_count(found->starts) - 1 : shape[0];

    puts("query\trank\tindex\tdistance");
    for (int64_t query = 0; query < queries; query++) {
        const int64_t first = starts ? starts[query] : query * shape[1];
        const int64_t end = starts ? starts[query + 1] : first + shape[1];
        for (int64_t i = first; i < end && indices[i] >= 0; i++) {
            if (ferror(stdout)) return;
            printf("%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t", query, i - first, indices[i]);
            print_number(stdout, distances[i]);
            putchar('\n');
        }
    }
}

outcome save_neighbours(const neighbours *found, const char *path, snug_run run) {
    const snug_member members[] = {
        {.name = "index", .tensor = found->indices},
        {.name = "distance", .tensor = found->distances},
        {.name = "start", .tensor = found->starts},
    };
    const snug_save_options options = {.run = with_progress(run, "writing")};
    return check(snug_save_all(path, found->starts ? 3 : 2, members, &options), NULL);
}

void release_neighbours(const neighbours *found) {
    snug_tensor_release(found->starts);
    snug_tensor_release(found->indices);
    snug_tensor_release(found->distances);
}
