"""Reads relocatable objects and linked code objects. Time and memory are bounded by the size of the file."""

from bisect import bisect_right
from collections.abc import Iterator
from struct import Struct
from typing import Any, final

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf import structures as elf
from amdgpu_core.objects.elf.model import ElfHeader, ElfSymbol, ObjectFile, Relocation, Section
from amdgpu_core.objects.elf.notes import NoteKind, unpack_notes
from amdgpu_core.objects.elf.tables import SYMBOL
from amdgpu_core.support.native import Chars, find_byte, i64, load_dword, python_class, python_function, slice_bytes
from amdgpu_core.support.records import Record

type FileContent = bytes | memoryview

_SHT_GNU_HASH, _SHT_LLVM_ADDRSIG = 0x6FFFFFF6, 0x6FFF4C03
_GENERATED_SECTION_TYPES = {
    *(0, elf.SHT_SYMTAB, elf.SHT_STRTAB, elf.SHT_RELA, elf.SHT_HASH, elf.SHT_DYNAMIC, elf.SHT_REL, elf.SHT_DYNSYM),
    *(elf.SHT_GROUP, elf.SHT_SYMTAB_SHNDX, _SHT_GNU_HASH, _SHT_LLVM_ADDRSIG),
}
"""The section types that a writer or linker generates, which are omitted from `ObjectFile.sections`."""
_SHF_COMPRESSED = 0x800
_MACHINE_OFFSET = 18
_WORD = Struct("<I")
_NAME_BYTES_PER_FILE_BYTE = 16
"""Limits the total length of names. Strings may overlap, so the total could otherwise be quadratic in the file size."""


@python_class
class ElfFile(Record):
    """A parsed ELF file. Symbol values and relocation offsets are relative to their section, even in a linked file.

    In a linked file, each section has an `address` and only its dynamic relocations. A relocation without a symbol,
    such as R_RELATIVE64, whose addend is an address, references an unnamed absolute symbol of value 0.
    """

    contents: ObjectFile
    is_linked: bool

    def iterate_notes(self) -> Iterator[tuple[NoteKind, bytes]]:
        for section in self.contents.sections:
            if section.kind == model.SHT_NOTE:
                yield from unpack_notes(section.data)


class SectionHeader(Record):
    name_offset: int
    kind: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def is_amdgpu_elf(data: FileContent) -> bool:
    """Return whether `data` is an ELF file for an AMD GPU, or one that is too short to tell."""
    machine = int.from_bytes(data[_MACHINE_OFFSET : _MACHINE_OFFSET + 2], "little")
    return data[:4] == elf.MAGIC[:4] and (machine == elf.EM_AMDGPU or len(data) < elf.FILE_HEADER.size)


def read_elf(data: FileContent) -> ElfFile:
    """Parse a relocatable object or a code object. Raise Rejected if `data` is neither, or is malformed."""
    return _ElfReader(data).read_file()


def read_object(data: FileContent) -> ObjectFile:
    """Parse a relocatable object. Raise Rejected unless `data` is a valid linker input."""
    contents, is_linked = read_elf(data)
    if is_linked:
        raise Rejected("this is a linked code object", "only relocatable objects can be linked", code="format")
    for section in contents.sections:
        if section.flags & _SHF_COMPRESSED:
            raise Rejected(f"section {section.name} is compressed", "build the object without -gz", code="format")
    return contents


def read_host_sections(data: FileContent) -> list[tuple[str, SectionHeader]]:
    """Return the name and header of each section in a 64-bit little-endian ELF file for any machine."""
    return _ElfReader(data, requires_amdgpu=False).list_section_headers()


def make_format_error(reason: str) -> Rejected:
    return Rejected(f"the file is malformed or truncated: {reason}", code="format")


def index_symbols(symbols: list[ElfSymbol], suffix: str) -> dict[str, ElfSymbol]:
    """Return the symbols whose names end with `suffix`, by name. A global or weak one replaces a local one."""
    symbols_by_name: dict[str, ElfSymbol] = {}
    symbol: ElfSymbol
    for symbol in symbols:
        if symbol.name.endswith(suffix):
            previous: ElfSymbol | None = symbols_by_name.get(symbol.name)
            if previous is None or previous.binding == model.STB_LOCAL or symbol.binding != model.STB_LOCAL:
                symbols_by_name[symbol.name] = symbol
    return symbols_by_name


