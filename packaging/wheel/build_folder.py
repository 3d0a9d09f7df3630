"""Reads a build folder: its Makefile's variables, and what its binaries need and define."""

import re
import shlex
import subprocess
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection


def output_of(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def make_variable(build: Path, name: str) -> list[str]:
    """Its words, as configure set them."""
    line = re.search(rf"^{name} = ?(.*)$", (build / "Makefile").read_text(), re.MULTILINE)
    return shlex.split(line[1]) if line else []


def needed_by(binary: Path) -> list[str]:
    return output_of("patchelf", "--print-needed", binary).split()


def libraries_loaded_with(binary: Path) -> dict[str, Path]:
    """By soname. Those that the loader does not find are left out."""
    lines = re.findall(r"^\t(\S+) => (/.*) \(0x", output_of("ldd", binary), re.MULTILINE)
    return {soname: Path(path).resolve() for soname, path in lines}


def dynamic_symbols(binary: Path, *, defined: bool) -> set[str]:
    """The names that it defines, or else those that it imports."""
    with binary.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        assert isinstance(table, SymbolTableSection)
        return {
            symbol.name
            for symbol in table.iter_symbols()
            if symbol.name
            and symbol["st_shndx"] != "SHN_ABS"  # the name of a version
            and (symbol["st_shndx"] != "SHN_UNDEF") == defined
        }
