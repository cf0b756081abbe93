# The package's interface as lines of text, each a fact that users may rely on. `make record` writes
# them to interface.txt.

# A line for each argument, so that one more at the end is only an addition.
argument_facts <- function(label, fun) {
  defaults <- vapply(formals(fun), deparse1, "")
  arguments <- paste0(names(defaults), ifelse(nzchar(defaults), " = ", ""), defaults)
  c(label, sprintf("%s, argument %d: %s", label, seq_along(arguments), arguments))
}

class_facts <- function(name) {
  definition <- methods::getClass(name, where = asNamespace("snug"))
  parents <- sort(names(definition@contains), method = "radix")
  c(
    paste("class", name),
    sprintf("class %s extends %s", name, parents),
    # Saved objects hold these.
    sprintf("class %s has the slot %s: %s", name, names(definition@slots), definition@slots)
  )
}

# The arguments of an S4 generic are base R's, and differ between its versions.
interface_facts <- function() {
  space <- asNamespace("snug")
  declared <- parseNamespaceFile("snug", dirname(getNamespaceInfo(space, "path")))
  in_order <- function(names) sort(names, method = "radix")
  classes <- sub(".__C__", "", grep("^[.]__C__", getNamespaceExports(space), value = TRUE))
  s3 <- declared$S3methods
  s3_names <- paste(s3[, 1], s3[, 2], sep = ".")
  s3_functions <- stats::setNames(ifelse(is.na(s3[, 3]), s3_names, s3[, 3]), s3_names)
  unlist(c(
    lapply(in_order(declared$exports), function(name) {
      argument_facts(paste("function", name), space[[name]])
    }),
    lapply(in_order(classes), class_facts),
    paste("S4 methods of", in_order(declared$exportMethods)),
    lapply(in_order(s3_names), function(name) {
      argument_facts(paste("S3 method", name), space[[s3_functions[[name]]]])
    })
  ))
}
