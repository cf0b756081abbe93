/* What happens to values on their way in, as the index's own rows or as queries for poses. Rows and
 * queries go the same way, so equal values end at distance 0. */
#include "search/index.h"

#include "core/error.h"
#include "core/memory.h"
#include "ops/fetch.h"

#include <inttypes.h>
#include <math.h>

static snug_status refuse(const char *role, int64_t number, const char *fault, double value) {
    return SNUG_FAIL(SNUG_ERROR_VALUE, "%s %" PRId64 " has the value %g, which %s", role, number,
                     value, fault);
}

/* Normalising a rounded unit quaternion again could move it. */
static bool is_unit_in_f32(const double *q) {
    double squares = 0;
    for (int i = 0; i < 4; i++) squares += q[i] * q[i];
    if (!(fabs(squares - 1) <= 0x1.1p-23)) return false;
    return (float)q[0] == q[0] && (float)q[1] == q[1] && (float)q[2] == q[2] && (float)q[3] == q[3];
}

static void store(double value, snug_type type, void *stored, int64_t place) {
    if (type == SNUG_F32)
        ((float *)stored)[place] = (float)value;
    else
        ((double *)stored)[place] = value;
}

snug_status snug_enter_row(const snug_pose_metric *metric, const double *row, const char *role,
                           int64_t number, snug_type type, void *stored) {
    const int64_t quaternion = snug_quaternion_place(metric->metric);
    for (int64_t i = 0; i < metric->dimensions; i++) {
        if (!isfinite(row[i]) && snug_metric_is_pose(metric->metric))
            return refuse(role, number, "is not finite, as a pose must be", row[i]);
        if (quaternion >= 0 && i >= quaternion) continue;
        if (type == SNUG_F32 && isfinite(row[i]) && isinf((float)row[i]))
            return refuse(role, number, "does not fit the index's f32", row[i]);
        store(row[i], type, stored, i);
    }
    if (quaternion < 0) return SNUG_OK;
    const double *given = row + quaternion;
    double unit[4];
    const bool is_kept = type == SNUG_F32 && is_unit_in_f32(given);
    if (!is_kept && !snug_so3_normalize(given, unit))
        return SNUG_FAIL(SNUG_ERROR_VALUE,
                         "%s %" PRId64 " has a zero quaternion, which is no rotation", role,
                         number);
    for (int i = 0; i < 4; i++) store(is_kept ? given[i] : unit[i], type, stored, quaternion + i);
    return SNUG_OK;
}

/* `values` has room for `step` rows. */
static snug_status enter_each(const snug_pose_metric *metric, const snug_tensor *rows,
                              const char *role, double *values, int64_t step, snug_tensor *stored) {
    const int64_t count = stored->layout.shape[0], length = metric->dimensions;
    uint8_t *bytes = snug_tensor_data(stored);
    for (int64_t row = 0; row < count && length > 0; row++) {
        if (row % step == 0)
            SNUG_TRY(snug_fetch(rows, row * length, snug_min(step, count - row) * length, SNUG_F64,
                                values, &(snug_tally){0}));
        SNUG_TRY(snug_enter_row(metric, values + row % step * length, role, row,
                                stored->layout.type,
                                bytes + row * stored->layout.strides_bits[0] / 8));
    }
    return SNUG_OK;
}

snug_status snug_enter_rows(const snug_pose_metric *metric, const snug_tensor *rows,
                            const char *role, snug_type type, snug_tensor **stored) {
    enum { FETCHED_VALUES = 1 << 17 };
    snug_pose_metric sized = *metric;
    sized.dimensions = snug_row_length(rows);
    const int64_t shape[] = {rows->layout.shape[0], sized.dimensions};
    const int64_t step = snug_min(shape[0], 1 + FETCHED_VALUES / snug_max(shape[1], 1));
    snug_tensor *made;
    SNUG_TRY(snug_tensor_new(NULL, type, 2, shape, &made));
    double *values = snug_alloc(step * shape[1], sizeof *values);
    const snug_status status =
        values ? enter_each(&sized, rows, role, values, step, made) : SNUG_ERROR_MEMORY;
    snug_free(values);
    return snug_hand_over(status, made, stored);
}

/* Types other than f32 and f64 hold no poses. */
static snug_status narrow_row(const snug_pose_metric *metric, const double *row, const char *role,
                              int64_t number, snug_tensor *stored) {
    const snug_type_info *type = &stored->type->info;
    for (int64_t i = 0; i < metric->dimensions; i++) {
        if (metric->metric == SNUG_HAMMING && row[i] != floor(row[i]))
            return refuse(role, number, "is no integer code for hamming to compare", row[i]);
        if (snug_set_f64(stored, (int64_t[]){0, i}, row[i]) != SNUG_OK)
            return SNUG_FAIL(SNUG_ERROR_VALUE,
                             "%s %" PRId64 " has the value %g, which does not fit the index's %s",
                             role, number, row[i], type->name);
    }
    return SNUG_OK;
}

snug_status snug_enter_as_matrix(const snug_pose_metric *metric, const double *row,
                                 const char *role, int64_t number, snug_type type,
                                 snug_tensor **stored) {
    snug_tensor *made;
    SNUG_TRY(snug_tensor_new(NULL, type, 2, (int64_t[]){1, metric->dimensions}, &made));
    const snug_status status =
        snug_is_f32_or_f64(type)
            ? snug_enter_row(metric, row, role, number, type, snug_tensor_data(made))
            : narrow_row(metric, row, role, number, made);
    return snug_hand_over(status, made, stored);
}
