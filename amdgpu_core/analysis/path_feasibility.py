"""Prunes infeasible paths.

A hand-written loop often skips a load, and later its wait, under the same condition. The graph then has a path with the
load and without the wait, on which the two branch conditions contradict each other. So before a violation that spans
blocks is reported, its event is propagated again, this time with a path condition.
"""

from collections.abc import Hashable
from typing import Final, final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.machine_instruction import MachineInstruction
from amdgpu_core.isa.hazards import BranchTest, Ranges
from amdgpu_core.support.native import i64

type PathCondition = frozenset[tuple[Hashable, int, Ranges]]
"""A set of constraints. Each is a `BranchTest.subject`, the registers that it depends on, and its possible values."""

_UNCONSTRAINED: PathCondition = frozenset()
_MAX_CONDITIONS_PER_BLOCK: Final = 8
"""For one event. Any further path condition is widened to _UNCONSTRAINED."""
_MAX_PREDECESSOR_DEPTH: Final = 16
_BUDGET_PER_INSTRUCTION: Final = 4
_BASE_BUDGET: Final = 200_000
"""These bound the total work of all searches. Once the budget is exhausted, every path is considered feasible."""
_ISSUE: Final = -1
_COMPLETED: Final = -1


def _intersect_ranges(left: Ranges, right: Ranges) -> Ranges:
    return tuple([(max(a, c), min(b, d)) for a, b in left for c, d in right if max(a, c) < min(b, d)])


@final
class _BlockSummary:
    written_registers: int
    test: BranchTest | None
    fallthrough_offset: i64
    queue_updates: dict[int, list[tuple[int, int]]]
    """By queue index: the index of each instruction that affects the queue, with its wait count or _ISSUE."""


