#include "options.h"

#include "own_device.h"
#include "team.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Commands share these, which are numbered after their own. Those before DEVICE need an input. */
enum {
    IGNORE_SCALES = MAX_OPTIONS,
    SCALE_BLOCK,
    AS,
    DELIMITER,
    DECIMAL,
    HEADER,
    NO_HEADER,
    TRAJECTORY,
    DEVICE,
    THREADS,
    HELP,
    VERSION,
    ALL_OPTIONS
};
static const option_spec common_options[] = {
    {"ignore-scales", NULL, "treat companion scales as any other tensor", 0},
    {"scale-block", "RxC", "the block that shares a companion scale, if in doubt", 0},
    {"as", "T", "the type of opaque .npy elements, and of tables", 0},
    {"delimiter", "C", "what parts a table's cells: a character, tab or space", 0},
    {"decimal", "C", "a table's decimal mark: . or ,", 0},
    {"header", NULL, "tables have a line of column names", 0},
    {"no-header", NULL, "tables have none", 0},
    {"trajectory", "L", "read text as a trajectory: tum, kitti or euroc", 0},
    {"device", "D", "cpu (the default), auto, cuda[:N] or opencl[:N]", 0},
    {"threads", "N", "use N threads (default: one for each CPU)", 0},
    {"help", NULL, "print this help", 'h'},
    {"version", NULL, "print the version", 0},
};

static const option_spec *spec_of(const command *chosen, int option) {
    static const option_spec none;
    if (option < MAX_OPTIONS) return &chosen->options[option];
    if (option < AS && !chosen->applies_scales) return &none;
    return option < DEVICE && !chosen->max_operands ? &none : &common_options[option - MAX_OPTIONS];
}

/* ---- Values -------------------------------------------------------------------------------- */

static const char *last_word(const word_list *list) {
    return list->count ? list->words[list->count - 1] : NULL;
}

const char *option_value(const invocation *call, int option) {
    return last_word(&call->options[option]);
}

bool option_given(const invocation *call, int option) { return call->options[option].count > 0; }

static const char *option_name(const invocation *call, int option) {
    return call->command->options[option].name;
}

const char *scan_count(const char *text, int64_t *value) {
    char *rest;
    errno = 0;
    *value = strtoll(text, &rest, 10);
    return isdigit((unsigned char)*text) && errno == 0 && *value >= 1 ? rest : NULL;
}

static outcome parse_count(const char *name, const char *text, int64_t *value) {
    if (!text) return SUCCESS;
    const char *rest = scan_count(text, value);
    if (rest && !*rest) return SUCCESS;
    return MISUSE("--%s needs a whole number from 1 to 2^63 - 1, not '%s'", name, text);
}

outcome option_count(const invocation *call, int option, int64_t *value) {
    return parse_count(option_name(call, option), option_value(call, option), value);
}

outcome option_size(const invocation *call, int option, int64_t *bytes) {
    static const char units[] = "KMGT";
    const char *text = option_value(call, option);
    if (!text) return SUCCESS;
    char *rest;
    double size = strtod(text, &rest);
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit) {
        size = ldexp(size, 10 * (int)(unit - units + 1));
        rest += strcmp(rest + 1, "B") == 0 || strcmp(rest + 1, "iB") == 0 ? strlen(rest) : 1;
    }
    if (*rest || !(size >= 1 && size < 0x1p63)) {
        return MISUSE("--%s needs a size such as 500M or 1.5G, not '%s'", option_name(call, option),
                      text);
    }
    *bytes = (int64_t)size;
    return SUCCESS;
}

outcome option_number(const invocation *call, int option, double *value) {
    const char *text = option_value(call, option);
    if (!text) return SUCCESS;
    char *rest;
    *value = strtod(text, &rest);
    if (rest != text && !*rest && !isnan(*value)) return SUCCESS;
    return MISUSE("--%s needs a number, not '%s'", option_name(call, option), text);
}

outcome parse_type(const char *text, snug_type *type) {
    return snug_type_find(text, type) == SNUG_OK ? SUCCESS : MISUSE("%s", snug_error());
}

outcome parse_stored_type(const char *text, snug_type *type) {
    TRY(parse_type(text, type));
    const snug_type_info *info = snug_type_describe(*type);
    return info->can_encode ? SUCCESS : MISUSE("%s can be read, but not encoded", info->name);
}

outcome option_needs(const invocation *call, int option, int other) {
    if (!option_given(call, option) || option_given(call, other)) return SUCCESS;
    return MISUSE("--%s needs --%s", option_name(call, option), option_name(call, other));
}

