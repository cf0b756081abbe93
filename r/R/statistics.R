# Variances, correlations, distances and norms. Their results are base objects.

# ---- Variances ----

# Of all the values.
variance <- function(x, na_rm) {
  count <- length(x) - if (na_rm && native("may_be_na", x)) count_true(is.na(x)) else 0
  if (count < 2 || (!na_rm && anyNA(x))) {
    return(NA_real_)
  }
  centre <- exact_means(x, 0L, na_rm)
  if (is.finite(centre)) moment(x, "norm2", 0L, centre, na_rm)^2 / (count - 1) else NaN
}

# A matrix's columns about their means with unit length, and the lengths that they had.
unit_columns <- function(x) {
  x <- as_columns(x)
  means <- exact_means(x)
  lengths <- moment(x, "norm2", 2L, means)
  divisor <- replace(lengths, lengths %in% 0, 1)
  list(x = standardise(x, means, divisor, lengths / sqrt(nrow(x))), lengths = lengths)
}

# The correlations or else the covariances, by one product. A NULL `y` is `x` again. A column
# without a spread has no correlation with itself only if it is taken `pairwise`, as in base R.
pearson <- function(x, y, correlate, pairwise = FALSE) {
  a <- unit_columns(x)
  b <- if (is.null(y)) a else unit_columns(y)
  result <- as.matrix(pmax(pmin(crossprod(a$x, b$x), 1), -1))
  if (correlate && 0 %in% c(a$lengths, b$lengths)) {
    result[a$lengths %in% 0, ] <- NA
    result[, b$lengths %in% 0] <- NA
    warning("the standard deviation is zero", call. = FALSE)
  }
  diagonal <- if (is.null(y)) which(!pairwise | a$lengths > 0)
  result[cbind(diagonal, diagonal)] <- 1
  if (!correlate) result <- result * tcrossprod(a$lengths, b$lengths / (NROW(x) - 1))
  if (is.matrix(x) || is.matrix(y)) matrix_out_of(result, x, y) else result[[1L]]
}

is_complete <- function(x) if (is.null(x)) TRUE else count_na(as_columns(x), 1L) == 0

observations <- function(x, rows) if (is.matrix(x)) x[rows, , drop = FALSE] else x[rows]

has_observations <- function(x) {
  is_numbers <- is_snug(x) || (!is.object(x) && (is.numeric(x) || is.logical(x)))
  is_numbers && length(dim(x)) %in% c(0L, 2L) && NROW(x) > 1L && NCOL(x) > 0L
}

can_associate <- function(x, y) {
  is_pair <- if (is.null(y)) is.matrix(x) else has_observations(y) && NROW(y) == NROW(x)
  is_pair && has_observations(x)
}

# NULL where base R must do the work, or give the error.
association <- function(x, y, use, method, correlate) {
  uses <- c("everything", "complete.obs", "na.or.complete", "all.obs", "pairwise.complete.obs")
  use <- pmatch(use, uses)
  if (!all(method == "pearson", isTRUE(use > 0L), can_associate(x, y))) {
    return(NULL)
  }
  x <- as_exact_snug(x)
  if (!is.null(y)) y <- as_exact_snug(y)
  rows <- if (use == 1L) TRUE else is_complete(x) & is_complete(y)
  if (all(rows)) {
    pearson(x, y, correlate, pairwise = use == 5L)
  } else if (use %in% 2:3 && sum(rows) > 1L) {
    pearson(observations(x, rows), observations(y, rows), correlate)
  }
}

association_method <- function(f, correlate) {
  function(x, y = NULL, use = "everything", method = c("pearson", "kendall", "spearman")) {
    method <- match.arg(method)
    result <- association(x, y, use, method, correlate)
    if (is.null(result)) through_base(f, x, y, use, method) else result
  }
}

setGeneric("cov")
setGeneric("cor")
setGeneric("var")
setGeneric("sd")
set_method_for_either("cov", association_method(function(...) stats::cov(...), FALSE))
set_method_for_either("cor", association_method(function(...) stats::cor(...), TRUE))

