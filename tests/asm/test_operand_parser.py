"""Syntax errors that the operand parser detects before matching."""

import pytest
from helpers import collect_errors

from amdgpu_core.support import limits

LONG_LIST = ", ".join(["0"] * (limits.OPERANDS + 1))


@pytest.mark.parametrize(
    ("operand", "expected"),
    [
        ("abs(neg(v1))", "input modifier abs cannot be applied to neg"),
        ("sext(-|v1|)", "input modifier sext cannot be applied to neg and abs"),
        ("v[3:2]", "the range [3:2] ends before it starts"),
        (LONG_LIST, f"too many operands: the limit is {limits.OPERANDS}"),
        (f"[{LONG_LIST}]", f"too many list elements: the limit is {limits.OPERANDS}"),
    ],
    ids=lambda text: text[:16],
)
def test_syntax_error_names_its_values(operand, expected):
    (error,) = collect_errors(f"v_mov_b32 v0, {operand}")
    assert error.message == expected
