test_that("variances and correlations are base R's", {
  set.seed(1)
  uses <- c("everything", "complete.obs", "pairwise", "all.obs", "na.or.complete", "other")
  for (storage in storages) {
    x <- random_snug(c(12, 3), storage)
    y <- random_snug(if (storage < "p") 12 else c(12, 2), na = FALSE)
    expect_like_base(list(var(y), sd(x), sd(x, TRUE)), x = x, y = y)
    expect_like_base(list(var(x), var(x, na.rm = TRUE)), x = x, tolerance = 1e-4)
    for (use in c("everything", sample(uses, 2))) {
      expect_like_base(list(cov(x, use = use), cor(x, use = use)), x = x, tolerance = 1e-4)
      expect_like_base(cov(x, y, use), x = x, y = y, tolerance = 1e-3)
      expect_like_base(cor(y, x, use), x = x, y = decode(y))
    }
  }
  x <- random_snug(8, "f32", na = FALSE)
  expect_like_base(list(cor(x, 8:1), cov(x, x), cor(x, x^2, method = "spearman")), x = x)
  for (code in expression(cor(x), cov(x, 1:3), cor(x, letters[1:8]), var(x[1:2], NULL, use = 1))) {
    expect_like_base(x = x, quoted = code)
  }
})

test_that("constant, infinite and distant columns are handled", {
  set.seed(2)
  values <- cbind(5, c(Inf, 1:19), matrix(stats::rnorm(40), 20) + 1e6, 1e25 * 1:20)
  x <- on_device(values)
  expect_like_base(list(cov(x), cor(x), cor(x, x), sd(x[, 3:4])), x = x)
  expect_like_base(list(cov(x, use = "pair"), cor(x, use = "pair"), cor(x, use = "all")), x = x)
  expect_warning(cor(x), "standard deviation is zero")
  expect_identical(diag(cor(x[, 3:5])), rep(1, 3))
  expect_like_base(list(var(x), cov(x), sd(x)), x = on_device(matrix(1:2, 1)))
  expect_like_base(list(var(x), sd(x)), x = on_device(3))
})

test_that("dist() gives base R's object", {
  set.seed(3)
  for (storage in storages) {
    x <- random_snug(c(6, 3), storage, na = storage > "f4")
    for (method in c("euclidean", "man", sample(c("maximum", "minkowski", "binary", "no"), 1))) {
      expect_like_base(dist(x, method, upper = TRUE), x = x)
    }
  }
  expect_like_base(dist(x), x = random_snug(5, "f32"))
  expect_like_base(dist(x), x = on_device(matrix(1:3, 1)))
  expect_like_base(dist(x), x = on_device(cbind(c(Inf, Inf, 1, NA), c(1, 2, 3, NA))))
  values <- matrix(stats::rnorm(9600), 300)[c(1:299, 1), ] + 1e4
  for (x in list(on_device(values), on_device(values - 1e4, "q8_0"))) {
    expect_like_base(dist(x), x = x, tolerance = 1e-12)
    expect_identical(dist(x)[299], 0)
  }
})

test_that("snug_dist() measures between two matrices", {
  set.seed(4)
  for (na in c(FALSE, TRUE)) {
    x <- random_snug(c(4, 5), "f16", na, named = TRUE)
    y <- random_snug(c(260, 5), "u2 with NA", na, named = TRUE)
    all <- function(method) as.matrix(dist(rbind(decode(x), decode(y)), method))[1:4, -(1:4)]
    expect_equal(snug_dist(x, y), all("euclidean"))
    expect_equal(snug_dist(decode(x), y, "sqeuclidean"), all("euclidean")^2)
    expect_equal(snug_dist(x, decode(y), "manhattan"), all("manhattan"))
  }
  expect_identical(snug_dist(x, metric = "l1"), snug_dist(x, metric = "manhattan"))
  expect_identical(snug_knn(x, metric = "manhattan"), snug_knn(x, metric = "l1"))
  expect_error(snug_dist(x, metric = "dot"), "'metric' must be")
  expect_error(snug_dist(x, t(x)), "5 and 4")
})

test_that("every norm is base R's", {
  set.seed(5)
  for (storage in storages) {
    x <- random_snug(c(5, 4), storage, na = storage == "f16")
    for (type in c("o", "1", "I", "F", "E", "M", "2", "x")) expect_like_base(norm(x, type), x = x)
  }
  expect_like_base(norm(x), x = x)
  for (size in c(1e-200, 0, 1e200, Inf)) {
    expect_like_base(log(norm(x, "F")), x = on_device(matrix(size, 2, 2), "f64"))
  }
  expect_like_base(norm(x), x = on_device(1:3))
  expect_like_base(norm(x, "2"), x = random_snug(c(4000, 30), "u4"))
})

test_that("base objects are treated as before", {
  x <- cbind(a = c(1, 4, 2), b = c(NA, 3, 1))
  calls <- expression(
    var(x, na.rm = TRUE), var(x), cor(x, method = "k"), sd(x), dist(x), norm(x), outer(1:2, 1:2),
    eigen(diag(2)), solve(diag(2)), backsolve(diag(2), 1:2), forwardsolve(diag(2), 1:2),
    chol2inv(diag(2)), crossprod(x), tcrossprod(1:2), solve(qr(diag(2)), 1:2),
    backsolve(2, 4), forwardsolve(2, 4), chol2inv(2), qr.solve(diag(2)), qr.fitted(qr(1:2), 2:1)
  )
  for (code in calls) expect_identical(eval(code), eval(code, list(x = x), asNamespace("stats")))
})
