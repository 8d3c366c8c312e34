"""The registers that instructions use without naming them."""

import re

import pytest

from amdgpu_core import assemble
from amdgpu_core.registry.manager import get_registry

TARGETS = ("gfx700", "gfx803", "gfx942", "gfx1030", "gfx1150", "gfx1200", "gfx1250")
PER_LANE_FORMATS = re.compile(r"V?(DS|FLAT|GLOBAL|SCRATCH)|MUBUF|MTBUF|MIMG|EXP|VBUFFER|VIMAGE|VSAMPLE|VEXPORT")


def get_instruction_set(target):
    return get_registry().get_instruction_set(get_registry().get_target(target))


def get_forms(target):
    instruction_set = get_instruction_set(target)
    for table in instruction_set.tables:
        for row in instruction_set.filter_supported_rows(table.rows):
            for variant in table.variants:
                yield from instruction_set.get_row_forms(variant, row)


@pytest.mark.parametrize(
    ("target", "mnemonic", "reads", "writes"),
    [
        ("gfx900", "s_add_u32", "", "scc"),
        ("gfx900", "s_and_saveexec_b64", "exec", "exec scc"),
        ("gfx900", "s_getreg_b32", "mode", ""),
        ("gfx900", "s_setreg_b32", "mode", "mode"),
        ("gfx900", "s_set_gpr_idx_on", "m0 mode", "m0 mode"),
        ("gfx900", "s_sendmsg", "exec m0", ""),
        ("gfx900", "s_load_dword", "", ""),
        ("gfx1030", "s_denorm_mode", "mode", "mode"),
        ("gfx1200", "s_cmp_lt_f32", "mode", "scc"),
        ("gfx803", "ds_read_b32", "exec m0", ""),
        ("gfx900", "ds_read_b32", "exec", ""),
        ("gfx900", "ds_add_f32", "exec mode", ""),
        ("gfx900", "flat_store_dword", "exec flat_scratch", ""),
        ("gfx942", "global_load_lds_dword", "exec m0", ""),
        ("gfx1200", "scratch_load_b32", "exec", ""),
        ("gfx900", "v_mov_b32", "exec", ""),
        ("gfx1030", "v_add_f32", "exec mode", ""),
        ("gfx700", "v_cvt_i32_f32", "exec mode", ""),
        ("gfx900", "v_cndmask_b32_e64", "exec", ""),
        ("gfx900", "v_div_fmas_f32", "exec mode vcc", ""),
        ("gfx1100", "v_movrels_b32", "exec m0", ""),
        ("gfx1030", "v_cmpx_lt_f32", "exec mode", "exec"),
        ("gfx900", "v_cmpx_lt_i32_e64", "exec", "exec"),
        ("gfx900", "v_readfirstlane_b32", "exec", ""),
        ("gfx900", "v_readlane_b32", "", ""),
        ("gfx1200", "v_writelane_b32", "", ""),
        ("gfx900", "v_nop", "", ""),
        ("gfx950", "v_cvt_scalef32_pk32_f32_fp6", "exec mode", ""),
        ("gfx900", "v_pk_add_u16", "exec", ""),
        ("gfx1100", "v_dot2_f32_f16", "exec mode", ""),
        ("gfx908", "v_accvgpr_read_b32", "exec", ""),
        ("gfx90a", "v_mfma_f32_4x4x1f32", "exec mode", ""),
        ("gfx1100", "v_wmma_i32_16x16x16_iu8", "exec", ""),
        ("gfx1250", "v_wmma_scale_f32_32x16x128_f4", "exec mode", ""),
        ("gfx1100", "v_dual_cndmask_b32 :: v_dual_mul_f32", "exec mode vcc_lo", ""),
        ("gfx1030", "v_interp_p1_f32", "exec m0 mode", ""),
        ("gfx1100", "v_interp_p10_f32", "exec mode", ""),
        ("gfx1100", "lds_param_load", "exec m0", ""),
    ],
)
def test_every_form_has_the_expected_implicit_operands(target, mnemonic, reads, writes):
    shapes = [form.shape for form in get_instruction_set(target).find_forms(mnemonic)]
    assert {(" ".join(sorted(shape.reads)), " ".join(sorted(shape.writes))) for shape in shapes} == {(reads, writes)}


@pytest.mark.parametrize("target", TARGETS)
def test_per_lane_memory_instructions_read_exec(target):
    forms = [form for form in get_forms(target) if PER_LANE_FORMATS.fullmatch(form.format.name)]
    assert {form.mnemonic for form in forms if "exec" not in form.shape.reads} == {"ds_nop"}


@pytest.mark.parametrize("target", TARGETS)
def test_vector_alu_instructions_read_exec(target):
    forms = [form for form in get_forms(target) if form.mnemonic.startswith("v_") and form.shape.operands]
    assert {form.mnemonic for form in forms if "exec" not in form.shape.reads} == {"v_readlane_b32", "v_writelane_b32"}


def test_omitted_vcc_operands_are_implicit():
    explicit, omitted = (form.shape for form in get_instruction_set("gfx1030").find_forms("v_add_co_ci_u32_e32"))
    assert (explicit.reads, explicit.writes) == (("exec",), ())
    assert (omitted.reads, omitted.writes) == (("vcc", "exec"), ("vcc",))


@pytest.mark.parametrize("target", TARGETS)
def test_implicit_operands_are_registers_of_the_target(target):
    registers = get_instruction_set(target).implicit_registers
    names = {name for form in get_forms(target) for name in (*form.shape.reads, *form.shape.writes)}
    assert "mode" in names
    assert {name for name in names if name not in registers or not registers[name].file.size} == set()


def test_mode_is_not_a_reserved_name_in_sources():
    program = assemble("mode = 3\ns_mov_b32 s0, mode", "gfx900")
    assert (program.code.hex(), list(program.diagnostics)) == ("830080be", [])
