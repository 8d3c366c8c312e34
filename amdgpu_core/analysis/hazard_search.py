"""Searches every path from each producer of a hazard, until the hazard expires or a consumer is found.

The time is linear. A search with a finite distance is short. The searches with an unbounded distance share their
visited set, and each stops tracking a register at the next producer of that register.

If only some instructions add to the distance, a search can cover the graph on paths that avoid them. So a long search
that finds no consumer records its states, which later searches skip. The others have a budget, and report it when they
exhaust it.
"""

from collections.abc import Iterator
from typing import Any, Final, final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.machine_instruction import PREFETCH_DISTANCE, UNBOUNDED, HazardInfo, MachineInstruction
from amdgpu_core.analysis.register_units import ALL_REGISTERS, get_summary_bit
from amdgpu_core.isa.hazards import Condition
from amdgpu_core.support.native import Borrowed, i64, prefetch_item, python_function
from amdgpu_core.support.records import Record

type SearchPath = tuple[int, int, SearchPath] | None
"""A linked list of the ranges of instruction indices that a search has traversed, most recent first."""

type _SearchState = tuple[BasicBlock, int, bool, int, int]
"""On entry to a block: the block, the distance, whether the hazard is active, and the pipeline's state."""

_BUDGET_PER_BLOCK: Final = 8
_BASE_BUDGET: Final = 100_000
"""These bound the number of idle blocks, which add nothing to the distance, in all the searches for one hazard."""
_MIN_SEARCH_BUDGET: Final = 256
"""What each search may scan after that."""
_MIN_RECORDED_STATES: Final = 16
_LOOKAHEAD_FACTOR: Final = 4
"""The fast path visits at most this many instructions for each unit of the required distance."""
_MAX_LOOKAHEAD_DEPTH: Final = 64
"""In instructions after the producer's block. This bounds the depth of the recursion."""


class HazardMatch(Record):
    """A consumer that is too close to its producer. Indices are into `ControlFlowGraph.instructions`."""

    consumer_index: int
    missing_distance: int
    producer_index: int
    range_start: int
    """The index from which the search reached the consumer without entering another block or a busy pipeline."""
    hazard_index: int
    registers: int
    is_unanalyzed: bool = False
    """Whether the search exhausted its budget. The consumer is then a successor of the producer."""


@python_function
def _iterate_path(instructions: list[MachineInstruction], path: SearchPath) -> Iterator[MachineInstruction]:
    while path:
        start, end, path = path
        for index in reversed(range(start, end)):
            yield instructions[index]


