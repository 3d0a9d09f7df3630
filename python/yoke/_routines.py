"""The operations of yoke.h. Routines that it describes together have the same docstring."""

from ._constants import Diag, Fact, FactorPrecision, Job, Norm, Side, Trans, Uplo
from ._future import Future
from ._library import Subset
from ._operations import Input, MatrixLike, Output, option, scalar, submit, subset_of

# fmt: off
# BEGIN GENERATED python_routines, by scripts/generate
__all__ = ["gemm", "symm", "hemm", "syrk", "herk", "syr2k", "her2k", "trmm", "trsm", "gemv", "spmm",
        "potrf", "potrs", "posv", "potri", "lauum", "getrf", "getrs", "gesv", "getri", "trtri",
        "trtrs", "gecon", "pocon", "trcon", "sytrf", "hetrf", "sytrs", "hetrs", "sysv", "hesv",
        "sytri", "hetri", "gesv_mixed", "posv_mixed", "geqrf", "orgqr", "ungqr", "ormqr", "unmqr",
        "geqrt", "gemqrt", "gels", "geqp3", "gelsd", "gelss", "gelsy", "syev", "heev", "syevx",
        "heevx", "sygst", "hegst", "sygv", "hegv", "sygvx", "hegvx", "geev", "gebal", "gesvd",
        "lacpy", "laset", "geadd", "lange", "lantr", "dot", "column_dots", "column_norms", "trace",
        "logdet", "scal", "hadamard_product", "hadamard_quotient", "ger", "get_diagonal",
        "set_diagonal", "mirror", "gather", "convert", "gemm_by", "gemv_by", "geadd_by", "ger_by"]


def gemm(transa: Trans, transb: Trans, alpha: complex, A: MatrixLike, B: MatrixLike, beta: complex,
        C: MatrixLike) -> Future:
    """C = alpha op(A) op(B) + beta C"""
    return submit("gemm", option(transa), option(transb), scalar(alpha), Input(A), Input(B),
            scalar(beta), Output(C))


def symm(side: Side, uplo: Uplo, alpha: complex, A: MatrixLike, B: MatrixLike, beta: complex,
        C: MatrixLike) -> Future:
    """C = alpha A B + beta C, or alpha B A + beta C on the right. A is symmetric (Hermitian for
    hemm), and given by one triangle."""
    return submit("symm", option(side), option(uplo), scalar(alpha), Input(A), Input(B),
            scalar(beta), Output(C))


def hemm(side: Side, uplo: Uplo, alpha: complex, A: MatrixLike, B: MatrixLike, beta: complex,
        C: MatrixLike) -> Future:
    """C = alpha A B + beta C, or alpha B A + beta C on the right. A is symmetric (Hermitian for
    hemm), and given by one triangle."""
    return submit("hemm", option(side), option(uplo), scalar(alpha), Input(A), Input(B),
            scalar(beta), Output(C))


def syrk(uplo: Uplo, trans: Trans, alpha: complex, A: MatrixLike, beta: complex,
        C: MatrixLike) -> Future:
    """One triangle of C = alpha op(A) op(A)^T + beta C. herk has ^H, and real alpha and beta. For
    complex types, syrk and syr2k refuse CONJ_TRANS, and herk and her2k TRANS."""
    return submit("syrk", option(uplo), option(trans), scalar(alpha), Input(A), scalar(beta),
            Output(C))


def herk(uplo: Uplo, trans: Trans, alpha: complex, A: MatrixLike, beta: complex,
        C: MatrixLike) -> Future:
    """One triangle of C = alpha op(A) op(A)^T + beta C. herk has ^H, and real alpha and beta. For
    complex types, syrk and syr2k refuse CONJ_TRANS, and herk and her2k TRANS."""
    return submit("herk", option(uplo), option(trans), scalar(alpha), Input(A), scalar(beta),
            Output(C))


def syr2k(uplo: Uplo, trans: Trans, alpha: complex, A: MatrixLike, B: MatrixLike, beta: complex,
        C: MatrixLike) -> Future:
    """One triangle of C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C. her2k has ^H, the
    second alpha conjugated, and a real beta."""
    return submit("syr2k", option(uplo), option(trans), scalar(alpha), Input(A), Input(B),
            scalar(beta), Output(C))


