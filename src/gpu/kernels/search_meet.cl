/* A batch of queries meets a panel of rows. Each group takes one query and one of PARTS parts of
 * the panel, or of the query's candidates. It screens a round of pairs, queues the survivors, and
 * scores those a thread each, so that its limit falls as it goes.
 *
 * search_vectors.cl and search_poses.cl include this, once they have defined
 *
 *   scorer, SCORER_OF(query)        one query and the panel's rows, and an initialiser of that
 *   prepare(scorer)                 which completes it
 *   score(scorer, place)            the key of a row of the panel, which may be NaN
 *   is_beyond(scorer, place, limit) true only if that key is above the limit
 *   ADJACENT_ROWS                   how many rows in a line one thread screens */
#include "gpu/kernels/search_list.h"

#include "core/bound.h"

enum {
    QUADS = 4, /* that a thread screens in a round */
    ROUND = GROUP * 4 * QUADS,
    WORTH_SCORING = GROUP / 4 /* fewer survivors wait for more */
};

/* One query's side of a panel. Positions count the panel's rows, or the query's candidates. */
typedef struct {
    int goal, metric, packing, term_count;
    bool sums_are_exact, has_candidates, has_mask;
    scorer scoring;
    int64_t first_row, row_count, stride;
    SNUG_GLOBAL const int64_t *candidates;
    SNUG_GLOBAL const int64_t *held; /* the numbers of the rows, if they were gathered */
    int64_t held_count;
    SNUG_GLOBAL const uint8_t *allowed;
    SNUG_GLOBAL const uint32_t *sums, *terms;
    SNUG_GLOBAL const int32_t *moments;
    double row_offset;
    snug_bound bound;
    snug_summary summary;
} meeting;

INLINED int64_t row_at(const meeting *pairs, int64_t position) {
    return pairs->has_candidates ? pairs->candidates[position] : pairs->first_row + position;
}

INLINED bool is_allowed(const meeting *pairs, int64_t row) {
    return !pairs->has_mask || (pairs->allowed[row >> 3] >> (row & 7) & 1);
}

/* The whole matrix has a place for the rows that the mask leaves out. */
INLINED bool is_met(const meeting *pairs, int64_t row) {
    return row >= pairs->first_row && row < pairs->first_row + pairs->row_count &&
           (pairs->goal == SNUG_FIND_ALL || is_allowed(pairs, row));
}

