"""Matrix instructions."""

from amdgpu_common.constants import B32, B64, F32, F64
from amdgpu_common.profiles import wmma
from amdgpu_common.profiles.matrix import FLOAT16_INPUTS, MatrixInputType, Pipeline, WmmaProfile
from amdgpu_common.profiles.wmma import B32X8, BF16X8, F16X8, F32X8, INTEGER_INPUTS, MINIFLOAT_INPUTS
from amdgpu_core.plugin import LLVM24

from ..processors import DENSE_WMMA, FULL_ISA, GFX1250, GFX1251, RDNA4

_RDNA4_WMMA = RDNA4 | ~LLVM24
"""LLVM 22 also accepts these instructions on gfx125x."""
_GFX1250_SWMMAC = GFX1250 & FULL_ISA

_F32_INPUTS = MatrixInputType(neg_lo_sources=(0, 1, 2), neg_hi_sources=(2,), passes=4, pipeline=Pipeline.SGEMM)
_F64_INPUTS = _F32_INPUTS._replace(pipeline=Pipeline.DGEMM)
_F8F6F4_INPUTS = MINIFLOAT_INPUTS._replace(passes=4)

# The element type of C, and the number of elements in each lane in wave32.
_F32X16 = F32.with_width(16)
_F64X8 = F64.with_width(16)

# A name lists the input type, the widths of A and B, the type of C, and the optional attributes.
_F32_A2_B2_F32X8_REUSE = WmmaProfile(_F32_INPUTS, 2, 2, F32X8, has_reuse=True)
_F64_A4_B4_F64X8_REUSE = WmmaProfile(_F64_INPUTS, 4, 4, _F64X8, has_reuse=True)
_F8F6F4_A16_B16_F32X8 = WmmaProfile(_F8F6F4_INPUTS, 16, 16, F32X8, has_formats=True)
_F8F6F4_A16_B16_F32X8_SCALE32 = WmmaProfile(
    _F8F6F4_INPUTS, 16, 16, F32X8, has_formats=True, scale_type=B32, matrix_opcode=0x33
)
_F8F6F4_A16_B16_F32X8_SCALE64 = WmmaProfile(
    _F8F6F4_INPUTS, 16, 16, F32X8, has_formats=True, scale_type=B64, matrix_opcode=0x33
)
_FLOAT16_A8_B16_BF16X8_SPARSE_REUSE = WmmaProfile(FLOAT16_INPUTS, 8, 16, BF16X8, index_width=1, has_reuse=True)
_FLOAT16_A8_B16_F16X8_SPARSE_REUSE = WmmaProfile(FLOAT16_INPUTS, 8, 16, F16X8, index_width=1, has_reuse=True)
_FLOAT16_A8_B16_F32X8_SPARSE_REUSE = WmmaProfile(FLOAT16_INPUTS, 8, 16, F32X8, index_width=1, has_reuse=True)
_FLOAT16_A8_B8_BF16X8_REUSE = WmmaProfile(FLOAT16_INPUTS, 8, 8, BF16X8, has_reuse=True)
_FLOAT16_A8_B8_F16X8_REUSE = WmmaProfile(FLOAT16_INPUTS, 8, 8, F16X8, has_reuse=True)
_FLOAT16_A8_B8_F32X8_D4_REUSE = WmmaProfile(FLOAT16_INPUTS, 8, 8, F32X8, d_width=4, has_reuse=True)
_FLOAT16_A8_B8_F32X8_REUSE = WmmaProfile(FLOAT16_INPUTS, 8, 8, F32X8, has_reuse=True)
_MINIFLOAT_A16_B16_F16X8_REUSE = WmmaProfile(MINIFLOAT_INPUTS, 16, 16, F16X8, has_reuse=True)
_MINIFLOAT_A16_B16_F32X8_REUSE = WmmaProfile(MINIFLOAT_INPUTS, 16, 16, F32X8, has_reuse=True)
_MINIFLOAT_A16_B8_F32X16 = WmmaProfile(MINIFLOAT_INPUTS, 16, 8, _F32X16)
_MINIFLOAT_A16_B8_F32X16_SCALE32 = WmmaProfile(MINIFLOAT_INPUTS, 16, 8, _F32X16, scale_type=B32, matrix_opcode=0x88)
_MINIFLOAT_A16_B8_F32X16_SCALE64 = WmmaProfile(MINIFLOAT_INPUTS, 16, 8, _F32X16, scale_type=B64, matrix_opcode=0x88)
_MINIFLOAT_A8_B16_F16X8_SPARSE_REUSE = WmmaProfile(MINIFLOAT_INPUTS, 8, 16, F16X8, index_width=2, has_reuse=True)
_MINIFLOAT_A8_B16_F32X8_SPARSE_REUSE = WmmaProfile(MINIFLOAT_INPUTS, 8, 16, F32X8, index_width=2, has_reuse=True)
_MINIFLOAT_A8_B8_F16X8_REUSE = WmmaProfile(MINIFLOAT_INPUTS, 8, 8, F16X8, has_reuse=True)
_MINIFLOAT_A8_B8_F32X8_REUSE = WmmaProfile(MINIFLOAT_INPUTS, 8, 8, F32X8, has_reuse=True)
_INTEGER_A8_B16_B32X8_SPARSE_REUSE = WmmaProfile(INTEGER_INPUTS, 8, 16, B32X8, index_width=2, has_reuse=True)
_INTEGER_A8_B8_B32X8_REUSE = WmmaProfile(INTEGER_INPUTS, 8, 8, B32X8, has_reuse=True)

