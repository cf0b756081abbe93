each_like_base <- function(forms, sizes = list(7, c(4, 3), c(1, 5), c(3, 3))) {
  for (size in sizes) {
    for (named in c(TRUE, FALSE)) {
      x <- random_snug(size, named = named)
      for (code in forms) expect_like_base(quoted = code, x = x)
    }
  }
}

test_that("names and shapes change as in base R", {
  set.seed(1)
  each_like_base(expression(
    `names<-`(x, c("a", "b")), `names<-`(x, 1:99), unname(x), `dimnames<-`(x, list(NULL, 1:3)),
    `rownames<-`(x, seq_len(NROW(x))), `colnames<-`(x, "a"), `dim<-`(x, NULL), `dim<-`(x, c(2, 6)),
    `dim<-`(x, c(1, length(x))), `dim<-`(x, c(2, 2, 3)), `length<-`(x, 3), `length<-`(x, 14),
    `length<-`(x, 0), `length<-`(x, -1), t(x), t(t(x)), aperm(x), drop(x), diag(x),
    diag(x, 9), diag(x, names = FALSE), diag(`dimnames<-`(x, list(1:3, 1:3)))
  ))
})

test_that("parts and repeats are base R's", {
  set.seed(2)
  each_like_base(expression(
    head(x), head(x, 2), head(x, -1), head(x, 0), head(x, c(2, 2)), tail(x, 2), tail(x, -2),
    tail(x, c(2, -1)), rev(x), rep(x, 2), rep(x, each = 2, length.out = 5), rep(x, 1:2),
    rep.int(x, 2), unname(rep_len(x, 17)), append(x, 1, 2), replace(x, 2, 0L + x[1])
  ))
})

test_that("c, cbind and rbind are base R's", {
  set.seed(3)
  forms <- expression(
    f(x, y), f(x, 1), f(0.5, x), f(a = x, b = TRUE, NULL), f(x, c(k = 1L, l = NA)), f(x, numeric()),
    f(x, "a"), f(x), f(x[], y), f(x, y, x), f(x, list(1))
  )
  binds <- expression(f(x, y + 1L, deparse.level = 2), f(x, y, deparse.level = 0))
  for (turn in 1:16) {
    sizes <- sample(list(4, 4, 3, c(4, 4), c(4, 4), c(4, 2), c(2, 4)), 2, TRUE)
    x <- random_snug(sizes[[1]])
    y <- random_snug(sizes[[2]])
    f <- if (turn %% 2 == 0) cbind else rbind
    for (code in c(forms, binds)) expect_like_base(quoted = code, x = x, y = y)
    f <- c
    for (code in forms[-c(3, 9)]) expect_like_base(quoted = code, x = x, y = y)
  }
  expect_warning(cbind(on_device(1:3), 1:2), "not a multiple")
})

test_that("binding keeps codes where they hold the values", {
  codes <- on_device(matrix(c(0:2, NA), 4, 2), "u2", missing = TRUE)
  scaled <- on_device(matrix(1:8, 4), "u8", scale = "column")
  blocks <- on_device(matrix(1:64, 2), "q8_0")
  joined <- list(
    cbind(1, codes), rbind(codes, codes), cbind(codes, 3L), cbind(codes, 0.1),
    cbind(scaled, scaled), rbind(blocks, blocks),
    c(on_device(1, "f16"), 2), c(on_device(1, "f16"), 0.1)
  )
  types <- vapply(joined, snug_type, "")
  expect_equal(types, c("u2", "u2", "i32", "f32", "u8", "q8_0", "f16", "f32"))
})

test_that("apply and sweep are base R's", {
  set.seed(4)
  each_like_base(expression(
    apply(x, 1, sum), apply(x, 2, range), apply(x, 1, identity), apply(x, 1:2, abs), apply(x, 3, c),
    apply(x, 2, "max", -1), apply(x, 1, function(v) v[v > 0], simplify = FALSE), apply(x, 1, names),
    sweep(x, 2, seq_len(ncol(x))), sweep(x, 1, x[, 1], "/"), sweep(x, 2, 1:2, "*"),
    sweep(x, 2, 2, ">"), sweep(x, 2, x[1, ], function(a, b) a - b[, 1]), sweep(x, 1:2, x[])
  ))
  wide <- random_snug(c(700, 800), "u4")
  expect_like_base(c(apply(x, 1, sum), apply(x, 2, sum)), x = wide)
  expect_lt(bytes_held_by(sweep(wide, 2, 1:800 / 2)), 4000)
})

test_that("other functions work on the decoded values", {
  set.seed(5)
  each_like_base(sizes = list(9, c(4, 3)), expression(
    sort(x, TRUE), order(x), unique(x), duplicated(x), median(x, TRUE), quantile(x, na.rm = TRUE),
    diff(x), match(x, x[2]), x[1] %in% x, c(table(x)), as.integer(cut(x, 2)), split(x, 1:3),
    subset(x, seq_len(NROW(x)) > 2), unlist(x), sapply(x, abs), seq_along(x), nchar(x > 0),
    rowsum(x, seq_len(NROW(x)) %% 2), upper.tri(x), matrix(x, 3), na.omit(x), lengths(x),
    paste(x > 0), sprintf("%.2f", x)
  ))
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  heights <- on_device(c(1, 2, 2, 5))
  expect_equal(hist(heights)[c("counts", "xname")], list(counts = c(3, 0, 0, 1), xname = "heights"))
  plot(heights, heights * 10)
  expect_gt(graphics::par("usr")[4], 50)
})

test_that("the generics leave base objects alone", {
  expect_identical(list(diag(2), diag(nrow = 2), diag(3, 2) / 3), rep(list(base::diag(2)), 3))
  local_sum <- function(v) sum(v)
  expect_identical(apply(diag(2), 1, "local_sum"), c(1, 1))
  expect_identical(apply(on_device(diag(2)), 1, "local_sum"), c(1, 1))
  expect_identical(sweep(diag(2), 1, 1), diag(2) - 1)
})
