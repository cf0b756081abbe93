\name{snug-package}
\docType{package}
\alias{snug-package}
\title{Real Floats, Packed Matrices and GPUs that Behave Like Base R}
\description{
  \code{\link{snug}} stores a vector or a matrix in 1 to 64 bits an element, on the CPU or a GPU,
  and \code{\link{snug_read}} maps one from a file. Ordinary R code then gives the values, shapes,
  names and \code{NA}s that it gives for the decoded object, to the precision of the type.
}
\details{
  \code{\link{snugArray-class}} tells what works on such an object, and where it differs from a base
  one. \code{\link{snug_knn}} finds nearest neighbours, \code{\link{snug_svd}} the leading singular
  vectors, and \code{\link{cudaMatrix}} and its kin run scripts that were written for \pkg{gpuRcuda}.
}
\section{Options}{
  \describe{
    \item{\code{snug.threads}}{How many threads a call may use. By default, one for each CPU that the
      process may use.}
    \item{\code{gpuRcuda.default.type}}{See \code{\link{cudaMatrix}}.}
  }
}
\author{The snug authors}
\examples{
genotypes <- snug(matrix(c(0, 1, 2, NA, 1, 1), 3), "u2", missing = TRUE)
colMeans(genotypes, na.rm = TRUE)
}
\keyword{package}
