# Lints the R package, which must be installed. Usage: Rscript r_lint.R PACKAGE_FOLDER
package <- commandArgs(TRUE)
suppressPackageStartupMessages(library(snug))
library(testthat)
invisible(source_test_helpers(file.path(package, "tests", "testthat"), globalenv()))

lints <- lintr::lint_package(package)
print(lints)
quit(status = length(lints) > 0)
