# Names and shapes. Base R checks each new attribute on a stand-in.

`names<-.snugArray` <- function(x, value) {
  if (!is.matrix(x)) {
    native("relabel", x, names(stand_in(length(x), names = as_base(value))))
  } else if (is.null(value)) {
    x
  } else {
    `names<-`(as_base(x), as_base(value))
  }
}

`dimnames<-.snugArray` <- function(x, value) {
  if (is.list(value)) value <- lapply(value, as_base)
  labels <- dimnames(stand_in(length(x), dim = dim(x), dimnames = value))
  if (is.matrix(x)) native("relabel", x, labels) else x
}

`dim<-.snugArray` <- function(x, value) {
  dim <- dim(stand_in(length(x), dim = as_base(value)))
  if (length(dim) %in% c(0L, 2L)) {
    native("reshape", x, dim)
  } else {
    `dim<-`(as_base(x), dim)
  }
}

`length<-.snugArray` <- function(x, value) {
  count <- length(x)
  if (!is_number_within(value, 1) || count == 0L) {
    return(`length<-`(as_base(x), as_base(value)))
  }
  value <- trunc(as_base(value))
  if (value == count) {
    return(x)
  }
  labels <- if (!is.null(names(x))) names(`length<-`(stand_in_for(x), value))
  if (value < count) {
    native("take", native("reshape", x, NULL), list(seq_len(value)), labels)
  } else {
    native("join", list(x, rep_len(NA, value - count)), 2L, 0L, labels)
  }
}

t.snugArray <- function(x) {
  labels <- x@labels
  native("transpose", x, if (is.matrix(x) || is.null(labels)) rev(labels) else list(NULL, labels))
}

aperm.snugArray <- function(a, perm = NULL, resize = TRUE, ...) {
  is_transpose <- is.matrix(a) && is.null(perm) && isTRUE(resize)
  if (is_transpose) without_other_attributes(t(a)) else aperm(as_base(a), perm, resize, ...)
}

setGeneric("drop")
setMethod("drop", "snugArray", function(x) if (any(dim(x) == 1L)) base::drop(as_base(x)) else x)

# ---- Parts and repeats ----

# nolint start: object_name_linter.
head.snugArray <- function(x, n = 6L, ...) {
  if (is.matrix(x)) utils::head.matrix(x, n, ...) else x[utils::head(seq_along(x), n, ...)]
}

tail.snugArray <- function(x, n = 6L, keepnums = is.matrix(x), ...) {
  if (is.matrix(x)) {
    return(utils::tail.matrix(x, n, keepnums = keepnums, ...))
  }
  if (keepnums) {
    return(utils::tail(as_base(x), n, keepnums = TRUE, ...))
  }
  count <- length(x)
  if (is_number_within(n, 1 - count, -1) && n == trunc(n)) {
    return(x[(1 - n):count])
  }
  x[utils::tail(seq_len(count), n, ...)]
}

rev.snugArray <- function(x) {
  count <- native("length", x)
  if (count > 0L) take_linear(x, count:1L) else x
}

rep.snugArray <- function(x, ...) {
  if (length(x) == 0L) through_base(rep, x, ...) else x[through_base(rep, seq_along(x), ...)]
}

# R CMD check would take rep.int.snugArray for a method of rep().
rep_int_snug <- function(x, times) unname(x[rep.int(seq_along(x), as_base(times))])

rep_len.snugArray <- function(x, length.out) {
  count <- as_base(length.out)
  if (is_number_within(count, 2) && length(x) > 0L && !is.matrix(x)) {
    native("recycle", x, count)
  } else {
    as_vector_from(x, rep_len(as.vector(x), count))
  }
}
# nolint end

# ---- Diagonals ----

diagonal_of <- function(x) {
  along <- seq_len(min(dim(x)))
  cbind(along, along, deparse.level = 0L)
}

setGeneric("diag")
setMethod("diag", "snugArray", function(x = 1, nrow, ncol, names = TRUE) {
  if (!is.matrix(x)) {
    sizes <- c(if (!missing(nrow)) list(nrow = nrow), if (!missing(ncol)) list(ncol = ncol))
    if (!missing(names)) sizes$names <- names
    return(pack_like(do.call(base::diag, c(list(as_base(x)), sizes)), x))
  }
  if (!missing(nrow) || !missing(ncol)) {
    stop("'nrow' or 'ncol' cannot be specified when 'x' is a matrix", call. = FALSE)
  }
  take_diagonal(x, names)
})

take_diagonal <- function(x, keeps_names) {
  values <- x[diagonal_of(x)]
  labels <- lapply(dimnames(x), `[`, seq_along(values))
  is_named <- keeps_names && length(values) > 0L && length(labels) > 0L
  if (is_named && identical(labels[[1L]], labels[[2L]])) names(values) <- labels[[1L]]
  values
}

setGeneric("diag<-")
set_method_for_either("diag<-", function(x, value) {
  if (!is_snug(x)) {
    return(base::`diag<-`(x, as_base(value)))
  }
  if (!is.matrix(x)) stop("only matrix diagonals can be replaced", call. = FALSE)
  if (!length(value) %in% c(1L, min(dim(x)))) {
    stop("replacement diagonal has wrong length", call. = FALSE)
  }
  if (length(x) > 0L) x[diagonal_of(x)] <- value
  x
})
