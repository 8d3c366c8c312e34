"""Parses the operands of an instruction into interned keys, independently of the mnemonic."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final, final

from amdgpu_core.asm.operand_cache import OperandTextCache
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import PAIR_MARK, registers_in
from amdgpu_core.isa.registers import Register
from amdgpu_core.mc.match_table import MatchTable
from amdgpu_core.mc.operand_interner import (
    ABS,
    LIT,
    LIT64,
    MARKER_BARRED_CALLS,
    MARKER_CALL,
    MARKER_CALLS,
    MARKER_FLOAT,
    MARKER_LIST,
    MARKER_NAMED,
    MARKER_RECORD,
    MARKER_STRING,
    MAX_REGISTER_INDEX,
    MODIFIER_MASK,
    NEG,
    SEXT,
    TAG_PENDING,
    TAG_REGISTER,
    OperandInterner,
    make_register_key,
    select_registers,
)
from amdgpu_core.mc.parsed_operand import ParsedOperand, ParsedOperandList
from amdgpu_core.support.native import Borrowed, Chars, i64
from amdgpu_core.syntax.expression_tree import INT64_MAX, Expr, RelocatableValue
from amdgpu_core.syntax.expressions import DEPENDS_ON_LOCATION, DEPENDS_ON_SYMBOLS, ExpressionParser
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.lexer import END_OF_STATEMENT, FLOAT_TOKEN, INTEGER_TOKEN, INVALID_NUMBER_TOKEN, Lexer
from amdgpu_core.syntax.sources import SourceError, decode_text

_INPUT_MODIFIERS = {"neg": NEG, "abs": ABS, "sext": SEXT, "lit": LIT, "lit64": LIT64}
_UNCLASSIFIED: Final = -1
_NO_PREFIX_FILES = bytes(256)


def _format_modifiers(modifiers: i64) -> str:
    return " and ".join([name for name, bit in _INPUT_MODIFIERS.items() if modifiers & bit])


@final
class OperandParser:
    lexer: Lexer
    expression_parser: ExpressionParser
    match_table: MatchTable
    """None until a target is set. Before that, it is only compared with the table of a reused identifier."""
    interner: OperandInterner
    text_cache: OperandTextCache
    prefix_file_table: Chars
    pair_separator_key: i64
    operands: ParsedOperandList
    max_operands: i64
    second_mnemonic: Identifier | None
    has_ambiguous_syntax: bool
    """Whether the line has syntax that only some operand classes accept: `--1`, or a comma after the last call."""
    warn_shadowed_symbol: Callable[[Identifier], None]
    warn_octal: Callable[[], None]
    is_in_operand: bool
    """Whether the last of `operands` is still being parsed."""
    register_names: Any
    """The RegisterResolver of a source with named registers, or None. It sees each operand that is not cached."""
    decimal_value: i64
    # Further results of `_parse_value`, which returns only the key:
    identifier: Identifier | None
    is_register: bool

    def __init__(
        self,
        expression_parser: ExpressionParser,
        warn_shadowed_symbol: Callable[[Identifier], None],
        warn_octal: Callable[[], None],
    ) -> None:
        self.lexer = expression_parser.lexer
        self.expression_parser = expression_parser
        self.match_table = None  # type: ignore[assignment]
        self.text_cache = OperandTextCache(self.lexer)
        self.operands = ParsedOperandList()
        self.max_operands = len(self.operands.items)
        self.pair_separator_key = 0
        self.second_mnemonic = self.identifier = self.register_names = None
        self.is_register = self.has_ambiguous_syntax = self.is_in_operand = False
        self.warn_shadowed_symbol, self.warn_octal = warn_shadowed_symbol, warn_octal

    def set_match_table(self, match_table: MatchTable) -> None:
        self.match_table = match_table
        self.interner = match_table.interner
        self.operands.set_match_table(match_table)
        self.lexer.identifiers.syntax_epoch += 1
        prefix_files: bytes = match_table.prefix_file_table if self.register_names is None else _NO_PREFIX_FILES
        self.prefix_file_table = prefix_files
        self.text_cache.tracks_base_symbols = self.register_names is None
        self.pair_separator_key = self.interner.intern_word(PAIR_MARK)

    def reset_identifier(self, name: Identifier) -> None:
        """Discard the lookups that `name` has cached for another match table."""
        name.match_table = self.match_table
        name.match_entry = name.pair_entries = None
        name.register_key = _UNCLASSIFIED
        name.word_key = 0

    def parse_operands(self) -> None:
        count: i64 = 0
        self.second_mnemonic = None
        self.has_ambiguous_syntax = False
        char: i64 = self.lexer.peek_char()
        while char != END_OF_STATEMENT:
            if count == self.max_operands:
                raise self._make_count_error(f"too many operands: the limit is {self.max_operands}")
            parsed: Borrowed[ParsedOperand] = self.operands.items[count]
            self.operands.count = count = count + 1
            parsed.start = self.lexer.position
            parsed.modifier_key = 0
            # Plain registers and integers bypass `text_cache`: there are so many that misses would cost more.
            if (
                self._parse_plain_register(parsed, char)
                if self.prefix_file_table[char]
                else self._parse_plain_integer(parsed, char)
            ):
                parsed.end = self.lexer.position
                parsed.identifier = None
            elif not self.text_cache.lookup_operand(parsed):
                self._parse_and_cache(parsed, char)
            char = self._skip_separator()
        self.operands.count = count

    def _make_count_error(self, message: str) -> SourceError:
        return SourceError(message, self.lexer.position, self.lexer.position + 1)

    def _parse_and_cache(self, parsed: ParsedOperand, char: i64) -> None:
        self.expression_parser.dependency_flags = 0
        self.lexer.octal_start = -1
        self.is_in_operand = True
        self._reset_value_state()
        if self.lexer.is_identifier_start(char) and char != ord("."):
            self._parse_named_operand(parsed, self._read_identifier())
        else:
            self._parse_unnamed_operand(parsed, char)
        parsed.end = self.lexer.get_token_end()
        self.is_in_operand = False
        if self.lexer.octal_start >= 0:
            self.warn_octal()
            self.lexer.octal_start = -1
        elif not (self.expression_parser.dependency_flags & DEPENDS_ON_LOCATION or self.has_ambiguous_syntax):
            self.text_cache.insert_operand(parsed, self.expression_parser.dependency_flags != 0)

    def get_preceding_registers(self) -> list[Register]:
        """Return the registers in the operands before the one that is being parsed."""
        if not self.is_in_operand:
            return []
        registers: list[Register] = []
        for parsed in self.operands.items[: self.operands.count - 1]:
            with suppress(Rejected):  # The matcher reports a register that the target lacks.
                registers += registers_in(self.interner.get_argument(parsed.key))
        return registers

    def _skip_separator(self) -> i64:
        """Skip the optional comma and the whitespace after an operand, and return the next character."""
        chars: Chars = self.lexer.chars
        position: i64 = self.lexer.position
        if (
            chars[position] == ord(",")
            and chars[position + 1] == ord(" ")
            and chars[position + 2] > ord("/")
            and chars[position + 2] != ord(";")
        ):
            self.lexer.position = position + 2
            return chars[position + 2]
        if chars[position] == END_OF_STATEMENT:
            return END_OF_STATEMENT
        self.lexer.accept_char(ord(","))
        return self.lexer.peek_char()

    def _parse_plain_integer(self, parsed: ParsedOperand, char: i64) -> bool:
        """Fast path for an operand that is one integer token. Return False, consuming nothing, for any other."""
        if not ord("0") <= char <= ord("9") or self.lexer.look_ahead(1) == ord("."):
            return False
        value: i64 = self.lexer.read_number()
        char = self.lexer.look_ahead(0)
        if (
            self.lexer.number_kind != INTEGER_TOKEN
            or self.lexer.octal_start >= 0
            or not (char == ord(",") or char == END_OF_STATEMENT)
        ):
            self.lexer.position = parsed.start
            return False
        parsed.key, parsed.is_register = self.interner.intern_integer(value), False
        return True

    def _parse_plain_register(self, parsed: ParsedOperand, prefix_char: i64) -> bool:
        """Fast path for an operand such as `v7` or `v[4:7]`. Return False, consuming nothing, for any other."""
        chars: Chars = self.lexer.chars
        position: i64 = parsed.start + 1
        is_range: bool = chars[position] == ord("[")
        position = self._parse_decimal(chars, position + is_range)
        first: i64 = self.decimal_value
        if first < 0:
            return False
        if is_range:
            if chars[position] != ord(":"):
                return False
            position = self._parse_decimal(chars, position + 1)
            if chars[position] != ord("]") or self.decimal_value < first:
                return False
            position += 1
        elif self.lexer.identifiers.shadowed_prefix_mask >> (prefix_char & 31) & 1:
            return False  # The register may shadow a symbol, and the slow path warns about that.
        is_complete: bool = (chars[position] == ord(",")) | (chars[position] <= ord(" "))
        if is_complete:
            self.lexer.position = position
            parsed.key = make_register_key(
                self.prefix_file_table[prefix_char] - 1, first, self.decimal_value - first + 1, 0
            )
            parsed.is_register = True
        return is_complete

    def _parse_decimal(self, chars: Chars, start: i64) -> i64:
        """Parse up to 3 digits at `start` into `decimal_value`, which is -1 if invalid. Return their end."""
        position: i64 = start
        value: i64 = 0
        while ord("0") <= chars[position] <= ord("9") and position < start + 3:
            value = 10 * value + chars[position] - ord("0")
            position += 1
        self.decimal_value = value if position == start + 1 or (position > start and chars[start] != ord("0")) else -1
        return position

    def intern_identifier(self, parsed: ParsedOperand) -> None:
        """Implement `OperandResolver.intern_identifier`."""
        name: Identifier | None = parsed.identifier
        if name is None:
            name = parsed.identifier = self.lexer.identifiers.intern_bytes(
                self.lexer.get_slice(parsed.start, parsed.end)
            )
            if name.match_table is not self.match_table:
                self.reset_identifier(name)
        parsed.word_key = self.get_word_key(name)

    def evaluate_expr(self, expr: Expr) -> int | None:
        """Implement `OperandResolver.evaluate_expr`."""
        value: RelocatableValue | None = self.expression_parser.evaluator.evaluate_relocatable(expr)
        return None if value is None or not value.is_absolute() or value.specifier else value.constant

    def _parse_named_operand(self, parsed: ParsedOperand, name: Identifier) -> None:
        lexer: Borrowed[Lexer] = self.lexer
        if lexer.peek_char() == ord(":") and lexer.look_ahead(1) != ord(":"):
            lexer.position += 1
            parsed.modifier_key = self.get_word_key(name)
            self._store_operand(parsed, self._parse_value(False))
        else:
            self._store_operand(parsed, self._parse_identifier_value(name, False))

    def _parse_unnamed_operand(self, parsed: ParsedOperand, char: i64) -> None:
        lexer: Lexer = self.lexer
        if char == ord(":") and lexer.look_ahead(1) == ord(":") and self.second_mnemonic is None:
            lexer.position += 2
            self.second_mnemonic = lexer.expect_identifier("a second instruction")
            self.expression_parser.dependency_flags = DEPENDS_ON_LOCATION
            self._store_operand(parsed, self.pair_separator_key)
        else:
            self._store_operand(parsed, self._parse_value(False))

    def _reset_value_state(self) -> None:
        self.identifier = self.expression_parser.expr = None
        self.is_register = self.expression_parser.is_float = False

    def _store_operand(self, parsed: ParsedOperand, key: i64) -> None:
        parsed.key, parsed.is_register = key, self.is_register
        if parsed.identifier is not self.identifier or parsed.expr is not self.expression_parser.expr:
            parsed.identifier, parsed.expr = self.identifier, self.expression_parser.expr
        if self.identifier is not None:
            parsed.word_key = self.identifier.word_key
            if key == TAG_PENDING and self.identifier.symbol is not None:
                parsed.expr = self.identifier.symbol.expr

    def _read_identifier(self) -> Identifier:
        name: Identifier = self.lexer.read_identifier()
        if name.match_table is not self.match_table:
            self.reset_identifier(name)
        if name.register_key == _UNCLASSIFIED:
            self._classify_identifier(name)
        if name.symbol is not None and not name.is_register_name:
            self.expression_parser.notify_counter_read(name)
            self.expression_parser.dependency_flags |= (
                DEPENDS_ON_SYMBOLS if name.symbol.is_absolute and not name.register_key else DEPENDS_ON_LOCATION
            )
        return name

    def _classify_identifier(self, name: Identifier) -> None:
        name.register_key = name.input_modifier = 0
        name.register_file_index = -1
        if name.is_register_name:
            name.register_key = TAG_REGISTER
        elif name.first_char != ord("."):  # Most labels start with `.`, and need no lookup.
            file = self.match_table.instruction_set.register_prefixes.get(name.text)
            name.register_key = self.match_table.get_register_key(name.text)
            name.register_file_index = -1 if file is None else self.interner.register_files.index(file)
            name.input_modifier = _INPUT_MODIFIERS.get(name.text, 0)

    def get_word_key(self, name: Identifier) -> i64:
        if not name.word_key:
            name.word_key = self.interner.intern_word(name.text)
        return name.word_key

    def get_word_value_key(self, name: Identifier) -> i64:
        symbol: AsmSymbol | None = name.symbol
        if symbol is None or not symbol.is_absolute:
            return self.get_word_key(name)
        return self.interner.intern_word_with_value(self.get_word_key(name), symbol.value)

    def _parse_value(self, is_in_bars: bool) -> i64:
        """Parse a value and return its key. With `is_in_bars`, as in `|x|`, an expression ends before any operator."""
        lexer: Lexer = self.lexer
        char: i64 = lexer.peek_char()
        start: i64 = lexer.position
        key: i64
        if lexer.is_number_start(char):
            value: i64 = lexer.read_number()
            if lexer.number_kind == INTEGER_TOKEN:
                self.expression_parser.expr = None
                return self._parse_expression_tail(value, is_in_bars)
            if lexer.number_kind == FLOAT_TOKEN:
                return self.interner.intern_pair(MARKER_FLOAT, value)
            if lexer.chars[lexer.find_identifier_end(start) - 1] not in (ord("b"), ord("f")) and self._is_after_colon(
                start
            ):
                return self.get_word_key(self._read_identifier())
        elif lexer.is_identifier_start(char):
            return self._parse_identifier_value(self._read_identifier(), is_in_bars)
        elif char == ord("-"):
            key = self._parse_negated()
            if key:
                return key
            lexer.position = start
        elif char == ord("|") and not is_in_bars:
            lexer.position += 1
            key = self._parse_modified_value(ABS, start, True)
            lexer.expect_char(ord("|"))
            return key
        elif char == ord("[") or char == ord("{"):
            lexer.position += 1
            return self._parse_list(MARKER_LIST if char == ord("[") else MARKER_RECORD, char + 2)
        elif char == ord('"') and self.expression_parser.depth:
            return self.interner.intern_pair(
                MARKER_STRING, self.interner.intern_word(decode_text(lexer.expect_string()))
            )
        return self._parse_expression_tail(self.expression_parser.parse_primary(), is_in_bars)

    def _is_after_colon(self, start: i64) -> bool:
        """Return whether the invalid number at `start` follows `name:`, where a word may start with a digit."""
        preceding_text = self.lexer.get_slice(self.lexer.statement_start, start)
        return self.lexer.number_kind == INVALID_NUMBER_TOKEN and preceding_text.rstrip().endswith(b":")

    def _parse_expression_tail(self, value: i64, is_in_bars: bool) -> i64:
        char: i64 = self.lexer.chars[self.lexer.position]
        if not is_in_bars and char != ord(",") and char != END_OF_STATEMENT:
            value = self.expression_parser.parse_binary_rhs(value, 0)
        return self.interner.intern_integer(value) if self.expression_parser.expr is None else TAG_PENDING

    def _parse_negated(self) -> i64:
        """Parse a negative float or a source with `neg`. Return 0 if the minus sign starts an expression instead."""
        lexer: Lexer = self.lexer
        start: i64 = lexer.position
        lexer.position += 1
        char: i64 = lexer.peek_char()
        is_double_minus: bool = char == ord("-")
        if is_double_minus:
            self.has_ambiguous_syntax = True
            lexer.position += 1
            char = lexer.peek_char()
        operand_start: i64 = lexer.position
        if lexer.is_number_start(char) and not is_double_minus:
            bits: i64 = lexer.read_number()
            return self.interner.intern_pair(MARKER_FLOAT, bits | ~INT64_MAX) if lexer.number_kind == FLOAT_TOKEN else 0
        if lexer.is_identifier_start(char):
            name: Identifier = self._read_identifier()
            char = lexer.peek_char()
            is_range: bool = name.register_file_index >= 0 and char == ord("[")
            if not (name.register_key or is_range or (name.input_modifier == ABS and char == ord("("))):
                return 0
            lexer.position = operand_start
        elif char != ord("|") and char != ord("["):
            return 0
        if is_double_minus:
            raise SourceError("a source takes one minus sign at most", start, operand_start, "remove both minus signs")
        return self._parse_modified_value(NEG, start, False)

    def _parse_modified_value(self, modifier: i64, start: i64, is_in_bars: bool) -> i64:
        self.expression_parser.increment_depth()
        key: i64 = self._parse_value(is_in_bars)
        self.expression_parser.depth -= 1
        if self.identifier is not None and key == TAG_PENDING:
            self.expression_parser.reference_symbol(self.identifier)
        self.identifier = None
        # From the outside in, the order is neg, abs, lit; sext replaces neg and abs.
        inner_modifiers: i64 = key & MODIFIER_MASK
        allowed_modifiers: i64 = 0 if modifier >= LIT else LIT | LIT64 | (ABS if modifier == NEG else 0)
        if inner_modifiers & ~allowed_modifiers:
            hint = "the order is neg(abs(lit(x))), or sext(lit(x)) for an integer"
            outer, inner = _format_modifiers(modifier), _format_modifiers(inner_modifiers & ~allowed_modifiers)
            message = f"input modifier {outer} cannot be applied to {inner}"
            raise SourceError(message, start, self.lexer.get_token_end(), hint)
        return key | modifier

    def _parse_identifier_value(self, name: Identifier, is_in_bars: bool) -> i64:
        lexer: Borrowed[Lexer] = self.lexer
        if name.register_key:
            if name.is_register_name:
                return self._parse_register_name(name)
            self._report_numbered_register(name.register_key)
            if name.symbol is not None and name.symbol.is_defined:
                self.warn_shadowed_symbol(name)
            self.identifier = name
            self.is_register = True
            return name.register_key
        is_adjacent: i64 = lexer.position != lexer.whitespace_end
        char: i64 = lexer.peek_char()
        if char == ord("[") and name.register_file_index >= 0:
            return self._parse_register_range(name.register_file_index)
        symbol: AsmSymbol | None = name.symbol
        if char == ord("("):
            if name.input_modifier:
                start: i64 = lexer.position
                lexer.position += 1
                key: i64 = self._parse_modified_value(name.input_modifier, start, False)
                lexer.expect_char(ord(")"))
                return key
            if symbol is not None:
                self.expression_parser.dependency_flags = DEPENDS_ON_LOCATION
            is_adjacent = is_adjacent and lexer.position != lexer.whitespace_end
            if self._is_call(name) and (is_adjacent or symbol is None or self.operands.count == 1):
                return self._parse_calls(name)
        if char == ord("@") or (char == ord("(") and not self._is_call(name)):
            return self._parse_expression_tail(self.expression_parser.parse_identifier_expression(name), is_in_bars)
        has_operator: bool = not is_in_bars and self.expression_parser.peek_operator() != 0
        if has_operator and (symbol is None or not symbol.is_defined):
            has_operator = not self._is_source_operand_next()
        if has_operator or (name.length == 1 and name.first_char == ord(".")):
            return self._parse_expression_tail(self.expression_parser.reference_symbol(name), is_in_bars)
        self.identifier = name
        return (
            self.interner.intern_integer(symbol.value)
            if symbol is not None and self.expression_parser.is_absolute(symbol)
            else TAG_PENDING
        )

    def _parse_register_name(self, name: Identifier) -> i64:
        """Parse `name` or `name[first:last]` before a comma or the end. `register_names` parses or rejects the rest."""
        lexer: Borrowed[Lexer] = self.lexer
        start: i64 = lexer.get_token_end()
        key: i64 = name.named_range_key
        if key and lexer.accept_char(ord("[")):
            first: i64 = self.expression_parser.parse_absolute()
            last: i64 = self.expression_parser.parse_absolute() if lexer.accept_char(ord(":")) else first
            lexer.expect_char(ord("]"))
            key = select_registers(key, first, last)
        if not key or not (lexer.look_ahead(0) == ord(",") or lexer.peek_char() == END_OF_STATEMENT):
            lexer.position = start
            key = self.register_names.parse_register(name)
        elif lexer.position == lexer.whitespace_end:  # In another line, an operator may follow the same whitespace.
            self.expression_parser.dependency_flags |= DEPENDS_ON_LOCATION
        self.expression_parser.expr = None
        self.is_register = True
        return key

    def _report_numbered_register(self, key: i64) -> None:
        if self.register_names is not None:
            self.register_names.add_numbered_register(key)

    def _is_source_operand_next(self) -> bool:
        """Return whether the next `-` or `|` starts another operand, which is the case if a register follows it."""
        lexer: Lexer = self.lexer
        start: i64 = lexer.position
        while lexer.peek_char() == ord("-") or lexer.peek_char() == ord("|"):
            lexer.position += 1
        is_register_next = lexer.is_identifier_start(lexer.peek_char()) and self._read_identifier().register_key != 0
        lexer.position = start
        return is_register_next

    def _is_call(self, name: Identifier) -> bool:
        """Return whether `name(` is operand syntax such as `vmcnt(0)`, not a function or an input modifier."""
        return not name.input_modifier and not name.register_key and name.text not in self.expression_parser.functions

    def _parse_register_range(self, file_index: i64) -> i64:
        lexer: Borrowed[Lexer] = self.lexer
        start: i64 = lexer.position
        lexer.position = start + 1
        first: i64 = self.expression_parser.parse_absolute()
        last: i64 = self.expression_parser.parse_absolute() if lexer.accept_char(ord(":")) else first
        lexer.expect_char(ord("]"))
        if not 0 <= first <= last <= MAX_REGISTER_INDEX:
            reason = "ends before it starts" if 0 <= last < first else "is outside any register file"
            raise SourceError(f"the range [{first}:{last}] {reason}", start, lexer.position, "", "operand")
        half: i64 = 0
        if (
            first == last
            and lexer.look_ahead(0) == ord(".")
            and lexer.find_identifier_end(lexer.position) == lexer.position + 2
        ):
            half = 1 if lexer.look_ahead(1) == ord("l") else 2 if lexer.look_ahead(1) == ord("h") else 0
            lexer.position += 2 if half else 0
        self.expression_parser.expr = None
        key: i64 = make_register_key(file_index, first, last - first + 1, half)
        self._report_numbered_register(key)
        return key

    def _parse_calls(self, name: Identifier) -> i64:
        """Parse a sequence of calls such as `vmcnt(0) & lgkmcnt(0)`, where `name` is that of the first."""
        lexer: Lexer = self.lexer
        key: i64 = self._parse_call(name)
        sequence_key: i64 = 0
        marker: i64 = MARKER_BARRED_CALLS if lexer.peek_char() == ord("|") else MARKER_CALLS
        while True:
            char: i64 = lexer.peek_char()
            end: i64 = lexer.get_token_end()
            if (char == ord("|")) != (marker == MARKER_BARRED_CALLS):
                break
            if char == ord("&") or char == ord("|") or char == ord(","):
                lexer.position += 1
                char = lexer.peek_char()
                self.has_ambiguous_syntax = self.has_ambiguous_syntax or char == END_OF_STATEMENT
            if not lexer.is_identifier_start(char):
                break
            name = self._read_identifier()
            if lexer.peek_char() != ord("(") or not self._is_call(name):
                break
            sequence_key = self.interner.intern_pair(
                sequence_key or self.interner.intern_pair(marker, key), self._parse_call(name)
            )
        lexer.position = end
        return sequence_key or key

    def _parse_call(self, name: Identifier) -> i64:
        self.lexer.position += 1
        return self._parse_list(self.interner.intern_pair(MARKER_CALL, self.get_word_key(name)), ord(")"))

    def _parse_list(self, key: i64, closing_char: i64) -> i64:
        lexer: Lexer = self.lexer
        is_record: bool = key == MARKER_RECORD
        self.expression_parser.increment_depth()
        count: i64 = 0
        while not lexer.accept_char(closing_char):
            if count and not lexer.accept_char(ord(",")):
                raise lexer.make_expected_error(f"',' or '{chr(closing_char)}'")
            count += 1
            if count > self.max_operands:
                raise self._make_count_error(f"too many list elements: the limit is {self.max_operands}")
            key = self.interner.intern_pair(key, self._parse_named_field() if is_record else self._parse_element())
        self.expression_parser.depth -= 1
        self._reset_value_state()
        return key

    def _parse_element(self) -> i64:
        self._reset_value_state()
        key: i64 = self._parse_value(False)
        return key if self.identifier is None or self.is_register else self.get_word_value_key(self.identifier)

    def _parse_named_field(self) -> i64:
        if not self.lexer.is_identifier_start(self.lexer.peek_char()):
            raise self.lexer.make_expected_error("the name of a field")
        key: i64 = self.interner.intern_pair(MARKER_NAMED, self.get_word_key(self._read_identifier()))
        self.lexer.expect_char(ord(":"))
        return self.interner.intern_pair(key, self._parse_element())
