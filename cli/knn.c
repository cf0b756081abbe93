/* snug knn */
#include "host.h"
#include "measure.h"
#include "neighbours.h"
#include "options.h"
#include "progress.h"
#include "weights.h"

#include <inttypes.h>
#include <limits.h>

enum { K, RADIUS, OUTPUT };
enum { MASK = MEASURE_END, FIRST, RERANK, CANDIDATES, RERANK_QUERIES, RERANK_METRIC };
enum { CANDIDATES_PER_NEIGHBOUR = 4, FEWEST_CANDIDATES = 32 }; /* without --candidates */

/* Rows, and the queries to compare with them. */
typedef struct stage {
    snug_metric metric;
    snug_index *index;
    snug_tensor *queries;
} stage;

typedef struct search {
    const invocation *call;
    const char *output; /* NULL: standard output */
    int64_t k;          /* 0: search within the radius */
    int64_t candidate_count;
    int64_t first_rows; /* 0: all */
    double radius;
    measure how;
    stage base, full; /* `full` has an index only for reranking */
    snug_tensor *mask;
    neighbours candidates, found;
} search;

/* ---- Usage --------------------------------------------------------------------------------- */

static outcome make_indexes(search *job) {
    const invocation *call = job->call;
    stage *base = &job->base, *full = &job->full;
    TRY(option_metric(call, METRIC, &base->metric));
    full->metric = base->metric;
    TRY(option_metric(call, RERANK_METRIC, &full->metric));
    TRY(read_measure(call, base->metric, full->metric, &job->how));
    TRY(new_index(&job->how, base->metric, &base->index));
    return option_given(call, RERANK) ? new_index(&job->how, full->metric, &full->index) : SUCCESS;
}

static outcome read_options(search *job) {
    const invocation *call = job->call;
    if (option_given(call, K) == option_given(call, RADIUS)) {
        return MISUSE("give either -k K or --radius R");
    }
    TRY(option_excludes(call, RADIUS, RERANK));
    TRY(option_needs(call, CANDIDATES, RERANK));
    TRY(option_needs(call, RERANK_QUERIES, RERANK));
    TRY(option_needs(call, RERANK_METRIC, RERANK));

    TRY(option_count(call, K, &job->k));
    TRY(option_number(call, RADIUS, &job->radius));
    TRY(option_count(call, CANDIDATES, &job->candidate_count));
    if (job->candidate_count && job->candidate_count < job->k) {
        return MISUSE("--candidates must be at least K, which is %" PRId64, job->k);
    }
    TRY(option_count(call, FIRST, &job->first_rows));
    TRY(make_indexes(job));
    job->output = option_value(call, OUTPUT);
    if (job->output && has_extension(job->output, ".ply")) {
        return MISUSE("PLY cannot hold neighbours, whose indices are i64: write .npz or .csv");
    }
    return job->output ? check_output(job->output, job->k ? 2 : 3) : SUCCESS;
}

/* ---- Inputs -------------------------------------------------------------------------------- */

static void warn_of_codes(const stage *of, const snug_tensor *input, const char *word) {
    if (of->metric != SNUG_HAMMING || !snug_tensor_mapping(input)) return;
    say("warning: %s has a mapping, but hamming compares stored codes, not values", word);
}

/* As check. Rows of the wrong length may be a trajectory that was read as a table. */
static outcome check_rows(snug_status status, const search *job, const stage *of,
                          const char *word) {
    const outcome result = check(status, word);
    const bool is_text = is_table(word) || has_extension(word, ".txt");
    if (status == SNUG_ERROR_SHAPE && is_text && !job->call->reading.layout &&
        snug_metric_dimensions(of->metric) > 0) {
        say("if it is a trajectory, add --layout tum, kitti or euroc");
    }
    return result;
}

static outcome load_shards(const search *job, word_list shards, const stage *into) {
    for (int i = 0; i < shards.count; i++) {
        const char *word = shards.words[i];
        snug_tensor *rows = NULL;
        outcome result = load_usual_tensor(word, usual_tensor(into->metric), job->call, &rows);
        if (result == SUCCESS) {
            warn_of_codes(into, rows, word);
            result = check_rows(snug_index_append(into->index, rows), job, into, word);
        }
        snug_tensor_release(rows);
        TRY(result);
    }
    return SUCCESS;
}

/* A search of no rows finds a bad pose, so that its file can be named. */
static outcome check_queries(const search *job, const stage *of, const char *word) {
    warn_of_codes(of, of->queries, word);
    if (!compares_poses(of->metric)) return SUCCESS;
    const snug_search_options no_rows = {.has_first_rows = true};
    snug_tensor *distances;
    const snug_status status = snug_index_distances(of->index, of->queries, &no_rows, &distances);
    snug_tensor_release(distances);
    return check_rows(status, job, of, word);
}

static outcome load_queries(const search *job, const char *word, stage *into) {
    TRY(load_usual_tensor(word, usual_tensor(into->metric), job->call, &into->queries));
    return check_queries(job, into, word);
}

