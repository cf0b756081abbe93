/* The radii of a search for the nearest rows. A back end may use them to work less, and whatever
 * it still finds beyond them is dropped here. */
#ifndef SNUG_SEARCH_RADII_H
#define SNUG_SEARCH_RADII_H

#include "core/search.h"

/* A key for each query, which the caller frees, even after a failure. */
snug_status snug_radii_as_keys(const snug_search *search, const snug_tensor *radii, double **keys);

/* Turns the neighbours that lie beyond the search's farthest keys into padding. */
snug_status snug_drop_beyond_radii(const snug_search *search, const snug_found *found);

#endif
