"""Writes the fixes into the text of a source.

Each round assembles the text, and edits it for the first analysis that has a finding. A line in a macro or repeat
block gets the strongest fix that any of its expansions needs.
"""

import gc
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from amdgpu_core.analysis.violations import Violation, WaitRequirements, merge_requirements
from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.asm.passes import AssemblyResult
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.checker.files import AssembledSource, Report, Selection, assemble_for_check, check_source
from amdgpu_core.checker.findings import Finding, Occurrence
from amdgpu_core.diagnostics import AssemblyError, Rejected, make_file_error
from amdgpu_core.objects.magic import is_binary
from amdgpu_core.support import limits
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.lexer import InputFrame
from amdgpu_core.syntax.sources import decode_text
from amdgpu_core.transforms.code import AssembledCode
from amdgpu_core.transforms.fixed_ranges import FixedRanges, Obstacle
from amdgpu_core.transforms.graph import CodeGraph
from amdgpu_core.transforms.graph_editing import list_mnemonics
from amdgpu_core.transforms.placement import LAYOUT_DEPENDENCE_HINT, InsertionPlanner, Placement, format_obstacle
from amdgpu_core.transforms.source_files import PositionMap, SourceFile, SourcePosition, SourceTree
from amdgpu_core.transforms.tightening import tighten_statement
lazy from amdgpu_core.transforms.delays import choose_delays

_MIN_COLLECTED_STATEMENTS = 50_000

type ViolationFilter = Callable[[str, SourceMapEntry], bool]
"""Takes a violation's code and its consumer's statement."""


class FixResult(Record):
    """The result of `fix`. A byte that is not UTF-8 is decoded with `surrogateescape`."""

    source: str
    includes: dict[str, str]
    """The new text of each included file that has a fix, by path."""
    findings: list[Finding]
    """The findings that remain."""
    diff: str
    """A unified diff of all the files."""


class FixedSource(Record):
    files: list[SourceFile]
    """The main file, and then some of those that it includes."""
    obstacles: dict[int, Obstacle]
    """By the offset of each consumer in the fixed code whose fix could not be inserted."""
    source: AssembledSource
    """The assembly of the fixed files, with `options`."""
    options: AssemblerOptions

    def check_result(self, selection: Selection) -> Report:
        """Check the fixed source. A remedy that could not be inserted is replaced with the reason."""
        try:
            report = check_source(self.source, self.files[0].path, self.options, selection)
        except Rejected as error:
            raise make_file_error(error, self.files[0].path) from None
        return report._replace(occurrences=list(map(self._explain_occurrence, report.occurrences)))

    def build_result(self) -> FixResult:
        main, *includes = self.files
        texts = {file.path: decode_text(file.content) for file in includes if file.content != file.original}
        diff = "".join(file.format_diff() for file in self.files)
        return FixResult(decode_text(main.content), texts, self.check_result(Selection()).list_findings(), diff)

    def _explain_occurrence(self, occurrence: Occurrence) -> Occurrence:
        finding, obstacle = occurrence.finding, self.obstacles.get(occurrence.offset)
        if obstacle is None or not finding.remedy:
            return occurrence
        return occurrence._replace(finding=format_obstacle(finding, obstacle), requirements=None)


def fix_source(content: bytes, name: str, options: AssemblerOptions, inserts_delays: bool) -> FixedSource:
    """Raise AssemblyError if the source, or the fixed source, does not assemble."""
    try:
        if is_binary(content):
            raise Rejected("only a source can be fixed", "disassemble it, fix that and assemble it again", code="file")
        tree = SourceTree(name, content, options)
        source = assemble_for_check(content, name, tree.options)
        for _ in range(limits.INSERTION_ROUNDS):
            current = _FixRound(AssembledCode(source.result), tree)
            if not current.insert_fixes() and not (inserts_delays and current.insert_delays()):
                return FixedSource(tree.list_files(), current.obstacles, source, tree.options)
            source = _assemble_edited(tree, source.result, current.mnemonics)
            del current
            if len(source.result.parser.streamer.source_map or ()) > _MIN_COLLECTED_STATEMENTS:
                # A graph has reference cycles, and the commands disable automatic collection. So this round's objects
                # are all in the youngest generation, and those of the plugins are traversed only once.
                gc.collect(0)
        raise limits.LimitExceededError(
            f"the fixes do not converge in {limits.INSERTION_ROUNDS} rounds, so none is applied",
            "a macro may have the name of an inserted instruction",
        )
    except Rejected as error:
        raise make_file_error(error, name) from None


