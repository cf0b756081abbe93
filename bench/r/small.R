# Operations on vectors of 10 elements. Usage: small.R ROUNDS
source("common.R")
library(snug, warn.conflicts = FALSE)

operations <- expression(
  x + y, snug_compute(x + y), sqrt(x), x > 3, sum(x), mean(x), x %*% y, x[2:4], rev(x), c(x, y),
  cumsum(x), pmin(x, y), ifelse(mask, x, y), x[mask], which(mask), cbind(x, y)
)
names(operations) <- vapply(operations, deparse1, "")
contenders_with <- function(x, y, ...) {
  operands <- list2env(list(x = x, y = y, mask = x > 3, ...))
  lapply(operations, function(code) compiler::cmpfun(as.function(list(code), operands)))
}

contenders <- contenders_with(snug(1:10), snug(10:1))
found <- interleave(contenders, as.integer(arguments[1]), calls = 10000)
expected <- lapply(contenders_with(1:10, 10:1, snug_compute = identity), do.call, list())
answers <- lapply(found[names(operations)], as.vector)
check("the values are base R's", all.equal(answers, lapply(expected, as.vector), tolerance = 1e-6))
