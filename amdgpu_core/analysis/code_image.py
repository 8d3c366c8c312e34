"""The code sections of a file as one byte string, and the address space in which they refer to each other and to data.

An *offset* is an index into that string. An *address* is a load address or, in a relocatable object, a made-up one.
Relocations are evaluated when a value is read, so an object and its linked code object have the same control flow.
"""

from bisect import bisect_right
from functools import cached_property
from operator import attrgetter

from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import ElfSymbol, Relocation, Section
from amdgpu_core.objects.elf.reader import ElfFile
from amdgpu_core.support.records import Record

UNKNOWN_DESTINATION, INVALID_DESTINATION = -1, -2
"""In place of an offset: a symbol of another object, and an address outside the code."""

_SECTION_SPACING = 1 << 40
_DWORD_SIZE = 4
_PC_RELATIVE = (model.R_REL16, model.R_REL32, model.R_REL64, model.R_REL32_LO)
_GOT_RELATIVE = (model.R_GOTPCREL, model.R_GOTPCREL32_LO)
_GET_START, _GET_ADDRESS = attrgetter("start"), attrgetter("address")


def contains_code(section: Section) -> bool:
    return bool(section.flags & model.SHF_EXECINSTR and section.data)


class MappedSection(Record):
    section: Section
    address: int
    start: int
    end: int
    """Its range of offsets, or -1 twice for a data section."""


class StoredValue(Record):
    value: int
    is_address: bool = False


class CodeImage:
    def __init__(self, file: ElfFile) -> None:
        self.code_sections: list[MappedSection] = []
        self.sections: dict[Section | int, MappedSection] = {}
        self._symbols = file.contents.symbols
        self._relocations: dict[Section, dict[int, Relocation]] = {}
        self._got_slots: dict[int, ElfSymbol] = {}
        """The made-up addresses of the slots that a linker would create."""
        chunks, size = list[bytes](), 0
        for index, section in enumerate(file.contents.sections):
            address = section.address if file.is_linked else (index + 1) * _SECTION_SPACING
            if contains_code(section):
                if chunks:  # The end of a section must differ from the start of the next.
                    chunks.append(bytes(_DWORD_SIZE + -size % _DWORD_SIZE))
                    size += len(chunks[-1])
                self.sections[section] = MappedSection(section, address, size, size + len(section.data))
                self.code_sections.append(self.sections[section])
                chunks.append(section.data)
                size += len(section.data)
            elif section.flags & model.SHF_ALLOC and section.data:
                self.sections[section] = MappedSection(section, address, -1, -1)
        self.content = b"".join(chunks)
        self._sections_by_address = sorted(self.sections.values(), key=_GET_ADDRESS)

    def find_section(self, offset: int) -> MappedSection:
        return self.code_sections[bisect_right(self.code_sections, offset, key=_GET_START) - 1]

    def get_address(self, offset: int) -> int:
        mapped = self.find_section(offset)
        return mapped.address + offset - mapped.start

    def get_offset(self, address: int) -> int:
        """Return INVALID_DESTINATION unless `address` is in a code section or at its end."""
        mapped = self._find_by_address(address)
        return INVALID_DESTINATION if mapped is None or mapped.start < 0 else mapped.start + address - mapped.address

    def resolve_branch(self, offset: int, distance: int) -> int:
        """Return the destination of the branch at `offset`, whose bytes give `distance` from its own start."""
        mapped = self.find_section(offset)
        relocation = self.get_relocations(mapped).get(offset - mapped.start)
        if relocation is None:
            return self.get_offset(mapped.address + offset - mapped.start + distance)
        address = self._get_symbol_address(relocation.symbol)
        return UNKNOWN_DESTINATION if address is None else self.get_offset(address + relocation.addend)

    def read_value(self, address: int, size: int) -> StoredValue | None:
        """Return the signed integer at `address`, or None if it is missing or if another object determines it."""
        if address in self._got_slots:
            target = self._get_symbol_address(self._got_slots[address])
            return None if target is None else StoredValue(target, True)
        if (mapped := self._find_by_address(address)) is None:
            return None
        position = address - mapped.address
        if (relocation := self.get_relocations(mapped).get(position)) is None:
            content = mapped.section.data[position : position + size]
            return StoredValue(int.from_bytes(content, "little", signed=True)) if len(content) == size else None
        if relocation.kind == model.R_RELATIVE64:
            return StoredValue(relocation.addend, True)
        if relocation.kind in _GOT_RELATIVE:
            self._got_slots[-address] = relocation.symbol
            return StoredValue(-address + relocation.addend - address)
        if (target := self._get_symbol_address(relocation.symbol)) is None:
            return None
        if relocation.kind in _PC_RELATIVE:
            return StoredValue(target + relocation.addend - address)
        is_absolute = relocation.kind in (model.R_ABS64, model.R_ABS32_LO)
        return StoredValue(target + relocation.addend, True) if is_absolute else None

    def is_writable(self, address: int) -> bool:
        """Whether a kernel can change the data at `address`. Only the loader writes the GOT and `.data.rel.ro`."""
        mapped = self._find_by_address(address)
        if mapped is None or mapped.section.name.startswith((".got", ".data.rel.ro")):
            return False
        return bool(mapped.section.flags & model.SHF_WRITE)

    @cached_property
    def symbol_addresses(self) -> set[int | None]:
        return set(map(self._get_symbol_address, self._symbols))

    def _find_by_address(self, address: int) -> MappedSection | None:
        index = bisect_right(self._sections_by_address, address, key=_GET_ADDRESS) - 1
        mapped = self._sections_by_address[index] if index >= 0 else None
        return mapped if mapped and address - mapped.address <= len(mapped.section.data) else None

    def _get_symbol_address(self, symbol: ElfSymbol) -> int | None:
        mapped = self.sections.get(symbol.section)
        return None if mapped is None else mapped.address + symbol.value

    def get_relocations(self, mapped: MappedSection) -> dict[int, Relocation]:
        """Return a section's relocations by their position in it."""
        section = mapped.section
        if section not in self._relocations:
            self._relocations[section] = {item.offset: item for item in section.relocations if item.kind}
        return self._relocations[section]
