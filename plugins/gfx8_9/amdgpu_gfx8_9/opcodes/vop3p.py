"""Packed arithmetic, mixed-precision multiply-adds and dot products."""

from amdgpu_common.profiles import vop3p

from ..agpr_moves import AgprMove
from ..processors import FMA_MIX, GFX9, GFX90A, GFX906, GFX908, GFX940, GFX950, MAD_MIX

_GFX906_TO_GFX90A = GFX906 & ~GFX940

# From gfx940 on, a dot product cannot select the halves of its sources.
_DOT2_BF16_NOOPSEL = vop3p.DOT2_BF16._replace(op_sel_sources=())
_DOT2_F16_NOOPSEL = vop3p.DOT2_F16._replace(op_sel_sources=())
_DOT2_I16_NOOPSEL = vop3p.DOT2_I16._replace(op_sel_sources=())

VOP3P = (
    (0x00, "v_pk_mad_i16", vop3p.PK_I16_TERNARY, GFX9),
    (0x01, "v_pk_mul_lo_u16", vop3p.PK_I16_BINARY, GFX9),
    (0x02, "v_pk_add_i16", vop3p.PK_I16_BINARY, GFX9),
    (0x03, "v_pk_sub_i16", vop3p.PK_I16_BINARY, GFX9),
    (0x04, "v_pk_lshlrev_b16", vop3p.PK_I16_SHIFT, GFX9),
    (0x05, "v_pk_lshrrev_b16", vop3p.PK_I16_SHIFT, GFX9),
    (0x06, "v_pk_ashrrev_i16", vop3p.PK_I16_SHIFT, GFX9),
    (0x07, "v_pk_max_i16", vop3p.PK_I16_BINARY, GFX9),
    (0x08, "v_pk_min_i16", vop3p.PK_I16_BINARY, GFX9),
    (0x09, "v_pk_mad_u16", vop3p.PK_I16_TERNARY, GFX9),
    (0x0A, "v_pk_add_u16", vop3p.PK_I16_BINARY, GFX9),
    (0x0B, "v_pk_sub_u16", vop3p.PK_I16_BINARY, GFX9),
    (0x0C, "v_pk_max_u16", vop3p.PK_I16_BINARY, GFX9),
    (0x0D, "v_pk_min_u16", vop3p.PK_I16_BINARY, GFX9),
    (0x0E, "v_pk_fma_f16", vop3p.PK_F16_TERNARY, GFX9),
    (0x0F, "v_pk_add_f16", vop3p.PK_F16_BINARY, GFX9),
    (0x10, "v_pk_mul_f16", vop3p.PK_F16_BINARY, GFX9),
    (0x11, "v_pk_min_f16", vop3p.PK_F16_BINARY, GFX9),
    (0x12, "v_pk_max_f16", vop3p.PK_F16_BINARY, GFX9),
    (0x1A, "v_dot2_f32_bf16", _DOT2_BF16_NOOPSEL, GFX950),
    (0x1B, "v_pk_minimum3_f16", vop3p.PK_F16_TERNARY, GFX950),
    (0x1C, "v_pk_maximum3_f16", vop3p.PK_F16_TERNARY, GFX950),
    (0x20, "v_mad_mix_f32", vop3p.MIX_F16, MAD_MIX),
    (0x20, "v_fma_mix_f32", vop3p.MIX_F16, FMA_MIX),
    (0x21, "v_mad_mixlo_f16", vop3p.MIX_F16_TO_HALF, MAD_MIX),
    (0x21, "v_fma_mixlo_f16", vop3p.MIX_F16_TO_HALF, FMA_MIX),
    (0x22, "v_mad_mixhi_f16", vop3p.MIX_F16_TO_HALF, MAD_MIX),
    (0x22, "v_fma_mixhi_f16", vop3p.MIX_F16_TO_HALF, FMA_MIX),
    (0x23, "v_dot2_f32_f16", vop3p.DOT2_F16, _GFX906_TO_GFX90A),
    (0x23, "v_dot2_f32_f16", _DOT2_F16_NOOPSEL, GFX940),
    (0x26, "v_dot2_i32_i16", vop3p.DOT2_I16, _GFX906_TO_GFX90A),
    (0x26, "v_dot2_i32_i16", _DOT2_I16_NOOPSEL, GFX940),
    (0x27, "v_dot2_u32_u16", vop3p.DOT2_I16, _GFX906_TO_GFX90A),
    (0x27, "v_dot2_u32_u16", _DOT2_I16_NOOPSEL, GFX940),
    (0x28, "v_dot4_i32_i8", vop3p.DOT_I8_OR_I4, GFX906),
    (0x29, "v_dot4_u32_u8", vop3p.DOT_I8_OR_I4, GFX906),
    (0x2A, "v_dot8_i32_i4", vop3p.DOT_I8_OR_I4, GFX906),
    (0x2B, "v_dot8_u32_u4", vop3p.DOT_I8_OR_I4, GFX906),
    (0x30, "v_pk_fma_f32", vop3p.PK_F32_TERNARY, GFX90A),
    (0x31, "v_pk_mul_f32", vop3p.PK_F32_BINARY, GFX90A),
    (0x32, "v_pk_add_f32", vop3p.PK_F32_BINARY, GFX90A),
    (0x33, "v_pk_mov_b32", vop3p.PK_F32_BINARY, GFX90A),
)

VOP3P_AGPR_MOVES = (
    (0x58, "v_accvgpr_read_b32", AgprMove.READ, GFX908),
    (0x59, "v_accvgpr_write_b32", AgprMove.WRITE, GFX908),
)

VOP3P_ALIASES = {
    "v_accvgpr_read": "v_accvgpr_read_b32",  # 0x58
    "v_accvgpr_write": "v_accvgpr_write_b32",  # 0x59
}
