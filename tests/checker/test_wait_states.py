"""Instructions that require a minimum distance."""

import re

import pytest
from checker.helpers import apply_fixes, assert_finding, check_program
from helpers import PROJECT_ROOT

from amdgpu_core.isa.hazards import Hazard
from amdgpu_core.registry.manager import get_registry

SGPR, EXEC = "v_readfirstlane_b32 s4, v9", "v_cmpx_eq_u32 vcc, v0, v1"
BUFFER = "buffer_load_dword v0, off, s[0:3], s4"
DPP = "v_add_f32 v2, v0, v1 row_shr:1"
SET_MODE = "s_setreg_b32 hwreg(HW_REG_MODE), s0"
SMALL = "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"
MEDIUM = "v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[4:7]"
OTHER = "v_mfma_f32_16x16x16f16 a[8:11], v[0:1], v[2:3], a[8:11]"
SCALAR, WAIT, SET_VCC = "s_load_dword s8, s[0:1], 0", "s_waitcnt lgkmcnt(0)", "s_mov_b64 vcc, 0"
EXPORT, SCRATCH_BASE = "exp mrt0 v0, v0, v0, v0", "s_mov_b32 s0, src_flat_scratch_base_hi"
LARGE = "v_mfma_f32_32x32x2f32 a[0:15], v0, v1, a[0:15]"
DOUBLE = "v_mfma_f64_4x4x4f64 v[0:1], v[2:3], v[4:5], v[6:7]"
READ_RESULT = "v_accvgpr_read_b32 v9, a0"
DOT = "v_dot4_u32_u8 v0, v1, v2, v0"
WMMA = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]"
WMMA_1250 = "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[0:7]"
RCP, USE = "v_rcp_f32 v0, v1", "v_add_f32 v2, v0, v0"
MASK = "v_cndmask_b32 v0, v1, v2, s[4:5]"
DEPCTR = "s_waitcnt_depctr depctr_"
ACROSS_EXEC = "v_mov_b32 v0, 0 / s_mov_b64 exec, -1 / v_mov_b32 v1, 0"
FOUR_NOPS = " / ".join(["v_nop"] * 4)

