"""Scalar ALU instructions with two sources."""

from amdgpu_common.profiles import salu, salu_float

SOP2 = (
    (0x00, "s_add_co_u32", salu.BINARY_B32_SCC),
    (0x01, "s_sub_co_u32", salu.BINARY_B32_SCC),
    (0x02, "s_add_co_i32", salu.BINARY_B32_SCC),
    (0x03, "s_sub_co_i32", salu.BINARY_B32_SCC),
    (0x04, "s_add_co_ci_u32", salu.CARRY_B32),
    (0x05, "s_sub_co_ci_u32", salu.CARRY_B32),
    (0x06, "s_min_i32", salu.BINARY_B32_SCC),
    (0x07, "s_min_u32", salu.BINARY_B32_SCC),
    (0x08, "s_max_i32", salu.BINARY_B32_SCC),
    (0x09, "s_max_u32", salu.BINARY_B32_SCC),
    (0x0A, "s_cselect_b32", salu.CSELECT_B32),
    (0x0B, "s_cselect_b64", salu.CSELECT_B64),
    (0x0E, "s_and_b32", salu.BINARY_B32_SCC),
    (0x0F, "s_and_b64", salu.BINARY_B64_SCC),
    (0x10, "s_or_b32", salu.BINARY_B32_SCC),
    (0x11, "s_or_b64", salu.BINARY_B64_SCC),
    (0x12, "s_xor_b32", salu.BINARY_B32_SCC),
    (0x13, "s_xor_b64", salu.BINARY_B64_SCC),
    (0x14, "s_and_not1_b32", salu.BINARY_B32_SCC),
    (0x15, "s_and_not1_b64", salu.BINARY_B64_SCC),
    (0x16, "s_or_not1_b32", salu.BINARY_B32_SCC),
    (0x17, "s_or_not1_b64", salu.BINARY_B64_SCC),
    (0x18, "s_nand_b32", salu.BINARY_B32_SCC),
    (0x19, "s_nand_b64", salu.BINARY_B64_SCC),
    (0x1A, "s_nor_b32", salu.BINARY_B32_SCC),
    (0x1B, "s_nor_b64", salu.BINARY_B64_SCC),
    (0x1C, "s_xnor_b32", salu.BINARY_B32_SCC),
    (0x1D, "s_xnor_b64", salu.BINARY_B64_SCC),
    (0x1E, "s_lshl_b32", salu.BINARY_B32_SCC),
    (0x1F, "s_lshl_b64", salu.SHIFT_B64_SCC),
    (0x20, "s_lshr_b32", salu.BINARY_B32_SCC),
    (0x21, "s_lshr_b64", salu.SHIFT_B64_SCC),
    (0x22, "s_ashr_i32", salu.BINARY_B32_SCC),
    (0x23, "s_ashr_i64", salu.SHIFT_B64_SCC),
    (0x24, "s_bfm_b32", salu.BINARY_B32),
    (0x25, "s_bfm_b64", salu.BINARY_B64_B32),
    (0x26, "s_mul_i32", salu.BINARY_B32),
    (0x27, "s_bfe_u32", salu.BINARY_B32_SCC),
    (0x28, "s_bfe_i32", salu.BINARY_B32_SCC),
    (0x29, "s_bfe_u64", salu.SHIFT_B64_SCC),
    (0x2A, "s_bfe_i64", salu.SHIFT_B64_SCC),
    (0x2C, "s_absdiff_i32", salu.BINARY_B32_SCC),
    (0x2E, "s_lshl1_add_u32", salu.BINARY_B32_SCC),
    (0x2F, "s_lshl2_add_u32", salu.BINARY_B32_SCC),
    (0x30, "s_lshl3_add_u32", salu.BINARY_B32_SCC),
    (0x31, "s_lshl4_add_u32", salu.BINARY_B32_SCC),
    (0x32, "s_pack_ll_b32_b16", salu.BINARY_B32),
    (0x33, "s_pack_lh_b32_b16", salu.BINARY_B32),
    (0x34, "s_pack_hh_b32_b16", salu.BINARY_B32),
    (0x35, "s_mul_hi_u32", salu.BINARY_B32),
    (0x36, "s_mul_hi_i32", salu.BINARY_B32),
    (0x37, "s_pack_hl_b32_b16", salu.BINARY_B32),
    (0x40, "s_add_f32", salu_float.BINARY_F32),
    (0x41, "s_sub_f32", salu_float.BINARY_F32),
    (0x42, "s_min_num_f32", salu_float.BINARY_F32),
    (0x43, "s_max_num_f32", salu_float.BINARY_F32),
    (0x44, "s_mul_f32", salu_float.BINARY_F32),
    (0x45, "s_fmaak_f32", salu_float.FMAAK_F32),
    (0x46, "s_fmamk_f32", salu_float.FMAMK_F32),
    (0x47, "s_fmac_f32", salu_float.FMAC_F32),
    (0x48, "s_cvt_pk_rtz_f16_f32", salu_float.BINARY_F32),
    (0x49, "s_add_f16", salu_float.BINARY_F16),
    (0x4A, "s_sub_f16", salu_float.BINARY_F16),
    (0x4B, "s_min_num_f16", salu_float.BINARY_F16),
    (0x4C, "s_max_num_f16", salu_float.BINARY_F16),
    (0x4D, "s_mul_f16", salu_float.BINARY_F16),
    (0x4E, "s_fmac_f16", salu_float.FMAC_F16),
    (0x4F, "s_minimum_f32", salu_float.BINARY_F32),
    (0x50, "s_maximum_f32", salu_float.BINARY_F32),
    (0x51, "s_minimum_f16", salu_float.BINARY_F16),
    (0x52, "s_maximum_f16", salu_float.BINARY_F16),
    (0x53, "s_add_nc_u64", salu.BINARY_B64),
    (0x54, "s_sub_nc_u64", salu.BINARY_B64),
    (0x55, "s_mul_u64", salu.BINARY_B64),
)

# The mnemonics of earlier generations.
ALIASES = {
    "s_add_u32": "s_add_co_u32",  # 0x00
    "s_sub_u32": "s_sub_co_u32",  # 0x01
    "s_add_i32": "s_add_co_i32",  # 0x02
    "s_sub_i32": "s_sub_co_i32",  # 0x03
    "s_addc_u32": "s_add_co_ci_u32",  # 0x04
    "s_subb_u32": "s_sub_co_ci_u32",  # 0x05
    "s_andn2_b32": "s_and_not1_b32",  # 0x14
    "s_andn2_b64": "s_and_not1_b64",  # 0x15
    "s_orn2_b32": "s_or_not1_b32",  # 0x16
    "s_orn2_b64": "s_or_not1_b64",  # 0x17
    "s_min_f32": "s_min_num_f32",  # 0x42
    "s_max_f32": "s_max_num_f32",  # 0x43
    "s_min_f16": "s_min_num_f16",  # 0x4B
    "s_max_f16": "s_max_num_f16",  # 0x4C
    "s_add_u64": "s_add_nc_u64",  # 0x53
    "s_sub_u64": "s_sub_nc_u64",  # 0x54
}
