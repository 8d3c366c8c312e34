"""The address space of the file that is being disassembled, and the names of addresses in it."""

from bisect import bisect_right
from typing import Any, final

from amdgpu_core.diagnostics import Rejected
from amdgpu_core.disasm.formatting import SymbolNamer
from amdgpu_core.disasm.section_map import Region, SectionMap
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import ElfSymbol, Relocation, Section
from amdgpu_core.support.native import i64, python_function

_GOT_RELOCATIONS = {
    model.R_REL32_LO: model.R_GOTPCREL32_LO,
    model.R_REL32_HI: model.R_GOTPCREL32_HI,
    model.R_REL64: model.R_GOTPCREL,
}
_PC_RELATIVE = (model.R_REL32, model.R_REL64, model.R_REL32_LO, model.R_REL32_HI)
_REBASED = (model.R_REL64, model.R_REL32_LO, model.R_REL32_HI, *_GOT_RELOCATIONS.values())
"""The relocation types whose operand syntax can subtract a label."""


@final
class Image:
    """Naming an address queues its region in `pending_regions`, so that the disassembly includes it."""

    is_linked: bool
    names: SymbolNamer
    section_maps: dict[Section, SectionMap]
    loaded_maps: list[SectionMap]
    """In address order."""
    pending_regions: list[Region]
    sectionless_symbols: dict[ElfSymbol, None]
    """The undefined, absolute and common symbols to write."""
    _addresses: list[int]
    _target_labels: dict[int, str]
    """By address: the label of each target of `add_distance` that is no GOT slot."""

    @python_function
    def __init__(self, section_maps: dict[Section, SectionMap], names: SymbolNamer, is_linked: bool) -> None:
        self.section_maps, self.names, self.is_linked = section_maps, names, is_linked
        loaded_maps = [item for item in section_maps.values() if item.section.flags & model.SHF_ALLOC]
        self.loaded_maps = sorted(loaded_maps, key=lambda item: (item.address, item.size))
        self._addresses = [section_map.address for section_map in self.loaded_maps]
        self.pending_regions, self.sectionless_symbols, self._target_labels = [], {}, {}

    def find_section(self, address: int) -> SectionMap | None:
        """Return the loaded section that contains `address` or ends there."""
        index: i64 = bisect_right(self._addresses, address) - 1
        if index < 0:
            return None
        section_map: SectionMap = self.loaded_maps[index]
        return section_map if address - section_map.address <= section_map.size else None

    def find_region(self, address: int) -> Region | None:
        section_map: SectionMap | None = self.find_section(address)
        return None if section_map is None else section_map.find_region(address - section_map.address)

    def is_function_start(self, address: int) -> bool:
        region: Region | None = self.find_region(address)
        if region is None or region.owner is None or region.is_data():
            return False
        return address == region.section_map.address + region.start

    def read_distance(self, section_map: SectionMap, offset: int, size: int) -> int | None:
        """Return the signed integer at `offset`, relocated. Return None if it is missing or depends on the link."""
        relocation = section_map.relocations.get(offset)
        if relocation is None:
            content = section_map.section.data[offset : offset + size]
            return int.from_bytes(content, "little", signed=True) if len(content) == size else None
        section: Any = relocation.symbol.section
        target_map: SectionMap | None = self.section_maps.get(section)
        if target_map is None or relocation.kind not in _PC_RELATIVE:
            return None
        return target_map.address + relocation.symbol.value + relocation.addend - section_map.address - offset

    def include_offset(self, section_map: SectionMap, offset: int) -> None:
        region: Region = section_map.find_region(offset)
        if not region.is_included:
            self.pending_regions.append(region)

    def get_label(self, section_map: SectionMap, offset: int) -> str:
        """In a relocatable object the label is local, because another object can replace a global symbol."""
        self.include_offset(section_map, offset)
        return section_map.get_label(offset, self.is_linked)

    def add_distance(
        self, section_map: SectionMap, offset: int, kind: i64, target: int, addend: int, base: str
    ) -> bool:
        """Write the bytes at `offset` as `target - base + addend`. Return False if `target` is in no section."""
        label: str | None = self._target_labels.get(target)
        if label is None:
            target_map: SectionMap | None = self.find_section(target)
            if target_map is None:
                return False
            slot = target_map.relocations.get(target - target_map.address) if self.is_linked else None
            if slot is not None and target_map.section.name == ".got" and kind in _GOT_RELOCATIONS:
                name, slot_addend = self._resolve_relocation(slot, 0)
                if not slot_addend:
                    section_map.add_reference(offset, name, _GOT_RELOCATIONS[kind], addend, base)
                    return True
            label = self.get_label(target_map, target - target_map.address)
            if slot is None:
                self._target_labels[target] = label
        section_map.add_reference(offset, label, kind, addend, base)
        return True

    def add_relocation(self, section_map: SectionMap, relocation: Relocation, bias: int) -> None:
        """Write one of the file's relocations. `bias` is the part of its addend that does not select the target."""
        name, addend = self._resolve_relocation(relocation, bias)
        kind = model.R_ABS64 if relocation.kind == model.R_RELATIVE64 else relocation.kind
        section_map.add_reference(relocation.offset, name, kind, addend, "")

    def add_rebased_relocation(self, section_map: SectionMap, offset: int, origin: int, addend: int, base: str) -> None:
        """Write the relocation at `offset` as `target - base + addend`, where `base` is at the offset `origin`."""
        relocation = section_map.relocations[offset]
        name, total_addend = self._resolve_relocation(relocation, offset - origin + addend)
        if relocation.kind in _REBASED or (relocation.kind == model.R_REL32 and not section_map.code.data):
            section_map.add_reference(offset, name, relocation.kind, total_addend - offset + origin, base)
        else:
            section_map.add_reference(offset, name, relocation.kind, total_addend, "")

    def _resolve_relocation(self, relocation: Relocation, bias: int) -> tuple[str, int]:
        """Return a name and an addend for the target of `relocation`."""
        symbol, section = relocation.symbol, relocation.symbol.section
        section_map: SectionMap | None
        if relocation.kind == model.R_RELATIVE64:
            section_map = self.find_section(relocation.addend)
            if section_map is None:
                message = f"relocation at {relocation.offset:#x} targets {relocation.addend:#x}, which is in no section"
                raise Rejected(message, code="format")
            return self.get_label(section_map, relocation.addend - section_map.address), 0
        if not isinstance(section, Section):
            if not symbol.name:
                return "0", symbol.value + relocation.addend
            self.sectionless_symbols[symbol] = None
            return self.names.get_name(symbol), relocation.addend
        section_map = self.section_maps.get(section)
        if section_map is None:
            message = f"relocation at {relocation.offset:#x} targets section {section.name}, which is not disassembled"
            raise Rejected(message, code="format")
        if symbol.kind == model.STT_SECTION or not symbol.name:
            offset = min(max(symbol.value + relocation.addend - bias, 0), section_map.size)
            return self.get_label(section_map, offset), symbol.value + relocation.addend - offset
        self.include_offset(section_map, symbol.value)
        return self.names.get_name(symbol), relocation.addend