INLINED int64_t place_of_row(const meeting *pairs, int64_t row) {
    if (!pairs->has_candidates || pairs->held_count == 0) return row - pairs->first_row;
    int64_t low = 0;
    for (int64_t high = pairs->held_count; high - low > 1;) {
        const int64_t middle = (low + high) / 2;
        if (pairs->held[middle] <= row)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* ---- Screening ---- */

INLINED void load_quad(SNUG_GLOBAL const uint32_t *words, uint32_t *quad) {
    const uint4 four = *(SNUG_GLOBAL const uint4 *)words;
    quad[0] = four.x, quad[1] = four.y, quad[2] = four.z, quad[3] = four.w;
}

/* A bit for each of four rows. Terms that are not stored are the same for every row. */
INLINED uint32_t screen_quad(const meeting *pairs, snug_query_terms query, int64_t first) {
    uint32_t sums[4], terms[4][4] = {{0}}, survivors = 0;
    load_quad(pairs->sums + first, sums);
    UNROLLED
    for (int term = 0; term < pairs->term_count; term++)
        load_quad(pairs->terms + term * pairs->stride + first, terms[term]);
    UNROLLED
    for (int i = 0; i < 4; i++) {
        snug_row_terms row = {snug_f32_from_bits(terms[0][i]), snug_f32_from_bits(terms[1][i]),
                              snug_f32_from_bits(terms[2][i]), snug_f32_from_bits(terms[3][i])};
        if (pairs->term_count < 2) row.product = pairs->bound.metric == SNUG_DOT ? -1.0f : -2.0f;
        if (pairs->term_count < 4) query.first = query.second = 0;
        const float sum =
            pairs->packing == SNUG_FLOATS ? snug_f32_from_bits(sums[i]) : (float)(int32_t)sums[i];
        survivors |= (uint32_t)snug_survives(row, query, sum) << i;
    }
    return survivors;
}

/* Where bit `bit` of a thread's survivors is, in a round. */
INLINED int place_in_round(int bit) {
    return ADJACENT_ROWS * (bit / ADJACENT_ROWS * GROUP + thread_in_group()) + bit % ADJACENT_ROWS;
}

/* Bits for positions from `end` on mean nothing. Loading for them too keeps the loads together. */
INLINED uint32_t screen_round(const meeting *pairs, double limit, int64_t start, int64_t end) {
    if (pairs->packing == SNUG_UNPACKED) return (1u << 4 * QUADS) - 1;
    const snug_query_terms query = snug_query_terms_of(&pairs->bound, &pairs->summary, limit);
    uint32_t survivors = 0;
    UNROLLED
    for (int quad = 0; quad < QUADS; quad++) {
        const int64_t first = start + place_in_round(4 * quad);
        survivors |= screen_quad(pairs, query, first < end ? first : start) << 4 * quad;
    }
    return survivors;
}

INLINED void queue_survivors(const meeting *pairs, double limit, int64_t start, int64_t end,
                             IN_SHARED uint32_t *queue, IN_SHARED uint32_t *queued) {
    for (uint32_t left = screen_round(pairs, limit, start, end); left; left &= left - 1) {
        const int64_t position = start + place_in_round(count_ones(~left & (left - 1)));
        if (position >= end) return;
        const int64_t row = row_at(pairs, position);
        if (is_met(pairs, row) && !is_beyond(&pairs->scoring, place_of_row(pairs, row), limit))
            queue[add_to_shared(queued, 1)] = (uint32_t)position;
    }
}

/* ---- Scoring ---- */

INLINED double key_at(const meeting *pairs, int64_t position) {
    const int64_t row = row_at(pairs, position);
    if (!is_allowed(pairs, row)) return NAN;
    if (!pairs->sums_are_exact) return score(&pairs->scoring, place_of_row(pairs, row));
    snug_summary summary = {1, pairs->row_offset, 0, 0, 0};
    snug_complete_summary(&pairs->bound, pairs->moments[2 * position],
                          pairs->moments[2 * position + 1], &summary);
    return snug_exact_key(&pairs->bound, &pairs->summary, &summary, (int32_t)pairs->sums[position]);
}

/* Where the keys of SNUG_FIND_ALL and SNUG_FIND_WITHIN go. */
typedef struct {
    SNUG_GLOBAL double *distances;
    SNUG_GLOBAL match *matches;
    SNUG_GLOBAL uint32_t *panel_count, *query_count;
    int64_t query, room;
    double farthest_key;
    bool is_retry; /* the query's matches were counted when the panel's did not fit */
} destination;

INLINED void record(const meeting *pairs, const destination *to, double key, int64_t row) {
    if (pairs->goal == SNUG_FIND_ALL) to->distances[row] = snug_flip_key(pairs->metric, key);
    if (pairs->goal != SNUG_FIND_WITHIN || !(key <= to->farthest_key)) return;
    if (!to->is_retry) add_atomically(to->query_count, 1);
    const uint32_t place = add_atomically(to->panel_count, 1);
    const match found = {key, row, to->query};
    if (place < to->room) to->matches[place] = found;
}

INLINED void score_queue(const meeting *pairs, IN_SHARED const uint32_t *queue, int count,
                         shortlist *best, const destination *to) {
    for (int done = 0; done < count; done += GROUP) {
        double key = NAN;
        int64_t row = -1;
        if (done + thread_in_group() < count) {
            const int64_t position = queue[done + thread_in_group()];
            key = key_at(pairs, position);
            row = row_at(pairs, position);
            record(pairs, to, key, row);
        }
        offer(best, pairs->goal == SNUG_FIND_NEAREST ? key : NAN, row);
    }
}

KERNEL(search_meet) {
    SHARED uint32_t queue[ROUND + WORTH_SCORING], queued[1], next_place[1];
    const int64_t query = quotient_of(group_number(), PARTS), part = group_number() - query * PARTS;
    meeting pairs = {/* clang-format off */
        GOAL, METRIC, PACKING, TERM_COUNT,
        SUMS_ARE_EXACT != 0, HAS_CANDIDATES != 0, HAS_MASK != 0,
        SCORER_OF(query), FIRST_ROW, ROW_COUNT, STRIDE,
        CANDIDATES + (HAS_CANDIDATES ? query * SPAN : 0), HELD, HELD_COUNT, ALLOWED,
        SUMS + query * STRIDE, TERMS, MOMENTS, ROW_OFFSET,
        snug_bound_for(BOUNDED_METRIC, PACKING, DIMENSIONS), {0, 0, 0, 0, 0}}; /* clang-format on */
    prepare(&pairs.scoring);
    if (PACKING != SNUG_UNPACKED) pairs.summary = SUMMARIES[query];
    const destination to = {DISTANCES + (FIRST_QUERY + query) * MATRIX_COLUMNS,
                            MATCHES,
                            PANEL_COUNT,
                            QUERY_COUNTS + FIRST_QUERY + query,
                            FIRST_QUERY + query,
                            MATCH_ROOM,
                            FARTHEST_KEY,
                            IS_RETRY != 0};
    const bool is_listing = GOAL == SNUG_FIND_NEAREST;
    if (thread_in_group() == 0) *queued = 0;
    shortlist best = open_shortlist(
        entries_from(LIST_KEYS, LIST_ROWS, group_number() * LIST_ROOM), is_listing ? KEPT : 1,
        is_listing ? LIST_COUNTS[group_number()] : 0, FARTHEST_KEY, next_place);

    const int64_t part_end = lesser((part + 1) * PART_SPAN, SPAN);
    for (int64_t start = part * PART_SPAN; start < part_end;) {
        /* Until there is a limit every pair survives, so a round is short. */
        const int64_t end =
            lesser(start + (is_listing && !is_full(&best) ? GROUP : ROUND), part_end);
        queue_survivors(&pairs, best.limit, start, end, queue, queued);
        start = end;
        group_barrier();
        const int waiting = (int)*queued;
        const int due = waiting >= WORTH_SCORING || end == part_end ? waiting : 0;
        group_barrier();
        if (thread_in_group() == 0 && due > 0) *queued = 0;
        score_queue(&pairs, queue, due, &best, &to);
    }
    if (is_listing && thread_in_group() == 0) LIST_COUNTS[group_number()] = (uint32_t)best.count;
}
