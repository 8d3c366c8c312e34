"""A broken plugin affects only its own targets, and each message names the plugin and its distribution."""

import pytest
from helpers import get_error_text

from amdgpu_core import assemble
from amdgpu_core.registry.manager import get_registry

TARGET_DEFINITION = 'amdgpu_targets = hookimpl(lambda: [Derived("mine", "gfx900")])\n'
NOP = bytes.fromhex("000080bf")


@pytest.mark.parametrize(
    ("source", "expected_message"),
    [
        ("import missing_module", "bad_plugin.py:2: ModuleNotFoundError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("", "implements no hook"),
        ("amdgpu_tragets = hookimpl(lambda: [])", "amdgpu_tragets, which is not a hook"),
        ("amdgpu_rules = hookimpl(lambda gpu: [])", "PluginValidationError"),
        ("amdgpu_targets = hookimpl(lambda: 42)", "returned 42, expected a list of Target or Derived"),
        ("amdgpu_targets = hookimpl(lambda: ['mine'])", "returned 'mine', expected a Target"),
        ("amdgpu_targets = hookimpl(lambda: [Derived('My GPU', 'gfx900')])", "a target's name"),
        ("amdgpu_targets = hookimpl(lambda: [Derived('mine', 'gfx900', 256)])", "a machine number"),
        ("amdgpu_targets = hookimpl(lambda: [Target('mine', 'f', '1.0', 1)])", "returned '1.0'"),
        ("amdgpu_instructions = hookimpl(lambda target: 1 / 0)", "ZeroDivisionError"),
        ("amdgpu_instructions = hookimpl(lambda target: [Table([], [('x', 1)])])", "a row"),
        ("amdgpu_registers = hookimpl(lambda target: 'v')", "a list of RegisterFile"),
        ("amdgpu_operands = hookimpl(lambda target: 7)", "a function"),
    ],
)
def test_broken_plugin_is_disabled_with_a_warning(install_plugin, caplog, source, expected_message):
    install_plugin("bad", source)
    assert assemble("s_nop 0", target="gfx900").code == NOP
    (warning,) = caplog.messages
    assert "plugin bad (from bad-plugin-dist)" in warning
    assert expected_message in warning
    assert "bad-plugin-dist" in get_error_text("s_nop 0", "mine")


@pytest.mark.parametrize(
    "source",
    [
        "amdgpu_instructions = hookimpl(lambda target: 'nonsense' if target.name == 'mine' else None)",
        """
LAYOUT = Format("X", 4, {}, opcode=bits(7, 0))
amdgpu_instructions = hookimpl(lambda target: [Table(Variant(LAYOUT, lambda *_: [3]), [(0, "s_odd", None)])])
""",
    ],
)
def test_invalid_hook_result_for_own_target_is_an_error(install_plugin, source):
    install_plugin("bad", TARGET_DEFINITION + source)
    assert "plugin bad (from bad-plugin-dist) returned" in get_error_text("s_odd", "mine")
    assert assemble("s_nop 0", target="gfx900").code == NOP


@pytest.mark.parametrize(
    ("group", "expected_message"), [("amdgpu.plugins.v7", "is for version 7"), ("amdgpu.plugins", "states no version")]
)
def test_plugin_for_another_api_version_is_not_imported(install_plugin, caplog, group, expected_message):
    install_plugin("future", "raise AssertionError", group)
    assert assemble("s_nop 0", target="gfx900").code == NOP
    assert f"(from future-plugin-dist) {expected_message} of the plugin API; this amdgpu has version 1" in caplog.text


def test_duplicate_target_error_names_both_plugins(install_plugin, caplog):
    install_plugin("one", TARGET_DEFINITION)
    install_plugin("two", TARGET_DEFINITION)
    assert "plugin one (from one-plugin-dist) and plugin two (from two-plugin-dist)" in get_error_text(
        "s_nop 0", "mine"
    )
    assert "mine" not in [target.name for target in get_registry().list_targets()]
    assert "defined by both" in caplog.text


def test_third_party_plugin_cannot_redefine_a_bundled_target(install_plugin):
    install_plugin("gfx11", 'amdgpu_targets = hookimpl(lambda: [Derived("gfx1100", "gfx900")])')
    assert "(from amdgpu-asm) and plugin gfx11 (from gfx11-plugin-dist)" in get_error_text("s_nop 0", "gfx1100")


def test_generation_distribution_overrides_its_bundled_copy(install_plugin):
    install_plugin("gfx11", 'amdgpu_targets = hookimpl(lambda: [Derived("gfx1100", "gfx900")])', module="amdgpu_gfx11")
    assert get_registry().get_defining_plugin(get_registry().get_target("gfx1100")).distribution == "amdgpu-gfx11-dist"


@pytest.mark.parametrize(
    ("base", "expected_message"), [("gfx9000", "unknown target 'gfx9000'"), ("mine", "it extends itself")]
)
def test_derived_target_with_invalid_base_is_an_error(install_plugin, base, expected_message):
    install_plugin("orphan", TARGET_DEFINITION.replace("gfx900", base))
    assert "target mine of plugin orphan (from orphan-plugin-dist) cannot be used" in get_error_text("s_nop 0", "mine")
    assert expected_message in get_error_text("s_nop 0", "mine")


def test_unknown_target_error_lists_suggestions_and_installed_targets():
    message = get_error_text("s_nop 0", "gfx90b")
    assert "did you mean gfx90" in message
    assert "gfx11 (gfx1100, gfx1101 and" in message
