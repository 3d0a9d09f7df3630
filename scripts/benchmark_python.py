"""Times yoke.linalg from host array to host array, and the cost of `python -m yoke` for tiny calls.

Usage: python3 scripts/benchmark_python.py [large] [stacked] [tiny] [a factor for the sizes]

large and stacked need CuPy, and a GPU. The best run of each side counts, and every result is
verified by products with vectors. In a checkout, set PYTHONPATH=python and YOKE_BUILD=build.
"""

import json
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Check = Callable[..., float]  # of the inputs and the results: the relative error

ERROR_LIMIT = 1e-9
random = np.random.default_rng(1)


def noise(*shape: int) -> Array:
    return random.random(shape) - 0.5


def distance(found: Array, expected: Array) -> float:
    """For the worst item of a stack."""
    axes = (-2, -1)
    errors = np.linalg.norm(found - expected, axis=axes) / np.linalg.norm(expected, axis=axes)
    return float(errors.max())


def probe(a: Array) -> Array:
    return noise(a.shape[-1], 1)


def unless(holds: object) -> float:
    return 0 if holds else np.inf


def orthogonality(q: Array) -> float:
    x = probe(q)
    return distance(q.T @ (q @ x), x)


def backward_error(a: Array, x: Array, b: Array) -> float:
    """A random matrix's norm is about the root of its order."""
    residuals = np.linalg.norm(a @ x - b, axis=-2) / np.linalg.norm(x, axis=-2)
    return float(residuals.max() / np.sqrt(a.shape[-1]))


def check_matmul(a: Array, b: Array, c: Array) -> float:
    x = probe(b)
    return distance(c @ x, a @ (b @ x))


def check_solve(a: Array, b: Array, x: Array) -> float:
    weights = probe(b)
    return backward_error(a, x @ weights, b @ weights)


def check_inv(a: Array, inverse: Array) -> float:
    b = probe(a)
    return backward_error(a, inverse @ b, b)


def check_cholesky(a: Array, factor: Array) -> float:
    x = probe(a)
    is_lower = not any(row[i + 1 :].any() for i, row in enumerate(factor))
    return distance(factor @ (factor.T @ x), a @ x) + unless(is_lower)


def check_qr(a: Array, q: Array, r: Array) -> float:
    x = probe(a)
    is_upper = not any(row[:i].any() for i, row in enumerate(r))
    return distance(q @ (r @ x), a @ x) + orthogonality(q) + unless(is_upper)


def check_eigh(a: Array, values: Array, vectors: Array) -> float:
    x = probe(a)
    residual = distance(a @ (vectors @ x), vectors @ (values[:, None] * x))
    return residual + orthogonality(vectors) + unless((np.diff(values) >= 0).all())


CHECKS: dict[str, Check] = {
    "matmul": check_matmul,
    "solve": check_solve,
    "inv": check_inv,
    "cholesky": check_cholesky,
    "qr": check_qr,
    "eigh": check_eigh,
    "eigvalsh": lambda a, values: abs(values.sum() / a.trace() - 1),
    "det": lambda a, det: abs(det / np.linalg.eigvalsh(a).prod() - 1),
}


def as_tuple(results: Any) -> tuple[Any, ...]:
    return tuple(results) if isinstance(results, tuple) else (results,)


def verify(name: str, inputs: tuple[Array, ...], results: Any) -> None:
    if not (error := CHECKS[name](*inputs, *as_tuple(results))) < ERROR_LIMIT:
        sys.exit(f"the result of {name} is wrong: its error is {error:g}")


def times(function: Callable[..., Any], name: str, *inputs: Array, runs: int) -> list[float]:
    seconds = []
    for _ in range(runs):
        time.sleep(0.1)  # until OpenBLAS's threads stop spinning
        start = time.perf_counter()
        results = function(*inputs)
        seconds.append(time.perf_counter() - start)
        verify(name, inputs, results)
        del results
    return seconds


def in_cupy(name: str, *inputs: Array) -> tuple[Array, ...]:
    import cupy

    function = cupy.matmul if name == "matmul" else getattr(cupy.linalg, name)
    return tuple(map(cupy.asnumpy, as_tuple(function(*map(cupy.asarray, inputs)))))


