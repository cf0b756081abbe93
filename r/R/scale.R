# scale(), which changes the mapping of narrow codes and is pending arithmetic on anything else.

# A reduction in f64 of the values less `centre`. `margin` is as in reduce().
moment <- function(x, reduction, margin = 2L, centre = NULL, na_rm = FALSE) {
  native("moment", x, reduction, margin, centre, na_rm)
}

# A sum of f64 values rounds. A second pass mends that, so that a constant is its own mean.
exact_means <- function(x, margin = 2L, na_rm = FALSE) {
  means <- moment(x, "mean", margin, na_rm = na_rm)
  if (native("compute_type", x) == "f32") {
    return(means)
  }
  rest <- moment(x, "mean", margin, means, na_rm)
  means + replace(rest, !is.finite(rest), 0)
}

# The root mean square of each column about its centre, over one less than its count of values.
column_spreads <- function(x, centre) {
  counts <- nrow(x) - if (native("may_be_na", x)) count_na(x, 2L) else 0
  moment(x, "norm2", 2L, centre, na_rm = TRUE) / sqrt(pmax(1, counts - 1))
}

as_exact_snug <- function(x) if (is_snug(x)) x else snug(x, "f64")

# A vector is one column.
as_columns <- function(x) {
  if (!is.null(dim(x))) {
    return(x)
  }
  column <- native("reshape", x, c(length(x), 1L))
  if (!is.null(names(x))) column@labels <- list(names(x), NULL)
  column
}

# A mapping rounds a code's two terms apart, so it loses the digits that cancel between them. They
# may be this many times their sum.
most_cancellation <- 32

# The scale and offset that take the codes of `x` to (x - centre) / divisor, or NULL if none can.
# `spreads` costs a pass, and is evaluated only if it must be.
scaled_mapping <- function(x, centre, divisor, spreads) {
  before <- native("column_mapping", x)
  if (is.null(before) || any(is.infinite(centre))) {
    return(NULL)
  }
  scale <- before$scale / divisor
  offset <- (before$offset - centre) / divisor
  reach <- (abs(before$offset) + abs(centre)) / most_cancellation
  is_nan <- is.na(centre) | is.na(divisor) | is.na(before$scale) | is.na(before$offset)
  if (native("mode", x) == "double" || !all(is_nan | (reach <= 1 & divisor != 0))) {
    is_flat <- spreads %in% 0
    if (!isTRUE(all(is_nan | is_flat | (reach <= spreads & divisor != 0)))) {
      return(NULL)
    }
    scale[is_flat] <- offset[is_flat] <- 0 / divisor[is_flat]
  }
  scale[is_nan] <- offset[is_nan] <- NaN
  sizes <- abs(c(scale, offset))
  if (!any(sizes > 1e30 | (sizes > 0 & sizes < 1e-30), na.rm = TRUE)) list(scale, offset)
}

# (x - centre) / divisor, for doubles that have one value for each column.
standardise <- function(x, centre, divisor, spreads = column_spreads(x, centre)) {
  mapping <- scaled_mapping(x, centre, divisor, spreads)
  if (is.null(mapping)) {
    return(native("sweep_columns", x, centre, divisor))
  }
  native("map_columns", x, mapping[[1L]], mapping[[2L]])
}

# One number for each column, or NULL for none. TRUE asks for `measured`.
column_argument <- function(value, name, x, measured) {
  value <- as_base(value)
  if (is.logical(value)) {
    return(if (value) stats::setNames(measured, colnames(x)))
  }
  if (!is.numeric(value)) value <- as.numeric(value)
  if (length(value) != ncol(x)) {
    stop("length of '", name, "' must equal the number of columns of 'x'", call. = FALSE)
  }
  value
}

scale.snugArray <- function(x, center = TRUE, scale = TRUE) {
  if (length(x) == 0L) {
    return(through_base(base::scale, x, center, scale))
  }
  x <- as_columns(x)
  center <- column_argument(center, "center", x, exact_means(x, na_rm = TRUE))
  centre <- if (is.null(center)) numeric(ncol(x)) else as.double(center)
  delayedAssign("spreads", column_spreads(x, centre))
  scale <- column_argument(scale, "scale", x, spreads)
  result <- if (!is.null(scale)) {
    standardise(x, centre, as.double(scale), spreads)
  } else if (is.integer(center)) {
    t(t(x) - as.vector(center))
  } else if (!is.null(center)) {
    standardise(x, centre, rep(1, ncol(x)), spreads)
  } else {
    x
  }
  if (!is.null(center)) attr(result, "scaled:center") <- center # nolint: object_name_linter.
  if (!is.null(scale)) attr(result, "scaled:scale") <- scale # nolint: object_name_linter.
  result
}
