"""yoke_future, as a future of Python's that keeps its operation's arrays alive."""

import atexit
import concurrent.futures
import os
from collections.abc import Callable, Generator
from typing import Any

from ._constants import Status
from ._library import Callback, Error, lib

# By id. The engine may be using their arrays, whether or not the program has kept anything.
_unfinished: dict[int, "Future"] = {}


class Future(concurrent.futures.Future[None]):
    """An operation's outcome: result() returns None or raises yoke.Error, and `await` does too.

    It works with concurrent.futures.wait and as_completed. Callbacks run on threads of Yoke's.
    """

    _handle: int | None = None

    def __init__(self, submit: Callable[[], int], owners: list[object]) -> None:
        super().__init__()
        self._release = lib().yoke_release  # modules may be gone when __del__ runs
        self._owners = owners
        self._callback: int | None = None
        # Before the call, so that a KeyboardInterrupt after it cannot free the arrays.
        _unfinished[id(self)] = self
        self._handle = submit()
        if not lib().yoke_test(self._handle):
            self._callback = lib().yoke_then(self._handle, _when_ready, id(self))
            if not lib().yoke_test(self._callback):
                return
        # The operation is ready, or there was no memory for a callback.
        _conclude(id(self))

    def _set_outcome(self) -> None:
        status = lib().yoke_wait(self._handle)
        self._owners = []
        if status == Status.OK:
            self.set_result(None)
        elif status == Status.CANCELLED:
            super().cancel()
            self.set_running_or_notify_cancel()
        else:
            message = lib().yoke_message(self._handle).decode(errors="replace")
            self.set_exception(Error(message, status, lib().yoke_info(self._handle)))

    def cancel(self) -> bool:
        """Drops what has not begun, without waiting. Returns whether the future is cancelled yet.

        The arrays stay lent until it is done, which is after the tasks that are running.
        """
        lib().yoke_cancel(self._handle)
        if lib().yoke_test(self._handle):
            _conclude(id(self))
            return bool(lib().yoke_wait(self._handle) == Status.CANCELLED)
        return False

    def info(self, item: int | None = None) -> int:
        """Waits, and returns LAPACK's info for the operation, or for one item of its batch."""
        concurrent.futures.wait([self])
        if item is None:
            return int(lib().yoke_info(self._handle))
        return int(lib().yoke_info_at(self._handle, item))

    def __await__(self) -> Generator[Any, None, None]:
        import asyncio  # slow to import, and loaded already if anything awaits

        return asyncio.wrap_future(self).__await__()

    def __del__(self) -> None:
        if self._handle:
            self._release(self._callback)
            self._release(self._handle)


def _conclude(key: int) -> None:
    if future := _unfinished.pop(key, None):
        future._set_outcome()


@Callback
def _when_ready(handle: int, key: int) -> None:
    # If cancel has concluded the future, another may have its id by now.
    if (future := _unfinished.get(key)) and future._handle == handle:
        _conclude(key)


@atexit.register
def _cancel_unfinished() -> None:
    """Python is about to free the arrays, and can then run no callback."""
    while futures := [future for future in list(_unfinished.values()) if future._handle]:
        for future in reversed(futures):
            lib().yoke_cancel(future._handle)
        for future in futures:
            lib().yoke_wait(future._callback or future._handle)
            _conclude(id(future))


def _fail_inherited() -> None:
    """In a forked child the engine has failed them, but runs none of their callbacks."""
    for key, future in list(_unfinished.items()):
        future._done_callbacks.clear()  # type: ignore[attr-defined]
        future._condition._at_fork_reinit()  # type: ignore[attr-defined]
        if future._handle:
            _conclude(key)


os.register_at_fork(after_in_child=_fail_inherited)
