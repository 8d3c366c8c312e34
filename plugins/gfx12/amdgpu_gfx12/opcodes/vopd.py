"""The components of dual-issue instructions. X is the first component, and Y the second."""

from amdgpu_common.constants import F64
from amdgpu_common.profiles import vopd
from amdgpu_common.profiles.vopd import VopdProfile
from amdgpu_core.plugin import LLVM24

from ..processors import GFX1250, RDNA4

_F64_BINARY = VopdProfile(F64)
_F64_TERNARY = VopdProfile(F64, ("src0", "vsrc1", "vsrc2"))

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
    (0x0A, "v_dual_max_num_f32", vopd.F32_BINARY),
    (0x0B, "v_dual_min_num_f32", vopd.F32_BINARY),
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
    (0x0A, "v_dual_max_num_f32", vopd.F32_BINARY),
    (0x0B, "v_dual_min_num_f32", vopd.F32_BINARY),
    (0x0C, "v_dual_dot2acc_f32_f16", vopd.DOT2ACC_F16),
    (0x0D, "v_dual_dot2acc_f32_bf16", vopd.DOT2ACC_BF16),
    (0x10, "v_dual_add_nc_u32", vopd.I32_BINARY),
    (0x11, "v_dual_lshlrev_b32", vopd.I32_BINARY),
    (0x12, "v_dual_and_b32", vopd.I32_BINARY, RDNA4),
    (0x14, "v_dual_sub_nc_u32", vopd.I32_BINARY, GFX1250),
    (0x15, "v_dual_lshrrev_b32", vopd.I32_BINARY, GFX1250),
    (0x16, "v_dual_ashrrev_i32", vopd.I32_BINARY, GFX1250),
    (0x17, "v_dual_max_i32", vopd.I32_BINARY, GFX1250),
    (0x18, "v_dual_min_i32", vopd.I32_BINARY, GFX1250),
)

# With this X component, LLVM 22 prefers VOPD3 to the shorter VOPD.
VOPD3_PREFERRED_X = ((0x0D, "v_dual_dot2acc_f32_bf16", vopd.DOT2ACC_BF16, ~LLVM24),)

VOPD3_X = (
    (0x00, "v_dual_fmac_f32", vopd.FMAC_F32),
    (0x03, "v_dual_mul_f32", vopd.F32_BINARY),
    (0x04, "v_dual_add_f32", vopd.F32_BINARY),
    (0x05, "v_dual_sub_f32", vopd.F32_BINARY),
    (0x06, "v_dual_subrev_f32", vopd.F32_BINARY),
    (0x07, "v_dual_mul_dx9_zero_f32", vopd.F32_BINARY),
    (0x08, "v_dual_mov_b32", vopd.MOV_B32),
    (0x09, "v_dual_cndmask_b32", vopd.CNDMASK_B32),
    (0x0A, "v_dual_max_num_f32", vopd.F32_BINARY),
    (0x0B, "v_dual_min_num_f32", vopd.F32_BINARY),
    (0x0C, "v_dual_dot2acc_f32_f16", vopd.DOT2ACC_F16),
    (0x0D, "v_dual_dot2acc_f32_bf16", vopd.DOT2ACC_BF16, LLVM24),
    (0x10, "v_dual_add_nc_u32", vopd.I32_BINARY),
    (0x11, "v_dual_lshlrev_b32", vopd.I32_BINARY),
    (0x13, "v_dual_fma_f32", vopd.F32_TERNARY, GFX1250),
    (0x14, "v_dual_sub_nc_u32", vopd.I32_BINARY, GFX1250),
    (0x15, "v_dual_lshrrev_b32", vopd.I32_BINARY, GFX1250),
    (0x16, "v_dual_ashrrev_i32", vopd.I32_BINARY, GFX1250),
    (0x20, "v_dual_fma_f64", _F64_TERNARY, GFX1250),
    (0x21, "v_dual_add_f64", _F64_BINARY, GFX1250),
    (0x22, "v_dual_mul_f64", _F64_BINARY, GFX1250),
    (0x23, "v_dual_max_num_f64", _F64_BINARY, GFX1250),
    (0x24, "v_dual_min_num_f64", _F64_BINARY, GFX1250),
)

VOPD3_Y = (
    (0x00, "v_dual_fmac_f32", vopd.FMAC_F32),
    (0x03, "v_dual_mul_f32", vopd.F32_BINARY),
    (0x04, "v_dual_add_f32", vopd.F32_BINARY),
    (0x05, "v_dual_sub_f32", vopd.F32_BINARY),
    (0x06, "v_dual_subrev_f32", vopd.F32_BINARY),
    (0x07, "v_dual_mul_dx9_zero_f32", vopd.F32_BINARY),
    (0x08, "v_dual_mov_b32", vopd.MOV_B32),
    (0x09, "v_dual_cndmask_b32", vopd.CNDMASK_B32),
    (0x0A, "v_dual_max_num_f32", vopd.F32_BINARY),
    (0x0B, "v_dual_min_num_f32", vopd.F32_BINARY),
    (0x0C, "v_dual_dot2acc_f32_f16", vopd.DOT2ACC_F16),
    (0x0D, "v_dual_dot2acc_f32_bf16", vopd.DOT2ACC_BF16),
    (0x10, "v_dual_add_nc_u32", vopd.I32_BINARY),
    (0x11, "v_dual_lshlrev_b32", vopd.I32_BINARY),
    (0x12, "v_dual_bitop2_b32", vopd.BITOP2_B32, GFX1250),
    (0x13, "v_dual_fma_f32", vopd.F32_TERNARY, GFX1250),
    (0x14, "v_dual_sub_nc_u32", vopd.I32_BINARY, GFX1250),
    (0x15, "v_dual_lshrrev_b32", vopd.I32_BINARY, GFX1250),
    (0x16, "v_dual_ashrrev_i32", vopd.I32_BINARY, GFX1250),
    (0x17, "v_dual_max_i32", vopd.I32_BINARY, GFX1250),
    (0x18, "v_dual_min_i32", vopd.I32_BINARY, GFX1250),
)
