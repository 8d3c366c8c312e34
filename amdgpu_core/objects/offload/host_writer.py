"""Replaces a bundle in the `.hip_fatbin` section of a host ELF file.

HIP's runtime finds a bundle through a wrapper in `.hipFatBinSegment`, whose pointer a constructor passes to
`__hipRegisterFatBinary`. Tools find it through the section header. So a section that has to grow moves to a new segment
at the end of the file, and both kinds of reference follow it. No other section changes its address or file offset.
LIEF cannot do this: it grows a section by moving the later ones, including the writable data.
"""

from collections.abc import Mapping
from struct import Struct

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf import structures as elf
from amdgpu_core.objects.elf.model import SHF_ALLOC
from amdgpu_core.objects.elf.reader import FileContent, SectionHeader, make_format_error, read_host_sections
from amdgpu_core.objects.offload.bundle_writer import BUNDLE_ALIGNMENT
from amdgpu_core.objects.offload.bundles import HOST_SECTION, list_bundle_offsets
from amdgpu_core.support.records import Record

_WRAPPER_SECTION, _WRAPPER_MAGIC = ".hipFatBinSegment", b"FPIH"
_WRAPPER_POINTER_OFFSET = 8
_POINTER, _COUNT = Struct("<Q"), Struct("<H")
_SYMBOL = Struct("<6xHQQ")
"""The section index, value and size of a symbol."""
_SYMBOL_VALUE_OFFSET, _RELA_ADDEND_OFFSET = 8, 16
_TYPE_FIELD, _PHOFF_FIELD, _SHOFF_FIELD, _PHNUM_FIELD = 16, 32, 40, 56
_PT_INTERP, _PF_R, _PN_XNUM = 3, 4, 0xFFFF
_MAX_PAGE_SIZE, _MAX_ADDRESS = 1 << 16, 1 << 56
_MAX_PADDING = 64 << 20


class _Segment(Record):
    kind: int
    flags: int
    offset: int
    address: int
    physical_address: int
    file_size: int
    memory_size: int
    alignment: int


def replace_host_bundle(data: FileContent, offset: int, bundle: bytes) -> bytearray:
    """Return `data` with `bundle` instead of the bundle at the file offset `offset`. Raise Rejected on failure."""
    sections = read_host_sections(data)
    section_indices = [
        index
        for index, (name, header) in enumerate(sections)
        if name == HOST_SECTION and header.offset <= offset < header.offset + header.size
    ]
    if not section_indices:
        raise Rejected(f"the code object's bundle is not directly in {HOST_SECTION}", code="format")
    section_index, section = section_indices[0], sections[section_indices[0]][1]
    section_end = section.offset + section.size
    bundle_offsets = list_bundle_offsets(memoryview(data)[section.offset : section_end], section.offset)
    slot_end = min((other for other in bundle_offsets if other > offset), default=section_end)
    file = bytearray(data)
    if offset + len(bundle) <= slot_end:
        file[offset:slot_end] = bundle.ljust(slot_end - offset, b"\0")
        return file

    shift = elf.align_up(offset + len(bundle) - slot_end, BUNDLE_ALIGNMENT)
    if slot_end < section_end:
        bundle = bundle.ljust(slot_end + shift - offset, b"\0")
    chunks = (memoryview(data)[section.offset : offset], bundle, memoryview(data)[slot_end:section_end])
    size = sum(map(len, chunks))
    file[section.offset : section_end] = bytes(section.size)  # Tools that search for the magic must not find it.
    if _COUNT.unpack_from(file, _TYPE_FIELD)[0] == elf.ET_REL:
        if bundle_offsets != [section.offset]:
            hint = "patch the program or library that it is linked into"
            raise Rejected(
                "a relocatable object with several bundles has no room for a larger one", hint, code="format"
            )
        address, new_offset = section.address, elf.align_up(len(file), BUNDLE_ALIGNMENT)
        file += bytes(new_offset - len(file))
    else:
        address, new_offset = _append_segment(file, section, size)
        new_addresses = {
            section.address + other - section.offset: address + other - section.offset + shift * (other > offset)
            for other in bundle_offsets
        }
        _redirect_wrappers(file, sections, new_addresses)
        _move_symbols(file, sections, section_index, new_addresses, address - section.address)
    for chunk in chunks:
        file += chunk
    header_offset = _POINTER.unpack_from(file, _SHOFF_FIELD)[0] + section_index * elf.SECTION_HEADER.size
    elf.SECTION_HEADER.pack_into(file, header_offset, *section._replace(address=address, offset=new_offset, size=size))
    return file


def _read_segments(file: bytearray) -> list[_Segment]:
    (start,), (count,) = _POINTER.unpack_from(file, _PHOFF_FIELD), _COUNT.unpack_from(file, _PHNUM_FIELD)
    end = start + count * elf.PROGRAM_HEADER.size
    if end > len(file) or count + 1 >= _PN_XNUM:
        raise make_format_error(f"invalid program header table with {count} entries at offset {start:#x}")
    return list(map(_Segment._make, elf.PROGRAM_HEADER.iter_unpack(file[start:end])))


