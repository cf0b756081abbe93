# Operations on vectors of 10 elements. Usage: small.R ROUNDS
source("common.R")
library(snug, warn.conflicts = FALSE)

x <- snug(1:10)
y <- snug(10:1)
found <- interleave(list(
  "x + y" = function() x + y,
  "computed" = function() snug_compute(x + y),
  "sqrt(x)" = function() sqrt(x),
  "sum(x)" = function() sum(x),
  "x %*% y" = function() x %*% y
), as.integer(arguments[1]), calls = 10000)
expected <- list(rep(11, 10), rep(11, 10), sqrt(1:10), 55, 220)
answers <- lapply(found[c("x + y", "computed", "sqrt(x)", "sum(x)", "x %*% y")], as.vector)
check("the values are right", all.equal(unname(answers), expected, tolerance = 1e-6))
