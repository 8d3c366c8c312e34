"""Observes one line during an assembly, through a private directive before it and another after it.

A symbol can be reassigned and a named register released, so the final state would give wrong values.
"""

import codecs
from contextlib import suppress

from amdgpu_core.diagnostics import AssemblyError, Rejected
from amdgpu_core.explanation import format_encodings
from amdgpu_core.lsp.jobs import BufferAssembly, Buffers, RootSource
from amdgpu_core.support.records import Record
lazy from amdgpu_core.asm.parser import AsmParser
lazy from amdgpu_core.asm.streamer import SourceMapEntry
lazy from amdgpu_core.checker.files import assemble_for_check
lazy from amdgpu_core.syntax.identifiers import AsmSymbol

_BEFORE, _AFTER = b".lsp.before", b".lsp.after"
_MAX_VALUES = 8


class Observation(Record):
    values: list[str]
    """The distinct values of the name, in the order of the line's expansions."""
    is_final_value: bool
    """Whether `values` is from the end of the source, because the line was not assembled."""
    encoding: str
    """The bit diagram of the line's first instruction, or ""."""
    expansion_count: int


class _LineProbe(BufferAssembly):
    def __init__(self, buffers: Buffers, source: RootSource, name: str, is_definition: bool) -> None:
        super().__init__(buffers, source)
        self._name, self._is_definition = name.encode(errors="replace"), is_definition
        self._reset_observations()

    def _reset_observations(self) -> None:
        self._values: dict[object, None] = {}
        self._entries: list[SourceMapEntry] = []
        """The statements of the line's first expansion."""
        self._expansion_count = self._first_index = 0

    def prepare_parser(self, parser: AsmParser) -> None:
        super().prepare_parser(parser)
        self._reset_observations()
        for directive, handler in ((_BEFORE, self._enter_line), (_AFTER, self._leave_line)):
            identifier = parser.context.identifiers.intern_bytes(directive)
            identifier.directive_handler, identifier.is_control_directive = handler, True

    def _enter_line(self, parser: AsmParser) -> None:
        self._expansion_count += 1
        self._first_index = len(parser.streamer.source_map or ())
        if not self._is_definition:
            self._record_value(parser)

    def _leave_line(self, parser: AsmParser) -> None:
        if self._expansion_count == 1 and not self._entries:
            self._entries = (parser.streamer.source_map or [])[self._first_index :]
            self._instruction_set = parser.context.instruction_set
        if self._is_definition:
            self._record_value(parser)

    def _record_value(self, parser: AsmParser) -> None:
        if len(self._values) <= _MAX_VALUES:
            self._values[self._get_value(parser)] = None

    def _get_value(self, parser: AsmParser) -> object:
        """Return a register, an integer, or a symbol that can be evaluated once the source ends."""
        identifier = parser.context.identifiers.intern_bytes(self._name)
        if identifier.is_register_name:
            return parser.kernel_blocks.names.bindings[identifier].value
        symbol = identifier.symbol
        return symbol.value if symbol is not None and symbol.is_defined and symbol.is_absolute else symbol

    def build_observation(self) -> Observation:
        if (parser := self.parser) is None:
            return Observation([], False, "", 0)
        values = [value for value in self._values if value is not None]
        texts = [_format_value(parser, value) for value in values or [self._get_value(parser)]]
        texts = [text for text in dict.fromkeys(texts) if text]
        texts[_MAX_VALUES:] = ["..."] * (len(texts) > _MAX_VALUES)
        return Observation(texts, not self._values, self._format_encoding(), self._expansion_count)

    def _format_encoding(self) -> str:
        for entry in self._entries:
            if entry.form is not None and not entry.is_inserted:
                code = bytes(entry.section.storage[entry.offset : entry.offset + entry.size])
                try:
                    return format_encodings(code, self._instruction_set)
                except Rejected:  # A field has a value that the decoder does not accept.
                    return f"{entry.size} bytes: {code.hex(' ')}"
        return ""


def _format_value(parser: AsmParser, value: object) -> str:
    if isinstance(value, int):
        return str(value) if -10 < value < 10 else f"{value} ({value:#x})"
    if not isinstance(value, AsmSymbol):
        return "" if value is None else str(value)
    if value.section is not None:
        return f"{value.section.section.name}+{value.value:#x}"
    if value.expr is not None:
        try:
            return _format_value(parser, parser.expression_parser.evaluate_absolute(value.expr))
        except Rejected:
            return ""
    return _format_value(parser, value.value) if value.is_absolute else ""


def observe_line(
    buffers: Buffers, source: RootSource, path: str, extent: range, name: str, is_definition: bool
) -> Observation:
    """Assemble `source`, and observe the statement on the lines `extent` of the buffer `path`.

    If the statement defines `name`, observe the new value.
    """
    lines = buffers[path].removeprefix(codecs.BOM_UTF8).splitlines()
    content = b"\n".join(
        [*lines[: extent.start], _BEFORE, *lines[extent.start : extent.stop], _AFTER, *lines[extent.stop :]]
    )
    probe = _LineProbe({**buffers, path: content}, source, name, is_definition)
    with suppress(AssemblyError):
        probe.run_assembler(
            lambda text, file, options: assemble_for_check(text, file, options._replace(record_source_map=True))
        )
    return probe.build_observation()
