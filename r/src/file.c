#include "entries.h"

const entry file_entries[] = {{0}};
