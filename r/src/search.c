#include "entries.h"

const entry search_entries[] = {{0}};
