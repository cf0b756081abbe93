/* Two fields of constant types that pass through one function of the caller's. GCC 12 miscompiles
 * this at -O2 if an accessor asks __builtin_constant_p about the field. */
#include "snug/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void set(snug_field field, snug_vec3d value) {
    const snug_status status = snug_field_set_vec3d(field, value);
    if (status == SNUG_OK) return;
    printf("status %d at byte %lld\n", (int)status, (long long)field.cursor->offset);
    exit(1);
}

int main(int argc, char **argv) {
    (void)argv;
    const int64_t count = (int64_t)argc * 5;
    void *bytes = calloc(count, 12);
    snug_cursor cursor = snug_cursor_over(bytes, count * 12, 12);
    const unsigned packed = SNUG_FIELD_NORMALIZED | SNUG_FIELD_10_10_10_2;
    const snug_field position = snug_field_vector(&cursor, 0, SNUG_I16, 3, SNUG_FIELD_NORMALIZED);
    const snug_field normal = snug_field_vector(&cursor, 8, SNUG_INT(10), 3, packed);
    for (int64_t i = 0; snug_cursor_seek(&cursor, i); i++) {
        set(position, snug_vec3d_all(0.5));
        set(normal, snug_vec3d_all(0.5));
    }
    int16_t last;
    memcpy(&last, (char *)bytes + (count - 1) * 12, sizeof last);
    free(bytes);
    const bool is_right = last == 16384;
    printf("%d passed, %d failed\n", is_right, !is_right);
    return !is_right;
}
