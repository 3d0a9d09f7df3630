"""One call of yoke.linalg: its matrices, its futures, and the way from arrays to arrays.

An input is copied by the engine into a matrix of its own, which for a GPU is just the upload, and
a result likewise comes straight down into its array. So the host makes no copy of either.
"""

import concurrent.futures
import contextlib
import math
from collections.abc import Callable, Iterator
from types import TracebackType
from typing import NamedTuple

import numpy as np

import yoke

from .. import _policy
from .._library import lib
from .._memory import TYPES, NotInPlace
from ._arrays import (
    Array,
    Declined,
    Shape,
    empty,
    is_foreign,
    library_of,
    packed,
    real_of,
    require,
    stack_of,
    type_name,
)

# The text of the LinAlgError for an operation that its numbers made fail.
Complaint = str | Callable[[yoke.Future], str]

_NUMERICAL = (yoke.SINGULAR, yoke.NOT_POSITIVE_DEFINITE, yoke.NOT_CONVERGED)
_MOST_REPEATED_ELEMENTS = 2**28


class Kind(NamedTuple):
    """Of work."""

    order: int  # from which a GPU beats the original
    largest_held_item: int = 0  # up to this order, a batch is best off on the GPU throughout
    has_gpu_batches: bool = True


@contextlib.contextmanager
def _on_gpu() -> Iterator[None]:
    """Holds this thread's operations to the GPU, in the place of auto."""
    try:
        lib().yoke_set_local(b"devices", b"gpu")
        yield
    finally:
        lib().yoke_set_local(b"devices", None)
        if yoke.get("devices") != "auto":  # so it was this thread that had chosen auto
            lib().yoke_set_local(b"devices", b"auto")


