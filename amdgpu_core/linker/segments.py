"""Assigns addresses and file offsets to the allocated output sections, and builds the program headers."""

from typing import Final, final

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf import structures as elf
from amdgpu_core.objects.elf.model import SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, SHN_LORESERVE, SHT_NOBITS, SHT_NOTE
from amdgpu_core.objects.elf.structures import OutputSection, align_up
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64

ACCESS_FLAGS: Final = SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR
_MAX_IMAGE_SIZE = 1 << 48
_PAGE_SIZE: Final = 0x1000
_PF_X, _PF_W, _PF_R = 1, 2, 4


@final
class _Position:
    """The start of a section, or the end of the previous section."""

    address: int
    offset: int
    starts_segment: bool

    def __init__(self, address: int, offset: int, starts_segment: bool = False) -> None:
        self.address, self.offset, self.starts_segment = address, offset, starts_segment


def get_section_rank(section: OutputSection) -> i64:
    """Return the default sort key: read-only, code, writable, then non-alloc. SHT_NOBITS ends its segment.

    `.note` is the last note section, because ROCm's loader reads only the last one.
    """
    flags: i64 = section.flags & ACCESS_FLAGS
    access_rank: i64 = 4 * (not flags & SHF_ALLOC) + 2 * (flags & SHF_WRITE != 0) + (flags & SHF_EXECINSTR != 0)
    kind_rank: i64 = 2 if section.kind == SHT_NOBITS else section.kind != SHT_NOTE
    return 8 * access_rank + 2 * kind_rank + (section.name == ".note")


