"""Merges metadata notes where necessary, so that the runtime finds every kernel.

The runtime reads metadata through the Code Object Manager, which merges the kernels of several MessagePack notes. It
silently ignores a note whose version differs from the first note's, a second note with printf formats, and every YAML
note after the first. In those cases the linker merges all notes into one; otherwise it leaves them unchanged.
"""

from collections.abc import Callable, Mapping
from typing import Any

from amdgpu_core.diagnostics import AssemblyError, Rejected
from amdgpu_core.linker.symbols import make_link_error
from amdgpu_core.objects.elf import notes
from amdgpu_core.objects.elf.model import SHT_NOTE, Section
from amdgpu_core.support.records import Record
lazy from amdgpu_core.objects.metadata.document import pack_document
lazy from amdgpu_core.objects.metadata.schema import sort_mapping
lazy from amdgpu_core.objects.metadata.unpacking import unpack_document
lazy from amdgpu_core.objects.metadata.v2 import pack_v2, unpack_v2


class _MetadataFormat(Record):
    unpack: Callable[[bytes], Any]
    pack: Callable[[Any], bytes]
    version_key: str
    printf_key: str
    kernels_key: str


def merge_metadata_notes(sections: Mapping[Section, str], code_object_version: int) -> dict[Section, bytes]:
    """Return the new contents of the note sections that change. `sections` maps each section to its file name."""
    kind = notes.V2_METADATA if code_object_version == 2 else notes.METADATA
    file = ""
    try:
        notes_by_section = {}
        for section in sections:
            if section.kind == SHT_NOTE:
                file = sections[section]
                notes_by_section[section] = list(notes.unpack_notes(section.data))
        metadata_notes = [
            (section, content)
            for section in notes_by_section
            for note_kind, content in notes_by_section[section]
            if note_kind == kind
        ]
        if len(metadata_notes) < 2:
            return {}
        metadata_format, first_section = _get_metadata_format(kind), metadata_notes[0][0]
        merged_document: dict[Any, Any] = {}
        versions, printf_note_count = set(), 0
        for section, content in metadata_notes:
            file = sections[section]
            document = _validate_mergeable(metadata_format.unpack(content), metadata_format)
            versions.add(tuple(document[metadata_format.version_key]))
            printf_note_count += metadata_format.printf_key in document
            _merge_document(merged_document, document, metadata_format, sections[first_section])
    except Rejected as error:
        raise AssemblyError([make_link_error(file, "metadata", error.message, error.hint)]) from None
    if kind == notes.METADATA and len(versions) == 1 and printf_note_count < 2:
        return {}
    contents = {
        section: b"".join(notes.pack_note(*note) for note in notes_by_section[section] if note[0] != kind)
        for section in dict(metadata_notes)
    }
    contents[first_section] += notes.pack_note(kind, metadata_format.pack(merged_document))
    return contents


def _get_metadata_format(kind: notes.NoteKind) -> _MetadataFormat:
    if kind == notes.V2_METADATA:
        return _MetadataFormat(unpack_v2, pack_v2, "Version", "Printf", "Kernels")
    keys = ("amdhsa.version", "amdhsa.printf", "amdhsa.kernels")
    return _MetadataFormat(unpack_document, lambda document: pack_document(sort_mapping(document)), *keys)


def _validate_mergeable(document: Any, metadata_format: _MetadataFormat) -> dict[Any, Any]:
    item_types = {metadata_format.version_key: int, metadata_format.printf_key: str, metadata_format.kernels_key: dict}
    if not isinstance(document, dict) or metadata_format.version_key not in document:
        raise Rejected(f"cannot merge the metadata: it has no {metadata_format.version_key}")
    if bytes in map(type, document):
        raise Rejected("cannot merge the metadata: it has a binary key")
    for key, item_type in item_types.items():
        items = document.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, item_type) for item in items):
            raise Rejected(f"cannot merge the metadata: {key} is not a list of {item_type.__name__} values")
    return document


def _get_printf_id(text: str) -> str:
    """Return the ID of the printf format `text`. Formats identified by hash all start with `0:`, so use their text."""
    return text if text.startswith("0:") else text.partition(":")[0]


def _merge_document(
    merged_document: dict[Any, Any], document: dict[Any, Any], metadata_format: _MetadataFormat, first_file: str
) -> None:
    version = document[metadata_format.version_key]
    previous_version = merged_document.get(metadata_format.version_key, version)
    if version[:1] != previous_version[:1]:
        raise Rejected(f"metadata version {version} is incompatible with version {previous_version} in {first_file}")
    merged_document[metadata_format.version_key] = max(version, previous_version)
    merged_document.setdefault(metadata_format.kernels_key, []).extend(document.get(metadata_format.kernels_key, ()))
    formats_by_id = {_get_printf_id(text): text for text in merged_document.get(metadata_format.printf_key, ())}
    for text in document.get(metadata_format.printf_key, ()):
        printf_id = _get_printf_id(text)
        if formats_by_id.setdefault(printf_id, text) != text:
            message = f"printf format ID {printf_id} is {text!r}, but an earlier input has {formats_by_id[printf_id]!r}"
            raise Rejected(message, "compile the kernels that use printf together")
    if formats_by_id:
        merged_document[metadata_format.printf_key] = list(formats_by_id.values())
    for key, value in document.items():
        merged_document.setdefault(key, value)
