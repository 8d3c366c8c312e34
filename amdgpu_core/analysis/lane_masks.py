"""Finds the instructions that may run with some lanes disabled, as a forward dataflow problem.

The state is a set of *clauses*. A clause is a mask of 32-bit scalar registers whose bitwise OR has every bit set, so
every lane is enabled if each register of the execution mask is a clause by itself. Clauses follow the mask through any
bitwise code that saves, splits and restores it, without a list of the compilers' idioms. An entry has every lane.
"""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.dataflow import FORWARD, solve_dataflow
from amdgpu_core.analysis.machine_instruction import InstructionInfo, MachineInstruction
from amdgpu_core.isa.hazards import MaskOperation
from amdgpu_core.isa.operands import Access
from amdgpu_core.support.records import Record

PARTIAL: Final = 1
"""The flag of an instruction before which some lanes may be disabled."""
ENABLES_LANES: Final = 2
_MAX_CLAUSE_COUNT: Final = 24

type _Clauses = frozenset[int]
type _Source = int | bool | None
"""The mask of a register; a bool for a constant whose bits all have that value; or None for any other value."""


class _Step(Record):
    """The effect of a bitwise instruction on one dword. `mask` is 0 unless it implicitly writes the execution mask."""

    operation: MaskOperation
    destination: int
    sources: tuple[_Source, _Source]
    mask: int

    @property
    def registers(self) -> list[int]:
        operands = (self.destination, self.mask, *self.sources)
        return list({operand for operand in operands if type(operand) is int and operand})

    def iterate_outcomes(self) -> Iterator[tuple[int, int]]:
        """Yield each possible pair of masks of the registers in which one lane's bit is set, before and after."""
        for before in _list_unions(self.registers):
            left_bits, right_bits = (
                (False, True) if source is None else (source if isinstance(source, bool) else bool(before & source),)
                for source in self.sources
            )
            for left in left_bits:
                for right in right_bits:
                    result, mask = self.operation(left, right, bool(before & self.mask))
                    after = before & ~self.destination | self.destination * result
                    yield before, after & ~self.mask | self.mask * mask

    def transfer_clauses(self, clauses: _Clauses) -> _Clauses:
        outcomes, unions = set(self.iterate_outcomes()), _list_unions(self.registers)
        operands = unions[-1]
        related = [clause for clause in clauses if clause & operands]
        derived = [clause for clause in clauses if not clause & operands]
        for remainder in {0, *(clause & ~operands for clause in related)}:  # Assume that these registers have a 0.
            constraints = [clause for clause in related if not clause & ~operands & ~remainder]
            results = [after for before, after in outcomes if all(before & clause for clause in constraints)]
            derived += [union | remainder for union in unions[1:] if all(union & after for after in results)]
        return _minimize_clauses(derived)


def _list_unions(registers: Iterable[int]) -> list[int]:
    """Return the mask of each subset, from the empty one to the whole set."""
    unions = [0]
    for register in registers:
        unions += [union | register for union in unions]
    return unions


def _split_registers(mask: int) -> list[int]:
    registers = []
    while mask:
        registers.append((mask & -mask) * 0b11)
        mask &= ~registers[-1]
    return registers


def _minimize_clauses(clauses: Iterable[int]) -> _Clauses:
    """Remove the clauses that others imply, and then the longest ones."""
    kept: list[int] = []
    for clause in sorted(set(clauses), key=lambda clause: (clause.bit_count(), -clause)):
        if len(kept) < _MAX_CLAUSE_COUNT and all(other & clause != other for other in kept):
            kept.append(clause)
    return frozenset(kept)


def _join_clauses(current: _Clauses | None, incoming: _Clauses | None) -> _Clauses | None:
    if current is None or incoming is None or current == incoming:
        return incoming if current is None else current
    unions = [left | right for left in current - incoming for right in incoming - current]
    return _minimize_clauses([*current & incoming, *unions])


