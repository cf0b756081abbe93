# What the R benchmarks share. Each prints lines of three fields, which r.py reads:
#   about    NAME   a version, a count or a size
#   seconds  NAME   what one call took, once for each round
#   check    CLAIM  TRUE or FALSE

options(snug.threads = 2)
arguments <- commandArgs(trailingOnly = TRUE)

say <- function(...) cat(paste(..., sep = "\t"), "\n", sep = "")

check <- function(claim, holds) say("check", claim, isTRUE(holds))

describe <- function(packages) {
  say("about", "R", paste0(getRversion(), " on ", extSoftVersion()[["BLAS"]]))
  for (name in packages) say("about", name, format(utils::packageVersion(name)))
}

# Times each function in each round, in an order that alternates. Gives their last answers.
interleave <- function(contenders, rounds, calls = 1) {
  answers <- list()
  order <- names(contenders)
  for (round in seq_len(rounds)) {
    for (name in order) {
      contender <- contenders[[name]]
      answers[[name]] <- NULL
      gc()
      Sys.sleep(0.15) # lets the last contender's threads stop spinning
      start <- Sys.time()
      for (call in seq_len(calls)) answer <- contender()
      say("seconds", name, as.double(Sys.time() - start, units = "secs") / calls)
      answers[[name]] <- answer
      rm(answer)
    }
    order <- rev(order)
  }
  answers
}

relative_error <- function(actual, expected) max(abs(actual - expected)) / max(abs(expected))
