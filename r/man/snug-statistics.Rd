\name{snug-statistics}
\alias{snug-statistics}
\alias{cov}
\alias{cov,snugArray,snugArray-method}
\alias{cov,snugArray,ANY-method}
\alias{cov,ANY,snugArray-method}
\alias{cor}
\alias{cor,snugArray,snugArray-method}
\alias{cor,snugArray,ANY-method}
\alias{cor,ANY,snugArray-method}
\alias{var}
\alias{var,snugArray,snugArray-method}
\alias{var,snugArray,ANY-method}
\alias{var,ANY,snugArray-method}
\alias{sd}
\alias{sd,snugArray-method}
\alias{norm}
\alias{norm,snugArray,ANY-method}
\alias{norm,snugArray,missing-method}
\title{Variances, Correlations and Norms}
\description{
\code{var}, \code{sd}, \code{cov}, \code{cor} and \code{norm} take snug objects as base R takes
its own, and read packed codes as they are.
}
\details{
Columns are centred before they are multiplied, so data far from zero keep their accuracy. Rank
correlations, and \code{use = "pairwise.complete.obs"}, decode their operands.

The results are base objects, except that a matrix from one of
\link[=cudaMatrix]{gpuRcuda's classes} keeps its family.
}
\seealso{\code{\link{snug_dist}}}
\examples{
x <- snug(iris[1:4], "f16")
cor(x)
sd(x)
norm(x, "F")
}
