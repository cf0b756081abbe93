test_that("every storage scales, in every form of the arguments", {
  set.seed(1)
  for (storage in storages) {
    x <- random_snug(c(9, 3), storage)
    forms <- list(TRUE, FALSE, c(a = 0.5, b = -2, c = 1), 1:3, c(NA, 0, Inf))
    for (center in forms) {
      for (by in forms) expect_like_base(scale(x, center, by), x = x, center = center, by = by)
    }
    expect_like_base(scale(scale(x, FALSE), TRUE, FALSE), x = x)
    expect_like_base(scale(x), x = random_snug(6, storage))
  }
  for (bad in list(1:2, NA, c(TRUE, FALSE, TRUE), "1", NULL, list(1, 2, 3), on_device(1:3))) {
    expect_like_base(scale(x, bad), x = x, bad = bad)
    expect_like_base(scale(x, scale = bad), x = x, bad = bad)
  }
})

test_that("columns that are constant, missing or far from zero come out as in base R", {
  values <- cbind(200, 0, NA, c(200, 201, 201, 200, 201), c(1, NA, NA, NA, NA))
  for (type in c("u8", "f16", "f32", "i32")) {
    x <- on_device(values, type, missing = TRUE)
    expect_like_base(list(scale(x), scale(x, scale = FALSE)), x = x, tolerance = 1e-6)
  }
  expect_like_base(scale(x), x = on_device(values + 1e6), tolerance = 1e-6)
  expect_like_base(scale(x), x = on_device(matrix(0.1, 7, 2), "f64"))
  expect_like_base(scale(x), x = on_device(cbind(c(1, NaN, 2), 1:3), "e5m2"))
  expect_like_base(scale(x), x = on_device(cbind(c(1, Inf, 2), 1:3), "f16"))
  for (group in list("row", "column", "tensor", c(2, 2))) {
    expect_like_base(scale(x), x = on_device(values[, -c(3, 5)] + 1e4, "u8", scale = group))
  }
  constant_first <- scale(on_device(cbind(1, 0:2), "u2"))
  expect_like_base(scale(x, c(1, 1), c(2, 2)), x = constant_first)
  set.seed(2)
  expect_like_base(scale(x), x = on_device(matrix(stats::rnorm(320), 5), "q4_0"))
})

test_that("scaling expands nothing", {
  set.seed(3)
  values <- matrix(sample(c(0:2, NA), 2e5, TRUE), 2000)
  values[, 1] <- 0L
  x <- on_device(values, "u2", missing = TRUE)
  expect_lt(bytes_held_by(scaled <- scale(x)), 5e3)
  expect_false(snug:::native("is_pending", scaled))
  expect_like_base(colSums(scale(x)^2, na.rm = TRUE), x = x)
  wide <- on_device(values, "f16")
  expect_lt(bytes_held_by(scale(wide)), 5e3)
})
