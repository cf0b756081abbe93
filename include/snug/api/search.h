/* Exact search. Include snug/snug.h for these. */
#ifndef SNUG_API_SEARCH_H
#define SNUG_API_SEARCH_H

typedef enum snug_metric {
    SNUG_L2 = 0,
    SNUG_SQEUCLIDEAN = 1,
    SNUG_L1 = 2,
    SNUG_DOT = 3,     /* the largest is the nearest */
    SNUG_COSINE = 4,  /* 1 - similarity */
    SNUG_HAMMING = 5, /* differing bits of integer codes */
    /* The rest compare poses. Angles are in radians, and q and -q are one rotation. */
    SNUG_SO3 = 6,          /* xyzw: the angle of the rotation between two */
    SNUG_SE3 = 7,          /* xyz, xyzw: translation + weight * angle */
    SNUG_SE2 = 8,          /* x, y, heading: the same */
    SNUG_TORUS = 9,        /* an arm's joints: weighted, wrapped differences, summed as L2 */
    SNUG_TORUS_L1 = 10,    /* or as L1 */
    SNUG_DUBINS_FROM = 11, /* x, y, heading: a car that cannot reverse, from the query to the row */
    SNUG_DUBINS_TO = 12,   /* and from the row to the query */
    SNUG_REEDS_SHEPP = 13, /* a car that can */
    SNUG_SO3_PSEUDO = 14,  /* 1 - cos(angle / 2) */
    SNUG_SE3_PSEUDO = 15,  /* translation^2 + weight * sin^2(angle / 2) */
    SNUG_SE2_PSEUDO = 16,  /* translation^2 + weight * angle^2 */
    SNUG_METRIC_LIMIT = 255 /* every metric, present or future, is below this */
} snug_metric;

/* "l2", "torus-l1", "dubins-from". NULL if there is no such metric. */
const char *snug_metric_name(snug_metric metric);
snug_status snug_metric_find(const char *name, snug_metric *metric);
/* The values in a row under this metric; 0 if it takes any number. */
int64_t snug_metric_dimensions(snug_metric metric);

/* ---- The index ----------------------------------------------------------------------------- */

/* How the CPU searches. The results are the same. */
typedef enum snug_structure {
    SNUG_STRUCTURE_AUTO = 0, /* a tree or a summary where one helps, once searches pay for it */
    SNUG_STRUCTURE_SCAN = 1,
    SNUG_STRUCTURE_TREE = 2, /* for poses, l2, sqeuclidean and l1, in up to 32 dimensions */
    /* Lower bounds for l2, sqeuclidean, cosine and dot, even where they do not help. Rows are
     * scanned if no summary fits in a quarter of their bytes. */
    SNUG_STRUCTURE_SUMMARY = 3
} snug_structure;

typedef struct snug_index_options {
    snug_metric metric;
    snug_structure structure;
    /* Of the rows that the index holds itself: poses, which are f32 or f64, and inserted rows.
     * The default is f32 if that holds the first tensor's values, and otherwise f64; under
     * hamming, the first tensor's type, or u8. An insert or a reserve that comes before any tensor
     * settles this as f64 or u8, and the device as the CPU. */
    snug_type type;
    /* A setting that the metric does not use is refused, unless it is the default. */
    bool has_weight;
    double weight;      /* of the angle. 0 means 1, unless has_weight */
    double turn_radius; /* 0 means 1 */
    int64_t dimensions; /* 0: the metric or the first tensor tells */
    /* For a torus: one for each dimension, copied. NULL means 1, and 2 pi. A coordinate whose
     * period is infinity does not wrap. */
    const double *weights, *periods;
    snug_device *device; /* for the rows that the index holds itself. NULL: the first tensor's */
    uint64_t reserved[8];
} snug_index_options;

/* An index is a list of rows, numbered from 0 as they arrive. Searches may share it between
 * threads, and a change needs it alone. A change that fails leaves it as it was.
 *
 * A tensor's first axis counts rows, and the others are flattened. The index retains it without
 * copying, so it must not change. Poses are the exception: they are copied, with their quaternions
 * normalised, and a zero quaternion or a value that is not finite is refused. Queries for poses
 * are normalised, rounded and checked in the same way.
 *
 * `rows` is the first tensor, or NULL. */
snug_status snug_index_new(const snug_tensor *rows, const snug_index_options *options,
                           snug_index **index);
void snug_index_release(snug_index *index);

