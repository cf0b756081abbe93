# `[<-` and `[[<-`, which leave every other object as it was.

`[<-.snugArray` <- function(x, i, j, ..., value) {
  subscripts <- nargs() - 2L
  if (subscripts > 2L) stop("incorrect number of subscripts", call. = FALSE)
  if (missing(value) && subscripts >= 0L) {
    # Map() and its kin pass the value last, with no name.
    return(switch(subscripts + 1L,
      `[<-.snugArray`(x, value = i),
      `[<-.snugArray`(x, i, value = j),
      `[<-.snugArray`(x, i, j, value = ..1)
    ))
  }
  if (subscripts == 2L) {
    return(assign_to_matrix(x, i, j, value))
  }
  if (missing(i)) {
    return(assign_linear(x, seq_along(x), plain_value(value), NULL))
  }
  result <- native("assign_if_plain", x, list(i), value)
  if (is.null(result)) assign_linear(x, i, plain_value(value)) else result
}

assign_to_matrix <- function(x, i, j, value) {
  result <- if (!missing(i) && !missing(j)) native("assign_if_plain", x, list(i, j), value)
  if (!is.null(result)) {
    return(result)
  }
  if (!is.matrix(x)) stop("incorrect number of subscripts on matrix", call. = FALSE)
  rows <- if (!missing(i)) margin_positions(x, 1L, i)
  columns <- if (!missing(j)) margin_positions(x, 2L, j)
  assign_margins(x, rows, columns, plain_value(value))
}

`[[<-.snugArray` <- function(x, ..., value) {
  if (missing(value) && ...length() > 1L) {
    arguments <- list(x, ...)
    names(arguments) <- c(character(...length()), "value")
    return(do.call(`[[<-.snugArray`, arguments, quote = TRUE))
  }
  at <- tryCatch(through_base(`[[`, stand_in_for(x), ...), error = function(e) NA)
  value <- plain_value(value)
  if (!is.na(at) && length(value) == 1L && is_numbers(value)) {
    return(native("assign", x, list(at), value))
  }
  assign_by_marks(x, value, function(marks, value) through_base(`[[<-`, marks, ..., value = value))
}

`$<-.snugArray` <- function(x, name, value) `[[<-`(as.list(x), name, value = value) # nolint

is_numbers <- function(x) is_snug(x) || typeof(x) %in% c("double", "integer", "logical")

# Base R assigns a factor's codes, and pays no heed to an array's shape.
plain_value <- function(value) {
  is_dressed <- !isS4(value) && (is.object(value) || is.array(value))
  if (is_dressed && is_numbers(value)) as.vector(unclass(value)) else value
}

# Assigning to no element can still change the mode.
assign_nothing <- function(x, value) {
  example <- c(zero_of(x), if (is_snug(value)) zero_of(value) else value[0L])
  native("widen_mode", x, example)
}

check_replacement <- function(count, value, has_na, complain) {
  if (has_na && length(value) > 1L) {
    stop("NAs are not allowed in subscripted assignments", call. = FALSE)
  }
  if (count > 0 && length(value) == 0L) stop("replacement has length zero", call. = FALSE)
  if (count > 0 && count %% length(value) != 0) {
    complain("number of items to replace is not a multiple of replacement length", call. = FALSE)
  }
}

may_lengthen <- function(x, i, at) {
  is_too_long <- (is.logical(i) || is_mask(i)) && length(i) > length(x)
  is_too_long || length(x) == 0L || (!is_snug(at) && anyNA(at))
}

assign_linear <- function(x, i, value, at = linear_positions(x, i)) {
  if (!is_numbers(value) || may_lengthen(x, i, at)) {
    assign <- function(marks, value) `[<-`(marks, as_base(i), value = value)
    return(assign_by_marks(x, value, assign))
  }
  if (length(value) != 1L) {
    count <- if (is.null(at)) length(x) else if (is_snug(at)) count_true(at) else length(at)
    has_na <- is_snug(at) && anyNA(at)
    check_replacement(count + has_na, value, has_na, warning)
  }
  if (length(value) == 0L) assign_nothing(x, value) else native("assign", x, list(at), value)
}

assign_margins <- function(x, rows, columns, value) {
  dim <- part_dim(x, rows, columns)
  if (!is_numbers(value)) {
    result <- as_base(x)
    all <- lapply(dim, seq_len)
    result[if (is.null(rows)) all[[1L]] else rows, if (is.null(columns)) all[[2L]] else columns] <-
      value
    return(result)
  }
  check_replacement(prod(dim), value, anyNA(rows) || anyNA(columns), stop)
  if (length(x) == 0L || any(dim == 0L)) {
    return(assign_nothing(x, value))
  }
  known <- function(at) if (anyNA(at)) at[!is.na(at)] else at
  native("assign", x, list(known(rows), known(columns)), value)
}

# The rare forms, such as those that lengthen `x`. Base R assigns the value's positions to zeros
# with the names of `x`, which shows where each goes, and what is left as a gap.
assign_by_marks <- function(x, value, assign) {
  if (!is_numbers(value)) {
    return(assign(as_base(x), value))
  }
  if (length(x) == 0L) {
    return(pack_like(assign(as_base(x), as_base(value)), x))
  }
  marks <- assign(`attributes<-`(integer(length(x)), attributes(stand_in_for(x))), seq_along(value))
  targets <- base::which(marks > 0L)
  if (length(marks) > length(x)) {
    filler <- rep_len(x[[1L]], length(marks) - length(x))
    x <- native("join", list(x, filler), 2L, 0L, names(marks))
  }
  if (anyNA(marks)) x <- native("assign", x, list(base::which(is.na(marks))), NA)
  if (length(targets) == 0L) {
    return(assign_nothing(x, value))
  }
  native("assign", x, list(targets), value[marks[targets]])
}
