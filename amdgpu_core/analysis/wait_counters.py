"""Finds accesses to registers that a pending event holds, by forward dataflow over the scoreboards.

After a violation the analysis continues as if its wait had been inserted, so each missing wait is reported once.
"""

from typing import final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.dataflow import FORWARD, solve_dataflow
from amdgpu_core.analysis.machine_instruction import PREFETCH_DISTANCE, MachineInstruction, OperandSelector
from amdgpu_core.analysis.path_feasibility import PathFeasibility
from amdgpu_core.analysis.register_units import ALL_REGISTERS, get_summary_bit
from amdgpu_core.analysis.scoreboard import (
    EMPTY_STATE,
    UNKNOWN_CALLER,
    PendingEvent,
    Scoreboard,
    ScoreboardState,
    create_event,
    join_states,
)
from amdgpu_core.analysis.uncertainty import ConflictUncertainty
from amdgpu_core.analysis.violations import (
    UNANALYZED_CODE,
    CounterViolation,
    SuppressionCheck,
    Unknown,
    WaitRequirements,
    merge_requirements,
)
from amdgpu_core.isa.hazards import Counter
from amdgpu_core.support.native import Borrowed, i64, prefetch_item

WAIT_COUNTER_CODE, CALLING_CONVENTION_CODE = "wait-counter", "calling-convention"


