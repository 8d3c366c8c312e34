"""Register liveness, as a backward dataflow problem over register masks.

A write under a partial execution mask ends the live range of the enabled lanes only. The state therefore has a second
mask: the vector registers whose disabled lanes may be read, by a cross-lane instruction or once they are enabled again.
"""

from operator import or_
from typing import Any, final

from amdgpu_core.analysis.block_usage import BlockUsage, UsageTable
from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph, Subroutine
from amdgpu_core.analysis.dataflow import BACKWARD, solve_dataflow
from amdgpu_core.analysis.lane_masks import ENABLES_LANES, PARTIAL, compute_lane_flags
from amdgpu_core.analysis.machine_instruction import PREFETCH_DISTANCE, InstructionInfo, MachineInstruction
from amdgpu_core.analysis.register_units import ALL_REGISTERS, RegisterUnits
from amdgpu_core.support.native import Borrowed, has_common_bits, i64, prefetch_item


def is_exit_unknown(block: BasicBlock) -> bool:
    """Whether control may continue after `block` in code that cannot be found or decoded."""
    return block.leaves_analysis or block.invalid_successor is not None


def sample_instructions(cfg: ControlFlowGraph) -> dict[InstructionInfo, MachineInstruction]:
    """Return one instruction for each InstructionInfo."""
    samples = {}
    info: InstructionInfo | None = None
    instruction: MachineInstruction
    for instruction in cfg.instructions:
        if instruction.info is not info:
            info = instruction.info
            samples[info] = instruction
    return samples


def summarize_operands(instructions: list[MachineInstruction]) -> tuple[int, int]:
    """Return the mask of the registers that the operands name, and the file mask of all that are written.

    Operands share their RegisterUnits, so this is several times faster than combining each instruction's masks.
    """
    distinct_units: set[RegisterUnits] = set()
    files_written: i64 = 0
    instruction: MachineInstruction
    index: i64
    for instruction in instructions:
        files_written |= instruction.info.files_written
        for index in range(instruction.info.form_info.positional_count):
            distinct_units.add(instruction.context.operand_units[instruction.operand_start + index])
    registers: int = 0
    for units in distinct_units:
        registers |= units.mask
    return registers, files_written


@final
class _LivenessAnalysis:
    cfg: ControlFlowGraph
    all_registers: int
    vector_registers: int
    shift: int
    """The position of the second mask in a state."""
    lane_flags: bytearray
    cross_lane_infos: set[InstructionInfo]
    merge_tests: dict[InstructionInfo, Any]
    live_before: list[int]

    def __init__(self, cfg: ControlFlowGraph) -> None:
        unit_map, rules = cfg.model.unit_map, cfg.model.execution.lane_rules
        self.cfg, self.lane_flags, self.live_before = cfg, compute_lane_flags(cfg), [0] * len(cfg.instructions)
        self.all_registers = unit_map.get_file_units([file.name for file in unit_map.files]).mask
        self.vector_registers, self.shift = unit_map.get_file_units(rules.files).mask, self.all_registers.bit_length()
        self.cross_lane_infos, self.merge_tests = set(), {}
        for info, instruction in sample_instructions(cfg).items():
            if rules.reads_inactive.holds(instruction):
                self.cross_lane_infos.add(info)
            if (test := rules.get_merge_test(instruction.form)) is not None:
                self.merge_tests[info] = test

    def get_initial_state(self, block: BasicBlock) -> int:
        if is_exit_unknown(block) or block.callees or block.is_function_exit:
            return self.all_registers | self.vector_registers << self.shift
        return 0

    def transfer_block(self, block: BasicBlock, state: int) -> int:
        live: int = state & self.all_registers
        inactive: int = state >> self.shift
        partial_flag: i64 = PARTIAL
        index: i64
        for index in range(block.end - 1, block.start - 1, -1):
            instruction: Borrowed[MachineInstruction] = self.cfg.instructions[index]
            prefetch_item(self.cfg.instructions, index - PREFETCH_DISTANCE)
            flags: i64 = self.lane_flags[index]
            if flags and flags & ENABLES_LANES:
                inactive |= live & self.vector_registers
            if not flags & partial_flag:
                inactive = 0
            # A summary block has no files, since it writes what its subroutine only may write.
            if instruction.info.files_written and has_common_bits(live, written := instruction.get_writes()):
                killed: int = live & written
                if inactive:
                    killed ^= killed & inactive
                if self.merge_tests and self._is_merging(instruction):
                    killed &= ~self.vector_registers
                live ^= killed
            if instruction.info.files_read:
                reads: int = instruction.get_reads()
                if instruction.context.indirect_accesses:
                    reads |= instruction.context.indirect_accesses.get(instruction.offset, 0)
                if flags & partial_flag and instruction.info in self.cross_lane_infos:
                    inactive |= reads & self.vector_registers
                live |= reads
            self.live_before[index] = live
        return live | inactive << self.shift

    def _is_merging(self, instruction: MachineInstruction) -> bool:
        return instruction.info in self.merge_tests and bool(self.merge_tests[instruction.info].holds(instruction))


