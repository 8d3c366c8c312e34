"""Merges input sections into output sections, and groups output sections into segments."""

from collections.abc import Iterable
from typing import final

from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_ALIGNMENT
from amdgpu_core.linker.segments import ACCESS_FLAGS, SegmentLayout, get_section_rank
from amdgpu_core.linker.symbols import get_output_section_name
from amdgpu_core.objects.elf.model import (
    SHF_ALLOC,
    SHF_GROUP,
    SHF_LINK_ORDER,
    SHF_MERGE,
    SHF_STRINGS,
    SHT_NOBITS,
    SHT_NOTE,
    Section,
)
from amdgpu_core.objects.elf.structures import OutputSection, align_up
from amdgpu_core.support.native import i64

_KERNEL_ALIGNMENTS = {".text": ENTRY_ALIGNMENT, ".rodata": DESCRIPTOR_SIZE}
"""Hand-written sources often omit the alignment of a kernel or descriptor that starts its section."""


@final
class OutputLayout:
    """The output sections in file order, with addresses, and the program headers that describe them."""

    sections: list[OutputSection]
    program_headers: list[bytes]
    output_locations: dict[Section, tuple[OutputSection, int]]
    """The output section of each input section, and the offset within it."""
    section_addresses: dict[Section, tuple[int, int]]
    """The output section index and the address of each input section."""

    def __init__(self, sections: Iterable[Section], replacement_contents: dict[Section, bytes]) -> None:
        """Lay out `sections`. `replacement_contents` overrides the data of the sections that it contains."""
        self.output_locations, self.section_addresses = {}, {}
        preferred_addresses: dict[OutputSection, int] = {}
        output: OutputSection
        allocated_outputs: list[OutputSection] = []
        nonalloc_outputs: list[OutputSection] = []
        for output in sorted(
            self._merge_sections(sections, replacement_contents, preferred_addresses), key=get_section_rank
        ):
            (allocated_outputs if output.flags & SHF_ALLOC else nonalloc_outputs).append(output)
        nonalloc_size = sum([output.size for output in nonalloc_outputs])
        segment_layout: SegmentLayout = SegmentLayout(allocated_outputs, preferred_addresses, nonalloc_size)
        self.sections = segment_layout.sections + nonalloc_outputs
        self.program_headers = segment_layout.pack_program_headers()
        index: i64
        for index, output in enumerate(self.sections, 1):
            output.index, output.data = index, bytearray(0 if output.kind == SHT_NOBITS else output.size)
        section: Section
        for section, (output, offset) in self.output_locations.items():
            self.section_addresses[section] = output.index, output.address + offset
            self.write_section(section, replacement_contents.get(section, section.data))

    def _merge_sections(
        self,
        sections: Iterable[Section],
        replacement_contents: dict[Section, bytes],
        preferred_addresses: dict[OutputSection, int],
    ) -> list[OutputSection]:
        """Return the output sections, and fill in `output_locations` and `preferred_addresses`."""
        outputs: dict[tuple[str, int, int] | Section, OutputSection] = {}
        section: Section
        for section in sections:
            name = section.name if section.address else get_output_section_name(section.name)
            # Notes always merge, because ROCm's loader reads one note section.
            is_separate = section.address and section.kind != SHT_NOTE
            key = section if is_separate else (name, section.kind, section.flags & ACCESS_FLAGS)
            output: OutputSection | None = outputs.get(key)
            if output is None:
                flags = section.flags & ~(SHF_GROUP | SHF_LINK_ORDER)
                output = outputs[key] = OutputSection(name, section.kind, flags, b"", 1, section.entry_size)
            elif output.entry_size != section.entry_size or (output.flags ^ section.flags) & SHF_STRINGS:
                output.flags &= ~(SHF_MERGE | SHF_STRINGS)
                output.entry_size = 0
            alignment = max(section.alignment, _KERNEL_ALIGNMENTS.get(output.name, 1))
            output.alignment = max(output.alignment, alignment)
            offset = align_up(output.size, alignment)
            output.size = offset + (
                len(replacement_contents[section]) if section in replacement_contents else section.size
            )
            self.output_locations[section] = output, offset
            if section.address and section.flags & SHF_ALLOC and not offset:
                preferred_addresses[output] = align_up(section.address, section.alignment)
        return list(outputs.values())

    def get_output_view(self, section: Section) -> memoryview:
        """Return a writable view of the output section, starting at the input section `section`."""
        output, offset = self.output_locations[section]
        return memoryview(output.data)[offset:]

    def write_section(self, section: Section, data: bytes | bytearray) -> None:
        output: OutputSection
        output, offset = self.output_locations[section]
        if data:
            output.data[offset : offset + len(data)] = data  # type: ignore[index]
