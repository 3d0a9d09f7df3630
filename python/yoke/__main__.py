"""Runs an unchanged program with the drop-in, and with yoke.linalg for NumPy and SciPy.

usage: python -m yoke SCRIPT [ARG]...
       python -m yoke -m MODULE [ARG]...
       python -m yoke -c CODE [ARG]...
"""

import builtins
import importlib.machinery
import os
import pkgutil
import runpy
import sys
from types import ModuleType, TracebackType

from . import _locate
from ._takeover import take_over

_EXIT_USAGE = 2  # as Python's own


def _restart_with_dropin() -> None:
    if "libyoke_blas" in os.environ.get("LD_PRELOAD", ""):
        return
    try:
        command = [*_locate.command(), "run", sys.executable, *sys.orig_argv[1:]]
    except ImportError as error:
        sys.exit(f"yoke: {error}")
    os.execvp(command[0], command)


def _put_first_in_path(entry: str) -> None:
    """Replaces the working folder, which -m has put there unless Python was told not to."""
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = entry


def _run_script(path: str, main: ModuleType) -> None:
    if pkgutil.get_importer(path):  # a folder or a zip file
        _put_first_in_path(path)
        runpy.run_path(path, run_name="__main__")
        return
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        print(f"yoke: {path} cannot be read: {error.strerror}", file=sys.stderr)
        sys.exit(_EXIT_USAGE)
    _put_first_in_path(os.path.dirname(os.path.realpath(path)))
    main.__file__ = os.path.abspath(path)
    main.__loader__ = importlib.machinery.SourceFileLoader("__main__", main.__file__)
    exec(compile(source, main.__file__, "exec"), vars(main))


def _run(words: list[str]) -> None:
    # runpy's public functions would take the program's __main__ away again when its last line has
    # run, while its threads and exit handlers may still pickle what is in it.
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    if words[0] == "-m":
        sys.argv = words[1:]
        runpy._run_module_as_main(words[1])  # type: ignore[attr-defined]
    elif words[0] == "-c":
        sys.argv = ["-c", *words[2:]]
        _put_first_in_path("")
        exec(compile(words[1], "<string>", "exec"), vars(main))
    else:
        sys.argv = words
        _run_script(words[0], main)


def _programs_part(traceback: TracebackType | None) -> TracebackType | None:
    while traceback and traceback.tb_frame.f_code.co_filename == __file__:
        traceback = traceback.tb_next
    return traceback


def _main(words: list[str]) -> None:
    if words[:1] in (["-h"], ["--help"]):
        print(__doc__, end="")
        return
    if not words or (words[0].startswith("-") and (words[0] not in ("-m", "-c") or not words[1:])):
        print(__doc__, end="", file=sys.stderr)
        sys.exit(_EXIT_USAGE)
    _restart_with_dropin()
    take_over()
    try:
        _run(words)
    except Exception as error:
        error.__traceback__ = _programs_part(error.__traceback__)
        sys.excepthook(type(error), error, error.__traceback__)
        sys.exit(1)


if __name__ == "__main__":
    _main(sys.argv[1:])
