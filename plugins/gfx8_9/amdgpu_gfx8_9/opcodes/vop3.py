"""Vector ALU instructions that have only a 64-bit encoding."""

from amdgpu_common.profiles import vop
from amdgpu_common.profiles.valu import BF16, F16, F32, I16, I32, PKBF16, PKF16, PKF32, V6, V16, V32, VopProfile
from amdgpu_common.sources import OperandKinds

from ..processors import BEFORE_GFX940, FP8, GFX8_ONLY, GFX9, GFX90A, GFX940, GFX950

# Of the scalar operand codes, only read-only values such as src_scc are legal. LLVM encodes a number as a code.
_VPKF32 = PKF32._replace(
    kinds=OperandKinds.VGPR | OperandKinds.SGPR,
    excluded_files=("sgpr", "ttmp", "vcc", "exec", "flat_scratch"),
    lossy_syntax=("literal",),
)

_F16_F16_F16_F16 = VopProfile(F16, F16, F16, F16)
_F32_I32_F32_NOCLAMP_OPSEL = VopProfile(F32, I32, F32, clamp=False, op_sel=True)
_I16_I16_I16_I16_CLAMP = VopProfile(I16, I16, I16, I16, clamp=True)
_I32_BF16_I32_F32_OPSEL_ACC = VopProfile(I32, BF16, I32, F32, op_sel=True, reads_dst=True)
_I32_F16_I32_F32_OPSEL_ACC = VopProfile(I32, F16, I32, F32, op_sel=True, reads_dst=True)
_I32_F32_F32_F32_OPSEL_ACC = VopProfile(I32, F32, F32, F32, op_sel=True, reads_dst=True)
_I32_F32_F32_OPSEL_ACC = VopProfile(I32, F32, F32, op_sel=True, reads_dst=True)
_I32_F32_I32_F32_OPSEL_ACC = VopProfile(I32, F32, I32, F32, op_sel=True, reads_dst=True)
_I32_F32_I32_OPSEL4_ACC = VopProfile(I32, F32, I32, op_sel=(0, 1, 2, 3), reads_dst=True)
_I32_PKBF16_F32_OPSEL4_ACC = VopProfile(I32, PKBF16, F32, op_sel=(0, 1, 2, 3), reads_dst=True)
_I32_PKBF16_F32_OPSEL_ACC = VopProfile(I32, PKBF16, F32, op_sel=True, reads_dst=True)
_I32_PKBF16_I32_F32_OPSEL_ACC = VopProfile(I32, PKBF16, I32, F32, op_sel=True, reads_dst=True)
_I32_PKF16_F32_OPSEL4_ACC = VopProfile(I32, PKF16, F32, op_sel=(0, 1, 2, 3), reads_dst=True)
_I32_PKF16_F32_OPSEL_ACC = VopProfile(I32, PKF16, F32, op_sel=True, reads_dst=True)
_I32_PKF16_I32_F32_OPSEL_ACC = VopProfile(I32, PKF16, I32, F32, op_sel=True, reads_dst=True)
_I32_VPKF32_I32_F32_OPSEL_ACC = VopProfile(I32, _VPKF32, I32, F32, op_sel=True, reads_dst=True)
_PKBF16_F32_I32_NOCLAMP_OPSEL_ACC = VopProfile(PKBF16, F32, I32, clamp=False, op_sel=True, reads_dst=True)
_PKBF16_I32_F32_NOCLAMP_OPSEL = VopProfile(PKBF16, I32, F32, clamp=False, op_sel=True)
_PKF16_F32_I32_NOCLAMP_OPSEL_ACC = VopProfile(PKF16, F32, I32, clamp=False, op_sel=True, reads_dst=True)
_PKF16_I32_F32_NOCLAMP_OPSEL = VopProfile(PKF16, I32, F32, clamp=False, op_sel=True)
_PKF16_I32_F32_NOCLAMP_OPSEL_ACC = VopProfile(PKF16, I32, F32, clamp=False, op_sel=True, reads_dst=True)
_PKF32_I32_F32_NOCLAMP_OPSEL = VopProfile(PKF32, I32, F32, clamp=False, op_sel=True)
_V16_V6_I32 = VopProfile(V16, V6, I32, reads_mode=True)
_V32_V6_I32 = VopProfile(V32, V6, I32, reads_mode=True)
_V6_V16_I32 = VopProfile(V6, V16, I32, reads_mode=True)
_V6_V16_I32_I32 = VopProfile(V6, V16, I32, I32, reads_mode=True)
_V6_V16_V16_I32 = VopProfile(V6, V16, V16, I32, reads_mode=True)
_V6_V32_I32_I32 = VopProfile(V6, V32, I32, I32, reads_mode=True)

