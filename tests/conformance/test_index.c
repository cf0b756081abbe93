#include "harness.h"

const test_case index_cases[] = {{0}};
