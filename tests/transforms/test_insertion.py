"""Insertion during assembly. In a program, ` / ` is a line break, and `+` marks a line that must be inserted."""

import pytest
from helpers import collect_errors

from amdgpu_core import assemble, check

LOAD1, LOAD2 = "global_load_dword v1, v[8:9], off", "global_load_dword v2, v[8:9], off"
LOAD11, USE1 = "global_load_b32 v1, v[8:9], off", "v_mov_b32 v5, v1"


def assert_same_code(source, expected, target, **options):
    program = assemble(source.replace(" / ", "\n"), target, **options)
    assert program.code.hex(" ", 4) == assemble(expected.replace(" / ", "\n"), target).code.hex(" ", 4)
    assert (program.diagnostics, check(program)) == ((), [])


@pytest.mark.parametrize(
    ("target", "program"),
    [
        ("gfx600", "s_load_dword s4, s[0:1], 0 / +s_waitcnt lgkmcnt(0) / s_mov_b32 s5, s4"),
        ("gfx90a", f"{LOAD1} / s_waitcnt vmcnt(1) / +s_waitcnt vmcnt(0) / {USE1} / s_waitcnt vmcnt(0)"),
        ("gfx90a", f"{LOAD1} / v_readfirstlane_b32 s0, v0 / +s_waitcnt vmcnt(0) / +s_nop 3 / "
         "buffer_store_dword v1, off, s[0:3], 0"),
        ("gfx90a", f"loop: / +s_waitcnt vmcnt(0) / {USE1} / {LOAD1} / s_cbranch_scc1 loop / s_endpgm ; comment"),
        ("gfx90a", f"{LOAD1} / +s_waitcnt vmcnt(0) / .long 0x7e0a0301"),
        ("gfx90a", f"{LOAD1} / +s_waitcnt vmcnt(0) / s_cbranch_scc1 1 / {USE1} / s_endpgm"),
        # The wait takes the place of the padding, which no longer separates the next two instructions.
        ("gfx90a", f"{LOAD1} / +s_waitcnt vmcnt(0) / v_readfirstlane_b32 s0, v1 / .p2align 4 / s_nop 3 / +s_nop 0 / "
         "buffer_store_dword v1, off, s[0:3], 0"),
        ("gfx1030", "s_load_dword s4, s[0:1], 0 / +s_waitcnt lgkmcnt(0) / s_clause 1 / s_load_dword s5, s[0:1], 0 / "
         "s_load_dword s6, s[0:1], s4 / +s_waitcnt lgkmcnt(0) / s_mov_b32 s7, s5"),
        ("gfx90a", f"{LOAD1} / s_call_b64 s[4:5], f / {LOAD1} / {LOAD2} / s_call_b64 s[4:5], f / s_endpgm / f: / "
         f"+s_waitcnt vmcnt(0) / {USE1} / s_setpc_b64 s[4:5]"),
        # The fix of the hazard reads a register itself.
        ("gfx1100", "global_load_b32 v0, v[8:9], off / v_cmpx_eq_u32 v1, v2 / +s_waitcnt vmcnt(0) / "
         "+v_mov_b32 v0, v0 / v_permlane64_b32 v3, v4"),
        ("gfx1200", f"{LOAD11} / ds_load_b32 v2, v0 / +s_wait_loadcnt_dscnt 0 / v_add_f32 v5, v1, v2"),
    ],
)  # fmt: skip
def test_missing_lines_are_inserted(target, program):
    lines = program.split(" / ")
    source = " / ".join(line for line in lines if not line.startswith("+"))
    assert_same_code(source, " / ".join(line.removeprefix("+") for line in lines), target, insert_waits=True)


def test_each_expansion_gets_its_own_wait():
    source = f".macro s_waitcnt count / .endm / {LOAD1} / {LOAD2} / .irp r, v1, v3, v2 / v_mov_b32 v5, \\r / .endr"
    uses = f"s_waitcnt vmcnt(1) / {USE1} / v_mov_b32 v5, v3 / s_waitcnt vmcnt(0) / v_mov_b32 v5, v2"
    assert_same_code(source, f"{LOAD1} / {LOAD2} / {uses}", "gfx90a", insert_waits=True)


@pytest.mark.parametrize(
    ("filler", "first", "second"),
    [
        ("", "instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_2)", ""),
        (" / s_nop 0" * 3, "instid0(VALU_DEP_1)", " / s_delay_alu instid0(VALU_DEP_2)"),
    ],
)
def test_existing_delay_keeps_its_targets(filler, first, second):
    skip = "SKIP_4" if filler else "SKIP_1"
    body = f"v_mov_b32 v3, 0 / {LOAD11}{filler}"
    source = f"s_delay_alu instid0(VALU_DEP_1) | instskip({skip}) | instid1(VALU_DEP_2) / {body} / {USE1}"
    expected = f"s_delay_alu {first} / {body} / s_waitcnt vmcnt(0){second} / {USE1}"
    assert_same_code(source, expected, "gfx1100", insert_waits=True)


def test_new_delay_counts_the_inserted_wait():
    start, uses = f"{LOAD11} / v_mov_b32 v2, 0", ("v_mov_b32 v3, v2", "v_add_f32 v4, v1, v3")
    delay = "s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)"
    expected = f"{start} / {delay} / {uses[0]} / s_waitcnt vmcnt(0) / {uses[1]}"
    assert_same_code(" / ".join([start, *uses]), expected, "gfx1100", insert_waits=True, insert_delays=True)


def test_delays_are_omitted_on_a_target_without_them():
    source = "v_mov_b32 v0, 0 / v_mov_b32 v1, v0"
    assert_same_code(source, source, "gfx90a", insert_delays=True)


@pytest.mark.parametrize(
    ("target", "program", "code", "line"),
    [
        ("gfx1030", f"s_clause 1 / {LOAD1} / global_load_dword v4, v1, s[0:1]", "wait-counter", 3),
        ("gfx90a", "s_nop 0 / .long 0xffffffff", "unanalyzed", 2),
        ("gfx1310", "s_nop 0", "unanalyzed", 0),
        ("gfx90a", f"{LOAD1} / {USE1} / v_bad", "mnemonic", 3),
        ("gfx90a", f"s_branch end / {LOAD1} / {USE1} / .fill 32764, 4, 0xbf810000 / end: s_endpgm", "branch", 1),
        ("gfx90a", f"a: {LOAD1} / {USE1} / .if . - a > 12 / s_endpgm / .endif", "layout", 0),
    ],
)
def test_code_that_cannot_be_made_safe_is_an_error(target, program, code, line):
    (error,) = collect_errors(program.replace(" / ", "\n"), target, insert_waits=True)
    assert (error.code, error.location.line) == (code, line)