outcome option_excludes(const invocation *call, int option, int other) {
    if (!option_given(call, option) || !option_given(call, other)) return SUCCESS;
    return MISUSE("--%s cannot be combined with --%s", option_name(call, option),
                  option_name(call, other));
}

/* ---- Help ---------------------------------------------------------------------------------- */

enum { HELP_COLUMN = 26 };

bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

void print_version(void) { printf("snug %s\n", snug_version()); }

static void print_option(const option_spec *spec) {
    int column = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
    column += printf("--%s %s", spec->name, spec->value ? spec->value : "");
    const bool fits = column < HELP_COLUMN;
    printf("%s%*s%s\n", fits ? "" : "\n", fits ? HELP_COLUMN - column : HELP_COLUMN, "",
           spec->help);
}

static void print_help(const command *chosen) {
    printf("Usage: %s\n\n%s.\n%s\nOptions:\n", chosen->usage, chosen->summary, chosen->details);
    for (int option = 0; option < ALL_OPTIONS; option++) {
        if (spec_of(chosen, option)->name) print_option(spec_of(chosen, option));
    }
    printf("\nExamples:\n%s", chosen->examples);
}

/* ---- Parsing ------------------------------------------------------------------------------- */

enum { OPERAND_CODE = 1, FIRST_LONG_CODE = 256 }; /* what getopt_long returns */

typedef struct getopt_tables {
    char letters[2 * ALL_OPTIONS + 3];
    struct option names[ALL_OPTIONS + 1];
} getopt_tables;

static getopt_tables tables_for(const command *chosen) {
    getopt_tables tables = {.letters = "-:"}; /* operands come in order, and errors are ours */
    char *letter = strchr(tables.letters, '\0');
    struct option *name = tables.names;
    for (int option = 0; option < ALL_OPTIONS; option++) {
        const option_spec *spec = spec_of(chosen, option);
        if (!spec->name) continue;
        *name++ = (struct option){spec->name, spec->value ? required_argument : no_argument, NULL,
                                  FIRST_LONG_CODE + option};
        if (spec->letter) *letter++ = spec->letter;
        if (spec->letter && spec->value) *letter++ = ':';
    }
    return tables;
}

static int option_of_code(const command *chosen, int code) {
    if (code >= FIRST_LONG_CODE) return code - FIRST_LONG_CODE;
    int option = 0;
    while (spec_of(chosen, option)->letter != code) option++;
    return option;
}

static outcome refuse_option(int code, const char *word) {
    if (code == ':') return MISUSE("%s needs a value", word);
    if (optopt >= FIRST_LONG_CODE) return MISUSE("'%s': the option takes no value", word);
    return optopt ? MISUSE("unknown option '-%c'", optopt) : MISUSE("unknown option '%s'", word);
}

static void append(word_list *list, const char *word) { list->words[list->count++] = word; }

/* Tells -a*b and -1 from an option. So too -o and -h, if the next word binds that name. */
static bool is_negation(const command *chosen, const char *word, const char *next) {
    if (word[0] != '-' || !word[1]) return false;
    if (word[1] == '-') {
        const char *rest = word + strspn(word, "-abcdefghijklmnopqrstuvwxyz");
        return *rest && *rest != '=';
    }
    if (word[2] || (next && next[0] == word[1] && next[1] == '=')) return true;
    for (int option = 0; option < ALL_OPTIONS; option++) {
        if (spec_of(chosen, option)->letter == word[1]) return false;
    }
    return true;
}

/* As getopt_long, but an expression that starts with a minus sign is an operand. */
static int next_code(const command *chosen, int argc, char **argv, const getopt_tables *tables,
                     const word_list *operands) {
    const bool expression_is_due = chosen->takes_expression && operands->count == 0;
    if (!expression_is_due || optind >= argc ||
        !is_negation(chosen, argv[optind], argv[optind + 1])) {
        return getopt_long(argc, argv, tables->letters, tables->names, NULL);
    }
    optarg = argv[optind++];
    return OPERAND_CODE;
}

static outcome sort_words(const command *chosen, int argc, char **argv, word_list *options,
                          word_list *operands) {
    const getopt_tables tables = tables_for(chosen);
    for (int code; (code = next_code(chosen, argc, argv, &tables, operands)) != -1;) {
        if (code == '?' || code == ':') return refuse_option(code, argv[optind - 1]);
        if (code == OPERAND_CODE) {
            append(operands, optarg);
            continue;
        }
        word_list *values = &options[option_of_code(chosen, code)];
        if (optarg || values->count == 0) append(values, optarg ? optarg : "");
    }
    while (optind < argc) append(operands, argv[optind++]); /* those after -- */
    return SUCCESS;
}

