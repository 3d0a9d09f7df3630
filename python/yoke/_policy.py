"""Decides whether a call on NumPy's arrays goes to the engine. It loads nothing for a small one."""

import ctypes
import math
import os

from ._library import ENGINE, lib

_DECIDING = {"min_size", "min_m", "min_n", "min_k", "devices", "reproducible"}
_REPRODUCIBLE_MINIMUM = 512  # the drop-in's

# Work counts in calls of the break-even order, each of which takes NumPy about 10 ms.
_WORK_OF_START = 60

_has_driver = os.path.exists("/dev/nvidiactl") or os.path.exists("/dev/dxg")
_has_settings = any(os.environ.get("YOKE_" + name.upper(), "").strip() for name in _DECIDING)
_work_forgone = 0.0
_is_forked = False

# A call whose first array has fewer elements goes to the original, without a second look.
least_elements = 0 if _has_settings else 2**17 if _has_driver else math.inf


def note_setting(name: str) -> None:
    global _has_settings, least_elements
    if name.strip().lower() in _DECIDING:
        _has_settings, least_elements = True, 0


def _is_loaded() -> bool:
    """By this package, or by the drop-in."""
    try:
        ctypes.CDLL(ENGINE, mode=os.RTLD_NOLOAD)
    except OSError:
        return False
    return True


def _note_fork() -> None:
    global _is_forked
    _is_forked = _is_loaded()


os.register_at_fork(after_in_child=_note_fork)


def _setting(name: str) -> str:
    return str(lib().yoke_get(name.encode()).decode()) if _has_settings else "auto"


def _minimums() -> list[int]:
    """For m, n and k, with 0 for none."""
    general = _setting("min_size")
    if not general.isdigit():
        general = str(_REPRODUCIBLE_MINIMUM if _setting("reproducible") == "1" else 0)
    chosen = [_setting(name) for name in ("min_m", "min_n", "min_k")]
    return [int(each if each.isdigit() else general) for each in chosen]


def _work(order: int, sizes: tuple[int, int, int], count: int) -> float:
    if count == 1 or min(sizes) > order / 2:
        return count * math.prod(sizes) / order**3
    # NumPy gives a stack's small items one core, and the tiniest cost more than their arithmetic.
    return 8 * count * math.prod(max(size, 16) for size in sizes) / order**3


def takes(order: int, m: int, n: int, k: int, count: int) -> bool:
    """For `count` problems with m, n and k as in docs/dropin.md. Yoke gains from that order on."""
    global _work_forgone
    if 0 in (m, n, k, count):
        return False
    if any(minimums := _minimums()):
        return all(size >= least for size, least in zip((m, n, k), minimums, strict=True))
    work, devices = _work(order, (m, n, k), count), _setting("devices")
    if work < 1 or devices == "cpu" or _is_forked or not (_has_driver or devices == "gpu"):
        return False
    _work_forgone += work
    is_worth_a_start = _work_forgone >= _WORK_OF_START or devices == "gpu" or _is_loaded()
    return is_worth_a_start and has_gpu()


def has_gpu() -> bool:
    """Whether the engine, which this starts, can use one."""
    return not _is_forked and _setting("devices") != "cpu" and lib().yoke_gpu_count() > 0
