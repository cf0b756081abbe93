# Runs R with these libraries before its own, and fails with its output if it does.
run_r <- function(arguments, libraries = NULL) {
  paths <- paste(c(libraries, .libPaths()), collapse = ":")
  output <- suppressWarnings(system2(
    file.path(R.home("bin"), "R"), shQuote(arguments),
    stdout = TRUE, stderr = TRUE, timeout = 300,
    env = c(paste0("R_LIBS=", shQuote(paths)), "R_TESTS=")
  ))
  if (!is.null(attr(output, "status"))) stop(paste(c("R failed:", output), collapse = "\n"))
}

# Runs code in a fresh R process, and gives its value.
in_new_session <- function(code, ..., libraries = NULL) {
  files <- c(job = tempfile(), result = tempfile(), script = tempfile())
  on.exit(unlink(files))
  saveRDS(list(code = substitute(code), values = list(...)), files[["job"]])
  writeLines(c(
    "files <- commandArgs(TRUE)",
    "job <- readRDS(files[1])",
    "options(snug.threads = 2)",
    "saveRDS(eval(job$code, job$values, globalenv()), files[2])"
  ), files[["script"]])
  script <- paste0("--file=", files[["script"]])
  run_r(c("--vanilla", "--no-echo", script, "--args", files[c("job", "result")]), libraries)
  readRDS(files[["result"]])
}

skip_unless_on_cpu <- function() {
  testthat::skip_if(Sys.getenv("SNUG_TEST_DEVICE", "cpu") != "cpu", "it does not use the device")
}

# Each format but .npy, .gguf, .ply and .bed needs an optional library.
skip_without_format <- function(extension) {
  problem <- try(snug_write(diag(2), tempfile(fileext = extension)), silent = TRUE)
  testthat::skip_if(grepl("build snug again", problem), paste("built without", extension))
}
