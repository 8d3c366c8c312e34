"""The operand classes and rules of VOP1, VOP2, VOPC and VOP3."""

from amdgpu_common.registers import FIRST_VECTOR_CODE, RegisterSet, ScalarRegisters
from amdgpu_common.sources import Source, get_bus_key
from amdgpu_core.plugin import (
    Access,
    Argument,
    BitArray,
    Encoding,
    Field,
    Integer,
    Items,
    Lossy,
    Modified,
    Named,
    Operand,
    Option,
    Register,
    RegisterFile,
    Rejected,
    Rule,
    Span,
    as_integer,
    as_register,
    bits,
    registers_in,
)

# The modifier fields of VOP3. They are not part of its format, because some instructions reuse their bits.
OP_SEL, ABS, OMOD, NEG = bits(14, 11), bits(10, 8), bits(60, 59), bits(63, 61)
VOP3B_SDST = bits(14, 8)
"""The lane mask destination of an instruction with two destinations. It replaces ABS and OP_SEL."""
OP_SEL_DST = 3
"""The index in OP_SEL of the destination's bit."""

_TRUE16_E32_VGPR_COUNT = 128


class True16Operand(Source):
    """A 16-bit operand on a target with VGPR halves. A VGPR must have `.l` or `.h` if and only if `halves` is set."""

    spans = True

    def encode_register(self, register: Register, modifier_bits: int) -> Encoding:
        if register.file is self.registers.vgprs and register.width == 1:
            if self.uses_halves != (register.half is not None):
                expected = register._replace(half=0 if self.uses_halves else None)
                hint = "write .l or .h on all the 16-bit operands of an instruction, or on none"
                raise Rejected(f"expected {expected} for {self.name}, not {register}", hint)
            register = self.convert_register(register)
        return super().encode_register(register, modifier_bits)

    def convert_register(self, register: Register) -> Register:
        """Return the register whose operand code represents the 16-bit VGPR `register`."""
        return register


class True16E32Operand(True16Operand):
    """A 16-bit operand of a 32-bit encoding. Bit 7 of the VGPR index selects the half, so v127 is the last VGPR."""

    spans = True

    def encode_register(self, register: Register, modifier_bits: int) -> Encoding:
        encoding = super().encode_register(register, modifier_bits)
        if register.file is self.registers.vgprs:
            return encoding._replace(span=Span(0, _TRUE16_E32_VGPR_COUNT - 1, self.field))
        return encoding

    def convert_register(self, register: Register) -> Register:
        if register.first >= _TRUE16_E32_VGPR_COUNT:
            raise Rejected(f"a 16-bit operand of this encoding cannot be {register}", "the last one is v127")
        return Register(register.file, register.first + _TRUE16_E32_VGPR_COUNT * (register.half or 0))

    def decode_register(self, code: int, instruction: int) -> Register:
        register = super().decode_register(code, instruction)
        if register.half is None:
            return register
        half, index = divmod(register.first, _TRUE16_E32_VGPR_COUNT)
        return register._replace(first=index, half=half)


class LaneSelect(Source):
    """The lane index of a lane read or write. M0 does not use the constant bus here."""

    spans = True

    def encode_register(self, register: Register, modifier_bits: int) -> Encoding:
        encoding = super().encode_register(register, modifier_bits)
        return encoding._replace(bus=0) if register.file is self.registers.m0 else encoding


def _check_lane_mask_width(register: Register | None, width: int, registers: RegisterSet) -> None:
    """Raise Rejected if `register` is a lane mask for the other wave size. `width` is 1 in wave32 and 2 in wave64."""
    if register and register.width == 3 - width and register.file in (registers.vcc, registers.exec, registers.sgprs):
        expected = Register(register.file, register.first & -width, width)
        message = f"a lane mask is {32 * width} bits in wave{32 * width}, but {register} is {32 * register.width} bits"
        raise Rejected(message, f"write {expected}")


class LaneMaskSource(Source):
    """A scalar source with one bit for each lane."""

    spans = True

    def encode_register(self, register: Register, modifier_bits: int) -> Encoding:
        _check_lane_mask_width(register, self.number_type.width, self.registers)
        return super().encode_register(register, modifier_bits)


class LaneMaskDestination(ScalarRegisters):
    spans = takes_apertures = True

    def encode(self, argument: Argument) -> Encoding:
        _check_lane_mask_width(as_register(argument), self.width, self.registers)
        return super().encode(argument)


def get_implicit_bus_key(file: RegisterFile) -> int:
    """Return the constant bus key of an implicit operand, which counts as the whole `file` at either wave size."""
    return get_bus_key(Register(file, 0, file.size))


