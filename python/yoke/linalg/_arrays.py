"""Checks a call's arrays, and hides how those of NumPy, CuPy and PyTorch differ."""

import sys
from types import ModuleType
from typing import Any

import numpy as np

Array = Any
Shape = tuple[int, ...]


class Declined(Exception):
    """The call is one for the original function, and nothing has been touched."""


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Declined(reason)


def _library_name(array: object) -> str:
    return type(array).__module__.partition(".")[0]


def is_foreign(array: object) -> bool:
    return _library_name(array) in ("cupy", "torch") and hasattr(array, "__dlpack__")


def library_of(array: Array) -> ModuleType:
    return sys.modules[_library_name(array)]


def type_name(array: Array) -> str:
    dtype = array.dtype
    return str(dtype.name if isinstance(dtype, np.dtype) else dtype).removeprefix("torch.")


def empty(like: Array, shape: Shape, type: str, by_columns: bool, zeroed: bool = False) -> Array:
    """A stack of matrices, of the same library and on the same device."""
    library = library_of(like)
    make = library.zeros if zeroed else library.empty
    if library is np and len(shape) == 2:
        return make(shape, type, order="F" if by_columns else "C")
    if by_columns:
        return empty(like, (*shape[:-2], shape[-1], shape[-2]), type, False, zeroed).swapaxes(
            -1, -2
        )
    device = {"device": like.device} if library.__name__ == "torch" else {}
    return make(shape, dtype=getattr(library, type), **device)


def packed(array: Array, type: str) -> Array:
    """A copy that the engine can wrap."""
    copy = empty(array, tuple(array.shape), type, by_columns=False)
    copy[...] = array
    return copy


def checked(array: object, least_dimensions: int = 2) -> Array:
    if type(array) in (list, tuple):
        array = np.asarray(array)
    require(type(array) is np.ndarray or is_foreign(array), f"{type(array)} is not a plain array")
    result: Array = array
    require(result.ndim >= least_dimensions, f"an array has only {result.ndim} dimensions")
    return result


def order_of(a: Array) -> int:
    m, n = a.shape[-2:]
    require(m == n, f"the matrix is {m} x {n}, but must be square")
    return int(n)


def as_columns(b: Array, rows: int) -> Array:
    """Right-hand sides as matrices. Only an array with one dimension is a vector."""
    b = b[:, None] if b.ndim == 1 else b
    require(b.shape[-2] == rows, f"b has {b.shape[-2]} rows, but must have {rows}")
    return b


def stack_of(*arrays: Array) -> Shape:
    try:
        return np.broadcast_shapes(*(tuple(array.shape[:-2]) for array in arrays))
    except ValueError as error:
        raise Declined(str(error)) from None


_FLOATING = ("float32", "float64", "complex64", "complex128")


def common_type(*arrays: Array, as_double: tuple[str, ...]) -> str:
    """The type of the results. The types in `as_double` count as float64."""
    names = ["float64" if name in as_double else name for name in map(type_name, arrays)]
    for name in names:
        require(name in _FLOATING, f"Yoke does not compute with {name}")
    return np.result_type(*names).name


def real_of(type: str) -> str:
    return {"complex64": "float32", "complex128": "float64"}.get(type, type)


def complex_of(type: str) -> str:
    return {"float32": "complex64", "float64": "complex128"}.get(type, type)


def double_of(type: str) -> str:
    return {"float32": "float64", "complex64": "complex128"}.get(type, type)
