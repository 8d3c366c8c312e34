"""Definitions, references and the outline."""

import os
from collections.abc import Iterator

from lsprotocol import types

from amdgpu_core.lsp.documents import Document
from amdgpu_core.lsp.source_index import Block, Definition, DefinitionKind, Token, parse_statement
from amdgpu_core.lsp.source_view import SourceView

_MAX_OUTLINE_DEPTH = 16
_SYMBOL_KINDS = frozendict(
    {
        DefinitionKind.LABEL: types.SymbolKind.Function,
        DefinitionKind.KERNEL: types.SymbolKind.Function,
        DefinitionKind.SYMBOL: types.SymbolKind.Constant,
        DefinitionKind.MACRO: types.SymbolKind.Method,
        DefinitionKind.REGISTER: types.SymbolKind.Variable,
    }
)


def _make_location(document: Document, line: int, token: Token) -> types.Location:
    return types.Location(document.uri, document.make_range(line, token.start, token.end))


def find_definitions(view: SourceView, line: int, token: Token) -> list[types.Location]:
    head = parse_statement(view.document.index.get_tokens(line)).head
    if token.kind == "string" and head and head.text.lower() == ".include":
        suffix = os.sep + os.path.normpath(token.name).replace(os.pardir + os.sep, "").lstrip(os.sep)
        return [
            types.Location(item.uri, item.make_range(0, 0, 0)) for item in view.documents if item.path.endswith(suffix)
        ]
    definitions = view.resolve_token(view.document, line, token)
    return [_make_location(document, definition.line, definition.token) for document, definition in definitions]


def find_references(view: SourceView, line: int, token: Token, includes_definitions: bool) -> list[types.Location]:
    """If the name has no definition in the text, as when a macro defines it, return all its occurrences."""
    expected = view.resolve_token(view.document, line, token)
    if not expected and token.kind != "name":
        return []
    name = expected[0][1].token.name if expected else token.name
    definitions = list(view.iterate_definitions(name))
    definition_sites = {(document, definition.line, definition.token) for document, definition in definitions}
    has_scopes = token.kind == "number" or any(definition.scope for _, definition in definitions)
    expected_set = set(expected)
    return [
        _make_location(*site)
        for site in _iterate_occurrences(view, name)
        if includes_definitions or site not in definition_sites
        if (not expected_set.isdisjoint(view.resolve_token(*site)) if has_scopes else _is_plain_use(site[2], name))
    ]


def _is_plain_use(token: Token, name: str) -> bool:
    return token.kind != "parameter" and token.name in (name, f"{name}.l", f"{name}.h")


def _iterate_occurrences(view: SourceView, name: str) -> Iterator[tuple[Document, int, Token]]:
    """Yield the tokens whose names start with `name`."""
    for document in view.documents:
        for line, text in enumerate(document.lines):
            for token in document.index.get_tokens(line) if name in text else ():
                if token.kind != "comment" and token.name.startswith(name):
                    yield document, line, token


def build_outline(document: Document) -> list[types.DocumentSymbol]:
    """Nest the contents of macros and kernels, and list a reassigned symbol once."""
    outline: list[types.DocumentSymbol] = []
    parents: list[tuple[Block, list[types.DocumentSymbol]]] = []
    listed_keys: set[object] = set()
    for definition in document.index.definitions:
        while parents and not parents[-1][0].contains_line(definition.line):
            parents.pop()
        parent, siblings = parents[-1] if parents else (None, outline)
        key = (definition.token.name, definition.kind, definition.scope, definition.body, parent)
        if definition.kind in _SYMBOL_KINDS and definition.token.kind != "number" and key not in listed_keys:
            listed_keys.add(key)
            siblings.append(symbol := _make_symbol(document, definition))
            if definition.body and len(parents) < _MAX_OUTLINE_DEPTH:
                symbol.children = children = list[types.DocumentSymbol]()
                parents.append((definition.body, children))
    return outline


def _make_symbol(document: Document, definition: Definition) -> types.DocumentSymbol:
    token, last_line = definition.token, definition.body.last_line if definition.body else definition.line
    end = document.make_range(last_line, 0, len(document.lines[last_line])).end
    return types.DocumentSymbol(
        token.name,
        _SYMBOL_KINDS[definition.kind],
        types.Range(types.Position(definition.line, 0), end),
        document.make_range(definition.line, token.start, token.end),
        detail=definition.kind.name.lower(),
    )
