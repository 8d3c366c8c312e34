"""Finds the instructions and the symbolic references of a code object, or of what one kernel needs from it.

A linked file has lost most of its relocations. They are recovered from descriptors, from the dynamic relocations, and
from code that computes an address from the program counter.
"""

from typing import Final, final

from amdgpu_core.asm.options import AssemblerOptions
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.disasm.formatting import BINDING_DIRECTIVES, SymbolNamer, format_comment
from amdgpu_core.disasm.image import Image
from amdgpu_core.disasm.kernel_directives import format_descriptor, needs_llvm24_triple
from amdgpu_core.disasm.pc_references import PcReferenceFinder
from amdgpu_core.disasm.printer import InstructionPrinter, get_printer, get_printer_for_other_llvm
from amdgpu_core.disasm.section_map import Annotation, Region, SectionMap
from amdgpu_core.disasm.symbolic_operands import SymbolicOperandTemplate
from amdgpu_core.isa.descriptors import DESCRIPTOR_SIZE, ENTRY_FIELD_OFFSET
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.objects.code_object import DESCRIPTOR_SUFFIX, CodeObject, FunctionInfo
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import ElfSymbol, Section
from amdgpu_core.support.native import i64, python_function
lazy from amdgpu_core.objects.symbol_names import select_name

_DEBUG_PREFIXES = (".debug_", ".zdebug_", ".eh_frame")
"""These sections describe the code by its addresses, so an edit would invalidate them."""
_LINKER_PADDING = ".relro_padding"
_SECTION_SPACING_BITS: Final = 40


