/* Fields that know their space. A part of snug/record.h. After the spaces' own declarations,
 *
 *   SNUG_SPACE_FIELDS(object);              object_field, for vectors, and object_to_object_field
 *   SNUG_SPACE_PAIR_FIELDS(object, world);  object_to_world_field, for matrices, and back
 *
 *   object_field position = object_field_tag(snug_field_vector(&vertices, 0, SNUG_F32, 3, 0));
 *   object_vec3f_got got = object_field_get_vec3f(position);      {value, status}
 *   object_field_set_vec3f(position, got.value);
 *
 * The value is zero unless the status is SNUG_OK. For all else, use the plain field, `raw`. */
#ifndef SNUG_RECORD_SPACES_H
#define SNUG_RECORD_SPACES_H

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types */

#define SNUG_SPACE_FIELDS(space)                                                                   \
    SNUG_SPACE_FIELD(space, SNUG_RECORD_VECTORS)                                                   \
    SNUG_SPACE_FIELD(space##_to_##space, SNUG_RECORD_MATRICES)                                     \
    struct space##_fields

#define SNUG_SPACE_PAIR_FIELDS(a, b)                                                               \
    SNUG_SPACE_FIELD(a##_to_##b, SNUG_RECORD_MATRICES)                                             \
    SNUG_SPACE_FIELD(b##_to_##a, SNUG_RECORD_MATRICES)                                             \
    struct a##_to_##b##_fields

#define SNUG_SPACE_FIELD(tag, VALUES)                                                              \
    typedef struct tag##_field { snug_field raw; } tag##_field;                                    \
    SNUG_FOLDED tag##_field tag##_field_tag(snug_field raw) {                                      \
        const tag##_field tagged = {raw};                                                          \
        return tagged; }                                                                           \
    VALUES(SNUG_SPACE_ACCESS, tag)

#define SNUG_SPACE_ACCESS(name, type, rows, columns, tag)                                          \
    typedef struct tag##_##name##_got { tag##_##name value; snug_status status; }                  \
        tag##_##name##_got;                                                                        \
    SNUG_FOLDED tag##_##name##_got tag##_field_get_##name(tag##_field field) {                     \
        tag##_##name##_got got = {tag##_##name##_zero(), SNUG_OK};                                 \
        got.status = snug_field_get_##name(field.raw, &got.value.raw);                             \
        return got; }                                                                              \
    SNUG_FOLDED snug_status tag##_field_set_##name(tag##_field field, tag##_##name value) {        \
        return snug_field_set_##name(field.raw, value.raw); }

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
