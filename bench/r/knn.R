# The 10 nearest of Fashion-MNIST's 60,000 images. Usage: knn.R ROUNDS FOLDER
# snug answers all 10,000, and FNN a sample of them.
source("common.R")
library(snug, warn.conflicts = FALSE)
describe("FNN")

images <- function(set) snug_read(file.path(arguments[2], paste0(set, "-images-idx3-ubyte.gz")))
rows <- images("train")
queries <- images("t10k")
sampled <- seq(1, nrow(queries), 100)
plain <- list(rows = as.matrix(rows) + 0, queries = as.matrix(queries)[sampled, ] + 0)

found <- interleave(list(
  snug = function() snug_knn(rows, queries, 10),
  FNN = function() FNN::get.knnx(plain$rows, plain$queries, 10, "brute"),
  # FNN first copies the rows, which would be nothing beside 10,000 queries.
  setup = function() FNN::get.knnx(plain$rows, plain$queries[1, , drop = FALSE], 10, "brute")
), as.integer(arguments[1]))
say("about", "queries", nrow(queries))
say("about", "sampled", length(sampled))
distances <- unname(as.matrix(found$snug$distance)[sampled, ])
check("the distances are FNN's", all.equal(distances, found$FNN$nn.dist, tolerance = 1e-12))
