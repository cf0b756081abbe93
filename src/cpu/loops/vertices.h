/* Moves vertices in place with no stop in memory on the way, which lets one thread keep up with
 * memory. A part of transform.h, with the bits of its other loops. */

/* GCC vectorises a loop over lanes only if it stays a loop. Clang does better by unrolling it. */
#ifdef __clang__
#define SNUG_OVER_LANES
#else
#define SNUG_OVER_LANES _Pragma("GCC unroll 1")
#endif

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
    SNUG_OVER_LANES
    for (int lane = 0; lane < LANES; lane++)
        put_vector(&moved, lane, snug_mat4f_apply_point(*matrix, vector_in(&given, lane)));
    return encode_vectors(form, piece, old, &moved, unfit);
}

/* ---- Normals, in two steps: as one, they take so long that a processor cannot overlap them ----
 */

typedef struct {
    vectors turned;
    union {
        floats all;
        float lanes[LANES];
    } lengths;
} turned_normals;

/* Normals that are zero, tiny, huge or NaN are unfit. */
SNUG_SPECIALISE void turn_normals(piece_form form, const snug_item_piece *piece, quartet old,
                                  const snug_mat3f *matrix, turned_normals *normals, words *unfit) {
    vectors given;
    union {
        words all;
        int32_t lanes[LANES];
    } is_rare;
    decode_vectors(form, piece, old, &given);
    turned_normals made;
    SNUG_OVER_LANES
    for (int lane = 0; lane < LANES; lane++) {
        const snug_vec3f v = snug_mat3f_apply(*matrix, vector_in(&given, lane));
        put_vector(&made.turned, lane, v);
        made.lengths.lanes[lane] = snug_vec3f_magnitude_squared(v);
        is_rare.lanes[lane] = -!snug_vec3f_is_ordinary(made.lengths.lanes[lane]);
    }
#pragma GCC unroll 3
    for (int code = 0; code < 3; code++) normals->turned.all[code] = made.turned.all[code];
    normals->lengths.all = float_roots(made.lengths.all);
    *unfit |= is_rare.all;
}

/* Unit vectors fit any float, and SNORM. */
SNUG_SPECIALISE quartet unit_normals(piece_form form, const snug_item_piece *piece, quartet old,
                                     const turned_normals *normals) {
    vectors unit;
    SNUG_OVER_LANES
    for (int lane = 0; lane < LANES; lane++)
        put_vector(&unit, lane,
                   snug_vec3f_normalize_given(vector_in(&normals->turned, lane),
                                              normals->lengths.lanes[lane]));
    words ignored = {0};
    return encode_vectors(form, piece, old, &unit, &ignored);
}

/* ---- The loop ---- */

typedef struct {
    piece_form point, normal; /* a normal of no bytes stands for none */
    bool is_joined;           /* the normal starts where a point of 12 bytes ends */
    int64_t stride;           /* or 0 for any */
} vertex_form;

/* Stores are what take the time, so a joined normal's first word goes with its point. */
SNUG_SPECIALISE void store_vertices(vertex_form form, int64_t stride, uint8_t *points,
                                    quartet new_points, uint8_t *normals, quartet new_normals) {
    if (form.is_joined) {
        new_points.at[3] = new_normals.at[0];
        new_normals = (quartet){{new_normals.at[1], new_normals.at[2]}};
        form.point.bytes += 4, form.normal.bytes -= 4;
        normals = points + form.point.bytes;
    }
    scatter_words(points, stride, form.point.bytes, new_points);
    if (form.normal.bytes > 0) scatter_words(normals, stride, form.normal.bytes, new_normals);
}

/* The piece again, with constants for all that its form fixes. */
SNUG_SPECIALISE snug_item_piece normal_piece(piece_form form) {
    return (snug_item_piece){.kind = form.kind,
                             .codes = 3,
                             .bits = 8 * form.bytes / 3,
                             .is_signed = true,
                             .is_normalized = true};
}

