"""ELF notes, which contain a code object's metadata."""

from collections.abc import Iterator
from struct import Struct

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.support.records import Record

_NOTE_HEADER = Struct("<III")


class NoteKind(Record):
    owner: bytes
    number: int
    """The `n_type` field."""


METADATA = NoteKind(b"AMDGPU", 32)
"""MessagePack: HSA metadata from code object version 3, and PAL metadata."""
V2_VERSION = NoteKind(b"AMD", 1)
V2_ISA = NoteKind(b"AMD", 3)
V2_METADATA = NoteKind(b"AMD", 10)
ISA_NAME = NoteKind(b"AMD", 11)
PAL_REGISTERS = NoteKind(b"AMD", 12)
BUILD_ID = NoteKind(b"GNU", 3)


def pack_note(kind: NoteKind, content: bytes) -> bytes:
    header = _NOTE_HEADER.pack(len(kind.owner) + 1, len(content), kind.number)
    return b"".join((header, kind.owner, bytes(4 - len(kind.owner) % 4), content, bytes(-len(content) % 4)))


def unpack_notes(data: bytes) -> Iterator[tuple[NoteKind, bytes]]:
    """Yield the kind and content of each note in `data`, the contents of a note section."""
    offset = 0
    while offset < len(data):
        owner_offset = offset + _NOTE_HEADER.size
        if owner_offset > len(data):
            raise Rejected(f"the header of the note at offset {offset:#x} is truncated", code="format")
        owner_size, content_size, note_type = _NOTE_HEADER.unpack_from(data, offset)
        content_offset = owner_offset + owner_size + -owner_size % 4
        if content_offset + content_size > len(data):
            raise Rejected(f"the note at offset {offset:#x} extends past the end of its section", code="format")
        yield (
            NoteKind(data[owner_offset:content_offset].rstrip(b"\0"), note_type),
            data[content_offset : content_offset + content_size],
        )
        offset = content_offset + content_size + -content_size % 4
