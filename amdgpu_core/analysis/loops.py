"""Finds the loop nest of the code that one entry reaches, with Havlak's algorithm, which allows side entries.

A *node* is the index of a block in depth-first preorder.
"""

from typing import final

from amdgpu_core.analysis.block_usage import list_successors
from amdgpu_core.analysis.cfg import BasicBlock
from amdgpu_core.support.native import i64


@final
class Loop:
    header: BasicBlock
    blocks: list[BasicBlock]
    """Without those of the nested loops."""
    parent: Loop | None

    def __init__(self, header: BasicBlock) -> None:
        self.header, self.blocks, self.parent = header, [header], None


def find_loops(entry: BasicBlock) -> list[Loop]:
    """Return the loops, each before the one that contains it. Back edges to one header make one loop."""
    blocks: list[BasicBlock]
    predecessors: list[list[int]]
    subtree_ends: list[int]
    blocks, predecessors, subtree_ends = _search_depth_first(entry)
    representatives = list(range(len(blocks)))
    loops: dict[int, Loop] = {}
    header: i64
    node: i64
    for header in range(len(blocks) - 1, -1, -1):
        subtree_end: i64 = subtree_ends[header]
        if not (worklist := [node for node in predecessors[header] if header <= node < subtree_end]):
            continue
        loop: Loop = Loop(blocks[header])
        loops[header] = loop
        entering_nodes = set(predecessors[header]).difference(worklist)
        while worklist:
            node = _find_representative(representatives, worklist.pop())
            if not header <= node < subtree_end:
                entering_nodes.add(node)
            elif node != header:
                representatives[node] = header
                worklist += predecessors[node]
                if node in loops:
                    loops[node].parent = loop
                else:
                    loop.blocks.append(blocks[node])
        predecessors[header] = list(entering_nodes)
    return list(loops.values())


def _find_representative(representatives: list[int], node: i64) -> i64:
    while representatives[node] != node:
        grandparent: i64 = representatives[representatives[node]]
        representatives[node], node = grandparent, grandparent
    return node


def _search_depth_first(entry: BasicBlock) -> tuple[list[BasicBlock], list[list[int]], list[int]]:
    """Return the blocks in preorder and, by node, their predecessors and the ends of their subtrees."""
    nodes: dict[BasicBlock, int] = {entry: 0}
    predecessors: list[list[int]] = [[]]
    subtree_ends = [0]
    stack = [(0, iter(list_successors(entry)))]
    while stack:
        node, successors = stack[len(stack) - 1]
        if (successor := next(successors, None)) is None:
            subtree_ends[stack.pop()[0]] = len(nodes)
            continue
        if successor not in nodes:
            nodes[successor] = len(nodes)
            predecessors.append([])
            subtree_ends.append(0)
            stack.append((nodes[successor], iter(list_successors(successor))))
        predecessors[nodes[successor]].append(node)
    return list(nodes), predecessors, subtree_ends
