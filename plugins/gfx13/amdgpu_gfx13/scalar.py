"""The scalar instructions: the encoding of each opcode table."""

from amdgpu_common.encodings import salu
from amdgpu_common.encodings.prefetch import create_prefetch_variant
from amdgpu_common.encodings.salu import SaluEncoding
from amdgpu_common.encodings.smem import DualOffsetSmemEncoding
from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_core.plugin import Aliases, Format, Instructions, Table, bit, bits

from .cache_policy import CACHE_POLICY, SMEM_POLICY_FIELDS
from .opcodes import smem, sop1, sop2, sopc, sopk, sopp
from .registers import registers

SMEM = Format(
    "SMEM",
    8,
    {bits(31, 26): 0b111101},
    sbase=bits(5, 0),
    sdata=bits(12, 6),
    opcode=bits(18, 13),
    nv=bit(20),
    offset=bits(55, 32),
    scale_offset=bit(56),
    soffset=bits(63, 57),
    **SMEM_POLICY_FIELDS,
)


class Gfx13SmemEncoding(DualOffsetSmemEncoding):
    prints_zero_offset = True
    probe_operation = MemoryOperation.SCALAR_LOAD


INSTRUCTIONS: tuple[Instructions, ...] = (
    Table(SaluEncoding(salu.SOP1, registers), sop1.SOP1),
    Table(SaluEncoding(salu.SOP2, registers), sop2.SOP2),
    Table(SaluEncoding(salu.SOPC, registers), sopc.SOPC),
    Table(SaluEncoding(salu.SOPK, registers), sopk.SOPK),
    Table(SaluEncoding(salu.SOPP, registers), sopp.SOPP),
    Table(Gfx13SmemEncoding(SMEM, registers, CACHE_POLICY), smem.SMEM),
    Table(create_prefetch_variant(SMEM, registers, CACHE_POLICY), smem.SMEM_PREFETCH),
    Aliases(sop1.ALIASES | sop2.ALIASES | sopk.ALIASES | sopp.ALIASES | smem.ALIASES),
)
