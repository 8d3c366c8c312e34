"""Operand classes that any instruction set needs: integers, flags, choices, bit arrays and named subfields."""

from collections.abc import Mapping, Sequence

from amdgpu_core.diagnostics import Lossy, Rejected, nearest
from amdgpu_core.isa.arguments import Argument, Call, Calls, Items, Named, Pending, Word, as_calls, as_integer
from amdgpu_core.isa.fields import Field
from amdgpu_core.isa.operands import Encoding, Operand, Span


class Integer(Operand):
    """An integer from `low` to `high` in `field`. `high` defaults to the field's maximum, signed if `low` is negative.

    A range such as -32768 to 65535 in 16 bits accepts the signed and the unsigned value of a bit pattern, and prints
    the unsigned one. `hint` is appended to the hint of a range error.
    """

    spans = decodes_spans = True

    def __init__(
        self,
        name: str,
        field: Field,
        low: int = 0,
        high: int | None = None,
        *,
        hexadecimal: bool = False,
        hint: str = "",
    ) -> None:
        self.name, self.field, self.mask = name, field, field.mask
        self.low = low
        self.high = field.bounds(low < 0)[1] if high is None else high
        self.signed = low < 0 and self.high <= field.bounds(signed=True)[1]
        self.hexadecimal = hexadecimal
        self.hint = hint

    def encode(self, argument: Argument) -> Encoding:
        value = as_integer(argument, self.name)
        if not self.low <= value <= self.high:
            hint = f"the range is {self.low} to {self.high}{'; ' + self.hint if self.hint else ''}"
            fits_field = self.field.bounds(signed=True)[0] <= value <= self.field.bounds()[1]
            reason = "is out of range" if fits_field else f"does not fit in {self.field.width} bits"
            raise Lossy(f"{self.name} {value} {reason}", hint)
        encoded_bits = self.field.place(value, self.name, signed=value < 0)
        return Encoding(encoded_bits, span=Span(self.low, self.high, self.field))

    def decode(self, instruction: int, literal: int) -> Argument | None:
        value = self.field.extract(instruction, signed=self.signed)
        self.encode(value)  # raises Lossy if the value is out of range
        return value

    def show(self, argument: Argument) -> str:
        return f"{argument:#x}" if self.hexadecimal else str(argument)

    def describe(self) -> str:
        return f"an integer from {self.low} to {self.high}"


class Choice(Operand):
    """An enumeration. `words` maps each word to its value, or is a sequence indexed by value with "" for a gap.

    If several words have one value, the first is printed.
    """

    takes_words = True

    def __init__(self, name: str, field: Field, words: Mapping[str, int] | Sequence[str]) -> None:
        self.name, self.field, self.mask = name, field, field.mask
        self.values = words if isinstance(words, Mapping) else {word: value for value, word in enumerate(words) if word}

    def encode(self, argument: Argument) -> Encoding:
        if isinstance(argument, Word) and argument.text in self.values:
            return Encoding(self.field.place(self.values[argument.text], self.name))
        hint = nearest(str(argument), self.values) or f"expected {self.describe()}"
        raise Rejected(f"{argument} is not a valid {self.name}", hint)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        value = self.field.extract(instruction)
        for word, word_value in self.values.items():
            if word_value == value:
                return Word(word)
        raise Rejected(f"{self.name} {value} is reserved")

    def describe(self) -> str:
        return f"one of {', '.join(self.values)}"


class Keyword(Operand):
    """A fixed word, such as `off`, that encodes nothing."""

    takes_words = True

    def __init__(self, word: str, name: str = "", separator: str = ", ") -> None:
        self.word, self.name, self.separator = word, name or word, separator

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Word) or argument.text != self.word:
            raise Rejected(f"expected {self.word}")
        return Encoding()

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return Word(self.word)

    def describe(self) -> str:
        return self.word


class BitArray(Operand):
    """`[1,0,1]`, with one element for each bit of `field`, least significant first. Omitted elements are 0.

    The list may have up to `max_length` elements, provided that those beyond the field's width are 0.
    """

    def __init__(self, name: str, field: Field, max_length: int = 0) -> None:
        self.name, self.field, self.mask = name, field, field.mask
        self.max_length = max_length or field.width

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Items) or not 0 < len(argument.values) <= self.max_length:
            raise Rejected(f"{self.name} takes {self.describe()}")
        elements = [as_integer(value, self.name) for value in argument.values]
        if not set(elements) <= {0, 1}:
            raise Rejected(f"the elements of {self.name} are 0 or 1")
        if any(elements[self.field.width :]):
            raise Lossy(f"{self.name} has only {self.field.width} elements on this instruction")
        return Encoding(self.field.place(sum(element << index for index, element in enumerate(elements))))

    def decode(self, instruction: int, literal: int) -> Argument | None:
        value = self.field.extract(instruction)
        return Items(tuple(value >> index & 1 for index in range(self.field.width)))

    def describe(self) -> str:
        return f"a list of {self.field.width} bits, such as [{','.join('0' * self.field.width)}]"


