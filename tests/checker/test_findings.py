"""The locations and waivers of findings, and the commands that print them."""

import json
import pickle

import pytest
from checker.helpers import check_program
from doc_examples import run_examples
from helpers import run_amdgpu

from amdgpu_core import AssemblyError, assemble, check

LOAD, USE = "ds_read_b32 v0, v8", "v_mov_b32 v3, v0"
MISSING_WAIT = f"{LOAD}\n{USE}\n"
KERNEL_CODES = ["uninitialized", "kernel-lds", "kernel-metadata", "kernel-padding"]
MACRO = f".macro use / {USE} / .endm"


def build_kernel(name, body, wave32=1):
    return f""".text\n.globl {name}\n.p2align 8\n.type {name},@function\n{name}:\n{body}\ns_endpgm\n.rodata\n.p2align 6
.amdhsa_kernel {name}\n.amdhsa_next_free_vgpr 16\n.amdhsa_next_free_sgpr 16\n.amdhsa_wavefront_size32 {wave32}
.end_amdhsa_kernel\n"""


def test_a_finding_shows_both_instructions_and_the_fix():
    (finding,) = check(MISSING_WAIT, "gfx900", name="a.s")
    assert str(finding).splitlines() == [
        "a.s:2:1: error: v_mov_b32 reads v0 before ds_read_b32 has written it [wait-counter]",
        f"    {USE}",
        "    ^~~~~~~~~~~~~~~~",
        "  hint: put `s_waitcnt lgkmcnt(0)` before it",
        f"  a.s:1:1: the cause is {LOAD}",
    ]
    assert pickle.loads(pickle.dumps(finding)) == finding


def test_a_line_in_a_macro_has_one_finding_that_fixes_every_expansion():
    (finding,) = check_program(f"{MACRO} / {LOAD} / ds_read_b32 v1, v8 / use / {LOAD} / use", "gfx900")
    assert (finding.effect.location.line, finding.remedy, finding.instances) == (2, ("s_waitcnt lgkmcnt(0)",), 2)
    assert [(note.location.line, note.message) for note in finding.effect.chain] == [(8, "in macro use")]


@pytest.mark.parametrize(
    ("program", "count"),
    [
        (f"{LOAD} / {USE} ; amdgpu: allow", 0),
        (f"{LOAD} / {USE} // the value is unused, so AMDGPU:Allow(setreg, wait-counter)", 0),
        (f"{LOAD} /* amdgpu: allow */ / {USE}", 0),
        (f"{MACRO} / {LOAD} / use ; amdgpu: allow", 0),
        (f".macro use r / v_mov_b32 v3, \\r ; amdgpu: allow / .endm / {LOAD} / use v0", 0),
        (f"{LOAD} / {USE} ; amdgpu: allow(setreg)", 1),
        (f"{LOAD} / {USE} ; amdgpu: allow(setreg", 1),
        (f"{LOAD} / ; amdgpu: allow / {USE}", 1),
        (f"{MACRO} / {LOAD} / use ; amdgpu: allow / {LOAD} / use", 1),
        (f"ds_read_b32 v1, v8 / {LOAD} / {USE} ; amdgpu: allow / v_mov_b32 v3, v1", 1),
        (f"{LOAD} / {USE} ; amdgpu: allow / v_mov_b32 v4, v0", 0),
    ],
)
def test_waivers(program, count):
    assert len(check_program(program, "gfx900")) == count


def test_allow_suppresses_a_code():
    assert check(MISSING_WAIT, "gfx900", allow=["wait-counter"]) == []


@pytest.mark.parametrize("writer", ["to_hsaco", "to_object"])
def test_a_code_object_is_reported_by_kernel_and_offset(writer):
    program = assemble(build_kernel("first", "s_nop 0") + build_kernel("second", MISSING_WAIT), "gfx1030")
    (finding,) = check(getattr(program, writer)(), name="a.hsaco", allow=KERNEL_CODES)
    assert (finding.effect.function, finding.effect.offset, finding.cause.offset) == ("second", 8, 0)
    assert str(finding).startswith("a.hsaco:second+0x8: error: ")


def test_each_kernel_has_its_own_wave_size():
    body = "s_load_dword vcc_hi, s[0:1], 0\ns_cbranch_vccz 0"
    source = build_kernel("narrow", body) + build_kernel("wide", body, wave32=0)
    for content in (source, assemble(source, "gfx1030").to_hsaco()):
        assert [finding.effect.function for finding in check(content, "gfx1030", allow=KERNEL_CODES)] == ["wide"]


def test_data_in_a_source_is_not_decoded():
    data = ", ".join(map(str, assemble(MISSING_WAIT, "gfx900").code))
    assert check(f"s_endpgm\n.byte {data}", "gfx900") == []


@pytest.mark.parametrize("content", ["v_bogus", b"\x7fELF", ""])
def test_bad_input_is_an_error(content):
    with pytest.raises(AssemblyError):
        check(content, "gfx900" if content else "gfx1")


def test_an_empty_source_has_no_findings():
    assert check("", "gfx900") == []


def test_json_has_findings_and_errors(tmp_path):
    (tmp_path / "a.s").write_text(MISSING_WAIT)
    result = run_amdgpu("check", "--json", "-t", "gfx900", "a.s", "missing.s", cwd=tmp_path)
    finding, error = json.loads(result.stdout)
    assert (result.returncode, result.stderr) == (1, "")
    assert (finding["line"], finding["cause"]["line"], finding["remedy"]) == (2, 1, ["s_waitcnt lgkmcnt(0)"])
    assert (finding["column"], finding["end_column"], error["end_column"]) == (1, 1 + len(USE), None)
    assert (error["file"], error["line"], error["code"]) == ("missing.s", None, "file")


def test_asm_check_writes_only_clean_code(tmp_path):
    for source, status in ((MISSING_WAIT, 1), (LOAD, 0)):
        result = run_amdgpu("asm", "--check", "-t", "gfx900", "-o", "a.o", stdin=source, cwd=tmp_path)
        assert (result.returncode, (tmp_path / "a.o").exists()) == (status, not status)


def test_the_examples_in_the_docs(tmp_path):
    assert run_examples("check.md", tmp_path)
