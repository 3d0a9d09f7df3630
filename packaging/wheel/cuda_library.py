"""Builds libyoke_cuda, which takes the place of CUDA's libraries: see cuda_loader.c."""

import subprocess
import tempfile
from pathlib import Path

from build_folder import dynamic_symbols, make_variable

SONAME = "libyoke_cuda.so.0"

# Each comes after those that it needs.
_LIBRARIES = ["libcudart", "libcublasLt", "libcublas", "libcusparse", "libcusolver"]


def replaces(soname: str) -> bool:
    return soname.partition(".so")[0] in _LIBRARIES


def imported_functions(libraries: dict[str, Path], users: list[Path]) -> dict[str, list[str]]:
    """What the users call in each of CUDA's libraries, in the order in which those must load."""
    imports = set().union(*(dynamic_symbols(user, defined=False) for user in users))
    order = sorted(libraries, key=lambda soname: _LIBRARIES.index(soname.partition(".so")[0]))
    return {
        name: sorted(imports & dynamic_symbols(libraries[name], defined=True)) for name in order
    }


def compile_into(folder: Path, build: Path, functions: dict[str, list[str]], prefix: str) -> Path:
    rows, versions = "", ""
    for soname, names in functions.items():
        rows += "".join(f"forward {prefix}{name}, {name}, {soname}\n" for name in names)
        # NVIDIA's libraries name the version of their symbols after themselves.
        versions += f"{soname} {{ {''.join(f'{prefix}{name}; ' for name in names)}}};\n"
    versions += "YOKE_CUDA { local: *; };\n"
    sources = [Path(__file__).parent / name for name in ("cuda_loader.c", "cuda_jumps.S")]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "cuda_functions.inc").write_text(rows)
        Path(scratch, "exports.map").write_text(versions)
        flags = (
            f"-O2 -Wall -Wextra -D_GNU_SOURCE -shared -fPIC -Wl,-soname,{SONAME},-z,now,-z,nodelete"
        )
        subprocess.run(
            [*make_variable(build, "CC"), *flags.split(), "-I.", "-Wl,--version-script=exports.map"]
            + [*map(str, sources), "-ldl", "-o", str(folder / SONAME)],
            cwd=scratch,
            check=True,
        )
    return folder / SONAME


def run_path(build: Path) -> list[str]:
    """Where it looks last, for a program that was not started through Python."""
    toolkits = [*make_variable(build, "CUDA_LIBDIR"), "/usr/local/cuda/lib64"]
    return ["$ORIGIN/../../nvidia/cu13/lib", *dict.fromkeys(toolkits)]
