"""Applies the transforms during assembly.

A *round* analyzes the assembled code and then assembles the source again with the new lines. Within a round the lines
are inserted into the control-flow graph, so that one round usually suffices, and its result needs no second analysis.
"""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from operator import attrgetter

from amdgpu_core.analysis.machine_instruction import MachineInstruction
from amdgpu_core.analysis.violations import Violation, WaitRequirements
from amdgpu_core.asm.options import INSERT_DELAYS, INSERT_NOPS, INSERT_WAITS, RELAX_BRANCHES
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.passes import AssemblyResult, assemble_text
from amdgpu_core.checker.coverage import check_coverage, report_missing_rules
from amdgpu_core.checker.findings import Finding, Occurrence, build_findings
from amdgpu_core.diagnostics import Rejected, make_file_error
from amdgpu_core.support import limits
from amdgpu_core.transforms.code import AssembledCode
from amdgpu_core.transforms.edit_script import Edit, EditScript
from amdgpu_core.transforms.fixed_ranges import FixedRanges, Obstacle
from amdgpu_core.transforms.graph import CodeGraph
from amdgpu_core.transforms.graph_editing import find_changed_statements, select_original_statements
from amdgpu_core.transforms.placement import LAYOUT_DEPENDENCE_HINT, InsertionPlanner, add_requirements, format_obstacle
lazy from amdgpu_core.transforms.delays import choose_delays, retarget_delays
lazy from amdgpu_core.transforms.relaxation import relax_branches

type _Analysis = Callable[[], Sequence[Violation]]

_MAX_ANALYSES = 4
"""The maximum number of runs of one analysis in one round."""
_GET_START = attrgetter("start")


def apply_transforms(assembled: AssemblyResult) -> AssemblyResult:
    """Return the result of assembling the same source with the transforms that its options and scopes select."""
    text, file = assembled.parser.text, assembled.parser.file
    options = assembled.parser.context.options._replace(record_source_map=True)
    if assembled.parser.streamer.source_map is None:
        assembled = assemble_text(text, file, options)
    script, has_long_branches = EditScript(), False
    try:
        for round_number in range(limits.INSERTION_ROUNDS):
            current = None
            if assembled.object_file is None:
                edits = _relax_branches(assembled.parser, round_number)
                has_long_branches = True
            elif has_long_branches or _selects_any(assembled.parser, ~RELAX_BRANCHES):
                current = _Round(AssembledCode(assembled))
                if has_long_branches and not current.verify_long_branches():
                    return assembled._replace(object_file=None)
                edits = current.build_edits()
            else:
                return assembled
            if edits:
                script.add_edits(edits)
                assembled = assemble_text(
                    text, file, options._replace(edits=script.build_option()), assembled.parser.context.previous_pass
                )
            if current is None and not edits:
                return assembled
            if current is not None and (not edits or current.is_final(assembled, edits)):
                return _report_findings(assembled, current.list_findings())
        raise limits.LimitExceededError(
            f"the inserted lines do not converge in {limits.INSERTION_ROUNDS} rounds",
            "a conditional or a size may depend on the distance between labels",
        )
    except Rejected as error:
        raise make_file_error(error, file) from None


def _relax_branches(parser: AsmParser, round_number: int) -> dict[int, Edit]:
    is_selected = _selects_any(parser, RELAX_BRANCHES)
    return relax_branches(parser, round_number) if is_selected and not parser.diagnostics.is_aborted else {}


def _selects_any(parser: AsmParser, transforms: int) -> bool:
    """Whether one of `transforms` applies to some part of the source."""
    selections = [parser.context.options.transforms, *(scope.transforms for scope in parser.transform_scopes)]
    return any(selected & transforms for selected in selections)


def _report_findings(assembled: AssemblyResult, findings: list[Finding]) -> AssemblyResult:
    assembled.parser.diagnostics.reported += [finding.diagnostic for finding in findings]
    has_errors = any(finding.severity == "error" for finding in findings)
    return assembled._replace(object_file=None) if has_errors else assembled


