# Singular vectors agree but for their signs.
expect_same_axes <- function(actual, expected, tolerance = 1e-4) {
  signs <- sign(colSums(actual * expected))
  expect_equal(actual * rep(signs, each = nrow(actual)), expected, tolerance = tolerance)
}

test_that("snug_svd() finds the leading triplets", {
  set.seed(1)
  cases <- list(
    random_snug(c(300, 150), "u4"), random_snug(c(40, 200), "scaled u8", na = FALSE),
    random_snug(c(5, 3), "pending f32", na = FALSE),
    on_device(matrix(stats::rnorm(2000), 100) %*% diag(10^c(5, 3, 1, numeric(17))))
  )
  for (x in cases) {
    found <- snug_svd(x, 3)
    expected <- svd(decode(x), 3, 3)
    expect_equal(found$d / expected$d[1:3], rep(1, 3))
    expect_same_axes(found$u, expected$u)
    expect_same_axes(found$v, expected$v)
  }
  x <- cases[[1]]
  for (size in c(1e-200, 1e200)) {
    expect_equal(snug_svd(decode(x)[1:30, ] * size, 2)$d / size, svd(decode(x)[1:30, ])$d[1:2])
  }
  expect_equal(snug_svd(x, 2, TRUE, TRUE)$d, svd(scale(decode(x)))$d[1:2], tolerance = 1e-6)
})

test_that("it copes with low rank and repeated values", {
  for (values in list(outer(1:50, 1:30), matrix(0, 20, 15), diag(40), matrix(1:4, 4, 40))) {
    found <- expect_silent(snug_svd(on_device(values), 4))
    expect_equal(found$d, svd(values)$d[1:4])
    expect_equal(crossprod(found$u), diag(4))
    expect_equal(crossprod(found$v), diag(4))
  }
})

test_that("it is deterministic, and says what went wrong", {
  set.seed(2)
  x <- random_snug(c(80, 60), "i8")
  seed <- .Random.seed
  expect_identical(snug_svd(x, 2), snug_svd(x, 2))
  expect_identical(.Random.seed, seed)
  expect_warning(snug_svd(x, 2, max_iterations = 2), "converged")
  expect_error(snug_svd(x, 61), "80 x 60")
  expect_error(snug_svd(x, 0), "'k'")
  expect_error(snug_svd(on_device(diag(c(1, NA))), 1), "missing values")
})

test_that("prcomp() with a rank agrees with base R, and has the right shares", {
  set.seed(3)
  x <- random_snug(c(60, 30), "u2 with NA", na = FALSE, named = TRUE)
  for (by in c(FALSE, TRUE)) {
    found <- prcomp(x, scale. = by, rank. = 3)
    expected <- prcomp(decode(x), scale. = by, rank. = 3)
    expect_equal(found[c("center", "scale")], expected[c("center", "scale")])
    expect_same_axes(found$rotation, expected$rotation)
    expect_same_axes(found$x, expected$x)
    expect_equal(summary(found)$importance, summary(expected)$importance[, 1:3], tolerance = 1e-4)
    expect_equal(as.matrix(predict(found, x)), found$x, tolerance = 1e-5)
  }
  expect_output(print(found), "PC3")
  expect_output(print(summary(found)), "Cumulative")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_silent(biplot(found))
  expect_silent(screeplot(found))
  expect_identical(ncol(prcomp(x, rank. = 5, tol = 0.999)$rotation), 1L)
  expect_like_base(prcomp(x, scale. = TRUE), x = x)
  expect_error(prcomp(on_device(cbind(1:3, 1)), scale. = TRUE, rank. = 1), "constant")
})
