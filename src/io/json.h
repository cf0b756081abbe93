/* JSON for safetensors: strict reading on top of cJSON, and writing with exact integers. */
#ifndef SNUG_IO_JSON_H
#define SNUG_IO_JSON_H

#include "io/text.h"

#include <cJSON.h>

/* cJSON keeps numbers as doubles, which are exact below this. */
#define SNUG_JSON_EXACT_LIMIT (INT64_C(1) << 53)

/* Parses one object, called `what` in messages. The caller passes it to cJSON_Delete. */
snug_status snug_json_parse(const char *text, int64_t length, const char *what, cJSON **object);

/* Sets values[i] to the member named keys[i], or to NULL. `keys` ends with NULL. A repeated key is
 * an error and so, unless `others_allowed`, is a key that is not listed. */
snug_status snug_json_fields(const cJSON *object, const char *const *keys, bool others_allowed,
                             const cJSON **values);
/* An array of at most SNUG_MAX_RANK whole numbers, none negative. */
snug_status snug_json_sizes(const cJSON *array, const char *what, int64_t *sizes, int *count);
/* Fails, saying that `what` should have been `expected`. */
static inline snug_status snug_json_fail(const char *what, const char *expected) {
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s must be %s", what, expected);
}

/* Adds text escaped for the inside of a string. */
void snug_json_add_escaped(snug_draft *draft, const char *text);
/* Adds "key": after a comma, unless an object has just been opened. */
void snug_json_add_key(snug_draft *draft, const char *key);
void snug_json_add_sizes(snug_draft *draft, const int64_t *sizes, int count);

#endif
