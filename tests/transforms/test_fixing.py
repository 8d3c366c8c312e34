"""`fix`. In a program, ` / ` is a line break, and a line that starts with `+` is one that the fix inserts."""

import difflib

import pytest

from amdgpu_core import AssemblyError, fix

LOAD1, LOAD2 = "global_load_dword v1, v[8:9], off", "global_load_dword v2, v[8:9], off"
USE1, USE2 = "v_mov_b32 v5, v1", "v_mov_b32 v6, v2"
LOAD11, USE11 = "global_load_b32 v1, v[8:9], off", "v_mov_b32 v5, v1"
GETPC = "s_getpc_b64 s[4:5]"


def assert_fixed(source, expected, target="gfx90a", **options):
    source, expected = (text.replace(" / ", "\n") for text in (source, expected))
    result = fix(source, target, **options)
    assert (result.source, result.findings) == (expected, [])
    assert fix(expected, target, **options).diff == ""


def assert_inserted(program, target, **options):
    lines = program.split(" / ")
    source = " / ".join(line for line in lines if not line.startswith("+"))
    assert_fixed(source, " / ".join(line.removeprefix("+") for line in lines), target, **options)


@pytest.mark.parametrize(
    ("target", "program"),
    [
        ("gfx90a", f"{LOAD1} / {LOAD2} / +s_waitcnt vmcnt(1) / {USE1} / +s_waitcnt vmcnt(0) / {USE2}"),
        ("gfx90a", f"{LOAD1} / ds_read_b32 v2, v0 / +s_waitcnt vmcnt(0) lgkmcnt(0) / v_add_f32 v5, v1, v2"),
        ("gfx1200", f"{LOAD11} / ds_load_b32 v2, v0 / +s_wait_loadcnt_dscnt 0x0 / v_add_f32 v5, v1, v2"),
        # The wait is one of the five wait states.
        ("gfx90a", f"{LOAD1} / v_readfirstlane_b32 s0, v0 / +s_waitcnt vmcnt(0) / +s_nop 3 / "
         "buffer_store_dword v1, off, s[0:3], 0"),
        ("gfx90a", f"s_waitcnt vmcnt(0) / loop: / +s_waitcnt vmcnt(0) / {USE1} / {LOAD1} / s_cbranch_scc1 loop"),
        ("gfx90a", f"{LOAD1} / N = 1 / s_waitcnt vmcnt(N) / +s_waitcnt vmcnt(0) / {USE1}"),
        ("gfx90a", f"{LOAD1} / +s_waitcnt vmcnt(0) / .long 0x7e0a0301"),
        ("gfx90a", f"{LOAD1} / {USE1} ; amdgpu: allow"),
        ("gfx90a", "ds_write_b32 v0, v1 / +s_waitcnt lgkmcnt(0) / s_barrier / ds_read_b32 v2, v3"),
        # Macros and repeats
        ("gfx90a", f".macro m r / s_nop 0 / +s_waitcnt vmcnt(0) / v_mov_b32 v5, \\r / .endm / "
         f"{LOAD1} / {LOAD2} / m v1 / m v2"),
        ("gfx90a", f".rept 3 / {LOAD1} / +s_waitcnt vmcnt(0) / {USE1} / .endr"),
        ("gfx90a", f"{LOAD1} / {LOAD2} / .irp r, v1, v2 / +s_waitcnt vmcnt(0) / v_mov_b32 v5, \\r / .endr"),
        ("gfx90a", f".macro m r / v_mov_b32 v5, \\r / .endm / {LOAD1} / m v3 / +s_waitcnt vmcnt(0) / m v1 / m v4"),
        # Hoisting
        ("gfx1030", f"{LOAD1} / {LOAD2} / +s_waitcnt vmcnt(1) / s_clause 1 / global_load_dword v3, v0, s[0:1] / "
         "global_load_dword v4, v1, s[0:1]"),
        ("gfx1100", f"{LOAD11} / +s_waitcnt vmcnt(0) / s_delay_alu instskip(NEXT) | instid1(VALU_DEP_1) / "
         f"v_mov_b32 v3, 0 / {USE1}"),
        ("gfx90a", f"{LOAD1} / +s_waitcnt vmcnt(0) / s_cbranch_scc1 1 / {USE1} / s_endpgm"),
        ("gfx90a", f"{LOAD1} / +s_waitcnt vmcnt(0) / s_cbranch_scc1 . + 8 / {USE1} / s_endpgm"),
        ("gfx90a", f"{LOAD1} / +s_waitcnt vmcnt(0) / {GETPC} / {USE1} / s_add_u32 s4, s4, end - . + 4 / end: s_endpgm"),
        ("gfx90a", f"{LOAD1} / {GETPC} / pc: / +s_waitcnt vmcnt(0) / {USE1} / s_add_u32 s4, s4, end - pc / "
         "end: s_endpgm"),
        ("gfx90a", f"{LOAD1} / s_cbranch_scc1 end / +s_waitcnt vmcnt(0) / {USE1} / end: s_endpgm"),
        ("gfx90a", f"{LOAD1} / +s_waitcnt vmcnt(0) / {GETPC} / {USE1} / s_add_u32 s4, s4, data@rel32@lo+8 / "
         "s_addc_u32 s5, s5, data@rel32@hi+16 / s_endpgm / .data / data: .long 0"),
    ],
)  # fmt: skip
def test_missing_lines_are_inserted(target, program):
    assert_inserted(program, target)


