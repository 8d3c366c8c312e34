"""Vector ALU instructions with one source."""

from amdgpu_common.operands.vop import OP_SEL
from amdgpu_common.profiles import vop
from amdgpu_common.profiles.valu import BF16, F16, F32, I16, I32, PKF16, PKF32, RAW16, VopProfile
from amdgpu_core.plugin import Integer, Option

from ..processors import GFX1250, RDNA4

_SRC_BYTE_SEL = (Option(Integer("byte_sel", OP_SEL[0] + OP_SEL[1])),)

_BF16_BF16_NOCLAMP = VopProfile(BF16, BF16, clamp=False)
_CVT_F16_FP8 = VopProfile(F16, I32, clamp=False, op_sel=(None, 3), extra_modifiers=_SRC_BYTE_SEL)
_F32_BF16_NOCLAMP_OPSEL = VopProfile(F32, BF16, clamp=False, op_sel=True)
_F32_I32_NOCLAMP_BYTESEL = VopProfile(F32, I32, clamp=False, extra_modifiers=_SRC_BYTE_SEL)
_F32_I32_NOOMOD_BYTESEL = VopProfile(F32, I32, omod=False, extra_modifiers=_SRC_BYTE_SEL)
_PKF16_I16_NOCLAMP_OPSEL_NOSUFFIX = VopProfile(PKF16, I16, clamp=False, op_sel=True, omits_suffix=True)
_PKF32_RAW16_NOCLAMP_OPSEL_NODPP = VopProfile(PKF32, RAW16, clamp=False, op_sel=True, dpp=False)

