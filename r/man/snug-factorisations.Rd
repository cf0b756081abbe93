\name{snug-factorisations}
\alias{snug-factorisations}
\alias{backsolve}
\alias{backsolve,ANY,ANY-method}
\alias{backsolve,ANY-method}
\alias{forwardsolve}
\alias{forwardsolve,snugArray,snugArray-method}
\alias{forwardsolve,snugArray,ANY-method}
\alias{forwardsolve,ANY,snugArray-method}
\alias{chol.snugArray}
\alias{chol2inv}
\alias{chol2inv,snugArray-method}
\alias{determinant.snugArray}
\alias{eigen}
\alias{eigen,snugMatrix-method}
\alias{isSymmetric.snugMatrix}
\alias{qr.coef}
\alias{qr.coef,ANY,snugArray-method}
\alias{qr.fitted}
\alias{qr.fitted,ANY,snugArray-method}
\alias{qr.qty}
\alias{qr.qty,ANY,snugArray-method}
\alias{qr.qy}
\alias{qr.qy,ANY,snugArray-method}
\alias{qr.resid}
\alias{qr.resid,ANY,snugArray-method}
\alias{qr.solve}
\alias{qr.solve,ANY,snugArray-method}
\alias{rcond}
\alias{rcond,snugArray,character-method}
\alias{rcond,ANY,missing-method}
\alias{solve}
\alias{solve.snugArray}
\alias{solve,ANY,snugArray-method}
\title{Factorisations and Linear Systems}
\description{
\code{det}, \code{determinant}, \code{solve}, \code{chol}, \code{chol2inv}, \code{backsolve},
\code{forwardsolve}, \code{qr} and its kin, \code{eigen}, \code{svd}, \code{rcond} and
\code{isSymmetric} decode a snug matrix, which takes 8 bytes an element, and call R's own LAPACK.
}
\details{
The results are base objects, except that a solution or a Cholesky factor of one of
\link[=cudaMatrix]{gpuRcuda's classes} keeps its family.

A matrix that is computed in f32 is symmetric, or singular, only to that precision. So, unless
they are given a tolerance, \code{isSymmetric} and \code{eigen} allow a relative difference of
\eqn{100 \times 2^{-23}}{100 * 2^-23}, and \code{solve} warns if rounding to f32 could have hidden
a singularity.
}
\seealso{\code{\link{snug_svd}} finds leading singular vectors without decoding.}
\examples{
a <- snug(matrix(c(2, 1, 1, 3), 2))
solve(a, 1:2)
det(a)
chol2inv(chol(a))
eigen(a)$values
}
