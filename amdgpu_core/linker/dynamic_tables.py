"""Builds the sections that the dynamic loader reads: symbols, their hash table, relocations and `.dynamic`."""

from typing import Final, final

from amdgpu_core.linker.layout import OutputLayout
from amdgpu_core.linker.relocations import Relocator
from amdgpu_core.objects.elf import structures as elf
from amdgpu_core.objects.elf.model import SHF_ALLOC, SHF_WRITE, ElfSymbol, Section
from amdgpu_core.objects.elf.tables import SYMBOL, build_hash_table, build_string_table, build_symbol_table

_DT_HASH, _DT_STRTAB, _DT_SYMTAB, _DT_RELA, _DT_RELASZ, _DT_RELAENT, _DT_STRSZ, _DT_SYMENT = range(4, 12)
_DT_TEXTREL: Final = 22


@final
class DynamicTables:
    """The constructor sizes `sections`, and `write_contents` fills them after layout."""

    sections: list[Section]
    _relocator: Relocator
    _symbols: list[ElfSymbol]
    _name_offsets: list[int]
    _tags: dict[int, Section | int]
    _symbol_table: Section
    _hash_table: Section
    _string_table: Section
    _relocation_table: Section
    _dynamic_table: Section

    def __init__(self, exported_symbols: list[ElfSymbol], relocator: Relocator) -> None:
        self._relocator = relocator
        self._symbols = [*relocator.proxy_symbols.values(), *exported_symbols]
        names = [symbol.name for symbol in self._symbols]
        strings, self._name_offsets = build_string_table(names)
        self._symbol_table = _create_table_section(".dynsym", elf.SHT_DYNSYM, SYMBOL.size, len(names) + 1)
        self._hash_table = Section(
            ".hash", elf.SHT_HASH, SHF_ALLOC, elf.pack_dwords(build_hash_table(strings, self._name_offsets)), 4
        )
        self._hash_table.entry_size = 4
        self._string_table = Section(".dynstr", elf.SHT_STRTAB, SHF_ALLOC, strings)
        self._relocation_table = _create_table_section(
            ".rela.dyn", elf.SHT_RELA, elf.RELA.size, len(relocator.dynamic_relocations)
        )
        self._tags = {
            _DT_SYMTAB: self._symbol_table,
            _DT_SYMENT: SYMBOL.size,
            _DT_STRTAB: self._string_table,
            _DT_STRSZ: len(strings),
            _DT_HASH: self._hash_table,
        }
        if relocator.dynamic_relocations:
            self._tags |= {
                _DT_RELA: self._relocation_table,
                _DT_RELASZ: self._relocation_table.size,
                _DT_RELAENT: elf.RELA.size,
            }
        section: Section
        for section, _ in relocator.dynamic_relocations:
            if not section.flags & SHF_WRITE:
                self._tags[_DT_TEXTREL] = 0
        self._dynamic_table = _create_table_section(".dynamic", elf.SHT_DYNAMIC, elf.DYNAMIC.size, len(self._tags) + 1)
        self._dynamic_table.flags |= SHF_WRITE
        table_sections = (
            self._symbol_table,
            self._hash_table,
            self._string_table,
            self._relocation_table,
            self._dynamic_table,
            relocator.got,
        )
        self.sections = [section for section in table_sections if section.size]

    def write_contents(self, layout: OutputLayout) -> None:
        section_addresses = layout.section_addresses
        layout.write_section(
            self._symbol_table, build_symbol_table(self._symbols, self._name_offsets, section_addresses)[0]
        )
        tags = [
            (tag, value if isinstance(value, int) else section_addresses[value][1]) for tag, value in self._tags.items()
        ]
        layout.write_section(self._dynamic_table, b"".join([elf.DYNAMIC.pack(*entry) for entry in tags]))
        links = {
            self._symbol_table: self._string_table,
            self._hash_table: self._symbol_table,
            self._dynamic_table: self._string_table,
        }
        if self._relocation_table.size:
            layout.write_section(self._relocation_table, self._relocator.build_dynamic_table(layout, self._symbols))
            links[self._relocation_table] = self._symbol_table
        for section, linked_section in links.items():
            layout.output_locations[section][0].link = section_addresses[linked_section][0]
        layout.output_locations[self._symbol_table][0].info = len(self._relocator.proxy_symbols) + 1


def _create_table_section(name: str, kind: int, entry_size: int, entry_count: int) -> Section:
    section: Section = Section(name, kind, SHF_ALLOC, bytes(entry_size * entry_count), 8)
    section.entry_size = entry_size
    return section