def her2k(uplo: Uplo, trans: Trans, alpha: complex, A: MatrixLike, B: MatrixLike, beta: complex,
        C: MatrixLike) -> Future:
    """One triangle of C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C. her2k has ^H, the
    second alpha conjugated, and a real beta."""
    return submit("her2k", option(uplo), option(trans), scalar(alpha), Input(A), Input(B),
            scalar(beta), Output(C))


def trmm(side: Side, uplo: Uplo, trans: Trans, diag: Diag, alpha: complex, A: MatrixLike,
        B: MatrixLike) -> Future:
    """B = alpha op(A) B, or alpha B op(A) on the right. A is triangular."""
    return submit("trmm", option(side), option(uplo), option(trans), option(diag), scalar(alpha),
            Input(A), Output(B))


def trsm(side: Side, uplo: Uplo, trans: Trans, diag: Diag, alpha: complex, A: MatrixLike,
        B: MatrixLike) -> Future:
    """Solves op(A) X = alpha B, or X op(A) = alpha B on the right. A is triangular, and X replaces
    B. As in BLAS, a zero on A's diagonal is no failure: it gives infinities or NaN."""
    return submit("trsm", option(side), option(uplo), option(trans), option(diag), scalar(alpha),
            Input(A), Output(B))


def gemv(trans: Trans, alpha: complex, A: MatrixLike, x: MatrixLike, beta: complex,
        y: MatrixLike) -> Future:
    """y = alpha op(A) x + beta y, for columns x and y. A vector with an increment is a row-major
    column whose ld is that. Unlike BLAS, it scales y even if x is empty."""
    return submit("gemv", option(trans), scalar(alpha), Input(A), Input(x), scalar(beta), Output(y))


def spmm(trans: Trans, alpha: complex, A: MatrixLike, B: MatrixLike, beta: complex,
        C: MatrixLike) -> Future:
    """C = alpha op(A) B + beta C, for a sparse A."""
    return submit("spmm", option(trans), scalar(alpha), Input(A), Input(B), scalar(beta), Output(C))


def potrf(uplo: Uplo, A: MatrixLike) -> Future:
    """Replaces one triangle of A by its factor: A = L L^H, or U^H U. If A has none, the status is
    NOT_POSITIVE_DEFINITE."""
    return submit("potrf", option(uplo), Output(A))


def potrs(uplo: Uplo, A: MatrixLike, B: MatrixLike) -> Future:
    """Solves A X = B with the factor from potrf. X replaces B. If the factorization failed, B keeps
    its values."""
    return submit("potrs", option(uplo), Input(A), Output(B))


def posv(uplo: Uplo, A: MatrixLike, B: MatrixLike) -> Future:
    """potrf and potrs as one operation."""
    return submit("posv", option(uplo), Output(A), Output(B))


def potri(uplo: Uplo, A: MatrixLike) -> Future:
    """Replaces the factor from potrf by the same triangle of the inverse of A."""
    return submit("potri", option(uplo), Output(A))


def lauum(uplo: Uplo, A: MatrixLike) -> Future:
    """Replaces a triangle, L or U, by the same triangle of L^H L or U U^H."""
    return submit("lauum", option(uplo), Output(A))


def getrf(A: MatrixLike, pivots: MatrixLike) -> Future:
    """Replaces A, of any shape, by L and U of P A = L U, with partial pivoting unless A is
    distributed over MPI. A singular A is factored to the end, and gives SINGULAR."""
    return submit("getrf", Output(A), Output(pivots))


def getrs(trans: Trans, A: MatrixLike, pivots: MatrixLike, B: MatrixLike) -> Future:
    """Solves op(A) X = B with the results of getrf. X replaces B. If the factorization failed, B
    keeps its values."""
    return submit("getrs", option(trans), Input(A), Input(pivots), Output(B))


def gesv(A: MatrixLike, pivots: MatrixLike, B: MatrixLike) -> Future:
    """getrf and getrs as one operation."""
    return submit("gesv", Output(A), Output(pivots), Output(B))


def getri(A: MatrixLike, pivots: MatrixLike) -> Future:
    """Replaces the factors from getrf by the inverse of A."""
    return submit("getri", Output(A), Input(pivots))


def trtri(uplo: Uplo, diag: Diag, A: MatrixLike) -> Future:
    """Replaces a triangular A by its inverse. Like getri and potri, it leaves a singular A as it
    was."""
    return submit("trtri", option(uplo), option(diag), Output(A))


