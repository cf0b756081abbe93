/* What a command is. To add one, define it in a file of its own and list it in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "companions.h"
#include "message.h"
#include "snug/snug.h"

enum { MAX_OPTIONS = 24 }; /* of one command */

typedef struct option_spec {
    const char *name;  /* "output", for --output */
    const char *value; /* what the help calls its value; NULL for a switch */
    const char *help;
    char letter; /* 'o', for -o; 0 if there is none */
} option_spec;

typedef struct word_list {
    const char **words;
    int count;
} word_list;

/* A command line, sorted out. */
typedef struct invocation {
    const struct command *command;
    word_list operands;
    word_list options[MAX_OPTIONS]; /* every value given, in the order of command->options */
    snug_run run;                   /* from --device and --threads */
    snug_open_options reading;      /* from --as and the options for tables */
    scale_options scales;           /* from --ignore-scales and --scale-block */
    bool is_quiet;                  /* loading gives no remarks, which have been made elsewhere */
} invocation;

typedef struct command {
    const char *name;
    const char *summary;
    const char *usage;
    const char *details;
    const char *examples;
    option_spec options[MAX_OPTIONS]; /* ends at the first without a name */
    int min_operands, max_operands;
    bool applies_scales;
    bool takes_expression; /* as its first operand, which may then start with a minus sign */
    outcome (*run)(const invocation *call);
} command;

extern const command convert_command, devices_command, eval_command, info_command, knn_command,
    matmul_command;

#endif