SNUG_SPECIALISE int64_t move_vertices_as(vertex_form form, const snug_vertex_move *move,
                                         uint8_t *points, uint8_t *normals, int64_t count) {
    enum { GROUPS = 64 / LANES };
    const bool has_normals = form.normal.bytes > 0, dry_run = move->dry_run;
    const int64_t stride = form.stride ? form.stride : move->points->stride, step = LANES * stride;
    snug_item_piece point = *move->points;
    if (form.point.kind == SNUG_PIECE_SHORTS) point.bits = 16;
    const snug_item_piece normal = normal_piece(form.normal);
    const snug_mat4f matrix = snug_mat4f_of_affine(snug_step_matrix_3_f(move->matrix),
                                                   snug_step_column_3_f(move->matrix, 3));
    const snug_mat3f normal_matrix =
        snug_step_matrix_3_f(has_normals ? move->normal_matrix : move->matrix);
    for (int64_t done = 0;;) {
        const int64_t groups = snug_min(GROUPS, (count - done) / LANES);
        turned_normals turned[GROUPS];
        words unfit = {0};
        for (int64_t i = 0; has_normals && i < groups; i++)
            turn_normals(form.normal, &normal, gather_words(normals + i * step, stride),
                         &normal_matrix, &turned[i], &unfit);
        if (groups <= 0 || any_lane(unfit)) return done;
        for (int64_t i = 0; i < groups; i++, done += LANES, points += step, normals += step) {
            prefetch_items(points, stride);
            const quartet new_points =
                moved_points(form.point, &point, gather_words(points, stride), &matrix, &unfit);
            if (form.point.kind != SNUG_PIECE_F32 && any_lane(unfit)) return done;
            if (dry_run) continue;
            quartet new_normals = {{{0}}};
            if (has_normals)
                new_normals =
                    unit_normals(form.normal, &normal, gather_words(normals, stride), &turned[i]);
            store_vertices(form, stride, points, new_points, normals, new_normals);
        }
    }
}

/* X(a point's kind and bytes, a normal's, is_joined, stride). The first that fits serves. */
/* clang-format off */
#define VERTEX_FORMS(X) \
    X(F32, 12, F16, 6, true, 32)     X(F32, 12, F16, 6, true, 0)      X(F32, 12, F16, 6, false, 0) \
    X(F32, 12, F32, 12, true, 0)     X(F32, 12, F32, 12, false, 0) \
    X(F32, 12, WORD, 4, true, 0)     X(F32, 12, WORD, 4, false, 0) \
    X(F32, 12, F32, 0, false, 12)    X(F32, 12, F32, 0, false, 0) \
    X(SHORTS, 6, F32, 0, false, 0)   X(SHORTS, 6, WORD, 3, false, 0)  X(SHORTS, 6, WORD, 4, false, 0)
/* clang-format on */

/* Floats, or SNORM of 8 or 10 bits. */
static inline bool is_usual_normal(const snug_item_piece *piece) {
    return piece->kind != SNUG_PIECE_WORD ||
           (piece->is_signed && piece->is_normalized && !piece->is_scaled &&
            (piece->bits == 8 || piece->bits == 10));
}

static int64_t move_vertices(const snug_vertex_move *move, uint8_t *points, uint8_t *normals,
                             int64_t count) {
    if (move->normals && !is_usual_normal(move->normals)) return 0;
    const int point_form = form_number(move->points);
    const int normal_form = move->normals ? form_number(move->normals) : 0;
#define MOVE(kind, bytes, normal_kind, normal_bytes, is_joined, fixed)                             \
    if (point_form == FORM_NUMBER(SNUG_PIECE_##kind, bytes) &&                                     \
        normal_form == FORM_NUMBER(SNUG_PIECE_##normal_kind, normal_bytes) &&                      \
        (!(is_joined) || normals == points + (bytes)) &&                                           \
        (!(fixed) || move->points->stride == (fixed)))                                             \
        return move_vertices_as((vertex_form){{SNUG_PIECE_##kind, bytes},                          \
                                              {SNUG_PIECE_##normal_kind, normal_bytes},            \
                                              is_joined,                                           \
                                              fixed},                                              \
                                move, points, normals, count);
    VERTEX_FORMS(MOVE)
#undef MOVE
    return 0;
}
