"""Helpers that several test files share."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from amdgpu_core import AssemblyError, assemble
from amdgpu_core.objects.elf.model import SHF_ALLOC, STB_LOCAL, STT_SECTION
from amdgpu_core.objects.elf.reader import read_object
from amdgpu_core.plugin import LLVM24
from amdgpu_core.registry.manager import get_registry

PROJECT_ROOT = Path(__file__).parent.parent
AMDGPU_MC = [sys.executable, "-m", "amdgpu_core", "mc"]
LLVM_MC = shutil.which("llvm-mc-22")
requires_llvm = pytest.mark.skipif(not LLVM_MC, reason="llvm-mc-22 is not installed")


def read_vector_encodings(target):
    """Return the bytes of each valid instruction in tests/vectors/*/TARGET.tsv."""
    return [
        bytes.fromhex(row[1])
        for path in sorted(PROJECT_ROOT.glob(f"tests/vectors/*/{target}.tsv"))
        for row in (line.split("\t") for line in path.read_text().splitlines() if line and line[0] != "#")
        if row[1] != "error"
    ]


def assemble_to_hex(source, target="gfx90a", **options):
    """Assemble `source` and return the bytes of .text in hex."""
    return assemble(source, target, **options).code.hex()


def collect_errors(source, target="gfx90a", **options):
    """Assert that `source` fails to assemble or link, and return the errors."""
    with pytest.raises(AssemblyError) as raised:
        assemble(source, target, **options).to_hsaco()
    return [diagnostic for diagnostic in raised.value.diagnostics if diagnostic.severity == "error"]


def get_error_text(source, target):
    """Assert that `source` fails to assemble, and return the formatted diagnostics."""
    with pytest.raises(AssemblyError) as raised:
        assemble(source, target)
    return str(raised.value)


def run_amdgpu(*arguments, stdin="", cwd=None):
    """Run the `amdgpu` command in a subprocess."""
    command = [sys.executable, "-m", "amdgpu_core", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=cwd, check=False)


def build_mc_flags(target):
    """Return llvm-mc's flags for `target`: a processor followed by features, such as `gfx1010,+wavefrontsize64`."""
    processor, _, features = target.partition(",")
    return ["-triple=amdgcn-amd-amdhsa", f"-mcpu={processor}", *([f"-mattr={features}"] if features else [])]


def assemble_with_llvm(source, target, *flags):
    command = [LLVM_MC, *build_mc_flags(target), *flags, "-filetype=obj", "-o", "-"]
    result = subprocess.run(command, input=source.encode(), capture_output=True, check=False)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout


def normalize_object(elf):
    """Return the contents of the relocatable object `elf` as a dict, independent of section and symbol order."""
    object_file = read_object(elf)
    properties = {"header": object_file.header}
    for section in object_file.sections:
        if section.flags & SHF_ALLOC and section.size:
            properties[f"section {section.name}"] = (
                section.kind,
                section.flags,
                section.alignment,
                section.size,
                section.data,
            )
            for offset, kind, symbol, addend in section.relocations:
                is_local = symbol.binding == STB_LOCAL and not isinstance(symbol.section, int)
                destination = (symbol.section.name, symbol.value + addend) if is_local else (symbol.name, addend)
                properties[f"relocation {section.name}+{offset}"] = (kind, *destination)
    for symbol in object_file.symbols:
        if symbol.name and symbol.kind != STT_SECTION and not symbol.name.startswith(".L"):
            section_name = getattr(symbol.section, "name", symbol.section)
            properties[f"symbol {symbol.name}"] = (
                section_name,
                symbol.value,
                symbol.size,
                symbol.binding,
                symbol.kind,
                symbol.visibility,
            )
    return properties


def is_known_to_llvm22(target):
    """Return whether llvm-mc 22 has the processor of `target`. It has dropped two, and LLVM 24 has added nine."""
    processor = get_registry().get_target(target.partition(",")[0])
    return processor.name not in ("gfx940", "gfx941") and not processor.has(LLVM24)


def run_mc_lines(command, target, lines):
    """Assemble `lines` in one run of `command`. Return the hex encoding, printed text and errors of each line."""
    source = "".join(f"line_{index}:\n{line}\n" for index, line in enumerate(lines))
    result = subprocess.run(
        [*command, *build_mc_flags(target), "-show-encoding"], input=source, capture_output=True, text=True, check=False
    )
    assert result.returncode in (0, 1) and "Traceback" not in result.stderr, result.stderr[-2000:]
    line_results = [["", "", ""] for _ in lines]
    pattern = r"^line_(\d+):\n\s*(.*?)\s*; encoding: \[(.*)\]"
    for index, text, encoding in re.findall(pattern, result.stdout, re.M):
        line_results[int(index)][:2] = encoding.replace("0x", "").replace(",", ""), text
    for line_number, message in re.findall(r"^<stdin>:(\d+):\d+: (error: .*(?:\n(?!<stdin>).*)*)", result.stderr, re.M):
        line_results[(int(line_number) - 1) // 2][2] += message
    return line_results
