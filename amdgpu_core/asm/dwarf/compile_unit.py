"""`-g`: a compile unit for the assembly source, with an entry for each label and a line row for each instruction."""

import os
from bisect import bisect_right
from itertools import accumulate

from amdgpu_core.asm.dwarf.line_program import LineEntry
from amdgpu_core.asm.dwarf.line_table import FileEntry, LineTable, get_compilation_directory, remap_path
from amdgpu_core.asm.dwarf.writer import ADDRESS_SIZE, OFFSET_SIZE, DwarfWriter, encode_uleb128s
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.asm.streamer import SourceMapEntry, create_label
from amdgpu_core.support.native import Text
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.identifiers import AsmSymbol
from amdgpu_core.syntax.lexer import GENERATED_FILE, InputFrame
from amdgpu_core.syntax.line_markers import LineMarkerTable
from amdgpu_core.syntax.sources import encode_text

_TAG_LABEL, _TAG_COMPILE_UNIT = 0x0A, 0x11
_AT_NAME, _AT_STMT_LIST, _AT_LOW_PC, _AT_HIGH_PC, _AT_LANGUAGE, _AT_COMP_DIR = 0x03, 0x10, 0x11, 0x12, 0x13, 0x1B
_AT_PRODUCER, _AT_DECL_FILE, _AT_DECL_LINE, _AT_RANGES = 0x25, 0x3A, 0x3B, 0x55
_FORM_ADDR, _FORM_DATA2, _FORM_DATA4, _FORM_STRING, _FORM_SEC_OFFSET = 0x01, 0x05, 0x06, 0x08, 0x17
_FORM_SIZES = {_FORM_ADDR: ADDRESS_SIZE, _FORM_DATA2: 2, _FORM_DATA4: 4, _FORM_SEC_OFFSET: OFFSET_SIZE}
_LANG_MIPS_ASSEMBLER = 0x8001
_UT_COMPILE = 1
_RLE_START_LENGTH = 7


class DebugInfoEntry(Record):
    tag: int
    attributes: list[tuple[int, int, bytes | int | AsmSymbol]]
    """The DW_AT_* code, DW_FORM_* code and value of each attribute."""


def emit_debug_info(parser: AsmParser, file: str) -> None:
    """Emit the debug sections from the streamer's source map. As in LLVM, do nothing if the source has a line table."""
    table: LineTable = parser.get_state(LineTable)
    if table.files:
        return
    resolver = _LineResolver(table, file)
    labels = []
    row, previous_expansion = LineEntry(), None
    for entry in parser.streamer.get_statements_by_offset():
        if entry.form is not None:
            # An instruction maps to the line that contains it, which may be in a macro body. The outermost macro call
            # also gets a row, of zero length, so that a breakpoint can be set on it.
            program, expansion = table.loc_state.get_program(entry.section), _find_outermost_expansion(entry.frame)
            row.offset = entry.offset
            if expansion is not None and expansion is not previous_expansion and expansion.parent is not None:
                row.file, row.line = resolver.get_file_and_line(expansion.parent, expansion.call_offset)
                program.add_entry(row)
            row.file, row.line = resolver.get_file_and_line(entry.frame, entry.start)
            program.add_entry(row)
            previous_expansion = expansion
        elif entry.label is not None and not entry.label.is_temporary:
            labels.append((entry.label.name, entry))
    programs = table.loc_state.programs
    if sections := list(programs):
        entries = [_build_label_entry(name, entry, resolver) for name, entry in labels if entry.section in programs]
        unit = _build_unit_entry(parser, file, table, sections)
        _emit_address_ranges(parser, _emit_entries(parser, table.loc_state.version, [unit, *entries]), sections)


def _find_outermost_expansion(frame: InputFrame) -> InputFrame | None:
    """Return the outermost expansion that encloses `frame` within its file, or None if `frame` is a file."""
    expansion = None
    while frame.definition_frame is not None and frame.parent is not None:
        expansion, frame = frame, frame.parent
    return expansion


class _LineResolver:
    """Maps source positions to file and line numbers by bisection. `LineIndex` is too slow for every instruction."""

    def __init__(self, table: LineTable, file: str) -> None:
        self._table = table
        self._file_numbers: dict[str, int] = {}
        self._line_ends: dict[Text, list[int]] = {}
        self._marker_tables: dict[Text, LineMarkerTable] = {}
        self._first_file_number = 0 if table.loc_state.version >= 5 else 1
        self._get_file_number(file)

    def get_file_and_line(self, frame: InputFrame, position: int) -> tuple[int, int]:
        line = 1
        if frame.file == GENERATED_FILE and frame.parent is not None:
            frame, position = frame.parent, frame.call_offset
        while frame.definition_frame is not None:
            if frame.definition_frame.text is not frame.text:
                line += self._count_lines_before(frame.text, position)
                position = frame.definition_offset
            frame = frame.definition_frame
        if (markers := self._marker_tables.get(frame.text)) is None:
            markers = self._marker_tables[frame.text] = LineMarkerTable(frame.text)
        file, line = markers.map_line(frame.file, line + self._count_lines_before(frame.text, position))
        return self._get_file_number(file), line

    def _get_file_number(self, file: str) -> int:
        if file not in self._file_numbers:
            file_number = self._file_numbers[file] = self._first_file_number + len(self._file_numbers)
            source_range = self._table.parser.diagnostics.get_statement_range()
            self._table.add_file(file_number, FileEntry(b"", os.fsencode(file), source_range))
        return self._file_numbers[file]

    def _count_lines_before(self, text: Text, position: int) -> int:
        line_ends = self._line_ends.get(text)
        if line_ends is None:
            line_ends = self._line_ends[text] = list(accumulate([len(line) + 1 for line in text[:].split(b"\n")]))
        return bisect_right(line_ends, position)


