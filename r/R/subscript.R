# `[` and `[[`. A single element, an empty result and a vector out of a matrix are base objects.

`[.snugArray` <- function(x, i, j, ..., drop = TRUE) {
  subscripts <- nargs() - 1L - !missing(drop)
  if (subscripts <= 1L) {
    return(if (missing(i)) as_base(x) else take_linear(x, i))
  }
  if (subscripts > 2L || length(native("dim", x)) != 2L) {
    stop("incorrect number of dimensions", call. = FALSE)
  }
  take_from_matrix(x, i, j, !isFALSE(as.logical(drop)[1L]))
}

take_from_matrix <- function(x, i, j, drop) {
  given <- 2L - missing(i) - missing(j)
  element <- if (drop && given == 2L) native("take_if_plain", x, list(i, j))
  if (!is.null(element)) {
    return(element)
  }
  if (given == 0L && inherits(x, "gpuRcudaMatrix")) {
    return(as_base(x)[, , drop = drop])
  }
  rows <- if (!missing(i)) margin_positions(x, 1L, i)
  columns <- if (!missing(j)) margin_positions(x, 2L, j)
  take_margins(x, rows, columns, drop)
}

`[[.snugArray` <- function(x, ..., exact = TRUE) {
  element <- if (all(lengths(list(...)) == 1L)) native("take_if_plain", x, list(...))
  if (!is.null(element)) {
    return(element)
  }
  native("take_values", x, list(through_base(`[[`, stand_in_for(x), ..., exact = exact)))
}

`$.snugArray` <- function(x, name) stop("$ operator is invalid for atomic vectors", call. = FALSE)

# Any position will do in place of NA, since what it takes is then overwritten.
known_positions <- function(at) if (anyNA(at)) replace(at, is.na(at), 1L) else at

# The commonest subscripts of a vector without names, at the least cost. NULL for any other.
take_if_simple <- function(x, i) {
  result <- .External(C_native, "take_if_plain", x, list(i))
  if (!is.null(result) || !is.null(x@labels) || !is.null(.External(C_native, "dim", x))) {
    return(result)
  }
  count <- .External(C_native, "length", x)
  if (count <= short_length && length(i) <= short_length) {
    .External(C_native, "take_if_plain", x, list(seq_len(count)[as_base(i)]))
  }
}

take_linear <- function(x, i) {
  result <- take_if_simple(x, i)
  if (!is.null(result)) {
    return(result)
  }
  labels <- names(x)
  if (length(x) == 0L) {
    return(as_base(x)[as_base(i)])
  }
  at <- linear_positions(x, i)
  if (is_snug(at) && is.null(labels)) {
    return(take_masked(x, at))
  }
  if (!is.null(labels)) {
    at <- stand_in_for(x)[as_base(i)]
    labels <- names(at)
  }
  subscripts <- list(known_positions(at))
  if (is.matrix(x) || length(at) <= 1L) {
    result <- `names<-`(native("take_values", x, subscripts), labels)
  } else {
    result <- native("take", x, subscripts, labels)
  }
  if (anyNA(at)) result[is.na(at)] <- NA
  as_vector_from(x, result)
}

as_vector_from <- function(x, result) {
  if (length(result) > 1L && !is_snug(result)) vector_out_of(x, result) else result
}

take_masked <- function(x, mask) {
  if (anyNA(mask)) {
    unknown <- elementwise("is.na", list(mask))
    chosen <- elementwise("|", list(mask, unknown))
    result <- take_masked(x, chosen)
    gaps <- take_masked(native("reshape", unknown, NULL), chosen)
    result[if (is_snug(result)) gaps else which(gaps)] <- NA
    return(result)
  }
  if (is.matrix(x) || count_true(snug_compute(mask)) <= 1) {
    as_vector_from(x, native("take_values", x, list(mask)))
  } else {
    native("take", x, list(mask), NULL)
  }
}

part_dim <- function(x, rows, columns) {
  dim <- dim(x)
  if (!is.null(rows)) dim[1L] <- length(rows)
  if (!is.null(columns)) dim[2L] <- length(columns)
  dim
}

part_dimnames <- function(x, rows, columns) {
  labels <- x@labels
  if (!is.null(rows) && !is.null(labels)) labels[1L] <- list(labels[[1L]][rows])
  if (!is.null(columns) && !is.null(labels)) labels[2L] <- list(labels[[2L]][columns])
  labels
}

take_margins <- function(x, rows, columns, drop) {
  dim <- part_dim(x, rows, columns)
  labels <- part_dimnames(x, rows, columns)
  drops <- drop && any(dim == 1L)
  subscripts <- list(known_positions(rows), known_positions(columns))
  if (length(x) == 0L || any(dim == 0L)) {
    result <- array(zero_of(x), dim, labels)
  } else if (drops) {
    result <- native("take_values", x, subscripts)
    attributes(result) <- list(dim = dim, dimnames = labels)
  } else {
    result <- native("take", x, subscripts, labels)
  }
  if (anyNA(rows)) result[is.na(rows), ] <- NA
  if (anyNA(columns)) result[, is.na(columns)] <- NA
  if (drops) as_vector_from(x, base::drop(result)) else result
}

# ---- which() ----

setGeneric("which")
# nolint start: object_name_linter.
setMethod("which", "snugArray", function(x, arr.ind = FALSE, useNames = TRUE) {
  if (!is_mask(x)) stop("argument to 'which' is not logical", call. = FALSE)
  at <- if (native("length", x) > 0L) native("which", x) else integer()
  if (arr.ind && is.matrix(x)) {
    return(arrayInd(at, dim(x), dimnames(x), useNames = useNames))
  }
  if (!is.null(x@labels)) names(at) <- names(x)[at]
  at
})
# nolint end
