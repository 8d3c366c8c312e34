"""Proves that the addresses of labels inside a function are only jumped to.

GEMM generators keep such addresses in registers to call their activation code. The full dataflow analysis would take
twenty times as long as the rest of such a kernel's disassembly; this is a reachability search for each register.
"""

from typing import Any, final

from amdgpu_core.disasm.effects import Effect
from amdgpu_core.disasm.section_map import Region, SectionMap
from amdgpu_core.isa.addressing import AddressOperation
from amdgpu_core.support.native import i64


@final
class LabelPointers:
    """All offsets are in the section of `region`."""

    _region: Region
    _definitions: dict[Any, list[int]]
    """For each register, the offsets from which it holds the low half of a label's address."""
    _direct_targets: dict[int, int]
    """The target of each jump that directly follows the computation of its address."""
    stored_targets: list[int]
    """The labels whose address is kept for a later jump or call."""
    _blocks: dict[int, tuple[list[Any], int]]

    def __init__(self, region: Region) -> None:
        self._region = region
        self._definitions, self._direct_targets, self.stored_targets, self._blocks = {}, {}, [], {}

    def add_pointer(self, register: Any, offset: i64, target: i64) -> None:
        """Record that `register` holds the address of `target` at `offset`."""
        assert self._region.printer is not None
        self._definitions.setdefault(register, []).append(offset)
        effect: Effect | None = self._region.printer.effects.get_effect(self._region.section_map.code, offset)
        if effect is not None and effect.is_jump and not effect.falls_through and register in effect.reads:
            self._direct_targets[offset] = target
        else:
            self.stored_targets.append(target)

    def add_return_address(self, register: Any) -> None:
        """Record a call's result, after all the pointers."""
        self._definitions.setdefault(register, []).extend(self.stored_targets)

    def are_only_jumped_to(self) -> bool:
        for register, offsets in self._definitions.items():  # noqa: SIM110  (a generator is not compiled)
            if not self._is_only_jumped_to(register, list(offsets)):
                return False
        return True

    def _is_only_jumped_to(self, register: Any, pending_offsets: list[int]) -> bool:
        section_map: SectionMap = self._region.section_map
        visited_offsets: set[int] = set()
        has_added_stored_targets: bool = False
        effect: Effect
        while pending_offsets:
            start: i64 = pending_offsets.pop()
            if start in visited_offsets or start == self._region.end:
                continue
            if not self._region.code_start <= start < self._region.end:
                return False
            visited_offsets.add(start)
            effects, end = self._get_block(start)
            falls_through: bool = True
            for offset, effect in effects:
                if register in effect.reads and not (effect.is_jump or effect.operation is AddressOperation.RETURN):
                    return False
                falls_through = effect.falls_through and register not in effect.writes
                if register in effect.writes:
                    break
                if effect.branch_distance is not None:
                    if offset in section_map.relocations:
                        return False
                    pending_offsets.append(offset + effect.size + effect.branch_distance)
                elif offset in self._direct_targets:
                    pending_offsets.append(self._direct_targets[offset])
                elif effect.ends_block and effect.reads and not has_added_stored_targets:
                    pending_offsets += self.stored_targets
                    has_added_stored_targets = True
            if falls_through:
                pending_offsets.append(end)
        return True

    def _get_block(self, start: i64) -> tuple[list[Any], int]:
        block: tuple[list[Any], int] | None = self._blocks.get(start)
        if block is None:
            assert self._region.printer is not None
            section_map: SectionMap = self._region.section_map
            effects: list[Any] = []
            end: i64 = self._region.printer.effects.scan_block(
                section_map.code, start, self._region.end, section_map.annotations, effects
            )
            block = self._blocks[start] = effects, end
        return block
