\name{snug_type}
\alias{snug_type}
\alias{snug_bytes}
\alias{snug_device}
\alias{snug_devices}
\alias{snug_compute}
\title{How and Where an Object is Stored}
\description{
  Element-wise results are \emph{pending}: they hold their operands, and are computed in one pass
  when something reads them. \code{snug_compute} computes and stores one now, and waits for its
  device. That changes no value, and is for timing, or for a result that will be read many times.
}
\usage{
snug_type(x)
snug_bytes(x)
snug_device(x)
snug_devices()
snug_compute(x)
}
\arguments{
  \item{x}{a snug vector or matrix.}
}
\value{
  \code{snug_type}: the name of the type in which \code{x} is stored, or will be. Any logical object
  is \code{"bool"}, though the result of a comparison takes only one or two bits an element.

  \code{snug_bytes}: the bytes of its codes and scales, which \code{object.size} cannot see. For a
  pending object it is those of its operands or, if its values take no more, of those, which are then
  computed.

  \code{snug_device}: the name of its device.

  \code{snug_devices}: a data frame with the \code{name} of each device, whether it is
  \code{available}, and a \code{description} that tells what it is or why it is not.

  \code{snug_compute}: \code{x}.
}
\examples{
x <- snug(rep(0:3, 1000), "u2")
y <- sqrt(x)
c(snug_bytes(x), snug_bytes(y), snug_bytes(snug_compute(y)))
snug_type(y)
snug_device(y)
snug_devices()
}
