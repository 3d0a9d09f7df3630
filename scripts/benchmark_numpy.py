"""Times NumPy alone and under `yoke run`, and verifies every result.

Usage: python3 scripts/benchmark_numpy.py [the yoke command] [the order]
"""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
RESIDUAL_LIMIT = 30


def residual(found: Matrix, expected: Matrix) -> float:
    """In units of epsilon times the root of the order, as in `yoke bench`."""
    distance = np.linalg.norm(found - expected) / np.linalg.norm(expected)
    return float(distance / (np.finfo(np.float64).eps * np.sqrt(len(expected))))


def measure(order: int, runs: int) -> dict[str, list[float]]:
    """The checks multiply by vectors only, which the drop-in never sees."""
    random = np.random.default_rng(1)
    a = random.random((order, order)) - 0.5
    b = a.copy()
    x = random.random(order) - 0.5
    sides = random.random((order, 256)) - 0.5
    weights = random.random(256) - 0.5
    a.flat[:: order + 1] = 2 * np.sqrt(order)  # well conditioned, and either triangle is definite

    def times_symmetric(y: Matrix) -> Matrix:
        product = np.zeros(order)
        for i in range(order):
            product[i] += a[i, : i + 1] @ y[: i + 1]
            product[:i] += a[i, :i] * y[i]
        return product

    jobs: dict[str, tuple[Callable[[], Matrix], Callable[[Matrix], float]]] = {
        "a @ b": (lambda: a @ b, lambda c: residual(c @ x, a @ (b @ x))),
        "solve": (
            lambda: np.linalg.solve(a, sides),
            lambda c: residual(a @ (c @ weights), sides @ weights),
        ),
        "cholesky": (
            lambda: np.linalg.cholesky(a),
            lambda c: residual(c @ (c.T @ x), times_symmetric(x)),
        ),
    }
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for name, (job, check) in jobs.items():
        for _ in range(runs + 2 * (runs > 1 and name == "a @ b")):
            time.sleep(0.2)  # until OpenBLAS's threads stop spinning
            start = time.perf_counter()
            result = job()
            seconds[name].append(time.perf_counter() - start)
            if not check(result) < RESIDUAL_LIMIT:
                sys.exit(f"the result of {name} is wrong")
            del result
    return seconds


def in_child(prefix: list[str], order: int, runs: int) -> dict[str, list[float]]:
    command = [*prefix, sys.executable, __file__, "--child", str(order), str(runs)]
    seconds: dict[str, list[float]] = json.loads(subprocess.check_output(command))
    return seconds


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["--child"]:
        print(json.dumps(measure(int(arguments[1]), int(arguments[2]))))
        return
    yoke = arguments[0] if arguments else "build/yoke"
    order = int(arguments[1]) if len(arguments) > 1 else 16384
    with_yoke, alone = in_child([yoke, "run"], order, 2), in_child([], order, 1)
    print(f"NumPy {np.__version__}, order {order}")
    print(f"{'':10}{'alone, s':>10}{'yoke, s':>10}{'yoke is x':>11}{'first call, s':>15}")
    for name, times in with_yoke.items():
        plain, best = alone[name][0], min(times[1:])
        print(f"{name:10}{plain:10.3f}{best:10.3f}{plain / best:11.1f}{times[0]:15.3f}")


if __name__ == "__main__":
    main(sys.argv[1:])
