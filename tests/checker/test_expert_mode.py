"""gfx12's expert scheduling mode, in which software orders the VALU and memory instructions."""

import pytest
from checker.helpers import assert_finding, check_program

ENABLE, DISABLE = (f"s_setreg_imm32_b32 hwreg(26, 0, 2), {mode}" for mode in (2, 0))
WRITE, OTHER, RCP = "v_mov_b32 v1, 0", "v_mov_b32 v9, 0", "v_rcp_f32 v9, v8"
LOAD, STORE, LDS_STORE = "global_load_b32 v2, v1, s[4:5]", "global_store_b32 v6, v7, s[4:5]", "ds_store_b32 v1, v6"
WMMA = "v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]"
SCALED = "v_wmma_scale_f32_16x16x128_f8f6f4 v[24:31], v[32:47], v[48:63], v[24:31], v64, v65"
VA_VDST, VM_VSRC = "s_wait_alu depctr_va_vdst", "s_wait_alu depctr_vm_vsrc"


@pytest.mark.parametrize("target", ["gfx1200", "gfx1250:xnack-"])
@pytest.mark.parametrize(
    ("program", "fix"),
    [
        (f"{WRITE} / {LOAD} / {WRITE}", ""),
        (f"{ENABLE} / {WRITE} / {LOAD}", f"{VA_VDST}(0)"),
        (f"{ENABLE} / {WRITE} / {OTHER} / {LOAD}", f"{VA_VDST}(1)"),
        (f"{ENABLE} / {WRITE} / {RCP} / {VA_VDST}(1) / {LOAD}", f"{VA_VDST}(0)"),
        (f"{ENABLE} / {WRITE} / .rept 15 / {OTHER} / .endr / {LOAD}", ""),
        (f"{ENABLE} / {WRITE} / v_add_f32 v1, v1, v1", ""),
        (f"{ENABLE} / v_mov_b32 v9, v2 / {LOAD}", f"{VA_VDST}(0)"),
        (f"{ENABLE} / {LOAD} / {WRITE}", f"{VM_VSRC}(0)"),
        (f"{ENABLE} / {LOAD} / {STORE} / {WRITE}", f"{VM_VSRC}(1)"),
        (f"{ENABLE} / {LDS_STORE} / {STORE} / {VM_VSRC}(1) / {WRITE}", f"{VM_VSRC}(0)"),
        # An instruction that has completed has read its sources.
        (f"{ENABLE} / {LOAD} / {STORE} / s_wait_loadcnt 0 / {WRITE}", ""),
        (f"{ENABLE} / {LOAD} / {STORE} / s_wait_loadcnt 1 / {WRITE}", f"{VM_VSRC}(1)"),
        (f"{ENABLE} / {LDS_STORE} / s_wait_dscnt 0 / {WRITE}", ""),
        # The mode follows the control flow.
        (f"{ENABLE} / {DISABLE} / {WRITE} / {LOAD}", ""),
        (f"{ENABLE} / s_setreg_imm32_b32 hwreg(26, 2, 1), 0 / {WRITE} / {LOAD}", f"{VA_VDST}(0)"),
        (f"s_setreg_b32 hwreg(26, 0, 2), s0 / {WRITE} / {LOAD}", f"{VA_VDST}(0)"),
        (f"s_cbranch_scc0 1f / {ENABLE} / 1: / {WRITE} / {LOAD}", f"{VA_VDST}(0)"),
        (f"s_cbranch_scc0 1f / {ENABLE} / s_endpgm / 1: / {WRITE} / {LOAD}", ""),
    ],
)
def test_expert_mode(target, program, fix):
    assert_finding(program, target, "wait-counter", fix)


def test_a_scaled_wmma_counts_twice():
    program = f"{ENABLE} / {WMMA} / {SCALED} / ds_load_b32 v0, v70"
    assert_finding(program, "gfx1250:xnack-", "wait-counter", f"{VA_VDST}(2)")


@pytest.mark.parametrize(
    ("program", "severity"),
    [
        (f"{WMMA} / ds_load_b32 v0, v70", "error"),
        ("v_mov_b32 v9, v0 / ds_load_b32 v0, v70", "warning"),
        (f"{LDS_STORE} / .rept 4 / s_nop 0 / .endr / {WRITE}", "error"),
        (f"{LDS_STORE} / .rept 5 / s_nop 0 / .endr / {WRITE}", "warning"),
        (f"{LDS_STORE} / s_cbranch_scc0 1f / .rept 5 / s_nop 0 / .endr / 1: / {WRITE}", "error"),
        (f"{LDS_STORE} / s_branch 1f / 1: / .rept 5 / s_nop 0 / .endr / {WRITE}", "warning"),
    ],
)
def test_severity(program, severity):
    assert [finding.severity for finding in check_program(f"{ENABLE} / {program}", "gfx1250:xnack-")] == [severity]
