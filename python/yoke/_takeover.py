"""Has yoke.linalg answer for numpy.linalg and scipy.linalg, from when each is imported."""

import functools
import importlib
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from . import _policy

Function = Callable[..., Any]

# Other functions, such as pinv and SciPy's eigvalsh, call these.
_NAMES = {
    "numpy.linalg": "cholesky det eig eigh eigvals eigvalsh inv lstsq matmul qr slogdet solve svd",
    "scipy.linalg": "cho_factor cho_solve cholesky det eig eigh inv lstsq lu_factor lu_solve qr "
    "solve solve_triangular svd",
}


def _in_front_of(original: Function, ours: str) -> Function:
    ndarray = sys.modules["numpy._core.multiarray"].ndarray

    @functools.wraps(original)
    def function(*args: Any, **kwargs: Any) -> Any:
        first = args[0] if args else None
        if type(first) is tuple and first:  # factors
            first = first[0]
        if type(first) is not ndarray or first.size < _policy.least_elements:
            return original(*args, **kwargs)
        return importlib.import_module("yoke.linalg._front").answer(ours, original, args, kwargs)

    return function


def _unary(a: Any = None, *_: Any, **__: Any) -> tuple[Any, ...]:
    return (a,)


def _binary(a: Any = None, b: Any = None, *_: Any, **__: Any) -> tuple[Any, ...]:
    return a, b


def _replace_functions(package: ModuleType) -> None:
    if "numpy.linalg._linalg" not in sys.modules:
        return  # NumPy 1 has other rules, and gets only the drop-in
    for name in _NAMES[package.__name__].split():
        original, ours = getattr(package, name), f"{package.__name__}.{name}"
        if hasattr(original, "_implementation"):
            # Libraries with __array_function__ know a function by its identity. So it is the
            # new one that must be passed to them, by a dispatcher like NumPy's own.
            inner = original._implementation
            arrays = _binary if name in ("lstsq", "matmul", "solve") else _unary
            function = type(original)(arrays, _in_front_of(inner, ours))
            functools.update_wrapper(function, original)
            home = inner.__globals__
        else:
            function = _in_front_of(original, ours)
            home = vars(sys.modules[original.__module__])
        vars(package)[name] = home[name] = function


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _replace_functions(module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target) if name in _NAMES else None
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            spec.loader = _Loader(name, spec.origin)
        return spec


def take_over() -> None:
    """Imports neither library, since a script may first set variables that they read."""
    for name in _NAMES:
        if name in sys.modules:
            _replace_functions(sys.modules[name])
    sys.meta_path.insert(0, _Finder())
