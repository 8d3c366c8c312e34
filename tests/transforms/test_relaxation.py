"""Long branches, and the transforms of a kernel block."""

import re

import pytest
from helpers import collect_errors

from amdgpu_core import assemble, check, disassemble, fix, info

FILLER = "s_branch 2f\n2: s_endpgm\n.skip 132000"


def build_block(body, options=""):
    return f".kernel k, workgroup_size=64{options}\n{body}\n.end_kernel\n"


def list_instructions(program):
    """Return the first instructions of the disassembly, without the delays."""
    lines = re.findall(r"(?m)^\t([sv]_\w+[^;\n]*)", disassemble(program.code[:64], program.target, raw=True))
    return [line.strip() for line in lines if not line.startswith("s_delay_alu")]


@pytest.mark.parametrize("target", ["gfx700", "gfx942", "gfx1030", "gfx1100", "gfx1200"])
def test_far_branches_become_jumps_that_the_checker_follows(target):
    load = "s_load_dword s5, kernarg_ptr, 0" if target < "gfx11" or target > "gfx2" else "s_load_b32 s5, kernarg_ptr, 0"
    body = f".arg n, u32\n1: s_cmp_eq_u32 0, 0\ns_cbranch_scc1 far\n{FILLER}\nfar: {load}\ns_branch 1b"
    program = assemble(build_block(body), target)
    mnemonics = [line.split()[0] for line in list_instructions(program)]
    assert mnemonics.index("s_cbranch_scc0") < mnemonics.index("s_getpc_b64") < mnemonics.index("s_setpc_b64")
    # The only path back to the load is through both jumps, and it overwrites s5.
    assert check(program) == []
    manual = build_block(body, ", waits=manual")
    assert [error.code for error in collect_errors(manual, target)] == ["wait-counter"]


def test_long_branch_preserves_scc_in_unused_registers():
    body = f"s_mov_b32 s20, 0\ns_cmp_eq_u32 s20, 0\ns_branch far\n{FILLER}\nfar: s_endpgm"
    program = assemble(build_block(body), "gfx90a")
    assert list_instructions(program)[2:8] == [
        "s_cselect_b32 s21, 1, 0",
        "s_getpc_b64 s[22:23]",
        f"s_add_u32 s22, s22, {8 + 8 + 4 + 4 + 8 + 33000 * 4:#x}",
        "s_addc_u32 s23, s23, lit(0x0)",
        "s_cmp_lg_u32 s21, 0",
        "s_setpc_b64 s[22:23]",
    ]
    assert info(program.to_hsaco())[0]["sgprs"] >= 24


def test_long_branch_never_breaks_a_numeric_branch():
    body = f"s_cmp_eq_u32 0, 0\ns_cbranch_scc0 1\ns_branch far\n{FILLER}\nfar: s_endpgm"
    (error,) = collect_errors(build_block(body, ", waits=manual, delays=manual"))
    assert (error.code, error.location.line, "numeric offset" in error.message) == ("branch", 4, True)


def test_branch_outside_a_block_is_not_relaxed():
    source = build_block("s_endpgm") + f".text\ns_branch far\n{FILLER}\nfar: s_endpgm"
    assert [error.code for error in collect_errors(source, insert_waits=True)] == ["branch"]


def test_fix_edits_only_a_manual_block():
    body = ".arg n, u32\n.sreg value\ns_load_dword value, kernarg_ptr, n\n{}s_mov_b32 s9, value\ns_endpgm"
    assert fix(build_block(body.format("")), "gfx90a").diff == ""
    fixed = fix(build_block(body.format(""), ", waits=manual"), "gfx90a")
    assert fixed.source == build_block(body.format("s_waitcnt lgkmcnt(0)\n"), ", waits=manual")
