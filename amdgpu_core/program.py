"""An assembled program, and its output formats."""

from typing import Any

from amdgpu_core.diagnostics import AssemblyError, Diagnostic, Location
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import SHF_ALLOC, SHF_EXECINSTR, ObjectFile
from amdgpu_core.support.native import wrap_i64
from amdgpu_core.support.records import Record
lazy from amdgpu_core.linker.driver import link_objects
lazy from amdgpu_core.objects.elf.reader import read_elf, read_object
lazy from amdgpu_core.objects.elf.structures import Chunks
lazy from amdgpu_core.objects.elf.writer import build_object_chunks

_PC_RELATIVE_RELOCATIONS = (model.R_REL16, model.R_REL32, model.R_REL32_LO, model.R_REL32_HI, model.R_REL64)
_GOT_RELOCATIONS = (model.R_GOTPCREL, model.R_GOTPCREL32_LO, model.R_GOTPCREL32_HI)
_BINDINGS = frozendict({model.STB_LOCAL: "local", model.STB_WEAK: "weak"})
_KINDS = frozendict({model.STT_FUNC: "function", model.STT_OBJECT: "object", model.STT_AMDGPU_HSA_KERNEL: "kernel"})
_SPECIAL_SECTIONS = frozendict({model.SHN_UNDEF: "undefined", model.SHN_ABS: "constant", model.SHN_AMDGPU_LDS: "lds"})


class Symbol(Record):
    """An entry of a program's symbol table."""

    name: str
    kind: str
    """`kernel`, `function`, `object`, `label`, `constant`, `lds`, `common` or `undefined`."""
    binding: str
    """`local`, `global` or `weak`."""
    section: str | None
    value: int
    """Its offset in `section`, its signed value if it is a constant, or the alignment of an unallocated variable."""
    size: int


class Program:
    """The result of `assemble`. It is immutable and can be pickled."""

    def __init__(
        self,
        name: str,
        target: str,
        object_file: ObjectFile,
        diagnostics: tuple[Diagnostic, ...] = (),
        includes: tuple[str, ...] = (),
        undefined_symbol_errors: tuple[Diagnostic, ...] = (),
        wave_size: int | None = None,
    ) -> None:
        self.name = name
        self.target = target
        """The target ID."""
        self.object_file = object_file
        self.diagnostics = diagnostics
        """The warnings."""
        self.includes = includes
        """The paths of the files that the source included."""
        self._undefined_symbol_errors = undefined_symbol_errors
        self.wave_size = wave_size
        """The wave size of its code, unless kernel descriptors record that."""

    @property
    def code(self) -> bytes:
        """The bytes of `.text`. Relocations are applied as in `to_hsaco`."""
        text = self.object_file.sections[0]
        if not text.relocations:
            return text.data
        linked_sections = read_elf(self.to_hsaco()).contents.sections
        return next(section.data for section in linked_sections if section.name == text.name)[: len(text.data)]

    @property
    def symbols(self) -> dict[str, Symbol]:
        """The symbol table by name. It omits temporary names, which start with `.L`."""
        entries = [item for item in self.object_file.symbols if item.kind not in (model.STT_SECTION, model.STT_FILE)]
        names, symbols = {entry.name for entry in entries}, {}
        for entry in entries:
            section, value = entry.section, wrap_i64(entry.value)
            if isinstance(section, int):
                kind, section_name = _SPECIAL_SECTIONS.get(section, "common"), None
            else:
                is_kernel = f"{entry.name}.kd" in names
                kind, section_name = "kernel" if is_kernel else _KINDS.get(entry.kind, "label"), section.name
            binding = _BINDINGS.get(entry.binding, "global")
            symbols[entry.name] = Symbol(entry.name, kind, binding, section_name, value, entry.size)
        return symbols

    def to_binary(self) -> bytes:
        """Return `code`, or raise AssemblyError if it depends on a loader or on another section."""
        self._require_defined()
        if dependency := self._find_external_dependency():
            message = f"raw bytes hold .text alone, but the program needs {dependency}"
            raise AssemblyError([Diagnostic("error", "lossy", message, Location(self.name), "write a code object")])
        return self.code

    def _find_external_dependency(self) -> str:
        """Describe the first dependency of `.text` on a loader or on another section. Return "" if there is none."""
        text, *other_sections = self.object_file.sections
        for offset, kind, symbol, _ in text.relocations:
            if not kind:  # R_AMDGPU_NONE
                continue
            reference = f"for the reference at .text+{offset:#x}"
            if symbol.section is not text:
                return f"{getattr(symbol.section, 'name', symbol.name)} {reference}"
            if kind not in _PC_RELATIVE_RELOCATIONS:
                return f"{'a GOT entry' if kind in _GOT_RELOCATIONS else 'an absolute address'} {reference}"
        for section in other_sections:
            if section.size and section.flags & SHF_EXECINSTR:
                return f"a second code section, {section.name}"
            if section.size and section.flags & SHF_ALLOC and not text.size:
                return section.name
        for diagnostic in self.diagnostics:
            if diagnostic.code == "non-executable":
                return f"the instruction at {diagnostic.location}, which is in a data section"
        return ""

    def to_object(self) -> bytes:
        """Return a relocatable ELF object."""
        return b"".join(self.build_object_chunks())

    def to_hsaco(self) -> bytes:
        """Return a code object that ROCm can load. Raise AssemblyError if a symbol is undefined."""
        return b"".join(self.build_hsaco_chunks())

    def build_object_chunks(self) -> Chunks:
        return build_object_chunks(self.object_file)

    def build_hsaco_chunks(self) -> Chunks:
        self._require_defined()
        return link_objects([(self.name, self.object_file)])

    def _require_defined(self) -> None:
        if self._undefined_symbol_errors:
            raise AssemblyError(self._undefined_symbol_errors)

    def __reduce__(self) -> tuple[Any, ...]:
        # Sections and symbols form reference chains that exceed pickle's recursion limit, so serialize them as ELF.
        return _restored, (
            self.name,
            self.target,
            self.to_object(),
            self.diagnostics,
            self.includes,
            self._undefined_symbol_errors,
            self.wave_size,
        )

    def __repr__(self) -> str:
        return f"<Program {self.name} for {self.target}>"


def _restored(name: str, target: str, elf: bytes, *other_arguments: Any) -> Program:
    """Unpickle a Program. Stored pickles refer to this function by name."""
    return Program(name, target, read_object(elf), *other_arguments)
