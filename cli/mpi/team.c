/* The ranks that mpirun started. A failure of MPI itself ends the job, as it does by default.
 *
 * Each rank holds its messages until the team next agrees. If any has failed, only the lowest that
 * did prints its own, and all leave with its outcome. */
#include "join.h"

#include <limits.h>
#include <mpi.h>
#include <stdlib.h>

enum { DATA_TAG, ALARM_TAG };
enum { PIECE_BYTES = 1 << 22 }; /* MPI counts in ints, so long messages go in pieces */

static struct {
    int rank, size;
    seat seat;
    bool is_under_way; /* it has agreed once, so others may be at long work */
    bool is_alarmed;   /* this rank has stopped because another failed */
    bool has_left;
    outcome verdict;
} team;

static struct {
    FILE *stream;
    char *text;
    size_t length, printed;
    char prefix[MPI_MAX_PROCESSOR_NAME + 32];
} held = {.prefix = "snug: "};

int team_rank(void) { return team.rank; }
int team_size(void) { return team.size; }
seat team_seat(void) { return team.seat; }

/* ---- Messages ------------------------------------------------------------------------------ */

static outcome hold_messages(void) {
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(host, &(int){0});
    if (!is_leader()) {
        snprintf(held.prefix, sizeof held.prefix, "snug: rank %d on %s: ", team.rank, host);
    }
    held.stream = open_memstream(&held.text, &held.length);
    redirect_messages(held.stream, held.prefix);
    return held.stream ? SUCCESS : FAIL("out of memory");
}

static void print_held_messages(void) {
    if (!held.stream || fflush(held.stream) != 0) return;
    fwrite(held.text + held.printed, 1, held.length - held.printed, stderr);
    held.printed = held.length;
}

static void stop_holding_messages(void) {
    redirect_messages(NULL, held.prefix);
    if (held.stream) fclose(held.stream);
    free(held.text);
}

/* ---- Agreeing ------------------------------------------------------------------------------ */

bool team_has_failed(void) {
    if (team.has_left || team.is_alarmed) return team.is_alarmed;
    int has_alarm;
    MPI_Iprobe(MPI_ANY_SOURCE, ALARM_TAG, MPI_COMM_WORLD, &has_alarm, MPI_STATUS_IGNORE);
    team.is_alarmed = has_alarm;
    return team.is_alarmed;
}

/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the requests are freed, not awaited */
static void raise_alarm(void) {
    for (int other = 0; other < team.size; other++) {
        MPI_Request sending;
        MPI_Isend(NULL, 0, MPI_BYTE, other, ALARM_TAG, MPI_COMM_WORLD, &sending);
        MPI_Request_free(&sending);
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

/* MPI cannot be left while messages are on their way. */
static void take_alarms(bool has_raised_one) {
    int alarms = has_raised_one;
    MPI_Allreduce(MPI_IN_PLACE, &alarms, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    while (alarms-- > 0) {
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, ALARM_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static outcome agree(outcome own) {
    if (team.verdict != SUCCESS) return team.verdict;
    const bool is_cause = own != SUCCESS && !team.is_alarmed;
    const bool raises_alarm = is_cause && team.is_under_way;
    if (raises_alarm) raise_alarm();
    struct {
        int rank, outcome;
    } lowest = {is_cause ? team.rank : INT_MAX, is_cause ? (int)own : SUCCESS};
    MPI_Allreduce(MPI_IN_PLACE, &lowest, 1, MPI_2INT, MPI_MINLOC, MPI_COMM_WORLD);
    team.verdict = (outcome)lowest.outcome;
    team.is_under_way = true;
    if (team.verdict == SUCCESS || lowest.rank == team.rank) print_held_messages();
    if (team.verdict != SUCCESS) take_alarms(raises_alarm);
    return team.verdict;
}

outcome team_agree(void) { return agree(SUCCESS); }

outcome team_join(int *argc, char ***argv) {
    MPI_Init_thread(argc, argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &team.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team.size);
    team.seat = find_seat();
    return hold_messages();
}

outcome team_leave(outcome own) {
    if (team.has_left) return own;
    const outcome verdict = agree(own);
    stop_holding_messages();
    team.has_left = true;
    MPI_Finalize();
    return verdict;
}

/* ---- Data ---------------------------------------------------------------------------------- */

static int piece_at(int64_t at, int64_t bytes) {
    return bytes - at < PIECE_BYTES ? (int)(bytes - at) : PIECE_BYTES;
}

outcome team_add(int64_t *values, int count) {
    TRY(team_agree());
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    return SUCCESS;
}

outcome team_broadcast(void *data, int64_t bytes) {
    TRY(team_agree());
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES) {
        MPI_Bcast((char *)data + at, piece_at(at, bytes), MPI_BYTE, 0, MPI_COMM_WORLD);
    }
    return SUCCESS;
}

void team_send(int to, const void *data, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES) {
        MPI_Send((const char *)data + at, piece_at(at, bytes), MPI_BYTE, to, DATA_TAG,
                 MPI_COMM_WORLD);
    }
}

void team_receive(int from, void *data, int64_t bytes) {
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES) {
        MPI_Recv((char *)data + at, piece_at(at, bytes), MPI_BYTE, from, DATA_TAG, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    }
}
