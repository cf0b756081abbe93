/* Spaces: types that say where a vector lives, so that mixing spaces does not compile. A part of
 * snug/geometry.h.
 *
 *   SNUG_SPACE(object);  SNUG_SPACE(world);  SNUG_SPACE(eye);        object_vec3f, world_vec2i, ...
 *   SNUG_SPACE_PAIR(object, world);  SNUG_SPACE_PAIR(world, eye);    world_to_eye_mat4f, and back
 *   SNUG_SPACE_PAIR(object, eye);    SNUG_SPACE_PATH(object, world, eye);
 *
 *   object_to_eye_mat4f model_view = object_to_eye_mat4f_via_world(view, model);
 *   eye_vec4f seen = object_to_eye_mat4f_apply(model_view, vertex);
 *
 * Each is a struct whose one member, `raw`, is the plain value; world_vec3f_tag(raw) goes the other
 * way. Functions are named as for the plain types. C only warns of a pointer to the wrong type, so
 * none takes a pointer: one that can fail returns {value, ok}, with a zero value unless ok. */
#ifndef SNUG_GEOMETRY_SPACES_H
#define SNUG_GEOMETRY_SPACES_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types and parameter lists */

/* Vectors in a space, and the matrices from it to itself. */
#define SNUG_SPACE(space)                                                                          \
    SNUG_SPACE_REALS(SNUG_SPACE_REAL_VECTORS, space, )                                             \
    SNUG_SPACE_INTEGER_VECTORS(space, i, int32_t) SNUG_SPACE_INTEGER_VECTORS(space, l, int64_t)    \
    SNUG_SPACE_REALS(SNUG_SPACE_MATRICES, space, space)                                            \
    SNUG_SPACE_REALS(SNUG_SPACE_INVERSES, space, space)                                            \
    SNUG_SPACE_REALS(SNUG_SPACE_PRODUCTS, space, space, space)                                     \
    struct space##_space

/* Matrices each way between two spaces. Each inverts to the other, and composes with the other and
 * with those that stay in one of the spaces. */
#define SNUG_SPACE_PAIR(a, b)                                                                      \
    SNUG_SPACE_REALS(SNUG_SPACE_MATRICES, a, b) SNUG_SPACE_REALS(SNUG_SPACE_MATRICES, b, a)        \
    SNUG_SPACE_ONE_WAY(a, b) SNUG_SPACE_ONE_WAY(b, a)                                              \
    struct a##_to_##b##_spaces

/* a_to_c_mat4f_via_b(b_to_c, a_to_b), and the way back. Declare the three pairs first. */
#define SNUG_SPACE_PATH(a, b, c)                                                                   \
    SNUG_SPACE_REALS(SNUG_SPACE_PRODUCTS, a, b, c) SNUG_SPACE_REALS(SNUG_SPACE_PRODUCTS, c, b, a)  \
    struct a##_to_##c##_via_##b##_spaces

#define SNUG_SPACE_ONE_WAY(a, b)                                                                   \
    SNUG_SPACE_REALS(SNUG_SPACE_INVERSES, a, b) SNUG_SPACE_REALS(SNUG_SPACE_PRODUCTS, a, a, b)     \
    SNUG_SPACE_REALS(SNUG_SPACE_PRODUCTS, a, b, b) SNUG_SPACE_REALS(SNUG_SPACE_PRODUCTS, a, b, a)

#if SNUG_HAS_F64
#define SNUG_SPACE_WITH_F64(...) __VA_ARGS__
#else
#define SNUG_SPACE_WITH_F64(...)
#endif
#define SNUG_SPACE_REALS(X, ...)                                                                   \
    X(f, float, __VA_ARGS__) SNUG_SPACE_WITH_F64(X(d, double, __VA_ARGS__))

/* ---- The forms of a function. T is a tagged type, and P its plain one. ---- */

#define SNUG_SPACE_TYPE(T, P)                                                                      \
    typedef struct T { P raw; } T;                                                                 \
    typedef struct T##_checked { T value; bool ok; } T##_checked;                                  \
    SNUG_FOLDED T T##_tag(P raw) { const T tagged = {raw}; return tagged; }                        \
    SNUG_SPACE_TAGGED(T, P, _zero, (void), )                                                       \
    SNUG_SPACE_PLAIN(bool, T, P, _equal, (T a, T b), a.raw, b.raw)

#define SNUG_SPACE_PLAIN(result, T, P, name, parameters, ...)                                      \
    SNUG_FOLDED result T##name parameters { return P##name(__VA_ARGS__); }
#define SNUG_SPACE_GIVING(result, T, P, name, parameters, ...)                                     \
    SNUG_FOLDED result T##name parameters { return result##_tag(P##name(__VA_ARGS__)); }
#define SNUG_SPACE_TAGGED(T, P, name, parameters, ...)                                             \
    SNUG_SPACE_GIVING(T, T, P, name, parameters, __VA_ARGS__)
