"""The base of all operand classes: one declaration that parses, checks, encodes, decodes and prints."""

import enum
from typing import Any

from amdgpu_core.isa.arguments import Argument
from amdgpu_core.isa.fields import Field
from amdgpu_core.support.records import Record
lazy from amdgpu_core.support.field_docs import format_class_doc

_instances: dict[object, object] = {}


class InternedMeta(type):
    # Interns instances by their constructor arguments, so that all forms share the core's caches for each.

    @property
    def __doc__(cls) -> str | None:  # type: ignore[override]
        return format_class_doc(cls, vars(cls)["__doc__"])

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        key = (cls, args, *kwargs.items())
        try:
            instance = _instances.get(key)
        except TypeError:  # an argument is unhashable, so this instance is not interned
            return super().__call__(*args, **kwargs)
        return _instances.setdefault(key, super().__call__(*args, **kwargs)) if instance is None else instance


class Access(enum.IntFlag):
    """How an instruction accesses the registers that an operand names."""

    READ = 1
    WRITE = 2
    UPDATE = 3


class Span(Record):
    """A range of arguments with a linear encoding, which the core extrapolates without calling `encode`.

    For an integer, every value from `low` to `high` has the same Encoding, except for its two's complement in `field`.
    If `field` is None, the value is a 32-bit literal instead. For a register, the span has the registers of the same
    file and width whose first index is in `range(low, high + 1, step)`: `field` and the bus key increase with it.
    """

    low: int
    high: int
    field: Field | None = None
    step: int = 1
    shift: int = 0
    """The number of low bits of the value or register index that `field` omits."""
    is_float: bool = False
    """Whether the span has the floats that round to a normal 32-bit float with bits from `low` to `high`. Those bits
    are the literal."""


class Caution(Record):
    """A warning about a legal argument that is probably a mistake. It applies to the whole span, if there is one."""

    code: str
    message: str
    hint: str = ""
    decimal_only: bool = True
    """Whether it is reported only if the source writes the argument as a decimal integer."""


class Encoding(Record):
    """What one argument contributes to an instruction."""

    bits: int = 0
    mask: int | None = None
    """The bits that this argument determines; None for the operand's whole mask. Arguments that determine the same bit
    must agree on its value, and a bit that no argument determines keeps its default."""
    literal: int = 0
    literal_size: int = 0
    """In bytes. An instruction has one literal, which its operands may share."""
    bus: int = 0
    """A non-zero key for the value that the argument reads through the form's Bus. Equal keys count once."""
    size: int = 0
    """The size in bytes to which the argument extends the instruction, not counting a literal."""
    claims: int = 0
    """Up to 64 plugin-defined flags. A flag that two arguments set triggers the rules with that flag in `on_clash`."""
    span: Span | None = None
    caution: Caution | None = None


class Operand(metaclass=InternedMeta):
    """An operand class, bound to the fields that it encodes.

    `encode` must depend on its argument alone: the core calls it once for each distinct argument and caches the
    result. Operands are immutable, and equal constructor arguments give the same object.
    """

    name: str = ""
    """The name by which rules and diagnostics refer to the operand."""
    mask: int = 0
    """The instruction bits that the operand encodes. Bits that are in no mask of a form's operands are fixed."""
    context: int = 0
    """The mask of other operands' bits that `decode` reads, such as those that select a register width."""
    access: Access = Access.READ
    takes_words: bool = False
    """Whether `encode` receives an identifier as a Word. If not, it receives the symbol's value, or Pending.
    Identifiers inside lists, calls and `name:value` are always Words."""
    relative: bool = False
    """Whether an address is encoded as its distance in dwords from the end of the instruction."""
    lossy_files: tuple[str, ...] = ()
    """The register files that other assemblers encode here even if the target lacks them, which makes that Lossy."""
    separator: str = ", "
    """The text that is printed between the previous positional operand and this one."""

    spans: bool = False
    """Whether the spans that `encode` returns are used. It is not inherited, so that a base class's span cannot
    bypass the checks of a subclass."""
    decodes_spans: bool = False
    """Whether, if two integers of a span are decoded and printed alike, so are all between them. A subclass that
    overrides `decode` or `show` does not inherit it."""

    keywords: tuple[str, ...] = ()
    """For a modifier, the names that introduce it, as `name` or `name:value`."""
    default: int | None = 0
    """For a modifier, its bits when the source omits it; None if it is required."""
    repeats: bool = False
    """For a modifier, whether it may be written once with each of its keywords."""
    early: bool = False
    """For a modifier, whether it may appear among the positional operands."""

    def __init_subclass__(cls) -> None:
        cls.spans = vars(cls).get("spans", False)
        if "decode" in vars(cls) or "show" in vars(cls):
            cls.decodes_spans = vars(cls).get("decodes_spans", False)

    def encode(self, argument: Argument) -> Encoding:
        """Encode `argument`. Raise Rejected if it is not of this class, and Lossy if its meaning would change."""
        raise NotImplementedError

    def decode(self, instruction: int, literal: int) -> Argument | None:
        """Return the argument in `instruction`, or None to print nothing. Raise Rejected if the bits are invalid."""
        raise NotImplementedError

    def show(self, argument: Argument) -> str:
        """Return the source text of the decoded `argument`."""
        return str(argument)

    def literal_size(self, instruction: int) -> int:
        """Return the size in bytes of the literal that this operand selects in `instruction`, or 0."""
        return 0

    def size(self, instruction: int) -> int:
        """Return the size in bytes, without a literal, to which this operand extends `instruction`, or 0."""
        return 0

    def describe(self) -> str:
        """Describe the accepted arguments in a few words, for hints."""
        return self.name
