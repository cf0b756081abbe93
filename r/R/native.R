utils::globalVariables(c(".Generic", "C_native"))

# Calls one of the entries that src/entries.h lists. The commonest calls spare themselves this
# function's microsecond.
native <- function(...) .External(C_native, ...)

.onLoad <- function(libname, pkgname) {
  # C copies these, since new() is slow. Their order is the one that src/object.c expects.
  grid <- expand.grid(kind = kinds, letter = type_letters, family = families)
  classes <- c(paste0("snug", kinds), paste0(grid$letter, grid$family, grid$kind))
  native("set_prototypes", lapply(classes, function(name) new(name)))
  if (is.null(getOption("gpuRcuda.default.type"))) {
    options(gpuRcuda.default.type = "double")
  }
}
