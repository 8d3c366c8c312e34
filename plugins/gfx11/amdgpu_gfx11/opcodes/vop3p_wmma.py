"""Matrix instructions."""

from amdgpu_common.constants import B32, F32
from amdgpu_common.profiles import wmma
from amdgpu_common.profiles.matrix import FLOAT16_INPUTS, WmmaProfile

from ..processors import BEFORE_GFX11_7, GFX11_7

_INTEGER_INPUTS = FLOAT16_INPUTS._replace(has_clamp=True)

_FLOAT16_TO_F32 = WmmaProfile(FLOAT16_INPUTS, 8, 8, F32.with_width(8))
_FLOAT16_TO_HALF = _FLOAT16_TO_F32._replace(has_op_sel=True)
_IU8_TO_I32 = WmmaProfile(_INTEGER_INPUTS, 4, 4, B32.with_width(8))
_IU4_TO_I32 = WmmaProfile(_INTEGER_INPUTS, 2, 2, B32.with_width(8))

VOP3P_WMMA = (
    (0x40, "v_wmma_f32_16x16x16_f16", _FLOAT16_TO_F32, BEFORE_GFX11_7),
    (0x41, "v_wmma_f32_16x16x16_bf16", _FLOAT16_TO_F32, BEFORE_GFX11_7),
    (0x42, "v_wmma_f16_16x16x16_f16", _FLOAT16_TO_HALF, BEFORE_GFX11_7),
    (0x43, "v_wmma_bf16_16x16x16_bf16", _FLOAT16_TO_HALF, BEFORE_GFX11_7),
    (0x44, "v_wmma_i32_16x16x16_iu8", _IU8_TO_I32, BEFORE_GFX11_7),
    (0x45, "v_wmma_i32_16x16x16_iu4", _IU4_TO_I32, BEFORE_GFX11_7),
    (0x40, "v_wmma_f32_16x16x16_f16", wmma.FLOAT16_A4_B4_F32X8, GFX11_7),
    (0x41, "v_wmma_f32_16x16x16_bf16", wmma.FLOAT16_A4_B4_F32X8, GFX11_7),
    (0x42, "v_wmma_f16_16x16x16_f16", wmma.FLOAT16_A4_B4_F16X8, GFX11_7),
    (0x43, "v_wmma_bf16_16x16x16_bf16", wmma.FLOAT16_A4_B4_BF16X8, GFX11_7),
    (0x44, "v_wmma_i32_16x16x16_iu8", wmma.INTEGER_A2_B2_B32X8, GFX11_7),
    (0x45, "v_wmma_i32_16x16x16_iu4", wmma.INTEGER_A1_B1_B32X8, GFX11_7),
    (0x46, "v_wmma_f32_16x16x16_fp8_fp8", wmma.MINIFLOAT_A2_B2_F32X8, GFX11_7),
    (0x47, "v_wmma_f32_16x16x16_fp8_bf8", wmma.MINIFLOAT_A2_B2_F32X8, GFX11_7),
    (0x48, "v_wmma_f32_16x16x16_bf8_fp8", wmma.MINIFLOAT_A2_B2_F32X8, GFX11_7),
    (0x49, "v_wmma_f32_16x16x16_bf8_bf8", wmma.MINIFLOAT_A2_B2_F32X8, GFX11_7),
    (0x4A, "v_wmma_i32_16x16x32_iu4", wmma.INTEGER_A2_B2_B32X8, GFX11_7),
    (0x50, "v_swmmac_f32_16x16x32_f16", wmma.FLOAT16_A4_B8_F32X8_SPARSE_KEYS2, GFX11_7),
    (0x51, "v_swmmac_f32_16x16x32_bf16", wmma.FLOAT16_A4_B8_F32X8_SPARSE_KEYS2, GFX11_7),
    (0x52, "v_swmmac_f16_16x16x32_f16", wmma.FLOAT16_A4_B8_F16X8_SPARSE_KEYS2, GFX11_7),
    (0x53, "v_swmmac_bf16_16x16x32_bf16", wmma.FLOAT16_A4_B8_BF16X8_SPARSE_KEYS2, GFX11_7),
    (0x54, "v_swmmac_i32_16x16x32_iu8", wmma.INTEGER_A2_B4_B32X8_SPARSE_KEYS2, GFX11_7),
    (0x55, "v_swmmac_i32_16x16x32_iu4", wmma.INTEGER_A1_B2_B32X8_SPARSE, GFX11_7),
    (0x56, "v_swmmac_i32_16x16x64_iu4", wmma.INTEGER_A2_B4_B32X8_SPARSE_KEYS1, GFX11_7),
    (0x57, "v_swmmac_f32_16x16x32_fp8_fp8", wmma.MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2, GFX11_7),
    (0x58, "v_swmmac_f32_16x16x32_fp8_bf8", wmma.MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2, GFX11_7),
    (0x59, "v_swmmac_f32_16x16x32_bf8_fp8", wmma.MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2, GFX11_7),
    (0x5A, "v_swmmac_f32_16x16x32_bf8_bf8", wmma.MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2, GFX11_7),
)
