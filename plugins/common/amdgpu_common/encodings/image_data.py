"""The data of an image instruction, whose width depends on its modifiers."""

from amdgpu_common.operands.cache_policy import MemoryOperation
from amdgpu_common.profiles.image import ImageDataLayout
from amdgpu_common.registers import RegisterSet, VectorRegisters, describe_registers
from amdgpu_core.plugin import (
    Access,
    Argument,
    Encoding,
    Field,
    Format,
    Integer,
    Operand,
    Option,
    Rejected,
    Rule,
    as_register,
)


class RestrictedDmask(Integer):
    """The dmask of a gather, which selects one component, or of an instruction for which it only sets the data size."""

    def __init__(self, field: Field, is_gather: bool) -> None:
        super().__init__("dmask", field, hexadecimal=True)
        self.valid_values = (0x1, 0x2, 0x4, 0x8) if is_gather else (0x1, 0x3, 0xF)
        meaning = "it selects one component of four texels" if is_gather else "it selects 32, 64 or 128 bits of data"
        self.dmask_hint = f"{meaning}, and is one of {', '.join(map(hex, self.valid_values))}"

    def encode(self, argument: Argument) -> Encoding:
        bits = super().encode(argument).bits
        if self.field.extract(bits) not in self.valid_values:
            raise Rejected(f"this instruction cannot have dmask:{self.field.extract(bits):#x}", self.dmask_hint)
        return Encoding(bits)


def create_dmask_modifier(field: Field, data: ImageDataLayout, *, is_vdata_off: bool = False) -> Operand:
    if data.is_gather or data.operation is MemoryOperation.ATOMIC or is_vdata_off:
        return Option(RestrictedDmask(field, data.is_gather), None)
    return Option(Integer("dmask", field, hexadecimal=True))


class DataSizeRule(Rule):
    def __init__(self, layout: Format, data: ImageDataLayout, unpacked_d16: bool) -> None:
        self.dmask, self.data = layout.dmask, data
        flag_names = ("d16", "tfe") if data.has_d16 and not unpacked_d16 else ("tfe",)
        flags = {name: layout.fields[name].mask for name in flag_names if name in layout.fields}
        self.d16, self.tfe = flags.get("d16", 0), flags.get("tfe", 0)
        self.mask = self.dmask.mask | self.d16 | self.tfe
        self.watches = ("vdata", "dmask", *flags)

    def get_width(self, bits: int) -> int:
        dmask = self.dmask.extract(bits)
        components = 4 if self.data.is_gather else dmask.bit_count() or 1
        width = ((components + 1) // 2 if bits & self.d16 else components) + bool(bits & self.tfe)
        if width not in self.data.widths:
            raise Rejected(f"this instruction has no form with {32 * width} bits of data", subject="dmask")
        return width

    def check(self, bits: int, *arguments: Argument | None) -> None:
        register, width = as_register(arguments[0] or 0), self.get_width(bits)
        if register and register.width != width:
            modifiers = " ".join(str(argument) for argument in arguments[1:] if argument) or "no dmask"
            message = f"with {modifiers} the data is {describe_registers('register', width)}, not {register}"
            hint = "each bit of dmask takes a register, or half of one with d16, and tfe takes one more"
            raise Rejected(message, hint, subject="vdata")


class ImageData(Operand):
    name = "vdata"
    spans = True

    def __init__(self, registers: RegisterSet, layout: Format, size_rule: DataSizeRule, access: Access) -> None:
        self.size_rule, self.access, self.context = size_rule, access, size_rule.mask
        accumulator = layout.fields.get("acc")
        self.by_width = {
            width: VectorRegisters(registers, self.name, layout.vdata, width, access, accumulator=accumulator)
            for width in range(1, 6)
        }
        self.mask = self.by_width[1].mask

    def encode(self, argument: Argument) -> Encoding:
        register = as_register(argument)
        if not register or register.width not in self.by_width:
            raise Rejected(f"{self.name} takes {self.describe()}, not {argument}")
        return self.by_width[register.width].encode(register)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return self.by_width[self.size_rule.get_width(instruction)].decode(instruction, literal)

    def describe(self) -> str:
        return "1 to 5 vector registers"
