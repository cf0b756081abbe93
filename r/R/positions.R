# Turns R's subscripts into what C takes: positions from 1, NULL for all, or a snug logical mask.
# Base R decides what a subscript means, on a stand-in that holds each element's position.

# Past this length, a subscript that would make base R list most positions becomes a mask.
long_length <- 2^22
# Up to this length, listing them takes less time than any other step.
short_length <- 2^10

# It takes no memory: `attributes<-` leaves a compact sequence compact.
stand_in <- function(count, ...) `attributes<-`(seq_len(count), list(...))

stand_in_for <- function(x) {
  if (is.matrix(x)) {
    stand_in(length(x), dim = dim(x), dimnames = x@labels)
  } else {
    stand_in(length(x), names = x@labels)
  }
}

is_mask <- function(i) is_snug(i) && native("mode", i) == "logical"

is_number_within <- function(x, lowest, highest = 2^52) {
  is.numeric(x) && length(x) == 1L && isTRUE(x >= lowest & x <= highest)
}

# Along the rows (1) or the columns (2). An NA stays one.
margin_positions <- function(x, margin, i) {
  size <- dim(x)[margin]
  if (is_mask(i) && length(i) == size && !anyNA(i)) {
    return(native("which", i))
  }
  i <- as_base(i)
  if (native("are_positions", i, size)) {
    return(i)
  }
  labels <- if (!is.null(x@labels)) list(x@labels[[margin]], NULL)
  as.vector(stand_in(size, dim = c(size, 1L), dimnames = labels)[i, 1L])
}

# For x[i]. A position is NA where the subscript is NA or past the end.
linear_positions <- function(x, i) {
  count <- length(x)
  if (is_mask(i) && length(i) <= count && length(i) > 0L) {
    return(if (length(i) == count) i else native("recycle", i, count))
  }
  i <- as_base(i)
  if (native("are_positions", i, count)) {
    return(i)
  }
  compact <- if (count > long_length) compact_positions(x, i)
  if (is.null(compact)) as.vector(stand_in_for(x)[i]) else compact
}

# Of a short logical subscript, or of a few negative ones. NULL for any other.
compact_positions <- function(x, i) {
  count <- length(x)
  if (any(is.object(i), is.array(i), length(i) == 0L, length(i) > count / 2)) {
    return(NULL)
  }
  if (is.logical(i)) {
    recycled_mask(i, x)
  } else if (is.numeric(i) && all(is.finite(i) & i <= -1)) {
    all_but(sort(unique(trunc(-i[-i < count + 1]))), x)
  }
}

recycled_mask <- function(pattern, x) {
  native("recycle", snug(as.integer(pattern), "u2", snug_device(x), missing = TRUE), length(x)) > 0L
}

all_but <- function(left_out, x) {
  count <- length(x)
  leading <- sum(left_out == seq_along(left_out))
  trailing <- sum(rev(left_out) == count + 1 - seq_along(left_out))
  if (leading + trailing == length(left_out)) {
    return((leading + 1):(count - trailing))
  }
  mask <- recycled_mask(TRUE, x)
  mask[left_out] <- FALSE
  mask
}
