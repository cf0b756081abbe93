/* The files that R calls into. */
#ifndef SNUG_R_ENTRIES_H
#define SNUG_R_ENTRIES_H

#include "call.h"

/* clang-format off */
#define ENTRY_LISTS(X)                                                                             \
    X(operate_entries) X(describe_entries) X(pack_entries) X(reduce_entries) X(object_entries)     \
    X(subscript_entries) X(assign_entries) X(bind_entries) X(multiply_entries) X(scale_entries)    \
    X(file_entries) X(search_entries)
/* clang-format on */

#define DECLARE_ENTRIES(list) extern const entry list[];
ENTRY_LISTS(DECLARE_ENTRIES)

#endif
