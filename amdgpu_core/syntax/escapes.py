"""Decodes the escape sequences in strings. Compilers write tables of bytes as such strings."""

from amdgpu_core.diagnostics import Lossy, Rejected
from amdgpu_core.support.native import Buffer, Chars, i64, slice_bytes
from amdgpu_core.syntax.char_classes import CHAR_CLASSES
from amdgpu_core.syntax.literals import abbreviate_literal

_ESCAPED_BYTES = dict(zip(b"bfnrt\"\\'", b"\b\f\n\r\t\"\\'", strict=True))


def unescape_string(quoted: bytes) -> bytes:
    """Decode the escapes in `quoted`, in which each backslash is followed by another byte.

    An escape has up to 3 octal digits, any number of hexadecimal digits after an `x`, or one other character.
    """
    if b"\\" not in quoted:
        return quoted
    chars: Chars = quoted
    class_table: bytes = CHAR_CLASSES
    char_classes: Chars = class_table
    storage: bytearray = bytearray(len(quoted))
    output: Buffer = storage
    length: i64 = 0
    offset: i64 = 0
    while offset < len(quoted):
        value: i64 = chars[offset]
        end: i64 = offset + 1
        if value == ord("\\"):
            is_hex: bool = chars[end] in (ord("x"), ord("X"))
            base: i64 = 16 if is_hex else 8
            digits_start: i64 = end + is_hex
            limit: i64 = len(quoted) if is_hex else min(digits_start + 3, len(quoted))
            value, end = 0, digits_start
            while end < limit and char_classes[chars[end]] < base:
                value, end = min(base * value + char_classes[chars[end]], 256), end + 1
            if end == digits_start:
                value, end = _decode_named_escape(quoted[offset : offset + 2]), offset + 2
            elif value > 255:
                raise Lossy(f"escape {abbreviate_literal(quoted[offset:end])} does not fit in a byte")
        output[length] = value
        length, offset = length + 1, end
    return slice_bytes(output, 0, length)


def _decode_named_escape(escape: bytes) -> i64:
    if escape[1] not in _ESCAPED_BYTES:
        raise Rejected(f"unknown escape {escape.decode(errors='replace')}", "write \\\\ for a backslash")
    return _ESCAPED_BYTES[escape[1]]
