"""The encodings of the VOP1, VOP2, VOPC and VOP3 tables."""

from amdgpu_common.encodings.dpp import DPP16
from amdgpu_common.encodings.sdwa import SDWA
from amdgpu_common.encodings.vop import (
    E32,
    E64,
    VOP1_FORMAT,
    VOP2_FORMAT,
    VOP3_AS_E32,
    VOP3_ONLY,
    VOPC_FORMAT,
    create_vop_table,
)
from amdgpu_core.plugin import CODE_OBJECT_V2, Aliases, Instructions

from .opcodes.vop1 import VOP1
from .opcodes.vop2 import VOP2, VOP2_GFX8_V2_ALIASES, VOP2_GFX9_V2_ALIASES
from .opcodes.vop3 import VOP3, VOP3_ALIASES, VOP3_LANE_ACCESS
from .opcodes.vopc import VOPC
from .processors import GFX8_ONLY, GFX9
from .valu import VALU, VOP3_FORMAT

INSTRUCTIONS: tuple[Instructions, ...] = (
    create_vop_table(VALU, VOP1, VOP1_FORMAT, (E32, E64, SDWA, DPP16), vop3_opcode_base=0x140),
    create_vop_table(VALU, VOP2, VOP2_FORMAT, (E32, E64, SDWA, DPP16), vop3_opcode_base=0x100),
    create_vop_table(VALU, VOPC, VOPC_FORMAT, (E32, E64, SDWA)),
    create_vop_table(VALU, VOP3, VOP3_FORMAT, (VOP3_ONLY,)),
    create_vop_table(VALU, VOP3_LANE_ACCESS, VOP3_FORMAT, (VOP3_AS_E32,)),
    Aliases(VOP3_ALIASES),
    Aliases(VOP2_GFX8_V2_ALIASES, CODE_OBJECT_V2 & GFX8_ONLY),
    Aliases(VOP2_GFX9_V2_ALIASES, CODE_OBJECT_V2 & GFX9),
)
