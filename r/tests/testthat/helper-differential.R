# Base R is the specification: a test runs the same code on snug objects and on their decoded twins.

options(snug.threads = 2)

# SNUG_TEST_DEVICE=opencl runs the suite there.
test_device <- Sys.getenv("SNUG_TEST_DEVICE", "cpu")
on_device <- function(x, type = "f32", ...) snug(x, type, device = test_device, ...)

decode <- function(x) {
  if (is.list(x) && !is.data.frame(x)) {
    x[] <- lapply(x, decode)
  }
  snug:::as_base(x)
}

# One of each way to be stored.
storages <- c(
  "f32", "f64", "f16", "bf16", "e4m3fn", "i32", "i8", "u4", "bool", "u2 with NA", "scaled u8",
  "turned f32", "pending f32", "pending integer"
)

random_values <- function(count, storage, na) {
  values <- switch(
    storage,
    i32 = sample(-1000:1000, count, TRUE),
    i8 = ,
    "pending integer" = sample(-100:100, count, TRUE),
    u4 = sample(0:15, count, TRUE),
    "u2 with NA" = sample(0:2, count, TRUE),
    bool = sample(c(TRUE, FALSE), count, TRUE),
    round(stats::rnorm(count, sd = 3) * 16) / 16
  )
  if (na && !storage %in% c("i8", "u4", "pending integer")) {
    values[stats::runif(count) < 0.15] <- NA
  }
  values
}

# A random snug vector, or with two sizes a matrix. Its storage is one of `storages`.
random_snug <- function(
  sizes,
  storage = sample(storages, 1),
  na = TRUE,
  named = stats::runif(1) < 0.5
) {
  x <- random_values(prod(sizes), storage, na)
  if (length(sizes) == 2) {
    dim(x) <- sizes
  }
  labels <- function(prefix, count) if (named) sprintf("%s%d", prefix, seq_len(count))
  if (length(sizes) == 1) {
    names(x) <- labels("v", sizes)
  }
  if (length(sizes) == 2 && named) {
    dimnames(x) <- list(labels("r", sizes[1]), labels("c", sizes[2]))
  }
  switch(
    storage,
    "u2 with NA" = on_device(x, "u2", missing = TRUE),
    "scaled u8" = on_device(
      x,
      "u8",
      scale = if (is.matrix(x)) "column" else "tensor",
      missing = TRUE
    ),
    "turned f32" = if (is.matrix(x)) {
      snug:::native("transpose", on_device(t(x)), dimnames(x))
    } else {
      on_device(x)
    },
    "pending f32" = on_device(x / 2, "f16") * 2,
    "pending integer" = on_device(x, "i8") + 1L,
    on_device(x, storage)
  )
}

outcome <- function(code, operands, env) {
  tryCatch(
    list(value = decode(suppressWarnings(eval(code, operands, env)))),
    error = function(e) list(error = conditionMessage(e))
  )
}

# NA and NaN are one thing after arithmetic. Each value may be off by `tolerance` of max(1, itself).
difference <- function(actual, expected, tolerance) {
  if (is.list(expected) && is.list(actual) && identical(names(actual), names(expected))) {
    return(unlist(Map(difference, actual, expected, tolerance)))
  }
  sorted <- function(x) attributes(x)[order(as.character(names(attributes(x))))]
  if (typeof(actual) != typeof(expected) || length(actual) != length(expected)) {
    return(sprintf(
      "%d %s values, not %d %s", length(actual), typeof(actual), length(expected), typeof(expected)
    ))
  }
  same_attributes <- all.equal(sorted(actual), sorted(expected), tolerance = tolerance)
  if (!isTRUE(same_attributes)) {
    return(c("attributes differ", same_attributes))
  }
  first_wrong_value(actual, expected, tolerance)
}

first_wrong_value <- function(actual, expected, tolerance) {
  agrees <- actual == expected | (is.na(actual) & is.na(expected))
  if (is.double(expected)) {
    agrees <- agrees |
      (is.finite(expected) & abs(actual - expected) <= tolerance * pmax(1, abs(expected)))
  }
  wrong <- which(!agrees | is.na(agrees))[1]
  if (!is.na(wrong)) {
    sprintf(
      "element %d is %s, not %s", wrong, format(actual[wrong], digits = 10),
      format(expected[wrong], digits = 10)
    )
  }
}

# expect_like_base(x[i] + y, x = a, y = b): the same value, mode, shape and names, or else an error
# from both.
expect_like_base <- function(code, ..., tolerance = 1e-5, quoted = substitute(code)) {
  operands <- list(...)
  actual <- outcome(quoted, operands, parent.frame())
  expected <- outcome(quoted, lapply(operands, decode), parent.frame())
  problems <- if (!identical(names(actual), names(expected))) {
    paste(
      if (is.null(actual$error)) "only base R fails:" else "only snug fails:", actual$error,
      expected$error
    )
  } else if (is.null(actual$error)) {
    difference(actual$value, expected$value, tolerance)
  }
  describe <- function(x) {
    paste(
      if (isS4(x)) snug_type(x) else typeof(x),
      paste(if (is.null(dim(x))) length(x) else dim(x), collapse = "x")
    )
  }
  expect(
    length(problems) == 0,
    sprintf(
      "%s on %s: %s", deparse1(quoted), toString(vapply(operands, describe, "")), toString(problems)
    )
  )
}

# The growth of snug's own memory, which `code`'s result still holds.
bytes_held_by <- function(code) {
  live <- function() {
    gc()
    snug:::native("live_bytes", test_device)
  }
  before <- live()
  force(code)
  live() - before
}
