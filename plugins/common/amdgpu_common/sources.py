"""The source operand: a register, an inline constant or a literal, selected by an operand code."""

import enum
from functools import cache

from amdgpu_common.constants import (
    B32,
    F32,
    LITERAL_CODE,
    LONG_LITERAL_CODE,
    RAW_F32,
    EncodedLiteral,
    NumberType,
    decode_double,
    get_constant_codec,
)
from amdgpu_common.registers import FIRST_VECTOR_CODE, RegisterSet, describe_registers
from amdgpu_core.plugin import (
    Access,
    Argument,
    Caution,
    Encoding,
    Field,
    Lossy,
    Modified,
    Operand,
    Pending,
    Register,
    RegisterFile,
    Rejected,
    Span,
    as_register,
)


class OperandKinds(enum.IntFlag):
    """The kinds of argument that a source operand accepts."""

    VGPR = enum.auto()
    SGPR = enum.auto()
    INLINE = enum.auto()
    LITERAL = enum.auto()
    LDS_DIRECT = enum.auto()
    AGPR = enum.auto()
    LONG_LITERAL = enum.auto()
    """A 64-bit literal, if the target has them."""
    FOLDED_SIGN = enum.auto()
    """`neg` and `abs` on a constant. They change its sign bit, because the encoding has no modifier bits."""
    FOLDED_SEXT = enum.auto()
    """`sext` on a constant, which leaves the value unchanged."""
    UNSUPPORTED_INLINE = enum.auto()
    """With INLINE: an inline constant is encoded, but causes a warning, because the hardware does not support it."""


SCALAR_KINDS = OperandKinds.SGPR | OperandKinds.INLINE | OperandKinds.LITERAL | OperandKinds.LONG_LITERAL
REGISTER_OR_INLINE = OperandKinds.VGPR | OperandKinds.SGPR | OperandKinds.INLINE
_VECTOR_KINDS = OperandKinds.VGPR | OperandKinds.AGPR
_NUMBERS = (int, float)
_RELOCATABLE_TYPES = (B32, F32, RAW_F32)
_INLINE_CAUTION = Caution(
    "inline-constant",
    "the hardware does not support an inline constant in this operand",
    "write lit(VALUE), or select .amdgpu_encodings llvm24",
    decimal_only=False,
)


