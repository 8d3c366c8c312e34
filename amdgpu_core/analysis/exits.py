"""Finds the hazards that have not expired where control leaves the analysis."""

from collections.abc import Iterator

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.machine_instruction import UNBOUNDED, HazardInfo, MachineInstruction
from amdgpu_core.analysis.violations import UNANALYZED_CODE, DistanceViolation, SuppressionCheck, WaitRequirements

_MAX_SEARCH_LENGTH = 64
"""In instructions before one exit, on all paths together. No rule needs a third of this distance."""


def find_open_hazards(cfg: ControlFlowGraph, is_waived: SuppressionCheck) -> Iterator[DistanceViolation]:
    """For each unknown jump or call, yield the hazard that lacks the most distance, with the jump as its consumer."""
    for block in cfg.main_blocks.values():
        jump = cfg.get_last_instruction(block)
        if block.leaves_analysis and (jump.info.is_indirect_jump or jump.info.is_call):
            violation = max(_search_backward(cfg, block), key=_get_missing_distance, default=None)
            if violation and not any(
                is_waived(code, violation.producer.offset, jump.offset)
                for code in (UNANALYZED_CODE, violation.hazard.code)
            ):
                yield violation


def _get_missing_distance(violation: DistanceViolation) -> int:
    return violation.required_distance - violation.actual_distance


def _search_backward(cfg: ControlFlowGraph, exit_block: BasicBlock) -> Iterator[DistanceViolation]:
    jump, budget = cfg.get_last_instruction(exit_block), _MAX_SEARCH_LENGTH
    worklist: list[tuple[BasicBlock, list[MachineInstruction]]] = [(exit_block, [])]
    for block, later in worklist:
        for producer in reversed(cfg.instructions[max(block.start, block.end - budget) : block.end]):
            for info in filter(lambda info: _needs_padding(cfg, info), producer.info.produced_hazards):
                distance = sum(other.info.hazards[info.hazard_index].distance_increment for other in later)
                if info.producer and distance < info.required_distance and producer.select_registers(info.producer):
                    hazard = cfg.model.hazards[info.hazard_index]
                    measure = hazard.measure or cfg.model.execution.wait_states
                    requirements: WaitRequirements = {measure: info.required_distance - distance}
                    details = producer.writes or producer.reads, hazard, measure, info.required_distance, distance
                    yield DistanceViolation(UNANALYZED_CODE, producer, jump, requirements, *details, is_error=False)
            later, budget = [*later, producer], budget - 1
        if not budget:
            return
        worklist += [(source, later) for source in block.predecessors]


def _needs_padding(cfg: ControlFlowGraph, info: HazardInfo) -> bool:
    hazard = cfg.model.hazards[info.hazard_index]
    has_condition = hazard.across or hazard.primed or hazard.guarded_by or hazard.remedy
    return hazard.is_error and not has_condition and info.required_distance < UNBOUNDED
