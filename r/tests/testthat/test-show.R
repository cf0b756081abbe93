# R's own peak memory while `code` runs, in bytes.
peak_growth <- function(code) {
  before <- gc(reset = TRUE)["Vcells", "used"]
  force(code)
  8 * (gc()["Vcells", "max used"] - before)
}

test_that("a small object prints as base R's does, under a heading", {
  x <- on_device(matrix(c(0.5, NA, 3, 4), 2, dimnames = list(NULL, c("a", "b"))), "f16")
  lines <- capture.output(x)
  expect_identical(lines[1], paste0("<snugMatrix 2 x 2, f16 on ", snug_device(x), ">"))
  expect_identical(lines[-1], capture.output(decode(x)))
  expect_identical(
    capture.output(print(x / 3, digits = 2))[-1],
    capture.output(print(decode(x) / 3, digits = 2))
  )
  expect_output(print(list(on_device(numeric(0)))), "numeric(0)", fixed = TRUE)
  expect_output(str(list(x = x)), "snugMatrix f16 on .* \\[1:2, 1:2\\] 0.5 NA 3 4")
  expect_output(str(x), "dimnames")
})

test_that("showing a large object decodes only its corner", {
  large <- on_device(matrix(0:3, 2000, 1000), "u2")
  for (x in list(large, sqrt(large))) {
    expect_lt(bytes_held_by(growth <- peak_growth(lines <- capture.output(print(x), str(x)))), 1e4)
    expect_lt(growth, 4e6)
    expect_match(lines, "the first 10 x 8 are shown", all = FALSE)
  }
})

test_that("summary agrees with base R, small and large", {
  set.seed(6)
  for (storage in c("f32", "u2 with NA", "bool", "pending f32")) {
    for (sizes in list(20, c(6, 3), 3e5, c(1e5, 3))) {
      expect_like_base(summary(x), x = random_snug(sizes, storage, named = FALSE))
    }
  }
  expect_like_base(summary(x, digits = 2), x = on_device(stats::rnorm(3e5)))
  expect_like_base(summary(x), x = on_device(rep(NA, 3e5)))
  # Its sample misleads: every value that is looked at is small.
  misleading <- replace(stats::runif(6e5), round(seq(1, 6e5, length.out = 2^14)), -1)
  expect_like_base(summary(x), x = on_device(misleading))
})

test_that("all.equal agrees with base R, small and large, on either side", {
  set.seed(7)
  for (count in c(12, 3e5)) {
    values <- round(stats::rnorm(count), 1)
    x <- on_device(values, "f64")
    others <- list(
      values, values + 1e-10, replace(values, count, 9), replace(values, 2, NA),
      replace(values, 2, Inf)
    )
    for (y in c(others, lapply(others, on_device, "f64"))) {
      expect_like_base(all.equal(x, y), x = x, y = y)
      expect_like_base(base::all.equal(x, y, tolerance = 20), x = x, y = y)
    }
    for (y in list(
      values, values[-1], matrix(values, 2), values > 0, stats::setNames(values, values), "text"
    )) {
      expect_like_base(isTRUE(all.equal(y, x)), x = x, y = y)
      expect_like_base(isTRUE(all.equal(x, y, check.attributes = FALSE)), x = x, y = y)
    }
    expect_like_base(all.equal(x > 0, x > 1), x = x)
  }
})
