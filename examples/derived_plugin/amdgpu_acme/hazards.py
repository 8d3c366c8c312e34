"""The hazards that acme1 adds to gfx1100."""

from amdgpu_common.hazards.kinds import VALU
from amdgpu_core.plugin import Hazard, named

HAZARDS = [
    Hazard("lerp-result", named("v_lerp_f32").writes("vgpr"), VALU.reads("vgpr"), distance=2),
]
