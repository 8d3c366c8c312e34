"""The files of a source as the user saved them, and the position of each statement in them."""

import codecs
import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.lexer import InputFrame
from amdgpu_core.syntax.sources import decode_text, normalize_source, read_regular_file
from amdgpu_core.transforms.unified_diff import format_unified_diff

_LABELS_AND_COMMENTS = re.compile(rb"(?:\s*(?:/\*.*?\*/|[^\s:;/]+\s*:))*\s*")


class SourceFile:
    """Edits refer to `content`, and take effect together in `commit_edits`. No other byte changes."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.original = path, content
        self._bom = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self.content, self.normalized = content, normalize_source(content)
        self.lines = content.removeprefix(self._bom).splitlines(keepends=True)
        self._origins = list(range(len(self.lines)))
        """For each line, the index of the original line that it is or precedes."""
        self._edited_origins: set[int] = set()
        self._splices: dict[int, list[tuple[int, int, bytes]]] = {}

    def insert_lines(self, line_index: int, column: int, lines: Sequence[str]) -> None:
        """The first of `lines` starts at the statement's `column`, so that it follows any label."""
        line = self.lines[line_index]
        indent = re.sub(r"[^\t\f]", " ", line[:column].decode(errors="replace")).encode()
        candidates = (re.search(rb"\r\n?|\n", text) for text in (line, self.lines[line_index - 1]))
        terminator = next((match[0] for match in candidates if match), b"\n")
        self.replace_text(line_index, column, column, b"".join(new.encode() + terminator + indent for new in lines))

    def replace_text(self, line_index: int, start: int, end: int, text: bytes) -> None:
        self._splices.setdefault(line_index, []).append((start, end, text))

    def format_diff(self) -> str:
        """Return the committed changes as a unified diff."""
        if self.content == self.original:
            return ""
        old_lines, new_lines = (text.splitlines(keepends=True) for text in (self.original, self.content))
        changes = {}
        for origin in sorted(self._edited_origins):
            lines = new_lines[bisect_left(self._origins, origin) : bisect_right(self._origins, origin)]
            if lines != [old_lines[origin]]:
                changes[origin] = lines
        return decode_text(format_unified_diff(os.fsencode(self.path), old_lines, changes))

    def is_edited(self, line_index: int) -> bool:
        return line_index in self._splices

    def commit_edits(self) -> None:
        """The unedited lines are copied in slices, since a large file has few edits."""
        if not self._splices:
            return
        lines, origins, copied_count = list[bytes](), list[int](), 0
        for index, splices in sorted(self._splices.items()):
            line, origin = self.lines[index], self._origins[index]
            for start, end, text in sorted(splices, reverse=True):
                line = line[:start] + text + line[end:]
            new_lines = line.splitlines(keepends=True)
            lines += self.lines[copied_count:index] + new_lines
            origins += self._origins[copied_count:index] + [origin] * len(new_lines)
            self._edited_origins.add(origin)
            copied_count = index + 1
        lines += self.lines[copied_count:]
        origins += self._origins[copied_count:]
        self.lines, self._origins, self._splices = lines, origins, {}
        self.content = self._bom + b"".join(lines)
        self.normalized = normalize_source(self.content)


class SourcePosition(Record):
    """The start of a statement. All expansions of a line have the same position."""

    file: SourceFile
    line_index: int
    column: int
    """In bytes, from 0."""

    def get_text(self) -> bytes:
        return self.file.lines[self.line_index][self.column :]


class SourceTree:
    """The main file and those that it includes. Two paths of one file share a SourceFile."""

    def __init__(self, name: str, content: bytes, options: AssemblerOptions) -> None:
        self.main = SourceFile(name, content)
        self._read_original = options.read_include or read_regular_file
        self.options = options._replace(read_include=self._read_include, record_source_map=True)
        """With these, the main file includes the edited contents of the others."""
        self._includes: dict[str, SourceFile] = {}
        self._includes_by_real_path: dict[str, SourceFile] = {}

    def list_files(self) -> list[SourceFile]:
        return [self.main, *self._includes_by_real_path.values()]

    def _read_include(self, path: str) -> bytes | None:
        file = self._includes_by_real_path.get(os.path.realpath(path))
        return file.content if file else self._read_original(path)

    def get_include(self, path: str, content: bytes) -> SourceFile:
        if path not in self._includes:
            file = SourceFile(path, content)
            self._includes[path] = self._includes_by_real_path.setdefault(os.path.realpath(path), file)
        return self._includes[path]


class PositionMap:
    """Locates the statements of one assembly of `tree`."""

    def __init__(self, tree: SourceTree, parser: AsmParser) -> None:
        self._tree, self._parser = tree, parser
        self._files: dict[InputFrame, SourceFile | None] = {}

    def _find_file(self, frame: InputFrame) -> SourceFile | None:
        while frame.definition_frame is not None:
            frame = frame.definition_frame
        if frame not in self._files:
            file = self._tree.main if frame.parent is None else None
            if file is None and (content := self._parser.included_files.get(frame.file)) is not None:
                file = self._tree.get_include(frame.file, content)
            self._files[frame] = file if file and file.normalized == frame.text else None
        return self._files[frame]

    def find_position(self, frame: InputFrame, offset: int) -> SourcePosition | None:
        """Return None for a statement that the assembler generated."""
        if (file := self._find_file(frame)) is None:
            return None
        line_index = frame.get_line_index().get_line_number(offset) - 1
        prefix, line = frame.text[frame.text.rfind(b"\n", 0, offset) + 1 : offset], file.lines[line_index]
        if line.startswith(prefix):
            return SourcePosition(file, line_index, len(prefix))
        # A macro argument has been substituted before the statement.
        match = _LABELS_AND_COMMENTS.match(line.rstrip())
        return SourcePosition(file, line_index, match.end()) if match and b":" in match[0] else None

    @cached_property
    def expansions(self) -> dict[SourcePosition | None, list[SourceMapEntry]]:
        """The statements that are not directly in the main file, by position."""
        groups: dict[SourcePosition | None, list[SourceMapEntry]] = {}
        for entry in self._parser.streamer.source_map or ():
            if entry.frame.parent is not None and entry.size and not entry.is_inserted:
                groups.setdefault(self.find_position(entry.frame, entry.start), []).append(entry)
        return groups
