"""The protocol's handlers."""

import asyncio
import gc
import io
import os
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from types import SimpleNamespace
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified, JsonRpcException, JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.lsp import navigation, quick_fixes
from amdgpu_core.lsp.completion import build_completions
from amdgpu_core.lsp.documents import Document, DocumentStore, get_uri_path
from amdgpu_core.lsp.hover import build_hover
from amdgpu_core.lsp.publishing import Publisher
from amdgpu_core.lsp.scheduler import Scheduler
from amdgpu_core.lsp.semantic_tokens import TOKEN_TYPES, Highlighter
from amdgpu_core.lsp.settings import SECTION, parse_settings
from amdgpu_core.lsp.signatures import build_signature_help
from amdgpu_core.lsp.source_view import SourceView
from amdgpu_core.lsp.worker import detach_standard_output

_ANALYSIS_WAIT_SECONDS = 2
"""How long a request waits for the target and the includes. After that it uses those of the previous analysis."""
_REQUEST_FAILED = types.LSPErrorCodes.RequestFailed.value
_LENGTH_HEADER_PATTERN = re.compile(rb"content-length:\s*(\d{1,10})\s*$", re.IGNORECASE)
_LEGEND = types.SemanticTokensLegend(list(TOKEN_TYPES), [])
_HANDLERS: list[tuple[str, object, Callable[..., object]]] = []


class _NormalizingReader(io.BufferedReader):
    def readline(self, size: int | None = -1) -> bytes:
        """pygls accepts one spelling of the length header, and after any other it never finds a message again."""
        line = super().readline(size)
        match = _LENGTH_HEADER_PATTERN.search(line)
        return b"Content-Length: %s\r\n" % match[1] if match else line

    def read(self, size: int | None = -1) -> bytes:
        """Neovim sends a buffer's bytes even if they are not UTF-8, and pygls would drop that edit."""
        data = super().read(size)
        return data if data.isascii() else data.decode(errors="surrogateescape").encode(errors="replace")


class _Protocol(LanguageServerProtocol):
    """Keeps the documents in a DocumentStore instead of pygls's workspace."""

    _server: AmdgpuServer

    def structure_message(self, data: dict[str, Any]) -> Any:
        """pygls sends no response to a request that it cannot convert, so the client would wait forever."""
        try:
            return super().structure_message(data)
        except JsonRpcException:
            if "method" not in data or not isinstance(data.get("id"), int | str):
                raise
            error = JsonRpcInvalidParams(f"the params of {data['method']} are invalid")
            self._send_response(data["id"], error=error.to_response_error())
            return None

    def handle_message(self, message: Any) -> None:
        if message is not None:
            super().handle_message(message)

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._server.scheduler.invalidate_path(
            self._server.documents.open_buffer(item.uri, item.text, item.version).path
        )

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._server.documents.get_buffer(params.text_document.uri):
            for change in params.content_changes:
                document = document.apply_change(change, params.text_document.version)
            self._server.documents.buffers[document.path] = document
            self._server.scheduler.invalidate_path(document.path)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._server.documents.close_buffer(params.text_document.uri):
            self._server.scheduler.invalidate_path(document.path)


