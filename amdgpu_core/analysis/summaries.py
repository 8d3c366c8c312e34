"""Summarizes the weakest effect that any path through a subroutine has on its caller's state.

A summary is a list of integers that only decrease as paths are added, so recursive subroutines reach a fixpoint:

- for each hazard, the distance that the subroutine adds;
- for each queue, the number of operations that it issues, and minus the age from which it completes an operation;
- for each Indirection, 1 if it sets the mode.
"""

from typing import final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph, Subroutine
from amdgpu_core.analysis.machine_instruction import (
    UNBOUNDED,
    FormInfo,
    HazardInfo,
    InstructionInfo,
    MachineInstruction,
    OperandSelector,
)
from amdgpu_core.analysis.register_units import RegisterUnits
from amdgpu_core.support.native import i64


@final
class _SummaryBuilder:
    cfg: ControlFlowGraph
    queue_start: i64
    mode_start: i64
    """Indices into a summary."""
    identity: list[int]
    summaries: dict[Subroutine, list[int]]
    """Only for the subroutines that are known to return."""

    def __init__(self, cfg: ControlFlowGraph) -> None:
        model = cfg.model
        self.cfg, self.summaries, self.queue_start = cfg, {}, len(model.hazards)
        self.mode_start = self.queue_start + 2 * len(model.queues)
        self.identity = [0] * self.queue_start + [0, -UNBOUNDED] * len(model.queues) + [0] * len(model.indirections)

    def _solve_summaries(self) -> None:
        worklist = dict.fromkeys(self.cfg.subroutines)
        subroutine: Subroutine
        block: BasicBlock
        while worklist:
            subroutine = worklist.popitem()[0]
            written = subroutine.written_registers
            summary = self._summarize_paths(subroutine)
            if summary is not None and (
                summary != self.summaries.get(subroutine) or written != subroutine.written_registers
            ):
                self.summaries[subroutine] = summary
                for block in subroutine.summary_blocks:
                    if block.owner is not None:
                        worklist[block.owner] = None

    def _summarize_paths(self, subroutine: Subroutine) -> list[int] | None:
        inputs: dict[BasicBlock, list[int]] = {}
        for offset in subroutine.entries if subroutine.blocks else ():
            inputs[subroutine.blocks[offset]] = self.identity
        worklist = list(inputs)
        result: list[int] | None = None
        block: BasicBlock
        position: i64 = 0
        while position < len(worklist):
            block = worklist[position]
            position += 1
            output = self._transfer_block(subroutine, block, inputs[block])
            if output is None:
                continue
            if block.is_return:
                result = _join_summaries(result, output)
            successors = [(successor, output) for successor in subroutine.return_targets.get(block, block.successors)]
            if block.continuation is not None:
                successors.append((block.continuation, self._get_strongest_summary()))
            for successor, state in successors:
                joined = _join_summaries(inputs.get(successor), state)
                if joined != inputs.get(successor):
                    inputs[successor] = joined
                    worklist.append(successor)
        return result

    def _get_strongest_summary(self) -> list[int]:
        """That of a call which completes everything, or never returns."""
        model = self.cfg.model
        return [UNBOUNDED] * self.queue_start + [UNBOUNDED, 0] * len(model.queues) + [1] * len(model.indirections)

    def _transfer_block(self, subroutine: Subroutine, block: BasicBlock, state: list[int]) -> list[int] | None:
        state = state[:]
        index: i64
        if block.summarized is None:
            for index in range(block.start, block.end):
                instruction: MachineInstruction = self.cfg.instructions[index]
                subroutine.written_registers |= instruction.writes
                self._add_instruction(state, instruction.info)
            return state
        summary: list[int] | None = self.summaries.get(block.summarized)
        if summary is None:
            return None
        subroutine.written_registers |= block.summarized.written_registers
        for index in range(self.queue_start):
            state[index] = min(state[index] + summary[index], UNBOUNDED)
        for index in range(self.queue_start, self.mode_start, 2):
            _add_queue_effect(state, index, -summary[index + 1], summary[index])
        for index in range(self.mode_start, len(state)):
            state[index] |= summary[index]
        return state

    def _add_instruction(self, state: list[int], info: InstructionInfo) -> None:
        index: i64
        for index in range(self.queue_start):
            hazard_info: HazardInfo = info.hazards[index]
            distance: i64 = state[index]
            state[index] = min(distance + hazard_info.distance_increment, UNBOUNDED)
        for index, count in info.waits:
            if not count or self.cfg.model.queues[index].ordered:
                _add_queue_effect(state, self.queue_start + 2 * index, count, 0)
        for index, _ in info.events:
            _add_queue_effect(state, self.queue_start + 2 * index, UNBOUNDED, self.cfg.model.queues[index].ordered)
        for index in range(len(info.mode_changes)):
            state[self.mode_start + index] |= info.mode_changes[index] is not None

    def _replace_calls(self, subroutine: Subroutine) -> None:
        """Put an instruction with the subroutine's effect, and the offset of the call, in each summary block."""
        summary: list[int] = self.summaries.get(subroutine) or self._get_strongest_summary()
        if not subroutine.blocks:
            subroutine.written_registers = self.cfg.model.unit_map.get_file_units(
                self.cfg.model.unit_map.file_positions
            ).mask
        index: i64
        for index in range(len(summary) - self.mode_start):
            subroutine.overwritten_modes |= summary[self.mode_start + index] << index
        info: InstructionInfo | None = None
        block: BasicBlock
        for block in subroutine.summary_blocks:
            call: MachineInstruction = self.cfg.instructions[block.start]
            instruction: MachineInstruction = MachineInstruction.__new__(MachineInstruction)
            instruction.context, instruction.offset, instruction.size = call.context, call.offset, call.size
            instruction.operand_start, instruction.summary = call.operand_start, 0
            if info is None:
                info = instruction.info = InstructionInfo(FormInfo(call.form, self.cfg.model.unit_map), 0, 0)
                self.cfg.model.classify_instruction(instruction)
                self._apply_summary(info, subroutine, summary)
            instruction.info = info
            self.cfg.instructions[block.start] = instruction

    def _apply_summary(self, info: InstructionInfo, subroutine: Subroutine, summary: list[int]) -> None:
        nothing: RegisterUnits = RegisterUnits(0, 0, 0)
        form_info: FormInfo = info.form_info
        form_info.positional_count, form_info.implicit_reads = 0, nothing
        form_info.implicit_writes = RegisterUnits(subroutine.written_registers, 0, 0)
        info.produced_hazards, info.waits, info.events = [], [], []
        activated: int = 0
        block: BasicBlock
        index: i64
        for block in subroutine.blocks.values():
            for index in range(block.start, block.end):
                instruction: MachineInstruction = self.cfg.instructions[index]
                activated |= instruction.info.activated_hazards
        hazard_info: HazardInfo
        for hazard_info in info.hazards:
            hazard_info.producer = hazard_info.consumer = hazard_info.primer = None
            hazard_info.distance_increment = summary[hazard_info.hazard_index]
            hazard_info.activates = activated >> hazard_info.hazard_index & 1 != 0
        selector: OperandSelector = OperandSelector.__new__(OperandSelector)
        selector.operand_mask, selector.files, selector.implicit = 0, nothing, nothing
        for index in range(len(self.cfg.model.queues)):
            issued_count: i64 = summary[self.queue_start + 2 * index]
            completed_age: i64 = -summary[self.queue_start + 2 * index + 1]
            if completed_age < UNBOUNDED:
                info.waits.append((index, completed_age))
            if completed_age:
                for _ in range(min(issued_count, self.cfg.model.queues[index].counter.highest)):
                    info.add_event(index, selector)


def _add_queue_effect(state: list[int], index: i64, wait_count: i64, issued_count: i64) -> None:
    """Apply a wait, which may be UNBOUNDED, and then issues. Once every operation is complete, no issue matters."""
    earlier_count: i64 = state[index]
    completed_age: i64 = -state[index + 1]
    if wait_count < UNBOUNDED:
        completed_age = min(completed_age, max(wait_count - earlier_count, 0))
    state[index] = min(earlier_count + issued_count, UNBOUNDED) if completed_age else UNBOUNDED
    state[index + 1] = -completed_age


def _join_summaries(current: list[int] | None, incoming: list[int]) -> list[int]:
    return incoming if current is None else list(map(min, current, incoming, strict=True))


def summarize_subroutines(cfg: ControlFlowGraph) -> None:
    """Compute each subroutine's summary, and put it in its summary blocks."""
    if cfg.subroutines:
        builder: _SummaryBuilder = _SummaryBuilder(cfg)
        builder._solve_summaries()
        for subroutine in cfg.subroutines:
            builder._replace_calls(subroutine)
