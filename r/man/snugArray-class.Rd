\name{snugArray-class}
\docType{class}
\alias{snugArray-class}
\alias{snugVector-class}
\alias{snugMatrix-class}
\alias{Arith,snugArray,snugArray-method}
\alias{Arith,snugArray,ANY-method}
\alias{Arith,ANY,snugArray-method}
\alias{Arith,snugArray,missing-method}
\alias{Compare,snugArray,snugArray-method}
\alias{Compare,snugArray,ANY-method}
\alias{Compare,ANY,snugArray-method}
\alias{Logic,snugArray,snugArray-method}
\alias{Logic,snugArray,ANY-method}
\alias{Logic,ANY,snugArray-method}
\alias{Summary,logical-method}
\alias{Summary,numeric-method}
\alias{all.equal,ANY,snugArray-method}
\alias{atan2,snugArray,snugArray-method}
\alias{atan2,snugArray,ANY-method}
\alias{atan2,ANY,snugArray-method}
\alias{colMeans,snugMatrix-method}
\alias{colSums,snugMatrix-method}
\alias{rowMeans,snugMatrix-method}
\alias{rowSums,snugMatrix-method}
\alias{coerce,snugArray,integer-method}
\alias{coerce,snugArray,logical-method}
\alias{coerce,snugArray,matrix-method}
\alias{coerce,snugArray,numeric-method}
\alias{coerce,snugArray,vector-method}
\alias{show,snugArray-method}
\alias{typeof,snugArray-method}
\alias{which.max,snugArray-method}
\alias{which.min,snugArray-method}
\title{Snug Vectors and Matrices}
\description{
  \code{snugVector} and \code{snugMatrix} extend the virtual class \code{snugArray}. Make them with
  \code{\link{snug}} or \code{\link{snug_read}}. Operators, the \code{\link[=S3groupGeneric]{Math}}
  and \code{Summary} functions, means, row and column sums, subscripts, binding and linear algebra
  work as they do on the decoded object, with base operands on either side.
}
\section{Precision}{
  Real arithmetic is in \code{f64} if a snug operand is \code{f64} or an integer of more than 24 bits,
  and otherwise in \code{f32}. Base operands have no say: they are rounded to that type, also in a
  comparison, so that a script never drifts back to 8 bytes. A sum is added up in doubles, and
  rounded once to that type.

  Integer arithmetic is exact and gives \code{i32}. As in base R, what overflows that is \code{NA},
  with a warning.
}
\section{Differences from base objects}{
  \itemize{
    \item Element-wise results are computed when they are read (see \code{\link{snug_compute}}), so
      \code{sqrt(-1)} and its kin give NaN without a warning.
    \item After arithmetic \code{is.na} is right, but an \code{NA} may have become NaN. NVIDIA's
      cards drop what tells the two apart in \code{f32}.
    \item Summaries, single elements and vectors that come out of a matrix are base objects.
    \item A function that looks into R's own vectors, such as \code{plogis}, \code{lm},
      \code{cat}, \code{stopifnot}, \code{for} or a subscript of a base vector, refuses a snug object.
      Give it \code{x[]}.
    \item In a list a snug object is one element, so \code{unlist} and \code{sapply} leave a list of
      them as it is. \code{do.call(c, parts)} and \code{do.call(cbind, parts)} join them.
    \item \code{attributes}, \code{mode}, \code{is.double}, \code{is.logical}, \code{is.vector},
      \code{I} and their kin see an S4 object. \code{typeof}, \code{is.numeric} and \code{is.matrix}
      see its values.
    \item \code{gettextf} and \code{base::sprintf} format only its first value.
    \item \code{identical} compares addresses. Use \code{all.equal}.
    \item Base R has no generic for \code{colSums}, \code{eigen} and some others, so a package that
      calls them on snug objects must import them from \pkg{snug}.
  }
}
\section{Slots}{
  \describe{
    \item{\code{address}}{an external pointer to the values, which survives \code{saveRDS}.}
    \item{\code{labels}}{the names or the dimnames. Use those functions.}
  }
}
\examples{
x <- snug(matrix(c(1, 2, NA, 4, 5, 6), 2), "f16")
colSums(x^2, na.rm = TRUE)
range(x * c(1, -1), na.rm = TRUE)
summary(x)
all.equal(x + x, 2 * x[])
}
\keyword{classes}
