\name{snug_update}
\alias{snug_update}
\alias{snug_block}
\title{Blocks and Updates in Place}
\description{
  \code{snug_update} stores values in an object's own memory, as \code{x[] <- value} would in a new
  object. A pending value is computed straight into it, with no temporary.

  \code{snug_block} gives a window on part of an object. The two share their memory, so an update of
  either shows in both.
}
\usage{
snug_update(x, value)
snug_block(x, rows = NULL, columns = NULL)
}
\arguments{
  \item{x}{a snug vector or matrix, or a block.}
  \item{value}{snug or base numbers, which are recycled.}
  \item{rows, columns}{subscripts that choose evenly spaced positions, or \code{NULL} for all. The
    rows of a vector are its elements.}
}
\details{
  An update changes \code{x}, its aliases (\code{y <- x}), its blocks and the object of which it is a
  block. Anything else that was made from them keeps its values, at the cost of a copy if it is a
  view or is still pending. That includes the result of \code{[<-} or \code{names<-}: after
  \code{x[1] <- 0}, \code{x} is a new object that has no blocks. A saved block is restored as an object
  of its own.

  The type never changes. Floats, scaled codes and block types round the values. A value that would be
  clipped, a fraction for an integer type, or an \code{NA} that the type cannot hold is an error that
  changes nothing. So is an update of a mapped file, which is read-only. Once it has begun to write,
  an update cannot be interrupted.
}
\value{\code{snug_update} gives \code{x}, invisibly. \code{snug_block} gives a snug object.}
\seealso{\link{snug-subscripts}}
\examples{
x <- snug(matrix(1:12, 3), "f16")
corner <- snug_block(x, 1:2, 3:4)
snug_update(corner, corner * 10)
x
snug_update(x, 0)
corner
}
\keyword{manip}
