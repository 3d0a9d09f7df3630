"""Loads libyoke at its first use, and declares what ctypes must know of yoke.h."""

import ctypes
import functools
from ctypes import c_bool, c_char_p, c_double, c_int, c_int64, c_void_p
from typing import Any

from . import _locate
from ._constants import Status

ENGINE = "libyoke.so.0"
Callback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)

# The result, and then the arguments. The table's routines get theirs from _routines.py.
_SIZES = (c_int64, c_int64)
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "wrap_batch": (c_void_p, c_int, c_int, *_SIZES, c_void_p, c_int64, c_int64, c_int64),
    "wrap_csr": (c_void_p, c_int, c_int, c_int, *_SIZES, c_int64, c_void_p, c_void_p, c_void_p),
    "new_batch": (c_void_p, c_int, *_SIZES, c_int64),
    "view": (c_void_p, c_void_p, *_SIZES, *_SIZES),
    "as_column": (c_void_p, c_void_p),
    "drop": (None, c_void_p),
    "keep": (c_int, c_void_p, c_bool),
    "clear": (c_int, c_void_p),
    "rows": (c_int64, c_void_p),
    "cols": (c_int64, c_void_p),
    "count": (c_int64, c_void_p),
    "type_of": (c_int, c_void_p),
    "wait": (c_int, c_void_p),
    "test": (c_bool, c_void_p),
    "then": (c_void_p, c_void_p, Callback, c_void_p),
    "cancel": (None, c_void_p),
    "release": (None, c_void_p),
    "info": (c_int64, c_void_p),
    "info_at": (c_int64, c_void_p, c_int64),
    "message": (c_char_p, c_void_p),
    "last_message": (c_char_p,),
    "trim": (c_int,),
    "set": (c_int, c_char_p, c_char_p),
    "set_local": (c_int, c_char_p, c_char_p),
    "get": (c_char_p, c_char_p),
    "profile": (c_void_p,),
    "version": (c_char_p,),
    "gpu_count": (c_int,),
    "describe": (c_void_p,),
    "counter": (c_double, c_char_p),
}


class Scalar(ctypes.Structure):
    """yoke_scalar. Linux's calling conventions pass a complex number like a pair of doubles."""

    _fields_ = [("real", c_double), ("imag", c_double)]


class Subset(ctypes.Structure):
    """The eigenvalues wanted: Subset(first=10), or Subset(by_value=True, above=0, up_to=1)."""

    _fields_ = [("first", c_int64), ("by_value", c_bool), ("above", c_double), ("up_to", c_double)]


class Error(Exception):
    """A failure in the engine, with its `status` and LAPACK's `info`."""

    def __init__(self, message: str, status: int, info: int = 0) -> None:
        super().__init__(message, status, info)
        self.status = Status(status)
        self.info = info

    def __str__(self) -> str:
        return str(self.args[0])


@functools.cache
def lib() -> ctypes.CDLL:
    """ctypes releases the GIL in each of its functions."""
    library = ctypes.CDLL(str(_locate.library(ENGINE)))
    for name, (result, *arguments) in _PROTOTYPES.items():
        function = getattr(library, "yoke_" + name)
        function.restype, function.argtypes = result, arguments
    return library


def check(status: int) -> None:
    """Raises the failure of a function that returns no future."""
    if status != Status.OK:
        raise Error(lib().yoke_last_message().decode(errors="replace"), status)
