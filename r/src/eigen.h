/* The symmetric eigenproblem in two matrices of doubles, where base::eigen() holds over four. */
#ifndef SNUG_R_EIGEN_H
#define SNUG_R_EIGEN_H

#include "call.h"

/* The values, largest first, and the vectors of a square matrix of finite numbers. It reads the
 * lower triangle. */
SEXP symmetric_eigen(SEXP object);

#endif
