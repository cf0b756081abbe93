/* Moves vertices in place with no stop in memory on the way, which lets one thread keep up with
 * memory. A part of transform.h, with the bits of its other loops. */

/* Vectors of three components, a register of each. */
typedef union {
    floats all[3];
    float lanes[3][LANES];
} vectors;

SNUG_SPECIALISE snug_vec3f vector_in(const vectors *from, int lane) {
    return snug_vec3f_of(from->lanes[0][lane], from->lanes[1][lane], from->lanes[2][lane]);
}

SNUG_SPECIALISE void put_vector(vectors *to, int lane, snug_vec3f v) {
    to->lanes[0][lane] = v.x, to->lanes[1][lane] = v.y, to->lanes[2][lane] = v.z;
}

SNUG_SPECIALISE void decode_vectors(piece_form form, const snug_item_piece *piece, quartet by_word,
                                    vectors *decoded) {
#pragma GCC unroll 3
    for (int code = 0; code < 3; code++)
        decoded->all[code] = decode_as(form, piece, code, &by_word);
}

SNUG_SPECIALISE quartet encode_vectors(piece_form form, const snug_item_piece *piece, quartet old,
                                       const vectors *values, words *unfit) {
    quartet by_word = {{{0}}};
#pragma GCC unroll 3
    for (int code = 0; code < 3; code++)
        encode_as(form, piece, code, values->all[code], &by_word, unfit);
    if (has_neighbour(form, piece)) by_word.at[0] |= neighbours_of(piece, old.at[0]);
    return by_word;
}

SNUG_SPECIALISE quartet moved_points(piece_form form, const snug_item_piece *piece, quartet old,
                                     const snug_mat4f *matrix, words *unfit) {
    vectors given, moved;
    decode_vectors(form, piece, old, &given);
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
        put_vector(&moved, lane, snug_mat4f_apply_point(*matrix, vector_in(&given, lane)));
    return encode_vectors(form, piece, old, &moved, unfit);
}

/* Normals that are zero, tiny, huge or NaN are unfit, and the others fit any float. */
SNUG_SPECIALISE quartet turned_normals(piece_form form, const snug_item_piece *piece, quartet old,
                                       const snug_mat3f *matrix, words *unfit) {
    vectors given, turned, unit;
    union {
        floats all;
        float lanes[LANES];
    } sizes;
    union {
        words all;
        int32_t lanes[LANES];
    } is_rare;
    decode_vectors(form, piece, old, &given);
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++) {
        const snug_vec3f v = snug_mat3f_apply(*matrix, vector_in(&given, lane));
        put_vector(&turned, lane, v);
        sizes.lanes[lane] = snug_vec3f_magnitude_squared(v);
        is_rare.lanes[lane] = !snug_vec3f_is_ordinary(sizes.lanes[lane]);
    }
    sizes.all = float_roots(sizes.all);
#pragma GCC unroll 1
    for (int lane = 0; lane < LANES; lane++)
        put_vector(&unit, lane,
                   snug_vec3f_normalize_given(vector_in(&turned, lane), sizes.lanes[lane]));
    *unfit |= is_rare.all;
    words ignored = {0};
    return encode_vectors(form, piece, old, &unit, form.kind == SNUG_PIECE_F16 ? &ignored : unfit);
}

/* A normal form of no bytes stands for no normals. */
SNUG_SPECIALISE int64_t move_vertices_as(piece_form point_form, piece_form normal_form,
                                         int64_t stride, const snug_vertex_move *move,
                                         uint8_t *points, uint8_t *normals, int64_t count) {
    const bool has_normals = normal_form.bytes > 0, dry_run = move->dry_run;
    const snug_item_piece point = *move->points, normal = has_normals ? *move->normals : point;
    const snug_mat4f matrix = snug_mat4f_of_affine(snug_step_matrix_3_f(move->matrix),
                                                   snug_step_column_3_f(move->matrix, 3));
    const snug_mat3f normal_matrix =
        snug_step_matrix_3_f(has_normals ? move->normal_matrix : move->matrix);
    int64_t done = 0;
    for (; done + LANES <= count;
         done += LANES, points += LANES * stride, normals += LANES * stride) {
        prefetch_items(points, stride);
        words unfit = {0};
        quartet new_normals = {{{0}}};
        if (has_normals)
            new_normals = turned_normals(normal_form, &normal, gather_words(normals, stride),
                                         &normal_matrix, &unfit);
        const quartet new_points =
            moved_points(point_form, &point, gather_words(points, stride), &matrix, &unfit);
        if (any_lane(unfit)) break;
        if (dry_run) continue;
        scatter_words(points, stride, point_form.bytes, new_points);
        if (has_normals) scatter_words(normals, stride, normal_form.bytes, new_normals);
    }
    return done;
}

/* X(a point's kind and bytes, a normal's, and the stride or 0 for any). The first that fits serves.
 */
/* clang-format off */
#define VERTEX_FORMS(X) \
    X(F32, 12, F16, 6, 32)   X(F32, 12, F32, 12, 32)   X(F32, 12, F32, 0, 12) \
    X(F32, 12, F16, 6, 0)    X(F32, 12, F32, 12, 0)    X(F32, 12, F32, 0, 0)  X(F32, 12, WORD, 4, 0) \
    X(SHORTS, 6, F32, 0, 0)  X(SHORTS, 6, WORD, 3, 0)  X(SHORTS, 6, WORD, 4, 0)
/* clang-format on */

static int64_t move_vertices(const snug_vertex_move *move, uint8_t *points, uint8_t *normals,
                             int64_t count) {
    const int point_form = form_number(move->points);
    const int normal_form = move->normals ? form_number(move->normals) : 0;
    const int64_t stride = move->points->stride;
#define MOVE(kind, bytes, normal_kind, normal_bytes, fixed)                                        \
    if (point_form == FORM_NUMBER(SNUG_PIECE_##kind, bytes) &&                                     \
        normal_form == FORM_NUMBER(SNUG_PIECE_##normal_kind, normal_bytes) &&                      \
        (!(fixed) || stride == (fixed)))                                                           \
        return move_vertices_as((piece_form){SNUG_PIECE_##kind, bytes},                            \
                                (piece_form){SNUG_PIECE_##normal_kind, normal_bytes},              \
                                (fixed) ? (fixed) : stride, move, points, normals, count);
    VERTEX_FORMS(MOVE)
#undef MOVE
    return 0;
}
