"""The VOP3P instructions that copy between VGPRs and AGPRs."""

import enum
from collections.abc import Iterator

from amdgpu_common.constants import B32
from amdgpu_common.encodings.valu import OPTIONAL_E64, get_state_reads
from amdgpu_common.registers import VectorRegisters
from amdgpu_common.sources import OperandKinds, Source
from amdgpu_core.plugin import Access, Shape, Target, Variant

from .processors import GFX90A
from .registers import registers
from .valu import VOP3P_FORMAT


class AgprMove(enum.Enum):
    READ = enum.auto()
    WRITE = enum.auto()


def _create_shapes(direction: AgprMove, target: Target) -> Iterator[Shape]:
    register_set, layout, writes_agpr = registers(target), VOP3P_FORMAT, direction is AgprMove.WRITE
    source_kinds = OperandKinds.AGPR
    if writes_agpr:
        source_kinds = OperandKinds.VGPR | OperandKinds.INLINE
        source_kinds |= OperandKinds.SGPR if target.has(GFX90A) else OperandKinds.LDS_DIRECT
    operands = (
        VectorRegisters(register_set, "vdst", layout.vdst, access=Access.WRITE, agprs=writes_agpr),
        Source(register_set, "src0", layout.src0, B32, source_kinds),
    )
    yield Shape(operands, fixed={layout.op_sel_hi: 0b111}, reads=get_state_reads())


AGPR_MOVE_VARIANT = Variant(VOP3P_FORMAT, _create_shapes, OPTIONAL_E64)
