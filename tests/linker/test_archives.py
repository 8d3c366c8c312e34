"""Static archives as linker inputs."""

import shutil
import subprocess
from pathlib import Path

import pytest

from amdgpu_core import AssemblyError, assemble, link
from amdgpu_core.cli.compat.cc import run_cc
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.reader import read_elf

AR = shutil.which("llvm-ar-22")
pytestmark = pytest.mark.skipif(not AR, reason="llvm-ar-22 is not installed")
SOURCES = {
    "main": ".globl main\n.weak optional\nmain: .quad first, optional",
    "second_with_a_long_name": ".globl second\nsecond: .quad main",
    "first": ".globl first\nfirst: .quad second",
    "optional": ".globl optional\noptional: .quad 0",
    "duplicate": ".globl first, duplicate\nfirst:\nduplicate: .quad 0",
}
MEMBERS = ["second_with_a_long_name.o", "notes.txt", "first.o", "optional.o"]


@pytest.fixture(autouse=True)
def create_objects(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("odd")
    for name, source in SOURCES.items():
        Path(f"{name}.o").write_bytes(assemble(source, "gfx90a").to_object())


def create_archive(*arguments):
    subprocess.run([AR, "rc", "libk.a", *arguments], check=True)
    return Path("libk.a").read_bytes()


def list_symbols(code_object):
    return {symbol.name for symbol in read_elf(code_object).contents.symbols if symbol.name}


@pytest.mark.parametrize("archive_format", ["gnu", "bsd"])
def test_only_referenced_members_are_linked(archive_format):
    archive = create_archive(f"--format={archive_format}", *MEMBERS, "duplicate.o")
    assert list_symbols(link([archive, Path("main.o").read_bytes()])) == {"main", "first", "second"}


@pytest.mark.parametrize(
    ("flags", "extra_symbols"),
    [
        ("main.o -lk -L absent -L .", set()),
        ("-L. -l:libk.a main.o -u optional", {"optional"}),
        ("main.o -Wl,--whole-archive libk.a -Wl,--no-whole-archive libk.a", {"optional"}),
    ],
)
def test_library_flags(flags, extra_symbols):
    create_archive(*MEMBERS)
    assert run_cc(flags.split()) == 0
    assert list_symbols(Path("a.out").read_bytes()) == {"main", "first", "second"} | extra_symbols


def test_errors():
    archive = create_archive(*MEMBERS)
    with pytest.raises(AssemblyError, match="--whole-archive"):
        link([archive])
    with pytest.raises(AssemblyError, match=r"libk\.a\(second_with_a_long_name\.o\).*main"):
        link({"k.o": assemble(".quad second", "gfx90a"), "libk.a": archive})
    for size in (20, len(archive) - 10):
        with pytest.raises(AssemblyError, match="truncated"):
            link([archive[:size]])
    with pytest.raises(AssemblyError, match="thin archive"):
        link([b"!<thin>\n"])
    with pytest.raises(Rejected, match=r"cannot find libabsent\.a"):
        run_cc(["main.o", "-L.", "-labsent"])
