"""Reading and normalizing source files."""

import codecs
import os
import stat
from contextlib import suppress
lazy import mmap
lazy from io import BufferedReader

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support import limits
from amdgpu_core.support.native import Text

PREPROCESSED_SUFFIXES = (".S", ".sx")
_HUGE_PAGE_SIZE = 2 << 20


class SourceError(Rejected):
    """An error at the offsets `start` to `end` of the current input frame."""

    def __init__(self, message: str, start: int, end: int, hint: str = "", code: str = "syntax") -> None:
        super().__init__(message, hint, code=code)
        self.start = start
        self.end = end


def add_source_range(error: Rejected, start: int, end: int) -> Rejected:
    if isinstance(error, SourceError | limits.LimitExceededError):
        return error
    return SourceError(error.message, start, end, error.hint, error.code)


def normalize_source(text: Text) -> Text:
    """Return `text` without a byte-order mark, and with a line feed after every line, as the lexer requires."""
    prefix = text[:4]
    if prefix.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise Rejected("the file is UTF-16", "save it as UTF-8", code="encoding")
    if prefix == b"\x7fELF":
        raise Rejected("the file is an ELF binary, not source text", "`amdgpu disasm` reads it", code="encoding")
    if prefix.startswith(codecs.BOM_UTF8):
        text = text[len(codecs.BOM_UTF8) :]
    if text.find(b"\r") >= 0:
        text = text[:].replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text if text[-1:] == b"\n" else text[:] + b"\n"


def read_file(path: str | int, limit: int = limits.SOURCE_BYTES) -> bytes:
    """Return the content of a file. `path` may also be a file descriptor."""
    return _read_content(path, limit, use_huge_pages=False)[:]


def read_regular_file(path: str) -> bytes | None:
    """Return the content of `path`, or None if it is missing or is not a regular file."""
    return read_file(path) if os.path.isfile(path) else None


def read_source(path: str) -> Text:
    """Like `read_file`, but read a large source into huge pages, which takes less than half the time.

    The file itself is not mapped: another process could then change it during the lexer's unchecked reads.
    """
    return _read_content(path, limits.SOURCE_BYTES, use_huge_pages=True)


def read_view(path: str | int, limit: int) -> memoryview:
    """Like `read_source`, for a binary file."""
    return memoryview(_read_content(path, limit, use_huge_pages=True))


def _read_content(path: str | int, limit: int, use_huge_pages: bool) -> Text:
    name = path if isinstance(path, str) else "the input"
    content: Text = b""
    try:
        with open(path, "rb", closefd=isinstance(path, str)) as file:
            status = os.fstat(file.fileno())
            size = status.st_size if stat.S_ISREG(status.st_mode) else 0
            if not size:  # a pipe or a device has no size, and may never end
                content = _read_stream(file.fileno(), limit)
            elif size <= limit:
                content = _read_huge_pages(file, size) if use_huge_pages and size >= _HUGE_PAGE_SIZE else file.read()
                final_status = os.fstat(file.fileno())
                if (final_status.st_size, final_status.st_mtime_ns) != (size, status.st_mtime_ns):
                    raise Rejected(f"{name} was modified while it was being read", code="file")
    except (OSError, ValueError) as error:
        raise Rejected(f"cannot read {name}: {getattr(error, 'strerror', error)}", code="file") from None
    if max(size, len(content)) > limit:
        raise limits.LimitExceededError(f"{name} is larger than {limit >> 20} MiB")
    return content


def _read_huge_pages(file: BufferedReader, size: int) -> Text:
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    with suppress(AttributeError, OSError):  # only Linux has transparent huge pages, and they may be disabled
        memory.madvise(mmap.MADV_HUGEPAGE)
    byte_count = file.readinto(memory)
    return memory if byte_count == size else memory[:byte_count]


def _read_stream(descriptor: int, limit: int) -> bytes:
    content = bytearray()
    while len(content) <= limit and (block := os.read(descriptor, 1 << 20)):
        content += block
    return bytes(content)


def decode_text(raw_text: bytes) -> str:
    return raw_text.decode(errors="surrogateescape")


def encode_text(text: str) -> bytes:
    """Invert `decode_text`, restoring the bytes that are not UTF-8."""
    return text.encode(errors="surrogateescape")