class AmdgpuServer(LanguageServer):
    def __init__(self) -> None:
        super().__init__("amdgpu", version("amdgpu-asm"), protocol_cls=_Protocol)
        self.documents = DocumentStore()
        publisher = Publisher(self.documents, self.text_document_publish_diagnostics)
        self.scheduler = Scheduler(self.documents, publisher.publish_changes)
        self.has_shut_down = False
        for method, options, handler in _HANDLERS:
            self.feature(method, options)(handler)

    def update_settings(self, values: object) -> None:
        try:
            settings = parse_settings(values)
        except Rejected as error:
            message = f"the amdgpu settings are ignored: {_format_error(error)}"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))
        else:
            if settings != self.scheduler.settings:
                self.scheduler.apply_settings(settings)

    def get_document(self, identifier: types.TextDocumentIdentifier) -> Document:
        if document := self.documents.get_buffer(identifier.uri):
            return document
        raise JsonRpcInvalidParams(f"{identifier.uri} is not open")

    def require_unchanged(self, document: Document) -> None:
        if self.documents.get_buffer(document.uri) is not document:
            raise JsonRpcContentModified

    async def get_view(self, identifier: types.TextDocumentIdentifier, needs_current: bool = False) -> SourceView:
        """Wait for the document's first analysis, or if `needs_current` for that of its current version."""
        document, scheduler = self.get_document(identifier), self.scheduler
        if needs_current or scheduler.find_root(document.path) not in scheduler.analyses:
            with suppress(TimeoutError):
                await asyncio.wait_for(scheduler.wait_for_analysis(document.path), _ANALYSIS_WAIT_SECONDS)
        return SourceView(document, self.documents, scheduler)


def _format_error(error: Rejected) -> str:
    return f"{error.message}; {error.hint}" if error.hint else error.message


def _register_handler[F: Callable[..., object]](method: str, options: object = None) -> Callable[[F], F]:
    def add_handler(handler: F) -> F:
        _HANDLERS.append((method, options, handler))
        return handler

    return add_handler


# Life cycle and settings. pygls passes the server to a first parameter that is named `ls`.


@_register_handler(types.INITIALIZE)
def initialize_server(ls: AmdgpuServer, params: types.InitializeParams) -> None:
    ls.documents.encoding = types.PositionEncodingKind(ls.workspace.position_encoding or "utf-16").value
    update_workspace_directories(ls, None)
    ls.update_settings(params.initialization_options)


