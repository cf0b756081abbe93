# Reading and writing files.

snug_read <- function(path, name = NULL, ..., device = "cpu") {
  x <- with_file_options("read_file", file_path(path), name, options = file_options(...))
  if (!is.null(name) && snug_type(x) %in% c("e2m1", "e2m3", "e3m2", "e4m3fn", "e5m2")) {
    warn_of_scales(name, snug_contents(path, ...)$name)
  }
  if (identical(device, "cpu")) x else snug(x, device = device)
}

# Checkpoints keep the scales of narrow floats in tensors of their own, beside the weight.
warn_of_scales <- function(name, names) {
  beside <- setdiff(names[startsWith(names, sub("[.][^.]*$", "", name))], name)
  scales <- grep("scale[^.]*$", beside, value = TRUE)
  if (length(scales) > 0L) {
    warning(
      "'", name, "' is read as it is stored, without '", scales[1L], "': ",
      "the command `snug convert` applies such scales", call. = FALSE
    )
  }
}

snug_contents <- function(path, ...) {
  columns <- with_file_options("list_file", file_path(path), options = file_options(...))
  columns$shape <- I(columns$shape)
  as.data.frame(columns)
}

snug_write <- function(x, path) {
  path <- file_path(path)
  objects <- if (is.list(x) && !is.data.frame(x)) x else list(x)
  if (length(objects) > 1L && (is.null(names(objects)) || any(names(objects) %in% c("", NA)))) {
    stop("each element of 'x' needs a name", call. = FALSE)
  }
  objects <- lapply(objects, as_it_is)
  native("write_file", path, objects, vapply(objects, file_marks_na, NA, path))
  invisible(path)
}

file_path <- function(path) if (is.character(path)) path.expand(path) else path

file_options <- function(type = NULL, header = NULL, delimiter = NULL, decimal = NULL,
                         trajectory = NULL) {
  list(
    type = type, header = header, delimiter = delimiter, decimal = decimal, trajectory = trajectory
  )
}

# The library's messages name options as the command line spells them.
option_spellings <- c(
  "--no-header" = "header = FALSE", "--header" = "header = TRUE",
  "--(delimiter|decimal) '(.)'" = "\\1 = \"\\2\"",
  "--(delimiter|decimal) ([,.;])" = "\\1 = \"\\2\"",
  "--as ([a-z][0-9]+)" = "type = \"\\1\"", "--as" = "'type'",
  "--(delimiter|decimal|trajectory)" = "'\\1'"
)

with_file_options <- function(..., options) {
  force(options)
  withCallingHandlers(native(..., options), error = function(e) {
    text <- conditionMessage(e)
    for (flag in names(option_spellings)) {
      text <- gsub(paste0(" ", flag), paste0(" ", option_spellings[[flag]]), text, useBytes = TRUE)
    }
    if (text != conditionMessage(e)) stop(text, call. = FALSE)
  })
}

# A base object in the type that R holds it in.
as_it_is <- function(x) {
  if (is_snug(x)) {
    return(x)
  }
  type <- if (is.raw(x)) "u8"
  x <- plain_numbers(x)
  if (is.null(type)) type <- c(logical = "bool", integer = "i32", double = "f64")[[base::typeof(x)]]
  snug(x, type)
}

# Whether the file must say which integer code is NA. Only some formats can.
file_marks_na <- function(x, path) {
  if (native("mode", x) == "double") {
    return(TRUE)
  }
  if (!anyNA(x)) {
    return(FALSE)
  }
  if (native("mode", x) == "logical") {
    stop("no file format holds a logical NA: write x + 0L, or use saveRDS()", call. = FALSE)
  }
  if (any(grepl("[.](safetensors|csv|tsv)$", path, ignore.case = TRUE))) {
    return(TRUE)
  }
  if (snug_type(x) != "i32") {
    stop(
      "this format has no NA for ", snug_type(x), ": write .safetensors, or snug(x, \"f32\")",
      call. = FALSE
    )
  }
  warning("NA is written as -2147483648, which only R reads as NA", call. = FALSE)
  FALSE
}
