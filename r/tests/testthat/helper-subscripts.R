# Subscripts of every kind, good and bad, for `size` elements with names such as "v1".
subscripts_for <- function(size, prefix) {
  mask <- rep_len(c(TRUE, FALSE, TRUE, TRUE, FALSE), size)
  list(
    2, 2:4, size:1, c(1, 3, 5), c(3, 1, 3, 2), c(2, 2), 2.9, c(1.5, 2.5, 3.5), c(0, 2, 0, 4),
    0, NULL, integer(),
    -1, -c(2, 4, 99), c(-1, 2), c(-1, NA), c(1, NA, 3), NA, NA_integer_, size + 2, c(1, size + 1),
    TRUE, FALSE, c(TRUE, FALSE), c(TRUE, NA), mask, c(mask, TRUE), c(mask, FALSE),
    factor(c("b", "a", "c")),
    paste0(prefix, c(3, 1)), paste0(prefix, c(1, 99)), "", c(a = 1, b = 3),
    on_device(mask, "bool"), on_device(replace(mask, 2, NA), "bool"), on_device(mask[1:2], "bool"),
    on_device(c(mask, TRUE), "bool"), on_device(c(4, 1, 2), "u8"), on_device(-1:-2, "f16")
  )
}

# Steps of a model test. Each does the same to a snug matrix and to a base one.
model_changes <- list(
  function(x, i, j) `[<-`(x, i[1], j[1], value = 1L),
  function(x, i, j) `[<-`(x, i, j, value = 0:2),
  function(x, i, j) `[<-`(x, , j[1], value = x[, j[2]]),
  function(x, i, j) `[<-`(x, i[1:2], , value = x[i[2:3], ]),
  function(x, i, j) `[<-`(x, 1:2, 1:2, value = x[2:3, 2:3]),
  function(x, i, j) `[<-`(x, cbind(i, j), value = 2L),
  function(x, i, j) `[<-`(x, c(i, i), value = c(0L, 1L)),
  function(x, i, j) `[<-`(x, x == 2, value = 0L)
)
model_readers <- list(
  function(x) x + 0L,
  function(x) x[1:3, 3:1],
  function(x) x[nrow(x):1, ], # nolint: seq_linter.
  function(x) t(x),
  function(x) unserialize(serialize(x, NULL))
)
