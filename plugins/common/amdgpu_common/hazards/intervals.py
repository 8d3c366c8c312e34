"""Bounds the results of the 32-bit integer instructions with which kernels compute LDS addresses."""

from collections.abc import Callable

from amdgpu_core.plugin import Instruction, Interval, OperandBounds

type _Operation = Callable[..., Interval | None]

_MODULUS = 1 << 32
_ANY_VALUE = (0, _MODULUS - 1)
_MAX_FACTOR = 1 << 23
"""Below this, every kind of multiplication gives the same result."""
_PLAIN_FORMATS = frozenset(("SOP1", "SOP2", "SOPK", "VOP1", "VOP2", "VOP3"))


def _add_bounds(*terms: Interval) -> Interval:
    return sum(low for low, _ in terms), sum(high for _, high in terms)


def _subtract_bounds(left: Interval, right: Interval) -> Interval:
    return left[0] - right[1], left[1] - right[0]


def _multiply_bounds(left: Interval, right: Interval) -> Interval:
    is_exact = min(left[0], right[0]) >= 0 and max(left[1], right[1]) < _MAX_FACTOR
    return (left[0] * right[0], left[1] * right[1]) if is_exact else _ANY_VALUE


def _shift_left(value: Interval, count: Interval) -> Interval:
    return (value[0] << count[0], value[1] << count[1]) if count[0] >= 0 and count[1] < 32 else _ANY_VALUE


def _shift_right(value: Interval, count: Interval) -> Interval:
    low, high = _convert_to_unsigned(value)
    return (low >> count[1], high >> count[0]) if count[0] >= 0 and count[1] < 32 else _ANY_VALUE


def _mask_bounds(left: Interval, right: Interval) -> Interval:
    return 0, min(_convert_to_unsigned(left)[1], _convert_to_unsigned(right)[1])


def _combine_bits(left: Interval, right: Interval) -> Interval:
    """Bound an inclusive or."""
    left, right = _convert_to_unsigned(left), _convert_to_unsigned(right)
    return max(left[0], right[0]), min(left[1] + right[1], (1 << max(left[1], right[1]).bit_length()) - 1)


def _toggle_bits(left: Interval, right: Interval) -> Interval:
    """Bound an exclusive or."""
    low, high = _combine_bits(left, right)
    return (low if min(left[0], right[0]) >= 0 and low.bit_count() == 1 and low > min(left[1], right[1]) else 0), high


def _unite_bounds(left: Interval, right: Interval, *_: Interval) -> Interval:
    return min(left[0], right[0]), max(left[1], right[1])


def _convert_to_unsigned(value: Interval) -> Interval:
    """Only a constant can be negative."""
    return value if value[0] >= 0 else (value[0] % _MODULUS, value[1] % _MODULUS)


def _define_operations(operation: _Operation, operands: str, mnemonics: str) -> dict[str, tuple[_Operation, list[str]]]:
    return dict.fromkeys(mnemonics.split(), (operation, operands.split()))


_BINARY, _REVERSED, _TERNARY = "src0 src1", "src1 src0", "src0 src1 src2"
_OPERATIONS = {
    **_define_operations(_add_bounds, "src0", "s_mov_b32 v_mov_b32 v_readfirstlane_b32"),
    **_define_operations(_add_bounds, _BINARY, "s_add_u32 s_add_i32 s_add_co_u32 s_add_co_i32"),
    **_define_operations(_add_bounds, _BINARY, "v_add_u32 v_add_i32 v_add_co_u32 v_add_nc_u32"),
    **_define_operations(_add_bounds, _TERNARY, "v_add3_u32"),
    **_define_operations(_subtract_bounds, _BINARY, "s_sub_u32 s_sub_i32 s_sub_co_u32 s_sub_co_i32"),
    **_define_operations(_subtract_bounds, _BINARY, "v_sub_u32 v_sub_i32 v_sub_co_u32 v_sub_nc_u32"),
    **_define_operations(_multiply_bounds, _BINARY, "s_mul_i32 v_mul_lo_u32 v_mul_u32_u24 v_mul_i32_i24"),
    **_define_operations(_shift_left, _BINARY, "s_lshl_b32"),
    **_define_operations(_shift_left, _REVERSED, "v_lshlrev_b32"),
    **_define_operations(_shift_right, _BINARY, "s_lshr_b32"),
    **_define_operations(_shift_right, _REVERSED, "v_lshrrev_b32"),
    **_define_operations(_mask_bounds, _BINARY, "s_and_b32 v_and_b32"),
    **_define_operations(_combine_bits, _BINARY, "s_or_b32 v_or_b32"),
    **_define_operations(_toggle_bits, _BINARY, "s_xor_b32 v_xor_b32"),
    **_define_operations(_unite_bounds, _BINARY, "s_cselect_b32 v_cndmask_b32"),
    **_define_operations(lambda a, b, c: _add_bounds(_multiply_bounds(a, b), c), _TERNARY, "v_mad_u32_u24"),
    **_define_operations(lambda a, b, c: _add_bounds(_shift_left(a, b), c), _TERNARY, "v_lshl_add_u32"),
    **_define_operations(lambda a, b, c: _shift_left(_add_bounds(a, b), c), _TERNARY, "v_add_lshl_u32"),
    **_define_operations(lambda a, b, c: _combine_bits(_shift_left(a, b), c), _TERNARY, "v_lshl_or_b32"),
    **_define_operations(lambda a, b, c: _combine_bits(_mask_bounds(a, b), c), _TERNARY, "v_and_or_b32"),
    **_define_operations(lambda width: (0, (1 << min(width[1], 32)) - 1 if width[0] >= 0 else -1), "src2", "v_bfe_u32"),
    **_define_operations(lambda base: _add_bounds(base, (0, 32)), "src1", "v_mbcnt_lo_u32_b32"),
    **_define_operations(lambda base: _add_bounds(base, (0, 31)), "src1", "v_mbcnt_hi_u32_b32"),
}


def evaluate_bounds(instruction: Instruction, get_bounds: OperandBounds) -> Interval | None:
    """Return the bounds of the result, or None if it is unknown or may wrap."""
    mnemonic = instruction.form.mnemonic
    if mnemonic in ("s_movk_i32", "s_addk_i32", "s_addk_co_i32"):
        constant = (instruction.value("simm16") + 0x8000) % 0x10000 - 0x8000
        base = (0, 0) if mnemonic == "s_movk_i32" else get_bounds("sdst") or _ANY_VALUE
        result: Interval | None = _add_bounds(base, (constant, constant))
    elif mnemonic in _OPERATIONS and instruction.form.format.name in _PLAIN_FORMATS:
        operation, operand_names = _OPERATIONS[mnemonic]
        result = operation(*(get_bounds(name) or _ANY_VALUE for name in operand_names))
    else:
        return None
    return result if result and 0 <= result[0] <= result[1] < _MODULUS - 1 else None
