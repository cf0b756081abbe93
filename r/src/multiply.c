#include "entries.h"

const entry multiply_entries[] = {{0}};
