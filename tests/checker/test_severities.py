"""Which violations are errors, and which only warnings."""

import pytest
from checker.helpers import check_program

LOAD, USE, CLOBBER = "global_load_dword v0, v[8:9], off", "v_mov_b32 v3, v0", "v_mov_b32 v0, 0"
FLAT, FLAT_B = "flat_load_dword v0, v[8:9]", "flat_load_dword v1, v[8:9]"
CLAUSE = "s_load_dword s4, s[0:1], 0 / s_load_dword s0, s[2:3], 0"
SWITCH = "s_xor_b64 exec, exec, s[0:1]"
SKIP_WAIT = f"{LOAD} / s_sub_i32 s5, s4, 1 / s_cmp_eq_i32 s5, 0 / s_cbranch_scc1 1f / s_waitcnt vmcnt(0) / 1: / {USE}"
SDWA = "v_mov_b32_sdwa v0, v1 dst_unused:UNUSED_PRESERVE dst_sel:WORD_"
GFX9 = "gfx900:xnack-"
ERROR, WARNING = ["error"], ["warning"]

# fmt: off
CASES = [
    # A flat address may be in LDS.
    (GFX9, f"{FLAT} / {USE}", ERROR),
    (GFX9, f"{FLAT} / s_waitcnt vmcnt(0) / {USE}", WARNING),
    (GFX9, f"{FLAT} / {FLAT_B} / s_waitcnt vmcnt(1) lgkmcnt(0) / {USE}", WARNING),
    (GFX9, f"{LOAD} / {FLAT_B} / s_waitcnt vmcnt(1) / {USE}", WARNING),
    ("gfx1200", f"{FLAT} / s_wait_loadcnt 0 / {USE}", WARNING),
    # Nothing establishes that a full vmcnt stalls before gfx9.
    ("gfx803", f"{FLAT} / .rept 14 / {FLAT_B} / .endr / {USE}", ERROR),
    ("gfx803", f"{FLAT} / .rept 15 / {FLAT_B} / .endr / {USE}", WARNING),
    # XNACK may be disabled.
    ("gfx900", CLAUSE, WARNING),
    ("gfx900:xnack+", CLAUSE, ERROR),
    # Two writes may go to different lanes.
    (GFX9, f"{LOAD} / {SWITCH} / {CLOBBER}", WARNING),
    (GFX9, f"{LOAD} / {SWITCH} / {CLOBBER} / {USE}", WARNING + ERROR),
    (GFX9, f"{LOAD} / s_or_b64 exec, exec, s[0:1] / {CLOBBER}", ERROR),
    ("gfx1200 wave64", f"1: / {LOAD} / {SWITCH} / s_cbranch_execnz 1b", []),
    ("gfx1200 wave64", f"1: / {LOAD} / s_and_not1_b64 exec, exec, s[0:1] / s_cbranch_execnz 1b", ERROR),
    # An earlier branch may rule out the path.
    (GFX9, SKIP_WAIT, ERROR),
    (GFX9, f"s_cmp_eq_u32 s4, 1 / s_cbranch_scc1 2f / {SKIP_WAIT} / 2: / s_endpgm", WARNING),
    (GFX9, f"s_cmp_eq_u32 s6, 1 / s_cbranch_scc1 2f / {SKIP_WAIT} / 2: / s_endpgm", ERROR),
    # The manual has one rule of each pair, and only LLVM has the other.
    ("gfx942", "s_mov_b32 m0, 0 / global_load_lds_dword v[2:3], off", ERROR),
    ("gfx942", "s_mov_b32 m0, 0 / buffer_load_dword off, s[0:3], 0 lds", WARNING),
    ("gfx942", f"{SDWA}1 / {SDWA}0", ERROR),
    ("gfx942", f"{SDWA}0 / {SDWA}1", WARNING),
    ("gfx1250", f"v_rcp_f32 v0, v1 / {USE}", ERROR),
    ("gfx1250", f"v_rcp_f32 v0, v1 / s_nop 0 / {USE}", WARNING),
    ("gfx1100", "v_cmpx_eq_u32 v0, v1 / v_permlane64_b32 v0, v1", ERROR),
    ("gfx1100", "v_cmpx_eq_u32 v0, v1 / v_nop / v_permlane64_b32 v0, v1", WARNING),
]
# fmt: on


@pytest.mark.parametrize(("target", "program", "severities"), CASES)
def test_severity(target, program, severities):
    assert [finding.severity for finding in check_program(program, target)] == severities


def test_the_hint_of_a_warning_names_what_is_unknown():
    (finding,) = check_program(f"{LOAD} / {SWITCH} / {CLOBBER}", GFX9)
    assert finding.diagnostic.hint.endswith("only if the two write the same lanes")
