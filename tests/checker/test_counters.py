"""Accesses to registers that a pending load, store or export holds."""

import pytest
from checker.helpers import assert_finding, check_program

A, B = "global_load_dword v0, v[8:9], off", "global_load_dword v1, v[8:9], off"
STORE = "global_store_dword v[8:9], v2, off"
FLAT_A, FLAT_B = "flat_load_dword v0, v[8:9]", "flat_load_dword v1, v[8:9]"
LDS_A, LDS_B = "ds_read_b32 v0, v8", "ds_read_b32 v1, v8"
SCALAR = "s_load_dword s4, s[0:1], 0"
USE, CLOBBER = "v_mov_b32 v3, v0", "v_mov_b32 v0, 0"
SAMPLE = "image_sample v0, v8, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D"
EXPORT = "exp mrt0 v0, v0, v0, v0"
PARAMETERS = "lds_param_load v0, attr0.x / lds_param_load v1, attr0.y"
LOW_HALF, HIGH_HALF = "global_load_d16_b16 v0, v[8:9], off", "global_load_d16_hi_b16 v0, v[8:9], off"
GFX9 = "gfx900:xnack-"

# fmt: off
STRAIGHT_LINE_CASES = [
    (GFX9, f"{A} / {USE}", "s_waitcnt vmcnt(0)"),
    (GFX9, f"{A} / {CLOBBER}", "s_waitcnt vmcnt(0)"),
    (GFX9, f"{A} / {USE} / {USE} / {CLOBBER}", "s_waitcnt vmcnt(0)"),
    (GFX9, f"{A} / {B} / {STORE} / {USE}", "s_waitcnt vmcnt(2)"),
    (GFX9, f"{A} / {B} / s_waitcnt vmcnt(1) / {USE}", ""),
    (GFX9, f"{A} / {B} / s_waitcnt vmcnt(2) / {USE}", "s_waitcnt vmcnt(1)"),
    (GFX9, f"{A} / {LDS_B} / v_add_f32 v3, v0, v1", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
    (GFX9, f"{A} / v_mov_b32 v8, 0", ""),
    # A queue writes its registers in order, but two queues do not.
    (GFX9, f"{A} / {A}", ""),
    (GFX9, "ds_read_u16_d16 v0, v8 / ds_read_u16_d16_hi v0, v8", ""),
    (GFX9, f"{A} / {LDS_A}", "s_waitcnt vmcnt(0)"),
    (GFX9, f"{LDS_A} / ds_read_b32 v0, v0", "s_waitcnt lgkmcnt(0)"),
    ("gfx1030", f"{A} / {SAMPLE}", "s_waitcnt vmcnt(0)"),
    ("gfx1200", f"{A} / {A}", "s_wait_loadcnt 0"),
    # Scalar memory completes out of order, but does not affect the order of LDS reads.
    (GFX9, f"{SCALAR} / s_load_dword s5, s[0:1], 4 / s_waitcnt lgkmcnt(1) / s_mov_b32 s6, s4", "s_waitcnt lgkmcnt(0)"),
    (GFX9, f"{LDS_A} / {SCALAR} / s_waitcnt lgkmcnt(1) / {USE}", "s_waitcnt lgkmcnt(0)"),
    (GFX9, f"{LDS_A} / {SCALAR} / {LDS_B} / s_waitcnt lgkmcnt(1) / {USE}", ""),
    ("gfx1030", "s_load_dword vcc_hi, s[0:1], 0 / s_cbranch_vccz 0", ""),
    ("gfx1030 wave64", "s_load_dword vcc_hi, s[0:1], 0 / s_cbranch_vccz 0", "s_waitcnt lgkmcnt(0)"),
    # Flat
    ("gfx803", f"{FLAT_A} / {FLAT_B} / {USE}", "s_waitcnt vmcnt(1)"),
    (GFX9, f"{FLAT_A} / {FLAT_B} / {USE}", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
    (GFX9, f"{A} / {FLAT_B} / s_waitcnt vmcnt(1) / {USE}", "s_waitcnt vmcnt(0)"),
    ("gfx1030", f"{FLAT_A} / {FLAT_B} / {USE}", "s_waitcnt vmcnt(1) lgkmcnt(1)"),
    ("gfx1100", f"{FLAT_A} / {FLAT_A}", "s_waitcnt vmcnt(0)"),
    ("gfx1100", f"{LDS_A} / {FLAT_B} / s_waitcnt lgkmcnt(1) / {USE}", ""),
    ("gfx950", f"{LDS_A} / global_load_lds_dword v[2:3], off / s_waitcnt lgkmcnt(1) / {USE}", "s_waitcnt lgkmcnt(0)"),
    # The two halves of a register
    ("gfx1200", f"{LOW_HALF} / {HIGH_HALF}", ""),
    ("gfx1200", f"{LOW_HALF} / {HIGH_HALF} / {LOW_HALF}", "s_wait_loadcnt 1"),
    ("gfx1200", f"{LOW_HALF} / {HIGH_HALF} / s_wait_loadcnt 1 / {USE}", "s_wait_loadcnt 0"),
    ("gfx1200", f"{LOW_HALF} / global_load_d16_hi_b16 v0, v[0:1], off", "s_wait_loadcnt 0"),
    ("gfx1200", f"{HIGH_HALF} / ds_store_b16 v1, v0", ""),
    ("gfx1200", f"{HIGH_HALF} / ds_store_b16 v0, v1", "s_wait_loadcnt 0"),
    ("gfx1200", f"{HIGH_HALF} / ds_store_b16_d16_hi v1, v0", "s_wait_loadcnt 0"),
    ("gfx1200", f"{LOW_HALF} / global_store_d16_hi_b16 v[8:9], v0, off", ""),
    ("gfx1100", f"{LOW_HALF} / {HIGH_HALF} / ds_store_b16 v1, v0", "s_waitcnt vmcnt(1)"),
    ("gfx1100", f"{LOW_HALF} / ds_load_u16_d16_hi v0, v1", "s_waitcnt vmcnt(0)"),
    # Counter saturation
    (GFX9, f"{LDS_A} / .rept 14 / {LDS_B} / .endr / {USE}", "s_waitcnt lgkmcnt(14)"),
    (GFX9, f"{LDS_A} / .rept 15 / {LDS_B} / .endr / {USE}", ""),
    (GFX9, f"{A} / .rept 63 / {STORE} / .endr / {USE}", ""),
    (GFX9, f"{LDS_A} / .rept 15 / {LDS_B} / .endr / s_waitcnt lgkmcnt(15) / {USE}", ""),
    (GFX9, f"{EXPORT} / .rept 7 / exp mrt0 v1, v1, v1, v1 / .endr / {CLOBBER}", ""),
    # Stores and exports
    ("gfx1030", f"{A} / {STORE} / s_waitcnt vmcnt(1) / {USE}", "s_waitcnt vmcnt(0)"),
    ("gfx1030", f"{A} / s_waitcnt_vmcnt null, 0 / {USE}", ""),
    ("gfx600", f"buffer_store_dword v0, off, s[0:3], 0 / {USE} / {CLOBBER}", "s_waitcnt expcnt(0)"),
    ("gfx600", f"buffer_store_dword v0, off, s[0:3], 0 / s_waitcnt vmcnt(0) / {CLOBBER}", ""),
    ("gfx700", f"buffer_store_dword v0, off, s[0:3], 0 / {CLOBBER}", ""),
    (GFX9, f"{EXPORT} / {CLOBBER}", "s_waitcnt expcnt(0)"),
    (GFX9, f"{EXPORT} / s_mov_b64 exec, 0", "s_waitcnt expcnt(0)"),
    (GFX9, f"{EXPORT} / exp mrt1 v1, v1, v1, v1 / s_waitcnt expcnt(1) / {CLOBBER}", ""),
    (GFX9, f"{EXPORT} / exp pos0 v1, v1, v1, v1 / s_waitcnt expcnt(1) / {CLOBBER}", "s_waitcnt expcnt(0)"),
    # gfx11 and gfx12
    ("gfx1100", f"{PARAMETERS} / v_interp_p10_f32 v2, v0, v4, v0 wait_exp:1", ""),
    ("gfx1100", f"{PARAMETERS} / v_interp_p10_f32 v2, v0, v4, v0 wait_exp:2", "s_waitcnt expcnt(1)"),
    ("gfx1100", f"{A} / s_wait_idle / {USE}", ""),
    ("gfx1200", f"{SAMPLE} / {B} / s_wait_loadcnt 0 / {USE}", "s_wait_samplecnt 0"),
    ("gfx1200", f"s_sendmsg_rtn_b32 exec_lo, sendmsg(MSG_RTN_GET_DOORBELL) / {CLOBBER}", "s_wait_kmcnt 0"),
    ("gfx1200", f"{A} / {B} / s_wait_loadcnt_dscnt 0x100 / {USE}", ""),
    ("gfx1200", f"{FLAT_A} / {USE}", "s_wait_loadcnt 0 / s_wait_dscnt 0"),
    ("gfx1200", f"{SCALAR} / s_wait_dscnt 0 / s_mov_b32 s6, s4", "s_wait_kmcnt 0"),
    ("gfx1250", f"{STORE} / v_mov_b32 v8, 0", "s_wait_xcnt 0"),
    ("gfx1250", f"{STORE} / s_mov_b32 exec_lo, 0", ""),
    ("gfx1250", "buffer_store_b32 v2, off, s[0:3], exec_lo / s_mov_b32 exec_lo, 0", "s_wait_xcnt 0"),
    ("gfx1250:xnack-", f"{STORE} / v_mov_b32 v8, 0", ""),
    ("gfx1250", f"{STORE} / s_barrier_signal -1 / v_mov_b32 v8, 0", ""),
    ("gfx1250", f"{STORE} / s_wait_loadcnt 0 / v_mov_b32 v8, 0", "s_wait_xcnt 0"),
    ("gfx1250", f"{STORE} / {B} / s_wait_loadcnt 0 / v_mov_b32 v2, 0", ""),
    # Indirect register accesses
    ("gfx1250", f"{A} / s_set_vgpr_msb 1 / {USE} / s_set_vgpr_msb 0x100 / {USE}", "s_wait_loadcnt 0"),
    (GFX9, f"{A} / s_set_gpr_idx_on 4, gpr_idx(SRC0) / {USE} / s_set_gpr_idx_off", ""),
]

WAIT = "s_waitcnt vmcnt(0)"
LONG_JUMP = "s_getpc_b64 s[2:3] / here: / s_add_u32 s2, s2, far - here / s_addc_u32 s3, s3, 0 / s_setpc_b64 s[2:3]"
SUBROUTINE = "s_call_b64 s[10:11], sub"
RETURN = "s_endpgm / sub: / s_setpc_b64 s[10:11]"


def _build_branches(first, between, second):
    """The load is skipped if the first comparison holds, and its wait if the second does."""
    return f"{first} / s_cbranch_scc1 1f / {A} / 1: / {between} / {second} / s_cbranch_scc1 2f / {WAIT} / 2: / {USE}"


CONTROL_FLOW_CASES = [
    (f"{A} / s_cbranch_scc0 skip / {WAIT} / skip: / {USE}", WAIT),
    (f"{A} / s_cbranch_scc0 skip / {B} / skip: / {USE}", WAIT),
    (f"{A} / s_cbranch_scc0 other / {B} / s_branch end / other: / {STORE} / end: / {USE}", "s_waitcnt vmcnt(1)"),
    (f"loop: / {USE} / {A} / s_cbranch_scc0 loop", WAIT),
    (f"{A} / {B} / loop: / s_waitcnt vmcnt(1) / {USE} / {A} / {B} / s_cbranch_scc0 loop", ""),
    (f"{A} / {B} / loop: / s_waitcnt vmcnt(1) / {USE} / {B} / {A} / s_cbranch_scc0 loop", WAIT),
    (f"{A} / s_endpgm / {USE}", ""),
    (f"s_endpgm / {A} / {USE}", WAIT),
    (f"{A} / {LONG_JUMP} / s_endpgm / far: / {USE}", WAIT),
    (f"{A} / {LONG_JUMP} / {USE} / s_endpgm / far: / s_endpgm", ""),
    (f"{A} / s_swappc_b64 s[30:31], s[4:5] / {USE}", ""),
    (f"{A} / {SUBROUTINE} / {USE} / {RETURN}", WAIT),
    (f"{SUBROUTINE} / {USE} / {A} / {SUBROUTINE} / {RETURN}", ""),
    (f"{A} / {SUBROUTINE} / s_endpgm / sub: / {SUBROUTINE} / {USE} / s_setpc_b64 s[10:11]", ""),
    (f"{A} / .long 0x7e060300", WAIT),
    (f"{A} / .long 0xbf8c0f70 / {USE}", ""),
    (f"{A} / .p2align 6 / {USE}", WAIT),
    # Infeasible paths
    (_build_branches("s_cmp_eq_u32 s0, 0", "s_nop 0", "s_cmp_eq_u32 s0, 0"), ""),
    (_build_branches("s_cmp_le_u32 s0, 2", "s_nop 0", "s_cmpk_eq_u32 s0, 1"), ""),
    (_build_branches("s_cmp_lt_i32 s0, 1", "s_nop 0", "s_cmpk_eq_i32 s0, -5"), ""),
    (_build_branches("s_cmp_le_u32 s0, s1", "s_nop 0", "s_cmp_lt_u32 s0, s1"), ""),
    (_build_branches("s_cmp_eq_u32 s0, 0", "s_nop 0", "s_cmp_eq_u32 s1, 0"), WAIT),
    (_build_branches("s_cmp_eq_u32 s0, 0", "s_mov_b32 s0, s1", "s_cmp_eq_u32 s0, 0"), WAIT),
    (_build_branches("s_cmp_eq_u32 s0, 1", "s_nop 0", "s_cmp_le_u32 s0, 2"), WAIT),
    (_build_branches("s_cmp_lt_u32 s0, 1", "s_nop 0", "s_cmp_lt_i32 s0, 0"), WAIT),
    (f"s_cbranch_execz 1f / {A} / 1: / s_cbranch_execz 2f / {WAIT} / 2: / {USE}", ""),
]
# fmt: on


@pytest.mark.parametrize(("target", "program", "fix"), STRAIGHT_LINE_CASES)
def test_straight_line_code(target, program, fix):
    assert_finding(program, target, "wait-counter", fix)


@pytest.mark.parametrize(("program", "fix"), CONTROL_FLOW_CASES)
def test_control_flow(program, fix):
    assert_finding(program, GFX9, "wait-counter", fix)


@pytest.mark.parametrize(
    ("body", "fix"),
    [
        (f"{USE} / s_mov_b32 s4, s5", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
        (f"s_waitcnt 0 / {A}", WAIT),
        (f"s_waitcnt 0 / {STORE}", ""),
    ],
)
def test_calling_convention(body, fix):
    assert_finding(f".type f,@function / f: / {body} / s_setpc_b64 s[30:31]", GFX9, "calling-convention", fix)


def test_a_function_with_its_own_convention_inherits_no_loads():
    assert check_program(f".type f,@function / f: / {USE} / s_nop 7 / s_setpc_b64 s[4:5]", GFX9) == []
