"""The SDWA rules of gfx8 and gfx9."""

from amdgpu_common.profiles.valu import SdwaRules
from amdgpu_common.sources import REGISTER_OR_INLINE, OperandKinds

GFX8_SDWA = SdwaRules(
    source_kinds=OperandKinds.VGPR,
    has_omod=False,
    has_compare_clamp=True,
    has_compare_destination=False,
    supports_accumulation=True,
)

GFX9_SDWA = SdwaRules(
    source_kinds=REGISTER_OR_INLINE,
    has_omod=True,
    has_compare_clamp=False,
    has_compare_destination=True,
    supports_accumulation=False,
)
