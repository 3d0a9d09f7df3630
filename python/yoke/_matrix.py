"""yoke_matrix, and its constructors."""

from typing import Any

from ._constants import Status, Type
from ._library import check, lib
from ._memory import NotInPlace, arrangement, export, is_numpy, memory_of, type_named


class Matrix:
    """A matrix or a batch that the engine knows, from wrap, wrap_csr, new or a slice of another.

    Operations on it are ordered without a wait, and it carries their failures to later ones.
    """

    _handle: int | None = None

    def __init__(
        self, handle: int, owner: object = None, is_writable: bool = True, exporter: object = None
    ) -> None:
        self._drop = lib().yoke_drop  # modules may be gone when __del__ runs
        self._handle = handle
        self._owner = owner
        self._is_writable = is_writable
        self._exporter = exporter
        self._parent: Matrix | None = None
        if not lib().yoke_type_of(handle):
            check(Status.INVALID_ARGUMENT)

    @property
    def _as_parameter_(self) -> int:
        if self._handle is None:
            raise ValueError("the matrix has been dropped")
        return self._handle

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns, of each item if it is a batch."""
        return lib().yoke_rows(self._as_parameter_), lib().yoke_cols(self._as_parameter_)

    @property
    def count(self) -> int:
        """The number of items: 1 unless it is a batch."""
        return int(lib().yoke_count(self._as_parameter_))

    @property
    def type(self) -> Type:
        """The type of its elements."""
        return Type(lib().yoke_type_of(self._as_parameter_))

    def _part(self, handle: int) -> "Matrix":
        part = Matrix(handle, self._owner, self._is_writable, self._exporter)
        part._parent = self
        return part

    def __getitem__(self, where: tuple[slice, slice]) -> "Matrix":
        """Returns a view of a rectangle, as in A[:10, 2:]."""
        if not (isinstance(where, tuple) and [type(each) for each in where] == [slice, slice]):
            raise TypeError("a view takes two slices, as in A[:10, 2:]")
        rows, cols = (range(size)[each] for size, each in zip(self.shape, where, strict=True))
        if rows.step != 1 or cols.step != 1:
            raise ValueError("a view's slices cannot have a step")
        return self._part(
            lib().yoke_view(self._as_parameter_, rows.start, cols.start, len(rows), len(cols))
        )

    def as_column(self) -> "Matrix":
        """Returns a view of a batch of 1 x 1 items as a column."""
        return self._part(lib().yoke_as_column(self._as_parameter_))

    def keep(self, keep: bool = True) -> None:
        """Promises not to write the array yourself, so that its tiles can stay on the GPU."""
        check(lib().yoke_keep(self._as_parameter_, keep))

    def clear(self) -> None:
        """Removes the failure marks, in submission order."""
        check(lib().yoke_clear(self._as_parameter_))

    def drop(self) -> None:
        """Ends the matrix and its views without waiting, as losing the last reference does."""
        handle, self._handle = self._handle, None
        if handle:
            self._drop(handle)
        self._owner = self._exporter = self._parent = None

    __del__ = drop

    def _lend(self) -> object:
        """Returns what must outlive an operation, which now follows the array's stream."""
        if self._exporter is not None:
            export(self._exporter)
        return self._owner

    def __reduce__(self) -> Any:
        raise TypeError("a Matrix cannot be copied or pickled")

    def __repr__(self) -> str:
        if self._handle is None:
            return "<yoke.Matrix, dropped>"
        batch = f"{self.count} of " if self.count != 1 else ""
        return f"<yoke.Matrix, {batch}{self.shape[0]} x {self.shape[1]}, {self.type.name}>"


def wrap(array: Any) -> Matrix:
    """Names an array of NumPy, CuPy or PyTorch, without copying it.

    Its rows or its columns must be contiguous. A vector is a column, and a stack is a batch.
    """
    memory = memory_of(array)
    layout, m, n, ld, stride, count = arrangement(memory)
    handle = lib().yoke_wrap_batch(memory.type, layout, m, n, memory.address, ld, stride, count)
    return Matrix(handle, memory.owner, memory.is_writable, None if is_numpy(array) else array)


def wrap_csr(sparse: Any) -> Matrix:
    """Names a csr_array or csr_matrix of SciPy's, without copying it. Only spmm takes it."""
    if getattr(sparse, "format", None) != "csr" or len(sparse.shape) != 2:
        raise TypeError(f"a sparse matrix must be in SciPy's CSR format, not {type(sparse)}")
    starts, columns, values = parts = [
        memory_of(each) for each in (sparse.indptr, sparse.indices, sparse.data)
    ]
    m, n = sparse.shape
    if (starts.type, starts.shape, columns.shape) != (columns.type, (m + 1,), values.shape):
        raise ValueError("the sparse matrix's indptr, indices and data do not match")
    if any(part.shape[0] > 1 and part.strides != (1,) for part in parts):
        raise NotInPlace("the sparse matrix's indptr, indices and data must be contiguous")
    addresses = (part.address for part in parts)
    handle = lib().yoke_wrap_csr(values.type, starts.type, 0, m, n, values.shape[0], *addresses)
    return Matrix(handle, parts, is_writable=False)


def new(m: int, n: int, type: Type | str = Type.F64, count: int = 1) -> Matrix:
    """Makes a matrix of zeros, or a batch, that stays where it was computed. lacpy copies it out.

    The type is one like yoke.F64, or a name like "float64".
    """
    type = type_named(type) if isinstance(type, str) else Type(type)
    if max(m, n, count) >= 2**63:  # ctypes would keep the low bits
        raise OverflowError(f"{count} of {m} x {n} is too large")
    return Matrix(lib().yoke_new_batch(type, m, n, count))
