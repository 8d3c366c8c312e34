"""`.amdgpu_info` blocks, which record each function's resources and callees for the linker in `.amdgpu.info`.

An entry of that section is a kind byte, a size byte and a payload.
"""

from collections.abc import Callable

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.directives.blocks import advance_to_next_statement, make_unclosed_block_error
from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.sections import SectionBuffer
from amdgpu_core.diagnostics import Lossy, Rejected, nearest
from amdgpu_core.objects.elf import model
from amdgpu_core.objects.elf.structures import SHT_STRTAB
from amdgpu_core.syntax.expression_tree import make_symbol_expr
from amdgpu_core.syntax.identifiers import AsmSymbol

type SymbolUse = tuple[AsmSymbol, SourceRange]

_END_DIRECTIVE = ".end_amdgpu_info"
_FUNCTION, _FLAGS, _SGPRS, _VGPRS, _AGPRS, _PRIVATE_SIZE, _USE, _CALL, _INDIRECT_CALL, _TYPE_ID = range(1, 11)
_ENTRY_KINDS = {
    ".amdgpu_flags": _FLAGS,
    ".amdgpu_num_sgpr": _SGPRS,
    ".amdgpu_num_vgpr": _VGPRS,
    ".amdgpu_num_agpr": _AGPRS,
    ".amdgpu_private_segment_size": _PRIVATE_SIZE,
    ".amdgpu_use": _USE,
    ".amdgpu_call": _CALL,
    ".amdgpu_indirect_call": _INDIRECT_CALL,
    ".amdgpu_typeid": _TYPE_ID,
}
_MAX_FLAGS, _MAX_UINT32 = 0b111, 0xFFFFFFFF
_NO_STRING = _MAX_UINT32


class FunctionInfoState:
    def __init__(self, parser: AsmParser) -> None:
        self.parser = parser
        self.functions: dict[AsmSymbol, SourceRange] = {}
        self.resources: dict[AsmSymbol, dict[int, int]] = {}
        """The integer entries of each function, by kind."""
        self.references: dict[int, dict[AsmSymbol, list[SymbolUse | bytes]]] = {
            kind: {} for kind in (_USE, _CALL, _INDIRECT_CALL, _TYPE_ID)
        }
        """The symbol and string entries, by kind and function."""
        self._string_offsets: dict[bytes, int] = {b"": _NO_STRING}

    def on_finish(self) -> None:
        """Emit the entries in LLVM's order, which starts with the functions that have resources."""
        functions = [*self.resources, *(function for entries in self.references.values() for function in entries)]
        if not functions:
            return
        section = self.parser.streamer.get_or_create_section(".amdgpu.info", model.SHT_PROGBITS, model.SHF_EXCLUDE)
        for function in dict.fromkeys(functions):
            self._emit_entry(section, _FUNCTION, (function, self.functions[function]))
            if resources := self.resources.get(function):
                for kind in range(_FLAGS, _USE):
                    if kind != _AGPRS or resources.get(kind):
                        self._emit_entry(section, kind, resources.get(kind, 0))
            for kind, entries in self.references.items():
                for payload in entries.get(function, ()):
                    self._emit_entry(
                        section, kind, self._add_string(payload) if isinstance(payload, bytes) else payload
                    )

    def _emit_entry(self, section: SectionBuffer, kind: int, payload: int | SymbolUse) -> None:
        if isinstance(payload, int):
            section.emit_bytes(bytes([kind, 4]) + payload.to_bytes(4, "little"), 1)
        else:
            symbol, source_range = payload
            section.emit_bytes(bytes([kind, 8]), 1)
            fixup = Fixup(section, section.reserve_bytes(8), 8, make_symbol_expr(symbol), source_range)
            self.parser.streamer.fixups.append(fixup)

    def _add_string(self, string: bytes) -> int:
        """Return the offset of `string` in `.amdgpu.strtab`."""
        if string not in self._string_offsets:
            table = self.parser.streamer.get_or_create_section(".amdgpu.strtab", SHT_STRTAB, model.SHF_EXCLUDE)
            table.reserve_bytes(not table.size)
            self._string_offsets[string] = table.size
            table.emit_bytes(string + b"\0", 1)
        return self._string_offsets[string]


def _parse_symbol(parser: AsmParser) -> SymbolUse:
    symbol = parser.context.identifiers.get_or_create_symbol(parser.lexer.expect_identifier("a symbol"))
    symbol.is_referenced = True
    return symbol, parser.diagnostics.get_statement_range()


def _parse_entry(parser: AsmParser, function: AsmSymbol, name: str) -> None:
    state: FunctionInfoState = parser.get_state(FunctionInfoState)
    if (kind := _ENTRY_KINDS.get(name)) is None:
        hint = nearest(name, [*_ENTRY_KINDS, _END_DIRECTIVE]) or f"end the block with {_END_DIRECTIVE}"
        raise Rejected(f"unknown .amdgpu_info directive {name}", hint)
    if kind >= _USE:
        payload = _parse_symbol(parser) if kind <= _CALL else parser.lexer.expect_string()
        state.references[kind].setdefault(function, []).append(payload)
        return
    value, maximum = parser.expression_parser.parse_absolute(), _MAX_FLAGS if kind == _FLAGS else _MAX_UINT32
    if not 0 <= value <= maximum:
        raise Lossy(f"{name} {value} is out of range", f"the range is 0 to {maximum}")
    state.resources.setdefault(function, {})[kind] = value


def parse_amdgpu_info(parser: AsmParser) -> None:
    lexer = parser.lexer
    function, header_range = _parse_symbol(parser)
    parser.get_state(FunctionInfoState).functions.setdefault(function, header_range)
    lexer.expect_end()
    while advance_to_next_statement(lexer):
        try:
            name = lexer.expect_identifier(f"a directive or {_END_DIRECTIVE}").text
            if name == _END_DIRECTIVE:
                return
            _parse_entry(parser, function, name)
            lexer.expect_end()
        except Rejected as error:
            parser.recover_from_error(error)
    raise make_unclosed_block_error(lexer, header_range.start, _END_DIRECTIVE)


DIRECTIVES: dict[str, Callable[[AsmParser], None]] = {".amdgpu_info": parse_amdgpu_info}
