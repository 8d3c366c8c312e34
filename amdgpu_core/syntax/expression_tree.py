"""Expression operators, and the trees and evaluator for expressions that depend on undefined symbols or labels."""

from typing import Any, Final, final

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.support import limits
from amdgpu_core.support.native import i64, wrap_i64
from amdgpu_core.syntax.identifiers import AsmSymbol

# Binary operators. The high nibble is the precedence, which is that of GNU as.
LOGICAL_OR: Final = 0x10
LOGICAL_AND: Final = 0x20
EQUAL: Final = 0x30
NOT_EQUAL: Final = 0x31
LESS: Final = 0x32
LESS_EQUAL: Final = 0x33
GREATER: Final = 0x34
GREATER_EQUAL: Final = 0x35
ADD: Final = 0x40
SUBTRACT: Final = 0x41
OR: Final = 0x50
OR_NOT: Final = 0x51
XOR: Final = 0x52
AND: Final = 0x53
MULTIPLY: Final = 0x60
DIVIDE: Final = 0x61
REMAINDER: Final = 0x62
SHIFT_LEFT: Final = 0x63
SHIFT_RIGHT: Final = 0x64

# The other kinds of `Expr` node.
CONSTANT: Final = 1
SYMBOL: Final = 2
CALL: Final = 3
SECTION_OFFSET: Final = 4
"""The first operand if it is a constant; otherwise its distance from the second, which is the start of a section."""

INT64_MAX: Final = (1 << 63) - 1


def apply_operator(operator: i64, left: i64, right: i64) -> i64:
    if operator == ADD:
        return wrap_i64(left + right)
    if operator == SUBTRACT:
        return wrap_i64(left - right)
    if operator == MULTIPLY:
        return wrap_i64(left * right)
    if operator in (DIVIDE, REMAINDER):
        return _evaluate_division(operator, left, right)
    if operator in (SHIFT_LEFT, SHIFT_RIGHT):
        if not 0 <= right < 64:
            raise Lossy(f"cannot shift a 64-bit value by {right}", "the range is 0 to 63")
        if operator == SHIFT_LEFT:
            return wrap_i64(left << right)
        return (left >> 1 & INT64_MAX) >> right - 1 if right else left
    if operator == OR:
        return left | right
    if operator == OR_NOT:
        return left | ~right
    if operator == XOR:
        return left ^ right
    if operator == AND:
        return left & right
    if operator == LOGICAL_OR:
        return 1 if left or right else 0
    if operator == LOGICAL_AND:
        return 1 if left and right else 0
    return -1 if _evaluate_comparison(operator, left, right) else 0


def _evaluate_comparison(operator: i64, left: i64, right: i64) -> bool:
    if left == right:
        return operator in (EQUAL, LESS_EQUAL, GREATER_EQUAL)
    return operator == NOT_EQUAL or (
        left < right if operator in (LESS, LESS_EQUAL) else operator != EQUAL and left > right
    )


def _evaluate_division(operator: i64, left: i64, right: i64) -> i64:
    if right == 0:
        raise Rejected("division by zero", code="expression")
    if right == -1 and left == -INT64_MAX - 1:
        raise Rejected(f"{left} divided by -1 overflows 64 bits", code="expression")
    quotient: i64 = left // right
    if quotient < 0 and quotient * right != left:  # round towards zero
        quotient += 1
    return quotient if operator == DIVIDE else left - quotient * right


@final
class Expr:
    """A node of an unevaluated expression, like LLVM's `MCExpr`."""

    operator: i64
    constant: i64
    symbol: AsmSymbol | None
    specifier: str
    """The relocation specifier after `@`, such as `rel32@lo`."""
    operands: list[Expr]
    function: Any

    def __init__(self, operator: i64, operands: list[Expr]) -> None:
        self.operator = operator
        self.operands = operands
        self.constant = 0
        self.specifier = ""
        self.symbol = self.function = None


