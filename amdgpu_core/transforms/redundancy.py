"""Finds the waits and nops that are stronger than the checker needs.

Every candidate is removed from the graph. Then each violation restores as much as it needs of the nearest candidates
before its consumer, until the graph has no violation that the original lacks. So the results are valid in combination.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from operator import attrgetter

from amdgpu_core.analysis.cfg import BasicBlock
from amdgpu_core.analysis.machine_instruction import UNBOUNDED, MachineInstruction
from amdgpu_core.analysis.violations import DistanceViolation, Violation, WaitRequirements, merge_requirements
from amdgpu_core.checker.findings import Occurrence
from amdgpu_core.checker.sites import CheckedFile
from amdgpu_core.isa.hazards import Counter, Measure
from amdgpu_core.transforms.graph import CodeGraph

type _Candidates = tuple[MachineInstruction, ...]

REDUNDANT_CODE = "redundant"
_MAX_ROUNDS = 24
"""After this many rounds, every candidate is treated as needed."""
_MAX_SEARCH_LENGTH = 20_000
_STRONG_WAIT = "this wait is stronger than any register needs"


class _RedundancyAnalysis:
    def __init__(self, file: CheckedFile, graph: CodeGraph) -> None:
        self._graph = graph
        cfg = graph.cfg
        self._blocks = {block: cfg.instructions[block.start : block.end] for block in cfg.blocks}
        self._block_offsets = sorted(cfg.main_blocks)
        self.provided: dict[int, WaitRequirements] = {}
        """By offset: what each candidate waits for or pads in the original code."""
        # A caller relies on the waits of a subroutine, and on the first one of a function.
        excluded = {offset for subroutine in cfg.subroutines for offset in subroutine.blocks}
        function_starts = {function.start for function in file.functions if not function.descriptor}
        self._required_offsets: set[int] = set()
        """The candidates that are weakened but not removed, because a block cannot be empty."""
        for offset, block in cfg.main_blocks.items():
            if block.is_reachable and offset not in excluded:
                instructions = self._blocks[block]
                is_prologue = offset in function_starts
                for instruction in instructions:
                    provided = None if instruction.summary else graph.get_provided(instruction)
                    is_prologue = is_prologue and bool(provided)
                    if provided and not is_prologue:
                        self.provided[instruction.offset] = provided
                if all(instruction.offset in self.provided for instruction in instructions):
                    self._required_offsets.add(offset)
        self.needed: dict[int, WaitRequirements] = {offset: {} for offset in self.provided}

    def _find_violations(self) -> list[Violation]:
        return [violation for analysis in CodeGraph.ANALYSES for violation in analysis(self._graph)]

    def weaken_candidates(self) -> None:
        original_keys = {self._get_key(violation) for violation in self._find_violations()}
        for _ in range(_MAX_ROUNDS):
            self._edit_graph()
            violations = [
                violation for violation in self._find_violations() if self._get_key(violation) not in original_keys
            ]
            if not violations:
                return
            # The first analysis with a violation is repaired alone, because a wait is also a wait state.
            selected = [violation for violation in violations if type(violation) is type(violations[0])]
            previous = dict(self.needed)
            for violation in selected:
                self._restore_needed(violation)
            for violation in selected if self.needed == previous else ():
                self.needed |= {item.offset: self.provided[item.offset] for item in self._find_weakened(violation)}
        self.needed = dict(self.provided)

    def _get_key(self, violation: Violation) -> object:
        return violation.code, violation.consumer.offset, tuple(violation.requirements.items())

    def _edit_graph(self) -> None:
        replacements = {}
        for offset, needed in self.needed.items():
            if not needed and offset in self._required_offsets:
                key = next(iter(self.provided[offset]))
                needed = self.needed[offset] = {key: key.highest if isinstance(key, Counter) else 1}
            if needed != self.provided[offset]:
                replacements[offset] = list(map(self._graph.decode_line, self._graph.format_lines(needed)))
        self._graph.editor.apply_edits(replacements, set(replacements))

    def _restore_needed(self, violation: Violation) -> None:
        if isinstance(violation, DistanceViolation):
            self._restore_distance(violation)
        for counter, count in violation.requirements.items():
            if isinstance(counter, Counter):
                self._restore_wait(violation, counter, count)

    def _restore_distance(self, violation: DistanceViolation) -> None:
        """Prefer an instruction that ends the hazard, then padding, and then a wait as one unit of distance."""
        measure, missing = violation.measure, violation.required_distance - violation.actual_distance
        hazard_index = self._graph.cfg.model.hazards.index(violation.hazard)
        increments = {
            item.offset: item.info.hazards[hazard_index].distance_increment for item in self._find_weakened(violation)
        }
        for offset, increment in increments.items():
            if increment == UNBOUNDED:
                is_padding = measure in self.provided[offset]
                self.needed[offset] = (self.needed[offset] or {measure: 1}) if is_padding else self.provided[offset]
                return
        for offset in increments:
            current = self.needed[offset].get(measure, 0)
            if (added := min(self.provided[offset].get(measure, 0) - current, missing)) > 0:
                self.needed[offset], missing = {measure: current + added}, missing - added
        for offset, increment in increments.items():
            if missing > 0 and increment and not self.needed[offset]:
                self.needed[offset], missing = self.provided[offset], missing - increment

    def _search_backward[T](
        self, violation: Violation, visit_instruction: Callable[[MachineInstruction, T], T | None], start: T
    ) -> None:
        """Visit the instructions before the consumer, nearest first. The callback returns the state for the next one on
        that path, or None to end the path.
        """
        offset = violation.consumer.offset
        block = self._graph.cfg.main_blocks[self._block_offsets[bisect_right(self._block_offsets, offset) - 1]]
        worklist = [(block, bisect_left(self._blocks[block], offset, key=attrgetter("offset")), start)]
        visited, step_count = set[BasicBlock](), 0
        for block, end, initial_state in worklist:
            state: T | None = initial_state
            while end and state is not None and step_count < _MAX_SEARCH_LENGTH:
                end, step_count = end - 1, step_count + 1
                state = visit_instruction(self._blocks[block][end], state)
            if state is not None and not end:
                sources = [source for source in block.predecessors if source not in visited]
                visited.update(sources)
                worklist += [(source, len(self._blocks[source]), state) for source in sources]

    def _find_weakened(self, violation: Violation) -> list[MachineInstruction]:
        """Return the weakened candidates on the nearest path from the producer to the consumer, nearest first."""
        candidates: dict[MachineInstruction, None] = {}

        def visit_instruction(instruction: MachineInstruction, path: _Candidates) -> _Candidates | None:
            if instruction is violation.producer:
                candidates.update(dict.fromkeys(path))
            if candidates:
                return None
            is_weakened = self.needed.get(instruction.offset) != self.provided.get(instruction.offset)
            return (*path, instruction) if is_weakened else path

        self._search_backward(violation, visit_instruction, tuple[MachineInstruction, ...]())
        return list(candidates)

    def _restore_wait(self, violation: Violation, counter: Counter, count: int) -> None:
        """Strengthen the nearest candidate on each path that can provide the wait."""
        queues = {index for index, queue in enumerate(self._graph.cfg.model.queues) if queue.counter == counter}

        def visit_instruction(instruction: MachineInstruction, remaining: int) -> int | None:
            if instruction is violation.producer:
                return None
            if self.provided.get(instruction.offset, {}).get(counter, UNBOUNDED) <= remaining:
                self.needed[instruction.offset] = merge_requirements(
                    self.needed[instruction.offset], {counter: remaining}
                )
                return None
            return max(remaining - any(index in queues for index, _ in instruction.info.events), 0)

        self._search_backward(violation, visit_instruction, count)


def find_redundant_lines(file: CheckedFile) -> Iterator[Occurrence]:
    """A line of a macro is reported with the strongest need of its expansions. Raises Rejected."""
    groups: dict[object, list[tuple[CodeGraph, int, WaitRequirements, WaitRequirements]]] = {}
    for wave_size in file.wave_sizes:
        # A waiver suppresses a missing wait, but does not make an existing wait redundant.
        graph = CodeGraph(file, wave_size, lambda *_: False)
        analysis = _RedundancyAnalysis(file, graph)
        analysis.weaken_candidates()
        for offset, provided in analysis.provided.items():
            key = file.get_site(offset).display_location[:2]
            groups.setdefault(key, []).append((graph, offset, provided, analysis.needed[offset]))
    for group in groups.values():
        graph, offset, provided, needed = group[0]
        if all(other[2] == provided for other in group):
            for other in group[1:]:
                needed = merge_requirements(needed, other[3])
            if needed != provided:
                yield from _report_line(file, offset, graph.format_lines(needed), provided)


def _report_line(
    file: CheckedFile, offset: int, lines: tuple[str, ...], provided: WaitRequirements
) -> list[Occurrence]:
    is_padding = any(isinstance(key, Measure) for key in provided)
    subject = "no hazard needs this padding" if is_padding else "no register needs this wait"
    if lines:
        subject = "this padding is longer than any hazard needs" if is_padding else _STRONG_WAIT
    action = "replace it with " + ", ".join(f"`{line}`" for line in lines) if lines else "remove it"
    hint = action if is_padding else f"{action}, unless it orders memory accesses"
    return file.report_finding(REDUNDANT_CODE, False, subject, hint, offset)
