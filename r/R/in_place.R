# The two ways to share memory on purpose.

snug_block <- function(x, rows = NULL, columns = NULL) {
  if (!is_snug(x)) stop("'x' must be a snug vector or matrix", call. = FALSE)
  if (is.matrix(x)) {
    if (!is.null(rows)) rows <- margin_positions(x, 1L, rows)
    if (!is.null(columns)) columns <- margin_positions(x, 2L, columns)
    subscripts <- list(rows, columns)
    labels <- part_dimnames(x, rows, columns)
  } else {
    if (!is.null(columns)) stop("a vector has no columns", call. = FALSE)
    if (!is.null(rows)) rows <- linear_positions(x, as_base(rows))
    if (is_snug(rows)) rows <- native("which", rows)
    subscripts <- list(rows)
    labels <- if (is.null(rows)) names(x) else names(x)[rows]
  }
  native("block", x, subscripts, labels)
}

# A promise would keep a pending value alive, and with it the old values of `x`, which would then
# need a copy. So the argument is evaluated here, unless it came from further up through `...`.
snug_update <- function(x, value) {
  if (!is_snug(x)) stop("'x' must be a snug vector or matrix", call. = FALSE)
  is_forwarded <- any(vapply(as.list(sys.call()), identical, NA, quote(...)))
  box <- new.env(parent = emptyenv())
  box$value <- plain_value(
    if (is_forwarded || missing(value)) value else eval(substitute(value), parent.frame())
  )
  check_update(x, box)
  invisible(if (length(x) > 0L) native("update", x, box) else x)
}

check_update <- function(x, box) {
  if (!is_numbers(box$value)) stop("'value' must hold numbers or logical values", call. = FALSE)
  if (is.matrix(x) && is.matrix(box$value) && any(dim(x) != dim(box$value))) {
    stop("non-conformable arrays", call. = FALSE)
  }
  check_replacement(length(x), box$value, FALSE, stop)
}
