\name{snug_svd}
\alias{snug_svd}
\alias{prcomp.snugArray}
\alias{summary.snugPrcomp}
\title{Leading Singular Vectors and Principal Components}
\description{
These work by products with the packed matrix. They neither decode it nor form a Gram matrix.
}
\usage{
snug_svd(x, k, center = FALSE, scale = FALSE, tol = 1e-7,
         max_iterations = 500)

\method{prcomp}{snugArray}(x, retx = TRUE, center = TRUE, scale. = FALSE,
       tol = NULL, rank. = NULL, ...)
}
\arguments{
\item{x}{a snug matrix with no missing or infinite values.}
\item{k}{how many singular values to find.}
\item{center, scale, scale.}{as in \code{\link[base]{scale}}.}
\item{tol}{for \code{snug_svd}, the residual at which a vector has converged, relative to its
  squared singular value. For \code{prcomp}, as in \code{\link[stats]{prcomp}}.}
\item{max_iterations}{after this many, each of two passes over \code{x}, it warns and returns
  what it has.}
\item{rank.}{how many components to find. Without it, \code{x} is decoded and all are found.}
\item{retx, ...}{as in \code{\link[stats]{prcomp}}.}
}
\details{
The method is a restarted block Krylov iteration in f64. It is deterministic, and draws no random
numbers. Singular values under about \eqn{10^{-7}}{1e-7} of the largest are not resolved.
}
\value{
\code{snug_svd} gives base objects \code{d}, \code{u} and \code{v}, as \code{\link[base]{svd}} does,
for \code{k} values. The largest entry in each column of \code{v} is positive.

\code{prcomp} gives a \code{"prcomp"} object. With \code{rank.}, its \code{sdev} has only that many
values, and it also has \code{total_variance}, of which \code{summary} gives the shares.
}
\examples{
x <- snug(iris[1:4], "u8", scale = "column")
snug_svd(x, 2)$d
summary(prcomp(x, scale. = TRUE, rank. = 2))
}