@_register_handler(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
def update_workspace_directories(ls: AmdgpuServer, _: object) -> None:
    uris = [item.uri for item in ls.workspace.folders.values()] or [ls.workspace.root_uri or ""]
    ls.scheduler.workspace_directories = [path for path in map(get_uri_path, uris) if os.path.isabs(path)]
    ls.scheduler.apply_settings(ls.scheduler.settings)


@_register_handler(types.INITIALIZED)
async def request_settings(ls: AmdgpuServer, _: object) -> None:
    if (workspace := ls.client_capabilities.workspace) and workspace.configuration:
        with suppress(JsonRpcException):
            params = types.ConfigurationParams([types.ConfigurationItem(section=SECTION)])
            for values in filter(None, await ls.workspace_configuration_async(params) or ()):
                ls.update_settings(values)


@_register_handler(types.WORKSPACE_DID_CHANGE_CONFIGURATION)
async def handle_settings_change(ls: AmdgpuServer, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict) and SECTION in params.settings:
        ls.update_settings(params.settings)
    else:
        await request_settings(ls, None)


@_register_handler(types.TEXT_DOCUMENT_DID_SAVE)
def invalidate_saved_document(ls: AmdgpuServer, params: types.DidSaveTextDocumentParams) -> None:
    if document := ls.documents.get_buffer(params.text_document.uri):
        ls.scheduler.invalidate_path(document.path)


@_register_handler(types.SHUTDOWN)
async def shut_down_server(ls: AmdgpuServer, _: object) -> None:
    ls.has_shut_down = True
    await ls.scheduler.stop_jobs()


# Requests


@_register_handler(types.TEXT_DOCUMENT_HOVER)
async def get_hover(ls: AmdgpuServer, params: types.HoverParams) -> types.Hover | None:
    view = await ls.get_view(params.text_document, needs_current=True)
    ls.require_unchanged(view.document)
    line, column = view.document.resolve_position(params.position)
    token = view.document.index.find_token(line, column)
    if token is None or view.document.index.is_in_text_block(line):
        return None
    hover = await build_hover(view, ls.scheduler.worker, line, token)
    ls.require_unchanged(view.document)
    return hover


@_register_handler(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", "\\"]))
async def get_completions(ls: AmdgpuServer, params: types.CompletionParams) -> types.CompletionList:
    view = await ls.get_view(params.text_document)
    return build_completions(view, *view.document.resolve_position(params.position))


@_register_handler(types.TEXT_DOCUMENT_SIGNATURE_HELP, types.SignatureHelpOptions(trigger_characters=[" ", ","]))
async def get_signature_help(ls: AmdgpuServer, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    view = await ls.get_view(params.text_document)
    return build_signature_help(view, *view.document.resolve_position(params.position))


@_register_handler(types.TEXT_DOCUMENT_DEFINITION)
async def get_definitions(ls: AmdgpuServer, params: types.DefinitionParams) -> list[types.Location]:
    view = await ls.get_view(params.text_document, needs_current=True)
    line, column = view.document.resolve_position(params.position)
    token = view.document.index.find_token(line, column)
    return navigation.find_definitions(view, line, token) if token else []


@_register_handler(types.TEXT_DOCUMENT_REFERENCES)
async def get_references(ls: AmdgpuServer, params: types.ReferenceParams) -> list[types.Location]:
    view = await ls.get_view(params.text_document, needs_current=True)
    line, column = view.document.resolve_position(params.position)
    token = view.document.index.find_token(line, column)
    return navigation.find_references(view, line, token, params.context.include_declaration) if token else []


@_register_handler(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def get_outline(ls: AmdgpuServer, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    return navigation.build_outline(ls.get_document(params.text_document))


@_register_handler(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, _LEGEND)
@_register_handler(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, _LEGEND)
async def get_semantic_tokens(ls: AmdgpuServer, params: Any) -> object:
    view = await ls.get_view(params.text_document, needs_current=True)
    ls.require_unchanged(view.document)
    lines = range(len(view.document.lines))
    if isinstance(params, types.SemanticTokensRangeParams):
        lines = lines[params.range.start.line : params.range.end.line + 1]
    data = await Highlighter(view).encode_lines(lines, lambda: ls.require_unchanged(view.document))
    return SimpleNamespace(data=data)  # pygls would convert each integer of a SemanticTokens, which takes seconds.


@_register_handler(
    types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix], resolve_provider=True)
)
async def get_code_actions(ls: AmdgpuServer, params: types.CodeActionParams) -> list[types.CodeAction]:
    view = await ls.get_view(params.text_document, needs_current=True)
    ls.require_unchanged(view.document)
    actions = quick_fixes.list_actions(view, params) if ls.scheduler.is_current(view.document.path) else []
    capabilities = ls.client_capabilities.text_document and ls.client_capabilities.text_document.code_action
    if capabilities and capabilities.resolve_support and "edit" in capabilities.resolve_support.properties:
        return actions
    for action in actions:
        with suppress(JsonRpcException):
            await resolve_code_action(ls, action)
    return [action for action in actions if action.edit]


@_register_handler(types.CODE_ACTION_RESOLVE)
async def resolve_code_action(ls: AmdgpuServer, action: types.CodeAction) -> types.CodeAction:
    data, buffers = action.data or {}, ls.documents.buffers.copy()
    view = await ls.get_view(types.TextDocumentIdentifier(data.get("uri", "")))
    if view.document.version != data.get("version"):
        raise JsonRpcContentModified
    try:
        await quick_fixes.resolve_action(action, view, ls.documents, ls.scheduler.worker)
    except Rejected as error:
        raise JsonRpcException(_format_error(error), _REQUEST_FAILED) from None
    for document in buffers.values():
        ls.require_unchanged(document)
    return action


def serve_standard_streams() -> int:
    """Serve one client, and return the exit status that the protocol specifies."""
    gc.enable()
    server = AmdgpuServer()
    gc.freeze()  # The protocol's types would make each full collection take longer than an analysis.
    server.start_io(_NormalizingReader(io.FileIO(0)), detach_standard_output())
    return 0 if server.has_shut_down else 1