def trtrs(uplo: Uplo, trans: Trans, diag: Diag, A: MatrixLike, B: MatrixLike) -> Future:
    """Solves op(A) X = B for a triangular A. X replaces B. Unlike in trsm, a zero on the diagonal
    gives SINGULAR, and B keeps its values."""
    return submit("trtrs", option(uplo), option(trans), option(diag), Input(A), Output(B))


def gecon(norm: Norm, A: MatrixLike, anorm: MatrixLike, rcond: MatrixLike) -> Future:
    """`rcond` gets LAPACK's estimate of 1 / (norm(A) norm(inverse(A))), in ONE_NORM or INF_NORM; it
    is 0 for a singular A. gecon takes the factors from getrf and pocon that from potrf, with the
    norm that A had before in `anorm`. Both numbers are like lange's result. If NaN or infinity
    spoils the estimate, the status is NOT_FINITE."""
    return submit("gecon", option(norm), Input(A), Input(anorm), Output(rcond))


def pocon(uplo: Uplo, A: MatrixLike, anorm: MatrixLike, rcond: MatrixLike) -> Future:
    """`rcond` gets LAPACK's estimate of 1 / (norm(A) norm(inverse(A))), in ONE_NORM or INF_NORM; it
    is 0 for a singular A. gecon takes the factors from getrf and pocon that from potrf, with the
    norm that A had before in `anorm`. Both numbers are like lange's result. If NaN or infinity
    spoils the estimate, the status is NOT_FINITE."""
    return submit("pocon", option(uplo), Input(A), Input(anorm), Output(rcond))


def trcon(norm: Norm, uplo: Uplo, diag: Diag, A: MatrixLike, rcond: MatrixLike) -> Future:
    """`rcond` gets LAPACK's estimate of 1 / (norm(A) norm(inverse(A))), in ONE_NORM or INF_NORM; it
    is 0 for a singular A. gecon takes the factors from getrf and pocon that from potrf, with the
    norm that A had before in `anorm`. Both numbers are like lange's result. If NaN or infinity
    spoils the estimate, the status is NOT_FINITE."""
    return submit("trcon", option(norm), option(uplo), option(diag), Input(A), Output(rcond))


def sytrf(uplo: Uplo, A: MatrixLike, pivots: MatrixLike) -> Future:
    """Replaces the triangle by the factors of L D L^T or U D U^T (^H for he), with Bunch and
    Kaufman's pivoting. A singular A is factored to the end, and gives SINGULAR. NaN or infinity in
    A gives NOT_FINITE."""
    return submit("sytrf", option(uplo), Output(A), Output(pivots))


def hetrf(uplo: Uplo, A: MatrixLike, pivots: MatrixLike) -> Future:
    """Replaces the triangle by the factors of L D L^T or U D U^T (^H for he), with Bunch and
    Kaufman's pivoting. A singular A is factored to the end, and gives SINGULAR. NaN or infinity in
    A gives NOT_FINITE."""
    return submit("hetrf", option(uplo), Output(A), Output(pivots))


def sytrs(uplo: Uplo, A: MatrixLike, pivots: MatrixLike, B: MatrixLike) -> Future:
    """With those factors, these do what getrs, gesv and getri do with LU's."""
    return submit("sytrs", option(uplo), Input(A), Input(pivots), Output(B))


def hetrs(uplo: Uplo, A: MatrixLike, pivots: MatrixLike, B: MatrixLike) -> Future:
    """With those factors, these do what getrs, gesv and getri do with LU's."""
    return submit("hetrs", option(uplo), Input(A), Input(pivots), Output(B))


def sysv(uplo: Uplo, A: MatrixLike, pivots: MatrixLike, B: MatrixLike) -> Future:
    """With those factors, these do what getrs, gesv and getri do with LU's."""
    return submit("sysv", option(uplo), Output(A), Output(pivots), Output(B))


def hesv(uplo: Uplo, A: MatrixLike, pivots: MatrixLike, B: MatrixLike) -> Future:
    """With those factors, these do what getrs, gesv and getri do with LU's."""
    return submit("hesv", option(uplo), Output(A), Output(pivots), Output(B))


def sytri(uplo: Uplo, A: MatrixLike, pivots: MatrixLike) -> Future:
    """With those factors, these do what getrs, gesv and getri do with LU's."""
    return submit("sytri", option(uplo), Output(A), Input(pivots))


