"""The source statements of each section. This module is compiled, because it loops over every statement."""

from collections.abc import Callable

from amdgpu_core.analysis.code_discovery import CodeDiscovery
from amdgpu_core.asm.location_table import LocationTable
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.asm.streamer import ObjectStreamer, SourceMapEntry
from amdgpu_core.objects.elf.model import Section
from amdgpu_core.support.native import i64


def group_by_section(source_map: list[SourceMapEntry]) -> dict[Section, list[SourceMapEntry]]:
    """Group the statements that emitted bytes."""
    groups: dict[Section, list[SourceMapEntry]] = {}
    group: list[SourceMapEntry] = []
    section: SectionBuffer | None = None
    statement: SourceMapEntry
    for statement in source_map:
        if statement.size:
            if statement.section is not section:
                section, group = statement.section, groups.setdefault(statement.section.section, [])
            group.append(statement)
    return groups


def get_location_tables(streamer: ObjectStreamer) -> dict[Section, LocationTable]:
    """Return the tables that `streamer` has recorded, or else build them from its source map."""
    tables: dict[Section, LocationTable] = {}
    table: LocationTable
    statement: SourceMapEntry
    if streamer.source_map is None:
        for buffer in streamer.sections.values():
            if buffer.locations is not None:
                tables[buffer.section] = buffer.locations
                if streamer.is_out_of_order:
                    buffer.locations.sort_rows()
    for section, statements in group_by_section(streamer.get_statements_by_offset()).items():
        table = tables[section] = LocationTable()
        for statement in statements:
            table.add_row(statement.offset, statement.frame, statement.start, statement.end, statement.form is not None)
    return tables


def add_instruction_roots(
    discovery: CodeDiscovery, table: LocationTable, section_start: i64, is_selected: Callable[[int], bool] | None
) -> None:
    """Data directives are not roots, so their bytes are decoded only if an instruction reaches them."""
    index: i64
    for index in range(table.row_count):
        offset: i64 = section_start + table.get_offset(index)
        if table.is_instruction(index) and (is_selected is None or is_selected(offset)):
            discovery.add_root(offset)


def find_misaligned_offsets(table: LocationTable) -> list[int]:
    """Return the offset of the first instruction of each run that is not aligned to a dword."""
    offsets = []
    was_misaligned: bool = False
    index: i64
    for index in range(table.row_count):
        if table.is_instruction(index):
            offset: i64 = table.get_offset(index)
            if offset & 3 and not was_misaligned:
                offsets.append(offset)
            was_misaligned = offset & 3 != 0
    return offsets
