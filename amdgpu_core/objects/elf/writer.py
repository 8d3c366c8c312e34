"""Writes a relocatable object."""

from amdgpu_core.objects.elf.model import OSABI_HSA, R_REL16, SHF_GROUP, ElfSymbol, ObjectFile, Section
from amdgpu_core.objects.elf.structures import (
    ET_REL,
    GRP_COMDAT,
    REL,
    RELA,
    RELOCATION_SIZES,
    SHF_INFO_LINK,
    SHT_GROUP,
    SHT_REL,
    SHT_RELA,
    Chunks,
    OutputSection,
    append_symbol_table,
    build_file_chunks,
    pack_dwords,
)
from amdgpu_core.objects.elf.tables import build_relocation_table, sort_locals_first


def write_object(object_file: ObjectFile) -> bytes:
    return b"".join(build_object_chunks(object_file))


def build_object_chunks(object_file: ObjectFile) -> Chunks:
    symbols, first_global_index = sort_locals_first(object_file.symbols)
    symbol_indices = dict(zip(symbols, range(1, len(symbols) + 1), strict=True))
    output_sections: list[OutputSection] = []
    section_addresses: dict[Section, tuple[int, int]] = {}
    groups: dict[ElfSymbol, tuple[OutputSection, list[int]]] = {}
    symbol_table_users: list[OutputSection] = []
    section: Section
    for section in object_file.sections:
        group = section.group
        if group and group not in groups:  # A group must come before its members.
            output_sections.append(OutputSection(".group", SHT_GROUP, 0, b"", 4, 4))
            output_sections[-1].info = symbol_indices[group]
            symbol_table_users.append(output_sections[-1])
            groups[group] = output_sections[-1], [GRP_COMDAT if section.is_comdat else 0]
        group_flag = SHF_GROUP if group else 0
        flags = section.flags | group_flag
        output_sections.append(
            OutputSection(section.name, section.kind, flags, section.data, section.alignment, section.entry_size)
        )
        output_sections[-1].size, output_sections[-1].address = section.size, section.address
        index = len(output_sections)
        section_addresses[section] = index, 0
        if section.relocations:
            data_with_addends = None if object_file.header.os_abi == OSABI_HSA else _store_implicit_addends(section)
            output_sections[-1].data = data_with_addends or section.data
            output_sections.append(
                _build_relocation_section(section, symbol_indices, has_addends=not data_with_addends)
            )
            output_sections[-1].flags |= group_flag
            output_sections[-1].info = index
            symbol_table_users.append(output_sections[-1])
        if group:
            groups[group][1].extend(range(index, len(output_sections) + 1))

    for section in object_file.sections:
        if section.link:
            output_sections[section_addresses[section][0] - 1].link = section_addresses[section.link][0]
    for table, group_words in groups.values():
        table.set_data(pack_dwords(group_words))
    symbol_table_index = append_symbol_table(output_sections, symbols, first_global_index, section_addresses)
    for table in symbol_table_users:
        table.link = symbol_table_index
    return build_file_chunks(object_file.header, ET_REL, output_sections)


def _store_implicit_addends(section: Section) -> bytearray | None:
    """Return the data of `section` with each addend stored in its relocated field, or None if an addend does not fit.

    Mesa's loader requires this REL form, so it is the default for the ABIs other than HSA.
    """
    data = bytearray(section.data)
    for offset, kind, _, addend in section.relocations:
        size = RELOCATION_SIZES.get(kind, 4)
        if not size:
            continue
        value, remainder = divmod(addend - 4, 4) if kind == R_REL16 else (addend, 0)
        if remainder or value >> 8 * size - 1 not in (0, -1):
            return None
        data[offset : offset + size] = value.to_bytes(size, "little", signed=True)
    return data


def _build_relocation_section(
    section: Section, symbol_indices: dict[ElfSymbol, int], has_addends: bool
) -> OutputSection:
    size = RELA.size if has_addends else REL.size
    entries = build_relocation_table(section.relocations, symbol_indices, size)
    prefix, table_kind = (".rela", SHT_RELA) if has_addends else (".rel", SHT_REL)
    return OutputSection(prefix + section.name, table_kind, SHF_INFO_LINK, entries, 8, size)