/* Tensors may differ in type, layout and mapping. */
snug_status snug_index_append(snug_index *index, const snug_tensor *rows);
/* Copies one row. `number` may be NULL. */
snug_status snug_index_insert(snug_index *index, const double *row, int64_t *number);
/* Makes room for inserts, until snug_index_rows reaches `rows`. */
snug_status snug_index_reserve(snug_index *index, int64_t rows);
/* The other rows keep their numbers, and this one is not given out again before a clear. */
snug_status snug_index_remove(snug_index *index, int64_t number);
/* Removes every row and frees their memory. Numbers start again from 0. The dimensions, the type
 * and the device stay. */
void snug_index_clear(snug_index *index);
/* Builds now the tree or the summary that searches would otherwise build, if any. `run` may be
 * NULL. */
snug_status snug_index_prepare(snug_index *index, const snug_run *run);

/* The numbers given out, and how many of those rows have not been removed. */
int64_t snug_index_rows(const snug_index *index);
int64_t snug_index_count(const snug_index *index);
/* Values in a row; -1 until the metric, the options or a tensor tells. */
int64_t snug_index_dimensions(const snug_index *index);
/* The index's own memory, on any device: not that of the tensors that it retains. */
int64_t snug_index_bytes(const snug_index *index);
/* Whether the number has been given out, and its row not removed. */
bool snug_index_contains(const snug_index *index, int64_t number);
/* A row's values, as they are stored. */
snug_status snug_index_get(const snug_index *index, int64_t number, double *row);

/* ---- Searches ------------------------------------------------------------------------------ */

/* It matters only to a Dubins car. */
typedef enum snug_direction {
    SNUG_AS_INDEXED = 0, /* as the metric's name says */
    SNUG_FROM_QUERY = 1,
    SNUG_TO_QUERY = 2
} snug_direction;

typedef struct snug_search_options {
    snug_run run;
    /* A bool or an integer for each of snug_index_rows: 1 allows the row, 0 does not. */
    const snug_tensor *mask;
    /* Only rows numbered below this. 0 means all, unless has_first_rows. */
    int64_t first_rows;
    bool has_first_rows;
    snug_direction direction;
    /* For the k nearest: one radius, or one for each query. Farther rows are left out, which also
     * spares the CPU some work. */
    const snug_tensor *radii;
    uint64_t reserved[6];
} snug_search_options;

/* Queries are rows of any type; a vector as long as a row is one query. Results are i64 `indices`
 * and f64 `distances`, nearest first, ties to the lowest index. A pair whose distance is NaN is
 * never a neighbour. A call that gives indices takes NULL for distances that are not wanted. */

/* Results have shape [queries, k], padded with -1 and infinity. Tell padding by its index: under
 * dot, infinity would be the best score. */
snug_status snug_index_nearest(const snug_index *index, const snug_tensor *queries, int64_t k,
                               const snug_search_options *options, snug_tensor **indices,
                               snug_tensor **distances);
/* Every row at `radius` or nearer: under dot, with that product or more. Query q has entries
 * starts[q] up to starts[q + 1]. */
snug_status snug_index_within(const snug_index *index, const snug_tensor *queries, double radius,
                              const snug_search_options *options, snug_tensor **starts,
                              snug_tensor **indices, snug_tensor **distances);
/* The [queries, rows] matrix, with NaN for rows that are removed or that the mask does not allow.
 * With first_rows, it has only those columns. */
snug_status snug_index_distances(const snug_index *index, const snug_tensor *queries,
                                 const snug_search_options *options, snug_tensor **distances);
/* The k nearest among each query's candidates: a [queries, n] tensor of row numbers, such as the
 * result of a search over a narrower copy. Repeats and -1 are passed over. */
snug_status snug_index_rerank(const snug_index *index, const snug_tensor *queries,
                              const snug_tensor *candidates, int64_t k,
                              const snug_search_options *options, snug_tensor **indices,
                              snug_tensor **distances);

/* One query into the caller's arrays, for a planner's loop. They run where the rows are, unless the
 * run names a device. Either array may be NULL, and so may `found`. */

/* The arrays have k places, which are padded with -1 and infinity after the `found` rows. */
snug_status snug_index_nearest_one(const snug_index *index, const double *query, int64_t k,
                                   const snug_search_options *options, int64_t *indices,
                                   double *distances, int64_t *found);
/* `found` counts every row at `radius` or nearer. The nearest `capacity` of them are stored. */
snug_status snug_index_within_one(const snug_index *index, const double *query, double radius,
                                  int64_t capacity, const snug_search_options *options,
                                  int64_t *indices, double *distances, int64_t *found);

#endif
