\name{snug_index}
\alias{snug_index}
\alias{snug_insert}
\alias{snug_remove}
\alias{print.snugIndex}
\title{An Index That Changes Between Searches}
\description{
Holds rows for \code{\link{snug_knn}}, as a planner does that inserts and searches by turns. On the
CPU it keeps a tree for poses and for points of few dimensions.
}
\usage{
snug_index(ncol, metric = "l2", ..., type = "f64", device = "cpu")
snug_insert(index, x)
snug_remove(index, rows)
}
\arguments{
\item{ncol}{how many values a row has.}
\item{metric, \dots}{as in \code{\link{snug_knn}}, except \code{"hamming"}.}
\item{type}{\code{"f64"} or \code{"f32"}: what the rows are rounded to.}
\item{device}{where the rows are held and searched.}
\item{index}{the result of \code{snug_index}.}
\item{x}{a snug or base matrix, or a vector that is one row.}
\item{rows}{the numbers of the rows to remove. The other rows keep theirs.}
}
\details{
Like an environment, an index is changed in place, and assigning it makes no copy. It keeps the
inserted rows in R as well, so that it survives \code{\link{saveRDS}}.
}
\value{
\code{snug_insert} gives the new rows' numbers, and \code{snug_remove} the index, both invisibly.
}
\examples{
index <- snug_index(3, "se2", weight = 0.5)
snug_insert(index, rbind(c(0, 0, 0), c(1, 0, pi), c(2, 2, 0)))
snug_remove(index, 1)
snug_knn(index, c(0, 0, 0), k = 1)
}
