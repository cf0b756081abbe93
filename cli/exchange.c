#include "exchange.h"

#include "team.h"

#include <string.h>

static int64_t start_of_share(int64_t rows, int rank) {
    return rows / team_size() * rank + rows % team_size() * rank / team_size();
}

row_range share_of(int64_t rows) {
    return (row_range){start_of_share(rows, team_rank()), start_of_share(rows, team_rank() + 1)};
}

outcome check_alike(const neighbours *found) {
    extent own = extent_of(found);
    if (own.is_within) own.places = 0;
    extent leaders = own;
    TRY(team_broadcast(&leaders, sizeof leaders));
    if (memcmp(&own, &leaders, sizeof own) == 0) return team_agree();
    return FAIL("its queries or its options differ from those of rank 0");
}

static void send_neighbours(int to, const neighbours *found) {
    const snug_tensor *parts[] = {found->starts, found->indices, found->distances};
    for (int i = 0; i < 3; i++)
        team_send(to, snug_tensor_data(parts[i]), snug_tensor_bytes(parts[i]));
}

static void receive_neighbours(int from, const neighbours *into) {
    const snug_tensor *parts[] = {into->starts, into->indices, into->distances};
    for (int i = 0; i < 3; i++)
        team_receive(from, snug_tensor_data(parts[i]), snug_tensor_bytes(parts[i]));
}

/* Each rank at a multiple of twice `gap` takes in the neighbours of the one `gap` after it. */
static outcome merge_pairs(neighbours *found, snug_metric metric, int gap, neighbours *more) {
    const int rank = team_rank();
    const bool sends = rank % (2 * gap) == gap;
    const bool receives = rank % (2 * gap) == 0 && rank + gap < team_size();
    extent size = extent_of(found);
    if (sends) team_send(rank - gap, &size, sizeof size);
    if (receives) {
        team_receive(rank + gap, &size, sizeof size);
        TRY(new_neighbours(size, more));
    }
    TRY(team_agree());
    if (sends) send_neighbours(rank - gap, found);
    if (receives) {
        receive_neighbours(rank + gap, more);
        TRY(merge_neighbours(found, more, metric));
    }
    return team_agree();
}

outcome gather_neighbours(neighbours *found, snug_metric metric) {
    TRY(check_alike(found));
    for (int gap = 1; gap < team_size(); gap *= 2) {
        neighbours more = {0};
        const outcome result = merge_pairs(found, metric, gap, &more);
        release_neighbours(&more);
        TRY(result);
    }
    return SUCCESS;
}

outcome broadcast_indices(const neighbours *found) {
    return team_broadcast(snug_tensor_data(found->indices), snug_tensor_bytes(found->indices));
}
