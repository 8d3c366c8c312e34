"""Writes the source for the regions and references that the symbolizer has found."""

from collections.abc import Iterator
from typing import Final, final

from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.disasm import formatting
from amdgpu_core.disasm.formatting import SymbolNamer, format_comment, format_reference, format_symbol_attributes
from amdgpu_core.disasm.kernel_directives import format_end_padding, format_target_directives
from amdgpu_core.disasm.line_templates import append_text, create_text_buffer
from amdgpu_core.disasm.section_map import Annotation, Reference, Region, SectionMap
from amdgpu_core.disasm.symbolic_operands import SymbolicOperandTemplate
from amdgpu_core.disasm.symbolizer import Symbolizer
from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_ALIGNMENT
from amdgpu_core.mc.operand_decoder import load_bounded_word
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import ElfSymbol
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64, python_function
lazy from amdgpu_core.objects.symbol_names import demangle_name

_COMMENT_COLUMN = 64
_CHUNK_SIZE: Final = 1 << 16


@final
class SourceWriter:
    """With `shows_addresses`, each instruction has its address and its dwords in a comment."""

    _symbolizer: Symbolizer
    _names: SymbolNamer
    _shows_addresses: bool
    _text: SectionBuffer
    _bytes_left: i64
    """Until the output limit, which only many references to one long name can reach."""
    _descriptors: set[ElfSymbol]
    _is_llvm24: bool
    """The encodings that the text so far selects."""

    def __init__(self, symbolizer: Symbolizer, shows_addresses: bool) -> None:
        self._symbolizer, self._names, self._shows_addresses = symbolizer, symbolizer.image.names, shows_addresses
        self._text = create_text_buffer()
        input_size = sum([len(section.data) for section in symbolizer.code_object.sections])
        self._bytes_left = limits.SOURCE_GROWTH * (input_size + (1 << 20))
        self._descriptors = set(symbolizer.descriptor_symbols.values())
        self._is_llvm24 = symbolizer.has_llvm24_triple

    def _write_text(self, text: str) -> None:
        append_text(self._text, text.encode())

    def _take_chunk(self) -> bytes:
        chunk = self._text.get_contents()
        self._bytes_left -= len(chunk)
        self._text.size = 0
        return chunk

    @python_function
    def generate_source(self) -> Iterator[bytes]:
        """Yield the source in chunks, without the contents of the notes."""
        symbolizer, image = self._symbolizer, self._symbolizer.image
        self._write_text(symbolizer.wave_size_comment and format_comment(symbolizer.wave_size_comment))
        if omitted_sections := ", ".join(symbolizer.omitted_sections):
            self._write_text(format_comment(f"Omitted, because an edit would invalidate them: {omitted_sections}"))
        self._write_text(format_target_directives(symbolizer.code_object, symbolizer.has_llvm24_triple))
        written_sections: set[tuple[str, ElfSymbol | None]] = set()
        for index, (section, section_map) in enumerate(image.section_maps.items()):
            if any(region.is_included for region in section_map.regions):
                is_unique = (section.name, section.group) not in written_sections and _has_default_attributes(section)
                written_sections.add((section.name, section.group))
                group = formatting.format_name(section.group.name or "_") if section.group else ""
                link_label, unique_id = symbolizer.link_labels.get(section, ""), None if is_unique else index
                self._write_text(f"\n{formatting.format_section_directive(section, group, link_label, unique_id)}")
                self._write_text(self._format_section_address(section))
                yield from self._generate_section(section_map)
                if not symbolizer.is_whole_file and section.flags & model.SHF_EXECINSTR:
                    self._write_end_padding(section_map)
        for section in symbolizer.code_object.sections:
            if (section.name, section.kind) == (".note", model.SHT_NOTE) and section.data:
                if directive := self._format_section_address(section):
                    self._write_text(f'\n\t.pushsection .note,"a",@note\n{directive}\t.popsection\n')
                break
        self._write_text("\n" * bool(image.sectionless_symbols))
        for symbol in image.sectionless_symbols:
            self._write_text(self._format_sectionless_symbol(symbol))
            if self._text.size > _CHUNK_SIZE:
                yield self._take_chunk()
        yield self._take_chunk()

    def _write_end_padding(self, section_map: SectionMap) -> None:
        """The input's own padding follows its last function, and so is not among one kernel's regions."""
        if padding := format_end_padding(self._symbolizer.code_object.target):
            is_aligned = True
            for region in section_map.regions:
                is_aligned = is_aligned and not (region.is_included and (region.start | region.end) % 4)
            self._write_text(("\n" if is_aligned else "\n\t.p2align 2, 0\n") + padding)

    def _format_section_address(self, section: model.Section) -> str:
        has_address = self._symbolizer.is_whole_file and section.address and section.flags & model.SHF_ALLOC
        return f"\t.section_address {section.address:#x}\n" if has_address else ""

    def _format_sectionless_symbol(self, symbol: ElfSymbol) -> str:
        """These come last, so that an instruction's keyword is never parsed as a constant of the same name."""
        if symbol.kind == model.STT_FILE:
            return f"\t.file {formatting.quote_string(symbol.name)}\n"
        name = self._names.get_name(symbol)
        text = format_symbol_attributes(name, symbol.binding, symbol.visibility, symbol.kind)
        if symbol.section == model.SHN_COMMON:
            return f"{text}\t.comm {name}, {symbol.size}, {max(symbol.value.bit_length() - 1, 0)}\n"
        if symbol.section == model.SHN_AMDGPU_LDS:
            return f"{text}\t.amdgpu_lds {name}, {symbol.size}, {symbol.value}\n"
        text += f"\t.size {name}, {symbol.size}\n" if symbol.size else ""
        return f"{text}\t.set {name}, {symbol.value}\n" if symbol.section == model.SHN_ABS else text

    # Regions

    @python_function
    def _generate_section(self, section_map: SectionMap) -> Iterator[bytes]:
        self._write_text(formatting.format_alignment(section_map.section.alignment))
        for _ in self._write_regions(section_map):
            if self._text.size > _CHUNK_SIZE:
                yield self._take_chunk()

    @python_function
    def generate_regions(self, section_map: SectionMap) -> Iterator[tuple[Region, bytes]]:
        """Yield each region with its source, which is empty if it is omitted or is alignment padding."""
        for region in self._write_regions(section_map):
            yield region, self._take_chunk()

    @python_function
    def _write_regions(self, section_map: SectionMap) -> Iterator[Region]:
        annotations = section_map.attach_references()
        end_index = _find_annotation(annotations, 0, 0)  # The regions are contiguous from offset 0.
        for region, next_region in zip(section_map.regions, [*section_map.regions[1:], None], strict=True):
            end_index = self._write_included_region(region, next_region, annotations, end_index)
            yield region

    def _write_included_region(
        self, region: Region, next_region: Region | None, annotations: list[Annotation], start_index: i64
    ) -> i64:
        """Write `region` unless it is omitted or padding. Return the end of its annotations from `start_index`."""
        end_index: i64 = _find_annotation(annotations, start_index, region.end) if next_region else len(annotations)
        if region.is_included and (start_index < end_index or not self._is_padding(region, next_region)):
            self._write_region(region, annotations[start_index:end_index])
        return end_index

    def _infer_alignment(self, region: Region) -> int:
        """Return the alignment that `region` keeps when earlier ones change size. Its offset is the only evidence."""
        limit = region.section_map.section.alignment
        if region.owner in self._symbolizer.descriptor_symbols:
            limit = ENTRY_ALIGNMENT
        elif region.owner in self._descriptors:
            limit = DESCRIPTOR_SIZE
        elif region.printer and region.start % ENTRY_ALIGNMENT:
            limit = 1 if region.owner is None else 4
        # A stricter alignment than the section's address has would move the section.
        address = region.section_map.section.address | region.start
        return min(limit, address & -address or limit)

    def _is_padding(self, region: Region, next_region: Region | None) -> bool:
        """Whether aligning `next_region` produces the bytes of `region`."""
        section, size = region.section_map.section, region.end - region.start
        if region.owner or not next_region or not next_region.owner or size >= self._infer_alignment(next_region):
            return False
        is_code = section.flags & model.SHF_EXECINSTR
        padding = self._symbolizer.code_object.target.padding * (size // 4) if is_code else bytes(size)
        return section.kind == model.SHT_NOBITS or section.data[region.start : region.end] == padding

    def _write_region(self, region: Region, annotations: list[Annotation]) -> None:
        section_map: SectionMap = region.section_map
        owner = region.owner
        if owner or not self._symbolizer.is_whole_file:
            alignment = self._infer_alignment(region)
            can_move = region.start or alignment > section_map.section.alignment
            is_needed = can_move and (alignment > 4 or not region.printer)
            self._write_text("\n" + formatting.format_alignment(alignment) if is_needed else "\n")
        if region.printer is not None and region.printer.is_llvm24 != self._is_llvm24:
            self._is_llvm24 = region.printer.is_llvm24
            self._write_text(f"\t.amdgpu_encodings {'llvm24' if self._is_llvm24 else 'llvm22'}\n")
        position = region.start
        annotation: Annotation
        for annotation in annotations:
            offset = annotation.offset
            if position < offset:
                position = self._write_plain_range(region, position, min(offset, region.end))
            if annotation.symbols is not None or annotation.has_label:
                self._write_labels(region, annotation, offset - position)
            if annotation.comment:
                self._write_text(annotation.comment)
            if offset == position < region.end:
                position = self._write_symbolic_item(region, annotation, offset)
                if annotation.pc_label or annotation.assertions:
                    position = self._write_plain_range(region, position, offset + 1)
                    pc_label = f"\t.pc_label {annotation.pc_label}\n" if annotation.pc_label else ""
                    self._write_text(pc_label + annotation.assertions)
                if self._text.size > self._bytes_left:
                    raise limits.LimitExceededError(
                        f"the source would be over {limits.SOURCE_GROWTH} times the file's size"
                    )
        self._write_plain_range(region, position, region.end)
        if owner and owner.size == region.end - region.start and owner not in self._symbolizer.implied_symbols:
            self._write_text(f"\t.size {self._names.get_name(owner)}, . - {self._names.get_name(owner)}\n")

    def _write_labels(self, region: Region, annotation: Annotation, distance: int) -> None:
        """`distance` is from the current position. It is negative for a label inside an instruction or a descriptor."""
        definition = f" = . {'-+'[distance > 0]} {abs(distance)}\n" if distance else ":\n"
        symbol: ElfSymbol
        for symbol in annotation.symbols or ():
            name, visibility = self._names.get_name(symbol), symbol.visibility
            if symbol in self._symbolizer.implied_symbols:
                continue
            descriptor = self._symbolizer.descriptor_symbols.get(symbol, symbol)
            if descriptor is not symbol and descriptor.visibility != visibility == model.STV_PROTECTED:
                visibility = descriptor.visibility  # The descriptor copies the kernel's, which then becomes protected.
            text = format_symbol_attributes(name, symbol.binding, visibility, symbol.kind)
            if symbol.name.startswith("_Z") and (demangled_name := demangle_name(symbol.name)) != symbol.name:
                text = format_comment(demangled_name) + text
            if symbol.kind == model.STT_AMDGPU_HSA_KERNEL:
                text += f"\t.amdgpu_hsa_kernel {name}\n"
            if symbol.size and not (symbol is region.owner and symbol.size == region.end - region.start):
                text += f"\t.size {name}, {symbol.size}\n"
            self._write_text(text + name + definition)
        if annotation.has_label:
            self._write_text(f"{annotation.local_name}{definition}")

    # Instructions and data

    def _write_plain_range(self, region: Region, start: int, end: int) -> int:
        """Write a range that has no reference. Return its end, which an instruction can extend past `end`."""
        section_map: SectionMap = region.section_map
        offset = start
        if region.printer is not None and offset < end:
            if offset < (code_start := region.code_start + 3 & ~3):
                offset = self._write_data(section_map, offset, min(code_start, end))
            if not self._shows_addresses:
                offset = region.printer.line_templates.write_lines(self._text, section_map.code, offset, end)
            while self._shows_addresses and offset < end and section_map.code.get_instruction_size(offset):
                line_start: i64 = self._text.size
                next_offset = region.printer.line_templates.write_lines(
                    self._text, section_map.code, offset, offset + 1
                )
                offset = self._write_address_comment(section_map, line_start, offset, next_offset)
        return self._write_data(section_map, offset, end) if offset < end else offset

    def _write_data(self, section_map: SectionMap, start: int, end: int) -> int:
        if section_map.section.kind == model.SHT_NOBITS:
            self._write_text(f"\t.zero {end - start}\n")
        else:
            self._write_text(formatting.format_data(section_map.section.data[start:end], start))
        return end

    def _write_address_comment(self, section_map: SectionMap, line_start: int, start: int, end: int) -> int:
        if self._shows_addresses:
            section = section_map.section
            dwords = " ".join([section.data[offset : offset + 4][::-1].hex() for offset in range(start, end, 4)])
            self._text.size -= 1  # Remove the newline.
            gap = " " * (_COMMENT_COLUMN - (self._text.size - line_start))
            self._write_text(f"{gap} ; {section.address + start:06x}: {dwords}\n")
        return end

    def _write_symbolic_item(self, region: Region, annotation: Annotation, offset: int) -> int:
        """Write the directive block, or the instruction or data with a reference, at `offset`. Return its end."""
        section_map: SectionMap = region.section_map
        if annotation.block:
            self._write_text(annotation.block)
            return offset + annotation.block_size
        references = annotation.references
        if references is None and annotation.branch_target is None:
            return offset
        end = offset + section_map.code.get_instruction_size(offset)
        template: SymbolicOperandTemplate | None = (
            None if region.printer is None else region.printer.symbolic_operands.get_template(section_map.code, offset)
        )
        if template is not None:
            operand = annotation.branch_target
            if references is not None:
                operand = _format_operand(section_map, template, references, offset, end)
            if operand:
                line_start: i64 = self._text.size
                template.write_line(self._text, section_map.code, offset, operand.encode())
                return self._write_address_comment(section_map, line_start, offset, end)
        reference: Reference
        for reference in references or ():
            if offset <= reference.offset:
                self._write_data(section_map, offset, reference.offset)
                offset = self._write_data_reference(section_map, reference)
        return self._write_data(section_map, offset, max(offset, end))

    def _write_data_reference(self, section_map: SectionMap, reference: Reference) -> int:
        text = format_reference(reference.name, reference.kind, reference.addend, reference.base, True)
        if text is None:
            location = f"{section_map.section.name}+{reference.offset:#x}"
            raise Rejected(
                f"the relocation of type {reference.kind} at {location} has no assembly syntax", code="format"
            )
        self._write_text(f"\t{'.quad' if _get_reference_size(reference) == 8 else '.long'} {text}\n")
        return reference.offset + _get_reference_size(reference)


def _find_annotation(annotations: list[Annotation], index: i64, offset: int) -> i64:
    """Return the index of the first annotation from `index` on that is at or after `offset`."""
    while index < len(annotations):
        annotation: Annotation = annotations[index]
        if annotation.offset >= offset:
            break
        index += 1
    return index


def _get_reference_size(reference: Reference) -> i64:
    return 8 if reference.kind in (model.R_ABS64, model.R_REL64) else 4


def _format_operand(
    section_map: SectionMap, template: SymbolicOperandTemplate, references: list[Reference], start: i64, end: i64
) -> str | None:
    """Return the operand that produces the references of the instruction from `start` to `end`, if one can."""
    reference: Reference = references[0]
    offset: i64 = reference.offset
    if reference.kind == model.R_REL16:
        fits = offset == start and not template.literal_size
    else:
        reference_end: i64 = offset + _get_reference_size(reference)
        fits = end - offset == template.literal_size and reference_end <= end
        fits = fits and not load_bounded_word(section_map.code.data, reference_end, end)
    if not fits or len(references) > 1:
        return None
    return format_reference(reference.name, reference.kind, reference.addend, reference.base, False)


def _has_default_attributes(section: model.Section) -> bool:
    """The assembler creates `.text` and `.note` itself, with fixed attributes."""
    if section.name == ".text":
        return (section.kind, section.flags) == (model.SHT_PROGBITS, model.SHF_ALLOC | model.SHF_EXECINSTR)
    return section.name != ".note"
