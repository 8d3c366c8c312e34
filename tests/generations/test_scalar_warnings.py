"""Warnings for 16-bit constants that encode, but whose effect differs from their value."""

import pytest

from amdgpu_core import assemble


def get_warning_codes(source, target):
    return [warning.code for warning in assemble(source, target).diagnostics]


@pytest.mark.parametrize(
    ("target", "source", "codes"),
    [
        ("gfx900", "s_addk_i32 s0, 32767\ns_addk_i32 s0, 32768", ["sign-extended"]),
        ("gfx900", "s_cmpk_lt_i32 s0, 40000", ["sign-extended"]),
        ("gfx900", "s_movk_i32 s0, 0x8000\ns_movk_i32 s0, -32768\ns_cmpk_lt_u32 s0, 40000", []),
        ("gfx1200", "s_wait_loadcnt 63\ns_wait_loadcnt 64", ["counter-range"]),
        ("gfx1200", "s_wait_kmcnt 31\ns_wait_kmcnt 32", ["counter-range"]),
        ("gfx1200", "s_wait_loadcnt 0xffff\ns_wait_loadcnt_dscnt 256", []),
    ],
)
def test_out_of_range_decimal_simm16_warns(target, source, codes):
    assert get_warning_codes(source, target) == codes


@pytest.mark.parametrize(
    ("target", "maximum"),
    [
        ("gfx700", 7),
        ("gfx803", 15),
        ("gfx942", 15),
        ("gfx1030", 15),
        ("gfx1100", 15),
        ("gfx1200", 127),
        ("gfx1250", 127),
    ],
)
def test_nop_above_the_hardware_maximum_warns_and_keeps_its_bytes(target, maximum):
    program = assemble(f"s_nop 0\ns_nop {maximum}\ns_nop {maximum + 1}", target)
    (warning,) = program.diagnostics
    assert (warning.code, warning.location.line) == ("nop-range", 3)
    assert warning.message.endswith("this is s_nop 0")
    assert program.code[8:] == bytes([maximum + 1, 0x00, 0x80, 0xBF])


@pytest.mark.parametrize("source", ["s_nop 0x10", "s_nop -1", "count = 8\ns_nop 2 * count"])
def test_nop_range_warning_does_not_depend_on_operand_syntax(source):
    assert get_warning_codes(source, "gfx942") == ["nop-range"]