def _build_label_entry(name: str, statement: SourceMapEntry, resolver: _LineResolver) -> DebugInfoEntry:
    file, line = resolver.get_file_and_line(statement.frame, statement.start)
    return DebugInfoEntry(
        _TAG_LABEL,
        [
            (_AT_NAME, _FORM_STRING, encode_text(name)),
            (_AT_DECL_FILE, _FORM_DATA4, file),
            (_AT_DECL_LINE, _FORM_DATA4, line),
            (_AT_LOW_PC, _FORM_ADDR, create_label(statement.section, statement.offset)),
        ],
    )


def _build_unit_entry(parser: AsmParser, file: str, table: LineTable, sections: list[SectionBuffer]) -> DebugInfoEntry:
    options, version = parser.context.options, table.loc_state.version
    offset_form = _FORM_SEC_OFFSET if version >= 4 else _FORM_DATA4
    unit = DebugInfoEntry(_TAG_COMPILE_UNIT, [(_AT_STMT_LIST, offset_form, table.emit_table())])
    if len(sections) > 1 and version >= 3:
        unit.attributes.append((_AT_RANGES, offset_form, _emit_ranges(parser, version, sections)))
    else:
        unit.attributes.append((_AT_LOW_PC, _FORM_ADDR, create_label(sections[0], 0)))
        unit.attributes.append((_AT_HIGH_PC, _FORM_ADDR, create_label(sections[0], sections[0].size)))
    unit.attributes.extend(
        [
            (_AT_NAME, _FORM_STRING, remap_path(os.fsencode(file), options)),
            (_AT_COMP_DIR, _FORM_STRING, remap_path(get_compilation_directory(options), options)),
            (_AT_PRODUCER, _FORM_STRING, b"amdgpu"),
            (_AT_LANGUAGE, _FORM_DATA2, _LANG_MIPS_ASSEMBLER),
        ]
    )
    return unit


def _emit_entries(parser: AsmParser, version: int, entries: list[DebugInfoEntry]) -> AsmSymbol:
    """Emit `entries`, a compile unit followed by its children, and their abbreviations. Return the unit's label."""
    abbrev_writer, writer = DwarfWriter(parser, ".debug_abbrev"), DwarfWriter(parser, ".debug_info")
    abbrev_codes: dict[int, int] = {}
    with writer.prefix_length():
        writer.emit_integer(version, 2)
        writer.emit_bytes(bytes([_UT_COMPILE, ADDRESS_SIZE]) * (version >= 5))
        writer.emit_reference(abbrev_writer.start, OFFSET_SIZE)
        writer.emit_bytes(bytes([ADDRESS_SIZE]) * (version < 5))
        for tag, attributes in entries:
            if tag not in abbrev_codes:
                abbrev_codes[tag] = len(abbrev_codes) + 1
                attribute_specs = [code for attribute in attributes for code in attribute[:2]]
                abbrev_writer.emit_bytes(
                    encode_uleb128s(abbrev_codes[tag], tag, tag == _TAG_COMPILE_UNIT, *attribute_specs, 0, 0)
                )
            writer.emit_bytes(encode_uleb128s(abbrev_codes[tag]))
            for _, form, value in attributes:
                if isinstance(value, bytes):
                    writer.emit_string(value)
                elif isinstance(value, int):
                    writer.emit_integer(value, _FORM_SIZES[form])
                else:
                    writer.emit_reference(value, _FORM_SIZES[form])
        writer.emit_bytes(encode_uleb128s(0))
    abbrev_writer.emit_bytes(encode_uleb128s(0))
    return writer.start


def _emit_ranges(parser: AsmParser, version: int, sections: list[SectionBuffer]) -> AsmSymbol:
    if version < 5:
        writer = DwarfWriter(parser, ".debug_ranges")
        for section in sections:
            writer.emit_integer(-1, ADDRESS_SIZE)  # a base address selection entry
            writer.emit_reference(create_label(section, 0), ADDRESS_SIZE)
            writer.emit_integer(0, ADDRESS_SIZE)
            writer.emit_integer(section.size, ADDRESS_SIZE)
        writer.emit_bytes(bytes(2 * ADDRESS_SIZE))
        return writer.start
    writer = DwarfWriter(parser, ".debug_rnglists")
    with writer.prefix_length():
        writer.emit_integer(version, 2)
        writer.emit_bytes(bytes([ADDRESS_SIZE, 0]) + bytes(4))  # segment_selector_size and offset_entry_count are 0
        start = writer.create_current_label()
        for section in sections:
            writer.emit_integer(_RLE_START_LENGTH, 1)
            writer.emit_reference(create_label(section, 0), ADDRESS_SIZE)
            writer.emit_bytes(encode_uleb128s(section.size))
        writer.emit_bytes(encode_uleb128s(0))
    return start


def _emit_address_ranges(parser: AsmParser, unit: AsmSymbol, sections: list[SectionBuffer]) -> None:
    writer = DwarfWriter(parser, ".debug_aranges")
    with writer.prefix_length():
        writer.emit_integer(2, 2)  # the version of .debug_aranges is independent of the DWARF version
        writer.emit_reference(unit, OFFSET_SIZE)
        writer.emit_bytes(bytes([ADDRESS_SIZE, 0]) + bytes(4))  # segment_selector_size is 0; padding follows
        for section in sections:
            writer.emit_reference(create_label(section, 0), ADDRESS_SIZE)
            writer.emit_integer(section.size, ADDRESS_SIZE)
        writer.emit_bytes(bytes(2 * ADDRESS_SIZE))
