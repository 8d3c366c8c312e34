"""The checker applies a third-party plugin's instructions and hazards."""

import sys
from concurrent.futures import ThreadPoolExecutor

from amdgpu_core import check

PLUGIN = """
from amdgpu_common.hazards.kinds import VALU
from amdgpu_common.profiles.ds import LOAD_B32
from amdgpu_core.registry.manager import get_registry

@hookimpl
def amdgpu_targets():
    return [Derived("acme1", "gfx900")]

@hookimpl
def amdgpu_instructions(target):
    if target.name == "acme1":
        tables = get_registry().get_instruction_set(get_registry().get_target("gfx900")).tables
        lds = next(table for table in tables if table.variants[0].format.name == "DS")
        return [Table(lds.variants, [(0xF0, "acme_fetch", LOAD_B32)])]

@hookimpl
def amdgpu_hazards(target):
    if target.name == "acme1":
        takes_1000 = Kind(lambda instruction: instruction.argument("src0") == 1000)
        return [Hazard("acme-sleep", VALU, named("s_sleep"), 3), Hazard("acme-literal", takes_1000, VALU, 1)]
"""


def test_plugin_instruction_and_hazard_are_checked(install_plugin):
    install_plugin("acme", PLUGIN)
    findings = check("acme_fetch v0, v1\nv_mov_b32 v2, v0\ns_sleep 1", "acme1")
    assert [(finding.code, *finding.remedy) for finding in findings] == [
        ("wait-counter", "s_waitcnt lgkmcnt(0)"),
        ("acme-sleep", "s_nop 2"),
    ]


def test_kind_may_inspect_a_literal(install_plugin):
    install_plugin("acme", PLUGIN)
    findings = check("".join(f"v_mov_b32 v0, {literal}\n" for literal in (999, 1000, 1001, 1002)), "acme1")
    assert [(finding.code, finding.cause.location.line) for finding in findings] == [("acme-literal", 2)]


COUNTING_PLUGIN = """
calls = []

@hookimpl
def amdgpu_hazards(target):
    calls.append(target.name)
    return (hazard for hazard in [Hazard("acme-sleep", named("s_sleep"), named("s_sleep"), 1)])
"""


def test_hook_is_called_once_for_all_threads(install_plugin):
    install_plugin("counting", COUNTING_PLUGIN)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: check("s_sleep 1\ns_sleep 1", "gfx900"), range(8)))
    assert [[finding.code for finding in findings] for findings in results] == [["acme-sleep"]] * 8
    assert sys.modules["counting_plugin"].calls == ["gfx900"]


SEVERITY_PLUGIN = """
@hookimpl
def amdgpu_targets():
    return [Derived("acme1", "gfx900"), Derived("acme2", "gfx900")]

@hookimpl
def amdgpu_hazards(target):
    if target.name == "acme1":
        return [
            Hazard("acme-warning", named("s_sleep"), named("s_setprio"), 2, is_error=False),
            Hazard("acme-error", named("s_sleep"), named("s_barrier"), 3),
        ]
    return [MissingRules()] if target.name == "acme2" else []
"""


def test_the_fix_of_a_warning_does_not_hide_an_error(install_plugin):
    install_plugin("acme", SEVERITY_PLUGIN)
    findings = check("s_sleep 1\ns_setprio 0\ns_barrier", "acme1")
    assert [(finding.severity, finding.code, *finding.remedy) for finding in findings] == [
        ("warning", "acme-warning", "s_nop 1"),
        ("error", "acme-error", "s_nop 1"),
    ]


def test_missing_rules_are_an_error_that_can_be_allowed(install_plugin):
    install_plugin("acme", SEVERITY_PLUGIN)
    (finding,) = check("s_endpgm", "acme2", name="a.s")
    assert str(finding).startswith("a.s: error: the hazard rules of acme2 are unknown")
    assert check("s_endpgm", "acme2", allow=["unanalyzed"]) == []
