"""The registers that each basic block reads and writes, and the blocks that a kernel or function reaches."""

from typing import final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.int_heap import IntHeap
from amdgpu_core.analysis.machine_instruction import ACCUMULATE_ROLE, PREFETCH_DISTANCE, FormInfo, MachineInstruction
from amdgpu_core.analysis.register_units import ALL_REGISTERS, RegisterSet, RegisterUnits
from amdgpu_core.support.native import Borrowed, i64, prefetch_item


@final
class BlockUsage:
    exposed_reads: int
    """The registers that it reads before it has defined them."""
    definitions: int
    roles: i64
    """The union of its instructions' roles."""
    indirect_writes: int
    """The registers that it may write through an index. They are not in `definitions`."""


@final
class UsageTable:
    cfg: ControlFlowGraph
    usages: list[BlockUsage | None]
    """By block index."""
    reads: RegisterSet
    definitions: RegisterSet
    """`reads` and `definitions` accumulate the usage of one block."""

    def __init__(self, cfg: ControlFlowGraph) -> None:
        self.cfg, self.usages = cfg, [None] * len(cfg.blocks)
        self.reads, self.definitions = RegisterSet(cfg.model.unit_map), RegisterSet(cfg.model.unit_map)

    def get_usage(self, block: BasicBlock) -> BlockUsage:
        usage: BlockUsage | None = self.usages[block.index]
        if usage is not None:
            return usage
        usage = self.usages[block.index] = BlockUsage.__new__(BlockUsage)
        usage.roles = usage.indirect_writes = 0
        index: i64
        for index in range(block.end - 1, block.start - 1, -1):
            instruction: Borrowed[MachineInstruction] = self.cfg.instructions[index]
            prefetch_item(self.cfg.instructions, index - PREFETCH_DISTANCE)
            usage.roles |= instruction.info.roles
            self._prepend_instruction(instruction)
            if instruction.context.indirect_writes:
                usage.indirect_writes |= instruction.context.indirect_writes.get(instruction.offset, 0)
        usage.exposed_reads, usage.definitions = self.reads.take_mask(), self.definitions.take_mask()
        return usage

    def _prepend_instruction(self, instruction: MachineInstruction) -> None:
        """Update `reads` and `definitions` as if `instruction` preceded their code. See `_get_definitions`."""
        form_info: Borrowed[FormInfo] = instruction.info.form_info
        units: Borrowed[RegisterUnits]
        index: i64
        self.reads.remove_units(form_info.implicit_writes)
        for index in range(form_info.positional_count):
            if form_info.written_operands >> index & 1:
                units = instruction.context.operand_units[instruction.operand_start + index]
                self.reads.remove_units(units)
        self.reads.add_units(form_info.implicit_reads, None)
        for index in range(form_info.positional_count):
            if form_info.read_operands >> index & 1:
                units = instruction.context.operand_units[instruction.operand_start + index]
                self.reads.add_units(units, None)
        # `reads` now has a register that `instruction` writes only if `instruction` also reads it.
        accumulated: RegisterSet | None = self.reads if instruction.info.roles & ACCUMULATE_ROLE else None
        self.definitions.add_units(form_info.implicit_writes, accumulated)
        for index in range(form_info.positional_count):
            if form_info.written_operands >> index & 1:
                units = instruction.context.operand_units[instruction.operand_start + index]
                self.definitions.add_units(units, accumulated)

    def get_used_registers(self, blocks: list[BasicBlock]) -> int:
        used: int = 0
        block: BasicBlock
        for block in blocks:
            usage: BlockUsage = self.get_usage(block)
            used |= usage.exposed_reads | usage.definitions
        return used

    def find_instructions(self, blocks: list[BasicBlock], role: i64) -> list[tuple[BasicBlock, int]]:
        """Return the block and the index of each instruction that has `role`."""
        matches = []
        block: BasicBlock
        index: i64
        for block in blocks:
            for index in range(block.start, block.end if self.get_usage(block).roles & role else block.start):
                instruction: Borrowed[MachineInstruction] = self.cfg.instructions[index]
                if instruction.info.roles & role:
                    matches.append((block, index))
        return matches

    def find_undefined_reads(self, block: BasicBlock, undefined: int) -> list[tuple[MachineInstruction, int]]:
        """Return each instruction that reads one of `undefined` before `block` defines it, and that mask there."""
        reads = []
        index: i64
        for index in range(block.start, block.end):
            instruction: MachineInstruction = self.cfg.instructions[index]
            if instruction.reads_registers(undefined, ALL_REGISTERS):
                reads.append((instruction, undefined))
            if instruction.writes_registers(undefined, ALL_REGISTERS):
                undefined &= ~_get_definitions(instruction)
            if instruction.context.indirect_writes:
                undefined &= ~instruction.context.indirect_writes.get(instruction.offset, 0)
        return reads

    def compute_defined_registers(
        self, entry: BasicBlock, initial: int, call_definitions: dict[BasicBlock, int]
    ) -> dict[BasicBlock, int]:
        """Return the registers that some path from `entry` has defined at the start of each block that it reaches.

        `call_definitions` has what the callee may write, for each block with a `continuation`.
        """
        states, queued = {entry: initial}, {entry}
        worklist: IntHeap = IntHeap()
        worklist.push_value(entry.index)
        successor: BasicBlock
        while worklist.size:
            block: BasicBlock = self.cfg.blocks[worklist.pop_minimum()]
            queued.remove(block)
            usage: BlockUsage = self.get_usage(block)
            output = states[block] | usage.definitions | usage.indirect_writes
            if block.continuation is not None:
                output |= call_definitions[block]
            for successor in list_successors(block):
                state = states.get(successor)
                joined = output if state is None else state | output
                if joined != state:
                    states[successor] = joined
                    if successor not in queued:
                        queued.add(successor)
                        worklist.push_value(successor.index)
        return states


def _get_definitions(instruction: MachineInstruction) -> int:
    """An accumulation defines nothing: if its register was undefined, it still is, also on a loop's next iteration."""
    writes = instruction.get_writes()
    return writes ^ writes & instruction.get_reads() if instruction.info.roles & ACCUMULATE_ROLE else writes


def list_successors(block: BasicBlock) -> list[BasicBlock]:
    return block.successors if block.continuation is None else [*block.successors, block.continuation]


def find_reachable_blocks(cfg: ControlFlowGraph, entries: list[BasicBlock]) -> list[BasicBlock]:
    """Return the blocks in graph order. They include the subroutines, but not the conventional callees."""
    reached, worklist = {entry.index for entry in entries}, entries[:]
    successor: BasicBlock
    while worklist:
        for successor in list_successors(worklist.pop()):
            if successor.index not in reached:
                reached.add(successor.index)
                worklist.append(successor)
    return [cfg.blocks[index] for index in sorted(reached)]
