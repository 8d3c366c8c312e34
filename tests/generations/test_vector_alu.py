"""Properties of the vector ALU instructions that a single row in tests/vectors cannot express."""

import pytest
from helpers import assemble_to_hex, collect_errors

from amdgpu_core import assemble
from amdgpu_core.mc.decoder import Decoder
from amdgpu_core.plugin import Access
from amdgpu_core.registry.manager import get_registry


def get_instruction_set(target):
    return get_registry().get_instruction_set(get_registry().get_target(target))


@pytest.mark.parametrize(
    ("target", "legacy_line", "current_line"),
    [
        ("gfx803", "v_add_i32 v7, vcc, v3, v4", "v_add_u32 v7, vcc, v3, v4"),
        ("gfx900", "v_sub_i32 v7, s[2:3], v3, v4", "v_sub_co_u32 v7, s[2:3], v3, v4"),
        ("gfx900", "v_subrev_u32 v7, vcc, v3, v4", "v_subrev_co_u32 v7, vcc, v3, v4"),
        ("gfx900", "v_addc_u32 v7, vcc, v3, v4, vcc", "v_addc_co_u32 v7, vcc, v3, v4, vcc"),
    ],
)
def test_legacy_carry_mnemonics_require_code_object_v2(target, legacy_line, current_line):
    assert assemble_to_hex(f".hsa_code_object_version 2,1\n{legacy_line}", target) == assemble_to_hex(
        current_line, target
    )
    assert collect_errors(legacy_line, target)


@pytest.mark.parametrize("line", ["v_add_u32 v7, v3, v4", "v_add_i32 v7, v3, v4"])
def test_legacy_carry_alias_does_not_shadow_the_instruction(line):
    assert assemble_to_hex(f".hsa_code_object_version 2,1\n{line}", "gfx900") == assemble_to_hex(line, "gfx900")


@pytest.mark.parametrize(
    ("mnemonic", "target", "expected_accesses"),
    [
        ("v_fmac_f32_e32", "gfx1030", [Access.UPDATE, Access.READ, Access.READ]),
        ("v_swap_b32", "gfx900", [Access.UPDATE, Access.UPDATE]),
        ("v_cmpx_lt_f32_e32", "gfx900", [Access.WRITE, Access.READ, Access.READ]),
        ("v_cmpx_lt_f32_e64", "gfx1030", [Access.READ, Access.READ]),
    ],
)
def test_operands_declare_their_access(mnemonic, target, expected_accesses):
    operands = get_instruction_set(target).find_forms(mnemonic)[0].shape.operands
    assert [operand.access for operand in operands] == expected_accesses


def test_constant_bus_error_names_only_the_implicit_operands_on_the_bus():
    (error,) = collect_errors("v_div_fmas_f32 v0, s0, v1, v2", "gfx900")
    assert error.message.endswith("not s0 and an implicit vcc")


def test_high_halves_decode_only_in_the_true16_syntax():
    bits = int.from_bytes(bytes.fromhex(assemble_to_hex("v_mul_f16_e64 v7.l, v3.h, v4.l", "gfx1200")), "little")
    forms = get_instruction_set("gfx1200").find_forms("v_mul_f16_e64")
    matching_forms = [form for form in forms if not (bits ^ form.bits) & form.fixed_mask]
    assert [form.text(bits, 0) for form in matching_forms] == ["v_mul_f16_e64 v7.l, v3.h, v4.l op_sel:[1,0,0]"]


@pytest.mark.parametrize(
    ("target", "line"),
    [
        ("gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4 a[0:15], v[8:15], v[16:23], 0, v30, v31 op_sel_hi:[0,0,0]"),
        ("gfx950", "v_mfma_ld_scale_b32 v30, v31"),
        ("gfx1250", "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[16:31], v[32:47], v[0:7], s3, v51"),
        ("gfx1250", "v_wmma_scale16_f32_32x16x128_f4 v[0:15], v[16:31], v[32:39], 0, v[50:51], s[4:5]"),
        ("gfx1250", "v_wmma_ld_scale_paired_b32 s3, v51"),
    ],
)
def test_scale_load_and_scaled_matrix_instruction_decode_with_their_own_size(target, line):
    """The first two dwords of a scaled matrix instruction are also a complete scale load."""
    machine_code = assemble(f"{line}\ns_nop 0\ns_nop 0", target=target).code
    decoded = Decoder(get_instruction_set(target)).decode_instruction(machine_code, 0)
    assert (decoded.format_text(), decoded.size) == (line, len(machine_code) - 8)
