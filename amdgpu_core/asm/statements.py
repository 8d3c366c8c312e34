"""The statement loop: parses labels, assignments, macro calls, directives and instructions."""

from amdgpu_core.asm.directives import find_directive, make_unknown_directive_error
from amdgpu_core.asm.directives.control import instantiate_macro, report_open_conditionals
from amdgpu_core.asm.directives.data import INTEGER_SIZES, parse_integers
from amdgpu_core.asm.directives.symbols import parse_assignment
from amdgpu_core.asm.edits import apply_due_edit
from amdgpu_core.asm.instructions import assemble_instruction
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support.native import Borrowed, i64
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, INTEGER_TOKEN, InputFrame, Lexer
from amdgpu_core.syntax.sources import SourceError, decode_text

_PREPROCESSOR_REPLACEMENTS = {
    b"#if": ".if",
    b"#ifdef": ".ifdef",
    b"#ifndef": ".ifndef",
    b"#define": ".set or .macro",
    b"#include": ".include",
    b"#error": ".error",
}


def parse_statements(parser: AsmParser) -> None:
    """Parse the whole source. After an error, report it and resume at the next statement."""
    lexer: Lexer = parser.lexer
    is_recovering = False
    while not (parser.is_ended or parser.diagnostics.is_aborted):
        try:
            if is_recovering:
                lexer.skip_statement()
            _parse_until_error(parser)
        except Rejected as error:
            parser.diagnostics.report_error(error)
            parser.expression_parser.depth = 0
            parser.operand_parser.is_in_operand = False
            is_recovering = True


def _parse_until_error(parser: AsmParser) -> None:
    lexer: Lexer = parser.lexer
    while True:
        if lexer.position >= lexer.end:
            if not lexer.advance_frame():
                report_open_conditionals(parser)
                parser.is_ended = True
                return
            continue
        char: i64 = lexer.peek_char()
        if char == END_OF_STATEMENT:
            lexer.position += 1
            continue
        lexer.statement_start = lexer.position
        if lexer.is_identifier_start(char):
            _parse_identifier_statement(parser, lexer.read_identifier())
        elif char == ord("#"):
            _skip_hash_comment(parser)
        elif char == ord('"'):
            _parse_identifier_statement(parser, lexer.expect_identifier("a label"))
        else:
            _parse_numeric_label(parser, char)
        if parser.is_ended or parser.diagnostics.is_aborted:
            return
        if lexer.position < lexer.end and lexer.look_ahead(0) == END_OF_STATEMENT:  # Saves an iteration per line.
            lexer.position += 1


def _skip_hash_comment(parser: AsmParser) -> None:
    """Warn if the comment is a C preprocessor directive, since both branches of an `#if` are assembled."""
    lexer: Lexer = parser.lexer
    start: i64 = lexer.position
    end: i64 = lexer.find_identifier_end(start + 1)
    lexer.skip_line()
    if end > start + 1 and (replacement := _PREPROCESSOR_REPLACEMENTS.get(lexer.get_slice(start, end))):
        message = f"{decode_text(lexer.get_slice(start, end))} starts a comment here, and has no effect"
        hint = f"the C preprocessor runs only on .S files; rename the file, or use {replacement}"
        parser.diagnostics.report_warning(SourceError(message, start, end, hint, "preprocessor"))


def _parse_identifier_statement(parser: AsmParser, name: Identifier) -> None:
    lexer: Borrowed[Lexer] = parser.lexer
    char: i64 = lexer.peek_char()
    if char == ord(":"):
        lexer.position += 1
        parser.streamer.record_definition(parser.define_label(name))
    elif char == ord("=") and lexer.look_ahead(1) != ord("="):
        lexer.position += 1
        parse_assignment(parser, name)
        lexer.expect_end()
        parser.streamer.record_definition(None)
    elif name.macro is not None:
        instantiate_macro(parser, name.macro)
    elif name.first_char != ord("."):
        if not (parser.has_pending_edits and apply_due_edit(parser)):
            assemble_instruction(parser, name)
    else:
        _parse_directive(parser, name)


def _parse_directive(parser: AsmParser, name: Identifier) -> None:
    if name.directive_handler is None:
        _lookup_directive(parser, name)
    if name.is_control_directive:
        name.directive_handler(parser)
    elif not parser.streamer.is_recording:
        if name.integer_size:  # A table has thousands of these, and a direct call is much faster.
            parse_integers(name.integer_size, parser)
        else:
            name.directive_handler(parser)
        parser.lexer.expect_end()
    elif not (parser.has_pending_edits and apply_due_edit(parser)):
        _parse_and_record_directive(parser, name)


def _lookup_directive(parser: AsmParser, name: Identifier) -> None:
    directive = find_directive(name.text.lower())
    if directive is None:
        raise make_unknown_directive_error(parser, name)
    name.directive_handler, name.is_control_directive = directive
    name.integer_size = INTEGER_SIZES.get(name.text.lower(), 0)


def _parse_and_record_directive(parser: AsmParser, name: Identifier) -> None:
    """Save the source position and the section first, because the handler may change both."""
    frame: InputFrame = parser.lexer.frame
    start: i64 = parser.lexer.statement_start
    section: SectionBuffer = parser.streamer.section
    offset: i64 = section.size
    subsection: i64 = parser.streamer.subsection
    name.directive_handler(parser)
    parser.lexer.expect_end()
    if parser.streamer.subsection != subsection or (subsection and parser.streamer.section is not section):
        offset = section.size  # The directive has swapped the section's contents, and emitted nothing.
    if parser.streamer.source_map is None:
        parser.streamer.record_location(section, offset, frame, start, False)
    else:
        entry: SourceMapEntry = parser.streamer.record_statement(section, offset)
        entry.frame, entry.start = frame, start


def _parse_numeric_label(parser: AsmParser, char: i64) -> None:
    lexer: Lexer = parser.lexer
    label_number: i64 = lexer.read_number() if lexer.is_number_start(char) else -1
    if label_number < 0 or lexer.number_kind != INTEGER_TOKEN or not lexer.accept_char(ord(":")):
        lexer.position = lexer.statement_start
        raise lexer.make_expected_error("an instruction, a directive or a label")
    definition_counts = parser.expression_parser.numeric_label_counts
    definition_counts[label_number] = definition_counts.get(label_number, 0) + 1
    name: Identifier = parser.expression_parser.get_numeric_label(label_number, definition_counts[label_number])
    parser.streamer.record_definition(parser.define_label(name))
