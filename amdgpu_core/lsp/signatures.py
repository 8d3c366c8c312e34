"""Signature help for instructions, directives and macros."""

from collections.abc import Sequence

from lsprotocol import types

from amdgpu_core.explanation import list_operand_labels
from amdgpu_core.isa.arguments import PAIR_MARK
from amdgpu_core.isa.forms import Form
from amdgpu_core.lsp.directive_syntax import DIRECTIVE_PARAMETERS
from amdgpu_core.lsp.source_index import Statement, Token
from amdgpu_core.lsp.source_view import SourceView


def find_statement_forms(view: SourceView, statement: Statement) -> list[Form]:
    """Return the forms of the statement's mnemonic, or those of its pair once that has a second mnemonic."""
    if statement.head is None:
        return []
    texts = [token.text for token in statement.operands]
    seconds = [texts[index + 2] for index in range(len(texts) - 2) if texts[index] + texts[index + 1] == PAIR_MARK]
    pair_forms = view.find_forms(f"{statement.head.text} {PAIR_MARK} {seconds[0]}") if seconds else []
    return pair_forms or view.find_forms(statement.head.text)


def _count_preceding_operands(tokens: list[Token]) -> int:
    """Count the commas outside brackets. The mark of a pair ends an operand, and is itself one."""
    count = depth = 0
    for index, token in enumerate(tokens):
        depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
        if depth <= 0:
            count += 1 if token.text == "," else 2 * (index > 0 and tokens[index - 1].text + token.text == PAIR_MARK)
    return count


def _build_signature(
    label: str, parameters: Sequence[tuple[str, str]], active_index: int, documentation: str | None = None
) -> types.SignatureInformation:
    """`parameters` has each one's text in `label`, which is ASCII, and its description."""
    offset, parameter_infos = len(label.partition(" ")[0]), []
    for text, description in parameters:
        start = label.find(text if text == PAIR_MARK else f" {text}", offset) + (text != PAIR_MARK)
        offset = start + len(text)
        parameter_infos.append(types.ParameterInformation((start, offset), description or None))
    return types.SignatureInformation(label, documentation, parameter_infos, active_index)


def _build_form_signature(form: Form, operands: list[Token]) -> types.SignatureInformation:
    labels, positional_count = list_operand_labels(form), len(form.shape.operands)
    keywords = {keyword: index for index, modifier in enumerate(form.shape.modifiers) for keyword in modifier.keywords}
    if modifiers := [keywords[token.text] for token in operands if token.text in keywords]:
        active_index = positional_count + modifiers[-1]
    else:
        active_index = _count_preceding_operands(operands)
        active_index = active_index if active_index < positional_count else len(labels)
    parameters = [(label, operand.describe()) for label, operand in zip(labels, form.all_operands, strict=True)]
    return _build_signature(
        form.join(labels), parameters, active_index, f"{form.format.name}, {form.format.size} bytes"
    )


def build_signature_help(view: SourceView, line: int, column: int) -> types.SignatureHelp | None:
    statement = view.parse_prefix(line, column)
    if statement is None or statement.head is None or statement.head.end >= column or statement.is_assignment:
        return None
    name, operands = statement.head.text, statement.operands
    if macro := view.find_macro(name):
        names = [parameter.token.name for parameter in macro[1].parameters]
    elif name.lower() in DIRECTIVE_PARAMETERS:
        names = list(filter(None, DIRECTIVE_PARAMETERS[name.lower()].split(", ")))
    else:
        signatures = [_build_form_signature(form, operands) for form in find_statement_forms(view, statement)]
        matching_indices = (
            index for index, item in enumerate(signatures) if (item.active_parameter or 0) < len(item.parameters or ())
        )
        return _build_help(signatures, next(matching_indices, 0)) if signatures else None
    active_index = _count_preceding_operands(operands)
    if names and names[-1].endswith("..."):
        active_index = min(active_index, len(names) - 1)
    label = f"{name} {', '.join(names)}".strip()
    return _build_help([_build_signature(label, [(item, "") for item in names], active_index)], 0)


def _build_help(signatures: list[types.SignatureInformation], active_index: int) -> types.SignatureHelp:
    return types.SignatureHelp(signatures, active_index, signatures[active_index].active_parameter)