# fmt: off
CASES = {
    "sgpr-then-memory": [
        ("gfx803", f"{SGPR} / {BUFFER}", "s_nop 4"),
        ("gfx803", f"{SGPR} / s_nop 1 / v_nop / {BUFFER}", "s_nop 1"),
        ("gfx803", f"{SGPR} / s_cbranch_scc0 skip / s_nop 7 / skip: / {BUFFER}", "s_nop 3"),
        ("gfx803", f"loop: / {BUFFER} / {SGPR} / s_branch loop", "s_nop 3"),
        ("gfx803", f"v_readfirstlane_b32 s0, v9 / {SGPR} / {BUFFER} / {BUFFER}", "s_nop 4"),
        ("gfx803", f"{EXEC} / {BUFFER}", ""),
        ("gfx803", f"{EXEC} / buffer_load_dword v0, off, s[0:3], exec_lo", "s_nop 4"),
        ("gfx1030", f"{SGPR} / {BUFFER}", ""),
        ("gfx700", f"{SGPR} / {BUFFER}", "s_nop 4"),
        ("gfx803", f"{SGPR} / s_add_u32 s4, s4, 1 / {BUFFER}", ""),
        ("gfx600", f"{SGPR} / s_load_dword s8, s[4:5], 0", "s_nop 3"),
        ("gfx600", "s_mov_b32 s3, 0 / s_buffer_load_dword s8, s[0:3], 0", "s_nop 3"),
        ("gfx700", f"{SGPR} / s_load_dword s8, s[4:5], 0", ""),
    ],
    "sgpr-then-lane": [
        ("gfx700", f"{SGPR} / v_readlane_b32 s0, v0, s4", "s_nop 3"),
        ("gfx700", f"{SGPR} / v_writelane_b32 v0, s4, 0", ""),
    ],
    "vcc-then-div-fmas": [
        ("gfx900", "v_cmp_eq_f32 vcc, v0, v1 / s_mov_b64 vcc, 0 / v_div_fmas_f32 v0, v1, v2, v3", "s_nop 2"),
    ],
    "vskip": [
        ("gfx900", "s_setvskip s0, 0 / s_getreg_b32 s1, hwreg(HW_REG_MODE)", "s_nop 1"),
        ("gfx700", f"s_setreg_b32 hwreg(HW_REG_MODE, 28, 1), s0 / {USE}", "s_nop 1"),
        ("gfx700", f"s_setreg_b32 hwreg(HW_REG_MODE, 0, 28), s0 / {USE}", ""),
    ],
    "mask-then-zero-flag": [
        ("gfx900", "v_cmp_eq_f32 vcc, v0, v1 / v_mov_b32 v0, src_vccz", "s_nop 4"),
        ("gfx600", f"{EXEC} / v_mov_b32 v0, src_execz", "s_nop 4"),
    ],
    "vcc-alias": [
        ("gfx900", "v_cmp_eq_f32 vcc, v0, v1 / v_mov_b32 v0, vcc_lo", "s_nop 0"),
        ("gfx900", "v_cmp_eq_f32 vcc, v0, v1 / v_cndmask_b32_e64 v0, 0, 1, vcc", ""),
    ],
    "stale-vccz": [
        ("gfx900", "s_mov_b32 vcc_lo, 0 / s_cbranch_vccz 0", "s_mov_b64 vcc, vcc"),
        ("gfx700", f"{SCALAR} / {SET_VCC} / {WAIT} / s_cbranch_vccz 0", f"{WAIT} / s_mov_b64 vcc, vcc"),
        ("gfx700", f"{SCALAR} / {WAIT} / {SET_VCC} / s_cbranch_vccz 0", ""),
    ],
    "export-priority": [
        ("gfx1150", f"{EXPORT} / {EXPORT} / v_nop", "s_setprio 0 / s_waitcnt_expcnt null, 0 / s_nop 1 / s_setprio 2"),
    ],
    "hwreg-idle": [
        ("gfx1250", f"{USE} / s_getreg_b32 s0, hwreg(HW_REG_STATUS)", "s_wait_alu 0"),
        ("gfx1250", f"{SCALAR} / s_getreg_b32 s0, hwreg(HW_REG_XNACK_MASK)", "s_wait_idle"),
    ],
    "scratch-base": [
        ("gfx1250", f"s_mov_b64 s[102:103], 0 / {SCRATCH_BASE}", "s_wait_alu depctr_sa_sdst(0) depctr_va_sdst(0)"),
        ("gfx1250", f"s_mov_b32 s102, 0 / {SCRATCH_BASE}", ""),
        ("gfx1250", f"s_mov_b32 s103, 0 / .rept 10 / s_mov_b32 s1, 0 / .endr / {SCRATCH_BASE}", ""),
    ],
    "xcnt-drain": [("gfx1250", f"{SCALAR} / s_prefetch_data s[2:3], 0, null, 0", "s_wait_xcnt 0")],
    "setreg": [
        ("gfx1200", "s_setprio 1 / s_getreg_b32 s1, hwreg(HW_REG_STATE_PRIV)", "s_nop 0"),
        ("gfx1250", f"{SET_MODE} / s_set_vgpr_msb 0", "s_nop 0"),
        ("gfx900", f"{SET_MODE} / s_getreg_b32 s1, hwreg(HW_REG_MODE)", "s_nop 1"),
        ("gfx900", f"{SET_MODE} / s_getreg_b32 s1, hwreg(HW_REG_STATUS)", ""),
        ("gfx700", f"{SET_MODE} / {SET_MODE}", "s_nop 0"),
        ("gfx900", "s_setreg_b32 hwreg(HW_REG_TRAPSTS), s0 / s_rfe_b64 s[0:1]", "s_nop 0"),
    ],
    "wide-store": [
        ("gfx900", "global_store_dwordx4 v[8:9], v[0:3], off / v_mov_b32 v3, 0", "s_nop 0"),
        ("gfx942", "global_store_dwordx4 v[8:9], v[0:3], off / v_mov_b32 v3, 0", "s_nop 1"),
        ("gfx942", "buffer_store_dwordx4 v[0:3], off, s[0:3], s4 / v_mov_b32 v3, 0", "s_nop 0"),
        ("gfx803", "image_store v[0:3], v4, s[0:7] dmask:15 r128 / v_mov_b32 v3, 0", "s_nop 0"),
        ("gfx803", "image_store v[0:3], v4, s[0:7] dmask:15 / v_mov_b32 v3, 0", ""),
        ("gfx900", "global_store_dwordx4 v[8:9], v[0:3], off / ds_read_b32 v3, v4", "s_nop 0"),
        ("gfx900", "global_store_dwordx2 v[8:9], v[0:1], off / v_mov_b32 v1, 0", ""),
        ("gfx900", "buffer_store_dwordx4 v[0:3], off, s[0:3], s4 / v_mov_b32 v3, 0", ""),
    ],
    "m0-then-use": [
        ("gfx803", "s_mov_b32 m0, 0 / s_sendmsg 1", "s_nop 0"),
        ("gfx900", "s_mov_b32 m0, 0 / buffer_load_dword off, s[0:3], 0 lds", "s_nop 0"),
        ("gfx803", "s_mov_b32 m0, -1 / ds_read_b32 v0, v1", ""),
        ("gfx942", "s_mov_b32 m0, 0 / buffer_wbl2", ""),
    ],
    "vgpr-then-dpp": [("gfx803", f"v_mov_b32 v0, 0 / {DPP}", "s_nop 1"), ("gfx803", f"v_mov_b32 v2, 0 / {DPP}", "")],
    "exec-then-dpp": [("gfx803", f"{EXEC} / {DPP}", "s_nop 4"), ("gfx803", f"{EXEC} / s_mov_b64 exec, -1 / {DPP}", "")],
    "xnack-clause": [
        ("gfx900", "s_load_dword s4, s[0:1], 0 / s_load_dword s0, s[2:3], 0", "s_nop 0"),
        ("gfx900", f"buffer_atomic_add v1, off, s[0:3], 0 glc / {BUFFER}", "s_nop 0"),
        ("gfx900:xnack-", "s_load_dword s4, s[0:1], 0 / s_load_dword s0, s[2:3], 0", ""),
        ("gfx900", "global_load_dword v0, v[0:1], off / global_load_dword v2, v[4:5], off", "s_nop 0"),
        ("gfx900", "global_load_dword v0, v[0:1], off / v_nop / global_load_dword v4, v[4:5], off", ""),
    ],
    "exec-then-mfma": [("gfx90a", f"{EXEC} / {SMALL}", "s_nop 3")],
    "vgpr-then-mfma": [
        ("gfx90a", f"v_mov_b32 v0, 0 / {SMALL}", "s_nop 1"),
        ("gfx908", f"v_accvgpr_write_b32 a0, 0 / {SMALL}", "s_nop 0"),
    ],
    "agpr-move": [("gfx908", f"{READ_RESULT} / global_store_dword v[0:1], v9, off", "s_nop 1")],
    "mfma-result": [
        ("gfx908", f"{MEDIUM} / {READ_RESULT}", "s_nop 9"),
        ("gfx90a", f"{MEDIUM} / {READ_RESULT}", "s_nop 10"),
        ("gfx942", f"{MEDIUM} / {READ_RESULT}", "s_nop 6"),
        ("gfx950", f"{MEDIUM} / {READ_RESULT}", "s_nop 7"),
        ("gfx90a", f"{LARGE} / {READ_RESULT} / v_accvgpr_read_b32 v10, a1", "s_nop 15 / s_nop 2"),
        ("gfx90a", f"{LARGE} / {LARGE}", ""),
        ("gfx90a", f"{LARGE} / {MEDIUM}", "s_nop 15"),
        ("gfx942", f"{SMALL} / {SMALL}", "s_nop 1"),
        # An MFMA in between stalls until the one before it has taken its passes.
        ("gfx942", f"{MEDIUM} / {OTHER} / {READ_RESULT}", "s_nop 2"),
        ("gfx942", f"{MEDIUM} / s_nop 1 / {OTHER} / {READ_RESULT}", "s_nop 2"),
        ("gfx942", f"{MEDIUM} / {OTHER} / s_branch 1f / 1: / {OTHER} / {READ_RESULT}", ""),
        ("gfx908", f"{MEDIUM} / v_mfma_f32_4x4x1f32 a[8:11], a0, v1, a[8:11]", "s_nop 3"),
        ("gfx942", f"{LARGE} / {MEDIUM}", "s_nop 15"),
        ("gfx950", f"{LARGE} / {MEDIUM}", ""),
        ("gfx90a", f"{DOUBLE} / ds_write_b64 v9, v[0:1]", "s_nop 8"),
        ("gfx950", f"v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:7], v[0:3], 0 blgp:4 / {READ_RESULT}", "s_nop 11"),
        ("gfx950", f"v_mfma_f32_16x16x128_f8f6f4 a[0:3], v[0:5], v[0:3], 0 cbsz:2 blgp:4 / {READ_RESULT}", "s_nop 7"),
    ],
    "mfma-addend": [("gfx90a", f"{MEDIUM} / v_accvgpr_write_b32 a4, 0", "s_nop 6")],
    "dgemm-then-fma": [("gfx90a", f"{DOUBLE} / v_fma_f64 v[8:9], v[8:9], v[8:9], v[8:9]", "s_nop 1")],
    "store-across-dgemm": [("gfx90a", f"v_mov_b32 v9, 0 / {DOUBLE} / ds_write_b32 v8, v9", "s_nop 0")],
    "dot-result": [
        ("gfx90a", f"{DOT} / {USE}", "s_nop 2"),
        ("gfx90a", f"{DOT} / {DOT}", ""),
        ("gfx942", f"{DOT} / {SMALL}", "s_nop 2"),
    ],
    "trans-result": [
        ("gfx1250", f"{RCP} / v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]", "v_nop"),
        ("gfx942", f"{RCP} / {USE}", "s_nop 0"),
        ("gfx1100", f"{RCP} / s_nop 9 / {USE}", f"{DEPCTR}va_vdst(0)"),
        ("gfx1100", f"{RCP} / .rept 6 / v_nop / .endr / {USE}", ""),
        ("gfx1100", f"{RCP} / v_rcp_f32 v5, v5 / v_rcp_f32 v6, v6 / {USE}", ""),
        ("gfx1100", "v_sqrt_f16 v3.l, v3.l / v_sqrt_f16 v3.h, v3.h", ""),
        ("gfx1150", f"{RCP} / {USE}", ""),
        ("gfx1250", f"{RCP} / s_nop 3 / {USE}", "v_nop"),
    ],
    "trans-source": [("gfx1250", f"{RCP} / v_mov_b32 v1, 0", "v_nop")],
    "partial-result": [
        ("gfx942", f"v_mov_b32_sdwa v0, v1 dst_sel:WORD_1 / {USE}", "s_nop 0"),
        ("gfx942", f"v_mov_b32_sdwa v0, v1 src0_sel:WORD_1 / {USE}", ""),
        ("gfx950", f"v_cvt_scalef32_sr_pk_fp4_f16 v0, v1, v1, v1 / {USE}", "s_nop 0"),
        ("gfx950", f"v_cvt_scalef32_pk_fp4_f32 v0, v1, v1, v1 / {USE}", ""),
        ("gfx942", f"v_fma_f16 v0, v1, v1, v1 op_sel:[0,0,0,1] / {USE}", "s_nop 0"),
    ],
    "sgpr-then-valu": [
        ("gfx942", f"{SGPR} / v_mov_b32 v0, s4", "s_nop 1"),
        ("gfx942", f"{SGPR} / {MASK}", ""),
        ("gfx942", f"{EXEC} / v_mov_b32 v0, 0", ""),
        ("gfx942", f"{EXEC} / v_mov_b32 v0, exec_lo", "s_nop 1"),
    ],
    "vgpr-then-lane": [("gfx942", f"v_mov_b32 v9, 0 / {SGPR}", "s_nop 0")],
    "exec-then-lane": [("gfx942", f"{EXEC} / {SGPR}", "s_nop 3")],
    "memory-then-sgpr-write": [
        ("gfx1010", f"{BUFFER} / s_mov_b32 s4, 0", f"{DEPCTR}vm_vsrc(0)"),
        ("gfx1010", "ds_write_b32 v0, v1 / s_mov_b32 exec_lo, 0", f"{DEPCTR}vm_vsrc(0)"),
        ("gfx1010", f"{BUFFER} / v_nop / s_mov_b32 s4, 0", ""),
        ("gfx1010", f"{BUFFER} / global_load_dword v[8:9], off lds / s_mov_b32 s4, 0", ""),
        ("gfx1030", f"{BUFFER} / s_mov_b32 s4, 0", ""),
    ],
    "smem-then-sgpr-write": [("gfx1010", f"s_load_dword s0, s[4:5], 0 / {SGPR}", "s_mov_b32 null, 0")],
    "exec-read-then-cmpx": [("gfx1010", "s_mov_b32 s0, exec_lo / v_cmpx_eq_u32 v0, v1", f"{DEPCTR}sa_sdst(0)")],
    "lds-branch-memory": [
        ("gfx1010", f"ds_write_b32 v1, v2 / s_branch on / on: / {BUFFER}", "s_waitcnt_vscnt null, 0"),
        ("gfx1010", f"ds_write_b32 v1, v2 / {BUFFER}", ""),
    ],
    "image-then-buffer": [
        (
            "gfx1010",
            "image_sample_d v9, [v1, v3, v2, v5, v4, v7], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D"
            f" / {BUFFER} offset:4",
            "s_nop 0",
        ),
    ],
    "atomic-then-denorm-mode": [("gfx1010", "global_atomic_fmax v[0:1], v2, off / s_denorm_mode 0", "s_nop 2")],
    "cmpx-then-permlane": [
        ("gfx1010", "v_cmpx_eq_u32 v0, v1 / v_nop / v_permlane16_b32 v0, v1, s0, s1", "v_mov_b32 v0, v0"),
    ],
    "wmma-result": [
        ("gfx1100", f"{WMMA} / v_wmma_f32_16x16x16_f16 v[24:31], v[0:7], v[16:23], 0", "v_nop"),
        ("gfx1100", f"{WMMA} / {WMMA}", ""),
        ("gfx1250", f"{WMMA_1250} / v_mov_b32 v30, v0", FOUR_NOPS),
    ],
    "wmma-source": [
        ("gfx1250", f"{WMMA_1250} / v_dual_mov_b32 v8, 0 :: v_dual_mov_b32 v31, 0", FOUR_NOPS),
        ("gfx1250", f"{WMMA_1250} / v_rcp_f32 v8, v30", FOUR_NOPS),
        ("gfx1250", "v_wmma_f32_16x16x32_f16 v[0:7], v[8:15], v[16:23], v[24:31] / v_mov_b32 v24, 0", FOUR_NOPS),
        ("gfx1250", "v_wmma_f32_16x16x64_fp8_fp8 v[0:7], v[8:15], v[16:23], v[0:7] / v_mov_b32 v8, 0", "v_nop"),
        ("gfx1251", f"{WMMA_1250} / v_mov_b32 v8, 0", f"{FOUR_NOPS} / {FOUR_NOPS}"),
        ("gfx1250", f"{WMMA_1250} / v_mov_b32 v8, 0", FOUR_NOPS)],
    "parameter-load": [
        ("gfx1100", f"{USE} / lds_param_load v0, attr0.x wait_vdst:1", f"{DEPCTR}va_vdst(0)"),
        ("gfx1100", f"{USE} / v_nop / lds_param_load v0, attr0.x wait_vdst:1", ""),
        ("gfx1100", "ds_store_b32 v0, v1 / lds_param_load v0, attr0.x", f"{DEPCTR}vm_vsrc(0)"),
        ("gfx1200", "ds_store_b32 v0, v1 / ds_param_load v0, attr0.x wait_vm_vsrc:0", ""),
    ],
    "partial-forwarding": [
        ("gfx1100 wave64", f"{ACROSS_EXEC} / v_add_f32 v2, v0, v1", f"{DEPCTR}va_vdst(0)"),
        ("gfx1100 wave64", f"{ACROSS_EXEC} / v_lshlrev_b64 v[2:3], 2, v[0:1]", ""),
    ],
    "mask-then-write": [
        ("gfx1100 wave64", f"{MASK} / s_mov_b64 s[4:5], 0 / {MASK}", f"{DEPCTR}sa_sdst(0)"),
        ("gfx1100 wave64", f"{MASK} / v_cmp_eq_u32 s[4:5], v0, v1 / {MASK}", f"{DEPCTR}va_sdst(0)"),
        ("gfx1100 wave64", f"s_mov_b64 s[4:5], 0 / {MASK}", ""),
        ("gfx1100 wave64", f"{MASK} / s_mov_b32 s4, 0 / {DEPCTR}sa_sdst(0) / s_mov_b32 s5, 0 / {MASK}", ""),
    ],
    "sgpr-read-then-write": [
        ("gfx1200", "v_mov_b32 v0, s5 / s_mov_b32 s4, 0 / s_mov_b32 s6, s4", "s_wait_alu depctr_sa_sdst(0)"),
        ("gfx1200", "v_mov_b32 v0, s4 / s_mov_b32 s4, 0 / s_setpc_b64 s[0:1]", "s_wait_alu depctr_sa_sdst(0)"),
        ("gfx1200", "v_mov_b32 v0, s6 / s_mov_b32 s4, 0 / s_mov_b32 s7, s4", ""),
        ("gfx1200", f"v_mov_b32 v0, s4 / {SGPR} / s_mov_b32 s6, s4 / v_mov_b32 v0, s4", ""),
    ],
}

