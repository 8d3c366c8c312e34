"""Parses, matches and emits one instruction statement."""

lazy import re

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import PAIR_MARK
from amdgpu_core.mc.match_table import MatchEntry
from amdgpu_core.mc.matcher import Matcher
from amdgpu_core.mc.operand_interner import MODIFIER_MASK, TAG_MASK, TAG_PENDING
from amdgpu_core.mc.parsed_operand import ParsedOperand
from amdgpu_core.objects.elf.model import SHF_EXECINSTR
from amdgpu_core.support.native import Borrowed, i64
from amdgpu_core.syntax.expression_tree import Expr
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import Lexer
from amdgpu_core.syntax.sources import SourceError
lazy from amdgpu_core.asm.operand_errors import diagnose_near_miss, reject_ambiguous_syntax
lazy from amdgpu_core.asm.unowned_bits import match_with_unowned_bits
lazy from amdgpu_core.mc.match_errors import diagnose_unknown_mnemonic

_DECIMAL_OPERAND = rb"(\w+\s*:)?([-|(\s]|neg|abs|lit)*[1-9]\d*[|)\s]*"


def assemble_instruction(parser: AsmParser, mnemonic: Identifier) -> None:
    first_entry: MatchEntry = parse_instruction(parser, mnemonic)
    entry: MatchEntry | None = parser.matcher.match_instruction(first_entry)
    if entry is None or parser.operand_parser.has_ambiguous_syntax:
        entry = _diagnose_match(parser, first_entry, entry)
    _emit_instruction(parser, entry)


def _diagnose_match(parser: AsmParser, first_entry: MatchEntry, matched_entry: MatchEntry | None) -> MatchEntry:
    """Return the matched form. Raise Rejected if there is none, or if ambiguous syntax is invalid for it."""
    if matched_entry is None:
        matched_entry = match_with_unowned_bits(parser, first_entry)
    if matched_entry is None:
        raise diagnose_near_miss(parser.operand_parser, parser.matcher, first_entry.list_entries())
    if parser.operand_parser.has_ambiguous_syntax:
        reject_ambiguous_syntax(parser.operand_parser, matched_entry)
    return matched_entry


def parse_instruction(parser: AsmParser, mnemonic: Identifier) -> MatchEntry:
    """Parse the operands of `mnemonic`, and return the first of its candidate match entries."""
    if (
        mnemonic.match_entry is None and mnemonic.pair_entries is None
    ) or mnemonic.match_table is not parser.operand_parser.match_table:
        _lookup_mnemonic(parser, mnemonic)
    first_entry: MatchEntry | None = mnemonic.match_entry
    parser.operand_parser.parse_operands()
    if parser.operand_parser.second_mnemonic is not None:
        return _get_pair_entry(parser, mnemonic, parser.operand_parser.second_mnemonic)
    if first_entry is None:
        raise _make_unknown_mnemonic_error(parser, mnemonic.text, mnemonic)
    return first_entry


def _lookup_mnemonic(parser: AsmParser, mnemonic: Identifier) -> None:
    parser.context.get_target()
    if mnemonic.match_table is not parser.operand_parser.match_table:
        parser.operand_parser.reset_identifier(mnemonic)
    mnemonic.match_entry = parser.operand_parser.match_table.get_first_entry(mnemonic.text)
    if mnemonic.match_entry is None:
        if not parser.context.instruction_set.can_start_pair(mnemonic.text.lower()):
            raise _make_unknown_mnemonic_error(parser, mnemonic.text, mnemonic)
        mnemonic.pair_entries = {}


def _get_pair_entry(parser: AsmParser, first: Identifier, second: Identifier) -> MatchEntry:
    """Return the first match entry of the dual-issue instruction `first :: second`."""
    if first.pair_entries is None:
        first.pair_entries = {}
    entry: MatchEntry | None = first.pair_entries.get(second.text)
    if entry is None:
        mnemonic_text = f"{first.text} {PAIR_MARK} {second.text}"
        entry = first.pair_entries[second.text] = parser.operand_parser.match_table.get_first_entry(mnemonic_text)
        if entry is None:
            raise _make_unknown_mnemonic_error(parser, mnemonic_text, first)
    return entry


