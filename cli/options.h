/* Parsing a command's arguments, and reading the values of its options. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "command.h"

/* Parses the arguments that follow argv[0], then prints the command's help or runs it. */
outcome run_command(const command *chosen, int argc, char **argv);
void print_version(void);
/* For the word that stands where a command would. */
bool asks_for_help(const char *word);

/* `option` is a position in the command's table of options. */

/* The last value given ("" for a switch), or NULL. */
const char *option_value(const invocation *call, int option);
bool option_given(const invocation *call, int option);
/* A whole number from 1 up, and any number but NaN. An absent option leaves *value as it is. */
outcome option_count(const invocation *call, int option, int64_t *value);
outcome option_number(const invocation *call, int option, double *value);
/* Bytes, or with K, M, G or T, powers of 1,024 of them. */
outcome option_size(const invocation *call, int option, int64_t *bytes);

/* Bad usage if `option` is given without `other`; if it is given with `other`. */
outcome option_needs(const invocation *call, int option, int other);
outcome option_excludes(const invocation *call, int option, int other);

outcome parse_type(const char *text, snug_type *type);
/* The same, for a type that values are to be stored in. */
outcome parse_stored_type(const char *text, snug_type *type);
/* Reads a whole number from 1 up. Returns the text after it, or NULL if there is none. */
const char *scan_count(const char *text, int64_t *value);

#endif
