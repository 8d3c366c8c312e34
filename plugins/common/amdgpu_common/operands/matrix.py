"""The operand classes and rules that MFMA and WMMA share."""

from amdgpu_common.registers import FIRST_VECTOR_CODE
from amdgpu_common.sources import Source
from amdgpu_core.plugin import Argument, Encoding, Field, Operand, Register, Rejected, Rule, as_register


class MatrixSrcC(Source):
    """The matrix C. Like a constant, a scalar register that has one name at every width is broadcast to all of it."""

    spans = True

    def encode_register(self, register: Register, modifier_bits: int) -> Encoding:
        if register.file in self.registers.any_width:
            return Encoding(self.insert_code(register.file.code), self.value_mask)
        return super().encode_register(register, modifier_bits)

    def decode_register(self, code: int, instruction: int) -> Register:
        if code < FIRST_VECTOR_CODE:
            return self.registers.decode_register(code, 1)
        return super().decode_register(code, instruction)


class FormattedMatrixSource(Operand):
    """The matrix A or B, whose width depends on the element format that the modifier `modifier_name` selects.

    `widths` has the width for each legal value of `format_field`. `sources` has an operand class for each width.
    """

    spans = True

    def __init__(self, modifier_name: str, format_field: Field, widths: tuple[int, ...], *sources: Source) -> None:
        self.modifier_name, self.format_field, self.widths = modifier_name, format_field, widths
        self.sources_by_width = {source.number_type.width: source for source in sources}
        self.name, self.mask, self.context = sources[0].name, sources[0].mask, format_field.mask

    def encode(self, argument: Argument) -> Encoding:
        register = as_register(argument)
        if register is None or register.width not in self.sources_by_width:
            raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
        return self.sources_by_width[register.width].encode(argument)

    def get_width(self, instruction: int) -> int:
        code = self.format_field.extract(instruction)
        if code >= len(self.widths):
            raise Rejected(f"{self.modifier_name} {code} is reserved")
        return self.widths[code]

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return self.sources_by_width[self.get_width(instruction)].decode(instruction, literal)

    def describe(self) -> str:
        widths = " or ".join(map(str, sorted(self.sources_by_width)))
        return f"a range of {widths} registers, depending on {self.modifier_name}"


class MatrixWidthRule(Rule):
    """The registers of `source` must have the width of the selected element format."""

    def __init__(self, source: FormattedMatrixSource) -> None:
        self.source = source
        self.watches = (source.name, source.modifier_name)

    def check(self, bits: int, *arguments: Argument | None) -> None:
        argument, modifier = arguments
        name, modifier_name = self.watches
        register, width = argument and as_register(argument), self.source.get_width(bits)
        if isinstance(register, Register) and register.width != width:
            message = f"with {modifier or f'no {modifier_name}'}, {name} takes {width} registers, not {register.width}"
            hint = f"{modifier_name} selects the element format: 0 and 1 have 8 bits, 2 and 3 have 6, and 4 has 4"
            raise Rejected(message, hint, subject=name)
