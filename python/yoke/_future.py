"""yoke_future, as a future of Python's that keeps its operation's arrays alive."""

import atexit
import collections
import concurrent.futures
import contextlib
import itertools
import os
from collections.abc import Callable, Generator
from typing import Any

from ._constants import Status
from ._library import Callback, Error, lib

# By id. The engine may be using their arrays, whether or not the program has kept anything.
_unfinished: dict[int, "Future"] = {}

# The futures of the engine's callbacks into Python, which must return before Python ends.
_callbacks: collections.deque[int] = collections.deque()
_is_exiting = False


def _append_result(handles: list[int], function: Callable[..., int], *arguments: object) -> None:
    """Ctrl-C is raised as a call returns to Python, which would lose its result. So C stores it."""
    handles.extend(itertools.starmap(function, [arguments]))


class Future(concurrent.futures.Future[None]):
    """An operation's outcome: result() returns None or raises yoke.Error, and `await` does too.

    It works with concurrent.futures.wait and as_completed. Callbacks run on threads of Yoke's.
    """

    def __init__(self, submit: Callable[[], int], owners: list[object]) -> None:
        self._handles: list[int] = []  # one, once it is submitted
        super().__init__()
        self._release = lib().yoke_release  # modules may be gone when __del__ runs
        self._owners = owners
        try:
            # Before the call, so that a KeyboardInterrupt after it cannot free the arrays.
            _unfinished[id(self)] = self
            _append_result(self._handles, submit)
            self._conclude_when_ready()
        except BaseException:
            if self._handle:  # the caller will never get this future
                lib().yoke_cancel(self._handle)
                self._conclude_when_ready()
            else:
                _unfinished.pop(id(self), None)
            raise

    @property
    def _handle(self) -> int | None:
        return self._handles[0] if self._handles else None

    def _conclude_when_ready(self) -> None:
        if not (_is_exiting or lib().yoke_test(self._handle)):
            made: list[int] = []
            try:
                _append_result(made, lib().yoke_then, self._handle, _when_ready, id(self))
                is_to_come = not lib().yoke_test(made[0])
            finally:
                _callbacks.extend(made)
            _release_two_callbacks()
            if is_to_come:
                return
        _conclude(id(self))  # this waits if there was no memory for a callback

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
            self._release(self._handle)


def _release_two_callbacks() -> None:
    """If they have returned. Each is out of the queue meanwhile, so threads need no lock."""
    with contextlib.suppress(IndexError):
        for _ in range(2):
            callback = _callbacks.popleft()
            (lib().yoke_release if lib().yoke_test(callback) else _callbacks.append)(callback)


def _conclude(key: int) -> None:
    if future := _unfinished.pop(key, None):
        future._set_outcome()


def _conclude_ready(handle: int, key: int) -> None:
    # If cancel has concluded the future, another may have its id by now.
    if (future := _unfinished.get(key)) and future._handle == handle:
        _conclude(key)


_when_ready = Callback(_conclude_ready)


@atexit.register
def _cancel_unfinished() -> None:
    """Python is about to free the arrays, and can then run no callback."""
    global _is_exiting
    _is_exiting = True
    futures = [future for future in _unfinished.copy().values() if future._handle]
    for future in reversed(futures):
        lib().yoke_cancel(future._handle)
    for future in futures:
        lib().yoke_wait(future._handle)
    with contextlib.suppress(IndexError):
        while True:
            callback = _callbacks.popleft()
            lib().yoke_wait(callback)
            lib().yoke_release(callback)


def _fail_inherited() -> None:
    """In a forked child the engine has failed them, but runs none of their callbacks."""
    for key, future in list(_unfinished.items()):
        future._done_callbacks.clear()  # type: ignore[attr-defined]
        future._condition._at_fork_reinit()  # type: ignore[attr-defined]
        if future._handle:
            _conclude(key)


os.register_at_fork(after_in_child=_fail_inherited)
