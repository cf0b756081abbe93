# The product of two matrices of 2048 x 2048. Usage: product.R ROUNDS [base] [float]
source("common.R")
library(snug, warn.conflicts = FALSE)
peers <- arguments[-1]
describe(c("snug", intersect(peers, "float")))

set.seed(1)
packed <- replicate(2, snug(matrix(rnorm(2048^2), 2048)))
plain <- lapply(packed, as.matrix)
operands <- list(snug = packed, base = plain)
if ("float" %in% peers) operands$float <- lapply(plain, float::fl)
contenders <- lapply(operands[c("snug", peers)], function(pair) function() pair[[1]] %*% pair[[2]])
for (warm_up in contenders) warm_up()
found <- interleave(contenders, as.integer(arguments[1]))

rows <- seq(1, 2048, 89)
error <- relative_error(as.matrix(found$snug)[rows, ], plain[[1]][rows, ] %*% plain[[2]])
check(sprintf("the product is base R's to %.1g", error), error < 1e-5)
