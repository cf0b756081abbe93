# The leading singular vectors and principal components, by products with the packed matrix.
#
# A block Krylov method with thick restarts finds the leading eigenvectors of t(x) %*% x, or of
# x %*% t(x) if that is smaller, which it applies as two products in f64 and never forms.

# Vectors with no pattern that data could share. They owe nothing to R's random numbers.
starting_vectors <- function(rows, columns) {
  matrix((sin(seq_len(rows * columns)) * 1e6) %% 1 - 0.5, rows)
}

# An orthonormal basis of what `block` adds to the orthonormal `basis`.
new_directions <- function(block, basis) {
  lengths <- sqrt(base::colSums(block^2))
  block <- block / rep(replace(lengths, lengths == 0, 1), each = nrow(block))
  for (least in c(1e-8, 0.5)) {
    if (ncol(block) == 0L) break
    parts <- svd(block - basis %*% base::crossprod(basis, block), nv = 0L)
    block <- parts$u[, parts$d > least, drop = FALSE]
  }
  block
}

# The `k` leading eigenvectors of the positive semidefinite matrix that `times` multiplies by.
leading_eigenvectors <- function(times, size, k, tol, max_iterations) {
  width <- min(size, max(k + 2L, 8L))
  basis <- images <- matrix(0, size, 0L)
  block <- new_directions(starting_vectors(size, width), basis)
  for (iteration in seq_len(max_iterations)) {
    basis <- cbind(basis, block)
    images <- cbind(images, times(block))
    ritz <- base::eigen(base::crossprod(basis, images), symmetric = TRUE)
    leading <- ritz$vectors[, seq_len(width), drop = FALSE]
    values <- ritz$values[seq_len(width)]
    vectors <- basis %*% leading
    residuals <- images %*% leading - vectors * rep(values, each = size)
    rounding <- 100 * .Machine$double.eps * values[1L]
    is_found <- sqrt(base::colSums(residuals^2)) <= tol * abs(values) + rounding
    if (all(is_found[seq_len(k)])) break
    block <- new_directions(residuals[, !is_found, drop = FALSE], basis)
    if (ncol(block) == 0L) break
    if (ncol(basis) >= max(5L * width, 96L)) {
      kept <- ritz$vectors[, seq_len(ncol(basis) %/% 2L)]
      basis <- basis %*% kept
      images <- images %*% kept
    }
  }
  if (!all(is_found[seq_len(k)]) && ncol(block) > 0L) {
    warning(
      "only ", sum(is_found[seq_len(k)]), " of ", k, " singular vectors converged in ",
      max_iterations, " iterations",
      call. = FALSE
    )
  }
  vectors[, seq_len(k), drop = FALSE]
}

snug_svd <- function(x, k, center = FALSE, scale = FALSE, tol = 1e-7, max_iterations = 500) {
  x <- as_columns(as_exact_snug(x))
  if (length(x) == 0L) stop("a dimension is zero", call. = FALSE)
  k <- positive_size(k, "k", Inf)
  if (k > min(dim(x))) {
    stop("'k' is ", k, ", but 'x' is only ", nrow(x), " x ", ncol(x), call. = FALSE)
  }
  if (!is.numeric(tol) || !isTRUE(tol >= 0)) stop("'tol' must be 0 or more", call. = FALSE)
  max_iterations <- positive_size(max_iterations, "max_iterations", .Machine$integer.max)
  x <- base::scale(x, center, scale)
  x@labels <- NULL
  is_wide <- nrow(x) < ncol(x)
  if (is_wide) x <- t(x)

  largest <- max(moment(x, "norm_max", 0L), .Machine$double.xmin)
  if (!is.finite(largest)) stop("infinite or missing values in 'x'", call. = FALSE)
  times <- function(block) {
    product("crossprod", x, product("%*%", x, block, TRUE) / largest, TRUE) / largest
  }
  short <- leading_eigenvectors(times, ncol(x), k, tol, max_iterations)
  parts <- svd(product("%*%", x, short, TRUE))
  sides <- list(parts$u, short %*% parts$v)
  if (is_wide) sides <- rev(sides)
  signs <- apply(sides[[2L]], 2L, function(vector) sign(vector[which.max(abs(vector))]))
  sides <- lapply(sides, function(side) side * rep(signs, each = nrow(side)))
  list(d = parts$d, u = sides[[1L]], v = sides[[2L]])
}

# nolint start: object_name_linter. The arguments are base R's.
prcomp.snugArray <- function(x, retx = TRUE, center = TRUE, scale. = FALSE, tol = NULL,
                             rank. = NULL, ...) {
  # nolint end
  chkDots(...)
  if (is.null(rank.) || length(x) == 0L) {
    return(through_base(stats::prcomp, as.matrix(x), retx, center, scale., tol, rank.))
  }
  stopifnot(length(rank.) == 1, is.finite(rank.), as.integer(rank.) > 0)
  x <- scale(x, center, scale.)
  used <- lapply(c(center = "scaled:center", scale = "scaled:scale"), function(name) {
    if (is.null(attr(x, name))) FALSE else attr(x, name)
  })
  if (0 %in% attr(x, "scaled:scale")) stop("cannot rescale a constant/zero column to unit variance")
  parts <- snug_svd(x, min(as.integer(rank.), dim(x)))
  kept <- if (is.null(tol)) seq_along(parts$d) else which(parts$d > parts$d[1L] * tol)
  labelled <- function(vectors, names) {
    structure(vectors[, kept, drop = FALSE], dimnames = list(names, sprintf("PC%d", kept)))
  }
  freedom <- max(1, nrow(x) - 1)
  result <- c(list(sdev = parts$d / sqrt(freedom), rotation = labelled(parts$v, colnames(x))), used)
  if (retx) result$x <- labelled(parts$u * rep(parts$d, each = nrow(x)), rownames(x))
  result$total_variance <- frobenius_norm(x)^2 / freedom
  structure(result, class = c("snugPrcomp", "prcomp"))
}

# The shares are of the whole variance, of which `sdev` holds only the leading part.
summary.snugPrcomp <- function(object, ...) {
  result <- NextMethod()
  shares <- object$sdev^2 / object$total_variance
  result$importance[2:3, ] <- round(rbind(shares, cumsum(shares)), 5)
  result
}
