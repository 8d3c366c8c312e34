"""Chooses the instruction before which the fix of each violation goes.

That is the consumer, so that the wait is as late and as weak as possible. If no line can be inserted there, the fix is
hoisted to the nearest earlier instruction that follows the producer on every path.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from amdgpu_core.analysis.cfg import BasicBlock
from amdgpu_core.analysis.machine_instruction import MachineInstruction
from amdgpu_core.analysis.violations import Violation, WaitRequirements, merge_requirements
from amdgpu_core.checker.findings import Finding
from amdgpu_core.isa.hazards import Measure
from amdgpu_core.support.records import Record
from amdgpu_core.transforms.fixed_ranges import Obstacle, ObstacleLookup
from amdgpu_core.transforms.graph import CodeGraph

LAYOUT_DEPENDENCE_HINT = "a conditional or a repeat count depends on the distance between labels"
_MAX_HOIST_DISTANCE = 256


class Placement(Record):
    requirements: dict[int, WaitRequirements]
    """By the offset of the instruction that they precede."""
    unplaced: list[tuple[Violation, Obstacle]]
    is_complete: bool
    """Whether the same analysis will find only `unplaced` once the requirements are met."""


class InsertionPlanner:
    """Valid until the graph is edited."""

    def __init__(self, graph: CodeGraph, get_obstacle: ObstacleLookup) -> None:
        self._cfg, self._get_obstacle, self._context = graph.cfg, get_obstacle, graph.discovery.context
        self._indices: dict[BasicBlock, dict[MachineInstruction, int]] = {}

    def find_insertion_points(self, violations: Iterable[Violation]) -> Placement:
        placed: dict[int, WaitRequirements] = {}
        unplaced, is_complete = [], True
        for violation in violations:
            offset, requirements = violation.consumer.offset, violation.requirements
            if obstacle := self._get_obstacle(offset):
                if (hoisted := self._hoist_fix(violation)) is None:
                    unplaced.append((violation, obstacle))
                    continue
                (offset, requirements), is_complete = hoisted, False
            if earlier := placed.get(offset):
                # Two distances may be parts of one sum, or be from two copies of a subroutine.
                is_complete &= not any(isinstance(key, Measure) and key in earlier for key in requirements)
                requirements = merge_requirements(earlier, requirements)
            placed[offset] = requirements
        return Placement(placed, unplaced, is_complete)

    @cached_property
    def _block_offsets(self) -> list[int]:
        return sorted(self._cfg.main_blocks)

    def _iterate_backward(self, consumer: MachineInstruction) -> Iterator[MachineInstruction]:
        """Yield the instructions that precede `consumer` on every path, most recent first."""
        block_offset = self._block_offsets[bisect_right(self._block_offsets, consumer.offset) - 1]
        block: BasicBlock | None = self._cfg.main_blocks[block_offset]
        assert block is not None
        instructions = self._cfg.instructions
        if block not in self._indices:
            self._indices[block] = {instructions[index]: index for index in range(block.start, block.end)}
        if (end := self._indices[block].get(consumer, -1)) < 0:
            return
        while block is not None and block.summarized is None:
            for index in reversed(range(block.start, end)):
                yield instructions[index]
            block = block.get_single_predecessor()
            end = block.end if block else 0

    def _hoist_fix(self, violation: Violation) -> tuple[int, WaitRequirements] | None:
        event_counts = [0] * len(self._cfg.model.queues)
        for instruction in islice(self._iterate_backward(violation.consumer), _MAX_HOIST_DISTANCE):
            if instruction is violation.producer or instruction.info.is_call:
                break
            for queue_index, _ in instruction.info.events:
                event_counts[queue_index] += 1
            if instruction.context is self._context and not self._get_obstacle(instruction.offset):
                requirements = dict(violation.requirements)
                for queue, event_count in zip(self._cfg.model.queues, event_counts, strict=True):
                    if (count := violation.requirements.get(queue.counter)) is not None:
                        requirements[queue.counter] = min(requirements[queue.counter], max(count - event_count, 0))
                return instruction.offset, requirements
        return None


def add_requirements(placed: WaitRequirements, added: WaitRequirements) -> WaitRequirements:
    """Return the sum of `placed` and of what an analysis of the code with `placed` still requires."""
    distances = {key: amount + placed.get(key, 0) for key, amount in added.items() if isinstance(key, Measure)}
    return merge_requirements(placed, added | distances)


def format_obstacle(finding: Finding, obstacle: Obstacle) -> Finding:
    """Replace the remedy of `finding` with the reason why it has not been inserted."""
    reason, hint = obstacle.value
    lines = ", ".join(f"`{line}`" for line in finding.remedy)
    return finding._replace(remedy=(), advice=f"{lines} cannot be inserted before it, because {reason}; {hint}")
