test_that("every subscript of a vector is base R's", {
  set.seed(1)
  for (storage in storages) {
    x <- random_snug(12, storage)
    for (i in subscripts_for(12, "v")) expect_like_base(x[i], x = x, i = i)
  }
})

test_that("every single subscript of a matrix is base R's", {
  set.seed(2)
  pairs <- list(
    cbind(c(1, 4, 2), c(3, 1, 3)), cbind(c(1, NA, 0), 2), cbind(5, 1), cbind(-1, 1),
    cbind(c("r2", "r1"), "c3"), cbind("r9", "c1"), matrix(1:3, 1), matrix(c(TRUE, FALSE), 4, 3)
  )
  for (storage in storages) {
    x <- random_snug(c(4, 3), storage)
    for (i in c(sample(subscripts_for(12, "r"), 12), pairs)) expect_like_base(x[i], x = x, i = i)
  }
})

test_that("rows and columns are base R's", {
  set.seed(3)
  rows <- subscripts_for(7, "r")
  columns <- subscripts_for(6, "c")
  for (turn in 1:120) {
    x <- random_snug(c(7, 6))
    for (code in expression(x[i, j, drop = d], x[i, , drop = d], x[, j])) {
      expect_like_base(
        quoted = code, x = x, i = sample(rows, 1)[[1]], j = sample(columns, 1)[[1]], d = turn %% 2
      )
    }
  }
})

test_that("[[ and the odd forms are base R's", {
  set.seed(4)
  forms <- expression(
    x[[2]], x[["v3"]], x[[0]], x[[99]], x[[1:2]], x[[2, 3]], x[["r1", "c2"]], x[[9, 1]], x[[-1]],
    x[1, 1, 1], x[1, 1], x[, ], x[], x[2:3, drop = FALSE], x$a, x[list(1)], x[sum],
    which(x > 0), which(x > 0, useNames = FALSE), which(x > 0, arr.ind = TRUE), which(x > 1e6),
    which(x + 1), x[x > 0], x[is.na(x)], x[x > 1e6]
  )
  for (sizes in list(5, c(4, 3), c(1, 1))) {
    for (named in c(TRUE, FALSE)) {
      x <- random_snug(sizes, named = named)
      for (code in forms) expect_like_base(quoted = code, x = x)
    }
  }
})

test_that("masks of a vector that is too long to list are base R's", {
  set.seed(9)
  forms <- expression(
    x[x > 0], x[x > 1e6], x[c(TRUE, FALSE)], x[is.na(x)], rev(x), ifelse(x > 0, x, 1),
    ifelse(x > 1e6, stop("unused"), 1)
  )
  for (storage in storages) {
    x <- random_snug(1100, storage, named = FALSE)
    for (code in forms) expect_like_base(quoted = code, x = x)
  }
})

test_that("blocks and groups of scales can be cut anywhere", {
  set.seed(5)
  values <- matrix(rnorm(5 * 64), 5)
  for (x in list(on_device(values, "q8_0"), on_device(values, "u4", scale = c(2, 16)))) {
    forms <- expression(
      x[2:3, 3:40], x[c(5, 1, 2), c(64, 1, 7)], x[, 33:64], x[c(7, 300)], x[-3], x[x > 0],
      x[5:1, 60:2][c(9, 1, 200)], (x + 1:5)[cbind(1:2, 40:41)]
    )
    for (code in forms) expect_like_base(quoted = code, x = x)
  }
})

test_that("even subscripts are views, and the others keep their codes", {
  set.seed(6)
  x <- on_device(matrix(sample(c(0:2, NA), 4e4, TRUE), 200), "u2", missing = TRUE)
  expect_equal(bytes_held_by(x[200:2, seq(1, 200, 3)]), 0)
  expect_lte(bytes_held_by(part <- x[sample(200), -7]), 1.1e4)
  expect_equal(snug_type(part), "u2")
  expect_lte(bytes_held_by(squares <- (x^2)[sample(200), ]), 1.1e4)
  expect_true(snug:::native("is_pending", squares))
  expect_false(isS4(x[]))
})
