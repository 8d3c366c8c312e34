"""The section in which an object stores the `.assert_layout` distances that only the linker can check.

Each record is a header, whose first two fields have R_ABS64 relocations, followed by text padded to 8 bytes. The text
is the source file's name, a NUL and the assertion's description.
"""

from collections.abc import Callable, Iterator
from struct import Struct

from amdgpu_core.diagnostics import Diagnostic, Location
from amdgpu_core.objects.elf.model import Relocation, Section

_RECORD_HEADER = Struct("<QQqII")
"""Origin address, label address, expected distance, source line and text size."""
HINT = "undo the edit, or delete the .assert_layout line once the code is correct for the new layout"


def format_violation(description: str, label: str, actual: int, expected: int) -> str:
    return f"the layout that `{description}` depends on has changed: {label} is at distance {actual}, not {expected}"


def pack_record(expected: int, location: Location, description: str) -> bytes:
    text = f"{location.file}\0{description}".encode("utf-8", "surrogateescape")
    return _RECORD_HEADER.pack(0, 0, expected, location.line, len(text)) + text + bytes(-len(text) % 8)


def find_violations(section: Section, get_address: Callable[[Relocation], int | None]) -> Iterator[Diagnostic]:
    """Check the records of `section`. `get_address` returns None for a symbol that the link discarded."""
    relocations = {relocation.offset: relocation for relocation in section.relocations}
    offset = 0
    while offset + _RECORD_HEADER.size <= len(section.data) and offset in relocations and offset + 8 in relocations:
        _, _, expected, line, text_size = _RECORD_HEADER.unpack_from(section.data, offset)
        label = relocations[offset + 8]
        origin_address, label_address = get_address(relocations[offset]), get_address(label)
        text = section.data[offset + _RECORD_HEADER.size : offset + _RECORD_HEADER.size + text_size]
        offset += _RECORD_HEADER.size + text_size + -text_size % 8
        if origin_address is not None and label_address is not None and label_address - origin_address != expected:
            file, _, description = text.decode("utf-8", "surrogateescape").partition("\0")
            name = f"{label.symbol.name or getattr(label.symbol.section, 'name', '')}{label.addend:+#x}"
            message = format_violation(description, name, label_address - origin_address, expected)
            yield Diagnostic("error", "layout", message, Location(file, line), HINT)
