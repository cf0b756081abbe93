/* Named lists, as C reads them. */
#ifndef SNUG_R_FIELDS_H
#define SNUG_R_FIELDS_H

#include "call.h"

#include <string.h>

/* NULL if there is no such element, or no list. */
static inline SEXP field(SEXP list, const char *name) {
    if (TYPEOF(list) != VECSXP) return R_NilValue;
    SEXP names = Rf_getAttrib(list, R_NamesSymbol);
    if (!Rf_isString(names) || Rf_xlength(names) != Rf_xlength(list)) return R_NilValue;
    for (R_xlen_t i = 0; i < Rf_xlength(list); i++)
        if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
    return R_NilValue;
}

#endif
