"""The functions of numpy.linalg. Like NumPy, all but matmul compute in double precision."""

from typing import Any

import numpy as np
from numpy.linalg._linalg import EighResult, EigResult, QRResult, SlogdetResult, SVDResult

import yoke

from . import _shared
from ._arrays import (
    Array,
    as_columns,
    checked,
    common_type,
    complex_of,
    double_of,
    is_foreign,
    order_of,
    packed,
    require,
    type_name,
)
from ._front import stands_for
from ._job import Job, Kind

_numpy = stands_for("numpy.linalg")
_INTEGERS = ("bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)))
_SINGULAR = "Singular matrix"

# Earlier releases make the results of eig real if they can.
_EIG_IS_COMPLEX = np.lib.NumpyVersion(np.__version__) >= "2.5.0.dev0"


def _job(kind: Kind, *arrays: Array, rounds: bool = True) -> Job:
    m, n = arrays[0].shape[-2:]
    type = common_type(*arrays, as_double=_INTEGERS)
    require(all(0 not in each.shape or is_foreign(each) for each in arrays), "an array is empty")
    result_type = type if rounds else double_of(type)
    return Job(kind, (m, n, min(m, n)), arrays, result_type, double_of(type))


@_numpy
def matmul(x1: Array, x2: Array, /) -> Array:
    """Returns the product of two matrices, or of stacks of them, as numpy.linalg.matmul does."""
    a, b = checked(x1, 1), checked(x2, 1)
    left = a[None, :] if a.ndim == 1 else a
    right = as_columns(b, left.shape[-1])
    (m, k), n = left.shape[-2:], right.shape[-1]
    type = common_type(a, b, as_double=())
    with Job(_shared.PRODUCT, (m, n, k), (left, right), type) as job:
        C = job.output(m, n)
        job.run(yoke.gemm(yoke.NO_TRANS, yoke.NO_TRANS, 1, job.read(left), job.read(right), 0, C))
        c = job.result(C)
    if a.ndim > 1 and b.ndim > 1:
        return c
    return c[..., 0 if a.ndim == 1 else slice(None), 0 if b.ndim == 1 else slice(None)][()]


@_numpy
def solve(a: Array, b: Array) -> Array:
    """Returns the x with a @ x == b, as numpy.linalg.solve does."""
    a, b = checked(a), checked(b, 1)
    sides = as_columns(b, order_of(a))
    with _job(_shared.LU, a, sides) as job:
        A, B = job.work(a, for_each_item=False), job.work(sides)
        _shared.solve_by_lu(job, A, B, _SINGULAR)
        return job.solution(B, b)


@_numpy
def inv(a: Array) -> Array:
    """Returns the inverse, as numpy.linalg.inv does."""
    n = order_of(a := checked(a))
    with _job(_shared.INVERSE, a) as job:
        A, B = job.work(a), job.new(n, n)
        job.run(yoke.laset(yoke.ALL, 0, 1, B))
        _shared.solve_by_lu(job, A, B, _SINGULAR)
        return job.result(B)


@_numpy
def cholesky(a: Array, /, *, upper: bool = False) -> Array:
    """Returns the lower or upper Cholesky factor, as numpy.linalg.cholesky does."""
    order_of(a := checked(a))
    part = _shared.triangle(not upper)
    with _job(_shared.CHOLESKY, a) as job:
        A = job.work(a, part)
        job.run(yoke.potrf(part, A), "Matrix is not positive definite")
        return job.result(A, part)


@_numpy
def slogdet(a: Array) -> SlogdetResult:
    """Returns the determinant's sign and logarithm, as numpy.linalg.slogdet does."""
    order_of(a := checked(a))
    with _job(_shared.LU, a) as job:
        sign, logarithm = _shared.sign_and_logarithm(job, job.work(a))
    return SlogdetResult(sign[..., 0, 0][()], logarithm[..., 0, 0][()])


@_numpy
def det(a: Array) -> Any:
    """Returns the determinant, as numpy.linalg.det does."""
    order_of(a := checked(a))
    with _job(_shared.LU, a, rounds=False) as job:
        sign, logarithm = _shared.sign_and_logarithm(job, job.work(a))
    return _shared.determinant(sign, logarithm, common_type(a, as_double=_INTEGERS))


@_numpy
def qr(a: Array, mode: str = "reduced") -> Any:
    """Returns Q and R, as numpy.linalg.qr does. The modes are reduced, complete, r and raw."""
    require(mode in ("reduced", "complete", "r", "raw"), f"there is no mode {mode!r}")
    m, n = (a := checked(a)).shape[-2:]
    inner = m if mode == "complete" else min(m, n)
    with _job(_shared.QR, a) as job:
        A, tau = job.work(a), job.new(min(m, n), 1)
        job.run(yoke.geqrf(A, tau))
        if mode == "raw":
            return job.result(A).swapaxes(-1, -2), job.vector(tau)
        r = job.result(A[:inner, :], yoke.UPPER)
        return r if mode == "r" else QRResult(_shared.form_q(job, A, tau, inner), r)


@_numpy
def lstsq(a: Array, b: Array, rcond: float | None = None) -> tuple[Array, Array, Any, Array]:
    """Returns x, the squared residuals, the rank and the singular values, as NumPy's lstsq does."""
    a, b = checked(a), checked(b, 1)
    require(a.ndim == 2 and b.ndim <= 2, "stacks are not taken")
    require(rcond is None or isinstance(rcond, int | float), "rcond must be a number")
    m, n = a.shape
    sides = as_columns(b, m)
    cutoff = float(np.finfo(float).eps) * max(m, n) if rcond is None else rcond
    with _job(_shared.ANY_RANK, a, sides) as job:
        A, B = job.work(a), _shared.sides_for_least_squares(job, sides, n)
        S, (found, rank) = job.output(min(m, n), 1, is_real=True), job.numbers(1, "int32")
        job.run(yoke.gelsd(A, B, S, cutoff, found), "SVD did not converge in Linear Least Squares")
        x, values = job.solution(B[:n, :], b), job.vector(S)
        lengths = _shared.residual_lengths(job, B, n)
    return x, (lengths if m > n == rank[0, 0] else lengths[:0]) ** 2, rank[0, 0], values


def _hermitian_spectrum(a: Array, triangle: object, has_vectors: bool) -> tuple[Array, Array]:
    n = order_of(a := checked(a))
    require(triangle in ("L", "l", "U", "u"), "UPLO must be 'L' or 'U'")
    part = _shared.triangle(triangle in ("L", "l"))
    with _job(_shared.SPECTRUM, a) as job:
        A, W = job.work(a, part), job.output(n, 1, is_real=True)
        job.run(yoke.heev(_shared.vectors(has_vectors), part, A, W), "Eigenvalues did not converge")
        return job.vector(W), job.result(A) if has_vectors else None


@_numpy
def eigh(a: Array, UPLO: str = "L") -> EighResult:
    """Returns a Hermitian matrix's eigenvalues and eigenvectors, as numpy.linalg.eigh does."""
    return EighResult(*_hermitian_spectrum(a, UPLO, has_vectors=True))


@_numpy
def eigvalsh(a: Array, UPLO: str = "L") -> Array:
    """Returns a Hermitian matrix's eigenvalues, as numpy.linalg.eigvalsh does."""
    return _hermitian_spectrum(a, UPLO, has_vectors=False)[0]


def _general_spectrum(a: Array, has_vectors: bool) -> tuple[Array, Array]:
    order_of(a := checked(a))
    with _job(_shared.SCHUR, a) as job:
        values, vectors = _shared.general_spectrum(job, job.work(a), has_vectors)
    if not _EIG_IS_COMPLEX and job.type == "float64" and not values.imag.any():
        return values.real, vectors
    type = complex_of(job.result_type)
    return values, packed(vectors, type) if has_vectors and type_name(vectors) != type else vectors


@_numpy
def eig(a: Array) -> EigResult:
    """Returns the eigenvalues and the right eigenvectors, as numpy.linalg.eig does."""
    return EigResult(*_general_spectrum(a, has_vectors=True))


@_numpy
def eigvals(a: Array) -> Array:
    """Returns the eigenvalues, as numpy.linalg.eigvals does."""
    return _general_spectrum(a, has_vectors=False)[0]


@_numpy
def svd(
    a: Array, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """Returns U, S and Vh, or S alone, as numpy.linalg.svd does."""
    require(not hermitian, "hermitian is not taken")
    with _job(_shared.SPECTRUM, a := checked(a)) as job:
        u, values, vh = _shared.singular_values(job, job.work(a), compute_uv, full_matrices)
    return SVDResult(u, values, vh) if compute_uv else values


@_numpy
def svdvals(x: Array, /) -> Array:
    """Returns the singular values, as numpy.linalg.svdvals does."""
    with _job(_shared.SPECTRUM, x := checked(x)) as job:
        return _shared.singular_values(job, job.work(x), False, False)[1]
