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


def _answer(name: str, original: Function, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return importlib.import_module("yoke.linalg._front").answer(name, original, args, kwargs)


def _for_scipy(name: str, original: Function, ndarray: type[Any]) -> Function:
    @functools.wraps(original)
    def function(*args: Any, **kwargs: Any) -> Any:
        first = args[0] if args else next(iter(kwargs.values()), None)
        if type(first) is tuple and first:  # factors
            first = first[0]
        if type(first) is not ndarray or first.size < _policy.least_elements:
            return original(*args, **kwargs)
        return _answer(name, original, args, kwargs)

    return function


def _for_numpy(name: str, original: Any, ndarray: type[Any]) -> Function:
    """A dispatcher like NumPy's own, which counts the engine among a large call's arrays.

    So __array_function__ brings that call here, and a small one costs only a comparison. Other
    libraries' arrays are given this function, which is the one that they know by its identity.
    """
    implementation = original._implementation

    class Engine:
        def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
            return _answer(name, implementation, args, kwargs)

    engine = (Engine(),)

    def one_array(a: Any = None, *_: Any, **__: Any) -> tuple[Any, ...]:
        return engine if type(a) is ndarray and a.size >= _policy.least_elements else (a,)

    def two_arrays(a: Any = None, b: Any = None, *_: Any, **__: Any) -> tuple[Any, ...]:
        is_large = type(a) is ndarray and a.size >= _policy.least_elements
        return engine if is_large and type(b) in (ndarray, list, tuple) else (a, b)

    arrays = two_arrays if name.endswith((".lstsq", ".matmul", ".solve")) else one_array
    function: Function = type(original)(arrays, implementation)
    return functools.update_wrapper(function, original)


def _replace_functions(package: ModuleType) -> None:
    if "numpy.linalg._linalg" not in sys.modules:
        return  # NumPy 1 has other rules, and gets only the drop-in
    ndarray = sys.modules["numpy._core.multiarray"].ndarray
    is_numpy = package.__name__ == "numpy.linalg"
    for name in _NAMES[package.__name__].split():
        original, replacement = getattr(package, name), _for_numpy if is_numpy else _for_scipy
        function = replacement(f"{package.__name__}.{name}", original, ndarray)
        home = sys.modules["numpy.linalg._linalg" if is_numpy else original.__module__]
        vars(package)[name] = vars(home)[name] = function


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
