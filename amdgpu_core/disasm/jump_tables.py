"""Finds the extent and the targets of a table of relative jump offsets."""

from amdgpu_core.disasm.address_values import TableTarget
from amdgpu_core.disasm.image import Image
from amdgpu_core.support.records import Record


class JumpTable(Record):
    targets: dict[int, int]
    """The target of each entry, by the entry's address."""
    is_complete: bool
    """Whether its entries fill the space up to the next label, apart from zero padding."""
    next_entry: int | None = None
    """The address of that label, if the value there could be one more entry."""


def read_jump_table(image: Image, jump: TableTarget) -> JumpTable:
    """The code rarely states a table's length, so read up to the next label while the entries target instructions."""
    address, size = jump.entry.address, jump.entry.size
    base = jump.base.anchor + jump.base.offset
    section_map = image.find_section(address.anchor + address.offset)
    if section_map is None:
        return JumpTable({}, is_complete=False)
    start = address.anchor + address.offset - section_map.address
    region_end = section_map.find_region(start).end

    def find_target(offset: int) -> int | None:
        entry = image.read_distance(section_map, offset, size)
        return base + entry if entry is not None and _is_instruction(image, base + entry) else None

    targets: dict[int, int] = {}
    offset = start
    while offset < region_end and (offset == start or offset not in section_map.annotations):
        if (target := find_target(offset)) is None:
            if image.read_distance(section_map, offset, size) != 0:
                return JumpTable(targets, is_complete=False)
        else:
            targets[section_map.address + offset] = target
        offset += size
        if not address.is_indexed:
            return JumpTable(targets, bool(targets))
    may_continue = offset < region_end and find_target(offset) not in (None, base)
    return JumpTable(targets, bool(targets), section_map.address + offset if may_continue else None)


def _is_instruction(image: Image, address: int) -> bool:
    region = image.find_region(address)
    if region is None or region.printer is None or address % 4:
        return False
    return not region.is_included or bool(
        region.section_map.code.get_instruction_size(address - region.section_map.address)
    )
