test_that("summaries agree with base R", {
  set.seed(4)
  for (storage in storages) {
    x <- random_snug(sample(list(9, c(5, 3)), 1)[[1]], storage)
    for (name in c(getGroupMembers("Summary"), "mean")) {
      for (skips in c(FALSE, TRUE)) {
        if (name == "prod") {
          x <- x %% 5L
        }
        expect_like_base(quoted = call(name, quote(x), na.rm = skips), x = x)
      }
    }
    for (code in expression(
      which.min(x), which.max(x), anyNA(x), max(x, 2L, x / 2), range(1 / x, finite = TRUE),
      mean(x, trim = 0.2)
    )) {
      expect_like_base(quoted = code, x = x)
    }
  }
})

test_that("short and long objects, which take different paths, are summarised alike", {
  cases <- list(
    bool = c(TRUE, FALSE), bool = c(TRUE, TRUE), bool = c(FALSE, FALSE), bool = c(TRUE, NA),
    i32 = c(1L, .Machine$integer.max), i8 = c(0L, -1L), f32 = c(-1, 0.5), f64 = c(Inf, -Inf),
    f32 = c(Inf, 0)
  )
  for (i in seq_along(cases)) {
    for (count in c(2, 1026)) {
      x <- on_device(rep_len(c(cases[[i]], rep(cases[[i]][1], 1024)), count), names(cases)[i])
      for (name in getGroupMembers("Summary")) {
        expect_like_base(quoted = call(name, quote(x)), x = x)
        expect_like_base(quoted = call(name, quote(x), na.rm = TRUE), x = x)
      }
    }
  }
})

test_that("row and column sums and means agree with base R", {
  set.seed(5)
  for (storage in storages) {
    for (name in c("rowSums", "colSums", "rowMeans", "colMeans")) {
      x <- random_snug(sample(5, 2), storage)
      expect_like_base(quoted = call(name, quote(x), na.rm = stats::runif(1) < 0.5), x = x)
    }
  }
  expect_like_base(colSums(x), x = on_device(1:3))
  expect_like_base(colSums(x, dims = 2), x = on_device(diag(2)))
})

test_that("no values, and none but NA, give what base R gives", {
  for (values in list(numeric(0), c(NA, NA), c(NaN, NA, 1), matrix(0, 0, 3))) {
    for (type in c("f32", "i32", "bool")) {
      x <- on_device(values, type)
      for (name in c(
        getGroupMembers("Summary"), "mean", "which.max", "cumsum", "rowSums", "colMeans"
      )) {
        expect_like_base(quoted = call(name, quote(x)), x = x)
      }
      for (name in c("min", "range", "sum", "mean", "all")) {
        expect_like_base(quoted = call(name, quote(x), na.rm = TRUE), x = x)
      }
    }
  }
  expect_false(is.nan(max(on_device(c(NaN, NA)))))
})

test_that("sums of integers are exact", {
  x <- on_device(rep(c(65535L, 3L), 1e5), "u16")
  expect_identical(sum(x), 6553800000)
  expect_identical(sum(x > 3L), 100000L)
})

test_that("a base value may come first", {
  x <- on_device(c(-1, 5, 2))
  for (code in expression(max(0, x), min(0L, x, -4), sum(1, x), range(9, x), any(FALSE, x > 1))) {
    expect_like_base(quoted = code, x = x)
  }
})
