"""Turns the uses of the program counter into label expressions.

Nearly all of them are short sequences that the plugin matches. A function with any other use, or with possible
arithmetic on the result, needs the slower dataflow analysis in `address_tracker`.
"""

from typing import Any, Final, final

from amdgpu_core.disasm.effects import Effect, TrackedRegister
from amdgpu_core.disasm.image import Image
from amdgpu_core.disasm.label_pointers import LabelPointers
from amdgpu_core.disasm.pc_sequences import DistanceLiteral, PcRelativeSequence
from amdgpu_core.disasm.section_map import Region, SectionMap
from amdgpu_core.isa.addressing import AddressOperation
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.support.native import i64
lazy from amdgpu_core.disasm.address_tracker import AddressTracker
lazy from amdgpu_core.disasm.distances import DistanceWriter

_MAX_LOOKAHEAD: Final = 128
"""How many bytes after a function's address is computed to search for arithmetic on it."""
_ARITHMETIC = (AddressOperation.ADD, AddressOperation.SUBTRACT)


@final
class PcReferenceFinder:
    _image: Image
    _tracked_regions: list[tuple[Region, list[int]]]
    """The regions that need the dataflow analysis, with the offsets of their reads of the program counter."""
    _numeric_branches: list[tuple[int, int]]
    """The address and target of each branch whose text cannot have a label."""
    _final_data_addresses: set[int]
    """The addresses in data for which `_is_final_address` holds."""
    _label_pointers: LabelPointers | None
    """The current region's addresses of its own labels."""
    _has_other_pointers: bool

    def __init__(self, image: Image) -> None:
        self._image, self._tracked_regions, self._numeric_branches = image, [], []
        self._final_data_addresses = set()
        self._label_pointers, self._has_other_pointers = None, False

    def match_sequences(self, region: Region, offsets: list[int]) -> None:
        """`offsets` are those of the region's calls, indirect jumps and reads of the program counter."""
        assert region.printer is not None
        section_map: SectionMap = region.section_map
        reader_offsets: list[int] = []
        needs_tracking: bool = False
        has_unmatched_jump: bool = False
        self._label_pointers, self._has_other_pointers = None, False
        call_results: list[Any] = []
        sequence_end: i64 = -1
        offset: i64
        for offset in offsets:
            effect: Effect | None = region.printer.effects.get_effect(section_map.code, offset)
            if effect is None:
                continue
            if effect.reads_pc:
                reader_offsets.append(offset)
                sequence: PcRelativeSequence = region.printer.pc_matcher.match_sequence(
                    section_map.code.data, offset, region.end
                )
                sequence_end = offset + len(sequence.code)
                needs_tracking = not self._add_sequence(region, offset, effect, sequence) or needs_tracking
            elif effect.branch_distance is not None:
                self._add_branch(section_map, offset, effect)
                if effect.operation is AddressOperation.CALL:  # A direct call also reads the program counter.
                    reader_offsets.append(offset)
                    needs_tracking = True
            elif effect.is_jump and effect.falls_through:
                call_results += effect.results[:1]
            elif effect.is_jump and offset != sequence_end:
                has_unmatched_jump = True
        needs_tracking = needs_tracking or (has_unmatched_jump and self._has_other_pointers)
        pointers: LabelPointers | None = self._label_pointers
        if (
            not needs_tracking
            and pointers is not None
            and (has_unmatched_jump or call_results or pointers.stored_targets)
        ):
            for register in set(call_results):
                pointers.add_return_address(register)
            # A stored address can also be an argument for another function.
            may_escape: bool = self._has_other_pointers and len(pointers.stored_targets) > 0
            needs_tracking = may_escape or not pointers.are_only_jumped_to()
        if needs_tracking:
            self._tracked_regions.append((region, reader_offsets))

    def _add_branch(self, section_map: SectionMap, offset: i64, effect: Effect) -> None:
        if section_map.get_annotation(offset).branch_target is None and offset not in section_map.relocations:
            address = section_map.address + offset
            self._numeric_branches.append((address, address + effect.size + effect.branch_distance))

    def _add_sequence(self, region: Region, offset: i64, reader: Effect, sequence: PcRelativeSequence) -> bool:
        """Write the literals of the sequence at `offset` as label expressions. Return whether that covers its uses."""
        if not sequence.literals:
            return False
        section_map: SectionMap = region.section_map
        literal: DistanceLiteral = sequence.literals[0]
        pc_offset: i64 = offset + sequence.pc_offset
        if offset + literal.offset in section_map.relocations:
            base: str = section_map.get_pc_label(offset)
            distance = self._image.read_distance(section_map, offset + literal.offset, literal.size)
            target = None if distance is None else section_map.address + pc_offset + distance - literal.addend
            for literal in sequence.literals:
                if offset + literal.offset in section_map.relocations:
                    self._image.add_rebased_relocation(
                        section_map, offset + literal.offset, pc_offset, literal.addend, base
                    )
        else:
            target = section_map.address + sequence.compute_target(section_map.code.data, offset)
            if self._image.find_section(target) is None:
                return False
            base = section_map.get_pc_label(offset)
            for literal in sequence.literals:
                self._image.add_distance(
                    section_map, offset + literal.offset, literal.kind, target, literal.addend, base
                )
        if target is None or reader.operation is None or reader.ends_block:
            return True
        end: i64 = offset + len(sequence.code)
        if region.code_start < target - section_map.address < region.end and reader.results:
            if self._label_pointers is None:
                self._label_pointers = LabelPointers(region)
            self._label_pointers.add_pointer(reader.results[0], end, target - section_map.address)
            return True
        self._has_other_pointers = True
        return self._is_final_address(region, end, reader, target)

    def _is_final_address(self, region: Region, offset: i64, reader: Effect, target: int) -> bool:
        """Whether `target`, which is in the result of `reader` from `offset` on, is no base for further distances."""
        if target in self._final_data_addresses:
            return True
        target_region: Region | None = self._image.find_region(target)
        if target_region is None:
            return True
        if target_region.is_data():
            # The first entry of a table of relative offsets points into another section.
            target_map: SectionMap = target_region.section_map
            entry = self._image.read_distance(target_map, target - target_map.address, 4)
            entry_map: SectionMap | None = self._image.find_section(target + entry) if entry else None
            if entry_map is not None and (entry_map is not target_map or entry_map.code.data):
                return False
            self._final_data_addresses.add(target)
            return True
        user: Effect | None = _find_first_read(region, offset, reader.results[0])
        if user is not None and (user.is_jump or user.operation in _ARITHMETIC):
            return user.is_jump
        return self._image.is_function_start(target)

    def resolve_remaining_uses(self, is_whole_file: bool, scan_pending_regions: Any) -> None:
        if not (self._tracked_regions or self._numeric_branches):
            return
        uses = AddressTracker(self._image, scan_pending_regions).track_addresses(self._tracked_regions)
        DistanceWriter(self._image, is_whole_file).write_uses(uses, self._numeric_branches)
        self._tracked_regions, self._numeric_branches = [], []


def _find_first_read(region: Region, offset: i64, register: TrackedRegister) -> Effect | None:
    """Return the effect of the first instruction that reads `register`, in the block and within `_MAX_LOOKAHEAD`."""
    assert region.printer is not None
    code: ScannedCode = region.section_map.code
    end: i64 = min(offset + _MAX_LOOKAHEAD, region.end)
    while offset < end and code.get_instruction_size(offset):
        effect: Effect | None = region.printer.effects.get_effect(code, offset)
        if effect is not None and register in effect.reads:
            return effect
        if effect is not None and effect.ends_block:
            break
        offset += code.get_instruction_size(offset)
    return None
