# Whole programs, written for base R, in which only the class of the input changes.

genotypes <- function() {
  frequencies <- rbind(stats::runif(300, 0.02, 0.6), stats::runif(300, 0.02, 0.6), 0.3)
  values <- matrix(stats::rbinom(18000, 2, frequencies[rep(1:3, c(30, 20, 10)), ]), 60)
  values[sample(length(values), 300)] <- NA
  values[, 1:2] <- rep(c(0L, NA), each = 60)
  dimnames(values) <- list(sprintf("sample%d", 1:60), sprintf("rs%d", 1:300))
  list(on_device(values, "u2", missing = TRUE), on_device(values, "f16"))
}

embeddings <- function() {
  values <- matrix(stats::rnorm(6400), 200, dimnames = list(sprintf("word%d", 1:200), NULL))
  list(
    on_device(values), on_device(values, "f16"), on_device(round(values * 25), "i8"),
    on_device(values, "i8", scale = "row"), on_device(values, "q8_0")
  )
}

predictors <- function() {
  values <- matrix(stats::rnorm(1600), 400, dimnames = list(NULL, letters[1:4]))
  list(
    on_device(values), on_device(values, "f16"), on_device(round(values * 20), "i8"),
    on_device(values, "u8", scale = "column"), on_device((values > 0) + (values > 1), "u2")
  )
}

outcomes <- function(x) {
  stats::rbinom(nrow(x), 1, stats::plogis(scale(decode(x)) %*% c(1, -1, 0, 2)))
}

# An eigenvector has no sign.
upright <- function(scores) sweep(scores, 2, sign(scores[1, ]), "*")

test_that("ancestry is found from genotypes", {
  set.seed(1)
  ancestry <- function(counts) {
    standard <- scale(counts)
    standard[is.na(standard)] <- 0
    upright(eigen(tcrossprod(standard) / ncol(standard))$vectors[, 1:2])
  }
  for (x in genotypes()) expect_like_base(ancestry(x), x = x, tolerance = 1e-4)
})

test_that("a logistic regression is fitted by Newton's method", {
  set.seed(2)
  fit <- function(x, y) {
    design <- cbind(intercept = 1, x)
    beta <- numeric(ncol(design))
    for (step in 1:8) {
      chance <- stats::plogis(drop(design %*% beta))
      information <- crossprod(design * sqrt(chance * (1 - chance)))
      beta <- beta + drop(solve(information, crossprod(design, y - chance)))
    }
    rbind(beta, diag(solve(information)))
  }
  for (x in predictors()) expect_like_base(fit(x, y), x = x, y = outcomes(x), tolerance = 1e-4)
})

test_that("similar words are found from embeddings", {
  set.seed(3)
  similar <- function(x) {
    lengths <- sqrt(rowSums(x * x))
    cosines <- x %*% t(x[c("word7", "word9"), ]) / lengths
    apply(cosines, 2, function(column) names(sort(-column))[2:4])
  }
  for (x in embeddings()) expect_like_base(similar(x), x = x)
})

test_that("the programs that SNUG_WORKLOADS names agree with base R", {
  path <- Sys.getenv("SNUG_WORKLOADS", test_path("../../../../shared/data/workloads.R"))
  skip_if_not(file.exists(path), "there is no file of workloads: set SNUG_WORKLOADS")
  programs <- new.env(parent = globalenv())
  sys.source(path, programs)
  set.seed(4)
  for (x in genotypes()) expect_like_base(upright(programs$geno_pca(x)), x = x, tolerance = 1e-4)
  for (x in predictors()) {
    y <- outcomes(x)
    expect_like_base(programs$irls(x, y, 0.5), x = x, y = y, tolerance = 1e-4)
    expect_like_base(programs$irls(x, y), x = x, y = on_device(y, "u1"), tolerance = 1e-4)
  }
  for (x in embeddings()) expect_like_base(programs$neighbours(x, c("word3", "word50")), x = x)
})
