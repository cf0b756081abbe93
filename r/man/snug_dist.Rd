\name{snug_dist}
\alias{snug_dist}
\alias{dist}
\alias{dist,snugArray-method}
\title{Distances Between Rows}
\description{
\code{snug_dist} measures from every row of one matrix to every row of another.
\code{\link[stats]{dist}} on a snug matrix measures between its own rows.
}
\usage{
snug_dist(x, y = x, metric = "l2")
}
\arguments{
\item{x, y}{snug or base matrices with the same number of columns. A vector is one column.}
\item{metric}{\code{"l2"}, \code{"sqeuclidean"} or \code{"l1"}, as in \code{\link{snug_knn}}.}
}
\details{
Distances are computed in f64 from the stored values, so equal rows are exactly 0 apart. As in
\code{dist}, a missing difference counts as the mean of the others. \code{dist} decodes its operand
for any method but \code{"euclidean"} and \code{"manhattan"}.
}
\value{
A base matrix with a row for each row of \code{x} and a column for each row of \code{y}, or one of
\link[=cudaMatrix]{gpuRcuda's classes} if an operand is. \code{dist} gives a \code{"dist"} object.
}
\examples{
x <- snug(iris[1:4, 1:4], "f16")
snug_dist(x, iris[51:52, 1:4])
hclust(dist(x))
}
