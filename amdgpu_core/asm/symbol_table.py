"""Builds the ELF symbols, relocations and section contents after the last pass."""

from functools import partial
from typing import Any, final

from amdgpu_core.asm.diagnostic_engine import make_diagnostic
from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Diagnostic, Rejected
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import ElfSymbol
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64, wrap_i64
from amdgpu_core.syntax.expression_tree import RelocatableValue, make_symbol_expr
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.sources import encode_text

_ARRAYS_BY_BOUND = {
    f"__{name}_array_{bound}": f".{name}_array." for name in ("init", "fini") for bound in ("start", "end")
}
_make_relocation = partial(tuple.__new__, model.Relocation)
"""Bypasses the named tuple's slow Python constructor, since compiler output has thousands of relocations."""


def resolve_symbols(parser: AsmParser) -> None:
    """Evaluate the symbols that were assigned expressions. A symbol whose value is an address becomes a label."""
    name: Identifier
    buffer: SectionBuffer
    for buffer in parser.streamer.sections.values():  # A section's name is a symbol for its start.
        name = parser.context.identifiers.intern_bytes(encode_text(buffer.section.name))
        if name.symbol is not None and not name.symbol.is_defined and name.symbol.binding < 0:
            name.symbol.is_defined, name.symbol.section = True, buffer
            name.symbol.is_omitted = True
    for name in parser.context.identifiers.symbol_identifiers:
        symbol: AsmSymbol | None = name.symbol
        if symbol is None or symbol.expr is None or parser.diagnostics.is_aborted:
            continue
        try:
            value: RelocatableValue | None = parser.expression_parser.evaluator.evaluate_relocatable(
                make_symbol_expr(symbol)
            )
            if symbol.binding > model.STB_LOCAL and value is not None and value.subtracted_symbol is not None:
                parser.expression_parser.evaluate_absolute(symbol.expr)  # raises: no ELF symbol has such a value
        except Rejected as error:
            parser.diagnostics.report_error(error, symbol.source_range)
            symbol.expr, symbol.is_absolute = None, True
            continue
        if value is None or value.specifier or value.subtracted_symbol is not None:
            continue
        base: AsmSymbol | None = value.added_symbol
        if base is None:
            symbol.expr, symbol.is_absolute, symbol.value = None, True, value.constant
        elif base.section is not None:
            symbol.expr, symbol.section, symbol.value = None, base.section, base.value + value.constant
            symbol.kind = symbol.kind or base.kind
            symbol.size = symbol.size or base.size


def find_loader_symbols(parser: AsmParser) -> list[AsmSymbol]:
    """Return the symbols that the HSA loader treats specially: descriptors, and exported absolute objects."""
    symbols: list[AsmSymbol] = []
    name: Identifier
    if parser.context.os_abi != model.OSABI_HSA:
        return symbols
    for name in parser.context.identifiers.symbol_identifiers:
        symbol: AsmSymbol | None = name.symbol
        if symbol is None or (symbol.binding <= 0 and not symbol.kind):
            continue
        is_object: bool = symbol.kind == model.STT_OBJECT
        is_global: bool = symbol.binding > model.STB_LOCAL
        if symbol.is_absolute:
            if is_object and is_global:
                symbols.append(symbol)
        elif symbol.name.endswith(".kd") and (is_object or not symbol.kind):
            symbols.append(symbol)
    return symbols