def _append_segment(file: bytearray, section: SectionHeader, size: int) -> tuple[int, int]:
    """Start a segment for the program headers and `size` more bytes. Return the address and offset of those bytes."""
    segments = _read_segments(file)
    loads = [segment for segment in segments if segment.kind == elf.PT_LOAD]
    if len(loads) > 1 and loads[-1].offset == _POINTER.unpack_from(file, _PHOFF_FIELD)[0]:
        table_end = loads[-1].offset + len(segments) * elf.PROGRAM_HEADER.size
        if section.offset == table_end and table_end + section.size == len(file):  # An earlier run appended it.
            del file[loads[-1].offset - loads[-1].offset % BUNDLE_ALIGNMENT :]
            segments.remove(loads.pop())
    memory_end = max((load.address + load.memory_size for load in loads), default=_MAX_ADDRESS)
    if memory_end >= _MAX_ADDRESS:
        raise make_format_error("the loadable segments are missing, or have invalid addresses")
    offset, address = elf.align_up(len(file), _MAX_PAGE_SIZE), elf.align_up(memory_end, _MAX_PAGE_SIZE)
    base = loads[0].address - loads[0].offset
    is_program = any(segment.kind == _PT_INTERP for segment in segments)
    if is_program and not base % _MAX_PAGE_SIZE and address - base - offset <= _MAX_PADDING:
        # Before version 5.18, Linux takes the address of the program headers to be `base + e_phoff`.
        offset = max(offset, address - base)
        address = base + offset
    table_size = (len(segments) + 1) * elf.PROGRAM_HEADER.size
    # The table ends where the section starts. GNU strip would corrupt a segment with a gap between them.
    offset, address = (value + -table_size % BUNDLE_ALIGNMENT for value in (offset, address))
    extent = (offset, address, address)
    load = _Segment(elf.PT_LOAD, _PF_R, *extent, table_size + size, table_size + size, loads[-1].alignment)
    segments.insert(segments.index(loads[-1]) + 1, load._replace(alignment=min(load.alignment, _MAX_PAGE_SIZE)))
    file += bytes(offset - len(file))
    for segment in segments:
        if segment.kind == elf.PT_PHDR:
            segment = _Segment(elf.PT_PHDR, segment.flags, *extent, table_size, table_size, segment.alignment)
        file += elf.PROGRAM_HEADER.pack(*segment)
    _POINTER.pack_into(file, _PHOFF_FIELD, offset)
    _COUNT.pack_into(file, _PHNUM_FIELD, len(segments))
    return address + table_size, offset + table_size


def _redirect_wrappers(
    file: bytearray, sections: list[tuple[str, SectionHeader]], new_addresses: Mapping[int, int]
) -> None:
    """Update the wrappers' pointers and relocations. Raise Rejected if a bundle in `new_addresses` has no wrapper."""
    offsets_by_address = {
        header.address + position: header.offset + position
        for name, header in sections
        if name == _WRAPPER_SECTION
        for position in range(_WRAPPER_POINTER_OFFSET, header.size - _POINTER.size + 1, _POINTER.size)
        if file.startswith(_WRAPPER_MAGIC, header.offset + position - _WRAPPER_POINTER_OFFSET)
    }
    # Without a RELA entry, the pointer is stored in the wrapper: in a fixed-address program, or with RELR.
    pointer_offsets = list(offsets_by_address.values())
    referenced_addresses: set[int] = set()
    for _, header in sections:
        if header.kind == elf.SHT_RELA and header.flags & SHF_ALLOC:
            table = file[header.offset : header.offset + header.size - header.size % elf.RELA.size]
            for index, (address, _, symbol_index, addend) in enumerate(elf.RELA.iter_unpack(table)):
                if address not in offsets_by_address:
                    continue
                if not symbol_index:
                    pointer_offsets.append(header.offset + index * elf.RELA.size + _RELA_ADDEND_OFFSET)
                elif not addend and header.link < len(sections):  # `_move_symbols` updates this reference.
                    symbols = _read_symbols(file, sections[header.link][1])
                    referenced_addresses.update(value for _, value, _ in symbols[symbol_index : symbol_index + 1])
    for offset in pointer_offsets:
        if (address := _POINTER.unpack_from(file, offset)[0]) in new_addresses:
            referenced_addresses.add(address)
            _POINTER.pack_into(file, offset, new_addresses[address])
    if unreferenced_addresses := new_addresses.keys() - referenced_addresses:
        message = (
            f"{HOST_SECTION} must move to grow, but no wrapper in {_WRAPPER_SECTION} points to "
            f"the bundle at address {min(unreferenced_addresses):#x}"
        )
        raise Rejected(message, "only a code object that fits in its bundle can be put into this file", code="format")


def _read_symbols(file: bytearray, table: SectionHeader) -> list[tuple[int, int, int]]:
    content = file[table.offset : table.offset + table.size]
    return list(_SYMBOL.iter_unpack(content[: len(content) - len(content) % _SYMBOL.size]))


def _move_symbols(
    file: bytearray,
    sections: list[tuple[str, SectionHeader]],
    section_index: int,
    new_addresses: Mapping[int, int],
    section_shift: int,
) -> None:
    for _, header in sections:
        if header.kind in (elf.SHT_SYMTAB, elf.SHT_DYNSYM):
            for index, (symbol_section, value, _) in enumerate(_read_symbols(file, header)):
                if symbol_section == section_index:
                    new_value = new_addresses.get(value, (value + section_shift) % (1 << 64))
                    _POINTER.pack_into(file, header.offset + index * _SYMBOL.size + _SYMBOL_VALUE_OFFSET, new_value)
