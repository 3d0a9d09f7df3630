"""Times 23 everyday calls of NumPy, SciPy and scikit-learn, alone and in both of Yoke's ways.

Usage: python3 scripts/benchmark_everyday.py [the yoke command] [a factor for the sizes]

Those are `yoke run` and `python -m yoke`. For a command in a build folder, the package is this
checkout's. With --child for the command, it times this process and prints JSON.

Each side is one process that makes each call once, so Yoke's start counts. At full size a call
takes 16 cores 0.5 to 3 s. Every result is verified, mostly by products with vectors, which the
drop-in never takes.
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg as sl
from numpy.typing import NDArray
from sklearn import decomposition, gaussian_process, linear_model

Array = NDArray[Any]
Call = Callable[[], Any]
Check = Callable[[Any], float]  # of the call's result: its relative error
Job = tuple[Call, Check]

ERROR_LIMIT = 1e-9
random = np.random.default_rng(1)


def noise(*shape: int) -> Array:
    return random.random(shape) - 0.5


def symmetric(n: int) -> Array:
    a = noise(n, n)
    return a + a.T


def dominant(a: Array) -> Array:
    """Well conditioned, and definite if it is symmetric."""
    a.flat[:: len(a) + 1] = 2 * np.sqrt(len(a))
    return a


def distance(found: Array | np.floating[Any], expected: Array | np.floating[Any]) -> float:
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def unless(holds: object) -> float:
    return 0 if holds else np.inf


def orthogonality(q: Array) -> float:
    x = noise(q.shape[1])
    return distance(q.T @ (q @ x), x)


def product(n: int) -> Job:
    a, b, x = noise(n, n), noise(n, n), noise(n)
    return lambda: a @ b, lambda c: distance(c @ x, a @ (b @ x))


def stacked_product(n: int) -> Job:
    a, b, x = noise(64, n, n), noise(64, n, n), noise(n, 1)
    return lambda: a @ b, lambda c: distance(c @ x, a @ (b @ x))


def solve(n: int) -> Job:
    a, b = dominant(noise(n, n)), noise(n)
    return lambda: np.linalg.solve(a, b), lambda x: distance(a @ x, b)


def symmetric_solve(n: int) -> Job:
    a, b = symmetric(n), noise(n)

    def check(x: Array) -> float:
        return float(np.linalg.norm(a @ x - b) / (np.sqrt(n) * np.linalg.norm(x)))

    return lambda: sl.solve(a, b), check


def triangular_solve(n: int) -> Job:
    a, b, x = np.triu(dominant(noise(n, n))), noise(n, n), noise(n)
    return lambda: sl.solve_triangular(a, b), lambda c: distance(a @ (c @ x), b @ x)


def inverse(n: int) -> Job:
    a, x = dominant(noise(n, n)), noise(n)
    return lambda: np.linalg.inv(a), lambda c: distance(a @ (c @ x), x)


def definite_inverse(n: int) -> Job:
    a, x = dominant(symmetric(n)), noise(n)
    return lambda: sl.inv(a), lambda c: distance(a @ (c @ x), x)


def cholesky(n: int) -> Job:
    a, x = dominant(symmetric(n)), noise(n)

    def check(factor: Array) -> float:
        return distance(factor @ (factor.T @ x), a @ x) + unless(not np.triu(factor, 1).any())

    return lambda: np.linalg.cholesky(a), check


def qr_error(a: Array, q: Array, r: Array) -> float:
    x = noise(a.shape[1])
    return distance(q @ (r @ x), a @ x) + orthogonality(q) + unless(not np.tril(r, -1).any())


def qr(m: int, n: int) -> Job:
    a = noise(m, n)
    return lambda: np.linalg.qr(a), lambda found: qr_error(a, *found)


def pivoted_qr(n: int) -> Job:
    a = noise(n, n)

    def check(found: tuple[Array, Array, Array]) -> float:
        q, r, order = found
        remaining = np.sqrt(np.cumsum(r[::-1] ** 2, axis=0))[::-1].max(axis=1)
        is_greedy = (remaining <= (1 + 1e-6) * abs(r.diagonal())).all()
        return qr_error(a[:, order], q, r) + unless(is_greedy and len(set(order)) == n)

    return lambda: sl.qr(a, pivoting=True), check


def least_squares(m: int, n: int) -> Job:
    a, b = noise(m, n), noise(m)

    def check(found: tuple[Array, Array, int, Array]) -> float:
        x, _, rank, values = found
        size = distance(np.linalg.norm(values), np.linalg.norm(a))
        return distance(a.T @ (a @ x), a.T @ b) + size + unless(rank == n)

    return lambda: np.linalg.lstsq(a, b), check


def eigen_error(a: Array, b: Array | None, found: tuple[Array, Array]) -> float:
    values, vectors = found
    x = noise(len(values))
    times_b: Callable[[Array], Array] = (lambda y: y) if b is None else b.__matmul__
    residual = distance(a @ (vectors @ x), times_b(vectors @ (values * x)))
    return (
        residual
        + distance(vectors.T @ times_b(vectors @ x), x)
        + unless((np.diff(values) >= 0).all())
    )


def eigh(solver: Callable[[Array], Any], n: int) -> Job:
    a = symmetric(n)
    return lambda: solver(a), partial(eigen_error, a, None)


def eigvalsh(n: int) -> Job:
    a = symmetric(n)

    def check(values: Array) -> float:
        trace = abs(values.sum() - a.trace()) / abs(values).sum()
        return distance(np.linalg.norm(values), np.linalg.norm(a)) + float(trace)

    return lambda: np.linalg.eigvalsh(a), check


def pencil(n: int) -> Job:
    a, b = symmetric(n), dominant(symmetric(n))
    return lambda: sl.eigh(a, b), partial(eigen_error, a, b)


def lowest_fifth(n: int) -> Job:
    """A has as many negative eigenvalues as are asked for, and so has the pencil."""
    a, b, count = dominant(symmetric(n)), dominant(symmetric(n)), n // 5
    a[:count, :count] *= -1

    def check(found: tuple[Array, Array]) -> float:
        return eigen_error(a, b, found) + unless((found[0] < 0).sum() == count)

    return lambda: sl.eigh(a, b, subset_by_index=(0, count - 1)), check


def eig(n: int) -> Job:
    a, x = noise(n, n), noise(n)

    def check(found: tuple[Array, Array]) -> float:
        values, vectors = found
        trace = abs(values.sum() - a.trace()) / abs(values).sum()
        return distance(a @ (vectors @ x), vectors @ (values * x)) + float(trace)

    return lambda: np.linalg.eig(a), check


def svd(n: int) -> Job:
    a, x = noise(n, n), noise(n)

    def check(found: tuple[Array, Array, Array]) -> float:
        u, values, vt = found
        return distance(u @ (values * (vt @ x)), a @ x) + orthogonality(u) + orthogonality(vt)

    return lambda: np.linalg.svd(a), check


def expm(n: int) -> Job:
    a, x = noise(n, n) / np.sqrt(n), noise(n)

    def check(exponential: Array) -> float:
        term, total = x, x
        for k in range(1, 25):
            term = a @ term / k
            total = total + term
        return distance(exponential @ x, total)

    return lambda: sl.expm(a), check


def pca(m: int, n: int) -> Job:
    a, x = noise(m, n), noise(n)

    def check(model: Any) -> float:
        centred, axes = a - a.mean(axis=0), model.components_.T
        covariance = centred.T @ (centred @ (axes @ x)) / (m - 1)
        return distance(axes @ (model.explained_variance_ * x), covariance) + orthogonality(axes)

    return lambda: decomposition.PCA().fit(a), check


def regression(penalty: float, m: int, n: int) -> Job:
    a, b = noise(m, n), noise(m)
    model = linear_model.Ridge(penalty) if penalty else linear_model.LinearRegression()

    def check(fitted: Any) -> float:
        found = a.T @ (a @ fitted.coef_ + fitted.intercept_) + penalty * fitted.coef_
        return distance(found, a.T @ b)

    return lambda: model.fit(a, b), check


def process(n: int) -> Job:
    """At its own points, the mean and the variance both follow from a solve."""
    points, values, variance = 8 * noise(n, 4), noise(n), 0.5
    kernel = gaussian_process.kernels.RBF()
    model = gaussian_process.GaussianProcessRegressor(kernel, alpha=variance, optimizer=None)

    def check(found: tuple[Array, Array]) -> float:
        mean, deviation = found
        k = kernel(points)
        first = sl.blas.dtrsv(model.L_, k[0], lower=1)
        return (
            distance(k @ ((values - mean) / variance), mean)
            + distance(model.L_ @ (model.L_.T @ values), k @ values + variance * values)
            + distance(deviation[0] ** 2, 1 - first @ first)
        )

    return lambda: model.fit(points, values).predict(points, return_std=True), check


JOBS: list[tuple[str, Callable[..., Job], list[int]]] = [
    ("a @ b", product, [8000]),
    ("stacked a @ b, 64 of", stacked_product, [1500]),
    ("solve", solve, [9000]),
    ("inv", inverse, [6000]),
    ("cholesky", cholesky, [9000]),
    ("qr", qr, [7000, 2800]),
    ("lstsq", least_squares, [10000, 2000]),
    ("eigh", partial(eigh, np.linalg.eigh), [3200]),
    ("eigvalsh", eigvalsh, [4000]),
    ("eig", eig, [1500]),
    ("svd", svd, [2200]),
    ("SciPy eigh", partial(eigh, sl.eigh), [3200]),
    ("SciPy eigh(a, b)", pencil, [3000]),
    ("its lowest fifth", lowest_fifth, [3000]),
    ("SciPy solve, symmetric", symmetric_solve, [6000]),
    ("SciPy solve_triangular", triangular_solve, [8000]),
    ("SciPy inv, definite", definite_inverse, [6500]),
    ("SciPy qr, pivoted", pivoted_qr, [3000]),
    ("SciPy expm", expm, [3000]),
    ("PCA", pca, [8000, 1800]),
    ("Ridge", partial(regression, 1), [20000, 5000]),
    ("LinearRegression", partial(regression, 0), [25000, 1200]),
    ("Gaussian process", process, [6000]),
]


def measure(factor: float) -> Iterator[tuple[str, float]]:
    for name, prepare, full_sizes in JOBS:
        sizes = [max(10, round(factor * size)) for size in full_sizes]
        call, check = prepare(*sizes)
        time.sleep(0.2 * min(1, factor))  # until OpenBLAS's threads stop spinning
        start = time.perf_counter()
        result = call()
        seconds = time.perf_counter() - start
        if not (error := check(result)) < ERROR_LIMIT:
            sys.exit(f"the result of {name} is wrong: its error is {error:g}")
        del call, check, result
        yield f"{name} {' x '.join(map(str, sizes))}", seconds


def in_child(python: list[str], factor: float) -> dict[str, float]:
    command = [*python, __file__, "--child", str(factor)]
    seconds: dict[str, float] = json.loads(subprocess.check_output(command))
    return seconds | {"together, all verified": sum(seconds.values())}


def main(arguments: list[str]) -> None:
    factor = float(arguments[1]) if len(arguments) > 1 else 1
    if arguments[:1] == ["--child"]:
        print(json.dumps(dict(measure(factor))))
        return
    yoke = arguments[0] if arguments else "build/yoke"
    if (Path(yoke).parent / ".libs").is_dir():
        os.environ["YOKE_BUILD"] = str(Path(yoke).parent)
        os.environ.setdefault("PYTHONPATH", str(Path(__file__).parent.parent / "python"))
    package = in_child([sys.executable, "-m", "yoke"], factor)
    dropin = in_child([yoke, "run", sys.executable], factor)
    alone = in_child([sys.executable], factor)
    print(f"{'':32}{'alone, s':>10}{'yoke run, s':>13}{'x':>7}{'-m yoke, s':>13}{'x':>7}")
    for name, plain in alone.items():
        sides = (f"{side[name]:13.3f}{plain / side[name]:7.2f}" for side in (dropin, package))
        print(f"{name:32}{plain:10.3f}{''.join(sides)}")


if __name__ == "__main__":
    main(sys.argv[1:])
