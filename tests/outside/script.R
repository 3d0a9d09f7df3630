# R's linear algebra, checked by sums that never reach Yoke.
set.seed(1)
n <- 150
A <- matrix(rnorm(n * n), n)
B <- matrix(rnorm(n * n), n)
Z <- A + 1i * B
x <- rnorm(n)
times <- function(M, v) colSums(t(M) * v)
S <- crossprod(A) + diag(n)
R <- chol(S)
s <- svd(A)
e <- eigen(S)
g <- eigen(A)
gz <- eigen(Z)
tall <- rbind(A, B)
y <- rnorm(2 * n)
# lm and qr use LINPACK, unless they are told otherwise.
fit <- qr.coef(qr(tall, LAPACK = TRUE), y)
pairs <- list(
  list(times(S, times(e$vectors, x)), times(e$vectors, e$values * x)),
  list(times(A, times(g$vectors, x)), times(g$vectors, g$values * x)),
  list(times(Z, times(gz$vectors, x)), times(gz$vectors, gz$values * x)),
  list(times(A, times(solve(A), x)), x),
  list(times(S, times(chol2inv(R), x)), x),
  list(times(t(tall), times(tall, fit)), times(t(tall), y)),
  list(times(A %*% B, x), times(A, times(B, x))),
  list(times(Z %*% Z, x), times(Z, times(Z, x))),
  list(times(S, x), times(t(A), times(A, x)) + x),
  list(times(t(R), times(R, x)), times(S, x)),
  list(times(R, times(backsolve(R, B), x)), times(B, x)),
  list(times(A, times(solve(A, B), x)), times(B, x)),
  list(times(Z, times(solve(Z), x)), x),
  list(times(s$u, s$d * times(t(s$v), x)), times(A, x)),
  list(determinant(A)$modulus[1], sum(log(s$d)))
)
for (pair in pairs) stopifnot(max(Mod(pair[[1]] - pair[[2]])) < 1e-10 * max(Mod(pair[[2]])))
stopifnot(grepl("order 1 ", tryCatch(chol(-S), error = conditionMessage)))
stopifnot(grepl("singular", tryCatch(solve(cbind(0, A[, -1]), B), error = conditionMessage)))
cat(length(pairs) + 2, "checks\n")
