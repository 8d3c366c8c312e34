"""The profiles of the WMMA and SWMMAC instructions in which one lane holds each element of A and B."""

from amdgpu_common.constants import B32, BF16, F16, F32
from amdgpu_common.profiles.matrix import FLOAT16_INPUTS, MatrixInputType, WmmaProfile

INTEGER_INPUTS = MatrixInputType(neg_lo_sources=(0, 1), neg_hi_sources=(), has_clamp=True, passes=4)
MINIFLOAT_INPUTS = MatrixInputType(neg_lo_sources=(2,), neg_hi_sources=(2,))  # fp8, bf8 or fp4

# The element type of C, and the number of elements in each lane in wave32.
B32X8 = B32.with_width(8)
BF16X8 = BF16.with_width(4)
F16X8 = F16.with_width(4)
F32X8 = F32.with_width(8)

# A name lists the input type, the widths of A and B, the type of C, and the optional attributes.
FLOAT16_A4_B4_BF16X8 = WmmaProfile(FLOAT16_INPUTS, 4, 4, BF16X8)
FLOAT16_A4_B4_F16X8 = WmmaProfile(FLOAT16_INPUTS, 4, 4, F16X8)
FLOAT16_A4_B4_F32X8 = WmmaProfile(FLOAT16_INPUTS, 4, 4, F32X8)
FLOAT16_A4_B8_BF16X8_SPARSE_KEYS2 = WmmaProfile(FLOAT16_INPUTS, 4, 8, BF16X8, index_width=1, key_counts=(2, 4))
FLOAT16_A4_B8_F16X8_SPARSE_KEYS2 = WmmaProfile(FLOAT16_INPUTS, 4, 8, F16X8, index_width=1, key_counts=(2, 4))
FLOAT16_A4_B8_F32X8_SPARSE_KEYS2 = WmmaProfile(FLOAT16_INPUTS, 4, 8, F32X8, index_width=1, key_counts=(2, 4))
MINIFLOAT_A2_B2_F32X8 = WmmaProfile(MINIFLOAT_INPUTS, 2, 2, F32X8)
MINIFLOAT_A2_B4_F32X8_SPARSE_KEYS2 = WmmaProfile(MINIFLOAT_INPUTS, 2, 4, F32X8, index_width=1, key_counts=(2, 4))
INTEGER_A1_B1_B32X8 = WmmaProfile(INTEGER_INPUTS, 1, 1, B32X8)
INTEGER_A1_B2_B32X8_SPARSE = WmmaProfile(INTEGER_INPUTS, 1, 2, B32X8, index_width=1)
INTEGER_A2_B2_B32X8 = WmmaProfile(INTEGER_INPUTS, 2, 2, B32X8)
INTEGER_A2_B4_B32X8_SPARSE_KEYS1 = WmmaProfile(INTEGER_INPUTS, 2, 4, B32X8, index_width=1, key_counts=(1, 2))
INTEGER_A2_B4_B32X8_SPARSE_KEYS2 = WmmaProfile(INTEGER_INPUTS, 2, 4, B32X8, index_width=1, key_counts=(2, 4))
