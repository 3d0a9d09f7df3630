"""Passes the arguments of an operation to the engine."""

from ctypes import c_int, c_void_p
from functools import partial
from typing import Any, NamedTuple

from ._future import Future
from ._library import Scalar, Subset, lib
from ._matrix import Matrix, wrap

# A Matrix, or an array that wrap takes.
MatrixLike = Any


class Input(NamedTuple):
    matrix: MatrixLike


class Output(NamedTuple):
    matrix: MatrixLike


def scalar(value: complex) -> Scalar:
    number = complex(value)
    return Scalar(number.real, number.imag)


def option(value: int) -> c_int:
    if not isinstance(value, int) or not 0 <= value < 2**31:
        raise TypeError(f"an option must be a constant such as yoke.LOWER, not {value!r}")
    return c_int(value)


def subset_of(value: Subset) -> Subset:
    if not isinstance(value, Subset):
        raise TypeError(f"a subset must be a yoke.Subset, not {value!r}")
    return value


def submit(name: str, *arguments: c_int | Scalar | Subset | Input | Output) -> Future:
    """Calls yoke_NAME. An array is wrapped for this call alone."""
    wraps: dict[int, Matrix] = {}  # one for each array, or it could not be both input and output
    passed: list[object] = []
    owners: list[object] = []
    try:
        for position, argument in enumerate(arguments, 1):
            if not isinstance(argument, Input | Output):
                passed.append(argument)
                continue
            matrix = argument.matrix
            if matrix is None:
                passed.append(None)
                continue
            if not isinstance(matrix, Matrix):
                key = id(matrix)
                matrix = wraps[key] = wraps.get(key) or wrap(matrix)
            if isinstance(argument, Output) and not matrix._is_writable:
                raise ValueError(f"yoke.{name} writes its argument {position}, which is read-only")
            passed.append(c_void_p(matrix._as_parameter_))
            owners.append(matrix._lend())
        function = getattr(lib(), "yoke_" + name)
        function.restype = c_void_p
        return Future(partial(function, *passed), owners)  # a lambda would return to Python
    finally:
        for matrix in wraps.values():
            matrix.drop()


def prefetch(A: Matrix) -> Future:
    """Starts to copy a kept matrix to the GPU."""
    return submit("prefetch", Input(A))
