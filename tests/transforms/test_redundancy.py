"""`check(redundant=True)`. In a program, ` / ` is a line break."""

import pytest

from amdgpu_core import assemble, check

LOADS = "global_load_dword v1, v[8:9], off / global_load_dword v2, v[8:9], off"
USE1, USE2, WAIT = "v_mov_b32 v5, v1", "v_mov_b32 v6, v2", "s_waitcnt vmcnt(0)"
HAZARD = "v_readfirstlane_b32 s0, v0 / {} / buffer_store_dword v1, off, s[0:3], 0"


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        (f"{LOADS} / {WAIT} / {USE1}", {3: "replace it with `s_waitcnt vmcnt(1)`"}),
        (f"{LOADS} / s_waitcnt 0 / {USE2}", {3: "replace it with `s_waitcnt vmcnt(0)`"}),
        (f"{LOADS} / {WAIT} / {USE1} / {USE2}", {}),
        (f"{LOADS} / {WAIT} / s_mov_b32 s0, 0 / {WAIT} / {USE2}", {3: "remove it"}),
        (f"{LOADS} / {WAIT} / s_cbranch_scc1 end / {USE1} / end: {USE2}", {}),
        (f"loop: {WAIT} / {USE2} / {LOADS} / s_cbranch_scc1 loop", {}),
        (f".macro m r / {LOADS} / {WAIT} / v_mov_b32 v5, \\r / .endm / m v1 / m v2", {}),
        ("ds_write_b32 v0, v1 / s_waitcnt lgkmcnt(0) / s_barrier / ds_read_b32 v2, v3", {}),
        (f"{LOADS} / s_call_b64 s[4:5], f / {USE2} / s_endpgm / f: {WAIT} / s_setpc_b64 s[4:5]", {}),
        (HAZARD.format("s_nop 7"), {2: "replace it with `s_nop 4`"}),
        (HAZARD.format("s_nop 4") + " / s_nop 0", {4: "remove it"}),
        (HAZARD.format(f"s_nop 3 / {WAIT}"), {}),
    ],
)
def test_weaker_line_is_named(program, expected):
    findings = check(program.replace(" / ", "\n"), "gfx90a", redundant=True)
    assert {(finding.code, finding.severity) for finding in findings} <= {("redundant", "warning")}
    assert {finding.effect.location.line: finding.advice.split(", unless")[0] for finding in findings} == expected


def test_binary_is_checked_only_on_request():
    binary = assemble(f"{LOADS} / {WAIT} / {USE1}".replace(" / ", "\n"), "gfx90a").to_object()
    assert check(binary) == []
    assert [finding.effect.offset for finding in check(binary, redundant=True)] == [16]
