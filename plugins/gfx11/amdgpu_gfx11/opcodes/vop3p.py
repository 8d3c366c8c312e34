"""Packed arithmetic, mixed-precision multiply-adds and dot products."""

from amdgpu_common.profiles import vop3p
from amdgpu_core.plugin import LLVM24

from ..processors import BEFORE_GFX11_7, GFX11_7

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
    (0x11, "v_pk_min_f16", vop3p.PK_F16_BINARY, BEFORE_GFX11_7),
    (0x11, "v_pk_min_num_f16", vop3p.PK_F16_BINARY, GFX11_7),
    (0x12, "v_pk_max_f16", vop3p.PK_F16_BINARY, BEFORE_GFX11_7),
    (0x12, "v_pk_max_num_f16", vop3p.PK_F16_BINARY, GFX11_7),
    (0x13, "v_dot2_f32_f16", vop3p.DOT2_F16),
    (0x16, "v_dot4_i32_iu8", vop3p.DOT_I8_OR_I4),
    (0x16, "v_dot4_i32_i8", vop3p.DOT_SIGNED_I8_OR_I4_LLVM22, ~LLVM24),
    (0x16, "v_dot4_i32_i8", vop3p.DOT_SIGNED_I8_OR_I4, LLVM24),
    (0x17, "v_dot4_u32_u8", vop3p.DOT_I8_OR_I4),
    (0x18, "v_dot8_i32_iu4", vop3p.DOT_I8_OR_I4),
    (0x18, "v_dot8_i32_i4", vop3p.DOT_SIGNED_I8_OR_I4_LLVM22, ~LLVM24),
    (0x18, "v_dot8_i32_i4", vop3p.DOT_SIGNED_I8_OR_I4, LLVM24),
    (0x19, "v_dot8_u32_u4", vop3p.DOT_I8_OR_I4),
    (0x1A, "v_dot2_f32_bf16", vop3p.DOT2_BF16),
    (0x1D, "v_pk_minimum_f16", vop3p.PK_F16_BINARY, GFX11_7),
    (0x1E, "v_pk_maximum_f16", vop3p.PK_F16_BINARY, GFX11_7),
    (0x20, "v_fma_mix_f32", vop3p.MIX_F16),
    (0x21, "v_fma_mixlo_f16", vop3p.MIX_F16_TO_HALF),
    (0x22, "v_fma_mixhi_f16", vop3p.MIX_F16_TO_HALF),
    (0x24, "v_dot4_f32_fp8_bf8", vop3p.DOT4_FP8, GFX11_7),
    (0x25, "v_dot4_f32_bf8_fp8", vop3p.DOT4_FP8, GFX11_7),
    (0x26, "v_dot4_f32_fp8_fp8", vop3p.DOT4_FP8, GFX11_7),
    (0x27, "v_dot4_f32_bf8_bf8", vop3p.DOT4_FP8, GFX11_7),
)

VOP3P_GFX11_7_ALIASES = {
    "v_pk_min_f16": "v_pk_min_num_f16",  # 0x11
    "v_pk_max_f16": "v_pk_max_num_f16",  # 0x12
}
