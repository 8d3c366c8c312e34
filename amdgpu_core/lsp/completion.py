"""Completion of mnemonics, directives, modifiers, registers and the source's names."""

import re
from collections.abc import Iterator

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as ItemKind

from amdgpu_core.isa.arguments import PAIR_MARK
from amdgpu_core.lsp.directive_syntax import DIRECTIVE_PARAMETERS
from amdgpu_core.lsp.signatures import find_statement_forms
from amdgpu_core.lsp.source_index import DefinitionKind, Statement
from amdgpu_core.lsp.source_view import SourceView

type _Candidate = tuple[str, ItemKind, str]
"""The name, its kind and a description."""

_MAX_ITEMS = 2000
_REVERSED_WORD = re.compile(r"[A-Za-z0-9_.$?]*")
_CALL_IN_DESCRIPTION = re.compile(r"(\w+)\(\.\.\.\)")
_ITEM_KINDS = frozendict(
    {
        DefinitionKind.LABEL: ItemKind.Function,
        DefinitionKind.KERNEL: ItemKind.Function,
        DefinitionKind.SYMBOL: ItemKind.Constant,
        DefinitionKind.MACRO: ItemKind.Method,
        DefinitionKind.PARAMETER: ItemKind.Variable,
        DefinitionKind.REGISTER: ItemKind.Variable,
    }
)


def build_completions(view: SourceView, line: int, column: int) -> types.CompletionList:
    text = view.document.get_line(line)[:column]
    word = _REVERSED_WORD.match(text[::-1])
    start = column - (word.end() if word else 0)
    statement = view.parse_prefix(line, start)
    if statement is None or any(token.kind == "string" and start <= token.end for token in statement.operands):
        return types.CompletionList(False, [])
    if text[:start].endswith("\\"):
        candidates = _iterate_names(view, line, {DefinitionKind.PARAMETER})
    elif statement.head is None or text[:start].rstrip().endswith(PAIR_MARK):
        candidates = _iterate_heads(view, line)
    else:
        candidates = _iterate_operands(view, line, statement)
    # The client filters further. The range makes it replace a leading `.`, which is not part of its words.
    prefix, edit_range = text[start:].lower(), view.document.make_range(line, start, column)
    matches = {item[0]: item for item in candidates if item[0].lower().startswith(prefix[:1])}
    is_incomplete = len(matches) > _MAX_ITEMS
    selected = [item for item in matches.values() if not is_incomplete or item[0].lower().startswith(prefix)]
    items = [
        types.CompletionItem(name, kind=kind, detail=detail or None, text_edit=types.TextEdit(edit_range, name))
        for name, kind, detail in selected[:_MAX_ITEMS]
    ]
    return types.CompletionList(is_incomplete, items)


def _iterate_names(view: SourceView, line: int, kinds: set[DefinitionKind]) -> Iterator[_Candidate]:
    for document, definition in view.iterate_definitions():
        is_visible = definition.scope is None or (document is view.document and definition.scope.contains_line(line))
        if definition.kind in kinds and is_visible and definition.token.kind == "name":
            yield definition.token.name, _ITEM_KINDS[definition.kind], definition.kind.name.lower()


def _iterate_heads(view: SourceView, line: int) -> Iterator[_Candidate]:
    index, instruction_set = view.document.index, view.instruction_set
    is_in_descriptor = index.is_in_block(line, ".amdhsa_kernel")
    if instruction_set and instruction_set.descriptor and (is_in_descriptor or index.is_in_block(line, ".kernel")):
        yield from ((name, ItemKind.Property, "value") for name in instruction_set.descriptor.directives)
    if is_in_descriptor:
        yield ".end_amdhsa_kernel", ItemKind.Keyword, ""
        return
    yield from ((name, ItemKind.Keyword, parameters) for name, parameters in DIRECTIVE_PARAMETERS.items())
    if instruction_set:
        yield from ((name, ItemKind.Operator, "") for name in sorted(instruction_set.list_mnemonics()))
    yield from _iterate_names(view, line, {DefinitionKind.MACRO})


def _iterate_operands(view: SourceView, line: int, statement: Statement) -> Iterator[_Candidate]:
    forms, instruction_set = find_statement_forms(view, statement), view.instruction_set
    for form in forms:
        for modifier in form.shape.modifiers:
            yield from ((keyword, ItemKind.Property, modifier.describe()) for keyword in modifier.keywords)
        for description in (operand.describe() for operand in form.shape.operands):
            yield from ((name, ItemKind.Property, description) for name in _CALL_IN_DESCRIPTION.findall(description))
    if instruction_set:
        yield from ((name, ItemKind.Constant, str(value)) for name, value in instruction_set.symbols.items())
        for name, register in instruction_set.named_registers.items():
            if register.file.size:
                yield name, ItemKind.Variable, "register"
    yield from ((name, ItemKind.Variable, "entry register") for name in view.list_entry_names(line))
    yield from ((name, ItemKind.Constant, str(value)) for name, value in view.source.settings.defines)
    yield from _iterate_names(
        view, line, {DefinitionKind.LABEL, DefinitionKind.KERNEL, DefinitionKind.SYMBOL, DefinitionKind.REGISTER}
    )
