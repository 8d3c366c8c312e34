"""Parsers for the bodies of block directives, whose lines are not assembly statements."""

from typing import final
lazy import re

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support.native import i64
from amdgpu_core.syntax.expression_tree import Expr
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, InputFrame, Lexer
from amdgpu_core.syntax.sources import SourceError, decode_text, encode_text


def make_unclosed_block_error(lexer: Lexer, start: i64, end_directive: str) -> Rejected:
    lexer.position = lexer.end - 1
    return SourceError(f"unterminated block: no {end_directive} follows", start, lexer.find_identifier_end(start))


def advance_to_next_statement(lexer: Lexer) -> bool:
    """From the end of a statement, skip blank lines and comments. Return False if the frame ends first."""
    while lexer.position + 1 < lexer.end:
        lexer.position += 1
        char: i64 = lexer.peek_char()
        if char != END_OF_STATEMENT and char != ord("#"):
            lexer.statement_start = lexer.position
            return True
        lexer.skip_line()
    return False


@final
class SettingsBlock:
    """A block with one `name expression` pair per line. A nonzero `separator` is a character required between them."""

    frame: InputFrame
    header_range: SourceRange
    values: dict[str, int]
    unresolved: dict[str, Expr]
    end: i64
    is_valid: bool
    """Whether every line was parsed and evaluated without an error."""

    def __init__(self, parser: AsmParser, end_directive: str, separator: i64 = 0) -> None:
        lexer: Lexer = parser.lexer
        self.frame, self.header_range = lexer.frame, parser.diagnostics.get_statement_range()
        self.values, self.unresolved = {}, {}
        self.end = lexer.end
        self.is_valid = True
        lexer.expect_end()
        while True:
            try:
                if self._parse_lines(parser, end_directive, separator):
                    return
                break
            except Rejected as error:
                parser.recover_from_error(error)
                self.is_valid = False
        raise make_unclosed_block_error(lexer, self.header_range.start, end_directive)

    def _parse_lines(self, parser: AsmParser, end_directive: str, separator: i64) -> bool:
        """Parse settings up to `end_directive`. Return False if the frame ends first."""
        lexer: Lexer = parser.lexer
        expected = f"a setting or {end_directive}"
        while advance_to_next_statement(lexer):
            setting: Identifier = lexer.expect_identifier(expected)
            if setting.length == len(end_directive) and setting.text == end_directive:
                self.end = lexer.statement_start
                return True
            if setting.text in self.values:
                raise Rejected(f"{setting.text} is set twice in this block", "remove one of the two settings")
            if separator:
                lexer.expect_char(separator)
            self.values[setting.text] = parser.expression_parser.parse_expression()
            if parser.expression_parser.expr is not None:
                self.unresolved[setting.text] = parser.expression_parser.expr
            lexer.expect_end()
        return False

    def get_setting_range(self, name: str) -> SourceRange:
        """Return the source range of the setting `name`, or `header_range` if the block does not set it."""
        pattern = rb"(?m)(?:^|\*/)[ \t]*(%s)(?![\w.$]).*" % re.escape(encode_text(name))
        match = name in self.values and re.compile(pattern).search(self.frame.text, self.header_range.end, self.end)
        return SourceRange(self.frame, match.start(1), match.end()) if match else self.header_range

    def resolve_values(self, parser: AsmParser) -> bool:
        """Evaluate the settings that have forward references, report any errors, and return `is_valid`."""
        for name, expr in self.unresolved.items():
            try:
                self.values[name] = parser.expression_parser.evaluate_absolute(expr)
            except Rejected as error:
                parser.diagnostics.report_error(error, self.get_setting_range(name))
                self.is_valid = False
        return self.is_valid


@final
class TextBlock:
    """A block of text in another language, such as YAML. Assembly comments are stripped unless `is_verbatim`."""

    frame: InputFrame
    start: i64
    text: str
    _line_starts: list[int]
    """The cached offsets of the lines up to the highest one requested. Thousands of kernels may each have a warning."""

    def __init__(self, parser: AsmParser, end_directive: str, is_verbatim: bool = False) -> None:
        lexer: Lexer = parser.lexer
        lexer.expect_end()
        self.frame, self.start = lexer.frame, lexer.position + 1
        self._line_starts = [self.start]
        end: i64 = lexer.frame.text.find(end_directive.encode(), self.start, lexer.end)
        if end < 0:
            raise make_unclosed_block_error(lexer, lexer.statement_start, end_directive)
        last_line_start: i64 = lexer.frame.text.rfind(b"\n", 0, end) + 1
        body = lexer.get_slice(self.start, last_line_start)
        if (not is_verbatim and (b";" in body or b"/" in body)) or lexer.get_slice(last_line_start, end).strip(b" \t"):
            body = self._strip_comments(lexer, end_directive)
        else:
            lexer.position = end + len(end_directive)
        self.text = decode_text(body)

    def _strip_comments(self, lexer: Lexer, end_directive: str) -> bytes:
        lines: list[bytes] = []
        while lexer.position + 1 < lexer.end:
            lexer.position += 1
            start: i64 = lexer.position
            char: i64 = lexer.peek_char()
            if lexer.is_identifier_start(char) and lexer.read_identifier().text == end_directive:
                return b"".join(lines)
            if char == ord("#"):
                lexer.skip_line()
            else:
                lexer.skip_statement()
            line = b"" if char == END_OF_STATEMENT else lexer.get_slice(start, lexer.get_token_end())
            lines += [line, b"\n" * (lexer.get_slice(start + len(line), lexer.position).count(b"\n") + 1)]
        raise make_unclosed_block_error(lexer, lexer.statement_start, end_directive)

    def get_source_range(self, line: i64, column: i64, length: i64) -> SourceRange:
        """Convert a zero-based `line` and `column` of `text` to a source range."""
        source = self.frame.text
        line_starts = self._line_starts
        while len(line_starts) <= line:
            line_starts.append(source.find(b"\n", line_starts[-1], len(source) - 1) + 1 or line_starts[-1])
        start: i64 = line_starts[line]
        start += len(encode_text(decode_text(source[start : source.find(b"\n", start)])[:column]))
        return SourceRange(self.frame, start, start + length)
