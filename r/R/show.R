# Showing an object, which decodes only what is shown.

shown_rows <- 10L
shown_columns <- 8L
shown_whole <- 1000L

size_text <- function(x) {
  paste(
    format(if (is.matrix(x)) dim(x) else length(x), scientific = FALSE, trim = TRUE),
    collapse = " x "
  )
}

storage_text <- function(x) paste(snug_type(x), "on", snug_device(x))

corner <- function(x) {
  first <- function(count, most) seq_len(min(count, most))
  part <- if (is.matrix(x)) {
    x[first(nrow(x), shown_rows), first(ncol(x), shown_columns), drop = FALSE]
  } else {
    x[first(length(x), shown_rows * shown_columns)]
  }
  as_base(part)
}

print.snugArray <- function(x, ...) {
  cat("<", class(x), " ", size_text(x), ", ", storage_text(x), ">\n", sep = "")
  if (length(x) <= shown_whole) {
    print(as_base(x), ...)
  } else {
    part <- corner(x)
    print(part, ...)
    cat(" [ the first ", size_text(part), " are shown ]\n", sep = "")
  }
  invisible(x)
}

setMethod("show", "snugArray", function(object) print(object))

format.snugArray <- function(x, ...) format(as_base(x), ...)
toString.snugArray <- function(x, ...) toString(as_base(x), ...)

str.snugArray <- function(object, give.attr = TRUE, indent.str = " ", ...) {
  sizes <- format(
    if (is.matrix(object)) dim(object) else length(object),
    scientific = FALSE,
    trim = TRUE
  )
  first <- as.vector(object[seq_len(min(length(object), 5L))])
  cat(
    " ", class(object), " ", storage_text(object), " [",
    toString(ifelse(sizes == "0", sizes, paste0("1:", sizes))), "] ",
    paste(vapply(first, format, "", digits = 3L), collapse = " "),
    if (length(object) > length(first)) " ...", "\n", sep = ""
  )
  attributes <- base_attributes(object)
  for (name in setdiff(if (give.attr) names(attributes), "dim")) {
    cat(indent.str, "- attr(*, \"", name, "\")=", sep = "")
    utils::str(attributes[[name]], indent.str = paste(indent.str, ".."))
  }
  invisible()
}
