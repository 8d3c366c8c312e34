"""Arguments: parsed operands, with their expressions evaluated.

Operand classes encode arguments to bits and decode them again. `str(argument)` is the argument's source text.
"""

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.isa.registers import Register
from amdgpu_core.support.records import Record

PAIR_MARK = "::"
"""The separator between two instructions that share one encoding."""


class Word(Record):
    """An identifier: a keyword, a flag or a symbol. `value` is that of the symbol named `text`, if it is resolved."""

    text: str
    value: int | None = None

    def __str__(self) -> str:
        return self.text


class Quoted(Record):
    """A string literal. `text` excludes the quotes."""

    text: str

    def __str__(self) -> str:
        return f'"{self.text}"'


class Pending(Record):
    """An unresolved expression: an address, or a forward reference to a symbol.

    If `encode` accepts it, `encode` is called again with the resolved value. If the first call returned a literal, that
    value is wrapped in a Modified with `lit` set.
    """

    text: str = "..."

    def __str__(self) -> str:
        return self.text


class Named(Record):
    """`name:value`."""

    name: str
    value: Argument

    def __str__(self) -> str:
        return f"{self.name}:{self.value}"


class Items(Record):
    """`[a,b,c]`, or `{name: a, name: b}` if `braces`."""

    values: tuple[Argument, ...]
    braces: bool = False

    def __str__(self) -> str:
        elements = ",".join(map(str, self.values))
        return f"{{{elements}}}" if self.braces else f"[{elements}]"


class Call(Record):
    """`name(a, b)`."""

    name: str
    values: tuple[Argument, ...]

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.values))})"


class Calls(Record):
    """Two or more consecutive calls, joined by `|` if `barred`, and otherwise by spaces, `&` or commas."""

    calls: tuple[Call, ...]
    barred: bool = False

    def __str__(self) -> str:
        return (" | " if self.barred else " ").join(map(str, self.calls))


class Modified(Record):
    """An operand with input modifiers: `-x` or `neg(x)`, `|x|` or `abs(x)`, `sext(x)`, `lit(x)` and `lit64(x)`."""

    value: Argument
    neg: bool = False
    abs: bool = False
    sext: bool = False
    lit: int = 0
    """The size in bytes of the literal that `lit` or `lit64` forces, or 0."""

    def __str__(self) -> str:
        return self.wrap_text(str(self.value))

    def wrap_text(self, text: str) -> str:
        """Enclose `text`, the formatted `value`, in the syntax of the modifiers."""
        if self.lit:
            text = f"lit64({text})" if self.lit == 8 else f"lit({text})"
        if self.abs:
            text = f"|{text}|"
        if self.neg:  # a minus sign before a number would be part of the number
            text = f"-{text}" if self.abs or isinstance(self.value, Register) else f"neg({text})"
        return f"sext({text})" if self.sext else text


# Not a `type` alias, since plugins may pass it to `isinstance`.
Argument = int | float | Register | Word | Quoted | Pending | Named | Items | Call | Calls | Modified
"""Integers are signed 64-bit values, so `0xffffffffffffffff` arrives as -1."""


def as_integer(argument: Argument, name: str = "this operand") -> int:
    """Return the value of an integer or a resolved symbol, or raise Rejected. `name` names the operand in errors."""
    if isinstance(argument, int):
        return argument
    if isinstance(argument, Word) and argument.value is not None:
        return argument.value
    if isinstance(argument, float):
        raise Lossy(f"{name} takes an integer, not the float {argument}")
    if isinstance(argument, Modified) and argument.lit:
        raise Lossy(f"{name} is never a literal, so {argument} would have no effect", "write the number alone")
    if isinstance(argument, Word | Pending):
        raise Rejected(f"{name} needs a value that is known here", "define its symbols on an earlier line")
    raise Rejected(f"{name} takes an integer, not {argument}")


def as_register(argument: Argument) -> Register | None:
    """Return the register that `argument` names, or None. A list of consecutive registers becomes one range."""
    if isinstance(argument, Register):
        return argument
    if not isinstance(argument, Items) or not argument.values or not isinstance(argument.values[0], Register):
        return None
    file, first = argument.values[0][:2]
    if any(value != Register(file, first + index) for index, value in enumerate(argument.values)):
        return None
    return Register(file, first, len(argument.values))


def as_calls(argument: Argument) -> tuple[Call, ...]:
    """Return the calls of a Call or Calls argument, and () for any other argument."""
    return (argument,) if isinstance(argument, Call) else argument.calls if isinstance(argument, Calls) else ()


def registers_in(argument: Argument | None) -> list[Register]:
    """Return the registers in `argument`, including those nested in Modified, Named, Items and Call."""
    if isinstance(argument, Register):
        return [argument]
    if isinstance(argument, (Modified, Named)):
        return registers_in(argument.value)
    if isinstance(argument, (Items, Call)):
        return [register for value in argument.values for register in registers_in(value)]
    return []
