"""End-to-end tests of `amdgpu asm`: with pipes, on a terminal, and under make and ninja."""

import os
import pty
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest
from helpers import run_amdgpu

from amdgpu_core import assemble

ASM_COMMAND = [sys.executable, "-m", "amdgpu_core", "asm", "-t", "gfx90a"]
VALID_SOURCE, INVALID_SOURCE = "s_nop 1\ns_endpgm\n", "s_nop 0\nv_add_f32 v0, v1\n"
PROGRAM = assemble(VALID_SOURCE, "gfx90a")


@pytest.fixture(autouse=True)
def create_sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.s").write_text(VALID_SOURCE)
    (tmp_path / "bad.s").write_text(INVALID_SOURCE)


def run_asm(*arguments, stdin=""):
    return run_amdgpu(*ASM_COMMAND[3:], *arguments, stdin=stdin)


def run_on_terminal(*arguments, **environment):
    """Run `amdgpu asm` on a pseudo-terminal. Return the exit status and the raw output."""
    controller, terminal = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "60", "NO_COLOR": "", **environment}
    with subprocess.Popen([*ASM_COMMAND, *arguments], stdout=terminal, stderr=terminal, env=environment) as process:
        os.close(terminal)
        output = b""
        try:
            while block := os.read(controller, 1 << 16):
                output += block
        except OSError:  # Linux reports EIO once the terminal side is closed
            pass
    os.close(controller)
    return process.returncode, output.decode()


def render_terminal(output):
    """Interpret the cursor and erase sequences in `output`, and return the visible lines."""
    lines, row = [""], 0
    for token in re.split(r"(\n|\x1b\[[?\d;]*[a-zA-Z])", output.replace("\r", "")):
        if token == "\n":
            row += 1
            lines += [""] * (row == len(lines))
        elif token == "\x1b[1A":
            row -= 1
        elif token == "\x1b[2K":
            lines[row] = ""
        elif not token.startswith("\x1b"):
            lines[row] += token
    return "\n".join(lines).rstrip("\n").splitlines()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-o", "k.o"], PROGRAM.to_object()),
        (["-o", "k.BIN"], PROGRAM.code),
        (["-o", "k.co"], PROGRAM.to_hsaco()),
        (["-f", "bin", "-o", "k.o"], PROGRAM.code),
    ],
    ids=["obj", "bin", "hsaco", "explicit"],
)
def test_format_is_inferred_from_the_suffix(arguments, expected, tmp_path):
    result = run_asm("good.s", *arguments)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert (tmp_path / arguments[-1]).read_bytes() == expected


def test_plain_assembly_is_inferred_from_its_double_suffix(tmp_path):
    assert run_asm("good.s", "-o", "good.plain.s").returncode == 0
    assert (tmp_path / "good.plain.s").read_text() == run_asm("good.s", "-f", "asm").stdout


def test_standard_input_and_output():
    assert "; encoding: [0x00,0x00,0x81,0xbf]" in run_asm(stdin=VALID_SOURCE).stdout
    assert (
        subprocess.run([*ASM_COMMAND, "-", "-o", "-"], input=VALID_SOURCE.encode(), capture_output=True).stdout
        == PROGRAM.to_hsaco()
    )
    result = run_asm(stdin=INVALID_SOURCE)
    assert (result.returncode, result.stdout) == (1, "") and result.stderr.startswith("<stdin>:2:")


@pytest.mark.parametrize("process_count", [1, 3])
def test_batch_continues_after_errors(process_count, tmp_path):
    for index in range(6):
        (tmp_path / f"k{index}.s").write_text(f"s_nop {index}")
    result = run_asm(
        "k0.s", "bad.s", "k1.s", "k2.s", "absent.s", "k3.s", "k4.s", "k5.s", "-o", "out", "-j", process_count
    )
    assert result.returncode == 1
    assert re.findall(r"^(\w+\.s)[:\d]*: error", result.stderr, re.M) == ["bad.s", "absent.s"]
    assert "\x1b" not in result.stderr and "Assembling" not in result.stderr
    actual_outputs = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert actual_outputs == {f"k{index}.hsaco": assemble(f"s_nop {index}", "gfx90a").to_hsaco() for index in range(6)}