class Flag(Operand):
    """The modifier `name`, which sets `field`. The prefix `no` leaves it clear, which is an error if `required`."""

    def __init__(self, name: str, field: Field, *, required: bool = False) -> None:
        self.name, self.field, self.mask = name, field, field.mask
        self.keywords = (name, f"no{name}")
        self.default = None if required else 0

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Word):
            raise Rejected(f"{self.name} takes no value")
        if argument.text != self.name and self.default is None:
            raise Rejected(f"this instruction needs {self.name}")
        return Encoding(self.mask if argument.text == self.name else 0)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        if self.field.extract(instruction) != self.field.extract(self.mask) and self.default is None:
            raise Rejected(f"this instruction needs {self.name}")
        return Word(self.name) if instruction & self.mask else None


class Option(Operand):
    """The modifier `name:value`. `operand` is the operand class of the value, and supplies the name.

    `default` is the argument that is encoded if the modifier is omitted; None makes the modifier required. The default
    is printed only if `always_shown`.
    """

    def __init__(self, operand: Operand, default: Argument | None = 0, *, always_shown: bool = False) -> None:
        self.name, self.mask, self.value = operand.name, operand.mask, operand
        self.keywords, self.takes_words = (operand.name,), operand.takes_words
        self.spans = type(self).encode is Option.encode and operand.spans
        self.default = None if default is None else operand.encode(default).bits
        is_printed_plainly = type(self).decode is Option.decode and type(self).show is Option.show
        self.decodes_spans = is_printed_plainly and operand.decodes_spans and not self.default
        self.always_shown = always_shown

    def encode(self, argument: Argument) -> Encoding:
        if not isinstance(argument, Named):
            raise Rejected(f"{self.name} needs a value", f"write {self.name}: and {self.value.describe()}")
        return self.value.encode(argument.value)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        if instruction & self.mask == self.default and not self.always_shown:
            return None
        value = self.value.decode(instruction, literal)
        return None if value is None else Named(self.name, value)

    def show(self, argument: Argument) -> str:
        assert isinstance(argument, Named)
        return f"{self.name}:{self.value.show(argument.value)}"

    def describe(self) -> str:
        return f"{self.name}: and {self.value.describe()}"


class NamedFields(Operand):
    """An immediate with subfields, written as calls, `first(1) second(WORD)`, or as one integer.

    Each of `parts` is the operand class of one subfield. An omitted part takes its bits from `default`, which is a
    value of the whole `field`. If `barred`, the parts are joined by `|`.
    """

    shows_defaults = False
    """Whether to print every part, and not a number, when all have their defaults."""

    def __init__(self, name: str, field: Field, *parts: Operand, default: int = 0, barred: bool = False) -> None:
        self.name, self.mask, self.barred = name, field.mask, barred
        self.parts = {part.name: part for part in parts}
        self.integer = Integer(name, field, field.bounds(signed=True)[0], field.bounds()[1], hexadecimal=True)
        self.default_bits = field.place(default)
        self.unused_mask = field.mask & ~sum(part.mask for part in parts)

    def encode(self, argument: Argument) -> Encoding:
        if not (calls := as_calls(argument)):
            return self.integer.encode(argument)
        if isinstance(argument, Calls) and argument.barred != self.barred:
            raise Rejected(f"the parts of {self.name} are joined by {'|' if self.barred else 'spaces, & or commas'}")
        packed_bits, seen_mask = self.default_bits, 0
        for call in calls:
            part, encoded_bits = self.encode_part(call)
            if seen_mask & part.mask:
                raise Lossy(f"{part.name} is given twice", "keep the one that you mean")
            seen_mask |= part.mask
            packed_bits = packed_bits & ~part.mask | encoded_bits
        return Encoding(packed_bits)

    def encode_part(self, call: Call) -> tuple[Operand, int]:
        """Return the part that `call` names, and the instruction bits of its value."""
        if call.name not in self.parts:
            hint = nearest(call.name, self.parts) or f"expected {self.describe()}"
            raise Rejected(f"{call.name} is not a part of {self.name}", hint)
        if len(call.values) != 1:
            raise Rejected(f"{call.name} takes one value")
        part = self.parts[call.name]
        return part, part.encode(call.values[0]).bits

    def decode(self, instruction: int, literal: int) -> Argument | None:
        changed_parts = [part for part in self.parts.values() if (instruction ^ self.default_bits) & part.mask]
        printed_parts = self.parts.values() if self.shows_defaults and not changed_parts else changed_parts
        try:
            values = {part.name: part.decode(instruction, literal) for part in printed_parts}
        except Rejected:
            values = {}
        if not values or (instruction ^ self.default_bits) & self.unused_mask:
            return self.integer.decode(instruction, literal)
        calls = tuple(Call(name, (value,)) for name, value in values.items() if value is not None)
        return Calls(calls, self.barred)

    def show(self, argument: Argument) -> str:
        if as_calls(argument):
            return str(argument)
        return self.integer.show(argument) if argument else "0"

    def describe(self) -> str:
        return f"{', '.join(f'{name}(...)' for name in self.parts)} or a number"


class BranchTarget(Integer):
    """A label, or a distance in dwords from the end of the instruction."""

    spans = True
    relative = True

    def __init__(self, name: str, field: Field) -> None:
        super().__init__(name, field, field.bounds(signed=True)[0], field.bounds()[1])

    def encode(self, argument: Argument) -> Encoding:
        return super().encode(0 if isinstance(argument, Pending) else argument)

    def decode(self, instruction: int, literal: int) -> Argument | None:
        return self.field.extract(instruction)  # every value is in range

    def describe(self) -> str:
        return "a label"
