"""Text whose value is easy to misread: register counters, octal integers, float symbols and the like."""

import pytest
from helpers import assemble_to_hex, assemble_with_llvm, collect_errors, requires_llvm, run_amdgpu

from amdgpu_core import assemble
from amdgpu_core.objects.elf.reader import read_object

VGPR_COUNTER, SGPR_COUNTER = ".amdgcn.next_free_vgpr", ".amdgcn.next_free_sgpr"
COUNTER_CASES = [
    (f"v_mov_b32 v4, {VGPR_COUNTER}", "v_mov_b32 v4, 5"),
    (f"s_mov_b64 s[6:7], 1+{SGPR_COUNTER}", "s_mov_b64 s[6:7], 9"),
    (f"v_add_f32 v1, {VGPR_COUNTER}, v9", "v_add_f32 v1, 2, v9"),
    (f"v_add_f32 v1, -|v7|, v[{VGPR_COUNTER}]", "v_add_f32 v1, -|v7|, v8"),
    (f"v_mov_b32 v3, v[{VGPR_COUNTER}-1]", "v_mov_b32 v3, v3"),
    (f"v_mov_b32 v3, {SGPR_COUNTER}", "v_mov_b32 v3, 0"),
    (f"ds_read_b32 v2, v5 offset:{VGPR_COUNTER}", "ds_read_b32 v2, v5 offset:6"),
    (f"v_mov_b32 v[{VGPR_COUNTER}], v[{VGPR_COUNTER}]\n" * 3, "v_mov_b32 v0, v1\nv_mov_b32 v2, v3\nv_mov_b32 v4, v5"),
    (f"s_mov_b64 [s2, s3], {SGPR_COUNTER}", "s_mov_b64 s[2:3], 4"),
    (
        f"v_mov_b32 v9, {VGPR_COUNTER}\n{VGPR_COUNTER} = 0\n.long {VGPR_COUNTER}\nv_mov_b32 v1, {VGPR_COUNTER}",
        "v_mov_b32 v9, 10\n.long 0\nv_mov_b32 v1, 2",
    ),
]


@pytest.mark.parametrize(("source", "equivalent_source"), COUNTER_CASES)
def test_counter_includes_earlier_registers_of_its_line(source, equivalent_source):
    assert assemble_to_hex(source, "gfx900") == assemble_to_hex(equivalent_source, "gfx900")


@requires_llvm
@pytest.mark.parametrize("source", [source for source, _ in COUNTER_CASES])
def test_counter_matches_llvm(source):
    text_section = next(
        section for section in read_object(assemble_with_llvm(source, "gfx900")).sections if section.size
    )
    assert assemble_to_hex(source, "gfx900") == text_section.data.hex()


@pytest.mark.parametrize(
    ("line", "decimal_line"),
    [
        ("s_mov_b32 s[010], 0", "s_mov_b32 s8, 0"),
        ("s_mov_b64 s[8:011], 0", "s_mov_b64 s[8:9], 0"),
        ("v_mov_b32 v0, v[1+0010]", "v_mov_b32 v0, v9"),
        ("v_mov_b32 v0, 010", "v_mov_b32 v0, 8"),
        ("ds_read_b32 v0, v1 offset:0100", "ds_read_b32 v0, v1 offset:64"),
    ],
)
def test_octal_operand_warns_on_every_line(line, decimal_line):
    source = f"{line}\n" * 3
    program = assemble(source, "gfx900")
    assert program.code.hex() == 3 * assemble_to_hex(decimal_line, "gfx900")
    warnings = [(warning.code, warning.location.line) for warning in program.diagnostics]
    assert warnings == [("octal", 1), ("octal", 2), ("octal", 3)]
    assert assemble(source, "gfx900", allow="octal").diagnostics == ()


@pytest.mark.parametrize(
    "source",
    ["s_mov_b32 s[07], 00", "s_mov_b32 s010, 0x010", "s_mov_b32 s0, 0b1010", ".long 010\ns_nop 1", "s_mov_b32 s0, 0.5"],
)
def test_unambiguous_leading_zero_does_not_warn(source):
    assert assemble(source, "gfx900").diagnostics == ()


@pytest.mark.parametrize(
    "source",
    [
        "x = 1.0\nv_mul_f64 v[0:1], -x, v[2:3]",
        "x = 1.0\nv_mul_f64 v[0:1], x+x, v[2:3]",
        ".set x, 0.5\ny = x\n.quad 2*y",
        ".quad -x\nx = 1.0",
    ],
)
def test_arithmetic_on_a_float_symbol_is_lossy(source):
    (error,) = collect_errors(source)
    assert error.code == "lossy" and "bits of a double" in error.message


def test_float_symbol_keeps_its_bits_until_reassigned():
    assert assemble_to_hex("x = 1.0\n.quad x, x>>52\nx = 2\n.quad -x") == assemble_to_hex(
        ".quad 0x3ff0000000000000, 0x3ff, -2"
    )


def test_preprocessor_directive_warns():
    program = assemble("#if 0\ns_nop 1\n#endif\n# if in doubt, wait\n#iffy\n#\n  #define N 1", "gfx900")
    assert program.code.hex() == assemble_to_hex("s_nop 1")
    warnings = [(warning.code, warning.location.line) for warning in program.diagnostics]
    assert warnings == [("preprocessor", 1), ("preprocessor", 7)]


def test_first_instruction_in_a_data_section_warns():
    source = 's_nop 0\n.rodata\n.long 1\ns_nop 0\ns_nop 0\n.section .cold,"ax"\ns_nop 0\n.section .text.f\ns_nop 0'
    (warning,) = assemble(source, "gfx900").diagnostics
    assert (warning.code, warning.location.line) == ("non-executable", 4)


def test_incbin_count_past_the_end_is_lossy(tmp_path):
    (tmp_path / "table.bin").write_bytes(b"abcd")
    assert assemble_to_hex('.incbin "table.bin", 2, 2', include_dirs=tmp_path) == b"cd".hex()
    (error,) = collect_errors('.incbin "table.bin", 2, 3', include_dirs=tmp_path)
    assert error.code == "lossy" and "only 2 bytes" in error.message


@pytest.mark.parametrize(
    ("triple", "expected_status"),
    [("amdgcn-amd-amdhas", 2), ("amdgcn-amd-AMDHSA", 2), ("amdgcn-amd-", 0), ("amdgcn-unknown-linux", 0)],
)
def test_misspelled_operating_system_is_a_usage_error(triple, expected_status):
    result = run_amdgpu("mc", f"-triple={triple}", "-mcpu=gfx900", stdin="s_endpgm")
    assert result.returncode == expected_status and ("did you mean amdhsa" in result.stderr) == bool(expected_status)