def compare(label: str, name: str, *inputs: Array, runs: int, with_numpy: bool = False) -> None:
    import yoke.linalg

    ours = times(getattr(yoke.linalg, name), name, *inputs, runs=runs)
    theirs = min(times(partial(in_cupy, name), name, *inputs, runs=runs))
    plain = np.inf
    for _ in range(runs if with_numpy else 0):
        plain = min(plain, *times(getattr(np.linalg, name), name, *inputs, runs=1))
        if plain > 4 * theirs:  # no later run would be the better baseline
            break
    print(
        f"{label:36}{f'{plain:.3f}' if with_numpy else '':>10}{theirs:10.3f}{min(ours):10.3f}"
        f"{min(plain, theirs) / min(ours):11.2f}{ours[0]:15.3f}",
        flush=True,
    )


def print_heading() -> None:
    sides = "".join(f"{side + ', s':>10}" for side in ("NumPy", "CuPy", "yoke"))
    print(f"{'':36}{sides}{'yoke is x':>11}{'first call, s':>15}")


def large(factor: float) -> None:
    import cupy

    n = round(12000 * factor)
    a = noise(n, n)
    on_gpu = cupy.asarray(a)  # one core would take seconds to transpose it
    definite = np.ascontiguousarray(cupy.asnumpy(on_gpu + on_gpu.T))
    definite.flat[:: n + 1] = 2 * np.sqrt(n)
    del on_gpu
    print_heading()
    compare(f"solve {n}", "solve", a, noise(n, 1), runs=2)
    compare(f"cholesky {n}", "cholesky", definite, runs=2)
    compare(f"inv {n}", "inv", a, runs=2)
    compare(f"qr {n}", "qr", a, runs=2)
    compare(f"eigh {n}", "eigh", definite, runs=2)


def stacked(factor: float) -> None:
    count = round(4096 * factor)
    a, b = noise(count, 128, 128), noise(count, 128, 128)
    print_heading()
    for label, name, second in [
        ("matmul", "matmul", b),
        ("solve, 1 column", "solve", noise(count, 128, 1)),
        ("solve, 128 columns", "solve", b),
    ]:
        compare(f"{label}, {count} of 128", name, a, second, runs=3, with_numpy=True)


def tiny_seconds() -> dict[str, float]:
    a, b = noise(8, 8), noise(8, 8)
    definite = a @ a.T + np.eye(8)
    seconds = {}
    for name in CHECKS:
        inputs = (definite, b) if name in ("matmul", "solve") else (definite,)
        call = partial(getattr(np.linalg, name), *inputs)
        verify(name, inputs, call())
        seconds[name] = min(timeit.repeat(call, number=100, repeat=60)) / 100
    return seconds


def tiny(factor: float) -> None:
    """The two kinds of process take turns."""
    runs: dict[tuple[str, ...], list[dict[str, float]]] = {(): [], ("-m", "yoke"): []}
    for _ in range(2):
        for words, found in runs.items():
            command = [sys.executable, *words, __file__, "--child"]
            found.append(json.loads(subprocess.check_output(command)))
    print(f"{'':36}{'NumPy, us':>10}{'-m yoke, us':>13}{'yoke is x':>11}")
    for name in CHECKS:
        plain, ours = (1e6 * min(run[name] for run in found) for found in runs.values())
        print(f"{name + ' 8':36}{plain:10.2f}{ours:13.2f}{plain / ours:11.2f}")


def main(arguments: list[str]) -> None:
    if arguments == ["--child"]:
        print(json.dumps(tiny_seconds()))
        return
    groups = {"large": large, "stacked": stacked, "tiny": tiny}
    try:
        (factor,) = [float(word) for word in arguments if word not in groups] or [1.0]
    except ValueError:
        sys.exit(__doc__)
    for name in [word for word in arguments if word in groups] or groups:
        groups[name](factor)


if __name__ == "__main__":
    main(sys.argv[1:])
