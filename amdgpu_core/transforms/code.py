"""An assembled source with its control-flow graphs, and the statement at each offset."""

from amdgpu_core.analysis.code_image import contains_code
from amdgpu_core.analysis.violations import SuppressionCheck
from amdgpu_core.asm.passes import AssemblyResult
from amdgpu_core.asm.streamer import SourceMapEntry
from amdgpu_core.checker.files import load_source
from amdgpu_core.checker.statements import group_by_section
from amdgpu_core.transforms.graph import CodeGraph
from amdgpu_core.transforms.graph_editing import contains_waiver_prefix


class AssembledCode:
    """`assembled` must have a source map and no errors. Offsets are those of `file.image`. Raises Rejected."""

    def __init__(self, assembled: AssemblyResult) -> None:
        self.parser = assembled.parser
        self.source_map: list[SourceMapEntry] = self.parser.streamer.source_map or []
        self.file = load_source(assembled, self.parser.file, self.parser.context.options.allow)
        assert assembled.object_file is not None
        groups = group_by_section(self.parser.streamer.get_statements_by_offset())
        sections = zip(
            self.file.image.code_sections, filter(contains_code, assembled.object_file.sections), strict=True
        )
        self._statements = {mapped: groups.get(section, []) for mapped, section in sections}
        """Each list has a statement for each row of the section's LocationTable."""
        texts = [self.parser.text, *self.parser.included_files.values()]
        self.may_have_waivers = any(map(contains_waiver_prefix, texts))
        # CheckedFile locates both instructions of a violation, which takes longer than finding it.
        self.is_waived: SuppressionCheck = self.file.is_waived if self.may_have_waivers else self._is_allowed
        self.graphs = [CodeGraph(self.file, wave_size, self.is_waived) for wave_size in self.file.wave_sizes]
        self.section_starts = {group[0].section: mapped.start for mapped, group in self._statements.items() if group}
        """The offset of each code section, by SectionBuffer."""
        self._statements_by_offset: dict[int, SourceMapEntry] = {}

    def _is_allowed(self, code: str, producer_offset: int | None, consumer_offset: int) -> bool:
        return code in self.file.allowed_codes

    def find_statement(self, offset: int) -> SourceMapEntry:
        """Return the statement that emitted the byte at `offset`."""
        if (statement := self._statements_by_offset.get(offset)) is None:
            mapped = self.file.image.find_section(offset)
            assert self.file.locations is not None
            statement = self._statements[mapped][self.file.locations[mapped.section].find_row(offset - mapped.start)]
            self._statements_by_offset[offset] = statement
        return statement

    def get_offset(self, statement: SourceMapEntry) -> int:
        return self.section_starts[statement.section] + statement.offset
