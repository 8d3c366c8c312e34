"""The immediates of scalar instructions, and the base class of those with a symbolic syntax."""

from collections.abc import Callable, Mapping

from amdgpu_core.plugin import (
    Argument,
    Call,
    Caution,
    Encoding,
    Field,
    Integer,
    Operand,
    Rejected,
    Span,
    Word,
    as_integer,
    bits,
    nearest,
)

SIMM16 = bits(15, 0)


def _format_integer(value: Argument) -> str:
    return f"{value:#x}" if isinstance(value, int) and value > 64 else str(value)


class BitPattern(Integer):
    """A field that accepts a signed or an unsigned integer. Without `hexadecimal`, values up to 64 print in decimal."""

    spans = decodes_spans = True

    def __init__(self, name: str, field: Field, *, hexadecimal: bool = False) -> None:
        super().__init__(name, field, field.bounds(signed=True)[0], field.bounds()[1], hexadecimal=hexadecimal)

    def show(self, argument: Argument) -> str:
        return super().show(argument) if self.hexadecimal else _format_integer(argument)


class RangeCheckedImmediate(BitPattern):
    """A simm16 that encodes any 16-bit value, with the warning `create_caution(value)` outside `low` to `high`."""

    spans = True

    def __init__(
        self, low: int, high: int, create_caution: Callable[[int], Caution], *, hexadecimal: bool = True
    ) -> None:
        super().__init__("simm16", SIMM16, hexadecimal=hexadecimal)
        self.valid_range, self.create_caution = Span(low, high, SIMM16), create_caution

    def encode(self, argument: Argument) -> Encoding:
        encoded, value = super().encode(argument).bits, as_integer(argument)
        if self.valid_range.low <= value <= self.valid_range.high:
            return Encoding(encoded, span=self.valid_range)
        return Encoding(encoded, caution=self.create_caution(value))


class TrailingInteger(Operand):
    """A dword that always follows the instruction, in the position of a literal."""

    spans = True

    def __init__(self, name: str, low: int = -(1 << 31)) -> None:
        self.name, self.low = name, low
        self.integer = Integer(name, bits(31, 0), low, (1 << 32) - 1)

    def encode(self, argument: Argument) -> Encoding:
        return Encoding(literal=self.integer.encode(argument).bits, literal_size=4, span=Span(self.low, (1 << 32) - 1))

    def literal_size(self, instruction: int) -> int:
        return 4

    def decode(self, instruction: int, literal: int) -> Argument | None:
        signed = self.integer.field.extract(literal, signed=True)
        value = signed if max(self.low, -16) <= signed < 0 else literal
        self.encode(value)
        return value

    def show(self, argument: Argument) -> str:
        return _format_integer(argument)

    def describe(self) -> str:
        return self.integer.describe()


def resolve_name(argument: Argument, names: Mapping[str, int], description: str) -> int:
    """Return the value of `argument`, which is a key of `names`, a symbol or an expression."""
    if isinstance(argument, Word) and argument.text in names:
        return names[argument.text]
    if isinstance(argument, Word) and argument.value is None:
        hint = nearest(argument.text, names) or (names and f"it has {', '.join(names)}") or ""
        raise Rejected(f"this target has no {description} {argument}", hint, code="unsupported")
    return as_integer(argument, description)


def find_name(value: int, names: Mapping[str, int]) -> Argument:
    """Return the first key of `names` for `value`, or `value` itself if it has no name."""
    return next((Word(name) for name, named_value in names.items() if named_value == value), value)


class SymbolicImmediate(Operand):
    """An immediate that is written as `name(...)`, or as the integer that `pack_arguments` returns."""

    def __init__(self, name: str, field: Field) -> None:
        self.name, self.field, self.mask = name, field, field.mask
        self.integer = Integer(name, field)

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Call):
            return self.integer.encode(argument)
        if argument.name != self.name:
            raise Rejected(f"expected {self.describe()}, not {argument}")
        return Encoding(self.field.place(self.pack_arguments(*argument.values), self.name))

    def pack_arguments(self, *values: Argument) -> int:
        raise NotImplementedError

    def describe(self) -> str:
        return f"{self.name}(...) or a number"