static outcome choose_run(const char *device, const char *threads, snug_run *run) {
    int64_t count = 0;
    TRY(parse_count("threads", threads, &count));
    if (!threads) count = team_seat().threads;
    run->threads = count < INT_MAX ? (int)count : INT_MAX;
    if (!device) return SUCCESS;
    const snug_status status = snug_device_find(device, &run->device);
    if (status == SNUG_ERROR_ARGUMENT) return MISUSE("%s", snug_error());
    TRY(check(status, NULL));
    if (strchr(device, ':')) return SUCCESS;
    return check(move_to_own_device(team_seat().number, &run->device), NULL);
}

static outcome parse_delimiter(const char *text, char *delimiter) {
    if (strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0) text = "\t";
    if (strcmp(text, "space") == 0) text = " ";
    *delimiter = *text;
    if (strlen(text) == 1) return SUCCESS;
    return MISUSE("--delimiter needs one character, tab or space, not '%s'", text);
}

static outcome choose_reading(const word_list *options, snug_open_options *reading) {
    const char *type = last_word(&options[AS]), *decimal = last_word(&options[DECIMAL]);
    const char *delimiter = last_word(&options[DELIMITER]);
    if (type) TRY(parse_type(type, &reading->type));
    const char *layout = last_word(&options[TRAJECTORY]);
    if (layout && snug_trajectory_find(layout, &reading->trajectory) != SNUG_OK) {
        return MISUSE("%s", snug_error());
    }
    if (delimiter) TRY(parse_delimiter(delimiter, &reading->delimiter));
    if (decimal && strcmp(decimal, ".") != 0 && strcmp(decimal, ",") != 0) {
        return MISUSE("--decimal needs . or , not '%s'", decimal);
    }
    if (decimal) reading->decimal = *decimal;
    if (options[HEADER].count && options[NO_HEADER].count) {
        return MISUSE("--header cannot be combined with --no-header");
    }
    if (options[HEADER].count) reading->header = SNUG_HEADER_YES;
    if (options[NO_HEADER].count) reading->header = SNUG_HEADER_NO;
    return SUCCESS;
}

static outcome choose_scales(const word_list *options, scale_options *scales) {
    const char *block = last_word(&options[SCALE_BLOCK]);
    scales->ignore = options[IGNORE_SCALES].count > 0;
    if (!block) return SUCCESS;
    if (scales->ignore) return MISUSE("--scale-block cannot be combined with --ignore-scales");
    if (scan_block(block, &scales->block)) return SUCCESS;
    return MISUSE("--scale-block needs RxC (such as 128x128), not '%s'", block);
}

/* `room` holds argc words for each option, and as many for the operands. */
static outcome parse_and_run(const command *chosen, int argc, char **argv, const char **room) {
    word_list options[ALL_OPTIONS];
    for (int option = 0; option < ALL_OPTIONS; option++, room += argc) {
        options[option] = (word_list){room, 0};
    }
    invocation call = {.command = chosen, .operands = {room, 0}};
    TRY(sort_words(chosen, argc, argv, options, &call.operands));
    memcpy(call.options, options, sizeof call.options);

    if (options[HELP].count) print_help(chosen);
    if (options[VERSION].count) print_version();
    if (options[HELP].count || options[VERSION].count) return SUCCESS;
    if (call.operands.count < chosen->min_operands || call.operands.count > chosen->max_operands) {
        return MISUSE("too %s arguments for: %s",
                      call.operands.count < chosen->min_operands ? "few" : "many", chosen->usage);
    }
    TRY(choose_run(last_word(&options[DEVICE]), last_word(&options[THREADS]), &call.run));
    TRY(choose_reading(options, &call.reading));
    TRY(choose_scales(options, &call.scales));
    return chosen->run(&call);
}

outcome run_command(const command *chosen, int argc, char **argv) {
    const char **room = calloc((size_t)argc * (ALL_OPTIONS + 1), sizeof *room);
    if (!room) return FAIL("out of memory");
    const outcome result = parse_and_run(chosen, argc, argv, room);
    free(room);
    if (result == BAD_USAGE) suggest_help(chosen->name);
    return result;
}
