"""The script `yoke` that pip installs, which becomes the real command."""

import os
import signal
import sys

from . import _locate


def main() -> None:
    try:
        words = _locate.command() + sys.argv[1:]
    except ImportError as error:
        sys.exit(f"yoke: {error}")
    # Python ignores these, and a program under `yoke run` would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execvp(words[0], words)
