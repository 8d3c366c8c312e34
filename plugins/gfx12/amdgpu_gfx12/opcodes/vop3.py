"""Vector ALU instructions that have only a 64-bit encoding."""

from amdgpu_common.profiles import conversions, extended_vop, vop
from amdgpu_common.profiles.extended_vop import SCALE_SEL, SF32
from amdgpu_common.profiles.valu import (
    F16,
    F32,
    I16,
    I32,
    I64,
    V3,
    V8,
    V16,
    VopProfile,
)
from amdgpu_common.sources import OperandKinds
from amdgpu_core.plugin import LLVM24

from ..processors import FULL_ISA, GFX1250, RDNA4

_LITERAL_F16 = F16._replace(kinds=F16.kinds & ~OperandKinds.INLINE)
_LLVM22_F16 = F16._replace(kinds=F16.kinds | OperandKinds.UNSUPPORTED_INLINE)

_CVT_PK_FP8_F16_CLAMP = extended_vop.CVT_PK_FP8_F16._replace(clamp=True)
_I16_F32_F32_CLAMP_OPSEL = VopProfile(I16, F32, F32, clamp=True, op_sel=True)
_I32_F32_I32_CLAMP_BYTESEL_ACC = VopProfile(
    I32, F32, I32, clamp=True, extra_modifiers=conversions.DST_BYTE_SEL, reads_dst=True
)
_I32_I32_I32_I32_ALU64 = VopProfile(I32, I32, I32, I32, uses_64_bit_alu=True)
_I64_I32_I32_I64_CLAMP = VopProfile(I64, I32, I32, I64, clamp=True)
_I64_I64_I64 = VopProfile(I64, I64, I64)
_SF32_LITERAL_F16_NODPP = VopProfile(SF32, _LITERAL_F16, dpp=False)
_SF32_LLVM22_F16_NODPP = VopProfile(SF32, _LLVM22_F16, dpp=False)
_V16_V3_I32_SCALESEL_NODPP = VopProfile(V16, V3, I32, extra_modifiers=SCALE_SEL, dpp=False, reads_mode=True)
_V3_V16_I32_I32_NODPP = VopProfile(V3, V16, I32, I32, dpp=False, reads_mode=True)
_V3_V16_I32_NODPP = VopProfile(V3, V16, I32, dpp=False, reads_mode=True)
_V3_V8_I32_I32_NODPP = VopProfile(V3, V8, I32, I32, dpp=False, reads_mode=True)
_V3_V8_I32_NODPP = VopProfile(V3, V8, I32, dpp=False, reads_mode=True)
_V8_V3_I32_SCALESEL_NODPP = VopProfile(V8, V3, I32, extra_modifiers=SCALE_SEL, dpp=False, reads_mode=True)

