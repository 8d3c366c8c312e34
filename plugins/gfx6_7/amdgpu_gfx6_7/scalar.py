"""The scalar instructions: the encoding of each opcode table."""

from amdgpu_common.encodings import salu
from amdgpu_common.encodings.salu import SaluEncoding
from amdgpu_common.operands.cache_policy import CachePolicy
from amdgpu_core.plugin import Format, Instructions, Table, bit, bits

from .opcodes import smrd, sop1, sop2, sopc, sopk, sopp
from .registers import registers
from .smrd import SmrdEncoding

SMRD = Format(
    "SMRD",
    4,
    {bits(31, 27): 0b11000},
    offset=bits(7, 0),
    immediate=bit(8),
    sbase=bits(14, 9),
    sdata=bits(21, 15),
    opcode=bits(26, 22),
)

INSTRUCTIONS: tuple[Instructions, ...] = (
    Table(SaluEncoding(salu.SOP1, registers), sop1.SOP1),
    Table(SaluEncoding(salu.SOP2, registers), sop2.SOP2),
    Table(SaluEncoding(salu.SOPC, registers), sopc.SOPC),
    Table(SaluEncoding(salu.SOPK, registers), sopk.SOPK),
    Table(SaluEncoding(salu.SOPP, registers), sopp.SOPP),
    Table(SmrdEncoding(SMRD, registers, CachePolicy()), smrd.SMRD),
)
