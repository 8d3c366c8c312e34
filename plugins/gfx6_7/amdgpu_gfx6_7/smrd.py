"""The offsets of scalar memory reads, which count dwords."""

from amdgpu_common.constants import LITERAL_CODE
from amdgpu_common.encodings.smem import ScalarMemoryEncoding
from amdgpu_common.operands.immediates import TrailingInteger
from amdgpu_common.profiles.smem import SmemProfile
from amdgpu_common.registers import ScalarRegisters
from amdgpu_core.plugin import Argument, Encoding, Integer, Rejected, Shape, Span, Target

from .processors import GFX7


class LiteralOffset(TrailingInteger):
    """gfx7's offset in a literal, which is used only above `field_maximum`, the range of the offset field."""

    spans = True

    def __init__(self, field_maximum: int) -> None:
        super().__init__("offset", low=0)
        self.field_maximum = field_maximum

    def encode(self, argument: Argument) -> Encoding:
        encoding = super().encode(argument)
        if encoding.literal <= self.field_maximum:
            raise Rejected(f"an offset up to {self.field_maximum} needs no literal")
        return encoding._replace(span=Span(self.field_maximum + 1, self.integer.high))


class SmrdEncoding(ScalarMemoryEncoding):
    """The offset is an immediate in dwords, or a register in bytes."""

    def create_offset_shapes(self, profile: SmemProfile, target: Target) -> list[Shape]:
        field, immediate = self.format.offset, {self.format.immediate: 1}
        offset = Integer("offset", field, hexadecimal=True, hint="it counts dwords; put a larger one in an SGPR")
        shapes = [
            Shape([offset], fixed=immediate),
            Shape([ScalarRegisters(self.get_registers(target), "soffset", field)]),
            Shape(fixed=immediate, decodes=False),
        ]
        if target.has(GFX7):
            shapes.insert(0, Shape([LiteralOffset(offset.high)], fixed={field: LITERAL_CODE}))
        return shapes