@final
class _CounterAnalysis:
    cfg: ControlFlowGraph
    is_suppressed: SuppressionCheck
    scoreboards: list[Scoreboard]
    """By queue index."""
    active_scoreboards: list[Scoreboard]
    """Those that can have an event in this code."""
    active_summary: i64
    """A bit for the queue index of each of those, modulo 64."""
    summary: i64
    """The union of the scoreboards' summaries."""
    function_entry_state: ScoreboardState
    feasibility: PathFeasibility
    uncertainty: ConflictUncertainty
    violations: list[list[CounterViolation] | None]
    """By block index, from the block's most recent transfer."""

    def __init__(self, cfg: ControlFlowGraph, is_suppressed: SuppressionCheck) -> None:
        self.cfg, self.is_suppressed, self.summary, self.function_entry_state = cfg, is_suppressed, 0, {}
        self.scoreboards, self.active_scoreboards, self.active_summary = [], [], 0
        used_queues = {queue_index for info in cfg.infos for queue_index, _ in info.events}
        activated_queues: int = 0
        for info in cfg.infos:
            activated_queues |= info.activated_queues
        has_function_entry: bool = _has_function_entry(cfg)
        queue_index: int
        for queue_index, queue in enumerate(cfg.model.queues):
            scoreboard: Scoreboard = Scoreboard(queue, queue_index, cfg.model.unit_map.get_file_mask(queue.holds))
            self.scoreboards.append(scoreboard)
            is_conditional: bool = queue.enabled_by is not None or queue.only_with is not None
            if (queue_index in used_queues or (queue.inherited and has_function_entry)) and (
                not is_conditional or activated_queues >> queue_index & 1
            ):
                self.active_scoreboards.append(scoreboard)
                self.active_summary |= get_summary_bit(queue_index)
                scoreboard.is_enabled = True
            if queue.inherited:
                registers = cfg.model.unit_map.get_file_units(queue.holds.files).mask
                self.function_entry_state[queue_index] = [create_event(0, registers, ALL_REGISTERS, UNKNOWN_CALLER)]
        self.feasibility = PathFeasibility(cfg)
        self.uncertainty = ConflictUncertainty(self.feasibility)
        self.violations = [None] * len(cfg.blocks)

    def get_initial_state(self, block: BasicBlock) -> ScoreboardState:
        return self.function_entry_state if block.is_function_entry else EMPTY_STATE

    def transfer_block(self, block: BasicBlock, state: ScoreboardState) -> ScoreboardState:
        scoreboard: Scoreboard
        for scoreboard in self.active_scoreboards:
            events = state.get(scoreboard.queue_index) if state else None
            scoreboard.is_enabled = events is not None or not scoreboard.has_mode
            if events or scoreboard.summary:
                scoreboard.load_state(events or [])
        self._update_summary()
        self.violations[block.index] = None
        index: i64
        for index in range(block.start, block.end):
            instruction: Borrowed[MachineInstruction] = self.cfg.instructions[index]
            prefetch_item(self.cfg.instructions, index + PREFETCH_DISTANCE)
            if self.summary and (instruction.info.waits or instruction.info.implied_waits):
                self._apply_waits(instruction)
            if instruction.summary & self.summary and self._accesses_held_registers(instruction):
                self._check_access(block, index, instruction.get_reads(), instruction.get_writes(), False)
            if self.summary and instruction.context.indirect_accesses:
                self._check_indexed_access(block, index)
            if instruction.info.event_summary & self.active_summary:
                self._issue_events(instruction, index)
            if instruction.info.queue_switches:
                self._switch_queues(instruction)
        if block.is_function_exit or block.leaves_analysis:
            self._check_access(block, block.end - 1, ALL_REGISTERS, 0, True)
        return self._save_scoreboards()

    def _save_scoreboards(self) -> ScoreboardState:
        output: ScoreboardState = EMPTY_STATE
        scoreboard: Scoreboard
        for scoreboard in self.active_scoreboards:
            if scoreboard.summary or (scoreboard.has_mode and scoreboard.is_enabled):
                output = output or {}
                output[scoreboard.queue_index] = scoreboard.save_state()
        return output

    def _update_summary(self) -> None:
        self.summary = 0
        scoreboard: Scoreboard
        for scoreboard in self.active_scoreboards:
            self.summary |= scoreboard.summary

    def _apply_waits(self, instruction: MachineInstruction) -> None:
        queue_index: i64
        count: i64
        for queue_index, count in instruction.info.waits:
            scoreboard: Borrowed[Scoreboard] = self.scoreboards[queue_index]
            if scoreboard.summary:
                scoreboard.apply_wait(count)
        counter_bit: i64
        for queue_index, count, counter_bit in instruction.info.implied_waits:
            self._apply_implied_wait(self.scoreboards[queue_index], count, counter_bit)
        self._update_summary()

    def _apply_implied_wait(self, scoreboard: Scoreboard, count: i64, counter_bit: i64) -> None:
        """Apply a wait for another counter, which only some of the events increment.

        The youngest of those that it completes, and all older events of an ordered queue, have completed.
        """
        foreign_count: i64 = 0
        index: i64
        for index in range(len(scoreboard.events) - 1, -1, -1):
            event: PendingEvent = scoreboard.events[index]
            if event.producer_index != UNKNOWN_CALLER:
                producer: MachineInstruction = self.cfg.instructions[event.producer_index]
                if not producer.info.counter_mask & counter_bit:
                    foreign_count += 1
                    continue
            if not count or event.age + scoreboard.issued_count - foreign_count >= count:
                if scoreboard.is_ordered:
                    scoreboard.complete_events(index + 1)
                    return
                scoreboard.release_registers(event.registers, event.summary)

    def _switch_queues(self, instruction: MachineInstruction) -> None:
        queue_index: i64
        is_enabled: bool
        for queue_index, is_enabled in instruction.info.queue_switches:
            scoreboard: Scoreboard = self.scoreboards[queue_index]
            scoreboard.is_enabled = is_enabled and scoreboard in self.active_scoreboards
            if not is_enabled:
                scoreboard.apply_wait(0)
        self._update_summary()

    def _issue_events(self, instruction: MachineInstruction, index: i64) -> None:
        queue_index: i64
        selector: OperandSelector
        for queue_index, selector in instruction.info.events:
            scoreboard: Scoreboard = self.scoreboards[queue_index]
            if scoreboard.is_enabled:
                summary: i64 = instruction.select_summary(selector)
                scoreboard.issue_event(instruction.select_registers(selector) if summary else 0, summary, index)
                self.summary |= scoreboard.summary

    def _accesses_held_registers(self, instruction: MachineInstruction) -> bool:
        scoreboard: Scoreboard
        for scoreboard in self.active_scoreboards:
            if (
                scoreboard.summary & instruction.summary
                and not instruction.info.is_interlocked[scoreboard.queue_index]
                and instruction.accesses_registers(scoreboard.registers, scoreboard.summary, scoreboard.file_mask)
            ):
                return True
        return False

    def _check_access(self, block: BasicBlock, index: i64, reads: int, writes: int, is_at_return: bool) -> None:
        """Record at most one violation for the instruction at `index`, and apply its wait to the scoreboards."""
        consumer: MachineInstruction = self.cfg.instructions[index]
        summary: i64 = ALL_REGISTERS if is_at_return else consumer.summary
        violation = None
        scoreboard: Scoreboard
        event: PendingEvent
        for scoreboard in self.active_scoreboards:
            queue_index: i64 = scoreboard.queue_index
            if not scoreboard.summary & summary or consumer.info.is_interlocked[queue_index]:
                continue
            accessed = (reads | writes if scoreboard.writes_registers else writes) & scoreboard.registers
            for event in scoreboard.events if accessed else []:
                if event.summary & summary and (
                    registers := self._get_conflict(consumer, queue_index, event, accessed)
                ):
                    violation = self._add_conflict(violation, block, index, queue_index, event, registers, is_at_return)
        if violation is not None:
            self.violations[block.index] = violations = self.violations[block.index] or []
            violations.append(self._apply_fix(violation))
        self._update_summary()

    def _check_indexed_access(self, block: BasicBlock, index: i64) -> None:
        instruction: MachineInstruction = self.cfg.instructions[index]
        if block.summarized is None and (registers := instruction.context.indirect_accesses.get(instruction.offset)):
            self._check_access(block, index, registers, 0, True)

    def _get_conflict(self, consumer: MachineInstruction, queue_index: i64, event: PendingEvent, accessed: int) -> int:
        """Return the `accessed` registers that `event` holds, except those that the queue's ordering makes safe."""
        registers = event.registers & accessed
        if not registers or event.producer_index == UNKNOWN_CALLER:
            return registers
        producer: MachineInstruction = self.cfg.instructions[event.producer_index]
        scoreboard: Scoreboard = self.scoreboards[queue_index]
        if not producer.info.ordering_groups[queue_index] & consumer.info.ordering_groups[queue_index]:
            condition = scoreboard.queue.only_if
            return registers if condition is None or condition(producer, consumer) else 0
        if scoreboard.writes_registers:
            return registers & consumer.sources
        scoreboard.apply_wait(event.age + scoreboard.issued_count)  # the consumer reads its sources after the producer
        return 0

    def _add_conflict(
        self,
        violation: CounterViolation | None,
        block: BasicBlock,
        index: i64,
        queue_index: i64,
        event: PendingEvent,
        registers: int,
        is_at_return: bool,
    ) -> CounterViolation | None:
        """Return a violation for `event` that includes the requirements of the consumer's previous `violation`.

        Return `violation` unchanged if the path is infeasible or the new violation is suppressed.
        """
        consumer: MachineInstruction = self.cfg.instructions[index]
        scoreboard: Scoreboard = self.scoreboards[queue_index]
        producer: MachineInstruction | None = None
        if event.producer_index != UNKNOWN_CALLER:
            producer = self.cfg.instructions[event.producer_index]
        is_overwrite: bool = scoreboard.writes_registers and not is_at_return and not registers & consumer.sources
        if is_overwrite and self.uncertainty.is_waterfall(event.producer_index, block, index):
            return violation
        code = CALLING_CONVENTION_CODE if is_at_return or producer is None else WAIT_COUNTER_CODE
        if is_at_return and not (block.is_function_exit and consumer.info.is_terminator):
            code = UNANALYZED_CODE
        producer_offset = None if producer is None else producer.offset
        is_feasible = producer is None or self.feasibility.may_be_pending(
            queue_index, event.producer_index, block, index
        )
        if not is_feasible or self.is_suppressed(code, producer_offset, consumer.offset):
            scoreboard.release_registers(registers, event.summary)
            return violation
        count: i64 = min(event.age + scoreboard.issued_count, scoreboard.max_count - 1)
        requirements: WaitRequirements = {scoreboard.queue.counter: count}
        if violation is not None:
            requirements = merge_requirements(violation.requirements, requirements)
        queue = scoreboard.queue
        is_error: bool = queue.is_error and (code != UNANALYZED_CODE or consumer.info.is_terminator)
        unknown = None
        if is_error and producer is not None:
            if unknown := self._find_unknown(scoreboard, event, block, index):
                scoreboard.release_registers(event.registers, event.summary)
            elif is_overwrite and self.uncertainty.has_lane_switch(event.producer_index, index):
                unknown = Unknown.LANES  # The event stays pending, since a later read of its registers is an error.
            is_error = unknown is None
        if violation is not None and violation.is_error and not is_error:
            return violation._replace(requirements=requirements)
        return CounterViolation(
            code, producer, consumer, requirements, registers, queue, is_at_return, is_error, unknown
        )

    def _find_unknown(
        self, scoreboard: Scoreboard, event: PendingEvent, block: BasicBlock, index: i64
    ) -> Unknown | None:
        """Return why `event` may have completed at the instruction at `index`, if there is a reason."""
        window = scoreboard.queue.window
        if event.age + scoreboard.issued_count >= scoreboard.max_count:
            return Unknown.STALL
        if self.uncertainty.needs_correlated_branch(scoreboard.queue_index, event.producer_index, block, index):
            return Unknown.PATH
        if window is not None and self.uncertainty.is_distant(event.producer_index, block, index, window):
            return Unknown.LATENCY
        return None

    def _apply_fix(self, violation: CounterViolation) -> CounterViolation:
        scoreboard: Scoreboard
        if violation.producer is None:  # one violation covers all the waits that the function's entry lacks
            for scoreboard in self.scoreboards:
                if UNKNOWN_CALLER in [event.producer_index for event in scoreboard.events]:
                    requirements = merge_requirements(violation.requirements, {scoreboard.queue.counter: 0})
                    violation = violation._replace(requirements=requirements)
        for scoreboard in self.scoreboards:
            if scoreboard.queue.is_error and not violation.is_error:  # a warning's fix must not hide an error
                continue
            for counter, count in violation.requirements.items() if scoreboard.summary else ():
                if counter == scoreboard.queue.counter:
                    scoreboard.apply_wait(count)
                elif isinstance(counter, Counter) and counter in scoreboard.queue.implied_by:
                    if counter.counts is None:
                        scoreboard.apply_wait(count)
                    else:
                        self._apply_implied_wait(scoreboard, count, self.cfg.model.get_counter_bit(counter.counts))
        return violation


def _has_function_entry(cfg: ControlFlowGraph) -> bool:
    block: BasicBlock
    for block in cfg.blocks:  # noqa: SIM110  (a generator would not be compiled)
        if block.is_function_entry:
            return True
    return False


def find_counter_violations(cfg: ControlFlowGraph, is_suppressed: SuppressionCheck) -> list[CounterViolation]:
    analysis = _CounterAnalysis(cfg, is_suppressed)
    solve_dataflow(cfg, FORWARD, analysis.get_initial_state, analysis.transfer_block, join_states)
    return [violation for violations in analysis.violations if violations for violation in violations]
