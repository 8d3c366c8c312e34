"""Accesses to LDS that may overtake a pending store or transfer."""

import random

import pytest
from checker.helpers import assert_finding, check_program

from amdgpu_common.hazards import intervals

WRITE, READ, BARRIER = "ds_write_b32 v1, v2", "ds_read_b32 v3, v4", "s_barrier"
LOAD = "buffer_load_dword v0, s[0:3], 0 offen lds"
LGKM, VM = "s_waitcnt lgkmcnt(0)", "s_waitcnt vmcnt(0)"
SIGNAL, WAIT = "s_barrier_signal -1", "s_barrier_wait -1"
ASYNC_LOAD, ASYNC_STORE = (
    "global_load_async_to_lds_b32 v1, v[8:9], off",
    "global_store_async_from_lds_b32 v[8:9], v1, off",
)
TENSOR_LOAD, TENSOR_STORE = "tensor_load_to_lds s[0:3], s[4:11]", "tensor_store_from_lds s[0:3], s[4:11]"
GFX9, GFX1250 = "gfx942:xnack-", "gfx1250:xnack-"
LANE_ADDRESSES = "v_and_b32 v1, 63, v0 / v_lshlrev_b32 v1, 2, v1 / v_xor_b32 v4, 4, v1"
"""Both v1 and v4 are below 256."""


def _load_to(address):
    return f"s_mov_b32 m0, {address} / s_nop 0 / {LOAD}"


# fmt: off
CASES = [
    # LDS instructions are in order within a wave.
    (GFX9, f"{WRITE} / {READ}", ""),
    (GFX9, f"{WRITE} / {BARRIER} / {READ}", LGKM),
    ("gfx600", f"{WRITE} / {BARRIER} / {READ}", LGKM),
    ("gfx1100", f"{WRITE} / {BARRIER} / {LGKM} / {READ}", LGKM),
    (GFX9, f"{WRITE} / {LGKM} / {BARRIER} / {READ}", ""),
    (GFX9, f"{WRITE} / ds_read_b32 v5, v4 / {BARRIER} / {READ}", "s_waitcnt lgkmcnt(1)"),
    (GFX9, f"{WRITE} / {BARRIER} / {LGKM} / {BARRIER} / {READ}", ""),
    (GFX9, f"{WRITE} / {BARRIER} / ds_bpermute_b32 v3, v4, v5", ""),
    (GFX9, f"1: / {READ} / {WRITE} / {BARRIER} / s_cbranch_scc0 1b", LGKM),
    (GFX9, f"{WRITE} / s_call_b64 s[4:5], 1f / {READ} / s_endpgm / 1: / {BARRIER} / s_setpc_b64 s[4:5]", LGKM),
    ("gfx1200", f"{WRITE} / {SIGNAL} / s_wait_dscnt 0 / {WAIT} / {READ}", "s_wait_dscnt 0"),
    ("gfx1200", f"{WRITE} / {SIGNAL} / {READ} / {WAIT}", ""),
    # Transfers
    (GFX9, f"{LOAD} / {READ}", VM),
    (GFX9, f"{LOAD} / global_load_dword v9, v[6:7], off / {READ}", "s_waitcnt vmcnt(1)"),
    (GFX9, f"{LOAD} / {BARRIER} / {VM} / {READ}", VM),
    (GFX9, f"{LOAD} / {VM} / {BARRIER} / {READ}", ""),
    (GFX1250, f"{ASYNC_LOAD} / s_wait_loadcnt 0 / {READ}", "s_wait_asynccnt 0"),
    (GFX1250, f"{ASYNC_LOAD} / s_wait_asynccnt 0 / {READ}", ""),
    (GFX1250, f"{ASYNC_STORE} / {WRITE}", "s_wait_asynccnt 0"),
    (GFX1250, f"{ASYNC_STORE} / {READ}", ""),
    (GFX1250, f"{TENSOR_LOAD} / {SIGNAL} / {WAIT} / {READ}", "s_wait_tensorcnt 0"),
    (GFX1250, f"{TENSOR_STORE} / {WRITE}", "s_wait_tensorcnt 0"),
    # Double buffering
    (GFX9, f"{LANE_ADDRESSES} / {WRITE} offset:272 / {BARRIER} / {READ}", ""),
    (GFX9, f"{LANE_ADDRESSES} / {WRITE} offset:252 / {BARRIER} / {READ}", LGKM),
    (GFX9, f"{LANE_ADDRESSES} / {WRITE} offset:512 / {BARRIER} / ds_read2st64_b32 v[6:7], v4 offset1:2", LGKM),
    (GFX9, f"{LANE_ADDRESSES} / {WRITE} offset:512 / {BARRIER} / ds_read2_b32 v[6:7], v4 offset1:2", ""),
    (GFX9, f"{LANE_ADDRESSES} / {_load_to(0)} / {_load_to(512)} / {READ}", "s_waitcnt vmcnt(1)"),
    (GFX9, f"{LANE_ADDRESSES} / {_load_to(0)} / {_load_to(512)} / s_waitcnt vmcnt(1) / {BARRIER} / {READ}", ""),
    (GFX9, f"{LANE_ADDRESSES} / 1: / {_load_to(512)} / {READ} / v_add_u32 v4, 64, v4 / s_cbranch_scc0 1b", VM),
    (GFX1250, f"{LANE_ADDRESSES} / {ASYNC_LOAD} offset:512 / {READ}", ""),
]
# fmt: on


