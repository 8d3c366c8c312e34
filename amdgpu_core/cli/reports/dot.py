"""The control-flow graph in Graphviz's DOT language."""

from collections.abc import Iterable, Iterator

from amdgpu_core.cli.reports.tables import format_position, format_title, list_register_files
from amdgpu_core.diagnostics import escape_unprintable
from amdgpu_core.inspection.results import BlockAnalysis, KernelAnalysis

_MAX_BLOCK_LINES = 24
"""A longer block shows its first and last instructions, since Graphviz cannot lay out very tall nodes."""
_MAX_LINE_LENGTH = 200
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
"""Graphviz expands entities and backslash sequences in a label."""
_LOOP_COLORS = ("#e3efff", "#cde1ff", "#b5d2ff")


def format_graphs(kernels: list[KernelAnalysis]) -> str:
    """Return one graph with a cluster for each kernel."""
    lines = ["digraph kernels {", '  node [shape=box, fontname="monospace", fontsize=10];']
    for index, kernel in enumerate(kernels):
        lines += [f"  subgraph cluster_{index} {{", f"    label={_quote_lines([format_title(kernel)])};"]
        lines += [*(f"    {line};" for line in _format_blocks(kernel, f"k{index}_")), "  }"]
    return "\n".join([*lines, "}\n"])


def _format_blocks(kernel: KernelAnalysis, prefix: str) -> Iterator[str]:
    for index, block in enumerate(kernel["blocks"]):
        attributes = f"label={_quote_lines(_list_lines(kernel, block))}"
        if block["loop"] is not None:
            color = _LOOP_COLORS[min(kernel["loops"][block["loop"]]["depth"], len(_LOOP_COLORS)) - 1]
            attributes += f', style=filled, fillcolor="{color}"'
        yield f"{prefix}{index} [{attributes}]"
        yield from (f"{prefix}{index} -> {prefix}{successor}" for successor in block["successors"])


def _list_lines(kernel: KernelAnalysis, block: BlockAnalysis) -> list[str]:
    span = slice(block["start"], block["end"])
    instructions = kernel["instructions"][span]
    peaks = ", ".join(f"{max(kernel['live_counts'][name][span])} {name}" for name in list_register_files(kernel))
    lines = [instruction["text"] for instruction in instructions]
    if len(lines) > _MAX_BLOCK_LINES:
        half = _MAX_BLOCK_LINES // 2
        lines[half:-half] = [f"... {len(lines) - 2 * half} more"]
    return [f"{format_position(instructions[0]['offset'], instructions[0]['line'])}; live: {peaks or 'none'}", *lines]


def _quote_lines(lines: Iterable[str]) -> str:
    """Return a label with left-aligned lines. A long line is wrapped, because Graphviz limits a string's length."""
    texts = map(escape_unprintable, lines)
    pieces = (
        text[start : start + _MAX_LINE_LENGTH] for text in texts for start in range(0, len(text), _MAX_LINE_LENGTH)
    )
    return " + ".join(f'"{piece.translate(_ESCAPES)}\\l"' for piece in pieces)
