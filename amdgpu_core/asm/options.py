"""The options of one assembler run."""

from collections.abc import Callable

from amdgpu_core.isa.targets import Target
from amdgpu_core.support.records import Record
lazy from amdgpu_core.asm.parser import AsmParser

DEFAULT_CODE_OBJECT_VERSION = 6
KERNEL_CHECK_CODES = frozenset(
    f"kernel-{name}"
    for name in ("registers", "alignment", "wave", "lds", "scratch", "kernarg", "workgroup", "symbol", "target")
)
"""The codes of the kernel checks that apply to a source without metadata."""
INSERT_WAITS, INSERT_NOPS, INSERT_DELAYS, RELAX_BRANCHES = 1, 2, 4, 8
"""The transforms, as bits. Only a TransformScope can select RELAX_BRANCHES."""


class AssemblerOptions(Record):
    """An option that is None is taken from the source's directives, or else has its default value."""

    target: Target | None = None
    wave: int | None = None
    code_object_version: int | None = None
    os_abi: int | None = None
    include_dirs: tuple[str, ...] = ()
    defines: tuple[tuple[str, int], ...] = ()
    allow: frozenset[str] = frozenset()
    """The codes of the warnings and kernel checks to suppress."""
    debug: bool = False
    """Whether to generate DWARF debug information for the assembly source."""
    record_source_map: bool = False
    """Whether to fill `ObjectStreamer.source_map`, which listings and transforms need."""
    record_locations: bool = False
    """Whether to fill `SectionBuffer.locations` if there is no source map. The checker needs one of the two."""
    read_include: Callable[[str], bytes | None] | None = None
    """Replaces the file system for `.include` and `.incbin`: returns a path's content, or None if there is none."""
    prepare_parser: Callable[[AsmParser], None] | None = None
    """Called with the parser of each pass, before the first statement."""
    dwarf_version: int = 4
    """`.file 0` in the source overrides this with version 5."""
    debug_compilation_directory: str = ""
    """The value of `DW_AT_comp_dir`. If empty, the working directory is used."""
    debug_prefix_map: tuple[tuple[str, str], ...] = ()
    """Pairs of a path prefix and its replacement in DWARF."""
    uses_snapshot: bool = False
    """Whether plugins' results may come from the start-up cache. Then a form is only a proxy, which loads them."""
    hide_warnings: bool = False
    """Whether to discard every warning, so that none counts against `limits.DIAGNOSTICS`."""
    transforms: int = 0
    """Those that `transforms.pipeline` applies outside a TransformScope."""
    edits: tuple[tuple[int, bytes, bool], ...] = ()
    """In ascending order: a source map index, the lines to assemble there, and whether they replace the statement."""