#define SNUG_SPACE_TRYING(result, T, P, name, parameters, ...)                                     \
    SNUG_FOLDED result##_checked T##name parameters {                                              \
        result##_checked outcome = {result##_zero(), false};                                       \
        outcome.ok = P##name(__VA_ARGS__, &outcome.value.raw);                                     \
        return outcome; }
#define SNUG_SPACE_CHECKED(T, P, name, parameters, ...)                                            \
    SNUG_SPACE_TRYING(T, T, P, name, parameters, __VA_ARGS__)

/* ---- Vectors. FORM is SNUG_SPACE_TAGGED for floats, and SNUG_SPACE_CHECKED for integers. ---- */

#define SNUG_SPACE_VECTOR(T, P, FORM)                                                              \
    SNUG_SPACE_TYPE(T, P)                                                                          \
    SNUG_SPACE_TAGGED(T, P, _clamp, (T v, T low, T high), v.raw, low.raw, high.raw)                \
    FORM(T, P, _absolute, (T v), v.raw)                                                            \
    FORM(T, P, _negate, (T v), v.raw)                                                              \
    FORM(T, P, _add, (T a, T b), a.raw, b.raw)                                                     \
    FORM(T, P, _subtract, (T a, T b), a.raw, b.raw)                                                \
    FORM(T, P, _multiply, (T a, T b), a.raw, b.raw)

#define SNUG_SPACE_MEASURES(T, P, FORM, real)                                                      \
    FORM(T, P, _scale, (T v, real factor), v.raw, factor)                                          \
    FORM(T, P, _add_scaled, (T a, T b, real factor), a.raw, b.raw, factor)                         \
    FORM(T, P, _lerp, (T a, T b, real t), a.raw, b.raw, t)                                         \
    FORM(T, P, _bilerp, (T a, T b, T c, T d, real s, real t), a.raw, b.raw, c.raw, d.raw, s, t)    \
    SNUG_SPACE_PLAIN(real, T, P, _magnitude, (T v), v.raw)                                         \
    SNUG_SPACE_PLAIN(real, T, P, _distance, (T a, T b), a.raw, b.raw)                              \
    SNUG_SPACE_PLAIN(real, T, P, _angle, (T a, T b), a.raw, b.raw)

#define SNUG_SPACE_SIZES(EACH, FORM, S, T2, T3, T4, P2, P3, P4)                                    \
    EACH(T2, P2, S) EACH(T3, P3, S) EACH(T4, P4, S)                                                \
    SNUG_SPACE_TAGGED(T2, P2, _of, (S x, S y), x, y)                                               \
    SNUG_SPACE_TAGGED(T3, P3, _of, (S x, S y, S z), x, y, z)                                       \
    SNUG_SPACE_TAGGED(T4, P4, _of, (S x, S y, S z, S w), x, y, z, w)                               \
    SNUG_SPACE_TAGGED(T4, P4, _of_xyz, (T3 v, S w), v.raw, w)                                      \
    SNUG_SPACE_GIVING(T3, T4, P4, _xyz, (T4 v), v.raw)                                             \
    FORM(T3, P3, _cross, (T3 a, T3 b), a.raw, b.raw)

