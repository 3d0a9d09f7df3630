"""Gives a call to its function here, or else to the one of NumPy or SciPy that it stands for."""

import functools
import importlib
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np

from .. import _policy
from ._arrays import Declined, is_foreign

Function = Callable[..., Any]
Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

_ours: dict[str, tuple[Function, inspect.Signature]] = {}


def answer(name: str, original: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """For a name such as numpy.linalg.solve, and arrays that the original can take."""
    ours, signature = _ours[name]
    try:
        signature.bind(*args, **kwargs)
    except TypeError:  # the caller's mistake, or an option of a later release
        pass
    else:
        try:
            return ours(*args, **kwargs)
        except Declined:
            pass
    return original(*args, **kwargs)


def _has_foreign(values: tuple[Any, ...]) -> bool:
    for value in values:
        if type(value) is not np.ndarray and (
            _has_foreign(value) if type(value) is tuple else is_foreign(value)
        ):
            return True
    return False


def stands_for(
    module: str,
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """The decorated function raises Declined for a call that it leaves to that module's."""

    def decorate(ours: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        name = f"{module}.{ours.__name__}"
        _ours[name] = ours, inspect.signature(ours)

        @functools.cache
        def original() -> Function:
            return getattr(importlib.import_module(module), ours.__name__)  # type: ignore[no-any-return]

        @functools.wraps(ours)
        def function(*args: Any, **kwargs: Any) -> Any:
            if _has_foreign((*args, *kwargs.values()) if kwargs else args):
                try:
                    return ours(*args, **kwargs)
                except Declined as reason:
                    raise np.linalg.LinAlgError(f"{ours.__name__}: {reason}") from None
            if args and type(args[0]) is np.ndarray and args[0].size < _policy.least_elements:
                return original()(*args, **kwargs)
            return answer(name, original(), args, kwargs)

        return function

    return decorate
