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

from .opcodes import vop1, vop2, vop3, vopc
from .valu import VALU, VOP3_FORMAT

_ALL_ENCODINGS = (E32, E64, DPP16, DPP8, E64_DPP16, E64_DPP8)

INSTRUCTIONS: tuple[Instructions, ...] = (
    create_vop_table(VALU, vop1.VOP1, VOP1_FORMAT, _ALL_ENCODINGS, vop3_opcode_base=0x180),
    create_vop_table(VALU, vop2.VOP2, VOP2_FORMAT, _ALL_ENCODINGS, vop3_opcode_base=0x100),
    create_vop_table(VALU, vopc.VOPC, VOPC_FORMAT, _ALL_ENCODINGS),
    create_vop_table(VALU, vop3.VOP3, VOP3_FORMAT, (VOP3_ONLY, E64_DPP16, E64_DPP8)),
    create_vop_table(VALU, vop3.VOP3_LANE_ACCESS, VOP3_FORMAT, (VOP3_AS_E32,)),
    Table(ZERO_DWORD_VARIANT, vop2.VOP2_ZERO_DWORD),
    Aliases(vop1.ALIASES | vop2.ALIASES | vop3.ALIASES),
)
