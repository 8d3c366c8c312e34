"""`amdgpu check --fix` and `--diff` on files."""

import shutil
import subprocess
import sys

import pytest
from helpers import run_amdgpu

BROKEN = "global_load_dword v1, v[8:9], off\r\nv_mov_b32 v5, v1"
FIXED = "global_load_dword v1, v[8:9], off\r\ns_waitcnt vmcnt(0)\r\nv_mov_b32 v5, v1"


def run_check(directory, *arguments, **options):
    return run_amdgpu("check", "-t", "gfx90a", *arguments, cwd=directory, **options)


def test_fix_writes_through_links_and_includes(tmp_path):
    (tmp_path / "body.inc").write_bytes(BROKEN.encode())
    (tmp_path / "real.s").write_bytes(f'{BROKEN}\r\n.include "body.inc"'.encode())
    (tmp_path / "real.s").chmod(0o640)
    (tmp_path / "link.s").symlink_to("real.s")
    result = run_check(tmp_path, "--fix", "link.s")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert (tmp_path / "link.s").is_symlink()
    assert (tmp_path / "real.s").stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "real.s").read_bytes() == f'{FIXED}\r\n.include "body.inc"'.encode()
    assert (tmp_path / "body.inc").read_bytes() == FIXED.encode()


def test_read_only_include_leaves_every_file_unchanged(tmp_path):
    contents = {"body.inc": BROKEN.encode(), "k.s": f'{BROKEN}\r\n.include "body.inc"'.encode()}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "body.inc").chmod(0o444)
    result = run_check(tmp_path, "--fix", "k.s")
    assert (result.returncode, "body.inc is read-only" in result.stderr) == (1, True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == contents


def test_diff_changes_nothing(tmp_path):
    (tmp_path / "k.s").write_bytes(BROKEN.encode())
    result = run_check(tmp_path, "--diff", "k.s")
    assert result.returncode == 1
    assert result.stdout.endswith("+s_waitcnt vmcnt(0)\n v_mov_b32 v5, v1\n\\ No newline at end of file\n")
    assert (tmp_path / "k.s").read_bytes() == BROKEN.encode()


def test_standard_input_is_fixed_to_standard_output(tmp_path):
    result = run_check(tmp_path, "--fix", "-", stdin=BROKEN.replace("\r", ""))
    assert (result.returncode, result.stdout) == (0, FIXED.replace("\r", ""))


@pytest.mark.parametrize(
    ("name", "content", "options", "exit_status", "message"),
    [
        ("k.S", f"#define N 1\n{BROKEN}", ["--fix"], 1, "C preprocessor"),
        ("k.o", "\x7fELF", ["--fix"], 1, "only a source"),
        ("k.s", f"s_cbranch_scc1 3\n{BROKEN}\ns_endpgm", ["--fix"], 1, "cannot be inserted"),
        ("k.s", BROKEN, ["--insert-delays"], 2, "needs --fix"),
        ("k.s", BROKEN, ["--fix", "--kernel", "k"], 2, "whole sources"),
    ],
)
def test_rejected_fix_leaves_the_file_unchanged(tmp_path, name, content, options, exit_status, message):
    (tmp_path / name).write_bytes(content.encode())
    result = run_check(tmp_path, *options, name)
    assert (result.returncode, message in result.stderr) == (exit_status, True)
    assert (tmp_path / name).read_bytes() == content.encode()


@pytest.mark.skipif(not shutil.which("patch"), reason="patch is not installed")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_diffs_of_a_shared_include_apply_as_a_patch(tmp_path, newline):
    include = tmp_path / "shared code.inc"
    include.write_text("s_nop 0\nv_mov_b32 v2, v0\n", newline=newline)
    loads = {"a.s": "global_load_dword v0, v[4:5], off", "b.s": "ds_read_b32 v0, v1", "c.s": "ds_read_b32 v0, v1"}
    for name, load in loads.items():
        (tmp_path / name).write_text(f'{load}\n.include "{include.name}"\n')
    command = [sys.executable, "-m", "amdgpu_core", "check", "-t", "gfx90a", "--diff", *loads]
    diff = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE).stdout
    subprocess.run(["patch", "--binary", "--batch", "--fuzz=0", "-p0"], cwd=tmp_path, input=diff, check=True)
    expected = "s_nop 0\ns_waitcnt vmcnt(0) lgkmcnt(0)\nv_mov_b32 v2, v0\n"
    assert include.read_bytes() == expected.replace("\n", newline).encode()