class Source(Operand):
    """A source operand of type `kind` that accepts the arguments in `takes`.

    A 9-bit `field` holds any operand code. A narrower one holds a scalar code or, if the operand accepts vector
    registers, a register index.

    `neg`, `abs` and `sext` are the bits of the input modifiers. The `accumulator` bit selects AGPRs instead of VGPRs; a
    constant leaves it to the other operands. With a `high` bit the operand accepts VGPR halves, which it prints if
    `halves` is set; any other argument leaves that bit to an `op_sel` modifier. `lost` names the input modifiers, or
    "literal", that neither this nor another encoding can represent; they raise Lossy instead of Rejected. `without`
    names the scalar register files that the operand rejects.
    """

    spans = decodes_spans = True

    def __init__(
        self,
        registers: RegisterSet,
        name: str,
        field: Field,
        kind: NumberType,
        takes: OperandKinds = SCALAR_KINDS,
        *,
        neg: Field | None = None,
        abs: Field | None = None,  # noqa: A002
        sext: Field | None = None,
        accumulator: Field | None = None,
        high: Field | None = None,
        halves: bool = False,
        lost: tuple[str, ...] = (),
        without: tuple[str, ...] = (),
        access: Access = Access.READ,
    ) -> None:
        self.registers, self.name, self.field, self.access = registers, name, field, access
        self.number_type, self.kinds = kind, takes
        self.neg_mask = neg.mask if neg else 0
        self.abs_mask = abs.mask if abs else 0
        self.sext_mask = sext.mask if sext else 0
        self.accumulator_mask = accumulator.mask if accumulator else 0
        self.high_mask = high.mask if high else 0
        self.uses_halves, self.lossy_syntax = halves, lost
        self.modifier_mask = self.neg_mask | self.abs_mask | self.sext_mask
        self.value_mask = field.mask | self.modifier_mask
        self.mask = self.value_mask | self.accumulator_mask | self.high_mask
        self.constants = get_constant_codec(kind, registers.inverse_two_pi)
        self.has_long_literals = kind.bits == 64 and registers.long_literals
        self.code_offset = FIRST_VECTOR_CODE if field.width < 9 and takes & _VECTOR_KINDS else 0
        self.accepts_inline, self.accepts_literal = OperandKinds.INLINE in takes, OperandKinds.LITERAL in takes
        self.warns_of_inline = OperandKinds.UNSUPPORTED_INLINE in takes
        self.index_field = field if len(field.pieces) == 1 else field[:8]
        """The part of `field` that increases with the register index."""
        self.files = _get_register_files(registers, takes, without)

    def insert_code(self, code: int) -> int:
        """Return the instruction bits for an operand code."""
        return self.field.place(code - self.code_offset)

    def extract_code(self, instruction: int) -> int:
        return self.field.extract(instruction) + self.code_offset

    def encode(self, argument: Argument) -> Encoding:
        if isinstance(argument, Register):
            return self.encode_register(argument, 0)
        value: Argument = argument
        modifier_bits = forced_size = 0
        if isinstance(argument, Modified):
            value, modifier_bits = self._apply_modifiers(argument)
            forced_size = argument.lit
            if forced_size and (argument.abs or argument.sext) and self._get_inline_code(value) is not None:
                raise Lossy("lit() has no effect on an inline constant under abs or sext", "remove one of them")
        if isinstance(value, _NUMBERS) and (self.accepts_inline or self.accepts_literal):
            return self._encode_number(value, modifier_bits, forced_size)
        if not forced_size and (register := as_register(value)):
            return self.encode_register(register, modifier_bits)
        if isinstance(value, Pending) and self.accepts_literal:
            if self.neg_mask or forced_size or not (self.number_type in _RELOCATABLE_TYPES or self.has_long_literals):
                raise _create_unresolved_error(self.name)
            size = 8 if self.has_long_literals and OperandKinds.LONG_LITERAL in self.kinds else 4
            return self._encode_literal(modifier_bits, EncodedLiteral(0, size))
        error_type = Lossy if isinstance(value, _NUMBERS) and "literal" in self.lossy_syntax else Rejected
        raise error_type(f"{self.name} takes {self.describe()}, not {argument}")

    def _apply_modifiers(self, argument: Modified) -> tuple[Argument, int]:
        """Return the value inside `argument`, and the instruction bits of its input modifiers."""
        value = argument.value
        if isinstance(value, _NUMBERS):
            changes_sign = argument.neg or argument.abs
            if argument.sext and not changes_sign and OperandKinds.FOLDED_SEXT in self.kinds:
                return value, 0
            if changes_sign and not argument.sext and OperandKinds.FOLDED_SIGN in self.kinds:
                return self.constants.fold_modifiers(value, negate=argument.neg, absolute=argument.abs), 0
        modifier_bits = 0
        for name, is_present, mask in (
            ("neg", argument.neg, self.neg_mask),
            ("abs", argument.abs, self.abs_mask),
            ("sext", argument.sext, self.sext_mask),
        ):
            if is_present and not mask:
                error_type = Lossy if name in self.lossy_syntax else Rejected
                raise error_type(f"{self.name} takes no {name} modifier in this form of the instruction")
            modifier_bits |= mask * is_present
        return value, modifier_bits

    def encode_register(self, register: Register, modifier_bits: int) -> Encoding:
        registers, file = self.registers, register.file
        if file not in self.files or (register.half is not None and not self.high_mask):
            if file is registers.lds_direct:
                hint = "only a 32-bit src0 of a vector instruction takes it, without DPP, SDWA or a reversed opcode"
                raise Rejected(f"{self.name} of this instruction cannot be lds_direct", hint)
            if file in registers.scalar_files and OperandKinds.SGPR in self.kinds:
                raise Rejected(f"{self.name} of this instruction cannot be {register}")
            raise Rejected(f"{self.name} takes {self.describe()}, not {register}")
        bits = self.insert_code(registers.encode_register(register, self.number_type.width)) | modifier_bits
        span = registers.get_span(register, self.index_field)
        if file.code != FIRST_VECTOR_CODE:
            bypasses_bus = file is registers.null or file is registers.lds_direct
            return Encoding(bits, self.value_mask, bus=0 if bypasses_bus else get_bus_key(register), span=span)
        if register.half is not None:
            return Encoding(bits | self.high_mask * register.half, span=span)
        bits |= self.accumulator_mask * (file is registers.agprs)
        return Encoding(bits, self.value_mask | self.accumulator_mask, span=span)

    def _get_inline_code(self, value: Argument) -> int | None:
        return self.constants.get_inline_code(value) if self.accepts_inline and isinstance(value, _NUMBERS) else None

    def _encode_number(self, value: int | float, modifier_bits: int, forced_size: int) -> Encoding:
        constants, inline_code = self.constants, self._get_inline_code(value)
        if inline_code is not None and not forced_size:
            # For 0 to 63, the low 6 bits of the code are the value.
            span = Span(0, 63, self.field[:6]) if isinstance(value, int) and 0 <= value < 64 else None
            caution = _INLINE_CAUTION if self.warns_of_inline else None
            return Encoding(self.insert_code(inline_code) | modifier_bits, self.value_mask, span=span, caution=caution)
        if not self.accepts_literal:
            if self.has_long_literals and OperandKinds.LONG_LITERAL in self.kinds:
                double_bits = constants.encode_long_literal(value, forced_size).double_bits
                return self._encode_literal(modifier_bits, EncodedLiteral(double_bits, 8))
            is_lossy = inline_code is not None or constants.resembles_inline(value) or "literal" in self.lossy_syntax
            error_type = Lossy if is_lossy else Rejected
            raise error_type(f"{self.name} cannot be a literal in this encoding", "move the value to a register first")
        if self.number_type.bits == 64 and modifier_bits and isinstance(value, int) and inline_code is None:
            raise Rejected("an integer literal in a 64-bit operand takes no input modifiers", "write a float")
        if forced_size == 8 and not self.registers.long_literals:
            raise Lossy("this target has no 64-bit literals", "write lit() for a 32-bit literal")
        if self.has_long_literals and not (forced_size == 4 and self.registers.short_lit):
            literal = constants.encode_long_literal(value, forced_size)
        else:
            literal = constants.encode_literal(value)
        if literal.size == 8 and OperandKinds.LONG_LITERAL not in self.kinds:
            if forced_size:
                raise Lossy("this encoding has no 64-bit literal", "move the value to registers first")
            literal = constants.encode_literal(value)
        span = None if forced_size or modifier_bits else constants.get_literal_span(value)
        return self._encode_literal(modifier_bits, literal, span)

    def _encode_literal(self, modifier_bits: int, literal: EncodedLiteral, span: Span | None = None) -> Encoding:
        bits = self.insert_code(LITERAL_CODE if literal.size == 4 else LONG_LITERAL_CODE) | modifier_bits
        # A literal that is read both as 32 and as 64 bits counts twice on the constant bus.
        bus_key = LONG_LITERAL_CODE if self.number_type.bits == 64 else LITERAL_CODE
        return Encoding(bits, self.value_mask, literal.value, literal.size, bus_key, span=span, caution=literal.caution)

    def literal_size(self, instruction: int) -> int:
        code = self.extract_code(instruction)
        return 4 if code == LITERAL_CODE else 8 if code == LONG_LITERAL_CODE and self.has_long_literals else 0

    def decode(self, instruction: int, literal: int) -> Argument | None:
        code, has_modifiers = self.extract_code(instruction), instruction & self.modifier_mask
        argument: Argument
        if literal_size := self.literal_size(instruction):
            argument = self.constants.decode_literal(literal, literal_size) if self.accepts_inline else literal
            if argument is literal and self.accepts_literal and self.number_type.bits == 32 and not has_modifiers:
                return literal
            if literal_size == 4 and literal >> 31 and self.has_long_literals and self.registers.short_lit:
                argument = argument if self.number_type.is_float else Modified(literal, lit=4)
        elif code in self.constants.inline_values:
            argument = self.constants.inline_values[code]
        else:
            argument = self.decode_register(code, instruction)
        if has_modifiers:
            if literal_size == 4 and self.number_type.bits == 64 and isinstance(argument, int):
                argument = decode_double(literal << 32)  # a 64-bit literal takes modifiers only if written as a float
            modified = argument if isinstance(argument, Modified) else Modified(argument)
            argument = modified._replace(
                neg=bool(instruction & self.neg_mask),
                abs=bool(instruction & self.abs_mask),
                sext=bool(instruction & self.sext_mask),
            )
        if (self.encode(argument).bits ^ instruction) & self.field.mask:
            raise Rejected(f"no argument of {self.name} encodes to operand code {code}")
        return argument

    def decode_register(self, code: int, instruction: int) -> Register:
        is_agpr = bool(instruction & self.accumulator_mask) or OperandKinds.VGPR not in self.kinds
        register = self.registers.decode_register(code, self.number_type.width, accumulator=is_agpr)
        if self.uses_halves and register.file is self.registers.vgprs:
            return register._replace(half=int(bool(instruction & self.high_mask)))
        return register

    def show(self, argument: Argument) -> str:
        if isinstance(argument, Modified):
            value = argument.value
            return argument.wrap_text(
                _format_hex(value) if argument.lit and isinstance(value, int) else self.show(value)
            )
        if isinstance(argument, int) and not -16 <= argument <= 64:
            return str(argument) if argument < 0 and self.number_type.bits < 64 else _format_hex(argument)
        return str(argument)

    def describe(self) -> str:
        return _describe_kinds(self.kinds, self.number_type.width)


