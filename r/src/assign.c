#include "entries.h"

const entry assign_entries[] = {{0}};
