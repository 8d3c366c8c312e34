"""Symbol resolution: selects the sections to keep, and the definition of each global symbol."""

from collections.abc import Sequence
from typing import final

from amdgpu_core.diagnostics import Diagnostic, Location
from amdgpu_core.objects.elf.model import (
    SHF_ALLOC,
    SHF_EXCLUDE,
    SHF_WRITE,
    SHN_ABS,
    SHN_AMDGPU_LDS,
    SHN_COMMON,
    SHN_UNDEF,
    SHT_NOBITS,
    STB_LOCAL,
    STB_WEAK,
    STT_NOTYPE,
    STT_OBJECT,
    STT_SECTION,
    STV_DEFAULT,
    STV_HIDDEN,
    STV_INTERNAL,
    ElfSymbol,
    ObjectFile,
    Section,
)
from amdgpu_core.objects.elf.structures import align_up
from amdgpu_core.support.native import i64

_INIT_FINI_SECTIONS = (".init_array", ".fini_array")
_OUTPUT_SECTIONS = (".text", ".rodata", ".data.rel.ro", ".data", ".bss", *_INIT_FINI_SECTIONS)
_WEAK, _TENTATIVE, _STRONG = range(3)


def make_link_error(file: str, code: str, message: str, hint: str = "") -> Diagnostic:
    return Diagnostic("error", code, message, Location(file), hint)


def get_output_section_name(name: str) -> str:
    """Return the output section for the input section `name`, such as `.text` for `.text.kernel`."""
    output_name: str
    for output_name in _OUTPUT_SECTIONS:
        if name.startswith(output_name) and (len(name) == len(output_name) or name[len(output_name)] == "."):
            return output_name
    return name


