"""The instructions that acme1 adds to gfx1100."""

from amdgpu_common.profiles import vop
from amdgpu_core.plugin import SameAs, TableExtension

INSTRUCTIONS = [
    TableExtension("VOP3", [(0x270, "v_lerp_f32", vop.F32_F32_F32_F32)]),
    TableExtension("VOP1", [(0x70, "v_sigmoid_f32", SameAs("v_exp_f32"))]),
]