def compute_liveness(cfg: ControlFlowGraph) -> list[int]:
    """Return the mask of the registers that are live before each of `cfg.instructions`.

    Unknown code, a conventional callee and a function's caller are assumed to read every register, and an indirect
    access every register from its base up.
    """
    analysis: _LivenessAnalysis = _LivenessAnalysis(cfg)
    solve_dataflow(cfg, BACKWARD, analysis.get_initial_state, analysis.transfer_block, or_)
    subroutine: Subroutine
    copy: BasicBlock
    index: i64
    for subroutine in cfg.subroutines:  # Only the summary copy has edges to the callers' continuations.
        for offset, copy in subroutine.blocks.items():
            distance: i64 = cfg.main_blocks[offset].start - copy.start
            for index in range(copy.start, copy.end):
                analysis.live_before[index + distance] |= analysis.live_before[index]
    return analysis.live_before


@final
class KernelLiveness:
    """Restricts `compute_liveness` to the registers that hold a value on some path from one entry."""

    _table: UsageTable
    _live_before: list[int]
    _call_definitions: dict[BasicBlock, int]

    def __init__(self, table: UsageTable) -> None:
        self._table, self._live_before = table, compute_liveness(table.cfg)
        self._call_definitions = {block: ALL_REGISTERS for block in table.cfg.blocks if block.continuation}

    def _compute_defined_registers(
        self, entry: BasicBlock, blocks: list[BasicBlock], initialized: int
    ) -> dict[BasicBlock, int]:
        reads: int = 0
        definitions: int = 0
        block: BasicBlock
        for block in blocks:
            usage: BlockUsage = self._table.get_usage(block)
            reads, definitions = reads | usage.exposed_reads, definitions | usage.definitions
        return self._table.compute_defined_registers(entry, initialized | reads & ~definitions, self._call_definitions)

    def list_live_registers(self, entry: BasicBlock, blocks: list[BasicBlock], initialized: int) -> list[int]:
        """Return the mask before each instruction of `blocks`, which `entry` reaches with `initialized` registers.

        A register that the code reads and never defines counts as initialized.
        """
        block: BasicBlock
        states = None if initialized == ALL_REGISTERS else self._compute_defined_registers(entry, blocks, initialized)
        masks: list[int] = []
        index: i64
        for block in blocks:
            # A register becomes live only at a write, so later instructions have no other undefined live register.
            undefined: int = 0 if states is None else self._live_before[block.start] & ~states[block]
            for index in range(block.start, block.end):
                mask: int = self._live_before[index]
                if undefined:
                    instruction: MachineInstruction = self._table.cfg.instructions[index]
                    mask ^= mask & undefined
                    undefined ^= undefined & instruction.get_writes()
                    if instruction.context.indirect_writes:
                        undefined &= ~instruction.context.indirect_writes.get(instruction.offset, 0)
                masks.append(mask)
        return masks

    def count_registers(self, blocks: list[BasicBlock], masks: list[int], registers: RegisterUnits) -> list[int]:
        """Return how many of `registers` each mask of `list_live_registers` has, in whole or in part."""
        selection: int = registers.mask
        low_halves: int = selection & self._table.cfg.model.unit_map.low_halves
        has_halves: bool = self._table.cfg.model.unit_map.get_first_range(selection).file.halves
        counts: list[int] = []
        previous: int = 0
        count: int = 0
        block: BasicBlock
        index: i64
        for block in blocks:
            may_change: bool = True
            for index in range(block.start, block.end):
                if may_change and (selected := masks[len(counts)] & selection) != previous:
                    previous = selected
                    count = (
                        ((selected | selected >> 1) & low_halves).bit_count()
                        if has_halves
                        else selected.bit_count() >> 1
                    )
                counts.append(count)
                instruction: Borrowed[MachineInstruction] = self._table.cfg.instructions[index]
                prefetch_item(self._table.cfg.instructions, index + PREFETCH_DISTANCE)
                prefetch_item(masks, len(counts) + PREFETCH_DISTANCE)
                may_change = (instruction.info.files_read | instruction.info.files_written) & registers.file_mask != 0
        return counts
