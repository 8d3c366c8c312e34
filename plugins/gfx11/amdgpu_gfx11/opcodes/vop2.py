"""Vector ALU instructions with two sources."""

from amdgpu_common.profiles import vop

from ..processors import BEFORE_GFX11_7, GFX11_7

VOP2 = (
    (0x01, "v_cndmask_b32", vop.CNDMASK_B32),
    (0x02, "v_dot2acc_f32_f16", vop.F32_PKF16_PKF16_ACC_E32, BEFORE_GFX11_7),
    (0x03, "v_add_f32", vop.F32_F32_F32),
    (0x04, "v_sub_f32", vop.F32_F32_F32),
    (0x05, "v_subrev_f32", vop.F32_F32_F32_REV),
    (0x06, "v_fmac_dx9_zero_f32", vop.F32_F32_F32_ACC_NODPP),
    (0x07, "v_mul_dx9_zero_f32", vop.F32_F32_F32),
    (0x08, "v_mul_f32", vop.F32_F32_F32),
    (0x09, "v_mul_i32_i24", vop.I32_I32_I32_CLAMP),
    (0x0A, "v_mul_hi_i32_i24", vop.I32_I32_I32),
    (0x0B, "v_mul_u32_u24", vop.I32_I32_I32_CLAMP),
    (0x0C, "v_mul_hi_u32_u24", vop.I32_I32_I32),
    (0x0F, "v_min_f32", vop.F32_F32_F32, BEFORE_GFX11_7),
    (0x0F, "v_min_num_f32", vop.F32_F32_F32, GFX11_7),
    (0x10, "v_max_f32", vop.F32_F32_F32, BEFORE_GFX11_7),
    (0x10, "v_max_num_f32", vop.F32_F32_F32, GFX11_7),
    (0x11, "v_min_i32", vop.I32_I32_I32),
    (0x12, "v_max_i32", vop.I32_I32_I32),
    (0x13, "v_min_u32", vop.I32_I32_I32),
    (0x14, "v_max_u32", vop.I32_I32_I32),
    (0x18, "v_lshlrev_b32", vop.I32_I32_I32_REV),
    (0x19, "v_lshrrev_b32", vop.I32_I32_I32_REV),
    (0x1A, "v_ashrrev_i32", vop.I32_I32_I32_REV),
    (0x1B, "v_and_b32", vop.I32_I32_I32),
    (0x1C, "v_or_b32", vop.I32_I32_I32),
    (0x1D, "v_xor_b32", vop.I32_I32_I32),
    (0x1E, "v_xnor_b32", vop.I32_I32_I32),
    (0x20, "v_add_co_ci_u32", vop.CARRY_IN_OUT_OPTIONAL_VCC),
    (0x21, "v_sub_co_ci_u32", vop.CARRY_IN_OUT_OPTIONAL_VCC),
    (0x22, "v_subrev_co_ci_u32", vop.CARRY_IN_OUT_OPTIONAL_VCC_REV),
    (0x25, "v_add_nc_u32", vop.I32_I32_I32_CLAMP),
    (0x26, "v_sub_nc_u32", vop.I32_I32_I32_CLAMP),
    (0x27, "v_subrev_nc_u32", vop.I32_I32_I32_CLAMP_REV),
    (0x2B, "v_fmac_f32", vop.F32_F32_F32_ACC),
    (0x2C, "v_fmamk_f32", vop.MADMK_F32),
    (0x2D, "v_fmaak_f32", vop.MADAK_F32),
    (0x2F, "v_cvt_pk_rtz_f16_f32", vop.PKF16_F32_F32),
    (0x32, "v_add_f16", vop.F16_F16_F16),
    (0x33, "v_sub_f16", vop.F16_F16_F16),
    (0x34, "v_subrev_f16", vop.F16_F16_F16_REV),
    (0x35, "v_mul_f16", vop.F16_F16_F16),
    (0x36, "v_fmac_f16", vop.F16_F16_F16_ACC),
    (0x37, "v_fmamk_f16", vop.MADMK_F16),
    (0x38, "v_fmaak_f16", vop.MADAK_F16),
    (0x39, "v_max_f16", vop.F16_F16_F16, BEFORE_GFX11_7),
    (0x39, "v_max_num_f16", vop.F16_F16_F16, GFX11_7),
    (0x3A, "v_min_f16", vop.F16_F16_F16, BEFORE_GFX11_7),
    (0x3A, "v_min_num_f16", vop.F16_F16_F16, GFX11_7),
    (0x3B, "v_ldexp_f16", vop.F16_F16_RAW16),
    (0x3C, "v_pk_fmac_f16", vop.PK_FMAC_F16_SPLAT),
)

# A dword of zeros traps.
VOP2_ZERO_DWORD = ((0x00, "v_illegal", None),)

# The mnemonics of earlier generations.
VOP2_ALIASES = {
    "v_dot2c_f32_f16": "v_dot2acc_f32_f16",  # 0x02
    "v_fmac_legacy_f32": "v_fmac_dx9_zero_f32",  # 0x06
    "v_mul_legacy_f32": "v_mul_dx9_zero_f32",  # 0x07
    "v_add_u32": "v_add_nc_u32",  # 0x25
    "v_sub_u32": "v_sub_nc_u32",  # 0x26
    "v_subrev_u32": "v_subrev_nc_u32",  # 0x27
    "v_cvt_pkrtz_f16_f32": "v_cvt_pk_rtz_f16_f32",  # 0x2F
}

VOP2_GFX11_7_ALIASES = {
    "v_min_f32": "v_min_num_f32",  # 0x0F
    "v_max_f32": "v_max_num_f32",  # 0x10
    "v_max_f16": "v_max_num_f16",  # 0x39
    "v_min_f16": "v_min_num_f16",  # 0x3A
}
