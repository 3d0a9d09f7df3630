"""What all of SciPy's functions have in common. SciPy itself is imported only when it is needed."""

import functools
import sys
import warnings

import numpy as np

from ._arrays import Array, common_type, double_of, is_foreign, require
from ._front import stands_for
from ._job import Job, Kind

like_scipy = stands_for("scipy.linalg")


def job_for(
    kind: Kind,
    *arrays: Array,
    sizes: tuple[int, int, int] | None = None,
    by_columns: bool | None = None,
    in_double: bool = False,
) -> Job:
    """By default the results are in the order that most of this release's functions give.

    SciPy's functions disagree on the type for narrower integers, so those are declined.
    """
    m, n = arrays[0].shape[-2:]
    type = common_type(*arrays, as_double=("int32", "int64"))
    require(all(0 not in each.shape or is_foreign(each) for each in arrays), "an array is empty")
    if by_columns is None:
        by_columns = arrays[0].ndim == 2 and not is_foreign(arrays[0]) and not is_since_1_18()
    type = double_of(type) if in_double else type
    return Job(kind, sizes or (m, n, min(m, n)), arrays, type, by_columns=by_columns)


@functools.cache
def is_since_1_18() -> bool:
    import scipy

    return bool(np.lib.NumpyVersion(scipy.__version__) >= "1.18.0.dev0")


def warn(message: str) -> None:
    """The warning names the caller's line."""
    from scipy.linalg import LinAlgWarning

    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("yoke."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, LinAlgWarning, stacklevel=level)