@pytest.mark.parametrize(("target", "program", "fix"), CASES)
def test_lds_race(target, program, fix):
    assert_finding(program, target, "lds-race", fix)


def _check_kernel(body, workgroup_size=256):
    source = f"""
.type k,@function
k: v_lshlrev_b32 v1, 2, v0 / v_xor_b32 v4, 4, v1 / v_mov_b32 v2, 0 / {body} / s_endpgm
.rodata
.amdhsa_kernel k
.amdhsa_next_free_vgpr 8 / .amdhsa_next_free_sgpr 8 / .amdhsa_accum_offset 8 / .amdhsa_group_segment_fixed_size 8192
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- {{.name: k, .symbol: k.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 8, .group_segment_fixed_size: 8192,
   .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 8, .vgpr_count: 8,
   .max_flat_workgroup_size: {workgroup_size}}}
.end_amdgpu_metadata"""
    return [finding.severity for finding in check_program(source, GFX9) if finding.code == "lds-race"]


@pytest.mark.parametrize(
    ("body", "workgroup_size", "severities"),
    [
        (f"{WRITE} / {BARRIER} / {READ} offset:512", 256, ["error"]),  # only another wave writes these bytes
        (f"{_load_to('s0')} / {READ}", 256, ["error"]),  # the read has nothing else to read
        (f"{READ} / {LGKM} / {_load_to('s0')} / {READ}", 256, ["warning"]),
        (f"{WRITE} / {BARRIER} / {READ}", 64, []),
        (f"{WRITE} / {BARRIER} / {READ}", 256, ["warning"]),  # each wave may read its own data
        (f"{WRITE} / {LGKM} / {BARRIER} / {WRITE} / {BARRIER} / {READ} offset:512", 256, ["warning"]),
        (f"{WRITE} offset:2048 / {BARRIER} / {READ}", 256, []),
        (f"{WRITE} offset:2048 / {BARRIER} / {READ}", 1024, ["error"]),
        (f"{WRITE} / {LGKM} / {_load_to(0)} / {READ}", 64, ["warning"]),
        (f"{WRITE} / {LGKM} / {_load_to(0)} / ds_read_b32 v3, v2", 64, ["error"]),  # the addresses overlap
    ],
)
def test_severity_in_a_kernel(body, workgroup_size, severities):
    assert _check_kernel(body, workgroup_size) == severities


def test_a_race_can_be_waived():
    assert check_program(f"{WRITE} ; amdgpu: allow(lds-race) / {BARRIER} / {READ}", GFX9) == []


@pytest.mark.parametrize(
    ("mnemonic", "operation"),
    [("s_or_b32", int.__or__), ("s_xor_b32", int.__xor__), ("s_and_b32", int.__and__), ("s_mul_i32", int.__mul__)],
)
def test_bounds_contain_every_result(mnemonic, operation):
    rng = random.Random(0)
    for _ in range(300):
        left, right = (tuple(sorted(rng.choices(range(20), k=2))) for _ in range(2))
        low, high = intervals._OPERATIONS[mnemonic][0](left, right)
        results = [operation(a, b) for a in range(left[0], left[1] + 1) for b in range(right[0], right[1] + 1)]
        assert low <= min(results) <= max(results) <= high
