"""The encodings of the VOP1, VOP2, VOPC and VOP3 tables."""

from amdgpu_common.encodings.dpp import DPP8, DPP16, E64_DPP8, E64_DPP16
from amdgpu_common.encodings.vop import (
    E32,
    E64,
    VOP1_FORMAT,
    VOP2_FORMAT,
    VOP3_AS_E32,
    VOP3_ONLY,
    VOPC_FORMAT,
    ZERO_DWORD_VARIANT,
    create_vop_table,
)
from amdgpu_core.plugin import Aliases, Instructions, Table

from .opcodes.vop1 import VOP1, VOP1_ALIASES
from .opcodes.vop2 import VOP2, VOP2_ALIASES, VOP2_GFX11_7_ALIASES, VOP2_ZERO_DWORD
from .opcodes.vop3 import VOP3, VOP3_ALIASES, VOP3_GFX11_7_ALIASES, VOP3_LANE_ACCESS
from .opcodes.vopc import VOPC, VOPC_ALIASES
from .processors import GFX11_7
from .valu import VALU, VOP3_FORMAT

_ALL_ENCODINGS = (E32, E64, DPP16, DPP8, E64_DPP16, E64_DPP8)

INSTRUCTIONS: tuple[Instructions, ...] = (
    create_vop_table(VALU, VOP1, VOP1_FORMAT, _ALL_ENCODINGS, vop3_opcode_base=0x180),
    create_vop_table(VALU, VOP2, VOP2_FORMAT, _ALL_ENCODINGS, vop3_opcode_base=0x100),
    create_vop_table(VALU, VOPC, VOPC_FORMAT, _ALL_ENCODINGS),
    create_vop_table(VALU, VOP3, VOP3_FORMAT, (VOP3_ONLY, E64_DPP16, E64_DPP8)),
    create_vop_table(VALU, VOP3_LANE_ACCESS, VOP3_FORMAT, (VOP3_AS_E32,)),
    Table(ZERO_DWORD_VARIANT, VOP2_ZERO_DWORD),
    Aliases(VOP1_ALIASES | VOP2_ALIASES | VOPC_ALIASES | VOP3_ALIASES),
    Aliases(VOP2_GFX11_7_ALIASES | VOP3_GFX11_7_ALIASES, GFX11_7),
)
