"""A parser for GNU as expressions. It folds constants as it parses, and builds a tree only for unresolved values."""

from collections.abc import Callable
from typing import Any, Final, final

from amdgpu_core.diagnostics import Rejected, are_suggestions_enabled, nearest
from amdgpu_core.support import limits
from amdgpu_core.support.native import Borrowed, Chars, i64, wrap_i64
from amdgpu_core.syntax.expression_tree import (
    ADD,
    AND,
    CALL,
    CONSTANT,
    DIVIDE,
    EQUAL,
    GREATER,
    GREATER_EQUAL,
    LESS,
    LESS_EQUAL,
    LOGICAL_AND,
    LOGICAL_OR,
    MULTIPLY,
    NOT_EQUAL,
    OR,
    OR_NOT,
    REMAINDER,
    SHIFT_LEFT,
    SHIFT_RIGHT,
    SUBTRACT,
    XOR,
    Expr,
    ExprEvaluator,
    RelocatableValue,
    add_constant,
    apply_operator,
    collect_symbols,
    make_constant_expr,
    make_float_arithmetic_error,
    make_symbol_expr,
)
from amdgpu_core.syntax.identifiers import AsmSymbol, Identifier
from amdgpu_core.syntax.lexer import FLOAT_TOKEN, INVALID_NUMBER_TOKEN, Lexer
from amdgpu_core.syntax.sources import SourceError, add_source_range, encode_text

_MAX_SUGGESTION_CANDIDATES: Final = 500

DEPENDS_ON_SYMBOLS: Final = 1
"""The value depends on absolute symbols."""
DEPENDS_ON_LOCATION: Final = 2
"""The same text may have a different value in another statement."""

SPECIFIERS = dict.fromkeys(
    [
        *("abs32@lo", "abs32@hi", "abs64", "rel32@lo", "rel32@hi", "rel64"),
        *("gotpcrel", "gotpcrel32@lo", "gotpcrel32@hi"),
    ]
)

_NEEDS_LOOKAHEAD: Final = 1
_ONE_CHAR_OPERATORS = {"+": ADD, "-": SUBTRACT, "*": MULTIPLY, "/": DIVIDE, "%": REMAINDER, "^": XOR}
_OPERATOR_TABLE = bytes(
    [_NEEDS_LOOKAHEAD if char in "|&!=<>" else _ONE_CHAR_OPERATORS.get(char, 0) for char in map(chr, range(256))]
)
"""By character: the binary operator that it is, `_NEEDS_LOOKAHEAD` if the next character decides, or 0."""


