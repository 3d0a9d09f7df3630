"""The calls that NumPy's functions and SciPy's make alike."""

from typing import Any

import yoke

from ._arrays import Array, complex_of, library_of, packed, real_of, type_name
from ._job import Complaint, Job, Kind

# From the drop-in's sweep in docs/performance.md, less what the originals spend on their copies.
PRODUCT = Kind(2000)
CHOLESKY = Kind(1000, largest_held_item=256)
LU = Kind(1200, largest_held_item=256)
LU_AND_CONDITION = Kind(1200, has_gpu_batches=False)
INVERSE = Kind(900, largest_held_item=256)
INDEFINITE_INVERSE = Kind(900, has_gpu_batches=False)
SUBSTITUTION = Kind(1400)
QR = Kind(600)
ANY_RANK = Kind(600, has_gpu_batches=False)
SPECTRUM = Kind(500)
SCHUR = Kind(800, has_gpu_batches=False)


def triangle(is_lower: object) -> yoke.Uplo:
    return yoke.LOWER if is_lower else yoke.UPPER


def vectors(is_wanted: object) -> yoke.Job:
    return yoke.VECTORS if is_wanted else yoke.NO_VECTORS


def solve_by_lu(
    job: Job,
    A: yoke.Matrix,
    B: yoke.Matrix,
    complaint: Complaint,
    trans: yoke.Trans = yoke.NO_TRANS,
) -> None:
    """A matrix that the stack shares is factored once."""
    pivots = job.new(A.shape[0], 1, "int32", A.count)
    # The chunks of one operation would take turns, where several share a chunk of a narrow B.
    if B.count == 1 and trans == yoke.NO_TRANS:
        job.run(yoke.gesv(A, pivots, B), complaint)
    else:
        job.run(yoke.getrf(A, pivots), complaint)
        job.run(yoke.getrs(trans, A, pivots, B))


def factor_even_if_singular(job: Job, A: yoke.Matrix, pivots: yoke.Matrix) -> yoke.Future:
    factored = job.run(yoke.getrf(A, pivots), complaint=None)
    A.clear()
    pivots.clear()
    return factored


def sign_and_logarithm(job: Job, A: yoke.Matrix) -> tuple[Array, Array]:
    pivots = job.new(A.shape[0], 1, "int32")
    logarithm, sign = job.output(1, 1, is_real=True), job.output(1, 1)
    factor_even_if_singular(job, A, pivots)
    job.run(yoke.logdet(A, pivots, logarithm, sign))
    return job.result(sign), job.result(logarithm)


def determinant(sign: Array, logarithm: Array, type: str) -> Any:
    size = library_of(sign).exp(packed(logarithm, "float64"))
    return packed(sign * size, type)[..., 0, 0][()]


def form_q(job: Job, A: yoke.Matrix, tau: yoke.Matrix, columns: int) -> Array:
    """It destroys A."""
    m, n = A.shape
    if columns > n:
        Q = job.new(m, columns)
        job.assign(A, Q[:, :n])
    else:
        Q = job.corner(A, m, columns)
    job.run(yoke.orgqr(Q, tau))
    return job.result(Q)


def sides_for_least_squares(
    job: Job, b: Array, unknowns: int, overwrite: bool = False
) -> yoke.Matrix:
    m, count = b.shape
    if m >= unknowns:
        return job.work(b, overwrite=overwrite)
    B = job.new(unknowns, count)
    job.assign(job.given(b), B[:m, :])
    return B


def residual_lengths(job: Job, B: yoke.Matrix, unknowns: int) -> Array:
    lengths = job.output(B.shape[1], 1, is_real=True)
    job.run(yoke.column_norms(yoke.FROBENIUS_NORM, B[unknowns:, :], lengths))
    return job.vector(lengths)


def singular_values(
    job: Job, A: yoke.Matrix, has_vectors: object, is_full: object
) -> tuple[Array, Array, Array]:
    (m, n), k = A.shape, min(A.shape)
    S, complaint = job.output(k, 1, is_real=True), "SVD did not converge"
    if not has_vectors:
        job.run(yoke.gesvd(yoke.NO_VECTORS, yoke.NO_VECTORS, A, S), complaint)
        return None, job.vector(S), None
    U, VT = job.output(m, m if is_full else k), job.output(n if is_full else k, n)
    wanted = yoke.ALL_VECTORS if is_full else yoke.VECTORS
    job.run(yoke.gesvd(wanted, wanted, A, S, U, VT), complaint)
    return job.result(U), job.vector(S), job.result(VT)


def general_spectrum(job: Job, A: yoke.Matrix, has_vectors: object) -> tuple[Array, Array]:
    """Waits, and returns complex values. The vectors are real only if A and all its values are."""
    n, is_real = A.shape[0], real_of(job.type) == job.type
    W, V = job.output(n, 2 if is_real else 1), job.output(n, n) if has_vectors else None
    solved = yoke.geev(yoke.NO_VECTORS, vectors(V), A, W, None, V)
    job.run(solved, "Eigenvalues did not converge")
    w, v = job.result(W), job.result(V) if V else None
    job.wait()
    if not is_real:
        return w[..., 0], v
    values = packed(w[..., :1], complex_of(type_name(w)))[..., 0]
    values.imag[...] = w[..., 1]
    first, second = w[..., 1] > 0, w[..., 1] < 0
    if v is None or not first.any():
        return values, v

    # LAPACK keeps a conjugate pair's real and imaginary parts in neighbouring columns.
    result = packed(v, complex_of(type_name(v)))
    parts, columns = v.swapaxes(-1, -2), result.swapaxes(-1, -2)
    real, imaginary = parts[first], parts[second]
    columns.imag[first], columns.real[second], columns.imag[second] = imaginary, real, -imaginary
    return values, result
