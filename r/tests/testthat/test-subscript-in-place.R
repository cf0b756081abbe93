test_that("a block and its matrix see each other's updates, and nothing else does", {
  values <- matrix(as.double(1:20), 4, dimnames = list(letters[1:4], NULL))
  x <- on_device(values)
  alias <- x
  earlier <- list(pending = x + 1, part = x[1:2, ], turned = t(x), renamed = unname(x))
  block <- snug_block(x, c("b", "c"), c(5, 3, 1))
  inner <- snug_block(block, 1)
  from_block <- block * 2
  snug_update(block, -block)
  expected <- values
  expected[2:3, c(5, 3, 1)] <- -values[2:3, c(5, 3, 1)]
  expect_equal(alias[], expected)
  snug_update(x, x + 1:4)
  expect_equal(inner[], (expected + 1:4)[2, c(5, 3, 1), drop = FALSE])
  expect_equal(
    decode(earlier),
    list(pending = values + 1, part = values[1:2, ], turned = t(values), renamed = unname(values))
  )
  expect_equal(from_block[], values[2:3, c(5, 3, 1)] * 2)
})

test_that("subscripts and assignments of an updated object are objects of their own", {
  x <- on_device(as.double(1:1e4))
  before_assignment <- x
  x[1] <- 0
  block <- snug_block(x, 1:3)
  part <- x[1:9000]
  assigned <- x
  assigned[2] <- -1
  snug_update(part, 7)
  snug_update(x, rev(x))
  expect_equal(block[], c(1e4, 9999, 9998))
  expect_equal(c(part[1], assigned[1:2][], before_assignment[1]), c(7, 0, -1, 1))
  forward <- function(...) snug_update(...)
  local({
    hidden <- 5
    forward(block, hidden)
  })
  expect_equal(x[2:4][], c(5, 5, 9997))
})

test_that("an update takes no memory", {
  x <- snug_compute(on_device(numeric(5e6)))
  expect_equal(bytes_held_by(snug_block(x, 1:100)), 0)
  live <- function() snug:::native("live_bytes", test_device)
  before <- live()
  snug_update(x, x * 2 + 1)
  expect_equal(live(), before)
  expect_equal(range(x), c(1, 1))
})

test_that("an update that cannot be made changes nothing", {
  x <- on_device(matrix(c(1, 2, 3, 250), 2), "u8")
  expect_error(snug_update(x, x + 10L), "u8 cannot hold")
  expect_error(snug_update(x, c(1, NA)), "u8 cannot hold")
  expect_error(snug_update(x, 0.5), "u8 cannot hold")
  expect_error(snug_update(x, 1:3), "not a multiple")
  expect_error(snug_update(x, "a"), "must hold numbers")
  expect_error(snug_update(x > 1, 2), "logical")
  expect_error(snug_update(on_device(1), 1e300), "f32 cannot hold")
  expect_error(snug_block(on_device(1:5), c(1, 2, 4)), "evenly spaced")
  expect_error(snug_block(on_device(1:5), 0), "empty")
  expect_error(snug_block(on_device(1:5), 6), "out of bounds")
  expect_error(snug_block(on_device(1:64, "q8_0"), 1:5), "cut into")
  expect_equal(x[], matrix(c(1L, 2L, 3L, 250L), 2))
  snug_update(x, x + 5L)
  expect_equal(max(x), 255L)

  path <- tempfile(fileext = ".npy")
  snug_write(x, path)
  mapped <- snug_read(path)
  expect_error(snug_update(snug_block(mapped, 1), 0), "read-only")
  mapped[1] <- 0L
  expect_equal(c(mapped[1], snug_read(path)[1]), c(0, 6))
})
