# Element-wise operators and functions. Their results are pending until something reads them.

# What snug does not take, such as text or an empty vector, goes to base R's `f`.
elementwise <- function(name, operands, f = get(name, baseenv())) {
  result <- .External(C_native, "operate", name, operands)
  if (is.null(result)) do.call(f, lapply(operands, as_base)) else result
}

# One logical value is a base one, so that `if` and `&&` take it.
logical_result <- function(x) {
  if (isS4(x) && .External(C_native, "length", x) == 1L) as_base(x) else x
}

logic <- function(e1, e2) logical_result(elementwise(.Generic, list(e1, e2)))

set_method_for_either("Arith", function(e1, e2) elementwise(.Generic, list(e1, e2)))
set_method_for_either("Compare", logic)
set_method_for_either("Logic", logic)
setMethod("Arith", c("snugArray", "missing"), function(e1, e2) elementwise(.Generic, list(e1)))

`!.snugArray` <- function(x) logical_result(elementwise("!", list(x)))
is.na.snugArray <- function(x) logical_result(elementwise("is.na", list(x)))
is.nan.snugArray <- function(x) logical_result(elementwise("is.nan", list(x)))
is.finite.snugArray <- function(x) logical_result(elementwise("is.finite", list(x)))
is.infinite.snugArray <- function(x) logical_result(elementwise("is.infinite", list(x)))

# ---- Math ----

Math.snugArray <- function(x, ...) {
  name <- .Generic
  switch(name,
    cumsum = accumulate(x, "sum"),
    cumprod = accumulate(x, "product"),
    cummin = accumulate(x, "min"),
    cummax = accumulate(x, "max"),
    log = if (is_base_first(sys.call(), x)) logarithm(..1, x) else logarithm(x, ...),
    round = round_to(name, x, ...),
    signif = round_to(name, x, ...),
    abs = ,
    sign = ,
    floor = ,
    ceiling = ,
    trunc = in_base_mode(elementwise(name, list(x)), name, x),
    elementwise(name, list(x))
  )
}

Complex.snugArray <- function(z) baseenv()[[.Generic]](as_base(z))

# log2() and log10() would otherwise reach this class as log().
log2_snug <- function(x) elementwise("log2", list(x))
log10_snug <- function(x) elementwise("log10", list(x))

accumulate <- function(x, reduction) native("accumulate", x, reduction, names(x))

# R gives the method of log(base = 2, x) each value under the other's name.
is_base_first <- function(call, x) !is_snug(x) || isTRUE(pmatch(names(call)[2L], "base") == 1L)

logarithm <- function(x, base) {
  if (missing(base)) {
    return(elementwise("log", list(x)))
  }
  if (identical(base, 2)) {
    log2(x)
  } else if (identical(base, 10)) {
    log10(x)
  } else {
    log(x) / log(base)
  }
}

round_to <- function(name, x, digits = if (name == "round") 0L else 6L, ...) {
  if (is_snug(digits) || length(digits) != 1L) {
    return(elementwise(name, list(x, digits)))
  }
  to_whole <- name == "round" && isTRUE(digits == 0)
  result <- elementwise(name, if (to_whole) list(x) else list(x, digits))
  in_base_mode(result, name, x, digits)
}

# Which functions give integers for integers differs between versions of R, so R is asked.
in_base_mode <- function(result, name, x, ...) {
  if (!is_snug(result) || native("mode", x) == "double" || native("mode", result) != "double") {
    return(result)
  }
  is_whole <- is.integer(suppressWarnings(get(name, baseenv())(zero_of(x), ...)))
  if (is_whole) elementwise("as.integer", list(result)) else result
}

setGeneric("atan2")
set_method_for_either("atan2", function(y, x) elementwise("atan2", list(y, x)))

# ---- Choices ----

# These three are not S4 generics, which would evaluate `yes` and `no` where base R does not, and
# would dispatch only where all of `...` have one class.
ifelse <- function(test, yes, no) {
  if (!is_snug(test)) {
    return(base::ifelse(test, as_base(yes), as_base(no)))
  }
  truths <- first_truths(test)
  if (!any(truths, na.rm = TRUE)) {
    yes <- NA
  }
  if (all(truths, na.rm = TRUE)) {
    no <- NA
  }
  result <- native("operate", "ifelse", list(test, yes, no))
  if (is.null(result)) through_base(base::ifelse, test, yes, no) else result
}

# Enough of them to show whether TRUE occurs, and FALSE. The first few usually do.
first_truths <- function(test) {
  count <- native("length", test)
  if (count <= short_length) {
    return(as.logical(native("values", test)))
  }
  truths <- as.logical(native("take_values", test, list(seq_len(100L))))
  if (all(c(TRUE, FALSE) %in% truths)) truths else truth_values(test)
}

pmin <- function(..., na.rm = FALSE) {
  if (any_snug(...)) parallel_extreme("pmin", list(...), na.rm) else base::pmin(..., na.rm = na.rm)
}

pmax <- function(..., na.rm = FALSE) {
  if (any_snug(...)) parallel_extreme("pmax", list(...), na.rm) else base::pmax(..., na.rm = na.rm)
}

# 0 for what snug does not take.
fusable_length <- function(x) {
  if (is_snug(x)) native("length", x) else if (native("is_plain", x)) length(x) else 0L
}

# The result has the first operand's shape and names, unless another is longer.
parallel_extreme <- function(name, operands, na_rm) {
  counts <- vapply(operands, fusable_length, 0)
  if (length(operands) < 2L || any(counts == 0)) {
    return(do.call(get(name, baseenv()), c(lapply(operands, as_base), list(na.rm = na_rm))))
  }
  longest <- max(counts)
  if (any(longest %% counts != 0)) {
    warning("an argument will be fractionally recycled", call. = FALSE)
  }
  operands <- c(operands[counts == longest], operands[counts < longest])
  result <- operands[[1L]]
  if (!is_snug(result) && !is_snug(operands[[2L]])) {
    result <- pack_like(result, Find(is_snug, operands))
  }
  operator <- if (isTRUE(as.logical(na_rm))) paste0(name, ".known") else name
  for (operand in operands[-1L]) result <- native("operate", operator, list(result, operand))
  if (counts[1L] < longest) without_other_attributes(native("reshape", result, NULL)) else result
}
