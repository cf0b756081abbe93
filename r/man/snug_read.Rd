\name{snug_read}
\alias{snug_read}
\alias{snug_contents}
\alias{snug_write}
\title{Read and Write Files of Numbers}
\description{
Reads \file{.npy}, \file{.npz}, safetensors, GGUF, PLINK \file{.bed}, PLY, IDX, \file{.fvecs},
\file{.bvecs}, \file{.ivecs}, CSV and TSV files, gzipped or not, in the type that they are stored
in. Uncompressed binary data is mapped, not copied.
}
\usage{
snug_read(path, name = NULL, ..., device = "cpu")
snug_contents(path, ...)
snug_write(x, path)
}
\arguments{
\item{path}{the file. For \code{snug_write} its extension picks the format: \file{.npy},
  \file{.npz}, \file{.safetensors}, \file{.gguf}, \file{.ply}, \file{.csv} or \file{.tsv}.}
\item{name}{which tensor to read, if the file has several.}
\item{\dots}{for a table of text, whatever cannot be worked out from the file: \code{header}
  (\code{TRUE} or \code{FALSE}), \code{delimiter}, \code{decimal}, and the \code{type} to read it
  as.
  \code{trajectory} (\code{"tum"}, \code{"kitti"} or \code{"euroc"}) reads a trajectory, which holds
  \code{"pose"}, \code{"position"}, \code{"rotation"} and, except in KITTI's, \code{"time"}.}
\item{device}{where the values go, as in \code{\link{snug}}.}
\item{x}{a snug or base vector or matrix, a data frame of numbers, or a named list of those.}
}
\details{
A tensor is read as it is stored. FP8 checkpoints keep a weight's scales in another tensor, which
is not applied: a warning names it.

A file's first axis is the rows, and all the others are flattened into columns, the last varying
fastest. A \file{.bed} file gives samples by variants: counts of the first allele, named from the
\file{.fam} and \file{.bim} files. Tables keep their row and column names; the other formats have
none. Integers of types wider than R's, such as a table's, decode to doubles.

A mapped file must not be shortened while an object reads it. \code{snug_write} replaces a file
whole, which is safe.

Only safetensors holds every type, with scales and the \code{NA} of a packed integer type. Elsewhere
\code{NA} in \code{i32} is written as R's own code, \eqn{-2^{31}}{-2^31}, with a warning, and that
code is always read as \code{NA}. No format holds a logical \code{NA}. \code{\link{saveRDS}} keeps
everything.

gzip, \file{.npz}, safetensors and tables need zlib, libzip, cJSON and libcsv when the package is
installed. Without one, the error names it.
}
\value{
\code{snug_read} gives a \code{snugVector} or a \code{snugMatrix}. \code{snug_contents} gives a data
frame with each tensor's \code{name}, \code{type}, \code{shape} and \code{bytes}, and the
\code{problem}, if any, that keeps it from being read. \code{snug_write} gives the path, invisibly.
}
\examples{
path <- tempfile(fileext = ".npy")
snug_write(snug(matrix(1:6, 2), "f16"), path)
snug_contents(path)
snug_read(path)
unlink(path)
}
