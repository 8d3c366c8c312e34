"""The matrix instructions of CDNA."""

from amdgpu_common.constants import B32, F32, F64
from amdgpu_common.profiles.matrix import Pipeline

from ..mfma_profile import MfmaProfile
from ..processors import CDNA2_ONLY, FP8, GFX908, GFX940, GFX950, XF32

_CDNA1_AND_CDNA2 = GFX908 & ~GFX940
_CDNA3_ONLY = GFX940 & ~GFX950

# The element type of C, and the number of elements in each lane.
_B32X4 = B32.with_width(4)
_B32X16 = B32.with_width(16)
_B32X32 = B32.with_width(32)
_F32X4 = F32.with_width(4)
_F32X16 = F32.with_width(16)
_F32X32 = F32.with_width(32)
_F64X1 = F64.with_width(2)
_F64X4 = F64.with_width(8)

# A name lists the type of C, the width of A and B, the pipeline with its passes, and the optional attributes.
_B32X16_AB1_XDL16 = MfmaProfile(_B32X16, 1, passes=16)
_B32X16_AB1_XDL8 = MfmaProfile(_B32X16, 1, passes=8)
_B32X16_AB2_XDL8 = MfmaProfile(_B32X16, 2, passes=8)
_B32X16_AB2_XDL8_SPARSE = MfmaProfile(_B32X16, 2, passes=8, is_sparse=True)
_B32X16_AB4_XDL8 = MfmaProfile(_B32X16, 4, passes=8)
_B32X16_AB4_XDL8_SPARSE = MfmaProfile(_B32X16, 4, passes=8, is_sparse=True)
_B32X32_AB1_XDL16 = MfmaProfile(_B32X32, 1, passes=16)
_B32X4_AB1_XDL2 = MfmaProfile(_B32X4, 1, passes=2)
_B32X4_AB1_XDL8 = MfmaProfile(_B32X4, 1, passes=8)
_B32X4_AB2_XDL4 = MfmaProfile(_B32X4, 2, passes=4)
_B32X4_AB2_XDL4_SPARSE = MfmaProfile(_B32X4, 2, passes=4, is_sparse=True)
_B32X4_AB4_XDL4 = MfmaProfile(_B32X4, 4, passes=4)
_B32X4_AB4_XDL4_SPARSE = MfmaProfile(_B32X4, 4, passes=4, is_sparse=True)
_F32X16_AB1_SGEMM16 = MfmaProfile(_F32X16, 1, passes=16, pipeline=Pipeline.SGEMM)
_F32X16_AB1_SGEMM8 = MfmaProfile(_F32X16, 1, passes=8, pipeline=Pipeline.SGEMM)
_F32X16_AB1_XDL16 = MfmaProfile(_F32X16, 1, passes=16)
_F32X16_AB1_XDL8 = MfmaProfile(_F32X16, 1, passes=8)
_F32X16_AB2_XDL16 = MfmaProfile(_F32X16, 2, passes=16)
_F32X16_AB2_XDL8 = MfmaProfile(_F32X16, 2, passes=8)
_F32X16_AB2_XDL8_SPARSE = MfmaProfile(_F32X16, 2, passes=8, is_sparse=True)
_F32X16_AB4_XDL8 = MfmaProfile(_F32X16, 4, passes=8)
_F32X16_AB4_XDL8_SPARSE = MfmaProfile(_F32X16, 4, passes=8, is_sparse=True)
_F32X16_AB8_XDL16_FORMATS = MfmaProfile(_F32X16, 8, passes=16, has_formats=True)
_F32X16_AB8_XDL16_FORMATS_SCALED = MfmaProfile(_F32X16, 8, passes=16, has_formats=True, matrix_opcode=0x2E)
_F32X32_AB1_SGEMM16 = MfmaProfile(_F32X32, 1, passes=16, pipeline=Pipeline.SGEMM)
_F32X32_AB1_XDL16 = MfmaProfile(_F32X32, 1, passes=16)
_F32X32_AB2_XDL16 = MfmaProfile(_F32X32, 2, passes=16)
_F32X4_AB1_SGEMM2 = MfmaProfile(_F32X4, 1, passes=2, pipeline=Pipeline.SGEMM)
_F32X4_AB1_SGEMM8 = MfmaProfile(_F32X4, 1, passes=8, pipeline=Pipeline.SGEMM)
_F32X4_AB1_XDL2 = MfmaProfile(_F32X4, 1, passes=2)
_F32X4_AB1_XDL8 = MfmaProfile(_F32X4, 1, passes=8)
_F32X4_AB2_XDL2 = MfmaProfile(_F32X4, 2, passes=2)
_F32X4_AB2_XDL4 = MfmaProfile(_F32X4, 2, passes=4)
_F32X4_AB2_XDL4_SPARSE = MfmaProfile(_F32X4, 2, passes=4, is_sparse=True)
_F32X4_AB2_XDL8 = MfmaProfile(_F32X4, 2, passes=8)
_F32X4_AB4_XDL4 = MfmaProfile(_F32X4, 4, passes=4)
_F32X4_AB4_XDL4_SPARSE = MfmaProfile(_F32X4, 4, passes=4, is_sparse=True)
_F32X4_AB8_XDL8_FORMATS = MfmaProfile(_F32X4, 8, passes=8, has_formats=True)
_F32X4_AB8_XDL8_FORMATS_SCALED = MfmaProfile(_F32X4, 8, passes=8, has_formats=True, matrix_opcode=0x2D)
_F64X1_AB2_DGEMM4 = MfmaProfile(_F64X1, 2, passes=4, pipeline=Pipeline.DGEMM)
_F64X4_AB2_DGEMM16 = MfmaProfile(_F64X4, 2, passes=16, pipeline=Pipeline.DGEMM)
_F64X4_AB2_DGEMM8 = MfmaProfile(_F64X4, 2, passes=8, pipeline=Pipeline.DGEMM)

