"""For `check`: solves with the installed package, and lists the CUDA libraries that were loaded."""

import re
import sys
from pathlib import Path

import numpy as np

import yoke.linalg

random = np.random.default_rng(1)
a, x = random.standard_normal((700, 700)) + 100 * np.eye(700), random.standard_normal((700, 3))
error = np.abs(yoke.linalg.solve(a, np.einsum("ij,jk", a, x)) - x).max()
maps = Path("/proc/self/maps").read_text()
if not error < 1e-12:
    sys.exit(f"wrong by {error}")
flops = yoke.counter("cpu_flops") + yoke.counter("gpu_flops")
if "/yoke/_bundle/libyoke.so.0" not in maps or flops <= 0:
    sys.exit("the wheel's engine did not do the work")
print(
    "right", *sorted(set(re.findall(r"/.*/libcu(?:dart|blas|solver|sparse)\.so.*", maps))), sep="\n"
)
