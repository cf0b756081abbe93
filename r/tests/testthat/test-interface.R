recorded <- readLines(test_path("interface.txt"))

test_that("all that was promised still holds", {
  broken <- setdiff(recorded, interface_facts())
  expect(length(broken) == 0, c("Users rely on these, which have gone or changed:", broken))
})

test_that("all that is exported is recorded", {
  added <- setdiff(interface_facts(), recorded)
  expect(length(added) == 0, c("Promise these by `make record`:", added))
})

# snug 1.0.0 saved these, each beside its type and values that were worked out without snug.
test_that("each kind of mapping that was saved in format 1 keeps its values", {
  objects <- readRDS(test_path("format-1-variants.rds"))
  expect_length(objects, 24)
  for (name in names(objects)) {
    saved <- objects[[name]]
    expect_identical(list(snug_type(saved$snug), saved$snug[]), list(saved$type, saved$base),
                     label = name)
  }
})
