#include "entries.h"

const entry scale_entries[] = {{0}};