ADVISORY_CASES = {
    "xnack-clause-habit": ("gfx900", "global_load_short_d16 v1, v8, s[0:1]", "s_nop 0", BUFFER),
    "mask-habit": ("gfx942", "v_cmp_eq_u32 s[4:5], v5, v6", "s_nop 1", MASK),
    "agpr-move-habit": ("gfx908", READ_RESULT, "s_nop 1", "ds_write_b32 v0, v9"),
    "mask-write-habit": ("gfx1100 wave64", f"{MASK} / s_mov_b64 s[4:5], 0", f"{DEPCTR}sa_sdst(0)", "s_mov_b32 s0, s1"),
}
# fmt: on


@pytest.mark.parametrize(
    ("code", "target", "program", "fix"), [(code, *case) for code in CASES for case in CASES[code]]
)
def test_hazard(code, target, program, fix):
    assert_finding(program, target, code, fix)


@pytest.mark.parametrize("code", ADVISORY_CASES)
def test_an_advisory_hazard_is_reported_only_if_most_occurrences_are_guarded(code):
    target, producer, guard, consumer = ADVISORY_CASES[code]
    guarded, unguarded = f"{producer} / {guard} / {consumer} / s_endpgm", f"{producer} / {consumer} / s_endpgm"
    for unguarded_count, guarded_count in ((1, 10), (30, 20)):
        assert check_program(" / ".join([unguarded] * unguarded_count + [guarded] * guarded_count), target) == []
    assert_finding(" / ".join([unguarded] + [guarded] * 20), target, code, guard)