VOP3P_WMMA = (
    (0x33, "v_wmma_f32_16x16x128_f8f6f4", _F8F6F4_A16_B16_F32X8, DENSE_WMMA),
    (0x40, "v_wmma_f32_16x16x16_f16", wmma.FLOAT16_A4_B4_F32X8, _RDNA4_WMMA),
    (0x41, "v_wmma_f32_16x16x16_bf16", wmma.FLOAT16_A4_B4_F32X8, _RDNA4_WMMA),
    (0x42, "v_wmma_f16_16x16x16_f16", wmma.FLOAT16_A4_B4_F16X8, _RDNA4_WMMA),
    (0x43, "v_wmma_bf16_16x16x16_bf16", wmma.FLOAT16_A4_B4_BF16X8, _RDNA4_WMMA),
    (0x44, "v_wmma_i32_16x16x16_iu8", wmma.INTEGER_A2_B2_B32X8, _RDNA4_WMMA),
    (0x45, "v_wmma_i32_16x16x16_iu4", wmma.INTEGER_A1_B1_B32X8, _RDNA4_WMMA),
    (0x46, "v_wmma_f32_16x16x16_fp8_fp8", wmma.MINIFLOAT_A2_B2_F32X8, _RDNA4_WMMA),
    (0x47, "v_wmma_f32_16x16x16_fp8_bf8", wmma.MINIFLOAT_A2_B2_F32X8, _RDNA4_WMMA),
    (0x48, "v_wmma_f32_16x16x16_bf8_fp8", wmma.MINIFLOAT_A2_B2_F32X8, _RDNA4_WMMA),
    (0x49, "v_wmma_f32_16x16x16_bf8_bf8", wmma.MINIFLOAT_A2_B2_F32X8, _RDNA4_WMMA),
    (0x4A, "v_wmma_i32_16x16x32_iu4", wmma.INTEGER_A2_B2_B32X8, _RDNA4_WMMA),
    (0x50, "v_swmmac_f32_16x16x32_f16", wmma.FLOAT16_A4_B8_F32X8_SPARSE_KEYS2, FULL_ISA),
    (0x51, "v_swmmac_f32_16x16x32_bf16", wmma.FLOAT16_A4_B8_F32X8_SPARSE_KEYS2, FULL_ISA),
    (0x52, "v_swmmac_f16_16x16x32_f16", wmma.FLOAT16_A4_B8_F16X8_SPARSE_KEYS2, FULL_ISA),
    (0x53, "v_swmmac_bf16_16x16x32_bf16", wmma.FLOAT16_A4_B8_BF16X8_SPARSE_KEYS2, FULL_ISA),
    (0x54, "v_swmmac_i32_16x16x32_iu8", wmma.INTEGER_A2_B4_B32X8_SPARSE_KEYS2, FULL_ISA),
    (0x55, "v_swmmac_i32_16x16x32_iu4", wmma.INTEGER_A1_B2_B32X8_SPARSE, FULL_ISA),
    (0x56, "v_swmmac_i32_16x16x64_iu4", wmma.INTEGER_A2_B4_B32X8_SPARSE_KEYS1, FULL_ISA),
    (0x57, "v_swmmac_f32_16x16x32_fp8_fp8", wmma.MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2, FULL_ISA),
    (0x58, "v_swmmac_f32_16x16x32_fp8_bf8", wmma.MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2, FULL_ISA),
    (0x59, "v_swmmac_f32_16x16x32_bf8_fp8", wmma.MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2, FULL_ISA),
    (0x5A, "v_swmmac_f32_16x16x32_bf8_bf8", wmma.MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2, FULL_ISA),
    (0x5B, "v_wmma_f64_16x16x4_f64", _F64_A4_B4_F64X8_REUSE, GFX1251),
    (0x5D, "v_wmma_f32_16x16x4_f32", _F32_A2_B2_F32X8_REUSE, GFX1250),
    (0x60, "v_wmma_f32_16x16x32_f16", _FLOAT16_A8_B8_F32X8_REUSE, DENSE_WMMA),
    (0x61, "v_wmma_f16_16x16x32_f16", _FLOAT16_A8_B8_F16X8_REUSE, DENSE_WMMA),
    (0x62, "v_wmma_f32_16x16x32_bf16", _FLOAT16_A8_B8_F32X8_REUSE, DENSE_WMMA),
    (0x63, "v_wmma_bf16_16x16x32_bf16", _FLOAT16_A8_B8_BF16X8_REUSE, DENSE_WMMA),
    (0x64, "v_wmma_bf16f32_16x16x32_bf16", _FLOAT16_A8_B8_F32X8_D4_REUSE, DENSE_WMMA),
    (0x65, "v_swmmac_f32_16x16x64_f16", _FLOAT16_A8_B16_F32X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x66, "v_swmmac_f32_16x16x64_bf16", _FLOAT16_A8_B16_F32X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x67, "v_swmmac_f16_16x16x64_f16", _FLOAT16_A8_B16_F16X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x68, "v_swmmac_bf16_16x16x64_bf16", _FLOAT16_A8_B16_BF16X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x69, "v_swmmac_bf16f32_16x16x64_bf16", _FLOAT16_A8_B16_F32X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x6A, "v_wmma_f32_16x16x64_fp8_fp8", _MINIFLOAT_A8_B8_F32X8_REUSE, DENSE_WMMA),
    (0x6B, "v_wmma_f32_16x16x64_fp8_bf8", _MINIFLOAT_A8_B8_F32X8_REUSE, DENSE_WMMA),
    (0x6C, "v_wmma_f32_16x16x64_bf8_fp8", _MINIFLOAT_A8_B8_F32X8_REUSE, DENSE_WMMA),
    (0x6D, "v_wmma_f32_16x16x64_bf8_bf8", _MINIFLOAT_A8_B8_F32X8_REUSE, DENSE_WMMA),
    (0x6E, "v_wmma_f16_16x16x64_fp8_fp8", _MINIFLOAT_A8_B8_F16X8_REUSE, DENSE_WMMA),
    (0x6F, "v_wmma_f16_16x16x64_fp8_bf8", _MINIFLOAT_A8_B8_F16X8_REUSE, DENSE_WMMA),
    (0x70, "v_wmma_f16_16x16x64_bf8_fp8", _MINIFLOAT_A8_B8_F16X8_REUSE, DENSE_WMMA),
    (0x71, "v_wmma_f16_16x16x64_bf8_bf8", _MINIFLOAT_A8_B8_F16X8_REUSE, DENSE_WMMA),
    (0x72, "v_wmma_i32_16x16x64_iu8", _INTEGER_A8_B8_B32X8_REUSE, DENSE_WMMA),
    (0x73, "v_swmmac_f32_16x16x128_fp8_fp8", _MINIFLOAT_A8_B16_F32X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x74, "v_swmmac_f32_16x16x128_fp8_bf8", _MINIFLOAT_A8_B16_F32X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x75, "v_swmmac_f32_16x16x128_bf8_fp8", _MINIFLOAT_A8_B16_F32X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x76, "v_swmmac_f32_16x16x128_bf8_bf8", _MINIFLOAT_A8_B16_F32X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x77, "v_swmmac_f16_16x16x128_fp8_fp8", _MINIFLOAT_A8_B16_F16X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x78, "v_swmmac_f16_16x16x128_fp8_bf8", _MINIFLOAT_A8_B16_F16X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x79, "v_swmmac_f16_16x16x128_bf8_fp8", _MINIFLOAT_A8_B16_F16X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x7A, "v_swmmac_f16_16x16x128_bf8_bf8", _MINIFLOAT_A8_B16_F16X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x7B, "v_swmmac_i32_16x16x128_iu8", _INTEGER_A8_B16_B32X8_SPARSE_REUSE, _GFX1250_SWMMAC),
    (0x80, "v_wmma_f32_16x16x128_fp8_fp8", _MINIFLOAT_A16_B16_F32X8_REUSE, DENSE_WMMA),
    (0x81, "v_wmma_f32_16x16x128_fp8_bf8", _MINIFLOAT_A16_B16_F32X8_REUSE, DENSE_WMMA),
    (0x82, "v_wmma_f32_16x16x128_bf8_fp8", _MINIFLOAT_A16_B16_F32X8_REUSE, DENSE_WMMA),
    (0x83, "v_wmma_f32_16x16x128_bf8_bf8", _MINIFLOAT_A16_B16_F32X8_REUSE, DENSE_WMMA),
    (0x84, "v_wmma_f16_16x16x128_fp8_fp8", _MINIFLOAT_A16_B16_F16X8_REUSE, DENSE_WMMA),
    (0x85, "v_wmma_f16_16x16x128_fp8_bf8", _MINIFLOAT_A16_B16_F16X8_REUSE, DENSE_WMMA),
    (0x86, "v_wmma_f16_16x16x128_bf8_fp8", _MINIFLOAT_A16_B16_F16X8_REUSE, DENSE_WMMA),
    (0x87, "v_wmma_f16_16x16x128_bf8_bf8", _MINIFLOAT_A16_B16_F16X8_REUSE, DENSE_WMMA),
    (0x88, "v_wmma_f32_32x16x128_f4", _MINIFLOAT_A16_B8_F32X16, DENSE_WMMA),
)

# A scale load and a matrix instruction in one. The opcode is that of the load.
VOP3PX2 = (
    (0x35, "v_wmma_scale_f32_16x16x128_f8f6f4", _F8F6F4_A16_B16_F32X8_SCALE32, DENSE_WMMA),
    (0x35, "v_wmma_scale_f32_32x16x128_f4", _MINIFLOAT_A16_B8_F32X16_SCALE32, DENSE_WMMA),
    (0x3A, "v_wmma_scale16_f32_16x16x128_f8f6f4", _F8F6F4_A16_B16_F32X8_SCALE64, DENSE_WMMA),
    (0x3A, "v_wmma_scale16_f32_32x16x128_f4", _MINIFLOAT_A16_B8_F32X16_SCALE64, DENSE_WMMA),
)

VOP3P_LOAD_SCALE = (
    (0x35, "v_wmma_ld_scale_paired_b32", B32, GFX1250),
    (0x3A, "v_wmma_ld_scale16_paired_b64", B64, GFX1250),
)
