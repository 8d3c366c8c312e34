"""The scalar instructions: the encoding of each opcode table."""

from amdgpu_common.encodings import salu
from amdgpu_common.encodings.salu import SaluEncoding
from amdgpu_common.encodings.smem import DualOffsetSmemEncoding
from amdgpu_common.operands.cache_policy import CachePolicy
from amdgpu_core.plugin import Aliases, Format, Instructions, Table, bit, bits

from .opcodes import smem, sop1, sop2, sopc, sopk, sopp
from .registers import registers

SMEM = Format(
    "SMEM",
    8,
    {bits(31, 26): 0b111101},
    sbase=bits(5, 0),
    sdata=bits(12, 6),
    dlc=bit(13),
    glc=bit(14),
    opcode=bits(25, 18),
    offset=bits(52, 32),
    soffset=bits(63, 57),
)

INSTRUCTIONS: tuple[Instructions, ...] = (
    Table(SaluEncoding(salu.SOP1, registers), sop1.SOP1),
    Table(SaluEncoding(salu.SOP2, registers), sop2.SOP2),
    Table(SaluEncoding(salu.SOPC, registers), sopc.SOPC),
    Table(SaluEncoding(salu.SOPK, registers), sopk.SOPK),
    Table(SaluEncoding(salu.SOPP, registers), sopp.SOPP),
    Table(DualOffsetSmemEncoding(SMEM, registers, CachePolicy("glc", "dlc")), smem.SMEM),
    Aliases(sop1.ALIASES | sop2.ALIASES | sopp.ALIASES | smem.ALIASES),
)
