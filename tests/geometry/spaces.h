/* The spaces of tests/python/test_spaces.py and of spaces.c. */
#include "snug/record.h"

SNUG_SPACE(object);
SNUG_SPACE(world);
SNUG_SPACE(eye);
SNUG_SPACE_PAIR(object, world);
SNUG_SPACE_PAIR(world, eye);
SNUG_SPACE_PAIR(object, eye);
SNUG_SPACE_PATH(object, world, eye);
SNUG_SPACE_FIELDS(object);
SNUG_SPACE_FIELDS(world);
SNUG_SPACE_PAIR_FIELDS(world, eye);
