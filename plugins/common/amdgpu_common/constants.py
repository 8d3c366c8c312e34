"""Constants as source operands: the inline constants of each number type, and the literal encoding of other values."""

import struct
from bisect import bisect_left
from contextlib import suppress
from functools import cache
lazy import math

from amdgpu_core.plugin import Argument, Caution, Lossy, Modified, Record, Rejected, Span

LITERAL_CODE = 255
LONG_LITERAL_CODE = 254
INLINE_INTEGERS = {128 + value: value for value in range(65)} | {192 + value: -value for value in range(1, 17)}
INLINE_FLOATS = {240: 0.5, 241: -0.5, 242: 1.0, 243: -1.0, 244: 2.0, 245: -2.0, 246: 4.0, 247: -4.0}
INVERSE_TWO_PI_CODE = 248
INVERSE_TWO_PI, SHORT_INVERSE_TWO_PI = 0.15915494309189532, 0.15915494
_BFLOAT = "bfloat"
_FLOAT_STRUCTS = {float_format: struct.Struct(f"<{float_format}") for float_format in "efd"}


class NumberType(Record):
    """The data type of an operand."""

    name: str
    bits: int
    """The size of a constant."""
    float_format: str
    """How a floating-point constant is encoded: a `struct` format character, or bfloat."""
    is_float: bool = False
    width: int = 1
    """The number of registers."""
    is_splat: bool = False
    """Whether an inline float fills both halves of the register instead of only the low half."""
    has_inverse_two_pi: bool = True
    """Whether 1/(2π) is an inline constant of this type, on the targets that have that constant."""
    is_raw: bool = False
    """Whether the operand is an integer or a bit pattern, although its constants are encoded as floats."""

    def with_width(self, width: int) -> NumberType:
        """Return the type of a range of `width` registers. A constant is broadcast to every element."""
        return self._replace(width=width)

    @property
    def holds_float(self) -> bool:
        """Whether the hardware interprets the operand as a floating-point value."""
        return self.is_float and not self.is_raw


B16 = NumberType("b16", 16, "f")
B32 = NumberType("b32", 32, "f")
B64 = NumberType("b64", 64, "d", width=2)
F16 = NumberType("f16", 16, "e", is_float=True)
BF16 = NumberType("bf16", 16, _BFLOAT, is_float=True)
F32 = NumberType("f32", 32, "f", is_float=True)
F64 = NumberType("f64", 64, "d", is_float=True, width=2)
V2I16 = NumberType("v2i16", 32, "f")
V2F16 = NumberType("v2f16", 32, "e", is_float=True)
V2BF16 = NumberType("v2bf16", 32, _BFLOAT, is_float=True)
V2F32 = NumberType("v2f32", 32, "f", is_float=True, width=2)
V2F64 = NumberType("v2f64", 64, "d", is_float=True, width=4)
RAW_F16 = NumberType("f16", 16, "e", is_float=True, is_raw=True)
RAW_F32 = NumberType("f32", 32, "f", is_float=True, is_raw=True)

_RELATED_TYPES = {B16.name: (F16,), BF16.name: (F16,), V2F16.name: (F16, F32), V2BF16.name: (BF16, F32)}
"""By type name: the other types whose inline constants LLVM accepts in an encoding that has no literal."""


def restrict_for_sdwa_and_dpp(number_type: NumberType) -> NumberType:
    """Return the type that SDWA and DPP use for `number_type`. There, LLVM rejects 1/(2π) as a 16-bit integer."""
    return number_type._replace(has_inverse_two_pi=False) if number_type == B16 else number_type


def encode_float(value: float, number_type: NumberType) -> int:
    """Return the bits of `value`, rounded to `number_type`. Raise Lossy on overflow or inexact underflow."""
    float_format, rounded = number_type.float_format, value
    if float_format == _BFLOAT:
        # Without the upper limit, rounding could overflow to infinity, which `pack` accepts.
        step = 2.0 ** min(max(math.frexp(value)[1] - 8, -133), 121)
        float_format, rounded = "f", math.copysign(round(value / step, 0) * step, value)
    try:
        packed = _FLOAT_STRUCTS[float_format].pack(rounded)
    except OverflowError:
        raise Lossy(f"{value} is too large for an operand of type {number_type.name}") from None
    (rounded,) = _FLOAT_STRUCTS[float_format].unpack(packed)
    if rounded != value and abs(rounded) < (2.0**-14 if float_format == "e" else 2.0**-126):
        raise Lossy(f"{value} is too small for an operand of type {number_type.name}")
    return int.from_bytes(packed[2:] if number_type.float_format == _BFLOAT else packed, "little")


