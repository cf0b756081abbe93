/* Runs one small operation on cuda:0, so that SNUG_KEEP_SOURCES collects its kernels.
 *
 *     cuda_job convert FROM TO | quantize FROM TO | evaluate TYPE EXPRESSION | select TYPE AXIS
 *     cuda_job vector TYPE exact|fast | matrix TYPE exact|fast | search TYPE METRIC
 *     cuda_job within TYPE METRIC | deep FROM TO | mixed LEFT RIGHT | vertices POINTS NORMALS */
#include "snug/snug.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 128, COLUMNS = 256, MOST_TENSORS = 16 };

static snug_device *device;
static snug_tensor *kept[MOST_TENSORS];
static int kept_count;

static void check(snug_status status) {
    if (status == SNUG_OK) return;
    fprintf(stderr, "cuda_job: %s\n", snug_error());
    exit(1);
}

/* A place for a tensor that lasts until the program ends. */
static snug_tensor **slot(void) { return &kept[kept_count++]; }

static snug_type type_named(const char *name) {
    snug_type type;
    check(snug_type_find(name, &type));
    return type;
}

/* Whole numbers below `limit`, which are scattered enough for a search to have few ties. */
static snug_tensor *sample(snug_type type, int rank, const int64_t *shape, uint32_t limit) {
    snug_tensor **bytes = slot(), **typed = slot(), **moved = slot();
    check(snug_tensor_new(NULL, SNUG_U8, rank, shape, bytes));
    uint8_t *values = snug_tensor_data(*bytes);
    for (uint32_t i = 0; i < snug_tensor_count(*bytes); i++)
        values[i] = (uint8_t)((i * i * 2654435761u >> 16) % limit);
    check(snug_convert(*bytes, type, NULL, typed));
    check(snug_move(*typed, device, moved));
    return *moved;
}

static snug_tensor *matrix(snug_type type) {
    return sample(type, 2, (int64_t[]){ROWS, COLUMNS}, 8);
}

static void convert(snug_type type, const char *target) {
    const snug_tensor *source = matrix(type);
    check(snug_convert(source, type_named(target), NULL, slot()));
}

static void quantize(snug_type type, const char *target) {
    const snug_tensor *source = matrix(type);
    check(
        snug_quantize(source, type_named(target), &(snug_quantize_options){.group = {1}}, slot()));
}

/* A result with the operands' shape has their type too. */
static void evaluate(snug_type type, const char *text) {
    const snug_binding bindings[] = {
        {"a", matrix(type)}, {"b", matrix(type)}, {"c", matrix(type)}, {"d", matrix(type)}};
    snug_expr *expression;
    check(snug_expr_parse(text, 4, bindings, &expression));
    const bool is_whole = snug_expr_layout(expression)->rank == 2;
    check(snug_evaluate(expression,
                        &(snug_evaluate_options){.type = is_whole ? type : SNUG_NO_TYPE}, slot()));
    snug_expr_release(expression);
}

static void select_lines(snug_type type, const char *axis_text) {
    const int axis = axis_text[0] - '0';
    snug_tensor *source = matrix(type), **chosen = slot();
    const snug_tensor *indices = sample(SNUG_I64, 1, &(int64_t){64}, 64);
    const snug_tensor *mask = sample(SNUG_BOOL, 1, &(int64_t){ROWS}, 2);
    check(snug_gather(source, axis, indices, NULL, chosen));
    check(snug_scatter(*chosen, axis, indices, source, NULL));
    check(snug_which(mask, NULL, slot()));
}

static void multiply(const snug_tensor *a, const snug_tensor *b, const char *manner) {
    const snug_matmul_options options = {.transpose_b = true, .fast = strcmp(manner, "fast") == 0};
    check(snug_matmul(a, b, &options, slot()));
}

static void multiply_vector(snug_type type, const char *manner) {
    const snug_tensor *weights = sample(type, 2, (int64_t[]){ROWS, 4096}, 8);
    multiply(weights, sample(SNUG_F32, 1, &(int64_t){4096}, 8), manner);
}

static void multiply_matrix(snug_type type, const char *manner) {
    const snug_tensor *a = matrix(type);
    multiply(a, matrix(type), manner);
}

static void multiply_mixed(snug_type type, const char *other) {
    const snug_tensor *a = matrix(type);
    multiply(a, matrix(type_named(other)), "exact");
}

/* A few long sums, which are split into parts and then stored in another type. */
static void multiply_deep(snug_type type, const char *target) {
    const snug_tensor *rows = sample(type, 2, (int64_t[]){2, 1 << 16}, 2);
    const snug_matmul_options options = {.type = type_named(target), .transpose_b = true};
    check(snug_matmul(rows, rows, &options, slot()));
}

static void transform_vertices(snug_type type, const char *normal_type) {
    const snug_tensor *transform = sample(SNUG_F32, 2, (int64_t[]){4, 4}, 8);
    snug_tensor *points = sample(type, 2, (int64_t[]){ROWS, 3}, 8);
    snug_tensor *normals = sample(type_named(normal_type), 2, (int64_t[]){ROWS, 3}, 8);
    check(snug_transform_vertices_into(transform, points, normals, points, normals, NULL));
}

static snug_tensor *rows_for(snug_metric metric, snug_type type, int64_t count) {
    const int64_t length = snug_metric_dimensions(metric);
    return sample(type, 2, (int64_t[]){count, length ? length : 64}, 256);
}

static snug_metric metric_named(const char *name) {
    snug_metric metric;
    check(snug_metric_find(name, &metric));
    return metric;
}

/* The caller releases it. */
static snug_index *index_of(snug_type type, const char *metric) {
    const snug_index_options options = {.metric = metric_named(metric)};
    snug_index *index;
    check(snug_index_new(rows_for(options.metric, type, 4096), &options, &index));
    return index;
}

static void search(snug_type type, const char *metric) {
    snug_index *index = index_of(type, metric);
    const snug_tensor *queries = rows_for(metric_named(metric), type, 64);
    snug_tensor **indices = slot(), **distances = slot();
    check(snug_index_nearest(index, queries, 10, NULL, indices, distances));
    snug_index_release(index);
}

static void search_within(snug_type type, const char *metric) {
    snug_index *index = index_of(type, metric);
    const snug_tensor *queries = rows_for(metric_named(metric), type, 2);
    snug_tensor **starts = slot(), **indices = slot(), **distances = slot();
    check(snug_index_within(index, queries, 700, NULL, starts, indices, distances));
    snug_index_release(index);
}

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*run)(snug_type type, const char *detail);
    } jobs[] = {
        {"convert", convert},        {"quantize", quantize},          {"evaluate", evaluate},
        {"select", select_lines},    {"vector", multiply_vector},     {"search", search},
        {"matrix", multiply_matrix}, {"within", search_within},       {"deep", multiply_deep},
        {"mixed", multiply_mixed},   {"vertices", transform_vertices}};
    for (size_t i = 0; argc == 4 && i < sizeof jobs / sizeof *jobs; i++) {
        if (strcmp(argv[1], jobs[i].name) != 0) continue;
        check(snug_device_find("cuda:0", &device));
        jobs[i].run(type_named(argv[2]), argv[3]);
        check(snug_device_wait(device));
        while (kept_count > 0) snug_tensor_release(kept[--kept_count]);
        return 0;
    }
    fputs("usage: cuda_job JOB TYPE DETAIL\n", stderr);
    return 2;
}
