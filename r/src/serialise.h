/* Lets an external pointer carry its node through saveRDS(), save() and sockets. */
#ifndef SNUG_R_SERIALISE_H
#define SNUG_R_SERIALISE_H

#include "node.h"

#include <R_ext/Rdynload.h>

void serialise_setup(DllInfo *library);
/* Fills the protected field of a new address. */
void make_serialisable(SEXP address);
/* The node that an address held when it was saved. An error if that is lost. */
node *restore_node(SEXP address);

#endif
