"""The source map that the streamer records for listings and transforms, and the location tables for the checker."""

import pytest

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.passes import assemble_text
from amdgpu_core.checker.statements import get_location_tables
from amdgpu_core.objects.elf.writer import write_object

SOURCE = b"""\
.amdgcn_target "amdgcn-amd-amdhsa--gfx900"
.macro load register
  v_mov_b32 \\register, 0x12345 ; has a literal
.endm
entry: s_branch 1f
.if 0
  s_nop 1
.endif
count = 2
.rept count
  load v1
.endr
.data
table: .long 1, 2
.text
1: s_endpgm
"""


def assemble_source(is_recording):
    result = assemble_text(SOURCE, "test.s", AssemblerOptions(record_source_map=is_recording))
    assert result.diagnostics == []
    return result


def get_statement_text(entry):
    source_range = entry.get_source_range()
    return source_range.frame.text[source_range.start : source_range.end].decode()


def test_source_map_has_expanded_statements_in_order():
    entries = assemble_source(True).parser.streamer.source_map
    actual = [
        (get_statement_text(entry), entry.section.section.name, entry.offset, entry.size) for entry in entries[1:]
    ]
    assert actual == [
        ("entry:", ".text", 0, 0),
        ("s_branch 1f", ".text", 0, 4),
        ("count = 2", ".text", 4, 0),
        ("v_mov_b32 v1, 0x12345", ".text", 4, 8),
        ("v_mov_b32 v1, 0x12345", ".text", 12, 8),
        (".data", ".text", 20, 0),
        ("table:", ".data", 0, 0),
        (".long 1, 2", ".data", 0, 8),
        (".text", ".data", 8, 0),
        ("1:", ".text", 20, 0),
        ("s_endpgm", ".text", 20, 4),
    ]


def test_only_instructions_have_forms():
    entries = assemble_source(True).parser.streamer.source_map
    actual = [(entry.form.mnemonic, entry.offset) for entry in entries if entry.form is not None]
    assert actual == [("s_branch", 0), ("v_mov_b32", 4), ("v_mov_b32", 12), ("s_endpgm", 20)]


def test_only_labels_have_symbols():
    entries = [entry for entry in assemble_source(True).parser.streamer.source_map if entry.label is not None]
    assert [get_statement_text(entry) for entry in entries] == ["entry:", "table:", "1:"]
    assert [entry.label.name for entry in entries[:2]] == ["entry", "table"]
    for entry in entries:
        assert (entry.label.section, entry.label.value) == (entry.section, entry.offset)


def test_recording_is_optional_and_does_not_change_the_object():
    unrecorded, recorded = assemble_source(False), assemble_source(True)
    assert unrecorded.parser.streamer.source_map is None
    assert write_object(unrecorded.object_file) == write_object(recorded.object_file)


@pytest.mark.parametrize("option", ["record_locations", "record_source_map"])
def test_location_table_has_the_statements_with_bytes_in_offset_order(option):
    source = SOURCE + b".subsection 1\n.long 7\n.subsection 0\n.rept 40\ns_nop 2\n.endr\n"
    streamer = assemble_text(source, "test.s", AssemblerOptions(**{option: True})).parser.streamer
    table = {section.name: table for section, table in get_location_tables(streamer).items()}[".text"]
    actual = []
    for index in range(table.row_count):
        frame, start, end = table.get_source_range(index)
        actual.append((table.get_offset(index), frame.text[start:end].decode(), table.is_instruction(index)))
    assert actual == [
        (0, "s_branch 1f", True),
        (4, "v_mov_b32 v1, 0x12345", True),
        (12, "v_mov_b32 v1, 0x12345", True),
        (20, "s_endpgm", True),
        *((offset, "s_nop 2", True) for offset in range(24, 184, 4)),
        (184, ".long 7", False),
    ]
    assert [table.find_row(offset) for offset in (0, 4, 11, 12, 187)] == [0, 1, 1, 2, 44]
