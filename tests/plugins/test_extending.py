"""A third-party plugin can derive from and modify the installed targets."""

import pickle
import subprocess
import sys

import pytest
from helpers import assemble_to_hex, get_error_text

from amdgpu_core import AssemblyError, assemble, disassemble
from amdgpu_core.registry.manager import get_registry

CHILD_PLUGIN = """
from amdgpu_common.encodings.salu import SOPP

@hookimpl
def amdgpu_targets():
    return [Derived("child", extends="gfx1100", aliases=("kid",), adds=(Feature("gfx11-5-insts"),))]

@hookimpl
def amdgpu_instructions(target):
    if target.is_a("child"):
        variant = Variant(SOPP, lambda signature, target: [Shape()])
        rows = [(0x70, "s_new", None), (0x71, "s_wakeup", None)]
        return [Table(variant, rows), Without("s_wakeup", "s_sleep", "s_andn2_b32", "v_dual_mov_b32")]
"""


def test_derived_target_inherits_instructions_and_adds_features(install_plugin):
    install_plugin("child", CHILD_PLUGIN)
    assert assemble_to_hex("s_mov_b32 s0, 1", "child") == assemble_to_hex("s_mov_b32 s0, 1", "gfx1100")
    assert assemble_to_hex("s_add_f32 s0, s1, s2", "kid") == assemble_to_hex("s_add_f32 s0, s1, s2", "gfx1150")
    assert pickle.loads(pickle.dumps(get_registry().get_target("kid"))).ancestors == ("gfx1100",)


def test_instructions_are_added_replaced_and_removed(install_plugin):
    install_plugin("child", CHILD_PLUGIN)
    assert assemble_to_hex("s_new", "child") == "0000f0bf"
    assert assemble_to_hex("s_wakeup", "child") == "0000f1bf"
    assert "s_sleep" in get_error_text("s_sleep 1", "child")
    assert "s_andn2_b32" in get_error_text("s_andn2_b32 s0, s1, s2", "child")
    assert "v_dual_mov_b32" in get_error_text("v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v3", "child")


def test_base_target_is_unchanged(install_plugin):
    install_plugin("child", CHILD_PLUGIN)
    assert assemble_to_hex("s_wakeup\ns_sleep 1", "gfx1100") == "0000b4bf010083bf"
    assert "child" in get_error_text("s_new", "gfx1100")


def test_derived_target_can_be_a_base(install_plugin):
    install_plugin("child", CHILD_PLUGIN, prefixes=["child"])
    install_plugin(
        "grandchild",
        """
        amdgpu_targets = hookimpl(lambda: [Derived("grandchild", "child", drops=(Feature("gfx11-5-insts"),))])
        amdgpu_instructions = hookimpl(lambda target: [Without("s_new")] if target.is_a("grandchild") else None)
        """,
    )
    assert assemble_to_hex("s_wakeup", "grandchild") == "0000f1bf"
    assert "s_new" in get_error_text("s_new", "grandchild")
    assert "s_add_f32" in get_error_text("s_add_f32 s0, s1, s2", "grandchild")


def test_machine_number_selects_the_target_of_a_code_object(install_plugin):
    install_plugin("child", CHILD_PLUGIN)
    install_plugin("own", 'amdgpu_targets = hookimpl(lambda: [Derived("own", "child", machine=0xF0)])')
    assert '--gfx1100"' in disassemble(assemble("s_new", "child").to_hsaco())
    assert "s_new" in disassemble(assemble("s_new", "own").to_hsaco())


def test_ambiguous_machine_number_requires_a_target(install_plugin):
    install_plugin(
        "twins", 'amdgpu_targets = hookimpl(lambda: [Derived(name, "gfx900", 0xF0) for name in ("one", "two")])'
    )
    binary = assemble("s_nop 0", "two").to_hsaco()
    with pytest.raises(AssemblyError, match="one of plugin twins and two of plugin twins"):
        disassemble(binary)
    assert '--two"' in disassemble(binary, target="two")


def test_rule_is_added_to_an_existing_target(install_plugin):
    install_plugin(
        "reserved",
        """
        class ReservedS7(Rule):
            watches = ("sdst",)

            def check(self, bits, sdst):
                if str(sdst) == "s7":
                    raise Rejected("s7 is reserved here")

        amdgpu_rules = hookimpl(lambda target: [ReservedS7()] if target.is_a("gfx90a") else None)
        """,
    )
    assert "s7 is reserved here" in get_error_text("s_mov_b32 s6, 0\ns_mov_b32 s7, 0", "gfx90a")
    assert assemble_to_hex("s_mov_b32 s7, 0", "gfx908") == "800087be"


def test_operand_class_is_replaced(install_plugin):
    install_plugin(
        "counters",
        """
        WIDER = NamedFields("waitcnt", bits(15, 0), Integer("allcnt", bits(15, 0)))

        amdgpu_targets = hookimpl(lambda: [Derived("child", "gfx900")])

        @hookimpl
        def amdgpu_operands(target):
            if target.is_a("child"):
                return lambda operand: WIDER if operand.name == "waitcnt" else None
        """,
    )
    assert assemble_to_hex("s_waitcnt allcnt(0x1234)", "child") == "34128cbf"
    assert "vmcnt" in get_error_text("s_waitcnt vmcnt(0)", "child")


def test_rule_is_removed(install_plugin):
    install_plugin(
        "lenient",
        """
        amdgpu_targets = hookimpl(lambda: [Derived("child", "gfx1200")])

        @hookimpl
        def amdgpu_encodings(target):
            if target.is_a("child"):
                return lambda form: form.shape._replace(rules=()) if form.format.name == "SMEM" else None
        """,
    )
    line = "s_load_b32 s0, s[0:1], 0 th:TH_LOAD_BYPASS"
    assert "SCOPE_SYS" in get_error_text(line, "gfx1200")
    assert assemble_to_hex(line, "child") == "000080f5000000f8"


@pytest.mark.parametrize(("target", "generation"), [("fiji", "gfx8_9"), ("child", "gfx11")])
def test_successful_run_imports_one_generation(install_plugin, target, generation):
    install_plugin("child", CHILD_PLUGIN)
    script = (
        f"import sys, amdgpu_core; amdgpu_core.assemble('s_nop 0', target='{target}').to_hsaco(); print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert {name.split(".")[1] for name in modules if name.startswith("amdgpu_bundled.")} == {generation}


def test_every_target_matches_the_prefixes_of_its_plugin():
    for target in get_registry().list_targets():
        plugin = get_registry().get_defining_plugin(target)
        assert [name for name in (target.name, *target.aliases) if not plugin.matches_target(name)] == []
