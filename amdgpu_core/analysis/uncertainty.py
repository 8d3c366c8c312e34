"""Recognizes the wait-counter conflicts that depend on something unknown: the active lanes, a branch or timing."""

from bisect import bisect_right
from typing import final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.machine_instruction import MachineInstruction
from amdgpu_core.analysis.path_feasibility import PathFeasibility
from amdgpu_core.support.native import i64


@final
class ConflictUncertainty:
    """Indices are into `ControlFlowGraph.instructions`, and `block` contains the consumer."""

    cfg: ControlFlowGraph
    lane_switches: list[int] | None
    """The indices of the instructions that match a LaneSwitch, and then the number of instructions."""
    paths: PathFeasibility
    uncorrelated_paths: PathFeasibility

    def __init__(self, paths: PathFeasibility) -> None:
        self.cfg, self.lane_switches = paths.cfg, None
        self.paths, self.uncorrelated_paths = paths, paths.derive_uncorrelated()

    def is_waterfall(self, producer_index: i64, block: BasicBlock, consumer_index: i64) -> bool:
        """Whether an instruction conflicts with itself in a loop that switches to other lanes on each iteration."""
        is_loop: bool = producer_index == consumer_index and block in block.successors
        return is_loop and self._find_lane_switch(producer_index) < block.end

    def has_lane_switch(self, producer_index: i64, consumer_index: i64) -> bool:
        return self._find_lane_switch(producer_index) < consumer_index

    def _find_lane_switch(self, start_index: i64) -> i64:
        if self.lane_switches is None:
            self.lane_switches = []
            index: i64
            for index in range(len(self.cfg.instructions)):
                instruction: MachineInstruction = self.cfg.instructions[index]
                if instruction.info.switches_lanes:
                    self.lane_switches.append(index)
            self.lane_switches.append(len(self.cfg.instructions))
        return self.lane_switches[bisect_right(self.lane_switches, start_index)]

    def needs_correlated_branch(
        self, queue_index: i64, producer_index: i64, block: BasicBlock, consumer_index: i64
    ) -> bool:
        """Whether the event is pending only on paths that an earlier branch may rule out. `paths` has found one."""
        if not self.paths.has_origins:
            return False
        return not self.uncorrelated_paths.may_be_pending(queue_index, producer_index, block, consumer_index)

    def is_distant(self, producer_index: i64, block: BasicBlock, consumer_index: i64, window: i64) -> bool:
        """Whether more than `window` instructions separate the two on every path."""
        if block.start <= producer_index < consumer_index:
            return consumer_index - producer_index - 1 > window
        distances: dict[BasicBlock, int] = {}  # from the end of each block
        worklist = [(predecessor, consumer_index - block.start) for predecessor in block.predecessors]
        current: BasicBlock
        distance: i64
        while worklist:
            current, distance = worklist.pop()
            if distance > window or distance >= distances.get(current, distance + 1):
                continue
            distances[current] = distance
            if current.start <= producer_index < current.end and distance + current.end - producer_index - 1 <= window:
                return False
            for predecessor in current.predecessors:
                worklist.append((predecessor, distance + current.end - current.start))
        return True
