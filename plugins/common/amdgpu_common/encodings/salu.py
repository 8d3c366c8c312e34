"""The five encodings of the scalar ALU and of program control, which have the same layout in every generation."""

from collections.abc import Callable, Iterator

from amdgpu_common.operands.immediates import SIMM16
from amdgpu_common.profiles.salu import SDST_FIELD, SSRC0_FIELD, SSRC1_FIELD, SaluProfile
from amdgpu_common.registers import RegisterSet
from amdgpu_core.plugin import Format, Shape, Target, Variant, bits

# SOPK occupies the highest opcodes of SOP2, and the other three occupy the highest opcodes of SOPK.
SOP2 = Format(
    "SOP2", 4, {bits(31, 30): 0b10}, opcode=bits(29, 23), sdst=SDST_FIELD, ssrc1=SSRC1_FIELD, ssrc0=SSRC0_FIELD
)
SOPK = Format("SOPK", 4, {bits(31, 28): 0b1011}, opcode=bits(27, 23), sdst=SDST_FIELD, simm16=SIMM16)
SOP1 = Format("SOP1", 4, {bits(31, 23): 0b101111101}, sdst=SDST_FIELD, opcode=bits(15, 8), ssrc0=SSRC0_FIELD)
SOPC = Format("SOPC", 4, {bits(31, 23): 0b101111110}, opcode=bits(22, 16), ssrc1=SSRC1_FIELD, ssrc0=SSRC0_FIELD)
SOPP = Format("SOPP", 4, {bits(31, 23): 0b101111111}, opcode=bits(22, 16), simm16=SIMM16)

SCALAR_SUFFIXES = ("", "_e32")
"""A scalar instruction has one encoding, which a source may request with the suffix of vector instructions."""


class SaluEncoding(Variant[SaluProfile]):
    def __init__(self, layout: Format, get_registers: Callable[[Target], RegisterSet]) -> None:
        super().__init__(layout, self.create_shapes, SCALAR_SUFFIXES)
        self.get_registers = get_registers

    def create_shapes(self, profile: SaluProfile, target: Target) -> Iterator[Shape]:
        registers = self.get_registers(target)
        operands = [create_operand(target, registers) for create_operand in profile.operands]
        shape = Shape(operands, reads=profile.reads.split(), writes=profile.writes.split())
        if profile.is_last_optional:
            yield shape._replace(operands=operands[:-1])
        yield shape
