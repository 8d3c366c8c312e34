"""Scalar instructions with a 16-bit constant."""

from amdgpu_common.profiles import salu

from .. import hwreg

SOPK = (
    (0x00, "s_movk_i32", salu.MOVE_K),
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
    (0x11, "s_cbranch_i_fork", salu.FORK_K),
    (0x12, "s_getreg_b32", hwreg.GETREG),
    (0x13, "s_setreg_b32", hwreg.SETREG),
    (0x15, "s_setreg_imm32_b32", hwreg.SETREG_IMM32),
)
