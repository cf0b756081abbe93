/* snug knn, by one process or by a team of them. */
#include "allowance.h"
#include "exchange.h"
#include "options.h"
#include "sweep.h"
#include "team.h"
#include "weights.h"

#include <inttypes.h>
#include <limits.h>

enum { K, RADIUS, OUTPUT };
enum { MASK = MEASURE_END, FIRST, RERANK, CANDIDATES, RERANK_QUERIES, RERANK_METRIC };
enum { STRUCTURE = RERANK_METRIC + 1, MEMORY };
enum { CANDIDATES_PER_NEIGHBOUR = 4, FEWEST_CANDIDATES = 32 }; /* without --candidates */

/* Rows, and the queries to compare with them. */
typedef struct stage {
    shard_list rows;
    snug_tensor *queries;
} stage;

typedef struct search {
    const invocation *call;
    const char *output; /* NULL: standard output */
    int64_t k;          /* 0: search within the radius */
    int64_t candidate_count;
    int64_t first_rows; /* at most all of them, once they are known */
    double radius;
    measure how;
    stage base, full; /* `full` is for reranking */
    snug_tensor *mask;
    neighbours candidates, found;
} search;

static bool reranks(const search *job) { return option_given(job->call, RERANK); }

/* ---- Usage --------------------------------------------------------------------------------- */

static outcome plan_stages(search *job) {
    const invocation *call = job->call;
    shard_list *base = &job->base.rows, *full = &job->full.rows;
    *base = (shard_list){.call = call, .how = &job->how};
    TRY(option_size(call, MEMORY, &base->allowed_bytes));
    if (!base->allowed_bytes) base->allowed_bytes = memory_allowance("", team_seat().sharers);
    TRY(option_metric(call, METRIC, &base->metric));
    *full = *base;
    base->words = (word_list){call->operands.words, call->operands.count - 1};
    full->words = call->options[RERANK];
    TRY(option_structure(call, STRUCTURE, &base->structure));
    TRY(option_metric(call, RERANK_METRIC, &full->metric));
    TRY(read_measure(call, base->metric, full->metric, &job->how));
    TRY(check_measure(base));
    return check_measure(full);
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
    TRY(plan_stages(job));
    job->output = option_value(call, OUTPUT);
    if (job->output && has_extension(job->output, ".ply")) {
        return MISUSE("PLY cannot hold neighbours, whose indices are i64: write .npz or .csv");
    }
    return job->output && is_leader() ? check_output(job->output, job->k ? 2 : 3) : SUCCESS;
}

/* ---- Inputs -------------------------------------------------------------------------------- */

/* Every rank loads the queries and the mask, and the leader remarks on them. */
static invocation for_every_rank(const search *job) {
    invocation call = *job->call;
    call.is_quiet = !is_leader();
    return call;
}

/* A search of no rows finds a bad pose, so that its file can be named. */
static outcome check_queries(const stage *of, const char *word) {
    if (is_leader()) warn_of_codes(&of->rows, of->queries, word);
    if (!compares_poses(of->rows.metric)) return SUCCESS;
    snug_index *index;
    TRY(new_index_for(&of->rows, &index));
    snug_tensor *distances;
    const snug_status status = snug_index_distances(index, of->queries, NULL, &distances);
    snug_tensor_release(distances);
    snug_index_release(index);
    return check_rows(status, &of->rows, word);
}

static outcome load_queries(const search *job, const char *word, stage *into) {
    const invocation call = for_every_rank(job);
    TRY(load_usual_tensor(word, usual_tensor(into->rows.metric), &call, &into->queries));
    return check_queries(into, word);
}

/* How many queries a stage has, or -1 if they are not as long as its rows. */
static int64_t count_queries(const stage *of) {
    const snug_layout *layout = snug_tensor_layout(of->queries);
    const int64_t dimensions = of->rows.dimensions, values = snug_tensor_count(of->queries);
    if (layout->rank <= 1 && values == dimensions) return 1;
    if (layout->rank == 0) return -1;
    const int64_t count = layout->shape[0];
    return count == 0 || values / count == dimensions ? count : -1;
}

