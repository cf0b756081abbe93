products <- c("%*%", "crossprod", "tcrossprod")

test_that("vectors and matrices conform as in base R", {
  set.seed(1)
  shapes <- list(1, 2, 3, c(1, 1), c(1, 3), c(3, 1), c(2, 3), c(3, 2), c(3, 3))
  operands <- lapply(shapes, random_snug, storage = "f32", na = FALSE, named = TRUE)
  for (name in products) {
    for (x in operands) {
      for (y in operands) expect_like_base(x = x, y = y, quoted = call(name, quote(x), quote(y)))
      expect_like_base(x = x, quoted = call(name, quote(x), NULL))
    }
  }
})

test_that("every storage multiplies, with a base operand on either side", {
  set.seed(2)
  for (storage in storages) {
    x <- random_snug(c(7, 5), storage, na = FALSE)
    y <- random_snug(c(5, 3), na = storage == "f32")
    expect_like_base(x %*% y, x = x, y = y, tolerance = 1e-3)
    expect_like_base(x %*% y, x = x, y = decode(y), tolerance = 1e-3)
    expect_like_base(crossprod(y, x), x = x, y = stats::rnorm(7))
    expect_like_base(tcrossprod(x), x = random_snug(c(6, 4), storage), tolerance = 1e-4)
  }
})

test_that("dimnames keep their titles, and odd operands go to base R", {
  x <- on_device(matrix(1:6, 2, dimnames = list(a = c("p", "q"), b = NULL)))
  expect_like_base(list(crossprod(x), tcrossprod(x), x %*% diag(3), 1:2 %*% x), x = x)
  for (y in list(matrix(0, 3, 0), array(1:3), matrix(1i, 3), letters[1:3], NULL, list(1, 2, 3))) {
    expect_like_base(x %*% y, x = x, y = y)
  }
  expect_error(x %*% x, "non-conformable.*2 x 3 and 2 x 3")
})

test_that("a product with a base vector, and a single value, are base matrices", {
  x <- on_device(matrix(1:6, 2), "f16")
  expect_identical(x %*% c(1, 1e-9, 0), matrix(1:2 + 3:4 * 1e-9))
  expect_identical(crossprod(1:2, x), matrix(c(5, 11, 17), 1))
  expect_identical(crossprod(on_device(1:3)), matrix(14))
  expect_identical(snug_type(x %*% diag(3)), "f32")
  expect_identical(snug_device(crossprod(x)), snug_device(x))
})

test_that("gpuRcuda's classes keep their family and type", {
  for (type in c("integer", "float", "double")) {
    x <- nvMatrix(matrix(1:6, 2), type = type)
    for (result in list(x %*% 1:3, crossprod(x), matrix(1:4, 2) %*% x)) {
      expect_identical(class(result), class(x))
    }
    expect_equal(as.matrix(tcrossprod(x)), tcrossprod(matrix(1:6, 2)))
  }
  x <- nvMatrix(diag(c(1e5, 2)), type = "integer")
  expect_warning(result <- x %*% x, "overflow")
  expect_identical(as.vector(result), c(NA, 0L, 0L, 4L))
})

test_that("integer products keep every digit", {
  set.seed(3)
  values <- matrix(sample(200:254, 6000, TRUE), 2000)
  plain <- on_device(values, "u8")
  for (x in list(plain, on_device(values, "u8", missing = TRUE), plain * 201L, plain > 220)) {
    expect_like_base(crossprod(x), x = x, tolerance = 0)
    expect_like_base(crossprod(x, values), x = x, tolerance = 0)
  }
  for (type in c("i32", "u32", "i64")) {
    expect_like_base(crossprod(x), x = on_device(matrix(2^30, 20, 2), type), tolerance = 0)
  }
})

test_that("a large pending operand is multiplied in slabs, and stays pending", {
  set.seed(4)
  values <- matrix(rep_len(sample(0:3, 1009, TRUE), 2.4e6), ncol = 40)
  weights <- sample(3, nrow(values), TRUE)
  x <- on_device(values, "u2") * weights
  values <- values * weights
  y <- matrix(sample(3, 80, TRUE), 40)
  expect_lt(bytes_held_by(gram <- crossprod(x)), 1e5)
  expect_identical(as.matrix(gram), crossprod(values))
  expect_true(all(as.matrix(x %*% y) == values %*% y))
  expect_true(all(as.matrix(tcrossprod(t(y), x)) == t(values %*% y)))
  expect_identical(weights %*% x, weights %*% values)
  expect_lt(snug_bytes(x), 1e6)
})

test_that("outer products are base R's", {
  set.seed(5)
  for (x in list(random_snug(4, named = TRUE), random_snug(1), random_snug(c(2, 3)), 1:3)) {
    y <- random_snug(3, "f16")
    expect_like_base(list(x %o% y, y %o% x, outer(x, y), outer(y, x, "+")), x = x, y = y)
    expect_like_base(outer(x, y, function(a, b, by) a - b * by, by = 2), x = x, y = y)
  }
  expect_s4_class(on_device(1:3) %o% 1:2, "snugMatrix")
})
