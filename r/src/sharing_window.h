/* Blocks, and updates in place. An object that takes part in either has a window for its node. All
 * the windows on a buffer belong together, and every other node there is moved off before a write.
 */
#ifndef SNUG_R_SHARING_WINDOW_H
#define SNUG_R_SHARING_WINDOW_H

#include "call.h"

/* The subscripts are as place_in() takes them. */
SEXP block_of(SEXP object, SEXP subscripts, SEXP labels);
/* `box` is an environment whose `value` this takes away, so that R can collect it. */
SEXP update_in_place(SEXP object, SEXP box);

#endif
