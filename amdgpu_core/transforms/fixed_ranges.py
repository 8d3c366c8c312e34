"""Finds the ranges of code into which nothing may be inserted, because an instruction counts their contents."""

import enum
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from amdgpu_core.analysis.machine_instruction import MachineInstruction
from amdgpu_core.asm.fixups import Fixup, is_pc_relative
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.disasm.pc_sequences import PcRelativeMatcher
from amdgpu_core.isa.addressing import AddressOperation
from amdgpu_core.isa.hazards import named
from amdgpu_core.syntax.expression_tree import RelocatableValue
from amdgpu_core.transforms.code import AssembledCode
from amdgpu_core.transforms.graph import CodeGraph

_DWORD_SIZE = 4
_MAX_ADD_DISTANCE = 8
_IDENTIFIER = re.compile(rb"[\w.$?]+")
_NUMERIC_LABEL = re.compile(rb"\d+[bf]")
_DIRECTIONS = {AddressOperation.ADD: 1, AddressOperation.SUBTRACT: -1}


class Obstacle(enum.Enum):
    """Why no line can be inserted before an instruction. A value completes "because ...", and is followed by a hint."""

    CLAUSE = "it is in a clause", "end the clause before this instruction"
    DELAY = "a delay instruction counts the instructions up to here", "remove the delay, and use --insert-delays"
    NUMERIC_OFFSET = "a numeric offset counts the bytes here", "write that branch or address with a label alone"
    PC_RELATIVE = "an offset from the program counter counts the bytes here", "write it as a difference of labels"
    DATA = "it is in the middle of a data directive", "write it as a statement of its own"
    EXPANSION = "the line is generated, or cannot take it in every expansion", "assemble with --insert-waits"


type ObstacleLookup = Callable[[int], Obstacle | None]

_OBSTACLES = (None, *Obstacle)


