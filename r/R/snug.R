# Making snug objects, and asking how they are stored.

snug <- function(x, type = "f32", device = "cpu", scale = NULL, missing = FALSE) {
  if (is_snug(x)) {
    if (missing(device)) {
      device <- snug_device(x)
    }
    if (missing(type)) {
      if (is.null(scale) && isFALSE(missing)) {
        return(native("move", native("rewrap", x, NULL), device))
      }
      type <- snug_type(x)
    }
  } else {
    x <- plain_numbers(x)
  }
  if (identical(type, "bool") && is.numeric(x)) {
    x <- x != 0
  }
  packed <- native("pack", x, type, scale_group(scale, x), missing)
  if (identical(device, "cpu") && !is_snug(x)) packed else native("move", packed, device)
}

plain_numbers <- function(x) {
  if (is.data.frame(x) || isS4(x)) {
    x <- as.matrix(x)
  }
  if (is.raw(x)) {
    storage.mode(x) <- "integer"
  }
  if (!is.numeric(x) && !is.logical(x)) {
    what <- if (is.object(x)) class(x)[1L] else base::typeof(x)
    stop("snug holds numbers and logical values, but 'x' is of type ", what, call. = FALSE)
  }
  if (length(dim(x)) > 2L) {
    stop(
      "snug holds vectors and matrices, but 'x' has ", length(dim(x)), " dimensions", call. = FALSE
    )
  }
  if (is.object(x) && !is.matrix(x)) {
    x <- stats::setNames(as.double(x), names(x))
  }
  if (length(dim(x)) == 1L) c(x) else unclass(x)
}

# How many rows and columns share a scale, where 0 is all of them.
scale_group <- function(scale, x) {
  if (is.null(scale)) {
    return(NULL)
  }
  rank <- max(length(dim(x)), 1L)
  named <- list(tensor = c(0L, 0L)[seq_len(rank)], row = c(1L, 0L), column = c(0L, 1L))
  group <- if (is.character(scale) && length(scale) == 1L) named[[scale]] else scale
  is_group <- is.numeric(group) &&
    length(group) == rank &&
    isTRUE(all(group >= 0 & group <= .Machine$integer.max & group == round(group)))
  if (!is_group) {
    stop(
      "'scale' must be NULL, \"tensor\", or for a matrix \"row\" or \"column\", ",
      "or the size of a group along each dimension", call. = FALSE
    )
  }
  as.integer(group)
}

snug_type <- function(x) native("type", x)
snug_device <- function(x) native("device", x)
snug_bytes <- function(x) native("bytes", x)
snug_compute <- function(x) .External(C_native, "force", x)
snug_devices <- function() as.data.frame(native("devices", NULL))
