/* The message of a thread's latest failure, and the checks that every public call makes. */
#ifndef SNUG_CORE_ERROR_H
#define SNUG_CORE_ERROR_H

#include "core/base.h"

enum { SNUG_MESSAGE_BYTES = 1024 };

/* Sets the message. Arguments may include snug_error(), to put context before it. */
void snug_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and gives the status: return SNUG_FAIL(SNUG_ERROR_SHAPE, "...", ...). */
#define SNUG_FAIL(status, ...) (snug_set_error(__VA_ARGS__), (status))

/* Returns from the calling function if a call fails. */
#define SNUG_TRY(call)                                                                             \
    do {                                                                                           \
        const snug_status tried = (call);                                                          \
        if (tried != SNUG_OK) return tried;                                                        \
    } while (0)

/* Returns from the calling function if a pointer argument is NULL. */
#define SNUG_NEED(pointer)                                                                         \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return SNUG_FAIL(SNUG_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #pointer);           \
    } while (0)

/* The same for a pointer to a result handle, which it clears. */
#define SNUG_NEED_RESULT(result)                                                                   \
    do {                                                                                           \
        SNUG_NEED(result);                                                                         \
        *(result) = NULL;                                                                          \
    } while (0)

/* Refuses a struct that was not zeroed, or that sets fields of a later version. */
snug_status snug_check_reserved(const uint64_t *reserved, size_t count);
#define SNUG_CHECK_RESERVED(object)                                                                \
    SNUG_TRY(snug_check_reserved((object)->reserved, SNUG_COUNT_OF((object)->reserved)))

/* "[2, 3]", for messages: snug_shape_text(rank, shape).text lasts until the end of the call. */
typedef struct {
    char text[SNUG_MAX_RANK * 22 + 3];
} snug_text;
snug_text snug_shape_text(int rank, const int64_t *shape);

#endif
