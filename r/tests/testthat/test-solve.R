test_that("factorisations are those of the decoded matrix", {
  set.seed(1)
  calls <- expression(
    det(x), determinant(x), determinant(x, FALSE), solve(x), solve(x, y), solve(x, 1:4),
    solve(diag(4), y), solve(x, tol = 0.9), solve(qr(x), y), chol(x), chol(s),
    chol(s, pivot = TRUE), qr.R(qr(y)),
    chol2inv(chol(s)), chol2inv(x, 2), qr(x), qr(x, LAPACK = TRUE), qr.Q(qr(x)), qr.solve(x, y),
    qr.coef(qr(x), y), qr.fitted(qr(x), y), qr.resid(qr(x), y), qr.qy(qr(x), y), qr.qty(qr(x), y),
    eigen(x), eigen(s), eigen(s, TRUE, TRUE), svd(x), svd(y), svd(x, nu = 1, nv = 0),
    backsolve(x, y), backsolve(x, y, 2, transpose = TRUE), forwardsolve(x, y), isSymmetric(x),
    isSymmetric(s), kappa(x), det(y), solve(y), eigen(y), chol(y)
  )
  for (storage in c("f32", "f64", "i8", "pending f32")) {
    x <- random_snug(c(4, 4), storage, na = FALSE)
    y <- random_snug(if (storage < "g") c(4, 2) else 4, "f16", na = FALSE)
    s <- on_device(crossprod(decode(x)))
    for (code in calls) expect_like_base(x = x, y = y, s = s, quoted = code, tolerance = 1e-12)
  }
  for (x in list(on_device(matrix(1:9, 3)), on_device(diag(c(1, NA))))) {
    for (code in expression(solve(x), chol(x), eigen(x), svd(x), det(x))) {
      expect_like_base(x = x, quoted = code)
    }
  }
})

test_that("f32 is symmetric, and singular, to its own precision", {
  set.seed(2)
  x <- on_device(matrix(stats::rnorm(300), 100))
  weighted <- crossprod(x, x * stats::runif(100))
  expect_true(isSymmetric(weighted))
  expect_false(isSymmetric(weighted, tol = 0))
  expect_identical(eigen(weighted), eigen(as.matrix(weighted), symmetric = TRUE))
  expect_false(isSymmetric(on_device(matrix(1:4, 2) * 1e-7)))
  expect_warning(solve(crossprod(x %*% matrix(stats::rnorm(12), 3))), "singular.*f32")
  expect_silent(solve(on_device(diag(c(1, 1e-10)))))
})

test_that("gpuRcuda's classes keep their family", {
  x <- nvMatrix(diag(2) + 1, type = "float")
  for (result in list(solve(x), chol(x), chol2inv(x), cov(x), snug_dist(x, x))) {
    expect_s4_class(result, "fnvMatrix")
  }
})

test_that("errors are in base R's own words", {
  expect_error(chol(on_device(diag(c(1, -1)))), "^the leading minor")
  expect_error(backsolve(diag(2), 1), "^invalid 'k'")
})
