"""Applies static relocations, and emits dynamic relocations for values that depend on the load address.

The ROCm loader never preempts a defined symbol, so the linker binds every reference.
"""

from struct import Struct
from typing import Final, final

from amdgpu_core.diagnostics import Diagnostic, nearest
from amdgpu_core.linker.layout import OutputLayout
from amdgpu_core.linker.symbols import SymbolResolver, make_link_error
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.model import ElfSymbol, Relocation, Section
from amdgpu_core.objects.elf.structures import RELA, RELOCATION_SIZES
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64

_ABSOLUTE, _RELATIVE, _GOT_RELATIVE, _BRANCH = range(4)
_POINTER_SIZE: Final = 8
_RANGE_CHECKED: Final = -1


@final
class _RelocationInfo:
    base: i64
    size: i64
    shift: i64
    """The right shift of a value that is truncated to its field, or `_RANGE_CHECKED`."""
    field_format: Struct
    field_mask: int

    def __init__(self, base: i64, size: i64, shift: i64) -> None:
        self.base, self.size, self.shift = base, size, shift
        self.field_format = Struct({2: "<H", 4: "<I", 8: "<Q"}[size])
        self.field_mask = int.from_bytes(b"\xff" * size)

    def is_in_range(self, value: int) -> bool:
        """An absolute value may be signed or unsigned. Any other is signed."""
        signed_maximum = self.field_mask >> 1
        return ~signed_maximum <= value <= (self.field_mask if self.base == _ABSOLUTE else signed_maximum)


_RELOCATION_INFO = {
    kind: _RelocationInfo(base, RELOCATION_SIZES.get(kind, 4), shift)
    for kind, base, shift in (
        (model.R_ABS32_LO, _ABSOLUTE, 0),
        (model.R_ABS32_HI, _ABSOLUTE, 32),
        (model.R_ABS32, _ABSOLUTE, _RANGE_CHECKED),
        (model.R_ABS64, _ABSOLUTE, 0),
        (model.R_REL32, _RELATIVE, _RANGE_CHECKED),
        (model.R_REL64, _RELATIVE, 0),
        (model.R_REL32_LO, _RELATIVE, 0),
        (model.R_REL32_HI, _RELATIVE, 32),
        (model.R_GOTPCREL, _GOT_RELATIVE, _RANGE_CHECKED),
        (model.R_GOTPCREL32_LO, _GOT_RELATIVE, 0),
        (model.R_GOTPCREL32_HI, _GOT_RELATIVE, 32),
        (model.R_REL16, _BRANCH, _RANGE_CHECKED),
    )
}