/* How many queries a stage has, or -1 if they are not as long as its rows. */
static int64_t query_count(const stage *of) {
    const snug_layout *layout = snug_tensor_layout(of->queries);
    const int64_t dimensions = snug_index_dimensions(of->index);
    const int64_t values = snug_tensor_count(of->queries);
    if (layout->rank <= 1 && values == dimensions) return 1;
    if (layout->rank == 0) return -1;
    const int64_t count = layout->shape[0];
    return count == 0 || values / count == dimensions ? count : -1;
}

/* The library would find some of these faults too, but only after the first search. */
static outcome check_rerank(const search *job) {
    const int64_t rows = snug_index_rows(job->base.index), queries = query_count(&job->base);
    const int64_t full_rows = snug_index_rows(job->full.index);
    const int64_t full_queries = query_count(&job->full);
    if (full_rows != rows) {
        return FAIL("--rerank has %" PRId64 " rows, but BASE has %" PRId64, full_rows, rows);
    }
    if (queries < 0) return SUCCESS; /* which the first search refuses at once */
    if (full_queries < 0) {
        return FAIL("rows of --rerank have %" PRId64 " values; --rerank-queries must give "
                    "queries of that length",
                    snug_index_dimensions(job->full.index));
    }
    if (full_queries != queries) {
        return FAIL("--rerank-queries has %" PRId64 " queries, but QUERIES has %" PRId64,
                    full_queries, queries);
    }
    return SUCCESS;
}

static outcome load_mask(search *job) {
    const char *word = option_value(job->call, MASK);
    invocation as_table = *job->call;
    as_table.reading.layout = SNUG_NO_TRAJECTORY;
    if (job->call->reading.layout) as_table.reading.type = SNUG_NO_TYPE;
    return word ? load_tensor(word, &as_table, &job->mask) : SUCCESS;
}

static outcome load_rerank_queries(search *job, const char *first_word) {
    const char *word = option_value(job->call, RERANK_QUERIES);
    if (word) return load_queries(job, word, &job->full);
    const bool has_own_metric = job->full.metric != job->base.metric;
    /* Another metric may compare other columns of a trajectory. */
    if (has_own_metric && job->call->reading.layout)
        return load_queries(job, first_word, &job->full);
    job->full.queries = snug_tensor_retain(job->base.queries);
    return has_own_metric ? check_queries(job, &job->full, first_word) : SUCCESS;
}

static outcome load_inputs(search *job) {
    const invocation *call = job->call;
    const word_list shards = {call->operands.words, call->operands.count - 1};
    const char *queries = call->operands.words[shards.count];
    TRY(load_shards(job, shards, &job->base));
    TRY(load_queries(job, queries, &job->base));
    TRY(load_mask(job));
    if (!job->full.index) return SUCCESS;

    TRY(load_shards(job, call->options[RERANK], &job->full));
    TRY(load_rerank_queries(job, queries));
    return check_rerank(job);
}

/* ---- Searching ----------------------------------------------------------------------------- */

/* Asking for more neighbours than there are rows only adds padding. */
static int64_t at_most_rows(const search *job, int64_t count) {
    const int64_t rows = snug_index_rows(job->base.index);
    return count <= rows ? count : rows > 0 ? rows : 1;
}

static int64_t candidate_count(const search *job) {
    if (job->candidate_count) return at_most_rows(job, job->candidate_count);
    if (job->k > INT64_MAX / CANDIDATES_PER_NEIGHBOUR) return at_most_rows(job, job->k);
    const int64_t count = CANDIDATES_PER_NEIGHBOUR * job->k;
    return at_most_rows(job, count > FEWEST_CANDIDATES ? count : FEWEST_CANDIDATES);
}

static outcome find_neighbours(search *job) {
    const stage *base = &job->base, *full = &job->full;
    neighbours *found = &job->found, *candidates = &job->candidates;
    const snug_run run = job->call->run;
    snug_search_options options = {
        .run = with_progress(run, "searching"), .mask = job->mask, .first_rows = job->first_rows};
    if (!job->k) {
        return check(snug_index_within(base->index, base->queries, job->radius, &options,
                                       &found->starts, &found->indices, &found->distances),
                     NULL);
    }
    const bool is_padded = job->output && !is_table(job->output);
    const int64_t k = is_padded ? job->k : at_most_rows(job, job->k);
    neighbours *first = full->index ? candidates : found;
    TRY(check(snug_index_nearest(base->index, base->queries, full->index ? candidate_count(job) : k,
                                 &options, &first->indices, &first->distances),
              NULL));
    if (!full->index) return SUCCESS;

    options = (snug_search_options){.run = with_progress(run, "reranking")};
    return check(snug_index_rerank(full->index, full->queries, candidates->indices, k, &options,
                                   &found->indices, &found->distances),
                 "--rerank");
}

