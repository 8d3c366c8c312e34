"""Code actions for hazards. Their edits take several assemblies, so they are computed only for the chosen action."""

from collections.abc import Iterator

from lsprotocol import types

from amdgpu_core.lsp.documents import DocumentStore
from amdgpu_core.lsp.fix_jobs import HazardKey, compute_fix_edits
from amdgpu_core.lsp.publishing import iterate_published_copies
from amdgpu_core.lsp.source_view import SourceView
from amdgpu_core.lsp.worker_process import WorkerProcess

_MAX_ACTIONS = 8


def list_actions(view: SourceView, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Return an action for each hazard on the lines of `params.range`, and one for all hazards."""
    actions = list(_iterate_hazard_actions(view, params))[:_MAX_ACTIONS]
    if actions and view.analysis and len(view.analysis.remedies) > 1:
        actions.append(_make_action(view, "Fix all hazards", None))
    return actions


def _iterate_hazard_actions(view: SourceView, params: types.CodeActionParams) -> Iterator[types.CodeAction]:
    first, last = params.range.start.line, params.range.end.line
    for diagnostic, remedy in view.analysis.remedies.items() if view.analysis else ():
        for path, line, *_ in (copy.location for copy in iterate_published_copies(diagnostic)):
            if path == view.document.path and first <= line - 1 <= last:
                hazard = HazardKey(diagnostic.code, diagnostic.location.file, diagnostic.location.line)
                action = _make_action(view, f"Fix with {', '.join(remedy)}", hazard)
                action.is_preferred = True
                action.diagnostics = [
                    item
                    for item in params.context.diagnostics
                    if (item.code, item.range.start.line) == (diagnostic.code, line - 1)
                ]
                yield action
                break


def _make_action(view: SourceView, title: str, hazard: HazardKey | None) -> types.CodeAction:
    data = {"uri": view.document.uri, "version": view.document.version, "hazard": list(hazard or ())}
    return types.CodeAction(title, types.CodeActionKind.QuickFix, data=data)


async def resolve_action(
    action: types.CodeAction, view: SourceView, store: DocumentStore, worker: WorkerProcess
) -> None:
    """Set `action.edit`. Raise Rejected if the fix cannot be inserted."""
    fields = (action.data or {}).get("hazard")
    hazard = HazardKey(*fields) if fields else None
    edits = await worker.run_job(view.source.settings.timeout, compute_fix_edits, view.source, hazard)
    action.edit = types.WorkspaceEdit(
        {
            document.uri: [
                types.TextEdit(types.Range(types.Position(start, 0), types.Position(end, 0)), text)
                for start, end, text in line_edits
            ]
            for path, line_edits in edits.items()
            if (document := store.load_document(path))
        }
    )