@pytest.mark.parametrize(
    ("target", "before", "after"),
    [
        ("gfx90a", "s_waitcnt  vmcnt( 0x5 ) ; keep", "s_waitcnt  vmcnt( 0 ) ; keep"),
        ("gfx90a", "S_WAITCNT lgkmcnt(2) & expcnt(0) // c", "S_WAITCNT lgkmcnt(2) & expcnt(0) & vmcnt(0) // c"),
        ("gfx90a", "s_waitcnt 0xc07f", "s_waitcnt lgkmcnt(0) vmcnt(0)"),
        ("gfx90a", "s_waitcnt vmcnt(1) / s_nop 0", "s_waitcnt vmcnt(0) / s_nop 0"),
        ("gfx1200", "s_wait_loadcnt 3 / s_wait_kmcnt 0", "s_wait_loadcnt 0 / s_wait_kmcnt 0"),
        ("gfx1200", "s_wait_loadcnt_dscnt 0x102", "s_wait_loadcnt_dscnt 0x2"),
    ],
)
def test_adjacent_wait_is_tightened(target, before, after):
    load = LOAD1 if target == "gfx90a" else LOAD11
    assert_fixed(f"{load} / {before} / {USE1}", f"{load} / {after} / {USE1}", target)


def test_adjacent_nop_is_extended():
    program = "v_readfirstlane_b32 s0, v0 / s_nop {} / buffer_store_dword v1, off, s[0:3], 0"
    assert_fixed(program.format(1), program.format(4))


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f"\ufeff{LOAD1}\r\n\t{USE1} ; \udce9\r\n", f"\ufeff{LOAD1}\r\n\ts_waitcnt vmcnt(0)\r\n\t{USE1} ; \udce9\r\n"),
        (f"{LOAD1}\r  {USE1}", f"{LOAD1}\r  s_waitcnt vmcnt(0)\r  {USE1}"),
        (f"{LOAD1}\na: b:\t{USE1}\n", f"{LOAD1}\na: b:\ts_waitcnt vmcnt(0)\n     \t{USE1}\n"),
        (f"{LOAD1}\n/* a\n*/ {USE1}\n", f"{LOAD1}\n/* a\n*/ s_waitcnt vmcnt(0)\n   {USE1}\n"),
        (
            f".macro m\n{LOAD1}\nl\\@: {USE1}\n.endm\nm\nm\n",
            f".macro m\n{LOAD1}\nl\\@: s_waitcnt vmcnt(0)\n     {USE1}\n.endm\nm\nm\n",
        ),
        (f'# 70 "other.s"\n{LOAD1}\n{USE1}\n', f'# 70 "other.s"\n{LOAD1}\ns_waitcnt vmcnt(0)\n{USE1}\n'),
    ],
)
def test_layout_is_preserved(source, expected):
    assert_fixed(source, expected)


