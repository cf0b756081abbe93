#include "entries.h"

const entry subscript_entries[] = {{0}};
