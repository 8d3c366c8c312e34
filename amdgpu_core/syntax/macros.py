"""Macros and repeats: parsing their bodies and arguments, and substituting the arguments into the bodies."""

import struct
from typing import Final, final
lazy import re

from amdgpu_core.diagnostics import nearest
from amdgpu_core.support.native import (
    Buffer,
    Chars,
    Text,
    Words,
    as_words,
    copy_bytes,
    find_byte,
    has_bytes_at,
    i64,
    slice_bytes,
)
from amdgpu_core.syntax.expressions import ExpressionParser
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, InputFrame, Lexer
from amdgpu_core.syntax.sources import SourceError, decode_text

# The values of `Identifier.block_kind`. A closing directive has the kind of its opening directive plus 1.
BLOCK_MACRO: Final = 2
BLOCK_REPEAT: Final = 4
BLOCK_IF: Final = 6
BLOCK_ENDIF: Final = 7
BLOCK_ELSE: Final = 8

_BLOCK_KINDS = {
    **dict.fromkeys([".macro"], BLOCK_MACRO),
    **dict.fromkeys([".endm", ".endmacro"], BLOCK_MACRO + 1),
    **dict.fromkeys([".rept", ".rep", ".irp", ".irpc"], BLOCK_REPEAT),
    **dict.fromkeys([".endr"], BLOCK_REPEAT + 1),
    **dict.fromkeys([".if", ".ifne", ".ifeq", ".ifge", ".ifgt", ".ifle", ".iflt", ".ifb", ".ifnb"], BLOCK_IF),
    **dict.fromkeys([".ifc", ".ifnc", ".ifeqs", ".ifnes", ".ifdef", ".ifndef", ".ifnotdef"], BLOCK_IF),
    **dict.fromkeys([".endif"], BLOCK_ENDIF),
    **dict.fromkeys([".else", ".elseif"], BLOCK_ELSE),
}

_EMPTY_BUFFER = bytearray()
_MISSING_ARGUMENT = b"\n"
"""The default of a `:req` parameter. No argument contains a newline."""


def skip_to_block_end(lexer: Lexer, opening_kind: i64) -> bool:
    """Advance to the directive that closes or continues a block of `opening_kind`. Return False if there is none."""
    depth: i64 = 0
    while True:
        lexer.position += 1
        if lexer.position >= lexer.end:
            lexer.position = lexer.end - 1
            return False
        char: i64 = lexer.peek_char()
        if char == ord("#"):
            lexer.skip_line()
        elif char == ord("."):
            start: i64 = lexer.position
            directive: Identifier = lexer.read_identifier()
            if directive.block_kind < 0:
                directive.block_kind = _BLOCK_KINDS.get(directive.text.lower(), 0)
            kind: i64 = directive.block_kind
            if kind == opening_kind:
                depth += 1
            elif depth and kind == opening_kind + 1:
                depth -= 1
            elif not depth and (kind == opening_kind + 1 or kind == opening_kind + 2 == BLOCK_ELSE):
                lexer.position = start
                return True
        line_end: i64 = find_byte(lexer.chars, END_OF_STATEMENT, lexer.position, lexer.end)
        if find_byte(lexer.chars, ord("/"), lexer.position, line_end) < 0:
            lexer.position = line_end
        else:  # a block comment may extend the statement
            lexer.skip_statement()


def _find_parameter_end(lexer: Lexer, chars: Chars, offset: i64) -> i64:
    """Return the end of the parameter name at `offset` in `chars`. Unlike an identifier, it ends at a `?`."""
    while lexer.is_identifier_char(chars[offset]) and chars[offset] != ord("?"):
        offset += 1
    return offset


