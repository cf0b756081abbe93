# Factorisations, by R's own LAPACK on the decoded matrix. det(), qr(), svd() and their kin decode
# their operand themselves.

f32_epsilon <- 2^-23

is_rounded_to_f32 <- function(x) {
  is_snug(x) && native("mode", x) == "double" && native("compute_type", x) == "f32"
}

# Whether rounding to f32 could make it singular, whatever the units of its rows and columns.
is_singular_in_f32 <- function(a) {
  a <- a / sqrt(base::rowSums(a^2))
  base::rcond(a / rep(sqrt(base::colSums(a^2)), each = nrow(a))) < f32_epsilon
}

solve.snugArray <- function(a, b, tol, ...) {
  operands <- c(list(a), if (!missing(b)) list(b))
  decoded <- lapply(operands, as_base)
  solution <- function(...) do.call(function(...) base::solve(...), c(decoded, list(...)))
  result <- if (!missing(tol)) {
    solution(tol = tol, ...)
  } else if (!is_rounded_to_f32(a)) {
    solution(...)
  } else {
    tryCatch(solution(tol = f32_epsilon / NROW(a), ...), error = function(condition) {
      doubtful <- solution(...)
      if (is_singular_in_f32(as.matrix(decoded[[1L]]))) {
        warning("the system is singular to the precision of f32", call. = FALSE)
      }
      doubtful
    })
  }
  do.call(matrix_out_of, c(list(result), operands))
}

# S3 would miss a snug object on the right of a base one.
setGeneric("solve")
setMethod("solve", c("ANY", "snugArray"), function(a, b, ...) solve.snugArray(a, b, ...))

determinant.snugArray <- function(x, logarithm = TRUE, ...) determinant(as_base(x), logarithm, ...)

chol.snugArray <- function(x, ...) matrix_out_of(chol(as_base(x), ...), x)

setGeneric("chol2inv")
setMethod("chol2inv", "snugArray", function(x, ...) {
  matrix_out_of(base::chol2inv(as_base(x), ...), x)
})

# These take the decomposition as it is, but would not decode the right-hand side.
set_decoding_method("qr.coef", "y")
set_decoding_method("qr.fitted", "y")
set_decoding_method("qr.qty", "y")
set_decoding_method("qr.qy", "y")
set_decoding_method("qr.resid", "y")

# The second method serves base objects too: the generic has no default for `norm`.
setGeneric("rcond")
setMethod("rcond", c("snugArray", "character"), function(x, norm, ...) {
  base::rcond(as_base(x), norm, ...)
})
setMethod("rcond", c("ANY", "missing"), function(x, norm, ...) rcond(x, "O", ...))

setGeneric("qr.solve")
setMethod("qr.solve", c(b = "snugArray"), function(a, b, tol = 1e-7) {
  base::qr.solve(a, as_base(b), tol)
})

# This serves base objects too: the generic's own default takes ncol(r) before `r` is a matrix.
setGeneric("backsolve")
setMethod("backsolve", c("ANY", "ANY"), function(r, x, k = ncol(r), upper.tri = TRUE,
                                                 transpose = FALSE, ...) {
  f <- function(...) {
    base::backsolve(r, as_base(x), ..., upper.tri = upper.tri, transpose = transpose)
  }
  matrix_out_of(if (missing(k)) f(...) else f(k, ...), r, x)
})

setGeneric("forwardsolve")
set_method_for_either("forwardsolve", function(l, x, k = ncol(l), upper.tri = FALSE,
                                               transpose = FALSE) {
  backsolve(l, x, if (missing(k)) NCOL(l) else k, upper.tri, transpose)
})

# all.equal() takes a tolerance as absolute for values below it. A power of two lifts them clear.
isSymmetric.snugMatrix <- function(object, ...) {
  if (nrow(object) != ncol(object)) {
    return(FALSE)
  }
  values <- as_base(object)
  is_lenient <- is_rounded_to_f32(object) && ...length() == 0L
  isSymmetric(values, ...) || (is_lenient && isSymmetric(values * 2^200, tol = 100 * f32_epsilon))
}

setGeneric("eigen")
setMethod("eigen", "snugMatrix", function(x, symmetric, only.values = FALSE, EISPACK = FALSE) {
  if (nrow(x) != ncol(x) || length(x) == 0L || has_gaps(x)) {
    return(base::eigen(as_base(x))) # for its error
  }
  x@labels <- NULL
  if (missing(symmetric)) symmetric <- all(x == t(x)) || isSymmetric(x)
  if (symmetric && !only.values) {
    return(structure(native("symmetric_eigen", x), class = "eigen"))
  }
  base::eigen(as_base(x), symmetric, only.values)
})
