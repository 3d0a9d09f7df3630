"""The solves and the inverse of scipy.linalg."""

from typing import Any

import numpy as np

import yoke

from . import _shared
from ._arrays import Array, as_columns, checked, is_foreign, order_of, packed, require, type_name
from ._job import Complaint, Job
from ._scipy_rules import is_since_1_18, job_for, like_scipy, warn

_SHORT_NAMES = {
    "general": "gen",
    "positive definite": "pos",
    "symmetric": "sym",
    "hermitian": "her",
}
_TRIANGLES = {"upper triangular": yoke.UPPER, "lower triangular": yoke.LOWER}
_MIRRORS = {"pos": yoke.CONJ_TRANS, "her": yoke.CONJ_TRANS, "sym": yoke.TRANS}
_TRANS = (yoke.NO_TRANS, yoke.TRANS, yoke.CONJ_TRANS)

# SciPy checks and copies the factors on one core, which takes as long as this many columns do.
_COLUMNS_OF_A_COPY = 128


def _structure(a: Array, assumed: str | None) -> str | None:
    """None is what may still be symmetric. Narrow bands are for SciPy, which needs no n^3."""
    if assumed is None and a.ndim == 2 and not is_foreign(a):
        from scipy.linalg import bandwidth

        below, above = bandwidth(a if a.dtype.isnative else a != 0)
        require(max(below, above) > 1, "the matrix is tridiagonal")
        return "upper triangular" if not below else "lower triangular" if not above else None
    structure = _SHORT_NAMES.get(assumed or "", assumed)
    require(structure in (None, "gen", *_TRIANGLES, *_MIRRORS), f"{assumed!r} is not taken")
    return structure


def _complete(job: Job, A: yoke.Matrix, structure: str | None, part: yoke.Uplo) -> None:
    """Stores the elements that the structure implies."""
    if structure in _MIRRORS:
        job.run(yoke.mirror(part, _MIRRORS[structure], A))
    elif structure in _TRIANGLES:
        job.clear_beyond(_TRIANGLES[structure], A)


def _singular(job: Job, A: yoke.Matrix) -> Complaint:
    count = A.count
    return lambda future: (
        f"A singular matrix detected: slice(s) {job.failed_items(future, count)} are singular."
    )


def _warn_if_ill_conditioned(rconds: Array) -> None:
    items = np.flatnonzero(~(rconds >= np.finfo(rconds.dtype).eps))
    if len(items):
        details = ",".join(f"slice {item} has rcond = {rconds.flat[item]}" for item in items)
        warn(f"An ill-conditioned matrix detected: {details}.")


@like_scipy
def solve(
    a: Array,
    b: Array,
    lower: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    assume_a: str | None = None,
    transposed: bool = False,
) -> Array:
    """Returns the x with a @ x == b, and warns of a bad condition, as scipy.linalg.solve does."""
    a, b = checked(a), checked(b, 1)
    sides, part = as_columns(b, order_of(a)), _shared.triangle(lower)
    trans = yoke.TRANS if transposed else yoke.NO_TRANS
    with job_for(_shared.LU_AND_CONDITION, a, sides, by_columns=False) as job:
        require(not (transposed and "complex" in job.type), "transposed is for real matrices")
        structure = _structure(a, assume_a)
        job.check_finite(check_finite, a, sides)
        A = job.work(a, overwrite=overwrite_a, for_each_item=False)
        B = job.work(sides, overwrite=overwrite_b)
        _complete(job, A, structure, part)
        norm, _ = job.norms(yoke.ONE_NORM, A)
        rcond, rconds = job.numbers(A.count)
        if structure in _TRIANGLES:
            part = _TRIANGLES[structure]
            job.run(yoke.trtrs(part, trans, yoke.NON_UNIT, A, B), _singular(job, B))
            job.run(yoke.trcon(yoke.ONE_NORM, part, yoke.NON_UNIT, A, rcond))
        elif structure == "pos":
            job.run(yoke.potrf(part, A), _singular(job, A))
            job.run(yoke.potrs(part, A, B))
            job.run(yoke.pocon(part, A, norm, rcond))
        else:  # on a GPU, LU beats the symmetric factorization in spite of its flops
            _shared.solve_by_lu(job, A, B, _singular(job, A), trans)
            job.run(yoke.gecon(yoke.ONE_NORM, A, norm, rcond))
        x = job.solution(B, b)
    _warn_if_ill_conditioned(rconds)
    return x


