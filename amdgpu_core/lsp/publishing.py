"""Converts the analyses' diagnostics to the protocol's types, and publishes those that have changed."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import takewhile

from lsprotocol import types

from amdgpu_core.diagnostics import Diagnostic, Location, Note
from amdgpu_core.lsp.documents import BYTE_ORDER_MARK, Document, DocumentStore
from amdgpu_core.lsp.jobs import Analysis

type _Loader = Callable[[str], Document | None]

_SEVERITIES = frozendict(
    error=types.DiagnosticSeverity.Error,
    warning=types.DiagnosticSeverity.Warning,
    note=types.DiagnosticSeverity.Information,
)
_OPTION_REPLACEMENTS = frozendict(
    {"pass --target": "set `target` in the editor's amdgpu settings", "with -I": "to the setting `includeDirectories`"}
)
_MAX_NOTES = 16


def convert_location(document: Document, location: Location) -> types.Range:
    """If the line comes from a macro's expansion, its columns are not those of the file, so return the whole line."""
    line = min(max(location.line - 1, 0), len(document.lines) - 1)
    text = document.get_line(line)
    start = location.column - 1 + text.startswith(BYTE_ORDER_MARK)
    if not location.line or (location.text and location.text != text.removeprefix(BYTE_ORDER_MARK)):
        return document.make_range(line, len(text) - len(text.lstrip()), len(text))
    length = location.length or len("".join(text[start:].split(maxsplit=1)[:1]))
    return document.make_range(line, max(start, 0), start + length)


def iterate_published_copies(diagnostic: Diagnostic) -> Iterator[Diagnostic]:
    """Yield `diagnostic`, and a copy at the outermost macro call or include, where the user may be typing."""
    yield diagnostic
    chain = takewhile(lambda note: note.message.startswith(("in ", "included ")), diagnostic.notes)
    if calls := [note for note in chain if not note.message.startswith("in .")]:
        call = calls[-1]
        prefix = call.message if call.message.startswith("in ") else "in this include"
        notes = (Note(diagnostic.location, "reported here"), *(note for note in diagnostic.notes if note != call))
        yield diagnostic._replace(message=f"{prefix}: {diagnostic.message}", location=call.location, notes=notes)


def _convert_diagnostic(diagnostic: Diagnostic, document: Document, load_document: _Loader) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(types.Location(other.uri, convert_location(other, location)), message)
        for location, message in diagnostic.notes[:_MAX_NOTES]
        if (other := load_document(location.file))
    ]
    hint = diagnostic.hint
    for option, setting in _OPTION_REPLACEMENTS.items():
        hint = hint.replace(option, setting)
    message = f"{diagnostic.message}\nhint: {hint}" if hint else diagnostic.message
    return types.Diagnostic(
        convert_location(document, diagnostic.location),
        message.encode(errors="replace").decode(),  # Some clients reject a lone surrogate.
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        source="amdgpu",
        related_information=related or None,
    )


class Publisher:
    def __init__(self, documents: DocumentStore, send: Callable[[types.PublishDiagnosticsParams], None]) -> None:
        self._documents, self._send = documents, send
        self._published: dict[str, tuple[str, list[Diagnostic]]] = {}
        """The URI and the diagnostics of each path that has any."""

    def publish_changes(self, analyses: Iterable[Analysis], root: str) -> None:
        """Publish the files whose diagnostics have changed, and then `root` in any case."""
        load_document = cache(self._documents.load_document)
        by_path: dict[str, dict[Diagnostic, None]] = {path: {} for path in self._published}
        for analysis in analyses:
            for diagnostic in analysis.diagnostics:
                for copy in iterate_published_copies(diagnostic):
                    by_path.setdefault(copy.location.file, {})[copy] = None
        by_path[root] = by_path.pop(root, {})
        for path, unique_diagnostics in by_path.items():
            old_uri, old_diagnostics = self._published.pop(path, ("", []))
            diagnostics = list(unique_diagnostics)
            document = load_document(path) if diagnostics else self._documents.buffers.get(path)
            if old_uri and (document is None or document.uri != old_uri):
                self._send(types.PublishDiagnosticsParams(old_uri, []))
            if document is None:
                continue
            if diagnostics:
                self._published[path] = document.uri, diagnostics
            if path == root or (document.uri, diagnostics) != (old_uri, old_diagnostics):
                converted = [_convert_diagnostic(diagnostic, document, load_document) for diagnostic in diagnostics]
                self._send(types.PublishDiagnosticsParams(document.uri, converted, document.version))
