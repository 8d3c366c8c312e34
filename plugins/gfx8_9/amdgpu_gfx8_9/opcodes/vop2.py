"""Vector ALU instructions with two sources."""

from amdgpu_common.profiles import vop
from amdgpu_common.profiles.valu import F32, I16, I32, PKBF16, PKF16, SdwaSupport, VopProfile

from ..processors import BEFORE_GFX940, GFX8_ONLY, GFX9, GFX90A, GFX906, GFX908, GFX940, GFX950

_BEFORE_GFX90A = ~GFX90A

_CARRY_OUT_OPTIONAL_VCC = VopProfile(I32, I32, I32, clamp=True, has_carry_out=True)
_CARRY_OUT_OPTIONAL_VCC_REV = VopProfile(I32, I32, I32, clamp=True, has_carry_out=True, is_reversed=True)
_F32_PKBF16_PKBF16_ACC = VopProfile(F32, PKBF16, PKBF16, reads_dst=True)
_F32_PKF16_PKF16_ACC = VopProfile(F32, PKF16, PKF16, reads_dst=True)
_I16_I16_I16_CLAMP = VopProfile(I16, I16, I16, clamp=True)
_I16_I16_I16_CLAMP_REV = VopProfile(I16, I16, I16, clamp=True, is_reversed=True)
_I32_I32_I32_CLAMP_ACC = VopProfile(I32, I32, I32, clamp=True, reads_dst=True)
_PK_FMAC_F16 = VopProfile(PKF16, PKF16, PKF16, op_sel=(None, None, None), reads_dst=True, sdwa=SdwaSupport.ALWAYS)

