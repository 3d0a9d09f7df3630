"""The eigenvalues and singular values of scipy.linalg."""

from collections.abc import Sequence
from typing import Any

import yoke

from . import _shared
from ._arrays import Array, checked, is_foreign, order_of, require
from ._scipy_rules import job_for, like_scipy

# By whether there is a b, and whether there is a subset.
_DRIVERS = {
    (False, False): (None, "ev", "evd", "evr", "evx"),
    (False, True): (None, "evr", "evx"),
    (True, False): (None, "gv", "gvd", "gvx"),
    (True, True): (None, "gvx"),
}


def _subset(
    n: int, by_index: Sequence[int] | None, by_value: Sequence[float] | None
) -> tuple[yoke.Subset | None, int]:
    """And the most eigenvalues that it can have."""
    chosen = by_value if by_index is None else by_index
    if chosen is None:
        return None, n
    require(by_index is None or by_value is None, "a subset is by index or by value")
    require(isinstance(chosen, list | tuple) and len(chosen) == 2, "a subset must be a pair")
    if by_index is None:
        require(chosen[0] < chosen[1], "the subset's interval is empty")
        return yoke.Subset(by_value=True, above=chosen[0], up_to=chosen[1]), n
    first, last = map(int, chosen)
    require(0 <= first <= last < n, f"the subset must lie within 0 to {n - 1}")
    return yoke.Subset(first=first), last - first + 1


def _hermitian_spectrum(
    a: Array,
    b: Array | None,
    lower: bool,
    eigvals_only: bool,
    overwrite_a: bool,
    overwrite_b: bool,
    type: int,
    check_finite: bool,
    subset_by_index: Sequence[int] | None,
    subset_by_value: Sequence[float] | None,
    driver: str | None,
) -> Any:
    arrays = [checked(a)] if b is None else [checked(a), checked(b)]
    n, part = order_of(arrays[0]), _shared.triangle(lower)
    subset, most = _subset(n, subset_by_index, subset_by_value)
    require(order_of(arrays[-1]) == n, "a and b must have one order")
    require(type in (1, 2, 3), "type must be 1, 2 or 3")
    require(driver in _DRIVERS[b is not None, subset is not None], "the driver does not apply")
    require(subset_by_value is None or arrays[0].ndim == arrays[-1].ndim == 2, "counts may differ")

    def complaint(future: yoke.Future) -> str:
        if future.info() <= n:
            return "The algorithm failed to converge."
        return (
            f"The leading minor of order {future.info() - n} of B is not positive definite. The "
            "factorization of B could not be completed and no eigenvalues or eigenvectors were "
            "computed."
        )

    with job_for(_shared.SPECTRUM, *arrays, by_columns=arrays[0].ndim == 2) as job:
        job.check_finite(check_finite, *arrays)
        A = job.work(arrays[0], part, overwrite_a)
        B = None if b is None else job.work(arrays[1], part, overwrite_b)
        W, wanted = job.output(most, 1, is_real=True), _shared.vectors(not eigvals_only)
        found, count = job.numbers(job.count, "int64")
        Z = None if eigvals_only else A if subset is None else job.output(n, most)
        if subset is None:
            solved = (
                yoke.hegv(int(type), wanted, part, A, B, W) if B else yoke.heev(wanted, part, A, W)
            )
        elif B:
            solved = yoke.hegvx(int(type), yoke.NOT_FACTORED, part, A, B, subset, W, Z, found)
        else:
            solved = yoke.heevx(part, A, subset, W, Z, found)
        job.run(solved, complaint)
        results = (job.vector(W), job.result(Z)) if Z else (job.vector(W),)
    if subset_by_value is not None:
        results = tuple(each[..., : count[0, 0]] for each in results)
    return results[0] if eigvals_only else results


@like_scipy
def eigh(
    a: Array,
    b: Array | None = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> Any:
    """Solves a Hermitian eigenproblem, standard or generalized, as scipy.linalg.eigh does."""
    return _hermitian_spectrum(**locals())


@like_scipy
def eigvalsh(
    a: Array,
    b: Array | None = None,
    *,
    lower: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    type: int = 1,
    check_finite: bool = True,
    subset_by_index: Sequence[int] | None = None,
    subset_by_value: Sequence[float] | None = None,
    driver: str | None = None,
) -> Array:
    """Returns the eigenvalues of eigh, as scipy.linalg.eigvalsh does."""
    return _hermitian_spectrum(**locals(), eigvals_only=True)


def _general_spectrum(a: Array, right: bool, overwrite: bool, check_finite: bool) -> Any:
    order_of(a := checked(a))
    with job_for(_shared.SCHUR, a) as job:
        job.check_finite(check_finite, a)
        values, vectors = _shared.general_spectrum(job, job.work(a, overwrite=overwrite), right)
    return (values, vectors) if right else values


@like_scipy
def eig(
    a: Array,
    b: Array | None = None,
    left: bool = False,
    right: bool = True,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Any:
    """Returns the eigenvalues and the right eigenvectors, as scipy.linalg.eig does."""
    require(b is None and not (left or homogeneous_eigvals), "only a and right are taken")
    return _general_spectrum(a, right, overwrite_a, check_finite)


@like_scipy
def eigvals(
    a: Array,
    b: Array | None = None,
    overwrite_a: bool = False,
    overwrite_b: bool = False,
    check_finite: bool = True,
    homogeneous_eigvals: bool = False,
) -> Array:
    """Returns the eigenvalues, as scipy.linalg.eigvals does."""
    require(b is None and not homogeneous_eigvals, "only a is taken")
    return _general_spectrum(a, False, overwrite_a, check_finite)


def _svd(a: Array, is_full: bool, has_vectors: bool, overwrite: bool, check_finite: bool) -> Any:
    m, n = (a := checked(a)).shape[-2:]
    largest = max(m, n) * (max(m, n) if is_full else min(m, n))
    require(largest < 2**31 or not has_vectors or is_foreign(a), "SciPy may refuse so many vectors")
    with job_for(_shared.SPECTRUM, a) as job:
        job.check_finite(check_finite, a)
        found = _shared.singular_values(job, job.work(a, overwrite=overwrite), has_vectors, is_full)
    return found if has_vectors else found[1]


@like_scipy
def svd(
    a: Array,
    full_matrices: bool = True,
    compute_uv: bool = True,
    overwrite_a: bool = False,
    check_finite: bool = True,
    lapack_driver: str = "gesdd",
) -> Any:
    """Returns U, s and Vh, or s alone, as scipy.linalg.svd does."""
    require(lapack_driver in ("gesdd", "gesvd"), "lapack_driver must be gesdd or gesvd")
    return _svd(a, full_matrices, compute_uv, overwrite_a, check_finite)


@like_scipy
def svdvals(a: Array, overwrite_a: bool = False, check_finite: bool = True) -> Array:
    """Returns the singular values, as scipy.linalg.svdvals does."""
    return _svd(a, False, False, overwrite_a, check_finite)
