"""The lexer. It reads tokens directly from the bytes of a stack of inputs: files, macro expansions and repeats."""

import struct
from typing import Any, Final, final

from amdgpu_core.diagnostics import Location, Note, Rejected
from amdgpu_core.support import limits
from amdgpu_core.support.native import Chars, Text, as_chars, find_byte, i64, load_word, no_gc, slice_bytes, wrap_i64
from amdgpu_core.syntax.char_classes import CHAR_CLASSES, NON_HEX_IDENTIFIER_CHAR, NON_IDENTIFIER_CHAR
from amdgpu_core.syntax.escapes import unescape_string
from amdgpu_core.syntax.identifiers import Identifier, IdentifierTable, acquire_identifier_table
from amdgpu_core.syntax.line_index import LineIndex
from amdgpu_core.syntax.literals import parse_number, parse_unsigned_literal
from amdgpu_core.syntax.sources import SourceError, add_source_range, decode_text

END_OF_STATEMENT: Final = ord("\n")
"""The result of `Lexer.peek_char` at the end of a statement."""

GENERATED_FILE = "<generated>"
"""The file name of a frame with the text that a directive of a kernel block expands to."""
INSERTED_FILE = "<inserted>"
"""The file name of a frame with the lines that a transform inserts."""

INTEGER_TOKEN: Final = 0
FLOAT_TOKEN: Final = 1
INVALID_NUMBER_TOKEN: Final = 2

_MAX_SIMPLE_FLOAT_LENGTH: Final = 100
_MIN_EXPANSION_COST: Final = 16
_DOUBLE = struct.Struct("<d")


def _get_number_bits(number: int | float | None) -> i64:
    if isinstance(number, float):
        packed: bytes = _DOUBLE.pack(number)
        return wrap_i64(load_word(packed, 0))
    return number or 0


@final
@no_gc
class InputFrame:
    """An entry of the input stack: the range of `text` to read, and its origin for diagnostics."""

    text: Text
    chars: Chars
    start: i64
    end: i64
    resume_offset: i64
    repeat_count: i64
    """The number of iterations left after the current one."""
    pending_texts: list[bytes] | None
    """The texts of the remaining iterations, in reverse order, if they differ from `text`."""
    file: str
    """The file name for diagnostics."""
    definition_frame: InputFrame | None
    """For an expansion, the frame that contains the body at `definition_offset`."""
    definition_offset: i64
    parent: InputFrame | None
    call_offset: i64
    note_text: str
    """The message of this frame's expansion note, such as `in macro m`."""
    depth: i64
    include_depth: i64
    conditional_depth: i64
    line_index: Any
    notes: Any
    """The result of `get_expansion_notes`. This and `line_index` are None until a diagnostic needs them."""

    def __init__(self, text: Text, file: str, note_text: str) -> None:
        self.text, self.file, self.note_text = text, file, note_text
        self.chars, self.end = as_chars(text), len(text)
        self.start = self.resume_offset = self.repeat_count = self.definition_offset = self.call_offset = 0
        self.depth = self.include_depth = self.conditional_depth = 0
        self.pending_texts = self.definition_frame = self.parent = self.line_index = self.notes = None

    def get_line_index(self) -> LineIndex:
        if self.line_index is None:
            if self.definition_frame is None:
                self.line_index = LineIndex(self.text, 1, None)
            elif self.definition_frame.text is self.text:
                self.line_index = self.definition_frame.get_line_index()
            else:
                parent_index = self.definition_frame.get_line_index()
                first_line = parent_index.get_line_number(self.definition_offset)
                self.line_index = LineIndex(self.text, first_line, parent_index)
        line_index: LineIndex = self.line_index
        return line_index

    def get_location(self, start: i64, end: i64) -> Location:
        return self.get_line_index().get_location(self.file, start, end)

    def get_expansion_notes(self) -> tuple[Note, ...]:
        """Return a note for each enclosing macro call, repeat and include, innermost first."""
        if self.parent is None:
            return ()
        if self.notes is None:
            self.notes = (
                Note(self.parent.get_location(self.call_offset, self.call_offset), self.note_text),
                *self.parent.get_expansion_notes(),
            )
        notes: tuple[Note, ...] = self.notes
        return notes


