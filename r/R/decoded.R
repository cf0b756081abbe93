# Functions that work on the decoded values, and give base objects.

# nolint start: object_name_linter.
sort.snugArray <- function(x, decreasing = FALSE, ...) sort(as_base(x), decreasing, ...)
xtfrm.snugArray <- function(x) as.vector(x)
mtfrm.snugArray <- function(x) as.vector(x)
unique.snugArray <- function(x, incomparables = FALSE, ...) unique(as_base(x), incomparables, ...)

duplicated.snugArray <- function(x, incomparables = FALSE, ...) {
  duplicated(as_base(x), incomparables, ...)
}

anyDuplicated.snugArray <- function(x, incomparables = FALSE, ...) {
  anyDuplicated(as_base(x), incomparables, ...)
}

median.snugArray <- function(x, na.rm = FALSE, ...) stats::median(as_base(x), na.rm, ...)
quantile.snugArray <- function(x, ...) through_base(stats::quantile, x, ...)
weighted.mean.snugArray <- function(x, ...) through_base(stats::weighted.mean, x, ...)
na.omit.snugArray <- function(object, ...) stats::na.omit(as_base(object), ...)
na.exclude.snugArray <- function(object, ...) stats::na.exclude(as_base(object), ...)
na.fail.snugArray <- function(object, ...) stats::na.fail(as_base(object), ...)
as.ts.snugArray <- function(x, ...) stats::as.ts(as_base(x), ...)
seq.snugArray <- function(...) through_base(seq, ...)
diff.snugArray <- function(x, ...) diff(as_base(x), ...)
cut.snugArray <- function(x, ...) through_base(cut, x, ...)
split.snugArray <- function(x, f, drop = FALSE, ...) split(as_base(x), as_base(f), drop, ...)
unlist.snugArray <- function(x, recursive = TRUE, use.names = TRUE) as_base(x)
nchar.snugArray <- function(x, ...) nchar(as_base(x), ...)
lengths.snugArray <- function(x, use.names = TRUE) lengths(as_base(x), use.names)
is.unsorted.snugArray <- function(x, ...) is.unsorted(as_base(x), ...)
as.table.snugArray <- function(x, ...) as.table(as_base(x), ...)
isSymmetric.snugArray <- function(object, ...) isSymmetric(as_base(object), ...)

rowsum.snugArray <- function(x, group, reorder = TRUE, ...) {
  rowsum(as_base(x), as_base(group), reorder, ...)
}

subset.snugArray <- function(x, subset, ...) {
  if (is.matrix(x)) {
    return(subset.matrix(x, if (missing(subset)) TRUE else as_base(subset), ...))
  }
  if (!is_mask(subset) && !is.logical(subset)) stop("'subset' must be logical", call. = FALSE)
  x[subset & !is.na(subset)]
}
# nolint end

set_decoding_method("rank", "x")
set_decoding_method("ts", "data")
utils::globalVariables("nseries") # a local variable of ts(), which its defaults use

# R 4.2 refuses an S4 object before it looks for a method of mtfrm().
setGeneric("match")
setGeneric("%in%")
set_method_for_either("match", function(x, table, nomatch = NA_integer_, incomparables = NULL) {
  through_base(base::match, x, table, nomatch, incomparables)
})
set_method_for_either("%in%", function(x, table) match(x, table, 0L) > 0L)

# Base R's would take a snug object for one value, and format only its first.
sprintf <- function(fmt, ...) {
  if (any_snug(...)) through_base(base::sprintf, fmt, ...) else base::sprintf(fmt, ...)
}

# ---- Graphics and tests, which label their results with their arguments' code ----

# Calls `f` on decoded arguments that go by the given names.
call_labelled <- function(f, arguments, codes, ...) {
  labels <- vapply(codes, deparse1, "")
  if (anyDuplicated(labels)) labels[2L] <- paste0(labels[2L], " ")
  frame <- list2env(stats::setNames(lapply(arguments, as_base), labels))
  do.call(f, c(lapply(labels, as.name), lapply(list(...), as_base)), envir = frame)
}

# For a generic whose arguments are `x` and perhaps `y`.
labelled_method <- function(name) {
  function(x, y, ...) {
    if (missing(y)) {
      call_labelled(get(name), list(x), list(substitute(x)), ...)
    } else {
      call_labelled(get(name), list(x, y), list(substitute(x), substitute(y)), ...)
    }
  }
}

# nolint start: object_name_linter.
plot.snugArray <- labelled_method("plot")
cor.test.snugArray <- labelled_method("cor.test")
ks.test.snugArray <- labelled_method("ks.test")
t.test.snugArray <- labelled_method("t.test")
var.test.snugArray <- labelled_method("var.test")
wilcox.test.snugArray <- labelled_method("wilcox.test")

hist.snugArray <- function(x, ...) call_labelled(hist, list(x), list(substitute(x)), ...)
lines.snugArray <- function(x, ...) through_base(graphics::lines, x, ...)
points.snugArray <- function(x, ...) through_base(graphics::points, x, ...)
image.snugArray <- function(x, ...) through_base(graphics::image, x, ...)
contour.snugArray <- function(x, ...) through_base(graphics::contour, x, ...)
boxplot.snugArray <- function(x, ...) through_base(graphics::boxplot, x, ...)
barplot.snugArray <- function(height, ...) through_base(graphics::barplot, height, ...)
density.snugArray <- function(x, ...) call_labelled(density, list(x), list(substitute(x)), ...)
# nolint end
