written <- function(x, extension) snug_write(x, tempfile(fileext = extension))

text_file <- function(..., extension = ".csv") {
  path <- tempfile(fileext = extension)
  writeLines(c(...), path)
  path
}

npy_file <- function(shape, bytes, type = "|u1", fortran = "False") {
  header <- sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s)}\n", type, fortran, shape)
  path <- tempfile(fileext = ".npy")
  start <- c(0x93, utf8ToInt("NUMPY"), 1, 0, nchar(header), 0, utf8ToInt(header))
  writeBin(as.raw(c(start, bytes)), path)
  path
}

for (extension in c(".npy", ".npz", ".safetensors", ".gguf")) {
  test_that(paste("base objects come back from", extension), {
    skip_without_format(extension)
    objects <- list(matrix(c(pi, NA, NaN, -Inf, 1e-300, 6), 2), matrix(1:6, 3), c(1.5, 2), 7L)
    if (extension != ".gguf") objects <- c(objects, list(c(TRUE, FALSE), matrix(0, 0, 3)))
    for (x in objects) expect_identical(decode(snug_read(written(x, extension))), x)
  })
}

test_that("a file's rows are R's rows, and further axes are columns", {
  expect_identical(decode(snug_read(npy_file("2, 3", 1:6))), matrix(1:6, 2, byrow = TRUE))
  expect_identical(decode(snug_read(npy_file("2, 3", 1:6, fortran = "True"))), matrix(1:6, 2))
  expect_identical(decode(snug_read(npy_file("2, 2, 3", 1:12))), matrix(1:12, 2, byrow = TRUE))
  expect_identical(
    decode(snug_read(npy_file("2, 2, 3", 1:12, fortran = "True"))),
    matrix(aperm(array(1:12, c(2, 2, 3)), c(1, 3, 2)), 2)
  )
  expect_identical(decode(snug_read(npy_file("", 9))), 9L)
  expect_identical(dim(snug_read(npy_file("0, 2, 3", NULL))), c(0L, 6L))
  bytes <- readBin(written(matrix(as.raw(1:6), 2), ".npy"), "raw", 1000)
  expect_identical(tail(bytes, 6), as.raw(c(1, 3, 5, 2, 4, 6)))
})

test_that("a file is mapped, and can be written over while it is", {
  path <- written(snug(matrix(1, 1000, 1000), "f16"), ".npy")
  expect_lt(bytes_held_by(x <- snug_read(path)), 1000)
  expect_identical(snug_type(x), "f16")
  snug_write(x + 1, path)
  expect_identical(c(sum(x), sum(snug_read(path, device = test_device))), c(1e6, 2e6))
})

test_that("safetensors keeps every storage, and lists", {
  skip_without_format(".safetensors")
  set.seed(1)
  for (storage in storages) {
    x <- random_snug(c(5, 3), storage, na = storage != "bool", named = FALSE)
    expect_identical(decode(snug_read(written(x, ".safetensors"))), decode(x), label = storage)
  }
  blocks <- snug(matrix(rnorm(192), 3), "q4_0")
  path <- written(list(w = blocks, "\u00e9" = 1:3, big = snug(1:4) > 2), ".safetensors")
  listed <- snug_contents(path)
  expect_setequal(listed$name, c("w", "\u00e9", "big"))
  expect_identical(listed$shape[[match("w", listed$name)]], c(3, 64))
  expect_identical(decode(snug_read(path, "w")), decode(blocks))
  expect_identical(decode(snug_read(path, "\u00e9")), 1:3)
  expect_identical(decode(snug_read(path, "big")), 1:4 > 2)
  expect_error(snug_read(path), "big")
  expect_error(snug_read(path, "absent"), "absent")
})

test_that("NA is kept or refused", {
  expect_warning(path <- written(c(1L, NA), ".npy"), "only R reads as NA")
  expect_identical(decode(snug_read(path)), c(1L, NA))
  expect_identical(is.na(decode(snug_read(written(snug(c(1, NA), "f16"), ".npy")))), c(FALSE, TRUE))
  expect_error(written(snug(c(1, NA), "u8", missing = TRUE), ".npy"), "no NA for u8")
  expect_error(written(c(TRUE, NA), ".npy"), "logical NA")
})