@final
class MacroBody:
    """The body of a macro or repeat. The first expansion splits it into literal text and parameter references."""

    frame: InputFrame
    start: i64
    end: i64
    parameters: list[bytes]
    fixed_text: bytes | None
    """The body without its references, and with the lexer's sentinel. None before the first expansion."""
    references: bytearray
    """Two words for each reference: its offset in `fixed_text`, and the index of its parameter or counter."""
    scratch: bytearray
    uses_counter: bool
    """Whether the body uses `\\@` or `\\+`. Their indices follow those of the parameters."""
    substitutes_bare_names: bool
    replaces_keyword: bool
    """Whether a parameter without a backslash occurs as the `name` of `name(...)` or `name:value`."""

    def __init__(self, lexer: Lexer, block_kind: i64, parameters: list[bytes]) -> None:
        """Consume the lines after the current statement, up to and including the closing directive."""
        self.frame = lexer.frame
        self.start = lexer.position + 1
        self.parameters = parameters
        self.fixed_text = None
        self.references = self.scratch = _EMPTY_BUFFER
        self.substitutes_bare_names = self.replaces_keyword = self.uses_counter = False
        if not skip_to_block_end(lexer, block_kind):
            end_directive = ".endm" if block_kind == BLOCK_MACRO else ".endr"
            directive_end: i64 = lexer.find_identifier_end(lexer.statement_start)
            raise SourceError(f"unterminated block: no {end_directive} follows", lexer.statement_start, directive_end)
        # Exclude the whitespace and block comments before the closing directive.
        self.end = max(lexer.get_token_end(), self.start)
        lexer.read_identifier()
        lexer.expect_end()

    def expand_text(
        self, lexer: Lexer, arguments: list[bytes], global_count: i64, local_count: i64, bare_names: bool
    ) -> bytes:
        """Return the body with `arguments` substituted, `global_count` for `\\@` and `local_count` for `\\+`.

        With `bare_names`, as under `.altmacro`, a parameter needs no backslash.
        """
        if self.fixed_text is None or self.substitutes_bare_names != bare_names:
            self.fixed_text, self.substitutes_bare_names = self._extract_references(lexer, bare_names), bare_names
        fixed_text: bytes = self.fixed_text
        references: Words = as_words(self.references)
        reference_count: i64 = len(self.references) >> 4
        values: list[bytes] = arguments
        if self.uses_counter:
            values = [*arguments, b"%d" % global_count, b"%d" % local_count]
        size: i64 = 0
        index: i64
        value: bytes
        for index in range(reference_count):
            value = values[references[2 * index + 1]]
            size += len(value)
        lexer.consume_expansion_bytes(size, 1)
        size += len(fixed_text)
        if size > len(self.scratch):
            self.scratch = bytearray(size + size // 2)
        buffer: Buffer = self.scratch
        fixed_chars: Chars = fixed_text
        fixed_start: i64 = 0
        inserted_size: i64 = 0
        for index in range(reference_count):
            fixed_end: i64 = references[2 * index]
            value = values[references[2 * index + 1]]
            copy_bytes(buffer, fixed_start + inserted_size, fixed_chars, fixed_start, fixed_end - fixed_start)
            copy_bytes(buffer, fixed_end + inserted_size, value, 0, len(value))
            fixed_start = fixed_end
            inserted_size += len(value)
        copy_bytes(buffer, fixed_start + inserted_size, fixed_chars, fixed_start, len(fixed_text) - fixed_start)
        return slice_bytes(buffer, 0, size)

    def depends_on_iteration(self) -> bool:
        """Return whether the body of a `.rept` needs substitution, so that it cannot be reread in place."""
        if find_byte(self.frame.chars, ord("\\"), self.start, self.end) < 0:
            return False
        text = self.frame.text
        return text.find(b"\\+", self.start, self.end) >= 0 or text.find(b"\\()", self.start, self.end) >= 0

    def _extract_references(self, lexer: Lexer, bare_names: bool) -> bytes:
        """Set `references`, and return the value for `fixed_text`."""
        chars: Chars = self.frame.chars
        names: list[bytes] = [*self.parameters, b"@", b"+"]
        references: list[int] = []
        fixed_text: bytearray = bytearray()
        copied_end: i64 = self.start
        end: i64 = self.start
        while end < self.end:
            start: i64 = end
            if chars[start] != ord("\\"):
                end = _find_parameter_end(lexer, chars, start) if bare_names else start
                if end == start:
                    end += 1
                    continue
            elif chars[start + 1] == ord("(") and chars[start + 2] == ord(")"):
                fixed_text += slice_bytes(chars, copied_end, start)
                copied_end = end = start + 3
                continue
            else:
                end = start + 2 if chars[start + 1] in b"@+" else _find_parameter_end(lexer, chars, start + 1)
            has_backslash: bool = chars[start] == ord("\\")
            name: bytes = slice_bytes(chars, start + has_backslash, end)
            if name in names:
                is_parameter: bool = name in self.parameters
                fixed_text += slice_bytes(chars, copied_end, start)
                references += [len(fixed_text), names.index(name)]
                copied_end = end + (bare_names and is_parameter and chars[end] == ord("&"))
                self.uses_counter |= not is_parameter
                self.replaces_keyword |= not has_backslash and chars[end] in b"(:"
        self.references = bytearray(struct.pack(f"{len(references)}q", *references))
        return bytes(fixed_text) + slice_bytes(chars, copied_end, self.end) + b"\n"

    def create_frame(self, text: Text, note_text: str) -> InputFrame:
        frame: InputFrame = InputFrame(text, self.frame.file, note_text)
        frame.definition_frame, frame.definition_offset = self.frame, self.start
        return frame


@final
class Macro:
    name: str
    note_text: str
    body: MacroBody
    defaults: list[bytes]
    required_indices: list[int]
    has_vararg: bool
    call_count: i64
    # The last call, if its expansion depends on nothing but its text. A loop usually repeats that text.
    last_call_text: bytes | None
    """From the first argument to the end of the statement, inclusive."""
    last_trailing_size: i64
    """The length of the whitespace and comments after the last argument."""
    last_inserted_size: i64
    last_expansion: bytes

    def __init__(self, name: str, lexer: Lexer) -> None:
        """Parse the parameters and the body. `lexer` is after the macro's name."""
        self.name = name
        self.note_text = f"in macro {name}"
        self.defaults, self.required_indices = [], []
        self.has_vararg = False
        self.call_count = 0
        self.last_call_text = None
        parameters: list[bytes] = []
        try:
            lexer.accept_char(ord(","))
            while lexer.peek_char() != END_OF_STATEMENT:
                self._parse_parameter(lexer, parameters)
                lexer.accept_char(ord(","))
        finally:  # skip the body even after an error in the parameters, or its lines would cause more errors
            lexer.skip_statement()
            self.body = MacroBody(lexer, BLOCK_MACRO, parameters)

    def _parse_parameter(self, lexer: Lexer, parameters: list[bytes]) -> None:
        start: i64 = lexer.position
        parameter: Identifier = lexer.expect_identifier("the name of a parameter")
        if self.has_vararg:
            raise SourceError(f"parameter {parameter.text} cannot follow a :vararg parameter", start, lexer.position)
        if parameter.raw_text in parameters:
            raise SourceError(f"macro {self.name} has two parameters named {parameter.text}", start, lexer.position)
        qualifier = ""
        if lexer.accept_char(ord(":")):
            qualifier = lexer.expect_identifier("req or vararg").text
            if qualifier not in ("req", "vararg"):
                raise SourceError(f"a parameter can be :req or :vararg, not :{qualifier}", start, lexer.position)
            self.has_vararg = qualifier == "vararg"
            self.required_indices += [len(parameters)] * (qualifier == "req")
        parameters.append(parameter.raw_text)
        default: bytes = parse_macro_argument(lexer) if lexer.accept_char(ord("=")) else b""
        self.defaults.append(_MISSING_ARGUMENT if qualifier == "req" else default)

    def cache_call(self, lexer: Lexer, start: i64, expansion: bytes) -> None:
        """Record the call whose arguments `lexer` has read from `start`, without `.altmacro`."""
        if not self.body.uses_counter:
            self.last_call_text, self.last_expansion = lexer.get_slice(start, lexer.position + 1), expansion
            self.last_trailing_size = lexer.position - max(lexer.get_token_end(), start)
            self.last_inserted_size = len(expansion) - len(self.body.fixed_text or b"")

    def accept_cached_call(self, lexer: Lexer) -> bool:
        """If the arguments at `lexer` are those of `cache_call`, consume them and return True."""
        text: bytes | None = self.last_call_text
        if text is None or lexer.position + len(text) > lexer.end:
            return False
        if not has_bytes_at(lexer.chars, lexer.position, text, len(text)):
            return False
        lexer.position += len(text) - 1
        if self.last_trailing_size:
            lexer.whitespace_start, lexer.whitespace_end = lexer.position - self.last_trailing_size, lexer.position
        lexer.consume_expansion_bytes(self.last_inserted_size, 1)
        return True

    def parse_arguments(self, expression_parser: ExpressionParser, is_altmacro: bool) -> list[bytes]:
        lexer: Lexer = expression_parser.lexer
        arguments: list[bytes] = self.defaults[:]
        parameter_count: i64 = len(arguments)
        argument_count: i64 = 0
        has_keyword_argument: bool = False
        while lexer.peek_char() != END_OF_STATEMENT:
            start: i64 = lexer.position
            index: i64 = self._parse_keyword_prefix(lexer)
            if index >= 0:
                has_keyword_argument = True
            elif has_keyword_argument:
                raise SourceError("a positional argument cannot follow a keyword argument", start, start + 1)
            else:
                index = argument_count
            if argument_count >= parameter_count:
                hint = "spaces separate arguments too; put an expression in parentheses"
                message = f"too many arguments: macro {self.name} takes {parameter_count}"
                raise SourceError(message, start, start + 1, hint, "macro")
            argument_count += 1
            is_vararg: bool = self.has_vararg and index == parameter_count - 1
            argument = parse_macro_value(expression_parser, is_altmacro, is_vararg)
            if argument or not is_value_omitted(lexer):
                arguments[index] = argument
            lexer.accept_char(ord(","))
        for index in self.required_indices:
            if arguments[index] is _MISSING_ARGUMENT:
                message = f"macro {self.name} needs a value for {decode_text(self.body.parameters[index])}"
                raise SourceError(message, lexer.statement_start, lexer.get_token_end(), "", "macro")
        return arguments

    def _parse_keyword_prefix(self, lexer: Lexer) -> i64:
        """Consume `name=` and return the index of that parameter. Return -1 for a positional argument."""
        start: i64 = lexer.position
        if not lexer.is_identifier_start(lexer.look_ahead(0)):
            return -1
        end: i64 = lexer.find_identifier_end(start)
        lexer.position = end
        if lexer.peek_char() != ord("=") or lexer.look_ahead(1) == ord("="):
            lexer.position = start
            return -1
        lexer.position += 1
        name = lexer.get_slice(start, end)
        if name not in self.body.parameters:
            hint = nearest(decode_text(name), map(decode_text, self.body.parameters))
            raise SourceError(f"macro {self.name} has no parameter {decode_text(name)}", start, end, hint, "macro")
        return self.body.parameters.index(name)


def parse_macro_value(expression_parser: ExpressionParser, is_altmacro: bool, is_vararg: bool) -> bytes:
    """Parse an argument, which under `.altmacro` may also be `%expression` or `<text>`."""
    lexer: Lexer = expression_parser.lexer
    if is_altmacro and lexer.accept_char(ord("%")):
        return b"%d" % expression_parser.parse_absolute()
    if is_altmacro and lexer.peek_char() == ord("<") and _find_angle_string_end(lexer) > 0:
        start: i64 = lexer.position
        lexer.position = _find_angle_string_end(lexer)
        return re.sub(rb"!(.)", rb"\1", lexer.get_slice(start + 1, lexer.position - 1))
    return lexer.read_rest_of_statement() if is_vararg else parse_macro_argument(lexer)


def is_value_omitted(lexer: Lexer) -> bool:
    """Return whether the empty value that `lexer` has just read was omitted, rather than written as `""` or `<>`."""
    return lexer.look_ahead(-1) not in b'">'


def _find_angle_string_end(lexer: Lexer) -> i64:
    chars: Chars = lexer.chars
    offset: i64 = lexer.position
    while chars[offset] != ord(">"):
        if chars[offset] == ord("!"):
            offset += 1
        if chars[offset] == END_OF_STATEMENT:
            return -1
        offset += 1
    return offset + 1


def parse_macro_argument(lexer: Lexer) -> bytes:
    """Parse an argument. Outside parentheses, it ends at a comma or at whitespace that is not next to an operator."""
    chars: Chars = lexer.chars
    argument: bytes = b""
    depth: i64 = 0
    char: i64 = lexer.peek_char()
    start: i64 = lexer.position
    offset: i64 = start
    while chars[offset] > ord(")") and chars[offset] not in b",;/":  # most arguments have no other characters
        offset += 1
    if chars[offset] == ord(",") or chars[offset] == END_OF_STATEMENT:
        lexer.position = offset
        return lexer.get_slice(start, offset)
    offset = start
    while char != END_OF_STATEMENT and (depth or char != ord(",")):
        if char == ord('"') and lexer.find_string_end(offset) > 0:
            argument += lexer.get_slice(start, offset)
            start, offset = offset, lexer.find_string_end(offset)
            argument += lexer.get_slice(start + 1, offset - 1)
            start = offset
        elif char == ord("'"):
            offset = lexer.skip_quoted(offset)
        else:
            depth += 1 if char == ord("(") else -1 if char == ord(")") and depth else 0
            offset += 1
        is_after_operator = _is_operator_char(char)
        char = chars[offset]
        if char <= ord(" ") or char == ord(";") or char == ord("/"):
            lexer.position = offset
            char = lexer.peek_char()
            if lexer.position != offset:
                if not (depth or is_after_operator or _is_operator_char(char)):
                    break
                whitespace = lexer.get_slice(offset, lexer.position) if depth else b""
                if whitespace and not whitespace.isspace():  # replace a comment
                    whitespace = b" "
                argument += lexer.get_slice(start, offset) + whitespace
                start = offset = lexer.position
    lexer.position = offset
    if depth:
        raise lexer.make_expected_error("')'")
    suffix: bytes = lexer.get_slice(start, offset)
    return argument + suffix if argument else suffix


def _is_operator_char(char: i64) -> bool:
    return char in b"+-~/*=|^&!<>"