@pytest.mark.parametrize("process_count", ["1", "2"])
def test_progress_bar_does_not_alter_diagnostics(process_count, tmp_path):
    (tmp_path / "wide.s").write_text("v_mov_b32 v[0:1], v1 ; [bold]not markup[/bold] :smile: " + "long " * 20)
    arguments = ("good.s", "bad.s", "wide.s", "-o", "out", "-j", process_count)
    exit_status, output = run_on_terminal(*arguments)
    assert exit_status == 1 and "Assembling" in output and re.search(r"\x1b\[1;31merror:", output)
    assert render_terminal(output) == run_asm(*arguments).stderr.splitlines()


def test_color_requires_a_color_terminal():
    assert "\x1b[" in run_on_terminal("bad.s")[1]
    assert "\x1b" not in run_on_terminal("bad.s", NO_COLOR="1")[1] + run_on_terminal("bad.s", TERM="dumb")[1]


def test_terminal_output_rejects_binary_and_escapes_control_characters(tmp_path):
    exit_status, output = run_on_terminal("good.s", "-o", "-")
    assert exit_status == 2 and "binary output to a terminal" in output
    (tmp_path / "escape.s").write_text('.ascii "\x1b[2J"')
    assert run_on_terminal("escape.s") == (0, '\t.ascii "\\x1b[2J"\r\n')


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["good.s", "--frobnicate"], "--frobnicate"),
        (["good.s", "-t", "gfx90"], "gfx90"),
        (["good.s", "--wave", "32"], "wave size 32"),
        (["good.s", "--code-object-version", "9"], "version 9"),
        (["good.s", "-D", "N=many"], "N=many"),
        (["good.s", "--allow", "lossy"], "lossy"),
        (["good.s", "-o", "./good.s"], "would replace an input"),
        (["good.s", "-o", "k.o", "--depfile", "./k.o"], "k.o and ./k.o are the same file"),
        (["good.s", "--depfile", "k.d"], "--depfile needs an output file"),
        (["good.s", "sub/good.s", "-o", "out"], "would both be written"),
        (["good.s", "bad.s", "-o", "good.s"], "as a directory"),
    ],
)
def test_bad_usage_exits_with_2_and_writes_nothing(arguments, message, tmp_path):
    result = run_asm(*arguments)
    assert result.returncode == 2 and message in result.stderr and "Traceback" not in result.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "good.s": VALID_SOURCE,
        "bad.s": INVALID_SOURCE,
    }


def test_output_does_not_replace_an_include_or_source(tmp_path):
    (tmp_path / "outer.s").write_text('.include "good.s"')
    assert (
        run_asm("outer.s", "-o", "good.s").returncode
        and run_asm("outer.s", "-o", "k.o", "--depfile", "good.s").returncode
    )
    (tmp_path / "sub").mkdir()
    os.symlink("../good.s", "sub/outer.hsaco")
    (tmp_path / "outer.s").write_text(VALID_SOURCE)
    assert run_asm("outer.s", "good.s", "-o", "sub").returncode == 2
    assert (tmp_path / "good.s").read_text() == VALID_SOURCE