VOP3 = (
    (0x1C0, "v_mad_legacy_f32", vop.F32_F32_F32_F32, BEFORE_GFX940),
    (0x1C1, "v_mad_f32", vop.F32_F32_F32_F32, BEFORE_GFX940),
    (0x1C2, "v_mad_i32_i24", vop.I32_I32_I32_I32_CLAMP),
    (0x1C3, "v_mad_u32_u24", vop.I32_I32_I32_I32_CLAMP),
    (0x1C4, "v_cubeid_f32", vop.F32_F32_F32_F32),
    (0x1C5, "v_cubesc_f32", vop.F32_F32_F32_F32),
    (0x1C6, "v_cubetc_f32", vop.F32_F32_F32_F32),
    (0x1C7, "v_cubema_f32", vop.F32_F32_F32_F32),
    (0x1C8, "v_bfe_u32", vop.I32_I32_I32_I32),
    (0x1C9, "v_bfe_i32", vop.I32_I32_I32_I32),
    (0x1CA, "v_bfi_b32", vop.I32_I32_I32_I32),
    (0x1CB, "v_fma_f32", vop.F32_F32_F32_F32),
    (0x1CC, "v_fma_f64", vop.F64_F64_F64_F64),
    (0x1CD, "v_lerp_u8", vop.I32_I32_I32_I32),
    (0x1CE, "v_alignbit_b32", vop.I32_I32_I32_I32_CLAMP_OPSEL),
    (0x1CF, "v_alignbyte_b32", vop.I32_I32_I32_I32_CLAMP_OPSEL),
    (0x1D0, "v_min3_f32", vop.F32_F32_F32_F32),
    (0x1D1, "v_min3_i32", vop.I32_I32_I32_I32),
    (0x1D2, "v_min3_u32", vop.I32_I32_I32_I32),
    (0x1D3, "v_max3_f32", vop.F32_F32_F32_F32),
    (0x1D4, "v_max3_i32", vop.I32_I32_I32_I32),
    (0x1D5, "v_max3_u32", vop.I32_I32_I32_I32),
    (0x1D6, "v_med3_f32", vop.F32_F32_F32_F32),
    (0x1D7, "v_med3_i32", vop.I32_I32_I32_I32),
    (0x1D8, "v_med3_u32", vop.I32_I32_I32_I32),
    (0x1D9, "v_sad_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x1DA, "v_sad_hi_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x1DB, "v_sad_u16", vop.I32_I32_I32_I32_CLAMP),
    (0x1DC, "v_sad_u32", vop.I32_I32_I32_I32_CLAMP),
    (0x1DD, "v_cvt_pk_u8_f32", vop.I32_F32_I32_I32_CLAMP),
    (0x1DE, "v_div_fixup_f32", vop.F32_F32_F32_F32_NODPP),
    (0x1DF, "v_div_fixup_f64", vop.F64_F64_F64_F64),
    (0x1E0, "v_div_scale_f32", vop.DIV_SCALE_F32),
    (0x1E1, "v_div_scale_f64", vop.DIV_SCALE_F64),
    (0x1E2, "v_div_fmas_f32", vop.DIV_FMAS_F32),
    (0x1E3, "v_div_fmas_f64", vop.DIV_FMAS_F64),
    (0x1E4, "v_msad_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x1E5, "v_qsad_pk_u16_u8", vop.QSAD_PK_U16),
    (0x1E6, "v_mqsad_pk_u16_u8", vop.QSAD_PK_U16),
    (0x1E7, "v_mqsad_u32_u8", vop.QSAD_U32),
    (0x1E8, "v_mad_u64_u32", vop.MAD_64_32_CARRY_OUT),
    (0x1E9, "v_mad_i64_i32", vop.MAD_64_32_CARRY_OUT),
    (0x1EA, "v_mad_f16", _F16_F16_F16_F16, GFX8_ONLY),
    (0x1EA, "v_mad_legacy_f16", _F16_F16_F16_F16, GFX9),
    (0x1EB, "v_mad_legacy_u16", _I16_I16_I16_I16_CLAMP, GFX9),
    (0x1EB, "v_mad_u16", _I16_I16_I16_I16_CLAMP, GFX8_ONLY),
    (0x1EC, "v_mad_i16", _I16_I16_I16_I16_CLAMP, GFX8_ONLY),
    (0x1EC, "v_mad_legacy_i16", _I16_I16_I16_I16_CLAMP, GFX9),
    (0x1ED, "v_perm_b32", vop.I32_I32_I32_I32),
    (0x1EE, "v_fma_f16", _F16_F16_F16_F16, GFX8_ONLY),
    (0x1EE, "v_fma_legacy_f16", _F16_F16_F16_F16, GFX9),
    (0x1EF, "v_div_fixup_f16", _F16_F16_F16_F16, GFX8_ONLY),
    (0x1EF, "v_div_fixup_legacy_f16", _F16_F16_F16_F16, GFX9),
    (0x1F0, "v_cvt_pkaccum_u8_f32", vop.I32_F32_I32_CLAMP_ACC),
    (0x1F1, "v_mad_u32_u16", vop.I32_I16_I16_I32_CLAMP_OPSEL, GFX9),
    (0x1F2, "v_mad_i32_i16", vop.I32_I16_I16_I32_CLAMP_OPSEL, GFX9),
    (0x1F3, "v_xad_u32", vop.I32_I32_I32_I32, GFX9),
    (0x1F4, "v_min3_f16", vop.F16_F16_F16_F16_OPSEL, GFX9),
    (0x1F5, "v_min3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x1F6, "v_min3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x1F7, "v_max3_f16", vop.F16_F16_F16_F16_OPSEL, GFX9),
    (0x1F8, "v_max3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x1F9, "v_max3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x1FA, "v_med3_f16", vop.F16_F16_F16_F16_OPSEL, GFX9),
    (0x1FB, "v_med3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x1FC, "v_med3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x1FD, "v_lshl_add_u32", vop.I32_I32_I32_I32, GFX9),
    (0x1FE, "v_add_lshl_u32", vop.I32_I32_I32_I32, GFX9),
    (0x1FF, "v_add3_u32", vop.I32_I32_I32_I32, GFX9),
    (0x200, "v_lshl_or_b32", vop.I32_I32_I32_I32, GFX9),
    (0x201, "v_and_or_b32", vop.I32_I32_I32_I32, GFX9),
    (0x202, "v_or3_b32", vop.I32_I32_I32_I32, GFX9),
    (0x203, "v_mad_f16", vop.F16_F16_F16_F16_OPSEL, GFX9),
    (0x204, "v_mad_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x205, "v_mad_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x206, "v_fma_f16", vop.F16_F16_F16_F16_OPSEL, GFX9),
    (0x207, "v_div_fixup_f16", vop.F16_F16_F16_F16_OPSEL, GFX9),
    (0x208, "v_lshl_add_u64", vop.I64_I64_I32_I64, GFX940),
    (0x233, "v_bitop3_b16", vop.BITOP3_B16, GFX950),
    (0x234, "v_bitop3_b32", vop.BITOP3_B32, GFX950),
    (0x235, "v_cvt_scalef32_pk_fp8_f32", _I32_F32_F32_F32_OPSEL_ACC, GFX950),
    (0x236, "v_cvt_scalef32_pk_bf8_f32", _I32_F32_F32_F32_OPSEL_ACC, GFX950),
    (0x237, "v_cvt_scalef32_sr_fp8_f32", _I32_F32_I32_F32_OPSEL_ACC, GFX950),
    (0x238, "v_cvt_scalef32_sr_bf8_f32", _I32_F32_I32_F32_OPSEL_ACC, GFX950),
    (0x239, "v_cvt_scalef32_pk_f32_fp8", _PKF32_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x23A, "v_cvt_scalef32_pk_f32_bf8", _PKF32_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x23B, "v_cvt_scalef32_f32_fp8", _F32_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x23C, "v_cvt_scalef32_f32_bf8", _F32_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x23D, "v_cvt_scalef32_pk_fp4_f32", _I32_F32_F32_F32_OPSEL_ACC, GFX950),
    (0x23E, "v_cvt_scalef32_sr_pk_fp4_f32", _I32_VPKF32_I32_F32_OPSEL_ACC, GFX950),
    (0x23F, "v_cvt_scalef32_pk_f32_fp4", _PKF32_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x240, "v_cvt_scalef32_pk_fp8_f16", _I32_PKF16_F32_OPSEL_ACC, GFX950),
    (0x241, "v_cvt_scalef32_pk_bf8_f16", _I32_PKF16_F32_OPSEL_ACC, GFX950),
    (0x242, "v_cvt_scalef32_sr_fp8_f16", _I32_F16_I32_F32_OPSEL_ACC, GFX950),
    (0x243, "v_cvt_scalef32_sr_bf8_f16", _I32_F16_I32_F32_OPSEL_ACC, GFX950),
    (0x244, "v_cvt_scalef32_pk_fp8_bf16", _I32_PKBF16_F32_OPSEL_ACC, GFX950),
    (0x245, "v_cvt_scalef32_pk_bf8_bf16", _I32_PKBF16_F32_OPSEL_ACC, GFX950),
    (0x246, "v_cvt_scalef32_sr_fp8_bf16", _I32_BF16_I32_F32_OPSEL_ACC, GFX950),
    (0x247, "v_cvt_scalef32_sr_bf8_bf16", _I32_BF16_I32_F32_OPSEL_ACC, GFX950),
    (0x248, "v_cvt_scalef32_pk_f16_fp8", _PKF16_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x249, "v_cvt_scalef32_pk_f16_bf8", _PKF16_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x24A, "v_cvt_scalef32_f16_fp8", _PKF16_I32_F32_NOCLAMP_OPSEL_ACC, GFX950),
    (0x24B, "v_cvt_scalef32_f16_bf8", _PKF16_I32_F32_NOCLAMP_OPSEL_ACC, GFX950),
    (0x24C, "v_cvt_scalef32_pk_fp4_f16", _I32_PKF16_F32_OPSEL4_ACC, GFX950),
    (0x24D, "v_cvt_scalef32_pk_fp4_bf16", _I32_PKBF16_F32_OPSEL4_ACC, GFX950),
    (0x24E, "v_cvt_scalef32_sr_pk_fp4_f16", _I32_PKF16_I32_F32_OPSEL_ACC, GFX950),
    (0x24F, "v_cvt_scalef32_sr_pk_fp4_bf16", _I32_PKBF16_I32_F32_OPSEL_ACC, GFX950),
    (0x250, "v_cvt_scalef32_pk_f16_fp4", _PKF16_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x251, "v_cvt_scalef32_pk_bf16_fp4", _PKBF16_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x252, "v_cvt_scalef32_2xpk16_fp6_f32", _V6_V16_V16_I32, GFX950),
    (0x253, "v_cvt_scalef32_2xpk16_bf6_f32", _V6_V16_V16_I32, GFX950),
    (0x254, "v_cvt_scalef32_sr_pk32_fp6_f32", _V6_V32_I32_I32, GFX950),
    (0x255, "v_cvt_scalef32_sr_pk32_bf6_f32", _V6_V32_I32_I32, GFX950),
    (0x256, "v_cvt_scalef32_pk32_f32_fp6", _V32_V6_I32, GFX950),
    (0x257, "v_cvt_scalef32_pk32_f32_bf6", _V32_V6_I32, GFX950),
    (0x258, "v_cvt_scalef32_pk32_fp6_f16", _V6_V16_I32, GFX950),
    (0x259, "v_cvt_scalef32_pk32_fp6_bf16", _V6_V16_I32, GFX950),
    (0x25A, "v_cvt_scalef32_pk32_bf6_f16", _V6_V16_I32, GFX950),
    (0x25B, "v_cvt_scalef32_pk32_bf6_bf16", _V6_V16_I32, GFX950),
    (0x25C, "v_cvt_scalef32_sr_pk32_fp6_f16", _V6_V16_I32_I32, GFX950),
    (0x25D, "v_cvt_scalef32_sr_pk32_fp6_bf16", _V6_V16_I32_I32, GFX950),
    (0x25E, "v_cvt_scalef32_sr_pk32_bf6_f16", _V6_V16_I32_I32, GFX950),
    (0x25F, "v_cvt_scalef32_sr_pk32_bf6_bf16", _V6_V16_I32_I32, GFX950),
    (0x260, "v_cvt_scalef32_pk32_f16_fp6", _V16_V6_I32, GFX950),
    (0x261, "v_cvt_scalef32_pk32_bf16_fp6", _V16_V6_I32, GFX950),
    (0x262, "v_cvt_scalef32_pk32_f16_bf6", _V16_V6_I32, GFX950),
    (0x263, "v_cvt_scalef32_pk32_bf16_bf6", _V16_V6_I32, GFX950),
    (0x265, "v_ashr_pk_i8_i32", vop.I32_I32_I32_I32_OPSEL, GFX950),
    (0x266, "v_ashr_pk_u8_i32", vop.I32_I32_I32_I32_OPSEL, GFX950),
    (0x267, "v_cvt_pk_f16_f32", vop.PKF16_F32_F32, GFX950),
    (0x268, "v_cvt_pk_bf16_f32", vop.PKBF16_F32_F32, GFX950),
    (0x269, "v_cvt_scalef32_pk_bf16_fp8", _PKBF16_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x26A, "v_cvt_scalef32_pk_bf16_bf8", _PKBF16_I32_F32_NOCLAMP_OPSEL, GFX950),
    (0x280, "v_add_f64", vop.F64_F64_F64),
    (0x281, "v_mul_f64", vop.F64_F64_F64),
    (0x282, "v_min_f64", vop.F64_F64_F64_NODPP),
    (0x283, "v_max_f64", vop.F64_F64_F64_NODPP),
    (0x284, "v_ldexp_f64", vop.F64_F64_I32),
    (0x285, "v_mul_lo_u32", vop.I32_I32_I32_ALU64),
    (0x286, "v_mul_hi_u32", vop.I32_I32_I32_ALU64),
    (0x287, "v_mul_hi_i32", vop.I32_I32_I32_ALU64),
    (0x288, "v_ldexp_f32", vop.F32_F32_I32),
    (0x28B, "v_bcnt_u32_b32", vop.I32_I32_I32),
    (0x28C, "v_mbcnt_lo_u32_b32", vop.I32_I32_I32),
    (0x28D, "v_mbcnt_hi_u32_b32", vop.I32_I32_I32),
    (0x28F, "v_lshlrev_b64", vop.SHIFT_B64_REV),
    (0x290, "v_lshrrev_b64", vop.SHIFT_B64_REV),
    (0x291, "v_ashrrev_i64", vop.SHIFT_B64_REV),
    (0x292, "v_trig_preop_f64", vop.F64_F64_I32_NODPP),
    (0x293, "v_bfm_b32", vop.I32_I32_I32),
    (0x294, "v_cvt_pknorm_i16_f32", vop.I32_F32_F32_CLAMP),
    (0x295, "v_cvt_pknorm_u16_f32", vop.I32_F32_F32_CLAMP),
    (0x296, "v_cvt_pkrtz_f16_f32", vop.PKF16_F32_F32),
    (0x297, "v_cvt_pk_u16_u32", vop.I32_I32_I32),
    (0x298, "v_cvt_pk_i16_i32", vop.I32_I32_I32),
    (0x299, "v_cvt_pknorm_i16_f16", vop.I32_F16_F16_CLAMP_OPSEL, GFX9),
    (0x29A, "v_cvt_pknorm_u16_f16", vop.I32_F16_F16_CLAMP_OPSEL, GFX9),
    (0x29C, "v_add_i32", vop.I32_I32_I32_CLAMP, GFX9),
    (0x29D, "v_sub_i32", vop.I32_I32_I32_CLAMP, GFX9),
    (0x29E, "v_add_i16", vop.I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x29F, "v_sub_i16", vop.I16_I16_I16_CLAMP_OPSEL, GFX9),
    (0x2A0, "v_pack_b32_f16", vop.I32_F16_F16_CLAMP_OPSEL, GFX9),
    (0x2A1, "v_mul_legacy_f32", vop.F32_F32_F32, GFX90A),
    (0x2A2, "v_cvt_pk_fp8_f32", _I32_F32_F32_OPSEL_ACC, FP8),
    (0x2A3, "v_cvt_pk_bf8_f32", _I32_F32_F32_OPSEL_ACC, FP8),
    (0x2A4, "v_cvt_sr_fp8_f32", _I32_F32_I32_OPSEL4_ACC, FP8),
    (0x2A5, "v_cvt_sr_bf8_f32", _I32_F32_I32_OPSEL4_ACC, FP8),
    (0x2A6, "v_cvt_sr_f16_f32", _PKF16_F32_I32_NOCLAMP_OPSEL_ACC, GFX950),
    (0x2A7, "v_cvt_sr_bf16_f32", _PKBF16_F32_I32_NOCLAMP_OPSEL_ACC, GFX950),
    (0x2A8, "v_minimum3_f32", vop.F32_F32_F32_F32, GFX950),
    (0x2A9, "v_maximum3_f32", vop.F32_F32_F32_F32, GFX950),
)

# These instructions were in VOP2 on gfx6 and gfx7, and keep the suffix _e32.
VOP3_LANE_ACCESS = (
    (0x289, "v_readlane_b32", vop.READLANE),
    (0x28A, "v_writelane_b32", vop.WRITELANE),
)

# The low half of a product does not depend on signedness.
VOP3_ALIASES = {
    "v_mul_lo_i32": "v_mul_lo_u32",  # 0x285
}