@final
class HazardSearch:
    """The searches for one hazard."""

    instructions: list[MachineInstruction]
    hazard_index: i64
    primed_registers: list[int] | None
    """By instruction index: the registers for which the instruction can be a producer."""
    ignores_guards: bool
    """Whether to search as if the instructions that match `Hazard.guarded_by` were absent."""
    condition: Condition | None
    is_initially_active: bool
    """A hazard with `across` becomes active only after an instruction of that kind."""
    matches: list[HazardMatch]
    idle_block_budget: i64
    safe_states: dict[tuple[int, int], dict[_SearchState, int]]
    """By required distance and producer occupancy: the registers for which no consumer is in range of a state."""
    # The state of the current search
    producer_index: i64
    required_distance: i64
    summary: i64
    producer_occupancy: i64
    lookahead_budget: i64
    has_consumer: bool
    """Whether it has reached a consumer, even one that does not satisfy `condition`."""
    pipeline_id: i64
    busy_until: i64
    """The distance at which the most recently used pipeline accepts another instruction."""
    worklist: list[tuple[BasicBlock, int, int, bool, SearchPath, int, int]]
    visited: dict[_SearchState, int]
    """The registers with which each state has been reached."""

    def __init__(
        self, cfg: ControlFlowGraph, hazard_index: i64, primed_registers: list[int] | None, ignores_guards: bool
    ) -> None:
        hazard = cfg.model.hazards[hazard_index]
        self.instructions, self.hazard_index = cfg.instructions, hazard_index
        self.primed_registers, self.ignores_guards = primed_registers, ignores_guards
        self.condition, self.is_initially_active = hazard.only_if, hazard.across is None
        self.worklist, self.visited, self.matches = [], {}, []
        self.idle_block_budget, self.safe_states = _BUDGET_PER_BLOCK * len(cfg.blocks) + _BASE_BUDGET, {}

    def _search_from(self, block: BasicBlock, producer_index: i64, hazard_info: HazardInfo) -> None:
        required_distance: i64 = hazard_info.required_distance
        producer: Borrowed[MachineInstruction] = self.instructions[producer_index]
        assert hazard_info.producer is not None
        self.summary = producer.select_summary(hazard_info.producer)
        if required_distance != UNBOUNDED and self._expires_soon(block, producer_index + 1, required_distance):
            return
        registers = producer.select_registers(hazard_info.producer)
        if self.primed_registers is not None:
            registers &= self.primed_registers[producer_index]
        if not registers:
            return
        self.producer_index, self.required_distance = producer_index, required_distance
        self.producer_occupancy, self.has_consumer = hazard_info.occupancy, False
        self.pipeline_id, self.busy_until = hazard_info.pipeline_id, hazard_info.occupancy - 1
        self._scan_block(block, producer_index + 1, registers, 0, self.is_initially_active, None)
        if not self.worklist:
            return
        self._scan_worklist()
        if required_distance != UNBOUNDED:
            if self.worklist:
                self._report_unanalyzed(block, registers)
            elif not self.has_consumer and len(self.visited) >= _MIN_RECORDED_STATES:
                self._record_safe_states()
            self.worklist, self.visited = [], {}

    def _scan_worklist(self) -> None:
        """Scan until the worklist is empty, or a search with a finite distance has exhausted the budget."""
        self.idle_block_budget = max(self.idle_block_budget, _MIN_SEARCH_BUDGET)
        safe_states: dict[_SearchState, int] | None = None
        if self.safe_states:
            safe_states = self.safe_states.get((self.required_distance, self.producer_occupancy))
        block: BasicBlock
        while self.worklist and (self.required_distance == UNBOUNDED or self.idle_block_budget > 0):
            block, registers, distance, is_active, path, self.pipeline_id, self.busy_until = self.worklist.pop()
            if safe_states is not None:
                safe_registers = safe_states.get((block, distance, is_active, self.pipeline_id, self.busy_until), 0)
                if registers & safe_registers == registers:
                    continue
            self._scan_block(block, block.start, registers, distance, is_active, path)

    def _record_safe_states(self) -> None:
        safe_states = self.safe_states.setdefault((self.required_distance, self.producer_occupancy), {})
        for state, registers in self.visited.items():
            safe_states[state] = safe_states.get(state, 0) | registers

    def _report_unanalyzed(self, block: BasicBlock, registers: int) -> None:
        """Require the whole distance directly after the producer, which is in `block`. That covers every path."""
        indices = [self.producer_index + 1]
        if self.producer_index + 1 == block.end:
            indices = [successor.start for successor in block.successors]
        for index in indices:
            self.matches.append(
                HazardMatch(
                    index, self.required_distance, self.producer_index, index, self.hazard_index, registers, True
                )
            )

    def _expires_soon(self, block: BasicBlock, start: i64, remaining: i64) -> bool:
        """The fast path: whether the code from the index `start` covers the `remaining` distance before any consumer.

        It compares only summaries, so False is inconclusive.
        """
        self.lookahead_budget = _LOOKAHEAD_FACTOR * remaining
        return self._expires_on_all_paths(block, start, remaining)

    def _expires_on_all_paths(self, block: BasicBlock, start: i64, remaining: i64) -> bool:
        index: i64
        for index in range(start, block.end):
            instruction: Borrowed[MachineInstruction] = self.instructions[index]
            info: Borrowed[HazardInfo] = instruction.info.hazards[self.hazard_index]
            self.lookahead_budget -= 1
            if self.lookahead_budget < 0 or self._may_consume(instruction, info):
                return False
            remaining -= self._get_increment(info)
            if remaining <= 0:
                return True
        self.lookahead_budget = min(self.lookahead_budget, _MAX_LOOKAHEAD_DEPTH)
        for index in range(len(block.successors)):
            successor: Borrowed[BasicBlock] = block.successors[index]
            if not self._expires_on_all_paths(successor, successor.start, remaining):
                return False
        return True

    def _may_consume(self, instruction: MachineInstruction, info: HazardInfo) -> bool:
        return info.consumer is not None and instruction.select_summary(info.consumer) & self.summary != 0

    def _get_increment(self, hazard_info: HazardInfo) -> i64:
        return 0 if self.ignores_guards and hazard_info.is_guard else hazard_info.distance_increment

    def _scan_block(
        self, block: BasicBlock, start: i64, registers: int, distance: i64, is_active: bool, path: Any
    ) -> None:
        """Scan `block` from the index `start`, and queue its successors unless the hazard expires or matches."""
        range_start: i64 = start
        initial_distance: i64 = distance
        index: i64
        for index in range(start, block.end):
            instruction: Borrowed[MachineInstruction] = self.instructions[index]
            info: Borrowed[HazardInfo] = instruction.info.hazards[self.hazard_index]
            stall: i64 = 0
            if info.occupancy and self.required_distance != UNBOUNDED:
                stall = max(self.busy_until - distance, 0) if info.pipeline_id == self.pipeline_id else 0
                # A rule for two instructions of one pipeline is in addition to the stall behind its producer.
                if distance + stall >= self.required_distance and self.busy_until >= self.producer_occupancy:
                    return
                self.pipeline_id, self.busy_until = info.pipeline_id, distance + stall + info.occupancy
            if is_active and self._may_consume(instruction, info):
                assert info.consumer is not None
                overlap = registers & instruction.select_registers(info.consumer)
                self.has_consumer = self.has_consumer or bool(overlap)
                if overlap and self._satisfies_condition((start, index, path), instruction):
                    missing: i64 = self.required_distance - distance  # padding would overlap with the stall
                    match = HazardMatch(index, missing, self.producer_index, range_start, self.hazard_index, overlap)
                    self.matches.append(match)
                    return
            if (
                info.producer is not None
                and instruction.select_summary(info.producer) & self.summary
                and self._may_supersede(instruction, registers)
            ):
                superseded = instruction.select_registers(info.producer)
                registers = 0 if superseded is registers else registers ^ registers & superseded
                if not registers:
                    return
            if stall:
                range_start = index + 1
            distance += stall + self._get_increment(info)
            if distance >= self.required_distance:
                return
            is_active = is_active or info.activates
        self.idle_block_budget -= distance == initial_distance
        if self.required_distance == UNBOUNDED:
            distance = 0
        if self.busy_until <= distance or self.required_distance == UNBOUNDED:
            self.pipeline_id = self.busy_until = 0
        remaining: i64 = self.required_distance - distance
        successor: BasicBlock
        for successor in block.successors:
            if self.required_distance != UNBOUNDED and self._expires_soon(successor, successor.start, remaining):
                continue
            key = successor, distance, is_active, self.pipeline_id, self.busy_until
            visited = self.visited.get(key, 0)
            if unvisited := registers & ~visited if visited else registers:
                self.visited[key] = visited | registers if visited else registers
                new_path = start, block.end, path
                self.worklist.append(
                    (successor, unvisited, distance, is_active, new_path, self.pipeline_id, self.busy_until)
                )

    def _may_supersede(self, instruction: MachineInstruction, registers: int) -> bool:
        if instruction.accesses_registers(registers, self.summary, ALL_REGISTERS):
            return True
        return bool(registers & instruction.info.implicit_consumer_registers)

    def _satisfies_condition(self, path: Any, consumer: MachineInstruction) -> bool:
        return self.condition is None or bool(
            self.condition(self.instructions[self.producer_index], _iterate_path(self.instructions, path), consumer)
        )


def run_searches(cfg: ControlFlowGraph, searches: list[HazardSearch]) -> None:
    """Search from every producer, in instruction order. Where paths join, only the first to arrive is continued."""
    searches_by_hazard: list[HazardSearch | None] = [None] * len(cfg.model.hazards)
    searched_summary: i64 = 0
    for search in searches:
        searches_by_hazard[search.hazard_index] = search
        searched_summary |= get_summary_bit(search.hazard_index)
    block: BasicBlock
    index: i64
    produced_index: i64
    for block in cfg.blocks if searches else []:
        for index in range(block.start, block.end):
            instruction: Borrowed[MachineInstruction] = cfg.instructions[index]
            prefetch_item(cfg.instructions, index + PREFETCH_DISTANCE)
            if not instruction.info.produced_summary & searched_summary:
                continue
            for produced_index in range(len(instruction.info.produced_hazards)):
                hazard_info: Borrowed[HazardInfo] = instruction.info.produced_hazards[produced_index]
                if searched_summary & get_summary_bit(hazard_info.hazard_index):
                    selected: Borrowed[HazardSearch | None] = searches_by_hazard[hazard_info.hazard_index]
                    if selected is not None:
                        selected._search_from(block, index, hazard_info)
