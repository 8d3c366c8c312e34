"""Searches disassembled text, whose every line ends with a newline, without creating an object for each line."""

from collections.abc import Iterable
from typing import Final, final

from amdgpu_core.support.native import Buffer, Chars, find_byte, i64, slice_bytes

_NEWLINE: Final = 10


def remove_lines(text: bytes, prefixes: tuple[bytes, ...]) -> bytes:
    """Remove the lines that start with one of `prefixes`, none of which can start an instruction's line."""
    chunks: list[bytes] = []
    chunk_start: i64 = 0
    start: i64 = _skip_instructions(text, 0)
    while start < len(text):
        end: i64 = _find_next_line(text, start)
        if text.startswith(prefixes, start):
            chunks.append(slice_bytes(text, chunk_start, start))
            chunk_start = end
        start = _skip_instructions(text, end)
    chunks.append(text[chunk_start:])
    return b"".join(chunks)


def select_unindented_lines(text: bytes, prefix: bytes) -> bytes:
    """Return the lines that do not start with a tab, and those that start with `prefix`, which is a directive."""
    lines: list[bytes] = []
    chars: Chars = text
    start: i64 = _skip_instructions(text, 0)
    while start < len(text):
        end: i64 = _find_next_line(text, start)
        if chars[start] != ord("\t") or text.startswith(prefix, start):
            lines.append(slice_bytes(text, start, end))
        start = _skip_instructions(text, end)
    return b"".join(lines)


def _skip_instructions(text: bytes, start: i64) -> i64:
    """Return the start of the first line from `start` on that does not start with a tab and a letter."""
    chars: Chars = text
    while start + 1 < len(text) and chars[start] == ord("\t") and _is_letter(chars[start + 1]):
        start = _find_next_line(text, start)
    return start


def _find_next_line(text: bytes, offset: i64) -> i64:
    newline: i64 = find_byte(text, _NEWLINE, offset, len(text))
    return len(text) if newline < 0 else newline + 1


def _is_letter(char: i64) -> bool:
    return ord("a") <= char | 0x20 <= ord("z") or char == ord("_")


@final
class NameOccurrences:
    """A text, with the names that a NameFinder has found in it."""

    text: bytes
    names: list[bytes]
    offsets: list[int]

    def __init__(self, text: bytes) -> None:
        self.text, self.names, self.offsets = text, [], []

    def replace_names(self, replacements: list[bytes]) -> bytes:
        """Return the text with one of `replacements` instead of each of `names`."""
        if replacements == self.names:
            return self.text
        chunks: list[bytes] = []
        start: i64 = 0
        index: i64
        for index in range(len(self.names)):
            offset: i64 = self.offsets[index]
            chunks.append(slice_bytes(self.text, start, offset))
            chunks.append(replacements[index])
            start = offset + len(self.names[index])
        chunks.append(self.text[start:])
        return b"".join(chunks)

    def list_unindented_indices(self) -> list[int]:
        """Return the indices of the names whose line does not start with a tab."""
        indices: list[int] = []
        chars: Chars = self.text
        index: i64
        for index in range(len(self.offsets)):
            if chars[_find_line_start(chars, self.offsets[index])] != ord("\t"):
                indices.append(index)
        return indices


@final
class NameFinder:
    """Finds the members of a set among the tokens of a text, which are quoted strings and plain symbol names."""

    _names: set[bytes]
    _storage: bytearray
    _is_prefix: Buffer
    """For each pair of characters, whether one of `_names` can start there. Few lines have such a pair."""

    def __init__(self, names: Iterable[bytes]) -> None:
        self._names = set(names)
        self._is_prefix = self._storage = bytearray(1 << 16)
        for prefix in {name[:2] for name in self._names}:
            for second in prefix[1:] or range(256):
                self._is_prefix[prefix[0] | second << 8] = 1

    def find_names(self, text: bytes) -> NameOccurrences:
        occurrences: NameOccurrences = NameOccurrences(text)
        chars: Chars = text
        is_prefix: Buffer = self._is_prefix
        end: i64 = len(text) - 1
        offset: i64 = 0
        while offset < end:
            if is_prefix[chars[offset] | chars[offset + 1] << 8] and not _continues_name(chars, offset):
                offset = self._search_line(occurrences, _find_line_start(chars, offset))
            offset += 1
        return occurrences

    def _search_line(self, occurrences: NameOccurrences, start: i64) -> i64:
        """Add the names in the line at `start`, and return the offset of its newline."""
        chars: Chars = occurrences.text
        line_end: i64 = _find_next_line(occurrences.text, start) - 1
        while start < line_end:
            end: i64 = _skip_token(chars, start, line_end)
            if end > start and self._is_prefix[chars[start] | chars[start + 1] << 8]:
                name: bytes = slice_bytes(chars, start, end)
                if name in self._names:
                    occurrences.names.append(name)
                    occurrences.offsets.append(start)
            start = max(end, start + 1)
        return line_end


def _find_line_start(chars: Chars, offset: i64) -> i64:
    while offset and chars[offset - 1] != _NEWLINE:
        offset -= 1
    return offset


def _continues_name(chars: Chars, offset: i64) -> bool:
    return offset > 0 and _is_letter(chars[offset - 1]) and _is_letter(chars[offset])


def _skip_token(chars: Chars, start: i64, line_end: i64) -> i64:
    """Return the end of the match of `listings.NAME_PATTERN` at `start`, or `start` if there is none."""
    end: i64 = start + 1
    if chars[start] == ord('"'):
        while end < line_end and chars[end] != ord('"'):
            end += 2 if chars[end] == ord("\\") else 1
        return end + 1 if end < line_end else start
    if not (_is_letter(chars[start]) or chars[start] == ord(".")):
        return start
    while end < line_end and _is_name_character(chars[end]):
        end += 1
    return end


def _is_name_character(char: i64) -> bool:
    return _is_letter(char) or ord("0") <= char <= ord("9") or char == ord(".") or char == ord("$")