def fix_selected(
    content: bytes, name: str, options: AssemblerOptions, is_selected: ViolationFilter
) -> list[SourceFile]:
    """Run one round of `fix_source` for the selected violations. Raise AssemblyError or Rejected on failure."""
    tree = SourceTree(name, content, options)
    assembled, _ = assemble_for_check(content, name, tree.options)
    current = _FixRound(AssembledCode(assembled), tree)
    if current.insert_fixes(is_selected):
        _assemble_edited(tree, assembled, current.mnemonics)
    return tree.list_files()


def _assemble_edited(tree: SourceTree, previous: AssemblyResult, mnemonics: set[str]) -> AssembledSource:
    """Commit the edits, and assemble the result. `mnemonics` are those of the inserted lines."""
    for file in tree.list_files():
        file.commit_edits()
    try:
        source = assemble_for_check(tree.main.content, tree.main.path, tree.options)
    except AssemblyError as error:
        cause = next(diagnostic for diagnostic in error.diagnostics if diagnostic.severity == "error")
        message = f"no fix is applied, because the fixed source would have an error: {cause.message}"
        hint = f"it is at `{cause.location.text.strip()}`; {cause.hint}".removesuffix("; ")
        raise Rejected(message, hint, code=cause.code) from None
    before, after = (result.parser.streamer.source_map or [] for result in (previous, source.result))
    if list_mnemonics(before, mnemonics) != list_mnemonics(after, mnemonics):
        message = "no fix is applied, because the inserted lines would change which statements are assembled"
        raise Rejected(message, LAYOUT_DEPENDENCE_HINT, code="layout")
    previous.parser.release_resources()
    return source


class _Anchor(Record):
    """The statement, or the macro call, before which lines are inserted."""

    position: SourcePosition
    frame: InputFrame
    start: int
    statement: SourceMapEntry
    """The first statement that it emits."""