def hetri(uplo: Uplo, A: MatrixLike, pivots: MatrixLike) -> Future:
    """With those factors, these do what getrs, gesv and getri do with LU's."""
    return submit("hetri", option(uplo), Output(A), Input(pivots))


def gesv_mixed(precision: FactorPrecision, A: MatrixLike, pivots: MatrixLike, B: MatrixLike,
        X: MatrixLike, iterations: MatrixLike | None = None) -> Future:
    """These solve A X = B in F64 or CF64, as LAPACK's dsgesv and dsposv do. They factor a copy of A
    in lower precision, and refine X until it is as good as an FP64 solution. A then keeps its
    values. If that fails they solve in FP64, and A holds its factors.

    `iterations` is None, or 1 x 1 of I32 or I64. It gets the number of refinements, or why FP64 was
    used: -2 if A overflows FP32, -3 if its copy could not be factored, and -31 if the refinement
    stalled. Expect that once the condition number takes up the factors' digits."""
    return submit("gesv_mixed", option(precision), Output(A), Output(pivots), Input(B), Output(X),
            Output(iterations))


def posv_mixed(precision: FactorPrecision, uplo: Uplo, A: MatrixLike, B: MatrixLike, X: MatrixLike,
        iterations: MatrixLike | None = None) -> Future:
    """These solve A X = B in F64 or CF64, as LAPACK's dsgesv and dsposv do. They factor a copy of A
    in lower precision, and refine X until it is as good as an FP64 solution. A then keeps its
    values. If that fails they solve in FP64, and A holds its factors.

    `iterations` is None, or 1 x 1 of I32 or I64. It gets the number of refinements, or why FP64 was
    used: -2 if A overflows FP32, -3 if its copy could not be factored, and -31 if the refinement
    stalled. Expect that once the condition number takes up the factors' digits."""
    return submit("posv_mixed", option(precision), option(uplo), Output(A), Input(B), Output(X),
            Output(iterations))


def geqrf(A: MatrixLike, tau: MatrixLike) -> Future:
    """Replaces A, of any shape, by R and the reflectors of A = Q R. k is A's shorter side."""
    return submit("geqrf", Output(A), Output(tau))


def orgqr(A: MatrixLike, tau: MatrixLike) -> Future:
    """Replaces the m x n matrix A by the first n columns of Q, where m >= n >= k."""
    return submit("orgqr", Output(A), Input(tau))


def ungqr(A: MatrixLike, tau: MatrixLike) -> Future:
    """Replaces the m x n matrix A by the first n columns of Q, where m >= n >= k."""
    return submit("ungqr", Output(A), Input(tau))


def ormqr(side: Side, trans: Trans, A: MatrixLike, tau: MatrixLike, C: MatrixLike) -> Future:
    """C = op(Q) C, or C op(Q) on the right. The reflectors are in the first k columns of A."""
    return submit("ormqr", option(side), option(trans), Input(A), Input(tau), Output(C))


def unmqr(side: Side, trans: Trans, A: MatrixLike, tau: MatrixLike, C: MatrixLike) -> Future:
    """C = op(Q) C, or C op(Q) on the right. The reflectors are in the first k columns of A."""
    return submit("unmqr", option(side), option(trans), Input(A), Input(tau), Output(C))


def geqrt(A: MatrixLike, T: MatrixLike) -> Future:
    """geqrf and ormqr, for reflectors in blocks I - V T V^H. `T` has k columns, and holds the
    blocks' upper triangles side by side. Its count of rows is the size of a block."""
    return submit("geqrt", Output(A), Output(T))


def gemqrt(side: Side, trans: Trans, A: MatrixLike, T: MatrixLike, C: MatrixLike) -> Future:
    """geqrf and ormqr, for reflectors in blocks I - V T V^H. `T` has k columns, and holds the
    blocks' upper triangles side by side. Its count of rows is the size of a block."""
    return submit("gemqrt", option(side), option(trans), Input(A), Input(T), Output(C))


def gels(trans: Trans, A: MatrixLike, B: MatrixLike) -> Future:
    """Solves op(A) X = B for an A of full rank: by least squares if op(A) is tall, and for the
    shortest X if it is wide. B has as many rows as A's longer side: the right-hand sides come in
    its first rows, and X leaves there. After least squares, the rest of each column has the
    residual's length. A is replaced by its QR factorization, or LQ if it is wide. An exact zero on
    that factor's diagonal gives SINGULAR, and B keeps its values; but an A of zeros gives an X of
    zeros."""
    return submit("gels", option(trans), Output(A), Output(B))


