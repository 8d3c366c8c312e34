"""The profiles of conversions between 8-bit floats and f32. Their names follow those in `vop`."""

from amdgpu_common.operands.vop import OP_SEL
from amdgpu_common.profiles.valu import F32, I16, I32, PKF32, RAW16, VopProfile
from amdgpu_core.plugin import Integer, Option

SRC_BYTE_SEL = (Option(Integer("byte_sel", OP_SEL[0] + OP_SEL[1])),)
DST_BYTE_SEL = (Option(Integer("byte_sel", OP_SEL[2:])),)

CVT_F32_FP8 = VopProfile(F32, I32, clamp=False, extra_modifiers=SRC_BYTE_SEL)
CVT_PK_F32_FP8 = VopProfile(PKF32, RAW16, clamp=False, op_sel=True, dpp=False, e32_needs_halves=True)
CVT_PK_FP8_F32 = VopProfile(I16, F32, F32, op_sel=True)
CVT_SR_FP8_F32 = VopProfile(I32, F32, I32, extra_modifiers=DST_BYTE_SEL, reads_dst=True)
