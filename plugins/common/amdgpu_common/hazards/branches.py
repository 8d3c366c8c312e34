"""Derives a branch's condition from the straight-line code before it."""

from collections.abc import Sequence
from functools import lru_cache

from amdgpu_core.plugin import Access, BranchTest, Instruction, Modified, Ranges

_MAX_ORIGIN_DISTANCE = 8
_MODULUS, _SIGN_BIT = 1 << 32, 1 << 31

_ORDERINGS = _LESS, _EQUAL, _GREATER = range(3)
_RELATIONS = {
    "eq": {_EQUAL},
    "lg": {_LESS, _GREATER},
    "lt": {_LESS},
    "le": {_LESS, _EQUAL},
    "gt": {_GREATER},
    "ge": {_GREATER, _EQUAL},
}
_COMPARISONS = {
    f"s_{stem}_{relation}_{data_type}": (orderings, data_type == "i32", operand_names)
    for stem, operand_names in (("cmp", ("src0", "src1")), ("cmpk", ("sdst", "simm16")))
    for relation, orderings in _RELATIONS.items()
    for data_type in ("i32", "u32")
}
"""By mnemonic: the orderings that set SCC, whether the operands are signed, and their names."""
_SCC_BRANCHES = {"s_cbranch_scc0": False, "s_cbranch_scc1": True}
_MASK_BRANCHES = {"s_cbranch_vccz": False, "s_cbranch_execz": False, "s_cbranch_vccnz": True, "s_cbranch_execnz": True}
"""By mnemonic: whether the branch is taken if the register is non-zero."""


def _get_constant(instruction: Instruction, operand_name: str) -> int | None:
    """Return an integer operand as a signed 32-bit value."""
    argument = instruction.argument(operand_name)
    value = argument.value if isinstance(argument, Modified) else argument
    return (value + _SIGN_BIT) % _MODULUS - _SIGN_BIT if isinstance(value, int) else None


def _build_comparison_test(compare: Instruction, is_taken_if_set: bool) -> BranchTest | None:
    """The subject is the register's 32-bit value if it is compared with a constant, and otherwise the ordering."""
    mnemonic = compare.form.mnemonic
    _, is_signed, (left, right) = _COMPARISONS[mnemonic]
    registers, right_registers = compare.registers(left), compare.registers(right)
    constant = None if right_registers else _get_constant(compare, right)
    if not registers or (constant is None and not right_registers):
        return None
    subject = (registers, right_registers, is_signed) if constant is None else registers
    return BranchTest(subject, compare.reads, *_compute_branch_ranges(mnemonic, constant, is_taken_if_set))


@lru_cache(maxsize=4096)
def _compute_branch_ranges(mnemonic: str, constant: int | None, is_taken_if_set: bool) -> tuple[Ranges, Ranges]:
    """Return the subject's values for which the branch after a comparison is taken, and those for which it is not."""
    true_orderings, is_signed, (_, right) = _COMPARISONS[mnemonic]
    values: dict[int, Ranges]
    if constant is None:
        values = {ordering: ((ordering, ordering + 1),) for ordering in _ORDERINGS}
    else:
        if is_signed and right == "simm16":
            constant = (constant + 0x8000) % 0x10000 - 0x8000
        minimum, pivot = _SIGN_BIT * is_signed, constant % _MODULUS
        bounds = (minimum, pivot, (pivot + 1) % _MODULUS, minimum)
        values = {ordering: _build_wrapping_range(*bounds[ordering : ordering + 2]) for ordering in _ORDERINGS}
    taken, not_taken = (
        tuple(span for ordering, spans in values.items() if (ordering in true_orderings) == scc for span in spans)
        for scc in (is_taken_if_set, not is_taken_if_set)
    )
    return taken, not_taken


def _build_wrapping_range(start: int, end: int) -> Ranges:
    """Return the values from `start` up to `end`, modulo 2**32."""
    return ((start, end),) if start <= end else ((start, _MODULUS), (0, end))


def _find_origins(instructions: Sequence[Instruction], test: BranchTest) -> int:
    """Return the other registers from which `instructions` compute those of `test`."""
    origins = test.registers
    for instruction in reversed(instructions):
        if (written := instruction.writes) & origins:
            origins = origins & ~written | instruction.reads
    return origins & ~test.registers


def find_branch_test(instructions: Sequence[Instruction]) -> BranchTest | None:
    """Recognize a last instruction that branches on VCC, on EXEC or on a comparison of 32-bit integers."""
    branch, written = instructions[-1], 0
    if (is_taken_if_set := _MASK_BRANCHES.get(branch.form.mnemonic)) is not None:
        taken, not_taken = (((value, value + 1),) for value in (is_taken_if_set, not is_taken_if_set))
        return BranchTest(("is set", branch.reads), branch.reads, taken, not_taken)
    for index in reversed(range(len(instructions) - 1)) if branch.form.mnemonic in _SCC_BRANCHES else ():
        instruction = instructions[index]
        if instruction.uses(Access.WRITE, ["src_scc"]):
            is_supported = instruction.form.mnemonic in _COMPARISONS and not instruction.reads & written
            test = _build_comparison_test(instruction, _SCC_BRANCHES[branch.form.mnemonic]) if is_supported else None
            if test is None or not isinstance(test.subject, int):
                return test
            origins = _find_origins(instructions[max(0, index - _MAX_ORIGIN_DISTANCE) : index], test)
            return test._replace(origins=origins) if origins else test
        written |= instruction.writes
    return None
