"""Emits DWARF's primitive values into a section."""

from collections.abc import Iterator
from contextlib import contextmanager

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.directives.data import encode_leb128
from amdgpu_core.asm.fixups import Fixup
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.asm.streamer import create_label
from amdgpu_core.objects.elf.model import SHT_PROGBITS
from amdgpu_core.syntax.expression_tree import SUBTRACT, Expr, make_symbol_expr
from amdgpu_core.syntax.identifiers import AsmSymbol

ADDRESS_SIZE = 8
OFFSET_SIZE = 4
"""The size of a length or a section offset in the 32-bit DWARF format."""


def encode_uleb128s(*values: int) -> bytes:
    return b"".join([encode_leb128(value, False) for value in values])


class DwarfWriter:
    """Appends to the section `name`, after any content that the source emitted there."""

    def __init__(self, parser: AsmParser, name: str, flags: int = 0) -> None:
        self._parser = parser
        self.buffer = parser.streamer.get_or_create_section(name, SHT_PROGBITS, flags)
        self.start = self.create_current_label()

    def create_current_label(self) -> AsmSymbol:
        return create_label(self.buffer, self.buffer.size)

    def emit_bytes(self, content: bytes) -> None:
        self.buffer.emit_bytes(content, 1)

    def emit_integer(self, value: int, size: int) -> None:
        self.buffer.emit_integer(value, size)

    def emit_string(self, text: bytes) -> None:
        self.emit_bytes(text + b"\0")

    def emit_reference(
        self, symbol: AsmSymbol, size: int, is_pc_relative: bool = False, source_range: SourceRange | None = None
    ) -> None:
        """Reserve `size` bytes with a fixup for `symbol`: an address, or an offset into another debug section."""
        expr = make_symbol_expr(symbol)
        if is_pc_relative:
            expr = Expr(SUBTRACT, [expr, make_symbol_expr(self.create_current_label())])
        self._add_fixup(self.buffer.reserve_bytes(size), size, expr, source_range)

    def add_address_fixup(self, offset: int, symbol: AsmSymbol) -> None:
        """Add a fixup for the address of `symbol` at `offset`, in bytes that were already emitted."""
        self._add_fixup(offset, ADDRESS_SIZE, make_symbol_expr(symbol), None)

    def _add_fixup(self, offset: int, size: int, expr: Expr, source_range: SourceRange | None) -> None:
        source_range = source_range or self._parser.diagnostics.get_statement_range()
        self._parser.streamer.fixups.append(Fixup(self.buffer, offset, size, expr, source_range))

    @contextmanager
    def prefix_length(self, alignment: int = 1) -> Iterator[None]:
        """Emit a length field for the bytes of the `with` block, which are zero-padded to `alignment`."""
        offset = self.buffer.reserve_bytes(OFFSET_SIZE)
        yield
        self.buffer.reserve_bytes(-self.buffer.size % alignment)
        self.buffer.patch_bits(offset, self.buffer.size - offset - OFFSET_SIZE, OFFSET_SIZE)