VOP1 = (
    (0x00, "v_nop", vop.NO_OPERANDS),
    (0x01, "v_mov_b32", vop.I32_I32),
    (0x02, "v_readfirstlane_b32", vop.READFIRSTLANE),
    (0x03, "v_cvt_i32_f64", vop.I32_F64_CLAMP_OMOD),
    (0x04, "v_cvt_f64_i32", vop.F64_I32),
    (0x05, "v_cvt_f32_i32", vop.F32_I32),
    (0x06, "v_cvt_f32_u32", vop.F32_I32),
    (0x07, "v_cvt_u32_f32", vop.I32_F32_CLAMP_OMOD),
    (0x08, "v_cvt_i32_f32", vop.I32_F32_CLAMP_OMOD),
    (0x0A, "v_cvt_f16_f32", vop.F16_F32),
    (0x0B, "v_cvt_f32_f16", vop.F32_F16),
    (0x0C, "v_cvt_nearest_i32_f32", vop.I32_F32_CLAMP),
    (0x0D, "v_cvt_floor_i32_f32", vop.I32_F32_CLAMP),
    (0x0E, "v_cvt_off_f32_i4", vop.F32_I32),
    (0x0F, "v_cvt_f32_f64", vop.F32_F64),
    (0x10, "v_cvt_f64_f32", vop.F64_F32),
    (0x11, "v_cvt_f32_ubyte0", vop.F32_I32),
    (0x12, "v_cvt_f32_ubyte1", vop.F32_I32),
    (0x13, "v_cvt_f32_ubyte2", vop.F32_I32),
    (0x14, "v_cvt_f32_ubyte3", vop.F32_I32),
    (0x15, "v_cvt_u32_f64", vop.I32_F64_CLAMP_OMOD),
    (0x16, "v_cvt_f64_u32", vop.F64_I32),
    (0x17, "v_trunc_f64", vop.F64_F64),
    (0x18, "v_ceil_f64", vop.F64_F64),
    (0x19, "v_rndne_f64", vop.F64_F64),
    (0x1A, "v_floor_f64", vop.F64_F64),
    (0x1B, "v_pipeflush", vop.NO_OPERANDS),
    (0x1C, "v_mov_b16", vop.I16_I16),
    (0x1D, "v_mov_b64", vop.I64_I64, GFX1250),
    (0x1E, "v_tanh_f32", vop.F32_F32, GFX1250),
    (0x1F, "v_tanh_f16", vop.F16_F16, GFX1250),
    (0x20, "v_fract_f32", vop.F32_F32),
    (0x21, "v_trunc_f32", vop.F32_F32),
    (0x22, "v_ceil_f32", vop.F32_F32),
    (0x23, "v_rndne_f32", vop.F32_F32),
    (0x24, "v_floor_f32", vop.F32_F32),
    (0x25, "v_exp_f32", vop.F32_F32),
    (0x27, "v_log_f32", vop.F32_F32),
    (0x2A, "v_rcp_f32", vop.F32_F32),
    (0x2B, "v_rcp_iflag_f32", vop.F32_F32),
    (0x2E, "v_rsq_f32", vop.F32_F32),
    (0x2F, "v_rcp_f64", vop.F64_F64_NODPP),
    (0x31, "v_rsq_f64", vop.F64_F64_NODPP),
    (0x33, "v_sqrt_f32", vop.F32_F32),
    (0x34, "v_sqrt_f64", vop.F64_F64_NODPP),
    (0x35, "v_sin_f32", vop.F32_F32),
    (0x36, "v_cos_f32", vop.F32_F32),
    (0x37, "v_not_b32", vop.I32_I32),
    (0x38, "v_bfrev_b32", vop.I32_I32),
    (0x39, "v_clz_i32_u32", vop.I32_I32),
    (0x3A, "v_ctz_i32_b32", vop.I32_I32),
    (0x3B, "v_cls_i32", vop.I32_I32),
    (0x3C, "v_frexp_exp_i32_f64", vop.I32_F64_CLAMP_OMOD),
    (0x3D, "v_frexp_mant_f64", vop.F64_F64),
    (0x3E, "v_fract_f64", vop.F64_F64),
    (0x3F, "v_frexp_exp_i32_f32", vop.I32_F32_CLAMP),
    (0x40, "v_frexp_mant_f32", vop.F32_F32),
    (0x42, "v_movreld_b32", vop.MOVRELD),
    (0x43, "v_movrels_b32", vop.MOVRELS),
    (0x44, "v_movrelsd_b32", vop.MOVRELS),
    (0x48, "v_movrelsd_2_b32", vop.MOVRELS),
    (0x49, "v_permlane16_swap_b32", vop.PERMLANE_SWAP, GFX1250),
    (0x4A, "v_tanh_bf16", _BF16_BF16_NOCLAMP, GFX1250),
    (0x4B, "v_prng_b32", vop.I32_I32, GFX1250),
    (0x50, "v_cvt_f16_u16", vop.F16_I16),
    (0x51, "v_cvt_f16_i16", vop.F16_I16),
    (0x52, "v_cvt_u16_f16", vop.I16_F16_CLAMP_OMOD),
    (0x53, "v_cvt_i16_f16", vop.I16_F16_CLAMP_OMOD),
    (0x54, "v_rcp_f16", vop.F16_F16),
    (0x55, "v_sqrt_f16", vop.F16_F16),
    (0x56, "v_rsq_f16", vop.F16_F16),
    (0x57, "v_log_f16", vop.F16_F16),
    (0x58, "v_exp_f16", vop.F16_F16),
    (0x59, "v_frexp_mant_f16", vop.F16_F16),
    (0x5A, "v_frexp_exp_i16_f16", vop.I16_F16_CLAMP_OMOD),
    (0x5B, "v_floor_f16", vop.F16_F16),
    (0x5C, "v_ceil_f16", vop.F16_F16),
    (0x5D, "v_trunc_f16", vop.F16_F16),
    (0x5E, "v_rndne_f16", vop.F16_F16),
    (0x5F, "v_fract_f16", vop.F16_F16),
    (0x60, "v_sin_f16", vop.F16_F16),
    (0x61, "v_cos_f16", vop.F16_F16),
    (0x62, "v_sat_pk_u8_i16", vop.I16_I32),
    (0x63, "v_cvt_norm_i16_f16", vop.I16_F16_CLAMP_OMOD),
    (0x64, "v_cvt_norm_u16_f16", vop.I16_F16_CLAMP_OMOD),
    (0x65, "v_swap_b32", vop.SWAP_B32),
    (0x66, "v_swap_b16", vop.SWAP_B16),
    (0x67, "v_permlane64_b32", vop.PERMLANE64),
    (0x68, "v_swaprel_b32", vop.SWAPREL_B32),
    (0x69, "v_not_b16", vop.I16_I16),
    (0x6A, "v_cvt_i32_i16", vop.I32_I16),
    (0x6B, "v_cvt_u32_u16", vop.I32_I16),
    (0x6C, "v_cvt_f32_fp8", _F32_I32_NOCLAMP_BYTESEL, RDNA4),
    (0x6C, "v_cvt_f32_fp8", _F32_I32_NOOMOD_BYTESEL, GFX1250),
    (0x6D, "v_cvt_f32_bf8", _F32_I32_NOCLAMP_BYTESEL),
    (0x6E, "v_cvt_pk_f32_fp8", _PKF32_RAW16_NOCLAMP_OPSEL_NODPP),
    (0x6F, "v_cvt_pk_f32_bf8", _PKF32_RAW16_NOCLAMP_OPSEL_NODPP),
    (0x72, "v_cvt_f32_bf16", _F32_BF16_NOCLAMP_OPSEL, GFX1250),
    (0x73, "v_sat_pk4_i4_i8", vop.I16_I32, GFX1250),
    (0x74, "v_sat_pk4_u4_u8", vop.I16_I32, GFX1250),
    (0x75, "v_cvt_pk_f16_fp8", _PKF16_I16_NOCLAMP_OPSEL_NOSUFFIX, GFX1250),
    (0x76, "v_cvt_pk_f16_bf8", _PKF16_I16_NOCLAMP_OPSEL_NOSUFFIX, GFX1250),
    (0x77, "v_cvt_f16_fp8", _CVT_F16_FP8, GFX1250),
    (0x78, "v_cvt_f16_bf8", _CVT_F16_FP8, GFX1250),
    (0x79, "v_rcp_bf16", _BF16_BF16_NOCLAMP, GFX1250),
    (0x7A, "v_sqrt_bf16", _BF16_BF16_NOCLAMP, GFX1250),
    (0x7B, "v_rsq_bf16", _BF16_BF16_NOCLAMP, GFX1250),
    (0x7C, "v_log_bf16", _BF16_BF16_NOCLAMP, GFX1250),
    (0x7D, "v_exp_bf16", _BF16_BF16_NOCLAMP, GFX1250),
    (0x7E, "v_sin_bf16", _BF16_BF16_NOCLAMP, GFX1250),
    (0x7F, "v_cos_bf16", _BF16_BF16_NOCLAMP, GFX1250),
)

# The mnemonics of earlier generations.
VOP1_ALIASES = {
    "v_cvt_rpi_i32_f32": "v_cvt_nearest_i32_f32",  # 0x0C
    "v_cvt_flr_i32_f32": "v_cvt_floor_i32_f32",  # 0x0D
    "v_ffbh_u32": "v_clz_i32_u32",  # 0x39
    "v_ffbl_b32": "v_ctz_i32_b32",  # 0x3A
    "v_ffbh_i32": "v_cls_i32",  # 0x3B
}
