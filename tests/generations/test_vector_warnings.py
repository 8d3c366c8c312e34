"""Warnings for valid vector instructions whose effect probably differs from the source's intent."""

import pytest

from amdgpu_core import assemble, disassemble


def get_warning_codes(source, target):
    return [diagnostic.code for diagnostic in assemble(source, target).diagnostics]


INTEGER_AS_FLOAT_CASES = [
    ("gfx600", "v_mul_f32 v1, 100, v1"),
    ("gfx900", "v_mul_f32 v1, -17, v1"),
    ("gfx900", "v_mul_f32 v1, 16777216, v1"),
    ("gfx900", "v_mul_f32 v1, neg(100), v1"),
    ("gfx900", "v_mul_f32 v1, lit(2), v1"),
    ("gfx900", "v_add_f16 v1, 100, v1"),
    ("gfx900", "v_add_f16 v1, -100, v1"),
    ("gfx900", "v_cmp_lt_f32 vcc, 255, v1"),
    ("gfx900", "v_madak_f32 v0, v1, v2, 3"),
    ("gfx900", "v_madmk_f16 v0, v1, -3, v2"),
    ("gfx1030", "v_fma_f32 v0, v1, -|100|, v2"),
    ("gfx1030", "v_pk_mul_f16 v0, 100, v1"),
    ("gfx1100", "v_dual_mul_f32 v0, 100, v2 :: v_dual_mov_b32 v1, v3"),
    ("gfx1200", "s_mul_f32 s0, s1, 100"),
    ("gfx1200", "s_ceil_f16 s0, 100"),
    ("gfx1150", "s_cmp_lt_f16 s0, 100"),
    ("gfx1250", "v_rcp_bf16 v0, 100"),
]


@pytest.mark.parametrize(("target", "line"), INTEGER_AS_FLOAT_CASES)
def test_decimal_integer_as_float_literal_warns(target, line):
    assert get_warning_codes(line, target) == ["integer-as-float"]


@pytest.mark.parametrize(("target", "line"), INTEGER_AS_FLOAT_CASES)
def test_disassembly_of_float_literal_has_no_warning(target, line):
    code = assemble(line, target).code
    rebuilt = assemble(disassemble(code, target=target, raw=True), target)
    assert (rebuilt.code, list(rebuilt.diagnostics)) == (code, [])


@pytest.mark.parametrize(
    ("target", "line"),
    [
        ("gfx900", "v_mul_f32 v1, 100.0, v1"),
        ("gfx900", "v_mul_f32 v1, 0x64, v1"),
        ("gfx900", "v_mul_f32 v1, -0x64, v1"),
        ("gfx900", "v_mul_f32 v1, 64, v1"),
        ("gfx900", "v_mul_f32 v1, 1065353216, v1"),
        ("gfx900", "scale = 0x42c80000\nv_mul_f32 v1, scale, v1"),
        ("gfx900", "v_madak_f32 v0, v1, v2, 0"),
        ("gfx900", "v_cvt_f32_i32 v1, 100"),
        ("gfx1030", "v_cndmask_b32 v0, 100, v1, vcc_lo"),
        ("gfx1030", "v_ldexp_f16 v0, v1, 100"),
        ("gfx1030", "v_ldexp_f32 v0, v1, 100"),
        ("gfx1100", "v_cmp_class_f16 vcc_lo, v1, 504"),
        ("gfx1100", "v_dual_cndmask_b32 v0, 100, v2 :: v_dual_mov_b32 v1, v3"),
        ("gfx1200", "v_cvt_pk_f32_fp8 v[0:1], 100"),
    ],
)
def test_float_hex_inline_and_integer_operands_have_no_warning(target, line):
    assert get_warning_codes(line, target) == []


def test_warning_depends_on_the_text_of_each_line():
    source = "v_mul_f32 v1, 0x64, v1\nv_mul_f32 v1, 101, v1\nv_mul_f32 v1, 0x65, v1\nv_mul_f32 v1, 100, v1"
    assert [diagnostic.location.line for diagnostic in assemble(source, "gfx900").diagnostics] == [2, 4]


@pytest.mark.parametrize(
    ("line", "expected_codes"),
    [
        ("v_sqrt_f64 v[6:7], 100", ["integer-as-double"]),
        ("v_sqrt_f64 v[6:7], 0x40590000", []),
        ("v_sqrt_f64 v[6:7], 100.0", []),
        ("v_cmp_eq_u64 vcc, -17, v[2:3]", ["zero-extended"]),
        ("v_cmp_eq_u64 vcc, -16, v[2:3]", []),
    ],
)
def test_decimal_literal_in_64_bit_operand_warns(line, expected_codes):
    assert get_warning_codes(line, "gfx900") == expected_codes


@pytest.mark.parametrize(
    ("target", "line", "expected_codes"),
    [
        ("gfx803", "v_cvt_f64_i32 v[0:1], v2 quad_perm:[1,0,3,2]", ["dpp-64-bit"]),
        ("gfx900", "v_cvt_f64_f32_dpp v[0:1], v2 row_shl:1", ["dpp-64-bit"]),
        ("gfx908", "v_cvt_f64_u32_dpp v[0:1], v2 row_mirror", ["dpp-64-bit"]),
        ("gfx900", "v_cvt_f64_f32 v[0:1], v2", []),
        ("gfx900", "v_cvt_f16_f32_dpp v0, v2 row_shl:1", []),
        ("gfx90a", "v_cvt_f64_f32_dpp v[0:1], v2 row_newbcast:1", []),
    ],
)
def test_dpp_with_64_bit_operand_warns_where_unsupported(target, line, expected_codes):
    assert get_warning_codes(line, target) == expected_codes
