# Everyday R code gives base R's answer or an error, and never anything else.

test_that("c() and append() join snug and base values", {
  set.seed(1)
  for (storage in c("f32", "u2 with NA", "bool", "scaled u8")) {
    for (named in c(FALSE, TRUE)) {
      x <- random_snug(6, storage, named = named)
      for (code in expression(
        c(x, x), c(x, 1, NA), c(x, NULL), c(a = x, b = 0), c(x, use.names = FALSE), c(x, "a"),
        c(x, list(1), recursive = TRUE), append(0, x), append(NULL, x), append(x, 9, 1),
        append(x, x, 0), append(x, c(z = 1L), 99), append("a", x), append(factor(1), x)
      )) {
        expect_like_base(quoted = code, x = x)
      }
    }
  }
  expect_identical(snug_type(append(0L, on_device(1:3, "u2"))), "u2")
})

test_that("joining keeps large whole numbers, and a constant leaves scaled codes packed", {
  set.seed(2)
  counts <- on_device(matrix(sample(c(0:2, NA), 4000, TRUE), 400), "u2", missing = TRUE)
  expect_identical(cbind(123456789, counts)[1, 1], 123456789)
  values <- matrix(rnorm(4000), 400)
  filled <- scale(counts)
  filled[is.na(filled)] <- 0
  for (x in list(
    scale(counts), filled, on_device(values, "u4", scale = "column"),
    on_device(values, "i4", scale = "column")
  )) {
    for (code in expression(cbind(1, x), cbind(x, -2.5, 0), rbind(1L, t(x)))) {
      expect_like_base(quoted = code, x = x, tolerance = 0)
      expect_lt(snug_bytes(eval(code)), 1.5 * snug_bytes(x))
    }
    for (code in expression(
      cbind(NA, x), cbind(0.1, x), rbind(1, x), crossprod(cbind(1, x)), scale(cbind(1, x)),
      replace(cbind(1, x), 1, 5), {
        x <- cbind(1, x)
        x[is.na(x)] <- 7
        x
      }
    )) {
      expect_like_base(quoted = code, x = x, tolerance = 1e-4)
    }
  }
})

test_that("summaries tell NA from NaN, and read na.rm as base R does", {
  values <- cbind(c(1, NA, 3), c(1, NaN, 3), 1:3)
  for (type in c("f32", "f64", "f16")) {
    x <- on_device(values, type)
    for (f in list(sum, prod, mean, min, max)) {
      expect_identical(is.nan(c(f(x[, 1, drop = FALSE]), f(x[, 2, drop = FALSE]))), c(FALSE, TRUE))
    }
    expect_identical(is.nan(colSums(x)), c(FALSE, TRUE, FALSE))
    expect_identical(is.nan(colMeans(x)), c(FALSE, TRUE, FALSE))
    expect_like_base(list(sum(x, na.rm = NA), max(x, na.rm = NA), all(x > 0, na.rm = NA)), x = x)
  }
})

test_that("common functions decode their operand", {
  x <- on_device(c(a = 3, b = 1, c = NA, d = 2, e = 7), "f16")
  for (code in expression(
    log(base = 2, x), log(base = x, x + 1), rank(x), rank(x, "keep", "min"), ts(x, start = 2),
    as.ts(x), Re(x), Mod(x), as.raw(x[1:2]), seq(x), seq(x[1:2][1]), na.exclude(x), na.fail(x),
    base::ifelse(x > 1, x, 0), t.test(x, mu = 1)[1:3], t.test(x, x * 2)$data.name,
    cor.test(x, x^2)$estimate, var.test(x, 1:4)$p.value, wilcox.test(x)$p.value,
    ks.test(x, "pnorm")$p.value
  )) {
    expect_like_base(quoted = code, x = x)
  }
  x <- on_device(matrix(c(4, 1, 2, 3), 2, dimnames = list(c("a", "b"), NULL)))
  for (code in expression(
    rcond(x), rcond(x, "I"), rcond(x, triangular = TRUE), base::ifelse(x > 1, x, 0),
    aperm(scale(x)), pmax(0, scale(x)), ts(x, end = 9, frequency = 4)
  )) {
    expect_like_base(quoted = code, x = x)
  }
})

test_that("an object of one element is like any other", {
  for (x in list(on_device(3), on_device(matrix(3L), "i32"), on_device(NA_real_))) {
    for (code in expression(seq(x), scale(x), scale(x, FALSE), var(x), x[-1], x[TRUE], c(x, x))) {
      expect_like_base(quoted = code, x = x)
    }
  }
})

test_that("snug() keeps a snug object's type unless it is given another", {
  x <- on_device(matrix(c(1, 2, 30, 40), 2), "u8")
  expect_identical(snug_type(snug(x, scale = "column")), "u8")
  marked <- snug(x, missing = TRUE)
  marked[1] <- NA
  expect_identical(snug_type(marked), "u8")
})

test_that("an attribute that takes the place of the labels is an error", {
  x <- on_device(diag(2))
  for (labels in list(list("a"), 1:2)) {
    attr(x, "labels") <- labels
    expect_error(x %*% x, "'labels'")
  }
})