def filter_entry_symbols(sections: list[Section], symbols: list[ElfSymbol], kernel_names: set[str]) -> list[ElfSymbol]:
    """Return the symbols that are inside or at the end of an executable section, and may name a kernel or function.

    A kernel can have thousands of local labels without a type. Those count only if they are in `kernel_names`.
    """
    code_sizes: dict[Section | int, int] = {
        section: len(section.data) for section in sections if section.flags & model.SHF_EXECINSTR
    }
    entry_symbols = []
    symbol: ElfSymbol
    for symbol in symbols:
        if symbol.kind == model.STT_NOTYPE and symbol.binding == model.STB_LOCAL and symbol.name not in kernel_names:
            continue
        if symbol.kind != model.STT_SECTION and symbol.value <= code_sizes.get(symbol.section, -1):
            entry_symbols.append(symbol)
    return entry_symbols


def _load_unsigned(chars: Chars, offset: i64) -> int:
    """Load an unsigned 64-bit integer."""
    if not load_dword(chars, offset + 4):
        return load_dword(chars, offset)
    return int.from_bytes(slice_bytes(chars, offset, offset + 8), "little")


@final
class _ElfReader:
    _data: FileContent
    _header: ElfHeader
    _is_linked: bool
    _section_headers: list[SectionHeader]
    _names_index: int
    _name_bytes_left: i64
    _sections: dict[int, Section]
    _symbol_tables: dict[int, list[ElfSymbol]]
    _null_symbol: ElfSymbol

    @python_function
    def __init__(self, data: FileContent, requires_amdgpu: bool = True) -> None:
        if data[:4] != elf.MAGIC[:4]:
            raise Rejected("this is not an ELF file", code="format")
        if len(data) < elf.FILE_HEADER.size:
            raise make_format_error(f"an ELF header has {elf.FILE_HEADER.size} bytes, but the file has {len(data)}")
        magic, os_abi, abi_version, kind, machine, _, _, _, headers_offset, flags, *_, section_count, names_index = (
            elf.FILE_HEADER.unpack_from(data)
        )
        if magic != elf.MAGIC or (requires_amdgpu and machine != elf.EM_AMDGPU):
            raise Rejected("this ELF file is not for a 64-bit AMD GPU", code="format")
        if requires_amdgpu and kind not in (elf.ET_REL, elf.ET_DYN):
            raise Rejected(f"ELF type {kind} is neither a relocatable object nor a code object", code="format")
        if not headers_offset:
            raise Rejected("this ELF file has no section headers", code="format")
        self._data = data
        self._header = ElfHeader(os_abi, abi_version, flags)
        self._is_linked = kind == elf.ET_DYN
        null_header = self._read_section_headers(headers_offset, 1)[0]
        self._section_headers = self._read_section_headers(headers_offset, section_count or null_header.size)
        self._names_index = null_header.link if names_index == model.SHN_XINDEX else names_index
        headers_with_data = [header for header in self._section_headers if header.kind not in (0, model.SHT_NOBITS)]
        if any(header.offset + header.size > len(data) for header in headers_with_data):
            raise make_format_error(f"a section extends past the end of the file at offset {len(data):#x}")
        if sum(header.size for header in headers_with_data) > len(data):
            raise make_format_error(f"the sections overlap: their total size exceeds the file size, {len(data)}")
        self._name_bytes_left = _NAME_BYTES_PER_FILE_BYTE * len(data)
        self._sections = {}
        self._symbol_tables = {}
        self._null_symbol = ElfSymbol("", model.SHN_ABS)

    def _read_section_headers(self, offset: int, count: int) -> list[SectionHeader]:
        end = offset + elf.SECTION_HEADER.size * count
        if end > len(self._data):
            raise make_format_error(f"the section headers end at offset {end:#x}, past the end of the file")
        return list(map(SectionHeader._make, elf.SECTION_HEADER.iter_unpack(self._data[offset:end])))

    @python_function
    def list_section_headers(self) -> list[tuple[str, SectionHeader]]:
        section_names = self._read_string_table(self._names_index)
        return [(self._read_string(section_names, header.name_offset), header) for header in self._section_headers]

    @python_function
    def read_file(self) -> ElfFile:
        section_names = self._read_string_table(self._names_index)
        indices_by_type: dict[int, list[int]] = {}
        for index, header in enumerate(self._section_headers):
            indices_by_type.setdefault(header.kind, []).append(index)
            is_source_table = header.kind == elf.SHT_STRTAB and header.flags & model.SHF_EXCLUDE  # `.amdgpu.strtab`
            if header.kind not in _GENERATED_SECTION_TYPES or is_source_table:
                self._sections[index] = self._read_section(header, self._read_string(section_names, header.name_offset))
        for index, section in self._sections.items():
            if section.flags & model.SHF_LINK_ORDER and not self._is_linked:
                section.link = self._sections.get(self._section_headers[index].link)
        extended_index_headers = [
            self._section_headers[index] for index in indices_by_type.get(elf.SHT_SYMTAB_SHNDX, ())
        ]
        for kind in elf.SHT_SYMTAB, elf.SHT_DYNSYM:
            if len(indices_by_type.get(kind, ())) > 1:
                raise make_format_error(f"there are {len(indices_by_type[kind])} symbol tables of section type {kind}")
            for index in indices_by_type.get(kind, ()):
                extension_headers = [header for header in extended_index_headers if header.link == index]
                self._symbol_tables[index] = self._read_symbols(self._section_headers[index], extension_headers)
        symbols = self._merge_symbol_tables()
        for index in indices_by_type.get(elf.SHT_GROUP, ()):
            self._read_group(self._section_headers[index])
        allocated_sections = [
            section for section in self._sections.values() if section.flags & model.SHF_ALLOC and section.data
        ]
        allocated_sections.sort(key=lambda section: section.address)
        for index in (*indices_by_type.get(elf.SHT_RELA, ()), *indices_by_type.get(elf.SHT_REL, ())):
            self._read_relocations(self._section_headers[index], allocated_sections)
        sections = list(self._sections.values())
        if any(relocation.symbol is self._null_symbol for section in sections for relocation in section.relocations):
            symbols.append(self._null_symbol)
        return ElfFile(ObjectFile(self._header, sections, symbols), self._is_linked)

    def _read_section_data(self, header: SectionHeader) -> bytes:
        return bytes(self._data[header.offset : header.offset + header.size])

    def _unpack_records(self, header: SectionHeader, record: Struct) -> Iterator[tuple[Any, ...]]:
        return record.iter_unpack(self._read_table(header, record))

    def _read_table(self, header: SectionHeader, record: Struct) -> bytes:
        if header.size % record.size:
            raise make_format_error(
                f"the size {header.size} of the table at offset {header.offset:#x} is not a multiple of {record.size}"
            )
        return self._read_section_data(header)

    def _read_string_table(self, index: int) -> bytes:
        if index >= len(self._section_headers) or self._section_headers[index].kind != elf.SHT_STRTAB:
            raise make_format_error(f"section {index} is not a string table")
        return self._read_section_data(self._section_headers[index])

    def _read_string(self, strings: bytes, start: i64) -> str:
        end: i64 = find_byte(strings, 0, start, len(strings)) if start < len(strings) else -1
        self._name_bytes_left -= end - start
        if end < 0:
            raise make_format_error(f"the string at offset {start:#x} of a string table has no terminating NUL")
        if self._name_bytes_left < 0:
            raise make_format_error(f"the names total more than {_NAME_BYTES_PER_FILE_BYTE} times the file size")
        return strings[start:end].decode("utf-8", "surrogateescape")

    def _read_section(self, header: SectionHeader, name: str) -> Section:
        if header.alignment & header.alignment - 1:
            raise make_format_error(f"the alignment {header.alignment} of section {name} is not a power of two")
        section = Section(name, header.kind, header.flags, b"", header.alignment or 1)
        if header.kind == model.SHT_NOBITS:
            section.nobits_size = header.size
        else:
            section.data = self._read_section_data(header)
        section.entry_size = header.entry_size
        section.address = header.address
        return section

    def _read_symbols(self, table: SectionHeader, extension_headers: list[SectionHeader]) -> list[ElfSymbol]:
        strings = self._read_string_table(table.link)
        extended_indices = (
            [index for (index,) in self._unpack_records(extension_headers[0], _WORD)] if extension_headers else []
        )
        content: bytes = self._read_table(table, SYMBOL)
        entry_size: i64 = SYMBOL.size
        symbols: list[ElfSymbol] = []
        symbol_index: i64
        for symbol_index in range(len(content) // entry_size):
            offset: i64 = entry_size * symbol_index
            attributes: i64 = load_dword(content, offset + 4)
            symbol: ElfSymbol = ElfSymbol(
                self._read_string(strings, load_dword(content, offset)),
                attributes >> 16,
                _load_unsigned(content, offset + 8),
                _load_unsigned(content, offset + 16),
                attributes >> 4 & 15,
                attributes & 15,
                attributes >> 8 & 3,
            )
            section_index: i64 = attributes >> 16
            if section_index not in (model.SHN_UNDEF, model.SHN_ABS, model.SHN_COMMON, model.SHN_AMDGPU_LDS):
                if section_index == model.SHN_XINDEX and symbol_index < len(extended_indices):
                    section_index = extended_indices[symbol_index]
                self._bind_to_section(symbol, section_index)
            symbols.append(symbol)
        symbols[:1] = [self._null_symbol]
        return symbols

    def _bind_to_section(self, symbol: ElfSymbol, section_index: i64) -> None:
        if section_index >= len(self._section_headers):
            raise make_format_error(f"symbol {symbol.name} has the invalid section index {section_index}")
        section = self._sections.get(section_index)
        if section is None:  # A linker may define symbols in generated sections.
            symbol.section = model.SHN_ABS
            return
        symbol.section = section
        if symbol.kind == model.STT_SECTION:
            symbol.name = section.name
        if self._is_linked:
            symbol.value -= section.address
            if symbol.value < 0:
                raise make_format_error(f"symbol {symbol.name} is below the address of its section {section.name}")

    def _merge_symbol_tables(self) -> list[ElfSymbol]:
        """Return the symbols of all tables. Equal entries of `.symtab` and `.dynsym` become one ElfSymbol."""
        if not self._symbol_tables:
            return []
        first_table, *other_tables = self._symbol_tables.values()
        symbols = first_table[1:]
        symbol: ElfSymbol
        for table in other_tables:
            table_names = {symbol.name for symbol in table}
            table_sections = {symbol.section for symbol in table[1:]}
            existing_symbols = {
                (symbol.name, symbol.section, symbol.value): symbol
                for symbol in symbols
                if symbol.section in table_sections and symbol.name in table_names
            }
            for symbol_index in range(1, len(table)):
                symbol = table[symbol_index]
                table[symbol_index] = existing_symbols.get((symbol.name, symbol.section, symbol.value), symbol)
                if table[symbol_index] is symbol:
                    symbols.append(symbol)
        return symbols

    def _get_symbol(self, table_index: int, symbol_index: int) -> ElfSymbol:
        if not symbol_index:
            return self._null_symbol
        if symbol_index >= len(self._symbol_tables.get(table_index, ())):
            raise make_format_error(f"symbol index {symbol_index} is out of range for section {table_index}")
        return self._symbol_tables[table_index][symbol_index]

    @python_function
    def _read_group(self, header: SectionHeader) -> None:
        if not header.size or not header.info:
            raise make_format_error(f"the section group at offset {header.offset:#x} is empty or has no signature")
        flags, *members = (word for (word,) in self._unpack_records(header, _WORD))
        for member in filter(None, map(self._sections.get, members)):
            member.group, member.is_comdat = self._get_symbol(header.link, header.info), bool(flags & elf.GRP_COMDAT)

    @python_function
    def _read_relocations(self, header: SectionHeader, allocated_sections: list[Section]) -> None:
        if self._is_linked and header.info:  # The linker has already applied these static relocations.
            return
        section = self._sections.get(header.info)
        for offset, kind, symbol_index, *addend in self._unpack_records(
            header, elf.REL if header.kind == elf.SHT_REL else elf.RELA
        ):
            if self._is_linked and allocated_sections:
                next_index = bisect_right(allocated_sections, offset, key=lambda section: section.address)
                section = allocated_sections[next_index - 1]
                offset -= section.address
            end = offset + elf.RELOCATION_SIZES.get(kind, 4)
            if section is None or offset < 0 or end > len(section.data):
                raise make_format_error(f"the relocation at offset {offset:#x} is outside its section")
            value = addend[0] if addend else int.from_bytes(section.data[offset:end], "little", signed=True)
            if kind == model.R_REL16 and not addend:  # A branch offset is in dwords from the next instruction.
                value = 4 * value + 4
            section.relocations.append(Relocation(offset, kind, self._get_symbol(header.link, symbol_index), value))
