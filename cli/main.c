/* The snug program: picks a command and runs it. */
#include "options.h"
#include "progress.h"

#include <stdio.h>
#include <string.h>

static const command *const commands[] = {
    &info_command, &convert_command, &eval_command, &matmul_command,
    &knn_command,  &devices_command, NULL,
};

static void print_overview(FILE *stream) {
    fputs("Usage: snug COMMAND [ARGUMENT...]\n\n"
          "Compute on numbers in the width they are stored in.\n\n"
          "Commands:\n",
          stream);
    for (const command *const *each = commands; *each; each++) {
        fprintf(stream, "  %-9s %s\n", (*each)->name, (*each)->summary);
    }
    fputs("\nA tensor is named FILE:NAME, or FILE where it is the only one. Inputs are .npy,\n"
          ".npz, safetensors, GGUF, IDX, .fvecs, .bvecs, .ivecs, PLINK .bed, PLY, CSV or\n"
          "TSV files, or trajectories (--trajectory), gzipped or not; or raw bytes, with\n"
          "offset and strides in bytes, as in\n"
          "FILE:raw=f32,shape=-1x3,offset=12,strides=32x4 (-1: as many as fit).\n\n"
          "Examples:\n"
          "  snug info images.npy\n"
          "  snug convert images.npy small.safetensors --type u4 --scale tensor\n"
          "  snug eval 'mean(x, axis=0)' x=small.safetensors\n"
          "  snug knn small.safetensors queries.npy -k 10\n\n"
          "'snug COMMAND --help' describes a command; 'snug --version' prints the version.\n",
          stream);
}

static outcome dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return BAD_USAGE;
    }
    const char *name = argv[1];
    for (const command *const *each = commands; *each; each++) {
        if (strcmp(name, (*each)->name) == 0) return run_command(*each, argc - 1, argv + 1);
    }
    if (asks_for_help(name)) {
        print_overview(stdout);
    } else if (strcmp(name, "--version") == 0) {
        print_version();
    } else {
        return MISUSE("'%s' is not a command; 'snug --help' lists them", name);
    }
    return SUCCESS;
}

int main(int argc, char **argv) {
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* a message is one write, whoever shares the stream */
    catch_signals();
    return (int)finish_output(dispatch(argc, argv));
}