def decode_double(bit_pattern: int) -> float:
    value: float = struct.unpack("<d", bit_pattern.to_bytes(8, "little"))[0]
    if not math.isfinite(value):
        raise Rejected(f"{value} cannot be written as a float constant")
    return value


def create_integer_caution(number_type: NumberType) -> Caution:
    """Return the warning for a decimal integer as the literal of a 16-bit or 32-bit float operand."""
    message = f"an integer literal in an operand of type {number_type.name} is a bit pattern, not a value"
    return Caution("integer-as-float", message, "append .0 for the value, or write the bit pattern in hex")


class EncodedLiteral(Record):
    value: int
    size: int = 4
    caution: Caution | None = None

    @property
    def double_bits(self) -> int:
        """The 64 bits that an f64 operand reads. A 32-bit literal is their high half."""
        return self.value << 64 - 8 * self.size


class ConstantCodec:
    """Encodes and decodes the constants of one number type on one target."""

    def __init__(self, number_type: NumberType, has_inverse_two_pi: bool) -> None:
        self.number_type = number_type
        self.integer_caution = create_integer_caution(number_type) if number_type.holds_float else None
        # A 16-bit integer operand reads the low half of a 32-bit constant.
        self.modulus = 1 << (number_type.bits if number_type.is_float else max(number_type.bits, 32))
        floats = dict(INLINE_FLOATS)
        if has_inverse_two_pi and number_type.has_inverse_two_pi:
            floats[INVERSE_TWO_PI_CODE] = INVERSE_TWO_PI if number_type.bits == 64 else SHORT_INVERSE_TWO_PI
        multiplier = 0x10001 if number_type.is_splat else 1
        patterns = {code: encode_float(value, number_type) * multiplier for code, value in floats.items()}
        if has_inverse_two_pi and number_type.float_format == _BFLOAT:
            patterns[INVERSE_TWO_PI_CODE] -= 1  # the hardware's constant is truncated, not rounded
        self.inline_values: dict[int, int | float] = {
            **INLINE_INTEGERS,
            **(patterns if number_type.is_splat else floats),
        }
        self.inline_codes = {pattern: code for code, pattern in patterns.items()}
        self.inline_codes |= {value % self.modulus: code for code, value in INLINE_INTEGERS.items()}
        # The signed and unsigned integers that delimit the spans of plain literals.
        inline_integers = {pattern - offset for pattern in self.inline_codes for offset in (0, self.modulus)}
        self.span_bounds = sorted(inline_integers | {-(1 << 31) - 1, 1 << 32})

    def get_bit_pattern(self, value: int | float) -> int:
        bit_count = self.number_type.bits
        if isinstance(value, float):
            return encode_float(value, self.number_type)
        if not -(1 << bit_count - 1) <= value < 1 << bit_count:
            raise Lossy(f"{value:#x} does not fit in an operand of {bit_count} bits")
        return value % self.modulus

    def get_inline_code(self, value: int | float) -> int | None:
        pattern = self.get_bit_pattern(value)
        if self.number_type.float_format == _BFLOAT and value == SHORT_INVERSE_TWO_PI:
            return INVERSE_TWO_PI_CODE
        is_integer_as_double = isinstance(value, int) and self.number_type in (F64, V2F64) and _fits_32_bits(value)
        if is_integer_as_double and pattern not in self.inline_codes:
            pattern = pattern % (1 << 32) << 32  # a 32-bit integer is the high half of a double
        return self.inline_codes.get(pattern)

    def resembles_inline(self, value: int | float) -> bool:
        """Return whether `value`, which needs a literal, is an inline constant when truncated or in a related type."""
        if self.number_type.bits == 64:
            return isinstance(value, float) and self.get_bit_pattern(value) >> 32 << 32 in self.inline_codes
        for related_type in _RELATED_TYPES.get(self.number_type.name, ()):
            with suppress(Lossy):
                if get_constant_codec(related_type, True).get_inline_code(value) is not None:
                    return True
        return False

    def fold_modifiers(self, value: int | float, *, negate: bool, absolute: bool) -> int | float:
        """Return `value` with the `neg` and `abs` input modifiers applied to its sign bit."""
        if isinstance(value, float):
            value = abs(value) if absolute else value
            return -value if negate else value
        if self.number_type.bits == 64:
            raise Rejected("an integer in a 64-bit operand takes no input modifiers in this encoding")
        sign_bit = 1 << (31 if self.number_type.float_format == "f" else 15)
        return self.get_bit_pattern(value) & ~(sign_bit * absolute) ^ sign_bit * negate

    def encode_literal(self, value: int | float) -> EncodedLiteral:
        """Return the 32-bit literal for `value`."""
        number_type, pattern = self.number_type, self.get_bit_pattern(value)
        if number_type.bits < 64:
            if isinstance(value, int):
                return EncodedLiteral(pattern, caution=self.integer_caution)
            if pattern >> number_type.bits:
                message = f"the float {value} cannot be encoded as a {number_type.bits}-bit integer"
                raise Lossy(message, "write its bit pattern in hex")
            return EncodedLiteral(pattern)
        if isinstance(value, float):
            if not number_type.is_float:
                raise Rejected("a 64-bit integer operand takes a float only if it is an inline constant")
            if pattern % (1 << 32):
                hint = f"write {pattern >> 32:#x} for its high half alone, or load the value into registers"
                raise Lossy(f"{value} needs more than the 32 high bits that a literal holds", hint)
            return EncodedLiteral(pattern >> 32)
        if not _fits_32_bits(value):
            raise Rejected(f"{pattern:#x} does not fit in a 32-bit literal")
        caution = None
        if number_type.is_float:
            message = f"the integer {value} becomes the high half of a double"
            caution = Caution("integer-as-double", message, f"write {value}.0 for the number, or hex for the bits")
        elif value < 0:
            message = f"a 32-bit literal may be zero-extended to 64 bits, which makes {value} {value % (1 << 32):#018x}"
            caution = Caution("zero-extended", message, "only -16 to -1 are always sign-extended")
        return EncodedLiteral(value % (1 << 32), caution=caution)

    def encode_long_literal(self, value: int | float, forced_size: int) -> EncodedLiteral:
        """Return the literal of a 64-bit operand on a target that has both 32-bit and 64-bit literals.

        `forced_size` is 4 for `lit()`, 8 for `lit64()`, and otherwise 0.
        """
        pattern, is_float = self.get_bit_pattern(value), self.number_type.is_float
        if isinstance(value, float) and not is_float:
            return self.encode_literal(value)
        if forced_size == 4 and (is_float or not _fits_32_bits(value)):
            raise Lossy("lit() changes the value of this 64-bit operand", "write lit64(), or the number alone")
        if forced_size:
            return EncodedLiteral(pattern % (1 << 8 * forced_size), 8)
        if not is_float:
            return EncodedLiteral(pattern, 4 if pattern < 1 << 31 else 8)
        if isinstance(value, int) and _fits_32_bits(value):
            return self.encode_literal(value)
        return EncodedLiteral(pattern, 8) if pattern % (1 << 32) else EncodedLiteral(pattern >> 32)

    def decode_literal(self, literal: int, size: int = 4) -> Argument:
        """Return the argument that encodes to `literal`, a value of `size` bytes."""
        if size == 8:
            value = literal - (literal >> 63 << 64)
            if self.number_type.is_float:
                needs_64_bits = literal % (1 << 32) != 0 and not _fits_32_bits(value)
            else:
                needs_64_bits = literal >> 31 != 0
            return value if needs_64_bits and literal not in self.inline_codes else Modified(value, lit=8)
        value = literal - (1 << 32) if self.number_type.bits == 16 and literal >> 31 else literal
        if self.get_bit_pattern(value) != literal:
            raise Rejected(f"{literal:#x} does not fit in an operand of type {self.number_type.name}")
        return value if self.get_inline_code(value) is None else Modified(value, lit=4)

    def get_literal_span(self, value: int | float) -> Span | None:
        """Return the range of integers or of floats around `value` that contains no inline constant."""
        is_float = isinstance(value, float)
        if self.number_type.bits != 32 or (is_float and self.number_type.float_format != "f"):
            return None
        bounds, position = self.span_bounds, self.get_bit_pattern(value) if is_float else value
        index = bisect_left(bounds, position)
        return None if bounds[index] == position else Span(bounds[index - 1] + 1, bounds[index] - 1, is_float=is_float)


def _fits_32_bits(value: int | float) -> bool:
    return -(1 << 31) <= value < 1 << 32


get_constant_codec = cache(ConstantCodec)