def build_optional_producers(count):
    """The path that skips every producer has no VALU instruction, so it adds no distance."""
    return " / ".join([f"s_cbranch_scc0 1 / {RCP}"] * count)


def test_a_consumer_is_found_after_many_blocks_that_add_no_distance():
    program = f"{RCP} / .rept 1000 / s_cbranch_scc0 0 / .endr / {USE}"
    assert_finding(program, "gfx1100", "trans-result", f"{DEPCTR}va_vdst(0)")


def test_long_searches_without_a_consumer_stay_within_the_budget():
    assert check_program(f"{build_optional_producers(600)} / v_mov_b32 v2, v3", "gfx1100") == []


def test_a_state_without_a_consumer_is_searched_again_for_another_register():
    program = f"v_rcp_f32 v5, v1 / s_branch join / {RCP} / join: / .rept 40 / s_cbranch_scc0 0 / .endr / {USE}"
    assert_finding(program, "gfx1100", "trans-result", f"{DEPCTR}va_vdst(0)")


def test_a_search_that_exhausts_the_budget_is_reported_as_unanalyzed():
    program = f"{build_optional_producers(560)} / {USE}"
    findings = check_program(program, "gfx1100")
    assert {finding.code for finding in findings} == {"trans-result", "unanalyzed"}
    assert "the search for the hazard trans-result of v_rcp_f32 stops" in findings[0].message
    assert check_program(apply_fixes(program, findings), "gfx1100") == []


def test_every_hazard_has_a_case_and_a_row_in_the_docs():
    targets = [target.configured(wave) for target in get_registry().list_targets() for wave in target.wave_sizes]
    declarations = [entry for target in targets for entry in get_registry().get_instruction_set(target).hazards]
    codes = {entry.code for entry in declarations if isinstance(entry, Hazard)}
    assert codes == {*CASES, *ADVISORY_CASES}
    documented = set(re.findall(r"^\| `([a-z0-9-]+)` [|†]", (PROJECT_ROOT / "docs/hazards.md").read_text(), re.M))
    assert codes <= documented
