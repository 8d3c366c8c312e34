"""The references between the functions of one source, recovered from its fixups."""

from bisect import bisect_right
from typing import Any, final

from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.objects.elf.model import SHF_EXECINSTR
from amdgpu_core.support.native import i64
from amdgpu_core.syntax.expression_tree import CONSTANT, Expr
from amdgpu_core.syntax.identifiers import AsmSymbol


@final
class CallGraph:
    """A node is a function, as a tuple of its section, start offset and end offset."""

    _boundaries: dict[Any, list[int]]
    """For each section, the sorted offsets at which a function starts or ends, including 0."""
    _edges: dict[Any, dict[Any, bool]]
    """For each node, maps each target to True for a branch, or to False if only its address is computed."""

    def __init__(self, parser: AsmParser, boundaries: dict[Any, list[int]]) -> None:
        self._boundaries, self._edges = boundaries, {}
        node: Any = None
        section: SectionBuffer | None = None
        start: i64 = 0
        end: i64 = 0
        fixup: Fixup
        for fixup in parser.streamer.fixups:
            if fixup.encoder is None and not fixup.section.section.flags & SHF_EXECINSTR:
                continue
            if fixup.section is not section or not start <= fixup.offset < end:
                node = self._find_node(fixup.section, fixup.offset)
                section, start, end = node
            symbol: AsmSymbol | None = fixup.expr.symbol
            if symbol is None or symbol.section is not section or not start <= symbol.value < end:
                self._add_edges(node, fixup.expr, fixup.size == 0)

    def _find_node(self, section: SectionBuffer, offset: i64) -> Any:
        offsets = self._boundaries.get(section, [0])
        index = max(bisect_right(offsets, offset), 1)
        return section, offsets[index - 1], offsets[index] if index < len(offsets) else section.size

    def _add_edges(self, node: Any, expr: Expr, is_branch: bool) -> None:
        worklist = [expr]
        visited = set()
        while worklist:
            expr = worklist.pop()
            if expr.operator == CONSTANT or expr in visited:
                continue
            visited.add(expr)
            symbol: AsmSymbol | None = expr.symbol
            if symbol is None:
                worklist.extend(expr.operands)
                continue
            section: SectionBuffer | None = symbol.section
            if section is not None and section.section.flags & SHF_EXECINSTR:
                targets: dict[Any, bool] = self._edges.setdefault(node, {})
                target = self._find_node(section, symbol.value)
                targets[target] = is_branch or targets.get(target, False)

    def find_reachable(self, section: SectionBuffer, offset: i64, follows_addresses: bool) -> list[Any]:
        """Return the function at `offset` and all that it reaches by branches or, optionally, by taken addresses."""
        nodes = [self._find_node(section, offset)]
        visited = set(nodes)
        index: i64 = 0
        while index < len(nodes):
            for target, is_branch in self._edges.get(nodes[index], {}).items():
                if target not in visited and (is_branch or follows_addresses):
                    visited.add(target)
                    nodes.append(target)
            index += 1
        return nodes
