/* The processes that share a search, called ranks. In snug there is one (alone.c), and in snug-mpi
 * there are those that mpirun started (mpi/team.c).
 *
 * Every rank makes the same calls that return an outcome, in the same order. A rank that fails goes
 * straight to team_leave, and the others' next such call then fails too. */
#ifndef CLI_TEAM_H
#define CLI_TEAM_H

#include "message.h"

/* A rank's place on its machine. */
typedef struct seat {
    int number, sharers; /* among the ranks there, and how many those are */
    int threads;         /* its share of the CPUs; 0 if it has them all */
} seat;

int team_rank(void);
int team_size(void);
seat team_seat(void);
/* The leader merges the results and puts them out. */
static inline bool is_leader(void) { return team_rank() == 0; }

/* Waits for all the ranks, and fails if any has. */
outcome team_agree(void);
/* Replaces each value by its sum over the ranks. */
outcome team_add(int64_t *values, int count);
/* Replaces every rank's bytes by the leader's. */
outcome team_broadcast(void *data, int64_t bytes);
/* The last of these calls. It gives the team's outcome, and after the first time returns `own`. */
outcome team_leave(outcome own);

/* Between two ranks, neither of which may have failed since the team last agreed. */
void team_send(int to, const void *data, int64_t bytes);
void team_receive(int from, void *data, int64_t bytes);

/* Whether another rank has failed, so that long work should stop. It does not wait. */
bool team_has_failed(void);

#endif
