"""The engine's settings and reports."""

import ctypes
import os

from . import _policy
from ._library import check, lib


def _encoded(value: object) -> bytes | None:
    if value is None:
        return None
    text = os.fsencode(str(value))
    if b"\0" in text:
        raise ValueError(f"{value!r} has a null character")
    return text


def _report(address: int | None) -> str:
    if not address:
        raise MemoryError
    text = ctypes.string_at(address)
    ctypes.CDLL(None).free(ctypes.c_void_p(address))
    return text.decode(errors="replace")


def set(name: str, value: object) -> None:
    """Changes a setting for the process, as in set("devices", "gpu"). None restores the default."""
    check(lib().yoke_set(_encoded(name), _encoded(value)))
    _policy.note_setting(name)


def set_local(name: str, value: object) -> None:
    """Overrides a setting for this thread's operations. None ends the override."""
    check(lib().yoke_set_local(_encoded(name), _encoded(value)))
    _policy.note_setting(name)


def get(name: str) -> str:
    """Returns the value of a setting that this thread's operations get."""
    value = lib().yoke_get(_encoded(name))
    if value is None:
        raise KeyError(f"Yoke has no setting {name!r}")
    return os.fsdecode(value)


def counter(name: str) -> float:
    """Returns a total since the process started, such as "gpu_flops" or "uploaded_bytes"."""
    total: float = lib().yoke_counter(_encoded(name))
    if total < 0:
        raise KeyError(f"Yoke has no counter {name!r}")
    return total


def gpu_count() -> int:
    """Returns the number of GPUs in use. It starts the engine."""
    return int(lib().yoke_gpu_count())


def describe() -> str:
    """Returns a report on the devices, libraries and settings. It starts the engine."""
    return _report(lib().yoke_describe())


def profile() -> str:
    """Returns the profile, which set("profile", 1) begins."""
    return _report(lib().yoke_profile())


def trim() -> None:
    """Gives back the device memory that no unfinished operation is using."""
    check(lib().yoke_trim())


def version() -> str:
    """Returns the engine's version, as "major.minor.patch"."""
    return str(lib().yoke_version().decode())
