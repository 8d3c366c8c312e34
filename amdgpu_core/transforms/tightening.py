"""Merges a fix into the wait or nop that precedes it in the source, if that line has only plain numbers."""

import re

from amdgpu_core.analysis.machine_instruction import MachineInstruction
from amdgpu_core.analysis.violations import WaitRequirements, merge_requirements
from amdgpu_core.checker.messages import format_fix
from amdgpu_core.isa.hazards import Counter, Measure
from amdgpu_core.support.records import Record
from amdgpu_core.transforms.graph import CodeGraph

_NUMBER = r"(?:0[xX][0-9a-fA-F]+|[1-9]\d*|0)"
_FIELD = re.compile(rf"(\w+)\s*\(\s*({_NUMBER})\s*\)")
_STATEMENT = re.compile(
    rf"(?P<mnemonic>\w+\s+)(?:(?P<number>{_NUMBER})|(?P<fields>{_FIELD.pattern}(?:(?P<separator>\s*[&,]?\s*)"
    rf"{_FIELD.pattern})*))(?=\s*(?:$|;|//|/\*(?:(?!\*/).)*\*/\s*$))",
    re.ASCII,
)


class Tightening(Record):
    length: int
    """The length of the text to replace, from the start of the statement."""
    text: str
    remaining: WaitRequirements


def tighten_statement(
    graph: CodeGraph, instruction: MachineInstruction, text: bytes, requirements: WaitRequirements
) -> Tightening | None:
    """`text` is the rest of the line from the statement of `instruction`. Return None if it can meet no requirement."""
    if (statement := _STATEMENT.match(text.decode("latin-1"))) is None:
        return None
    remaining = dict(requirements)
    if statement["fields"]:
        operand = _merge_fields(instruction, statement["fields"], statement["separator"] or " ", remaining)
    else:
        operand = _merge_number(graph, instruction, remaining)
    if operand in ("", statement["fields"]):
        return None
    return Tightening(statement.end(), statement["mnemonic"] + operand, remaining)


def _merge_fields(instruction: MachineInstruction, operand: str, separator: str, remaining: WaitRequirements) -> str:
    """Keep the order and the spacing of the counts in `operand`. Remove the merged requirements from `remaining`."""
    for key, amount in list(remaining.items()):
        line, *other_lines = format_fix({key: amount})
        mnemonic, _, added = line.partition(" ")
        if other_lines or mnemonic != instruction.form.mnemonic or _FIELD.sub("", added).strip():
            continue
        del remaining[key]
        for name, count in _FIELD.findall(added):
            field = next((match for match in _FIELD.finditer(operand) if match[1].lower().startswith(name)), None)
            if field is None:
                operand += f"{separator}{name}({count})"
            elif int(count, 0) < int(field[2], 0):
                operand = operand[: field.start(2)] + count + operand[field.end(2) :]
    return operand


def _merge_number(graph: CodeGraph, instruction: MachineInstruction, remaining: WaitRequirements) -> str:
    """Return the new operand, or "" if there is none. Remove the merged requirements from `remaining`."""
    merged, operand = graph.get_provided(instruction), ""
    for key, amount in list(remaining.items()) if merged else ():
        if isinstance(key, Measure) and key in merged:
            candidate: WaitRequirements = {key: merged[key] + amount}
        elif isinstance(key, Counter):
            candidate = merge_requirements(merged, {key: amount})
        else:
            continue
        line, *other_lines = graph.format_lines(candidate)
        if not other_lines and candidate != merged and line.partition(" ")[0] == instruction.form.mnemonic:
            merged, operand = candidate, line.partition(" ")[2]
            del remaining[key]
    return operand
