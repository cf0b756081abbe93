round_trip <- function(x, ...) unserialize(serialize(x, NULL, ...))

# Saves an object, replaces the first of some text in the result, and reads that back.
edited <- function(x, from, to) {
  text <- rawToChar(serialize(x, NULL, ascii = TRUE))
  stopifnot(grepl(from, text))
  unserialize(charToRaw(sub(from, to, text)))
}

test_that("every storage comes back as it was", {
  set.seed(1)
  objects <- list(
    on_device(matrix(rnorm(192), 3), "q4_0"), on_device(rnorm(64), "q8_0"),
    on_device(matrix(rnorm(35), 5), "i3", scale = c(2, 3)), nvMatrix(diag(2), type = "float"),
    on_device(c(NA, NaN, -0))
  )
  for (storage in storages) {
    for (sizes in list(7, c(5, 3), c(1, 4))) objects <- c(objects, random_snug(sizes, storage))
  }
  for (x in c(objects, on_device(numeric()), on_device(matrix(0, 0, 3)))) {
    copy <- round_trip(round_trip(x))
    facts <- function(x) list(decode(x), class(x), snug_type(x), snug_device(x), snug_bytes(x))
    expect_identical(facts(copy), facts(x))
    expect_identical(decode(round_trip(copy)), decode(x))
  }
})

test_that("a saved object holds its packed bytes, even if it is mapped or pending", {
  set.seed(2)
  codes <- on_device(matrix(sample(0:3, 4e5, TRUE), 400), "u2")
  pending <- (codes - rnorm(400)) / 3
  size <- function(x) length(serialize(x, NULL))
  expect_lt(size(codes), 1.02e5)
  expect_lt(size(pending), 1.06e5)
  expect_lt(snug_bytes(round_trip(pending)), 1.06e5)
  expect_identical(decode(round_trip(pending)), decode(pending))

  path <- snug_write(snug(codes, "u8"), tempfile(fileext = ".npy"))
  saved <- serialize(snug_read(path), NULL)
  unlink(path)
  expect_identical(decode(unserialize(saved)), decode(codes))
})

test_that("a pending result of any operator and a single value comes back", {
  x <- on_device(rep_len(c(0:2, NA), 64), "u2", missing = TRUE)
  known <- function(f) function(a, b) f(a, b, na.rm = TRUE)
  operators <- c(
    unlist(lapply(getGroupMembers("Ops"), getGroupMembers)), atan2, pmin, known(pmin), known(pmax)
  )
  for (f in lapply(operators, match.fun)) {
    for (value in list(0L, 1.5, NA)) {
      for (y in list(f(x, value) / 2, f(value, x) / 2)) {
        expect_identical(decode(round_trip(y)), decode(y))
      }
    }
  }
})

test_that("objects that were saved in format 1 can be read", {
  objects <- readRDS(test_path("format-1.rds"))
  for (pair in objects) expect_equal(decode(pair$snug), pair$base, tolerance = 1e-6)
  expect_length(objects, 7)
})

test_that("an object whose device is absent comes back on the CPU, with a message", {
  x <- edited(snug(1:3), "\n3\ncpu\n", "\n7\ncuda:99\n")
  expect_message(total <- sum(x), "cuda:99")
  expect_identical(list(total, snug_device(x)), list(6, "cpu"))
})

test_that("a dead or damaged object is an error", {
  x <- snug(matrix(1:6, 2), "u8", scale = "row")
  expect_error(decode(round_trip(x, version = 2)), "version 2")
  expect_error(decode(new("snugVector")), "dead pointer")
  expect_error(decode(edited(x, "\n13\n1\n1\n16\n", "\n13\n1\n2\n16\n")), "format 2")
  expect_error(decode(edited(x, "\n2\nu8\n", "\n3\nu16\n")), "damaged")
  expect_error(decode(edited(x, "\n2\nu8\n", "\n2\nu4\n")), "damaged")
  expect_error(decode(edited(x, "\n6\ndouble\n", "\n4\nlist\n")), "damaged")
  for (name in c("nodes", "tensor", "codes", "bytes", "shape", "group", "bound")) {
    expect_error(decode(edited(x, name, toupper(name))), "damaged", label = name)
  }
  pending <- snug(1:99, "u8") / 2
  expect_error(decode(edited(pending, "\n13\n2\n1\n2\n", "\n13\n2\n1\n3\n")), "no operand 3")
  expect_error(decode(edited(pending, "\n13\n2\n1\n2\n", "\n13\n2\n2\n2\n")), "0 dimensions")
  pending <- snug(1:99, "u1", scale = "tensor") / snug(99:1, "u2", scale = "tensor")
  expect_error(decode(edited(pending, "\n99\n", "\n98\n")), "do not conform")
})
