#include "io/file.h"

#ifdef SNUG_WITH_LIBCJSON

#include "io/json.h"

#include <errno.h>

/* ---- Reading ------------------------------------------------------------------------------- */

enum { MAX_VALUES = 16000000 };

/* cJSON would silently cut a string short at a NUL, or at a \u escape with bad digits. */
static bool is_lossy_escape(const char *text, int64_t length) {
    enum { ESCAPE_BYTES = 6 };
    if (length < 2 || text[1] != 'u') return false;
    if (length < ESCAPE_BYTES) return true;
    char digits[5] = {text[2], text[3], text[4], text[5], '\0'};
    return strspn(digits, "0123456789abcdefABCDEF") < 4 || strcmp(digits, "0000") == 0;
}

/* Refuses what cJSON would misread, or spend too much stack or memory on. */
static snug_status screen(const char *text, int64_t length, const char *what) {
    if (!snug_is_utf8(text, (size_t)length)) return snug_json_fail(what, "UTF-8");
    int64_t depth = 0, values = 0;
    bool in_string = false;
    for (int64_t at = 0; at < length; at++) {
        const char c = text[at];
        if (c == '\0' || (c == '\\' && is_lossy_escape(text + at, length - at)))
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s holds a NUL or a bad escape at byte %lld", what,
                             (long long)at);
        if (c == '\\') at++;
        if (c == '"') in_string = !in_string;
        if (in_string) continue;
        const bool opens = c == '{' || c == '[';
        depth += opens - (c == '}' || c == ']');
        values += opens || c == ',';
        SNUG_TRY(snug_check_nesting(depth));
        if (values > MAX_VALUES)
            return SNUG_FAIL(SNUG_ERROR_UNSUPPORTED, "%s has more than the limit of %d values",
                             what, MAX_VALUES);
    }
    return SNUG_OK;
}

snug_status snug_json_parse(const char *text, int64_t length, const char *what, cJSON **object) {
    *object = NULL;
    SNUG_TRY(screen(text, length, what));
    const char *stop = text; /* and not cJSON_GetErrorPtr, which all threads share */
    errno = 0;
    cJSON *parsed = cJSON_ParseWithLengthOpts(text, (size_t)length, &stop, false);
    if (!parsed && errno == ENOMEM)
        return SNUG_FAIL(SNUG_ERROR_MEMORY, "out of memory while parsing %s", what);
    while (parsed && stop < text + length && strchr(" \t\r\n", *stop)) stop++;
    if (cJSON_IsObject(parsed) && stop == text + length) {
        *object = parsed;
        return SNUG_OK;
    }
    cJSON_Delete(parsed);
    return SNUG_FAIL(SNUG_ERROR_FORMAT, "%s is not a JSON object: it goes wrong by byte %lld", what,
                     (long long)(stop - text));
}

snug_status snug_json_fields(const cJSON *object, const char *const *keys, bool others_allowed,
                             const cJSON **values) {
    for (int i = 0; keys[i]; i++) values[i] = NULL;
    if (!cJSON_IsObject(object))
        return SNUG_FAIL(SNUG_ERROR_FORMAT, "expected an object with the field '%s'", keys[0]);
    for (const cJSON *member = object->child; member; member = member->next) {
        int i = 0;
        while (keys[i] && strcmp(keys[i], member->string) != 0) i++;
        if (!keys[i] && others_allowed) continue;
        if (!keys[i] || values[i])
            return SNUG_FAIL(SNUG_ERROR_FORMAT, "the field '%s' is %s",
                             snug_show(member->string).text, keys[i] ? "repeated" : "unknown");
        values[i] = member;
    }
    return SNUG_OK;
}

static bool is_size(const cJSON *number) {
    const double value = number->valuedouble;
    return cJSON_IsNumber(number) && value >= 0 && value < (double)SNUG_JSON_EXACT_LIMIT &&
           value == (double)(int64_t)value;
}

snug_status snug_json_sizes(const cJSON *array, const char *what, int64_t *sizes, int *count) {
    static const char expected[] = "a list of whole numbers, from 0 to below 2^53";
    if (!cJSON_IsArray(array)) return snug_json_fail(what, expected);
    *count = 0;
    for (const cJSON *number = array->child; number; number = number->next) {
        if (!is_size(number)) return snug_json_fail(what, expected);
        SNUG_TRY(snug_check_file_rank(*count + 1));
        sizes[(*count)++] = (int64_t)number->valuedouble;
    }
    return SNUG_OK;
}

/* ---- Writing ------------------------------------------------------------------------------- */

static bool needs_escape(char c) { return c == '"' || c == '\\' || (uint8_t)c < ' '; }

void snug_json_add_escaped(snug_draft *draft, const char *text) {
    enum { LONGEST_RUN = 1 << 16 };
    while (*text) {
        int plain = 0;
        while (plain < LONGEST_RUN && !needs_escape(text[plain])) plain++;
        if (plain > 0)
            snug_draft_add(draft, "%.*s", plain, text);
        else if ((uint8_t)*text < ' ')
            snug_draft_add(draft, "\\u%04x", *text);
        else
            snug_draft_add(draft, "\\%c", *text);
        text += plain > 0 ? plain : 1;
    }
}

void snug_json_add_key(snug_draft *draft, const char *key) {
    const bool is_first = draft->length == 0 || draft->text[draft->length - 1] == '{';
    snug_draft_add(draft, "%s\"", is_first ? "" : ",");
    snug_json_add_escaped(draft, key);
    snug_draft_add(draft, "\":");
}

void snug_json_add_sizes(snug_draft *draft, const int64_t *sizes, int count) {
    snug_draft_add(draft, "[");
    for (int i = 0; i < count; i++)
        snug_draft_add(draft, "%s%lld", i > 0 ? "," : "", (long long)sizes[i]);
    snug_draft_add(draft, "]");
}

#endif
