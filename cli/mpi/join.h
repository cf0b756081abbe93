/* Starting a team of MPI ranks. */
#ifndef CLI_MPI_JOIN_H
#define CLI_MPI_JOIN_H

#include "../team.h"

/* Comes before the calls of team.h. Even if it fails, team_leave must follow. */
outcome team_join(int *argc, char ***argv);
/* Asks the ranks on this machine, all of which call it. */
seat find_seat(void);

#endif
