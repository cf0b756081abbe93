# Subscripts of every kind, good and bad, for `size` elements with names such as "v1".
subscripts_for <- function(size, prefix) {
  mask <- rep_len(c(TRUE, FALSE, TRUE, TRUE, FALSE), size)
  list(
    2, 2:4, size:1, c(1, 3, 5), c(3, 1, 3, 2), c(2, 2), 2.9, c(0, 2, 0, 4), 0, NULL, integer(),
    -1, -c(2, 4, 99), c(-1, 2), c(-1, NA), c(1, NA, 3), NA, NA_integer_, size + 2, c(1, size + 1),
    TRUE, FALSE, c(TRUE, FALSE), c(TRUE, NA), mask, c(mask, TRUE), factor(c("b", "a", "c")),
    paste0(prefix, c(3, 1)), paste0(prefix, c(1, 99)), "", c(a = 1, b = 3),
    on_device(mask, "bool"), on_device(replace(mask, 2, NA), "bool"), on_device(mask[1:2], "bool"),
    on_device(c(mask, TRUE), "bool"), on_device(c(4, 1, 2), "u8"), on_device(-1:-2, "f16")
  )
}
