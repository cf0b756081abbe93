/* Searches the Fashion-MNIST test images among the training images, stored at 8, 4 and 1 bits. */
#include "picture.h"

#include <snug/snug.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIDE = 28, PIXELS = SIDE * SIDE, K = 10, CANDIDATES = 14 };

typedef struct dataset {
    snug_tensor *images, *labels;
    int64_t count;
} dataset;

/* One way to store the training images, and what a search of it found. */
typedef struct trial {
    const char *name, *heading;
    snug_tensor *rows;
    snug_tensor *neighbours; /* [queries, K] */
    double seconds;
} trial;

static void must(snug_status status) {
    if (status == SNUG_OK) return;
    fprintf(stderr, "%s\n", snug_error());
    exit(1);
}

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* ---- The data ------------------------------------------------------------------------------ */

static snug_tensor *load(const char *folder, const char *part, const char *kind) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s-%s-ubyte.gz", folder, part, kind);
    snug_tensor *tensor;
    must(snug_load(path, NULL, &tensor));
    return tensor;
}

static dataset load_dataset(const char *folder, const char *part) {
    dataset set = {load(folder, part, "images-idx3"), load(folder, part, "labels-idx1"), 0};
    set.count = snug_tensor_count(set.labels);
    const snug_layout *images = snug_tensor_layout(set.images);
    const int64_t shape[] = {set.count, SIDE, SIDE};
    if (images->type == SNUG_U8 && images->rank == 3 && set.count >= CANDIDATES &&
        memcmp(images->shape, shape, sizeof shape) == 0) {
        return set;
    }
    fprintf(stderr, "%s: the %s files are not Fashion-MNIST's\n", folder, part);
    exit(1);
}

static int64_t label(const dataset *set, int64_t image) {
    int64_t value;
    must(snug_get_i64(set->labels, &image, &value));
    return value;
}

/* Where to cut each pixel to one bit. Its own mean recalls about 0.40 of the true neighbours,
 * where the best cut shared by all pixels recalls about 0.35. */
static snug_tensor *pixel_means(const dataset *set) {
    snug_tensor *means;
    must(snug_tensor_new(NULL, SNUG_F64, 2, (int64_t[]){SIDE, SIDE}, &means));
    double *mean = snug_tensor_data(means);
    const uint8_t *pixels = snug_tensor_data(set->images);
    for (int64_t i = 0; i < set->count * PIXELS; i++) mean[i % PIXELS] += pixels[i];
    for (int i = 0; i < PIXELS; i++) mean[i] /= (double)set->count;
    return means;
}

/* ---- Searching ----------------------------------------------------------------------------- */

/* The k nearest rows to each query: among its candidates if there are any, else among all. */
static snug_tensor *nearest(const snug_tensor *rows, const snug_tensor *queries, snug_metric metric,
                            int64_t k, const snug_tensor *candidates) {
    snug_index *index;
    snug_tensor *indices, *distances;
    must(snug_index_new(rows, &(snug_index_options){.metric = metric}, &index));
    must(candidates ? snug_index_rerank(index, queries, candidates, k, NULL, &indices, &distances)
                    : snug_index_nearest(index, queries, k, NULL, &indices, &distances));
    snug_index_release(index);
    snug_tensor_release(distances);
    return indices;
}

static void search(trial *attempt, const snug_tensor *queries, snug_metric metric) {
    const double start = now_seconds();
    attempt->neighbours = nearest(attempt->rows, queries, metric, K, NULL);
    attempt->seconds = now_seconds() - start;
}

static trial search_8_bits(const dataset *train, const dataset *test) {
    trial result = {.name = "8 bits", .heading = "8 BITS"};
    result.rows = snug_tensor_retain(train->images);
    search(&result, test->images, SNUG_L2);
    return result;
}

/* Only the rows are narrowed: the queries keep their 8 bits. */
static trial search_4_bits(const dataset *train, const dataset *test) {
    trial result = {.name = "4 bits", .heading = "4 BITS"};
    must(snug_quantize(train->images, SNUG_U4, NULL, &result.rows));
    search(&result, test->images, SNUG_L2);
    return result;
}

static trial search_and_rerank(const trial *narrow, const dataset *train, const dataset *test) {
    trial result = {.name = "4 bits, reranked", .rows = snug_tensor_retain(narrow->rows)};
    const double start = now_seconds();
    snug_tensor *candidates = nearest(result.rows, test->images, SNUG_L2, CANDIDATES, NULL);
    result.neighbours = nearest(train->images, test->images, SNUG_L2, K, candidates);
    result.seconds = now_seconds() - start;
    snug_tensor_release(candidates);
    return result;
}

static trial search_1_bit(const dataset *train, const dataset *test) {
    trial result = {.name = "1 bit", .heading = "1 BIT"};
    snug_tensor *means = pixel_means(train), *queries;
    const snug_threshold_options options = {.cuts = means};
    must(snug_threshold(train->images, &options, &result.rows));
    must(snug_threshold(test->images, &options, &queries));
    search(&result, queries, SNUG_HAMMING);
    snug_tensor_release(queries);
    snug_tensor_release(means);
    return result;
}

/* ---- The table ----------------------------------------------------------------------------- */

static int64_t neighbour(const trial *attempt, int64_t query, int rank) {
    const int64_t *indices = snug_tensor_data(attempt->neighbours);
    return indices[query * K + rank];
}

static int shared_neighbours(const trial *a, const trial *b, int64_t query) {
    int count = 0;
    for (int i = 0; i < K; i++) {
        for (int j = 0; j < K; j++) count += neighbour(a, query, i) == neighbour(b, query, j);
    }
    return count;
}

