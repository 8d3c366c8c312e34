"""Reassembles a printed line with the assembler's own parser and matcher, and compares the bytes."""

from typing import Any, final

from amdgpu_core.asm.context import PreviousPassInfo
from amdgpu_core.asm.instructions import parse_instruction
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.mc.match_table import BoundConstraint, MatchEntry, OperandEncoder, OperandListMatcher, get_match_table
from amdgpu_core.mc.matcher import MATCH_SUCCESS, Matcher
from amdgpu_core.mc.operand_decoder import DWORD_MASK, load_bounded_word
from amdgpu_core.mc.parsed_operand import ParsedOperand
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64, wrap_i64
from amdgpu_core.syntax.lexer import InputFrame, Lexer
lazy from amdgpu_core.asm.unowned_bits import match_with_unowned_bits
lazy from amdgpu_core.isa.basic_operands import Keyword


@final
class RoundTripVerifier:
    parser: AsmParser
    predefined_symbols: list[str]
    """The symbols that are defined before a source's first line."""
    first_entry: MatchEntry | None
    """The first candidate form of the most recent line."""
    matched_entry: MatchEntry | None
    """The form that it matched."""

    def __init__(self, options: AssemblerOptions) -> None:
        assert options.target is not None
        self.parser, self.first_entry, self.matched_entry = (
            AsmParser(b"\n", "", options, PreviousPassInfo()),
            None,
            None,
        )
        self.parser.configure_target(options.target)
        self.predefined_symbols = [name.text for name in self.parser.context.identifiers.symbol_identifiers]

    def list_register_names(self) -> list[str]:
        """Return the prefixes of the numbered registers, and the names of the others."""
        instruction_set = self.parser.context.instruction_set
        return [*instruction_set.register_prefixes, *instruction_set.named_registers]

    def is_stale(self) -> bool:
        """Return whether the shared match table has been replaced, so that this object keeps an old one alive."""
        return self.parser.operand_parser.match_table is not get_match_table(self.parser.context.instruction_set)

    def verify_line(self, line: bytes, code: bytes, start: i64, size: i64) -> bool:
        """Return whether `line`, which starts with a tab, assembles to `code[start : start + size]`."""
        lexer: Lexer = self.parser.lexer
        matcher: Matcher = self.parser.matcher
        if lexer.frame.parent is not None:
            lexer.pop_frame()
        lexer.expansion_bytes_left = limits.EXPANDED_BYTES
        lexer.push_frame(InputFrame(line, "", ""))
        lexer.position = lexer.statement_start = 1
        try:
            self.first_entry = parse_instruction(self.parser, lexer.read_identifier())
            self.matched_entry = matcher.match_instruction(self.first_entry)
            if self.matched_entry is None:
                self.matched_entry = match_with_unowned_bits(self.parser, self.first_entry)
        except Rejected:
            self.parser.expression_parser.depth = 0
            return False
        if self.matched_entry is None or matcher.has_pending or matcher.size + matcher.literal_size != size:
            return False
        end: i64 = start + matcher.size
        return (
            load_bounded_word(code, start, end) == wrap_i64(matcher.bits0)
            and (matcher.size <= 8 or load_bounded_word(code, start + 8, end) == wrap_i64(matcher.bits1))
            and (matcher.size <= 16 or load_bounded_word(code, start + 16, end) == wrap_i64(matcher.bits2))
            and not (load_bounded_word(code, end, start + size) ^ matcher.literal)
            & (-1 if matcher.literal_size == 8 else DWORD_MASK)
        )

    def find_unproven_operands(self, shape: Any, operand_mask: i64) -> i64:
        """Return the mask of the operands for whose spans the line that just passed `verify_line` may be invalid.

        `operand_mask` selects the operands that vary. A span guarantees an operand's own bits, but its value could also
        affect the bus, a rule, or the reason why an earlier form did not match. Operands with claims have spans so
        small that verifying each line is faster.
        """
        entry: MatchEntry | None = self.matched_entry
        if entry is None or entry.operand_list.shape is not shape:
            return operand_mask
        matcher: Matcher = self.parser.matcher
        operand_list: OperandListMatcher = entry.operand_list
        bus_count: i64 = operand_list.implicit_bus_count
        bus_mask: i64 = 0
        unproven_mask: i64 = 0
        register_mask: i64 = 0
        parsed_masks: list[int] = []
        bit: i64 = 1
        index: i64
        for index in range(matcher.operands.count):
            parsed: ParsedOperand = matcher.operands.items[index]
            parsed_mask: i64 = bit << parsed.operand_index
            parsed_masks.append(parsed_mask)
            bus_count += parsed.encoded.bus_key != 0
            bus_mask |= parsed_mask if parsed.encoded.bus_key else 0
            unproven_mask |= parsed_mask if parsed.encoded.claims else 0
            register_mask |= parsed_mask if parsed.is_register and parsed.operand_index == index else 0
        if 0 <= operand_list.bus_capacity < bus_count:
            unproven_mask |= bus_mask
        constraint: BoundConstraint
        operand_index: i64
        for constraint in operand_list.constraints:
            if not constraint.on_clash or constraint.on_clash & matcher.conflicting_claims:
                for operand_index in constraint.operand_indices:
                    unproven_mask |= bit << operand_index if operand_index >= 0 else 0
        earlier_entry: MatchEntry | None = self.first_entry
        while earlier_entry is not None and earlier_entry is not entry:
            if not self._has_keyword_operand(earlier_entry, register_mask):
                if matcher.match_form(earlier_entry) == MATCH_SUCCESS:
                    return operand_mask
                if matcher.error_operand_index < len(parsed_masks):
                    unproven_mask |= parsed_masks[matcher.error_operand_index]
            earlier_entry = earlier_entry.next
        return unproven_mask & operand_mask

    def _has_keyword_operand(self, entry: MatchEntry, position_mask: i64) -> bool:
        """Return whether one of the selected positional operands of `entry` is a keyword, which no register matches."""
        index: i64
        for index in range(entry.operand_list.positional_count):
            if position_mask >> index & 1:
                encoder: OperandEncoder = entry.encoders[index]
                if encoder.takes_words and isinstance(encoder.operand, Keyword):
                    return not self.parser.operand_parser.match_table.get_register_key(encoder.operand.word)
        return False
