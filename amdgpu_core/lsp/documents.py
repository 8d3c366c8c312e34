"""The text of open buffers and of files.

pygls's own documents also split lines at form feeds and U+2028, which the protocol does not, and copy the whole text
for each edit.
"""

import io
import os
from contextlib import suppress
from functools import cached_property

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.lsp.source_index import SourceIndex
from amdgpu_core.syntax.sources import read_regular_file

BYTE_ORDER_MARK = "\ufeff"
_CODECS = frozendict({"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)})
"""The Python codec and the bytes in a code unit, by position encoding."""
_MAX_CACHED_FILES = 256


def split_lines(text: str) -> list[str]:
    """Split `text` after each LF, CRLF and CR. The last line has no terminator, and may be empty."""
    lines = io.StringIO(text, newline="").readlines()
    return lines if lines and lines[-1][-1] not in "\r\n" else [*lines, ""]


def get_uri_path(uri: str) -> str:
    """Return the real path of a file URI. Any other URI is its own key, in angle brackets and with no directory."""
    with suppress(ValueError):  # a malformed URI, or a character that no path can have
        if (path := to_fs_path(uri)) and "\0" not in path:
            return os.path.realpath(path)
    return _escape_uri(uri)


def _escape_uri(uri: str) -> str:
    return f"<{uri.replace('/', '%2F')}>"


class Document:
    """One version of a text. A *column* counts code points, and a protocol position counts code units."""

    def __init__(self, uri: str, path: str, lines: list[str], version: int | None, encoding: str) -> None:
        self.uri, self.path, self.lines, self.version, self._encoding = uri, path, lines, version, encoding

    @cached_property
    def content(self) -> bytes:
        return "".join(self.lines).encode(errors="replace")

    @cached_property
    def index(self) -> SourceIndex:
        return SourceIndex(self.lines)

    def get_line(self, line: int) -> str:
        """Return the text of `line` without its terminator, or "" if it is out of range."""
        return self.lines[line].rstrip("\r\n") if 0 <= line < len(self.lines) else ""

    def count_units(self, text: str) -> int:
        codec, unit_size = _CODECS[self._encoding]
        return len(text) if text.isascii() else len(text.encode(codec, "surrogatepass")) // unit_size

    def resolve_position(self, position: types.Position) -> tuple[int, int]:
        """Return the line and column of `position`, clamped to the text."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        text, (codec, unit_size) = self.get_line(position.line), _CODECS[self._encoding]
        prefix = text.encode(codec, "replace")[: position.character * unit_size]
        return position.line, len(prefix.decode(codec, "ignore"))

    def make_range(self, line: int, start: int, end: int) -> types.Range:
        """Return the range between the columns `start` and `end` of `line`."""
        text = self.get_line(line)
        return types.Range(*(types.Position(line, self.count_units(text[:column])) for column in (start, end)))

    def apply_change(self, change: types.TextDocumentContentChangeEvent, version: int) -> Document:
        """Return the document that results from `change`."""
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            lines = split_lines(change.text)
        else:
            (first, start), (last, end) = sorted(map(self.resolve_position, (change.range.start, change.range.end)))
            previous = max(first - 1, 0)  # An inserted LF may complete the CR of the previous line.
            text = "".join(
                [*self.lines[previous:first], self.lines[first][:start], change.text, self.lines[last][end:]]
            )
            lines = self.lines.copy()
            lines[previous : last + 1] = split_lines(text)[: None if last == len(lines) - 1 else -1]
        return Document(self.uri, self.path, lines, version, self._encoding)


class DocumentStore:
    def __init__(self) -> None:
        self.encoding = "utf-16"
        self.buffers: dict[str, Document] = {}
        """The open documents by path."""
        self._paths: dict[str, str] = {}
        """The path of each open document by URI, resolved once: a symbolic link may change while it is open."""
        self._files: dict[str, tuple[bytes, Document]] = {}

    def open_buffer(self, uri: str, text: str, version: int) -> Document:
        path = self._paths.get(uri) or get_uri_path(uri)
        if path in self.buffers and self.buffers[path].uri != uri:  # The file is also open through a link.
            path = os.path.join(os.path.dirname(path), _escape_uri(uri) + os.path.basename(path))
        self._paths[uri] = path
        self.buffers[path] = Document(uri, path, split_lines(text), version, self.encoding)
        return self.buffers[path]

    def close_buffer(self, uri: str) -> Document | None:
        return self.buffers.pop(self._paths.pop(uri, ""), None)

    def get_buffer(self, uri: str) -> Document | None:
        return self.buffers.get(self._paths.get(uri, ""))

    def load_document(self, path: str) -> Document | None:
        """Return the buffer with the real path `path`, or else the file. Return None if neither can be read."""
        if path in self.buffers:
            return self.buffers[path]
        try:
            content, uri = read_regular_file(path), from_fs_path(path)
        except Rejected, UnicodeError:
            return None
        if content is None or uri is None:
            return None
        if path not in self._files or self._files[path][0] != content:
            if len(self._files) >= _MAX_CACHED_FILES:
                self._files.clear()
            lines = split_lines(content.decode("utf-8-sig", "replace"))  # Editors do not count a file's BOM.
            self._files[path] = content, Document(uri, path, lines, None, self.encoding)
        return self._files[path][1]
