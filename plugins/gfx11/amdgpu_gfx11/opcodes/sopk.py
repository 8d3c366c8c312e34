"""Scalar instructions with a 16-bit constant."""

from amdgpu_common.profiles import salu

from .. import hwreg, waitcnt

SOPK = (
    (0x00, "s_movk_i32", salu.MOVE_K),
    (0x01, "s_version", salu.VERSION),
    (0x02, "s_cmovk_i32", salu.CMOV_K),
    (0x03, "s_cmpk_eq_i32", salu.COMPARE_SIGNED_K),
    (0x04, "s_cmpk_lg_i32", salu.COMPARE_SIGNED_K),
    (0x05, "s_cmpk_gt_i32", salu.COMPARE_SIGNED_K),
    (0x06, "s_cmpk_ge_i32", salu.COMPARE_SIGNED_K),
    (0x07, "s_cmpk_lt_i32", salu.COMPARE_SIGNED_K),
    (0x08, "s_cmpk_le_i32", salu.COMPARE_SIGNED_K),
    (0x09, "s_cmpk_eq_u32", salu.COMPARE_UNSIGNED_K),
    (0x0A, "s_cmpk_lg_u32", salu.COMPARE_UNSIGNED_K),
    (0x0B, "s_cmpk_gt_u32", salu.COMPARE_UNSIGNED_K),
    (0x0C, "s_cmpk_ge_u32", salu.COMPARE_UNSIGNED_K),
    (0x0D, "s_cmpk_lt_u32", salu.COMPARE_UNSIGNED_K),
    (0x0E, "s_cmpk_le_u32", salu.COMPARE_UNSIGNED_K),
    (0x0F, "s_addk_i32", salu.UPDATE_K_SCC),
    (0x10, "s_mulk_i32", salu.UPDATE_K),
    (0x11, "s_getreg_b32", hwreg.GETREG),
    (0x12, "s_setreg_b32", hwreg.SETREG),
    (0x13, "s_setreg_imm32_b32", hwreg.SETREG_IMM32),
    (0x14, "s_call_b64", salu.CALL),
    (0x16, "s_subvector_loop_begin", salu.SUBVECTOR_LOOP),
    (0x17, "s_subvector_loop_end", salu.SUBVECTOR_LOOP),
    (0x18, "s_waitcnt_vscnt", waitcnt.SINGLE_COUNTER),
    (0x19, "s_waitcnt_vmcnt", waitcnt.SINGLE_COUNTER),
    (0x1A, "s_waitcnt_expcnt", waitcnt.SINGLE_COUNTER),
    (0x1B, "s_waitcnt_lgkmcnt", waitcnt.SINGLE_COUNTER),
)
