"""Finds the instructions that may have written a register. It searches backward on demand, and caches each block."""

from bisect import bisect_left
from typing import Final, final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.int_heap import IntHeap
from amdgpu_core.analysis.machine_instruction import PREFETCH_DISTANCE, MachineInstruction
from amdgpu_core.analysis.register_units import get_summary_bit
from amdgpu_core.support.native import Borrowed, i64, prefetch_item

type Definition = tuple[BasicBlock, int]
"""A block with the index of an instruction, or with ENTRY_DEFINITION for the value with which control enters it."""

ENTRY_DEFINITION: Final = -1
_MAX_DEFINITIONS: Final = 256
_NO_DEFINITIONS: frozenset[Definition] = frozenset()


@final
class ReachingDefinitions:
    """For one register. A call without edges is assumed to preserve it, since the caller goes on to use it."""

    cfg: ControlFlowGraph
    unit: int
    """The mask of the register's low half."""
    summary: i64
    writers: dict[BasicBlock, list[int]]
    inputs: dict[BasicBlock, frozenset[Definition] | None]

    def __init__(self, cfg: ControlFlowGraph, unit: int) -> None:
        self.cfg, self.unit, self.summary = cfg, unit, get_summary_bit((unit.bit_length() - 1) // 2)
        self.writers, self.inputs = {}, {}

    def find_definitions(self, block: BasicBlock, index: i64) -> frozenset[Definition] | None:
        """Return those that reach the instruction at `index` in `block`, or None if there are too many."""
        writers = self._get_writers(block)
        position: i64 = bisect_left(writers, index)
        if position:
            return frozenset([(block, writers[position - 1])])
        if block not in self.inputs:
            self._solve_inputs(block)
        return self.inputs[block]

    def _get_writers(self, block: BasicBlock) -> list[int]:
        writers: list[int] | None = self.writers.get(block)
        if writers is None:
            writers = self.writers[block] = []
            index: i64
            for index in range(block.start, block.end if block.summarized is None else block.start):
                instruction: Borrowed[MachineInstruction] = self.cfg.instructions[index]
                prefetch_item(self.cfg.instructions, index + PREFETCH_DISTANCE)
                if instruction.writes_registers(self.unit, self.summary):
                    writers.append(index)
        return writers

    def _solve_inputs(self, start: BasicBlock) -> None:
        """Solve every block from which the register's value reaches `start` unchanged."""
        dependents: dict[BasicBlock, list[BasicBlock]] = {start: []}
        pending = [start]
        changed: IntHeap = IntHeap()  # In block order, most sets are complete before they are propagated.
        block: BasicBlock
        source: BasicBlock
        while pending:
            block = pending.pop()
            definitions: frozenset[Definition] | None = _NO_DEFINITIONS
            direct: list[Definition] = [(block, ENTRY_DEFINITION)] if block.is_entry else []
            for source in block.predecessors if block.call_site is None else [*block.predecessors, block.call_site]:
                if writers := self._get_writers(source):
                    direct.append((source, writers[len(writers) - 1]))
                elif source in dependents:
                    dependents[source].append(block)
                elif source in self.inputs:
                    definitions = _unite_definitions(definitions, self.inputs[source])
                else:
                    dependents[source] = [block]
                    pending.append(source)
            if direct:
                definitions = _unite_definitions(definitions, frozenset(direct))
            self.inputs[block] = definitions
            if definitions is None or definitions:
                changed.push_value(block.index)
        while changed.size:
            source = self.cfg.blocks[changed.pop_minimum()]
            for block in dependents[source]:
                definitions = _unite_definitions(self.inputs[block], self.inputs[source])
                if definitions is not self.inputs[block]:
                    self.inputs[block] = definitions
                    changed.push_value(block.index)


def _unite_definitions(
    current: frozenset[Definition] | None, incoming: frozenset[Definition] | None
) -> frozenset[Definition] | None:
    """Return `current` itself if `incoming` adds nothing to it."""
    if current is None or incoming is None:
        return None
    if incoming is current or incoming <= current:
        return current
    union = incoming if current <= incoming else current | incoming
    return union if len(union) <= _MAX_DEFINITIONS else None