set_method_for_either("var", function(x, y = NULL, na.rm = FALSE, use) {
  if (missing(use)) use <- if (na.rm) "na.or.complete" else "everything"
  if (is.null(y) && !is.matrix(x) && isTRUE(use %in% c("everything", "na.or.complete"))) {
    return(variance(x, use != "everything"))
  }
  result <- association(x, y, use, "pearson", FALSE)
  if (is.null(result)) through_base(stats::var, x, y, use = use) else result
})

setMethod("sd", "snugArray", function(x, na.rm = FALSE) {
  sqrt(variance(x, if (na.rm) TRUE else FALSE))
})

# ---- Distances ----

# By the names that dist() gives them.
distance_metrics <- c(euclidean = "l2", manhattan = "l1")

metric_name <- function(metric) {
  if (isTRUE(metric %in% names(distance_metrics))) distance_metrics[[metric]] else metric
}

has_gaps <- function(x) native("may_be_na", x) && !is.finite(moment(x, "norm_max", 0L))

setGeneric("dist")
setMethod("dist", "snugArray", function(x, method = "euclidean", diag = FALSE, upper = FALSE,
                                        p = 2) {
  x <- as_columns(x)
  result <- stats::dist(matrix(0), method, diag, upper, p)
  metric <- distance_metrics[attr(result, "method")]
  if (is.na(metric) || length(x) == 0L) {
    result <- stats::dist(as_base(x), method, diag, upper, p)
  } else {
    about <- c(list(Size = nrow(x), Labels = rownames(x)), attributes(result)[-1L])
    result <- native("distances_within", x, metric, has_gaps(x))
    attributes(result) <- about
  }
  attr(result, "call") <- match.call()
  result
})

snug_dist <- function(x, y = x, metric = "l2") {
  metric <- metric_name(metric)
  if (!isTRUE(metric %in% c("l2", "sqeuclidean", "l1"))) {
    stop("'metric' must be \"l2\", \"sqeuclidean\" or \"l1\"", call. = FALSE)
  }
  rows <- lapply(list(x, y), function(each) as_columns(as_exact_snug(each)))
  columns <- vapply(rows, ncol, 0L)
  if (columns[1L] != columns[2L] || columns[1L] == 0L) {
    stop(
      "'x' and 'y' must have the same number of columns, one at least, but they have ",
      columns[1L], " and ", columns[2L],
      call. = FALSE
    )
  }
  result <- if (all(lengths(rows) > 0L)) {
    native("distances_between", rows[[1L]], rows[[2L]], metric, any(vapply(rows, has_gaps, NA)))
  } else {
    matrix(0, nrow(rows[[1L]]), nrow(rows[[2L]]))
  }
  labels <- lapply(rows, rownames)
  if (any(lengths(labels) > 0L)) dimnames(result) <- labels
  matrix_out_of(result, x, y)
}

# ---- Norms ----

# Up to this many values, LAPACK finds a singular value sooner than products do.
few_values <- 1e5

# The squares of f64 values can overflow or vanish, so then they are rescaled.
frobenius_norm <- function(x) {
  norm <- moment(x, "norm2", 0L)
  unit <- if (isTRUE(abs(log10(norm)) > 150)) moment(x, "norm_max", 0L) else 0
  if (unit %in% c(0, Inf)) norm else unit * moment(x / unit, "norm2", 0L)
}

matrix_norm <- function(x, type = "O", ...) {
  if (!is.matrix(x) || length(x) == 0L || (identical(type, "2") && length(x) <= few_values)) {
    return(base::norm(as_base(x), type))
  }
  if (identical(type, "2")) {
    return(if (anyNA(x)) NA_real_ else snug_svd(x, 1L)$d)
  }
  base::norm(matrix(0), type) # checks the type
  switch(EXPR = toupper(substr(type[1L], 1L, 1L)),
    I = max(moment(x, "norm1", 1L)),
    M = moment(x, "norm_max", 0L),
    E = ,
    "F" = frobenius_norm(x),
    max(moment(x, "norm1", 2L))
  )
}

setGeneric("norm")
setMethod("norm", c("snugArray", "ANY"), function(x, type, ...) matrix_norm(x, type))
setMethod("norm", c("snugArray", "missing"), function(x, type, ...) matrix_norm(x))
