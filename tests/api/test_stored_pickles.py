"""The files in pickles/ were written by version 0.1.0, and must keep loading. Never regenerate them."""

import pickle
from pathlib import Path

import pytest

from amdgpu_core import AssemblyError, Diagnostic, Finding, Program, assemble, link

PROGRAM_SOURCE = "s1 = 5\nv_mov_b32 v0, s1\ns_add_u32 s0, s0, table@rel32@lo\n.rodata\ntable: .long 1"
DIAGNOSTIC_TEXT = """\
k.s:2:1: error: unknown instruction or macro v_ad_f32 [mnemonic]
    v_ad_f32 v0, v1, v2
    ^~~~~~~~
  hint: did you mean v_mad_f32 or v_add_f32 or v_madmk_f32?
  k.s:4:1: in macro copy"""


def load_pickle(name):
    return pickle.loads((Path(__file__).parent / "pickles" / f"{name}.pickle").read_bytes())


def test_program_loads_and_links():
    program = load_pickle("program")
    expected = assemble(PROGRAM_SOURCE, "gfx90a", name="k.s")
    assert isinstance(program, Program)
    assert (program.name, program.target, program.includes) == ("k.s", "gfx90a", ())
    assert [(warning.code, str(warning.location)) for warning in program.diagnostics] == [("hidden-symbol", "k.s:2:15")]
    assert program.code == expected.code
    assert program.to_hsaco() == expected.to_hsaco()


def test_program_keeps_its_undefined_symbols():
    program = load_pickle("undefined_symbol_program")
    with pytest.raises(AssemblyError, match=r"k\.s:1:\d+: error: .*external"):
        program.to_hsaco()
    assert link([program, assemble(".globl external\nexternal: s_endpgm", "gfx90a")]).startswith(b"\x7fELF")


def test_diagnostic_loads_and_formats():
    diagnostic = load_pickle("diagnostic")
    assert isinstance(diagnostic, Diagnostic)
    assert str(diagnostic) == DIAGNOSTIC_TEXT


def test_assembly_error_loads_and_formats():
    error = load_pickle("assembly_error")
    assert isinstance(error, AssemblyError)
    assert error.diagnostics == (load_pickle("diagnostic"),)
    assert str(error) == DIAGNOSTIC_TEXT


def test_finding_loads_and_formats():
    finding = load_pickle("finding")
    assert isinstance(finding, Finding)
    assert (finding.code, finding.remedy, finding.instances) == ("wait-counter", ("s_waitcnt lgkmcnt(0)",), 1)
    assert (finding.effect.instruction, finding.effect.offset) == ("v_mov_b32_e32 v0, s0", 8)
    assert finding.as_json()["cause"]["line"] == 1
    assert str(finding).startswith("k.s:2:1: error: v_mov_b32 reads s0")