@cache
def _get_register_files(
    registers: RegisterSet, kinds: OperandKinds, excluded_names: tuple[str, ...]
) -> frozenset[RegisterFile]:
    files_by_kind = {
        OperandKinds.VGPR: [registers.vgprs],
        OperandKinds.AGPR: [registers.agprs],
        OperandKinds.LDS_DIRECT: [registers.lds_direct],
        OperandKinds.SGPR: registers.scalar_files,
    }
    accepted_files = [file for kind, files in files_by_kind.items() if kind in kinds for file in files]
    return frozenset([file for file in accepted_files if file.name not in excluded_names])


@cache
def _describe_kinds(kinds: OperandKinds, width: int) -> str:
    register_kinds = (OperandKinds.VGPR, OperandKinds.AGPR, OperandKinds.SGPR)
    descriptions = [describe_registers(str(kind.name), width) for kind in register_kinds if kind in kinds]
    if OperandKinds.LITERAL in kinds:
        descriptions.append("a constant")
    elif OperandKinds.INLINE in kinds:
        descriptions.append("an inline constant")
    return " or ".join(descriptions)


class LiteralOperand(Operand):
    """A constant that is always in the literal and has no operand code, such as the K of `v_fmaak_f32`.

    With `folds_sign` it accepts `neg` and `abs`, and applies them to the value.
    """

    spans = True

    def __init__(self, name: str, number_type: NumberType, *, folds_sign: bool = False) -> None:
        self.name, self.number_type, self.folds_sign = name, number_type, folds_sign
        self.constants = get_constant_codec(number_type, True)
        self.byte_count = 8 if number_type.bits == 64 else 4

    def encode(self, argument: Argument) -> Encoding:
        value, forced_size = argument, 0
        if isinstance(argument, Modified) and not argument.sext:
            forced_size = argument.lit
            if not (argument.neg or argument.abs):
                value = argument.value
            elif self.folds_sign and isinstance(argument.value, _NUMBERS):
                value = self.constants.fold_modifiers(argument.value, negate=argument.neg, absolute=argument.abs)
        if isinstance(value, Pending):
            raise _create_unresolved_error(self.name)
        if not isinstance(value, _NUMBERS):
            raise Rejected(f"{self.name} takes a constant, not {argument}")
        if self.byte_count == 8:
            # As in any f64 operand, a 32-bit integer is the high half. lit() has no effect.
            literal = self.constants.encode_long_literal(value, forced_size if forced_size == 8 else 0)
            return Encoding(literal=literal.double_bits, literal_size=8, bus=LONG_LITERAL_CODE, caution=literal.caution)
        pattern, caution = self.constants.get_bit_pattern(value), None
        if isinstance(value, int):  # sign-extended to 32 bits, even in a 16-bit operand
            pattern, caution = value % (1 << 32), self.constants.integer_caution
        span = Span(-(1 << 31), (1 << 32) - 1) if self.number_type.bits == 32 and isinstance(argument, int) else None
        return Encoding(literal=pattern, literal_size=4, bus=LITERAL_CODE, span=span, caution=caution)

    def literal_size(self, instruction: int) -> int:
        return self.byte_count

    def decode(self, instruction: int, literal: int) -> Argument | None:
        if self.byte_count == 4:
            value = literal - (1 << 32) if literal >> 31 and self.number_type.bits == 16 else literal
            self.encode(value)
            return value
        return self.constants.decode_literal(literal, 8) if literal % (1 << 32) else literal >> 32

    def show(self, argument: Argument) -> str:
        modified = argument if isinstance(argument, Modified) else Modified(argument)
        assert isinstance(modified.value, int)
        return modified.wrap_text(_format_hex(modified.value) if self.byte_count == 8 else f"{modified.value:#x}")

    def describe(self) -> str:
        return "a constant"


def _create_unresolved_error(operand_name: str) -> Rejected:
    hint = "only a 32-bit operand without input modifiers takes an address or a symbol that is defined later"
    return Rejected(f"{operand_name} needs a value that is known here", hint)


def _format_hex(value: int) -> str:
    return f"{value % (1 << 64):#x}"


def get_bus_key(register: Register) -> int:
    """Return the constant bus key of a scalar register. A pair and its first register have different keys."""
    return FIRST_VECTOR_CODE * register.width + register.file.code + register.first