class _Round:
    def __init__(self, code: AssembledCode) -> None:
        self._code, self._ranges = code, FixedRanges(code)
        self._lines: dict[int, Sequence[str]] = {}
        """By the offset of the instruction that they precede."""
        self._removed_offsets: list[int] = []
        self._unplaced: dict[object, list[Occurrence]] = {}
        """From the most recent analysis of each kind and graph."""
        self._is_verified = True
        """Whether the edited graphs are those of the edited source, and have been analyzed to the end."""
        self._uncovered = list(report_missing_rules(code.file))
        for graph in code.graphs:
            self._uncovered += (item for item in check_coverage(code.file, graph.cfg) if not item.finding.remedy)

    def _is_selected(self, offset: int, transforms: int) -> bool:
        parser = self._code.parser
        if scopes := parser.transform_scopes:
            index = self._code.find_statement(offset).index
            count = bisect_right(scopes, index, key=_GET_START)
            if count and index < scopes[count - 1].end:
                return bool(scopes[count - 1].transforms & transforms)
        return bool(parser.context.options.transforms & transforms)

    def verify_long_branches(self) -> bool:
        """Report an error if a long branch is inside a fixed range. Relaxation runs before the ranges are known."""
        for entry in self._code.source_map:
            is_instruction = entry.is_inserted and entry.size
            if is_instruction and (obstacle := self._ranges.get_obstacle(self._code.get_offset(entry))):
                reason, hint = obstacle.value
                error = Rejected(
                    f"this branch is out of range, and cannot be lengthened: {reason}", hint, code="branch"
                )
                self._code.parser.diagnostics.report_error(error, entry.get_source_range())
                return False
        return True

    def build_edits(self) -> dict[int, Edit]:
        for graph in self._code.graphs:
            placed: dict[int, WaitRequirements] = {}
            # A wait is also a wait state, so the waits come first.
            self._insert_fixes(graph, graph.find_wait_violations, INSERT_WAITS, placed)
            self._insert_fixes(graph, graph.find_memory_violations, INSERT_WAITS, placed)
            self._insert_fixes(graph, graph.find_distance_violations, INSERT_NOPS, placed)
        if any(graph.scheduling.delay_model for graph in self._code.graphs):
            self._update_delays()
        find_statement = self._code.find_statement
        edits: dict[int, Edit] = {find_statement(offset).index: (*lines, None) for offset, lines in self._lines.items()}
        for offset in self._removed_offsets:
            edits[find_statement(offset).index] = self._lines.get(offset, ())
        return edits

    def _insert_fixes(
        self, graph: CodeGraph, analysis: _Analysis, transform: int, placed: dict[int, WaitRequirements]
    ) -> None:
        context = graph.discovery.context
        for _ in range(_MAX_ANALYSES):
            violations = []
            for violation in analysis():
                producer, consumer = violation.producer, violation.consumer
                if consumer.context is not context or (producer is not None and producer.context is not context):
                    self._is_verified = False  # An inserted instruction has no offset until the next round.
                elif self._is_selected(consumer.offset, transform):
                    violations.append(violation)
            placement = InsertionPlanner(graph, self._ranges.get_obstacle).find_insertion_points(violations)
            self._unplaced[analysis] = [
                self._describe_unplaced(violation, obstacle) for violation, obstacle in placement.unplaced
            ]
            if not placement.requirements:
                return
            for offset, requirements in placement.requirements.items():
                placed[offset] = add_requirements(placed[offset], requirements) if offset in placed else requirements
                self._lines[offset] = graph.format_lines(placed[offset])
            inserted = self._edit_graph(graph, placed)
            # An analysis continues as if each fix had been inserted, but does not consider the fix's own hazards.
            has_hazards = any(item.info.produced_hazards or item.info.consumed_hazards for item in inserted)
            if placement.is_complete and not (has_hazards and transform == INSERT_NOPS):
                return
        self._is_verified = False

    def _describe_unplaced(self, violation: Violation, obstacle: Obstacle) -> Occurrence:
        occurrence = self._code.file.locate_violation(violation)
        return occurrence._replace(finding=format_obstacle(occurrence.finding, obstacle), requirements=None)

    def _edit_graph(self, graph: CodeGraph, placed: dict[int, WaitRequirements]) -> list[MachineInstruction]:
        """Return the distinct instructions that are inserted."""
        decoded = {lines: list(map(graph.decode_line, lines)) for lines in {self._lines[offset] for offset in placed}}
        insertions = {offset: decoded[self._lines[offset]] for offset in placed}
        graph.editor.apply_edits(insertions, set())
        inserted = [item for instructions in decoded.values() for item in instructions]
        # A subroutine's summary lacks the new lines, which only makes it conservative.
        if any(item.reads or item.writes for item in inserted) or self._code.may_have_waivers:
            self._is_verified = False
        return inserted

    def _update_delays(self) -> None:
        added: list[tuple[int, str]] = []
        for graph in self._code.graphs:
            for delay_offset, lines in retarget_delays(graph, self._lines):
                if self._code.find_statement(delay_offset).form is not None:
                    self._removed_offsets.append(delay_offset)
                    added += [(offset, line) for offset, line in lines if not self._ranges.get_obstacle(offset)]
        if (self._is_verified or not self._lines) and _selects_any(self._code.parser, INSERT_DELAYS):
            self._ranges.add_delays()
            for graph in self._code.graphs:
                delays = choose_delays(graph, self._ranges.get_obstacle)
                added += [item for item in delays.items() if self._is_selected(item[0], INSERT_DELAYS)]
        for offset, line in added:
            self._lines[offset] = (*self._lines.get(offset, ()), line)

    def is_final(self, assembled: AssemblyResult, edits: dict[int, Edit]) -> bool:
        """Whether the code of `assembled`, which has `edits`, is that of the edited graphs."""
        if assembled.object_file is None or not self._is_verified:
            return False
        removed = {index for index, edit in edits.items() if not edit or edit[-1] is not None}
        before = select_original_statements(self._code.source_map, removed)
        after = select_original_statements(assembled.parser.streamer.source_map or [], set())
        changed = find_changed_statements(before, after)
        if changed is None:
            message = "the inserted lines change which statements are assembled"
            raise Rejected(message, LAYOUT_DEPENDENCE_HINT, code="layout")
        paddings = [entry for entry in changed if entry.size and entry.form is None]
        offsets = [self._code.get_offset(entry) for entry in paddings if entry.section in self._code.section_starts]
        return not any(graph.may_separate_hazard(offsets) for graph in self._code.graphs)

    def list_findings(self) -> list[Finding]:
        """Return the fixes that could not be inserted, and the code that could not be analyzed."""
        fixes = INSERT_WAITS | INSERT_NOPS
        uncovered = [
            item
            for item in self._uncovered
            if (self._is_selected(item.offset, fixes) if item.offset >= 0 else _selects_any(self._code.parser, fixes))
        ]
        return build_findings([*uncovered, *(item for items in self._unplaced.values() for item in items)])