@final
class SymbolResolver:
    """Resolves the symbols of `inputs`. An input symbol is copied before any modification."""

    errors: list[Diagnostic]
    sections: dict[Section, str]
    """The file name of each section that is not discarded."""
    locals: list[ElfSymbol]
    globals: dict[str, ElfSymbol]
    lds_variables: set[ElfSymbol]
    """Excludes variables of size 0, which denote dynamic LDS that is allocated at dispatch."""
    _defining_files: dict[str, str]
    _visibilities: dict[str, int]

    def __init__(self, inputs: Sequence[tuple[str, ObjectFile]], omits_debug_sections: bool) -> None:
        self.errors, self.locals, self.lds_variables = [], [], set()
        self.sections, self.globals, self._defining_files, self._visibilities = {}, {}, {}, {}
        section: Section
        first_input_by_group: dict[str, int] = {}
        for input_index, (file, object_file) in enumerate(inputs):
            for section in object_file.sections:
                is_duplicate_comdat = (
                    section.is_comdat
                    and section.group
                    and first_input_by_group.setdefault(section.group.name, input_index) < input_index
                )
                is_stripped = (
                    omits_debug_sections and section.name.startswith(".debug") and not section.flags & SHF_ALLOC
                )
                if not (is_duplicate_comdat or is_stripped or section.flags & SHF_EXCLUDE):
                    self.sections[section] = file
            self._add_symbols(file, object_file.symbols)
        self._define_array_bounds()
        self._finalize_symbols()

    def find_definition(self, symbol: ElfSymbol) -> ElfSymbol | None:
        if symbol.binding != STB_LOCAL:
            return self.globals.get(symbol.name)
        return symbol if symbol.section in self.sections or symbol.section == SHN_ABS else None

    def _add_symbols(self, file: str, symbols: list[ElfSymbol]) -> None:
        kept_sections = self.sections
        symbol: ElfSymbol
        for symbol in symbols:
            section = symbol.section
            is_defined = section != SHN_UNDEF if isinstance(section, int) else section in kept_sections
            if symbol.binding == STB_LOCAL:
                if is_defined and symbol.name and symbol.kind != STT_SECTION:
                    self.locals.append(symbol)
                continue
            name = symbol.name
            if symbol.visibility != STV_DEFAULT:  # The strictest visibility, which has the lowest value, applies.
                self._visibilities[name] = min(symbol.visibility, self._visibilities.get(name, symbol.visibility))
            if is_defined:
                existing_symbol = self.globals.get(name)
                if existing_symbol is None or self._should_override(file, symbol, existing_symbol):
                    self.globals[name], self._defining_files[name] = symbol, file

    def _should_override(self, file: str, symbol: ElfSymbol, existing_symbol: ElfSymbol) -> bool:
        strength, existing_strength = _get_symbol_strength(symbol), _get_symbol_strength(existing_symbol)
        has_address_space_conflict = (symbol.section == SHN_AMDGPU_LDS) != (existing_symbol.section == SHN_AMDGPU_LDS)
        is_same_constant = (
            symbol.section == existing_symbol.section == SHN_ABS and symbol.value == existing_symbol.value
        )
        if has_address_space_conflict or (strength == existing_strength == _STRONG and not is_same_constant):
            defining_file = self._defining_files[symbol.name]
            message = f"symbol {symbol.name} is defined in both {defining_file} and {file}"
            self.errors.append(make_link_error(file, "duplicate", message, "rename one, or make it local or .weak"))
        elif strength == existing_strength == _TENTATIVE:
            merged_symbol: ElfSymbol = _copy_symbol(existing_symbol)
            self.globals[symbol.name] = merged_symbol
            merged_symbol.size, merged_symbol.value = (
                max(symbol.size, existing_symbol.size),
                max(symbol.value, existing_symbol.value),
            )
        return strength > existing_strength

    def _define_array_bounds(self) -> None:
        """Sort constructors and destructors by priority, and define `__init_array_start` and the other bounds."""
        section: Section
        candidates = [section for section in self.sections if section.name.startswith(_INIT_FINI_SECTIONS)]
        for array_name in _INIT_FINI_SECTIONS if candidates else ():
            array_sections = [section for section in candidates if get_output_section_name(section.name) == array_name]
            array_sections.sort(key=_parse_priority)
            for section in array_sections:
                self.sections[section] = self.sections.pop(section)
            if array_sections:
                for bound, section, value in (
                    ("start", array_sections[0], 0),
                    ("end", array_sections[-1], array_sections[-1].size),
                ):
                    name = f"__{array_name[1:]}_{bound}"
                    self.globals.setdefault(name, ElfSymbol(name, section, value))

    def _finalize_symbols(self) -> None:
        """Allocate common and LDS symbols, and make hidden symbols local."""
        common_section: Section = Section(".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE)
        lds_end: int = 0
        symbol: ElfSymbol
        for name, symbol in self.globals.items():
            visibility: i64 = self._visibilities.get(name, STV_DEFAULT)
            is_hidden = visibility in (STV_HIDDEN, STV_INTERNAL)
            if symbol.section == SHN_ABS and symbol.kind == STT_OBJECT and not is_hidden:
                # The loader uses SHN_ABS as an index into its section table.
                message = f"{name} is an exported @object with an absolute value, which crashes the loader"
                hint = "remove its .type, or make it local or .hidden"
                self.errors.append(make_link_error(self._defining_files[name], "symbol", message, hint))
            if not is_hidden and visibility == symbol.visibility and _get_symbol_strength(symbol) != _TENTATIVE:
                continue
            symbol = self.globals[name] = _copy_symbol(symbol)
            symbol.visibility = visibility
            if is_hidden:
                symbol.binding = STB_LOCAL
            if symbol.section == SHN_COMMON:
                common_section.alignment = max(common_section.alignment, symbol.value)
                symbol.section, symbol.value, symbol.kind = (
                    common_section,
                    align_up(common_section.nobits_size, symbol.value or 1),
                    STT_OBJECT,
                )
                common_section.nobits_size = symbol.value + symbol.size
                self.sections.setdefault(common_section, self._defining_files[name])
            elif symbol.section == SHN_AMDGPU_LDS:
                # Its address is a constant. The loader would look for the section of a global object.
                symbol.section, symbol.value = SHN_ABS, align_up(lds_end, symbol.value or 1)
                symbol.binding, symbol.kind = STB_LOCAL, STT_NOTYPE
                lds_end = symbol.value + symbol.size
                if symbol.size:
                    self.lds_variables.add(symbol)


def _parse_priority(section: Section) -> int:
    """Return the priority at the end of the name of `section`. A section without a priority sorts last."""
    suffix = section.name.rpartition(".")[2]
    return int(suffix) if suffix.isdecimal() and len(suffix) <= 5 else 100_000


def _get_symbol_strength(symbol: ElfSymbol) -> i64:
    if symbol.section == SHN_COMMON or symbol.section == SHN_AMDGPU_LDS:
        return _TENTATIVE
    return _WEAK if symbol.binding == STB_WEAK else _STRONG


def _copy_symbol(symbol: ElfSymbol) -> ElfSymbol:
    return ElfSymbol(
        symbol.name, symbol.section, symbol.value, symbol.size, symbol.binding, symbol.kind, symbol.visibility
    )
