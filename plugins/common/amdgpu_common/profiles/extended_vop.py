"""The VOP1, VOP2 and VOP3 profiles of bf16, scaled conversions, lane permutations and scalar results.

Their names follow those in `vop`. A LITERAL type has no inline constants: every number is a literal.
"""

from amdgpu_common.constants import B32
from amdgpu_common.operands.vop import OP_SEL
from amdgpu_common.profiles.conversions import DST_BYTE_SEL, SRC_BYTE_SEL
from amdgpu_common.profiles.valu import (
    BF16,
    F16,
    F32,
    F64,
    I16,
    I32,
    I64,
    K64,
    PKBF16,
    PKF16,
    UNIFORM,
    V1,
    V2,
    V3,
    V4,
    V8,
    VopOperandType,
    VopProfile,
    restrict_to_e32,
)
from amdgpu_common.sources import OperandKinds
from amdgpu_core.plugin import Integer, Option

B32X2 = VopOperandType(B32.with_width(2))
SF32 = F32._replace(kinds=OperandKinds.SGPR, excluded_files=("exec",))
LITERAL_PKF16 = PKF16._replace(kinds=PKF16.kinds & ~OperandKinds.INLINE)
SCALE_SEL = (Option(Integer("scale_sel", OP_SEL)),)

B32X2_I32_I32_B32X2_NODPP = VopProfile(B32X2, I32, I32, B32X2, dpp=False)
B32X2_V4_I32_I32_NODPP = VopProfile(B32X2, V4, I32, I32, dpp=False, reads_mode=True)
B32X2_V4_I32_NODPP = VopProfile(B32X2, V4, I32, dpp=False, reads_mode=True)
B32X2_V8_I32_I32_NODPP = VopProfile(B32X2, V8, I32, I32, dpp=False, reads_mode=True)
B32X2_V8_I32_NODPP = VopProfile(B32X2, V8, I32, dpp=False, reads_mode=True)
BF16_BF16 = VopProfile(BF16, BF16)
CVT_F16_FP8 = VopProfile(F16, I32, clamp=False, op_sel=(None, 3), extra_modifiers=SRC_BYTE_SEL)
CVT_F32_BF16 = VopProfile(F32, BF16, clamp=False, op_sel=True, e32_needs_halves=True)
CVT_PK_FP8_F16 = VopProfile(I16, LITERAL_PKF16, op_sel=True)
CVT_SR_FP8_F16 = VopProfile(I32, F16, I32, op_sel=(0, 1, None), extra_modifiers=DST_BYTE_SEL, reads_dst=True)
I32_V1_UNIFORM_NODPP = VopProfile(I32, V1, UNIFORM, dpp=False)
I32_V1_UNIFORM_UNIFORM_NODPP = VopProfile(I32, V1, UNIFORM, UNIFORM, dpp=False)
I32_V4_I32_I32_NODPP = VopProfile(I32, V4, I32, I32, dpp=False, reads_mode=True)
I32_V4_I32_NODPP = VopProfile(I32, V4, I32, dpp=False, reads_mode=True)
I32_V8_I32_I32_NODPP = VopProfile(I32, V8, I32, I32, dpp=False, reads_mode=True)
I32_V8_I32_NODPP = VopProfile(I32, V8, I32, dpp=False, reads_mode=True)
I64_I32_I64_REV = VopProfile(I64, I32, I64, is_reversed=True)
MADAK_F64 = restrict_to_e32(VopProfile(F64, F64, F64, K64))
MADMK_F64 = restrict_to_e32(VopProfile(F64, F64, K64, F64))
PERMLANE16_VAR = VopProfile(I32, V1, V1, op_sel=(0, 1), reads_dst=True, dpp=False)
PKBF16_F32_F32_I32 = VopProfile(PKBF16, F32, F32, I32)
PKF16_F32_F32_I32 = VopProfile(PKF16, F32, F32, I32)
PKF16_I16_NOCLAMP_OPSEL_NOSUFFIX = VopProfile(PKF16, I16, clamp=False, op_sel=True, omits_suffix=True)
SF32_F16_NODPP = VopProfile(SF32, F16, dpp=False)
SF32_F32_NODPP = VopProfile(SF32, F32, dpp=False)
V3_I32_I64_B32X2_NODPP = VopProfile(V3, I32, I64, B32X2, dpp=False)
V4_I64_I64_B32X2_NODPP = VopProfile(V4, I64, I64, B32X2, dpp=False)
V4_V1_I32_SCALESEL_NODPP = VopProfile(V4, V1, I32, extra_modifiers=SCALE_SEL, dpp=False, reads_mode=True)
V4_V2_I32_SCALESEL_NODPP = VopProfile(V4, V2, I32, extra_modifiers=SCALE_SEL, dpp=False, reads_mode=True)
V8_V1_I32_SCALESEL_NODPP = VopProfile(V8, V1, I32, extra_modifiers=SCALE_SEL, dpp=False, reads_mode=True)
V8_V2_I32_SCALESEL_NODPP = VopProfile(V8, V2, I32, extra_modifiers=SCALE_SEL, dpp=False, reads_mode=True)
