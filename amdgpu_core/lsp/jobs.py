"""The worker's jobs on a whole source."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.diagnostics import AssemblyError, Diagnostic, Location, Note, Rejected
from amdgpu_core.lsp.settings import Settings
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.line_markers import iterate_line_markers
from amdgpu_core.syntax.preprocessor_usage import needs_preprocessor
from amdgpu_core.syntax.sources import PREPROCESSED_SUFFIXES, read_regular_file
lazy from amdgpu_core.asm.parser import AsmParser
lazy from amdgpu_core.checker.files import Selection, check_input

type Buffers = Mapping[str, bytes]
"""The content of each open document, by path."""

MAX_DIAGNOSTICS = 1000


class RootSource(Record):
    """The main file of an assembly, as opposed to its includes."""

    path: str
    working_directory: str
    settings: Settings


class Analysis(Record):
    diagnostics: list[Diagnostic]
    """The files in their locations are real paths."""
    includes: list[str]
    searched_paths: set[str]
    """The includes, and the paths at which one was not found."""
    target_id: str = ""
    wave_size: int | None = None
    is_complete: bool = False
    """Whether the assembler reached the end of the source."""
    remedies: Mapping[Diagnostic, tuple[str, ...]] = frozendict()
    """For each hazard among `diagnostics`, the lines that would fix it."""


def _disable_line_markers(content: bytes) -> bytes:
    """Make each line marker a plain comment of the same length, so that diagnostics have physical line numbers."""
    if not (markers := list(iterate_line_markers(content.replace(b"\r", b"\n") if b"\r" in content else content))):
        return content
    edited = bytearray(content)
    for marker in markers:
        edited[marker.offset + 1] = ord("\t")
    return bytes(edited)


class BufferAssembly:
    """Assembles a source in which open buffers replace files, and records what it reads."""

    def __init__(self, buffers: Buffers, source: RootSource, keeps_line_markers: bool = False) -> None:
        self._buffers, self.source, self._keeps_line_markers = buffers, source, keeps_line_markers
        self.parser: AsmParser | None = None
        """The parser of the last pass."""
        self.searched_paths: dict[str, bool] = {}
        """Maps each real path at which an include was searched for to whether it exists."""
        self._real_paths: dict[str, str] = {}
        with suppress(OSError):  # The directory may have been removed.
            os.chdir(source.working_directory)

    def run_assembler[T](self, assemble: Callable[[bytes, str, AssemblerOptions], T]) -> T:
        """Call `assemble`, and repeat that with the target of the settings if the source has selected none."""
        path, _, settings = self.source
        options = settings.build_options()._replace(read_include=self._read_include, prepare_parser=self.prepare_parser)
        text = self._prepare_content(self._buffers[path])
        if path.endswith(PREPROCESSED_SUFFIXES) and needs_preprocessor(text):
            message = "this file is not checked, because the language server does not run the C preprocessor"
            raise AssemblyError([Diagnostic("warning", "preprocessor", message, Location(path), "run `amdgpu check`")])
        if options.target is None:
            return assemble(text, path, options)
        try:
            result = assemble(text, path, options._replace(target=None))
        except AssemblyError:
            if self.has_target():
                raise
        else:
            if self.has_target():
                return result
        return assemble(text, path, options)

    def prepare_parser(self, parser: AsmParser) -> None:
        self.parser = parser

    def has_target(self) -> bool:
        return self.parser is not None and self.parser.context.instruction_set is not None

    def resolve_path(self, path: str) -> str:
        if path not in self._real_paths:
            self._real_paths[path] = path if path in self._buffers else os.path.realpath(path)
        return self._real_paths[path]

    def _read_include(self, path: str) -> bytes | None:
        if "\0" in path:
            return None
        real_path = self.resolve_path(path)
        content = self._buffers[real_path] if real_path in self._buffers else read_regular_file(path)
        self.searched_paths[real_path] = content is not None
        return content and self._prepare_content(content)

    def _prepare_content(self, content: bytes) -> bytes:
        return content if self._keeps_line_markers else _disable_line_markers(content)


def analyze_source(buffers: Buffers, source: RootSource) -> Analysis:
    """Return what `amdgpu check` reports."""
    assembly, remedies = BufferAssembly(buffers, source), {}
    try:
        report = assembly.run_assembler(lambda text, path, options: check_input(text, path, options, Selection()))
        remedies = {finding.diagnostic: finding.remedy for finding in report.list_findings()}
        diagnostics = list(remedies)
    except AssemblyError as error:
        diagnostics = list(error.diagnostics)
    if (omitted_count := len(diagnostics) - MAX_DIAGNOSTICS) > 0:
        diagnostics.sort(key=lambda diagnostic: diagnostic.severity != "error")
        summary = Rejected(f"{omitted_count} more diagnostics are omitted", "run `amdgpu check`", code="limit")
        diagnostics[MAX_DIAGNOSTICS:] = [make_source_diagnostic(summary, source.path, "warning")]
    resolved = {_resolve_diagnostic(assembly, diagnostic): remedies.get(diagnostic) for diagnostic in diagnostics}
    remedies = {diagnostic: remedy for diagnostic, remedy in resolved.items() if remedy}
    includes = [path for path, exists in assembly.searched_paths.items() if exists and path != source.path]
    analysis = Analysis(list(resolved), includes, set(assembly.searched_paths), remedies=remedies)
    if assembly.parser is None or not assembly.has_target():
        return analysis
    target = assembly.parser.context.get_target()
    is_complete = not assembly.parser.diagnostics.is_aborted
    return analysis._replace(target_id=target.id, wave_size=target.wave_size, is_complete=is_complete)


def make_source_diagnostic(error: Rejected, path: str, severity: str = "error") -> Diagnostic:
    return Diagnostic(severity, error.code, error.message, Location(path), error.hint)


def _resolve_diagnostic(assembly: BufferAssembly, diagnostic: Diagnostic) -> Diagnostic:
    """Convert each file to a real path. A location in generated text is replaced with that of the next note."""
    main_path, located_notes = assembly.source.path, []
    for location, message in (Note(diagnostic.location, ""), *diagnostic.notes):
        path = assembly.resolve_path(location.file)
        if path == main_path or assembly.searched_paths.get(path):
            located_notes.append(Note(location._replace(file=path), message))
    return diagnostic._replace(
        location=located_notes[0].location if located_notes else Location(main_path), notes=tuple(located_notes[1:])
    )