@final
class SymbolTableBuilder:
    parser: AsmParser
    elf_symbols: list[ElfSymbol]
    section_symbols: list[Any]

    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.elf_symbols = []
        self.section_symbols = []
        name: Identifier
        for name in parser.context.identifiers.symbol_identifiers:
            symbol: AsmSymbol | None = name.symbol
            if symbol is None or symbol.expr is not None or symbol.is_omitted:
                continue
            if symbol.binding > model.STB_LOCAL or not symbol.is_temporary:
                self.get_elf_symbol(symbol)

    def get_elf_symbol(self, symbol: AsmSymbol) -> Any:
        if symbol.elf_symbol is None:
            section: Any = model.SHN_ABS if symbol.is_absolute else symbol.special_section
            if symbol.section is not None:
                buffer: SectionBuffer = symbol.section
                section = buffer.section
                if buffer.section.flags & model.SHF_TLS:
                    symbol.kind = model.STT_TLS
            binding: i64 = symbol.binding
            if binding < 0:
                binding = model.STB_LOCAL if symbol.is_defined else model.STB_GLOBAL
            size = 0 if symbol.size is None else self._evaluate_size(symbol)
            symbol.elf_symbol = ElfSymbol(
                symbol.name, section, _convert_to_unsigned(symbol.value), size, binding, symbol.kind, symbol.visibility
            )
            self.elf_symbols.append(symbol.elf_symbol)
        return symbol.elf_symbol

    def _evaluate_size(self, symbol: AsmSymbol) -> int:
        try:
            return _convert_to_unsigned(self.parser.expression_parser.evaluate_absolute(symbol.size))
        except Rejected as error:
            self.parser.diagnostics.report_error(error, symbol.source_range)
            return 0

    def add_relocations(self, relocations: list[Any]) -> list[Diagnostic]:
        """Add the result of `resolve_fixups` to the sections, and return an error for each undefined symbol."""
        undefined_errors: dict[AsmSymbol, Diagnostic] = {}
        fixup: Fixup
        symbol: AsmSymbol
        for fixup, relocation_type, symbol, addend in relocations:
            self._add_relocation(fixup, relocation_type, symbol, addend)
            if symbol.is_defined or symbol.binding == model.STB_WEAK or symbol in undefined_errors:
                continue
            if self._is_array_bound(symbol.name):
                continue
            if fixup.section.section.flags & model.SHF_ALLOC and len(undefined_errors) < limits.DIAGNOSTICS:
                error = self.parser.expression_parser.make_undefined_error(
                    symbol, "is never defined", len(undefined_errors) < limits.SYMBOL_SUGGESTIONS
                )
                undefined_errors[symbol] = make_diagnostic(error, fixup.source_range, "error")
        return list(undefined_errors.values())

    def _is_array_bound(self, name: str) -> bool:
        """Return whether the linker defines `name`, as a bound of this source's constructors or destructors."""
        array_name = _ARRAYS_BY_BOUND.get(name)
        if array_name is not None:
            for buffer in self.parser.streamer.sections.values():
                if f"{buffer.section.name}.".startswith(array_name):
                    return True
        return False

    def _add_relocation(self, fixup: Fixup, relocation_type: i64, symbol: AsmSymbol, addend: i64) -> None:
        buffer: SectionBuffer | None = symbol.section
        uses_got: bool = relocation_type in (model.R_GOTPCREL, model.R_GOTPCREL32_LO, model.R_GOTPCREL32_HI)
        # A linker may reorder the entries of a mergeable section, and identifies the entry by the symbol's value.
        if (
            buffer is None
            or symbol.binding > model.STB_LOCAL
            or uses_got
            or (addend and buffer.section.flags & model.SHF_MERGE)
        ):
            elf_symbol = self.get_elf_symbol(symbol)
        else:
            if buffer.symbol is None:
                buffer.symbol = ElfSymbol("", buffer.section, kind=model.STT_SECTION)
                self.section_symbols.append(buffer.symbol)
            elf_symbol, addend = buffer.symbol, wrap_i64(addend + symbol.value)
        fixup.section.section.relocations.append(_make_relocation((fixup.offset, relocation_type, elf_symbol, addend)))

    def finalize_sections(self) -> list[Any]:
        """Move the contents and the group of each buffer to its ELF section, and return the sections."""
        is_recording: bool = self.parser.streamer.source_map is not None  # a source map refers to the buffers
        buffer: SectionBuffer
        for buffer in self.parser.streamer.sections.values():
            section = buffer.section
            if section.kind != model.SHT_NOBITS:
                section.data = buffer.get_contents() if is_recording else buffer.take_contents()
            elif buffer.storage.count(0) == len(buffer.storage) and not section.relocations:
                section.nobits_size = buffer.size
            else:
                message = f"section {section.name} is @nobits, so it can hold only zeros"
                self.parser.diagnostics.report_error(Rejected(message, code="lossy"))
            if buffer.group is not None:
                section.group = self.get_elf_symbol(buffer.group)
                if not buffer.group.is_defined and not buffer.group.is_referenced and buffer.group.binding < 0:
                    section.group.section, section.group.binding = section, model.STB_LOCAL
        return [buffer.section for buffer in self.parser.streamer.sections.values()]

    def list_symbols(self) -> list[Any]:
        return [*self.section_symbols, *self.elf_symbols]


def _convert_to_unsigned(value: i64) -> int:
    unbounded_value: int = value
    return unbounded_value if value >= 0 else unbounded_value + 0x10000000000000000
