/* The snug-mpi program: snug knn, with the rows shared among MPI's ranks. */
#include "../options.h"
#include "../progress.h"
#include "join.h"

#include <errno.h>
#include <string.h>

static const char overview[] =
    "Usage: mpirun -n N snug-mpi knn BASE... QUERIES (-k K | --radius R) [-o OUT]\n\n"
    "Gives the answer of 'snug knn', with each of N ranks searching a share of the rows.\n"
    "Every rank must find the files that it reads at the same paths. Rank 0 writes.\n\n"
    "'snug-mpi knn --help' lists the options; 'snug-mpi --version' prints the version.\n";

static outcome dispatch(int argc, char **argv) {
    if (!is_leader() && !freopen("/dev/null", "w", stdout)) {
        return FAIL("cannot open /dev/null: %s", strerror(errno));
    }
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ); /* mpirun gives it a terminal */
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, knn_command.name) == 0) return run_command(&knn_command, argc - 1, argv + 1);
    if (asks_for_help(name)) {
        fputs(overview, stdout);
    } else if (strcmp(name, "--version") == 0) {
        print_version();
    } else {
        return MISUSE("the one command of snug-mpi is knn; 'snug-mpi --help' says how to run it");
    }
    return SUCCESS;
}

int main(int argc, char **argv) {
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    outcome result = team_join(&argc, &argv);
    catch_signals();
    if (result == SUCCESS) result = dispatch(argc, argv);
    return (int)finish_output(team_leave(result));
}
