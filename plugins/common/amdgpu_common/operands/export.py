"""The operands of an export."""

from amdgpu_common.registers import RegisterSet, VectorRegisters
from amdgpu_core.plugin import Argument, Choice, Encoding, Field, Lossy, Rule, Word, as_register


class ExportTarget(Choice):
    def encode(self, argument: Argument) -> Encoding:
        return super().encode(Word(str(argument)))  # `null` is also a register name


class ExportSource(VectorRegisters):
    """A VGPR, which sets its enable bits, or `off`."""

    spans = True
    takes_words = True

    def __init__(self, registers: RegisterSet, index: int, field: Field, enable: Field) -> None:
        super().__init__(registers, f"src{index}", field)
        self.enable = enable.mask
        self.mask |= self.enable
        self.separator = ", " if index else " "

    def encode(self, argument: Argument) -> Encoding:
        if isinstance(argument, Word) and argument.text == "off":
            return Encoding()
        encoding = super().encode(argument)
        return encoding._replace(bits=encoding.bits | self.enable)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return super().decode(instruction, literal) if instruction & self.enable else Word("off")

    def describe(self) -> str:
        return "one VGPR or off"


class RepeatedExportSource(ExportSource):
    """The second occurrence of a register that holds two compressed values. It encodes nothing."""

    def __init__(self, registers: RegisterSet, index: int, field: Field, enable: Field) -> None:
        super().__init__(registers, index, field, enable)
        self.mask, self.context = 0, self.mask

    def encode(self, argument: Argument) -> Encoding:
        super().encode(argument)
        return Encoding()


class CompressedPairRule(Rule):
    def __init__(self, first: str, second: str) -> None:
        self.watches = (second, first)

    def check(self, bits: int, *arguments: Argument | None) -> None:
        second, first = arguments
        if as_register(first or 0) != as_register(second or 0):
            hint = f"each register holds two values, so name it twice: {first}, {first}"
            raise Lossy(f"with compr, {second} would be exported as {first}", hint, subject=self.watches[0])
