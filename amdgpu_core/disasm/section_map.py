"""What is known about a section before it is written: its regions, its labels and its symbolic references."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import final

from amdgpu_core.disasm.formatting import SymbolNamer
from amdgpu_core.disasm.printer import InstructionPrinter
from amdgpu_core.mc.scanned_code import ScannedCode
from amdgpu_core.objects.code_object import FunctionInfo
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import ElfSymbol, Relocation, Section
from amdgpu_core.support.native import i64, no_gc, python_function

_get_offset = attrgetter("offset")


@final
class LabelScope:
    """Numbers the labels of a function or data object, and of the bytes that follow it up to the next one."""

    prefix: str
    label_count: i64
    pc_label_count: i64

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix
        self.label_count = self.pc_label_count = 0


@final
class Region:
    """A function, a data object, or the bytes between them. `--kernel` keeps or omits whole regions."""

    section_map: SectionMap
    start: int
    end: int
    owner: ElfSymbol | None
    code_start: int
    """The offset of its first instruction, if it has a printer."""
    printer: InstructionPrinter | None
    is_included: bool
    label_scope: LabelScope

    def __init__(self, section_map: SectionMap, start: int, end: int, owner: ElfSymbol | None) -> None:
        self.section_map, self.start, self.end, self.owner = section_map, start, end, owner
        self.code_start, self.printer, self.is_included = start, None, False

    def is_data(self) -> bool:
        return not self.section_map.code.data or (self.owner is not None and self.owner.kind == model.STT_OBJECT)


@final
@no_gc
class Reference:
    """Bytes whose value is `name + addend`, less the label `base` if there is one."""

    offset: int
    name: str
    kind: i64
    """The relocation type that computes them, or one of the differences in `formatting`."""
    addend: int
    base: str

    def __init__(self, offset: int, name: str, kind: i64, addend: int, base: str) -> None:
        self.offset, self.name, self.kind, self.addend, self.base = offset, name, kind, addend, base


@final
@no_gc
class Annotation:
    """An offset at which the source has more than plain instructions or data."""

    offset: int
    symbols: list[ElfSymbol] | None
    local_name: str | None
    """The name of its first local symbol, or of a generated label."""
    has_label: bool
    comment: str
    block: str
    """Directives that replace the next `block_size` bytes."""
    block_size: i64
    branch_target: str | None
    references: list[Reference] | None
    """The references in the instruction that starts here, or else the one that starts here."""
    pc_label: str
    """If the instruction here reads the program counter, the label for the value that it reads."""
    assertions: str
    """Directives that follow the instruction here."""

    def __init__(self, offset: int) -> None:
        self.offset = offset
        self.symbols = self.local_name = self.branch_target = self.references = None
        self.comment = self.block = self.pc_label = self.assertions = ""
        self.has_label, self.block_size = False, 0


@final
class SectionMap:
    section: Section
    address: int
    """In a relocatable object, an arbitrary address that no 32-bit distance from another section reaches."""
    size: int
    code: ScannedCode
    names: SymbolNamer
    regions: list[Region]
    relocations: dict[int, Relocation]
    annotations: dict[int, Annotation]
    references: dict[int, Reference]
    _region_starts: list[int]
    _recent_region: Region
    _relocation_offsets: list[int]

    def __init__(
        self,
        section: Section,
        address: int,
        symbols: list[ElfSymbol],
        functions: Iterable[FunctionInfo],
        names: SymbolNamer,
        label_prefix: str,
    ) -> None:
        self.section, self.address, self.size = section, address, section.size
        self.names = names
        self.code = ScannedCode(section.data if section.flags & model.SHF_EXECINSTR else b"")
        self.annotations, self.references = {}, {}
        for symbol in symbols:
            self._add_symbol(symbol)
        self.regions = self._split_into_regions(symbols, functions)
        self._assign_label_scopes(label_prefix)
        self._region_starts, self._recent_region = [region.start for region in self.regions], self.regions[0]
        self.relocations = {relocation.offset: relocation for relocation in section.relocations if relocation.kind}
        self._relocation_offsets = sorted(self.relocations)

    def _add_symbol(self, symbol: ElfSymbol) -> None:
        annotation: Annotation = self.get_annotation(symbol.value)
        if annotation.symbols is None:
            annotation.symbols = []
        annotation.symbols.append(symbol)
        if annotation.local_name is None and symbol.binding == model.STB_LOCAL:
            annotation.local_name = self.names.get_name(symbol)

    @python_function
    def _split_into_regions(self, symbols: list[ElfSymbol], functions: Iterable[FunctionInfo]) -> list[Region]:
        extents = [(function.symbol.value, function.end, function.start, function.symbol) for function in functions]
        extents += [(s.value, s.value + s.size, s.value + s.size, s) for s in symbols if s.kind == model.STT_OBJECT]
        regions: list[Region] = []
        covered_end = 0
        for start, end, code_start, owner in sorted(extents, key=lambda extent: (extent[0], -extent[1])):
            if covered_end <= start < end <= self.size:
                if covered_end < start:
                    regions.append(Region(self, covered_end, start, None))
                regions.append(Region(self, start, end, owner))
                regions[-1].code_start, covered_end = code_start, end
        if covered_end < self.size or not regions:
            regions.append(Region(self, covered_end, self.size, None))
        return regions

    def _assign_label_scopes(self, label_prefix: str) -> None:
        """Padding gets no scope of its own, since an edit can add or remove it."""
        scope: LabelScope | None = None
        scope_count: i64 = 0
        region: Region
        for region in self.regions:
            if scope is None or region.owner is not None:
                scope = LabelScope(f"{label_prefix}{scope_count}_")
                scope_count += 1
            region.label_scope = scope

    def find_region(self, offset: int) -> Region:
        if not self._recent_region.start <= offset < self._recent_region.end:
            self._recent_region = self.regions[max(bisect_right(self._region_starts, offset) - 1, 0)]
        return self._recent_region

    def get_relocations(self, region: Region) -> list[Relocation]:
        """Return the file's own relocations in `region`."""
        first = bisect_left(self._relocation_offsets, region.start)
        last = bisect_left(self._relocation_offsets, region.end)
        return [self.relocations[offset] for offset in self._relocation_offsets[first:last]]

    def get_annotation(self, offset: int) -> Annotation:
        annotation: Annotation | None = self.annotations.get(offset)
        if annotation is None:
            annotation = self.annotations[offset] = Annotation(offset)
        return annotation

    def get_label(self, offset: int, may_be_global: bool) -> str:
        """Return the name of a symbol at `offset`, or else of a label that this creates there."""
        annotation: Annotation = self.get_annotation(offset)
        if may_be_global and annotation.symbols:
            return self.names.get_name(annotation.symbols[0])
        if annotation.local_name is None:
            scope: LabelScope = self.find_region(offset).label_scope
            annotation.local_name, annotation.has_label = f"{scope.prefix}{scope.label_count}", True
            scope.label_count += 1
        return annotation.local_name

    def get_pc_label(self, offset: i64) -> str:
        """Return the label for the program counter that the instruction at `offset` reads."""
        annotation: Annotation = self.get_annotation(offset)
        if not annotation.pc_label:
            scope: LabelScope = self.find_region(offset).label_scope
            annotation.pc_label = f"{scope.prefix}pc{scope.pc_label_count}"
            scope.pc_label_count += 1
        return annotation.pc_label

    def add_reference(self, offset: int, name: str, kind: i64, addend: int, base: str) -> None:
        self.references[offset] = Reference(offset, name, kind, addend, base)

    def attach_references(self) -> list[Annotation]:
        """Move each reference to its instruction's annotation, after scanning. Return the annotations, sorted."""
        annotations: list[Annotation] = list(self.annotations.values())
        annotation: Annotation | None = None
        reference: Reference
        for reference in sorted(self.references.values(), key=_get_offset):
            start: i64 = self.code.find_instruction_start(reference.offset)
            offset = reference.offset if start < 0 else start
            if annotation is None or annotation.offset != offset:
                annotation = self.annotations.get(offset)
            if annotation is None:
                annotation = Annotation(offset)
                annotations.append(annotation)
            if annotation.references is None:
                annotation.references = [reference]
            else:
                annotation.references.append(reference)
        annotations.sort(key=_get_offset)
        return annotations