class FixedRanges:
    """A line that is inserted at an offset follows the labels there, and moves the instruction there."""

    def __init__(self, code: AssembledCode) -> None:
        self._code = code
        self._marks = bytearray(len(code.file.image.content) // _DWORD_SIZE + 1)
        """For each dword, an index into `_OBSTACLES`."""
        self._relative_literals: list[tuple[int, int]] = []
        """The offset and addend of each literal that holds a distance from itself."""
        self._fixup_offsets: set[int] = set()
        for fixup in code.parser.streamer.fixups:
            self._add_fixup(fixup)
        for graph in code.graphs:
            self._add_numeric_branches(graph)
            self._add_pc_reads(graph)
            for clause in graph.find_instructions(graph.scheduling.clauses):
                self._add_followers(graph, clause, graph.scheduling.get_clause_length(clause), Obstacle.CLAUSE)

    def get_obstacle(self, offset: int) -> Obstacle | None:
        if mark := self._marks[offset // _DWORD_SIZE]:
            return _OBSTACLES[mark]
        return None if self._code.get_offset(self._code.find_statement(offset)) == offset else Obstacle.DATA

    def _add_range(self, first: int, last: int, obstacle: Obstacle) -> None:
        """Forbid insertion at the offsets from `first` to `last`, inclusive."""
        start, end = max(first, 0) // _DWORD_SIZE, min(last // _DWORD_SIZE + 1, len(self._marks))
        if start < end:
            self._marks[start:end] = bytes([_OBSTACLES.index(obstacle)]) * (end - start)

    def add_delays(self) -> None:
        """Also forbid insertion between a delay instruction and its targets."""
        for graph in self._code.graphs:
            if model := graph.scheduling.delay_model:
                for delay in graph.find_instructions(model.delays):
                    self._add_followers(graph, delay, model.get_targets(delay)[-1][0] + 1, Obstacle.DELAY)

    def _add_followers(self, graph: CodeGraph, leader: MachineInstruction, count: int, obstacle: Obstacle) -> None:
        if followers := list(islice(graph.iterate_instructions(leader.offset + leader.size), count)):
            self._add_range(followers[0].offset, followers[-1].offset, obstacle)

    def _add_distance(self, origin: int, destination: int, obstacle: Obstacle) -> None:
        """`origin` is the offset of a label, or the end of an instruction."""
        self._add_range(min(origin, destination), max(origin, destination) - 1, obstacle)

    def _add_fixup(self, fixup: Fixup) -> None:
        """Handle `label + constant`, and record the PC-relative literals."""
        starts, resolver = self._code.section_starts, self._code.parser.expression_parser.evaluator
        is_literal = fixup.encoder is not None and fixup.size and fixup.section in starts
        if is_literal:
            self._fixup_offsets.add(starts[fixup.section] + fixup.offset)
        elif fixup.explicit_relocation is not None:
            self._add_symbol_offset(resolver.evaluate_relocatable(fixup.explicit_relocation[0]))
        elif fixup.expr.symbol is not None and fixup.expr.symbol.expr is None:
            return
        value = resolver.evaluate_relocatable(fixup.expr)
        if value is None or value.added_symbol is None:
            return
        if is_literal and value.subtracted_symbol is None and _is_relative(fixup, value):
            self._relative_literals.append((starts[fixup.section] + fixup.offset, value.constant))
        else:
            self._add_symbol_offset(value)

    def _add_symbol_offset(self, value: RelocatableValue | None) -> None:
        if value is not None and (symbol := value.added_symbol) and symbol.section in self._code.section_starts:
            origin = self._code.section_starts[symbol.section] + symbol.value
            # Unlike a label, `.` moves with its statement, so it follows a line that is inserted there.
            shift = _DWORD_SIZE if symbol.name == "." else 0
            self._add_distance(origin + shift, origin + value.constant, Obstacle.NUMERIC_OFFSET)

    def _add_numeric_branches(self, graph: CodeGraph) -> None:
        for block in graph.cfg.main_blocks.values():
            branch = graph.cfg.get_last_instruction(block)
            if branch.info.form_info.branch_operand is not None:
                statement = self._code.find_statement(branch.offset)
                if not (statement.fixups or self._has_label(statement)):
                    for destination in graph.discovery.get_transfer(branch).destinations:
                        if destination >= 0:
                            self._add_distance(branch.offset + branch.size, destination, Obstacle.NUMERIC_OFFSET)

    def _has_label(self, statement: SourceMapEntry) -> bool:
        """A difference of labels that are already defined leaves no fixup."""
        identifiers = self._code.parser.context.identifiers
        for name in _IDENTIFIER.findall(statement.frame.text[statement.start : statement.end])[1:]:
            symbol = identifiers.intern_bytes(name).symbol
            if _NUMERIC_LABEL.fullmatch(name) or (symbol is not None and symbol.section is not None):
                return True
        return statement.is_inserted

    def _add_pc_reads(self, graph: CodeGraph) -> None:
        readers = graph.find_instructions(named(*graph.instruction_set.addressing.starts))
        origins = sorted(reader.offset + reader.size for reader in readers)
        relocated_origins = set(self._add_relative_literals(origins))
        matcher, image = PcRelativeMatcher(lambda: graph.cache.decoder, {}), self._code.file.image
        for reader in readers:
            origin = reader.offset + reader.size
            if origin in relocated_origins:
                continue
            sequence = matcher.match_sequence(image.content, reader.offset, image.find_section(reader.offset).end)
            if not sequence.literals:
                self._add_other_pc_read(graph, reader)
            elif not self._is_symbolic(reader.offset + literal.offset for literal in sequence.literals):
                self._add_distance(origin, sequence.compute_target(image.content, reader.offset), Obstacle.PC_RELATIVE)
            else:
                self._add_symbolic_sequence(reader, reader.offset + sequence.literals[-1].offset)

    def _add_symbolic_sequence(self, reader: MachineInstruction, end: int) -> None:
        """Unless a label directly follows `reader`, the expression has a constant that counts the bytes up to `end`."""
        index = self._code.find_statement(reader.offset).index
        if self._code.source_map[index + 1].size:
            has_label = index and self._code.source_map[index - 1].label is not None
            self._add_distance(reader.offset + (0 if has_label else reader.size), end, Obstacle.PC_RELATIVE)

    def _add_relative_literals(self, origins: list[int]) -> Iterator[int]:
        """The addend of such a literal counts the bytes from a read of the program counter. Yield that read's end."""
        origin_set = set(origins)
        for offset, addend in self._relative_literals:
            index = bisect_right(origins, offset) - 1
            if index >= 0 and self._code.file.get_wave_size(offset) == self._code.file.get_wave_size(origins[index]):
                origin = offset - addend if addend > 0 and offset - addend in origin_set else origins[index]
                self._add_distance(origin, offset, Obstacle.PC_RELATIVE)
                yield origin

    def _is_symbolic(self, offsets: Iterable[int]) -> bool:
        return any(
            offset in self._fixup_offsets or self._has_label(self._code.find_statement(offset)) for offset in offsets
        )

    def _add_other_pc_read(self, graph: CodeGraph, reader: MachineInstruction) -> None:
        """Follow the first constant that is added to the address. If there is none, the whole function is fixed."""
        origin, addressing = reader.offset + reader.size, graph.instruction_set.addressing
        for instruction in islice(graph.iterate_instructions(origin), _MAX_ADD_DISTANCE):
            if self._is_symbolic([instruction.offset + instruction.size - _DWORD_SIZE]):
                self._add_symbolic_sequence(reader, instruction.offset + instruction.size)
                return
            if instruction.reads & reader.writes:
                decoded = instruction.decode_instruction()
                direction = _DIRECTIONS.get(addressing.classify_instruction(decoded))
                constants = [argument for argument in decoded.arguments()[1:3] if isinstance(argument, int)]
                if direction and constants:
                    distance = (constants[0] + (1 << 31)) % (1 << 32) - (1 << 31)
                    self._add_distance(origin, origin + direction * distance, Obstacle.PC_RELATIVE)
                    return
                break
        mapped = self._code.file.image.find_section(reader.offset)
        functions = (item for item in self._code.file.functions if item.start <= reader.offset < item.end)
        extent = next(functions, mapped)
        self._add_distance(extent.start, extent.end, Obstacle.PC_RELATIVE)


def _is_relative(fixup: Fixup, value: RelocatableValue) -> bool:
    return "rel" in value.specifier if value.specifier else is_pc_relative(fixup.expr)
