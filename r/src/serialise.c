#include "serialise.h"

void serialise_setup(DllInfo *library) { (void)library; }

void make_serialisable(SEXP address) { (void)address; }

node *restore_node(SEXP address) {
    (void)address;
    FAIL("this snug object has a dead pointer");
}
