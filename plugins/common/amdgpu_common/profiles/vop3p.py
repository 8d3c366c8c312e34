"""The profiles of VOP3P: packed arithmetic, mixed-precision multiply-adds and dot products."""

from amdgpu_common.constants import B32, BF16, F16, F32, V2BF16, V2F16, V2F32, V2I16, NumberType
from amdgpu_common.sources import REGISTER_OR_INLINE, OperandKinds
from amdgpu_core.plugin import Access, Record


class Vop3pProfile(Record):
    sources: tuple[NumberType, ...]
    """The destination has the width of the first source."""
    is_dot_product: bool = False
    is_mixed_precision: bool = False
    """Whether `op_sel_hi` selects each source's precision. `neg_lo` and `neg_hi` then encode `neg` and `abs`."""
    op_sel_sources: tuple[int, ...] | None = (0, 1, 2)
    """The indexes of the sources whose halves can be selected, or None if the `op_sel` modifier is not accepted."""
    neg_sources: tuple[int, ...] = (0, 1, 2)
    """The indexes of the sources that `neg_lo` and `neg_hi` apply to."""
    has_clamp: bool = True
    dst_access: Access = Access.WRITE
    is_reversed: bool = False
    """Whether the hardware swaps src0 and src1, which excludes `lds_direct`."""
    is_signed: bool = False
    """Whether the row is the signed name of an `iu8` or `iu4` instruction, and is therefore never decoded."""
    implies_neg_lo: bool = False
    """Whether such a row sets `neg_lo` for src0 and src1. If not, it warns that its inputs are unsigned."""
    dpp_src2_kinds: OperandKinds | None = None
    """What src2 accepts with DPP, or None if the instruction has no DPP form in any generation."""


PK_I16_BINARY = Vop3pProfile((V2I16, V2I16))
PK_I16_TERNARY = Vop3pProfile((V2I16, V2I16, V2I16))
PK_I16_SHIFT = Vop3pProfile((V2I16, V2I16), is_reversed=True)
PK_F16_BINARY = Vop3pProfile((V2F16, V2F16))
PK_F16_TERNARY = Vop3pProfile((V2F16, V2F16, V2F16))
PK_F32_BINARY = Vop3pProfile((V2F32, V2F32))
PK_F32_TERNARY = Vop3pProfile((V2F32, V2F32, V2F32))
MIX_F16 = Vop3pProfile((F16, F16, F16), is_mixed_precision=True, dpp_src2_kinds=REGISTER_OR_INLINE)
MIX_F16_TO_HALF = MIX_F16._replace(dst_access=Access.UPDATE)
DOT2_F16 = Vop3pProfile((V2F16, V2F16, F32), is_dot_product=True, dpp_src2_kinds=REGISTER_OR_INLINE)
DOT2_BF16 = DOT2_F16._replace(sources=(V2BF16, V2BF16, F32))
DOT2_I16 = Vop3pProfile((V2I16, V2I16, B32), is_dot_product=True)
DOT_I8_OR_I4 = Vop3pProfile((B32, B32, B32), is_dot_product=True, op_sel_sources=None)
"""In the `iu8` and `iu4` instructions, `neg_lo` selects the signed inputs."""
DOT_SIGNED_I8_OR_I4 = DOT_I8_OR_I4._replace(is_signed=True, implies_neg_lo=True)
DOT_SIGNED_I8_OR_I4_LLVM22 = DOT_I8_OR_I4._replace(is_signed=True)
DOT4_FP8 = Vop3pProfile(
    (B32, B32, F32),
    is_dot_product=True,
    op_sel_sources=None,
    neg_sources=(2,),
    has_clamp=False,
    dpp_src2_kinds=OperandKinds.VGPR,
)
PK_BF16_BINARY = Vop3pProfile((V2BF16, V2BF16))
PK_BF16_TERNARY = Vop3pProfile((V2BF16, V2BF16, V2BF16))
MIX_BF16 = MIX_F16._replace(sources=(BF16, BF16, BF16))
MIX_BF16_TO_HALF = MIX_F16_TO_HALF._replace(sources=(BF16, BF16, BF16))
