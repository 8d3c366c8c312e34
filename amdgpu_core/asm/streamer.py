"""Emits instructions and data into sections, and optionally records each statement in a source map."""

from typing import Any, final

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.location_table import LocationTable
from amdgpu_core.asm.sections import OutputSizeLimit, SectionBuffer
from amdgpu_core.mc.matcher import Matcher
from amdgpu_core.objects.elf.model import SHF_ALLOC, SHF_EXECINSTR, SHT_PROGBITS, Section
from amdgpu_core.support.native import i64, no_gc, python_function
from amdgpu_core.syntax.identifiers import AsmSymbol
from amdgpu_core.syntax.lexer import InputFrame, Lexer
from amdgpu_core.syntax.sources import decode_text


@final
@no_gc
class SourceMapEntry:
    """A statement after macro expansion, and the `size` bytes that it emitted at `offset` in `section`."""

    index: i64
    """In the source map."""
    is_inserted: bool
    """Whether a transform added it. Such an instruction has the source range of the next statement's mnemonic."""
    frame: InputFrame
    start: i64
    end: i64
    section: SectionBuffer
    offset: i64
    size: i64
    form: Any
    """The Form of an instruction; None for any other statement."""
    label: AsmSymbol | None
    """The symbol of a label statement; None for any other statement."""
    fixups: list[Any] | None
    """Those of an instruction's operands; None if there are none."""

    @property
    def operand_texts(self) -> dict[object, str]:
        """The source text of each operand that has a fixup."""
        texts = {}
        for fixup in self.fixups or ():
            start, end = fixup.source_range.start, fixup.source_range.end
            texts[fixup.encoder.operand] = decode_text(self.frame.text[start:end])
        return texts

    def get_source_range(self) -> SourceRange:
        return SourceRange(self.frame, self.start, self.end)


def create_label(section: SectionBuffer, offset: i64) -> AsmSymbol:
    """Return an anonymous symbol at `offset` in `section`."""
    symbol: AsmSymbol = AsmSymbol(".")
    symbol.is_defined, symbol.section, symbol.value = True, section, offset
    return symbol


@final
class ObjectStreamer:
    section: SectionBuffer
    previous_section: SectionBuffer | None
    subsection: i64
    previous_subsection: i64
    is_out_of_order: bool
    """Whether the source has subsections, so that the offsets in `source_map` may decrease within a section."""
    sections: dict[Any, SectionBuffer]
    """Keyed by the `name` and `unique_key` of `get_or_create_section`."""
    size_limit: OutputSizeLimit
    fixups: list[Any]
    source_map: list[SourceMapEntry] | None
    """Each instruction, label, assignment and non-control directive in source order, or None."""
    is_recording: bool
    """Whether it records `source_map` or else the locations of each section."""
    _lexer: Lexer

    def __init__(self, lexer: Lexer, has_source_map: bool, has_locations: bool) -> None:
        self._lexer = lexer
        self.sections, self.fixups, self.size_limit = {}, [], OutputSizeLimit()
        self.source_map = [] if has_source_map else None
        self.is_recording = has_source_map or has_locations
        self.previous_section, self.is_out_of_order = None, False
        self.subsection = self.previous_subsection = 0
        self.section = self.get_or_create_section(".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR)
        self.section.section.alignment = 4

    def get_or_create_section(self, name: str, kind: int, flags: int, unique_key: Any = None) -> SectionBuffer:
        """`kind` and `flags` apply only to a new section. `unique_key` distinguishes sections with the same `name`."""
        key = (name, unique_key)
        if key not in self.sections:
            self.sections[key] = SectionBuffer(Section(name, kind, flags), self.size_limit)
        return self.sections[key]

    def create_temporary_label(self) -> AsmSymbol:
        """Return an anonymous symbol at the current offset, which is the value of `.` in an expression."""
        return create_label(self.section, self.section.size)

    def emit_instruction(self, matcher: Matcher) -> i64:
        """Append the instruction that `matcher` last encoded, and return its offset in the section."""
        offset: i64 = self.section.size
        self.section.emit_integer(matcher.bits0, min(matcher.size, 8))
        if matcher.size > 8:
            self.section.emit_integer(matcher.bits1, min(matcher.size - 8, 8))
            if matcher.size > 16:
                self.section.emit_integer(matcher.bits2, matcher.size - 16)
        if matcher.literal_size:
            self.section.emit_integer(matcher.literal, matcher.literal_size)
        return offset

    def record_location(
        self, section: SectionBuffer, offset: i64, frame: InputFrame, start: i64, is_instruction: bool
    ) -> None:
        """Record that the current statement, from `start` in `frame`, emitted the bytes of `section` from `offset`."""
        if section.size != offset:
            if section.locations is None:
                section.locations = LocationTable()
            section.locations.add_row(offset, frame, start, self._lexer.get_token_end(), is_instruction)

    def record_statement(self, section: SectionBuffer, offset: i64) -> SourceMapEntry:
        """Record the current statement with the bytes of `section` from `offset` on, in `source_map`."""
        lexer: Lexer = self._lexer
        entry: SourceMapEntry = SourceMapEntry.__new__(SourceMapEntry)
        entry.frame, entry.start, entry.end = lexer.frame, lexer.statement_start, lexer.get_token_end()
        entry.section, entry.offset, entry.size = section, offset, section.size - offset
        entry.form = entry.label = entry.fixups = None
        assert self.source_map is not None
        entry.index, entry.is_inserted = len(self.source_map), False
        self.source_map.append(entry)
        return entry

    @python_function
    def get_statements_by_offset(self) -> list[SourceMapEntry]:
        """Return `source_map`, ordered so that the offsets within each section do not decrease."""
        statements = self.source_map or []
        return sorted(statements, key=lambda entry: entry.offset) if self.is_out_of_order else statements

    def record_definition(self, label: AsmSymbol | None) -> None:
        """Add the current statement to any source map. It defines `label` or, for None, is an assignment."""
        if self.source_map is not None:
            self.record_statement(self.section, self.section.size).label = label
