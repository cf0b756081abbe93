#include "entries.h"

const entry bind_entries[] = {{0}};
