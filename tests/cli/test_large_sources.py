"""The commands read a large input into an anonymous mapping, which must not change their results."""

import mmap
import os
import resource
import subprocess
import sys

import pytest
from helpers import PROJECT_ROOT, run_amdgpu

from amdgpu_core import assemble, disassemble, link
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.reader import read_object
from amdgpu_core.syntax.sources import read_source

PADDING_LINE_COUNT = 6000
PADDING = PADDING_LINE_COUNT * f";{'-' * 358}\n"
KERNEL_SOURCE = (PROJECT_ROOT / "examples/saxpy_gfx90a.s").read_text()
DIRECTIVE_SOURCE = """
.macro twice op, args:vararg
.rept 2
\\op \\args
.endr
.endm
.irp r, 1, 2
twice v_mov_b32 v\\r, 1.5e+3
.endr
.if 0
skipped
.endif
.ascii "a\\n"
.float 0x1p-2
"""


def test_padded_source_is_mapped(tmp_path):
    (tmp_path / "large.s").write_text(PADDING)
    assert isinstance(read_source(str(tmp_path / "large.s")), mmap.mmap)


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: text,
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.rstrip("\n"),
        lambda text: (";" * (-len(text.encode()) % mmap.PAGESIZE)) + text,
    ],
    ids=["plain", "BOM", "CRLF", "no final newline", "whole pages"],
)
@pytest.mark.parametrize("body", [KERNEL_SOURCE, DIRECTIVE_SOURCE], ids=["kernel", "language"])
def test_mapped_source_produces_the_same_object(tmp_path, transform, body):
    (tmp_path / "large.s").write_bytes(transform(PADDING + body).encode())
    result = run_amdgpu("asm", "-t", "gfx90a", "large.s", "-o", "large.o", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "large.o").read_bytes() == assemble(body, "gfx90a").to_object()


def test_mapped_source_produces_the_same_line_table_and_listing(tmp_path):
    (tmp_path / "large.s").write_text(PADDING + KERNEL_SOURCE)
    (tmp_path / "small").mkdir()
    (tmp_path / "small/large.s").write_text(PADDING_LINE_COUNT * "\n" + KERNEL_SOURCE)
    mc_arguments = ["mc", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "large.s"]
    large_listing, small_listing = (
        run_amdgpu(*mc_arguments, "-show-encoding", cwd=directory).stdout
        for directory in (tmp_path, tmp_path / "small")
    )
    assert "s_endpgm" in large_listing and large_listing == small_listing
    line_tables = []
    for directory in (tmp_path, tmp_path / "small"):
        assert run_amdgpu("asm", "-g", "large.s", "-o", "large.o", cwd=directory).returncode == 0
        sections = read_object((directory / "large.o").read_bytes()).sections
        line_tables += [
            section.data.replace(b"/small", b"")[12:] for section in sections if section.name == ".debug_line"
        ]
    assert len(line_tables) == 2 and line_tables[0] == line_tables[1]


@pytest.mark.parametrize(
    "body",
    [
        "s_nop 0\nv_mov_b32 v0\n",
        "s_branch nowhere\n",
        ".rept 2\ns_nop 0\ns_nop v0\n.endr\n",
        ".amdhsa_kernel k\n.amdhsa_next_free_vgpr 999\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel\n",
        ".amdgpu_metadata\namdhsa.version: [1, 2\n.end_amdgpu_metadata\n",
        "/* never closed\n",
    ],
)
def test_mapped_source_produces_the_same_errors(tmp_path, body):
    (tmp_path / "large.s").write_text(PADDING + body)
    mapped = run_amdgpu("asm", "-t", "gfx90a", "large.s", "-o", "large.o", cwd=tmp_path)
    piped = run_amdgpu("asm", "-t", "gfx90a", "-o", "large.o", stdin=PADDING + body, cwd=tmp_path)
    assert mapped.returncode == 1 and mapped.stderr == piped.stderr.replace("<stdin>", "large.s")


def test_batch_closes_each_file(tmp_path):
    names = [f"{index}.s" for index in range(40)]
    for name in names:
        (tmp_path / name).write_text(PADDING + KERNEL_SOURCE)
    result = subprocess.run(
        [sys.executable, "-m", "amdgpu_core", "asm", "-j", "1", *names, "-o", "."],
        cwd=tmp_path,
        capture_output=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20)),
    )
    assert (result.returncode, result.stderr) == (0, b"")


def test_truncation_after_reading_does_not_change_the_text(tmp_path):
    (tmp_path / "large.s").write_text(PADDING + KERNEL_SOURCE)
    text = read_source(str(tmp_path / "large.s"))
    os.truncate(tmp_path / "large.s", 0)
    assert text[:] == (PADDING + KERNEL_SOURCE).encode()


@pytest.mark.parametrize("padding", ["", PADDING], ids=["small", "large"])
@pytest.mark.parametrize("new_size", [10, 1 << 22], ids=["shrinks", "grows"])
def test_modification_during_reading_is_an_error(tmp_path, monkeypatch, padding, new_size):
    path = tmp_path / "k.s"
    path.write_text(padding + KERNEL_SOURCE)
    original_fstat = os.fstat

    def resize_after_fstat(descriptor):
        file_status = original_fstat(descriptor)
        os.truncate(path, new_size)
        return file_status

    monkeypatch.setattr(os, "fstat", resize_after_fstat)
    with pytest.raises(Rejected, match="was modified while it was being read"):
        read_source(str(path))


def test_large_binaries_give_the_results_of_the_api(tmp_path):
    program = assemble(f"{KERNEL_SOURCE}\n.data\n.zero {3 << 20}\n")
    (tmp_path / "large.o").write_bytes(program.to_object())
    assert run_amdgpu("link", "large.o", "-o", "large.hsaco", cwd=tmp_path).returncode == 0
    assert (tmp_path / "large.hsaco").read_bytes() == link([program])
    assert run_amdgpu("disasm", "large.hsaco", cwd=tmp_path).stdout == disassemble(link([program]))
    assert "saxpy" in run_amdgpu("info", "large.hsaco", cwd=tmp_path).stdout
    assert run_amdgpu("extract", "large.hsaco", "-o", "output", cwd=tmp_path).returncode == 0
    assert [path.read_bytes() for path in (tmp_path / "output").iterdir()] == [link([program])]
