# summary() and all.equal(), which never decode more than a slab at a time.

slab_length <- 2^18

# Calls f(positions) on runs of up to `most` positions that cover 1:count.
by_slabs <- function(count, most, f) {
  lapply(seq(1, count, by = most), function(first) f(first:min(first + most - 1, count)))
}

summary.snugMatrix <- function(object, ...) {
  if (length(object) <= slab_length) {
    return(summary(as_base(object), ...))
  }
  names <- if (is.null(colnames(object))) paste0("V", seq_len(ncol(object))) else colnames(object)
  parts <- by_slabs(ncol(object), max(slab_length %/% nrow(object), 1), function(columns) {
    slab <- as_base(object[, columns, drop = FALSE])
    dimnames(slab) <- list(NULL, names[columns])
    unclass(summary(slab, ...))
  })
  lines <- max(vapply(parts, nrow, 0L))
  table <- do.call(
    cbind,
    lapply(parts, function(part) {
      rbind(part, matrix(NA_character_, lines - nrow(part), ncol(part)))
    })
  )
  rownames(table) <- rep("", lines)
  structure(table, class = "table")
}

summary.snugVector <- function(object, ..., digits) {
  if (length(object) <= slab_length) {
    return(
      if (missing(digits)) {
        summary(as_base(object), ...)
      } else {
        summary(as_base(object), ..., digits = digits)
      }
    )
  }
  unknown <- count_true(is.na(object))
  if (!is.numeric(object)) {
    result <- summary(truth_values(object))
    true <- count_true(object)
    counts <- c(length(object) - true - unknown, true, unknown)
    result[-1L] <- format(counts[counts > 0], scientific = FALSE, trim = TRUE)
    return(result)
  }
  known <- unname(if (unknown > 0) object[!is.na(object)] else object)
  result <- summary(c(if (length(known) > 0) 0, if (unknown > 0) NA_real_))
  if (length(known) > 0) {
    quartiles <- vapply(1:3 / 4, quantile_of, 0, x = known)
    values <- c(min(known), quartiles[1:2], mean(known), quartiles[3L], max(known))
    result[1:6] <- if (missing(digits)) values else signif(values, digits)
  }
  if (unknown > 0) {
    result[7L] <- unknown
  }
  result
}

# As stats::quantile() defines it by default.
quantile_of <- function(x, probability) {
  rank <- 1 + (length(x) - 1) * probability
  ends <- vapply(unique(c(floor(rank), ceiling(rank))), value_of_rank, 0, x = x)
  stats::quantile(ends, rank - floor(rank), names = FALSE)
}

# A sample gives two values that most likely enclose the one of that rank. Counting tells whether
# they do, and the search goes on among the packed values of the part that has it.
value_of_rank <- function(x, rank) {
  while (length(x) > slab_length) {
    sample <- as.vector(x[round(seq(1, length(x), length.out = 2^14))])
    shares <- pmin(pmax(rank / length(x) + c(-0.02, 0.02), 0), 1)
    inside <- TRUE
    passed <- 0
    for (pivot in unique(stats::quantile(sample, shares, names = FALSE, type = 1L))) {
      if (rank <= count_true(x < pivot)) {
        inside <- inside & x < pivot
        break
      }
      passed <- count_true(x <= pivot)
      if (rank <= passed) {
        return(pivot)
      }
      inside <- x > pivot
    }
    x <- x[inside]
    rank <- rank - passed
  }
  sort(as.vector(x), partial = rank)[rank]
}

# ---- all.equal ----

all.equal.snugArray <- function(
  target,
  current,
  ...,
  check.attributes = TRUE,
  check.names = TRUE,
  countEQ = FALSE
) {
  is_numbers <- function(x) is_snug(x) || (is.numeric(x) || is.logical(x)) && !is.object(x)
  if (
    !is_numbers(target) ||
      !is_numbers(current) ||
      max(length(target), length(current)) <= slab_length
  ) {
    return(base::all.equal(
      as_base(target), as_base(current), ..., check.attributes = check.attributes,
      check.names = check.names, countEQ = countEQ
    ))
  }
  problems <- c(
    if (check.attributes) attribute_differences(target, current, check.names, ...),
    value_differences(target, current, countEQ, ...)
  )
  if (length(problems) == 0L) TRUE else problems
}

# For a base `target`, which S3 would not bring here.
setGeneric("all.equal")
setMethod("all.equal", c("ANY", "snugArray"), function(target, current, ...) {
  all.equal.snugArray(target, current, ...)
})

attribute_differences <- function(target, current, with_names, ...) {
  compared <- lapply(list(target, current), function(x) {
    all <- if (is_snug(x)) base_attributes(x) else as.list(attributes(x))
    all[sort(setdiff(names(all), if (!with_names) "names"))]
  })
  if (all(lengths(compared) == 0L)) {
    return(NULL)
  }
  verdict <- base::all.equal(compared[[1L]], compared[[2L]], ...)
  if (!isTRUE(verdict)) paste("Attributes: <", verdict, ">")
}

value_differences <- function(target, current, counts_equal, ...) {
  classes <- vapply(
    list(target, current),
    function(x) {
      paste(if (is.numeric(x)) "numeric" else "logical", if (is.matrix(x)) "matrix" else "vector")
    },
    ""
  )
  if (classes[1L] != classes[2L]) {
    return(sprintf("target is a %s, current is a %s", classes[1L], classes[2L]))
  }
  if (length(target) != length(current)) {
    return(sprintf("Numeric: lengths (%.0f, %.0f) differ", length(target), length(current)))
  }
  totals <- Reduce(
    `+`,
    by_slabs(length(target), slab_length, function(positions) {
      a <- as.double(target[positions])
      b <- as.double(current[positions])
      differ <- which(a != b)
      c(
        na_mismatches = sum(is.na(a) != is.na(b)), na_target = sum(is.na(a)),
        na_current = sum(is.na(b)), differing = length(differ), size = sum(abs(a[differ])),
        gap = sum(abs(a[differ] - b[differ]))
      )
    })
  )
  verdict_on(
    as.list(totals),
    if (counts_equal) length(target) else totals[["differing"]],
    is.numeric(target),
    ...
  )
}

# Base R judges one pair of values that have the mean size and the mean gap.
verdict_on <- function(totals, count, is_numeric, ...) {
  if (totals$na_mismatches > 0) {
    return(sprintf(
      "'is.NA' value mismatch: %.0f in current %.0f in target", totals$na_current, totals$na_target
    ))
  }
  if (totals$differing == 0) {
    return(NULL)
  }
  if (!is_numeric) {
    return(sprintf(
      "%.0f element mismatch%s", totals$differing, if (totals$differing > 1) "es" else ""
    ))
  }
  size <- if (is.finite(totals$size)) totals$size / count else 0
  verdict <- base::all.equal(size, size + totals$gap / count, ...)
  if (!isTRUE(verdict)) verdict
}
