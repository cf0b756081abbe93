/* The checks that every device must pass. */
#include "harness.h"

#include <limits.h>
#include <stdio.h>

static const char usage[] =
    "usage: conformance [OPTION]... [WORD]...\n"
    "Runs the cases that have one of the words in their name, or all.\n"
    "  --device NAME   cpu (the default), cuda[:N] or opencl[:N]\n"
    "  --resident      keep the operands on the device; by default each call sends them\n"
    "  --trials N      run at most N of each case's trials\n"
    "  --without WORD  leave out the cases that have this word in their name\n"
    "  --share I/N     run only every Nth of the chosen cases, from the Ith (1 to N)\n";

enum { MOST_WORDS = 128 };

typedef struct {
    const char *at[MOST_WORDS];
    int count;
} words;

typedef struct {
    const char *device;
    test_settings settings;
    words wanted, unwanted;
    int share, shares;
} request;

static const test_case *const suites[] = {type_cases,
                                          view_cases,
                                          element_cases,
                                          convert_cases,
                                          rounding_cases,
                                          block_cases,
                                          block_view_cases,
                                          mapping_cases,
                                          quantize_cases,
                                          threshold_cases,
                                          search_example_cases,
                                          search_cases,
                                          expression_cases,
                                          integer_cases,
                                          target_cases,
                                          reduction_cases,
                                          reduction_limit_cases,
                                          function_cases,
                                          trigonometry_cases,
                                          selection_cases,
                                          matmul_cases,
                                          fast_matmul_cases,
                                          parse_cases,
                                          move_cases,
                                          transform_cases,
                                          pose_cases,
                                          index_cases,
                                          pruning_cases};

/* SNUG_ISA only caps the choice, so a machine may run a lower set than the one it names. */
static const char *absent_instruction_set(void) {
    const char *wanted = getenv("SNUG_ISA");
    return wanted && !strstr(snug_device_describe(NULL)->description, wanted) ? wanted : NULL;
}

static bool has_any(const char *name, const words *list) {
    for (int i = 0; i < list->count; i++)
        if (strstr(name, list->at[i])) return true;
    return false;
}

static bool is_chosen(const request *asked, const char *name) {
    return (asked->wanted.count == 0 || has_any(name, &asked->wanted)) &&
           !has_any(name, &asked->unwanted);
}

static int run_suites(const request *asked) {
    const char *absent = absent_instruction_set();
    int chosen = 0, verdicts[SKIPPED + 1] = {0};
    for (int suite = 0; suite < COUNT_OF(suites); suite++) {
        for (const test_case *test = suites[suite]; test->name; test++) {
            if (!is_chosen(asked, test->name) || chosen++ % asked->shares != asked->share - 1)
                continue;
            const verdict outcome = absent ? SKIPPED : run_case(test, &asked->settings);
            if (outcome == PASSED) printf("ok %s\n", test->name);
            verdicts[outcome]++;
        }
    }
    if (chosen == 0) {
        fprintf(stderr, "conformance: no case has such a name\n");
        return 2;
    }
    if (absent) printf("skipped: this machine lacks %s\n", absent);
    printf("%d passed, %d failed, %d skipped\n", verdicts[PASSED], verdicts[FAILED],
           verdicts[SKIPPED]);
    return verdicts[FAILED] > 0;
}

static bool add_word(words *list, const char *word) {
    if (list->count == MOST_WORDS) return false;
    list->at[list->count++] = word;
    return true;
}

/* Reads a positive number that ends at `last`, and steps past both. */
static bool read_number(const char **text, char last, int *number) {
    char *end;
    const long value = strtol(*text, &end, 10);
    *number = (int)value;
    *text = end + 1;
    return value > 0 && value <= INT_MAX && *end == last;
}

static bool read_option(request *asked, const char *name, const char *value) {
    if (strcmp(name, "--without") == 0) return add_word(&asked->unwanted, value);
    if (strcmp(name, "--trials") == 0)
        return read_number(&value, '\0', &asked->settings.most_trials);
    if (strcmp(name, "--share") == 0)
        return read_number(&value, '/', &asked->share) &&
               read_number(&value, '\0', &asked->shares) && asked->share <= asked->shares;
    asked->device = value;
    return strcmp(name, "--device") == 0;
}

static bool read_request(request *asked, char **arguments) {
    while (*arguments) {
        const char *argument = *arguments++;
        if (strcmp(argument, "--resident") == 0)
            asked->settings.is_resident = true;
        else if (argument[0] != '-' ? !add_word(&asked->wanted, argument)
                                    : !*arguments || !read_option(asked, argument, *arguments++))
            return false;
    }
    return true;
}

int main(int argc, char **argv) {
    request asked = {.device = "cpu", .settings.most_trials = INT_MAX, .share = 1, .shares = 1};
    if (argc < 1 || !read_request(&asked, argv + 1)) {
        fputs(usage, stderr);
        return 2;
    }
    if (snug_device_find(asked.device, &asked.settings.device) != SNUG_OK) {
        fprintf(stderr, "conformance: %s\n", snug_error());
        return 1;
    }
    setvbuf(stdout, NULL, _IOLBF, 0); /* so that a crash shows how far the suite came */
    const snug_device_info *info = snug_device_describe(asked.settings.device);
    printf("%s: %s\n", info->name, info->description);
    return run_suites(&asked);
}
