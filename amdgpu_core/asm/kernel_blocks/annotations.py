"""Shows the declarations and names of kernel blocks in listings, as comments."""

import re
from collections import ChainMap
from collections.abc import Mapping

from amdgpu_core.asm.kernel_blocks.names import NAME_PATTERN, NameTable
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.registers import Register
from amdgpu_core.support.records import Record


class _DirectiveRecord(Record):
    declared: Mapping[str, Register | int]
    scope_depth: int
    """The number of open scopes after the directive."""


class Annotations:
    """Records each block directive in the source map, so that the names in scope are known at any statement."""

    def __init__(self, parser: AsmParser, names: NameTable) -> None:
        self._parser, self._names = parser, names
        self._directives: dict[SourceMapEntry, _DirectiveRecord] = {}

    def record_directive(self, declared: Mapping[str, Register | int] = frozendict()) -> None:
        """End the current statement, which has just declared `declared` or changed the scope."""
        parser = self._parser
        try:
            parser.lexer.expect_end()
        except Rejected as error:  # Not raised, since the directive has taken effect.
            parser.diagnostics.report_error(error)
            parser.lexer.skip_statement()
        if parser.streamer.source_map is not None:
            entry = parser.streamer.record_statement(parser.streamer.section, parser.streamer.section.size)
            self._directives[entry] = _DirectiveRecord(declared, len(self._names.scopes))

    def create_annotator(self) -> ListingAnnotator:
        return ListingAnnotator(self._directives)


class ListingAnnotator:
    """Tracks the names in scope. Pass it every statement of the source map, in order."""

    def __init__(self, directives: Mapping[SourceMapEntry, _DirectiveRecord]) -> None:
        self._directives = directives
        self._values: ChainMap[str, Register | int] = ChainMap()

    def format_statement(self, entry: SourceMapEntry, text: str) -> str:
        """Return the plain form of `text`, a statement that is not an instruction."""
        if (record := self._directives.get(entry)) is None:
            return self.substitute_constants(text)
        while len(self._values.maps) != record.scope_depth:
            is_closed = len(self._values.maps) > record.scope_depth
            self._values = self._values.parents if is_closed else self._values.new_child()
        self._values.update(record.declared)
        values = ", ".join(f"{name} = {value}" for name, value in record.declared.items())
        return f"; {_join_lines(text)}" + (f" ; {values}" if values else "")

    def substitute_constants(self, text: str) -> str:
        """Replace each name of an argument or an LDS variable in `text` with its value."""
        if len(self._values.maps) == 1:
            return text

        def substitute_word(match: re.Match[str]) -> str:
            value = self._values.get(match[0])
            is_keyword = text.endswith("@", 0, match.start()) or text.startswith(":", match.end())
            return str(value) if isinstance(value, int) and not is_keyword else match[0]

        return NAME_PATTERN.sub(substitute_word, text)

    def format_comment(self, source_text: str) -> str:
        """Return a comment with the instruction `source_text` if it uses a name, and otherwise ""."""
        words = NAME_PATTERN.findall(source_text)
        has_name = any(word.removesuffix(".l").removesuffix(".h") in self._values for word in words)
        return f"; {_join_lines(source_text)}" if has_name else ""


def _join_lines(text: str) -> str:
    """A statement spans lines if it contains a block comment that does."""
    return text.replace("\n", " ")
