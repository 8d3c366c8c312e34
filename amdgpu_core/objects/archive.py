"""Reads static archives, in the GNU and BSD formats."""

from collections.abc import Iterator
from struct import Struct

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf.reader import FileContent, make_format_error
from amdgpu_core.objects.magic import ARCHIVE_MAGIC, THIN_ARCHIVE_MAGIC

_MEMBER_HEADER = Struct("16s32x10s2s")
_HEADER_TERMINATOR = b"`\n"
_LONG_NAME_TABLE, _BSD_NAME_PREFIX = b"//", b"#1/"
_SYMBOL_INDEX_NAMES = (b"/", b"/SYM64/")
_MAX_NAME_SIZE = 4096


def iterate_archive_members(data: FileContent) -> Iterator[tuple[str, memoryview]]:
    """Yield the name and contents of each file in the archive `data`. Raise Rejected if it is malformed or thin."""
    if data[: len(ARCHIVE_MAGIC)] == THIN_ARCHIVE_MAGIC:
        hint = "create it without ar's modifier T, or pass its members"
        raise Rejected("this is a thin archive, which contains only the paths of its members", hint, code="format")
    view, offset, long_names = memoryview(data), len(ARCHIVE_MAGIC), b""
    while offset < len(view):
        start = offset + _MEMBER_HEADER.size
        name, size_text, terminator = _MEMBER_HEADER.unpack(bytes(view[offset:start]).ljust(_MEMBER_HEADER.size))
        if terminator != _HEADER_TERMINATOR or not size_text.strip().isdigit():
            raise make_format_error(f"invalid archive member header at offset {offset:#x}")
        size, name = int(size_text), name.rstrip()
        if len(content := view[start : start + size]) < size:
            raise make_format_error(f"the archive member at offset {offset:#x} extends past the end of the file")
        offset = start + size + size % 2
        if name == _LONG_NAME_TABLE:
            long_names = bytes(content)
        elif name not in _SYMBOL_INDEX_NAMES:
            if name.startswith(_BSD_NAME_PREFIX) and (digits := name[len(_BSD_NAME_PREFIX) :]).isdigit():
                name, content = bytes(content[: int(digits)]).rstrip(b"\0"), content[int(digits) :]
            elif name.startswith(b"/") and (digits := name[1:]).isdigit():
                name = long_names[int(digits) : int(digits) + _MAX_NAME_SIZE].partition(b"\n")[0]
            yield name.removesuffix(b"/").decode(errors="surrogateescape"), content
