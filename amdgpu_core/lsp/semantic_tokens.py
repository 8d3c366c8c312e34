"""Semantic highlighting."""

import asyncio
from collections.abc import Callable
from functools import cache

from amdgpu_core.lsp.source_index import DefinitionKind, Token, parse_statement, scan_tokens
from amdgpu_core.lsp.source_view import SourceView

TOKEN_TYPES = (
    *("comment", "string", "number", "parameter"),
    *("keyword", "macro", "function", "variable", "enumMember", "property"),
)
_DEFINITION_TYPES = frozendict(
    {
        DefinitionKind.LABEL: "function",
        DefinitionKind.KERNEL: "function",
        DefinitionKind.SYMBOL: "enumMember",
        DefinitionKind.MACRO: "macro",
        DefinitionKind.REGISTER: "variable",
    }
)
_TYPE_INDICES = frozendict({name: index for index, name in enumerate(TOKEN_TYPES)})
_LINES_PER_STEP = 200


class Highlighter:
    def __init__(self, view: SourceView) -> None:
        self._view = view
        self._name_types = dict.fromkeys(view.list_entry_names(), "variable") | {
            definition.token.name: _DEFINITION_TYPES[definition.kind]
            for _, definition in view.iterate_definitions()
            if definition.kind in _DEFINITION_TYPES
        }
        self._get_keywords = cache(self._find_keywords)
        self._get_encoded_line = cache(self._encode_line)

    async def encode_lines(self, lines: range, require_unchanged: Callable[[], None]) -> list[int]:
        """Return the protocol's integers for `lines`. Call `require_unchanged` whenever other tasks have run."""
        document, data, previous_line = self._view.document, [], 0
        for line in lines:
            if line % _LINES_PER_STEP == _LINES_PER_STEP - 1:
                await asyncio.sleep(0)
                require_unchanged()
            if encoded := self._get_encoded_line(document.lines[line], line in document.index.comment_lines):
                data.append(line - previous_line)
                data += encoded
                previous_line = line
        return data

    def _encode_line(self, text: str, starts_in_comment: bool) -> list[int]:
        """Return the integers of the line's tokens, except for the first, which is relative to an earlier line."""
        tokens = scan_tokens(text, starts_in_comment)
        statement = parse_statement(tokens)
        head = None if statement.is_assignment else statement.head
        keywords = self._get_keywords(head.text) if head else None
        count_units, previous_start = self._view.document.count_units, 0
        data: list[int] = []
        for token in tokens:
            token_type = token.kind
            if token_type == "name":
                next_text = text[token.end : token.end + 1]
                token_type = (
                    self._classify_head(token) if token is head else self._classify_name(token, next_text, keywords)
                )
            if token_type in _TYPE_INDICES and token.text:
                distance = count_units(text[previous_start : token.start])
                data += (0, distance, count_units(token.text), _TYPE_INDICES[token_type], 0)
                previous_start = token.start
        return data[1:]

    def _find_keywords(self, mnemonic: str) -> set[str] | None:
        """Return the modifiers' keywords, or None if the target lacks `mnemonic`."""
        forms = self._view.find_forms(mnemonic)
        return {word for form in forms for item in form.shape.modifiers for word in item.keywords} if forms else None

    def _classify_head(self, token: Token) -> str:
        if token.text.startswith(".") or self._name_types.get(token.text) == "macro":
            return "macro"
        return "" if self._get_keywords(token.text) is None else "keyword"

    def _classify_name(self, token: Token, next_text: str, keywords: set[str] | None) -> str:
        if self._view.is_hardware_register(token.text, next_text):
            return "variable"
        if keywords is not None and (token.text in keywords or next_text == "("):
            return "property"
        if token_type := self._name_types.get(token.text):
            return token_type
        return "" if keywords is None or self._get_keywords(token.text) is None else "keyword"