_NO_OPERANDS: list[Expr] = []


def make_constant_expr(value: i64) -> Expr:
    expr = Expr(CONSTANT, _NO_OPERANDS)
    expr.constant = value
    return expr


def make_symbol_expr(symbol: AsmSymbol) -> Expr:
    expr = Expr(SYMBOL, _NO_OPERANDS)
    expr.symbol = symbol
    symbol.is_referenced = True
    return expr


def add_constant(sum_expr: Expr, value: i64) -> Expr:
    """Return `sum_expr + value`. Fold `value` into a constant right operand, so that the tree gets no deeper."""
    right: Expr = sum_expr.operands[1]
    if right.operator != CONSTANT:
        return Expr(ADD, [sum_expr, make_constant_expr(value)])
    return Expr(ADD, [sum_expr.operands[0], make_constant_expr(wrap_i64(right.constant + value))])


def collect_symbols(expr: Expr) -> list[AsmSymbol]:
    """Return the symbols that `expr` depends on, directly or transitively."""
    symbols: dict[AsmSymbol, None] = {}
    stack = [expr]
    while stack:
        node: Expr = stack.pop()
        stack += reversed(node.operands)
        if node.symbol is not None and node.symbol not in symbols:
            symbols[node.symbol] = None
            if node.symbol.expr is not None:
                stack.append(node.symbol.expr)
    return list(symbols)


@final
class RelocatableValue:
    """`constant + added_symbol - subtracted_symbol`, like LLVM's `MCValue`. Each symbol is a label or undefined."""

    constant: i64
    added_symbol: AsmSymbol | None
    subtracted_symbol: AsmSymbol | None
    specifier: str
    depends_on_layout: bool
    """Whether `constant` includes a difference of labels."""

    def __init__(self, constant: i64, depends_on_layout: bool) -> None:
        self.constant = constant
        self.depends_on_layout = depends_on_layout
        self.added_symbol = self.subtracted_symbol = None
        self.specifier = ""

    def is_absolute(self) -> bool:
        return self.added_symbol is None and self.subtracted_symbol is None


_IN_PROGRESS = sentinel("_IN_PROGRESS")


