"""Tracks the highest register used in each register file, for the counter symbols and the kernel checks."""

from typing import Any, final

from amdgpu_core.asm.operand_parser import OperandParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.mc.matcher import Matcher
from amdgpu_core.mc.parsed_operand import ParsedOperand
from amdgpu_core.support.native import Borrowed, i64, no_gc
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.lexer import InputFrame, Lexer


@final
@no_gc
class MaxRegisterUse:
    """The operand with the highest register of `file` in one region. A region starts wherever a function may start."""

    file: Any
    section: SectionBuffer
    offset: i64
    """The offset of the instruction in `section`."""
    register_count: i64
    """The highest register index plus 1."""
    frame: InputFrame
    start: i64
    end: i64


@final
class RegisterFileUsage:
    file: Any
    counter: Identifier | None
    """The symbol that holds the register count, such as `.amdgcn.next_free_vgpr`."""
    max_use: MaxRegisterUse | None
    cached_count: i64
    """A register below this index changes neither `counter` nor `max_use`."""

    def __init__(self, file: Any, counter: Identifier | None) -> None:
        self.file = file
        self.counter = counter
        if counter is not None:
            counter.is_register_counter = True
        self.max_use = None
        self.cached_count = 0


@final
class RegisterUsageTracker:
    files: list[RegisterFileUsage]
    """In the order of `MatchTable.numbered_files`."""
    max_uses: list[MaxRegisterUse]
    """The maximum of each register file in each region, in source order."""
    _operand_parser: OperandParser
    _matcher: Matcher
    """Has a packed copy of each `cached_count`, so that most instructions need no call to `count_operands`."""

    def __init__(self, operand_parser: OperandParser, matcher: Matcher) -> None:
        self._operand_parser, self._matcher = operand_parser, matcher
        self.files, self.max_uses = [], []

    def set_files(self, files: list[RegisterFileUsage]) -> None:
        self.files = files
        self._matcher.packed_register_counts = 0

    def start_region(self) -> None:
        self._matcher.packed_register_counts = 0
        usage: RegisterFileUsage
        for usage in self.files:
            usage.max_use, usage.cached_count = None, 0

    def invalidate_cached_counts(self) -> None:
        """Call this when the source assigns to a counter symbol."""
        self._matcher.packed_register_counts = 0
        usage: RegisterFileUsage
        for usage in self.files:
            usage.cached_count = 0

    def count_operands(self, section: SectionBuffer, offset: i64) -> None:
        """Count the registers of the last instruction matched, which is at `offset` in `section`."""
        index: i64
        for index in range(self._operand_parser.operands.count):
            parsed: Borrowed[ParsedOperand] = self._operand_parser.operands.items[index]
            if parsed.encoded.register_count:
                usage: Borrowed[RegisterFileUsage] = self.files[parsed.encoded.file_index]
                count: i64 = parsed.encoded.register_count + parsed.encoded.get_register_offset(parsed.lookup_key)
                if count > usage.cached_count:
                    usage.cached_count = count
                    self._matcher.set_register_count(parsed.encoded.file_index, count)
                    self._update_maximum(usage, parsed, section, offset)

    def _update_maximum(
        self, usage: RegisterFileUsage, parsed: ParsedOperand, section: SectionBuffer, offset: i64
    ) -> None:
        lexer: Lexer = self._operand_parser.lexer
        count: i64 = usage.cached_count
        counter: AsmSymbol | None = None if usage.counter is None else usage.counter.symbol
        if counter is not None and count > counter.value:
            counter.value = count
            lexer.identifiers.value_epoch += 1
        if usage.max_use is not None and count <= usage.max_use.register_count:
            return
        max_use: MaxRegisterUse | None = usage.max_use
        if max_use is None:
            max_use = usage.max_use = MaxRegisterUse()
            max_use.file, max_use.section = usage.file, section
            self.max_uses.append(max_use)
        max_use.register_count = count
        max_use.offset, max_use.frame, max_use.start, max_use.end = offset, lexer.frame, parsed.start, parsed.end

    def update_counters(self, registers: list[Any]) -> None:
        """Raise the counter symbols to cover `registers`."""
        usage: RegisterFileUsage
        for register in registers:
            for usage in self.files:
                if (
                    usage.counter is not None
                    and usage.counter.symbol is not None
                    and usage.file.name == register.file.name
                ):
                    usage.counter.symbol.value = max(usage.counter.symbol.value, register.first + register.width)
