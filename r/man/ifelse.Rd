\name{ifelse}
\alias{ifelse}
\alias{pmin}
\alias{pmax}
\title{Element-wise Choices}
\description{
  Base R's \code{\link[base]{ifelse}}, \code{\link[base:Extremes]{pmin}} and
  \code{\link[base:Extremes]{pmax}}, which fuse with other arithmetic on snug objects. On base objects
  they call those of base R.
}
\usage{
ifelse(test, yes, no)
pmin(..., na.rm = FALSE)
pmax(..., na.rm = FALSE)
}
\arguments{
  \item{test, yes, no, \dots}{snug or base vectors or matrices.}
  \item{na.rm}{whether missing values are passed over.}
}
\value{A snug object if \code{test}, or one of \code{\dots}, is one.}
\examples{
x <- snug(c(-2, 0.5, NA, 3))
ifelse(x > 0, x, -x / 10)
pmin(pmax(x, 0), 1, na.rm = TRUE)
}
