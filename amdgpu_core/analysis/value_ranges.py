"""Bounds the value of a register on demand, from its reaching definitions. A write is assumed to reach every lane."""

from collections.abc import Callable, Mapping

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.reaching_definitions import ENTRY_DEFINITION, ReachingDefinitions
from amdgpu_core.isa.hazards import Instruction, Interval, OperandBounds

_MAX_DEPTH = 48
"""A value that takes a longer chain of instructions is unknown."""


class RangeTracker:
    """`entry_ranges` has the known values on entry, by the entry's offset and the mask of a register's low half."""

    def __init__(
        self,
        cfg: ControlFlowGraph,
        evaluate: Callable[[Instruction, OperandBounds], Interval | None],
        entry_ranges: Mapping[tuple[int, int], Interval],
    ) -> None:
        self._cfg, self._evaluate, self._entry_ranges = cfg, evaluate, entry_ranges
        self._definitions: dict[int, ReachingDefinitions] = {}
        self._results: dict[int, Interval | None] = {}
        self._depth = 0

    def bind_operands(self, block: BasicBlock, index: int) -> OperandBounds:
        """Return the bounds of the operands of the instruction at `index`, which is in `block`."""
        instruction, unit_map = self._cfg.instructions[index], self._cfg.model.unit_map

        def get_bounds(name: str) -> Interval | None:
            if name not in instruction.info.form_info.operand_indices:
                return self._get_range(block, index, unit_map.get_implicit_units([name]).mask)
            if registers := instruction.registers(name):
                return self._get_range(block, index, registers)
            constant = instruction.argument(name)
            return (constant, constant) if isinstance(constant, int) else None

        return get_bounds

    def _get_range(self, block: BasicBlock, index: int, registers: int) -> Interval | None:
        unit = registers & -registers
        if unit not in self._definitions:
            self._definitions[unit] = ReachingDefinitions(self._cfg, unit)
        bounds: Interval | None = None
        for source, source_index in self._definitions[unit].find_definitions(block, index) or ():
            if source_index == ENTRY_DEFINITION:
                value = self._entry_ranges.get((self._cfg.instructions[source.start].offset, unit))
            else:
                value = self._get_result(source, source_index, unit)
            if value is None:
                return None
            bounds = value if bounds is None else (min(bounds[0], value[0]), max(bounds[1], value[1]))
        return bounds

    def _get_result(self, block: BasicBlock, index: int, unit: int) -> Interval | None:
        instruction = self._cfg.instructions[index]
        operands = instruction.form.shape.operands
        if not (operands and instruction.registers(operands[0].name) & unit):
            return None
        if index not in self._results and self._depth < _MAX_DEPTH:
            self._results[index] = None  # for a value that depends on itself
            self._depth += 1
            self._results[index] = self._evaluate(instruction, self.bind_operands(block, index))
            self._depth -= 1
        return self._results.get(index)
