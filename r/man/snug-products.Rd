\name{snug-products}
\alias{snug-products}
\alias{\%*\%,snugArray,snugArray-method}
\alias{\%*\%,snugArray,ANY-method}
\alias{\%*\%,ANY,snugArray-method}
\alias{\%o\%}
\alias{\%o\%,snugArray,snugArray-method}
\alias{\%o\%,snugArray,ANY-method}
\alias{\%o\%,ANY,snugArray-method}
\alias{crossprod}
\alias{crossprod,snugArray,snugArray-method}
\alias{crossprod,snugArray,ANY-method}
\alias{crossprod,ANY,snugArray-method}
\alias{tcrossprod}
\alias{tcrossprod,snugArray,snugArray-method}
\alias{tcrossprod,snugArray,ANY-method}
\alias{tcrossprod,ANY,snugArray-method}
\alias{outer}
\alias{outer,snugArray,snugArray-method}
\alias{outer,snugArray,ANY-method}
\alias{outer,ANY,snugArray-method}
\alias{scale.snugArray}
\title{Products and Scaling of Packed Matrices}
\description{
\code{\%*\%}, \code{crossprod}, \code{tcrossprod}, \code{\%o\%}, \code{outer} and \code{scale}
take snug objects as base R takes its own, with a base operand on either side.
}
\details{
A product reads packed codes as they are, and computes a large pending operand a slab at a time.
It is a snug matrix on its operands' device, in f32 unless an operand is f64 or the operands are
integers whose sums f32 might not hold. Two products are base matrices, so that any function takes
them: that of a snug matrix with a base vector, and one with a single element. Products of
\link[=cudaMatrix]{gpuRcuda's classes} always keep their family and type.

\code{outer} of matrices, or with another function than \code{"*"}, decodes its operands.

\code{scale} expands nothing. Codes of up to 8 bits get a scale and an offset for each column, and
anything else becomes a pending operation.
}
\seealso{\code{\link{snug_svd}}, \link{snug-factorisations}, \link{snug-statistics}}
\examples{
g <- snug(matrix(c(0, 1, 2, 2, 1, 1, 0, 2), 4), "u2")
crossprod(g)
plogis(drop(g \%*\% c(0.5, -1)))
tcrossprod(scale(g))
snug(1:3) \%o\% 1:2
}
