"""Scoped names of registers and constants."""

import re
from typing import final

from amdgpu_core.asm.diagnostic_engine import SourceRange
from amdgpu_core.asm.parser import AsmParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.registers import Register
from amdgpu_core.mc.operand_interner import make_register_key
from amdgpu_core.objects.elf.model import STT_FUNC
from amdgpu_core.support.native import i64
from amdgpu_core.support.records import Record
from amdgpu_core.syntax.expression_tree import collect_symbols
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.lexer import InputFrame
from amdgpu_core.syntax.sources import decode_text

HALF_SUFFIXES = (".l", ".h")
NAME_PATTERN = re.compile(r'"(?:\\.|[^"\\])*"|[\w.$?]+', re.ASCII)
"""Matches a word, or a string that may contain words."""
_MODIFIER_NAMES = ("neg", "abs", "sext", "lit", "lit64")


class Binding(Record):
    value: Register | int | None
    """None for an entry register that the previous pass did not see in use."""
    source_range: SourceRange
    is_entry: bool = False


@final
class Scope:
    source_range: SourceRange | None
    """The opening directive; None for the whole source."""
    end_range: SourceRange | None
    live_count: i64
    """The allocator's count when the scope opened."""
    shadowed: dict[Identifier, tuple[Binding | None, AsmSymbol | None]]
    """For each name of this scope, its meaning outside."""

    def __init__(self, source_range: SourceRange | None, live_count: i64) -> None:
        self.source_range, self.end_range, self.live_count, self.shadowed = source_range, None, live_count, {}


