"""No command destroys an input, replaces a stream, or prints a traceback when a standard stream fails."""

import os
import pty
import shlex
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from amdgpu_core import assemble

SOURCE = '.amdgcn_target "amdgcn-amd-amdhsa--gfx900"\ns_endpgm\n'
PROGRAM = assemble(SOURCE)
requires_procfs = pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="there is no /proc/self/fd")
requires_full_device = pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")


@pytest.fixture(autouse=True)
def create_inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("out").mkdir()
    Path("k.s").write_text(SOURCE)
    Path("k.o").write_bytes(PROGRAM.to_object())
    Path("k.hsaco").write_bytes(PROGRAM.to_hsaco())
    Path("out/k.bin").write_text("ABC\n")
    Path("bytes.txt").write_text("0x00,0x00,0x81,0xbf\n")
    Path("flags.rsp").write_text("@nested.rsp\n")
    Path("nested.rsp").write_text("-mcpu=gfx900\n")
    Path("reader.s").write_text(SOURCE + '.incbin "out/k.bin"\n.incbin "k.o"\n')
    Path("failing.s").write_text(SOURCE + '.incbin "out/k.bin"\ns_mov_b32 s0, undefined\n')
    Path("warning.s").write_text(SOURCE + '.warning "text"\n')
    os.symlink("k.s", "symlink.s")
    os.link("k.s", "hardlink.s")
    os.link("k.hsaco", "out/stdin-0-gfx900.hsaco")


def run_shell(script, **options):
    definition = f'amdgpu() {{ {shlex.quote(sys.executable)} -m amdgpu_core "$@"; }}\n'
    options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    return subprocess.run(["bash", "-c", definition + script], text=True, timeout=120, check=False, **options)


def read_files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "asm -o k.s < k.s",
        "asm /dev/stdin -o k.s < k.s",
        "asm k.s -o symlink.s",
        "asm k.s -o hardlink.s",
        "asm k.s >> k.s",
        "asm reader.s 1<> out/k.bin",
        "asm k.s -o /dev/fd/3 3<> k.s",
        "asm -o new.o --depfile k.s < k.s",
        "asm reader.s -o new.o --depfile out/k.bin",
        "asm reader.s k.s -f bin -o out -j 1",
        "asm k.s reader.s -f bin -o out -j 1",
        "asm k.s reader.s -f bin -o out -j 2",
        "asm k.s failing.s -f bin -o out -j 2",
        "link - -o k.o < k.o",
        "disasm - -o k.hsaco < k.hsaco",
        "extract - -o out < k.hsaco",
        "info k.hsaco >> k.hsaco",
        "check --json k.s >> k.s",
        "mc -o k.s < k.s",
        "mc reader.s -o k.o",
        "mc @flags.rsp k.s -o flags.rsp",
        "mc @flags.rsp k.s -o nested.rsp",
        "mc -mcpu=gfx900 -disassemble -o bytes.txt < bytes.txt",
        "cc -c - -o k.s < k.s",
        "cc -c k.s reader.s",
        "cc k.s reader.s -o out/k.bin",
        "cc @flags.rsp -c k.s -o new.o -MD -MF flags.rsp",
        "cc reader.s -o new.co -MD -MF out/k.bin",
    ],
)
def test_output_that_is_an_input_is_rejected(command):
    expected_files = read_files()
    result = run_shell(f"amdgpu {command}")
    assert result.returncode == 2 and "would replace an input" in result.stderr
    assert read_files() == expected_files


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("asm k.s -o missing/../k.s", "cannot write"),
        ("mc k.s -o k.s/", "cannot write"),
        ("disasm k.hsaco -o k.hsaco/.", "cannot write"),
        ("asm k.s -o k.o -f bin --depfile missing/k.d", "cannot write"),
        ("asm k.s -o /dev/fd/3 3< bytes.txt", "cannot write"),
        ("asm k.s -o /dev/fd/99999999999999999999", "cannot write"),
        ("asm -o k.s warning.s", "would replace the source file k.s"),
        ("cc -c -o k.s warning.s", "would replace the source file k.s"),
        ("cc -c k.s -o new.d -MD", "are the same file"),
        ("plugin new missing/../out --target gfx9999 --extends gfx900", "is not empty"),
    ],
)
def test_invalid_output_path_changes_no_file(command, message):
    expected_files = read_files()
    result = run_shell(f"amdgpu {command}")
    assert result.returncode in (1, 2) and message in result.stderr
    assert read_files() == expected_files


def test_symlink_loop_is_an_error():
    os.symlink("loop.o", "loop.o")
    assert "cannot write" in run_shell("amdgpu asm k.s -o loop.o").stderr
    assert os.path.islink("loop.o")


