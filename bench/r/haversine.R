# Great-circle distances from one place to 16M others. Usage: haversine.R ROUNDS
source("common.R")
library(snug, warn.conflicts = FALSE)

kilometres <- function(latitude, longitude) {
  squared <- sin((latitude - 0.85) / 2)^2 +
    cos(0.85) * cos(latitude) * sin((longitude - 0.04) / 2)^2
  2 * 6371 * asin(sqrt(squared))
}

set.seed(1)
packed <- list(snug(runif(2^24, -0.7, 1.5)), snug(runif(2^24, -pi, pi)))
plain <- lapply(packed, as.vector)
found <- interleave(list(
  snug = function() snug_compute(kilometres(packed[[1]], packed[[2]])),
  base = function() kilometres(plain[[1]], plain[[2]])
), as.integer(arguments[1]))
error <- relative_error(as.vector(found$snug), found$base)
check(sprintf("the distances are base R's to %.1g", error), error < 1e-4)
