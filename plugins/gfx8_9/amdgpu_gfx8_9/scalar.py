"""The scalar instructions: the encoding of each opcode table."""

from amdgpu_common.encodings import salu
from amdgpu_common.encodings.salu import SaluEncoding
from amdgpu_common.encodings.smem import ScalarMemoryEncoding, create_byte_offset
from amdgpu_common.operands.cache_policy import CachePolicy
from amdgpu_common.profiles.smem import POINTER_WIDTH, SmemProfile
from amdgpu_common.registers import ScalarRegisters
from amdgpu_core.plugin import Format, Instructions, Option, Shape, Table, Target, bit, bits

from .opcodes import smem, sop1, sop2, sopc, sopk, sopp
from .processors import GFX9
from .registers import registers

SMEM = Format(
    "SMEM",
    8,
    {bits(31, 26): 0b110000},
    sbase=bits(5, 0),
    sdata=bits(12, 6),
    soffset_enable=bit(14),
    glc=bit(16),
    immediate=bit(17),
    opcode=bits(25, 18),
    offset=bits(52, 32),
    soffset=bits(63, 57),
)


class SelectedOffsetSmemEncoding(ScalarMemoryEncoding):
    """The offset field holds an immediate or a register. gfx9 can add a register to the immediate."""

    def create_offset_shapes(self, profile: SmemProfile, target: Target) -> list[Shape]:
        offset = create_byte_offset(SMEM.offset, signed=target.has(GFX9) and profile.base_width == POINTER_WIDTH)
        shapes = [
            Shape([offset], fixed={SMEM.immediate: 1}),
            Shape([ScalarRegisters(registers(target), "soffset", SMEM.offset[:7])]),
            Shape(fixed={SMEM.immediate: 1}, decodes=False),
        ]
        if target.has(GFX9):
            soffset = ScalarRegisters(registers(target), "soffset", SMEM.soffset)
            shapes.append(Shape([soffset], [Option(offset, None)], {SMEM.immediate: 1, SMEM.soffset_enable: 1}))
        return shapes


INSTRUCTIONS: tuple[Instructions, ...] = (
    Table(SaluEncoding(salu.SOP1, registers), sop1.SOP1),
    Table(SaluEncoding(salu.SOP2, registers), sop2.SOP2),
    Table(SaluEncoding(salu.SOPC, registers), sopc.SOPC),
    Table(SaluEncoding(salu.SOPK, registers), sopk.SOPK),
    Table(SaluEncoding(salu.SOPP, registers), sopp.SOPP),
    Table(SelectedOffsetSmemEncoding(SMEM, registers, CachePolicy("glc")), smem.SMEM),
)
