# One use at least of each C file's entries, on a 3 x 3 matrix x.
uses <- expression(
  snug(x, "u8", scale = "row"), sqrt(x + 1:3) > 2, sum(x), colMeans(x), which(x > 2), t(x),
  x[c(3, 1), "b"], x[x > 2], replace(x, 2:3, 7), cbind(x, 1), x %*% x, scale(x), dist(x),
  eigen(x)$values, snug_block(x, 1:2, 1:2), snug_insert(snug_index(3), x),
  unserialize(serialize(x / 3, NULL)), snug_knn(x, x, 2), snug_knn(x, x, radius = 3),
  snug_read(snug_write(x, tempfile(fileext = ".npy")))
)
square <- matrix(c(4, 1, 0, 1, 3, 2, 0, 2, 5), 3, dimnames = list(NULL, c("a", "b", "c")))

test_that("gctorture changes no result", {
  skip_unless_on_cpu()
  # Only snug's C is tortured, since a collection at each allocation of R's own takes minutes.
  found <- in_new_session(
    {
      library(snug)
      value_of <- function(use) snug:::as_base(eval(use, list(x = snug(square))))
      run <- function() lapply(uses, value_of)
      calm <- run()
      routine <- snug:::C_native
      utils::assignInNamespace("native", ns = "snug", function(...) {
        list(...)
        was_on <- gctorture(TRUE)
        on.exit(gctorture(was_on))
        .External(routine, ...)
      })
      saved <- snug:::native("pack", square, "u4", 1:0, FALSE) / 2
      gctorture(TRUE)
      bytes <- serialize(saved, NULL)
      gctorture(FALSE)
      list(calm = list(calm, serialize(saved, NULL)), tortured = list(run(), bytes))
    },
    uses = uses, square = square
  )
  expect_identical(found$tortured, found$calm)
})

test_that("a dead pointer is an error wherever it is used", {
  dead <- unserialize(serialize(on_device(square), NULL, version = 2))
  for (use in uses) {
    problem <- tryCatch(decode(eval(use, list(x = dead))), error = conditionMessage)
    expect_match(problem, "dead pointer", label = deparse(use))
  }
})

test_that("bad input names its cause, and changes no object", {
  x <- on_device(square, "u4")
  problems <- list(
    "non-conformable" = expression(x + diag(2), x %*% diag(2), crossprod(x, 1:2)),
    "f33" = expression(snug(x, "f33")),
    "character" = expression(snug(matrix("a")), nvMatrix(matrix("a"))),
    "non-numeric|numeric/complex" = expression(x + "a", x %*% matrix("a", 3)),
    "out of bounds" = expression(x[4, 1], x[, "d"], x[4, 1] <- 0),
    "not a multiple" = expression(x[, 1] <- 1:2),
    "absent" = expression(snug_read("absent.npy"), snug(x, device = "absent"))
  )
  for (cause in names(problems)) {
    for (code in problems[[cause]]) expect_error(eval(code), cause, label = deparse(code))
  }
  expect_equal(decode(x), square)
})