@final
class PathFeasibility:
    cfg: ControlFlowGraph
    budget: i64
    prunes_correlated: bool
    """Whether to prune also the paths that need one exact value of something that is computed from a register that
    another branch tests. That branch has usually handled the case."""
    tested_registers: int | None
    """By any branch. Computed on demand."""
    tests: dict[BasicBlock, BranchTest | None]
    has_origins: bool
    """Whether a test that a search has passed has `origins`."""
    summaries: dict[BasicBlock, _BlockSummary]
    successor_cache: dict[tuple[BasicBlock, PathCondition], list[tuple[BasicBlock, PathCondition]]]
    entry_age_cache: dict[tuple[int, int], dict[BasicBlock, int] | None]
    """By queue index and producer index."""

    def __init__(self, cfg: ControlFlowGraph) -> None:
        self.cfg, self.summaries, self.successor_cache, self.entry_age_cache = cfg, {}, {}, {}
        self.prunes_correlated, self.tested_registers, self.tests, self.has_origins = False, None, {}, False
        self.budget = _BUDGET_PER_INSTRUCTION * len(cfg.instructions) + _BASE_BUDGET

    def may_be_pending(self, queue_index: i64, producer_index: i64, block: BasicBlock, consumer_index: i64) -> bool:
        """Whether the producer's event can be pending at the consumer, which is in `block`, on a feasible path."""
        if block.start <= producer_index < consumer_index:
            return True
        key = queue_index, producer_index
        if key not in self.entry_age_cache:
            self.entry_age_cache[key] = self._compute_entry_ages(queue_index, producer_index)
        entry_ages = self.entry_age_cache[key]
        if entry_ages is None:
            return True
        if block not in entry_ages:
            return False
        return self._advance_age(queue_index, entry_ages[block], block, block.start, consumer_index) != _COMPLETED

    def _compute_entry_ages(self, queue_index: i64, producer_index: i64) -> dict[BasicBlock, int] | None:
        """Return the event's minimum age on entry to each block that it reaches, or None if the budget is exhausted."""
        block: BasicBlock = self.cfg.find_block(producer_index)
        ages: dict[BasicBlock, dict[PathCondition, int]] = {}
        worklist = [(block, producer_index + 1, 0, self._compute_entry_condition(block, _MAX_PREDECESSOR_DEPTH))]
        while worklist:
            block, start, entry_age, condition = worklist.pop()
            self.budget -= 1 + len(condition) + len(self._get_summary(block).queue_updates.get(queue_index, ()))
            if self.budget < 0:
                return None
            age: i64 = self._advance_age(queue_index, entry_age, block, start, block.end)
            for successor, new_condition in self._get_successors(block, condition) if age != _COMPLETED else []:
                ages_by_condition: dict[PathCondition, int] = ages.setdefault(successor, {})
                if new_condition not in ages_by_condition and len(ages_by_condition) >= _MAX_CONDITIONS_PER_BLOCK:
                    new_condition = _UNCONSTRAINED
                if age < ages_by_condition.get(new_condition, age + 1):
                    ages_by_condition[new_condition] = age
                    worklist.append((successor, successor.start, age, new_condition))
        return {reached_block: min(block_ages.values()) for reached_block, block_ages in ages.items()}

    def _compute_entry_condition(self, block: BasicBlock, depth: i64) -> PathCondition:
        """Return the condition that follows from a chain of at most `depth` single predecessors."""
        predecessor: BasicBlock | None = block.get_single_predecessor()
        if predecessor is None or not depth:
            return _UNCONSTRAINED
        successors = self._get_successors(predecessor, self._compute_entry_condition(predecessor, depth - 1))
        return dict(successors).get(block, _UNCONSTRAINED)

    def _get_successors(self, block: BasicBlock, condition: PathCondition) -> list[tuple[BasicBlock, PathCondition]]:
        """Return the feasible successors of `block`, given `condition` on entry, each with its own entry condition."""
        key = block, condition
        successors: list[tuple[BasicBlock, PathCondition]] | None = self.successor_cache.get(key)
        if successors is None:
            summary: _BlockSummary = self._get_summary(block)
            successors = self.successor_cache[key] = []
            for successor in block.successors:
                if (new_condition := self._propagate_condition(condition, summary, successor)) is not None:
                    successors.append((successor, new_condition))
        return successors

    def _propagate_condition(
        self, condition: PathCondition, summary: _BlockSummary, successor: BasicBlock
    ) -> PathCondition | None:
        """Return the condition after the summarized block and its edge to `successor`, or None if infeasible."""
        constraints = {
            constraint[0]: constraint for constraint in condition if not constraint[1] & summary.written_registers
        }
        if test := summary.test:
            leader: MachineInstruction = self.cfg.instructions[successor.start]
            values = test.otherwise if leader.offset == summary.fallthrough_offset else test.taken
            if self.prunes_correlated and test.origins and self._is_correlated(test, values):
                return None
            if test.subject in constraints and not (values := _intersect_ranges(values, constraints[test.subject][2])):
                return None
            constraints[test.subject] = (test.subject, test.registers, values)
        return frozenset(constraints.values())

    def _is_correlated(self, test: BranchTest, values: Ranges) -> bool:
        if sum([end - start for start, end in values]) != 1:
            return False
        if self.tested_registers is None:
            self.tested_registers = 0
            block: BasicBlock
            for block in self.cfg.blocks:
                if other := self._get_test(block):
                    self.tested_registers |= other.registers
        return bool(test.origins & self.tested_registers)

    def derive_uncorrelated(self) -> PathFeasibility:
        """Return an instance with `prunes_correlated` that shares this one's branch tests and block summaries."""
        derived: PathFeasibility = PathFeasibility(self.cfg)
        derived.prunes_correlated, derived.tests, derived.summaries = True, self.tests, self.summaries
        return derived

    def _get_test(self, block: BasicBlock) -> BranchTest | None:
        if len(block.successors) != 2:
            return None
        if block not in self.tests:
            test = self.tests[block] = self.cfg.model.execution.test(self.cfg.instructions[block.start : block.end])
            self.has_origins = self.has_origins or (test is not None and test.origins != 0)
        return self.tests[block]

    def _get_summary(self, block: BasicBlock) -> _BlockSummary:
        summary: _BlockSummary | None = self.summaries.get(block)
        if summary is None:
            summary = self.summaries[block] = _BlockSummary.__new__(_BlockSummary)
            summary.test = self._get_test(block)
            summary.written_registers, summary.queue_updates = 0, {}
            index: i64
            for index in range(block.start, block.end):
                instruction: MachineInstruction = self.cfg.instructions[index]
                summary.written_registers |= instruction.get_writes()
                summary.fallthrough_offset = instruction.offset + instruction.size
                for queue_index, count in instruction.info.waits:
                    summary.queue_updates.setdefault(queue_index, []).append((index, count))
                for queue_index, _ in instruction.info.events:
                    summary.queue_updates.setdefault(queue_index, []).append((index, _ISSUE))
        return summary

    def _advance_age(self, queue_index: i64, age: i64, block: BasicBlock, start: i64, end: i64) -> i64:
        """Return an event's age after the instructions of `block` from `start` up to `end`, or _COMPLETED."""
        updates: list[tuple[int, int]] | None = self._get_summary(block).queue_updates.get(queue_index)
        if updates is None:
            return age
        queue = self.cfg.model.queues[queue_index]
        is_ordered: bool = queue.ordered
        max_count: i64 = queue.counter.highest
        index: i64
        count: i64
        for index, count in updates:
            if start <= index < end:
                if count == _ISSUE:
                    age = min(age + is_ordered, max_count)
                    if age == max_count and queue.counter.stalls:
                        return _COMPLETED
                elif age >= count:
                    return _COMPLETED
        return age