def _symmetry(job: Job, a: Array, A: yoke.Matrix) -> str | None:
    """Waits, unless the first row and column already differ."""
    for structure, column in (("her", a[:, 0].conj()), ("sym", a[:, 0])):
        if (a[0] == column).all():
            difference = job.copy(A)
            job.run(yoke.geadd(_MIRRORS[structure], -1, A, 1, difference))
            _, largest = job.norms(yoke.MAX_NORM, difference)
            job.wait()
            difference.drop()
            if not largest.any():
                return structure
    return None


def _invert_if_definite(job: Job, A: yoke.Matrix, part: yoke.Uplo) -> bool:
    factor = job.copy(A, part)
    if job.run(yoke.potrf(part, factor), complaint=None).info():
        return False
    job.run(yoke.potri(part, factor))
    job.assign(factor, A, part)
    return True


def _invert(job: Job, A: yoke.Matrix, structure: str | None, part: yoke.Uplo) -> None:
    """Of a symmetric matrix, only that triangle."""
    pivots, complaint = job.new(A.shape[0], 1, "int32"), _singular(job, A)
    if structure in _TRIANGLES:
        job.run(yoke.trtri(_TRIANGLES[structure], yoke.NON_UNIT, A), complaint)
    elif structure == "pos":
        job.run(yoke.potrf(part, A), complaint)
        job.run(yoke.potri(part, A))
    elif structure in _MIRRORS:
        job.run((yoke.hetrf if structure == "her" else yoke.sytrf)(part, A, pivots), complaint)
        job.run((yoke.hetri if structure == "her" else yoke.sytri)(part, A, pivots), complaint)
    else:
        job.run(yoke.getrf(A, pivots), complaint)
        job.run(yoke.getri(A, pivots))


@like_scipy
def inv(
    a: Array,
    overwrite_a: bool = False,
    check_finite: bool = True,
    *,
    assume_a: str | None = None,
    lower: bool = False,
) -> Array:
    """Returns the inverse, and warns of a bad condition, as scipy.linalg.inv does."""
    order_of(a := checked(a))
    require(assume_a == "general" or assume_a not in _SHORT_NAMES, f"{assume_a!r} is not taken")
    part = _shared.triangle(lower)
    kind = _shared.INDEFINITE_INVERSE if assume_a in ("sym", "her") else _shared.INVERSE
    with job_for(kind, a, by_columns=False) as job:
        structure = _structure(a, assume_a)
        job.check_finite(check_finite, a)
        A = job.work(a, overwrite=overwrite_a)
        _complete(job, A, structure, part)
        _, before = job.norms(yoke.ONE_NORM, A)
        if structure is None and a.ndim == 2 and len(a):
            structure = _symmetry(job, a, A)
        if not (structure == "her" and assume_a is None and _invert_if_definite(job, A, part)):
            _invert(job, A, structure, part)
        if structure in _MIRRORS:
            _complete(job, A, structure, part)
        _, after = job.norms(yoke.ONE_NORM, A)
        inverse = job.result(A)
    with np.errstate(all="ignore"):
        _warn_if_ill_conditioned(1 / before / after)
    return inverse


