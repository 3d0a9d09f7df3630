"""Finds where an array's elements are: through NumPy's array interface, or else DLPack."""

import ctypes
import math
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64, c_void_p
from typing import Any, NamedTuple

from ._constants import Layout, Type

TYPES = {
    "float32": Type.F32,
    "float64": Type.F64,
    "complex64": Type.CF32,
    "complex128": Type.CF64,
    "int32": Type.I32,
    "int64": Type.I64,
}

# From dlpack.h.
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED = 1, 2, 3, 13
_LEGACY_DEFAULT_STREAM = 1


class _Tensor(ctypes.Structure):
    """DLTensor, with which the DLManagedTensor of a capsule begins."""

    _fields_ = [
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


_open_capsule = ctypes.PYFUNCTYPE(POINTER(_Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Memory(NamedTuple):
    """An array's elements. Strides count in elements, and `owner` keeps the memory allocated."""

    address: int
    type: Type
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    is_writable: bool
    owner: object


class NotInPlace(ValueError):
    """The engine cannot use the array's memory as it is."""


def type_named(name: str) -> Type:
    if name not in TYPES:
        raise NotInPlace(f"the elements are {name}, but must be one of {', '.join(TYPES)}")
    return TYPES[name]


def is_numpy(array: object) -> bool:
    return hasattr(array, "__array_interface__") and hasattr(array, "strides")


def export(array: Any) -> object:
    """Returns a DLPack capsule. The stream that Yoke follows then waits for the array's writers."""
    device = array.__dlpack_device__()[0]
    if device not in (_CPU, _CUDA, _CUDA_HOST, _CUDA_MANAGED):
        raise BufferError(f"the array is on a device of DLPack's type {int(device)}, not on CUDA's")
    if device in (_CUDA, _CUDA_MANAGED):
        return array.__dlpack__(stream=_LEGACY_DEFAULT_STREAM)
    return array.__dlpack__()


def _through_dlpack(array: Any) -> Memory:
    capsule = export(array)  # never consumed, so its own destructor lets the memory go
    tensor = _open_capsule(capsule, b"dltensor").contents
    kind = _KINDS.get(tensor.code, "unknown") if tensor.lanes == 1 else "vectors of "
    shape = tuple(tensor.shape[: tensor.ndim])
    packed = (math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    strides = tuple(tensor.strides[: tensor.ndim] if tensor.strides else packed)
    address = (tensor.data or 0) + tensor.byte_offset
    return Memory(address, type_named(f"{kind}{tensor.bits}"), shape, strides, True, capsule)


def _of_numpy(array: Any) -> Memory:
    type, size = type_named(array.dtype.name), array.itemsize
    if not array.dtype.isnative:
        raise NotInPlace("the array's bytes are swapped")
    if not array.flags.aligned or any(stride % size for stride in array.strides):
        raise NotInPlace("the array's elements are not aligned")
    address, is_read_only = array.__array_interface__["data"]
    strides = tuple(stride // size for stride in array.strides)
    return Memory(address, type, array.shape, strides, not is_read_only, array)


def memory_of(array: object) -> Memory:
    if is_numpy(array):
        return _of_numpy(array)
    if hasattr(array, "__dlpack__"):
        return _through_dlpack(array)
    raise TypeError(f"a matrix must be an array of NumPy's or have DLPack, not {type(array)}")


def arrangement(memory: Memory) -> tuple[Layout, int, int, int, int, int]:
    """Returns the layout, m, n, ld, stride and count. A vector is a column, and a number 1 x 1."""
    shape, strides = memory.shape, memory.strides
    while len(shape) < 2:
        shape, strides = (*shape, 1), (*strides, 1)
    (m, n), (down, across), count = shape[-2:], strides[-2:], math.prod(shape[:-2])
    if 0 in shape:
        return Layout.COL_MAJOR, m, n, m, m * n, count

    # The stride along an axis of length 1 means nothing.
    stack = [axis for axis in zip(shape[:-2], strides[:-2], strict=True) if axis[0] > 1]
    stride = stack[-1][1] if stack else 0
    nests = all(outer[1] == inner[0] * inner[1] for outer, inner in zip(stack, stack[1:]))  # noqa: B905
    if not nests or stride < 0:
        raise NotInPlace(f"with strides of {memory.strides}, the matrices are not evenly spaced")
    if (m == 1 or down == 1) and (n == 1 or across >= m):
        return Layout.COL_MAJOR, m, n, across if n > 1 else m, stride, count
    if (n == 1 or across == 1) and (m == 1 or down >= n):
        return Layout.ROW_MAJOR, m, n, down if m > 1 else n, stride, count
    raise NotInPlace(f"with strides of {memory.strides}, neither rows nor columns are contiguous")