def geqp3(A: MatrixLike, columns: MatrixLike, tau: MatrixLike) -> Future:
    """geqrf for A P, where each step takes the column with the largest remainder. `columns` has an
    index for each of A's. Those whose entry is not 0 are moved to the front and stay there. Then
    column j of A P was column columns[j] of A, counted from 1."""
    return submit("geqp3", Output(A), Output(columns), Output(tau))


def gelsd(A: MatrixLike, B: MatrixLike, S: MatrixLike, rcond: complex,
        rank: MatrixLike | None = None) -> Future:
    """These find the shortest X that minimizes A X - B, where B is as for gels. `rank` is None, or
    1 x 1 of I32 or I64.

    For the first two, S gets the singular values, and those up to rcond times the largest count as
    zero. A negative rcond stands for the rounding unit; for gelsd, so do 0 and all from 1 up. gelss
    leaves VT in A's first rows. Otherwise A is left unspecified."""
    return submit("gelsd", Output(A), Output(B), Output(S), scalar(rcond), Output(rank))


def gelss(A: MatrixLike, B: MatrixLike, S: MatrixLike, rcond: complex,
        rank: MatrixLike | None = None) -> Future:
    """These find the shortest X that minimizes A X - B, where B is as for gels. `rank` is None, or
    1 x 1 of I32 or I64.

    For the first two, S gets the singular values, and those up to rcond times the largest count as
    zero. A negative rcond stands for the rounding unit; for gelsd, so do 0 and all from 1 up. gelss
    leaves VT in A's first rows. Otherwise A is left unspecified."""
    return submit("gelss", Output(A), Output(B), Output(S), scalar(rcond), Output(rank))


def gelsy(A: MatrixLike, B: MatrixLike, columns: MatrixLike, rcond: complex,
        rank: MatrixLike | None = None) -> Future:
    """By geqp3. The rank is the order of R's largest leading triangle whose estimated condition
    number is at most 1 / rcond. A is left with the complete orthogonal factorization."""
    return submit("gelsy", Output(A), Output(B), Output(columns), scalar(rcond), Output(rank))


def syev(jobz: Job, uplo: Uplo, A: MatrixLike, W: MatrixLike) -> Future:
    """The eigenvalues W, ascending, of a real symmetric or a Hermitian A, given by one triangle.
    The eigenvectors replace all of A, one in each column; without them, the triangle is left
    unspecified. The names with sy refuse complex types."""
    return submit("syev", option(jobz), option(uplo), Output(A), Output(W))


def heev(jobz: Job, uplo: Uplo, A: MatrixLike, W: MatrixLike) -> Future:
    """The eigenvalues W, ascending, of a real symmetric or a Hermitian A, given by one triangle.
    The eigenvectors replace all of A, one in each column; without them, the triangle is left
    unspecified. The names with sy refuse complex types."""
    return submit("heev", option(jobz), option(uplo), Output(A), Output(W))


def syevx(uplo: Uplo, A: MatrixLike, subset: Subset, W: MatrixLike, Z: MatrixLike | None = None,
        found: MatrixLike | None = None) -> Future:
    """A subset of them, at a cost that follows its size. W has a row and Z a column for each that
    is wanted. Z may be None, for values alone. A's triangle is left unspecified.

    By value, `found` gets the number in the interval. If that is more than W's rows, the lowest are
    given; if less, the rest of W and Z keep their values. It is 1 x 1, holds indices, and may be
    None if the subset is by index."""
    return submit("syevx", option(uplo), Output(A), subset_of(subset), Output(W), Output(Z),
            Output(found))


def heevx(uplo: Uplo, A: MatrixLike, subset: Subset, W: MatrixLike, Z: MatrixLike | None = None,
        found: MatrixLike | None = None) -> Future:
    """A subset of them, at a cost that follows its size. W has a row and Z a column for each that
    is wanted. Z may be None, for values alone. A's triangle is left unspecified.

    By value, `found` gets the number in the interval. If that is more than W's rows, the lowest are
    given; if less, the rest of W and Z keep their values. It is 1 x 1, holds indices, and may be
    None if the subset is by index."""
    return submit("heevx", option(uplo), Output(A), subset_of(subset), Output(W), Output(Z),
            Output(found))


