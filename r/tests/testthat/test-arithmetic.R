# Cases are seeded, and go round the storages so that each meets each operator.

other_operand <- function(x) {
  rows <- NROW(x)
  sizes <- sample(list(1, rows, length(x), if (is.null(dim(x))) 2 * length(x) else dim(x), 2), 1)[[
    1
  ]]
  y <- random_snug(sizes)
  if (stats::runif(1) < 0.5) y else decode(y)
}

random_sizes <- function() sample(list(7, 12, c(4, 3), c(1, 5), c(6, 1)), 1)[[1]]

# Scaled values are not round, so that f32 and f64 may fall on two sides of a whole number.
is_scaled <- function(x) any(decode(x) * 64 != round(decode(x) * 64), na.rm = TRUE)

expect_operator_like_base <- function(operator, x, y) {
  is_steep <- operator %in% c("%%", "%/%")
  if (is_steep && is_scaled(x)) x <- round(x)
  if (is_steep && is_scaled(y)) y <- round(y)
  if (operator == "^") y <- y %% 4 - 1
  expect_like_base(quoted = call(operator, quote(x), quote(y)), x = x, y = y, tolerance = 1e-4)
}

test_that("operators agree with base R, with either operand on either side", {
  set.seed(1)
  groups <- c(getGroupMembers("Arith"), getGroupMembers("Compare"))
  for (operator in c(groups, "&", "|", "xor", "atan2", "pmin", "pmax")) {
    for (storage in storages) {
      x <- random_snug(random_sizes(), storage)
      y <- other_operand(x)
      expect_operator_like_base(operator, x, y)
      expect_operator_like_base(operator, y, x)
    }
  }
})

test_that("functions of one operand agree with base R", {
  set.seed(2)
  unary <- c("-", "+", "!", "is.na", "is.nan", "is.finite", "is.infinite", "round", "signif")
  for (name in c(getGroupMembers("Math"), unary)) {
    for (storage in c("f32", "f64", "u4", "bool", "pending f32", sample(storages[-11], 1))) {
      x <- random_snug(random_sizes(), storage)
      if (name %in% c("exp", "expm1", "cosh", "sinh", "gamma", "cumprod")) {
        x <- x %% 8L
      }
      expect_like_base(quoted = call(name, quote(x)), x = x, tolerance = 1e-4)
    }
  }
})

test_that("special values give what base R gives", {
  special <- c(-Inf, -2, -1, -0.5, 0, 0.5, 1, 2, Inf, NA, NaN)
  pairs <- expand.grid(x = special, y = special)
  for (type in c("f32", "f64")) {
    for (operator in c("+", "*", "/", "^", "%%", "%/%", "<", "!=", "&", "|", "atan2", "pmin")) {
      expect_like_base(
        quoted = call(operator, quote(x), quote(y)),
        x = on_device(pairs$x, type),
        y = pairs$y
      )
    }
    expect_like_base(is.nan(x), x = on_device(special, type))
    expect_like_base(x^0.5, x = on_device(special, type))
  }
  whole <- expand.grid(x = c(-3L, 0L, 2L, NA), y = c(-2L, 0L, 3L, NA))
  for (code in expression(x %% y, x %/% y, 1 / (x * y), 1 / -x, 1 / (x %% y), x^y, x %/% 0L)) {
    expect_like_base(quoted = code, x = on_device(whole$x, "i32"), y = whole$y)
  }
})

test_that("digits and bases are taken", {
  x <- on_device(c(a = 0.15, b = 123.456, c = 2.5, d = NA, e = 1250), "f64")
  for (code in expression(
    round(x, 1), round(x, -2), round(x, 0:4), signif(x, 2), log(x, 3), log(x, base = 2), log(x, 10)
  )) {
    expect_like_base(quoted = code, x = x, tolerance = 1e-14)
  }
  expect_like_base(round(x, -1), x = on_device(c(15L, 124L), "u8"))
})

test_that("ifelse, pmin and pmax agree with base R", {
  set.seed(3)
  for (storage in storages) {
    x <- random_snug(random_sizes(), storage)
    y <- other_operand(x)
    expect_like_base(ifelse(x > 1, x, y), x = x, y = y)
    expect_like_base(ifelse(x, y, -1L), x = x, y = y)
    expect_like_base(ifelse(c(TRUE, NA, FALSE), x, y), x = x, y = y)
    expect_like_base(pmin(x, y, 2L, na.rm = TRUE), x = x, y = y)
    expect_like_base(pmax(0, 1L, x), x = x)
  }
  expect_like_base(ifelse(x > 1, "big", "small"), x = on_device(1:3))
  expect_like_base(ifelse(x > 0, x, stop("not evaluated")), x = on_device(1:3))
})

test_that("integers overflow to NA, with a warning", {
  x <- on_device(c(.Machine$integer.max, 1L, NA), "i32")
  expect_warning(total <- x + 1L, "integer overflow")
  expect_identical(decode(total), c(NA, 2L, NA))
  expect_silent(x - 1L)
  expect_warning(on_device(c(200L, 1L), "u8") * 20000000L, "integer overflow")
  expect_warning(running <- cumsum(on_device(c(2e9, 2e9, -2e9), "i32")), "integer overflow")
  expect_identical(decode(running), c(2000000000L, NA, NA))
  expect_like_base(x * 16777217L + c(16777219L, 1L), x = on_device(0:1, "u1"), tolerance = 0)
})

test_that("results are never under 32 bits, and never drift to 64", {
  result_type <- function(x, y) snug_type(snug_compute(x * y))
  narrow <- lapply(c("f16", "e2m1", "f32", "u4", "i16"), on_device, x = 1:3)
  for (x in narrow) {
    expect_identical(result_type(x, c(0.1, 0.2, 0.3)), "f32")
  }
  expect_identical(result_type(narrow[[1]], narrow[[1]]), "f32")
  expect_identical(result_type(narrow[[4]], narrow[[5]]), "i32")
  expect_identical(result_type(narrow[[3]], on_device(1:3, "f64")), "f64")
  expect_identical(result_type(on_device(1:3, "f64") > 1, 0.1), "f64")
})

test_that("what snug does not take goes to base R, or is refused by name", {
  x <- on_device(matrix(1:6, 2))
  for (code in expression(
    x + "a", x == "1", x * 1i, x + numeric(0), x + NULL, x + 1:12, x + list(1),
    x + array(1, c(2, 3, 1))
  )) {
    expect_like_base(quoted = code, x = x)
  }
  expect_error(x + on_device(matrix(1:6, 3)), "non-conformable arrays: 2 x 3 and 3 x 2")
  expect_warning(x + 1:4, "not a multiple")
  expect_true(if (on_device(2) > 1) TRUE)
})

test_that("a chain is pending, and holds no more than its operand", {
  genotypes <- on_device(matrix(sample(0:3, 4e5, TRUE), 400), "u2")
  expect_lt(bytes_held_by(chain <- sqrt(genotypes^2 + 1) * is.na(genotypes)), 1000)
  expect_lt(bytes_held_by(sums <- colSums(genotypes^2)), 1000)
  expect_identical(snug_bytes(chain), snug_bytes(genotypes))
  expect_identical(sums, colSums(decode(genotypes)^2))
})

test_that("a long loop of operations stays shallow", {
  x <- on_device(1:3, "f64")
  for (i in 1:3000) {
    x <- (x + x) / 2 + 1
  }
  expect_identical(decode(x), 3000 + 1:3)
})
