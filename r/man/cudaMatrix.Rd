\name{cudaMatrix}
\alias{cudaMatrix}
\alias{cudaVector}
\alias{nvMatrix}
\alias{nvVector}
\alias{gpuRcudaVector-class}
\alias{gpuRcudaMatrix-class}
\alias{cudaVector-class}
\alias{icudaVector-class}
\alias{fcudaVector-class}
\alias{dcudaVector-class}
\alias{nvVector-class}
\alias{invVector-class}
\alias{fnvVector-class}
\alias{dnvVector-class}
\alias{cudaMatrix-class}
\alias{icudaMatrix-class}
\alias{fcudaMatrix-class}
\alias{dcudaMatrix-class}
\alias{nvMatrix-class}
\alias{invMatrix-class}
\alias{fnvMatrix-class}
\alias{dnvMatrix-class}
\alias{typeof,gpuRcudaVector-method}
\alias{typeof,gpuRcudaMatrix-method}
\title{The Constructors and Classes of 'gpuRcuda'}
\description{
  A script for \pkg{gpuRcuda} needs only its \code{library()} line changed. \code{cuda*} objects lie
  on a GPU and \code{nv*} objects on the CPU. Without a GPU all lie on the CPU, and a message says so
  once.
}
\usage{
cudaVector(data, length, type = NULL, ...)
nvVector(data, length, type = NULL, ...)
cudaMatrix(data = NA, ncol = NA, nrow = NA, type = NULL, ...)
nvMatrix(data = NA, ncol = NA, nrow = NA, type = NULL, ...)
}
\arguments{
  \item{data}{numbers, which are recycled to the size. Without them, zeros.}
  \item{length, ncol, nrow}{positive whole numbers. Note that \code{ncol} comes first.}
  \item{type}{\code{"integer"}, \code{"float"} (4 bytes) or \code{"double"}. By default
    \code{typeof(data)} or, without data, \code{getOption("gpuRcuda.default.type")}, which starts as
    \code{"double"}.}
  \item{\dots}{ignored.}
}
\value{
  An object whose class is the constructor's name after \code{i}, \code{f} or \code{d}, such as
  \code{fcudaMatrix}. That extends \code{cudaMatrix}, \code{gpuRcudaMatrix} and
  \code{\linkS4class{snugMatrix}}, and has all its methods. \code{typeof} gives \code{type}.

  Results stay in the family, so \code{colSums} of an \code{fcudaMatrix} is an \code{fcudaVector}.
  They keep the type too, except that a quotient or a mean of integers is double. A
  comparison gives a plain snug object, and \code{drop} a base vector.
}
\examples{
a <- cudaMatrix(matrix(1:6, 2), type = "float")
b <- cudaMatrix(0.5, ncol = 2, nrow = 3, type = "float")
(a \%*\% b)[]
class(colSums(a))
nvVector(length = 3, type = "integer")[]
}
