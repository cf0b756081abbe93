/* Records and spaces in a kernel and on the host, for tests/python/test_spaces.py. */
#include "snug/record.h"

SNUG_SPACE(world);
SNUG_SPACE_FIELDS(world);

SNUG_INLINE snug_status normalize(void *bytes, int64_t size, int64_t record) {
    snug_cursor cursor = snug_cursor_over(bytes, size, 32);
    const world_field normal = world_field_tag(snug_field_vector(&cursor, 12, SNUG_F16, 3, 0));
    snug_cursor_seek(&cursor, record);
    const world_vec3f_got got = world_field_get_vec3f(normal);
    if (got.status != SNUG_OK) return got.status;
    return world_field_set_vec3f(normal, world_vec3f_normalize(got.value));
}

__global__ void on_device(void *bytes, int64_t size) { normalize(bytes, size, threadIdx.x); }

snug_status on_host(void *bytes, int64_t size) { return normalize(bytes, size, 0); }
