"""Finds the accesses to shared memory that may overtake a pending operation, of the same wave or of another one.

Each MemoryHazard has a scoreboard whose "registers" are the granules of memory that an operation may access. A first
pass assumes that every access covers all memory. Only if that finds a conflict does a second one evaluate addresses.

Another wave has only the barriers to rely on. So an operation that is pending at a barrier conflicts with every access
up to the next barrier, whatever waits come before that access.
"""

from collections.abc import Callable
from typing import Any, Final, final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.dataflow import FORWARD, solve_dataflow
from amdgpu_core.analysis.machine_instruction import (
    BARRIER_SIGNAL_ROLE,
    BARRIER_WAIT_ROLE,
    MEMORY_HAZARD_ROLE,
    PREFETCH_DISTANCE,
    MachineInstruction,
)
from amdgpu_core.analysis.path_feasibility import PathFeasibility
from amdgpu_core.analysis.register_units import ALL_REGISTERS
from amdgpu_core.analysis.scoreboard import EMPTY_STATE, PendingEvent, Scoreboard, ScoreboardState, join_states
from amdgpu_core.analysis.violations import MemoryViolation, SuppressionCheck
from amdgpu_core.isa.hazards import MemoryHazard, SharedMemory
from amdgpu_core.support.native import Borrowed, i64, prefetch_item

