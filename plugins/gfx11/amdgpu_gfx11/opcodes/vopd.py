"""The components of dual-issue instructions. X is the first component, and Y the second."""

from amdgpu_common.profiles import vopd

from ..processors import BEFORE_GFX11_7, GFX11_7

VOPD_X = (
    (0x00, "v_dual_fmac_f32", vopd.FMAC_F32),
    (0x01, "v_dual_fmaak_f32", vopd.FMAAK_F32),
    (0x02, "v_dual_fmamk_f32", vopd.FMAMK_F32),
    (0x03, "v_dual_mul_f32", vopd.F32_BINARY),
    (0x04, "v_dual_add_f32", vopd.F32_BINARY),
    (0x05, "v_dual_sub_f32", vopd.F32_BINARY),
    (0x06, "v_dual_subrev_f32", vopd.F32_BINARY),
    (0x07, "v_dual_mul_dx9_zero_f32", vopd.F32_BINARY),
    (0x08, "v_dual_mov_b32", vopd.MOV_B32),
    (0x09, "v_dual_cndmask_b32", vopd.CNDMASK_B32),
    (0x0A, "v_dual_max_f32", vopd.F32_BINARY, BEFORE_GFX11_7),
    (0x0A, "v_dual_max_num_f32", vopd.F32_BINARY, GFX11_7),
    (0x0B, "v_dual_min_f32", vopd.F32_BINARY, BEFORE_GFX11_7),
    (0x0B, "v_dual_min_num_f32", vopd.F32_BINARY, GFX11_7),
    (0x0C, "v_dual_dot2acc_f32_f16", vopd.DOT2ACC_F16),
    (0x0D, "v_dual_dot2acc_f32_bf16", vopd.DOT2ACC_BF16),
)

VOPD_Y = (
    (0x00, "v_dual_fmac_f32", vopd.FMAC_F32),
    (0x01, "v_dual_fmaak_f32", vopd.FMAAK_F32),
    (0x02, "v_dual_fmamk_f32", vopd.FMAMK_F32),
    (0x03, "v_dual_mul_f32", vopd.F32_BINARY),
    (0x04, "v_dual_add_f32", vopd.F32_BINARY),
    (0x05, "v_dual_sub_f32", vopd.F32_BINARY),
    (0x06, "v_dual_subrev_f32", vopd.F32_BINARY),
    (0x07, "v_dual_mul_dx9_zero_f32", vopd.F32_BINARY),
    (0x08, "v_dual_mov_b32", vopd.MOV_B32),
    (0x09, "v_dual_cndmask_b32", vopd.CNDMASK_B32),
    (0x0A, "v_dual_max_f32", vopd.F32_BINARY, BEFORE_GFX11_7),
    (0x0A, "v_dual_max_num_f32", vopd.F32_BINARY, GFX11_7),
    (0x0B, "v_dual_min_f32", vopd.F32_BINARY, BEFORE_GFX11_7),
    (0x0B, "v_dual_min_num_f32", vopd.F32_BINARY, GFX11_7),
    (0x0C, "v_dual_dot2acc_f32_f16", vopd.DOT2ACC_F16),
    (0x0D, "v_dual_dot2acc_f32_bf16", vopd.DOT2ACC_BF16),
    (0x10, "v_dual_add_nc_u32", vopd.I32_BINARY),
    (0x11, "v_dual_lshlrev_b32", vopd.I32_BINARY),
    (0x12, "v_dual_and_b32", vopd.I32_BINARY),
)