@final
class SegmentLayout:
    """Lays out `sections`, the allocated sections in default order. Raises Rejected if the file would be too large.

    A section in `preferred_addresses` gets its address unless a preceding section of that mapping now overlaps it. The
    other sections fill the gaps between those sections, or are appended after them.
    """

    sections: list[OutputSection]
    """The allocated sections in address order."""
    _preferred_addresses: dict[OutputSection, int]
    _page_size: int
    _sections_with_headers: list[OutputSection]
    """The sections that have a program header of their own."""
    _segments: list[list[OutputSection]]
    _previous: OutputSection | None
    _end: _Position

    def __init__(
        self, sections: list[OutputSection], preferred_addresses: dict[OutputSection, int], nonalloc_size: int
    ) -> None:
        self._preferred_addresses = preferred_addresses
        self._page_size = max([_PAGE_SIZE] + [section.alignment for section in sections])
        self._sections_with_headers = [section for section in sections if section.kind in (elf.SHT_DYNAMIC, SHT_NOTE)]
        # The header table precedes the sections, and gaps between preferred addresses can add segments to it.
        segment_count = len({section.flags & ACCESS_FLAGS for section in sections})
        while True:
            self._assign_positions(sections, segment_count)
            if len(self._segments) <= segment_count:
                break
            segment_count = len(self._segments)
        self.sections = [section for segment in self._segments for section in segment]
        is_too_large = self._end.offset + nonalloc_size > limits.CODE_OBJECT_BYTES
        if (
            is_too_large
            or self._end.address > _MAX_IMAGE_SIZE
            or segment_count + len(self._sections_with_headers) >= SHN_LORESERVE
        ):
            message = f"the code object would be larger than {limits.CODE_OBJECT_BYTES >> 30} GiB"
            raise Rejected(message, "check for a very large section, address or alignment", code="limit")

    def _assign_positions(self, sections: list[OutputSection], segment_count: int) -> None:
        headers_end = elf.FILE_HEADER.size + elf.PROGRAM_HEADER.size * (
            1 + segment_count + len(self._sections_with_headers)
        )
        self._end = _Position(headers_end, headers_end)
        self._segments, self._previous = [[]], None
        movable_sections = [section for section in sections if section not in self._preferred_addresses]
        for section, address in sorted(self._preferred_addresses.items(), key=_get_address_and_size):
            movable_sections = [other for other in movable_sections if not self._append_before(other, section, address)]
            self._append_section(section, self._find_position(section))
        for section in movable_sections:
            self._append_section(section, self._find_position(section))

    def _append_before(self, section: OutputSection, successor: OutputSection, successor_address: int) -> bool:
        """Append `section` if it sorts before `successor` and does not displace it. Return whether it did."""
        if get_section_rank(section) > get_section_rank(successor):
            return False
        position = self._find_position(section)
        # A note that followed `.note` would hide it from the loader.
        if position.address + section.size > successor_address and section.kind != SHT_NOTE:
            return False
        self._append_section(section, position)
        return True

    def _find_position(self, section: OutputSection) -> _Position:
        """Return the next position for `section`. A new segment starts a new page in memory, but not in the file."""
        address, offset, page_size = self._end.address, self._end.offset, self._page_size
        previous: OutputSection | None = self._previous
        starts_segment: bool = section.flags & ACCESS_FLAGS != (
            previous.flags & ACCESS_FLAGS if previous else SHF_ALLOC
        )
        if previous and previous.kind == SHT_NOBITS != section.kind:
            starts_segment = True
        preferred_address = self._preferred_addresses.get(section, -1)
        if preferred_address >= address:
            start = preferred_address
            starts_segment = starts_segment or start - address > page_size
        elif starts_segment:
            start = align_up(address, page_size) + align_up(offset, section.alignment) % page_size
        else:
            start = align_up(address, section.alignment)
        if starts_segment:
            offset += (start - offset) % page_size
        elif section.kind != SHT_NOBITS:
            offset += start - address
        return _Position(start, offset, starts_segment)

    def _append_section(self, section: OutputSection, position: _Position) -> None:
        section.address, section.offset = position.address, position.offset
        if position.starts_segment:
            self._segments.append([])
        self._segments[-1].append(section)
        self._previous = section
        self._end = _Position(section.address + section.size, section.offset + _get_file_size(section))

    def pack_program_headers(self) -> list[bytes]:
        table_start = elf.FILE_HEADER.size
        table_size = elf.PROGRAM_HEADER.size * (1 + len(self._segments) + len(self._sections_with_headers))
        headers = [_pack_header(elf.PT_PHDR, _PF_R, table_start, table_start, table_size, table_size, 8)]
        for index, segment in enumerate(self._segments):
            # The first segment also maps the file header and the program headers.
            offset, address = (segment[0].offset, segment[0].address) if index else (0, 0)
            file_size = memory_size = table_start + table_size
            if segment:
                file_size = segment[-1].offset + _get_file_size(segment[-1]) - offset
                memory_size = segment[-1].address + segment[-1].size - address
            flags = _get_permissions(segment[0]) if segment else _PF_R
            headers.append(_pack_header(elf.PT_LOAD, flags, offset, address, file_size, memory_size, self._page_size))
        section: OutputSection
        for section in self._sections_with_headers:
            kind, alignment = (elf.PT_NOTE, 4) if section.kind == SHT_NOTE else (elf.PT_DYNAMIC, 8)
            flags, size = _get_permissions(section), section.size
            headers.append(_pack_header(kind, flags, section.offset, section.address, size, size, alignment))
        return headers


def _get_address_and_size(item: tuple[OutputSection, int]) -> tuple[int, int]:
    return item[1], item[0].size


def _pack_header(
    kind: int, flags: int, offset: int, address: int, file_size: int, memory_size: int, alignment: int
) -> bytes:
    return elf.PROGRAM_HEADER.pack(kind, flags, offset, address, address, file_size, memory_size, alignment)


def _get_file_size(section: OutputSection) -> int:
    return 0 if section.kind == SHT_NOBITS else section.size


def _get_permissions(section: OutputSection) -> int:
    return _PF_R | (_PF_W if section.flags & SHF_WRITE else 0) | (_PF_X if section.flags & SHF_EXECINSTR else 0)