@pytest.mark.parametrize(
    ("target", "program", "reason"),
    [
        ("gfx1030", f"s_clause 1 / {LOAD1} / global_load_dword v4, v1, s[0:1]", "in a clause"),
        ("gfx1100", f"s_delay_alu instskip(SKIP_1) | instid1(VALU_DEP_1) / s_nop 0 / {LOAD11} / {USE1}", "delay"),
        ("gfx90a", f"s_cbranch_scc1 3 / {LOAD1} / {USE1} / s_endpgm", "numeric offset"),
        ("gfx90a", f"{LOAD1} / {USE1} / s_cbranch_scc1 -4 / s_endpgm", "numeric offset"),
        ("gfx90a", f"{GETPC} / s_add_u32 s4, s4, 24 / s_addc_u32 s5, s5, 0 / {LOAD1} / {USE1} / s_endpgm", "program"),
        ("gfx90a", f"{LOAD1} / {USE1} / s_branch . - 4", "numeric offset"),
        ("gfx90a", ".long 0xdc508000, 0x017f0008, 0x7e0a0301", "data directive"),
    ],
)  # fmt: skip
def test_unsafe_fix_is_explained(target, program, reason):
    source = program.replace(" / ", "\n")
    result = fix(source, target)
    (finding,) = [finding for finding in result.findings if finding.code == "wait-counter"]
    assert (result.source, finding.remedy) == (source, ())
    assert reason in finding.diagnostic.hint


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (f"s_branch end / {LOAD1} / {USE1} / .fill 32764, 4, 0xbf810000 / end: s_endpgm", "branch target"),
        (f"a: {LOAD1} / {USE1} / .if . - a > 12 / s_endpgm / .endif", "which statements"),
        (f".macro s_waitcnt count / .endm / {LOAD1} / {USE1}", "do not converge"),
    ],
)
def test_fix_that_breaks_the_source_is_refused(program, message):
    with pytest.raises(AssemblyError, match=message):
        fix(program.replace(" / ", "\n"), "gfx90a")


def test_included_file_is_returned_and_not_written(tmp_path):
    include = tmp_path / "use.inc"
    include.write_text(f"{USE1}\n")
    source = f'{LOAD1}\n.include "use.inc"\n{LOAD1}\n.include "./use.inc"\n'
    result = fix(source, "gfx90a", include_dirs=[tmp_path])
    assert (result.source, result.findings) == (source, [])
    assert result.includes == {str(include): f"s_waitcnt vmcnt(0)\n{USE1}\n"}
    assert include.read_text() == f"{USE1}\n"


@pytest.mark.parametrize(
    "program",
    [
        "v_mov_b32 v0, 0 / v_mov_b32 v1, 0 / +s_delay_alu instid0(VALU_DEP_2) / v_mov_b32 v2, v0 / v_mov_b32 v3, v0",
        "v_mov_b32 v0, 0 / +s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1) / "
        "v_mov_b32 v1, v0 / v_mov_b32 v2, v1",
        "v_exp_f32 v0, v9 / s_mov_b32 s0, 0 / +s_delay_alu instid0(TRANS32_DEP_1) | instid1(SALU_CYCLE_1) / "
        "v_add_f32 v1, s0, v0",
        "v_cmp_eq_u32 vcc_lo, v0, v1 / v_cndmask_b32 v2, v0, v1, vcc_lo",
        "v_mov_b32 v0, 0 / s_nop 3 / v_mov_b32 v1, v0",
        "v_mov_b32 v0, 0 / ds_store_b32 v7, v7 / v_mov_b32 v1, v0",
        "loop: / +s_delay_alu instid0(VALU_DEP_1) / v_add_f32 v0, 1.0, v0 / s_cbranch_scc1 loop",
        ".rept 3 / +s_delay_alu instid0(VALU_DEP_1) / v_add_f32 v0, 1.0, v0 / .endr",
    ],
)
def test_delays_are_inserted(program):
    assert_inserted(program, "gfx1150", insert_delays=True)


def test_diff_has_the_hunks_of_difflib():
    fillers = [[f"s_mov_b32 s{index}, {count}" for index in range(count)] for count in (1, 4, 5, 6, 9)]
    uses = [USE1, f"label: {USE1}", f"s_waitcnt lgkmcnt(0)\n{USE1}", USE1, USE1]
    source = "".join(f"{line}\n" for filler, use in zip(fillers, uses, strict=True) for line in (*filler, LOAD1, use))
    result = fix(source, "gfx90a", name="k.s")
    versions = (text.splitlines(keepends=True) for text in (source, result.source))
    assert result.diff == "".join(difflib.unified_diff(*versions, "k.s", "k.s"))
