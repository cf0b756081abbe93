/* Tensors on standard output, as the library writes them to a .tsv file but always under a header.
 */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "message.h"

/* Faults in the values are reported as those of `input`. */
outcome print_members(const char *input, int64_t count, const snug_member *members,
                      snug_save_options options);

#endif
