"""The factorizations of scipy.linalg."""

from typing import Any

import numpy as np

import yoke

from . import _shared
from ._arrays import Array, checked, double_of, order_of, require
from ._scipy_rules import is_since_1_18, job_for, like_scipy, warn


def _cholesky(a: Array, lower: bool, overwrite: bool, check_finite: bool, is_clean: bool) -> Array:
    order_of(a := checked(a))
    part = _shared.triangle(lower)
    kept = part if is_clean else yoke.ALL

    def complaint(future: yoke.Future) -> str:
        if not is_since_1_18():
            return f"{future.info()}-th leading minor of the array is not positive definite"
        items = job.failed_items(future, job.count)
        return f"Internal potrf return info = {list(map(future.info, items))} for slices {items}."

    with job_for(_shared.CHOLESKY, a) as job:
        job.check_finite(check_finite, a)
        A = job.work(a, kept, overwrite, in_any_order=True)
        job.run(yoke.potrf(part, A), complaint)
        return job.result(A, kept)


@like_scipy
def cholesky(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> Array:
    """Returns the upper or lower Cholesky factor, as scipy.linalg.cholesky does."""
    return _cholesky(a, lower, overwrite_a, check_finite, is_clean=True)


@like_scipy
def cho_factor(
    a: Array, lower: bool = False, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Any]:
    """Returns a Cholesky factor for cho_solve, as scipy.linalg.cho_factor does."""
    factor = _cholesky(a, lower, overwrite_a, check_finite, is_clean=False)
    stack = tuple(factor.shape[:-2])
    return factor, np.tile(lower, stack) if stack or is_since_1_18() else lower


@like_scipy
def lu_factor(
    a: Array, overwrite_a: bool = False, check_finite: bool = True
) -> tuple[Array, Array]:
    """Returns the factors and pivots for lu_solve, as scipy.linalg.lu_factor does."""
    a = checked(a)
    with job_for(_shared.LU, a, by_columns=a.ndim == 2) as job:
        job.check_finite(check_finite, a)
        A = job.work(a, overwrite=overwrite_a)
        pivots = job.output(min(A.shape), 1, type="int32")
        factored = _shared.factor_even_if_singular(job, A, pivots)
        factors, rows = job.result(A), job.vector(pivots)
    for item in job.failed_items(factored, job.count):
        warn(f"Diagonal number {factored.info(item)} is exactly zero. Singular matrix.")
    return factors, rows - 1


@like_scipy
def det(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> Any:
    """Returns the determinant in double precision, as scipy.linalg.det does."""
    order_of(a := checked(a))
    with job_for(_shared.LU, a, in_double=not overwrite_a) as job:
        job.check_finite(check_finite, a)
        A = job.work(a, overwrite=overwrite_a, in_any_order=True)
        sign, logarithm = _shared.sign_and_logarithm(job, A)
    return _shared.determinant(sign, logarithm, double_of(job.type))


_NOT_GIVEN: Any = object()


@like_scipy
def qr(
    a: Array,
    overwrite_a: bool = False,
    lwork: int | None = _NOT_GIVEN,
    mode: str = "full",
    pivoting: bool = False,
    check_finite: bool = True,
) -> tuple[Any, ...]:
    """Returns Q, R and with pivoting the columns' order, as scipy.linalg.qr does."""
    require(lwork is _NOT_GIVEN, "lwork is not taken")
    require(mode in ("full", "economic", "r", "raw"), f"there is no mode {mode!r}")
    m, n = (a := checked(a)).shape[-2:]
    require(not pivoting or n <= 4 * m, "so wide a matrix is not pivoted")
    inner = min(m, n) if mode in ("economic", "raw") else m
    kind = _shared.ANY_RANK if pivoting else _shared.QR
    with job_for(kind, a, by_columns=True if mode == "raw" else None) as job:
        job.check_finite(check_finite, a)
        A, tau = job.work(a, overwrite=overwrite_a), job.new(min(m, n), 1)
        if pivoting:
            columns = job.output(n, 1, type="int32", zeroed=True)
            job.run(yoke.geqp3(A, columns, tau))
        else:
            job.run(yoke.geqrf(A, tau))
        R = A[:inner, :]
        if overwrite_a and mode in ("full", "r"):  # then it is R that takes a's place
            R, A = A, A if mode == "r" else job.copy(A)
        found = [job.result(R, yoke.UPPER)]
        if mode == "raw":
            found.insert(0, (job.result(A), job.vector(tau)))
        elif mode != "r":
            found.insert(0, _shared.form_q(job, A, tau, inner))
        order = job.vector(columns) if pivoting else None
    return tuple(found) if order is None else (*found, order - 1)