@final
class NameTable:
    """A bound name has a symbol that is in no symbol table, so that the source cannot define the name again."""

    _parser: AsmParser
    scopes: list[Scope]
    bindings: dict[Identifier, Binding]
    history: dict[str, list[tuple[Binding, Scope]]]
    """Every binding of this pass, by name."""
    line_spans: dict[str, list[tuple[int, float, Register | int]]]
    """A cache for diagnostics: the first and last line and the value of each binding in `history`."""

    def __init__(self, parser: AsmParser) -> None:
        self._parser, self.scopes = parser, [Scope(None, 0)]
        self.bindings, self.history, self.line_spans = {}, {}, {}

    def expect_new_name(self) -> Identifier:
        """Parse a name to declare in the innermost scope. Raise Rejected if it has a meaning that it cannot shadow."""
        parser, lexer = self._parser, self._parser.lexer
        if not lexer.is_identifier_start(char := lexer.peek_char()) or char == ord("."):
            raise lexer.make_expected_error("a name")
        name = lexer.read_identifier()
        binding, symbol = self.bindings.get(name), name.symbol
        if parser.operand_parser.match_table.get_register_key(name.text):
            problem = "is the name of a hardware register"
        elif name in self.scopes[-1].shadowed and binding is not None and not binding.is_entry:
            problem = f"is already declared in this scope, at {format_location(binding.source_range)}"
        elif binding is None and symbol is not None and symbol.is_defined and symbol.kind != STT_FUNC:
            problem = "is already a symbol"
        elif binding is not None and self._is_macro_argument(name, binding):
            problem = f"would hide the {name.text} that was passed to this macro"
        else:
            return name
        raise Rejected(f"{name.text} {problem}", "choose another name", code="symbol")

    def require_register_name(self, name: Identifier) -> None:
        """Raise Rejected if `name` as an operand would be ambiguous."""
        file = self._parser.context.instruction_set.register_prefixes.get(name.text)
        if file is not None and file.size and name.text == file.prefixes[0]:
            message = f"{name.text} is the prefix of registers such as {Register(file, 0, 2)}"
        elif name.text in _MODIFIER_NAMES or name.text.endswith(HALF_SUFFIXES):
            message = f"{name.text} is operand syntax, so it cannot name a register"
        else:
            return
        raise Rejected(message, "choose another name", code="symbol")

    def _is_macro_argument(self, name: Identifier, binding: Binding) -> bool:
        """Return whether the call of a macro that started after `binding` has `name` in its arguments."""
        outer_frames = set(_list_frames(binding.source_range.frame))
        for frame in _list_frames(self._parser.lexer.frame):
            if frame in outer_frames or frame.parent is None:
                break
            text, start = frame.parent.text, frame.call_offset
            line = decode_text(text[start : text.find(b"\n", start)]).partition(";")[0].partition("//")[0]
            if name.text in NAME_PATTERN.findall(line)[1:]:
                return True
        return False

    def bind_name(self, name: Identifier, binding: Binding) -> None:
        self.history.setdefault(name.text, []).append((binding, self.scopes[-1]))
        self._shadow_name(name, binding)
        if not isinstance(binding.value, int):  # The lexer reads the suffix as part of the identifier.
            for suffix in HALF_SUFFIXES:
                self._shadow_name(self._parser.lexer.identifiers.intern_bytes(name.raw_text + suffix.encode()), binding)
        self._invalidate_operands()

    def _shadow_name(self, name: Identifier, binding: Binding) -> None:
        self.scopes[-1].shadowed.setdefault(name, (self.bindings.get(name), name.symbol))
        symbol: AsmSymbol | None = name.symbol
        if not binding.is_entry:  # A symbol of the source takes precedence over an entry register.
            symbol = AsmSymbol(name.text)
            symbol.is_defined = symbol.is_immutable = True
            if isinstance(binding.value, int):
                symbol.is_absolute, symbol.value = True, binding.value
        self._set_meaning(name, binding, symbol)

    def _set_meaning(self, name: Identifier, binding: Binding | None, symbol: AsmSymbol | None) -> None:
        if binding is None:
            del self.bindings[name]
        else:
            self.bindings[name] = binding
        name.is_register_name = binding is not None and not isinstance(binding.value, int)
        value = None if binding is None or binding.is_entry or name.text.endswith(HALF_SUFFIXES) else binding.value
        name.named_range_key = self.get_register_key(value) if isinstance(value, Register) else 0
        name.symbol, name.match_table = symbol, None

    def get_register_key(self, register: Register) -> int:
        """Files are compared by name, since each wave size has its own objects."""
        file_names = [file.name for file in self._parser.operand_parser.interner.register_files]
        half = 0 if register.half is None else 1 + register.half
        return make_register_key(file_names.index(register.file.name), register.first, register.width, half)

    def close_scope(self) -> Scope:
        scope: Scope = self.scopes.pop()
        name: Identifier
        scope.end_range = self._parser.diagnostics.get_statement_range() if self.scopes else None
        for name, (binding, symbol) in scope.shadowed.items():
            self._set_meaning(name, binding, name.symbol if self.bindings[name].is_entry else symbol)
        self._invalidate_operands()
        return scope

    def _invalidate_operands(self) -> None:
        self._parser.lexer.identifiers.syntax_epoch += 1

    def has_symbol(self, name: str) -> bool:
        """Return whether the source defines or imports the symbol `name`. Call this when every scope is closed."""
        symbol = self._parser.lexer.identifiers.intern_bytes(name.encode()).symbol
        return symbol is not None and (symbol.is_defined or symbol.binding >= 0)

    def report_unbound_references(self) -> None:
        """Report each use of a name outside its scope, which would otherwise be an undefined symbol."""
        parser, symbols = self._parser, {}
        for text, bindings in self.history.items():
            symbol = parser.lexer.identifiers.intern_bytes(text.encode()).symbol
            if symbol is not None and not self.has_symbol(text):
                symbols[symbol] = bindings[0][0]
        valid_fixups = []
        for fixup in parser.streamer.fixups if symbols else ():
            if symbol := next(filter(symbols.__contains__, collect_symbols(fixup.expr)), None):
                error = Rejected(f"{symbol.name} is not in scope", describe_scope(symbols[symbol]), code="undefined")
                parser.diagnostics.report_error(error, fixup.source_range)
            else:
                valid_fixups.append(fixup)
        if symbols:
            parser.streamer.fixups = valid_fixups


def describe_scope(binding: Binding) -> str:
    if binding.is_entry:
        return "an entry register has a name only in a .kernel block"
    return f"the name is valid from its declaration at {format_location(binding.source_range)} to the end of that scope"


def format_location(source_range: SourceRange) -> str:
    location = source_range.frame.get_location(source_range.start, source_range.end)
    return f"{location.file}:{location.line}"


def _list_frames(innermost: InputFrame) -> list[InputFrame]:
    frames = [innermost]
    while (parent := frames[-1].parent) is not None:
        frames.append(parent)
    return frames
