turn <- function(x, period = 2 * pi) abs((x + period / 2) %% period - period / 2)
rotation <- function(a, b) 2 * acos(min(1, abs(sum(a * b)) / sqrt(sum(a^2) * sum(b^2))))
euclid <- function(a, b) sqrt(sum((a - b)^2))

brute_force <- function(base, queries, k, measure = euclid, sign = 1) {
  all <- apply(decode(queries), 1, function(query) apply(decode(base), 1, measure, query))
  index <- apply(sign * all, 2, order)[seq_len(k), , drop = FALSE]
  list(index = t(index), distance = t(matrix(all[cbind(c(index), c(col(index)))], k)))
}

random_rows <- function(rows, columns) matrix(stats::rnorm(rows * columns), rows)

test_that("neighbours are those of base R, for every storage", {
  set.seed(1)
  for (storage in storages) {
    base <- random_snug(c(30, 5), storage, na = FALSE, named = FALSE)
    queries <- random_snug(c(4, 5), storage, na = FALSE, named = FALSE)
    expected <- brute_force(base, queries, 3)
    expect_equal(snug_knn(base, queries, 3), expected, tolerance = 1e-6, label = storage)
    expect_equal(snug_knn(base, decode(queries), 3), expected, tolerance = 1e-6, label = storage)
    expect_equal(snug_knn(decode(base), decode(queries), 3, device = test_device), expected)
  }
})

test_that("each metric is its formula", {
  set.seed(2)
  check <- function(metric, columns, measure, ..., sign = 1) {
    base <- random_rows(40, columns)
    queries <- random_rows(3, columns)
    expect_equal(
      snug_knn(base, queries, 4, metric, ..., device = test_device),
      brute_force(base, queries, 4, measure, sign),
      tolerance = 1e-6, label = metric
    )
  }
  check("sqeuclidean", 5, function(a, b) sum((a - b)^2))
  check("l1", 5, function(a, b) sum(abs(a - b)))
  check("dot", 5, function(a, b) sum(a * b), sign = -1)
  check("cosine", 5, function(a, b) 1 - sum(a * b) / sqrt(sum(a^2) * sum(b^2)))
  check("so3", 4, rotation)
  check("se3", 7, function(a, b) euclid(a[1:3], b[1:3]) + 2 * rotation(a[4:7], b[4:7]), weight = 2)
  check("se2", 3, function(a, b) euclid(a[1:2], b[1:2]) + turn(a[3] - b[3]))
  check("se2", 3, function(a, b) euclid(a[1:2], b[1:2]), weight = 0)
  check("torus-l1", 2, function(a, b) sum(1:2 * turn(a - b, 3:4)), weights = 1:2, periods = 3:4)

  bits <- random_rows(40, 70) > 0
  expected <- brute_force(bits, bits[1:3, ], 4, function(a, b) sum(a != b))
  expect_equal(snug_knn(bits, bits[1:3, ], 4, "hamming"), expected)
  expect_equal(snug_knn(on_device(bits, "u1"), bits[1:3, ], 4, "hamming"), expected)
  expect_equal(snug_knn(on_device(bits + 0) > 0, bits[1:3, ], 4, "hamming"), expected)
})

test_that("a car's distance has a direction and a turning radius", {
  ahead <- matrix(c(3, 0, 0), 1)
  distance <- function(...) c(snug_knn(ahead, c(0, 0, 0), 1, ..., device = test_device)$distance)
  expect_equal(distance("dubins-from"), 3)
  expect_equal(distance("dubins-to", turn_radius = 0.5), 3 + pi)
  expect_equal(distance("dubins-from", direction = "to"), 3 + 2 * pi)
  expect_equal(distance("reeds-shepp", direction = "to"), 3)
})

