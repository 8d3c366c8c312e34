"""Computes the primed registers: those that have had the earlier use that is a hazard's precondition."""

from operator import or_
from typing import final

from amdgpu_core.analysis.cfg import BasicBlock, ControlFlowGraph
from amdgpu_core.analysis.dataflow import FORWARD, solve_dataflow
from amdgpu_core.analysis.machine_instruction import HazardInfo, MachineInstruction
from amdgpu_core.analysis.register_units import ALL_REGISTERS, RegisterUnitMap
from amdgpu_core.isa.hazards import Priming
from amdgpu_core.support.native import Borrowed, has_common_bits, i64


@final
class _PrimingAnalysis:
    instructions: list[MachineInstruction]
    unit_map: RegisterUnitMap
    hazard_index: i64
    survives_writes: bool
    extends_to_pairs: bool
    file_mask: i64
    primed_registers: list[int]

    def __init__(self, cfg: ControlFlowGraph, hazard_index: i64, priming: Priming) -> None:
        self.instructions, self.unit_map, self.hazard_index = cfg.instructions, cfg.model.unit_map, hazard_index
        self.survives_writes, self.extends_to_pairs = priming.lasting, priming.pairs
        self.file_mask = 0
        for use in priming.uses:
            self.file_mask |= self.unit_map.get_file_mask(use)
        self.primed_registers = [0] * len(self.instructions)

    def get_initial_state(self, block: BasicBlock) -> int:
        return ALL_REGISTERS if self.survives_writes and block.has_unknown_predecessor else 0

    def transfer_block(self, block: BasicBlock, primed: int) -> int:
        index: i64
        for index in range(block.start, block.end):
            instruction: Borrowed[MachineInstruction] = self.instructions[index]
            hazard_info: Borrowed[HazardInfo] = instruction.info.hazards[self.hazard_index]
            primed_before = primed
            may_kill: bool = not self.survives_writes and instruction.info.files_written & self.file_mask != 0
            if may_kill and has_common_bits(primed, written := instruction.get_writes()):
                primed &= ~self._extend_mask(written)
            if hazard_info.primer is not None:
                used = instruction.select_registers(hazard_info.primer)
                if used & primed != used:
                    primed |= self._extend_mask(used)
            self.primed_registers[index] = primed if self.survives_writes else primed_before
        return primed

    def _extend_mask(self, mask: int) -> int:
        return self.unit_map.extend_to_pairs(mask) if self.extends_to_pairs else mask


def compute_primed_registers(cfg: ControlFlowGraph, hazard_index: int, priming: Priming) -> list[int]:
    """Return the registers that are primed when each instruction writes. `priming` is that of the given hazard."""
    analysis = _PrimingAnalysis(cfg, hazard_index, priming)
    solve_dataflow(cfg, FORWARD, analysis.get_initial_state, analysis.transfer_block, or_)
    return analysis.primed_registers
