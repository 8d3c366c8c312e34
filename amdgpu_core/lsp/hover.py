"""Hover text for instructions, modifiers, directives and the source's names."""

import re
from contextlib import suppress

from lsprotocol import types

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.explanation import describe_mnemonic
from amdgpu_core.lsp.directive_syntax import DIRECTIVE_PARAMETERS
from amdgpu_core.lsp.probe import Observation, observe_line
from amdgpu_core.lsp.signatures import find_statement_forms
from amdgpu_core.lsp.source_index import DefinitionKind, Token, parse_statement
from amdgpu_core.lsp.source_view import LocatedDefinition, SourceView
from amdgpu_core.lsp.worker_process import WorkerProcess

_MAX_DEFINITION_LENGTH = 300
_VALUELESS_KINDS = (DefinitionKind.MACRO, DefinitionKind.PARAMETER)


async def build_hover(view: SourceView, worker: WorkerProcess, line: int, token: Token) -> types.Hover | None:
    sections = [section for section in await _list_sections(view, worker, line, token) if section]
    if not sections:
        return None
    content = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(map(_format_code_block, sections)))
    return types.Hover(content, view.document.make_range(line, token.start, token.end))


def _format_code_block(text: str) -> str:
    """The fence is longer than any run of backticks in `text`, so that the source cannot inject Markdown."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text.rstrip()}\n{fence}"


async def _list_sections(view: SourceView, worker: WorkerProcess, line: int, token: Token) -> list[str]:
    statement = parse_statement(view.document.index.get_tokens(line))
    is_head = token == statement.head and not statement.is_assignment
    if is_head and (macro := view.find_macro(token.name)):
        return [_get_definition_text(macro)]
    if is_head and token.name.lower() in DIRECTIVE_PARAMETERS:
        return [f"{token.name.lower()} {DIRECTIVE_PARAMETERS[token.name.lower()]}"]
    definitions = [] if is_head else view.resolve_token(view.document, line, token)
    if definitions and (token.kind == "number" or definitions[0][1].kind in _VALUELESS_KINDS):
        return [_get_definition_text(definitions[0])]
    if token.kind != "name" and not definitions:
        return []
    if not definitions and view.instruction_set and view.find_forms(token.name):
        observation = await _request_observation(view, worker, line, token, False)
        note = "first of the line's expansions:\n" * (observation.expansion_count > 1)
        encoding = observation.encoding and note + observation.encoding
        return [encoding, describe_mnemonic(token.name.lower(), view.instruction_set)]
    modifiers = [modifier for form in find_statement_forms(view, statement) for modifier in form.shape.modifiers]
    descriptions = dict.fromkeys(modifier.describe() for modifier in modifiers if token.name in modifier.keywords)
    if is_head or (descriptions and not definitions):
        return ["\n".join(descriptions)]
    is_definition = any((item.line, item.token) == (line, token) for _, item in definitions)
    values, is_final_value, *_ = await _request_observation(view, worker, line, token, is_definition)
    value_text = f"{token.name} = {', '.join(values)}{' at the end of the source' * is_final_value}" if values else ""
    return [value_text, *map(_get_definition_text, definitions[:1])]


async def _request_observation(
    view: SourceView, worker: WorkerProcess, line: int, token: Token, is_definition: bool
) -> Observation:
    if view.analysis and view.analysis.is_complete:
        with suppress(Rejected):
            arguments = view.source, view.document.path, view.document.index.get_extent(line), token.name, is_definition
            return await worker.run_job(view.source.settings.timeout, observe_line, *arguments)
    return Observation([], False, "", 0)


def _get_definition_text(located_definition: LocatedDefinition) -> str:
    document, definition = located_definition
    return document.get_line(definition.line).strip()[:_MAX_DEFINITION_LENGTH]
