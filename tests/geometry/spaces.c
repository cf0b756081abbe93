/* A program that uses spaces and records without the library. It is C and C++. */
#include "spaces.h"

#include "../array/check.h"

static object_to_world_mat4f model(void) {
    return object_to_world_mat4f_tag(snug_mat4f_of_scale(snug_vec3f_of(2, 4, 8)));
}

static world_to_eye_mat4f view(void) {
    return world_to_eye_mat4f_tag(snug_mat4f_of_translation(snug_vec3f_of(0, 0, -5)));
}

static void products_apply_their_second_argument_first(void) {
    const object_to_eye_mat4f both = object_to_eye_mat4f_via_world(view(), model());
    const eye_vec3f seen = object_to_eye_mat4f_apply_point(both, object_vec3f_of(1, 1, 1));
    CHECK(eye_vec3f_equal(seen, eye_vec3f_of(2, 4, 3)));
    const eye_to_object_mat4f_checked back = object_to_eye_mat4f_invert(both);
    CHECK(back.ok);
    CHECK(object_to_object_mat4f_equal(object_to_object_mat4f_via_eye(back.value, both),
                                       object_to_object_mat4f_identity()));
}

static void failures_give_zero(void) {
    CHECK(!world_to_eye_mat3d_invert(world_to_eye_mat3d_zero()).ok);
    const world_vec2i big = world_vec2i_of(1, INT32_MAX);
    const world_vec2i_checked sum = world_vec2i_add(big, big);
    CHECK(!sum.ok && world_vec2i_equal(sum.value, world_vec2i_zero()));
    const world_vec3d x = world_vec3d_of(2, 0, 0), xy = world_vec3d_of(1, 3, 0);
    CHECK(!world_vec3d_orthonormalize(x, xy, x).ok);
    const world_vec3d_basis basis = world_vec3d_orthonormalize(x, xy, world_vec3d_cross(x, xy));
    CHECK(basis.ok && world_vec3d_equal(basis.value[1], world_vec3d_of(0, 1, 0)));
}

static void fields_keep_their_space(void) {
    uint8_t bytes[7] = {0};
    snug_cursor cursor = snug_cursor_over(bytes, sizeof bytes, 6);
    const object_field position = object_field_tag(snug_field_vector(&cursor, 1, SNUG_F16, 3, 0));
    CHECK(object_field_set_vec3f(position, object_vec3f_of(1, 2, 3)) == SNUG_OK);
    const object_vec3i_got got = object_field_get_vec3i(position);
    CHECK(got.status == SNUG_OK && object_vec3i_equal(got.value, object_vec3i_of(1, 2, 3)));
    snug_cursor_next(&cursor);
    CHECK(object_field_get_vec3i(position).status == SNUG_ERROR_BOUNDS);
}

static void indices_out_of_range_touch_nothing(void) {
    const snug_mat2d m = snug_mat2d_of(1, 2, 3, 4);
    const snug_vec2d v = snug_vec2d_all(9);
    for (int i = -1; i <= 2; i += 3) {
        CHECK(isnan(snug_mat2d_at(m, i, 0)) && isnan(snug_mat2d_at(m, 0, i)));
        CHECK(isnan(snug_mat2d_row(m, i).x) && isnan(snug_mat2d_column(m, i).y));
        CHECK(snug_mat2d_equal(snug_mat2d_with_row(snug_mat2d_with_column(m, i, v), i, v), m));
    }
    snug_vec2d three[3] = {{0, 2}, {3, 1}, {5, 7}};
    CHECK(!snug_vec2d_orthonormalize(three, 3, three) && three[0].y == 2);
    CHECK(snug_vec2d_orthonormalize(three, 2, three) && three[0].y == 1 && three[1].y == 0);
}

static void types_have_no_padding(void) {
    CHECK(sizeof(snug_vec3f) == 12 && sizeof(snug_mat3d) == 72 && sizeof(snug_quatf) == 16);
    CHECK(sizeof(world_vec3f) == 12 && sizeof(world_to_eye_mat3d) == 72);
    CHECK(sizeof(object_field) == sizeof(snug_field));
}

int main(void) {
    run(products_apply_their_second_argument_first);
    run(failures_give_zero);
    run(fields_keep_their_space);
    run(indices_out_of_range_touch_nothing);
    run(types_have_no_padding);
    return summarise();
}
