"""Makes a folder that holds a built Yoke, and runs wherever it is moved: bundle.py BUILD FOLDER

The libraries that come along get new file names, and a prefix on their symbols. auditwheel renames
only the files, so a program's own hwloc or StarPU would still capture some of the engine's calls.
"""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cuda_library
import licences
from build_folder import (
    dynamic_symbols,
    libraries_loaded_with,
    make_variable,
    needed_by,
    output_of,
)

PRODUCTS = ["libyoke.so.0", "libyoke_blas.so.0", "libyoke_blas64.so.0", "yoke", "yoke-measure"]
PREFIX = "yoke_own_"  # src/runtime/base/relocations.c knows it

# A process must have only one of each: the C library's parts, the unwinder, and drivers' loaders.
SHARED = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|OpenCL|cuda|nvidia-ml)\.so")
SYSTEM_FOLDERS = re.compile(r"(/usr)?/lib(64)?/")


def dependencies_of(binaries: list[Path]) -> tuple[dict[str, Path], dict[str, Path]]:
    """Returns the libraries to bundle and those of CUDA, each by soname."""
    found: dict[str, Path] = {}
    for binary in reversed(binaries):
        found |= libraries_loaded_with(binary)
    bundled: dict[str, Path] = {}
    cuda: dict[str, Path] = {}
    pending = list(binaries)
    while pending:
        for soname in needed_by(user := pending.pop()):
            if soname in [*bundled, *PRODUCTS] or SHARED.match(soname) or soname.startswith("ld-"):
                continue
            if soname not in found:
                sys.exit(f"{user} needs {soname}, which the loader does not find")
            if cuda_library.replaces(soname):
                cuda[soname] = found[soname]
            elif not SYSTEM_FOLDERS.match(str(found[soname])):
                bundled[soname] = found[soname]
                pending.append(found[soname])
    return bundled, cuda


def trace_converter(build: Path) -> dict[str, Path]:
    """StarPU's tool for yoke trace, if it has one."""
    tool = Path(*make_variable(build, "STARPU_BINDIR"), "starpu_fxt_tool")
    return {"yoke-fxt-tool": tool} if make_variable(build, "FXT_LIBS") and tool.is_file() else {}


def patch(binary: Path, sonames: dict[str, str], symbols: set[str]) -> None:
    needed = needed_by(binary)
    if not any(soname in sonames or soname in PRODUCTS for soname in needed):
        output_of("patchelf", "--remove-rpath", binary)
    else:  # this kind of run path comes before LD_LIBRARY_PATH, which may lead to another Yoke
        output_of("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", binary)
    for soname in needed:
        if soname in sonames:
            output_of("patchelf", "--replace-needed", soname, sonames[soname], binary)
    own = dynamic_symbols(binary, defined=True) | dynamic_symbols(binary, defined=False)
    # StarPU is linked as C++, and has none. The system's library may be too old for later imports.
    if not any(name.startswith(("_Z", "__gxx")) for name in own):
        output_of("patchelf", "--remove-needed", "libstdc++.so.6", binary)
    if renamed := sorted(own & symbols):
        with tempfile.NamedTemporaryFile("w") as names:
            names.writelines(f"{name} {PREFIX}{name}\n" for name in renamed)
            names.flush()
            output_of("patchelf", "--rename-dynamic-symbols", names.name, binary)


def verify(binary: Path) -> None:
    report = subprocess.run(["ldd", "-r", binary], capture_output=True, text=True, check=True)
    if faults := re.findall(r".*(?:not found|undefined symbol).*", report.stdout + report.stderr):
        sys.exit("\n".join([f"{binary.name} would not load:", *faults]))


def bundle(build: Path, folder: Path) -> None:
    sources = {name: build / ".libs" / name for name in PRODUCTS}
    for source in sources.values():
        if not source.is_file():
            sys.exit(f"{source} is missing: Yoke has not been built in {build}")
    sources |= trace_converter(build)
    bundled, cuda = dependencies_of(list(sources.values()))
    # The engine tells its libraries by the start of their names.
    sonames = {soname: soname.replace(".so", "-yoke.so", 1) for soname in bundled}
    sources |= {sonames[soname]: path for soname, path in bundled.items()}
    symbols = set().union(*(dynamic_symbols(path, defined=True) for path in bundled.values()))

    folder.mkdir(parents=True)
    if cuda:
        functions = cuda_library.imported_functions(cuda, list(sources.values()))
        library = cuda_library.compile_into(folder, build, functions, PREFIX)
        output_of("patchelf", "--set-rpath", ":".join(cuda_library.run_path(build)), library)
        symbols = symbols.union(*functions.values())
    for name, source in sources.items():
        shutil.copyfile(source, folder / name)
        (folder / name).chmod(0o755)
        output_of(*make_variable(build, "STRIP"), "--strip-unneeded", folder / name)
        if name in sonames.values():
            output_of("patchelf", "--set-soname", name, folder / name)
        patch(folder / name, sonames | dict.fromkeys(cuda, cuda_library.SONAME), symbols)
    for binary in folder.iterdir():
        verify(binary)

    openblas = Path(make_variable(build, "OPENBLAS_PRIVATE_LIBS")[0].removeprefix("-L"))
    licences.collect(
        [*bundled.values(), (openblas / "libopenblas.a").resolve()], folder / "licences"
    )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit("usage: bundle.py BUILD FOLDER")
    bundle(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
