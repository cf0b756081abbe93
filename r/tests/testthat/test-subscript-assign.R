values <- list(
  1, 2L, TRUE, NA, NaN, 0.5, -3, 300L, 1e6, Inf, c(1, 2), c(2L, NA, 0L), numeric(), NULL, "a",
  factor("z"), on_device(c(1, 0), "f16"), on_device(2, "u4") + 1L, list(1)
)

# These hold every value above exactly, or else widen.
exact <- c("f32", "f64", "i32", "i8", "u4", "bool", "u2 with NA", "turned f32", "pending integer")

test_that("every assignment to a vector is base R's", {
  set.seed(1)
  for (i in subscripts_for(12, "v")) {
    for (value in sample(values, 7)) {
      x <- random_snug(12, sample(exact, 1))
      expect_like_base(`[<-`(x, i, value = value), x = x, i = i, value = value)
    }
  }
})

test_that("every assignment to a matrix is base R's", {
  set.seed(2)
  rows <- subscripts_for(6, "r")
  columns <- subscripts_for(5, "c")
  pairs <- list(cbind(1:2, 4:3), cbind("r1", "c2"), cbind(c(1, NA), 1))
  singles <- c(subscripts_for(30, "r"), pairs)
  forms <- expression(
    `[<-`(x, i, j, value = v), `[<-`(x, i, , value = v), `[<-`(x, , j, value = v),
    `[<-`(x, k, value = v)
  )
  for (turn in 1:100) {
    x <- random_snug(c(6, 5), sample(exact, 1))
    for (code in forms) {
      expect_like_base(
        quoted = code, x = x, i = sample(rows, 1)[[1]], j = sample(columns, 1)[[1]],
        k = sample(singles, 1)[[1]], v = sample(values, 1)[[1]]
      )
    }
  }
})

test_that("[[<- and the odd forms are base R's", {
  set.seed(3)
  forms <- expression(
    x[[2]] <- 1, x[["v3"]] <- 2, x[["new"]] <- 2, x[[15]] <- 1L, x[[2, 3]] <- NA, x[[1]] <- 1:2,
    x[[0]] <- 1, x[[9, 1]] <- 1, x[[1]] <- "a", x[] <- 1:2, x[, ] <- 3, x[1, 1, 1] <- 0,
    x[x > 0] <- 7, x[x > 0] <- 1:2, x[is.na(x)] <- 0.5, x[x > 1e5] <- 0.5, x[] <- rev(x),
    x[4:1] <- x[1:4], diag(x) <- 9, diag(x) <- diag(x) + 1L, diag(x) <- 1:2, x$a <- 1,
    x <- `[<-`(x, 2, 0), x <- `[<-`(x, 2, , 1:3), x <- `[<-`(x, , 1), x <- `[[<-`(x, 2, 1)
  )
  for (sizes in list(6, c(4, 3))) {
    for (storage in c(sample(exact, 4), "pending f32")) {
      x <- random_snug(sizes, storage)
      for (code in forms) expect_like_base(quoted = call("{", code, quote(x)), x = x)
    }
  }
})

test_that("an empty object stays empty", {
  expect_like_base(`[<-`(x, value = 1), x = on_device(numeric()))
})

test_that("a long vector takes short subscripts without listing its positions", {
  count <- 2^22 + 3
  x <- rep_len(on_device(0:2, "u2"), count)
  expect_equal(bytes_held_by(inner <- x[-c(1, count)]), 0)
  expect_equal(c(length(inner), inner[1]), c(count - 2, 1))
  expect_equal(x[-5][3:6][], c(2, 0, 2, 0))
  expect_equal(range(x[c(FALSE, TRUE, FALSE)]), c(1, 1))
  x[c(TRUE, FALSE, FALSE)] <- 3L
  x[3] <- 0L
  expect_equal(head(x, 7)[], c(3, 1, 0, 3, 1, 2, 3))
})

