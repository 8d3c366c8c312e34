"""Maps offsets in a file's code to functions and source lines."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property
from operator import attrgetter

from amdgpu_core.analysis.cfg import ControlFlowGraph
from amdgpu_core.analysis.code_discovery import CodeDiscovery
from amdgpu_core.analysis.code_image import CodeImage
from amdgpu_core.analysis.instruction_cache import InstructionCache, get_instruction_cache
from amdgpu_core.analysis.violations import Violation, WaitRequirements
from amdgpu_core.asm.location_table import LocationTable
from amdgpu_core.checker.findings import Finding, Occurrence, Site, describe_violation
from amdgpu_core.diagnostics import Location, Note
from amdgpu_core.isa.targets import Target
from amdgpu_core.mc.instruction import MCInst
from amdgpu_core.objects.code_object import CodeObject, FunctionInfo
from amdgpu_core.objects.elf.model import Section
from amdgpu_core.registry.manager import get_registry
from amdgpu_core.support.records import Record
lazy from amdgpu_core.asm.kernel_blocks.names import NameTable

_CONTEXT_SIZE = 24
_GET_START = attrgetter("start")


class _NamedRegion(Record):
    """The bytes from the start of a function or section up to the next function."""

    start: int
    name: str
    wave_size: int


class CheckedFile:
    """A code object, with the locations of each code section if it has a source. Offsets are those of `image`."""

    def __init__(
        self,
        name: str,
        code_object: CodeObject,
        target: Target,
        allowed_codes: frozenset[str],
        locations: Mapping[Section, LocationTable] | None = None,
        assembler_codes: frozenset[str] = frozenset(),
    ) -> None:
        self.name, self.code_object, self.target = name, code_object, target
        self.allowed_codes, self.locations = allowed_codes, locations
        self.assembler_codes = assembler_codes
        """The codes of the diagnostics that the assembler has reported."""
        self.register_names: NameTable | None = None
        """The names in its source, if that has kernel blocks or named registers."""
        self.image = CodeImage(code_object.elf)
        self.analyzed_code: list[tuple[CodeDiscovery, ControlFlowGraph]] = []
        """What `run_analyses` has built, so that it is freed with this object."""
        self._sites: dict[int, Site] = {}
        self._texts: dict[MCInst, str] = {}
        self._caches: dict[int, InstructionCache] = {}

    @cached_property
    def functions(self) -> list[FunctionInfo]:
        """In offset order, with `start` and `end` converted to offsets."""
        functions = []
        for function in (*self.code_object.functions, *self.code_object.find_unnamed_kernels()):
            if (mapped := self.image.sections.get(function.section)) and mapped.start >= 0:
                start, end = (min(mapped.start + bound, mapped.end) for bound in (function.start, function.end))
                is_supported = function.wave_size in self.target.wave_sizes
                wave_size = function.wave_size if is_supported else self.code_object.target.wave_size
                functions.append(function._replace(start=start, end=end, wave_size=wave_size))
        return sorted(functions, key=_GET_START)

    @cached_property
    def _regions(self) -> list[_NamedRegion]:
        wave_size, sections = self.code_object.target.wave_size, self.image.sections
        regions = [_NamedRegion(mapped.start, mapped.section.name, wave_size) for mapped in self.image.code_sections]
        for function in self.functions:
            start = sections[function.section].start + function.symbol.value
            regions.append(_NamedRegion(start, function.name, function.wave_size))
        return sorted(regions, key=_GET_START)

    @cached_property
    def wave_sizes(self) -> list[int]:
        return sorted({region.wave_size for region in self._regions})

    def get_function_name(self, offset: int) -> str:
        return self._get_region(offset).name

    def get_wave_size(self, offset: int) -> int:
        return self.wave_sizes[0] if len(self.wave_sizes) == 1 else self._get_region(offset).wave_size

    def get_cache(self, wave_size: int) -> InstructionCache:
        if wave_size not in self._caches:
            instruction_set = get_registry().get_instruction_set(self.target.configured(wave_size))
            self._caches[wave_size] = get_instruction_cache(instruction_set)
        return self._caches[wave_size]

    def is_waived(self, code: str, producer_offset: int | None, consumer_offset: int) -> bool:
        if code in self.allowed_codes or self.locations is None:
            return code in self.allowed_codes
        return self.get_site(consumer_offset).has_waiver(code) or (
            producer_offset is not None and self.get_site(producer_offset).has_waiver(code)
        )

    def locate_violation(self, violation: Violation) -> Occurrence:
        offset, producer = violation.consumer.offset, violation.producer
        producer_site = None if producer is None else self.get_site(producer.offset)
        finding = describe_violation(violation, self.get_site(offset), producer_site)
        return self.locate_finding(finding, offset, violation.requirements)

    def locate_finding(self, finding: Finding, offset: int, requirements: WaitRequirements | None = None) -> Occurrence:
        content = self.image.content
        context = content[max(offset - _CONTEXT_SIZE, 0) : offset], content[offset : offset + _CONTEXT_SIZE]
        return Occurrence(finding, self.target.name, offset, context, requirements)

    def report_finding(self, code: str, is_error: bool, message: str, hint: str, offset: int) -> list[Occurrence]:
        """Return a finding at `offset` that no inserted line can fix, unless it is waived."""
        if self.is_waived(code, None, offset):
            return []
        severity = "error" if is_error else "warning"
        finding = Finding(code, message, self.get_site(offset), None, (), severity=severity, advice=hint)
        return [self.locate_finding(finding, offset)]

    def report_file_finding(self, code: str, is_error: bool, message: str, hint: str, kernel: str) -> list[Occurrence]:
        """The same for a finding about the file, or about the descriptor or metadata of `kernel`."""
        site, severity = Site(Location(self.name), "", kernel, -1), "error" if is_error else "warning"
        finding = Finding(code, message, site, None, (), severity=severity, advice=hint)
        return [] if code in self.allowed_codes else [Occurrence(finding, self.target.name)]

    def _get_region(self, offset: int) -> _NamedRegion:
        return self._regions[bisect_right(self._regions, offset, key=_GET_START) - 1]

    def get_site(self, offset: int) -> Site:
        if offset not in self._sites:
            region, mapped = self._get_region(offset), self.image.find_section(offset)
            decoder, content = self.get_cache(region.wave_size).decoder, self.image.content
            decoded = decoder.decode_instruction(content, offset, mapped.end)
            location, chain = self._get_source_location(mapped.section, offset - mapped.start)
            text = "" if decoded is None else self._texts.get(decoded, "")
            if decoded is not None and not text:
                text = self._texts[decoded] = decoded.format_text()
            self._sites[offset] = Site(location, text, region.name, offset - region.start, chain)
        return self._sites[offset]

    def get_line(self, offset: int) -> int:
        """Return the line of `get_site`, or 0, without decoding the instruction."""
        mapped = self.image.find_section(offset)
        if self.locations is None or not (table := self.locations[mapped.section]).row_count:
            return 0
        frame, start, _ = table.get_source_range(table.find_row(offset - mapped.start))
        return frame.get_line_index().get_presumed_line(frame.file, start)[1]

    def _get_source_location(self, section: Section, position: int) -> tuple[Location, tuple[Note, ...]]:
        if self.locations is None or not (table := self.locations[section]).row_count:
            return Location(self.name), ()
        frame, start, end = table.get_source_range(table.find_row(position))
        return frame.get_location(start, end), frame.get_expansion_notes()