def sygst(itype: int, uplo: Uplo, A: MatrixLike, B: MatrixLike) -> Future:
    """Their first step, for a B that potrf has factored as L L^H or U^H U, where L = U^H. A's
    triangle is replaced by that of inverse(L) A inverse(L^H) for an itype of 1, and of L^H A L
    otherwise."""
    return submit("sygst", option(itype), option(uplo), Output(A), Input(B))


def hegst(itype: int, uplo: Uplo, A: MatrixLike, B: MatrixLike) -> Future:
    """Their first step, for a B that potrf has factored as L L^H or U^H U, where L = U^H. A's
    triangle is replaced by that of inverse(L) A inverse(L^H) for an itype of 1, and of L^H A L
    otherwise."""
    return submit("hegst", option(itype), option(uplo), Output(A), Input(B))


def sygv(itype: int, jobz: Job, uplo: Uplo, A: MatrixLike, B: MatrixLike, W: MatrixLike) -> Future:
    """The generalized problem for such an A and a positive definite B, both given by the same
    triangle: A x = w B x for an itype of 1, A B x = w x for 2, and B A x = w x for 3. The results
    are as above, but the vectors have X^H B X = I, or X^H inverse(B) X = I for 3. B is replaced by
    its Cholesky factor. If that fails, info is A's order plus the minor's, and A keeps its
    values."""
    return submit("sygv", option(itype), option(jobz), option(uplo), Output(A), Output(B),
            Output(W))


def hegv(itype: int, jobz: Job, uplo: Uplo, A: MatrixLike, B: MatrixLike, W: MatrixLike) -> Future:
    """The generalized problem for such an A and a positive definite B, both given by the same
    triangle: A x = w B x for an itype of 1, A B x = w x for 2, and B A x = w x for 3. The results
    are as above, but the vectors have X^H B X = I, or X^H inverse(B) X = I for 3. B is replaced by
    its Cholesky factor. If that fails, info is A's order plus the minor's, and A keeps its
    values."""
    return submit("hegv", option(itype), option(jobz), option(uplo), Output(A), Output(B),
            Output(W))


def sygvx(itype: int, fact: Fact, uplo: Uplo, A: MatrixLike, B: MatrixLike, subset: Subset,
        W: MatrixLike, Z: MatrixLike | None = None, found: MatrixLike | None = None) -> Future:
    """A subset of those, as for syevx. With FACTORED, B is only read, so an iteration can factor it
    once."""
    return submit("sygvx", option(itype), option(fact), option(uplo), Output(A), Output(B),
            subset_of(subset), Output(W), Output(Z), Output(found))


def hegvx(itype: int, fact: Fact, uplo: Uplo, A: MatrixLike, B: MatrixLike, subset: Subset,
        W: MatrixLike, Z: MatrixLike | None = None, found: MatrixLike | None = None) -> Future:
    """A subset of those, as for syevx. With FACTORED, B is only read, so an iteration can factor it
    once."""
    return submit("hegvx", option(itype), option(fact), option(uplo), Output(A), Output(B),
            subset_of(subset), Output(W), Output(Z), Output(found))


def geev(jobvl: Job, jobvr: Job, A: MatrixLike, W: MatrixLike, VL: MatrixLike | None = None,
        VR: MatrixLike | None = None) -> Future:
    """The eigenvalues of any square A, in no order, and A is left unspecified. For a complex A, W
    is a column. For a real one it is n x 2, with the real and the imaginary parts; a conjugate pair
    is in neighbouring rows, and the positive imaginary part comes first.

    VL and VR are n x n, and get the left and right eigenvectors. Each has length 1, and its largest
    entry is real. Of a real A's pair, the two columns hold the real and imaginary parts of the
    first vector. With NO_VECTORS that matrix is not used, and may be None."""
    return submit("geev", option(jobvl), option(jobvr), Output(A), Output(W), Output(VL),
            Output(VR))


def gebal(A: MatrixLike, ilo: MatrixLike, ihi: MatrixLike, scale: MatrixLike) -> Future:
    """Permutes and scales A's rows and columns alike, as geev does first, and as LAPACK's gebal
    does with job 'B'. `ilo` and `ihi` are 1 x 1 of I32 or I64, and count from 1. The real column
    `scale` gets the factors from ilo to ihi, and the swaps outside."""
    return submit("gebal", Output(A), Output(ilo), Output(ihi), Output(scale))


