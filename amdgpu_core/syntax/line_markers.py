"""The C preprocessor's line markers, such as `# 15 "kernel.S" 2`. To the lexer they are comments."""

import os
from bisect import bisect_left
from collections.abc import Iterator
lazy import re

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support.native import Text
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.line_index import may_have_line_markers
lazy from amdgpu_core.syntax.escapes import unescape_string

_MARKER_PATTERN = rb'# (\d{1,9}) "((?:[^"\\\n]|\\.)*+)"((?: \d)*+)[ \t]*\n'


class LineMarker(Record):
    offset: int
    file: str
    line: int
    """The number of the next line in `file`."""
    starts_include: bool


def iterate_line_markers(text: Text) -> Iterator[LineMarker]:
    if not may_have_line_markers(text):
        return
    for match in re.finditer(_MARKER_PATTERN, text):
        if not match.start() or text[match.start() - 1] == ord("\n"):
            try:
                file = unescape_string(match[2])
            except Rejected:
                file = match[2]
            yield LineMarker(match.start(), os.fsdecode(file), int(match[1]), match[3].startswith(b" 1"))


class LineMarkerTable:
    """Maps the line numbers of one file to the presumed locations that its markers give."""

    def __init__(self, text: Text) -> None:
        self._markers = list(iterate_line_markers(text))
        self._marker_lines = []
        line, offset = 1, 0
        for marker in self._markers:
            line += text[offset : marker.offset].count(b"\n")
            offset = marker.offset
            self._marker_lines.append(line)

    def map_line(self, file: str, line: int) -> tuple[str, int]:
        """Return the presumed file name and line number of `line`. Before the first marker, they are the arguments."""
        index = bisect_left(self._marker_lines, line) - 1
        if index < 0:
            return file, line
        marker = self._markers[index]
        return marker.file, marker.line + line - self._marker_lines[index] - 1
