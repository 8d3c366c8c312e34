"""Tracks each Indirection's mode along all paths, and replaces the registers of the operands that it redirects.

Where paths with different modes join, an operand stands for the registers of all of them.
"""

from operator import or_
from typing import Any, final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.dataflow import FORWARD, solve_dataflow
from amdgpu_core.analysis.machine_instruction import InstructionInfo, MachineInstruction, OperandSelector
from amdgpu_core.analysis.register_units import ALL_REGISTERS, RegisterUnits
from amdgpu_core.isa.hazards import UNKNOWN_MODE
from amdgpu_core.support.native import i64

_DISABLED = frozenset({0})


@final
class _ModeAnalysis:
    cfg: ControlFlowGraph
    mode_index: i64
    indirection: Any
    offsets: dict[tuple[Any, frozenset[int]], list[frozenset[int | None]]]
    """By FormInfo and possible modes: the possible register offsets of each operand."""
    shifted_units: dict[tuple[RegisterUnits, frozenset[int | None]], RegisterUnits]
    is_rewriting: bool

    def __init__(self, cfg: ControlFlowGraph, mode_index: i64) -> None:
        self.cfg, self.mode_index, self.indirection = cfg, mode_index, cfg.model.indirections[mode_index]
        self.offsets, self.shifted_units, self.is_rewriting = {}, {}, False

    def get_initial_state(self, block: BasicBlock) -> frozenset[int]:
        return _DISABLED if block.is_entry or block.has_unknown_predecessor else frozenset()

    def transfer_block(self, block: BasicBlock, modes: frozenset[int]) -> frozenset[int]:
        if block.summarized is not None:
            return frozenset() if block.summarized.overwritten_modes >> self.mode_index & 1 else modes
        if self.indirection.is_permanent:
            modes = frozenset([UNKNOWN_MODE])
        is_enabled: bool = not modes <= _DISABLED
        index: i64
        for index in range(block.start, block.end):
            instruction: MachineInstruction = self.cfg.instructions[index]
            change = instruction.info.mode_changes[self.mode_index]
            if change is not None:
                modes = frozenset([self.indirection.get_mode(instruction)]) if change else _DISABLED
                is_enabled = modes != _DISABLED
            elif is_enabled:
                selector: OperandSelector | None = instruction.info.indirect_operands[self.mode_index]
                if selector is not None:
                    if self.is_rewriting:
                        self._redirect_operands(instruction, selector, modes)
                elif not self.indirection.is_permanent and self.indirection.modifies.holds(instruction):
                    modes = modes & _DISABLED | {UNKNOWN_MODE}
        return modes

    def _redirect_operands(self, instruction: MachineInstruction, selector: OperandSelector, modes: Any) -> None:
        form_info, context = instruction.info.form_info, instruction.context
        offsets: list[Any] | None = self.offsets.get((form_info, modes))
        if offsets is None:
            offsets = self.offsets[form_info, modes] = []
            for operand in instruction.form.shape.operands:
                get_offset = self.indirection.get_offset
                offsets.append(frozenset([mode and get_offset(mode, instruction.form, operand.name) for mode in modes]))
        index: i64
        for index in range(form_info.positional_count):
            units: RegisterUnits = context.operand_units[instruction.operand_start + index]
            if not units.file_mask & selector.files.file_mask or offsets[index] == _DISABLED:
                continue
            if None in offsets[index]:
                context.add_indirect_access(instruction.offset, units, form_info.written_operands >> index & 1 != 0)
            shifted: RegisterUnits | None = self.shifted_units.get((units, offsets[index]))
            if shifted is None:
                shifted = self.shifted_units[units, offsets[index]] = self._shift_units(units, offsets[index])
            context.operand_units[instruction.operand_start + index] = shifted
            instruction.summary |= shifted.summary

    def _shift_units(self, units: RegisterUnits, offsets: Any) -> RegisterUnits:
        shifted: RegisterUnits = RegisterUnits(0, 0, units.file_mask)
        limit = self.cfg.model.unit_map.extend_to_file_end(units.mask)
        for offset in offsets:
            if offset is not None:
                shifted.mask |= units.mask << 2 * offset & limit
                shifted.summary |= ALL_REGISTERS if offset % 64 else units.summary
        return shifted


def apply_register_modes(cfg: ControlFlowGraph) -> None:
    mode_index: i64
    info: InstructionInfo
    block: BasicBlock
    for mode_index in range(len(cfg.model.indirections)):
        is_permanent: bool = cfg.model.indirections[mode_index].is_permanent
        is_used: bool = False
        for info in cfg.infos:
            is_used = is_used or bool((info.indirect_operands if is_permanent else info.mode_changes)[mode_index])
        if is_used:
            analysis: _ModeAnalysis = _ModeAnalysis(cfg, mode_index)
            states = solve_dataflow(cfg, FORWARD, analysis.get_initial_state, analysis.transfer_block, or_)
            analysis.is_rewriting = True
            for block in cfg.main_blocks.values():
                analysis.transfer_block(block, states[block.index])
