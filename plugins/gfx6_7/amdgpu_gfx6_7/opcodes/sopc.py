"""Scalar comparisons."""

from amdgpu_common.profiles import salu

SOPC = (
    (0x00, "s_cmp_eq_i32", salu.COMPARE_B32),
    (0x01, "s_cmp_lg_i32", salu.COMPARE_B32),
    (0x02, "s_cmp_gt_i32", salu.COMPARE_B32),
    (0x03, "s_cmp_ge_i32", salu.COMPARE_B32),
    (0x04, "s_cmp_lt_i32", salu.COMPARE_B32),
    (0x05, "s_cmp_le_i32", salu.COMPARE_B32),
    (0x06, "s_cmp_eq_u32", salu.COMPARE_B32),
    (0x07, "s_cmp_lg_u32", salu.COMPARE_B32),
    (0x08, "s_cmp_gt_u32", salu.COMPARE_B32),
    (0x09, "s_cmp_ge_u32", salu.COMPARE_B32),
    (0x0A, "s_cmp_lt_u32", salu.COMPARE_B32),
    (0x0B, "s_cmp_le_u32", salu.COMPARE_B32),
    (0x0C, "s_bitcmp0_b32", salu.COMPARE_B32),
    (0x0D, "s_bitcmp1_b32", salu.COMPARE_B32),
    (0x0E, "s_bitcmp0_b64", salu.BIT_TEST_B64),
    (0x0F, "s_bitcmp1_b64", salu.BIT_TEST_B64),
    (0x10, "s_setvskip", salu.SET_VSKIP),
)
