skip_unless_on_cpu()

# Installs packages whose one function, run(), evaluates code as if it were their own.
install_clients <- function(imports) {
  folder <- tempfile()
  dir.create(file.path(folder, "library"), recursive = TRUE)
  for (name in names(imports)) {
    dir.create(file.path(folder, name, "R"), recursive = TRUE)
    write_to <- function(file, ...) writeLines(c(...), file.path(folder, name, file))
    write_to(
      "DESCRIPTION", paste("Package:", name), "Version: 1.0", paste("Imports:", imports[name])
    )
    write_to("NAMESPACE", "export(run)", sprintf("import(%s)", imports[name]))
    write_to("R/run.R", "run <- function(code, x) eval(code)")
  }
  target <- file.path(folder, "library")
  run_r(c(
    "CMD", "INSTALL", "--no-test-load", "--no-byte-compile", "--no-docs", "-l", target,
    file.path(folder, names(imports))
  ))
  target
}

test_that("methods work from other namespaces, while snug is not attached", {
  x <- snug(matrix(c(4, 1, 1, 3), 2, dimnames = list(c("a", "b"), c("a", "b"))), "f16")
  anywhere <- expression(
    x + 1, 2 * x > 3, sqrt(x), max(0, x), mean(x), x %*% x, t(x), x[, 1], nrow(x), rownames(x),
    cbind(1, x), solve(x), chol(x), scale(x), is.na(x), as.matrix(x), replace(x, 2, 0)
  )
  if_imported <- expression(
    colSums(x), crossprod(x), diag(x), drop(x), sweep(x, 2, 1:2), apply(x, 1, sum), pmin(x, 2),
    ifelse(x > 1, x, 0), which(x > 1), eigen(x)$values, svd(x)$d
  )
  found <- in_new_session(
    list(
      lapply(anywhere, getExportedValue("stranger", "run"), x),
      lapply(c(anywhere, if_imported), getExportedValue("importer", "run"), x)
    ),
    x = x, anywhere = anywhere, if_imported = if_imported,
    libraries = install_clients(c(importer = "snug", stranger = "stats"))
  )
  expected <- function(codes) lapply(codes, eval, list(x = decode(x)))
  expect_equal(decode(found[[1]]), expected(anywhere), tolerance = 1e-6)
  expect_equal(decode(found[[2]]), expected(c(anywhere, if_imported)), tolerance = 1e-6)
})

test_that("attaching snug changes no result, warning or error for base objects", {
  masked <- Filter(
    function(name) exists(name, asNamespace("stats")),
    grep("^(snug|cuda|nv|[.A-Z])", getNamespaceExports("snug"), value = TRUE, invert = TRUE)
  )
  expect_gt(length(masked), 10)
  operators <- c("+", "==", "&", "%*%", "%o%", "max", "range", "round", "atan2", "cbind", "t", "c")
  found <- in_new_session(
    {
      values <- list(
        NULL, 2, c(a = 1L, b = NA), c(TRUE, FALSE), matrix(c(2, 1, 1, 3), 2), "a", factor(1:2),
        data.frame(u = 1:2, v = c(4, 3)), as.Date("1970-01-03"), table(1:2), 1i
      )
      pairs <- c(lapply(values, list), lapply(values, list, 1), lapply(values, list, values[[5]]))
      outcome <- function(name, arguments) {
        tryCatch(do.call(name, arguments), condition = function(e) list(conditionMessage(e)))
      }
      outcomes <- function() Map(function(f) lapply(pairs, outcome, name = f), names)
      before <- outcomes()
      library(snug)
      list(before = before, after = outcomes(), is_seeded = exists(".Random.seed"))
    },
    names = c(masked, operators)
  )
  for (name in names(found$before)) {
    expect_identical(found$after[[name]], found$before[[name]], label = name)
  }
  expect_false(found$is_seeded)
})