_GRANULE_SIZE: Final = 16
_GRANULE_COUNT: Final = 1 << 15
_SEARCH_STEPS_PER_INSTRUCTION: Final = 8
_BASE_SEARCH_STEPS: Final = 100_000
"""These bound the searches from all barriers. Past the bound, any access may follow a barrier."""
_NO_ACCESS: Final = -1
_ALL_MEMORY: int = int.from_bytes(b"\xff" * (_GRANULE_COUNT // 8))


@final
class _MemoryAnalysis:
    """For one MemoryHazard. Indices are into `ControlFlowGraph.instructions`."""

    cfg: ControlFlowGraph
    memory: SharedMemory
    hazard: MemoryHazard
    is_suppressed: SuppressionCheck
    hazard_index: i64
    queue_index: i64
    cause_role: i64
    effect_role: i64
    scoreboard: Scoreboard
    feasibility: PathFeasibility
    context: Any
    """The KernelContext, or None in the first pass."""
    later_accesses: dict[int, list[tuple[int, int]]]
    """By the index of a barrier: the index and granules of each access that may come before the next barrier."""
    search_steps: i64
    violations: dict[BasicBlock, list[MemoryViolation]]
    """From each block's most recent transfer."""

    def __init__(
        self, cfg: ControlFlowGraph, memory: SharedMemory, hazard_index: i64, is_suppressed: SuppressionCheck
    ) -> None:
        self.cfg, self.memory, self.hazard, self.is_suppressed = (
            cfg,
            memory,
            memory.hazards[hazard_index],
            is_suppressed,
        )
        self.queue_index = cfg.model.queues.index(self.hazard.queue)
        self.cause_role = MEMORY_HAZARD_ROLE
        self.cause_role <<= 2 * hazard_index
        self.effect_role = self.cause_role << 1
        self.scoreboard = Scoreboard(self.hazard.queue, self.queue_index, 0)
        self.feasibility, self.hazard_index = PathFeasibility(cfg), hazard_index

    def find_violations(self, context: Any) -> list[MemoryViolation]:
        self.context, self.later_accesses, self.violations = context, {}, {}
        self.search_steps = _SEARCH_STEPS_PER_INSTRUCTION * len(self.cfg.instructions) + _BASE_SEARCH_STEPS
        solve_dataflow(self.cfg, FORWARD, self.get_initial_state, self.transfer_block, join_states)
        return [violation for violations in self.violations.values() for violation in violations]

    def get_initial_state(self, block: BasicBlock) -> ScoreboardState:
        return EMPTY_STATE

    def transfer_block(self, block: BasicBlock, state: ScoreboardState) -> ScoreboardState:
        scoreboard: Scoreboard = self.scoreboard
        if state or scoreboard.summary:
            scoreboard.load_state(state.get(0, []))
        if self.violations:
            self.violations.pop(block, None)
        is_ordered: bool = self.hazard.is_ordered
        queue_index: i64
        count: i64
        index: i64
        for index in range(block.start, block.end):
            instruction: Borrowed[MachineInstruction] = self.cfg.instructions[index]
            prefetch_item(self.cfg.instructions, index + PREFETCH_DISTANCE)
            roles: i64 = instruction.info.memory_roles
            if scoreboard.summary:
                for queue_index, count in instruction.info.waits:
                    if queue_index == self.queue_index:
                        scoreboard.apply_wait(count)
            if scoreboard.summary and roles & BARRIER_SIGNAL_ROLE:
                self._check_barrier(block, index)
            elif scoreboard.summary and roles & self.effect_role and not is_ordered:
                self._check_accesses(block, index, [(index, self._get_granules(index))])
            if roles & self.cause_role:
                scoreboard.issue_event(self._get_granules(index), ALL_REGISTERS, index)
            elif scoreboard.summary:
                for queue_index, _ in instruction.info.events:
                    if queue_index == self.queue_index:
                        scoreboard.issue_event(0, 0, index)
        return {0: scoreboard.save_state()} if scoreboard.summary else EMPTY_STATE

    def _get_granules(self, index: i64) -> int:
        if self.context is None:
            return 1
        footprint = self.context.locate_access(index)
        if footprint is None or not 0 <= footprint.start < footprint.end <= _GRANULE_SIZE * _GRANULE_COUNT:
            return _ALL_MEMORY
        first: int = footprint.start // _GRANULE_SIZE
        last: int = (footprint.end - 1) // _GRANULE_SIZE
        return (2 << last) - (1 << first)

    def _check_barrier(self, block: BasicBlock, index: i64) -> None:
        if self.context is None or self.context.has_several_waves(index):
            if index not in self.later_accesses:
                self.later_accesses[index] = self._find_later_accesses(block, index)
            self._check_accesses(block, index, self.later_accesses[index])

    def _find_later_accesses(self, block: BasicBlock, barrier_index: i64) -> list[tuple[int, int]]:
        """Search from the wait of this barrier to the next wait. Stop at an access that may cover all memory."""
        accesses: list[tuple[int, int]] = []
        visited: set[tuple[BasicBlock, int]] = set()
        worklist: list[tuple[BasicBlock, int, int]] = [(block, barrier_index, 0)]
        has_call: bool = False
        start: i64
        wait_count: i64
        index: i64
        while worklist:
            block, start, wait_count = worklist.pop()
            for index in range(start, block.end):
                instruction: MachineInstruction = self.cfg.instructions[index]
                self.search_steps -= 1
                wait_count += instruction.info.memory_roles & BARRIER_WAIT_ROLE != 0
                if wait_count > 1:
                    break
                if wait_count and instruction.info.memory_roles & self.effect_role:
                    granules = self._get_granules(index)
                    accesses.append((index, granules))
                    if self.context is None or granules is _ALL_MEMORY:
                        return accesses
            has_call = has_call or self.cfg.get_last_instruction(block).info.is_call
            returns_to_caller: bool = block.is_return and not block.successors and not has_call
            if self.search_steps < 0 or (wait_count <= 1 and returns_to_caller):
                return [(_NO_ACCESS, _ALL_MEMORY)]
            for successor in block.successors if wait_count <= 1 else []:
                if (successor, wait_count) not in visited:
                    visited.add((successor, wait_count))
                    worklist.append((successor, successor.start, wait_count))
        return accesses

    def _check_accesses(self, block: BasicBlock, index: i64, accesses: list[tuple[int, int]]) -> None:
        """Record the youngest event that conflicts with one of `accesses`, and apply its wait before `index`."""
        scoreboard: Scoreboard = self.scoreboard
        accesses = [access for access in accesses if access[1] & scoreboard.registers]
        event: PendingEvent
        for event in scoreboard.events[::-1] if accesses else []:
            conflicting_indices = [access_index for access_index, granules in accesses if granules & event.registers]
            if conflicting_indices and self._is_ignored(event, block, index):
                scoreboard.release_registers(event.registers, event.summary)
            elif conflicting_indices:
                count: i64 = min(event.age + scoreboard.issued_count, scoreboard.max_count - 1)
                self._add_violation(block, event.producer_index, index, conflicting_indices, count)
                scoreboard.apply_wait(count)
                return

    def _add_violation(
        self, block: BasicBlock, producer_index: i64, index: i64, conflicting_indices: list[int], count: i64
    ) -> None:
        instructions = self.cfg.instructions
        access = None if conflicting_indices[0] == _NO_ACCESS else instructions[conflicting_indices[0]]
        is_error = access is not None and self.context is not None
        is_error = is_error and self.context.proves_race(self.hazard_index, producer_index, index, conflicting_indices)
        producer = instructions[producer_index]
        requirements: Any = {self.hazard.queue.counter: count}
        self.violations.setdefault(block, []).append(
            MemoryViolation(
                self.memory.code, producer, instructions[index], requirements, self.memory, access, is_error
            )
        )

    def _is_ignored(self, event: PendingEvent, block: BasicBlock, index: i64) -> bool:
        """The first pass ignores nothing, since its events stand for the older ones too."""
        producer: MachineInstruction = self.cfg.instructions[event.producer_index]
        consumer: MachineInstruction = self.cfg.instructions[index]
        return self.context is not None and (
            self.is_suppressed(self.memory.code, producer.offset, consumer.offset)
            or not self.feasibility.may_be_pending(self.queue_index, event.producer_index, block, index)
        )


def find_memory_violations(
    cfg: ControlFlowGraph, is_suppressed: SuppressionCheck, get_context: Callable[[], Any]
) -> list[MemoryViolation]:
    """`get_context` returns the KernelContext. It is called only if addresses matter."""
    memory, violations = cfg.model.shared_memory, []
    if memory is None:
        return []
    roles: i64 = 0
    for info in cfg.infos:
        roles |= info.memory_roles
    context = None
    for hazard_index in range(len(memory.hazards)):
        analysis: _MemoryAnalysis = _MemoryAnalysis(cfg, memory, hazard_index, is_suppressed)
        has_consumer: bool = roles & BARRIER_SIGNAL_ROLE != 0 or not analysis.hazard.is_ordered
        if (
            roles & analysis.cause_role
            and roles & analysis.effect_role
            and has_consumer
            and analysis.find_violations(None)
        ):
            context = context or get_context()
            violations += analysis.find_violations(context)
    return violations
