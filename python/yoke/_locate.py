"""Finds the engine's libraries and the command: in the package, or in the build folder YOKE_BUILD."""

import os
from pathlib import Path

_BUNDLE = Path(__file__).resolve().parent / "_engine"


def _find(name: str) -> Path:
    build = os.environ.get("YOKE_BUILD")
    if build:
        path = Path(build).expanduser().resolve() / ".libs" / name
        advice = "YOKE_BUILD must name a folder in which Yoke has been built"
    else:
        path = _BUNDLE / name
        advice = "install Yoke with pip, or set YOKE_BUILD to a checkout's build folder"
    if not path.is_file():
        raise ImportError(f"{path} is missing: {advice}")
    return path


def library(name: str) -> Path:
    """Returns the path of libyoke.so.0, libyoke_blas.so.0 or libyoke_blas64.so.0, ready to load."""
    return _find(name)


def command() -> list[str]:
    """Returns the words that start the yoke command."""
    program = _find("yoke")
    if program.parent == _BUNDLE:
        return [str(program)]
    # Before it is installed, the command has no run path to its library.
    folders = filter(None, [str(program.parent), os.environ.get("LD_LIBRARY_PATH")])
    return ["env", "LD_LIBRARY_PATH=" + ":".join(folders), str(program)]
