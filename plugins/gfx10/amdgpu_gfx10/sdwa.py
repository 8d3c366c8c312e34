"""The SDWA rules of gfx10."""

from amdgpu_common.profiles.valu import SdwaRules
from amdgpu_common.sources import REGISTER_OR_INLINE

GFX10_SDWA = SdwaRules(
    source_kinds=REGISTER_OR_INLINE,
    has_omod=True,
    has_compare_clamp=False,
    has_compare_destination=True,
    supports_accumulation=False,
)
