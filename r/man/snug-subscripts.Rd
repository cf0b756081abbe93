\name{snug-subscripts}
\alias{snug-subscripts}
\alias{sprintf}
\alias{apply,snugArray-method}
\alias{append,snugArray,snugArray-method}
\alias{append,snugArray,ANY-method}
\alias{append,ANY,snugArray-method}
\alias{rank,snugArray-method}
\alias{ts,snugArray-method}
\alias{diag,snugArray-method}
\alias{drop,snugArray-method}
\alias{sweep,snugArray-method}
\alias{which,snugArray-method}
\alias{diag<-,snugArray,snugArray-method}
\alias{diag<-,snugArray,ANY-method}
\alias{diag<-,ANY,snugArray-method}
\alias{match,snugArray,snugArray-method}
\alias{match,snugArray,ANY-method}
\alias{match,ANY,snugArray-method}
\alias{\%in\%,snugArray,snugArray-method}
\alias{\%in\%,snugArray,ANY-method}
\alias{\%in\%,ANY,snugArray-method}
\title{Subscripts, Assignment and Shapes}
\description{
  Every form of \code{[}, \code{[[}, \code{[<-} and \code{[[<-} works on a snug object as it does on
  the decoded one, and a subscript may itself be a snug object. So do names and dimnames,
  \code{dim<-}, \code{length<-}, \code{t}, \code{drop}, \code{diag}, \code{which}, \code{head},
  \code{tail}, \code{rev}, \code{rep}, \code{c}, \code{append}, \code{cbind}, \code{rbind},
  \code{apply} and \code{sweep}.
}
\usage{
sprintf(fmt, ...)
}
\arguments{
  \item{fmt, \dots}{as for \code{\link[base]{sprintf}}, which this calls on the decoded values. Base
    R's own would format only the first value of a snug object.}
}
\section{Subscripts}{
  Evenly spaced subscripts give a view, and copy nothing. Others copy the packed codes. Of a pending
  result, only what is taken is computed.

  \code{x[]}, a single element, an empty result and a vector that comes out of a matrix are base
  objects. \code{apply} decodes a few rows or columns at a time, and gives \code{FUN} base vectors.
}
\section{Assignment}{
  An assignment changes no other object: after \code{b <- a; a[1] <- 0}, \code{b} is as it was. Yet a
  loop of assignments does not copy the object at each turn. To change an object in place, see
  \code{\link{snug_update}}.

  The type stays if it holds the new values. Floats and codes with fitted scales round them; integers,
  genotypes and the result of \code{scale} must hold them exactly. Otherwise, and always for a block
  type such as \code{q8_0}, the object widens to \code{i32}, \code{f32} or \code{f64}. Nothing is
  clipped. On codes that set one aside for \code{NA}, \code{x[is.na(x)] <- 0} only changes what that
  code means.

  \code{c}, \code{cbind} and \code{rbind} keep the type of their largest snug part if it holds the
  others, and never round into a type of under 32 bits. A constant column beside columns that have a
  scale each, as in \code{cbind(1, scale(G))}, leaves them packed. \code{c} looks only at its first
  argument, so \code{c(0, x)} gives a list: write \code{append(0, x)} or \code{c(0, x[])}.
}
\section{Decoded values}{
  These decode the object and give base results: \code{sort}, \code{order}, \code{rank},
  \code{unique}, \code{duplicated}, \code{match}, \code{\%in\%}, \code{table}, \code{cut}, \code{split}, \code{diff},
  \code{median}, \code{quantile}, \code{weighted.mean}, \code{na.omit}, \code{rowsum}, \code{density},
  \code{ts}, \code{t.test}, \code{cor.test}, \code{plot}, \code{hist} and their kin.
}
\examples{
G <- snug(matrix(c(0, 1, 2, NA, 2, 1), 2), "u2", missing = TRUE)
G[, c(3, 1)]
G[is.na(G)] <- 0.5
snug_type(G)
G[1, 1] <- 7
snug_type(G)
apply(cbind(1, G), 2, max)
sprintf("\%.1f", G)
}
\keyword{manip}