VOP3 = (
    (0x209, "v_fma_dx9_zero_f32", vop.F32_F32_F32_F32_NODPP),
    (0x20A, "v_mad_i32_i24", vop.I32_I32_I32_I32_CLAMP),
    (0x20B, "v_mad_u32_u24", vop.I32_I32_I32_I32_CLAMP),
    (0x20C, "v_cubeid_f32", vop.F32_F32_F32_F32, FULL_ISA),
    (0x20D, "v_cubesc_f32", vop.F32_F32_F32_F32, FULL_ISA),
    (0x20E, "v_cubetc_f32", vop.F32_F32_F32_F32, FULL_ISA),
    (0x20F, "v_cubema_f32", vop.F32_F32_F32_F32, FULL_ISA),
    (0x210, "v_bfe_u32", vop.I32_I32_I32_I32),
    (0x211, "v_bfe_i32", vop.I32_I32_I32_I32),
    (0x212, "v_bfi_b32", vop.I32_I32_I32_I32),
    (0x213, "v_fma_f32", vop.F32_F32_F32_F32),
    (0x214, "v_fma_f64", vop.F64_F64_F64_F64),
    (0x215, "v_lerp_u8", vop.I32_I32_I32_I32, FULL_ISA),
    (0x216, "v_alignbit_b32", vop.I32_I32_I32_I16_CLAMP_OPSEL),
    (0x217, "v_alignbyte_b32", vop.I32_I32_I32_I16_CLAMP_OPSEL),
    (0x218, "v_mullit_f32", vop.F32_F32_F32_F32),
    (0x21A, "v_min3_i32", vop.I32_I32_I32_I32),
    (0x21B, "v_min3_u32", vop.I32_I32_I32_I32),
    (0x21D, "v_max3_i32", vop.I32_I32_I32_I32),
    (0x21E, "v_max3_u32", vop.I32_I32_I32_I32),
    (0x220, "v_med3_i32", vop.I32_I32_I32_I32),
    (0x221, "v_med3_u32", vop.I32_I32_I32_I32),
    (0x222, "v_sad_u8", vop.I32_I32_I32_I32_CLAMP, FULL_ISA),
    (0x223, "v_sad_hi_u8", vop.I32_I32_I32_I32_CLAMP, FULL_ISA),
    (0x224, "v_sad_u16", vop.I32_I32_I32_I32_CLAMP, FULL_ISA),
    (0x225, "v_sad_u32", vop.I32_I32_I32_I32_CLAMP, FULL_ISA),
    (0x226, "v_cvt_pk_u8_f32", vop.I32_F32_I32_I32_CLAMP),
    (0x227, "v_div_fixup_f32", vop.F32_F32_F32_F32_NODPP),
    (0x228, "v_div_fixup_f64", vop.F64_F64_F64_F64),
    (0x229, "v_min3_num_f32", vop.F32_F32_F32_F32),
    (0x22A, "v_max3_num_f32", vop.F32_F32_F32_F32),
    (0x22B, "v_min3_num_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x22C, "v_max3_num_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x22D, "v_minimum3_f32", vop.F32_F32_F32_F32),
    (0x22E, "v_maximum3_f32", vop.F32_F32_F32_F32),
    (0x22F, "v_minimum3_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x230, "v_maximum3_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x231, "v_med3_num_f32", vop.F32_F32_F32_F32),
    (0x232, "v_med3_num_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x233, "v_bitop3_b16", vop.BITOP3_B16, GFX1250),
    (0x234, "v_bitop3_b32", vop.BITOP3_B32, GFX1250),
    (0x235, "v_mad_u32", _I32_I32_I32_I32_ALU64, GFX1250),
    (0x237, "v_div_fmas_f32", vop.DIV_FMAS_F32),
    (0x238, "v_div_fmas_f64", vop.DIV_FMAS_F64),
    (0x239, "v_msad_u8", vop.I32_I32_I32_I32_CLAMP, FULL_ISA),
    (0x23A, "v_qsad_pk_u16_u8", vop.QSAD_PK_U16, FULL_ISA),
    (0x23B, "v_mqsad_pk_u16_u8", vop.QSAD_PK_U16, FULL_ISA),
    (0x23D, "v_mqsad_u32_u8", vop.QSAD_U32, FULL_ISA),
    (0x23F, "v_perm_pk16_b4_u4", extended_vop.B32X2_I32_I32_B32X2_NODPP, GFX1250),
    (0x240, "v_xor3_b32", vop.I32_I32_I32_I32),
    (0x241, "v_mad_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x242, "v_perm_pk16_b6_u4", extended_vop.V3_I32_I64_B32X2_NODPP, GFX1250),
    (0x243, "v_perm_pk16_b8_u4", extended_vop.V4_I64_I64_B32X2_NODPP, GFX1250),
    (0x244, "v_perm_b32", vop.I32_I32_I32_I32),
    (0x245, "v_xad_u32", vop.I32_I32_I32_I32),
    (0x246, "v_lshl_add_u32", vop.I32_I32_I32_I32),
    (0x247, "v_add_lshl_u32", vop.I32_I32_I32_I32),
    (0x248, "v_fma_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x24A, "v_min3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x24B, "v_min3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x24D, "v_max3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x24E, "v_max3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x250, "v_med3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x251, "v_med3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x252, "v_lshl_add_u64", vop.I64_I64_I32_I64, GFX1250),
    (0x253, "v_mad_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x254, "v_div_fixup_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x255, "v_add3_u32", vop.I32_I32_I32_I32),
    (0x256, "v_lshl_or_b32", vop.I32_I32_I32_I32),
    (0x257, "v_and_or_b32", vop.I32_I32_I32_I32),
    (0x258, "v_or3_b32", vop.I32_I32_I32_I32),
    (0x259, "v_mad_u32_u16", vop.I32_I16_I16_I32_CLAMP_OPSEL),
    (0x25A, "v_mad_i32_i16", vop.I32_I16_I16_I32_CLAMP_OPSEL),
    (0x25B, "v_permlane16_b32", vop.PERMLANE16),
    (0x25C, "v_permlanex16_b32", vop.PERMLANE16),
    (0x25D, "v_cndmask_b16", vop.CNDMASK_B16),
    (0x25E, "v_add_max_i32", vop.I32_I32_I32_I32_CLAMP, GFX1250),
    (0x25F, "v_add_max_u32", vop.I32_I32_I32_I32_CLAMP, GFX1250),
    (0x260, "v_add_min_i32", vop.I32_I32_I32_I32_CLAMP, GFX1250),
    (0x261, "v_add_min_u32", vop.I32_I32_I32_I32_CLAMP, GFX1250),
    (0x262, "v_maxmin_u32", vop.I32_I32_I32_I32),
    (0x263, "v_minmax_u32", vop.I32_I32_I32_I32),
    (0x264, "v_maxmin_i32", vop.I32_I32_I32_I32),
    (0x265, "v_minmax_i32", vop.I32_I32_I32_I32),
    (0x266, "v_dot2_f16_f16", vop.DOT2_F16_F16, RDNA4),
    (0x267, "v_dot2_bf16_bf16", vop.DOT2_BF16_BF16, RDNA4),
    (0x268, "v_minmax_num_f32", vop.F32_F32_F32_F32),
    (0x269, "v_maxmin_num_f32", vop.F32_F32_F32_F32),
    (0x26A, "v_minmax_num_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x26B, "v_maxmin_num_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x26C, "v_minimummaximum_f32", vop.F32_F32_F32_F32),
    (0x26D, "v_maximumminimum_f32", vop.F32_F32_F32_F32),
    (0x26E, "v_minimummaximum_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x26F, "v_maximumminimum_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x270, "v_permlane_bcast_b32", extended_vop.I32_V1_UNIFORM_UNIFORM_NODPP, GFX1250),
    (0x271, "v_permlane_up_b32", extended_vop.I32_V1_UNIFORM_UNIFORM_NODPP, GFX1250),
    (0x272, "v_permlane_down_b32", extended_vop.I32_V1_UNIFORM_UNIFORM_NODPP, GFX1250),
    (0x273, "v_permlane_xor_b32", extended_vop.I32_V1_UNIFORM_UNIFORM_NODPP, GFX1250),
    (0x280, "v_s_exp_f32", extended_vop.SF32_F32_NODPP),
    (0x281, "v_s_exp_f16", _SF32_LLVM22_F16_NODPP, ~LLVM24),
    (0x281, "v_s_exp_f16", _SF32_LITERAL_F16_NODPP, LLVM24),
    (0x282, "v_s_log_f32", extended_vop.SF32_F32_NODPP),
    (0x283, "v_s_log_f16", _SF32_LLVM22_F16_NODPP, ~LLVM24),
    (0x283, "v_s_log_f16", _SF32_LITERAL_F16_NODPP, LLVM24),
    (0x284, "v_s_rcp_f32", extended_vop.SF32_F32_NODPP),
    (0x285, "v_s_rcp_f16", _SF32_LLVM22_F16_NODPP, ~LLVM24),
    (0x285, "v_s_rcp_f16", _SF32_LITERAL_F16_NODPP, LLVM24),
    (0x286, "v_s_rsq_f32", extended_vop.SF32_F32_NODPP),
    (0x287, "v_s_rsq_f16", _SF32_LLVM22_F16_NODPP, ~LLVM24),
    (0x287, "v_s_rsq_f16", _SF32_LITERAL_F16_NODPP, LLVM24),
    (0x288, "v_s_sqrt_f32", extended_vop.SF32_F32_NODPP),
    (0x289, "v_s_sqrt_f16", _SF32_LLVM22_F16_NODPP, ~LLVM24),
    (0x289, "v_s_sqrt_f16", _SF32_LITERAL_F16_NODPP, LLVM24),
    (0x290, "v_ashr_pk_i8_i32", vop.I32_I32_I32_I32_OPSEL, GFX1250),
    (0x291, "v_ashr_pk_u8_i32", vop.I32_I32_I32_I32_OPSEL, GFX1250),
    (0x297, "v_cvt_scalef32_sr_pk8_fp4_f32", extended_vop.I32_V8_I32_I32_NODPP, GFX1250),
    (0x298, "v_cvt_scalef32_sr_pk8_fp8_f32", extended_vop.B32X2_V8_I32_I32_NODPP, GFX1250),
    (0x299, "v_cvt_scalef32_sr_pk8_bf8_f32", extended_vop.B32X2_V8_I32_I32_NODPP, GFX1250),
    (0x29F, "v_cvt_scale_pk8_f16_fp4", extended_vop.V4_V1_I32_SCALESEL_NODPP, GFX1250),
    (0x2A0, "v_cvt_scale_pk8_bf16_fp4", extended_vop.V4_V1_I32_SCALESEL_NODPP, GFX1250),
    (0x2A1, "v_cvt_scale_pk8_f32_fp4", extended_vop.V8_V1_I32_SCALESEL_NODPP, GFX1250),
    (0x2A8, "v_cvt_scale_pk8_f16_fp8", extended_vop.V4_V2_I32_SCALESEL_NODPP, GFX1250),
    (0x2A9, "v_cvt_scale_pk8_bf16_fp8", extended_vop.V4_V2_I32_SCALESEL_NODPP, GFX1250),
    (0x2AA, "v_cvt_scale_pk8_f32_fp8", extended_vop.V8_V2_I32_SCALESEL_NODPP, GFX1250),
    (0x2AB, "v_cvt_scale_pk8_f16_bf8", extended_vop.V4_V2_I32_SCALESEL_NODPP, GFX1250),
    (0x2AC, "v_cvt_scale_pk8_bf16_bf8", extended_vop.V4_V2_I32_SCALESEL_NODPP, GFX1250),
    (0x2AD, "v_cvt_scale_pk8_f32_bf8", extended_vop.V8_V2_I32_SCALESEL_NODPP, GFX1250),
    (0x2B0, "v_cvt_scalef32_pk8_fp4_f32", extended_vop.I32_V8_I32_NODPP, GFX1250),
    (0x2B3, "v_cvt_scalef32_pk8_fp4_f16", extended_vop.I32_V4_I32_NODPP, GFX1250),
    (0x2B4, "v_cvt_scalef32_pk8_fp8_bf16", extended_vop.B32X2_V4_I32_NODPP, GFX1250),
    (0x2B5, "v_cvt_scalef32_pk8_bf8_bf16", extended_vop.B32X2_V4_I32_NODPP, GFX1250),
    (0x2B8, "v_cvt_scalef32_pk8_fp4_bf16", extended_vop.I32_V4_I32_NODPP, GFX1250),
    (0x2B9, "v_cvt_scalef32_sr_pk8_fp4_f16", extended_vop.I32_V4_I32_I32_NODPP, GFX1250),
    (0x2BC, "v_cvt_scalef32_sr_pk8_fp4_bf16", extended_vop.I32_V4_I32_I32_NODPP, GFX1250),
    (0x2BF, "v_cvt_scalef32_sr_pk8_fp8_f16", extended_vop.B32X2_V4_I32_I32_NODPP, GFX1250),
    (0x2C0, "v_cvt_scalef32_sr_pk8_fp8_bf16", extended_vop.B32X2_V4_I32_I32_NODPP, GFX1250),
    (0x2C1, "v_cvt_scalef32_sr_pk8_bf8_f16", extended_vop.B32X2_V4_I32_I32_NODPP, GFX1250),
    (0x2C2, "v_cvt_scalef32_sr_pk8_bf8_bf16", extended_vop.B32X2_V4_I32_I32_NODPP, GFX1250),
    (0x2C3, "v_cvt_scalef32_pk8_fp8_f32", extended_vop.B32X2_V8_I32_NODPP, GFX1250),
    (0x2C4, "v_cvt_scalef32_pk8_fp8_f16", extended_vop.B32X2_V4_I32_NODPP, GFX1250),
    (0x2C5, "v_cvt_scalef32_pk8_bf8_f32", extended_vop.B32X2_V8_I32_NODPP, GFX1250),
    (0x2C6, "v_cvt_scalef32_pk8_bf8_f16", extended_vop.B32X2_V4_I32_NODPP, GFX1250),
    (0x2C7, "v_cvt_scale_pk16_f16_fp6", _V8_V3_I32_SCALESEL_NODPP, GFX1250),
    (0x2C8, "v_cvt_scale_pk16_bf16_fp6", _V8_V3_I32_SCALESEL_NODPP, GFX1250),
    (0x2C9, "v_cvt_scale_pk16_f32_fp6", _V16_V3_I32_SCALESEL_NODPP, GFX1250),
    (0x2CA, "v_cvt_scale_pk16_f16_bf6", _V8_V3_I32_SCALESEL_NODPP, GFX1250),
    (0x2CB, "v_cvt_scale_pk16_bf16_bf6", _V8_V3_I32_SCALESEL_NODPP, GFX1250),
    (0x2CC, "v_cvt_scale_pk16_f32_bf6", _V16_V3_I32_SCALESEL_NODPP, GFX1250),
    (0x2CD, "v_cvt_scalef32_pk16_fp6_f32", _V3_V16_I32_NODPP, GFX1250),
    (0x2CE, "v_cvt_scalef32_pk16_bf6_f32", _V3_V16_I32_NODPP, GFX1250),
    (0x2CF, "v_cvt_scalef32_pk16_fp6_f16", _V3_V8_I32_NODPP, GFX1250),
    (0x2D0, "v_cvt_scalef32_pk16_bf6_f16", _V3_V8_I32_NODPP, GFX1250),
    (0x2D1, "v_cvt_scalef32_pk16_fp6_bf16", _V3_V8_I32_NODPP, GFX1250),
    (0x2D2, "v_cvt_scalef32_pk16_bf6_bf16", _V3_V8_I32_NODPP, GFX1250),
    (0x2D3, "v_cvt_scalef32_sr_pk16_fp6_f32", _V3_V16_I32_I32_NODPP, GFX1250),
    (0x2D4, "v_cvt_scalef32_sr_pk16_bf6_f32", _V3_V16_I32_I32_NODPP, GFX1250),
    (0x2D5, "v_cvt_scalef32_sr_pk16_fp6_f16", _V3_V8_I32_I32_NODPP, GFX1250),
    (0x2D6, "v_cvt_scalef32_sr_pk16_bf6_f16", _V3_V8_I32_I32_NODPP, GFX1250),
    (0x2D7, "v_cvt_scalef32_sr_pk16_fp6_bf16", _V3_V8_I32_I32_NODPP, GFX1250),
    (0x2D8, "v_cvt_scalef32_sr_pk16_bf6_bf16", _V3_V8_I32_I32_NODPP, GFX1250),
    (0x2FA, "v_mad_nc_u64_u32", _I64_I32_I32_I64_CLAMP, GFX1250),
    (0x2FB, "v_mad_nc_i64_i32", _I64_I32_I32_I64_CLAMP, GFX1250),
    (0x2FC, "v_div_scale_f32", vop.DIV_SCALE_F32),
    (0x2FD, "v_div_scale_f64", vop.DIV_SCALE_F64),
    (0x2FE, "v_mad_co_u64_u32", vop.MAD_64_32_CARRY_OUT),
    (0x2FF, "v_mad_co_i64_i32", vop.MAD_64_32_CARRY_OUT),
    (0x300, "v_add_co_u32", vop.CARRY_OUT),
    (0x301, "v_sub_co_u32", vop.CARRY_OUT),
    (0x302, "v_subrev_co_u32", vop.CARRY_OUT_REV),
    (0x303, "v_add_nc_u16", vop.I16_I16_I16_CLAMP_OPSEL),
    (0x304, "v_sub_nc_u16", vop.I16_I16_I16_CLAMP_OPSEL),
    (0x305, "v_mul_lo_u16", vop.I16_I16_I16),
    (0x306, "v_cvt_pk_i16_f32", vop.I32_F32_F32_CLAMP),
    (0x307, "v_cvt_pk_u16_f32", vop.I32_F32_F32_CLAMP),
    (0x309, "v_max_u16", vop.I16_I16_I16),
    (0x30A, "v_max_i16", vop.I16_I16_I16),
    (0x30B, "v_min_u16", vop.I16_I16_I16),
    (0x30C, "v_min_i16", vop.I16_I16_I16),
    (0x30D, "v_add_nc_i16", vop.I16_I16_I16_CLAMP_OPSEL),
    (0x30E, "v_sub_nc_i16", vop.I16_I16_I16_CLAMP_OPSEL),
    (0x30F, "v_permlane16_var_b32", extended_vop.PERMLANE16_VAR),
    (0x310, "v_permlanex16_var_b32", extended_vop.PERMLANE16_VAR),
    (0x311, "v_pack_b32_f16", vop.I32_F16_F16_CLAMP_OPSEL),
    (0x312, "v_cvt_pk_norm_i16_f16", vop.I32_F16_F16_CLAMP_OPSEL, FULL_ISA),
    (0x313, "v_cvt_pk_norm_u16_f16", vop.I32_F16_F16_CLAMP_OPSEL, FULL_ISA),
    (0x314, "v_permlane_idx_gen_b32", extended_vop.I32_V1_UNIFORM_NODPP, GFX1250),
    (0x318, "v_min_u64", _I64_I64_I64, GFX1250),
    (0x319, "v_max_u64", _I64_I64_I64, GFX1250),
    (0x31A, "v_min_i64", _I64_I64_I64, GFX1250),
    (0x31B, "v_max_i64", _I64_I64_I64, GFX1250),
    (0x31C, "v_ldexp_f32", vop.F32_F32_I32),
    (0x31D, "v_bfm_b32", vop.I32_I32_I32),
    (0x31E, "v_bcnt_u32_b32", vop.I32_I32_I32),
    (0x31F, "v_mbcnt_lo_u32_b32", vop.I32_I32_I32),
    (0x320, "v_mbcnt_hi_u32_b32", vop.I32_I32_I32),
    (0x321, "v_cvt_pk_norm_i16_f32", vop.I32_F32_F32_CLAMP, FULL_ISA),
    (0x322, "v_cvt_pk_norm_u16_f32", vop.I32_F32_F32_CLAMP, FULL_ISA),
    (0x323, "v_cvt_pk_u16_u32", vop.I32_I32_I32),
    (0x324, "v_cvt_pk_i16_i32", vop.I32_I32_I32),
    (0x325, "v_sub_nc_i32", vop.I32_I32_I32_CLAMP),
    (0x326, "v_add_nc_i32", vop.I32_I32_I32_CLAMP),
    (0x32B, "v_ldexp_f64", vop.F64_F64_I32),
    (0x32C, "v_mul_lo_u32", vop.I32_I32_I32_ALU64),
    (0x32D, "v_mul_hi_u32", vop.I32_I32_I32_ALU64),
    (0x32E, "v_mul_hi_i32", vop.I32_I32_I32_ALU64),
    (0x32F, "v_trig_preop_f64", vop.F64_F64_I32_NODPP),
    (0x338, "v_lshlrev_b16", vop.I16_I16_I16_REV),
    (0x339, "v_lshrrev_b16", vop.I16_I16_I16_REV),
    (0x33A, "v_ashrrev_i16", vop.I16_I16_I16_REV),
    (0x33D, "v_lshrrev_b64", vop.SHIFT_B64_REV, RDNA4),
    (0x33D, "v_lshrrev_b64", extended_vop.I64_I32_I64_REV, GFX1250),
    (0x33E, "v_ashrrev_i64", vop.SHIFT_B64_REV, RDNA4),
    (0x33E, "v_ashrrev_i64", extended_vop.I64_I32_I64_REV, GFX1250),
    (0x341, "v_minimum_f64", vop.F64_F64_F64),
    (0x342, "v_maximum_f64", vop.F64_F64_F64),
    (0x362, "v_and_b16", vop.I16_I16_I16),
    (0x363, "v_or_b16", vop.I16_I16_I16),
    (0x364, "v_xor_b16", vop.I16_I16_I16),
    (0x365, "v_minimum_f32", vop.F32_F32_F32),
    (0x366, "v_maximum_f32", vop.F32_F32_F32),
    (0x367, "v_minimum_f16", vop.F16_F16_F16_OPSEL),
    (0x368, "v_maximum_f16", vop.F16_F16_F16_OPSEL),
    (0x369, "v_cvt_pk_fp8_f32", _I16_F32_F32_CLAMP_OPSEL, GFX1250),
    (0x369, "v_cvt_pk_fp8_f32", conversions.CVT_PK_FP8_F32, RDNA4),
    (0x36A, "v_cvt_pk_bf8_f32", conversions.CVT_PK_FP8_F32),
    (0x36B, "v_cvt_sr_fp8_f32", conversions.CVT_SR_FP8_F32, RDNA4),
    (0x36B, "v_cvt_sr_fp8_f32", _I32_F32_I32_CLAMP_BYTESEL_ACC, GFX1250),
    (0x36C, "v_cvt_sr_bf8_f32", conversions.CVT_SR_FP8_F32),
    (0x36D, "v_cvt_pk_bf16_f32", vop.PKBF16_F32_F32, GFX1250),
    (0x36E, "v_cvt_sr_pk_bf16_f32", extended_vop.PKBF16_F32_F32_I32, GFX1250),
    (0x36F, "v_cvt_pk_f16_f32", vop.PKF16_F32_F32, GFX1250),
    (0x370, "v_cvt_sr_pk_f16_f32", extended_vop.PKF16_F32_F32_I32, GFX1250),
    (0x372, "v_cvt_pk_fp8_f16", _CVT_PK_FP8_F16_CLAMP, GFX1250 & ~LLVM24),
    (0x372, "v_cvt_pk_fp8_f16", extended_vop.CVT_PK_FP8_F16, GFX1250 & LLVM24),
    (0x373, "v_cvt_pk_bf8_f16", _CVT_PK_FP8_F16_CLAMP, GFX1250 & ~LLVM24),
    (0x373, "v_cvt_pk_bf8_f16", extended_vop.CVT_PK_FP8_F16, GFX1250 & LLVM24),
    (0x374, "v_cvt_sr_fp8_f16", extended_vop.CVT_SR_FP8_F16, GFX1250),
    (0x375, "v_cvt_sr_bf8_f16", extended_vop.CVT_SR_FP8_F16, GFX1250),
)

# These instructions were in VOP2 on gfx6 and gfx7, and keep the suffix _e32.
VOP3_LANE_ACCESS = (
    (0x360, "v_readlane_b32", vop.READLANE),
    (0x361, "v_writelane_b32", vop.WRITELANE),
)

# The mnemonics of earlier generations.
VOP3_ALIASES = {
    "v_fma_legacy_f32": "v_fma_dx9_zero_f32",  # 0x209
    "v_min3_f32": "v_min3_num_f32",  # 0x229
    "v_max3_f32": "v_max3_num_f32",  # 0x22A
    "v_min3_f16": "v_min3_num_f16",  # 0x22B
    "v_max3_f16": "v_max3_num_f16",  # 0x22C
    "v_med3_f32": "v_med3_num_f32",  # 0x231
    "v_med3_f16": "v_med3_num_f16",  # 0x232
    "v_xor_add_u32": "v_xad_u32",  # 0x245
    "v_add3_nc_u32": "v_add3_u32",  # 0x255
    "v_minmax_f32": "v_minmax_num_f32",  # 0x268
    "v_maxmin_f32": "v_maxmin_num_f32",  # 0x269
    "v_minmax_f16": "v_minmax_num_f16",  # 0x26A
    "v_maxmin_f16": "v_maxmin_num_f16",  # 0x26B
    "v_mad_u64_u32": "v_mad_co_u64_u32",  # 0x2FE
    "v_mad_i64_i32": "v_mad_co_i64_i32",  # 0x2FF
    "v_cvt_pknorm_i16_f16": "v_cvt_pk_norm_i16_f16",  # 0x312
    "v_cvt_pknorm_u16_f16": "v_cvt_pk_norm_u16_f16",  # 0x313
    "v_cvt_pknorm_i16_f32": "v_cvt_pk_norm_i16_f32",  # 0x321
    "v_cvt_pknorm_u16_f32": "v_cvt_pk_norm_u16_f32",  # 0x322
    "v_sub_i32": "v_sub_nc_i32",  # 0x325
    "v_add_i32": "v_add_nc_i32",  # 0x326
}
