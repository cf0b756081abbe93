# Summaries. Each is one pass, and gives a base value.

# `margin` is 1 for a value for each row, 2 for each column, and 0 for one in all.
reduce <- function(x, reduction, margin = 0L, na.rm = FALSE) {
  values <- native("reduce", x, reduction, margin, na.rm)
  if (anyNA(values) && !na.rm && length(x) > 0L && native("mode", x) == "double") {
    # NA outranks NaN, but arithmetic does not keep the two apart.
    is_na <- elementwise(">", list(elementwise("is.na", list(x)), elementwise("is.nan", list(x))))
    values[native("reduce", is_na, "count", margin, FALSE) > 0] <- NA
  }
  values
}

# For each row or column. is.na() would give a base value for an object of one element.
count_na <- function(x, margin) reduce(elementwise("is.na", list(x)), "count", margin)

count_true <- function(x) if (is_snug(x)) reduce(x, "count", na.rm = TRUE) else sum(x, na.rm = TRUE)

anyNA.snugArray <- function(x, recursive = FALSE) native("may_be_na", x) && count_true(is.na(x)) > 0

# A few base values whose summary is that of `x`.
summary_values <- function(x, name, na.rm) {
  if (!is_snug(x) || native("length", x) == 0L) {
    return(as_base(x))
  }
  mode <- native("mode", x)
  switch(name,
    sum = spelt_out(whole_sum(reduce(x, "sum", na.rm = na.rm), mode), na.rm, c(Inf, -Inf)),
    prod = spelt_out(reduce(x, "product", na.rm = na.rm), na.rm, c(Inf, 0)),
    any = ,
    all = as.vector(truth_values(x), mode),
    range = as.vector(c(reduce(x, "min", 0L, na.rm), reduce(x, "max", 0L, na.rm)), mode),
    as.vector(reduce(x, name, 0L, na.rm), mode)
  )
}

# A NaN that the arithmetic itself made must not be removed, so it is given as values that make one.
spelt_out <- function(value, na.rm, makers) if (na.rm && is.nan(value)) makers else value

whole_sum <- function(total, mode) {
  if (mode == "double" || isTRUE(abs(total) > .Machine$integer.max)) total else as.integer(total)
}

# Which of TRUE, NA and FALSE occur.
truth_values <- function(x) {
  true <- count_true(x)
  unknown <- if (native("may_be_na", x)) count_true(is.na(x)) else 0
  c(TRUE, NA, FALSE)[c(true, unknown, length(x) - true - unknown) > 0]
}

# As base R's summaries read `na.rm`.
skips_na <- function(na.rm) !isFALSE(as.logical(na.rm)[1L])

Summary.snugArray <- function(..., na.rm = FALSE) {
  name <- .Generic
  value <- if (...length() == 1L) .External(C_native, "summarise_if_plain", ..1, name, na.rm)
  if (!is.null(value)) {
    return(value)
  }
  values <- lapply(list(...), summary_values, name, skips_na(na.rm))
  do.call(baseenv()[[name]], c(values, list(na.rm = na.rm)))
}

# R tries S4 methods if one of the first two arguments is an object, so max(0, x) comes here.
summary_after_base <- function(x, ..., na.rm = FALSE) {
  f <- baseenv()[[.Generic]]
  if (is.object(x)) {
    withCallingHandlers(callNextMethod(), error = stop_in_base_words) # S4 takes factors for numbers
  } else if (any_snug(...)) {
    f(snug(logical(0), "bool"), x, ..., na.rm = na.rm)
  } else {
    f(NULL, NULL, x, ..., na.rm = na.rm) # which R does not dispatch again
  }
}

stop_in_base_words <- function(error) {
  stop(sub("^[^:]*'primitive'[^:]*: ", "", trimws(conditionMessage(error))), call. = FALSE)
}

setMethod("Summary", "numeric", summary_after_base)
setMethod("Summary", "logical", summary_after_base)

range.snugArray <- function(..., na.rm = FALSE, finite = FALSE) {
  values <- lapply(list(...), function(x) {
    if (finite && is_snug(x)) {
      x <- ifelse(is.finite(x), x, NA)
    }
    summary_values(x, "range", skips_na(na.rm) || finite)
  })
  do.call(range, c(values, list(na.rm = na.rm, finite = finite)))
}

mean.snugArray <- function(x, trim = 0, na.rm = FALSE, ...) {
  if (!identical(trim, 0)) {
    return(mean(as_base(x), trim, na.rm, ...))
  }
  reduce(x, "mean", na.rm = isTRUE(na.rm))
}

setGeneric("which.min")
setGeneric("which.max")
setMethod("which.min", "snugArray", function(x) position_of(x, "argmin"))
setMethod("which.max", "snugArray", function(x) position_of(x, "argmax"))

position_of <- function(x, reduction) {
  position <- if (length(x) > 0L) reduce(x, reduction, na.rm = TRUE) + 1 else 0
  position <- position[position > 0]
  if (length(x) <= .Machine$integer.max) {
    position <- as.integer(position)
  }
  if (length(position) > 0L) {
    names(position) <- names(x)[position]
  }
  position
}

# ---- Rows and columns ----

margin_values <- function(x, reduction, margin, na.rm, dims) {
  if (!isTRUE(dims == 1)) {
    stop("invalid 'dims'", call. = FALSE)
  }
  values <- reduce(x, reduction, margin, na.rm)
  names(values) <- dimnames(x)[[margin]]
  if (inherits(x, "gpuRcudaMatrix") && reduction == "sum") {
    storage.mode(values) <- native("mode", x)
  }
  vector_out_of(x, values)
}

setGeneric("rowSums")
setGeneric("colSums")
setGeneric("rowMeans")
setGeneric("colMeans")
setMethod("rowSums", "snugMatrix", function(x, na.rm = FALSE, dims = 1, ...) {
  margin_values(x, "sum", 1L, na.rm, dims)
})
setMethod("colSums", "snugMatrix", function(x, na.rm = FALSE, dims = 1, ...) {
  margin_values(x, "sum", 2L, na.rm, dims)
})
setMethod("rowMeans", "snugMatrix", function(x, na.rm = FALSE, dims = 1, ...) {
  margin_values(x, "mean", 1L, na.rm, dims)
})
setMethod("colMeans", "snugMatrix", function(x, na.rm = FALSE, dims = 1, ...) {
  margin_values(x, "mean", 2L, na.rm, dims)
})
