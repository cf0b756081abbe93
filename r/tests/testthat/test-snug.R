test_that("every type that can be written gives back what it holds", {
  types <- c(
    paste0("u", c(1:32, 64)), paste0("i", c(2:32, 64)), "e2m1", "e2m3", "e3m2", "e4m3fn", "e5m2",
    "f16", "bf16", "f32", "f64", "q8_0", "q4_0", "q4_1", "q5_0", "q5_1", "mxfp4"
  )
  values <- matrix(c(0, 1, 1), 5, 96, dimnames = list(letters[1:5], NULL))
  for (type in types) {
    x <- on_device(values, type)
    expect_identical(snug_type(x), type)
    expect_equal(as.matrix(x) + 0, values, tolerance = 1e-3)
  }
  expect_identical(as.vector(on_device(c(0.25, 8), "e8m0")), c(0.25, 8))
})

test_that("an object takes the bytes of its type", {
  bytes <- vapply(
    c("u1", "u2", "i5", "f16", "f32", "f64"), function(type) snug_bytes(snug(numeric(800), type)), 0
  )
  expect_identical(unname(bytes), c(1, 2, 5, 16, 32, 64) * 100)
})

test_that("the decoded mode is the narrowest of R's that holds the type", {
  modes <- vapply(
    c("bool", "u1", "i32", "u31", "u32", "i64", "f16"), function(type) typeof(snug(1, type)), ""
  )
  expect_identical(unname(modes), rep(c("logical", "integer", "double"), c(1, 3, 3)))
  expect_identical(as.vector(snug(c(0, 0.2, -3, NA), "bool")), c(FALSE, TRUE, TRUE, NA))
})

test_that("NA survives where it can, and is refused elsewhere", {
  for (type in c("f64", "f32", "f16", "bf16", "e5m2")) {
    values <- as.vector(on_device(c(NA, NaN, 1), type))
    expect_identical(is.na(values) + is.nan(values), c(1L, 2L, 0L))
  }
  expect_identical(is.na(as.vector(on_device(c(NA, 1), "e4m3fn"))), c(TRUE, FALSE))
  expect_identical(as.vector(on_device(c(NA, -7L), "i32")), c(NA, -7L))
  for (type in c("u2", "i8", "e2m1", "i64")) {
    expect_error(on_device(c(NA, 1), type), paste(type, "cannot hold NA"))
    expect_identical(as.double(on_device(c(NA, 1), type, missing = TRUE)), c(NA, 1))
  }
  expect_error(on_device(rep(NA, 32), "q4_0"), "cannot hold NA")
  expect_error(on_device(c(NA, 1), "u8", scale = "tensor"), "missing = TRUE")
})

test_that("clipping is never silent", {
  expect_warning(x <- on_device(c(1, 300, -2), "u8"), "2 of the values are outside the range of u8")
  expect_identical(as.vector(x), c(1L, 255L, 0L))
  expect_warning(on_device(c(3, NA), "u2", missing = TRUE), "clipped")
  expect_warning(on_device(1e6, "f16"), "clipped")
})

test_that("scales are fitted to the tensor, its rows, its columns or groups", {
  set.seed(8)
  values <- matrix(stats::runif(60), 6) * 10^(1:6)
  error <- function(x, values) max(abs(as.matrix(x) - values) / 10^(1:6))
  expect_lt(error(on_device(values, "u8", scale = "row"), values), 0.003)
  expect_lt(error(on_device(values, "i8", scale = c(1, 5)), values), 0.005)
  expect_lt(
    max(abs(t(as.matrix(on_device(t(values), "u8", scale = "column"))) - values) / 10^(1:6)),
    0.003
  )
  expect_gt(error(on_device(values, "u8", scale = "tensor"), values), 0.1)
  expect_identical(snug_type(snug_compute(on_device(values, "u8", scale = "row") * 2)), "f32")
  times <- 1.7e9 + 0:255
  expect_identical(as.vector(on_device(times, "u8", scale = "tensor")), times)
})

test_that("a snug object converts, and keeps its type and device unless told", {
  x <- on_device(c(a = 1, b = 2), "u4")
  expect_identical(snug_type(snug(x)), "u4")
  expect_identical(snug_device(snug(x, "f16")), snug_device(x))
  expect_identical(snug_device(snug(x * 2, device = "cpu")), "cpu")
  expect_identical(decode(snug(x / 4, "f16")), c(a = 0.25, b = 0.5))
  expect_identical(decode(x + snug(1:2)), c(a = 2, b = 4))
})

test_that("what holds numbers is taken, and the rest is refused by name", {
  expect_identical(decode(snug(data.frame(a = 1:2, b = 3:4), "u8")), cbind(a = 1:2, b = 3:4))
  expect_identical(decode(snug(table(c("p", "q", "q")), "u8")), c(p = 1L, q = 2L))
  expect_identical(decode(snug(as.raw(7), "u8")), 7L)
  expect_error(snug(matrix("a")), "of type character")
  expect_error(snug(factor(1)), "factor")
  expect_error(snug(array(0, c(1, 1, 1))), "3 dimensions")
  expect_error(snug(1, "f33"), "f33")
  expect_error(snug(1, c("f32", "f64")), "'type' must be one")
  expect_error(snug(1, device = "abacus"), "abacus")
  expect_error(snug(1:3, "u8", scale = "row"), "'scale' must be")
  expect_error(snug(matrix(0, 32, 5), "q4_0"), "blocks of 32 values along a row, but a row has 5")
  expect_error(snug(numeric(256), "q4_k"), "q4_k")
  expect_error(snug_bytes(1:3), "snug vector or matrix is needed")
  expect_error(methods::new("snugVector") + 1, "dead pointer")
})

test_that("a bad number of threads is named", {
  before <- options(snug.threads = "many")
  on.exit(options(before))
  expect_error(snug(1:3), "snug.threads")
})

test_that("coercions give what base R gives", {
  set.seed(9)
  for (name in c(
    "as.vector", "as.numeric", "as.integer", "as.logical", "as.character", "as.list", "as.matrix",
    "as.array", "as.data.frame", "is.numeric", "is.matrix", "length", "dim", "names", "dimnames",
    "NROW", "NCOL", "typeof", "format", "toString"
  )) {
    for (sizes in list(4, c(3, 2))) {
      expect_like_base(quoted = call(name, quote(x)), x = random_snug(sizes))
    }
  }
  expect_true("cpu" %in% snug_devices()$name)
})
