"""The checker follows every path, or reports that it cannot. A source and its binaries have the same findings."""

import random

import pytest
from checker.helpers import check_program

from amdgpu_core import assemble, check

GFX9 = "gfx900:xnack-"
LOAD, OTHER_LOAD = "global_load_dword v0, v[8:9], off", "global_load_dword v1, v[8:9], off"
USE, WAIT = "v_mov_b32 v3, v0", "s_waitcnt vmcnt(0)"
JUMP, CALL, RETURN = "s_setpc_b64 s[4:5]", "s_swappc_b64 s[10:11], s[4:5]", "s_setpc_b64 s[10:11]"
MISSING_WAIT, UNANALYZED = [("error", "wait-counter", WAIT)], [("error", "unanalyzed", WAIT)]
INVALID = [("error", "unanalyzed", "")]


def load_address(label, kind="rel32"):
    return f"s_getpc_b64 s[4:5] / s_add_u32 s4, s4, {label}@{kind}@lo+4 / s_addc_u32 s5, s5, {label}@{kind}@hi+12"


def describe_findings(findings):
    return [(finding.severity, finding.code, " / ".join(finding.remedy)) for finding in findings]


def build_switch(second_case, table=".rodata / table: .long first - table, second - table"):
    entry = "s_load_dword s6, s[4:5], s2 / s_waitcnt lgkmcnt(0) / s_add_u32 s4, s4, s6 / s_addc_u32 s5, s5, 0"
    cases = f"first: {WAIT} / {USE} / s_endpgm / second: {second_case} / s_endpgm / {USE} / s_endpgm"
    return f"{LOAD} / {load_address('table')} / {entry} / {JUMP} / {cases} / {table}"


def build_sum(update):
    """Jump to `end`, or by the distance that `update` may put in s6."""
    addition = "s_add_u32 s4, s4, s6 / s_addc_u32 s5, s5, 0"
    return f"s_getpc_b64 s[4:5] / 1: s_nop 0 / s_mov_b32 s6, end - 1b / {update} / {addition} / {JUMP} / end: s_endpgm"


def build_two_way_jump(destination):
    """As generators write a long branch whose direction they do not know."""
    return (
        f"s_getpc_b64 s[4:5] / 1: s_add_i32 s6, {destination} - 1b - 4, 4 / s_cmp_ge_i32 s6, 0 / s_cbranch_scc1 2f / "
        f"s_abs_i32 s6, s6 / s_sub_u32 s4, s4, s6 / s_subb_u32 s5, s5, 0 / {JUMP} / "
        f"2: s_add_u32 s4, s4, s6 / s_addc_u32 s5, s5, 0 / {JUMP}"
    )


SELECTED_CALLEE = (
    f"{load_address('f')} / s_cbranch_scc0 go / {load_address('g')} / go: {LOAD} / {CALL} / {USE} / s_endpgm"
)
GOT_ADDRESS = f"{load_address('f', 'gotpcrel32')} / s_load_dwordx2 s[4:5], s[4:5], 0 / s_waitcnt lgkmcnt(0)"
POINTER_TABLE = f"{load_address('table')} / s_load_dwordx2 s[4:5], s[4:5], s2 / s_waitcnt lgkmcnt(0)"
CONVENTIONAL = ".type f,@function / f: s_waitcnt 0 / s_setpc_b64 s[30:31]"

