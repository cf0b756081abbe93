#include "core/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char message[SNUG_MESSAGE_BYTES];

const char *snug_error(void) { return message; }

const char *snug_version(void) { return SNUG_VERSION; }

void snug_set_error(const char *format, ...) {
    char text[SNUG_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, strlen(text) + 1);
}

snug_status snug_check_reserved(const uint64_t *reserved, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (reserved[i])
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT,
                             "a reserved field is not zero: zero the struct before filling it in, "
                             "or link a later snug than " SNUG_VERSION);
    return SNUG_OK;
}

snug_text snug_shape_text(int rank, const int64_t *shape) {
    snug_text result = {"["};
    size_t used = 1;
    for (int axis = 0; axis < rank; axis++)
        used += (size_t)snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                                 axis ? ", " : "", shape[axis]);
    result.text[used] = ']';
    return result;
}