/* The library would find some of these faults too, but only after the first search. */
static outcome check_rerank(const search *job) {
    const int64_t rows = job->base.rows.row_count, queries = count_queries(&job->base);
    const int64_t full_rows = job->full.rows.row_count, full_queries = count_queries(&job->full);
    if (full_rows != rows) {
        return FAIL("--rerank has %" PRId64 " rows, but BASE has %" PRId64, full_rows, rows);
    }
    if (queries < 0) return SUCCESS; /* which the first search refuses at once */
    if (full_queries < 0) {
        return FAIL("rows of --rerank have %" PRId64 " values; --rerank-queries must give "
                    "queries of that length",
                    job->full.rows.dimensions);
    }
    if (full_queries != queries) {
        return FAIL("--rerank-queries has %" PRId64 " queries, but QUERIES has %" PRId64,
                    full_queries, queries);
    }
    return SUCCESS;
}

/* Makes the mask a vector, which can be cut where the rows are. */
static outcome flatten_mask(const snug_tensor *mask, int64_t rows, snug_tensor **flat) {
    const snug_layout *layout = snug_tensor_layout(mask);
    if (layout->rank == 0 || snug_tensor_count(mask) != rows) {
        return FAIL("the mask has %" PRId64 " values in %d axes, but it needs one for each of "
                    "%" PRId64 " rows",
                    snug_tensor_count(mask), layout->rank, rows);
    }
    const snug_type_info *type = snug_type_describe(layout->type);
    if (type->kind == SNUG_KIND_FLOAT || type->kind == SNUG_KIND_BLOCK) {
        return FAIL("a mask is bool or integers, not %s", type->name);
    }
    if (snug_reshape(mask, 1, &rows, flat) == SNUG_OK) return SUCCESS;
    snug_tensor *dense = NULL;
    snug_status status = snug_convert(mask, layout->type, NULL, &dense);
    if (status == SNUG_OK) status = snug_reshape(dense, 1, &rows, flat);
    snug_tensor_release(dense);
    return check(status, "--mask");
}

static outcome load_mask(search *job) {
    const char *word = option_value(job->call, MASK);
    if (!word) return SUCCESS;
    invocation as_table = for_every_rank(job);
    as_table.reading.trajectory = SNUG_NO_TRAJECTORY;
    if (job->call->reading.trajectory) as_table.reading.type = SNUG_NO_TYPE;
    snug_tensor *mask = NULL;
    outcome result = load_tensor(word, &as_table, &mask);
    if (result == SUCCESS) result = flatten_mask(mask, job->base.rows.row_count, &job->mask);
    snug_tensor_release(mask);
    return result;
}

static outcome load_rerank_queries(search *job, const char *first_word) {
    const char *word = option_value(job->call, RERANK_QUERIES);
    if (word) return load_queries(job, word, &job->full);
    const bool has_own_metric = job->full.rows.metric != job->base.rows.metric;
    /* Another metric may compare other columns of a trajectory. */
    if (has_own_metric && job->call->reading.trajectory)
        return load_queries(job, first_word, &job->full);
    job->full.queries = snug_tensor_retain(job->base.queries);
    return has_own_metric ? check_queries(&job->full, first_word) : SUCCESS;
}

static outcome load_inputs(search *job) {
    const char *queries = job->call->operands.words[job->base.rows.words.count];
    TRY(survey_shards(&job->base.rows));
    const int64_t rows = job->base.rows.row_count;
    if (!job->first_rows || job->first_rows > rows) job->first_rows = rows;
    TRY(load_queries(job, queries, &job->base));
    TRY(load_mask(job));
    if (!reranks(job)) return SUCCESS;

    TRY(survey_shards(&job->full.rows));
    TRY(load_rerank_queries(job, queries));
    return check_rerank(job);
}

