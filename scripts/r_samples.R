# Runs the R samples of README.md and docs/, each in a new R process and an empty folder. A warning
# fails a sample. Usage: Rscript r_samples.R LIBRARY PAGE..., where LIBRARY holds the package.

# The fenced blocks of R, with the notes above them that tests/python/manual describes.
samples_of <- function(page) {
  text <- paste0(readLines(page, encoding = "UTF-8"), "\n", collapse = "")
  pattern <- "(?ms)^((?: *<!--(?:(?!-->).)*-->\n)*) *```r\n(.*?)^ *```$"
  lapply(regmatches(text, gregexpr(pattern, text, perl = TRUE))[[1]], function(block) {
    parts <- regmatches(block, regexec(pattern, block, perl = TRUE))[[1]]
    note <- function(name) {
      found <- regexec(paste0("(?s)<!-- ", name, ":\\s(.*?)\\s*-->"), parts[2], perl = TRUE)
      regmatches(parts[2], found)[[1]][-1]
    }
    list(
      name = paste0(basename(page), ": ", sub("\n.*", "", parts[3])),
      code = c(note("given"), parts[3], note("then")),
      not_run = c(note("not run"), if (grepl("install[._]", parts[3])) "it installs a package")
    )
  })
}

# The lines of a sample that start with "#> " must be what it prints, if it has any.
passes <- function(sample, library_folder) {
  folder <- tempfile()
  dir.create(folder)
  previous <- setwd(folder)
  on.exit(setwd(previous))
  writeLines(c("options(warn = 2)", sample$code), "sample.R")
  printed <- suppressWarnings(system2(
    file.path(R.home("bin"), "Rscript"), "sample.R",
    stdout = TRUE, env = paste0("R_LIBS=", shQuote(library_folder))
  ))
  shown <- sub("^#> ?", "", grep("^#>", readLines("sample.R"), value = TRUE))
  differs <- length(shown) > 0 && !identical(trimws(shown), trimws(printed))
  if (differs) writeLines(c("It prints:", printed))
  is.null(attr(printed, "status")) && !differs
}

outcome_of <- function(sample, library_folder) {
  if (inherits(try(parse(text = sample$code)), "try-error")) {
    "FAILED"
  } else if (length(sample$not_run) > 0) {
    paste("skipped, but parsed:", sample$not_run[1])
  } else if (passes(sample, library_folder)) {
    "passed"
  } else {
    "FAILED"
  }
}

arguments <- commandArgs(trailingOnly = TRUE)
library_folder <- normalizePath(arguments[1], mustWork = TRUE)
samples <- do.call(c, lapply(arguments[-1], samples_of))
outcomes <- vapply(samples, outcome_of, "", library_folder)
writeLines(paste0(vapply(samples, `[[`, "", "name"), "\n    ", outcomes))
quit(status = as.integer(any(outcomes == "FAILED") || !any(outcomes == "passed")))
