/* Geometry in batches. Include snug/snug.h for these. */
#ifndef SNUG_API_TRANSFORM_H
#define SNUG_API_TRANSFORM_H

#endif
