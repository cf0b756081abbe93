# apply() and sweep().

slab_length <- 2^18

has_margin <- function(x, margin) {
  is.matrix(x) && length(x) > 0L && is.numeric(margin) && isTRUE(margin %in% 1:2)
}

# Gives row or column `k` as a base vector, and decodes a slab of them at a time.
slice_reader <- function(x, margin) {
  size <- dim(x)[margin]
  width <- max(1, slab_length %/% dim(x)[3L - margin])
  labels <- dimnames(x)[[3L - margin]]
  slab <- NULL
  function(k) {
    offset <- (k - 1) %% width
    if (offset == 0) {
      at <- k:min(k + width - 1, size)
      subscripts <- if (margin == 1L) list(at, NULL) else list(NULL, at)
      values <- native("take_values", x, subscripts)
      dim(values) <- replace(dim(x), margin, length(at))
      slab <<- if (margin == 1L) t(values) else values
    }
    `names<-`(slab[, offset + 1], labels)
  }
}

# nolint start: object_name_linter.
setGeneric("apply")

# Base R shapes the result, as it goes over a stand-in that has one element for each slice.
setMethod("apply", "snugArray", function(X, MARGIN, FUN, ..., simplify = TRUE) {
  FUN <- match.fun(FUN)
  if (!has_margin(X, MARGIN) || !is.null(names(dimnames(X)))) {
    return(base::apply(as_base(X), MARGIN, FUN, ..., simplify = simplify))
  }
  X <- native("relabel", X, X@labels) # so that FUN cannot update it in place
  read <- slice_reader(X, MARGIN)
  slices <- matrix(seq_len(dim(X)[MARGIN]), 1L, dimnames = list(NULL, dimnames(X)[[MARGIN]]))
  if (is.null(dimnames(X))) dimnames(slices) <- NULL
  base::apply(slices, 2L, function(k) {
    slice <- read(k)
    as_base(forceAndCall(1L, FUN, slice, ...))
  }, simplify = simplify)
})

setGeneric("sweep")

setMethod("sweep", "snugArray", function(x, MARGIN, STATS, FUN = "-", check.margin = TRUE, ...) {
  FUN <- match.fun(FUN)
  is_usual <- has_margin(x, MARGIN) && is_numbers(STATS) && is.null(dim(STATS)) &&
    length(STATS) %in% c(1L, dim(x)[MARGIN])
  if (!is_usual || !is_elementwise(FUN)) {
    return(base::sweep(as_base(x), MARGIN, as_base(STATS), FUN, check.margin, ...))
  }
  STATS <- unname(plain_value(STATS))
  if (MARGIN == 1L) FUN(x, STATS, ...) else t(FUN(t(x), STATS, ...))
})
# nolint end

# Whether it recycles a vector down a snug matrix's columns, and looks at one pair at a time.
is_elementwise <- function(f) {
  operators <- c("+", "-", "*", "/", "^", "%%", "%/%", "==", "!=", "<", "<=", ">", ">=", "&", "|")
  known <- c(mget(operators, baseenv()), pmin, pmax, atan2)
  any(vapply(known, identical, NA, f))
}