class VccOperand(Operand):
    """A lane mask that the encoding has no field for, and that must therefore be VCC."""

    def __init__(self, registers: RegisterSet, name: str, width: int, access: Access) -> None:
        self.registers, self.name, self.access = registers, name, access
        self.vcc = Register(registers.vcc, 0, width)

    def encode(self, argument: Argument) -> Encoding:
        if (register := as_register(argument)) != self.vcc:
            _check_lane_mask_width(register, self.vcc.width, self.registers)
            raise Rejected(f"{self.name} can only be {self.vcc} in this encoding, not {argument}")
        return Encoding(bus=get_implicit_bus_key(self.registers.vcc) if self.access is Access.READ else 0)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return self.vcc

    def describe(self) -> str:
        return str(self.vcc)


class OpSel(Operand):
    """The modifier `op_sel:[...]`. `bit_indexes` has each element's index in OP_SEL, or None if it has no bit."""

    name = "op_sel"
    keywords = (name,)

    def __init__(self, bit_indexes: tuple[int | None, ...]) -> None:
        self.element_masks = [0 if index is None else OP_SEL[index].mask for index in bit_indexes]
        self.mask = sum(set(self.element_masks))
        self.parser = Option(BitArray(self.name, Field((0, OP_SEL.width))), None)

    def encode(self, argument: Argument) -> Encoding:
        elements = self.parser.encode(argument).bits
        field_bits = sum({mask for index, mask in enumerate(self.element_masks) if elements >> index & 1})
        decoded_elements = sum(bool(field_bits & mask) << index for index, mask in enumerate(self.element_masks))
        if difference := elements ^ decoded_elements:
            raise Lossy(f"element {difference.bit_length()} of op_sel has no separate bit on this instruction")
        return Encoding(field_bits)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        if not instruction & self.mask:
            return None
        return Named(self.name, Items(tuple(int(bool(instruction & mask)) for mask in self.element_masks)))

    def describe(self) -> str:
        return f"op_sel:[{','.join('0' * len(self.element_masks))}]"


class OutputModifier(Operand):
    """The modifier that scales a floating-point result."""

    name = "omod"
    keywords = ("mul", "div")
    _MODIFIERS_BY_CODE = (("mul", 1), ("mul", 2), ("mul", 4), ("div", 2))

    def __init__(self, field: Field = OMOD) -> None:
        self.field, self.mask = field, field.mask

    def encode(self, argument: Argument) -> Encoding:
        if isinstance(argument, Named):
            factor = as_integer(argument.value, argument.name)
            if (modifier := ("mul" if factor == 1 else argument.name, factor)) in self._MODIFIERS_BY_CODE:
                return Encoding(self.field.place(self._MODIFIERS_BY_CODE.index(modifier)))
        raise Rejected(f"{argument} is not an output modifier", f"write {self.describe()}")

    def decode(self, instruction: int, literal: int) -> Argument | None:
        code = self.field.extract(instruction)
        return Named(*self._MODIFIERS_BY_CODE[code]) if code else None

    def describe(self) -> str:
        return "mul:2, mul:4 or div:2"


class TruthTable(Integer):
    """The value of `bitop3`. As in LLVM, values above 10 are printed in hex."""

    def show(self, argument: Argument) -> str:
        return str(argument) if argument in range(11) else f"{argument:#x}"


class UnmodifiedFirstConstantRule(Rule):
    """In a compare that omits `vcc`, src0 is parsed as a destination, so a constant there takes no `neg` or `abs`."""

    watches = ("src0",)

    def check(self, bits: int, *arguments: Argument | None) -> None:
        (source,) = arguments
        if isinstance(source, Modified) and (source.neg or source.abs) and not registers_in(source):
            raise Rejected(f"{source} cannot be the first operand", "write the destination before it", subject="src0")


class EarlyClobberRule(Rule):
    """The instruction writes part of its destination before it has read all of its sources.

    The destination may equal src2, because a part of src2 contributes only to the same part of the result.
    """

    watches = ("vdst", "src0", "src1", "src2")

    def check(self, bits: int, *arguments: Argument | None) -> None:
        destination, *sources = map(_get_vgpr_indexes, arguments)
        for name, source in zip(self.watches[1:], sources, strict=True):
            if destination & source and not (name == "src2" and destination == source):
                message = f"the destination {arguments[0]} overwrites {name} before it has been read"
                raise Lossy(message, "this instruction's destination must differ from its sources", subject=name)


def _get_vgpr_indexes(argument: Argument | None) -> set[int]:
    registers = [register for register in registers_in(argument) if register.file.code == FIRST_VECTOR_CODE]
    return {register.first + offset for register in registers for offset in range(register.width)}
