#include "radii.h"

#include "team.h"

#include <math.h>

static double radius_of(const neighbours *found, int64_t query, snug_metric metric) {
    int64_t first;
    const int64_t count = neighbours_of(found, query, &first);
    const bool is_full = count == snug_tensor_layout(found->indices)->shape[1];
    if (!is_full) return metric == SNUG_DOT ? -INFINITY : INFINITY;
    return ((const double *)snug_tensor_data(found->distances))[first + count - 1];
}

static outcome new_radii(const neighbours *found, snug_tensor **radii) {
    return check(snug_tensor_new(NULL, SNUG_F64, 1, &(int64_t){query_count(found)}, radii), NULL);
}

outcome tighten_radii(const neighbours *found, snug_metric metric, snug_tensor **radii) {
    const bool are_new = !*radii;
    if (are_new) TRY(new_radii(found, radii));
    double *values = snug_tensor_data(*radii);
    for (int64_t query = 0; query < query_count(found); query++) {
        const double radius = radius_of(found, query, metric);
        const bool is_nearer = metric == SNUG_DOT ? radius > values[query] : radius < values[query];
        if (are_new || is_nearer) values[query] = radius;
    }
    return SUCCESS;
}

outcome share_radii(const neighbours *found, row_range own, snug_metric metric,
                    snug_tensor **radii) {
    TRY(new_radii(found, radii));
    void *values = snug_tensor_data(*radii);
    for (int64_t query = own.first; query < own.end; query++)
        ((double *)values)[query] = radius_of(found, query, metric);
    return team_add(values, (int)query_count(found)); /* their bits, to the other ranks' zeros */
}
