/* results.h as a shared library, for tests/python/test_geometry.py. It is C and C++. */
#include <stdint.h>

#ifdef __cplusplus
#define EXPORTED extern "C"
#else
#define EXPORTED
#endif

static void (*note_name)(const char *function);
#define QUOTED(function) #function
#define NOTE_NAME(function) (note_name ? note_name(QUOTED(function)) : (void)0)

#include "results.h"

/* Tells `note`, if there is one, the function of each slot in turn. */
/* NOLINTBEGIN(bugprone-macro-parentheses): an argument is a type */
#define DEFINE_ALL(letter, entry)                                                                  \
    EXPORTED void all_##letter(const entry *, entry *, int64_t, void (*)(const char *));           \
    void all_##letter(const entry *in, entry *out, int64_t rows, void (*note)(const char *)) {     \
        note_name = note;                                                                          \
        for (int64_t row = 0; row < rows; row++)                                                   \
            results_##letter(in + row * ARGUMENTS, out + row * SLOTS * SLOT);                      \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
WIDTHS(DEFINE_ALL)
