"""Times an iteration of examples/scf against the same in CuPy, with everything resident.

Usage: python3 scripts/benchmark_scf.py [the example] [orbitals, a multiple of 5]

The medians count, without the first iteration. Both sides must find the same energies.
"""

import os
import statistics
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from itertools import islice

import cupy as cp
from cupyx.scipy.linalg import solve_triangular

ITERATIONS = 6  # by then DIIS has all of its five matrices
ENERGY_LIMIT = 1e-5  # the example prints six decimals


def density(fock: cp.ndarray, factor: cp.ndarray) -> cp.ndarray:
    """CuPy has no generalized solver, and none for a subset."""
    half = solve_triangular(factor, fock, lower=True)
    _, vectors = cp.linalg.eigh(solve_triangular(factor, half.T, lower=True))
    filled = solve_triangular(factor, vectors[:, : len(fock) // 5], lower=True, trans=1)
    return 2 * (filled @ filled.T)


def extrapolated(past: deque[tuple[cp.ndarray, cp.ndarray]]) -> cp.ndarray:
    count = len(past)
    system, side = 1 - cp.eye(count + 1), cp.eye(count + 1)[count]
    for j in range(count):
        for i in range(j, count):
            system[i, j] = system[j, i] = cp.vdot(past[i][1], past[j][1])
    weights = cp.linalg.solve(system, side)
    return sum(weights[i] * past[i][0] for i in range(count))


def iterations_in_cupy(n: int) -> Iterator[tuple[float, float]]:
    """The core energy and the seconds of each."""
    sites = cp.arange(n)
    apart = abs(sites[:, None] - sites)
    overlap = cp.eye(n) + 0.2 * (apart == 1)
    core = cp.diag(-3.0 * (sites % 5 == 2)) - 1.0 * (apart == 1)
    repulsion = 1 / cp.hypot(1.0, apart)
    factor, following = cp.linalg.cholesky(overlap), core
    past: deque[tuple[cp.ndarray, cp.ndarray]] = deque(maxlen=5)
    while True:
        start = time.perf_counter()
        d = density(following, factor)
        fock = core - 0.5 * repulsion * d
        fock[sites, sites] += repulsion @ ((d * overlap).sum(axis=0) - 0.4)
        product = fock @ (d @ overlap)
        past.append((fock, product - product.T))
        results = cp.stack([cp.vdot(d, core), cp.vdot(d, overlap), abs(past[-1][1]).max()])
        following = extrapolated(past)
        energy = results.tolist()[0]  # this waits for the stream
        yield energy, time.perf_counter() - start


def iterations_in_yoke(example: str, n: int, eigensolver: str) -> list[list[float]]:
    settings = os.environ | {"YOKE_EIGENSOLVER": eigensolver}
    lines = subprocess.check_output([example, str(n)], text=True, env=settings).splitlines()[1:-1]
    return [[float(word) for word in line.split()] for line in lines[:ITERATIONS]]


def main(example: str = "build/examples/scf", orbitals: str = "8000") -> None:
    n = int(orbitals)
    rows = iterations_in_yoke(example, n, "auto")
    in_cupy = list(islice(iterations_in_cupy(n), len(rows)))
    for row, (energy, _) in zip(rows, in_cupy, strict=True):
        if not abs(row[1] - energy) < ENERGY_LIMIT:
            sys.exit(f"iteration {row[0]:g} has the energy {row[1]}, but in CuPy {energy}")
    yoke = statistics.median(row[4] for row in rows[1:])
    cupy = statistics.median(seconds for _, seconds in in_cupy[1:])
    print(f"an SCF iteration of order {n}, verified")
    print(f"  yoke  {yoke:8.3f} s, {cupy / yoke:.2f} x CuPy")
    print(f"  CuPy  {cupy:8.3f} s")
    # The two stages pass their band through the host. cuSOLVER moves nothing.
    with_library = iterations_in_yoke(example, n, "library")
    for name, its_rows in ("in all", rows), ("with cuSOLVER", with_library):
        moved = max(row[5] for row in its_rows[1:])
        print(f"  moved {moved:8.3f} MB {name}, {moved * 1e6 / (8 * n * n):.2%} of one matrix")


if __name__ == "__main__":
    main(*sys.argv[1:])
