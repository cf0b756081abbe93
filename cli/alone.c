/* A team of one, which has nobody to wait for or to write to. */
#include "team.h"

int team_rank(void) { return 0; }
int team_size(void) { return 1; }
seat team_seat(void) { return (seat){.sharers = 1}; }

outcome team_agree(void) { return SUCCESS; }
outcome team_leave(outcome own) { return own; }
bool team_has_failed(void) { return false; }

outcome team_add(int64_t *values, int count) {
    (void)values, (void)count;
    return SUCCESS;
}

outcome team_broadcast(void *data, int64_t bytes) {
    (void)data, (void)bytes;
    return SUCCESS;
}

void team_send(int to, const void *data, int64_t bytes) { (void)to, (void)data, (void)bytes; }
void team_receive(int from, void *data, int64_t bytes) { (void)from, (void)data, (void)bytes; }
