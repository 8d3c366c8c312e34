"""Writes the distances that address tracking found as label expressions, and asserts the layout for the rest."""

from collections import defaultdict

from amdgpu_core.disasm.address_tracker import AddressUses, Distance
from amdgpu_core.disasm.address_values import Address, Anchor
from amdgpu_core.disasm.formatting import BACKWARD_DIFFERENCE, LABEL_DIFFERENCE, quote_string
from amdgpu_core.disasm.image import Image
from amdgpu_core.disasm.section_map import Region, SectionMap
from amdgpu_core.objects.elf import model


class DistanceWriter:
    """`is_whole_file` is False under `--kernel`."""

    def __init__(self, image: Image, is_whole_file: bool) -> None:
        self._image, self._is_whole_file = image, is_whole_file
        self._fixed_distances: dict[tuple[int, Anchor, int], set[int]] = defaultdict(set)
        """The targets to assert for each instruction, anchor kind and anchor."""
        self._unresolved_readers: set[int] = set()
        self._asserted_regions: set[Region] = set()
        self._has_image_assertion = False

    def write_uses(self, uses: AddressUses, numeric_branches: list[tuple[int, int]]) -> None:
        for branch, target in numeric_branches:
            if self._image.find_section(target) is not None:
                self._add_fixed_distance(Address(branch, Anchor.LABEL, branch), target)
        for site, distances in sorted(uses.distances.items()):
            distance = next(iter(distances))
            # Paths from different reads of the program counter can agree on a distance from one label.
            is_unique = len({(other.base.anchor_kind, other.base.anchor, *other[1:]) for other in distances}) == 1
            if is_unique and site not in uses.shared_sites and self._write_distance(site, distance):
                for high_site in uses.high_sites.get(site, ()):
                    self._write_high_half(high_site, distance)
                continue
            for distance in distances:
                if distance.target is not None:
                    self._add_fixed_distance(distance.base, distance.target)
        for address in uses.fixed_offsets:
            self._add_fixed_distance(address, address.anchor + address.offset)
        self._unresolved_readers |= uses.unresolved_readers
        self._write_assertions()

    def _add_fixed_distance(self, base: Address, target: int) -> None:
        target_map = self._image.find_section(target)
        if target_map is None or not (self._image.is_linked or target_map is self._image.find_section(base.anchor)):
            self._unresolved_readers.add(base.reader)
        else:
            self._fixed_distances[base.reader, base.anchor_kind, base.anchor].add(target)

    def _locate_address(self, address: int) -> tuple[SectionMap, int]:
        section_map = self._image.find_section(address)
        assert section_map is not None
        return section_map, address - section_map.address

    def _get_label(self, address: int) -> str:
        return self._image.get_label(*self._locate_address(address))

    def _get_anchor_label(self, reader: int, anchor_kind: Anchor, anchor: int) -> str:
        if anchor_kind is not Anchor.PC:
            return self._get_label(anchor)
        section_map, offset = self._locate_address(reader)
        return section_map.get_pc_label(offset)

    def _get_base_label(self, base: Address) -> str:
        return self._get_anchor_label(base.reader, base.anchor_kind, base.anchor)

    # Label expressions

    def _write_distance(self, site: int, distance: Distance, kind: int | None = None) -> bool:
        """Return False if no expression gives the bytes at `site`."""
        image, base, target = self._image, distance.base, distance.target
        section_map, offset = self._locate_address(site)
        base_map = image.find_section(base.reader if base.anchor_kind is Anchor.PC else base.anchor)
        is_relocation = base_map is section_map and distance.sign > 0
        if offset in section_map.relocations or target is None:
            if is_relocation:
                origin = base.anchor - section_map.address
                image.add_rebased_relocation(section_map, offset, origin, distance.addend, self._get_base_label(base))
            return is_relocation
        instruction_offset = (
            -1 if section_map.find_region(offset).is_data() else section_map.code.find_instruction_start(offset)
        )
        is_difference = base_map is image.find_section(target)
        if distance.sign < 0:
            if not (is_difference and base_map is section_map and distance.size == 4):
                return False
            base_definition = base.reader if base.anchor_kind is Anchor.PC else base.anchor
            is_backward = max(base_definition, target) <= section_map.address + instruction_offset
            kind = BACKWARD_DIFFERENCE if is_backward else LABEL_DIFFERENCE
            section_map.add_reference(
                offset, self._get_base_label(base), kind, distance.addend, self._get_label(target)
            )
            return True
        is_operand = instruction_offset >= 0
        if not (is_relocation or (is_difference and not is_operand)):
            return False
        if kind is None:
            kind = model.R_REL64 if distance.size == 8 else model.R_REL32_LO if is_operand else LABEL_DIFFERENCE
        return image.add_distance(section_map, offset, kind, target, distance.addend, self._get_base_label(base))

    def _write_high_half(self, site: int, distance: Distance) -> None:
        section_map, offset = self._locate_address(site)
        if offset in section_map.relocations:
            self._write_distance(site, distance)
        elif (
            distance.target is not None
            and distance.sign > 0
            and section_map is self._image.find_section(distance.base.anchor)
        ):
            high_half = distance.target - distance.base.anchor + distance.addend >> 32
            if self._image.read_distance(section_map, offset, 4) == high_half:
                self._write_distance(site, distance, model.R_REL32_HI)

    # Assertions

    def _write_assertions(self) -> None:
        for (reader, anchor_kind, anchor), targets in sorted(
            self._fixed_distances.items(), key=lambda item: item[0][::2]
        ):
            self._add_assertion(reader, self._get_anchor_label(reader, anchor_kind, anchor), anchor, targets)
        for reader in sorted(self._unresolved_readers):
            self._assert_unknown_distance(reader)

    def _assert_unknown_distance(self, reader: int) -> None:
        """The target can be any block of the reader's function, or any other function or data object."""
        section_map, offset = self._locate_address(reader)
        region = section_map.find_region(offset)
        if region not in self._asserted_regions:
            self._asserted_regions.add(region)
            self._add_assertion(reader, self._get_label(reader), reader, self._find_block_boundaries(region))
        if not self._is_whole_file:
            message = (
                f"{self._describe_instruction(reader)} is used with an unknown offset, and may need code or data that"
                " --kernel left out; disassemble the whole file, or delete this line"
            )
            section_map.get_annotation(offset).assertions += f"\t.error {quote_string(message)}\n"
        elif not self._has_image_assertion:
            self._has_image_assertion = True
            starts = set()
            for other in self._image.loaded_maps:
                # Only the linker knows the distance between the sections of a relocatable object.
                if other is section_map or (self._image.is_linked and other.size):
                    starts |= {other.address + item.start for item in other.regions if item.owner or not item.start}
            self._add_assertion(reader, self._get_label(reader), reader, starts - {section_map.address + region.start})

    def _find_block_boundaries(self, region: Region) -> set[int]:
        section_map, offset = region.section_map, region.code_start
        assert region.printer is not None
        boundaries = {offset}
        while offset < region.end:
            end = region.printer.effects.scan_block(section_map.code, offset, region.end, section_map.annotations, [])
            offset = end if end > offset else region.end
            # End padding repeats one terminator hundreds of times.
            if section_map.code.data[offset - 4 : offset] != section_map.code.data[offset : offset + 4]:
                boundaries.add(offset)
        # A label at the region's end would be written after the alignment of the next region.
        last_instruction = section_map.code.find_instruction_start(region.end - 1)
        return {
            section_map.address + item for item in boundaries - {region.end} | {max(last_instruction, region.start)}
        }

    def _add_assertion(self, reader: int, origin_label: str, origin: int, targets: set[int]) -> None:
        if operands := [f"{self._get_label(target)}, {target - origin}" for target in sorted(targets - {origin})]:
            section_map, offset = self._locate_address(reader)
            line = ", ".join([quote_string(self._describe_instruction(reader)), origin_label, *operands])
            section_map.get_annotation(offset).assertions += f"\t.assert_layout {line}\n"

    def _describe_instruction(self, address: int) -> str:
        section_map, offset = self._locate_address(address)
        printer = section_map.find_region(offset).printer
        decoded = printer and printer.effects.decode_instruction(section_map.code, offset)
        return f"{decoded.format_text() if decoded else 'the instruction'} at {section_map.section.name}+{offset:#x}"
