# c(), cbind() and rbind(). Parts that snug does not take, such as text, send all to base R.

can_join <- function(parts) {
  is_plain <- function(x) {
    is_snug(x) || is.null(x) || (is_numbers(x) && !is.object(x) && length(dim(x)) %in% c(0L, 2L))
  }
  is_filled <- function(x) is_snug(x) && length(x) > 0L
  all(vapply(parts, is_plain, NA)) && any(vapply(parts, is_filled, NA))
}

# An empty part adds no value, but may widen the mode.
join <- function(parts, margin, across, labels) {
  is_empty <- vapply(parts, length, 0) == 0
  result <- native("join", parts[!is_empty], margin, across, labels)
  Reduce(assign_nothing, parts[is_empty], result)
}

# An S4 method could take c(0, x) too. But once c() has one, R evaluates any call that is joined
# to an S4 object, of whatever package.
c.snugArray <- function(..., recursive = FALSE, use.names = TRUE) { # nolint: object_name_linter.
  parts <- list(...)
  result <- if (is.null(names(parts))) native("join_if_plain", parts)
  if (!is.null(result)) {
    return(result)
  }
  if (!can_join(parts) || is.matrix(..1)) {
    options <- list(recursive = recursive, use.names = use.names)[c(recursive, !use.names)]
    values <- do.call(c, c(lapply(parts, as_base), options), quote = TRUE)
    return(if (is_numbers(values)) as_vector_from(..1, values) else values)
  }
  join(parts, 2L, 0L, if (use.names) joined_names(parts))
}

joined_names <- function(parts) {
  if (!is.null(names(parts)) || !all(vapply(parts, function(x) is.null(names(x)), NA))) {
    names(do.call(c, lapply(parts, function(x) stand_in(length(x), names = names(x)))))
  }
}

setGeneric("append")
set_method_for_either("append", function(x, values, after = length(x)) {
  after <- min(after, length(x))
  c.snugArray(x[seq_len(after)], values, x[seq.int(after + 1, length.out = length(x) - after)])
})

# nolint start: object_name_linter.
cbind.snugArray <- function(..., deparse.level = 1) {
  if (missing(deparse.level)) deparse.level <- callers_deparse_level(sys.parent(), base::cbind)
  bind(2L, tagged(list(...), substitute(list(...)), deparse.level))
}

rbind.snugArray <- function(..., deparse.level = 1) {
  if (missing(deparse.level)) deparse.level <- callers_deparse_level(sys.parent(), base::rbind)
  bind(1L, tagged(list(...), substitute(list(...)), deparse.level))
}
# nolint end

# Some versions of R do not pass it on to a method.
callers_deparse_level <- function(frame, generic) {
  if (frame > 0L && identical(sys.function(frame), generic)) sys.frame(frame)$deparse.level else 1
}

# Names each vector that has no tag after its expression, as base R does.
tagged <- function(parts, call, level) {
  tags <- if (is.null(names(parts))) character(length(parts)) else names(parts)
  for (i in seq_along(parts)) {
    if (!nzchar(tags[i]) && is.null(dim(parts[[i]]))) tags[i] <- tag_for(call[[i + 1L]], level)
  }
  stats::setNames(parts, tags)
}

tag_for <- function(code, level) {
  if (is.symbol(code) && isTRUE(level %in% 1:2)) {
    return(as.character(code))
  }
  text <- if (isTRUE(level == 2)) deparse(code, 500L, control = NULL, nlines = 1L) else ""
  if (nchar(text, "bytes") > 100L) paste0(substr(text, 1L, 100L), "...") else text
}

# `margin` is the one that grows: 1 for rows, 2 for columns.
bind <- function(margin, parts) {
  is_matrix <- vapply(parts, is.matrix, NA)
  counts <- vapply(parts, length, 0)
  if (!can_join(parts) || any(counts[is_matrix] == 0)) {
    f <- if (margin == 1L) base::rbind else base::cbind
    return(do.call(f, c(lapply(parts, as_base), deparse.level = 0L), quote = TRUE))
  }
  across <- length_across(margin, parts, is_matrix, counts)
  filled <- parts[counts > 0]
  labels <- list(labels_along(margin, filled), labels_across(margin, filled, across))
  if (margin == 2L) labels <- rev(labels)
  join(parts, margin, across, if (any(lengths(labels) > 0L)) labels)
}

length_across <- function(margin, parts, is_matrix, counts) {
  what <- if (margin == 1L) "columns" else "rows"
  sizes <- vapply(parts, function(x) if (is.matrix(x)) dim(x)[3L - margin] else NA_integer_, 0L)
  across <- if (any(is_matrix)) sizes[is_matrix][[1L]] else max(counts)
  if (across > .Machine$integer.max) stop("too many ", what, " for a matrix", call. = FALSE)
  wrong <- match(TRUE, sizes != across)
  if (!is.na(wrong)) {
    stop("number of ", what, " of matrices must match (see arg ", wrong, ")", call. = FALSE)
  }
  uneven <- match(TRUE, !is_matrix & across %% counts != 0)
  if (!is.na(uneven)) {
    warning(
      "number of ", what, " of result is not a multiple of vector length (arg ", uneven, ")",
      call. = FALSE
    )
  }
  across
}

labels_along <- function(margin, parts) {
  own <- Map(function(x, tag) {
    if (is.matrix(x)) dimnames(x)[[margin]] else if (nzchar(tag)) tag
  }, parts, names(parts))
  if (any(lengths(own) > 0L)) {
    blank <- function(x) character(if (is.matrix(x)) dim(x)[margin] else 1L)
    filled <- Map(function(x, given) if (is.null(given)) blank(x) else given, parts, own)
    unlist(filled, use.names = FALSE)
  }
}

# The first matrix that has any gives them, or else the first vector that is long enough.
labels_across <- function(margin, parts, across) {
  of_matrices <- lapply(Filter(is.matrix, parts), function(x) dimnames(x)[[3L - margin]])
  of_vectors <- lapply(Filter(Negate(is.matrix), parts), names)
  Find(function(labels) length(labels) == across, c(of_matrices, of_vectors))
}
