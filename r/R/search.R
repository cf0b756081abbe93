# Nearest neighbours, in a matrix or in an index that changes.

snug_knn <- function(base, queries = base, k = NULL, metric = "l2", ..., radius = NULL,
                     mask = NULL, first = NULL, candidates = NULL, direction = NULL,
                     device = NULL) {
  is_index <- inherits(base, "snugIndex")
  if (is_index) {
    if (!missing(metric) || ...length() > 0L || !is.null(device)) {
      stop("an index has the metric and the device that snug_index() gave it", call. = FALSE)
    }
    setup <- base$setup
    sizes <- c(native("count_rows", live_index(base))[1L], setup$columns)
  } else {
    base <- as_rows(base, "base", 1L)
    setup <- c(metric_setup(metric, ...), list(device = device))
    sizes <- dim(base)
  }
  queries <- as_rows(queries, "queries", sizes[2L])
  if (ncol(queries) != sizes[2L]) {
    stop("'queries' has ", ncol(queries), " columns, but 'base' has ", sizes[2L], call. = FALSE)
  }
  candidates <- candidate_numbers(candidates, sizes[1L])
  if (is.null(k)) k <- if (is.null(radius)) 10L else ncol(candidates)
  request <- c(setup, list(
    k = optional_count(k, "k"), radius = optional_number(radius, "radius"),
    mask = row_mask(mask, sizes[1L]), first = optional_count(first, "first"),
    candidates = candidates,
    direction = if (!is.null(direction)) match.arg(direction, c("from", "to"))
  ))
  if (is_index) {
    native("search_index", base$pointer, queries, request)
  } else {
    native("search_matrix", base, queries, request)
  }
}

metric_setup <- function(metric, weight = NULL, turn_radius = NULL, weights = NULL,
                         periods = NULL) {
  doubles <- function(x) if (is.numeric(x)) as.double(x) else x
  list(
    metric = metric_name(metric), weight = optional_number(weight, "weight"),
    turn_radius = optional_number(turn_radius, "turn_radius"),
    weights = doubles(weights), periods = doubles(periods)
  )
}

# A snug or plain matrix. A vector is one row, unless rows have one column.
as_rows <- function(x, what, columns) {
  if (!is_snug(x)) {
    x <- withCallingHandlers(plain_numbers(x), error = function(e) {
      stop(sub("'x'", paste0("'", what, "'"), conditionMessage(e), fixed = TRUE), call. = FALSE)
    })
  }
  if (!is.null(dim(x))) {
    return(x)
  }
  count <- optional_count(length(x), paste0("length(", what, ")"))
  sizes <- if (columns == 1L) c(count, 1L) else c(1L, count)
  if (is_snug(x)) native("reshape", x, sizes) else array(x, sizes)
}

optional_number <- function(x, what) {
  if (!is.null(x) && (!is.numeric(x) || length(x) != 1L || is.na(as.double(x)))) {
    stop("'", what, "' must be one number", call. = FALSE)
  }
  if (!is.null(x)) as.double(x)
}

optional_count <- function(x, what) {
  x <- optional_number(x, what)
  if (!is.null(x) && (x < 0 || x > .Machine$integer.max || x != round(x))) {
    stop("'", what, "' must be a whole number from 0 to ", .Machine$integer.max, call. = FALSE)
  }
  if (!is.null(x)) as.integer(x)
}

row_mask <- function(mask, rows) {
  if (is.null(mask)) {
    return(NULL)
  }
  mask <- as.vector(as_base(mask))
  if (!is.logical(mask) || length(mask) != rows || anyNA(mask)) {
    stop("'mask' must be TRUE or FALSE for each of the ", rows, " rows", call. = FALSE)
  }
  mask
}

are_row_numbers <- function(x, rows) {
  is.numeric(x) && all(x >= 1 & x <= rows & x == round(x), na.rm = TRUE)
}

# From 0, and -1 for none.
candidate_numbers <- function(candidates, rows) {
  if (is.null(candidates)) {
    return(NULL)
  }
  candidates <- as_base(candidates)
  if (!are_row_numbers(candidates, rows)) {
    stop("'candidates' must be row numbers from 1 to ", rows, ", or NA", call. = FALSE)
  }
  numbers <- replace(as.integer(candidates) - 1L, is.na(candidates), -1L)
  array(numbers, if (is.matrix(candidates)) dim(candidates) else c(1L, length(numbers)))
}
