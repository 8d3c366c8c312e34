"""Maps offsets in a text to lines and columns."""

from typing import Any, Final, final

from amdgpu_core.diagnostics import Location
from amdgpu_core.support.native import Chars, Text, as_chars, count_byte, find_byte, i64
from amdgpu_core.syntax.sources import decode_text
lazy from amdgpu_core.syntax.line_markers import LineMarkerTable

_LINE_INDEX_BLOCK_SIZE: Final = 2048


@final
class LineIndex:
    """Converts offsets in a text to locations, in any order, without rescanning the text for each one."""

    _text: Text
    _markers: Any
    """The LineMarkerTable, or None if the text has no marker."""
    _block_lines: list[int]
    """The line number at the start of each block, up to the highest offset requested."""
    _line_start: i64
    _line_end: i64
    _line: str
    """The last line decoded. All the diagnostics of a long line share this string."""

    def __init__(self, text: Text, first_line: i64, parent: LineIndex | None) -> None:
        """If `text` is an expansion, `parent` is the index of the text that contains its definition."""
        self._text, self._block_lines = text, [first_line]
        if parent is not None:
            self._markers = parent._markers
        else:
            self._markers = LineMarkerTable(text) if may_have_line_markers(text) else None
        self._line_start, self._line_end, self._line = 0, -1, ""

    def get_line_number(self, offset: i64) -> i64:
        chars: Chars = as_chars(self._text)
        offset = max(min(offset, len(self._text)), 0)
        block_index: i64 = offset // _LINE_INDEX_BLOCK_SIZE
        index: i64
        for index in range(len(self._block_lines), block_index + 1):
            end: i64 = index * _LINE_INDEX_BLOCK_SIZE
            self._block_lines.append(
                self._block_lines[index - 1] + count_byte(chars, ord("\n"), end - _LINE_INDEX_BLOCK_SIZE, end)
            )
        block_line: i64 = self._block_lines[block_index]
        return block_line + count_byte(chars, ord("\n"), block_index * _LINE_INDEX_BLOCK_SIZE, offset)

    def get_presumed_line(self, file: str, offset: i64) -> tuple[str, int]:
        """Return the file and the line of `get_location`, which is slower."""
        line: i64 = self.get_line_number(offset)
        return (file, line) if self._markers is None else self._markers.map_line(file, line)

    def get_location(self, file: str, start: i64, end: i64) -> Location:
        text = self._text
        start = min(start, len(text) - 1)
        if not self._line_start <= start <= self._line_end:
            self._line_start, self._line_end = text.rfind(b"\n", 0, start) + 1, text.find(b"\n", start)
            self._line = decode_text(text[self._line_start : self._line_end])
        end = min(end, self._line_end)
        column_index: i64 = start - self._line_start
        length: i64 = max(end - start, 0)
        if not self._line.isascii():
            column_index, length = len(decode_text(text[self._line_start : start])), len(decode_text(text[start:end]))
        presumed_file, line = self.get_presumed_line(file, start)
        return Location(presumed_file, line, column_index + 1, length, self._line)


def may_have_line_markers(text: Text) -> bool:
    """Whether a line starts with `# `. A search for one byte is many times faster than one for three."""
    chars: Chars = as_chars(text)
    end: i64 = len(text) - 1
    offset: i64 = find_byte(chars, ord("#"), 0, max(end, 0))
    while offset >= 0:
        if chars[offset + 1] == ord(" ") and (not offset or chars[offset - 1] == ord("\n")):
            return True
        offset = find_byte(chars, ord("#"), offset + 1, end)
    return False
