"""Plain NumPy, with nothing of Yoke's in it: a ridge regression.

Usage: yoke run python3 numpy_script.py [N]
"""

import sys
import time

import numpy as np


def ridge(x: np.ndarray, y: np.ndarray, penalty: float) -> np.ndarray:
    return np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T @ y)


def main(n: int) -> int:
    random = np.random.default_rng(1)
    x, weights = random.standard_normal((2 * n, n)), random.standard_normal((n, 8))
    y = np.einsum("ij,jk", x, weights)  # without BLAS, so that it checks what follows
    start = time.perf_counter()
    found = ridge(x, y, 1e-9)
    seconds, error = time.perf_counter() - start, np.abs(found - weights).max()
    right = error < 1e-8
    print(f"n = {n}: {seconds:.3f} s, largest error {error:.1e} ({'right' if right else 'WRONG'})")
    return 0 if right else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 4096))
