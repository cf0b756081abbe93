\name{snug}
\alias{snug}
\title{Store Numbers in a Narrow Type}
\description{Makes a \code{snugVector} or a \code{snugMatrix}, or converts or moves one.}
\usage{
snug(x, type = "f32", device = "cpu", scale = NULL, missing = FALSE)
}
\arguments{
  \item{x}{a numeric or logical vector, matrix or data frame, or a snug object, which keeps its type
    and its device unless others are given.}
  \item{type}{one of the types below.}
  \item{device}{\code{"cpu"}, \code{"cuda"}, \code{"opencl"}, one of those two with a number such as
    \code{"cuda:1"}, or \code{"auto"} for a GPU if there is one. See \code{\link{snug_devices}}.}
  \item{scale}{\code{NULL} stores the values as they are. \code{"tensor"}, \code{"row"} or
    \code{"column"} fits a scale to each of those, so that the type's range covers its values. A
    number for each dimension, such as \code{c(1, 128)}, fits one to each group of that size.}
  \item{missing}{whether a type that has no NaN sets a code aside for \code{NA}: its highest, or its
    lowest if it is signed.}
}
\details{
  \tabular{lll}{
    \strong{Types} \tab \strong{Decode to} \tab \strong{Hold \code{NA}} \cr
    \code{f64}, \code{f32}, \code{f16}, \code{bf16}, \code{e5m2} \tab double \tab yes \cr
    \code{e4m3fn}, \code{e8m0} \tab double \tab as NaN \cr
    \code{e2m1}, \code{e2m3}, \code{e3m2} \tab double \tab with \code{missing} \cr
    \code{bool} \tab logical \tab yes \cr
    \code{i32} \tab integer \tab yes \cr
    \code{u1} to \code{u31}, \code{i2} to \code{i31} \tab integer \tab with \code{missing} \cr
    \code{u32}, \code{u64}, \code{i64}, and any with \code{scale} \tab double \tab with \code{missing} \cr
    \code{q8_0}, \code{q4_0}, \code{q4_1}, \code{q5_0}, \code{q5_1}, \code{mxfp4} \tab double \tab no
  }
  The last row's are ggml's types, which store blocks of 32 values along each row.

  Values are rounded to the nearest that the type has, with ties to even. Those outside its range are
  clipped, with a warning: to infinity in \code{f32}, \code{f16} and \code{bf16}, and otherwise to the
  end of the range. An \code{NA} that it cannot hold is an error.
}
\value{
  A \code{\linkS4class{snugVector}} or a \code{\linkS4class{snugMatrix}}, with the names of \code{x}.
  \code{as.vector(x)}, \code{as.matrix(x)} and \code{x[]} give a base object back.
}
\examples{
x <- snug(c(a = 0.1, b = NA, c = 1e-3), "f16")
x * 2
x[]

weights <- matrix(rnorm(4096), 16)
packed <- snug(weights, "i4", scale = "row")
snug_bytes(packed)
max(abs(packed - weights))
}