@final
class ExpressionParser:
    """A precedence-climbing parser.

    A `parse_*` method that returns an integer also sets `expr`: to None if that integer is the value, and otherwise to
    the tree to evaluate later.
    """

    lexer: Lexer
    evaluator: ExprEvaluator
    expr: Expr | None
    functions: dict[str, Any]
    """The callable functions by name. Each takes a list of integers."""
    get_location_symbol: Callable[[], AsmSymbol]
    before_counter_read: Callable[[], None] | None
    """Called before an expression reads a register counter, such as `.amdgcn.next_free_vgpr`."""
    numeric_label_counts: dict[int, int]
    """The number of definitions so far of each numeric label."""
    dependency_flags: i64
    """The `DEPENDS_ON_*` flags of the expressions parsed since the caller last cleared this."""
    is_float: bool
    """Whether the last primary expression was a floating-point number."""
    depth: i64
    max_depth: i64
    operator_table: Chars

    def __init__(
        self,
        lexer: Lexer,
        functions: dict[str, Any],
        get_location_symbol: Callable[[], AsmSymbol],
        before_counter_read: Callable[[], None],
    ) -> None:
        self.lexer = lexer
        self.evaluator = ExprEvaluator()
        self.expr = None
        self.functions = functions
        self.get_location_symbol = get_location_symbol
        self.before_counter_read = before_counter_read
        self.numeric_label_counts = {}
        self.is_float = False
        self.depth = self.dependency_flags = 0
        self.max_depth = limits.EXPRESSION_DEPTH
        operator_table: bytes = _OPERATOR_TABLE
        self.operator_table = operator_table

    def parse_expression(self) -> i64:
        return self.parse_binary_rhs(self.parse_primary(), 0)

    def parse_absolute(self) -> i64:
        """Parse an expression that must evaluate to a constant at this point."""
        self._peek_char()
        start: i64 = self.lexer.position
        value: i64 = self.parse_binary_rhs(self.parse_primary(), 0)
        if self.expr is None:
            return value
        try:
            return self.evaluate_absolute(self.expr, "is not defined at this point")
        except Rejected as error:
            raise add_source_range(error, start, self.lexer.get_token_end()) from None

    def parse_unevaluated(self) -> Expr:
        """Parse an expression and return a tree, even for a constant."""
        return self._get_expr(self.parse_expression())

    def evaluate_absolute(self, expr: Expr, undefined_message: str = "is never defined") -> i64:
        """Evaluate `expr` to a constant. The error for an undefined symbol is its name plus `undefined_message`."""
        value: RelocatableValue | None = self.evaluator.evaluate_relocatable(expr)
        if value is not None and value.is_absolute() and not value.specifier:
            return value.constant
        symbol: AsmSymbol
        for symbol in collect_symbols(expr):
            if not symbol.is_defined:
                raise self.make_undefined_error(symbol, undefined_message)
        raise Rejected("expected a constant, not an address", "subtract a label of the same section", code="symbol")

    def make_undefined_error(self, symbol: AsmSymbol, message: str, with_hint: bool = True) -> Rejected:
        lexer = self.lexer
        if symbol.name.startswith(".L\0"):
            return Rejected(f"no label {symbol.name.split(chr(0))[1]}: follows this reference", code="undefined")
        if not with_hint or not are_suggestions_enabled():
            hint = ""
        elif b"#define " + encode_text(symbol.name) in lexer.frame.text[: 1 << 20]:
            hint = f"a #define line is a comment, since only .S files are preprocessed; write .set {symbol.name}, ..."
        else:
            identifiers = lexer.identifiers.symbol_identifiers
            recent = identifiers[max(len(identifiers) - _MAX_SUGGESTION_CANDIDATES, 0) :]
            candidates = [name.text for name in recent if name.symbol is not None and name.symbol.is_defined]
            hint = nearest(symbol.name, candidates)
        return Rejected(f"{symbol.name} {message}", hint, code="undefined")

    def parse_binary_rhs(self, left: i64, precedence: i64) -> i64:
        """Parse the rest of an expression after the operand `left`, while operators bind tighter than `precedence`."""
        operator: i64 = self.peek_operator()
        return self._parse_operators(left, operator, precedence) if operator >> 4 > precedence else left

    def _parse_operators(self, left: i64, operator: i64, precedence: i64) -> i64:
        """Implement `parse_binary_rhs`, given that `operator` is the next token."""
        while operator >> 4 > precedence:
            start: i64 = self.lexer.position
            self.lexer.position += self._get_operator_length(operator)
            left_expr: Expr | None = self.expr
            is_left_float: bool = self.is_float
            right: i64 = self.parse_primary()
            if (is_left_float or self.is_float) and operator in (ADD, SUBTRACT, MULTIPLY, DIVIDE):
                raise self._make_float_arithmetic_error(start)
            self.is_float = False
            next_operator: i64 = self.peek_operator()
            if next_operator >> 4 > operator >> 4:
                right = self._parse_operators(right, next_operator, operator >> 4)
                next_operator = self.peek_operator()
            if left_expr is not None and self.expr is None and operator == ADD == left_expr.operator:
                self.expr = add_constant(left_expr, right)
            elif left_expr is not None or self.expr is not None:
                self.expr = Expr(
                    operator, [make_constant_expr(left) if left_expr is None else left_expr, self._get_expr(right)]
                )
            elif operator == ADD:
                left = wrap_i64(left + right)
            elif operator == MULTIPLY:
                left = wrap_i64(left * right)
            else:
                left = self._apply_operator(operator, left, right, start)
            operator = next_operator
        if self.expr is not None and not precedence:
            self._accept_specifier()
        return left

    def _make_float_arithmetic_error(self, start: i64) -> Rejected:
        return add_source_range(make_float_arithmetic_error(), start, self.lexer.get_token_end())

    def _apply_operator(self, operator: i64, left: i64, right: i64, start: i64) -> i64:
        if operator <= MULTIPLY or 0 < right < 64:  # cannot raise, so skip the cost of the try statement
            return apply_operator(operator, left, right)
        try:
            return apply_operator(operator, left, right)
        except Rejected as error:
            raise add_source_range(error, start, self.lexer.get_token_end()) from None

    def peek_operator(self) -> i64:
        """Return the next binary operator without consuming it, or 0 if the next token is not one."""
        char: i64 = self._peek_char()
        operator: i64 = self.operator_table[char]
        return self._peek_long_operator(char) if operator == _NEEDS_LOOKAHEAD else operator

    def _peek_long_operator(self, char: i64) -> i64:
        next_char: i64 = self.lexer.look_ahead(1)
        if char == ord("|"):
            return LOGICAL_OR if next_char == char else OR
        if char == ord("&"):
            return LOGICAL_AND if next_char == char else AND
        if char == ord("!"):
            return NOT_EQUAL if next_char == ord("=") else OR_NOT
        if char == ord("="):
            return EQUAL if next_char == char else 0
        if char == ord(">"):
            return SHIFT_RIGHT if next_char == char else GREATER_EQUAL if next_char == ord("=") else GREATER
        if next_char == ord(">"):
            return NOT_EQUAL
        return SHIFT_LEFT if next_char == char else LESS_EQUAL if next_char == ord("=") else LESS

    def _peek_char(self) -> i64:
        """Like `Lexer.peek_char`, but avoid the call in the common case of no whitespace."""
        char: i64 = self.lexer.chars[self.lexer.position]
        return self.lexer.peek_char() if char <= ord(" ") or char == ord(";") or char == ord("/") else char

    def _get_operator_length(self, operator: i64) -> i64:
        return 1 if ADD <= operator < SHIFT_LEFT or operator in (LESS, GREATER) else 2

    def parse_primary(self) -> i64:
        char: i64 = self._peek_char()
        self.is_float = False
        if char <= ord("9") and self.lexer.is_number_start(char):
            value: i64 = self.lexer.read_number()
            self.expr = None
            self.is_float = self.lexer.number_kind == FLOAT_TOKEN
            return self._parse_numeric_label_reference() if self.lexer.number_kind == INVALID_NUMBER_TOKEN else value
        if self.lexer.is_identifier_start(char):
            return self.parse_identifier_expression(self.lexer.read_identifier())
        return self._parse_punctuated_primary(char)

    def _parse_punctuated_primary(self, char: i64) -> i64:
        """Parse a primary expression that starts with `char`: a quote, a bracket or a unary operator."""
        lexer = self.lexer
        value: i64
        if char == ord('"'):
            return self.parse_identifier_expression(lexer.expect_identifier("a symbol"))
        if char == ord("'"):
            return self._parse_character()
        if char not in (ord("("), ord("["), ord("-"), ord("+"), ord("~"), ord("!")):
            raise lexer.make_expected_error("an expression")
        lexer.position += 1
        self.increment_depth()
        if char == ord("(") or char == ord("["):
            value = self.parse_expression()
            lexer.expect_char(ord(")") if char == ord("(") else ord("]"))
            self._accept_specifier()
        else:
            start: i64 = lexer.position - 1
            value = self.apply_unary(char, self.parse_primary())
            if self.is_float and char == ord("-"):
                raise self._make_float_arithmetic_error(start)
        self.depth -= 1
        return value

    def increment_depth(self) -> None:
        self.depth += 1
        if self.depth > self.max_depth:
            raise limits.LimitExceededError(f"expression is nested more than {self.max_depth} deep")

    def apply_unary(self, char: i64, value: i64) -> i64:
        if char == ord("+"):
            return value
        if char == ord("!"):
            return self.apply_unary(ord("-"), self._apply_with_constant(EQUAL, 0, value))
        if char == ord("-"):
            return self._apply_with_constant(SUBTRACT, 0, value)
        return self._apply_with_constant(XOR, -1, value)

    def _apply_with_constant(self, operator: i64, left: i64, right: i64) -> i64:
        if self.expr is None:
            return apply_operator(operator, left, right)
        self.expr = Expr(operator, [make_constant_expr(left), self.expr])
        return 0

    def parse_identifier_expression(self, identifier: Identifier) -> i64:
        """Parse the primary expression that starts with `identifier`, which has been consumed."""
        self.dependency_flags |= DEPENDS_ON_SYMBOLS
        self.notify_counter_read(identifier)
        symbol: Borrowed[AsmSymbol | None] = identifier.symbol
        char: i64 = self.lexer.chars[self.lexer.position]
        if symbol is not None and symbol.is_absolute and char != ord("@") and char != ord("("):
            self.expr = None
            self.is_float = symbol.is_float
            return symbol.value
        return self._parse_call_or_reference(identifier)

    def notify_counter_read(self, identifier: Identifier) -> None:
        """Call `before_counter_read` if `identifier` is a register counter."""
        if identifier.is_register_counter and self.before_counter_read is not None:
            self.before_counter_read()

    def _parse_call_or_reference(self, identifier: Identifier) -> i64:
        lexer = self.lexer
        char: i64 = lexer.peek_char()
        if char == ord("(") and identifier.text in self.functions:
            return self._parse_call(identifier)
        if char != ord("@") or identifier.is_register_name:
            return self.reference_symbol(identifier)
        self.dependency_flags |= DEPENDS_ON_LOCATION
        self.expr = make_symbol_expr(lexer.identifiers.get_or_create_symbol(identifier))
        self._parse_specifier(self.expr)
        return 0

    def _accept_specifier(self) -> None:
        if self._peek_char() == ord("@"):
            self._parse_specifier(self.expr)

    def _parse_specifier(self, expr: Expr | None) -> None:
        """Parse a relocation specifier, and attach it to the first added symbol of `expr`."""
        lexer = self.lexer
        start: i64 = lexer.position
        while lexer.look_ahead(0) == ord("@"):
            lexer.position = lexer.find_identifier_end(lexer.position + 1)
        while expr is not None and expr.operator in (ADD, SUBTRACT):
            first_operand: Expr = expr.operands[0]
            expr = expr.operands[1] if expr.operator == ADD and first_operand.operator == CONSTANT else first_operand
        if expr is None or expr.symbol is None or expr.specifier:
            raise SourceError("a relocation specifier must follow a symbol", start, lexer.position)
        specifier: str = lexer.identifiers.intern_slice(lexer.chars, start + 1, lexer.position - start - 1).text
        expr.specifier = specifier if specifier in SPECIFIERS else specifier.lower()
        if expr.specifier not in SPECIFIERS:
            hint = nearest(specifier, SPECIFIERS)
            raise SourceError(f"unknown relocation specifier @{specifier}", start, lexer.position, hint)

    def _make_register_name_error(self, identifier: Identifier) -> Rejected:
        end: i64 = self.lexer.get_token_end()
        message = f"{identifier.text} is a register, so it cannot be used in an expression"
        return SourceError(message, end - identifier.length, end, "", "operand")

    def reference_symbol(self, identifier: Identifier) -> i64:
        symbol: AsmSymbol
        if identifier.is_register_name:
            raise self._make_register_name_error(identifier)
        if identifier.length == 1 and identifier.first_char == ord("."):
            symbol = self.get_location_symbol()
        else:
            symbol = self.lexer.identifiers.get_or_create_symbol(identifier)
        self.dependency_flags |= DEPENDS_ON_SYMBOLS if symbol.is_absolute else DEPENDS_ON_LOCATION
        if self.is_absolute(symbol):
            self.expr, self.is_float = None, symbol.is_float
            return symbol.value
        self.expr = make_symbol_expr(symbol)
        return 0

    def is_absolute(self, symbol: AsmSymbol) -> bool:
        if symbol.expr is not None:  # its forward references may have been defined since the assignment
            self.evaluator.evaluate_relocatable(make_symbol_expr(symbol))
        return symbol.is_absolute

    def _parse_call(self, identifier: Identifier) -> i64:
        lexer = self.lexer
        start: i64 = lexer.get_token_end() - identifier.length
        lexer.position += 1
        self.increment_depth()
        call: Expr = Expr(CALL, [])
        call.function = self.functions[identifier.text]
        arguments: list[int] = []
        is_deferred: bool = False
        while not arguments or lexer.accept_char(ord(",")):
            value: i64 = self.parse_expression()
            arguments.append(value)
            is_deferred = is_deferred or self.expr is not None
            call.operands.append(self._get_expr(value))
        lexer.expect_char(ord(")"))
        self.depth -= 1
        self.expr = call if is_deferred else None
        try:
            return 0 if is_deferred else int(call.function(arguments))
        except Rejected as error:
            raise add_source_range(error, start, lexer.position) from None

    def _get_expr(self, value: i64) -> Expr:
        return make_constant_expr(value) if self.expr is None else self.expr

    def _parse_character(self) -> i64:
        start: i64 = self.lexer.position
        content = self.lexer.read_character()
        if len(content) != 1:
            message = f"a character literal must be 1 byte long, not {len(content)}"
            raise SourceError(message, start, self.lexer.position)
        self.expr = None
        return content[0]

    def _parse_numeric_label_reference(self) -> i64:
        lexer = self.lexer
        start: i64 = lexer.position
        token: Identifier = lexer.read_identifier()
        if lexer.is_identifier_start(token.first_char):
            return self.parse_identifier_expression(token)
        digits, direction = token.text[: token.length - 1], token.text[token.length - 1]
        if not digits.isdigit() or direction not in "bf" or len(digits) > 15:
            hint = "a number that starts with 0 is octal" if token.text.isdigit() and token.text[0] == "0" else ""
            raise SourceError(f"{token.text} is not a number", start, lexer.position, hint)
        label = int(digits, 8 if digits[0] == "0" and max(digits) < "8" else 10)
        definition_count = self.numeric_label_counts.get(label, 0)
        if direction == "b" and not definition_count:
            raise SourceError(f"no label {digits}: precedes this reference", start, lexer.position, "", "undefined")
        value: i64 = self.reference_symbol(self.get_numeric_label(label, definition_count + (direction == "f")))
        self._accept_specifier()
        return value

    def get_numeric_label(self, label: int, instance: int) -> Identifier:
        """Return the identifier of definition `instance` of a numeric label. Its NUL bytes prevent name collisions."""
        return self.lexer.identifiers.intern_bytes(f".L\0{label}\0{instance}".encode())
