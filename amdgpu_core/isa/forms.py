"""Forms: the operand lists and encodings of an instruction, with the constraints on their operands."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from amdgpu_core.isa.arguments import PAIR_MARK, Argument
from amdgpu_core.isa.fields import Field, Format, fill
from amdgpu_core.isa.operands import InternedMeta, Operand
from amdgpu_core.support.records import Record

SET_BITS, CLEAR_BITS = "set_bits", "clear_bits"
"""The modifiers that list the unowned bits that differ from the form's."""
_UNOWNED_BIT_LIMIT = 128


def format_bit_positions(mask: int) -> str:
    return ",".join(str(position) for position in range(mask.bit_length()) if mask >> position & 1)


class Rule(metaclass=InternedMeta):
    """A constraint on several operands of one instruction.

    `check` must depend on its arguments alone: the core caches each combination that passed, across all the forms that
    share the rule. The fewer operands a rule watches, the higher the cache's hit rate.
    """

    watches: tuple[str, ...] = ()
    """The names of the operands and modifiers whose arguments `check` receives, in order."""
    on_clash: int = 0
    """If non-zero, `check` is called only when two arguments have one of these flags in `Encoding.claims`."""

    def check(self, bits: int, *arguments: Argument | None) -> None:
        """Raise Rejected for a violation. `bits` has only the watched operands' bits; an absent argument is None."""
        raise NotImplementedError

    def applies(self, form: Form) -> bool:
        """Return whether to add this rule to `form`. It is called only for the rules from `amdgpu_rules`."""
        return all(form.operand(name) for name in self.watches)


class Bus(Record):
    """Limits an instruction to `capacity` distinct `Encoding.bus` keys, as the constant bus does."""

    name: str
    capacity: int
    hint: str = ""
    taken: tuple[int, ...] = ()
    """The keys of the instruction's implicit operands, which count towards `capacity`."""


class Shape(Record):
    """The operands of a form. Instructions with one signature share their shapes."""

    operands: Sequence[Operand] = ()
    modifiers: Sequence[Operand] = ()
    """In the order that they are printed. Sources may use any order."""
    fixed: Mapping[Field, int] = frozendict()
    """Field values that do not depend on the arguments. Within an operand's mask, they are that operand's default."""
    rules: Sequence[Rule] = ()
    bus: Bus | None = None
    reads: Sequence[str] = ()
    """The names of the registers that the instruction reads implicitly."""
    writes: Sequence[str] = ()
    """The names of the registers that the instruction writes implicitly."""
    bare: bool = False
    """Whether the mnemonic is printed without its variant's suffix."""
    decodes: bool = True
    """False for an alternative syntax that only the assembler uses: another shape decodes the same bits."""


class Form:
    """An instruction in one encoding and with one list of operands."""

    def __init__(self, mnemonic: str, suffix: str, format: Format, opcode: int, signature: Any, shape: Shape) -> None:  # noqa: A002
        self.mnemonic = mnemonic
        self.name = mnemonic if shape.bare else mnemonic + suffix
        self.format = format
        self.opcode = opcode
        self.signature = signature
        self.shape = shape
        self.bits = format.bits | format.opcode.place(opcode) | (fill(shape.fixed) if shape.fixed else 0)

    @property
    def all_operands(self) -> tuple[Operand, ...]:
        return (*self.shape.operands, *self.shape.modifiers)

    @cached_property
    def fixed_mask(self) -> int:
        """The mask of the bits that belong to no operand, and therefore identify the form."""
        mask = (1 << 8 * self.format.size) - 1
        for operand in self.all_operands:
            mask &= ~operand.mask
        return mask

    @cached_property
    def unowned_mask(self) -> int:
        """The bits of `fixed_mask` outside the format's identity and its fields whose names end in `opcode`."""
        opcode_mask = sum(field.mask for name, field in self.format.fields.items() if name.endswith("opcode"))
        return self.fixed_mask & ~self.format.mask & ~opcode_mask & (1 << _UNOWNED_BIT_LIMIT) - 1

    def get_changed_bits(self, instruction: int) -> int:
        """Return the mask of the unowned bits in which `instruction` differs from this form."""
        return (instruction ^ self.bits) & self.unowned_mask

    def format_changed_bits(self, instruction: int) -> str:
        """Return the modifiers for `get_changed_bits`, each after a space."""
        if not (changed_mask := self.get_changed_bits(instruction)):
            return ""
        masks = {SET_BITS: changed_mask & instruction, CLEAR_BITS: changed_mask & ~instruction}
        return "".join(f" {name}:[{format_bit_positions(mask)}]" for name, mask in masks.items() if mask)

    def operand(self, name: str) -> Operand | None:
        """Return the operand or modifier called `name`, or None."""
        for operand in self.all_operands:
            if operand.name == name:
                return operand
        return None

    def sizes(self, instruction: int) -> tuple[int, int]:
        """Return the sizes in bytes of the instruction whose first bits are `instruction`, and of its literal."""
        operands = self.shape.operands
        size = max([self.format.size, *(operand.size(instruction) for operand in operands)])
        return size, max([0, *(operand.literal_size(instruction) for operand in operands)])

    def text(self, instruction: int, literal: int, operand_texts: Mapping[Operand, str] | None = None) -> str:
        """Format `instruction` as source text. `operand_texts` overrides the text of operands such as labels."""

        def format_operand(operand: Operand) -> str:
            if operand_texts and operand in operand_texts:
                return operand_texts[operand]
            argument = operand.decode(instruction, literal)
            return "" if argument is None else operand.show(argument)

        text = self.join([format_operand(operand) for operand in self.all_operands])
        return text + self.format_changed_bits(instruction)

    def join(self, texts: Sequence[str]) -> str:
        """Build a source line from `texts`, which has one entry for each of `all_operands`. Skip the empty entries."""
        line, _, second_mnemonic = self.name.partition(f" {PAIR_MARK} ")
        is_first = True
        for operand, text in zip(self.shape.operands, texts, strict=False):
            if text == PAIR_MARK:
                line, is_first = f"{line} {PAIR_MARK} {second_mnemonic}", True
            elif text:
                line, is_first = f"{line}{' ' if is_first else operand.separator}{text}", False
        return " ".join([line, *filter(None, texts[len(self.shape.operands) :])])

    def __repr__(self) -> str:
        return f"<form {self.name} {', '.join(operand.name for operand in self.shape.operands)}>"