def gesvd(jobu: Job, jobvt: Job, A: MatrixLike, S: MatrixLike, U: MatrixLike | None = None,
        VT: MatrixLike | None = None) -> Future:
    """A = U diag(S) VT, with S descending. A is m x n with a shorter side k, and it is left
    unspecified. U is m x k for VECTORS and m x m for ALL_VECTORS; VT is k x n or n x n. With
    NO_VECTORS that matrix is not used, and may be None."""
    return submit("gesvd", option(jobu), option(jobvt), Output(A), Output(S), Output(U), Output(VT))


def lacpy(uplo: Uplo, A: MatrixLike, B: MatrixLike) -> Future:
    """Copies all of A, or its upper or lower part with the diagonal, to B."""
    return submit("lacpy", option(uplo), Input(A), Output(B))


def laset(uplo: Uplo, alpha: complex, beta: complex, A: MatrixLike) -> Future:
    """Fills all of A, or its upper or lower part: alpha off the diagonal, beta on it."""
    return submit("laset", option(uplo), scalar(alpha), scalar(beta), Output(A))


def geadd(trans: Trans, alpha: complex, A: MatrixLike, beta: complex, B: MatrixLike) -> Future:
    """B = alpha op(A) + beta B"""
    return submit("geadd", option(trans), scalar(alpha), Input(A), scalar(beta), Output(B))


def lange(norm: Norm, A: MatrixLike, result: MatrixLike) -> Future:
    """Stores a norm of A in `result`: 1 x 1, real, of A's precision. NaN in A gives NaN."""
    return submit("lange", option(norm), Input(A), Output(result))


def lantr(norm: Norm, uplo: Uplo, diag: Diag, A: MatrixLike, result: MatrixLike) -> Future:
    """The same for a square, triangular A."""
    return submit("lantr", option(norm), option(uplo), option(diag), Input(A), Output(result))


def dot(A: MatrixLike, B: MatrixLike, result: MatrixLike) -> Future:
    """The sum of conj(a) b, over all the elements of A and B, or down each column."""
    return submit("dot", Input(A), Input(B), Output(result))


def column_dots(A: MatrixLike, B: MatrixLike, x: MatrixLike) -> Future:
    """The sum of conj(a) b, over all the elements of A and B, or down each column."""
    return submit("column_dots", Input(A), Input(B), Output(x))


def column_norms(norm: Norm, A: MatrixLike, x: MatrixLike) -> Future:
    """lange of each column, into a real x. FROBENIUS_NORM is the Euclidean length."""
    return submit("column_norms", option(norm), Input(A), Output(x))


def trace(A: MatrixLike, result: MatrixLike) -> Future:
    """The sum of a square A's diagonal."""
    return submit("trace", Input(A), Output(result))


def logdet(A: MatrixLike, pivots: MatrixLike | None, logarithm: MatrixLike,
        sign: MatrixLike | None = None) -> Future:
    """The determinant is sign exp(logarithm), for the matrix whose factors are in A: those of getrf
    with its pivots, or of potrf if pivots is None. logarithm is real. sign may be None, and has the
    magnitude 1; or 0, where the logarithm is minus infinity."""
    return submit("logdet", Input(A), Input(pivots), Output(logarithm), Output(sign))


def scal(alpha: complex, A: MatrixLike) -> Future:
    """A = alpha A. With alpha = 0 the old A is not read."""
    return submit("scal", scalar(alpha), Output(A))


def hadamard_product(trans: Trans, A: MatrixLike, B: MatrixLike, C: MatrixLike) -> Future:
    """Each element of C is A's times op(B)'s, or over it. If op(B) has one row or one column, that
    is repeated: so a column B scales A's rows, and with TRANS its columns. B may be real. C may be
    A itself, or with NO_TRANS B itself."""
    return submit("hadamard_product", option(trans), Input(A), Input(B), Output(C))


def hadamard_quotient(trans: Trans, A: MatrixLike, B: MatrixLike, C: MatrixLike) -> Future:
    """Each element of C is A's times op(B)'s, or over it. If op(B) has one row or one column, that
    is repeated: so a column B scales A's rows, and with TRANS its columns. B may be real. C may be
    A itself, or with NO_TRANS B itself."""
    return submit("hadamard_quotient", option(trans), Input(A), Input(B), Output(C))