class Job:
    """A context manager. Its results are complete once it has been left."""

    def __init__(
        self,
        kind: Kind,
        sizes: tuple[int, int, int],
        arrays: tuple[Array, ...],
        result_type: str,
        type: str | None = None,
        by_columns: bool = False,
    ) -> None:
        """Declines work that is not worth the engine. It computes in `type`."""
        self.stack: Shape = stack_of(*arrays)
        self.count = math.prod(self.stack)
        self.result_type, self.type = result_type, type or result_type
        self._inputs, self._by_columns = arrays, by_columns
        self._like = next(filter(is_foreign, arrays), arrays[0])
        if not is_foreign(self._like):
            # An item is never split among the cores, as the original would split it.
            is_few_and_large = 1 < self.count < 32 and min(sizes) > 256
            require(kind.has_gpu_batches or not is_few_and_large, "the batch is for few cores")
            require(_policy.takes(kind.order, *sizes, self.count), "the original is as fast")
        self._matrices: list[yoke.Matrix] = []
        self._wraps: dict[int, tuple[Array, yoke.Matrix]] = {}  # by the array's id
        self._homes: dict[yoke.Matrix, Array] = {}  # of those that are computed in their result
        self._futures: list[tuple[yoke.Future, Complaint | None]] = []
        self._checks: list[tuple[yoke.Future, Array]] = []
        self._overwrites = False
        self._settings = contextlib.ExitStack()
        self._is_held = self._works_on_host = False
        if (
            self.count > 1
            and not is_foreign(self._like)
            and (devices := yoke.get("devices")) != "gpu"
        ):
            is_small = max(sizes) <= kind.largest_held_item
            self._is_held = is_small and devices == "auto" and _policy.has_gpu()
            self._works_on_host = not self._is_held

    def __enter__(self) -> "Job":
        # The engine routes each step of a batch alone, and would move it to and fro between them.
        if self._is_held:
            self._settings.enter_context(_on_gpu())
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            self._settings.close()
            if not kind:
                self.wait()
        except BaseException as raised:
            kind = type(raised)
            raise
        finally:
            futures = [future for future, _ in self._futures]
            self._futures.clear()  # complaints refer to the job, and would keep its arrays
            for future in reversed(futures if kind else []):
                future.cancel()
            for matrix in self._matrices:
                matrix.drop()
            # Ctrl-C need not wait for a long task, since the futures keep the arrays alive.
            if kind and (issubclass(kind, Exception) or self._overwrites):
                concurrent.futures.wait(futures)

    # ---- Operations

    def run(self, future: yoke.Future, complaint: Complaint | None = "") -> yoke.Future:
        """With no complaint, bad numbers are no failure."""
        self._futures.append((future, complaint))
        return future

    def _wait_for(self, future: yoke.Future, complaint: Complaint | None) -> None:
        try:
            error = future.exception()
        except concurrent.futures.CancelledError:  # by exit, under a daemon thread
            raise SystemExit from None
        if not isinstance(error, yoke.Error):
            return
        if error.status in _NUMERICAL:
            if complaint is not None:
                text = complaint if isinstance(complaint, str) else complaint(future)
                raise np.linalg.LinAlgError(text or str(error))
        elif error.status == yoke.OUT_OF_MEMORY and (self._overwrites or is_foreign(self._like)):
            raise MemoryError(str(error))
        else:
            raise (np.linalg.LinAlgError if self._overwrites else Declined)(str(error))

    def _wait_for_checks(self) -> None:
        for future, largest in self._checks:
            self._wait_for(future, "")
            require(np.isfinite(largest).all(), "array must not contain infs or NaNs")

    def wait(self) -> None:
        """Raises the first failure so far."""
        self._wait_for_checks()
        for future, complaint in self._futures:
            self._wait_for(future, complaint)

    def failed_items(self, future: yoke.Future, count: int) -> list[int]:
        return [item for item in range(count) if future.info(item)] if future.info() else []

    # ---- Matrices

    def _own(self, matrix: yoke.Matrix) -> yoke.Matrix:
        self._matrices.append(matrix)
        return matrix

    def new(self, m: int, n: int, type: str = "", count: int | None = None) -> yoke.Matrix:
        type, count = type or self.type, self.count if count is None else count
        if self._works_on_host:  # NumPy's memory has huge pages, which the cores fill faster
            return self._own(yoke.wrap(np.zeros((count, n, m), type).swapaxes(1, 2)))
        try:
            return self._own(yoke.new(m, n, type, count))
        except yoke.Error as error:
            raise MemoryError(str(error)) from None

    def numbers(self, count: int, type: str = "", rows: int = 1) -> tuple[yoke.Matrix, Array]:
        """A column for each item, which NumPy can read after a wait. It is real by default."""
        array = np.zeros((count, rows, 1), type or real_of(self.type))
        return self._own(yoke.wrap(array)), array[..., 0]

    def norms(self, norm: yoke.Norm, A: yoke.Matrix) -> tuple[yoke.Matrix, Array]:
        result, array = self.numbers(A.count)
        self.run(yoke.lange(norm, A, result))
        return result, array

    def given(self, array: Array) -> yoke.Matrix:
        """An input as it is, if the engine can use it. One matrix is shared by the whole stack."""
        if id(array) not in self._wraps:
            name = type_name(array)
            type = name if name in TYPES and "int" not in name else self.type
            is_shared = math.prod(array.shape[:-2]) == 1

            def spread(each: Array) -> Array:
                shape = (*self.stack, *each.shape[-2:])
                is_whole = is_shared or tuple(each.shape) == shape
                return each if is_whole else library_of(each).broadcast_to(each, shape)

            try:
                matrix = yoke.wrap(spread(array if type == name else packed(array, type)))
            except NotInPlace:
                matrix = yoke.wrap(packed(spread(array), type))
            self._wraps[id(array)] = array, self._own(matrix)
        return self._wraps[id(array)][1]

    def indices(self, array: Array) -> yoke.Matrix:
        """Pivots that count from 0, as the engine's."""
        shape = (*(self.stack if array.ndim > 1 else ()), array.shape[-1], 1)
        spread = library_of(array).broadcast_to(array[..., None], shape)
        return self._own(yoke.wrap(packed(spread, "int64") + 1))

    def read(self, array: Array) -> yoke.Matrix:
        """An input in the job's type, not to be written."""
        A = self.given(array)
        return A if A.type == TYPES[self.type] else self.copy(A)

    def check_finite(self, is_wanted: object, *arrays: Array) -> None:
        """The job is declined if any holds infinity or NaN."""
        for array in arrays if is_wanted else ():
            A = self.given(array)
            is_single = A.type in (yoke.F32, yoke.CF32)
            result, largest = self.numbers(A.count, "float32" if is_single else "float64")
            self._checks.append((self.run(yoke.lange(yoke.MAX_NORM, A, result)), largest))

    def assign(self, A: yoke.Matrix, B: yoke.Matrix, part: yoke.Uplo = yoke.ALL) -> None:
        self.run(yoke.lacpy(part, A, B) if A.type == B.type else yoke.convert(A, B))

    def copy(
        self, A: yoke.Matrix, part: yoke.Uplo = yoke.ALL, count: int | None = None
    ) -> yoke.Matrix:
        B = self.new(*A.shape, count=A.count if count is None else count)
        self.assign(A, B, part)
        return B

    def _can_overwrite(self, array: Array, count: int, in_any_order: bool) -> bool:
        """Where SciPy would, unless another input shares its memory."""
        if type(array) is not np.ndarray or array.ndim != 2 or count != 1:
            return False
        flags = array.flags
        sharers = [
            each for each in self._inputs if is_foreign(each) or np.may_share_memory(each, array)
        ]
        return (
            (flags.f_contiguous or (flags.c_contiguous and in_any_order))
            and flags.writeable
            and flags.aligned
            and array.dtype == np.dtype(self.type)
            and len(sharers) == 1
        )

    def work(
        self,
        array: Array,
        part: yoke.Uplo = yoke.ALL,
        overwrite: object = False,
        for_each_item: bool = True,
        in_any_order: bool = False,
    ) -> yoke.Matrix:
        """An input that may be written, of which only that part is needed."""
        A = self.given(array)
        count = self.count if for_each_item else A.count
        if overwrite and self._can_overwrite(array, count, in_any_order):
            self._wait_for_checks()
            self._overwrites = True
            self._homes[A] = array
            return A
        if count > 1 and type(array) is np.ndarray and (count > A.count or 0 in array.strides):
            elements = count * math.prod(A.shape)
            require(elements <= _MOST_REPEATED_ELEMENTS, "a broadcast array would take much memory")
        return self.copy(A, part, count)

    # ---- Results

    def _array(self, m: int, n: int, type: str, zeroed: bool = False) -> Array:
        return empty(self._like, (*self.stack, m, n), type, self._by_columns, zeroed)

    def output(
        self, m: int, n: int, is_real: bool = False, type: str = "", zeroed: bool = False
    ) -> yoke.Matrix:
        """A matrix for `result`, which is then computed in its array if the type allows."""
        if not type and self.type != self.result_type:
            return self.new(m, n, real_of(self.type) if is_real else self.type)
        array = self._array(m, n, type or (real_of(self.type) if is_real else self.type), zeroed)
        matrix = self._own(yoke.wrap(array))
        self._homes[matrix] = array
        return matrix

    def corner(self, A: yoke.Matrix, m: int, n: int) -> yoke.Matrix:
        """The first rows and columns, whose result is in A's array if A's would be."""
        if (m, n) == A.shape:
            return A
        view = A[:m, :n]
        if A in self._homes:
            self._homes[view] = self._homes[A][..., :m, :n]
        return view

    def clear_beyond(self, part: yoke.Uplo, A: yoke.Matrix) -> None:
        """Stores zeros outside that triangle."""
        if part == yoke.LOWER:
            self.run(yoke.laset(yoke.UPPER, 0, 0, A[:, 1:]))
        elif part == yoke.UPPER:
            self.run(yoke.laset(yoke.LOWER, 0, 0, A[1:, :]))

    def result(self, A: yoke.Matrix, part: yoke.Uplo = yoke.ALL) -> Array:
        """The array that will hold that part of A, and zeros beside it."""
        if A in self._homes:
            self.clear_beyond(part, A)
            return self._homes[A]
        is_real = A.type in (yoke.F32, yoke.F64)
        type = real_of(self.result_type) if is_real else self.result_type
        if part != yoke.ALL and A.type != TYPES[type]:  # convert takes no triangle
            rounded = self.new(*A.shape, type)
            self.assign(A, rounded)
            A = rounded
        array = self._array(*A.shape, type, zeroed=part != yoke.ALL)
        self.assign(A, self._own(yoke.wrap(array)), part)
        return array

    def vector(self, x: yoke.Matrix) -> Array:
        return self.result(x)[..., 0]

    def solution(self, X: yoke.Matrix, b: Array) -> Array:
        """With the dimensions of the right-hand sides that the caller gave."""
        return self.vector(X) if b.ndim == 1 else self.result(X)
