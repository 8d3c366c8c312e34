"""Subsections, which the section holds in numeric order.

Each is assembled at its final offset, which is a provisional size: a label is a section offset from its definition on.
"""

from amdgpu_core.asm.dwarf.line_program import LocState
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.expression_tree import make_symbol_expr
from amdgpu_core.syntax.identifiers import AsmSymbol


class Subsection(Record):
    contents: SectionBuffer
    """While the subsection is current, this is swapped with the section's, and so holds subsection 0."""
    assumed_start: int
    start_symbol: AsmSymbol
    """Defined at the end of the source, as the actual start."""


class SubsectionState:
    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.subsections: dict[SectionBuffer, dict[int, Subsection]] = {}

    def switch_subsection(self, section: SectionBuffer, number: int) -> None:
        """Make subsection `number` of `section` current. Every other section is left in its subsection 0."""
        streamer = self.parser.streamer
        if (section, number) == (streamer.section, streamer.subsection):
            return
        self.parser.notify_listeners("on_section_exit")
        if program := self.parser.get_state(LocState).programs.get(streamer.section):
            program.end_sequence(streamer.section.size)
        if streamer.subsection:
            streamer.section.swap_contents(self.subsections[streamer.section][streamer.subsection].contents)
        if number:
            section.swap_contents(self._get_subsection(section, number).contents)
        streamer.section, streamer.subsection = section, number

    def _get_subsection(self, section: SectionBuffer, number: int) -> Subsection:
        subsections = self.subsections.setdefault(section, {})
        if number not in subsections:
            symbol, contents = AsmSymbol("."), SectionBuffer(section.section, section.size_limit)
            start = self.parser.evaluate_size(make_symbol_expr(symbol), self.parser.lexer.statement_start)
            contents.reserve_bytes(start)
            subsections[number] = Subsection(contents, start, symbol)
        return subsections[number]

    def on_source_end(self) -> None:
        self.switch_subsection(self.parser.streamer.section, 0)
        for section, subsections in self.subsections.items():
            for _, (contents, assumed_start, symbol) in sorted(subsections.items()):
                symbol.is_defined, symbol.is_absolute, symbol.value = True, True, section.size
                section.emit_bytes(bytes(contents.storage[assumed_start : contents.size]), 1)
            # If a start was wrong, another pass follows. Until then, every offset must be within the section.
            section.reserve_bytes(max(0, *(item.contents.size - section.size for item in subsections.values())))
        self.parser.streamer.is_out_of_order = True
