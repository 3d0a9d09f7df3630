"""Hatchling's hook, which builds the engine and puts it in the wheel as yoke/_bundle."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilderConfig

# pip must leave the system alone, and the wheel has no use for the other two.
FIXED_SWITCHES = {"SYSTEM_PACKAGES": "no", "WITH_MPI": "no", "WITH_FORTRAN": "no"}
DEFAULT_SWITCHES = {"BUILD_STARPU": "yes", "WITH_OPENCL": "no"}


def run(*words: str | Path) -> None:
    """The commands explain their own failures, so there is no traceback."""
    environment = DEFAULT_SWITCHES | dict(os.environ) | FIXED_SWITCHES
    if status := subprocess.run(words, env=environment, stdin=subprocess.DEVNULL).returncode:
        sys.exit(status)


def build_engine(checkout: Path, copy: Path) -> Path:
    """It works in a copy, so as not to reconfigure the checkout's own build and StarPU."""
    for file in SdistBuilder(str(checkout)).recurse_included_files():
        target = copy / file.distribution_path
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file.path, target)
    run(copy / "quickstart", "build")
    (stamp,) = copy.glob("build*/quickstart.stamp")
    return stamp.parent


class EngineHook(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # that takes the engine from YOKE_BUILD when it runs
            return
        if sys.platform != "linux":
            sys.exit("Yoke runs only on Linux")
        self._scratch = tempfile.TemporaryDirectory(prefix="yoke-wheel-")
        source, engine = Path(self.root), Path(self._scratch.name, "engine")
        if given := os.environ.get("YOKE_BUILD"):
            build = Path(given).expanduser()
        else:
            source = Path(self._scratch.name, "source")
            build = build_engine(Path(self.root), source)
        # The compiler may be one that quickstart fetched.
        with_tools = ("bash", "-c", 'source "$0" && exec "$@"', source / "scripts/environment.sh")
        run(*with_tools, sys.executable, "-B", source / "packaging/wheel/bundle.py", build, engine)

        build_data["force_include"][str(engine)] = "yoke/_bundle"
        build_data["pure_python"] = False
        # This tag promises nothing of other machines. build-portable checks for a wider one.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
