"""The matcher extrapolates 32-bit float literals from one plugin call, so it rounds them itself."""

import random
import struct

import pytest
from helpers import assemble_to_hex, collect_errors

HALF_ULP = 1 << 28
"""Half the distance between two 32-bit floats, in the bits of a double."""


def offset_double(value, offset):
    return struct.unpack("<d", struct.pack("<q", struct.unpack("<q", struct.pack("<d", value))[0] + offset))[0]


def assemble_moves(operands):
    return assemble_to_hex("".join(f"v_mov_b32 v0, {operand}\n" for operand in operands))


@pytest.mark.parametrize("offset", [0, HALF_ULP - 1, HALF_ULP, HALF_ULP + 1, -1, -HALF_ULP, -HALF_ULP - 1])
def test_a_float_encodes_as_its_rounded_bit_pattern(offset):
    generator = random.Random(offset)
    inline_patterns = [0x3E22F983, 0x3F000000, 0x3F800000, 0x40800000]
    patterns = [generator.randrange(0x00800002, 0x7F7FFFFE) for _ in range(200)]
    patterns += [pattern + distance for pattern in inline_patterns for distance in (-1, 1, 0)]
    values = [
        sign * offset_double(struct.unpack("<f", struct.pack("<I", pattern))[0], offset)
        for pattern in patterns
        for sign in (1, -1)
    ]
    expected = assemble_moves(f"0x{struct.pack('>f', value).hex()}" for value in values)
    assert assemble_moves(f"{value:.17e}" for value in values) == expected


@pytest.mark.parametrize(("text", "message"), [("1.0e39", "is too large"), ("1.0e-39", "is too small")])
def test_a_float_outside_the_normal_range_is_still_rejected(text, message):
    (error,) = collect_errors(f"v_mov_b32 v0, 1.0e30\nv_mov_b32 v0, 1.0e-30\nv_mov_b32 v0, {text}\n")
    assert message in error.message
