"""`.S` sources and line markers."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import collect_errors, run_amdgpu

from amdgpu_core import assemble
from amdgpu_core.cli.compat.cc import run_cc
from amdgpu_core.cli.console import UsageError
from amdgpu_core.cli.predefined_macros import build_predefined_macros
from amdgpu_core.objects.elf.reader import read_elf
from amdgpu_core.registry.manager import get_registry

CLANG, DWARFDUMP = shutil.which("clang-22"), shutil.which("llvm-dwarfdump-22")


@pytest.fixture(autouse=True)
def create_sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CPP", raising=False)
    Path("include dir").mkdir()
    Path("include dir/count.h").write_text("#define COUNT (BASE + 1)\n")
    Path("k.S").write_bytes(
        b"\xef\xbb\xbf#include <count.h>\r\n#if __gfx90a__ && !defined(__linux__)\r\ns_nop COUNT ; it's\r\n#endif"
    )


def read_code(path):
    return read_elf(Path(path).read_bytes()).contents.sections[0].data


def test_macros_includes_and_depfile():
    assert run_cc(["-mcpu=gfx90a", "-DBASE=2", "-isystem", "include dir", "-MD", "-c", "k.S"]) == 0
    assert read_code("k.o") == assemble("s_nop 3", "gfx90a").code
    assert Path("k.d").read_text().startswith("k.o: k.S include\\ dir/count.h\n")
    assert run_cc(["-mcpu=gfx90a", "-Iinclude dir", "-M", "k.S", "-o", "rule"]) == 0
    assert Path("rule").read_text() == Path("k.d").read_text()
    with pytest.raises(UsageError, match="replace an input"):
        run_cc(["-Iinclude dir", "-E", "k.S", "-o", "include dir/count.h"])


@pytest.mark.parametrize("prefix", [[], ["server", "--", "amdgpu"]])
def test_asm_defines_are_macros(prefix, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    arguments = [*prefix, "asm", "-t", "gfx90a", "-I", "include dir", "k.S", "-o", "k.bin"]
    assert run_amdgpu(*arguments, "-D", "BASE=4").returncode == 0
    assert Path("k.bin").read_bytes() == assemble("s_nop 5", "gfx90a").code
    Path("k.S").write_text("s_nop 0\n#ifdef STOP\n#error stopped\n#endif\n")
    result = run_amdgpu(*arguments, "-D", "STOP")
    assert result.returncode == 1 and result.stderr.startswith("k.S:3:2: error: #error stopped [preprocessor]")


def test_check_preprocesses():
    Path("k.S").write_text(
        "global_load_dword v0, v[0:1], off\n#ifdef WAIT\ns_waitcnt 0\n#endif\nv_mov_b32 v1, v0\ns_endpgm\n"
    )
    assert run_amdgpu("check", "-t", "gfx90a", "k.S").stderr.startswith("k.S:5:1: error")
    assert run_amdgpu("check", "-t", "gfx90a", "k.S", "-D", "WAIT").returncode == 0


def test_standard_input_and_forced_include():
    flags = ["-mcpu=gfx90a", "-x", "assembler-with-cpp", "-include", "include dir/count.h", "-Wp,-DBASE=6"]
    assert run_amdgpu("cc", *flags, "-c", "-", "-o", "k.o", stdin="s_nop COUNT").returncode == 0
    assert read_code("k.o") == assemble("s_nop 7", "gfx90a").code


def test_missing_preprocessor_is_an_error_only_if_needed(monkeypatch, capsys):
    monkeypatch.setenv("CPP", "./absent")
    Path("plain.S").write_text("# a comment\ns_nop 0\n")
    assert run_cc(["-mcpu=gfx90a", "-DN=1", "-c", "plain.S", "k.S"]) == 1
    assert capsys.readouterr().err.startswith("k.S: error: this source needs a C preprocessor, but ./absent cannot")
    assert [path.name for path in Path().glob("*.o")] == ["plain.o"]


def test_macro_for_plain_source_warns(capsys):
    assert run_cc(["-mcpu=gfx90a", "-DN=2", "-w", "-x", "assembler", "/dev/null"]) == 0
    assert run_cc(["-mcpu=gfx90a", "-DN=2", "-x", "assembler", "/dev/null"]) == 0
    assert capsys.readouterr().err.count("-D has no effect") == 1


def test_errors_are_located_in_the_original_files(capsys):
    Path("macros.h").write_text(".macro pause count\n" + "\n" * 20 + "s_nopp \\count\n.endm\n")
    Path("k.S").write_text('#include "macros.h"\n/*\n*/\npause 1\n')
    assert run_cc(["-mcpu=gfx90a", "-c", "k.S"]) == 1
    stderr = capsys.readouterr().err
    assert stderr.startswith("macros.h:22:1: error") and "k.S:4:1: in macro pause" in stderr


def test_line_markers():
    source = 'bad\n# 15 "a\\\\b.S" 2\n\nbad\n# 3 comment\ns_nop 0 ; # 1 "other"\nbad\n'
    assert [error.location[:2] for error in collect_errors(source)] == [("<source>", 1), ("a\\b.S", 16), ("a\\b.S", 19)]


@pytest.mark.skipif(not DWARFDUMP, reason="llvm-dwarfdump-22 is not installed")
def test_dwarf_follows_line_markers():
    Path("k.o").write_bytes(assemble('# 70 "original.S"\ns_endpgm', "gfx90a", debug=True).to_object())
    table = subprocess.check_output([DWARFDUMP, "--debug-line", "k.o"], text=True)
    assert "original.S" in table and "0x0000000000000000     70" in table


@pytest.mark.skipif(not CLANG, reason="clang-22 is not installed")
@pytest.mark.parametrize("target_id", ["gfx600", "gfx90a:sramecc-:xnack+", "gfx10-3-generic", "gfx1100", "gfx1250"])
def test_predefined_macros_match_clang(target_id):
    command = [CLANG, "--target=amdgcn-amd-amdhsa", f"-mcpu={target_id}", "-xassembler-with-cpp", "-E", "-dM", "-"]
    lines = subprocess.check_output(command, input="", text=True).splitlines()
    expected = dict(line.split(" ", 2)[1:] for line in lines)
    actual = build_predefined_macros(get_registry().get_target(target_id))
    assert actual == {name: expected.get(name) for name in actual}
    assert [name for name in expected if re.search("(?i)amd|gfx", name) and name not in actual] == []