# fmt: off
PATH_CASES = {
    "global label": (
        f"{LOAD} / s_branch next / s_endpgm / .globl next / .hidden next / next: {USE} / s_endpgm",
        MISSING_WAIT,
    ),
    "other section": (f'{LOAD} / s_branch next / .section .text.cold,"ax" / next: {USE} / s_endpgm', MISSING_WAIT),
    "long branch": (f"{LOAD} / {load_address('next')} / {JUMP} / next: {USE} / s_endpgm", MISSING_WAIT),
    "long branch over a use": (f"{LOAD} / {load_address('next')} / {JUMP} / {USE} / next: s_endpgm", []),
    "two-way long branch": (f"{LOAD} / {build_two_way_jump('next')} / next: {USE} / s_endpgm", MISSING_WAIT),
    "two-way long branch back": (f"top: {USE} / {LOAD} / {build_two_way_jump('top')}", MISSING_WAIT),
    "conditional distance": (f"{LOAD} / {build_sum('s_cmov_b32 s6, next - 1b')} / next: {USE}", MISSING_WAIT),
    "impossible distance": (f"{LOAD} / {build_sum('s_cmov_b32 s6, 8')} / next: {USE}", UNANALYZED),
    "jump table": (build_switch(USE), MISSING_WAIT),
    "jump table to encoded code": (build_switch(".long 0x7e060300"), MISSING_WAIT),
    "correct jump table": (build_switch("s_nop 0"), []),
    "writable jump table": (build_switch("s_nop 0", ".data / table: .long first - table"), UNANALYZED),
    "table of pointers": (f"{LOAD} / {POINTER_TABLE} / {JUMP} / a: s_endpgm / b: {USE} / s_endpgm / "
                          '.section .data.rel.ro,"aw" / table: .quad a, b', MISSING_WAIT),
    "fall-through into a function": (
        f".type f,@function / f: {LOAD} / .type g,@function / g: {USE} / s_endpgm",
        MISSING_WAIT,
    ),
    "call that does not return": (
        f".type f,@function / f: {LOAD} / s_trap 2 / .size f, . - f / .type g,@function / g: {USE} / s_endpgm",
        [],
    ),
    "one callee waits": (f"{SELECTED_CALLEE} / f: {WAIT} / {RETURN} / g: {RETURN}", MISSING_WAIT),
    "both callees wait": (f"{SELECTED_CALLEE} / f: {WAIT} / {RETURN} / g: {WAIT} / {RETURN}", []),
    "use in the callee": (f"{LOAD} / {load_address('f')} / {CALL} / s_endpgm / f: {USE} / {RETURN}", MISSING_WAIT),
    "load in the callee": (f"{load_address('f')} / {CALL} / {USE} / s_endpgm / f: {LOAD} / {RETURN}", MISSING_WAIT),
    "call through the GOT": (
        f"{GOT_ADDRESS} / {LOAD} / {CALL} / {USE} / s_endpgm / .globl f / f: {RETURN}",
        MISSING_WAIT,
    ),
    "conventional call": (
        f"{LOAD} / {load_address('f')} / s_swappc_b64 s[30:31], s[4:5] / {USE} / s_endpgm / {CONVENTIONAL}",
        [],
    ),
    "tail call": (f".type g,@function / g: s_waitcnt 0 / {LOAD} / {load_address('f')} / {JUMP} / {CONVENTIONAL}", []),
    "recursion": (
        f"{LOAD} / s_call_b64 s[10:11], f / {USE} / s_endpgm / f: s_cbranch_scc0 1f / "
        f"s_call_b64 s[10:11], f / {WAIT} / 1: {RETURN}",
        MISSING_WAIT,
    ),
    "unknown jump": (f"{LOAD} / {JUMP}", UNANALYZED),
    "unknown jump after a wait": (f"{LOAD} / {WAIT} / {JUMP}", []),
    "unknown call": (f"{LOAD} / {CALL} / s_endpgm", UNANALYZED),
    "fork": (f"{LOAD} / s_cbranch_join s0 / s_endpgm", UNANALYZED),
    "open hazard": (f"v_readfirstlane_b32 s8, v1 / {JUMP}", [("warning", "unanalyzed", "s_nop 3")]),
    "invalid bytes": ("s_nop 0 / .long -1 / s_endpgm", INVALID),
    "unreachable invalid bytes": ("s_endpgm / s_nop 0 / .long -1", []),
    "branch out of the code": ("s_branch 1000", INVALID),
    "index on another path": (
        f"s_cbranch_scc0 1f / s_set_gpr_idx_on s2, gpr_idx(SRC0) / s_endpgm / 1: {LOAD} / {USE} / s_endpgm",
        MISSING_WAIT,
    ),
    "constant index": (f"{OTHER_LOAD} / s_set_gpr_idx_on 1, gpr_idx(SRC0) / {USE} / s_endpgm", MISSING_WAIT),
    "operand without an index": (f"{LOAD} / s_set_gpr_idx_on s2, gpr_idx(DST) / {USE} / s_endpgm", MISSING_WAIT),
    "unknown index": (
        f"{OTHER_LOAD} / s_set_gpr_idx_on s2, gpr_idx(SRC0) / {USE} / s_endpgm", [("warning", "unanalyzed",
        WAIT)],
    ),
}
# fmt: on


