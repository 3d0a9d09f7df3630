"""Finds the engine's libraries and command: in the package, or in the build folder YOKE_BUILD."""

import os
import sys
from pathlib import Path

_BUNDLE = Path(__file__).resolve().parent / "_bundle"


def _point_to_nvidias_wheels() -> None:
    """Adds their folders to YOKE_CUDA_PATH, where the bundled engine looks, in any process."""
    wheels = [
        str(folder.absolute())
        for place in [str(_BUNDLE.parents[1]), *sys.path]
        for folder in sorted(Path(place, "nvidia").glob("cu*/lib"))
    ]
    if wheels:
        folders = filter(None, os.environ.get("YOKE_CUDA_PATH", "").split(":") + wheels)
        os.environ["YOKE_CUDA_PATH"] = ":".join(dict.fromkeys(folders))


def _find(name: str) -> Path:
    if build := os.environ.get("YOKE_BUILD"):
        path = Path(build).expanduser().resolve() / ".libs" / name
        advice = "YOKE_BUILD must name a folder in which Yoke has been built"
    else:
        path = _BUNDLE / name
        advice = "install Yoke with pip, or set YOKE_BUILD to a checkout's build folder"
        _point_to_nvidias_wheels()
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