@final
class Symbolizer:
    code_object: CodeObject
    is_whole_file: bool
    omitted_sections: list[str]
    image: Image
    implied_symbols: set[ElfSymbol]
    """The symbols that `.amdhsa_kernel` blocks define."""
    descriptor_symbols: dict[ElfSymbol, ElfSymbol]
    """The descriptor's symbol for each kernel whose descriptor is written as directives."""
    link_labels: dict[Section, str]
    """For each section with SHF_LINK_ORDER, a label in the section that it is linked to."""
    wave_size_comment: str
    """A comment about a wave size that the source cannot state."""
    has_llvm24_triple: bool
    _prefers_llvm24: bool
    """The encodings to try first, which are those of the region that was scanned last."""
    _options: AssemblerOptions
    _other_printers: dict[InstructionPrinter, InstructionPrinter]
    _entry_relocations: set[tuple[SectionMap, int]]
    _relocated_regions: list[Region]
    _pc_references: PcReferenceFinder

    def __init__(self, code_object: CodeObject, wave: int | None, kernel_name: str | None) -> None:
        self.code_object = code_object
        self.is_whole_file = kernel_name is None
        self.has_llvm24_triple = self._prefers_llvm24 = needs_llvm24_triple(code_object)
        header, target = code_object.header, code_object.target.select_encodings(is_llvm24=self.has_llvm24_triple)
        version = code_object.version if header.os_abi == model.OSABI_HSA else None
        self._options = AssemblerOptions(target, target.wave_size, version, header.os_abi)
        self.omitted_sections = [item.name for item in code_object.sections if item.name.startswith(_DEBUG_PREFIXES)]
        self.image = self._build_image()
        self._pc_references = PcReferenceFinder(self.image)
        self.implied_symbols, self.descriptor_symbols, self._entry_relocations = set(), {}, set()
        self._relocated_regions, self._other_printers = [], {}
        section_maps = self.image.section_maps

        functions = code_object.functions if kernel_name is None else [self._find_function(kernel_name)]
        kernels = [function for function in functions if function.descriptor and function.section in section_maps]
        for kernel in kernels:
            self._decode_descriptor(kernel)
        self._assign_printers(wave, kernels)
        self.wave_size_comment = ""
        if not self.descriptor_symbols and wave not in (None, target.wave_sizes[0]):
            self.wave_size_comment = f"Assemble this with --wave {wave}: no directive sets the wave size."
        elif not self.descriptor_symbols and not wave and target.wave_size != target.wave_sizes[0]:
            self.wave_size_comment = f"No directive sets the wave size: disassemble with --wave {target.wave_size}."
        if kernel_name is None:
            # `pending_regions` is a stack. A scan in address order creates the annotations almost sorted.
            self.image.pending_regions += [region for item in section_maps.values() for region in item.regions][::-1]
        else:
            self.image.include_offset(section_maps[functions[0].section], functions[0].symbol.value)
        while self.image.pending_regions:
            self.scan_pending_regions()
            self._pc_references.resolve_remaining_uses(self.is_whole_file, self.scan_pending_regions)
            self._add_remaining_relocations()
        self.link_labels = {}
        for section in section_maps:
            if section.link is not None and section.link in section_maps and self.is_whole_file:
                self.link_labels[section] = section_maps[section.link].get_label(0, True)

    @python_function
    def _build_image(self) -> Image:
        code_object, is_linked = self.code_object, self.code_object.elf.is_linked
        sections = [
            section
            for section in sorted(code_object.sections, key=lambda section: not section.flags & model.SHF_EXECINSTR)
            if section.kind != model.SHT_NOTE or not section.data
            if not section.name.startswith(_DEBUG_PREFIXES) and not (is_linked and section.name == _LINKER_PADDING)
        ]
        symbols: dict[Section | int, list[ElfSymbol]] = {section: [] for section in sections}
        sectionless_symbols = self._group_symbols(symbols)
        named_symbols = [symbol for section in sections for symbol in symbols[section]]
        named_symbols += [symbol for symbol in sectionless_symbols if symbol.kind != model.STT_FILE]
        names = SymbolNamer(named_symbols, *get_printer(self._options).get_reserved_names())
        functions: dict[Section, list[FunctionInfo]] = {}
        for function in code_object.functions:
            functions.setdefault(function.section, []).append(function)
        section_maps = {}
        for index, section in enumerate(sections):
            address = section.address if is_linked else index + 1 << _SECTION_SPACING_BITS
            label_prefix = f"{names.label_prefix}{index}_" if index else names.label_prefix
            section_maps[section] = SectionMap(
                section, address, symbols[section], functions.get(section, ()), names, label_prefix
            )
        image = Image(section_maps, names, is_linked)
        if self.is_whole_file:
            image.sectionless_symbols = dict.fromkeys(sectionless_symbols)
        return image

    def _group_symbols(self, symbols_by_section: dict[Section | int, list[ElfSymbol]]) -> list[ElfSymbol]:
        """Append each symbol to the list of its section. Return the named symbols that have no section."""
        sectionless_symbols = []
        is_linked: bool = self.code_object.elf.is_linked
        symbol: ElfSymbol
        for symbol in self.code_object.symbols:
            if symbol.section in symbols_by_section:
                if symbol.kind != model.STT_SECTION:
                    symbols_by_section[symbol.section].append(symbol)
            elif isinstance(symbol.section, int) and symbol.name and not (is_linked and symbol.name == "_DYNAMIC"):
                sectionless_symbols.append(symbol)
        return sectionless_symbols

    def _find_function(self, name: str) -> FunctionInfo:
        section_maps = self.image.section_maps
        functions = {item.name: item for item in self.code_object.functions if item.section in section_maps}
        return functions[select_name(functions, name)]

    # Descriptors

    @python_function
    def _decode_descriptor(self, kernel: FunctionInfo) -> None:
        code = kernel.symbol
        is_header = code.kind == model.STT_AMDGPU_HSA_KERNEL
        symbol = code if is_header else self.code_object.descriptor_symbols_by_name[code.name + DESCRIPTOR_SUFFIX]
        if not isinstance(symbol.section, Section) or not (section_map := self.image.section_maps.get(symbol.section)):
            return
        self.image.include_offset(section_map, symbol.value)
        annotation: Annotation = section_map.get_annotation(symbol.value)
        try:
            if not is_header:
                self._require_expressible(kernel, symbol, section_map)
            text = format_descriptor(kernel, self.image.names.get_name(code), self.code_object.version)
        except Rejected as error:
            annotation.comment = format_comment(f"This descriptor is printed as raw data: {error.message}.")
            if kernel.layout:
                resources = kernel.layout.resources(kernel.descriptor)._asdict()
                annotation.comment += format_comment(", ".join(f"{key} {value}" for key, value in resources.items()))
            return
        self.descriptor_symbols[code] = symbol
        if not is_header:
            self.implied_symbols.add(symbol)
            name = self.image.names.get_name(symbol)
            if symbol.binding != code.binding:
                text += f"\t{BINDING_DIRECTIVES.get(symbol.binding, '.globl')} {name}\n"
            if symbol.size != DESCRIPTOR_SIZE:
                text += f"\t.size {name}, {symbol.size}\n"
        annotation.block, annotation.block_size = text, len(kernel.descriptor)

    def _require_expressible(self, kernel: FunctionInfo, symbol: ElfSymbol, section_map: SectionMap) -> None:
        """Raise Rejected unless `.amdhsa_kernel` gives the descriptor's name and entry offset."""
        code, offset, image = kernel.symbol, symbol.value + ENTRY_FIELD_OFFSET, self.image
        distance = image.read_distance(section_map, offset, 8)
        entry = None if distance is None else section_map.address + symbol.value + distance
        if offset in section_map.relocations:
            self._entry_relocations.add((section_map, offset))
        elif entry is not None:
            image.add_distance(section_map, offset, model.R_REL64, entry, ENTRY_FIELD_OFFSET, "")
        if entry != image.section_maps[kernel.section].address + code.value:
            raise Rejected(f"its entry offset does not lead to {code.name}")
        if not (image.names.has_original_name(code) and image.names.has_original_name(symbol)):
            raise Rejected(f"another symbol is also named {code.name} or {symbol.name}")
        if self.code_object.header.os_abi != model.OSABI_HSA or self.code_object.version == 2:
            raise Rejected(".amdhsa_kernel needs the HSA ABI and code object version 3 or later")

    # Code

    def _assign_printers(self, wave: int | None, kernels: list[FunctionInfo]) -> None:
        """Decode with the wave size that the assembler will use, which is that of the last kernel before the code."""
        wave_sizes = {kernel.symbol: kernel.wave_size for kernel in kernels if kernel.symbol in self.descriptor_symbols}
        wave_size = wave or next(iter(wave_sizes.values()), self.code_object.target.wave_sizes[0])
        printers: dict[int, InstructionPrinter] = {}
        section_map: SectionMap
        region: Region
        for section_map in self.image.section_maps.values():
            for region in section_map.regions if section_map.code.data else ():
                wave_size = wave_sizes.get(region.owner, wave_size) if region.owner else wave_size
                if not _is_filler(region):
                    if wave_size not in printers:
                        printers[wave_size] = get_printer(self._options._replace(wave=wave_size))
                    region.printer = printers[wave_size]

    def scan_pending_regions(self) -> None:
        while self.image.pending_regions:
            region: Region = self.image.pending_regions.pop()
            if not region.is_included:
                region.is_included = True
                self._scan_region(region)

    def _scan_region(self, region: Region) -> None:
        section_map: SectionMap = region.section_map
        if region.printer is not None:
            indirect_offsets: list[int] = []
            branches: list[tuple[int, int]] = []
            offset: i64
            for offset in self._scan_instructions(region, region.printer):
                template: SymbolicOperandTemplate | None = region.printer.symbolic_operands.get_template(
                    section_map.code, offset
                )
                if template is not None and not template.literal_size:
                    branches.append((template.get_branch_target(section_map.code, offset), offset))
                    if not template.is_call:
                        continue
                indirect_offsets.append(offset)
            branches.sort()  # Labels are numbered as they are created.
            for target, offset in branches:
                self._label_branch(section_map, offset, target)
            if indirect_offsets:
                self._pc_references.match_sequences(region, indirect_offsets)
        if section_map.relocations:
            self._relocated_regions.append(region)

    def _scan_instructions(self, region: Region, printer: InstructionPrinter) -> list[int]:
        """Scan `region` with the encodings that need fewer `set_bits` and `clear_bits`, as `scan_range` does."""
        code: ScannedCode = region.section_map.code
        if printer.is_llvm24 != self._prefers_llvm24:
            printer = self._get_printer_for_other_llvm(printer)
        pc_relative_offsets: list[int] = printer.scan_range(code, region.code_start, region.end)
        if printer.changed_offsets:
            other: InstructionPrinter = self._get_printer_for_other_llvm(printer)
            if other.has_exact_match(code, printer.changed_offsets):
                pc_relative_offsets = _rescan_region(region, other)
                if len(other.changed_offsets) < len(printer.changed_offsets):
                    printer = other
                else:
                    pc_relative_offsets = _rescan_region(region, printer)
        region.printer, self._prefers_llvm24 = printer, printer.is_llvm24
        return pc_relative_offsets

    def _get_printer_for_other_llvm(self, printer: InstructionPrinter) -> InstructionPrinter:
        """The result is kept, because `get_printer` replaces a full printer."""
        if printer not in self._other_printers:
            other: InstructionPrinter = get_printer_for_other_llvm(printer)
            self._other_printers[printer], self._other_printers[other] = other, printer
        return self._other_printers[printer]

    def _add_remaining_relocations(self) -> None:
        """These come last, because the target of a PC-relative relocation depends on how the code uses it."""
        while self._relocated_regions:
            region: Region = self._relocated_regions.pop()
            section_map: SectionMap = region.section_map
            for relocation in section_map.get_relocations(region):
                if relocation.offset not in section_map.references:
                    is_entry: bool = (section_map, relocation.offset) in self._entry_relocations
                    self.image.add_relocation(section_map, relocation, ENTRY_FIELD_OFFSET if is_entry else 0)

    def _label_branch(self, section_map: SectionMap, offset: i64, target: i64) -> None:
        if offset in section_map.relocations:
            return
        target_map: SectionMap | None = section_map
        if not 0 <= target <= section_map.size:
            address = section_map.address + target
            target_map = self.image.find_section(address)
            if target_map is None:
                return
            target = address - target_map.address
        assert target_map is not None
        section_map.get_annotation(offset).branch_target = target_map.get_label(target, False)
        if not self.is_whole_file:
            self.image.include_offset(target_map, target)


def _rescan_region(region: Region, printer: InstructionPrinter) -> list[int]:
    code: ScannedCode = region.section_map.code
    code.clear_range(region.code_start, region.end)
    return printer.scan_range(code, region.code_start, region.end)


def _is_filler(region: Region) -> bool:
    """Whether `region` follows a function, has no symbol and repeats one dword."""
    if region.owner or not region.start:
        return False
    annotation: Annotation | None = region.section_map.annotations.get(region.start)
    content: bytes = region.section_map.code.data[region.start : region.end]
    return content == content[:4] * (len(content) // 4) and not (annotation and annotation.symbols)
