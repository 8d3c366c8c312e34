"""The structures of a 64-bit little-endian ELF file, and the output code that the writer and the linker share."""

from collections.abc import Sequence
from struct import Struct
from typing import final

from amdgpu_core.objects.elf.model import (
    R_ABS64,
    R_NONE,
    R_REL16,
    R_REL64,
    R_RELATIVE64,
    SHN_LORESERVE,
    SHN_XINDEX,
    SHT_NOBITS,
    ElfHeader,
    ElfSymbol,
    Section,
)
from amdgpu_core.objects.elf.tables import SYMBOL, build_string_table, build_symbol_table, list_symbol_names
from amdgpu_core.support.native import i64

type Chunks = list[bytes | bytearray]
"""The contents of a file in consecutive chunks. Writing them separately avoids copying the whole file."""

MAGIC = b"\x7fELF\x02\x01\x01"
ET_REL, ET_DYN = 1, 3
EM_AMDGPU = 224

SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_HASH, SHT_DYNAMIC = range(2, 7)
SHT_REL, SHT_DYNSYM, SHT_GROUP, SHT_SYMTAB_SHNDX = 9, 11, 17, 18
SHF_INFO_LINK = 0x40
GRP_COMDAT = 1
PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_PHDR = 1, 2, 4, 6

FILE_HEADER = Struct("<7sBB7xHHIQQQIHHHHHH")
SECTION_HEADER = Struct("<IIQQQQIIQQ")
PROGRAM_HEADER = Struct("<IIQQQQQQ")
REL, RELA = Struct("<QII"), Struct("<QIIq")
RELOCATION_SIZES = {R_NONE: 0, R_ABS64: 8, R_REL64: 8, R_RELATIVE64: 8, R_REL16: 2}
"""The size in bytes of the relocated field, for the relocation types whose size is not 4."""
DYNAMIC = Struct("<qQ")


@final
class OutputSection:
    """The section header fields and the contents of a section in the output file."""

    name: str
    kind: i64
    flags: int
    data: bytes | bytearray
    alignment: int
    entry_size: int
    size: int
    index: i64
    address: int
    offset: int
    link: i64
    info: i64

    def __init__(
        self,
        name: str,
        kind: i64,
        flags: int = 0,
        data: bytes | bytearray = b"",
        alignment: int = 1,
        entry_size: int = 0,
    ) -> None:
        self.name = name
        self.kind = kind
        self.flags = flags
        self.data = data
        self.alignment = alignment
        self.entry_size = entry_size
        self.size = len(data)
        self.address = self.offset = 0
        self.index = self.link = self.info = 0

    def set_data(self, data: bytes) -> None:
        self.data, self.size = data, len(data)

    def pack_header(self, name_offset: int, offset: int) -> bytes:
        return SECTION_HEADER.pack(
            name_offset, self.kind, self.flags, self.address, offset, self.size,
            self.link, self.info, self.alignment, self.entry_size,
        )  # fmt: skip


def align_up(value: int, alignment: int) -> int:
    return value + -value % alignment


def pack_dwords(values: Sequence[int]) -> bytes:
    return Struct(f"<{len(values)}I").pack(*values)


def append_symbol_table(
    sections: list[OutputSection],
    symbols: list[ElfSymbol],
    first_global_index: int,
    section_addresses: dict[Section, tuple[int, int]],
) -> int:
    """Append `.symtab`, `.strtab` and any `.symtab_shndx` to `sections`. Return the section index of `.symtab`."""
    string_table, name_offsets = build_string_table(list_symbol_names(symbols))
    entries, extended_indices = build_symbol_table(symbols, name_offsets, section_addresses)
    table: OutputSection = OutputSection(".symtab", SHT_SYMTAB, 0, entries, 8, SYMBOL.size)
    sections += table, OutputSection(".strtab", SHT_STRTAB, 0, string_table)
    table.link, table.info = len(sections), first_global_index
    if extended_indices:
        indices = pack_dwords([extended_indices.get(symbol_index, 0) for symbol_index in range(len(symbols) + 1)])
        sections.append(OutputSection(".symtab_shndx", SHT_SYMTAB_SHNDX, 0, indices, 4, 4))
        sections[-1].link = table.link - 1
    return table.link - 1


def build_file_chunks(
    header: ElfHeader, file_type: int, sections: list[OutputSection], program_headers: Sequence[bytes] = ()
) -> Chunks:
    """Return the ELF file. `sections[n]` gets index n + 1, and follows the previous section if its offset is 0."""
    section: OutputSection
    sections = [*sections, OutputSection(".shstrtab", SHT_STRTAB)]
    string_table, name_offsets = build_string_table([section.name for section in sections])
    sections[-1].set_data(string_table)
    section_count = len(sections) + 1
    # Values that overflow e_shnum and e_shstrndx are stored in the null section's header.
    extended_count = section_count if section_count >= SHN_LORESERVE else 0
    extended_index = section_count - 1 if section_count > SHN_LORESERVE else 0
    section_headers = [SECTION_HEADER.pack(0, 0, 0, 0, 0, extended_count, extended_index, 0, 0, 0)]
    body: Chunks = [*program_headers]
    end_offset: int = FILE_HEADER.size + PROGRAM_HEADER.size * len(program_headers)
    for section, name_offset in zip(sections, name_offsets, strict=True):
        offset = section.offset or align_up(end_offset, min(section.alignment or 1, 256))
        if section.kind != SHT_NOBITS:
            body += bytes(offset - end_offset), section.data
            end_offset = offset + len(section.data)
        section_headers.append(section.pack_header(name_offset, offset))
    file_header = FILE_HEADER.pack(
        *(MAGIC, header.os_abi, header.abi_version, file_type, EM_AMDGPU, 1, 0),
        *(FILE_HEADER.size if program_headers else 0, align_up(end_offset, 8), header.flags, FILE_HEADER.size),
        *(PROGRAM_HEADER.size if program_headers else 0, len(program_headers)),
        *(SECTION_HEADER.size, 0 if extended_count else section_count),
        SHN_XINDEX if extended_index else section_count - 1,
    )
    return [file_header, *body, bytes(-end_offset % 8), *section_headers]
