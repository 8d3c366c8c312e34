"""A document together with the other files of its assembly, and its target."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from amdgpu_core.explanation import find_forms
from amdgpu_core.isa.forms import Form
from amdgpu_core.isa.instruction_set import InstructionSet
from amdgpu_core.lsp.documents import Document, DocumentStore
from amdgpu_core.lsp.scheduler import Scheduler
from amdgpu_core.lsp.source_index import Definition, DefinitionKind, Statement, Token, parse_statement
from amdgpu_core.registry.manager import get_registry

type LocatedDefinition = tuple[Document, Definition]

_NUMERIC_REFERENCE = re.compile(r"([0-9]+)([bf]?)")
_NUMBERED_REGISTER = re.compile(r"([a-z]+)(?:[0-9]+(?:\.[lh])?)?")


class SourceView:
    """It caches the includes and the target, so create one for each request."""

    def __init__(self, document: Document, store: DocumentStore, scheduler: Scheduler) -> None:
        self.document, self._store = document, store
        self.source = scheduler.get_source(scheduler.find_root(document.path))
        self.analysis = scheduler.analyses.get(self.source.path)

    @cached_property
    def documents(self) -> list[Document]:
        """The requested document comes first. Binary includes are omitted."""
        paths = [self.source.path, *(self.analysis.includes if self.analysis else ())]
        others = [self._store.load_document(path) for path in paths if path != self.document.path]
        return [self.document, *(other for other in others if other and "\0" not in other.lines[0])]

    @cached_property
    def instruction_set(self) -> InstructionSet | None:
        target_id, wave_size = self.source.settings.target, self.source.settings.wave
        if self.analysis and self.analysis.target_id:
            target_id, wave_size = self.analysis.target_id, self.analysis.wave_size
        registry = get_registry()
        return registry.get_instruction_set(registry.get_target(target_id).configured(wave_size)) if target_id else None

    def find_forms(self, mnemonic: str) -> list[Form]:
        return find_forms(mnemonic.lower(), self.instruction_set) if self.instruction_set else []

    def list_entry_names(self, line: int | None = None) -> Sequence[str]:
        """Return the names of the entry registers, unless `line` is outside every kernel block."""
        abi = self.instruction_set and self.instruction_set.kernel_abi
        return abi.entry_names if abi and (line is None or self.document.index.is_in_block(line, ".kernel")) else ()

    def is_hardware_register(self, name: str, next_text: str) -> bool:
        if self.instruction_set is None:
            return False
        match = _NUMBERED_REGISTER.fullmatch(name)
        if match and match[1] in self.instruction_set.register_prefixes and (match[1] != name or next_text == "["):
            return True
        return name in self.instruction_set.named_registers

    def parse_prefix(self, line: int, column: int) -> Statement | None:
        """Return the statement up to `column`, or None in a comment or in metadata."""
        tokens = [token for token in self.document.index.get_tokens(line) if token.start < column]
        is_in_comment = line in self.document.index.comment_lines and not tokens
        if tokens and (last := tokens[-1]).kind == "comment":
            is_in_comment = column < last.end or not last.text.endswith("*/")
        return None if is_in_comment or self.document.index.is_in_text_block(line) else parse_statement(tokens)

    def iterate_definitions(self, name: str | None = None) -> Iterator[LocatedDefinition]:
        for document in self.documents:
            index = document.index
            for definition in index.definitions if name is None else index.definitions_by_name.get(name, ()):
                yield document, definition

    def find_macro(self, name: str) -> LocatedDefinition | None:
        return next((item for item in self.iterate_definitions(name) if item[1].kind is DefinitionKind.MACRO), None)

    def resolve_token(self, document: Document, line: int, token: Token) -> list[LocatedDefinition]:
        """Return the definitions that `token` may refer to. The nearest preceding one comes first."""
        if token.kind == "number":
            return _resolve_numeric_label(document, line, token)
        candidates = list(self.iterate_definitions(token.name))
        if not candidates and token.name.endswith((".l", ".h")):
            candidates = [
                item for item in self.iterate_definitions(token.name[:-2]) if item[1].kind is DefinitionKind.REGISTER
            ]
        is_parameter = token.kind == "parameter" or any(
            (other, item.line, item.token, item.kind) == (document, line, token, DefinitionKind.PARAMETER)
            for other, item in candidates
        )
        candidates = [item for item in candidates if (item[1].kind is DefinitionKind.PARAMETER) == is_parameter]
        preceding = [item for item in reversed(candidates) if item[0] is document and item[1].line <= line]
        if scoped := [item for item in preceding if item[1].scope and item[1].scope.contains_line(line)]:
            return [item for item in scoped if item[1].scope is scoped[0][1].scope]
        candidates = list(dict.fromkeys(preceding + candidates))
        unscoped = [item for item in candidates if item[1].scope is None]
        # A macro's body can use the names of the scope that calls it.
        return unscoped if unscoped or is_parameter else candidates


def _resolve_numeric_label(document: Document, line: int, token: Token) -> list[LocatedDefinition]:
    if not (match := _NUMERIC_REFERENCE.fullmatch(token.text)):
        return []
    labels = document.index.definitions_by_name.get(match[1], [])
    if match[2] == "f":
        labels = [label for label in labels if label.line > line][:1]
    elif match[2] == "b":
        labels = [label for label in labels if label.line <= line][-1:]
    else:
        labels = [label for label in labels if (label.line, label.token) == (line, token)]
    return [(document, label) for label in labels]
