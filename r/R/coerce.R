# Back to base R, and what an object says of itself.

is_snug <- function(x) isS4(x) && .External(C_native, "is_snug", x)

any_snug <- function(...) {
  for (x in list(...)) {
    if (is_snug(x)) return(TRUE)
  }
  FALSE
}

# Those that the decoded object has: its shape, its labels, and any such as scale() leaves.
base_attributes <- function(x) {
  dim <- .External(C_native, "dim", x)
  labels <- if (is.null(x@labels)) {
    NULL
  } else if (is.null(dim)) {
    list(names = x@labels)
  } else {
    list(dimnames = x@labels)
  }
  c(if (!is.null(dim)) list(dim = dim), labels, other_attributes(x))
}

own_attributes <- c("address", "labels", "class")

other_attributes <- function(x) {
  all <- attributes(x)
  if (length(all) > length(own_attributes)) all[!names(all) %in% own_attributes]
}

without_other_attributes <- function(x) {
  for (name in names(other_attributes(x))) attr(x, name) <- NULL
  x
}

# The decoded object. Anything else is left as it is.
as_base <- function(x) {
  if (!is_snug(x)) {
    return(x)
  }
  values <- .External(C_native, "values", x)
  attributes(values) <- base_attributes(x)
  values
}

# Calls a function on the decoded arguments.
through_base <- function(f, ...) do.call(f, lapply(list(...), as_base), quote = TRUE)

# A zero of the mode that `x` decodes to.
zero_of <- function(x) vector(native("mode", x), 1L)

# Base values as a snug object in the compute type, on the device and in the family of `like`.
pack_like <- function(values, like) {
  type <- switch(
    base::typeof(values),
    logical = "bool",
    integer = "i32",
    native("compute_type", like)
  )
  native("rewrap", snug(values, type, snug_device(like)), like)
}

# A vector that comes out of a matrix is a base one, unless the matrix is of gpuRcuda's classes.
vector_out_of <- function(x, values) {
  if (inherits(x, "gpuRcudaMatrix")) pack_like(values, x) else values
}

length.snugArray <- function(x) .External(C_native, "length", x)
dim.snugArray <- function(x) .External(C_native, "dim", x)
names.snugArray <- function(x) if (!is.null(x@labels) && is.null(dim(x))) x@labels
dimnames.snugMatrix <- function(x) x@labels

is.numeric.snugArray <- function(x) native("mode", x) != "logical"
is.matrix.snugMatrix <- function(x) TRUE
is.array.snugMatrix <- function(x) TRUE

as.vector.snugArray <- function(x, mode = "any") {
  if (mode %in% c("list", "expression")) {
    as.vector(as_base(x), mode)
  } else {
    as.vector(native("values", x), mode)
  }
}
as.double.snugArray <- function(x, ...) as.double(native("values", x))
as.integer.snugArray <- function(x, ...) as.integer(native("values", x))
as.logical.snugArray <- function(x, ...) as.logical(native("values", x))
as.complex.snugArray <- function(x, ...) as.complex(native("values", x))
as.raw.snugArray <- function(x) as.raw(native("values", x))
as.character.snugArray <- function(x, ...) as.character(native("values", x))
as.list.snugArray <- function(x, ...) as.list(as_base(x), ...)
as.matrix.snugArray <- function(x, ...) as.matrix(as_base(x), ...)
as.array.snugArray <- function(x, ...) as.array(as_base(x), ...)

as.data.frame.snugArray <- function(
  x,
  row.names = NULL,
  optional = FALSE,
  ...,
  nm = deparse1(substitute(x))
) {
  as.data.frame(as_base(x), row.names, optional, ..., nm = nm)
}

# Base R's ifelse() gives its result the attributes of this.
setAs("snugArray", "logical", function(from) `storage.mode<-`(as_base(from), "logical"))
setAs("snugArray", "integer", function(from) as.integer(from))
setAs("snugArray", "numeric", function(from) as.double(from))
setAs("snugArray", "vector", function(from) as.vector(from))
setAs("snugArray", "matrix", function(from) as.matrix(from))

setGeneric("typeof")
setMethod("typeof", "snugArray", function(x) native("mode", x))