test_that("masks, radii and candidates limit a search, and NA pads it", {
  line <- on_device(c(0, 1, 2, 3, 10))
  found <- function(...) snug_knn(line, c(0.1, 9), ...)$index
  expect_identical(found(2, mask = c(FALSE, TRUE, FALSE, TRUE, TRUE)), rbind(c(2L, 4L), 5:4))
  expect_identical(found(3, first = 2), rbind(c(1:2, NA), c(2:1, NA)))
  expect_identical(found(radius = 2), rbind(1:3, c(5L, NA, NA)))
  expect_identical(found(2, radius = 2), rbind(1:2, c(5L, NA)))
  expect_identical(found(2, "dot", radius = 5), rbind(c(NA, NA), 5:4))
  expect_identical(found(1, candidates = rbind(c(4, 3), c(NA, 1))), rbind(3L, 1L))
  expect_identical(dim(found(0)), c(2L, 0L))
  expect_identical(snug_knn(c(1, NA), 0, 2), list(index = cbind(1L, NA), distance = cbind(1, NA)))
  expect_identical(snug_knn(c(1L, NA), 0, 2)$index, cbind(1L, NA))
  expect_identical(snug_knn(matrix(0, 0, 2), 1:2, 1)$index, matrix(NA_integer_))
  expect_identical(dim(snug_knn(diag(2), matrix(0, 0, 2), 3)$distance), c(0L, 3L))
})

test_that("bad searches are errors, which count rows from 1", {
  poses <- rbind(c(0, 0, 0, 1), 0)
  expect_error(snug_knn(poses, poses[1, ], 1, "so3"), "row 2 has a zero quaternion")
  expect_error(snug_knn(diag(4), poses, 1, "so3"), "query 2 has a zero quaternion")
  expect_error(snug_knn(poses, k = 1, metric = "torus", periods = c(1, 1, 0, 1)), "period 3")
  expect_error(snug_knn(poses, k = 1, metric = "torus", weights = 1), "each of the 4 columns")
  expect_error(snug_knn(poses, k = 1, metric = "se2"), "3 dimensions")
  expect_error(snug_knn(diag(3), k = 1, metric = "reeds-shepp", turn_radius = 0), "turn radius")
  expect_error(snug_knn(poses, diag(3)), "3 columns")
  expect_error(snug_knn(poses, matrix("a", 1, 4)), "'queries' is of type character")
  expect_error(snug_knn(poses, metric = "nearest"), "nearest")
  for (k in list(-1, 1.5, NA, 1:2, "a")) expect_error(snug_knn(poses, k = k), "'k'")
  expect_error(snug_knn(poses, mask = c(TRUE, NA)), "'mask'")
  expect_error(snug_knn(poses, candidates = cbind(2:3)), "from 1 to 2")
})

test_that("an index follows inserts and removals, and survives saving", {
  set.seed(3)
  for (metric in c("l2", "se2")) {
    rows <- random_rows(30, 3)
    weight <- if (metric == "se2") 2
    index <- snug_index(3, metric, weight = weight, device = test_device)
    expect_identical(snug_knn(index, rows[1, ], 1)$index, matrix(NA_integer_))
    expect_identical(snug_insert(index, rows[1, ]), 1L)
    expect_identical(snug_insert(index, on_device(rows[2:29, ], "f64")), 2:29)
    snug_remove(index, c(1, 7))
    copy <- unserialize(serialize(index, NULL))
    for (each in list(index, copy)) {
      expect_identical(snug_insert(each, rows[30, ]), 30L)
      expect_error(snug_remove(each, c(2, 7)), "no row 7")
      expect_equal(
        snug_knn(each, rows, 3),
        snug_knn(rows, rows, 3, metric, weight = weight, mask = !1:30 %in% c(1, 7))
      )
    }
  }
  expect_error(snug_insert(index, c(0, NA, 0)), "row 31")
  expect_error(snug_insert(index, 1:2), "2 columns")
  expect_error(snug_knn(index, rows, metric = "l1"), "has the metric")
  expect_output(print(copy), "28 rows of 3 f64 values under se2")
  expect_output(print(index), "28 rows")
})