VOP3P_MAI = (
    (0x2D, "v_mfma_f32_16x16x128_f8f6f4", _F32X4_AB8_XDL8_FORMATS, GFX950),
    (0x2E, "v_mfma_f32_32x32x64_f8f6f4", _F32X16_AB8_XDL16_FORMATS, GFX950),
    (0x35, "v_mfma_f32_16x16x32_bf16", _F32X4_AB4_XDL4, GFX950),
    (0x36, "v_mfma_i32_16x16x64_i8", _B32X4_AB4_XDL4, GFX950),
    (0x37, "v_mfma_f32_32x32x16_bf16", _F32X16_AB4_XDL8, GFX950),
    (0x38, "v_mfma_i32_32x32x32_i8", _B32X16_AB4_XDL8, GFX950),
    (0x39, "v_smfmac_f32_16x16x64_bf16", _F32X4_AB4_XDL4_SPARSE, GFX950),
    (0x3A, "v_smfmac_i32_16x16x128_i8", _B32X4_AB4_XDL4_SPARSE, GFX950),
    (0x3B, "v_smfmac_f32_16x16x128_bf8_bf8", _F32X4_AB4_XDL4_SPARSE, GFX950),
    (0x3C, "v_smfmac_f32_16x16x128_bf8_fp8", _F32X4_AB4_XDL4_SPARSE, GFX950),
    (0x3D, "v_smfmac_f32_16x16x128_fp8_bf8", _F32X4_AB4_XDL4_SPARSE, GFX950),
    (0x3E, "v_mfma_f32_16x16x8_xf32", _F32X4_AB2_XDL4, XF32),
    (0x3F, "v_mfma_f32_32x32x4_xf32", _F32X16_AB2_XDL8, XF32),
    (0x40, "v_mfma_f32_32x32x1f32", _F32X32_AB1_XDL16, _CDNA1_AND_CDNA2),
    (0x40, "v_mfma_f32_32x32x1_2b_f32", _F32X32_AB1_SGEMM16, GFX940),
    (0x41, "v_mfma_f32_16x16x1f32", _F32X16_AB1_XDL8, _CDNA1_AND_CDNA2),
    (0x41, "v_mfma_f32_16x16x1_4b_f32", _F32X16_AB1_SGEMM8, GFX940),
    (0x42, "v_mfma_f32_4x4x1f32", _F32X4_AB1_XDL2, _CDNA1_AND_CDNA2),
    (0x42, "v_mfma_f32_4x4x1_16b_f32", _F32X4_AB1_SGEMM2, GFX940),
    (0x43, "v_smfmac_f32_16x16x128_fp8_fp8", _F32X4_AB4_XDL4_SPARSE, GFX950),
    (0x44, "v_mfma_f32_32x32x2f32", _F32X16_AB1_XDL16, _CDNA1_AND_CDNA2),
    (0x44, "v_mfma_f32_32x32x2_f32", _F32X16_AB1_SGEMM16, GFX940),
    (0x45, "v_mfma_f32_16x16x4f32", _F32X4_AB1_XDL8, _CDNA1_AND_CDNA2),
    (0x45, "v_mfma_f32_16x16x4_f32", _F32X4_AB1_SGEMM8, GFX940),
    (0x46, "v_smfmac_f32_32x32x32_bf16", _F32X16_AB4_XDL8_SPARSE, GFX950),
    (0x47, "v_smfmac_i32_32x32x64_i8", _B32X16_AB4_XDL8_SPARSE, GFX950),
    (0x48, "v_mfma_f32_32x32x4f16", _F32X32_AB2_XDL16, _CDNA1_AND_CDNA2),
    (0x48, "v_mfma_f32_32x32x4_2b_f16", _F32X32_AB2_XDL16, GFX940),
    (0x49, "v_mfma_f32_16x16x4f16", _F32X16_AB2_XDL8, _CDNA1_AND_CDNA2),
    (0x49, "v_mfma_f32_16x16x4_4b_f16", _F32X16_AB2_XDL8, GFX940),
    (0x4A, "v_mfma_f32_4x4x4f16", _F32X4_AB2_XDL2, _CDNA1_AND_CDNA2),
    (0x4A, "v_mfma_f32_4x4x4_16b_f16", _F32X4_AB2_XDL2, GFX940),
    (0x4B, "v_smfmac_f32_32x32x64_bf8_bf8", _F32X16_AB4_XDL8_SPARSE, GFX950),
    (0x4C, "v_mfma_f32_32x32x8f16", _F32X16_AB2_XDL16, _CDNA1_AND_CDNA2),
    (0x4C, "v_mfma_f32_32x32x8_f16", _F32X16_AB2_XDL8, GFX940),
    (0x4D, "v_mfma_f32_16x16x16f16", _F32X4_AB2_XDL8, _CDNA1_AND_CDNA2),
    (0x4D, "v_mfma_f32_16x16x16_f16", _F32X4_AB2_XDL4, GFX940),
    (0x4E, "v_smfmac_f32_32x32x64_bf8_fp8", _F32X16_AB4_XDL8_SPARSE, GFX950),
    (0x4F, "v_smfmac_f32_32x32x64_fp8_bf8", _F32X16_AB4_XDL8_SPARSE, GFX950),
    (0x50, "v_mfma_i32_32x32x4i8", _B32X32_AB1_XDL16, _CDNA1_AND_CDNA2),
    (0x50, "v_mfma_i32_32x32x4_2b_i8", _B32X32_AB1_XDL16, GFX940),
    (0x51, "v_mfma_i32_16x16x4i8", _B32X16_AB1_XDL8, _CDNA1_AND_CDNA2),
    (0x51, "v_mfma_i32_16x16x4_4b_i8", _B32X16_AB1_XDL8, GFX940),
    (0x52, "v_mfma_i32_4x4x4i8", _B32X4_AB1_XDL2, _CDNA1_AND_CDNA2),
    (0x52, "v_mfma_i32_4x4x4_16b_i8", _B32X4_AB1_XDL2, GFX940),
    (0x53, "v_smfmac_f32_32x32x64_fp8_fp8", _F32X16_AB4_XDL8_SPARSE, GFX950),
    (0x54, "v_mfma_i32_32x32x8i8", _B32X16_AB1_XDL16, _CDNA1_AND_CDNA2),
    (0x54, "v_mfma_f32_16x16x32_f16", _F32X4_AB4_XDL4, GFX950),
    (0x55, "v_mfma_i32_16x16x16i8", _B32X4_AB1_XDL8, _CDNA1_AND_CDNA2),
    (0x55, "v_mfma_f32_32x32x16_f16", _F32X16_AB4_XDL8, GFX950),
    (0x56, "v_mfma_i32_32x32x16_i8", _B32X16_AB2_XDL8, GFX940),
    (0x57, "v_mfma_i32_16x16x32_i8", _B32X4_AB2_XDL4, GFX940),
    (0x5A, "v_smfmac_f32_16x16x64_f16", _F32X4_AB4_XDL4_SPARSE, GFX950),
    (0x5B, "v_smfmac_f32_32x32x32_f16", _F32X16_AB4_XDL8_SPARSE, GFX950),
    (0x5D, "v_mfma_f32_32x32x4_2b_bf16", _F32X32_AB2_XDL16, GFX940),
    (0x5E, "v_mfma_f32_16x16x4_4b_bf16", _F32X16_AB2_XDL8, GFX940),
    (0x5F, "v_mfma_f32_4x4x4_16b_bf16", _F32X4_AB2_XDL2, GFX940),
    (0x60, "v_mfma_f32_32x32x8_bf16", _F32X16_AB2_XDL8, GFX940),
    (0x61, "v_mfma_f32_16x16x16_bf16", _F32X4_AB2_XDL4, GFX940),
    (0x62, "v_smfmac_f32_16x16x32_f16", _F32X4_AB2_XDL4_SPARSE, GFX940),
    (0x63, "v_mfma_f32_32x32x4bf16_1k", _F32X32_AB2_XDL16, CDNA2_ONLY),
    (0x64, "v_mfma_f32_16x16x4bf16_1k", _F32X16_AB2_XDL8, CDNA2_ONLY),
    (0x64, "v_smfmac_f32_32x32x16_f16", _F32X16_AB2_XDL8_SPARSE, GFX940),
    (0x65, "v_mfma_f32_4x4x4bf16_1k", _F32X4_AB2_XDL2, CDNA2_ONLY),
    (0x66, "v_mfma_f32_32x32x8bf16_1k", _F32X16_AB2_XDL16, CDNA2_ONLY),
    (0x66, "v_smfmac_f32_16x16x32_bf16", _F32X4_AB2_XDL4_SPARSE, GFX940),
    (0x67, "v_mfma_f32_16x16x16bf16_1k", _F32X4_AB2_XDL8, CDNA2_ONLY),
    (0x68, "v_mfma_f32_32x32x2bf16", _F32X32_AB1_XDL16, _CDNA1_AND_CDNA2),
    (0x68, "v_smfmac_f32_32x32x16_bf16", _F32X16_AB2_XDL8_SPARSE, GFX940),
    (0x69, "v_mfma_f32_16x16x2bf16", _F32X16_AB1_XDL8, _CDNA1_AND_CDNA2),
    (0x6A, "v_smfmac_i32_16x16x64_i8", _B32X4_AB2_XDL4_SPARSE, GFX940),
    (0x6B, "v_mfma_f32_4x4x2bf16", _F32X4_AB1_XDL2, _CDNA1_AND_CDNA2),
    (0x6C, "v_mfma_f32_32x32x4bf16", _F32X16_AB1_XDL16, _CDNA1_AND_CDNA2),
    (0x6C, "v_smfmac_i32_32x32x32_i8", _B32X16_AB2_XDL8_SPARSE, GFX940),
    (0x6D, "v_mfma_f32_16x16x8bf16", _F32X4_AB1_XDL8, _CDNA1_AND_CDNA2),
    (0x6E, "v_mfma_f64_16x16x4f64", _F64X4_AB2_DGEMM8, CDNA2_ONLY),
    (0x6E, "v_mfma_f64_16x16x4_f64", _F64X4_AB2_DGEMM8, _CDNA3_ONLY),
    (0x6E, "v_mfma_f64_16x16x4_f64", _F64X4_AB2_DGEMM16, GFX950),
    (0x6F, "v_mfma_f64_4x4x4f64", _F64X1_AB2_DGEMM4, CDNA2_ONLY),
    (0x6F, "v_mfma_f64_4x4x4_4b_f64", _F64X1_AB2_DGEMM4, GFX940),
    (0x70, "v_mfma_f32_16x16x32_bf8_bf8", _F32X4_AB2_XDL4, FP8),
    (0x71, "v_mfma_f32_16x16x32_bf8_fp8", _F32X4_AB2_XDL4, FP8),
    (0x72, "v_mfma_f32_16x16x32_fp8_bf8", _F32X4_AB2_XDL4, FP8),
    (0x73, "v_mfma_f32_16x16x32_fp8_fp8", _F32X4_AB2_XDL4, FP8),
    (0x74, "v_mfma_f32_32x32x16_bf8_bf8", _F32X16_AB2_XDL8, FP8),
    (0x75, "v_mfma_f32_32x32x16_bf8_fp8", _F32X16_AB2_XDL8, FP8),
    (0x76, "v_mfma_f32_32x32x16_fp8_bf8", _F32X16_AB2_XDL8, FP8),
    (0x77, "v_mfma_f32_32x32x16_fp8_fp8", _F32X16_AB2_XDL8, FP8),
    (0x78, "v_smfmac_f32_16x16x64_bf8_bf8", _F32X4_AB2_XDL4_SPARSE, FP8),
    (0x79, "v_smfmac_f32_16x16x64_bf8_fp8", _F32X4_AB2_XDL4_SPARSE, FP8),
    (0x7A, "v_smfmac_f32_16x16x64_fp8_bf8", _F32X4_AB2_XDL4_SPARSE, FP8),
    (0x7B, "v_smfmac_f32_16x16x64_fp8_fp8", _F32X4_AB2_XDL4_SPARSE, FP8),
    (0x7C, "v_smfmac_f32_32x32x32_bf8_bf8", _F32X16_AB2_XDL8_SPARSE, FP8),
    (0x7D, "v_smfmac_f32_32x32x32_bf8_fp8", _F32X16_AB2_XDL8_SPARSE, FP8),
    (0x7E, "v_smfmac_f32_32x32x32_fp8_bf8", _F32X16_AB2_XDL8_SPARSE, FP8),
    (0x7F, "v_smfmac_f32_32x32x32_fp8_fp8", _F32X16_AB2_XDL8_SPARSE, FP8),
)

