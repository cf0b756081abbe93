# `address` points to the values. `labels` holds a vector's names or a matrix's dimnames.
setClass("snugArray", representation("VIRTUAL", address = "externalptr", labels = "ANY"))
setClass("snugVector", contains = "snugArray")
setClass("snugMatrix", contains = "snugArray")

set_method_for_either <- function(name, method, where = topenv(parent.frame())) {
  for (pair in list(c("snugArray", "snugArray"), c("snugArray", "ANY"), c("ANY", "snugArray"))) {
    setMethod(name, pair, method, where = where)
  }
}

# Makes a function generic, with a method that decodes one argument and goes on to the function.
set_decoding_method <- function(name, argument, where = topenv(parent.frame())) {
  setGeneric(name, where = where)
  given <- as.name(argument)
  body <- bquote({
    .(given) <- as_base(.(given))
    callNextMethod()
  })
  method <- as.function(c(formals(getGeneric(name, where = where)), body), envir = where)
  setMethod(name, stats::setNames("snugArray", argument), method, where = where)
}

# gpuRcuda's classes, such as fcudaMatrix: a type's letter, a family and a kind.
kinds <- c("Vector", "Matrix")
families <- c("cuda", "nv")
type_letters <- c("i", "f", "d")

local({
  where <- topenv()
  for (kind in kinds) {
    setClass(paste0("gpuRcuda", kind), contains = paste0("snug", kind), where = where)
    for (family in paste0(families, kind)) {
      setClass(family, contains = paste0("gpuRcuda", kind), where = where)
      for (letter in type_letters) {
        setClass(paste0(letter, family), contains = family, where = where)
      }
    }
  }
})