@final
class Lexer:
    frame: InputFrame
    chars: Chars
    position: i64
    end: i64
    statement_start: i64
    whitespace_start: i64
    whitespace_end: i64
    """With `whitespace_start`, the last range of whitespace and comments that `peek_char` skipped."""
    identifiers: IdentifierTable
    char_classes: Chars
    number_kind: i64
    number_cache: dict[Identifier, Any]
    octal_start: i64
    """The position of the last octal integer that would have another value as a decimal, or -1."""
    expansion_bytes_left: i64
    max_depth: i64

    def __init__(self, text: Text, file: str) -> None:
        self.identifiers = acquire_identifier_table()
        char_classes: bytes = CHAR_CLASSES
        self.char_classes = char_classes
        self.expansion_bytes_left = limits.EXPANDED_BYTES
        self.max_depth = limits.EXPANSION_DEPTH
        self.statement_start = self.number_kind = 0
        self.number_cache = {}
        self.octal_start = -1
        self._enter_frame(InputFrame(text, file, ""), 0)

    # The input stack

    def _enter_frame(self, frame: InputFrame, position: i64) -> None:
        self.frame = frame
        self.chars = frame.chars
        self.position = self.statement_start = position
        self.end = frame.end
        self.whitespace_start = self.whitespace_end = -1

    def push_frame(self, frame: InputFrame) -> None:
        """Switch the input to `frame`. When it ends, resume at the current position."""
        parent = self.frame
        frame.parent, frame.call_offset = parent, self.statement_start
        frame.depth = parent.depth + 1
        frame.include_depth += parent.include_depth
        if frame.depth > self.max_depth:
            hint = "a macro that calls itself needs an .if that ends the recursion"
            raise limits.LimitExceededError(f"macros and repeats are nested more than {self.max_depth} deep", hint)
        self.consume_expansion_bytes(frame.end - frame.start, frame.repeat_count + 1)
        parent.resume_offset = self.position
        self._enter_frame(frame, frame.start)

    def consume_expansion_bytes(self, size: i64, count: i64) -> None:
        size = max(size, _MIN_EXPANSION_COST)
        if count < 0 or count > self.expansion_bytes_left or size * count > self.expansion_bytes_left:
            raise limits.LimitExceededError(
                f"macros, repeats and includes expand to more than {limits.EXPANDED_BYTES >> 20} MiB"
            )
        self.expansion_bytes_left -= size * count

    def advance_frame(self) -> bool:
        """At the end of a frame, start its next iteration or resume its parent. Return False at the end of input."""
        frame = self.frame
        if frame.repeat_count:
            frame.repeat_count -= 1
            self.position = frame.start
        elif frame.pending_texts:
            next_frame: InputFrame = InputFrame(frame.pending_texts.pop(), frame.file, frame.note_text)
            next_frame.pending_texts = frame.pending_texts
            next_frame.definition_frame, next_frame.definition_offset = frame.definition_frame, frame.definition_offset
            next_frame.parent, next_frame.call_offset = frame.parent, frame.call_offset
            next_frame.depth, next_frame.include_depth = frame.depth, frame.include_depth
            next_frame.conditional_depth = frame.conditional_depth
            self._enter_frame(next_frame, 0)
        elif frame.parent is None:
            return False
        else:
            self.pop_frame()
        return True

    def pop_frame(self) -> None:
        parent: InputFrame | None = self.frame.parent
        if parent is not None:
            self._enter_frame(parent, parent.resume_offset)

    # Punctuation

    def peek_char(self) -> i64:
        """Skip whitespace and comments, and return the next character without consuming it."""
        char: i64 = self.chars[self.position]
        if char > ord(" ") and char != ord(";") and char != ord("/"):
            return char
        if char == ord(" ") or char == ord("\t"):
            char = self.chars[self.position + 1]
            if char > ord(" ") and char != ord(";") and char != ord("/"):
                self.whitespace_start = self.position
                self.whitespace_end = self.position = self.position + 1
                return char
        elif char == END_OF_STATEMENT:
            return END_OF_STATEMENT
        return self._skip_whitespace()

    def _skip_whitespace(self) -> i64:
        chars: Chars = self.chars
        offset: i64 = self.position
        while True:
            while chars[offset] == ord(" "):
                offset += 1
            char: i64 = chars[offset]
            if char == ord("\t") or char == ord("\f"):
                offset += 1
            elif char == ord(";") or (char == ord("/") and chars[offset + 1] == ord("/")):
                offset = find_byte(chars, END_OF_STATEMENT, offset, self.end)
            elif char == ord("/") and chars[offset + 1] == ord("*"):
                offset = self._skip_block_comment(offset)
            else:
                break
        if offset != self.position:
            self.whitespace_start, self.whitespace_end = self.position, offset
            self.position = offset
        return char

    def _skip_block_comment(self, start: i64) -> i64:
        offset: i64 = start + 2
        while True:
            offset = find_byte(self.chars, ord("*"), offset, self.end) + 1
            if offset == 0:
                self.position = self.end - 1
                raise SourceError("unterminated block comment", start, start + 2, "end it with */")
            if self.chars[offset] == ord("/"):
                return offset + 1

    def get_slice(self, start: i64, end: i64) -> bytes:
        return slice_bytes(self.chars, start, end)

    def look_ahead(self, distance: i64) -> i64:
        """Return the character at `position + distance`. There is no bounds check, so no newline may precede it."""
        return self.chars[self.position + distance]

    def get_token_end(self) -> i64:
        """Return the end offset of the last consumed token."""
        return self.whitespace_start if self.position == self.whitespace_end else self.position

    def accept_char(self, char: i64) -> bool:
        if self.peek_char() != char:
            return False
        self.position += 1
        return True

    def expect_char(self, char: i64) -> None:
        if not self.accept_char(char):
            raise self.make_expected_error(f"'{chr(char)}'")

    def expect_end(self) -> None:
        if self.peek_char() != END_OF_STATEMENT:
            raise self.make_expected_error("the end of the line")

    def make_expected_error(self, expected: str) -> Rejected:
        char: i64 = self.peek_char()
        end: i64 = max(self.find_identifier_end(self.position), self.position + 1)
        actual = (
            "the line ends"
            if char == END_OF_STATEMENT
            else f"found '{decode_text(self.frame.text[self.position : end])}'"
        )
        if char >= 0x7F or (char < ord(" ") and char != END_OF_STATEMENT):
            character = decode_text(self.frame.text[self.position : self.position + 4])[0]
            actual = f"found the character U+{ord(character):04X}, which only comments and strings may contain"
        hint = "a comment after a statement starts with ; or //" if char == ord("#") else ""
        return SourceError(f"expected {expected}, but {actual}", self.position, end, hint)

    # Identifiers

    def is_identifier_start(self, char: i64) -> bool:
        return 10 <= self.char_classes[char] <= NON_HEX_IDENTIFIER_CHAR

    def is_identifier_char(self, char: i64) -> bool:
        return self.char_classes[char] != NON_IDENTIFIER_CHAR

    def find_identifier_end(self, offset: i64) -> i64:
        while self.char_classes[self.chars[offset]] != NON_IDENTIFIER_CHAR:
            offset += 1
        return offset

    def read_identifier(self) -> Identifier:
        """Consume and intern the identifier at `position`."""
        start: i64 = self.position
        self.position = self.find_identifier_end(start)
        return self.identifiers.intern_slice(self.chars, start, self.position - start)

    def expect_identifier(self, expected: str) -> Identifier:
        """Consume a plain or quoted identifier. `expected` describes it in the error message."""
        char: i64 = self.peek_char()
        if char == ord('"'):
            start: i64 = self.position
            raw_text = self.expect_string()
            if not raw_text or b"\0" in raw_text:
                raise SourceError("a quoted name cannot be empty or contain a NUL byte", start, self.position)
            return self.identifiers.intern_bytes(raw_text)
        if not self.is_identifier_start(char):
            raise self.make_expected_error(expected)
        return self.read_identifier()

    # Numbers and strings

    def is_number_start(self, char: i64) -> bool:
        return self.char_classes[char] < 10 or (
            char == ord(".") and self.char_classes[self.chars[self.position + 1]] < 10
        )

    def read_number(self) -> i64:
        """Consume the number at `position` and set `number_kind`. For a float, return the bits of the double."""
        chars: Chars = self.chars
        char_classes: Chars = self.char_classes
        offset: i64 = self.position
        base: i64 = 10
        if chars[offset] == ord("0") and char_classes[chars[offset + 1]] != NON_IDENTIFIER_CHAR:
            if chars[offset + 1] != ord("x"):
                return self._read_number_slow()
            base = 16
            offset += 2
        digits_start: i64 = offset
        value: i64 = 0
        max_digit_count: i64 = 16 if base == 16 else 18
        while char_classes[chars[offset]] < base and offset - digits_start < max_digit_count:
            value = value * base + char_classes[chars[offset]]
            offset += 1
        if char_classes[chars[offset]] != NON_IDENTIFIER_CHAR or offset == digits_start:
            return self._read_number_slow()
        self.position = offset
        self.number_kind = INTEGER_TOKEN
        return wrap_i64(value)

    def _read_number_slow(self) -> i64:
        start: i64 = self.position
        integer_end: i64 = self._find_digits_end(start)
        end: i64 = self._find_digits_end(integer_end + 1) if self.chars[integer_end] == ord(".") else integer_end
        if integer_end < end < start + _MAX_SIMPLE_FLOAT_LENGTH and not self.is_identifier_char(self.chars[end]):
            self.position, self.number_kind = end, FLOAT_TOKEN
            return _get_number_bits(float(self.get_slice(start, end)))
        token: Identifier = self.read_identifier()
        # The cache key ends before the sign of an exponent, so bypass the cache if a sign follows.
        cache_entry = None if self.chars[self.position] in b"+-" else self.number_cache.get(token)
        if cache_entry is None:
            try:
                number, end = parse_number(self.frame.text, start)
            except Rejected as error:
                raise add_source_range(error, start, self.position) from None
            kind = INVALID_NUMBER_TOKEN if number is None else INTEGER_TOKEN if isinstance(number, int) else FLOAT_TOKEN
            cache_entry = (kind, end - start, _get_number_bits(number))
            if end - start <= token.length:
                self.number_cache[token] = cache_entry
        self.number_kind, self.position = cache_entry[0], start + cache_entry[1]
        bits: i64 = cache_entry[2]
        if (
            self.chars[start] == ord("0")
            and integer_end > start + 1
            and self.number_kind == INTEGER_TOKEN
            and bits >= 8
        ):
            self.octal_start = start
        return bits

    def expect_unsigned(self, bit_count: i64) -> int:
        """Consume an integer literal of up to `bit_count` bits, which may be more than 64."""
        if not self.is_number_start(self.peek_char()):
            raise self.make_expected_error(f"an unsigned integer of up to {bit_count} bits")
        start: i64 = self.position
        self.position = self.find_identifier_end(start)
        try:
            return parse_unsigned_literal(self.get_slice(start, self.position), bit_count)
        except Rejected as error:
            raise add_source_range(error, start, self.position) from None

    def _find_digits_end(self, offset: i64) -> i64:
        while self.char_classes[self.chars[offset]] < 10:
            offset += 1
        return offset

    def find_string_end(self, start: i64) -> i64:
        """Return the offset after the quote that matches the one at `start`, or -1 if the line ends first."""
        chars: Chars = self.chars
        offset: i64 = start + 1
        while chars[offset] != chars[start]:
            if chars[offset] == ord("\\"):
                offset += 1
            if chars[offset] == END_OF_STATEMENT:
                return -1
            offset += 1
        return offset + 1

    def skip_quoted(self, offset: i64) -> i64:
        """Return the end of the string or character literal at `offset`, or `offset + 1` if none starts there."""
        chars: Chars = self.chars
        if chars[offset] == ord('"'):
            return max(self.find_string_end(offset), offset + 1)
        if chars[offset] == ord("'") and chars[offset + 1] != END_OF_STATEMENT:
            last: i64 = offset + 2 if chars[offset + 1] == ord("\\") else offset + 1
            if chars[last] != END_OF_STATEMENT and chars[last + 1] == ord("'"):
                return last + 2
        return offset + 1

    def expect_raw_string(self) -> bytes:
        """Like `expect_string`, but return the escapes undecoded."""
        if self.peek_char() != ord('"'):
            raise self.make_expected_error("a string in double quotes")
        return self._read_raw_quoted()

    def expect_string(self) -> bytes:
        self.peek_char()
        start: i64 = self.position
        return self._decode_escapes(self.expect_raw_string(), start)

    def read_character(self) -> bytes:
        """Consume the character literal at `position`."""
        start: i64 = self.position
        if self.chars[start + 1] == ord("'") and self.chars[start + 2] == ord("'"):
            self.position += 3
            return b"'"
        return self._decode_escapes(self._read_raw_quoted(), start)

    def _read_raw_quoted(self) -> bytes:
        start: i64 = self.position
        end: i64 = self.find_string_end(start)
        if end < 0:
            raise SourceError("unterminated string or character literal", start, start + 1)
        self.position = end
        return self.get_slice(start + 1, end - 1)

    def _decode_escapes(self, raw_text: bytes, start: i64) -> bytes:
        try:
            return unescape_string(raw_text)
        except Rejected as error:
            raise add_source_range(error, start, self.position) from None

    # Statements and lines

    def skip_statement(self) -> None:
        """Advance to the end of the statement, which is on a later line if a block comment spans lines."""
        chars: Chars = self.chars
        while self.peek_char() != END_OF_STATEMENT:
            offset: i64 = self.skip_quoted(self.position)
            # Both quotes and all whitespace characters are at most `'`.
            while chars[offset] > ord("'") and chars[offset] != ord(";") and chars[offset] != ord("/"):
                offset += 1
            self.position = offset

    def skip_line(self) -> None:
        self.position = find_byte(self.chars, END_OF_STATEMENT, self.position, self.end)

    def read_rest_of_statement(self) -> bytes:
        """Consume the rest of the statement, and return its text without a trailing comment."""
        self.peek_char()
        start: i64 = self.position
        self.skip_statement()
        return self.get_slice(start, max(start, self.get_token_end()))
