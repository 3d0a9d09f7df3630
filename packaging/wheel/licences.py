"""Copies the licences of the libraries that a wheel holds, from the packages that they came in."""

import json
import shutil
from pathlib import Path

_PATCHES = Path(__file__).parents[2] / "scripts" / "starpu-patches"


def _texts_of(record: Path) -> Path:
    return Path(json.loads(record.read_text())["extracted_package_dir"], "info", "licenses")


def _from_conda(library: Path, folder: Path) -> str | None:
    prefix = library.parents[1]
    for record in prefix.glob("conda-meta/*.json"):
        package = json.loads(record.read_text())
        if str(library.relative_to(prefix)) not in package["files"]:
            continue
        target = folder / package["name"]
        target.mkdir(exist_ok=True)
        texts = _texts_of(record)
        if texts.is_dir():
            shutil.copytree(texts, target, dirs_exist_ok=True)
        for name in package["files"]:
            if name.startswith("share/licenses/"):
                shutil.copy(prefix / name, target)
        # GCC's runtime libraries bring only their exception to the GPL. The linker brings the GPL.
        if "GCC-exception" in package["license"]:
            for linker in prefix.glob("conda-meta/ld_impl_*.json"):
                shutil.copy(_texts_of(linker) / "COPYING3", target)
        if not any(target.iterdir()):
            raise SystemExit(f"{package['name']}'s licence is no longer in {texts}")
        return f"{package['name']} {package['version']} from conda-forge, {package['license']}"
    return None


def _from_starpu(library: Path, folder: Path) -> str | None:
    text = library.parents[1] / "COPYING.LGPL"
    if not text.is_file():
        return None
    shutil.copytree(_PATCHES, folder / "starpu" / "patches")
    shutil.copy(text, folder / "starpu")
    return "StarPU 1.4 with the patches in starpu/patches, LGPL-2.1-or-later"


def collect(libraries: list[Path], folder: Path) -> None:
    """Also writes NOTICE, which has a line for each library."""
    folder.mkdir()
    notice = ""
    for library in sorted(libraries, key=lambda path: path.name):
        origin = _from_conda(library, folder)
        if not origin and library.name.startswith("libstarpu"):
            origin = _from_starpu(library, folder)
        notice += (
            f"{library.name}: {origin or 'the copy on the build machine, licence not included'}\n"
        )
    (folder / "NOTICE").write_text(notice)