@final
class ExprEvaluator:
    """Evaluates expression trees with the current values of their symbols."""

    epoch: i64
    max_depth: i64

    def __init__(self) -> None:
        self.epoch = 0
        self.max_depth = 2 * limits.EXPRESSION_DEPTH  # a symbol and its expression each add one level

    def evaluate_relocatable(self, expr: Expr) -> RelocatableValue | None:
        """Evaluate `expr`. Return None if the result is not representable as a `RelocatableValue`."""
        self.epoch += 1
        return self._evaluate_node(expr, 0)

    def _evaluate_node(self, expr: Expr, depth: i64) -> RelocatableValue | None:
        if expr.operator == CONSTANT:
            return RelocatableValue(expr.constant, False)
        if depth > self.max_depth:
            raise limits.LimitExceededError(
                f"expression depends on a chain of more than {limits.EXPRESSION_DEPTH} symbols or operators"
            )
        value: RelocatableValue | None
        if expr.symbol is not None:
            value = self._evaluate_symbol(expr.symbol, depth)
            if value is not None and expr.specifier:
                if expr.symbol.expr is not None:  # copy the value, which is cached in the symbol
                    value = _add_values(value, RelocatableValue(0, False), False)
                if value is not None:
                    value.specifier = expr.specifier
            return value
        if expr.operator in (ADD, SUBTRACT, MULTIPLY, DIVIDE):
            _reject_float_operands(expr)
        if expr.operator in (ADD, SUBTRACT):
            value = self._evaluate_node(expr.operands[0], depth + 1)
            right: RelocatableValue | None = None if value is None else self._evaluate_node(expr.operands[1], depth + 1)
            return None if value is None or right is None else _add_values(value, right, expr.operator == SUBTRACT)
        values: list[RelocatableValue] = []
        for operand in expr.operands:
            value = self._evaluate_node(operand, depth + 1)
            if value is None:
                return None
            values.append(value)
        if expr.operator == SECTION_OFFSET:
            return values[0] if values[0].is_absolute() else _add_values(values[0], values[1], True)
        depends_on_layout: bool = False
        for value in values:
            if value.specifier or not value.is_absolute():
                return None
            depends_on_layout = depends_on_layout or value.depends_on_layout
        constants = [value.constant for value in values]
        if expr.operator == CALL:
            return RelocatableValue(expr.function(constants), depends_on_layout)
        return RelocatableValue(apply_operator(expr.operator, constants[0], constants[1]), depends_on_layout)

    def _evaluate_symbol(self, symbol: AsmSymbol, depth: i64) -> RelocatableValue | None:
        if symbol.is_absolute:
            return RelocatableValue(symbol.value, False)
        value: RelocatableValue | None
        if symbol.expr is None:
            value = RelocatableValue(0, False)
            value.added_symbol = symbol
            return value
        # Evaluate each symbol once per epoch: shared subexpressions would otherwise take exponential time.
        if symbol.resolved_epoch != self.epoch:
            symbol.resolved_epoch, symbol.resolved_value = self.epoch, _IN_PROGRESS
            symbol.resolved_value = value = self._evaluate_node(symbol.expr, depth + 1)
            if value is not None and value.is_absolute() and not value.depends_on_layout and not value.specifier:
                symbol.is_absolute, symbol.value, symbol.expr = True, value.constant, None
        elif symbol.resolved_value is _IN_PROGRESS:
            raise Rejected(f"{symbol.name} is defined in terms of itself", code="symbol")
        resolved: RelocatableValue | None = symbol.resolved_value
        return resolved


def _reject_float_operands(expr: Expr) -> None:
    operand: Expr
    for operand in expr.operands:
        if operand.symbol is not None and operand.symbol.is_float:
            raise make_float_arithmetic_error()


def make_float_arithmetic_error() -> Rejected:
    message = "in an expression a float is the bits of a double, so arithmetic on it is integer arithmetic"
    return Lossy(message, "write the result as a literal operand or after .float, or write its bits in hexadecimal")


def _add_values(left: RelocatableValue, right: RelocatableValue, subtract: bool) -> RelocatableValue | None:
    if right.specifier and (subtract or left.specifier):
        return None
    total = RelocatableValue(
        apply_operator(SUBTRACT if subtract else ADD, left.constant, right.constant),
        left.depends_on_layout or right.depends_on_layout,
    )
    total.specifier = left.specifier or right.specifier
    added: AsmSymbol | None = right.subtracted_symbol if subtract else right.added_symbol
    subtracted: AsmSymbol | None = right.added_symbol if subtract else right.subtracted_symbol
    total.added_symbol, total.subtracted_symbol = left.added_symbol, left.subtracted_symbol
    if _fold_symbol_difference(total, total.added_symbol, subtracted):
        total.added_symbol = subtracted = None
    if _fold_symbol_difference(total, added, total.subtracted_symbol):
        added = total.subtracted_symbol = None
    if (added is not None and total.added_symbol is not None) or (
        subtracted is not None and total.subtracted_symbol is not None
    ):
        return None
    total.added_symbol, total.subtracted_symbol = total.added_symbol or added, total.subtracted_symbol or subtracted
    return total


def _fold_symbol_difference(total: RelocatableValue, added: AsmSymbol | None, subtracted: AsmSymbol | None) -> bool:
    """Add `added - subtracted` to `total` if the difference is a known constant. Return whether it was added."""
    if added is None or subtracted is None or total.specifier:
        return False
    if added is not subtracted and (added.section is None or added.section is not subtracted.section):
        return False
    total.constant = wrap_i64(total.constant + added.value - subtracted.value)
    total.depends_on_layout = True
    return True
