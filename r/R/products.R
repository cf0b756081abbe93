# Matrix products. src/multiply.c has the rules.

is_gpurcuda <- function(x) native("is_gpurcuda", x)

# A base matrix that was computed from `...` stays one, unless an operand is of gpuRcuda's classes.
matrix_out_of <- function(values, ...) {
  force(values) # so that its error is not reported as one in choosing a method
  like <- Find(is_gpurcuda, list(...))
  is_plain <- all(names(attributes(values)) %in% c("dim", "dimnames", "names"))
  if (is.null(like) || !is.double(values) || !is_plain) values else pack_like(values, like)
}

# With `in_base`, the result is a base matrix, and a base operand is not rounded.
product <- function(name, x, y, in_base = FALSE) {
  if (is.null(y) && name != "%*%") y <- x
  result <- .External(C_native, "multiply", name, x, y, in_base)
  if (is.null(result)) through_base(get(name, baseenv()), x, y) else result
}

set_method_for_either("%*%", function(x, y) product("%*%", x, y))

# These two are primitive, and so already generic, from R 4.4.
if (!is.primitive(crossprod)) setGeneric("crossprod")
if (!is.primitive(tcrossprod)) setGeneric("tcrossprod")
set_method_for_either("crossprod", function(x, y = NULL, ...) product("crossprod", x, y))
set_method_for_either("tcrossprod", function(x, y = NULL, ...) product("tcrossprod", x, y))

is_bare_vector <- function(x) is.null(dim(x)) && (is_snug(x) || !is.object(x))

outer_product <- function(X, Y, FUN = "*", ...) {
  if (!all(identical(FUN, "*"), ...length() == 0L, is_bare_vector(X), is_bare_vector(Y))) {
    return(matrix_out_of(base::outer(as_base(X), as_base(Y), FUN, ...), X, Y))
  }
  result <- product("tcrossprod", X, Y)
  if (!is.null(names(X)) || !is.null(names(Y))) dimnames(result) <- list(names(X), names(Y))
  result
}

setGeneric("outer")
setGeneric("%o%")
set_method_for_either("outer", outer_product)
set_method_for_either("%o%", function(X, Y) outer_product(X, Y))