@pytest.mark.parametrize("case", PATH_CASES)
def test_source_and_binaries_have_the_same_findings(case):
    source, expected = PATH_CASES[case]
    program = assemble(source.replace(" / ", "\n"), GFX9)
    assert describe_findings(check_program(source, GFX9)) == expected
    for binary in (program.to_object(), program.to_hsaco()):
        assert describe_findings(check(binary)) == expected


def test_a_branch_to_another_object_is_unanalyzed():
    assert describe_findings(check_program(f"{LOAD} / {load_address('external')} / {JUMP}", GFX9)) == UNANALYZED


@pytest.mark.parametrize(
    "program", [f"{LOAD} / {JUMP} ; amdgpu: allow(unanalyzed)", "s_nop 0 / .long -1 ; amdgpu: allow"]
)
def test_unanalyzed_can_be_waived(program):
    assert check_program(program, GFX9) == []


def test_a_subroutine_past_the_limit_is_unanalyzed():
    calls, returns = ".rept 500 / s_call_b64 s[10:11], f / .endr", f".rept 500 / s_cbranch_execz 1 / {RETURN} / .endr"
    findings = check_program(f"{calls} / s_endpgm / f: / {returns} / s_endpgm", GFX9)
    assert describe_findings(findings) == INVALID


def test_a_hazard_reaches_every_caller():
    calls = ".rept 300 / s_call_b64 s[10:11], f / v_mov_b32 v1, v0 row_shl:1 / .endr"
    (finding,) = check_program(f"{calls} / s_endpgm / f: v_mov_b32 v0, 0 / {RETURN}", GFX9)
    assert (finding.code, finding.remedy, finding.instances) == ("vgpr-then-dpp", ("s_nop 0",), 300)


@pytest.mark.parametrize("seed", range(40))
def test_a_summary_agrees_with_inlined_code(seed):
    rng = random.Random(seed)
    choices = [OTHER_LOAD, OTHER_LOAD, "s_nop 0", *(f"s_waitcnt vmcnt({count})" for count in range(1, 5))]
    inner, before, after = (" / ".join(rng.choices(choices, k=rng.randrange(1, 4))) for _ in range(3))
    outer = f"f: {before} / s_call_b64 s[12:13], g / {after} / {RETURN} / g: {inner} / s_setpc_b64 s[12:13]"
    called = check_program(f"{LOAD} / s_call_b64 s[10:11], f / {USE} / s_endpgm / {outer}", GFX9)
    inlined = check_program(f"{LOAD} / {before} / {inner} / {after} / {USE}", GFX9)
    assert describe_findings(called) == describe_findings(inlined)


HIGH_LOAD = "s_set_vgpr_msb 0x40 / global_load_b32 v0, v[8:9], off"


def test_a_tensor_load_with_zeros_in_its_unused_fields_is_decoded():
    assert check_program(".long 0xd0310000, 0, 0x7c7c1410 / s_endpgm", "gfx1250") == []


@pytest.mark.parametrize(
    ("program", "register"),
    [
        (f"{HIGH_LOAD} / s_set_vgpr_msb 1 / {USE}", "v256"),
        (f"{HIGH_LOAD} / s_set_vgpr_msb 0 / {USE}", ""),
        (f"{HIGH_LOAD} / s_set_vgpr_msb 4 / {USE} / v_add_f32 v3, v1, v0", "v256"),
        (f"{HIGH_LOAD} / s_set_vgpr_msb 4 / ds_store_b32 v1, v0", "v256"),
        (f"{HIGH_LOAD} / s_set_vgpr_msb 0x10 / v_dual_fmamk_f32 v4, v1, 2.5, v0 :: v_dual_mov_b32 v5, v2", "v256"),
        (f"{HIGH_LOAD} / s_set_vgpr_msb 0 / s_cbranch_scc0 1f / s_set_vgpr_msb 1 / 1: {USE}", "v256"),
        (f"{HIGH_LOAD} / s_set_vgpr_msb 0 / s_cbranch_scc0 1f / s_set_vgpr_msb 1 / s_endpgm / 1: {USE}", ""),
        (f"{HIGH_LOAD} / s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 12, 8), 4 / {USE}", "v256"),
        (f"{HIGH_LOAD} / s_call_i64 s[4:5], f / {USE} / s_endpgm / f: s_set_vgpr_msb 1 / s_set_pc_i64 s[4:5]", "v256"),
    ],
)
def test_vgpr_high_bits(program, register):
    findings = check_program(program, "gfx1250:xnack-")
    assert [finding.message.split()[-6] for finding in findings] == [register] * bool(register)