VOP2 = (
    (0x00, "v_cndmask_b32", vop.CNDMASK_B32),
    (0x01, "v_add_f32", vop.F32_F32_F32),
    (0x02, "v_sub_f32", vop.F32_F32_F32),
    (0x03, "v_subrev_f32", vop.F32_F32_F32_REV),
    (0x04, "v_fmac_f64", vop.F64_F64_F64_ACC, GFX90A),
    (0x04, "v_mul_legacy_f32", vop.F32_F32_F32, _BEFORE_GFX90A),
    (0x05, "v_mul_f32", vop.F32_F32_F32),
    (0x06, "v_mul_i32_i24", vop.I32_I32_I32_CLAMP),
    (0x07, "v_mul_hi_i32_i24", vop.I32_I32_I32),
    (0x08, "v_mul_u32_u24", vop.I32_I32_I32_CLAMP),
    (0x09, "v_mul_hi_u32_u24", vop.I32_I32_I32),
    (0x0A, "v_min_f32", vop.F32_F32_F32),
    (0x0B, "v_max_f32", vop.F32_F32_F32),
    (0x0C, "v_min_i32", vop.I32_I32_I32),
    (0x0D, "v_max_i32", vop.I32_I32_I32),
    (0x0E, "v_min_u32", vop.I32_I32_I32),
    (0x0F, "v_max_u32", vop.I32_I32_I32),
    (0x10, "v_lshrrev_b32", vop.I32_I32_I32_REV),
    (0x11, "v_ashrrev_i32", vop.I32_I32_I32_REV),
    (0x12, "v_lshlrev_b32", vop.I32_I32_I32_REV),
    (0x13, "v_and_b32", vop.I32_I32_I32),
    (0x14, "v_or_b32", vop.I32_I32_I32),
    (0x15, "v_xor_b32", vop.I32_I32_I32),
    (0x16, "v_dot2c_f32_bf16", _F32_PKBF16_PKBF16_ACC, GFX950),
    (0x16, "v_mac_f32", vop.F32_F32_F32_ACC, BEFORE_GFX940),
    (0x17, "v_madmk_f32", vop.MADMK_F32, BEFORE_GFX940),
    (0x17, "v_fmamk_f32", vop.MADMK_F32, GFX940),
    (0x18, "v_madak_f32", vop.MADAK_F32, BEFORE_GFX940),
    (0x18, "v_fmaak_f32", vop.MADAK_F32, GFX940),
    (0x19, "v_add_co_u32", _CARRY_OUT_OPTIONAL_VCC, GFX9),
    (0x19, "v_add_u32", vop.CARRY_OUT, GFX8_ONLY),
    (0x1A, "v_sub_co_u32", _CARRY_OUT_OPTIONAL_VCC, GFX9),
    (0x1A, "v_sub_u32", vop.CARRY_OUT, GFX8_ONLY),
    (0x1B, "v_subrev_co_u32", _CARRY_OUT_OPTIONAL_VCC_REV, GFX9),
    (0x1B, "v_subrev_u32", vop.CARRY_OUT_REV, GFX8_ONLY),
    (0x1C, "v_addc_co_u32", vop.CARRY_IN_OUT, GFX9),
    (0x1C, "v_addc_u32", vop.CARRY_IN_OUT, GFX8_ONLY),
    (0x1D, "v_subb_co_u32", vop.CARRY_IN_OUT, GFX9),
    (0x1D, "v_subb_u32", vop.CARRY_IN_OUT, GFX8_ONLY),
    (0x1E, "v_subbrev_co_u32", vop.CARRY_IN_OUT_REV, GFX9),
    (0x1E, "v_subbrev_u32", vop.CARRY_IN_OUT_REV, GFX8_ONLY),
    (0x1F, "v_add_f16", vop.F16_F16_F16),
    (0x20, "v_sub_f16", vop.F16_F16_F16),
    (0x21, "v_subrev_f16", vop.F16_F16_F16_REV),
    (0x22, "v_mul_f16", vop.F16_F16_F16),
    (0x23, "v_mac_f16", vop.F16_F16_F16_ACC),
    (0x24, "v_madmk_f16", vop.MADMK_F16),
    (0x25, "v_madak_f16", vop.MADAK_F16),
    (0x26, "v_add_u16", _I16_I16_I16_CLAMP),
    (0x27, "v_sub_u16", _I16_I16_I16_CLAMP),
    (0x28, "v_subrev_u16", _I16_I16_I16_CLAMP_REV),
    (0x29, "v_mul_lo_u16", vop.I16_I16_I16),
    (0x2A, "v_lshlrev_b16", vop.I16_I16_I16_REV),
    (0x2B, "v_lshrrev_b16", vop.I16_I16_I16_REV),
    (0x2C, "v_ashrrev_i16", vop.I16_I16_I16_REV),
    (0x2D, "v_max_f16", vop.F16_F16_F16),
    (0x2E, "v_min_f16", vop.F16_F16_F16),
    (0x2F, "v_max_u16", vop.I16_I16_I16),
    (0x30, "v_max_i16", vop.I16_I16_I16),
    (0x31, "v_min_u16", vop.I16_I16_I16),
    (0x32, "v_min_i16", vop.I16_I16_I16),
    (0x33, "v_ldexp_f16", vop.F16_F16_RAW16),
    (0x34, "v_add_u32", vop.I32_I32_I32_CLAMP, GFX9),
    (0x35, "v_sub_u32", vop.I32_I32_I32_CLAMP, GFX9),
    (0x36, "v_subrev_u32", vop.I32_I32_I32_CLAMP_REV, GFX9),
    (0x37, "v_dot2c_f32_f16", _F32_PKF16_PKF16_ACC, GFX908),
    (0x38, "v_dot2c_i32_i16", _I32_I32_I32_CLAMP_ACC, GFX908),
    (0x39, "v_dot4c_i32_i8", _I32_I32_I32_CLAMP_ACC, GFX908),
    (0x3A, "v_dot8c_i32_i4", _I32_I32_I32_CLAMP_ACC, GFX908),
    (0x3B, "v_fmac_f32", vop.F32_F32_F32_ACC, GFX906),
    (0x3C, "v_pk_fmac_f16", _PK_FMAC_F16, GFX908),
    (0x3D, "v_xnor_b32", vop.I32_I32_I32, GFX906),
)

# Sources for code object version 2 use the carry mnemonics of earlier generations.
VOP2_GFX8_V2_ALIASES = {
    "v_add_i32": "v_add_u32",  # 0x19
    "v_sub_i32": "v_sub_u32",  # 0x1A
    "v_subrev_i32": "v_subrev_u32",  # 0x1B
}

VOP2_GFX9_V2_ALIASES = {
    "v_add_i32": "v_add_co_u32",  # 0x19
    "v_add_u32": "v_add_co_u32",  # 0x19
    "v_sub_i32": "v_sub_co_u32",  # 0x1A
    "v_sub_u32": "v_sub_co_u32",  # 0x1A
    "v_subrev_i32": "v_subrev_co_u32",  # 0x1B
    "v_subrev_u32": "v_subrev_co_u32",  # 0x1B
    "v_addc_u32": "v_addc_co_u32",  # 0x1C
    "v_subb_u32": "v_subb_co_u32",  # 0x1D
    "v_subbrev_u32": "v_subbrev_co_u32",  # 0x1E
}
