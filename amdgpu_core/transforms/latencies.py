"""Finds the instructions that would stall, by forward dataflow over the ALU results that are not ready.

This module is compiled.
"""

from operator import or_
from typing import Any, final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.dataflow import FORWARD, solve_dataflow
from amdgpu_core.analysis.machine_instruction import InstructionInfo, MachineInstruction
from amdgpu_core.support.native import i64

_NO_RESULTS: frozenset[tuple[int, int, int, int]] = frozenset()


@final
class _Timing:
    """The properties that a DelayModel gives to the instructions of one InstructionInfo."""

    pipeline_index: i64
    """-1 if it is in no pipeline."""
    latency: i64
    issue_cycles: i64
    drains: bool
    ignored_reads: int
    ignored_writes: int


@final
class _PendingResult:
    pipeline_index: i64
    registers: int
    ready_cycle: i64
    ordinal: i64
    """The number of earlier instructions in its pipeline."""

    def __init__(self, pipeline_index: i64, registers: int, ready_cycle: i64, ordinal: i64) -> None:
        self.pipeline_index, self.registers = pipeline_index, registers
        self.ready_cycle, self.ordinal = ready_cycle, ordinal


@final
class _LatencyAnalysis:
    """A state has the pipeline, registers, ready cycle and ordinal of each result, relative to the block's start."""

    cfg: ControlFlowGraph
    model: Any
    timings: dict[InstructionInfo, _Timing]
    dependencies: list[list[tuple[int, list[str]]]]
    """By block index, from its most recent transfer: the index of each instruction to delay, and its dependencies."""
    results: list[_PendingResult]
    cycle: i64
    issue_counts: list[int]

    def __init__(self, cfg: ControlFlowGraph, model: Any) -> None:
        self.cfg, self.model, self.timings = cfg, model, {}
        self.dependencies = [[] for _ in cfg.blocks]

    def get_initial_state(self, block: BasicBlock) -> Any:
        return _NO_RESULTS

    def _get_timing(self, instruction: MachineInstruction) -> _Timing:
        timing: _Timing | None = self.timings.get(instruction.info)
        if timing is None:
            timing = self.timings[instruction.info] = _Timing.__new__(_Timing)
            timing.pipeline_index, timing.latency = -1, 0
            timing.drains = bool(self.model.drained_by.holds(instruction))
            use, form_info = self.model.forwarded, instruction.info.form_info
            forwarded = self.cfg.model.unit_map.get_file_units(use.files if use and use.kind.holds(instruction) else ())
            timing.ignored_reads = form_info.implicit_reads.mask | forwarded.mask
            timing.ignored_writes = form_info.implicit_writes.mask | forwarded.mask
            is_delay: bool = bool(self.model.delays.holds(instruction))
            timing.issue_cycles = 0 if is_delay else self.cfg.model.execution.wait_states.count(instruction)
            for index, pipeline in enumerate(self.model.pipelines):
                if timing.pipeline_index < 0 and pipeline.members.holds(instruction):
                    timing.pipeline_index, timing.latency = index, pipeline.get_latency(instruction)
        return timing

    def transfer_block(self, block: BasicBlock, state: Any) -> Any:
        if block.summarized is not None:
            return _NO_RESULTS
        self.results = [_PendingResult(item[0], item[1], item[2], item[3]) for item in state]
        self.cycle, self.issue_counts = 0, [0] * len(self.model.pipelines)
        delayed = self.dependencies[block.index] = []
        index: i64
        for index in range(block.start, block.end):
            instruction: MachineInstruction = self.cfg.instructions[index]
            timing: _Timing = self._get_timing(instruction)
            if timing.drains:
                self.results = []
            elif timing.pipeline_index >= 0:
                if self.results and (names := self._await_sources(instruction, timing)):
                    delayed.append((index, names))
                self._issue_instruction(instruction, timing)
            self.cycle += timing.issue_cycles
        output = []
        result: _PendingResult
        for result in self.results:
            if self._get_dependency_index(result) >= 0:
                ordinal = result.ordinal - self.issue_counts[result.pipeline_index]
                output.append((result.pipeline_index, result.registers, result.ready_cycle - self.cycle, ordinal))
        return frozenset(output)

    def _get_dependency_index(self, result: _PendingResult) -> i64:
        """Return the index into its pipeline's `dependencies`, or -1 if it is ready or too old to name."""
        if result.ready_cycle <= self.cycle:
            return -1
        pipeline = self.model.pipelines[result.pipeline_index]
        name_count: i64 = len(pipeline.dependencies)
        if pipeline.counts_cycles:
            return min(result.ready_cycle - self.cycle, name_count) - 1
        index: i64 = self.issue_counts[result.pipeline_index] - result.ordinal - 1
        return index if index < name_count else -1

    def _await_sources(self, instruction: MachineInstruction, timing: _Timing) -> list[str]:
        """Return the dependencies of `instruction`, and remove the registers that it reads from `results`."""
        reads = instruction.reads & ~timing.ignored_reads
        latest: dict[int, _PendingResult] = {}
        remaining = []
        result: _PendingResult
        other: _PendingResult | None
        for result in self.results:
            if self._get_dependency_index(result) < 0:
                continue
            if overlap := result.registers & reads:
                other = latest.get(result.pipeline_index)
                if other is None or result.ordinal > other.ordinal:
                    latest[result.pipeline_index] = result
                result.registers ^= overlap
            if result.registers:
                remaining.append(result)
        self.results = remaining
        names = []
        for pipeline_index in sorted(latest):
            result = latest[pipeline_index]
            if not self._is_covered(result, latest):
                names.append(self.model.pipelines[pipeline_index].dependencies[self._get_dependency_index(result)])
        return names

    def _is_covered(self, result: _PendingResult, latest: dict[int, _PendingResult]) -> bool:
        other: _PendingResult
        for other in latest.values():
            covered = self.model.pipelines[other.pipeline_index].covers
            if result.pipeline_index in covered and result.ready_cycle <= other.ready_cycle:
                return True
        return False

    def _issue_instruction(self, instruction: MachineInstruction, timing: _Timing) -> None:
        ordinal: i64 = self.issue_counts[timing.pipeline_index]
        self.issue_counts[timing.pipeline_index] = ordinal + 1
        if registers := instruction.writes & ~timing.ignored_writes:
            result: _PendingResult
            for result in self.results:
                result.registers ^= result.registers & registers
            self.results.append(_PendingResult(timing.pipeline_index, registers, self.cycle + timing.latency, ordinal))


def find_dependencies(cfg: ControlFlowGraph, model: Any) -> list[list[tuple[int, list[str]]]]:
    """Return, for each block of the main copy, the index and the dependencies of each instruction that would stall."""
    analysis = _LatencyAnalysis(cfg, model)
    solve_dataflow(cfg, FORWARD, analysis.get_initial_state, analysis.transfer_block, or_)
    return [analysis.dependencies[block.index] for block in cfg.main_blocks.values()]
