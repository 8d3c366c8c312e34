"""A plugin extends the tables, operand classes and descriptor of its base, and a collision is an error."""

import subprocess
import sys

import pytest
from helpers import assemble_to_hex, get_error_text, run_amdgpu

from amdgpu_core import assemble, disassemble
from amdgpu_core.conformance import ConformanceChecker
from amdgpu_core.registry.manager import get_registry

PLUGIN = """
from amdgpu_common.encodings.salu import SOPP
from amdgpu_common.kernel.directives import RSRC3, define_directive
from amdgpu_common.operands.added_names import add_operand_names
from amdgpu_common.profiles import salu, vop

amdgpu_targets = hookimpl(lambda: [Derived({name!r}, {base!r}, 0xF0, version=(11, 9, 1))])
amdgpu_{hook} = hookimpl(lambda target: ({result}) if target.is_a({name!r}) else None)
"""
KERNEL = """
kernel: s_endpgm
.rodata
.amdhsa_kernel kernel
.amdhsa_next_free_vgpr 1
.amdhsa_next_free_sgpr 1
{}
.end_amdhsa_kernel
"""


@pytest.fixture
def install_child(install_plugin):
    def install(result, hook="instructions", base="gfx1100", name="child"):
        install_plugin(name, PLUGIN.format(name=name, base=base, hook=hook, result=result))

    return install


@pytest.mark.parametrize(
    ("base", "encoding", "opcode", "mnemonic", "lines"),
    [
        ("gfx900", "VOP2", 0x01, "v_add_f32", ["{} v0, v1, v2", "{}_e64 v0, v1, s2", "{}_sdwa v0, v1, v2"]),
        ("gfx1100", "VOPC", 0x11, "v_cmp_lt_f32", ["{} vcc_lo, v1, v2", "{}_e64_dpp s0, v1, v2 row_shl:1"]),
        ("gfx1100", "VOP3P", 0x40, "v_wmma_f32_16x16x16_f16", ["{} v[0:7], v[8:15], v[16:23], v[0:7]"]),
        ("gfx1100", "SOPK", 0x11, "s_getreg_b32", ["{} s0, hwreg(HW_REG_MODE)"]),
        ("gfx1200", "VGLOBAL", 0x14, "global_load_b32", ["{} v0, v[2:3], off"]),
    ],
)
def test_added_row_has_the_forms_of_its_table(install_child, base, encoding, opcode, mnemonic, lines):
    row = f"({opcode}, 'renamed', SameAs({mnemonic!r}))"
    install_child(f"[Without({mnemonic!r}), TableExtension({encoding!r}, [{row}])]", base=base)
    for line in lines:
        assert assemble_to_hex(line.format("renamed"), "child") == assemble_to_hex(line.format(mnemonic), base)
        assert "renamed" in disassemble(assemble(line.format("renamed"), "child").to_hsaco())


def test_pair_table_is_extended(install_child):
    row = "(14, 'v_dual_new', SameAs('v_dual_mov_b32'))"
    install_child(f"[TableExtension('VOPD', [{row}], seconds=[{row}])]")
    assert assemble_to_hex("v_dual_new v0, v2 :: v_dual_mov_b32 v1, v3", "child") == "020190cb03010000"
    assert assemble_to_hex("v_dual_mov_b32 v0, v2 :: v_dual_new v1, v3", "child") == "02011cca03010000"


def test_extension_is_inherited_and_leaves_the_base_unchanged(install_child):
    install_child("[TableExtension('SOPP', [(0x70, 's_new', salu.NO_OPERANDS)])]")
    install_child("[TableExtension('SOPP', [(0x71, 's_newer', SameAs('s_new'))])]", base="child", name="grandchild")
    assert assemble_to_hex("s_new\ns_newer", "grandchild") == "0000f0bf0000f1bf"
    assert "has no instruction s_newer" in get_error_text("s_newer", "child")
    assert "has no instruction s_new" in get_error_text("s_new", "gfx1100")