def test_output_is_atomic(tmp_path):
    (tmp_path / "k.hsaco").write_text("earlier")
    assert run_asm("bad.s", "-o", "k.hsaco").returncode == 1
    result = subprocess.run(
        [*ASM_COMMAND, "good.s", "-o", "k.hsaco"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and result.stderr.startswith("k.hsaco: error: cannot write")
    assert (tmp_path / "k.hsaco").read_text() == "earlier" and len(os.listdir()) == 3


def test_output_to_symlink_or_device(tmp_path):
    os.symlink("real.bin", "link.bin")
    assert run_asm("good.s", "-o", "link.bin").returncode == run_asm("good.s", "-o", os.devnull).returncode == 0
    assert os.path.islink("link.bin") and (tmp_path / "real.bin").read_bytes() == PROGRAM.code


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
def test_full_or_closed_standard_output():
    with open("/dev/full", "w") as full_device:
        result = subprocess.run([*ASM_COMMAND, "good.s"], stdout=full_device, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and re.fullmatch(r"<stdout>: error: cannot write.*\n", result.stderr)
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*ASM_COMMAND, "good.s"], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, "")


def test_special_characters_in_file_names(tmp_path):
    names = ["with space.s", "-dash.s", "żółw.v2.s", os.fsdecode(b"\xff.s"), "[bold]$x#.s", "x" * 240 + ".s"]
    for name in names:
        (tmp_path / name).write_text(VALID_SOURCE)
    (tmp_path / "\x1b[2J\n.s").write_text(INVALID_SOURCE)
    result = run_asm("-g", "-o", "out", "--", *names, "\x1b[2J\n.s")
    assert result.returncode == 1 and result.stderr.startswith("\\x1b[2J\\n.s:2:")
    assert sorted(os.listdir("out")) == sorted(name.removesuffix(".s") + ".hsaco" for name in names)


@pytest.mark.parametrize(
    ("send_signal", "signal_number", "expected_status"),
    [
        (os.killpg, signal.SIGINT, 130),
        (os.kill, signal.SIGTERM, 143),
        (os.killpg, signal.SIGTERM, 143),
        (os.kill, signal.SIGKILL, -signal.SIGKILL),
    ],
)
def test_signal_terminates_batch_and_workers_silently(send_signal, signal_number, expected_status):
    os.mkfifo("fifo.s")
    command = [*ASM_COMMAND, "good.s", "fifo.s", "-o", "out", "-j", "2"]
    process = subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background job ignores it
    )
    with open("fifo.s", "w"):  # blocks until a worker opens the FIFO
        while not os.listdir("out"):
            time.sleep(0.01)
        send_signal(process.pid, signal_number)
        # The stderr pipe reaches EOF only after every worker has exited.
        assert (process.communicate(timeout=60)[1].strip(), process.returncode) == ("", expected_status)
    if signal_number != signal.SIGKILL:
        assert os.listdir("out") == []


MAKEFILE = "k.o: outer.s\n\t{command} -I 'my inc' outer.s -o k.o --depfile k.d\n-include k.d\n"
NINJA_FILE = (
    "rule a\n  command = {command} -I 'my inc' $in -o $out --depfile k.d\n  depfile = k.d\nbuild k.o: a outer.s\n"
)


@pytest.mark.parametrize(
    ("tool", "file", "rules"),
    [("make", "Makefile", MAKEFILE), ("ninja", "build.ninja", NINJA_FILE)],
    ids=["make", "ninja"],
)
def test_depfile_triggers_rebuild_when_an_include_changes(tool, file, rules, tmp_path):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")

    def run_build():
        """Return whether the build tool ran the assembler."""
        return "--depfile" in subprocess.run([tool], capture_output=True, text=True, check=True).stdout

    def write_newest_file(path, text):
        for existing_path in tmp_path.rglob("*"):  # backdate the other files: timestamps may be coarse
            os.utime(existing_path, ns=(existing_path.stat().st_mtime_ns - 10**10,) * 2)
        (tmp_path / path).write_text(text)

    (tmp_path / "my inc").mkdir()
    write_newest_file(file, rules.format(command=shlex.join(ASM_COMMAND)))
    write_newest_file("my inc/a#1 $x.inc", '.incbin "c:d.bin"')
    write_newest_file("c:d.bin", "1234")
    write_newest_file("outer.s", '.include "a#1 $x.inc"')
    assert run_build() and not run_build()
    write_newest_file("c:d.bin", "5678")
    assert run_build()
    (tmp_path / "my inc/a#1 $x.inc").unlink()
    write_newest_file("outer.s", VALID_SOURCE)
    assert run_build() and (tmp_path / "k.o").read_bytes() == PROGRAM.to_object()
