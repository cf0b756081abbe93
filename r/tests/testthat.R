library(testthat)
library(snug)

test_check("snug")
