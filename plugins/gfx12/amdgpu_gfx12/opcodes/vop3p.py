"""Packed arithmetic, mixed-precision multiply-adds and dot products."""

from amdgpu_common.constants import B32, B64, V2F64
from amdgpu_common.profiles import vop3p
from amdgpu_common.profiles.vop3p import Vop3pProfile
from amdgpu_core.plugin import LLVM24

from ..processors import GFX1250, GFX1251, RDNA4

_V2B32, _V2B64 = B32.with_width(2), B64.with_width(4)

_PK_F64_BINARY = Vop3pProfile((V2F64, V2F64), op_sel_sources=None)
_PK_F64_TERNARY = Vop3pProfile((V2F64, V2F64, V2F64), op_sel_sources=None)
_PK_I64_BINARY = Vop3pProfile((_V2B64, _V2B64), op_sel_sources=None)
_PK_I64_SHIFT_ADD = Vop3pProfile((_V2B64, _V2B32, _V2B64), op_sel_sources=None, neg_sources=(), has_clamp=False)
_PK_I16_TERNARY_NONEG = vop3p.PK_I16_TERNARY._replace(neg_sources=())

VOP3P = (
    (0x00, "v_pk_mad_i16", vop3p.PK_I16_TERNARY),
    (0x01, "v_pk_mul_lo_u16", vop3p.PK_I16_BINARY),
    (0x02, "v_pk_add_i16", vop3p.PK_I16_BINARY),
    (0x03, "v_pk_sub_i16", vop3p.PK_I16_BINARY),
    (0x04, "v_pk_lshlrev_b16", vop3p.PK_I16_SHIFT),
    (0x05, "v_pk_lshrrev_b16", vop3p.PK_I16_SHIFT),
    (0x06, "v_pk_ashrrev_i16", vop3p.PK_I16_SHIFT),
    (0x07, "v_pk_max_i16", vop3p.PK_I16_BINARY),
    (0x08, "v_pk_min_i16", vop3p.PK_I16_BINARY),
    (0x09, "v_pk_mad_u16", vop3p.PK_I16_TERNARY),
    (0x0A, "v_pk_add_u16", vop3p.PK_I16_BINARY),
    (0x0B, "v_pk_sub_u16", vop3p.PK_I16_BINARY),
    (0x0C, "v_pk_max_u16", vop3p.PK_I16_BINARY),
    (0x0D, "v_pk_min_u16", vop3p.PK_I16_BINARY),
    (0x0E, "v_pk_fma_f16", vop3p.PK_F16_TERNARY),
    (0x0F, "v_pk_add_f16", vop3p.PK_F16_BINARY),
    (0x10, "v_pk_mul_f16", vop3p.PK_F16_BINARY),
    (0x11, "v_pk_fma_bf16", vop3p.PK_BF16_TERNARY, GFX1250),
    (0x13, "v_dot2_f32_f16", vop3p.DOT2_F16, RDNA4),
    (0x14, "v_pk_add_max_i16", _PK_I16_TERNARY_NONEG, GFX1250),
    (0x15, "v_pk_add_max_u16", _PK_I16_TERNARY_NONEG, GFX1250),
    (0x16, "v_dot4_i32_iu8", vop3p.DOT_I8_OR_I4),
    (0x16, "v_dot4_i32_i8", vop3p.DOT_SIGNED_I8_OR_I4_LLVM22, ~LLVM24),
    (0x16, "v_dot4_i32_i8", vop3p.DOT_SIGNED_I8_OR_I4, LLVM24),
    (0x17, "v_dot4_u32_u8", vop3p.DOT_I8_OR_I4),
    (0x18, "v_dot8_i32_iu4", vop3p.DOT_I8_OR_I4),
    (0x18, "v_dot8_i32_i4", vop3p.DOT_SIGNED_I8_OR_I4_LLVM22, ~LLVM24),
    (0x18, "v_dot8_i32_i4", vop3p.DOT_SIGNED_I8_OR_I4, LLVM24),
    (0x19, "v_dot8_u32_u4", vop3p.DOT_I8_OR_I4),
    (0x1A, "v_dot2_f32_bf16", vop3p.DOT2_BF16, RDNA4),
    (0x1B, "v_pk_min_num_f16", vop3p.PK_F16_BINARY),
    (0x1C, "v_pk_max_num_f16", vop3p.PK_F16_BINARY),
    (0x1D, "v_pk_minimum_f16", vop3p.PK_F16_BINARY),
    (0x1E, "v_pk_maximum_f16", vop3p.PK_F16_BINARY),
    (0x1F, "v_pk_fma_f32", vop3p.PK_F32_TERNARY, GFX1250),
    (0x20, "v_fma_mix_f32", vop3p.MIX_F16),
    (0x21, "v_fma_mixlo_f16", vop3p.MIX_F16_TO_HALF),
    (0x22, "v_fma_mixhi_f16", vop3p.MIX_F16_TO_HALF),
    (0x23, "v_pk_add_bf16", vop3p.PK_BF16_BINARY, GFX1250),
    (0x24, "v_dot4_f32_fp8_bf8", vop3p.DOT4_FP8, RDNA4),
    (0x25, "v_dot4_f32_bf8_fp8", vop3p.DOT4_FP8, RDNA4),
    (0x26, "v_dot4_f32_fp8_fp8", vop3p.DOT4_FP8, RDNA4),
    (0x27, "v_dot4_f32_bf8_bf8", vop3p.DOT4_FP8, RDNA4),
    (0x28, "v_pk_mul_f32", vop3p.PK_F32_BINARY, GFX1250),
    (0x29, "v_pk_add_f32", vop3p.PK_F32_BINARY, GFX1250),
    (0x2A, "v_pk_mul_bf16", vop3p.PK_BF16_BINARY, GFX1250),
    (0x2B, "v_pk_min_num_bf16", vop3p.PK_BF16_BINARY, GFX1250),
    (0x2C, "v_pk_max_num_bf16", vop3p.PK_BF16_BINARY, GFX1250),
    (0x2D, "v_pk_add_min_i16", _PK_I16_TERNARY_NONEG, GFX1250),
    (0x2E, "v_pk_add_min_u16", _PK_I16_TERNARY_NONEG, GFX1250),
    (0x2F, "v_pk_max3_i16", _PK_I16_TERNARY_NONEG, GFX1250),
    (0x30, "v_pk_max3_u16", _PK_I16_TERNARY_NONEG, GFX1250),
    (0x31, "v_pk_min3_i16", _PK_I16_TERNARY_NONEG, GFX1250),
    (0x32, "v_pk_min3_u16", _PK_I16_TERNARY_NONEG, GFX1250),
    (0x36, "v_pk_minimum3_f16", vop3p.PK_F16_TERNARY, GFX1250),
    (0x37, "v_pk_maximum3_f16", vop3p.PK_F16_TERNARY, GFX1250),
    (0x38, "v_pk_min3_num_f16", vop3p.PK_F16_TERNARY, GFX1250),
    (0x39, "v_pk_max3_num_f16", vop3p.PK_F16_TERNARY, GFX1250),
    (0x3B, "v_pk_fma_f64", _PK_F64_TERNARY, GFX1251),
    (0x3C, "v_pk_mul_f64", _PK_F64_BINARY, GFX1251),
    (0x3D, "v_fma_mix_f32_bf16", vop3p.MIX_BF16, GFX1250),
    (0x3E, "v_fma_mixlo_bf16", vop3p.MIX_BF16_TO_HALF, GFX1250),
    (0x3F, "v_fma_mixhi_bf16", vop3p.MIX_BF16_TO_HALF, GFX1250),
    (0x4B, "v_pk_add_f64", _PK_F64_BINARY, GFX1251),
    (0x4C, "v_pk_add_nc_u64", _PK_I64_BINARY, GFX1251),
    (0x4D, "v_pk_sub_nc_u64", _PK_I64_BINARY, GFX1251),
    (0x4E, "v_pk_max_num_f64", _PK_F64_BINARY, GFX1251),
    (0x4F, "v_pk_min_num_f64", _PK_F64_BINARY, GFX1251),
    (0x7E, "v_pk_lshl_add_u64", _PK_I64_SHIFT_ADD, GFX1251),
)

# The mnemonics of earlier generations.
VOP3P_ALIASES = {
    "v_pk_min_f16": "v_pk_min_num_f16",  # 0x1B
    "v_pk_max_f16": "v_pk_max_num_f16",  # 0x1C
}

VOP3P_GFX1250_ALIASES = {
    "v_fma_mix_f32_f16": "v_fma_mix_f32",  # 0x20
}
