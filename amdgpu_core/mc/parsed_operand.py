"""The matcher's input: the operands of one instruction, as interned keys."""

from typing import Any, final

from amdgpu_core.mc.match_table import EncodedOperand, MatchTable
from amdgpu_core.mc.operand_interner import OperandInterner
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64, no_gc


@final
@no_gc
class ParsedOperand:
    """A positional operand or a modifier (LLVM's `MCParsedAsmOperand`)."""

    start: i64
    end: i64
    """The source range. The matcher does not read it."""
    key: i64
    """For an identifier that is not a register, the key of its symbol's value, or TAG_PENDING if it has none."""
    modifier_key: i64
    """The key of the name in `name:value`, or 0."""
    identifier: Any
    """If the value is a single identifier, the parser's object for it; otherwise None. It is opaque to the matcher."""
    word_key: i64
    """The key of `identifier` as a word, or 0 if it has not been interned. It is stale if there is no identifier."""
    is_register: bool
    expr: Any
    """For a pending value, the parser's expression for it or for its symbol, or None. It is opaque to the matcher."""
    # Set by the matcher:
    operand_index: i64
    """The index into the form's `all_operands`."""
    encoded: EncodedOperand
    lookup_key: i64
    """The key that was encoded: `key`, a word, or the value of a label difference."""
    bus_key: i64

    def __init__(self) -> None:
        self.start = self.end = self.key = self.modifier_key = self.word_key = 0
        self.operand_index = self.lookup_key = self.bus_key = 0
        self.identifier = self.expr = None
        self.is_register = False


@final
class ParsedOperandList:
    """A fixed array that is refilled for each instruction, so that parsing allocates nothing."""

    items: list[ParsedOperand]
    count: i64
    """The number of valid items."""
    match_table: MatchTable
    interner: OperandInterner
    """The source of the items' keys."""

    def __init__(self) -> None:
        self.items, self.count = [ParsedOperand() for _ in range(limits.OPERANDS)], 0

    def set_match_table(self, match_table: MatchTable) -> None:
        self.match_table, self.interner = match_table, match_table.interner

    def get_operands(self) -> list[ParsedOperand]:
        return self.items[: self.count]
