"""The interface between the matcher and the source of its operands. Only annotations refer to it."""

from typing import Any, Protocol

from amdgpu_core.mc.parsed_operand import ParsedOperand


class OperandResolver(Protocol):
    """The matcher's callbacks into the code that filled the operands. None runs for a typical instruction."""

    def intern_identifier(self, parsed: ParsedOperand) -> None:
        """Set `parsed.word_key`. For a register that has no `parsed.identifier`, set that from its name too."""

    def evaluate_expr(self, expr: Any) -> int | None:
        """Return the value of a `ParsedOperand.expr` if it is absolute, as a difference of two labels can be."""