static void print_line(const trial *attempt, const trial *exact, const dataset *train,
                       const dataset *test) {
    long long recalled = 0, right = 0;
    for (int64_t query = 0; query < test->count; query++) {
        recalled += shared_neighbours(attempt, exact, query);
        right += label(train, neighbour(attempt, query, 0)) == label(test, query);
    }
    const double queries = (double)test->count;
    printf("%-16s %11lld %10.0f %10.4f %7lld of %lld (%.2f%%)\n", attempt->name,
           (long long)snug_tensor_bytes(attempt->rows), queries / attempt->seconds,
           (double)recalled / (queries * K), right, (long long)test->count,
           100 * (double)right / queries);
    fflush(stdout);
}

/* ---- The picture --------------------------------------------------------------------------- */

enum {
    SHOWN_QUERIES = 8,
    SHOWN_NEIGHBOURS = 5,
    SHOWN_TRIALS = 3,
    ZOOM = 2,
    TILE = SIDE * ZOOM,
    PITCH = TILE + 8,
    MARGIN = 20,
    PANEL = SHOWN_NEIGHBOURS * PITCH + MARGIN,
    TOP = MARGIN + 26,
    WIDTH = 2 * MARGIN + PITCH + SHOWN_TRIALS * PANEL - 8,
    HEIGHT = TOP + SHOWN_QUERIES * PITCH + MARGIN - 8
};
static const colour paper = {255, 255, 255}, ink = {40, 40, 40}, red = {225, 45, 45};

/* Draws an image as it is stored: the highest code is white. */
static void draw_image(const picture *canvas, int left, int top, const snug_tensor *images,
                       int64_t image) {
    const double highest = snug_type_describe(snug_tensor_layout(images)->type)->highest;
    snug_tensor *codes;
    must(snug_codes(images, &codes));
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            double code;
            must(snug_get_f64(codes, (int64_t[]){image, y, x}, &code));
            const uint8_t grey = (uint8_t)(255 * code / highest);
            picture_fill(canvas, left + x * ZOOM, top + y * ZOOM, ZOOM, ZOOM,
                         (colour){grey, grey, grey});
        }
    }
    snug_tensor_release(codes);
}

static void draw_panel(const picture *canvas, int left, const trial *attempt, const dataset *train,
                       const dataset *test) {
    picture_write(canvas, left, MARGIN, attempt->heading, ink);
    for (int query = 0; query < SHOWN_QUERIES; query++) {
        for (int rank = 0; rank < SHOWN_NEIGHBOURS; rank++) {
            const int x = left + rank * PITCH, y = TOP + query * PITCH;
            const int64_t image = neighbour(attempt, query, rank);
            if (label(train, image) != label(test, query)) {
                picture_fill(canvas, x - 3, y - 3, TILE + 6, TILE + 6, red);
            }
            draw_image(canvas, x, y, attempt->rows, image);
        }
    }
}

static bool draw(const char *path, const trial *const *shown, const dataset *train,
                 const dataset *test) {
    static colour pixels[WIDTH * HEIGHT];
    const picture canvas = {WIDTH, HEIGHT, pixels};
    picture_fill(&canvas, 0, 0, WIDTH, HEIGHT, paper);
    picture_write(&canvas, MARGIN, MARGIN, "QUERY", ink);
    for (int query = 0; query < SHOWN_QUERIES; query++) {
        draw_image(&canvas, MARGIN, TOP + query * PITCH, test->images, query);
    }
    for (int i = 0; i < SHOWN_TRIALS; i++) {
        draw_panel(&canvas, 2 * MARGIN + PITCH + i * PANEL, shown[i], train, test);
    }
    if (!picture_save(&canvas, path)) return false;
    printf("%s shows %d queries beside their nearest images; red marks another label.\n", path,
           SHOWN_QUERIES);
    return true;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: fashion_demo DATASET_DIR OUT.png\n", stderr);
        return 2;
    }
    const dataset train = load_dataset(argv[1], "train"), test = load_dataset(argv[1], "t10k");
    printf("The %d nearest of %lld training images to each of %lld test images\nCPU: %s\n\n", K,
           (long long)train.count, (long long)test.count, snug_device_describe(NULL)->description);
    printf("%-16s %11s %10s %10s    %s\n", "stored at", "bytes held", "queries/s", "recall@10",
           "nearest label right");

    const trial eight = search_8_bits(&train, &test);
    print_line(&eight, &eight, &train, &test);
    const trial four = search_4_bits(&train, &test);
    print_line(&four, &eight, &train, &test);
    const trial reranked = search_and_rerank(&four, &train, &test);
    print_line(&reranked, &eight, &train, &test);
    const trial one = search_1_bit(&train, &test);
    print_line(&one, &eight, &train, &test);
    printf("\nRecall is against the 8-bit search, which is exact. Reranking also reads %d of the\n"
           "8-bit images for each query, which may stay in a mapped file.\n",
           CANDIDATES);
    const bool drawn = draw(argv[2], (const trial *[]){&eight, &four, &one}, &train, &test);

    snug_tensor *const held[] = {train.images,  train.labels,        test.images, test.labels,
                                 eight.rows,    eight.neighbours,    four.rows,   four.neighbours,
                                 reranked.rows, reranked.neighbours, one.rows,    one.neighbours};
    for (size_t i = 0; i < sizeof held / sizeof held[0]; i++) snug_tensor_release(held[i]);
    return drawn ? 0 : 1;
}