#define SNUG_SPACE_VECTORS(EACH, FORM, space, L, S)                                                \
    SNUG_SPACE_SIZES(EACH, FORM, S, space##_vec2##L, space##_vec3##L, space##_vec4##L,             \
                     snug_vec2##L, snug_vec3##L, snug_vec4##L)

#define SNUG_SPACE_REAL_VECTOR(T, P, real)                                                         \
    SNUG_SPACE_VECTOR(T, P, SNUG_SPACE_TAGGED)                                                     \
    SNUG_SPACE_MEASURES(T, P, SNUG_SPACE_TAGGED, real)                                             \
    SNUG_SPACE_TAGGED(T, P, _divide, (T a, T b), a.raw, b.raw)                                     \
    SNUG_SPACE_TAGGED(T, P, _normalize, (T v), v.raw)                                              \
    SNUG_SPACE_PLAIN(real, T, P, _dot, (T a, T b), a.raw, b.raw)                                   \
    SNUG_SPACE_PLAIN(real, T, P, _magnitude_squared, (T v), v.raw)

#define SNUG_SPACE_INTEGER_VECTOR(T, P, integer)                                                   \
    SNUG_SPACE_VECTOR(T, P, SNUG_SPACE_CHECKED)                                                    \
    SNUG_SPACE_WITH_F64(SNUG_SPACE_MEASURES(T, P, SNUG_SPACE_CHECKED, double))                     \
    SNUG_SPACE_PLAIN(bool, T, P, _dot, (T a, T b, int64_t *result), a.raw, b.raw, result)          \
    SNUG_SPACE_PLAIN(bool, T, P, _magnitude_squared, (T v, int64_t *result), v.raw, result)

/* Three vectors in, and {value[3], ok} out. */
#define SNUG_SPACE_BASIS(T, P)                                                                     \
    typedef struct T##_basis { T value[3]; bool ok; } T##_basis;                                   \
    SNUG_FOLDED T##_basis T##_orthonormalize(T a, T b, T c) {                                      \
        const P given[3] = {a.raw, b.raw, c.raw};                                                  \
        P found[3] = {P##_zero(), P##_zero(), P##_zero()};                                         \
        const bool ok = P##_orthonormalize(given, 3, found);                                       \
        const T##_basis basis = {{{found[0]}, {found[1]}, {found[2]}}, ok};                        \
        return basis; }

#define SNUG_SPACE_REAL_VECTORS(L, real, space, nothing)                                           \
    SNUG_SPACE_VECTORS(SNUG_SPACE_REAL_VECTOR, SNUG_SPACE_TAGGED, space, L, real)                  \
    SNUG_SPACE_BASIS(space##_vec3##L, snug_vec3##L) SNUG_SPACE_BASIS(space##_vec4##L, snug_vec4##L)
#define SNUG_SPACE_INTEGER_VECTORS(space, L, integer)                                              \
    SNUG_SPACE_VECTORS(SNUG_SPACE_INTEGER_VECTOR, SNUG_SPACE_CHECKED, space, L, integer)

/* ---- Matrices, which take vectors of type From to vectors of type To ---- */

#define SNUG_SPACE_MATRIX(T, P, From, To, real)                                                    \
    SNUG_SPACE_TYPE(T, P)                                                                          \
    SNUG_SPACE_TAGGED(T, P, _identity, (void), )                                                   \
    SNUG_SPACE_TAGGED(T, P, _transpose, (T m), m.raw)                                              \
    SNUG_SPACE_TAGGED(T, P, _add, (T a, T b), a.raw, b.raw)                                        \
    SNUG_SPACE_TAGGED(T, P, _subtract, (T a, T b), a.raw, b.raw)                                   \
    SNUG_SPACE_TAGGED(T, P, _scale, (T m, real factor), m.raw, factor)                             \
    SNUG_SPACE_PLAIN(real, T, P, _determinant, (T m), m.raw)                                       \
    SNUG_SPACE_PLAIN(real, T, P, _trace, (T m), m.raw)                                             \
    SNUG_SPACE_GIVING(To, T, P, _apply, (T m, From v), m.raw, v.raw)

#define SNUG_SPACE_AFFINE(T, P, T3, From, To)                                                      \
    SNUG_SPACE_GIVING(To, T, P, _apply_point, (T m, From v), m.raw, v.raw)                         \
    SNUG_SPACE_GIVING(To, T, P, _apply_direction, (T m, From v), m.raw, v.raw)                     \
    SNUG_SPACE_GIVING(To, T, P, _project_point, (T m, From v), m.raw, v.raw)                       \
    SNUG_SPACE_GIVING(T3, T, P, _linear, (T m), m.raw)                                             \
    SNUG_SPACE_TRYING(T3, T, P, _for_normals, (T m), m.raw)

#define SNUG_SPACE_MATRICES(L, real, a, b)                                                         \
    SNUG_SPACE_MATRIX(a##_to_##b##_mat2##L, snug_mat2##L, a##_vec2##L, b##_vec2##L, real)          \
    SNUG_SPACE_MATRIX(a##_to_##b##_mat3##L, snug_mat3##L, a##_vec3##L, b##_vec3##L, real)          \
    SNUG_SPACE_MATRIX(a##_to_##b##_mat4##L, snug_mat4##L, a##_vec4##L, b##_vec4##L, real)          \
    SNUG_SPACE_AFFINE(a##_to_##b##_mat4##L, snug_mat4##L, a##_to_##b##_mat3##L, a##_vec3##L,       \
                      b##_vec3##L)

#define SNUG_SPACE_INVERSE(kind, a, b)                                                             \
    SNUG_SPACE_TRYING(b##_to_##a##kind, a##_to_##b##kind, snug##kind, _invert,                     \
                      (a##_to_##b##kind m), m.raw)
#define SNUG_SPACE_INVERSES(L, real, a, b)                                                         \
    SNUG_SPACE_INVERSE(_mat2##L, a, b) SNUG_SPACE_INVERSE(_mat3##L, a, b)                          \
    SNUG_SPACE_INVERSE(_mat4##L, a, b)

#define SNUG_SPACE_PRODUCT(kind, a, b, c)                                                          \
    SNUG_FOLDED a##_to_##c##kind a##_to_##c##kind##_via_##b(b##_to_##c##kind second,               \
                                                            a##_to_##b##kind first) {              \
        return a##_to_##c##kind##_tag(snug##kind##_multiply(second.raw, first.raw)); }
#define SNUG_SPACE_PRODUCTS(L, real, a, b, c)                                                      \
    SNUG_SPACE_PRODUCT(_mat2##L, a, b, c) SNUG_SPACE_PRODUCT(_mat3##L, a, b, c)                    \
    SNUG_SPACE_PRODUCT(_mat4##L, a, b, c)

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
