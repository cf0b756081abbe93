/* Counts tensors and remembers the first few, for a message whose length is bounded. */
#ifndef CLI_TALLY_H
#define CLI_TALLY_H

#include <stdint.h>

enum { MOST_NAMED = 8 };

typedef struct tally {
    int64_t count;
    const char *names[MOST_NAMED];
} tally;

void tally_add(tally *list, const char *name);
/* Says "VERB 12 tensors REMARK: a, b, c and 9 more", unless there are none. */
void say_tally(const tally *list, const char *verb, const char *remark);

#endif
