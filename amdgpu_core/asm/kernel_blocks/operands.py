"""Resolves register names in operands, and records the registers that the source names by number."""

from collections.abc import Callable
from typing import final

from amdgpu_core.asm.kernel_blocks.allocator import get_register_mask, merge_masks
from amdgpu_core.asm.kernel_blocks.names import HALF_SUFFIXES, NameTable
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import registers_in
from amdgpu_core.isa.registers import Register
from amdgpu_core.support.native import i64
from amdgpu_core.syntax.expression_tree import OR
from amdgpu_core.syntax.expressions import DEPENDS_ON_LOCATION
from amdgpu_core.syntax.identifiers import Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, GENERATED_FILE, INSERTED_FILE
from amdgpu_core.syntax.sources import SourceError

_SYNTHETIC_FILES = (GENERATED_FILE, INSERTED_FILE)


@final
class RegisterResolver:
    """The operand parser calls it only for a text that is not in its cache, which each change of scope invalidates."""

    _parser: AsmParser
    _names: NameTable
    _use_entry_register: Callable[[str], Register]
    numbered_registers: dict[str, int]
    """The masks to which the current statement adds."""

    def __init__(self, parser: AsmParser, names: NameTable, use_entry_register: Callable[[str], Register]) -> None:
        self._parser, self._names, self._use_entry_register = parser, names, use_entry_register
        self.numbered_registers = {}

    def add_numbered_register(self, key: int) -> None:
        parser = self._parser
        if parser.lexer.frame.file in _SYNTHETIC_FILES:
            self._prevent_caching()
            return
        try:
            (register,) = registers_in(parser.operand_parser.interner.get_argument(key))
        except Rejected:  # The matcher reports a register that the target lacks.
            return
        merge_masks(self.numbered_registers, {register.file.name: get_register_mask(register)})

    def parse_register(self, name: Identifier) -> int:
        """Parse the rest of an operand that starts with the register name `name`, and return its key."""
        lexer = self._parser.lexer
        start: i64 = lexer.get_token_end() - name.length
        if name.named_range_key and lexer.peek_char() != ord("["):  # such as a whole register before a modifier
            self._require_operand_end(name.text, start)
            return name.named_range_key
        text, suffix = (name.text[:-2], name.text[-2:]) if name.text.endswith(HALF_SUFFIXES) else (name.text, "")
        binding = self._names.bindings[name]
        register = self._use_entry_register(text) if binding.is_entry else binding.value
        assert isinstance(register, Register)
        first, count = register.first, register.width
        if not suffix and lexer.accept_char(ord("[")):
            index, count = self._parse_indices(text, register, start)
            first += index
            following = lexer.get_slice(lexer.position, lexer.find_identifier_end(lexer.position)).decode()
            suffix = following if following in HALF_SUFFIXES else ""
            lexer.position += len(suffix)
        if suffix and count > 1:
            message = f"{suffix} selects a half of one register, but this is a range of {count}"
            raise SourceError(message, start, lexer.position, f"write {text}[0]{suffix}", "operand")
        self._require_operand_end(text, start)
        half = HALF_SUFFIXES.index(suffix) if suffix else None
        return self._names.get_register_key(Register(register.file, first, count, half))

    def _parse_indices(self, name: str, register: Register, start: int) -> tuple[int, int]:
        """Parse `first]` or `first:last]`, and return the first index and the count."""
        lexer, expression_parser = self._parser.lexer, self._parser.expression_parser
        first = expression_parser.parse_absolute()
        last = expression_parser.parse_absolute() if lexer.accept_char(ord(":")) else first
        lexer.expect_char(ord("]"))
        if not 0 <= first <= last < register.width:
            indices = f"{first}:{last}" if first != last else first
            reason = "ends before it starts" if 0 <= last < first else f"is outside {name}"
            valid = f"its indices are 0 to {register.width - 1}" if register.width > 1 else "its only index is 0"
            hint = f"{name} is {register}, so {valid}"
            raise SourceError(f"{name}[{indices}] {reason}", start, lexer.position, hint, "operand")
        return first, last - first + 1

    def _require_operand_end(self, name: str, start: i64) -> None:
        """Commas are optional, so the `+1` of `name+1` would otherwise be the next operand."""
        lexer = self._parser.lexer
        if lexer.look_ahead(0) not in (ord(","), END_OF_STATEMENT):
            if self._parser.expression_parser.peek_operator() not in (0, OR):
                message = f"{name} is a register, so it cannot be used in an expression"
                raise SourceError(message, start, lexer.position + 1, f"for an element, write {name}[1]", "operand")
            self._prevent_caching()  # The same text may precede an operator in another line.

    def _prevent_caching(self) -> None:
        self._parser.expression_parser.dependency_flags |= DEPENDS_ON_LOCATION
