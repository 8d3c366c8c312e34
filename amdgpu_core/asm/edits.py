"""Applies `AssemblerOptions.edits`: the lines that a transform has put before a statement, or that replace it."""

from amdgpu_core.asm.instructions import assemble_instruction
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support.limits import LimitExceededError
from amdgpu_core.support.native import i64
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import INSERTED_FILE, InputFrame, Lexer
from amdgpu_core.syntax.sources import decode_text


def apply_due_edit(parser: AsmParser) -> bool:
    """Call this before a statement that emits bytes. Return True if an edit has replaced and consumed the statement."""
    source_map: list[SourceMapEntry] | None = parser.streamer.source_map
    assert source_map is not None
    if len(source_map) < parser.pending_edits[-1][0]:
        return False
    _, text, is_replacement = parser.pending_edits.pop()
    parser.has_pending_edits = len(parser.pending_edits) > 0
    lexer: Lexer = parser.lexer
    frame: InputFrame = lexer.frame
    start: i64 = lexer.statement_start
    end: i64 = lexer.get_token_end()
    whitespace_end: i64 = lexer.whitespace_end
    whitespace_start: i64 = lexer.whitespace_start
    first_index: i64 = len(source_map)
    lexer.push_frame(InputFrame(text, INSERTED_FILE, "inserted before this statement"))
    try:
        while lexer.position < len(text):
            _assemble_line(parser)
    except Rejected as error:  # Its offsets refer to `text`, so report it at the user's statement instead.
        raise _make_insertion_error(error, text, lexer.statement_start, is_replacement) from None
    finally:
        lexer.pop_frame()
        lexer.statement_start, lexer.whitespace_start, lexer.whitespace_end = start, whitespace_start, whitespace_end
    index: i64
    for index in range(first_index, len(source_map)):
        entry: SourceMapEntry = source_map[index]
        entry.is_inserted = True
        if entry.label is None:  # Findings and line information refer to the user's statement.
            entry.frame, entry.start, entry.end = frame, start, end
    if is_replacement:
        lexer.skip_statement()
    return bool(is_replacement)


def _make_insertion_error(error: Rejected, text: bytes, line_start: i64, is_replacement: bool) -> Rejected:
    if isinstance(error, LimitExceededError):
        return error
    line = decode_text(text[line_start : text.find(b"\n", line_start)])
    hint = "a long branch needs four adjacent scalar registers that its kernel does not use"
    message = f"cannot insert `{line}`: {error.message}"
    return Rejected(message, hint if is_replacement and error.code == "unsupported" else "", code=error.code)


def _assemble_line(parser: AsmParser) -> None:
    """The line is a label or an instruction, even if the source has a macro with the name of its mnemonic."""
    lexer: Lexer = parser.lexer
    lexer.statement_start = lexer.position
    name: Identifier = lexer.read_identifier()
    if lexer.accept_char(ord(":")):
        parser.streamer.record_definition(parser.define_label(name))
    else:
        assemble_instruction(parser, name)
    lexer.position += 1
