"""Vector ALU instructions that have only a 64-bit encoding."""

from amdgpu_common.profiles import conversions, vop

from ..processors import BEFORE_GFX11_7, GFX11_7

VOP3 = (
    (0x209, "v_fma_dx9_zero_f32", vop.F32_F32_F32_F32_NODPP),
    (0x20A, "v_mad_i32_i24", vop.I32_I32_I32_I32_CLAMP),
    (0x20B, "v_mad_u32_u24", vop.I32_I32_I32_I32_CLAMP),
    (0x20C, "v_cubeid_f32", vop.F32_F32_F32_F32),
    (0x20D, "v_cubesc_f32", vop.F32_F32_F32_F32),
    (0x20E, "v_cubetc_f32", vop.F32_F32_F32_F32),
    (0x20F, "v_cubema_f32", vop.F32_F32_F32_F32),
    (0x210, "v_bfe_u32", vop.I32_I32_I32_I32),
    (0x211, "v_bfe_i32", vop.I32_I32_I32_I32),
    (0x212, "v_bfi_b32", vop.I32_I32_I32_I32),
    (0x213, "v_fma_f32", vop.F32_F32_F32_F32),
    (0x214, "v_fma_f64", vop.F64_F64_F64_F64),
    (0x215, "v_lerp_u8", vop.I32_I32_I32_I32),
    (0x216, "v_alignbit_b32", vop.I32_I32_I32_I16_CLAMP_OPSEL),
    (0x217, "v_alignbyte_b32", vop.I32_I32_I32_I16_CLAMP_OPSEL),
    (0x218, "v_mullit_f32", vop.F32_F32_F32_F32),
    (0x219, "v_min3_f32", vop.F32_F32_F32_F32, BEFORE_GFX11_7),
    (0x219, "v_min3_num_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x21A, "v_min3_i32", vop.I32_I32_I32_I32),
    (0x21B, "v_min3_u32", vop.I32_I32_I32_I32),
    (0x21C, "v_max3_f32", vop.F32_F32_F32_F32, BEFORE_GFX11_7),
    (0x21C, "v_max3_num_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x21D, "v_max3_i32", vop.I32_I32_I32_I32),
    (0x21E, "v_max3_u32", vop.I32_I32_I32_I32),
    (0x21F, "v_med3_f32", vop.F32_F32_F32_F32, BEFORE_GFX11_7),
    (0x220, "v_med3_i32", vop.I32_I32_I32_I32),
    (0x221, "v_med3_u32", vop.I32_I32_I32_I32),
    (0x222, "v_sad_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x223, "v_sad_hi_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x224, "v_sad_u16", vop.I32_I32_I32_I32_CLAMP),
    (0x225, "v_sad_u32", vop.I32_I32_I32_I32_CLAMP),
    (0x226, "v_cvt_pk_u8_f32", vop.I32_F32_I32_I32_CLAMP),
    (0x227, "v_div_fixup_f32", vop.F32_F32_F32_F32_NODPP),
    (0x228, "v_div_fixup_f64", vop.F64_F64_F64_F64),
    (0x22D, "v_minimum3_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x22E, "v_maximum3_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x22F, "v_minimum3_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x230, "v_maximum3_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x231, "v_med3_num_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x232, "v_med3_num_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x237, "v_div_fmas_f32", vop.DIV_FMAS_F32),
    (0x238, "v_div_fmas_f64", vop.DIV_FMAS_F64),
    (0x239, "v_msad_u8", vop.I32_I32_I32_I32_CLAMP),
    (0x23A, "v_qsad_pk_u16_u8", vop.QSAD_PK_U16),
    (0x23B, "v_mqsad_pk_u16_u8", vop.QSAD_PK_U16),
    (0x23D, "v_mqsad_u32_u8", vop.QSAD_U32),
    (0x240, "v_xor3_b32", vop.I32_I32_I32_I32),
    (0x241, "v_mad_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x244, "v_perm_b32", vop.I32_I32_I32_I32),
    (0x245, "v_xad_u32", vop.I32_I32_I32_I32),
    (0x246, "v_lshl_add_u32", vop.I32_I32_I32_I32),
    (0x247, "v_add_lshl_u32", vop.I32_I32_I32_I32),
    (0x248, "v_fma_f16", vop.F16_F16_F16_F16_OPSEL),
    (0x249, "v_min3_f16", vop.F16_F16_F16_F16_OPSEL, BEFORE_GFX11_7),
    (0x249, "v_min3_num_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x24A, "v_min3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x24B, "v_min3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x24C, "v_max3_f16", vop.F16_F16_F16_F16_OPSEL, BEFORE_GFX11_7),
    (0x24C, "v_max3_num_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x24D, "v_max3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x24E, "v_max3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x24F, "v_med3_f16", vop.F16_F16_F16_F16_OPSEL, BEFORE_GFX11_7),
    (0x250, "v_med3_i16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
    (0x251, "v_med3_u16", vop.I16_I16_I16_I16_CLAMP_OPSEL),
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
    (0x25E, "v_maxmin_f32", vop.F32_F32_F32_F32, BEFORE_GFX11_7),
    (0x25E, "v_maxmin_num_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x25F, "v_minmax_f32", vop.F32_F32_F32_F32, BEFORE_GFX11_7),
    (0x25F, "v_minmax_num_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x260, "v_maxmin_f16", vop.F16_F16_F16_F16_OPSEL, BEFORE_GFX11_7),
    (0x260, "v_maxmin_num_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x261, "v_minmax_f16", vop.F16_F16_F16_F16_OPSEL, BEFORE_GFX11_7),
    (0x261, "v_minmax_num_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x262, "v_maxmin_u32", vop.I32_I32_I32_I32),
    (0x263, "v_minmax_u32", vop.I32_I32_I32_I32),
    (0x264, "v_maxmin_i32", vop.I32_I32_I32_I32),
    (0x265, "v_minmax_i32", vop.I32_I32_I32_I32),
    (0x266, "v_dot2_f16_f16", vop.DOT2_F16_F16),
    (0x267, "v_dot2_bf16_bf16", vop.DOT2_BF16_BF16),
    (0x26C, "v_minimummaximum_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x26D, "v_maximumminimum_f32", vop.F32_F32_F32_F32, GFX11_7),
    (0x26E, "v_minimummaximum_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x26F, "v_maximumminimum_f16", vop.F16_F16_F16_F16_OPSEL, GFX11_7),
    (0x2FC, "v_div_scale_f32", vop.DIV_SCALE_F32),
    (0x2FD, "v_div_scale_f64", vop.DIV_SCALE_F64),
    (0x2FE, "v_mad_u64_u32", vop.MAD_64_32_CARRY_OUT),
    (0x2FF, "v_mad_i64_i32", vop.MAD_64_32_CARRY_OUT),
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
    (0x311, "v_pack_b32_f16", vop.I32_F16_F16_CLAMP_OPSEL),
    (0x312, "v_cvt_pk_norm_i16_f16", vop.I32_F16_F16_CLAMP_OPSEL),
    (0x313, "v_cvt_pk_norm_u16_f16", vop.I32_F16_F16_CLAMP_OPSEL),
    (0x31C, "v_ldexp_f32", vop.F32_F32_I32),
    (0x31D, "v_bfm_b32", vop.I32_I32_I32),
    (0x31E, "v_bcnt_u32_b32", vop.I32_I32_I32),
    (0x31F, "v_mbcnt_lo_u32_b32", vop.I32_I32_I32),
    (0x320, "v_mbcnt_hi_u32_b32", vop.I32_I32_I32),
    (0x321, "v_cvt_pk_norm_i16_f32", vop.I32_F32_F32_CLAMP),
    (0x322, "v_cvt_pk_norm_u16_f32", vop.I32_F32_F32_CLAMP),
    (0x323, "v_cvt_pk_u16_u32", vop.I32_I32_I32),
    (0x324, "v_cvt_pk_i16_i32", vop.I32_I32_I32),
    (0x325, "v_sub_nc_i32", vop.I32_I32_I32_CLAMP),
    (0x326, "v_add_nc_i32", vop.I32_I32_I32_CLAMP),
    (0x327, "v_add_f64", vop.F64_F64_F64),
    (0x328, "v_mul_f64", vop.F64_F64_F64),
    (0x329, "v_min_f64", vop.F64_F64_F64_NODPP, BEFORE_GFX11_7),
    (0x329, "v_min_num_f64", vop.F64_F64_F64_NODPP, GFX11_7),
    (0x32A, "v_max_f64", vop.F64_F64_F64_NODPP, BEFORE_GFX11_7),
    (0x32A, "v_max_num_f64", vop.F64_F64_F64_NODPP, GFX11_7),
    (0x32B, "v_ldexp_f64", vop.F64_F64_I32),
    (0x32C, "v_mul_lo_u32", vop.I32_I32_I32_ALU64),
    (0x32D, "v_mul_hi_u32", vop.I32_I32_I32_ALU64),
    (0x32E, "v_mul_hi_i32", vop.I32_I32_I32_ALU64),
    (0x32F, "v_trig_preop_f64", vop.F64_F64_I32_NODPP),
    (0x338, "v_lshlrev_b16", vop.I16_I16_I16_REV),
    (0x339, "v_lshrrev_b16", vop.I16_I16_I16_REV),
    (0x33A, "v_ashrrev_i16", vop.I16_I16_I16_REV),
    (0x33C, "v_lshlrev_b64", vop.SHIFT_B64_REV),
    (0x33D, "v_lshrrev_b64", vop.SHIFT_B64_REV),
    (0x33E, "v_ashrrev_i64", vop.SHIFT_B64_REV),
    (0x341, "v_minimum_f64", vop.F64_F64_F64_NODPP, GFX11_7),
    (0x342, "v_maximum_f64", vop.F64_F64_F64_NODPP, GFX11_7),
    (0x362, "v_and_b16", vop.I16_I16_I16),
    (0x363, "v_or_b16", vop.I16_I16_I16),
    (0x364, "v_xor_b16", vop.I16_I16_I16),
    (0x365, "v_minimum_f32", vop.F32_F32_F32, GFX11_7),
    (0x366, "v_maximum_f32", vop.F32_F32_F32, GFX11_7),
    (0x367, "v_minimum_f16", vop.F16_F16_F16_OPSEL, GFX11_7),
    (0x368, "v_maximum_f16", vop.F16_F16_F16_OPSEL, GFX11_7),
    (0x369, "v_cvt_pk_fp8_f32", conversions.CVT_PK_FP8_F32, GFX11_7),
    (0x36A, "v_cvt_pk_bf8_f32", conversions.CVT_PK_FP8_F32, GFX11_7),
    (0x36B, "v_cvt_sr_fp8_f32", conversions.CVT_SR_FP8_F32, GFX11_7),
    (0x36C, "v_cvt_sr_bf8_f32", conversions.CVT_SR_FP8_F32, GFX11_7),
)

# These instructions were in VOP2 on gfx6 and gfx7, and keep the suffix _e32.
VOP3_LANE_ACCESS = (
    (0x360, "v_readlane_b32", vop.READLANE),
    (0x361, "v_writelane_b32", vop.WRITELANE),
)

# The mnemonics of earlier generations.
VOP3_ALIASES = {
    "v_fma_legacy_f32": "v_fma_dx9_zero_f32",  # 0x209
    "v_xor_add_u32": "v_xad_u32",  # 0x245
    "v_add3_nc_u32": "v_add3_u32",  # 0x255
    "v_cvt_pknorm_i16_f16": "v_cvt_pk_norm_i16_f16",  # 0x312
    "v_cvt_pknorm_u16_f16": "v_cvt_pk_norm_u16_f16",  # 0x313
    "v_cvt_pknorm_i16_f32": "v_cvt_pk_norm_i16_f32",  # 0x321
    "v_cvt_pknorm_u16_f32": "v_cvt_pk_norm_u16_f32",  # 0x322
    "v_sub_i32": "v_sub_nc_i32",  # 0x325
    "v_add_i32": "v_add_nc_i32",  # 0x326
}

VOP3_GFX11_7_ALIASES = {
    "v_min3_f32": "v_min3_num_f32",  # 0x219
    "v_max3_f32": "v_max3_num_f32",  # 0x21C
    "v_med3_f32": "v_med3_num_f32",  # 0x231
    "v_min3_f16": "v_min3_num_f16",  # 0x249
    "v_max3_f16": "v_max3_num_f16",  # 0x24C
    "v_med3_f16": "v_med3_num_f16",  # 0x232
    "v_maxmin_f32": "v_maxmin_num_f32",  # 0x25E
    "v_minmax_f32": "v_minmax_num_f32",  # 0x25F
    "v_maxmin_f16": "v_maxmin_num_f16",  # 0x260
    "v_minmax_f16": "v_minmax_num_f16",  # 0x261
    "v_min_f64": "v_min_num_f64",  # 0x329
    "v_max_f64": "v_max_num_f64",  # 0x32A
}
