\name{snug_knn}
\alias{snug_knn}
\title{Exact Nearest Neighbours}
\description{Finds the rows of \code{base} that are nearest to each row of \code{queries}.}
\usage{
snug_knn(base, queries = base, k = NULL, metric = "l2", ..., radius = NULL,
         mask = NULL, first = NULL, candidates = NULL, direction = NULL,
         device = NULL)
}
\arguments{
\item{base}{a snug or base matrix, or a \code{\link{snug_index}}. A vector is one column.}
\item{queries}{a snug or base matrix with the same columns, or a vector that is one query.}
\item{k}{how many neighbours to find. The default is 10 or, with a \code{radius}, all within it.}
\item{metric}{one of those below.}
\item{\dots}{the metric's parameters: \code{weight}, \code{turn_radius}, \code{weights} and
  \code{periods}. One that the metric does not use is an error.}
\item{radius}{the greatest distance or, under \code{"dot"}, the least product.}
\item{mask}{\code{TRUE} for each row of \code{base} that may be found.}
\item{first}{searches only this many rows, from the first.}
\item{candidates}{a matrix of the only row numbers to try, with a row for each query. Given the
  \code{index} of a search over a narrower copy, this reranks it.}
\item{direction}{for a Dubins car, \code{"from"} the query or \code{"to"} it, whatever the metric's
  name says.}
\item{device}{where to search. The default is where the operands are.}
}
\section{Metrics}{
\describe{
\item{\code{"l2"}, \code{"sqeuclidean"}, \code{"l1"}}{Euclidean distance, its square, and Manhattan
  distance. \code{"euclidean"} and \code{"manhattan"}, as \code{dist} calls them, serve too.}
\item{\code{"dot"}, \code{"cosine"}}{The product, of which the largest is the nearest, and one minus
  the cosine.}
\item{\code{"hamming"}}{The bits that differ between integer or logical rows.}
\item{\code{"so3"}}{The angle in radians between two quaternions x, y, z, w.}
\item{\code{"se3"}, \code{"se2"}}{Translation plus \code{weight} (1) times the angle. A row is x, y,
  z and a quaternion, or x, y and a heading.}
\item{\code{"so3-pseudo"}, \code{"se3-pseudo"}, \code{"se2-pseudo"}}{With translation \eqn{t},
  angle \eqn{a} and weight \eqn{w}: \eqn{1 - \cos(a/2)}{1 - cos(a/2)},
  \eqn{t^2 + w \sin^2(a/2)}{t^2 + w sin(a/2)^2} and \eqn{t^2 + w a^2}.}
\item{\code{"torus"}, \code{"torus-l1"}}{Differences that wrap at their \code{periods}
  (\eqn{2\pi}{2 pi}; \code{Inf} for none), times their \code{weights} (1), summed as L2 or L1.}
\item{\code{"dubins-from"}, \code{"dubins-to"}, \code{"reeds-shepp"}}{The shortest path between rows
  of x, y and heading for a car with a \code{turn_radius} (1): forwards from the query, forwards to
  it, or with reversing.}
}
Quaternions are normalised. A zero quaternion or a pose that is not finite is an error. Under the
other metrics, a row with \code{NA} has no neighbours and is none.
}
\value{
A list of two base matrices, with a row for each query and the nearest first: \code{index}, of row
numbers from 1, and \code{distance}. Ties go to the lowest row. Both are \code{NA} where a query has
fewer neighbours than they have columns.
}
\examples{
flowers <- as.matrix(iris[1:4])
snug_knn(flowers, flowers[1:2, ], k = 3)

# Search 4 bits a value, then rerank the best ten at full width.
rough <- snug_knn(snug(flowers, "u4", scale = "row"), flowers[1:2, ], k = 10)
snug_knn(flowers, flowers[1:2, ], k = 3, candidates = rough$index)

poses <- rbind(c(3, 0, 0), c(-1, 0, 0))
snug_knn(poses, c(0, 0, 0), k = 2, metric = "dubins-from", turn_radius = 2)
}
