"""The instruction errors that depend on source text or symbols. Only the error path imports this module."""

from amdgpu_core.asm.operand_parser import OperandParser
from amdgpu_core.diagnostics import Rejected
from amdgpu_core.isa.arguments import Modified
from amdgpu_core.isa.basic_operands import NamedFields
from amdgpu_core.isa.operands import Operand
from amdgpu_core.mc.match_errors import NearMiss
from amdgpu_core.mc.match_table import MatchEntry
from amdgpu_core.mc.matcher import MATCH_INVALID_OPERAND, MATCH_LOSSY, Matcher
from amdgpu_core.mc.operand_interner import TAG_MASK, TAG_PENDING
from amdgpu_core.mc.parsed_operand import ParsedOperand
from amdgpu_core.syntax.sources import SourceError, add_source_range, decode_text


def diagnose_near_miss(parser: OperandParser, matcher: Matcher, entries: list[MatchEntry]) -> Rejected:
    """Return the error, with its source range, for a statement that matches none of `entries`."""
    lexer = parser.lexer
    if parser.match_table.has_snapshot:
        parser.match_table.instruction_set.load_forms(entries)
    near_miss = NearMiss(matcher, entries, lambda parsed: decode_text(lexer.frame.text[parsed.start : parsed.end]))
    error, parsed = near_miss.build_error(), near_miss.error_operand
    if parsed is None:
        return add_source_range(error, lexer.statement_start, lexer.get_token_end())
    if (
        near_miss.status in (MATCH_INVALID_OPERAND, MATCH_LOSSY)
        and parsed.key & TAG_MASK == TAG_PENDING
        and not near_miss.get_operand_class(parsed).takes_words
    ):
        error = _add_undefined_symbol(error, parser, parsed, near_miss.keywords)
    return add_source_range(error, parsed.start, parsed.end)


def _add_undefined_symbol(
    error: Rejected, parser: OperandParser, parsed: ParsedOperand, keywords: set[str]
) -> Rejected:
    """Extend `error` with the reason why the pending operand `parsed` has no value."""
    identifier, expr = parsed.identifier, parsed.expr
    if identifier:
        parser.expression_parser.reference_symbol(identifier)
        expr = None if identifier.text in keywords else parser.expression_parser.expr
    try:
        if expr is not None:
            parser.expression_parser.evaluate_absolute(expr, "is not defined at this point")
    except Rejected as symbol_error:
        hint = symbol_error.hint or error.hint
        if identifier and parser.match_table.get_register_key(identifier.text.lower()):
            hint = f"registers are in lower case: write {identifier.text.lower()}"
        return Rejected(f"{error.message}; {symbol_error.message}", hint, code=error.code)
    return error


def reject_ambiguous_syntax(parser: OperandParser, entry: MatchEntry) -> None:
    """Raise SourceError if a statement that matched `entry` has `--x` or a final comma where that is ambiguous."""
    text, operands = parser.lexer.frame.text, parser.operands.get_operands()
    for parsed in operands:
        operand = entry.form.all_operands[parsed.operand_index]
        # In a syntax variant without the destination, LLVM parses the first operand as an expression.
        is_expression = parsed.operand_index == 0 and not entry.form.shape.decodes
        has_two_signs = text[parsed.start : parsed.end].replace(b" ", b"").startswith(b"--")
        if has_two_signs and not is_expression and _accepts_neg(operand):
            message = f"two minus signs are ambiguous in {operand.name}, which takes the neg modifier"
            raise SourceError(message, parsed.start, parsed.end, "write neg(-x), or leave both out")
        is_comma_separated = isinstance(operand, NamedFields) and not operand.barred
        line_rest = text[parsed.end : text.find(b"\n", parsed.end)]
        if parsed is operands[-1] and is_comma_separated and line_rest.lstrip().startswith(b","):
            raise SourceError(f"expected another part of {operand.name} after the comma", parsed.start, parsed.end)


def _accepts_neg(operand: Operand) -> bool:
    try:
        operand.encode(Modified(1.0, neg=True))
    except Rejected:
        return False
    return True
