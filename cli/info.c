/* snug info */
#include "files.h"
#include "options.h"
#include "text.h"

#include <inttypes.h>

enum { JSON };

static void print_shape(const snug_entry *entry, const char *separator) {
    for (int axis = 0; axis < entry->rank; axis++) {
        printf("%s%" PRId64, axis ? separator : "", entry->shape[axis]);
    }
}

static void print_row(const snug_entry *entry) {
    print_text(stdout, entry->name);
    putchar('\t');
    print_text(stdout, entry->type_name);
    fputs(entry->rank ? "\t" : "\tscalar", stdout);
    print_shape(entry, "x");
    printf("\t%" PRId64 "\t", entry->bytes);
    if (entry->problem) {
        fputs("cannot be loaded: ", stdout);
        print_text(stdout, entry->problem);
    } else if (entry->part_of) {
        fputs("part of ", stdout);
        print_text(stdout, entry->part_of);
    } else if (entry->has_mapping) {
        fputs("has a mapping", stdout);
    }
    putchar('\n');
}

static void print_table(const selection *selected) {
    puts("name\ttype\tshape\tbytes\tnote");
    for (int64_t i = 0; i < selected->count; i++) print_row(selected_entry(selected, i));
}

static void print_object(const snug_entry *entry) {
    fputs("{\"name\": ", stdout);
    print_json_string(stdout, entry->name);
    fputs(", \"type\": ", stdout);
    print_json_string(stdout, entry->type_name);
    fputs(", \"shape\": [", stdout);
    print_shape(entry, ", ");
    printf("], \"bytes\": %" PRId64 ", \"mapping\": %s, \"problem\": ", entry->bytes,
           entry->has_mapping ? "true" : "false");
    print_json_string(stdout, entry->problem);
    if (entry->part_of) {
        fputs(", \"part_of\": ", stdout);
        print_json_string(stdout, entry->part_of);
    }
    putchar('}');
}

static void print_json(const selection *selected) {
    fputs("{\"tensors\": [", stdout);
    for (int64_t i = 0; i < selected->count; i++) {
        fputs(i ? ",\n  " : "\n  ", stdout);
        print_object(selected_entry(selected, i));
    }
    puts("\n]}");
}

static outcome run_info(const invocation *call) {
    selection selected;
    const outcome result = open_selection(call->operands.words[0], call, &selected);
    if (result == SUCCESS) (option_given(call, JSON) ? print_json : print_table)(&selected);
    release_selection(&selected);
    return result;
}

const command info_command = {
    .name = "info",
    .summary = "List the name, type, shape and bytes of each tensor in a file",
    .usage = "snug info FILE[:NAME] [--json]",
    .details = "A tensor that cannot be loaded is listed too, with the reason.\n",
    .examples = "  snug info model.safetensors\n"
                "  snug info data.npz:images --json\n"
                "  snug info mesh.bin:raw=f32,shape=-1x8\n",
    .options = {[JSON] = {"json", NULL, "print JSON in place of tab-separated text", 0}},
    .min_operands = 1,
    .max_operands = 1,
    .run = run_info,
};
