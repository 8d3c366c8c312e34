"""The code that one entry reaches, and its totals. This module is compiled, because it loops over every instruction."""

from typing import final

from amdgpu_core.analysis.block_usage import find_reachable_blocks
from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.loops import Loop
from amdgpu_core.analysis.machine_instruction import InstructionInfo, MachineInstruction
from amdgpu_core.support.native import Borrowed, Buffer, i64


@final
class KernelCode:
    """In offset order, without summary blocks."""

    blocks: list[BasicBlock]
    instructions: list[MachineInstruction]
    starts: dict[BasicBlock, int]
    """The index of each block's first instruction in `instructions`."""
    has_callees: bool
    _categories: bytearray
    """By instruction."""

    def __init__(self, cfg: ControlFlowGraph, entry: BasicBlock | None, categories: dict[InstructionInfo, int]) -> None:
        blocks_by_offset: dict[int, BasicBlock] = {}
        block: BasicBlock
        for block in find_reachable_blocks(cfg, [] if entry is None else [entry]):
            if block.summarized is None:
                leader: MachineInstruction = cfg.instructions[block.start]
                blocks_by_offset[leader.offset] = block
        self.blocks = [blocks_by_offset[offset] for offset in sorted(blocks_by_offset)]
        self.instructions, self.starts, self.has_callees, self._categories = [], {}, False, bytearray()
        info: InstructionInfo | None = None
        category: i64 = 0
        index: i64
        for block in self.blocks:
            self.starts[block] = len(self.instructions)
            self.has_callees = self.has_callees or len(block.callees) > 0
            for index in range(block.start, block.end):
                instruction: Borrowed[MachineInstruction] = cfg.instructions[index]
                if instruction.info is not info:
                    info, category = instruction.info, categories[instruction.info]
                self.instructions.append(instruction)
                self._categories.append(category)

    def list_offsets(self, base: i64) -> list[int]:
        """Return the offset of each instruction from `base`."""
        offsets = []
        instruction: MachineInstruction
        for instruction in self.instructions:
            offsets.append(instruction.offset - base)
        return offsets

    def count_categories(self, category_count: i64) -> list[int]:
        return [self._categories.count(category) for category in range(category_count)]

    def count_loop_categories(self, loops: list[Loop], category_count: i64) -> dict[Loop, list[int]]:
        """Count the instructions of each loop, with its nested loops. Those must precede it in `loops`."""
        totals: dict[Loop, list[int]] = {loop: [0] * category_count for loop in loops}
        categories: Buffer = self._categories
        loop: Loop
        block: BasicBlock
        index: i64
        for loop in loops:
            counts: list[int] = totals[loop]
            for block in loop.blocks:
                start: i64 = self.starts.get(block, 0)
                for index in range(start, start + _count_instructions(block)):
                    counts[categories[index]] += 1
            if loop.parent is not None:
                for index in range(category_count):
                    totals[loop.parent][index] += counts[index]
        return totals

    def find_loop_maxima(self, loops: list[Loop], values: list[int]) -> dict[Loop, int]:
        """Like `count_loop_categories`, for the maximum of `values`, which has a count for each instruction."""
        maxima: dict[Loop, int] = {}
        loop: Loop
        block: BasicBlock
        index: i64
        for loop in loops:
            maximum: i64 = maxima.get(loop, 0)
            for block in loop.blocks:
                start: i64 = self.starts.get(block, 0)
                for index in range(start, start + _count_instructions(block)):
                    value: i64 = values[index]
                    maximum = max(maximum, value)
            maxima[loop] = maximum
            if loop.parent is not None:
                maxima[loop.parent] = max(maximum, maxima.get(loop.parent, 0))
        return maxima


def _count_instructions(block: BasicBlock) -> i64:
    return block.end - block.start if block.summarized is None else 0
