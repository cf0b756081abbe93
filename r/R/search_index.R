# An index that changes. It is an environment that keeps the rows that were inserted and the numbers
# that were removed, so that it can be built again once it has been saved and read back.

snug_index <- function(ncol, metric = "l2", ..., type = "f64", device = "cpu") {
  columns <- as.integer(positive_size(ncol, "ncol", .Machine$integer.max))
  if (!identical(type, "f64") && !identical(type, "f32")) {
    stop("an index holds its rows as \"f64\" or \"f32\"", call. = FALSE)
  }
  index <- new.env(parent = emptyenv())
  index$setup <- c(metric_setup(metric, ...), list(columns = columns, type = type, device = device))
  index$pointer <- native("new_index", index$setup)
  index$inserted <- list()
  index$removed <- list()
  class(index) <- "snugIndex"
  index
}

snug_insert <- function(index, x) {
  pointer <- live_index(index)
  rows <- unname(as_base(as_rows(x, "x", index$setup$columns)))
  if (ncol(rows) != index$setup$columns) {
    stop("'x' has ", ncol(rows), " columns, not ", index$setup$columns, call. = FALSE)
  }
  storage.mode(rows) <- "double"
  before <- native("count_rows", pointer)[1L]
  native("insert_rows", pointer, rows, index$setup)
  remember(index, "inserted", rows)
  invisible(before + seq_len(nrow(rows)))
}

snug_remove <- function(index, rows) {
  pointer <- live_index(index)
  numbers <- as_base(rows)
  if (anyNA(numbers) || !are_row_numbers(numbers, .Machine$integer.max)) {
    stop("'rows' must be row numbers, from 1", call. = FALSE)
  }
  numbers <- unique(as.integer(numbers))
  native("remove_rows", pointer, numbers)
  remember(index, "removed", numbers)
  invisible(index)
}

print.snugIndex <- function(x, ...) {
  cat(sprintf(
    "<snug index: %d rows of %d %s values under %s, on %s>\n",
    native("count_rows", live_index(x))[2L], x$setup$columns, x$setup$type, x$setup$metric,
    x$setup$device
  ))
  invisible(x)
}

# The list is taken out of the environment first, or R would copy it for each new element.
remember <- function(index, name, value) {
  values <- index[[name]]
  index[[name]] <- NULL
  on.exit(index[[name]] <- values)
  values[[length(values) + 1L]] <- value
}

live_index <- function(index) {
  if (!inherits(index, "snugIndex")) stop("'index' must come from snug_index()", call. = FALSE)
  if (!native("is_live_index", index$pointer)) rebuild_index(index)
  index$pointer
}

rebuild_index <- function(index) {
  device <- index$setup$device
  if (inherits(try(snug(0, device = device), silent = TRUE), "try-error")) {
    message("a snug index will be on the CPU, as its device is absent: ", device)
    index$setup$device <- "cpu"
  }
  pointer <- native("new_index", index$setup)
  rows <- do.call(rbind, c(list(matrix(0, 0L, index$setup$columns)), index$inserted))
  native("insert_rows", pointer, rows, index$setup)
  native("remove_rows", pointer, as.integer(unlist(index$removed)))
  index$pointer <- pointer
}
