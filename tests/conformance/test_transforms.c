#include "harness.h"

const test_case transform_cases[] = {{0}};
