/* Takes codes out of a place, and puts them into one. */
#include "subscript_place.h"

#include <stdlib.h>

enum { BLOCK_READ_COST = 64 }; /* of one element, against that of decoding it with all the rest */

const snug_tensor *codes_of(const snug_tensor *tensor) {
    snug_tensor *codes;
    CHECK(snug_codes(tensor, &codes));
    return keep_tensor(codes);
}

snug_tensor *under_mapping(const snug_tensor *codes, const snug_mapping *mapping) {
    snug_tensor *view;
    CHECK(mapping ? snug_map(codes, mapping, &view) : snug_codes(codes, &view));
    return keep_tensor(view);
}

bool has_blocks(const snug_tensor *tensor) {
    return snug_type_describe(snug_tensor_layout(tensor)->type)->kind == SNUG_KIND_BLOCK;
}

static bool has_many(const snug_tensor *scales) { return scales && snug_tensor_count(scales) > 1; }

bool scales_vary(const snug_tensor *tensor) {
    const snug_mapping *mapping = snug_tensor_mapping(tensor);
    return mapping && (has_many(mapping->scale) || has_many(mapping->offset));
}

static snug_convert_options options_for(const snug_tensor *tensor) {
    return (snug_convert_options){.run = run_on(device_of(tensor))};
}

static void make_room_for(const snug_tensor *tensor, double share) {
    make_room(device_of(tensor), share * (double)snug_tensor_bytes(tensor));
}

static snug_tensor *gather(const snug_tensor *tensor, int axis, const snug_tensor *list) {
    const snug_convert_options options = options_for(tensor);
    const double size = (double)snug_tensor_layout(tensor)->shape[axis];
    make_room_for(tensor, (double)snug_tensor_count(list) / size);
    snug_tensor *part;
    CHECK(snug_gather(tensor, axis, list, &options, &part));
    return keep_tensor(part);
}

static void scatter(const snug_tensor *part, int axis, const snug_tensor *list,
                    snug_tensor *target) {
    const snug_convert_options options = options_for(target);
    CHECK(snug_scatter(part, axis, list, target, &options));
}

/* ---- Points ---- */

static int64_t common_divisor(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* A vector of codes that passes through all the tensor's, whatever its strides are. */
static snug_tensor *line_through(const snug_tensor *tensor) {
    const snug_layout *layout = snug_tensor_layout(tensor);
    snug_layout line = {.type = layout->type,
                        .rank = 1,
                        .offset_bits = layout->offset_bits,
                        .big_endian = layout->big_endian};
    int64_t stride = 0, span = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        const int64_t reach = (layout->shape[axis] - 1) * layout->strides_bits[axis];
        if (reach != 0) stride = common_divisor(llabs(layout->strides_bits[axis]), stride);
        if (reach < 0) line.offset_bits += reach;
        span += llabs(reach);
    }
    line.strides_bits[0] = stride != 0 ? stride : snug_type_describe(line.type)->bits;
    line.shape[0] = span / line.strides_bits[0] + 1;
    snug_tensor *view;
    CHECK(snug_tensor_view(snug_tensor_buffer(tensor), &line, &view));
    return keep_tensor(view);
}

static void split_point(const place *where, int64_t point, int64_t *position) {
    position[0] = point / where->whole.sizes[1];
    position[1] = point % where->whole.sizes[1];
}

static int64_t group_at(const snug_mapping *groups, int axis, int64_t position) {
    if (groups->group[axis] == 0) return 0;
    return (groups->phase[axis] + position * groups->step[axis]) / groups->group[axis];
}

/* Where on the line the points lie. With `groups`, the tensor holds that mapping's scales. */
static const snug_tensor *steps_along(const snug_tensor *line, const snug_tensor *tensor,
                                      const place *where, const snug_mapping *groups) {
    const snug_layout *layout = snug_tensor_layout(tensor), *flat = snug_tensor_layout(line);
    const int64_t *points = snug_tensor_data(where->along[0].list);
    snug_tensor *list = new_tensor(NULL, SNUG_I64, where->part, false);
    int64_t *steps = snug_tensor_data(list), position[SNUG_MAX_RANK] = {0};
    for (int64_t i = 0; i < where->along[0].count; i++) {
        int64_t bits = layout->offset_bits - flat->offset_bits;
        split_point(where, points[i], position);
        for (int axis = 0; axis < layout->rank; axis++)
            bits += layout->strides_bits[axis] *
                    (groups ? group_at(groups, axis, position[axis]) : position[axis]);
        steps[i] = bits / flat->strides_bits[0];
    }
    return list;
}

static const snug_tensor *codes_at_points(const snug_tensor *tensor, const place *where,
                                          const snug_mapping *groups) {
    if (!tensor) return NULL;
    const snug_tensor *line = line_through(tensor);
    return gather(line, 0, steps_along(line, tensor, where, groups));
}

