/* How the ranks on one machine share it. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): affinity */
#include "join.h"

#include <mpi.h>
#include <sched.h>
#include <unistd.h>

enum { MOST_CPUS = 1024 };

static void mark_usable_cpus(int *usable) {
#ifdef __linux__
    cpu_set_t cpus;
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
        for (int cpu = 0; cpu < MOST_CPUS; cpu++) usable[cpu] = CPU_ISSET(cpu, &cpus) != 0;
        return;
    }
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    for (int cpu = 0; cpu < MOST_CPUS; cpu++) usable[cpu] = cpu < online;
}

/* Each CPU counts in equal parts for the ranks that may run on it. */
static int share_of_cpus(MPI_Comm machine) {
    int usable[MOST_CPUS], users[MOST_CPUS];
    mark_usable_cpus(usable);
    MPI_Allreduce(usable, users, MOST_CPUS, MPI_INT, MPI_SUM, machine);
    double share = 1e-6; /* so that three thirds make one */
    for (int cpu = 0; cpu < MOST_CPUS; cpu++) share += usable[cpu] ? 1.0 / users[cpu] : 0;
    return share > 1 ? (int)share : 1;
}

seat find_seat(void) {
    MPI_Comm machine;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
    seat own = {.threads = share_of_cpus(machine)};
    MPI_Comm_rank(machine, &own.number);
    MPI_Comm_size(machine, &own.sharers);
    MPI_Comm_free(&machine);
    return own;
}