static outcome count_allowed_rows(const search *job, int64_t *count) {
    int64_t rows = snug_index_rows(job->base.index);
    if (job->first_rows && job->first_rows < rows) rows = job->first_rows;
    *count = job->mask ? 0 : rows;
    if (!job->mask) return SUCCESS;
    snug_tensor *bytes = NULL;
    TRY(check(snug_convert(job->mask, SNUG_U8, NULL, &bytes), "--mask"));
    const uint8_t *allowed = snug_tensor_data(bytes);
    for (int64_t row = 0; row < rows; row++) *count += allowed[row] != 0;
    snug_tensor_release(bytes);
    return SUCCESS;
}

static outcome knn(search *job) {
    TRY(read_options(job));
    TRY(load_inputs(job));
    TRY(find_neighbours(job));
    TRY(check(bring_to_host(&job->found.starts), NULL));
    TRY(check(bring_to_host(&job->found.indices), NULL));
    TRY(check(bring_to_host(&job->found.distances), NULL));
    if (job->k) {
        int64_t allowed = 0;
        TRY(count_allowed_rows(job, &allowed));
        warn_of_shortfall(&job->found, job->k < allowed ? job->k : allowed);
    }
    if (job->output) return save_neighbours(&job->found, job->output, job->call->run);
    print_neighbours(&job->found);
    return SUCCESS;
}

static void release_stage(const stage *done) {
    snug_index_release(done->index);
    snug_tensor_release(done->queries);
}

static outcome run_knn(const invocation *call) {
    search job = {.call = call};
    const outcome result = knn(&job);
    release_stage(&job.base);
    release_stage(&job.full);
    release_measure(&job.how);
    snug_tensor_release(job.mask);
    release_neighbours(&job.candidates);
    release_neighbours(&job.found);
    return result;
}

const command knn_command = {
    .name = "knn",
    .summary = "Find the nearest rows to each query, exactly",
    .usage = "snug knn BASE... QUERIES (-k K | --radius R) [-o OUT]",
    .details = "The first axis counts rows, numbered across the BASE tensors; the other\n"
               "axes are flattened. Prints query, rank, index and distance, counting from 0.\n"
               "Metrics: l2, sqeuclidean, l1, dot (largest first), cosine, hamming.\n"
               "For poses, with angles in radians:\n"
               "  so3, so3-pseudo                       quaternions as x, y, z, w\n"
               "  se3, se3-pseudo                       x, y, z, then such a quaternion\n"
               "  se2, se2-pseudo                       x, y, heading\n"
               "  dubins-from, dubins-to, reeds-shepp   the same, for a car from or to the query\n"
               "  torus, torus-l1                       an arm's joints\n"
               "Of a trajectory (see --layout) or a mesh, the metric takes its own columns.\n",
    .examples = "  snug knn train.npy test.npy -k 10\n"
                "  snug knn part1.npy part2.npy queries.npy -k 5 --metric cosine -o out.npz\n"
                "  snug knn data.npz:points data.npz:probes --radius 0.5 --mask data.npz:valid\n"
                "  snug knn train-u4.safetensors test.npy -k 10 --rerank train.npy\n"
                "  snug knn train-u1.safetensors test-u1.safetensors -k 10 --metric hamming \\\n"
                "      --rerank train.npy --rerank-queries test.npy --rerank-metric l2\n"
                "  snug knn run.txt run.txt -k 5 --layout tum --metric se3 --weight 0.5\n"
                "  snug knn arm.npy arm.npy -k 3 --metric torus --periods 6.2832,6.2832,inf\n"
                "  snug knn scan.ply:position scan.ply:position -k 8\n",
    .options =
        {
            [K] = {"neighbours", "K", "find the K nearest rows", 'k'},
            [RADIUS] = {"radius", "R", "find every row at distance R or nearer", 0},
            [OUTPUT] = {"output", "OUT", "write to .npz, .safetensors, .gguf, .csv or .tsv", 'o'},
            [METRIC] = {"metric", "M", "how distance is measured (default: l2)", 0},
            [WEIGHT] = {"weight", "W", "of the angle, in se3 and se2 (default: 1)", 0},
            [TURN_RADIUS] = {"turn-radius", "R", "a car's tightest turn (default: 1)", 0},
            [WEIGHTS] = {"weights", "A,B,...", "one for each joint of a torus (default: 1)", 0},
            [PERIODS] = {"periods", "A,B,...", "likewise (default: 2 pi); inf does not wrap", 0},
            [FIRST] = {"first", "N", "search only the first N rows", 0},
            [MASK] = {"mask", "ROWS", "a tensor of 1 for each allowed row and 0 for others", 0},
            [RERANK] = {"rerank", "FULL", "rescore candidates against FULL; repeat for shards", 0},
            [CANDIDATES] = {"candidates", "N", "how many to rescore (default: 4K, at least 32)", 0},
            [RERANK_QUERIES] = {"rerank-queries", "Q", "rescore with Q in place of QUERIES", 0},
            [RERANK_METRIC] = {"rerank-metric", "M", "rescore by M in place of --metric", 0},
        },
    .min_operands = 2,
    .max_operands = INT_MAX,
    .applies_scales = true,
    .run = run_knn,
};