static const snug_tensor *values_of_blocks(const snug_tensor *whole, const place *where) {
    const snug_convert_options options = options_for(whole);
    snug_tensor *values;
    if (where->along[0].count > snug_tensor_count(whole) / BLOCK_READ_COST) {
        CHECK(snug_convert(whole, SNUG_F32, &options, &values));
        return codes_at_points(keep_tensor(values), where, NULL);
    }
    const int64_t *points = snug_tensor_data(where->along[0].list);
    snug_tensor *on_host = new_tensor(NULL, SNUG_F64, where->part, false);
    double *read = snug_tensor_data(on_host);
    for (int64_t i = 0, position[2]; i < where->along[0].count; i++) {
        split_point(where, points[i], position);
        CHECK(snug_get_f64(whole, position, &read[i]));
    }
    CHECK(snug_convert(on_host, SNUG_F32, &options, &values));
    return keep_tensor(values);
}

static const snug_tensor *take_points(const snug_tensor *whole, const place *where) {
    if (has_blocks(whole)) return values_of_blocks(whole, where);
    const snug_tensor *codes = codes_at_points(whole, where, NULL);
    const snug_mapping *mapping = snug_tensor_mapping(whole);
    if (!scales_vary(whole)) return under_mapping(codes, mapping);
    snug_mapping each = *mapping;
    each.scale = codes_at_points(mapping->scale, where, mapping);
    each.offset = codes_at_points(mapping->offset, where, mapping);
    each.group[0] = each.step[0] = 1;
    each.group[1] = each.phase[0] = each.phase[1] = each.step[1] = 0;
    return under_mapping(codes, &each);
}

/* ---- Axes ---- */

static snug_tensor *take_along(const snug_tensor *tensor, int axis, positions chosen) {
    if (chosen.list) return gather(tensor, axis, chosen.list);
    snug_tensor *view;
    if (snug_slice(tensor, axis, chosen.start, chosen.count, chosen.step, &view) == SNUG_OK)
        return keep_tensor(view);
    const shape line = vector_shape(snug_tensor_layout(tensor)->shape[axis]); /* blocks are cut */
    const place run = {BY_AXES, line, vector_shape(chosen.count), {chosen, {0, 1, 1, NULL}}, NULL};
    return gather(tensor, axis, place_as_points(&run, NULL).along[0].list);
}

/* Views come first, then the gather that leaves less, and a cut through blocks last. */
static double cost_along(const snug_tensor *tensor, const place *where, int axis) {
    const positions chosen = where->along[axis];
    if (has_blocks(tensor) && axis == snug_tensor_layout(tensor)->block_axis) return R_PosInf;
    return chosen.list ? (double)chosen.count / (double)where->whole.sizes[axis] : 0;
}

static const snug_tensor *take_axes(const snug_tensor *tensor, const place *where) {
    const int rank = where->whole.rank;
    const int first = rank == 2 && cost_along(tensor, where, 1) < cost_along(tensor, where, 0);
    for (int turn = 0; turn < rank; turn++) {
        const int axis = first ^ turn;
        const bool repeats = snug_tensor_layout(tensor)->shape[axis] != where->whole.sizes[axis];
        if (!repeats) tensor = take_along(tensor, axis, where->along[axis]);
    }
    return tensor;
}

static void put_axes(snug_tensor *target, const place *where, const snug_tensor *part) {
    const snug_convert_options options = options_for(target);
    const snug_tensor *outer = where->along[0].list, *inner = where->along[1].list;
    for (int axis = 0; axis < where->whole.rank; axis++)
        if (!where->along[axis].list) target = take_along(target, axis, where->along[axis]);
    if (outer && inner) {
        snug_tensor *columns = gather(target, 0, outer);
        scatter(part, 1, inner, columns);
        scatter(columns, 0, outer, target);
    } else if (outer || inner) {
        scatter(part, outer ? 0 : 1, outer ? outer : inner, target);
    } else {
        CHECK(snug_convert_into(part, target, &options));
    }
}

/* ---- Any place ---- */

const snug_tensor *take_tensor(const snug_tensor *whole, const place *where) {
    if (where->kind == BY_AXES) return take_axes(whole, where);
    snug_tensor *spread, *part;
    CHECK(snug_broadcast(whole, where->whole.rank, where->whole.sizes, &spread));
    keep_tensor(spread);
    if (where->kind == BY_POINTS) return take_points(spread, where);
    const snug_convert_options options = options_for(whole);
    make_room_for(spread, (double)shape_count(where->part) / (double)shape_count(where->whole));
    CHECK(snug_gather_where(spread, SNUG_ALL_AXES, where->mask, &options, &part));
    return keep_tensor(part);
}

static const snug_tensor *taken(node *leaf, void *where) {
    return take_tensor(leaf->tensor, where);
}

node *node_take(node *x, const place *where) {
    place context = *where;
    return node_rearrange(x, taken, &context);
}

bool can_put_codes(const snug_tensor *whole, const place *where) {
    if (snug_tensor_is_read_only(whole)) return false;
    return where->kind != BY_POINTS || !snug_tensor_is_read_only(line_through(whole));
}

void put_codes(const snug_tensor *whole, const place *where, const snug_tensor *part) {
    const snug_convert_options options = options_for(whole);
    snug_tensor *target =
        where->kind == BY_POINTS ? line_through(whole) : under_mapping(whole, NULL);
    part = codes_of(part);
    switch (where->kind) {
    case BY_AXES: put_axes(target, where, part); break;
    case BY_POINTS: scatter(part, 0, steps_along(target, whole, where, NULL), target); break;
    case BY_MASK: CHECK(snug_scatter_where(part, SNUG_ALL_AXES, where->mask, target, &options));
    }
}
