"""Asynchronous linear algebra on the cores and the GPU.

The operations of yoke.h are here without their prefix, and each returns a Future at once.
`yoke.linalg` has NumPy's functions, and `yoke.linalg.scipy` SciPy's. docs/python.md is the manual.
"""

# NumPy is imported only with yoke.linalg, so a script can still choose its BLAS's threads.
import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from ._constants import *  # noqa: F403
from ._engine import counter as counter
from ._engine import describe as describe
from ._engine import get as get
from ._engine import gpu_count as gpu_count
from ._engine import profile as profile
from ._engine import set as set
from ._engine import set_local as set_local
from ._engine import trim as trim
from ._engine import version as version
from ._future import Future as Future
from ._library import Error as Error
from ._library import Subset as Subset
from ._matrix import Matrix as Matrix
from ._matrix import new as new
from ._matrix import wrap as wrap
from ._matrix import wrap_csr as wrap_csr
from ._operations import prefetch as prefetch
from ._routines import *  # noqa: F403

if TYPE_CHECKING:
    from . import linalg as linalg
else:

    def __getattr__(name: str) -> ModuleType:
        if name != "linalg":
            raise AttributeError(f"module 'yoke' has no attribute {name!r}")
        return importlib.import_module("yoke.linalg")