def _make_unknown_mnemonic_error(parser: AsmParser, mnemonic_text: str, name: Identifier) -> Rejected:
    error = diagnose_unknown_mnemonic(parser.context.instruction_set, mnemonic_text)
    start: i64 = parser.lexer.statement_start
    return SourceError(error.message, start, start + name.length, error.hint, error.code)


def _emit_instruction(parser: AsmParser, entry: MatchEntry) -> None:
    matcher: Borrowed[Matcher] = parser.matcher
    offset: i64 = parser.streamer.emit_instruction(matcher)
    if not parser.streamer.section.has_instructions:
        _check_executable_section(parser)
    if matcher.has_new_register:
        parser.register_usage.count_operands(parser.streamer.section, offset)
    if matcher.has_pending or matcher.has_caution or parser.streamer.source_map is not None:
        _emit_fixups_and_warnings(parser, entry, offset)
    if parser.streamer.is_recording and parser.streamer.source_map is None:
        lexer: Borrowed[Lexer] = parser.lexer
        parser.streamer.record_location(parser.streamer.section, offset, lexer.frame, lexer.statement_start, True)


def _check_executable_section(parser: AsmParser) -> None:
    """Warn if the current section is not executable. Called for the first instruction of each section."""
    parser.streamer.section.has_instructions = True
    section = parser.streamer.section.section
    if not section.flags & SHF_EXECINSTR:
        message = f"this instruction is in {section.name}, which is not an executable section"
        hint = 'put .text before it, or give the section the flags "ax"'
        parser.diagnostics.report_warning(Rejected(message, hint, code="non-executable"))


def _emit_fixups_and_warnings(parser: AsmParser, entry: MatchEntry, offset: i64) -> None:
    """Add the fixups, warnings and record of the instruction at `offset`. Most instructions have none."""
    first_fixup: i64 = len(parser.streamer.fixups)
    needs_operands: bool = parser.matcher.has_pending or parser.matcher.has_caution
    index: i64
    for index in range(parser.operand_parser.operands.count if needs_operands else 0):
        parsed: Borrowed[ParsedOperand] = parser.operand_parser.operands.items[index]
        if parsed.lookup_key & TAG_MASK == TAG_PENDING:
            _add_fixup(parser, entry, parsed, offset)
        elif parsed.encoded.caution is not None and _should_warn(parser, parsed):
            code, message, hint, _ = parsed.encoded.caution
            parser.diagnostics.report_warning(SourceError(message, parsed.start, parsed.end, hint, code))
    if parser.streamer.source_map is not None:
        record: SourceMapEntry = parser.streamer.record_statement(parser.streamer.section, offset)
        record.form = entry.form
        if len(parser.streamer.fixups) > first_fixup:
            record.fixups = parser.streamer.fixups[first_fixup:]


def _should_warn(parser: AsmParser, parsed: ParsedOperand) -> bool:
    """Return whether the caution of `parsed` applies to its source text."""
    if not parsed.encoded.is_caution_decimal_only:
        return True
    if parser.lexer.chars[parsed.start] == ord("0"):  # A fast path: compilers write float literals in hex.
        return False
    return re.fullmatch(_DECIMAL_OPERAND, parser.lexer.frame.text[parsed.start : parsed.end]) is not None


def _add_fixup(parser: AsmParser, entry: MatchEntry, parsed: ParsedOperand, offset: i64) -> None:
    expr: Expr | None = parsed.expr
    if parsed.identifier is not None:
        parser.expression_parser.reference_symbol(parsed.identifier)
        expr = parser.expression_parser.expr
    assert expr is not None
    literal_size: i64 = parsed.encoded.literal_size
    fixup_offset: i64 = offset + parser.matcher.size if literal_size else offset
    source_range: SourceRange = SourceRange(parser.lexer.frame, parsed.start, parsed.end)
    fixup: Fixup = Fixup(parser.streamer.section, fixup_offset, literal_size, expr, source_range)
    fixup.encoder = entry.operand_list.encoders[parsed.operand_index]
    fixup.match_table = parser.operand_parser.match_table
    fixup.input_modifiers, fixup.modifier_key = parsed.key & MODIFIER_MASK, parsed.modifier_key
    fixup.instruction_start, fixup.instruction_end = offset, parser.streamer.section.size
    parser.streamer.fixups.append(fixup)