def _substitution(factors: Array, b: Array) -> tuple[Job, Array]:
    n = order_of(factors)
    sides = as_columns(b, n)
    # SciPy has rules of its own for whether b is a stack of vectors.
    require(b.ndim == 1 or b.ndim >= factors.ndim, "b must have as many dimensions as the matrix")
    columns = max(sides.shape[-1], min(n // 16, _COLUMNS_OF_A_COPY))
    return job_for(
        _shared.SUBSTITUTION, factors, sides, sizes=(n, columns, n), by_columns=b.ndim <= 2
    ), sides


@like_scipy
def solve_triangular(
    a: Array,
    b: Array,
    trans: int | str = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves with one triangle of a, as scipy.linalg.solve_triangular does."""
    require(trans in (0, 1, 2, "N", "T", "C"), "trans must be 0, 1, 2, 'N', 'T' or 'C'")
    op = _TRANS["NTC".index(trans) if isinstance(trans, str) else int(trans)]
    diagonal = yoke.UNIT if unit_diagonal else yoke.NON_UNIT
    job, sides = _substitution(a := checked(a), b := checked(b, 1))
    with job:
        job.check_finite(check_finite, a, sides)
        B = job.work(sides, overwrite=overwrite_b)
        job.run(
            yoke.trtrs(_shared.triangle(lower), op, diagonal, job.read(a), B),
            lambda future: f"singular matrix: resolution failed at diagonal {future.info() - 1}",
        )
        return job.solution(B, b)


@like_scipy
def cho_solve(
    c_and_lower: tuple[Array, Any], b: Array, overwrite_b: bool = False, check_finite: bool = True
) -> Array:
    """Solves with the result of cho_factor, as scipy.linalg.cho_solve does."""
    factor, lower = c_and_lower
    lowers = np.unique(lower)
    require(len(lowers) == 1, "lower must be the same for the whole stack")
    job, sides = _substitution(factor := checked(factor), b := checked(b, 1))
    with job:
        job.check_finite(check_finite, factor, sides)
        B = job.work(sides, overwrite=overwrite_b)
        job.run(yoke.potrs(_shared.triangle(lowers[0]), job.read(factor), B))
        return job.solution(B, b)


@like_scipy
def lu_solve(
    lu_and_piv: tuple[Array, Array],
    b: Array,
    trans: int = 0,
    overwrite_b: bool = False,
    check_finite: bool = True,
) -> Array:
    """Solves with the result of lu_factor, as scipy.linalg.lu_solve does."""
    factors, pivots = lu_and_piv
    factors, pivots = checked(factors), checked(pivots, 1)
    require(trans in (0, 1, 2), "trans must be 0, 1 or 2")
    require(pivots.shape == factors.shape[:-1], "there must be a pivot for each row")
    job, sides = _substitution(factors, b := checked(b, 1))
    with job:
        job.check_finite(check_finite, sides)
        B = job.work(sides, overwrite=overwrite_b)
        job.run(yoke.getrs(_TRANS[int(trans)], job.read(factors), job.indices(pivots), B))
        return job.solution(B, b)


@like_scipy
def lstsq(
    a: Array,
    b: Array,
    cond: float | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    lapack_driver: str | None = None,
) -> tuple[Array, Any, Any, Array | None]:
    """Returns x, the squared residuals, the rank and the singular values, as SciPy's lstsq does."""
    a, b = checked(a), checked(b, 1)
    require(a.ndim == 2 and b.ndim <= 2, "stacks are not taken")
    require(lapack_driver in (None, "gelsd", "gelss", "gelsy"), "there is no such lapack_driver")
    m, n = a.shape
    sides, pivots = as_columns(b, m), lapack_driver == "gelsy"
    require(not pivots or n <= 4 * m, "so wide a matrix is not pivoted")
    with job_for(_shared.ANY_RANK, a, sides) as job:
        cutoff = float(np.finfo(job.type).eps if cond is None else cond)
        job.check_finite(check_finite, a, sides)
        A = job.work(a, overwrite=overwrite_a)
        B = _shared.sides_for_least_squares(job, sides, n, overwrite_b)
        S, (found, ranks) = job.output(min(m, n), 1, is_real=True), job.numbers(1, "int64")
        if pivots:
            solved = yoke.gelsy(A, B, job.new(n, 1, "int32"), cutoff, found)
        else:
            solved = (yoke.gelss if lapack_driver == "gelss" else yoke.gelsd)(
                A, B, S, cutoff, found
            )
        job.run(solved, "SVD did not converge in Linear Least Squares")
        x = job.solution(job.corner(B, n, B.shape[1]), b)
        values = None if pivots else job.vector(S)
        lengths = _shared.residual_lengths(job, B, n)

    rank, squares, is_later = ranks[0, 0], lengths**2, is_since_1_18()
    if is_later or m <= n or pivots or rank < n:
        squares = packed(squares[:, None], type_name(x))[:, 0]
    if m <= n or pivots or (rank < n and not is_later):
        return x, squares[:0], rank if is_later else int(rank), values
    if rank < n:
        squares[...] = np.nan
    squares = squares[..., 0] if b.ndim == 1 else squares
    return (x, squares, rank, values) if is_later else (x, squares[()], int(rank), values)