test_that("tables keep their names, and take options", {
  skip_without_format(".csv")
  x <- matrix(c(1.5, NA, 3, 4), 2, dimnames = list(c("a,b", "\u00e9"), c("x", "y")))
  expect_identical(decode(snug_read(written(x, ".csv"))), x)
  expect_identical(decode(snug_read(written(as.data.frame(x), ".tsv"))), x)
  expect_identical(snug_type(snug_read(written(x, ".csv"), type = "f16")), "f16")
  unclear <- text_file("1,5", "2,5")
  expect_error(snug_read(unclear), "delimiter = \",\" or decimal = \",\"", fixed = TRUE)
  expect_identical(decode(snug_read(unclear, decimal = ",")), matrix(c(1.5, 2.5)))
  expect_identical(
    decode(snug_read(unclear, delimiter = ",", header = TRUE)),
    matrix(c(2, 5), 1, dimnames = list(NULL, c("1", "5")))
  )
  walk <- text_file("0.5 1 2 3 0 0 0 1", "1.5 4 5 6 1 0 0 0", extension = ".txt")
  expect_identical(decode(snug_read(walk, trajectory = "tum"))[2, ], c(4, 5, 6, 1, 0, 0, 0))
  expect_identical(decode(snug_read(walk, "time", trajectory = "tum")), c(0.5, 1.5))
})

test_that("PLINK gives counts of the first allele, with names", {
  stem <- tempfile()
  writeLines(sprintf("family s%d 0 0 0 -9", 1:5), paste0(stem, ".fam"))
  writeLines(sprintf("1 rs%d 0 1 A C", 1:2), paste0(stem, ".bim"))
  writeBin(as.raw(c(0x6c, 0x1b, 1, 0xe4, 0x03, 0x1b, 0x02)), paste0(stem, ".bed"))
  expected <- matrix(c(2L, NA, 1L, 0L, 0L, 0L, 1L, NA, 2L, 1L), 5)
  dimnames(expected) <- list(paste0("s", 1:5), c("rs1", "rs2"))
  genotypes <- snug_read(paste0(stem, ".bed"))
  expect_identical(decode(genotypes), expected)
  unlink(paste0(stem, ".fam"))
  expect_error(snug_read(paste0(stem, ".bed")), ".fam", fixed = TRUE)
  expect_identical(decode(unserialize(serialize(genotypes, NULL))), expected)
})

test_that("bad files and arguments are errors that name the cause", {
  path <- written(1:3, ".npy")
  expect_error(snug_read(file.path(tempdir(), "absent.npy")), "absent.npy")
  expect_error(snug_read(npy_file("2, 3", 1:5)), "npy")
  for (bad in list(1, NA_character_, c("a", "b"), NULL)) expect_error(snug_read(bad), "'path'")
  expect_error(snug_read(path, 1), "'name'")
  expect_error(snug_read(path, delimiter = "ab"), "'delimiter'")
  expect_error(snug_read(path, trajectory = "other"), "other")
  expect_error(snug_read(path, colour = 1), "colour")
  expect_error(snug_write("text", path), "character")
  expect_error(snug_write(list(1, 2), path), "needs a name")
  expect_error(snug_write(snug(1:3, "u4"), path), "u4")
  expect_error(written(1, ".other"), "other")
  expect_identical(decode(snug_read(path)), 1:3)
})

test_that("a weight that is read without its companion scale gives a warning", {
  skip_without_format(".safetensors")
  path <- tempfile(fileext = ".safetensors")
  weight <- snug(matrix(1:4, 2), "e4m3fn")
  snug_write(list(a.weight = weight, a.weight_scale_inv = 0.5, b.weight = weight), path)
  expect_warning(found <- snug_read(path, "a.weight"), "without 'a.weight_scale_inv'")
  expect_equal(decode(found), matrix(1:4, 2))
  expect_silent(snug_read(path, "b.weight"))
})
