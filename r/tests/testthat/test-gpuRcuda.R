constructors <- list(
  cudaVector = cudaVector, nvVector = nvVector, cudaMatrix = cudaMatrix, nvMatrix = nvMatrix
)
letters_of_types <- c(integer = "i", float = "f", double = "d")

test_that("without a GPU there is one message, and cuda* objects are on the CPU", {
  skip_if(snug_device(snug(0, device = "auto")) != "cpu", "this machine has a GPU")
  assign("found", NULL, environment(snug:::cuda_device))
  expect_silent(nvVector(1:3))
  expect_message(x <- cudaVector(1:3), "no GPU")
  expect_silent(cudaMatrix(diag(2)))
  expect_identical(snug_device(x), "cpu")
})

test_that("the 18 classes are there, each with an address", {
  for (family in names(constructors)) {
    kind <- sub("^(cuda|nv)", "", family)
    for (type in names(letters_of_types)) {
      x <- suppressMessages(constructors[[family]](matrix(1:6, 2), type = type))
      expect_identical(as.vector(class(x)), paste0(letters_of_types[[type]], family))
      expect_true(all(c(family, paste0(c("gpuRcuda", "snug"), kind)) %in% methods::is(x)))
      expect_type(x@address, "externalptr")
      expect_identical(typeof(x), type)
      expect_identical(snug_bytes(x), if (type == "double") 48 else 24)
    }
  }
})

test_that("constructors take data, sizes or both", {
  expect_identical(nvVector(length = 3)[], numeric(3))
  expect_identical(nvVector(length = 2L, type = "integer")[], integer(2))
  expect_identical(nvVector(7L, 2)[], c(7L, 7L))
  expect_identical(nvVector(c(1.9, -1.9, NA), type = "integer")[], c(1L, -1L, NA))
  expect_identical(nvMatrix(ncol = 3, nrow = 2)[], matrix(0, 2, 3))
  expect_identical(nvMatrix(1:6, 3, 2)[, ], matrix(1:6, 2, 3))
  expect_identical(nvMatrix(1:6, nrow = 3)[], matrix(1:6, 3))
  expect_identical(nvMatrix(0.5, ncol = 2, nrow = 1, type = "float")[], matrix(0.5, 1, 2))
  expect_identical(nvMatrix(NA_integer_, 1, 1)[], matrix(NA_integer_))
  expect_s4_class(nvMatrix(nvMatrix(diag(2), type = "float")), "fnvMatrix")
  expect_identical(nvVector(0.1, type = "float")[], 0.100000001490116119)
  expect_identical(nvMatrix(data.frame(a = 1:2))[], cbind(a = 1:2))
  expect_identical(nvVector(numeric(), 2)[], c(0, 0))
  for (length in list(0, -1, 1.5, "3", NA)) {
    expect_error(nvVector(length = length), "positive whole number")
  }
  expect_error(nvMatrix(nrow = 2), "'nrow' and 'ncol' are needed")
  expect_error(nvVector(1:3, type = "half"), "not \"half\"")
  expect_error(nvMatrix(matrix("a")), "character")
})

test_that("the option gives the type where there is no data", {
  before <- options(gpuRcuda.default.type = "float")
  on.exit(options(before))
  expect_identical(before[[1]], "double")
  expect_s4_class(nvMatrix(ncol = 2, nrow = 2), "fnvMatrix")
  expect_s4_class(nvVector(c(1, 2)), "dnvVector")
})

test_that("results keep the family and the type", {
  values <- matrix(1:6, 2)
  for (type in names(letters_of_types)) {
    x <- suppressMessages(cudaMatrix(values, type = type))
    class_of <- function(kind) paste0(letters_of_types[[type]], "cuda", kind)
    for (result in list(x + x, 2L * x, -x, t(x), x %*% t(x))) {
      expect_s4_class(result, class_of("Matrix"))
    }
    for (result in list(colSums(x), rowSums(x))) {
      expect_s4_class(result, class_of("Vector"))
    }
    expect_s4_class(colMeans(x), if (type == "float") "fcudaVector" else "dcudaVector")
    expect_equal(rowMeans(x)[], rowMeans(values))
    expect_equal((x %*% t(x))[], values %*% t(values))
    expect_equal(plogis(drop(x %*% 1:3)), plogis(drop(values %*% 1:3)))
    expect_identical(c(nrow(x), ncol(x), length(x)), c(2L, 3L, 6L))
  }
  expect_s4_class(nvVector(1:2, type = "float") * c(0.1, 0.2), "fnvVector")
  expect_s4_class(nvVector(1:2) / 2L, "dnvVector")
})

test_that("a user's subclass belongs to its parent's family", {
  where <- new.env()
  own <- setClass("ownMatrix", contains = "fnvMatrix", where = where)
  on.exit(removeClass("ownMatrix", where = where))
  x <- own(nvMatrix(diag(2), type = "float"))
  expect_s4_class(x + 1, "fnvMatrix")
  expect_s4_class(x %*% c(1, 2), "fnvMatrix")
  expect_s4_class(solve(x), "fnvMatrix")
})
