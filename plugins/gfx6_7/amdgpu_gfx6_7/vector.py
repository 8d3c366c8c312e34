"""The encodings of the VOP1, VOP2, VOPC and VOP3 tables."""

from collections.abc import Iterator

from amdgpu_common.encodings.valu import ValuFeatures
from amdgpu_common.encodings.vop import E32, E64, VOP1_FORMAT, VOP2_FORMAT, VOP3_ONLY, VOPC_FORMAT, create_vop_table
from amdgpu_common.profiles.valu import VopProfile
from amdgpu_core.plugin import Format, Instructions, Shape

from .opcodes.vop1 import VOP1
from .opcodes.vop2 import VOP2
from .opcodes.vop3 import VOP3, VOP3_GFX9_MNEMONICS
from .opcodes.vopc import VOPC
from .valu import VALU, VOP3_FORMAT


def _create_input_only_shapes(features: ValuFeatures, profile: VopProfile, layout: Format) -> Iterator[Shape]:
    return (shape._replace(decodes=False) for shape in VOP3_ONLY.create_shapes(features, profile, layout))


_VOP3_INPUT_ONLY = VOP3_ONLY._replace(create_shapes=_create_input_only_shapes)

INSTRUCTIONS: tuple[Instructions, ...] = (
    create_vop_table(VALU, VOP1, VOP1_FORMAT, (E32, E64), vop3_opcode_base=0x180),
    create_vop_table(VALU, VOP2, VOP2_FORMAT, (E32, E64), vop3_opcode_base=0x100),
    create_vop_table(VALU, VOPC, VOPC_FORMAT, (E32, E64)),
    create_vop_table(VALU, VOP3, VOP3_FORMAT, (VOP3_ONLY,)),
    create_vop_table(VALU, VOP3_GFX9_MNEMONICS, VOP3_FORMAT, (_VOP3_INPUT_ONLY,)),
)
