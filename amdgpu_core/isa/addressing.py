"""The interface through which a plugin describes code that computes addresses from the program counter."""

import enum
from collections.abc import Collection, Iterator
from typing import Any, Protocol

from amdgpu_core.isa.forms import Form
from amdgpu_core.support.records import CLASS_DOC, Record


class Decoding(Protocol):
    """A decoded instruction."""

    literal_size: int

    @property
    def form(self) -> Form: ...

    def arguments(self) -> list[Any]:
        """Return one argument for each of the form's `all_operands`."""


class Holder(Record):
    """An instruction whose literal holds a PC-relative distance, or half of it."""

    position: int
    """Its index among the instructions that `follow` consumed."""
    is_high: bool = False
    shortfall: int = 0
    """The constant that the code adds to the literal to get the distance."""


class AddressOperation(enum.Enum):
    """What an instruction does in an address computation.

    Its sources are the operands that it reads, in order, and its result is the first operand that it writes. Carries
    and conditions go through its implicit operands.

    READ_PC: The result is the address of the next instruction.
    SELECT: The result is one of the sources.
    ADD_HIGH: Adds the high halves, with the carry of the preceding ADD.
    COMPARE_AT_LEAST: Sets the condition if the first source is at least the second, both signed.
    LOAD: Loads the result from the sum of the sources.
    LOAD_DWORD_OFFSET: The same, but a constant source counts dwords.
    HINT: No result depends on its sources, as for a prefetch.
    JUMP: Continues at its source, or at its `relative` operand.
    RELATIVE_JUMP: Adds its source to the address of the next instruction, and continues there.
    CALL: A JUMP whose result is the return address.
    RETURN: A JUMP through the calling convention's return address register.
    """

    READ_PC = enum.auto()
    SELECT = enum.auto()
    ADD = enum.auto()
    SUBTRACT = enum.auto()
    ADD_HIGH = enum.auto()
    ABSOLUTE = enum.auto()
    COMPARE_AT_LEAST = enum.auto()
    LOAD = enum.auto()
    LOAD_DWORD_OFFSET = enum.auto()
    HINT = enum.auto()
    BRANCH_IF_SET = enum.auto()
    JUMP = enum.auto()
    RELATIVE_JUMP = enum.auto()
    CALL = enum.auto()
    RETURN = enum.auto()
    STOP = enum.auto()


class Addressing:
    """A target's model of PC-relative address computation. The defaults recognize none."""

    __docstring__, __doc__ = __doc__, CLASS_DOC

    starts: Collection[str] = ()
    """The mnemonics of the instructions that read their own address."""
    jumps: Collection[str] = ()
    """The mnemonics of the instructions that call, or that jump to an address in registers."""
    vector_files: Collection[str] = ()
    """The names of the register files in which addresses are not tracked."""

    def follow(self, instructions: Iterator[Decoding]) -> tuple[Holder, ...]:
        """Given one of `starts` and its successors, return those whose literals hold the PC-relative distance.

        Return () unless the sequence is the only use of that address. The result must not depend on the values of
        literals: the core caches it for all code that differs only in those.
        """
        return ()

    def classify_instruction(self, instruction: Decoding) -> AddressOperation | None:
        """Describe an instruction to the dataflow analysis that handles the sequences which `follow` does not."""
        return None
