"""Vector ALU instructions that have only a 64-bit encoding."""

from amdgpu_common.profiles import vop
from amdgpu_common.profiles.valu import I32, I64, V1, VopProfile

from ..processors import GFX7

_SHIFT_B64 = VopProfile(I64, I64, I32, has_single_constant=True)

VOP3 = (
    (0x140, "v_mad_legacy_f32", vop.F32_F32_F32_F32),
    (0x141, "v_mad_f32", vop.F32_F32_F32_F32),
    (0x142, "v_mad_i32_i24", vop.I32_I32_I32_I32_CLAMP),
    (0x143, "v_mad_u32_u24", vop.I32_I32_I32_I32_CLAMP),
    (0x144, "v_cubeid_f32", vop.F32_F32_F32_F32),
    (0x145, "v_cubesc_f32", vop.F32_F32_F32_F32),
    (0x146, "v_cubetc_f32", vop.F32_F32_F32_F32),
    (0x147, "v_cubema_f32", vop.F32_F32_F32_F32),
    (0x148, "v_bfe_u32", vop.I32_I32_I32_I32),
    (0x149, "v_bfe_i32", vop.I32_I32_I32_I32),
    (0x14A, "v_bfi_b32", vop.I32_I32_I32_I32),
    (0x14B, "v_fma_f32", vop.F32_F32_F32_F32),
    (0x14C, "v_fma_f64", vop.F64_F64_F64_F64),
    (0x14D, "v_lerp_u8", vop.I32_I32_I32_I32),
    (0x14E, "v_alignbit_b32", vop.I32_I32_I32_I32_CLAMP_OPSEL),
    (0x14F, "v_alignbyte_b32", vop.I32_I32_I32_I32_CLAMP_OPSEL),
    (0x150, "v_mullit_f32", vop.F32_F32_F32_F32),
    (0x151, "v_min3_f32", vop.F32_F32_F32_F32),
    (0x152, "v_min3_i32", vop.I32_I32_I32_I32),
    (0x153, "v_min3_u32", vop.I32_I32_I32_I32),
    (0x154, "v_max3_f32", vop.F32_F32_F32_F32),
    (0x155, "v_max3_i32", vop.I32_I32_I32_I32),
    (0x156, "v_max3_u32", vop.I32_I32_I32_I32),
    (0x157, "v_med3_f32", vop.F32_F32_F32_F32),
    (0x158, "v_med3_i32", vop.I32_I32_I32_I32),
    (0x159, "v_med3_u32", vop.I32_I32_I32_I32),
    (0x15A, "v_sad_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x15B, "v_sad_hi_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x15C, "v_sad_u16", vop.I32_I32_I32_I32_CLAMP),
    (0x15D, "v_sad_u32", vop.I32_I32_I32_I32_CLAMP),
    (0x15E, "v_cvt_pk_u8_f32", vop.I32_F32_I32_I32_CLAMP),
    (0x15F, "v_div_fixup_f32", vop.F32_F32_F32_F32_NODPP),
    (0x160, "v_div_fixup_f64", vop.F64_F64_F64_F64),
    (0x161, "v_lshl_b64", _SHIFT_B64),
    (0x162, "v_lshr_b64", _SHIFT_B64),
    (0x163, "v_ashr_i64", _SHIFT_B64),
    (0x164, "v_add_f64", vop.F64_F64_F64),
    (0x165, "v_mul_f64", vop.F64_F64_F64),
    (0x166, "v_min_f64", vop.F64_F64_F64_NODPP),
    (0x167, "v_max_f64", vop.F64_F64_F64_NODPP),
    (0x168, "v_ldexp_f64", vop.F64_F64_I32),
    (0x169, "v_mul_lo_u32", vop.I32_I32_I32_ALU64),
    (0x16A, "v_mul_hi_u32", vop.I32_I32_I32_ALU64),
    (0x16B, "v_mul_lo_i32", vop.I32_I32_I32_ALU64),
    (0x16C, "v_mul_hi_i32", vop.I32_I32_I32_ALU64),
    (0x16D, "v_div_scale_f32", vop.DIV_SCALE_F32),
    (0x16E, "v_div_scale_f64", vop.DIV_SCALE_F64),
    (0x16F, "v_div_fmas_f32", vop.DIV_FMAS_F32),
    (0x170, "v_div_fmas_f64", vop.DIV_FMAS_F64),
    (0x171, "v_msad_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x172, "v_qsad_pk_u16_u8", vop.QSAD_PK_U16, GFX7),
    (0x173, "v_mqsad_pk_u16_u8", vop.QSAD_PK_U16),
    (0x174, "v_trig_preop_f64", vop.F64_F64_I32_NODPP),
    (0x175, "v_mqsad_u32_u8", vop.QSAD_U32, GFX7),
    (0x176, "v_mad_u64_u32", vop.MAD_64_32_CARRY_OUT, GFX7),
    (0x177, "v_mad_i64_i32", vop.MAD_64_32_CARRY_OUT, GFX7),
)

# The gfx9 mnemonics of the carry instructions are accepted as input, and always select VOP3.
# As in LLVM, src1 must be a VGPR: builds tell the generations apart by passing a constant there.
VOP3_GFX9_MNEMONICS = (
    (0x125, "v_add_co_u32", vop.CARRY_OUT._replace(src1=V1)),
    (0x126, "v_sub_co_u32", vop.CARRY_OUT._replace(src1=V1)),
    (0x127, "v_subrev_co_u32", vop.CARRY_OUT_REV._replace(src1=V1)),
)
