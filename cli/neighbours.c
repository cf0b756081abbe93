#include "neighbours.h"

#include "files.h"
#include "progress.h"
#include "text.h"

#include <inttypes.h>

enum { QUERY, RANK, INDEX, DISTANCE, COLUMNS };

int64_t query_count(const neighbours *found) {
    return found->starts ? snug_tensor_count(found->starts) - 1
                         : snug_tensor_layout(found->indices)->shape[0];
}

int64_t neighbours_of(const neighbours *found, int64_t query, int64_t *first) {
    if (found->starts) {
        const int64_t *starts = snug_tensor_data(found->starts);
        *first = starts[query];
        return starts[query + 1] - *first;
    }
    const int64_t *indices = snug_tensor_data(found->indices);
    int64_t count = snug_tensor_layout(found->indices)->shape[1];
    *first = query * count;
    while (count > 0 && indices[*first + count - 1] < 0) count--;
    return count;
}

void warn_of_shortfall(const neighbours *found, int64_t expected) {
    const int64_t queries = query_count(found);
    int64_t with_fewer = 0, with_none = 0;
    for (int64_t query = 0, first; query < queries; query++) {
        const int64_t count = neighbours_of(found, query, &first);
        with_fewer += count < expected;
        with_none += count == 0;
    }
    if (with_fewer) {
        say("warning: %" PRId64 " of %" PRId64 " queries got fewer neighbours than %" PRId64
            ", and %" PRId64
            " got none; rows or queries with NaN or missing values are never neighbours",
            with_fewer, queries, expected, with_none);
    } else if (with_none) {
        say("warning: %" PRId64 " of %" PRId64
            " queries got no neighbours, as there are no rows to search",
            with_none, queries);
    }
}

void print_neighbours(const neighbours *found) {
    const int64_t *indices = snug_tensor_data(found->indices);
    const double *distances = snug_tensor_data(found->distances);
    puts("query\trank\tindex\tdistance");
    for (int64_t query = 0, first; query < query_count(found); query++) {
        const int64_t count = neighbours_of(found, query, &first);
        for (int64_t rank = 0; rank < count; rank++) {
            if (ferror(stdout)) return;
            printf("%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t", query, rank, indices[first + rank]);
            print_number(stdout, distances[first + rank]);
            putchar('\n');
        }
    }
}

static void fill_columns(const neighbours *found, snug_tensor *const *columns) {
    const int64_t *indices = snug_tensor_data(found->indices);
    const double *distances = snug_tensor_data(found->distances);
    int64_t *queries = snug_tensor_data(columns[QUERY]), *ranks = snug_tensor_data(columns[RANK]);
    int64_t *index = snug_tensor_data(columns[INDEX]);
    double *distance = snug_tensor_data(columns[DISTANCE]);
    for (int64_t query = 0, first; query < query_count(found); query++) {
        const int64_t count = neighbours_of(found, query, &first);
        for (int64_t rank = 0; rank < count; rank++) {
            *queries++ = query;
            *ranks++ = rank;
            *index++ = indices[first + rank];
            *distance++ = distances[first + rank];
        }
    }
}

/* The lines that print_neighbours gives. */
static outcome save_table(const neighbours *found, const char *path, snug_run run) {
    int64_t lines = 0;
    for (int64_t query = 0, first; query < query_count(found); query++) {
        lines += neighbours_of(found, query, &first);
    }
    snug_member members[] = {
        {.name = "query"}, {.name = "rank"}, {.name = "index"}, {.name = "distance"}};
    snug_tensor *columns[COLUMNS] = {0};
    snug_status status = SNUG_OK;
    for (int i = 0; i < COLUMNS && status == SNUG_OK; i++) {
        status = snug_tensor_new(NULL, i == DISTANCE ? SNUG_F64 : SNUG_I64, 1, &lines, &columns[i]);
        members[i].tensor = columns[i];
    }
    if (status == SNUG_OK) {
        fill_columns(found, columns);
        const snug_save_options options = {.run = with_progress(run, "writing")};
        status = snug_save_all(path, COLUMNS, members, &options);
    }
    for (int i = 0; i < COLUMNS; i++) snug_tensor_release(columns[i]);
    return check(status, NULL);
}

outcome save_neighbours(const neighbours *found, const char *path, snug_run run) {
    if (is_table(path)) return save_table(found, path, run);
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
