# gpuRcuda's constructors. Its classes are in AllClasses.R, and share every method with snug's own.

gpurcuda_types <- c(integer = "i32", float = "f32", double = "f64")

# Asked once, so that its message is given once.
cuda_device <- local({
  found <- NULL
  function() {
    if (is.null(found)) {
      found <<- snug_device(snug(0, device = "auto"))
      if (found == "cpu") message("snug found no GPU, so cuda* objects will be on the CPU")
    }
    found
  }
})

gpurcuda_type <- function(type, data) {
  if (is.null(type)) {
    has_data <- !is.null(data) && !identical(data, NA)
    type <- if (has_data) typeof(data) else getOption("gpuRcuda.default.type", "double")
    if (identical(type, "logical")) type <- "integer"
  }
  if (!is.character(type) || length(type) != 1L || !type %in% names(gpurcuda_types)) {
    stop(
      "the type must be \"integer\", \"float\" or \"double\", not ", deparse1(type), call. = FALSE
    )
  }
  gpurcuda_types[[type]]
}

positive_size <- function(size, name, largest) {
  if (
    !is.numeric(size) ||
      length(size) != 1L ||
      !isTRUE(size >= 1 && size <= largest && size == round(size))
  ) {
    stop("'", name, "' must be a positive whole number", call. = FALSE)
  }
  as.double(size)
}

# With `dim`, `data` is one value that fills that shape.
new_gpurcuda <- function(family, data, type, dim = NULL) {
  if (type == "i32" && is.numeric(data) && !is.integer(data)) {
    data <- trunc(data)
  }
  x <- snug(data, type, if (family == "cuda") cuda_device() else "cpu")
  if (!is.null(dim)) {
    x <- native("fill", x, dim)
  }
  native("rewrap", x, new(paste0("d", family, "Vector")))
}

gpurcuda_vector <- function(family, data, length, type) {
  if (missing(data)) {
    data <- NULL
  }
  if (is.null(data) && missing(length)) {
    stop("'data' or 'length' is needed", call. = FALSE)
  }
  type <- gpurcuda_type(type, data)
  if (!is.null(dim(data))) {
    dim(data) <- NULL
  }
  if (missing(length)) {
    return(new_gpurcuda(family, data, type))
  }
  count <- positive_size(length, "length", 2^52)
  if (base::length(data) > 1L) {
    return(new_gpurcuda(family, rep_len(data, count), type))
  }
  new_gpurcuda(family, if (base::length(data) == 0L) 0 else data, type, count)
}

gpurcuda_matrix <- function(family, data, ncol, nrow, type) {
  if (is.data.frame(data)) data <- as.matrix(data)
  type <- gpurcuda_type(type, data)
  given <- list(nrow = nrow, ncol = ncol)
  given <- given[!vapply(given, identical, NA, NA)]
  sizes <- Map(positive_size, given, names(given), .Machine$integer.max)
  if (length(sizes) == 0L && length(dim(data)) == 2L) {
    return(new_gpurcuda(family, data, type))
  }
  if (length(data) > 1L) {
    return(new_gpurcuda(family, do.call(matrix, c(list(as_base(data)), sizes)), type))
  }
  has_data <- length(data) == 1L && !identical(data, NA)
  if (!has_data && length(sizes) < 2L) {
    stop("without 'data', 'nrow' and 'ncol' are needed", call. = FALSE)
  }
  dim <- unlist(utils::modifyList(list(nrow = 1, ncol = 1), sizes), use.names = FALSE)
  new_gpurcuda(family, if (has_data) as.vector(data) else 0, type, dim)
}

cudaVector <- function(data, length, type = NULL, ...) gpurcuda_vector("cuda", data, length, type)
nvVector <- function(data, length, type = NULL, ...) gpurcuda_vector("nv", data, length, type)
cudaMatrix <- function(data = NA, ncol = NA, nrow = NA, type = NULL, ...) {
  gpurcuda_matrix("cuda", data, ncol, nrow, type)
}
nvMatrix <- function(data = NA, ncol = NA, nrow = NA, type = NULL, ...) {
  gpurcuda_matrix("nv", data, ncol, nrow, type)
}

local({
  for (class in c("gpuRcudaVector", "gpuRcudaMatrix")) {
    setMethod(
      "typeof",
      class,
      function(x) {
        mode <- native("mode", x)
        if (mode == "double" && native("compute_type", x) == "f32") "float" else mode
      },
      where = topenv()
    )
  }
})
