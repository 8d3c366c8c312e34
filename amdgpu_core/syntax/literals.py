"""Numeric literals that the lexer's fast path does not handle."""

import struct
from functools import cache
lazy import math
lazy import re
lazy from fractions import Fraction

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.support.native import Text

_HEX_FLOAT = rb"0x (?: [0-9a-f]+ \.? [0-9a-f]* | \. [0-9a-f]+ ) p [-+]? \d+"
_NUMBER_PATTERN = rb"""(?xi)
    (?P<hex_float> %s )
  | (?P<float> (?: \d+ \. \d* | \. \d+ ) (?: e [-+]? \d+ )? | \d+ e [-+]? \d+ )
  | (?: 0x (?P<hex> [0-9a-f]+ ) | 0b (?P<binary> [01]+ )
      | (?P<octal> 0 [0-7]* ) | (?P<decimal> [1-9] \d* ) ) u? l{0,2}
"""
_FLOAT_DATA_PATTERN = rb"""(?xi)
    ([-+]?) [ \t]* ( %s | (?: \d+ \.? \d* | \. \d+ ) (?: e [-+]? \d+ )? | inf (?:inity)? | nan ) (?! [\w.] )
"""
_BASES = {"hex": 16, "binary": 2, "octal": 8, "decimal": 10}
_INFINITY = float("inf")
_MAX_NUMBER_LENGTH = 1100
_MAX_QUOTED_LENGTH = 40
_MAX_SHORT_LENGTH = 17
"""An integer literal of up to this length fits in 63 bits."""
_HEX_DIGITS = b"0123456789abcdefABCDEF"


@cache
def _compile_pattern(template: bytes) -> re.Pattern[bytes]:
    return re.compile(template % _HEX_FLOAT)


def abbreviate_literal(literal: bytes) -> str:
    return literal[:_MAX_QUOTED_LENGTH].decode(errors="replace") + ("..." if len(literal) > _MAX_QUOTED_LENGTH else "")


def _parse_plain_integer(literal: bytes) -> int | None:
    """Parse a decimal or `0x` literal, as in an option or a checksum, without the cost of importing `re`."""
    if literal.isdigit() and (literal == b"0" or not literal.startswith(b"0")):
        return int(literal)
    is_hexadecimal = literal.startswith(b"0x") and literal[2:] and not literal[2:].strip(_HEX_DIGITS)
    return int(literal, 16) if is_hexadecimal else None


def parse_number(text: Text, start: int) -> tuple[int | float | None, int]:
    """Return the value and end offset of the number at `start`, or `(None, start)` for a token such as `1f`."""
    if len(text) - start <= _MAX_SHORT_LENGTH and (value := _parse_plain_integer(text[start:])) is not None:
        return value, len(text)
    match = _compile_pattern(_NUMBER_PATTERN).match(text, start, start + _MAX_NUMBER_LENGTH)
    if not match or not match.lastgroup or text[match.end() : match.end() + 1].replace(b"_", b"a").isalnum():
        return None, start
    digits = match[match.lastgroup].decode()
    if match.lastgroup in _BASES:
        value = int(digits, _BASES[match.lastgroup])
        if value >> 64:
            raise Lossy(f"integer {abbreviate_literal(match[0])} does not fit in 64 bits")
        return value - (value >> 63 << 64), match.end()
    try:
        float_value = float(digits) if match.lastgroup == "float" else float.fromhex(digits)
    except OverflowError:
        float_value = _INFINITY
    if float_value == _INFINITY:
        raise Lossy(f"{abbreviate_literal(match[0])} is too large for a double")
    return float_value, match.end()


def parse_unsigned_literal(literal: bytes, bit_count: int) -> int:
    """Return the value of `literal`. Raise Rejected unless it is an integer that fits in `bit_count` bits."""
    if len(literal) <= _MAX_NUMBER_LENGTH:
        value = _parse_plain_integer(literal)
        match = _compile_pattern(_NUMBER_PATTERN).fullmatch(literal) if value is None else None
        if match and match.lastgroup in _BASES:
            value = int(match[match.lastgroup], _BASES[match.lastgroup])
        if value is not None and not value >> bit_count:
            return value
    raise Rejected(f"{abbreviate_literal(literal)} is not an unsigned integer of up to {bit_count} bits", code="syntax")


def pack_float_literal(text: Text, start: int, size: int) -> tuple[bytes, int]:
    """Return the `size`-byte encoding and end offset of the float at `start`. A leading 0 does not mean octal."""
    match = _compile_pattern(_FLOAT_DATA_PATTERN).match(text, start, start + _MAX_NUMBER_LENGTH)
    if not match:
        hint = "write a literal such as 1.5, 1e-3 or 0x1.8p1; for a bit pattern, use .long or .quad"
        raise Rejected("expected a floating-point number", hint, code="syntax")
    literal, struct_format = match[2].decode().lower(), "<f" if size == 4 else "<d"
    if literal == "nan":
        return b"\xff" * (size - 1) + (b"\xff" if match[1] == b"-" else b"\x7f"), match.end()
    try:
        value = float.fromhex(literal) if literal.startswith("0x") else float(literal)
        if size == 4 and math.isfinite(value) and value:
            value = _round_to_odd(value, literal)
        packed = struct.pack(struct_format, -value if match[1] == b"-" else value)
    except OverflowError:
        value = _INFINITY
    if value == _INFINITY and not literal.startswith("inf"):
        raise Lossy(f"{literal} is too large for {8 * size} bits")
    return packed, match.end()


def _round_to_odd(value: float, literal: str) -> float:
    """Convert `value`, the double nearest to `literal`, to round-to-odd, so that rounding to a float is correct."""
    error = _convert_to_fraction(literal) - Fraction(value)
    is_odd = struct.pack("<d", value)[0] & 1
    return value if is_odd or not error else math.nextafter(value, math.inf if error > 0 else 0)


def _convert_to_fraction(literal: str) -> Fraction:
    if not literal.startswith("0x"):
        return Fraction(literal)
    significand, _, exponent = literal.partition("p")
    integer_digits, _, fraction_digits = significand.partition(".")
    return int(integer_digits + fraction_digits, 16) * Fraction(2) ** (int(exponent) - 4 * len(fraction_digits))