test_that("the type stays if it holds the value, and widens if not", {
  type_after <- function(x, value) {
    x[2] <- value
    expect_equal(x[2] + 0, value + 0, tolerance = 0.02)
    snug_type(x)
  }
  small <- on_device(1:3, "u4")
  expect_equal(
    vapply(list(15L, 15, 16L, -1L, NA, 0.5, 2^30 + 1), type_after, "", x = small),
    c("u4", "u4", "i32", "i32", "i32", "f32", "f64")
  )
  expect_equal(
    vapply(list(0.1, NA, Inf, 1e6, 1e300), type_after, "", x = on_device(1:3, "f16")),
    c("f16", "f16", "f16", "f32", "f64")
  )
  for (value in c(Inf, 500)) expect_equal(type_after(on_device(1:3, "e4m3fn"), value), "f32")
  expect_equal(vapply(list(0, -1), type_after, "", x = on_device(1:2, "e8m0")), c("f32", "f32"))
  expect_equal(type_after(on_device(c(0, 1, NA), "u2", missing = TRUE), 3L), "i32")
  scaled <- on_device(cbind(c(0, 5, 10), 7), "u8", scale = "column")
  expect_equal(vapply(list(3.3, 11, NA), type_after, "", x = scaled), c("u8", "f32", "f32"))
  expect_equal(type_after(scaled[, 2:1], 6), "f32")
  expect_equal(type_after(on_device(1:32, "q8_0"), 0.1), "f32")
  grouped <- on_device(matrix(c(0, 10), 4, 8), "u8", scale = c(2, 4))
  grouped[c(4, 1, 2), c(8, 1, 2)] <- 1:9
  grouped[grouped > 9.5] <- 4
  expect_equal(snug_type(grouped), "u8")
  expect_equal(grouped[c(4, 1, 2), c(8, 1, 2)][], matrix(1:9, 3), tolerance = 0.02)
})

test_that("filling NA changes no code, and a pending object stays pending", {
  set.seed(4)
  x <- on_device(matrix(sample(c(0:2, NA), 4e4, TRUE), 200), "u2", missing = TRUE)
  fill <- function(x, value) `[<-`(x, is.na(x), value = value)
  expect_equal(bytes_held_by(fill(x, 0.5)), 0)
  expect_equal(bytes_held_by(fill(sqrt(x), 0)), 0)
  expect_like_base(fill(x, 0.5), x = x)
  expect_like_base(fill(x, 7L) * 2L, x = x)
  expect_like_base(`[<-`(fill(x, 1L), 1:2, value = c(NA, 1L)), x = x)
  x[, 2] <- 1L
  x[, 3] <- NA
  z <- scale(x)
  expect_lt(bytes_held_by(fill(z, 0)), 4000)
  expect_like_base(fill(z, 2), z = z)
  expect_like_base(`[<-`(z, 1, 1, value = 0.3), z = z)
})

test_that("a loop of assignments writes in place", {
  x <- on_device(matrix(0, 1000, 1000))
  before <- x
  expect_lt(bytes_held_by(for (j in 1:20) x[, j] <- x[, j + 1] + j), 2e5)
  expect_equal(x[7, 19:21], c(19, 20, 0))
  expect_equal(sum(before), 0)
})

test_that("no assignment changes another object", {
  set.seed(5)
  for (storage in c("f32", "turned f32", "i8", "u2 with NA")) {
    first <- random_snug(c(300, 301), storage, named = FALSE)
    pool <- list(list(snug = first, base = decode(first)))
    for (turn in 1:60) {
      k <- if (runif(1) < 0.7) 1 else sample(length(pool), 1)
      i <- sample(nrow(pool[[k]]$base), 3)
      j <- sample(ncol(pool[[k]]$base), 3)
      change <- sample(model_changes, 1)[[1]]
      changed <- lapply(pool[[k]], function(x) change(x, i, j))
      if (runif(1) < 0.3) pool <- c(pool, pool[k])
      if (runif(1) < 0.3) pool <- c(pool, list(lapply(pool[[k]], sample(model_readers, 1)[[1]])))
      pool[[k]] <- changed
      if (length(pool) > 6) {
        old <- sample(2:length(pool), 1)
        expect_true(identical(decode(pool[[old]]$snug), pool[[old]]$base))
        pool[[old]] <- NULL
      }
    }
    for (pair in pool) expect_true(identical(decode(pair$snug), pair$base))
  }
})