def ger(trans: Trans, alpha: complex, x: MatrixLike, y: MatrixLike, A: MatrixLike) -> Future:
    """A = A + alpha x op(y), for columns x and y. trans is TRANS or CONJ_TRANS."""
    return submit("ger", option(trans), scalar(alpha), Input(x), Input(y), Output(A))


def get_diagonal(A: MatrixLike, x: MatrixLike) -> Future:
    """Copies A's diagonal to the column x."""
    return submit("get_diagonal", Input(A), Output(x))


def set_diagonal(alpha: complex, x: MatrixLike | None, beta: complex, A: MatrixLike) -> Future:
    """A's diagonal becomes alpha x + beta times itself. x is a column, or 1 x 1 for every entry,
    and may be real. None stands for 1, so that with beta = 1 it is a shift by alpha."""
    return submit("set_diagonal", scalar(alpha), Input(x), scalar(beta), Output(A))


def mirror(uplo: Uplo, trans: Trans, A: MatrixLike) -> Future:
    """Copies that triangle of a square A to the other: symmetric for TRANS, and Hermitian, with a
    real diagonal, for CONJ_TRANS."""
    return submit("mirror", option(uplo), option(trans), Output(A))


def gather(side: Side, A: MatrixLike, indices: MatrixLike, B: MatrixLike) -> Future:
    """Row i of B is row indices[i] of A, or with RIGHT likewise for columns. Indices count from 1,
    as pivots do, and may repeat. One outside A fails the operation with INVALID_ARGUMENT."""
    return submit("gather", option(side), Input(A), Input(indices), Output(B))


def convert(A: MatrixLike, B: MatrixLike) -> Future:
    """Copies A to a B of any floating-point type. A real B gets the real parts."""
    return submit("convert", Input(A), Output(B))


def gemm_by(transa: Trans, transb: Trans, alpha: complex, alpha_factor: MatrixLike | None,
        A: MatrixLike, B: MatrixLike, beta: complex, beta_factor: MatrixLike | None,
        C: MatrixLike) -> Future:
    """As without _by, but each scalar is multiplied by its factor, unless that is None. A factor is
    a 1 x 1 matrix, or a batch of those, and may be real. So a scalar can be the result of an
    earlier operation, with no wait. Where the product is 0, what it multiplies may hold NaN, though
    its failure marks count."""
    return submit("gemm_by", option(transa), option(transb), scalar(alpha), Input(alpha_factor),
            Input(A), Input(B), scalar(beta), Input(beta_factor), Output(C))


def gemv_by(trans: Trans, alpha: complex, alpha_factor: MatrixLike | None, A: MatrixLike,
        x: MatrixLike, beta: complex, beta_factor: MatrixLike | None, y: MatrixLike) -> Future:
    """As without _by, but each scalar is multiplied by its factor, unless that is None. A factor is
    a 1 x 1 matrix, or a batch of those, and may be real. So a scalar can be the result of an
    earlier operation, with no wait. Where the product is 0, what it multiplies may hold NaN, though
    its failure marks count."""
    return submit("gemv_by", option(trans), scalar(alpha), Input(alpha_factor), Input(A), Input(x),
            scalar(beta), Input(beta_factor), Output(y))


def geadd_by(trans: Trans, alpha: complex, alpha_factor: MatrixLike | None, A: MatrixLike,
        beta: complex, beta_factor: MatrixLike | None, B: MatrixLike) -> Future:
    """As without _by, but each scalar is multiplied by its factor, unless that is None. A factor is
    a 1 x 1 matrix, or a batch of those, and may be real. So a scalar can be the result of an
    earlier operation, with no wait. Where the product is 0, what it multiplies may hold NaN, though
    its failure marks count."""
    return submit("geadd_by", option(trans), scalar(alpha), Input(alpha_factor), Input(A),
            scalar(beta), Input(beta_factor), Output(B))


def ger_by(trans: Trans, alpha: complex, alpha_factor: MatrixLike | None, x: MatrixLike,
        y: MatrixLike, A: MatrixLike) -> Future:
    """As without _by, but each scalar is multiplied by its factor, unless that is None. A factor is
    a 1 x 1 matrix, or a batch of those, and may be real. So a scalar can be the result of an
    earlier operation, with no wait. Where the product is 0, what it multiplies may hold NaN, though
    its failure marks count."""
    return submit("ger_by", option(trans), scalar(alpha), Input(alpha_factor), Input(x), Input(y),
            Output(A))
# END GENERATED