# A scale load and a matrix instruction in one. The opcode is that of the load.
VOP3PX2 = (
    (0x2C, "v_mfma_scale_f32_16x16x128_f8f6f4", _F32X4_AB8_XDL8_FORMATS_SCALED, GFX950),
    (0x2C, "v_mfma_scale_f32_32x32x64_f8f6f4", _F32X16_AB8_XDL16_FORMATS_SCALED, GFX950),
)

VOP3P_LOAD_SCALE = ((0x2C, "v_mfma_ld_scale_b32", B32, GFX950),)

# gfx940 renamed the instructions, and still accepts most mnemonics in the earlier style.
VOP3P_MAI_GFX940_ALIASES = {
    "v_mfma_f32_16x16x32bf16": "v_mfma_f32_16x16x32_bf16",  # 0x35
    "v_mfma_i32_16x16x64i8": "v_mfma_i32_16x16x64_i8",  # 0x36
    "v_mfma_f32_32x32x16bf16": "v_mfma_f32_32x32x16_bf16",  # 0x37
    "v_mfma_i32_32x32x32i8": "v_mfma_i32_32x32x32_i8",  # 0x38
    "v_smfmac_f32_16x16x64bf16": "v_smfmac_f32_16x16x64_bf16",  # 0x39
    "v_smfmac_i32_16x16x128i8": "v_smfmac_i32_16x16x128_i8",  # 0x3A
    "v_smfmac_f32_16x16x128bf8bf8": "v_smfmac_f32_16x16x128_bf8_bf8",  # 0x3B
    "v_smfmac_f32_16x16x128bf8fp8": "v_smfmac_f32_16x16x128_bf8_fp8",  # 0x3C
    "v_smfmac_f32_16x16x128fp8bf8": "v_smfmac_f32_16x16x128_fp8_bf8",  # 0x3D
    "v_mfma_f32_16x16x8xf32": "v_mfma_f32_16x16x8_xf32",  # 0x3E
    "v_mfma_f32_32x32x4xf32": "v_mfma_f32_32x32x4_xf32",  # 0x3F
    "v_mfma_f32_32x32x1f32": "v_mfma_f32_32x32x1_2b_f32",  # 0x40
    "v_mfma_f32_16x16x1f32": "v_mfma_f32_16x16x1_4b_f32",  # 0x41
    "v_mfma_f32_4x4x1f32": "v_mfma_f32_4x4x1_16b_f32",  # 0x42
    "v_smfmac_f32_16x16x128fp8fp8": "v_smfmac_f32_16x16x128_fp8_fp8",  # 0x43
    "v_mfma_f32_32x32x2f32": "v_mfma_f32_32x32x2_f32",  # 0x44
    "v_mfma_f32_16x16x4f32": "v_mfma_f32_16x16x4_f32",  # 0x45
    "v_smfmac_f32_32x32x32bf16": "v_smfmac_f32_32x32x32_bf16",  # 0x46
    "v_smfmac_i32_32x32x64i8": "v_smfmac_i32_32x32x64_i8",  # 0x47
    "v_mfma_f32_32x32x4f16": "v_mfma_f32_32x32x4_2b_f16",  # 0x48
    "v_mfma_f32_16x16x4f16": "v_mfma_f32_16x16x4_4b_f16",  # 0x49
    "v_mfma_f32_4x4x4f16": "v_mfma_f32_4x4x4_16b_f16",  # 0x4A
    "v_smfmac_f32_32x32x64bf8bf8": "v_smfmac_f32_32x32x64_bf8_bf8",  # 0x4B
    "v_mfma_f32_32x32x8f16": "v_mfma_f32_32x32x8_f16",  # 0x4C
    "v_mfma_f32_16x16x16f16": "v_mfma_f32_16x16x16_f16",  # 0x4D
    "v_smfmac_f32_32x32x64bf8fp8": "v_smfmac_f32_32x32x64_bf8_fp8",  # 0x4E
    "v_smfmac_f32_32x32x64fp8bf8": "v_smfmac_f32_32x32x64_fp8_bf8",  # 0x4F
    "v_mfma_i32_32x32x4i8": "v_mfma_i32_32x32x4_2b_i8",  # 0x50
    "v_mfma_i32_16x16x4i8": "v_mfma_i32_16x16x4_4b_i8",  # 0x51
    "v_mfma_i32_4x4x4i8": "v_mfma_i32_4x4x4_16b_i8",  # 0x52
    "v_smfmac_f32_32x32x64fp8fp8": "v_smfmac_f32_32x32x64_fp8_fp8",  # 0x53
    "v_mfma_f32_16x16x32f16": "v_mfma_f32_16x16x32_f16",  # 0x54
    "v_mfma_f32_32x32x16f16": "v_mfma_f32_32x32x16_f16",  # 0x55
    "v_mfma_i32_32x32x16i8": "v_mfma_i32_32x32x16_i8",  # 0x56
    "v_mfma_i32_16x16x32i8": "v_mfma_i32_16x16x32_i8",  # 0x57
    "v_smfmac_f32_16x16x64f16": "v_smfmac_f32_16x16x64_f16",  # 0x5A
    "v_smfmac_f32_32x32x32f16": "v_smfmac_f32_32x32x32_f16",  # 0x5B
    "v_mfma_f32_32x32x4bf16": "v_mfma_f32_32x32x4_2b_bf16",  # 0x5D
    "v_mfma_f32_32x32x4bf16_1k": "v_mfma_f32_32x32x4_2b_bf16",  # 0x5D
    "v_mfma_f32_16x16x4bf16": "v_mfma_f32_16x16x4_4b_bf16",  # 0x5E
    "v_mfma_f32_16x16x4bf16_1k": "v_mfma_f32_16x16x4_4b_bf16",  # 0x5E
    "v_mfma_f32_4x4x4bf16": "v_mfma_f32_4x4x4_16b_bf16",  # 0x5F
    "v_mfma_f32_4x4x4bf16_1k": "v_mfma_f32_4x4x4_16b_bf16",  # 0x5F
    "v_mfma_f32_32x32x8bf16": "v_mfma_f32_32x32x8_bf16",  # 0x60
    "v_mfma_f32_32x32x8bf16_1k": "v_mfma_f32_32x32x8_bf16",  # 0x60
    "v_mfma_f32_16x16x16bf16": "v_mfma_f32_16x16x16_bf16",  # 0x61
    "v_mfma_f32_16x16x16bf16_1k": "v_mfma_f32_16x16x16_bf16",  # 0x61
    "v_smfmac_f32_16x16x32f16": "v_smfmac_f32_16x16x32_f16",  # 0x62
    "v_smfmac_f32_32x32x16f16": "v_smfmac_f32_32x32x16_f16",  # 0x64
    "v_smfmac_f32_16x16x32bf16": "v_smfmac_f32_16x16x32_bf16",  # 0x66
    "v_smfmac_f32_32x32x16bf16": "v_smfmac_f32_32x32x16_bf16",  # 0x68
    "v_smfmac_i32_16x16x64i8": "v_smfmac_i32_16x16x64_i8",  # 0x6A
    "v_smfmac_i32_32x32x32i8": "v_smfmac_i32_32x32x32_i8",  # 0x6C
    "v_mfma_f64_16x16x4f64": "v_mfma_f64_16x16x4_f64",  # 0x6E
    "v_mfma_f64_4x4x4f64": "v_mfma_f64_4x4x4_4b_f64",  # 0x6F
    "v_smfmac_f32_16x16x64bf8bf8": "v_smfmac_f32_16x16x64_bf8_bf8",  # 0x78
    "v_smfmac_f32_16x16x64bf8fp8": "v_smfmac_f32_16x16x64_bf8_fp8",  # 0x79
    "v_smfmac_f32_16x16x64fp8bf8": "v_smfmac_f32_16x16x64_fp8_bf8",  # 0x7A
    "v_smfmac_f32_16x16x64fp8fp8": "v_smfmac_f32_16x16x64_fp8_fp8",  # 0x7B
    "v_smfmac_f32_32x32x32bf8bf8": "v_smfmac_f32_32x32x32_bf8_bf8",  # 0x7C
    "v_smfmac_f32_32x32x32bf8fp8": "v_smfmac_f32_32x32x32_bf8_fp8",  # 0x7D
    "v_smfmac_f32_32x32x32fp8bf8": "v_smfmac_f32_32x32x32_fp8_bf8",  # 0x7E
    "v_smfmac_f32_32x32x32fp8fp8": "v_smfmac_f32_32x32x32_fp8_fp8",  # 0x7F
}