class _FixRound:
    def __init__(self, code: AssembledCode, tree: SourceTree) -> None:
        self._code, self._positions = code, PositionMap(tree, code.parser)
        self._shared_positions: dict[SourcePosition, bool] = {}
        self.obstacles: dict[int, Obstacle] = {}
        self.mnemonics: set[str] = set()

    # Where a line can go

    @cached_property
    def _ranges(self) -> FixedRanges:
        ranges = FixedRanges(self._code)
        ranges.add_delays()
        return ranges

    def _list_expansions(self, anchor: _Anchor) -> list[SourceMapEntry]:
        return [] if anchor.frame.parent is None else self._positions.expansions.get(anchor.position, [])

    def _get_anchor(self, statement: SourceMapEntry) -> _Anchor | None:
        """Return None unless every expansion of the statement's line can take a line before it."""
        position = self._positions.find_position(statement.frame, statement.start)
        if position is None or statement.is_inserted:
            return None
        anchor = _Anchor(position, statement.frame, statement.start, statement)
        if position not in self._shared_positions:
            self._shared_positions[position] = all(
                entry.section in self._code.section_starts
                and not self._ranges.get_obstacle(self._code.get_offset(entry))
                for entry in self._list_expansions(anchor)
            )
        return anchor if self._shared_positions[position] else None

    def _get_call_anchor(self, statement: SourceMapEntry) -> _Anchor | None:
        """Return the macro call in the main file whose expansion starts with `statement`, if there is one."""
        frames, frame = [], statement.frame
        while frame.parent is not None:
            frames.append(frame)
            frame = frame.parent
        if not frames or not all(item.note_text.startswith("in macro") for item in frames):
            return None
        for index in reversed(range(statement.index)):
            previous = self._code.source_map[index]
            if not _is_within(previous.frame, frames[-1]):
                break
            if previous.size or previous.label is not None or previous.section is not statement.section:
                return None
        position = self._positions.find_position(frame, frames[-1].call_offset)
        return position and _Anchor(position, frame, frames[-1].call_offset, statement)

    def _get_obstacle(self, offset: int) -> Obstacle | None:
        if obstacle := self._ranges.get_obstacle(offset):
            return obstacle
        statement = self._code.find_statement(offset)
        if statement.frame.parent is None and not statement.is_inserted:
            return None
        return None if self._get_anchor(statement) or self._get_call_anchor(statement) else Obstacle.EXPANSION

    def _choose_anchors(self, offsets: list[int]) -> Iterator[_Anchor]:
        """If most expansions of a macro's first instruction need no fix, it goes before the calls that do."""
        statements = list(map(self._code.find_statement, offsets))
        anchors = list(map(self._get_anchor, statements))
        counts = Counter(anchor.position for anchor in anchors if anchor)
        needs_body = {
            anchor.position for anchor in anchors if anchor and self._get_call_anchor(anchor.statement) is None
        }
        for statement, anchor in zip(statements, anchors, strict=True):
            if anchor and (
                anchor.position in needs_body or 2 * counts[anchor.position] >= len(self._list_expansions(anchor))
            ):
                yield anchor
            else:
                call = self._get_call_anchor(statement)
                assert call is not None
                yield call

    # Edits

    def insert_fixes(self, is_selected: ViolationFilter | None = None) -> bool:
        """Return whether anything is edited. If not, `obstacles` explains every remaining violation."""
        for analysis in CodeGraph.ANALYSES:
            fixes: dict[SourcePosition, tuple[CodeGraph, _Anchor, WaitRequirements]] = {}
            for graph in self._code.graphs:
                violations = analysis(graph)
                if is_selected:
                    find_statement = self._code.find_statement
                    violations = [
                        item for item in violations if is_selected(item.code, find_statement(item.consumer.offset))
                    ]
                placement = self._find_insertion_points(graph, violations)
                self.obstacles |= {violation.consumer.offset: obstacle for violation, obstacle in placement.unplaced}
                anchors = self._choose_anchors(list(placement.requirements))
                for anchor, requirements in zip(anchors, placement.requirements.values(), strict=True):
                    if earlier := fixes.get(anchor.position):
                        anchor, requirements = earlier[1], merge_requirements(earlier[2], requirements)
                    fixes[anchor.position] = graph, anchor, requirements
            for graph, anchor, requirements in fixes.values():
                lines = graph.format_lines(self._tighten_preceding(graph, anchor, requirements))
                self._insert_lines(graph, anchor.position, lines)
            if fixes:
                return True
        return False

    def _find_insertion_points(self, graph: CodeGraph, violations: Sequence[Violation]) -> Placement:
        """Fix warnings in an earlier round: an analysis reports errors as if no warning had been fixed."""
        planner = InsertionPlanner(graph, self._get_obstacle)
        placement = planner.find_insertion_points(violation for violation in violations if not violation.is_error)
        return placement if placement.requirements else planner.find_insertion_points(violations)

    def _insert_lines(self, graph: CodeGraph, position: SourcePosition, lines: tuple[str, ...]) -> None:
        position.file.insert_lines(position.line_index, position.column, lines)
        self.mnemonics.update(graph.decode_line(line).form.mnemonic for line in lines)

    def _tighten_preceding(self, graph: CodeGraph, anchor: _Anchor, requirements: WaitRequirements) -> WaitRequirements:
        """Return what the waits and nops directly before `anchor` cannot provide. A label ends the search."""
        offset = self._code.get_offset(anchor.statement)
        for index in reversed(range(anchor.statement.index)):
            entry = self._code.source_map[index]
            offset -= entry.size
            if not requirements or entry.form is None or entry.is_inserted or entry.frame is not anchor.frame:
                break
            instruction = next(graph.iterate_instructions(offset), None)
            position = self._positions.find_position(entry.frame, entry.start)
            if instruction is None or position is None or entry.start >= anchor.start or instruction.summary:
                break
            if graph.discovery.is_leader(offset + entry.size) or position.file.is_edited(position.line_index):
                break
            if tightening := tighten_statement(graph, instruction, position.get_text(), requirements):
                end = position.column + tightening.length
                position.file.replace_text(position.line_index, position.column, end, tightening.text.encode("latin-1"))
                requirements = tightening.remaining
            elif not graph.get_provided(instruction):
                break
        return requirements

    def insert_delays(self) -> bool:
        """A line with several expansions gets the delay of the first that needs one, and shares it with no other."""

        def get_obstacle(offset: int) -> Obstacle | None:
            statement = self._code.find_statement(offset)
            is_editable = (statement.frame.parent is None and not statement.is_inserted) or self._get_anchor(statement)
            return self._ranges.get_obstacle(offset) or (None if is_editable else Obstacle.EXPANSION)

        def can_span(offset: int) -> bool:
            return self._code.find_statement(offset).frame.definition_frame is None

        positions: set[SourcePosition] = set()
        for graph in self._code.graphs:
            for offset, line in choose_delays(graph, get_obstacle, can_span).items():
                anchor = self._get_anchor(self._code.find_statement(offset))
                if anchor is not None and anchor.position not in positions:
                    positions.add(anchor.position)
                    self._insert_lines(graph, anchor.position, (line,))
        return bool(positions)


def _is_within(frame: InputFrame | None, ancestor: InputFrame) -> bool:
    while frame is not None and frame is not ancestor:
        frame = frame.parent
    return frame is not None