@pytest.mark.parametrize(
    ("declaration", "expected_messages"),
    [
        (
            "TableExtension('VOP3', [(0x213, 'v_new', vop.F32_F32)])",
            ["v_new (VOP3 opcode 0x213) of plugin child", "v_fma_f32 (VOP3 opcode 0x213) of plugin gfx11", "Without"],
        ),
        ("TableExtension('VOP3', [(0x103, 'v_new', vop.F32_F32_F32)])", ["same opcode as v_add_f32 (VOP3"]),
        ("TableExtension('SOPK', [(0x1F, 's_new', salu.MOVE_K)])", ["s_new (SOPK opcode 0x1f)", "(SOPP opcode"]),
        ("Table(Variant(SOPP, lambda *_: [Shape()]), [(3, 's_new', None)])", ["same opcode as s_sleep"]),
        ("TableExtension('VOPD', [(8, 'v_new', SameAs('v_dual_mov_b32'))])", ["same opcode as v_dual_mov_b32"]),
        ("TableExtension('VOP3', [(0x270, 'v_add_f32', vop.F32_F32)])", ["same mnemonic as v_add_f32 (VOP2"]),
        ("TableExtension('VOP3', [(0x270, 'v_add_u32', vop.F32_F32)])", ["an alias of v_add_nc_u32"]),
        ("Aliases({'s_nop': 's_sleep'})", ["s_nop (an alias of s_sleep)", "same mnemonic as s_nop (SOPP"]),
        ("TableExtension('VOP3', [(0x270, name, vop.F32_F32) for name in 'ab'])", ["same opcode as a", "in plugin"]),
        ("TableExtension('VOP3', [(0x270 + n, 'a', vop.F32_F32) for n in (0, 1)])", ["same mnemonic as a"]),
        ("TableExtension('VOP4', [])", ["plugin child", "cannot extend VOP4", "the encodings are DS, EXP"]),
        ("TableExtension('VOP2', [(0x40, 'v_new', vop.F32_F32)])", ["0x40 of v_new does not fit in 6 bits"]),
        ("TableExtension('VOP3', [(0x270, 'v_new', salu.MOVE_K)])", ["type SaluProfile, expected VopProfile"]),
        ("TableExtension('VOP3', [(0x270, 'v_new', SameAs('v_exp_f32'))])", ["v_exp_f32, which is not a row"]),
        ("TableExtension('VOP3', [], seconds=[(0x270, 'v_new', vop.F32_F32)])", ["instruction pairs"]),
        ("TableExtension('VOP3', [(0x270, 'v_new')])", ["expected a row"]),
    ],
)
def test_invalid_row_is_an_error_on_any_use_of_the_target(install_child, declaration, expected_messages):
    install_child(f"[{declaration}]")
    error_text = get_error_text("s_endpgm", "child")
    assert [message for message in expected_messages if message not in error_text] == [], error_text
    assert assemble_to_hex("s_endpgm", "gfx1100") == "0000b0bf"


def test_command_reports_a_collision_once(install_child):
    install_child("[TableExtension('VOP3', [(0x213, 'v_new', vop.F32_F32)])]")
    result = run_amdgpu("asm", "-t", "child", stdin="s_nop 0\ns_endpgm")
    assert (result.returncode, result.stderr.count("has the same opcode")) == (1, 1), result.stderr


def test_row_that_the_target_lacks_does_not_collide(install_child):
    install_child("[TableExtension('SOP2', [(0x40, 's_add_f32', SameAs('s_and_b32'))])]")
    assert assemble_to_hex("s_add_f32 s0, s1, s2", "child") == assemble_to_hex("s_add_f32 s0, s1, s2", "gfx1150")


def test_no_bundled_target_has_a_collision():
    targets = [
        target for target in get_registry().list_targets() if get_registry().get_defining_plugin(target).is_bundled
    ]
    collisions = {
        target.name: list(ConformanceChecker(target.id, sample=0).find_row_collisions()) for target in targets
    }
    assert collisions
    assert {name: messages for name, messages in collisions.items() if messages} == {}


def test_bundled_target_does_not_import_the_merging_code():
    script = "import sys, amdgpu_core; amdgpu_core.assemble('s_nop 0', 'gfx1100'); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {name.rpartition(".")[2] for name in modules} & {"merging", "collisions", "field_docs"} == set()


def test_derived_target_has_its_own_version(install_child):
    install_child("[]")
    source = ".byte .amdgcn.gfx_generation_number, .amdgcn.gfx_generation_minor, .amdgcn.gfx_generation_stepping"
    assert assemble_to_hex(source, "child") == "0b0901"


def test_added_name_is_printed_and_inherited_names_remain(install_child):
    install_child("add_operand_names(hwreg={'HW_REG_NEW': 1}, sendmsg={'MSG_NEW': 140})", "operands")
    source = "s_setreg_b32 hwreg(HW_REG_MODE), s0\ns_sendmsg_rtn_b32 s0, sendmsg(MSG_NEW)"
    text = disassemble(assemble(source, "child").to_hsaco())
    assert "hwreg(HW_REG_NEW)" in text and "sendmsg(MSG_NEW)" in text
    assert "no hardware register HW_REG_NEW" in get_error_text("s_getreg_b32 s0, hwreg(HW_REG_NEW)", "gfx1100")


def test_descriptor_directive_is_replaced_by_another(install_child):
    result = "lambda base: base.derive(define_directive('new', RSRC3(9, 4)), without=['inst_pref_size'])"
    install_child(result, "kernel_descriptor")
    expected = assemble(KERNEL.format(".amdhsa_inst_pref_size 33"), "gfx1100").to_hsaco()
    assert ".amdhsa_inst_pref_size 33" in disassemble(expected)
    actual = assemble(KERNEL.format(".amdhsa_new 33"), "child").to_hsaco()
    assert ".amdhsa_new 33" in disassemble(actual)
    assert (33 << 4).to_bytes(4, "little") + bytes.fromhex("0000ace0") in actual
    assert ".amdhsa_inst_pref_size" in get_error_text(KERNEL.format(".amdhsa_inst_pref_size 1"), "child")


@pytest.mark.parametrize(
    ("expression", "expected_message"),
    [
        ("base.derive(define_directive('new', RSRC3(4)))", ".amdhsa_new overlaps .amdhsa_inst_pref_size"),
        ("base.derive(without=['kernarg_size'])", "cannot remove .amdhsa_kernarg_size"),
        ("None", "expected a DescriptorLayout"),
    ],
)
def test_invalid_descriptor_change_names_the_plugin(install_child, expression, expected_message):
    install_child(f"lambda base: {expression}", "kernel_descriptor")
    error_text = get_error_text(KERNEL.format(""), "child")
    assert "plugin child" in error_text and expected_message in error_text