@final
class Relocator:
    """The constructor scans the relocations to size the GOT and the dynamic table. Apply them after layout."""

    errors: list[Diagnostic]
    got: Section
    dynamic_relocations: list[tuple[Section, Relocation]]
    proxy_symbols: dict[ElfSymbol, ElfSymbol]
    """Unnamed `.dynsym` entries for symbols that are local, or whose type the loader cannot resolve."""
    _resolver: SymbolResolver
    _static_relocations: dict[Section, list[Relocation]]
    _got_slots: dict[ElfSymbol, tuple[Section, int]]
    """The section and offset of each symbol's GOT slot."""
    _input_slots: dict[tuple[Section | int, int], tuple[Section, int]]
    _got_size: i64
    _reported_undefined: set[tuple[str, str]]
    _null_symbol: ElfSymbol

    def __init__(self, resolver: SymbolResolver) -> None:
        self.errors, self.dynamic_relocations, self._reported_undefined = [], [], set()
        self.got = Section(".got", model.SHT_PROGBITS, model.SHF_ALLOC | model.SHF_WRITE, b"", _POINTER_SIZE)
        self.proxy_symbols, self._got_slots, self._got_size = {}, {}, 0
        self._resolver = resolver
        self._static_relocations = {section: [] for section in (*resolver.sections, self.got)}
        self._input_slots = self._find_input_slots()
        self._null_symbol = ElfSymbol("", model.SHN_ABS)
        for section in resolver.sections:
            self._scan_relocations(section)
        self.got.data = bytes(self._got_size)

    def _find_input_slots(self) -> dict[tuple[Section | int, int], tuple[Section, int]]:
        """Index the pointers in the inputs' `.got` sections by target. Disassembled sources contain such sections."""
        slots = {}
        section: Section
        for section in self._resolver.sections:
            for offset, kind, symbol, addend in section.relocations if section.name == ".got" else ():
                if kind == model.R_ABS64 and (definition := self._resolver.find_definition(symbol)):
                    slots[definition.section, definition.value + addend] = section, offset
        return slots

    def _add_got_slot(self, symbol: ElfSymbol) -> tuple[Section, int]:
        offset = self._got_size
        self._got_size += _POINTER_SIZE
        self._add_absolute_relocation(self.got, Relocation(offset, model.R_ABS64, symbol, 0))
        return self.got, offset

    def _scan_relocations(self, section: Section) -> None:
        """Most relocations repeat the type and the symbol of an earlier static one, and skip the full scan."""
        static_relocations: list[Relocation] = self._static_relocations[section]
        static_references: set[tuple[int, ElfSymbol]] = set()
        max_offset = len(section.data) - _POINTER_SIZE
        for relocation in section.relocations:
            offset, kind, symbol, _ = relocation
            if (kind, symbol) in static_references and offset <= max_offset:
                static_relocations.append(relocation)
            else:
                self._scan_relocation(section, relocation)
                if static_relocations and static_relocations[-1] is relocation:
                    static_references.add((kind, symbol))

    def _scan_relocation(self, section: Section, relocation: Relocation) -> None:
        offset, kind, referenced_symbol, addend = relocation
        info: _RelocationInfo | None = _RELOCATION_INFO.get(kind)
        if info is None or offset + info.size > len(section.data):
            if kind:
                reason = "is outside its section" if info else f"has the unknown relocation type {kind}"
                self._report_error(section, relocation, reason)
            return
        is_allocated = section.flags & model.SHF_ALLOC
        symbol = self._resolver.find_definition(referenced_symbol)
        if symbol is None:
            if is_allocated and referenced_symbol.binding != model.STB_WEAK:
                self._report_undefined(section, relocation)
                return
            symbol = self._null_symbol
        if info.base == _GOT_RELATIVE:
            if symbol not in self._got_slots:
                input_slot = self._input_slots.get((symbol.section, symbol.value))
                self._got_slots[symbol] = input_slot or self._add_got_slot(symbol)
        elif is_allocated and info.base == _ABSOLUTE:
            self._add_absolute_relocation(section, Relocation(offset, kind, symbol, addend))
            return
        elif is_allocated and not _is_load_dependent(symbol):
            self._report_error(section, relocation, "is PC-relative, but the symbol has no address in the code object")
            return
        self._static_relocations[section].append(
            relocation if symbol is referenced_symbol else Relocation(offset, kind, symbol, addend)
        )

    def _add_absolute_relocation(self, section: Section, relocation: Relocation) -> None:
        symbol: ElfSymbol = relocation.symbol
        if not _is_load_dependent(symbol):
            self._static_relocations[section].append(relocation)
            return
        self.dynamic_relocations.append((section, relocation))
        is_resolvable_by_loader = symbol.binding != model.STB_LOCAL and symbol.kind in (
            model.STT_OBJECT,
            model.STT_FUNC,
        )
        if relocation.kind != model.R_ABS64 and not is_resolvable_by_loader and symbol not in self.proxy_symbols:
            self.proxy_symbols[symbol] = ElfSymbol("", symbol.section, symbol.value, kind=model.STT_OBJECT)

    def apply_relocations(self, layout: OutputLayout) -> None:
        for section, relocations in self._static_relocations.items():
            if relocations:
                self._relocate_section(section, relocations, layout)

    def _relocate_section(self, section: Section, relocations: list[Relocation], layout: OutputLayout) -> None:
        section_addresses, contents = layout.section_addresses, layout.get_output_view(section)
        section_address = section_addresses[section][1]
        symbol_addresses: dict[ElfSymbol, int] = {}
        for relocation in relocations:
            offset, kind, symbol, addend = relocation
            info: _RelocationInfo = _RELOCATION_INFO[kind]
            base: i64 = info.base
            if base == _GOT_RELATIVE:
                got, slot_offset = self._got_slots[symbol]
                value = addend + section_addresses[got][1] + slot_offset
            else:
                if symbol not in symbol_addresses:
                    symbol_addresses[symbol] = _get_symbol_address(symbol, layout)
                value = addend + symbol_addresses[symbol]
            if base != _ABSOLUTE:
                value -= section_address + offset
            if base == _BRANCH:  # A branch offset is in dwords from the next instruction.
                value, misalignment = divmod(value - 4, 4)
                if misalignment:
                    self._report_error(section, relocation, "is a branch to an address that is not a multiple of 4")
            if info.shift > 0:
                value >>= info.shift
            elif info.shift == _RANGE_CHECKED and not info.is_in_range(value):
                self._report_error(
                    section, relocation, f"has the value {value}, which does not fit in {8 * info.size} bits"
                )
            info.field_format.pack_into(contents, offset, value & info.field_mask)

    def get_target_address(self, relocation: Relocation, layout: OutputLayout) -> int | None:
        """Return the address of the relocation's symbol plus its addend, or None if the symbol is not defined."""
        definition = self._resolver.find_definition(relocation.symbol)
        return None if definition is None else _get_symbol_address(definition, layout) + relocation.addend

    def build_dynamic_table(self, layout: OutputLayout, dynamic_symbols: list[ElfSymbol]) -> bytes:
        symbol_indices = {symbol: index for index, symbol in enumerate(dynamic_symbols, 1)}
        entries = []
        for section, (offset, kind, symbol, addend) in self.dynamic_relocations:
            relocated_address = layout.section_addresses[section][1] + offset
            if kind == model.R_ABS64:
                address = (_get_symbol_address(symbol, layout) + addend + (1 << 63)) % (1 << 64) - (1 << 63)
                entries.append(RELA.pack(relocated_address, model.R_RELATIVE64, 0, address))
            else:
                entries.append(
                    RELA.pack(relocated_address, kind, symbol_indices[self.proxy_symbols.get(symbol, symbol)], addend)
                )
        return b"".join(entries)

    def _report_error(self, section: Section, relocation: Relocation, reason: str) -> None:
        message = f"the reference to {relocation.symbol.name} at {section.name}+{relocation.offset:#x} {reason}"
        self.errors.append(make_link_error(self._resolver.sections[section], "relocation", message))

    def _report_undefined(self, section: Section, relocation: Relocation) -> None:
        file, name = self._resolver.sections[section], relocation.symbol.name
        if (file, name) not in self._reported_undefined:
            self._reported_undefined.add((file, name))
            has_hint = len(self._reported_undefined) <= limits.SYMBOL_SUGGESTIONS
            hint = nearest(name, self._resolver.globals) if has_hint else ""
            message = f"undefined symbol {name}, used at {section.name}+{relocation.offset:#x}"
            self.errors.append(make_link_error(file, "undefined", message, hint or "define it, and make it .globl"))


def _is_load_dependent(symbol: ElfSymbol) -> bool:
    """Return whether the address of `symbol` depends on the load address of the code object."""
    return isinstance(symbol.section, Section) and bool(symbol.section.flags & model.SHF_ALLOC)


def _get_symbol_address(symbol: ElfSymbol, layout: OutputLayout) -> int:
    if isinstance(symbol.section, Section):
        return layout.section_addresses[symbol.section][1] + symbol.value
    return symbol.value - (symbol.value >> 63 << 64)
