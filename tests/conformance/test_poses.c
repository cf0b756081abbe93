#include "harness.h"

const test_case pose_cases[] = {{0}};
