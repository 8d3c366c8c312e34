"""The caches that instructions and calls share must not affect the findings."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from checker.helpers import assert_finding, check_program


@pytest.mark.parametrize("register", [0, 1, 63, 64, 128, 255])
def test_registers_with_equal_summaries_are_distinguished(register):
    wait = "s_waitcnt lgkmcnt(0)" * (register == 64)
    assert_finding(f"ds_read_b32 v64, v8 / v_mov_b32 v3, v{register}", "gfx900", "wait-counter", wait)
    nop = "s_nop 1" * (register == 64)
    assert_finding(f"v_mov_b32 v64, 0 / v_mov_b32 v3, v{register} row_shl:1", "gfx900", "vgpr-then-dpp", nop)


@pytest.mark.parametrize("order", [(4, 30, 6), (30, 4, 30)])
def test_a_register_that_a_kind_inspects_is_part_of_the_cache_key(order):
    for first in order:
        program = f".type f,@function / f: s_mov_b32 s1, s0 / s_setpc_b64 s[{first}:{first + 1}]"
        assert [finding.code for finding in check_program(program, "gfx906")] == ["calling-convention"] * (first == 30)


@pytest.mark.parametrize("padding", [1, 2, 3])
def test_unaligned_instructions(padding):
    program = f"s_endpgm / .fill {padding} / ds_read_b32 v0, v8 / v_mov_b32 v3, v9 / v_mov_b32 v3, v0"
    findings = check_program(program, "gfx900")
    assert [(finding.code, finding.effect.offset) for finding in findings] == [("kernel-alignment", 4 + padding)]


def test_an_indirect_access_does_not_affect_identical_instructions():
    use = "v_mov_b32 v3, v0"
    program = f"ds_read_b32 v0, v8 / s_set_gpr_idx_on 4, 1 / {use} / s_set_gpr_idx_off / {use}"
    assert [finding.effect.location.line for finding in check_program(program, "gfx900")] == [5]


def test_concurrent_checks():
    def get_fixes(count):
        loads = " / ".join(f"ds_read_b32 v{index}, v20" for index in range(count + 1))
        return [finding.remedy for finding in check_program(f"{loads} / v_mov_b32 v30, v0", "gfx942")]

    counts = list(range(12)) * 3
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(get_fixes, counts)) == [[(f"s_waitcnt lgkmcnt({count})",)] for count in counts]
