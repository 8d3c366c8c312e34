"""The worker's job for quick fixes: the edits of `check --fix`, as replacements of lines."""

import codecs

from amdgpu_core.diagnostics import AssemblyError, Rejected
from amdgpu_core.lsp.jobs import BufferAssembly, Buffers, RootSource
from amdgpu_core.support.records import Record
lazy from amdgpu_core.asm.options import AssemblerOptions
lazy from amdgpu_core.asm.streamer import SourceMapEntry
lazy from amdgpu_core.inspection.line_matching import LineMatcher
lazy from amdgpu_core.transforms.fixing import fix_selected, fix_source
lazy from amdgpu_core.transforms.source_files import SourceFile


class HazardKey(Record):
    code: str
    path: str
    line: int
    """Counted from 1."""


class LineEdit(Record):
    start: int
    end: int
    """With `start`, the indices of the lines that `text` replaces."""
    text: str


def compute_fix_edits(buffers: Buffers, source: RootSource, hazard: HazardKey | None) -> dict[str, list[LineEdit]]:
    """Return the edits by path, for `hazard` or else for all hazards. Raise Rejected if there is none."""
    assembly = BufferAssembly(buffers, source, keeps_line_markers=True)

    def is_selected(code: str, statement: SourceMapEntry) -> bool:
        line = statement.frame.get_line_index().get_line_number(statement.start)
        return HazardKey(code, assembly.resolve_path(statement.frame.file), line) == hazard

    def fix_files(text: bytes, path: str, options: AssemblerOptions) -> list[SourceFile]:
        return (
            fix_selected(text, path, options, is_selected) if hazard else fix_source(text, path, options, False).files
        )

    try:
        files = assembly.run_assembler(fix_files)
    except AssemblyError as error:
        raise Rejected(error.diagnostics[0].message, error.diagnostics[0].hint) from None
    edits = {}
    for file in files:
        if file.content != file.original:
            path = assembly.resolve_path(file.path)
            prefix = b"" if path in buffers else codecs.BOM_UTF8  # Editors do not count a file's BOM.
            edits[path] = _compare_lines(file.original.removeprefix(prefix), file.content.removeprefix(prefix))
    if not edits:
        raise Rejected("no line can be inserted there", "`amdgpu check --diff` gives the reason")
    return edits


def _compare_lines(old_text: bytes, new_text: bytes) -> list[LineEdit]:
    old_lines, new_lines = (
        [line.decode(errors="replace") for line in text.splitlines(keepends=True)] for text in (old_text, new_text)
    )
    return [
        LineEdit(old_start, old_end, "".join(new_lines[new_start:new_end]))
        for tag, old_start, old_end, new_start, new_end in LineMatcher(old_lines, new_lines).get_opcodes()
        if tag != "equal"
    ]