def test_batch_outputs_may_be_hard_links_but_not_symlinks_to_each_other():
    os.link("out/k.bin", "out/warning.bin")
    Path("warning.s").write_text(SOURCE + "s_endpgm\n")
    assert run_shell("amdgpu asm k.s warning.s -f bin -o out").returncode == 0
    assert (Path("out/k.bin").read_bytes(), Path("out/warning.bin").read_bytes()) == (PROGRAM.code, 2 * PROGRAM.code)
    os.symlink("k.o", "out/warning.o")
    assert "are the same file" in run_shell("amdgpu asm k.s warning.s -f obj -o out").stderr


def test_shared_depfile_has_a_rule_for_each_source():
    assert run_shell("amdgpu cc -w -c k.s warning.s -MD -MF all.d").returncode == 0
    assert Path("all.d").read_text() == "k.o: k.s\nwarning.o: warning.s\n"


def test_replaced_file_keeps_its_mode():
    os.chmod("k.o", 0o600)
    assert run_shell("amdgpu asm k.s -o k.o").returncode == 0
    assert stat.S_IMODE(os.stat("k.o").st_mode) == 0o600


@pytest.mark.parametrize(
    "command",
    [
        "asm k.s -f listing -o stdout_link",
        "asm k.s -f listing -o /dev/fd/3 3>&1",
        "mc k.s -o stdout_link",
        "disasm k.hsaco -o stdout_link",
    ],
)
@pytest.mark.parametrize(("redirection", "expected_start"), [(">>", "earlier\nbefore\n"), (">", "before\n")])
def test_descriptor_is_written_at_its_offset(command, redirection, expected_start):
    os.symlink("/dev/fd/1", "stdout_link")
    Path("log").write_text("earlier\n")
    assert run_shell(f"{{ echo before; amdgpu {command}; echo after; }} {redirection} log").stderr == ""
    log = Path("log").read_text()
    assert log.startswith(expected_start) and "s_endpgm" in log and log.endswith("\nafter\n")
    assert os.path.islink("stdout_link")


@requires_procfs
def test_descriptor_of_another_process_is_appended_to():
    with open("log", "wb", buffering=0) as log:
        log.write(b"earlier")
        assert run_shell(f"amdgpu asm k.s -f bin -o /proc/{os.getpid()}/fd/{log.fileno()}").returncode == 0
    assert Path("log").read_bytes() == b"earlier" + PROGRAM.code


def test_fifo_is_written_through_a_symlink():
    os.mkfifo("fifo")
    os.symlink("fifo", "fifo.bin")
    assert run_shell("cat fifo > copy & amdgpu asm k.s -o fifo.bin; wait").stderr == ""
    assert Path("copy").read_bytes() == PROGRAM.code and Path("fifo").is_fifo()


def test_binary_output_to_a_terminal_path_is_rejected():
    controller, terminal = pty.openpty()
    result = run_shell(f"amdgpu asm k.s -o {os.ttyname(terminal)}")
    os.close(terminal)
    os.close(controller)
    assert result.returncode == 2 and "binary output to a terminal" in result.stderr


@pytest.mark.parametrize("redirection", [">&-", pytest.param("> /dev/full", marks=requires_full_device)])
@pytest.mark.parametrize(
    "command",
    ["asm k.s", "mc k.s", "cc --version", "disasm k.hsaco", "info k.hsaco", "check --json k.s", "--version", "--help"],
)
def test_unwritable_standard_output_is_an_error(command, redirection):
    result = run_shell(f"amdgpu {command} {redirection}")
    assert result.returncode == 1 and ": error: " in result.stderr and len(result.stderr.splitlines()) == 1


@pytest.mark.parametrize("redirection", ["2>&-", pytest.param("2> /dev/full", marks=requires_full_device)])
@pytest.mark.parametrize(
    ("arguments", "expected_status"), [("k.s", 0), ("warning.s", 1), ("failing.s", 1), ("k.s -t gfx0", 2)]
)
def test_unwritable_standard_error_fails_only_with_diagnostics(arguments, expected_status, redirection):
    result = run_shell(f"amdgpu asm {arguments} -o new.hsaco {redirection}")
    assert (result.returncode, result.stdout) == (expected_status, "")


def test_closed_standard_input_is_an_error():
    result = run_shell("amdgpu asm -t gfx900 <&-")
    assert result.returncode == 1 and "standard input: it is closed" in result.stderr


def test_batch_needs_no_standard_stream():
    assert run_shell("amdgpu asm k.s symlink.s -f bin -o out -j 2 <&- >&- 2>&-").returncode == 0
    assert Path("out/k.bin").read_bytes() == Path("out/symlink.bin").read_bytes() == PROGRAM.code