/* ---- Searching ----------------------------------------------------------------------------- */

/* Asking for more neighbours than there are rows only adds padding. */
static int64_t at_most_rows(const search *job, int64_t count) {
    const int64_t rows = job->base.rows.row_count;
    return count <= rows ? count : rows > 0 ? rows : 1;
}

static int64_t candidate_count(const search *job) {
    if (job->candidate_count) return at_most_rows(job, job->candidate_count);
    if (job->k > INT64_MAX / CANDIDATES_PER_NEIGHBOUR) return at_most_rows(job, job->k);
    const int64_t count = CANDIDATES_PER_NEIGHBOUR * job->k;
    return at_most_rows(job, count > FEWEST_CANDIDATES ? count : FEWEST_CANDIDATES);
}

/* Searches this rank's share of the rows. The leader then has the neighbours among all of them. */
static outcome search_stage(const search *job, stage *of, question *asked, neighbours *found) {
    asked->queries = of->queries;
    asked->query_count = count_queries(of);
    const row_range share = share_of(job->first_rows);
    TRY(sweep(&of->rows, share, asked, found));
    return gather_neighbours(found, of->rows.metric);
}

/* `allowed` is told how many rows were searched. */
static outcome find_neighbours(search *job, int64_t *allowed) {
    const bool is_padded = job->output && !is_table(job->output);
    const int64_t k = is_padded ? job->k : at_most_rows(job, job->k);
    question first = {.k = reranks(job) ? candidate_count(job) : k,
                      .radius = job->radius,
                      .mask = job->mask,
                      .allowed_rows = allowed};
    TRY(search_stage(job, &job->base, &first, reranks(job) ? &job->candidates : &job->found));
    TRY(team_add(allowed, 1));
    if (!reranks(job)) return SUCCESS;

    TRY(broadcast_indices(&job->candidates));
    question second = {.k = k, .candidates = job->candidates.indices};
    return search_stage(job, &job->full, &second, &job->found);
}

static outcome knn(search *job) {
    TRY(read_options(job));
    TRY(team_agree());
    TRY(load_inputs(job));
    TRY(team_agree());
    int64_t allowed = 0;
    TRY(find_neighbours(job, &allowed));
    /* Once the others have left, none of them can fail while the output is being written. */
    TRY(team_leave(SUCCESS));
    if (!is_leader()) return SUCCESS;

    if (job->k) warn_of_shortfall(&job->found, job->k < allowed ? job->k : allowed);
    if (job->output) return save_neighbours(&job->found, job->output, job->call->run);
    print_neighbours(&job->found);
    return SUCCESS;
}

static void release_stage(const stage *done) {
    release_shards(&done->rows);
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
               "Of a mesh, or with --trajectory, the metric takes its own columns.\n",
    .examples = "  snug knn train.npy test.npy -k 10\n"
                "  snug knn part1.npy part2.npy queries.npy -k 5 --metric cosine -o out.npz\n"
                "  snug knn data.npz:points data.npz:probes --radius 0.5 --mask data.npz:valid\n"
                "  snug knn train-u4.safetensors test.npy -k 10 --rerank train.npy\n"
                "  snug knn train-u1.safetensors test-u1.safetensors -k 10 --metric hamming \\\n"
                "      --rerank train.npy --rerank-queries test.npy --rerank-metric l2\n"
                "  snug knn run.txt run.txt -k 5 --trajectory tum --metric se3 --weight 0.5\n"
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
            [STRUCTURE] = {"structure", "S", "how the CPU searches: auto, scan, tree or summary",
                           0},
            [MEMORY] = {"memory", "SIZE", "stream BASE to stay in SIZE (default: what is free)", 0},
        },
    .min_operands = 2,
    .max_operands = INT_MAX,
    .applies_scales = true,
    .run = run_knn,
};
