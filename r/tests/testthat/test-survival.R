test_that("objects come back in a fresh process, from saveRDS and from save", {
  x <- on_device(matrix(c(0:2, NA), 2, dimnames = list(c("a", "b"), NULL)), "u2", missing = TRUE)
  path <- tempfile()
  save(x, file = path)
  back <- in_new_session(list(as.matrix(x + 1L), as.matrix(get(load(path)))), x = x, path = path)
  expect_identical(back, list(decode(x) + 1L, decode(x)))
})

test_that("PSOCK workers take objects and give them back", {
  skip_unless_on_cpu()
  workers <- parallel::makePSOCKcluster(1, master = "localhost")
  on.exit(parallel::stopCluster(workers))
  parallel::clusterCall(workers, ".libPaths", .libPaths())
  x <- snug(matrix(1:6, 2), "u4")
  results <- parallel::clusterApply(workers, 1:2, "*", x)
  expect_identical(decode(results), list(decode(x), 2L * decode(x)))
})

test_that("forked workers compute on threads, after their parent has", {
  skip_unless_on_cpu()
  x <- snug(rep(1:4, 1e6), "u4")
  expect_identical(sum(x), 10000000L)
  results <- parallel::mclapply(1:2, function(i) list(sum(x * i), snug(i) + 1), mc.cores = 2)
  expect_identical(decode(results), list(list(10000000L, 2), list(20000000L, 3)))
})

test_that("Ctrl-C stops a long kernel and leaks nothing", {
  skip_unless_on_cpu()
  found <- in_new_session({
    library(snug)
    rows <- snug(matrix(runif(8e6), ncol = 4))
    live <- function() {
      gc()
      snug:::native("live_bytes", "cpu")
    }
    before <- live()
    system(sprintf("(sleep 0.3; kill -INT %d) >/dev/null 2>&1 &", Sys.getpid()))
    # This would take far longer than the session is given.
    outcome <- tryCatch(snug_knn(rows, rows, 1, "cosine"), interrupt = function(e) "stopped")
    list(outcome, live() - before, snug_knn(rows, as.matrix(rows)[7, ], 1)$index)
  })
  expect_identical(found, list("stopped", 0, matrix(7L)))
})

test_that("a loop of large temporaries holds memory steady", {
  x <- on_device(numeric(1e6), "u1")
  gc()
  before <- snug:::native("live_bytes", test_device)
  held <- vapply(1:100, function(i) {
    snug(x, "f64")
    snug:::native("live_bytes", test_device) - before
  }, 0)
  expect_gte(max(held), 8e6)
  expect_lt(max(held), 3e8)
})

test_that("more than 2^31 elements work", {
  skip_unless_on_cpu()
  # All ones, at a bit each: 268 MB.
  ones <- snug:::native("fill", snug(1, "u1"), c(2^16, 2^15 + 1))
  expect_identical(length(ones), 2^31 + 2^16)
  expect_identical(sum(ones / 2), 2^30 + 2^15)
  expect_identical(ones[2^31 + 2^16], 1L)
  expect_identical(decode(ones[2^16, 2^15 + 0:1]), c(1L, 1L))
})
