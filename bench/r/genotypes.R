# A principal component analysis of 2,000 x 50,000 genotypes, of which 1% are missing.
# Usage: genotypes.R FOLDER write|snug|base|compare
# Each step is a process of its own, so that its peak memory is its own.
source("common.R")
samples <- 2000
variants <- 50000
in_folder <- function(name) file.path(arguments[1], name)

# Three populations, whose allele frequencies have drifted apart.
write_plink <- function() {
  set.seed(1)
  population <- rep(1:3, c(1000, 600, 400))
  bed <- file(in_folder("cohort.bed"), "wb")
  on.exit(close(bed))
  writeBin(as.raw(c(0x6c, 0x1b, 0x01)), bed)
  for (slab in seq_len(variants / 1000)) {
    drifted <- rep(runif(1000, 0.03, 0.5), each = 3) * runif(3000, 0.7, 1.3)
    counts <- rbinom(samples * 1000, 2, matrix(drifted, 3)[population, ])
    codes <- c(3, 2, 0)[counts + 1]
    codes[sample(length(codes), length(codes) / 100)] <- 1
    writeBin(as.raw(c(1, 4, 16, 64) %*% matrix(codes, 4)), bed)
  }
  writeLines(sprintf("f%1$d s%1$d 0 0 0 -9", seq_len(samples)), in_folder("cohort.fam"))
  writeLines(sprintf("1 rs%1$d 0 %1$d A G", seq_len(variants)), in_folder("cohort.bim"))
}

# As integers, the narrowest numbers that base R has.
read_in_base <- function() {
  bytes <- readBin(in_folder("cohort.bed"), "raw", 3 + samples * variants / 4)[-(1:3)]
  counts_of_byte <- matrix(c(2L, NA, 1L, 0L)[outer(4^(0:3), 0:255, \(p, b) b %/% p %% 4) + 1], 4)
  counts <- counts_of_byte[, as.integer(bytes) + 1L]
  dim(counts) <- c(samples, variants)
  counts
}

# Ordinary R code: it is the same for both classes.
leading_scores <- function(counts) {
  frequency <- colMeans(counts, na.rm = TRUE) / 2
  is_useful <- pmin(frequency, 1 - frequency) > 0.05 & colMeans(is.na(counts)) < 0.1
  frequency <- frequency[is_useful]
  standard <- scale(counts[, is_useful], 2 * frequency, sqrt(2 * frequency * (1 - frequency)))
  standard[is.na(standard)] <- 0
  kinship <- tcrossprod(standard) / ncol(standard)
  parts <- eigen(kinship, symmetric = TRUE)
  sweep(parts$vectors[, 1:2], 2, sqrt(parts$values[1:2]), "*")
}

# Reading is not timed, though snug, which maps the file, does its reading in the analysis.
analyse <- function(name, counts) {
  force(counts)
  scores <- interleave(stats::setNames(list(function() leading_scores(counts)), name), 1)[[name]]
  saveRDS(sweep(scores, 2, sign(scores[1, ]), "*"), in_folder(name))
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  say("about", paste("peak of", name), 1024 * as.double(gsub("[^0-9]", "", peak)))
}

switch(arguments[2],
  write = write_plink(),
  base = analyse("base", read_in_base()),
  snug = {
    library(snug, warn.conflicts = FALSE)
    analyse("snug", snug_read(in_folder("cohort.bed")))
  },
  compare = {
    error <- relative_error(readRDS(in_folder("snug")), readRDS(in_folder("base")))
    check(sprintf("the scores are base R's to %.1g", error), error < 1e-4)
  }
)