class _MaskAnalysis:
    def __init__(self, cfg: ControlFlowGraph) -> None:
        self._cfg, self._rules, unit_map = cfg, cfg.model.execution.lane_rules, cfg.model.unit_map
        self._mask_units = unit_map.get_implicit_units([self._rules.mask] if self._rules.mask else [])
        self._full_clauses = frozenset(_split_registers(self._mask_units.mask))
        vector_files = unit_map.get_file_units(self._rules.files).file_mask
        self._operations: dict[InstructionInfo, MaskOperation | None] = {
            info: self._rules.get_mask_operation(info.form_info.form)
            for info in cfg.infos
            if info.files_written & ~vector_files
        }
        """For the instructions that write a scalar register."""
        self._effects: dict[bytes, tuple[list[_Step], bool]] = {}
        self._results: dict[tuple[bytes, _Clauses], _Clauses] = {}
        self.flags = bytearray(len(cfg.instructions))

    def is_mask_written(self) -> bool:
        return any(info.files_written & self._mask_units.file_mask for info in self._operations)

    def get_initial_state(self, block: BasicBlock) -> _Clauses | None:
        """None stands for code that no entry reaches, which includes the summary copies."""
        if block.is_entry:
            return self._full_clauses
        return frozenset() if block.has_unknown_predecessor and block.owner is None else None

    def transfer_block(self, block: BasicBlock, clauses: _Clauses | None) -> _Clauses | None:
        is_reached, state, start = clauses is not None, clauses or frozenset(), block.start
        instructions, operations, enabling_indices = self._cfg.instructions, self._operations, []
        tracked = _combine_clauses(state)
        for index in range(block.start, block.end):
            instruction = instructions[index]
            if instruction.info not in operations and block.summarized is None:
                continue
            writes = instruction.writes
            writes_mask = writes & self._mask_units.mask
            if operations.get(instruction.info) is not None:
                state_after, enables_lanes = self._apply_operation(instruction, state)
            elif writes_mask or writes & tracked:
                state_after = frozenset([clause for clause in state if not clause & writes])
                enables_lanes = block.summarized is not None or not self._rules.only_disables.holds(instruction)
            else:
                continue
            if writes_mask:
                self._fill_flags(start, index + 1, state)
                start = index + 1
                enabling_indices += [index] * enables_lanes
            if state_after != state:
                state, tracked = state_after, _combine_clauses(state_after)
        self._fill_flags(start, block.end, state)
        for index in enabling_indices:
            self.flags[index] |= ENABLES_LANES
        return state if is_reached else None

    def _fill_flags(self, start: int, end: int, clauses: _Clauses) -> None:
        self.flags[start:end] = bytes([0 if clauses >= self._full_clauses else PARTIAL]) * (end - start)

    def _apply_operation(self, instruction: MachineInstruction, clauses: _Clauses) -> tuple[_Clauses, bool]:
        """Return the new clauses, and whether the instruction can enable a lane."""
        code = self._cfg.image.content[instruction.offset : instruction.offset + instruction.size]
        if code not in self._effects:
            steps, mask = self._build_steps(instruction), self._mask_units.mask
            mask_steps = [step for step in steps if (step.destination | step.mask) & mask]
            self._effects[code] = (
                steps,
                any(after & ~before & mask for step in mask_steps for before, after in step.iterate_outcomes()),
            )
        steps, enables_lanes = self._effects[code]
        if (code, clauses) not in self._results:
            result, tracked, writes = clauses, _combine_clauses(clauses), instruction.writes
            is_constant_mask = any(source is True for step in steps for source in step.sources)
            if is_constant_mask or instruction.reads & tracked or (instruction.reads | writes) & self._mask_units.mask:
                for step in steps:
                    result = step.transfer_clauses(result)
                    writes &= ~(step.destination | step.mask)
            self._results[code, clauses] = frozenset([clause for clause in result if not clause & writes])
        return self._results[code, clauses], enables_lanes

    def _build_steps(self, instruction: MachineInstruction) -> list[_Step]:
        operation, shape = self._operations[instruction.info], instruction.form.shape
        assert operation is not None
        destinations: list[int] = []
        sources: list[list[_Source]] = []
        for operand, argument in zip(shape.operands, instruction.decode_instruction().arguments(), strict=False):
            registers = _split_registers(instruction.registers(operand.name))
            if operand.access is Access.WRITE:
                destinations = registers
            else:
                constant = {0: False, -1: True}.get(argument) if type(argument) is int else None
                sources.append([*registers] or [constant] * len(destinations))
        masks = sorted(self._full_clauses) if self._rules.mask in shape.writes else []
        left, right = (*sources, [], [])[:2]
        return [
            _Step(operation, destination, (left_source, right_source), mask or 0)
            for destination, left_source, right_source, mask in zip_longest(destinations, left, right, masks)
            if destination
        ] or [_Step(operation, 0, (None, None), mask) for mask in masks]


def _combine_clauses(clauses: _Clauses) -> int:
    registers = 0
    for clause in clauses:
        registers |= clause
    return registers


def compute_lane_flags(cfg: ControlFlowGraph) -> bytearray:
    """Return PARTIAL and ENABLES_LANES for each of `cfg.instructions`."""
    analysis = _MaskAnalysis(cfg)
    if analysis.is_mask_written():
        solve_dataflow(cfg, FORWARD, analysis.get_initial_state, analysis.transfer_block, _join_clauses)
    return analysis.flags
